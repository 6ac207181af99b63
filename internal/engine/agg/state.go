package agg

// A state is a group on its way from a Table, through a sorter, to Runs: its cells as varints, and then
// its notes as they are. It never outlives the process. A partial result in its place
// would cost a sort, and printing and parsing each value.

import (
	"encoding/binary"

	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/scan"
)

// appendCells starts a state. A link means nothing outside its groups, so what it leads to becomes a note.
func (s *store) appendCells(dst []byte, cells []decimal.Small) []byte {
	for _, value := range cells {
		if _, linked := value.Linked(); linked {
			value = 0
		}
		dst = binary.AppendVarint(dst, int64(value))
	}
	for cell, value := range cells {
		if at, linked := value.Linked(); linked {
			dst = s.wides[at].Encode(appendNoteHead(dst, wideNote.of(s.plan.cells[cell]), decimal.WideSize))
		}
	}
	return dst
}

// appendState appends all of a group as one state.
func (s *store) appendState(dst []byte, group int) []byte {
	return s.appendBorrowed(s.appendOwn(dst, group), group)
}

// appendOwn appends a group's state up to its borrowed notes.
func (s *store) appendOwn(dst []byte, group int) []byte {
	dst = s.appendCells(dst, s.cells(group))
	for page := range s.notes.of(group) {
		dst = append(dst, page...)
	}
	return dst
}

func (s *store) appendBorrowed(dst []byte, group int) []byte {
	for i := range s.borrowed {
		if e := s.borrowedNote(i); e.line == group {
			dst = append(withRoom(e.appendHead(dst), len(e.text)), e.text...)
		}
	}
	return dst
}

// borrowedNote returns a borrowed note as a state has it, which holds a value once for all the parts that take it.
func (s *store) borrowedNote(i int) extra {
	e := s.borrowed[i]
	if i > 0 && e.tag%(1<<formBits) == valueNote {
		if before := s.borrowed[i-1]; before.line == e.line && len(before.text) == len(e.text) && &before.text[0] == &e.text[0] {
			e.tag, e.text = e.tag-valueNote+repeatNote, nil
		}
	}
	return e
}

// appendHead appends what stands before the text in a state.
func (e extra) appendHead(dst []byte) []byte {
	if e.tag == manyNotes {
		return dst
	}
	return appendNoteHead(dst, e.tag, len(e.text))
}

// addState takes in a state.
func (g *Group) addState(state []byte) {
	for _, part := range g.plan.cells {
		value, n := binary.Varint(state)
		g.parts[part].(*total).addSmall(decimal.Small(value))
		state = state[n:]
	}
	g.addNotes(state)
}

// states gathers keys and their states into a batch.
type states struct{ batch }

func (p *Plan) newStates() states {
	s := states{p.newBatch()}
	s.values = nil // the numbers for quantiles are among the notes
	return s
}

// add hands the batch to use whenever it is full. A huge key or state gets a batch of its own, and is not copied.
func (s *states) add(key, state []byte, use func(*batch) error) error {
	huge := len(key) >= hugeLine || len(state) >= hugeLine
	if huge {
		if err := s.flush(use); err != nil {
			return err
		}
	}
	s.keys = append(s.keys, scan.Span{Start: len(s.data), End: len(s.data) + len(key)})
	if len(key) >= hugeLine {
		s.data = key
	} else {
		s.data = appendShort(s.data, key)
	}
	for cell := range s.inputs {
		value, n := binary.Varint(state)
		s.inputs[cell], state = append(s.inputs[cell], decimal.Small(value)), state[n:]
	}
	if len(state) > 0 {
		if !huge {
			state = s.hold(state)
		}
		s.extras = append(s.extras, extra{len(s.keys) - 1, manyNotes, state})
	}
	if huge || len(s.data)+len(s.held)+len(s.keys) >= chunkSize {
		return s.flush(use)
	}
	return nil
}

// flush hands the batch to use, unless it is empty, and starts another.
func (s *states) flush(use func(*batch) error) error {
	if len(s.keys) == 0 {
		return nil
	}
	if last := s.keys[len(s.keys)-1]; last.End-last.Start < hugeLine {
		s.data = extended(s.data, runSlack)
	}
	err := use(&s.batch)
	clear(s.extras)
	s.reset(0)
	s.data = emptied(s.data)
	for cell := range s.inputs {
		s.inputs[cell] = s.inputs[cell][:0]
	}
	return err
}
