package expr

// Where values come from: the input's fields, and the columns that earlier steps defined.

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
)

// readField returns the node that cuts a field out of the input's rows.
func (s *stage) readField(field int, label string) *node[*texts] {
	var wanted [windowSize]uint32
	var some, all batch.Column
	return s.texts(func(out *texts, rows []uint8) {
		if s.parent == nil && len(rows) == s.size { // the spans can go straight to their places
			all.Spans = out.spans[:0]
			s.in.Column(&all, field, s.origin[:s.size])
			out.data = all.Data
			if &all.Spans[0] != &out.spans[0] {
				copy(out.spans[:], all.Spans)
			}
			copy(out.types[:], all.Types)
			for r := 0; s.opts.HoldsJSON != nil && len(all.Types) == 0 && r < s.size; r++ {
				out.types[r] = all.Type
			}
		} else {
			for k, r := range rows {
				wanted[uint8(k)] = s.origin[r]
			}
			s.scatter(out, &some, field, wanted[:len(rows)], rows)
		}
		if s.opts.JSON || !out.anyEmpty(rows) {
			return
		}
		for _, r := range rows {
			if out.size(r) == 0 && s.in.Lacks(int(s.origin[r]), field) {
				s.fail(r, Fault{Absent: true, Field: field, label: label})
			}
		}
	}, ofInput{})
}

// takeNumbers has a field's numbers come straight from the input, in each window in which that has them as numbers.
func (s *stage) takeNumbers(v *value, field int) {
	parsed := v.reading
	v.reading = sync.OnceValue(func() *node[*numbers] {
		var wanted [windowSize]uint32
		fromText, pause := parsed(), 0
		return s.numbers(func(out *numbers, rows []uint8) {
			if in, ok := s.in.(batch.Numeric); ok && pause == 0 {
				asked := rows
				if s.parent == nil && 2*len(rows) > s.size { // with no gaps, each takes a third of the time
					asked = allRows[:s.size]
				}
				if values, ok := in.Numbers(field, s.origins(&wanted, asked)); ok {
					place(out.Vector[:], values, asked)
					return
				}
				pause = 8 // to find that out may have taken as long as to parse them
			}
			pause = max(pause-1, 0)
			in := fromText.eval(rows)
			out.marked = out.marked || in.marked
			for _, r := range rows {
				out.Vector[r] = in.Vector[r]
			}
		}, ofInput{})
	})
}

// origins returns the rows of the input that some rows of the window come from.
func (s *stage) origins(room *[windowSize]uint32, rows []uint8) []uint32 {
	if len(rows) == s.size {
		return s.origin[:s.size]
	}
	take(room[:], &s.origin, rows)
	return room[:len(rows)]
}

// take is place backwards.
func take[T any](values []T, window *[windowSize]T, rows []uint8) {
	if values = values[:len(rows)]; isWhole(rows) {
		copy(values, window[:])
		return
	}
	for k, r := range rows {
		values[k] = window[r]
	}
}

// place puts each value at its row of the window.
func place[T any](window, values []T, rows []uint8) {
	if isWhole(rows) {
		copy(window, values)
		return
	}
	for k, r := range rows {
		window[r] = values[k]
	}
}

func (t *texts) anyEmpty(rows []uint8) bool {
	for _, r := range rows {
		if t.size(r) == 0 {
			return true
		}
	}
	return false
}

// scatter cuts a field of the wanted rows of the input, and puts each text at its row of the window.
func (s *stage) scatter(out *texts, room *batch.Column, field int, wanted []uint32, rows []uint8) {
	if s.parent != nil {
		wanted = slices.Compact(wanted) // the items of a list share their row
	}
	s.in.Column(room, field, wanted)
	out.data = room.Data
	if len(wanted) == len(rows) && !s.opts.JSON && s.opts.HoldsJSON == nil { // each row has a span of its own, and all are plain text
		for k, span := range room.Spans[:len(rows)] {
			out.spans[rows[k]] = span
		}
		return
	}
	k := 0
	for _, r := range rows {
		k += count(wanted[k] != s.origin[r])
		out.spans[r], out.types[r] = room.Spans[k], room.TypeAt(k)
	}
}

func (s *stage) fileName() *node[*texts] {
	return s.builtTexts(func(out *texts, rows []uint8) {
		out.put(rows[0], append(out.data, filepath.Base(s.in.File())...))
		for _, r := range rows {
			out.spans[r] = out.spans[rows[0]]
		}
	}, ofInput{})
}

// A stored value is what a --let computes for every row: a number, or else a text.
type stored struct {
	number    *node[*numbers]
	shown     *node[*texts]
	isTest    bool
	maybeJSON bool
}

// store returns v as it would be if it were printed and read again.
func (s *stage) store(v *value) stored {
	// A number that prints as a --missing text has to go by way of its text, to be missing when it is read.
	if v.kind == numberKind && !slices.ContainsFunc(s.opts.Missing, s.isNumber) {
		return stored{number: s.printedNumber(v)}
	}
	return stored{shown: v.shown(), isTest: v.kind == testKind, maybeJSON: v.list != nil && v.kind != nilKind}
}

func (s *stage) isNumber(text string) bool {
	_, err := decimal.Parse([]byte(text), s.opts.Point, decimal.MaxDigits)
	return err == nil
}

// compute is the step of a --let. It is done for every row, used or not, so that the same rows are bad
// whatever is printed.
func (st stored) compute(rows []uint8) []uint8 {
	if st.number != nil {
		st.number.eval(rows)
	} else {
		st.shown.eval(rows)
	}
	return rows
}

// load returns a stored value as a field.
func (s *stage) load(name string, st stored) *value {
	if st.number != nil {
		v := s.numberValue(name, st.number)
		v.kind = fieldKind
		return v
	}
	v := s.textValue(fieldKind, name, st.shown, st.maybeJSON || st.isTest)
	if !st.maybeJSON {
		v.list = nil
	}
	return v
}

// inherit returns a value that the parent stored, repeated for each of the rows that this stage makes of a row.
func (s *stage) inherit(st stored) stored {
	if number := st.number; number != nil {
		st.number = s.numbers(func(out *numbers, rows []uint8) {
			for _, r := range rows {
				x := number.out.Vector[s.above[r]]
				if _, linked := x.Linked(); linked {
					x = s.keep(r, s.spare().Set(s.parent.ratio(x, 0)))
				}
				out.Vector[r] = x
			}
		}, number)
		return st
	}
	shown := st.shown
	st.shown = s.texts(func(out *texts, rows []uint8) {
		out.data = shown.out.data
		for _, r := range rows {
			out.spans[r], out.types[r] = shown.out.spans[s.above[r]], shown.out.types[s.above[r]]
		}
	}, shown)
	return st
}

// items returns the item that each of the stage's rows stands for.
func (s *stage) items() *node[*texts] {
	return s.texts(func(out *texts, rows []uint8) {
		list := s.list.out
		out.data = list.data
		for _, r := range rows {
			it := list.items[s.item[r]]
			out.spans[r], out.types[r] = it.span(), it.typ
		}
	}, varying{})
}
