package agg

import (
	"encoding/binary"

	"github.com/millrace/millrace/internal/decimal"
)

// rows holds the state of many groups compactly and without pointers. A row is some words for its
// owner, then one word, a cell, for each total. All else that it must remember is a list of notes.
type rows struct {
	plan  *Plan
	words []decimal.Small
	lead  int             // the owner's words in each row
	blank []decimal.Small // a row of no lines

	// A row's notes form a ring, so that knowing the last one is enough to append and to read in order.
	notes    []byte
	lastNote []uint32 // for each row that has notes, 1 + the last one's offset
	group    *Group
}

// A note is the offset of the next one, a part and a size, each in 4 bytes, and then that much text.
// One of size smallNote holds a Small in place of text: a number for a sample, or a total that overflowed.
const (
	noteHead  = 12
	smallNote = ^uint32(0)
)

func (p *Plan) newRows(lead int) rows {
	r := rows{plan: p, lead: lead, blank: make([]decimal.Small, lead+len(p.cells)), group: p.NewGroup()}
	for cell, part := range p.cells {
		if p.parts[part].kind.isExtremum() {
			r.blank[lead+cell] = decimal.None
		}
	}
	return r
}

func (r *rows) width() int { return len(r.blank) }

func (r *rows) row(row int) []decimal.Small { return r.words[row*r.width():][:r.width()] }

func (r *rows) cells(row int) []decimal.Small { return r.row(row)[r.lead:] }

// reset leaves n blank rows.
func (r *rows) reset(n int) {
	r.words, r.notes, r.lastNote = extended(r.words[:0], n*r.width()), r.notes[:0], r.lastNote[:0]
	for done := copy(r.words, r.blank); done < len(r.words); done *= 2 {
		copy(r.words[done:], r.words[:done])
	}
}

// update takes in each line of b; targets gives their rows.
func (r *rows) update(targets []uint32, b *batch) {
	for cell, part := range r.plan.cells {
		words, inputs := r.words[r.lead+cell:], b.inputs[cell]
		switch r.plan.parts[part].kind {
		case minimum:
			foldMin(words, r.width(), targets, inputs)
		case maximum:
			foldMax(words, r.width(), targets, inputs)
		default:
			for i := 0; i < len(targets); i++ {
				if i += foldSum(words, r.width(), targets[i:], inputs[i:]); i < len(targets) {
					r.add(int(targets[i]), part, inputs[i])
				}
			}
		}
	}
	for part, spec := range r.plan.parts {
		if spec.kind == allNumbers && b.values != nil {
			for i, row := range targets {
				r.noteSmall(int(row), part, b.values[spec.column][i])
			}
		}
	}
	for _, e := range b.extras {
		r.startNote(int(targets[e.line]), e.part, uint32(len(e.text)))
		r.notes = append(r.notes, e.text...)
	}
}

// foldSum adds inputs to the cells of their rows, until one is of another scale or overflows. It returns
// how many it has added. With no call in it, the loop keeps all that it needs in registers.
func foldSum(cells []decimal.Small, width int, targets []uint32, inputs []decimal.Small) int {
	inputs = inputs[:len(targets)]
	for i, row := range targets {
		cell := &cells[int(row)*width]
		sum, ok := cell.AddAlike(inputs[i])
		if !ok {
			return i
		}
		*cell = sum
	}
	return len(targets)
}

// add adds any input to a cell. If the cell is full, it becomes a note and starts again.
func (r *rows) add(row, part int, input decimal.Small) {
	cell := &r.cells(row)[r.plan.parts[part].cell]
	sum, fits := cell.Add(input)
	if !fits {
		r.noteSmall(row, part, *cell)
		sum = input
	}
	*cell = sum
}

func foldMin(cells []decimal.Small, width int, targets []uint32, inputs []decimal.Small) {
	inputs = inputs[:len(targets)]
	for i, row := range targets {
		if cell, input := &cells[int(row)*width], inputs[i]; cell.Alike(input) {
			*cell = min(*cell, input)
		} else {
			*cell = cell.Min(input)
		}
	}
}

