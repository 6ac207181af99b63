package agg

// The loops that give a column of texts to the parts of their groups. A part keeps a text as a note: perhaps after its
// row's position, and perhaps before its type.

import (
	"encoding/binary"
	"math"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/datatype"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/scan"
)

// marked returns a value as a part keeps it, after the texts in held.
func (b *vectors) marked(line int, spec *partSpec, text []byte, t batch.Type) []byte {
	typed := b.plan.keepsType(spec.kind)
	if !spec.positioned && !typed {
		return text
	}
	start := len(b.held)
	b.held = extended(b.held, PositionSize+len(text)+1+slack)[:start]
	if spec.positioned {
		b.held = binary.BigEndian.AppendUint64(b.held, uint64(b.positions()[line]))
	}
	if b.held = appendShort(b.held, text); typed {
		b.held = append(b.held, byte(t))
	}
	return b.held[start:]
}

// positions returns that of each line, if the plan has them.
func (b *vectors) positions() []decimal.Small { return b.values[len(b.values)-1] }

// addTexts takes in the texts of b for one part.
func (s *store) addTexts(targets []uint32, b *vectors, part int) {
	spec, tag := &s.plan.parts[part], valueNote.of(part)
	column, typed, held := &b.texts[spec.column], s.plan.keepsType(spec.kind), len(b.held)
	spans := column.Spans[:len(targets)]
	var positions []decimal.Small
	if spec.positioned {
		positions = b.positions()
	}
	for line := 0; line < len(spans); line++ {
		switch best, slots := s.notes.best[min(spec.cell, len(s.notes.best)):], s.plan.picks; {
		case spec.kind == firstText || spec.kind == leastText && spec.positioned:
			line = skipKnown(best, slots, targets, line)
		case typed:
		case spec.kind == lastText || spec.kind == greatestText && spec.positioned:
			line = overwrite(s.notes.pages, best, slots, targets, column, positions, line)
		case spec.kind.isPick():
			line = s.notes.keepBest(best, slots, targets, column, spec.kind, line)
		case tag < 0x80:
			line = noteWhileRoom(s.notes.pages, s.notes.tails, targets, column, positions, byte(tag), line)
		}
		if line < len(spans) && spans[line].End > spans[line].Start {
			s.addNote(int(targets[line]), tag, b.marked(line, spec, column.At(line), column.TypeAt(line)), true)
			b.held = b.held[:held]
		}
	}
}

// addNote gives a group any note. If it is in order, its row comes after all that the group has had.
func (s *store) addNote(group int, tag noteTag, text []byte, inOrder bool) {
	if kind := tag.kind(s.plan); kind.isPick() {
		spec := &s.plan.parts[tag>>formBits]
		s.notes.addPick(group, group*s.plan.picks+spec.cell, kind, spec.positioned && inOrder, tag, text)
	} else {
		s.notes.add(group, tag, text)
	}
}

// Each of the loops below starts at a line, and returns the first that needs addNote.

// skipKnown passes over the groups that have a first value.
//
//go:noinline
func skipKnown(best []picked, slots int, targets []uint32, line int) int {
	for ; line < len(targets); line++ {
		if slot := int(targets[line]) * slots; slot >= len(best) || best[slot].size == 0 {
			break
		}
	}
	return line
}

// overwrite puts each text in the place of its group's last value. Positions may be nil.
//
//go:noinline
func overwrite(pages []byte, best []picked, slots int, targets []uint32, column *batch.Column, positions []decimal.Small, line int) int {
	for ; line < len(targets); line++ {
		slot, text := int(targets[line])*slots, column.At(line)
		if slot >= len(best) || len(text) == 0 {
			break
		}
		body := pages[best[slot].start:][:best[slot].size]
		room := len(body) - len(text) - PositionSize*int(bit(positions != nil))
		if room < 1 || room > math.MaxUint8 {
			break
		}
		if positions != nil {
			binary.BigEndian.PutUint64(body, uint64(positions[line]))
			body = body[PositionSize:]
		}
		copy(body, text)
		body[len(body)-1] = byte(room)
	}
	return line
}

// keepBest does the same with each text that is less, or greater. As a rule the first bytes show that it is not.
func (n *notes) keepBest(best []picked, slots int, targets []uint32, column *batch.Column, kind partKind, line int) int {
	data, flip := column.Data[:cap(column.Data)], -uint64(bit(kind == greatestText))
	for ; line < len(targets); line++ {
		slot, span := int(targets[line])*slots, column.Spans[line]
		if slot >= len(best) || best[slot].size == 0 || span.Start == span.End {
			break
		}
		held, word := &best[slot], firstWord(data, span)
		if word^flip > held.word^flip {
			continue
		}
		body, text := n.pages[held.start:][:held.size], textOf(data, span)
		if word == held.word && datatype.CompareTexts(text, unpadded(body))*(int(flip)|1) >= 0 {
			continue
		}
		room := len(body) - len(text)
		if room < 1 || room > math.MaxUint8 {
			break
		}
		copy(body, text)
		body[len(body)-1], held.word = byte(room), word
	}
	return line
}

// noteWhileRoom notes texts while they are short, and their pages have ample room. Positions may be nil.
//
//go:noinline
func noteWhileRoom(pages []byte, tails []tail, targets []uint32, column *batch.Column, positions []decimal.Small, tag byte, line int) int {
	const most = 2 + PositionSize + scan.Short
	data, spans, head := column.Data[:cap(column.Data)], column.Spans[:len(targets)], 2+PositionSize*int(bit(positions != nil))
	for ; line < len(targets); line++ {
		group, start, size := int(targets[line]), spans[line].Start, spans[line].End-spans[line].Start
		if group >= len(tails) || uint(size-1) >= scan.Short || tails[group].at+most > tails[group].end {
			break
		}
		at := int(tails[group].at)
		note := (*[most]byte)(pages[at : at+most : at+most])
		if note[0], note[1] = tag, byte(head-2+size); positions != nil {
			binary.BigEndian.PutUint64(note[2:], uint64(positions[line]))
		}
		scan.MoveShort((*[scan.Short]byte)(note[head:]), (*[scan.Short]byte)(data[start:start+scan.Short:start+scan.Short]))
		tails[group].at += uint32(head + size)
	}
	return line
}