func foldMax(cells []decimal.Small, width int, targets []uint32, inputs []decimal.Small) {
	inputs = inputs[:len(targets)]
	for i, row := range targets {
		if cell, input := &cells[int(row)*width], inputs[i]; cell.Alike(input) {
			*cell = max(*cell, input)
		} else {
			*cell = cell.Max(input)
		}
	}
}

func (r *rows) noteSmall(row, part int, value decimal.Small) {
	if value != decimal.None {
		r.startNote(row, part, smallNote)
		r.notes = binary.LittleEndian.AppendUint64(r.notes, uint64(value))
	}
}

// startNote appends the head of a note, and links it into the row's ring.
func (r *rows) startNote(row, part int, size uint32) {
	if known := len(r.lastNote); row >= known {
		r.lastNote = extended(r.lastNote, row+1-known)
		clear(r.lastNote[known:])
	}
	at := uint32(len(r.notes))
	first := at
	if last := r.lastNote[row]; last != 0 {
		first = binary.LittleEndian.Uint32(r.notes[last-1:])
		binary.LittleEndian.PutUint32(r.notes[last-1:], at)
	}
	r.lastNote[row] = at + 1
	r.notes = binary.LittleEndian.AppendUint32(r.notes, first)
	r.notes = binary.LittleEndian.AppendUint32(r.notes, uint32(part))
	r.notes = binary.LittleEndian.AppendUint32(r.notes, size)
}

func (r *rows) hasNotes(row int) bool { return row < len(r.lastNote) && r.lastNote[row] != 0 }

// load merges a row into g.
func (r *rows) load(g *Group, row int) {
	for cell, value := range r.cells(row) {
		g.parts[r.plan.cells[cell]].(*total).addSmall(value)
	}
	if r.hasNotes(row) {
		r.loadNotes(g, row)
	}
}

func (r *rows) loadNotes(g *Group, row int) {
	last := r.lastNote[row] - 1
	for at, done := last, false; !done; done = at == last {
		at = binary.LittleEndian.Uint32(r.notes[at:])
		note := r.notes[at:]
		part, size := int32(binary.LittleEndian.Uint32(note[4:])), binary.LittleEndian.Uint32(note[8:])
		switch body := note[noteHead:]; {
		case part == everyPart:
			g.mergeParts(body[:size])
		case size != smallNote:
			g.parts[part].add(body[:size])
		default:
			g.parts[part].(interface{ addSmall(decimal.Small) }).addSmall(decimal.Small(binary.LittleEndian.Uint64(body)))
		}
	}
}

// appendTotals appends the row's line of output to *out, if that can be done without a Group.
func (r *rows) appendTotals(out *[]byte, row int, key []byte) bool {
	p := r.plan
	if !p.onlyTotals || p.Total || r.hasNotes(row) {
		return false
	}
	line, cells := appendShort(*out, key), r.words[row*r.width()+r.lead:]
	for i := range p.outputs {
		o := &p.outputs[i]
		if cells[o.cell] == decimal.None {
			return false
		}
		line = cells[o.cell].Append(append(line, p.Sep), o.format)
	}
	*out = append(line, '\n')
	return true
}

// asGroup returns a row as a Group, which the next call overwrites.
func (r *rows) asGroup(row int, key []byte) *Group {
	r.group.Reset(key)
	r.load(r.group, row)
	return r.group
}

// appendState appends all that a row holds, for Runs.AddState: its cells as varints, and then its notes,
// if it has any, as the parts of a partial result.
func (r *rows) appendState(dst []byte, row int) []byte {
	for _, value := range r.cells(row) {
		dst = binary.AppendVarint(dst, int64(value))
	}
	if !r.hasNotes(row) {
		return dst
	}
	r.group.Reset(nil)
	r.loadNotes(r.group, row)
	return r.group.appendParts(dst)
}
