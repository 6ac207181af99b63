package expr

// Lists: those that an expression makes, and those that are JSON text in a field. A list that becomes a
// column is printed as JSON, so a later step can read it as a list again.

import (
	"bytes"
	"math/bits"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/scan"
)

// maxRange is the most items that a..b may have where it is a list. After "in" it is two comparisons.
const maxRange = 1_000_000

// add appends an item to row r's list, which must be the last that was begun. It reports whether there was room.
func (s *stage) add(out *lists, r uint8, text []byte, typ batch.Type) bool {
	s.spent += itemSize + len(text)
	if s.spent > windowBudget && (!s.affordMuchText(r, &out.data, len(text)) || !makeRoom(s, r, &out.items, 1)) {
		return false
	}
	start := len(out.data)
	out.data = append(out.data, text...)
	out.items = append(out.items, item{uint32(start), uint32(len(out.data)), typ})
	out.of[r].End++
	return true
}

// fill gives each of the rows a list, whose items f adds.
func (l *lists) fill(rows []uint8, f func(r uint8)) {
	for _, r := range rows {
		l.of[r] = batch.Span{Start: len(l.items), End: len(l.items)}
		f(r)
	}
	l.data = withSlack(l.data)
}

func (s *stage) copyLists(out, in *lists, rows []uint8) {
	out.fill(rows, func(r uint8) {
		for _, it := range in.at(r) {
			if !s.add(out, r, in.text(it), it.typ) {
				return
			}
		}
	})
}

// listOf returns [a, b, ...].
func (s *stage) listOf(values []*value) *node[*lists] {
	var shown []*node[*texts]
	var operands []operand
	for _, v := range values {
		shown, operands = append(shown, v.shown()), append(operands, v.shown())
	}
	return s.lists(func(out *lists, rows []uint8) {
		for _, n := range shown {
			n.eval(rows)
		}
		out.fill(rows, func(r uint8) {
			for _, n := range shown {
				s.add(out, r, n.out.at(r), n.out.types[r])
			}
		})
	}, operands...)
}

// rangeOf returns from..to, which has both.
func (s *stage) rangeOf(from, to *node[*numbers]) *node[*lists] {
	var digits []byte
	return s.lists(func(out *lists, rows []uint8) {
		froms, tos := from.eval(rows), to.eval(rows)
		out.fill(rows, func(r uint8) {
			n, hasFirst := froms.Vector[r].Int()
			last, hasLast := tos.Vector[r].Int()
			more := hasFirst && hasLast
			if more && last-n >= maxRange {
				s.fail(r, Fault{cause: errLongRange})
				return
			}
			for ; more && n <= last; n++ {
				digits = decimal.Whole(n).Append(digits[:0], decimal.Plain)
				more = s.add(out, r, digits, batch.Number)
			}
		})
	}, from, to)
}

// split returns the parts of a text between separators, or its characters if the separator is empty.
// A missing text has no parts. They lie in the text's own data.
func (s *stage) split(text, separator *node[*texts]) *node[*lists] {
	seps := newFinder(separator)
	return s.lists(func(out *lists, rows []uint8) {
		in := text.eval(rows)
		seps.find(in, rows)
		out.data = in.data
		for _, r := range rows {
			first, span, places := len(out.items), in.spans[r], seps.places[r]
			switch {
			case span.Start == span.End:
			case places >= scan.Long:
				s.searchParts(out, r, span, separator.out.at(r))
			case s.affordItems(out, r, bits.OnesCount64(places)+1):
				items, start := out.items, span.Start
				for ; places != 0; places &= places - 1 {
					end := span.Start + bits.TrailingZeros64(places)
					items, start = append(items, item{start: uint32(start), end: uint32(end)}), end+separator.out.size(r)
				}
				items = append(items, item{start: uint32(start), end: uint32(span.End)})
				out.items = items
			}
			out.of[r] = batch.Span{Start: first, End: len(out.items)}
		}
	}, text, separator)
}

func (s *stage) affordItems(out *lists, r uint8, n int) bool {
	s.spent += n * itemSize
	return s.spent <= windowBudget || s.affordMuch(r) && makeRoom(s, r, &out.items, n)
}

// searchParts is split for one text of any length.
func (s *stage) searchParts(out *lists, r uint8, rest batch.Span, sep []byte) {
	for more := true; more && s.affordItems(out, r, 1); {
		text := out.data[rest.Start:rest.End]
		size := bytes.Index(text, sep)
		if more = size >= 0; len(sep) == 0 {
			size = offsetOf(text, 1)
			more = size < len(text)
		} else if !more {
			size = len(text)
		}
		out.items = append(out.items, item{start: uint32(rest.Start), end: uint32(rest.Start + size)})
		rest.Start += size + len(sep)
	}
}

func (s *stage) join(list *node[*lists], separator *node[*texts]) *node[*texts] {
	return s.builtTexts(func(out *texts, rows []uint8) {
		in, separators := list.eval(rows), separator.eval(rows)
		for _, r := range rows {
			items := in.at(r)
			out.spans[r] = batch.Span{}
			if !s.affordText(r, &out.data, textSize(items)+len(items)*separators.size(r)) {
				continue
			}
			data := out.data
			for i, it := range items {
				if i > 0 {
					data = scan.AppendShort(data, separators.at(r))
				}
				data = scan.AppendShort(data, in.text(it))
			}
			out.put(r, data)
		}
	}, list, separator)
}

// textSize returns the length of the texts of a list's items.
func textSize(items []item) (size int) {
	for _, it := range items {
		size += int(it.end - it.start)
	}
	return size
}

func (s *stage) countItems(list *node[*lists]) *node[*numbers] {
	return s.numbers(func(out *numbers, rows []uint8) {
		in := list.eval(rows)
		for _, r := range rows {
			out.Vector[r] = decimal.Whole(int64(len(in.at(r))))
		}
	}, list)
}

// itemAt returns list[index], counted from 0 or, if negative, from the end. Past the ends it is missing.
func (s *stage) itemAt(list *node[*lists], index *node[*numbers]) *node[*texts] {
	return s.texts(func(out *texts, rows []uint8) {
		in, indexes := list.eval(rows), index.eval(rows)
		out.data = in.data
		for _, r := range rows {
			items := in.at(r)
			i, present := indexes.Vector[r].Int()
			if i < 0 {
				i += int64(len(items))
			}
			out.spans[r], out.types[r] = batch.Span{}, batch.Missing
			if present && uint64(i) < uint64(len(items)) {
				out.spans[r], out.types[r] = items[i].span(), items[i].typ
			}
		}
	}, list, index)
}

func (s *stage) sliceList(list *node[*lists], from, to *node[*numbers]) *node[*lists] {
	return s.lists(func(out *lists, rows []uint8) {
		in, froms, tos := list.eval(rows), from.eval(rows), to.eval(rows)
		out.items, out.data = in.items, in.data
		for _, r := range rows {
			place := func(x decimal.Small) int {
				n, _ := x.Int()
				if n < 0 {
					return max(in.of[r].End+int(n), in.of[r].Start)
				}
				return min(in.of[r].Start+int(n), in.of[r].End)
			}
			out.of[r] = batch.Span{}
			if x, y := froms.Vector[r], tos.Vector[r]; x != decimal.None && y != decimal.None {
				out.of[r] = batch.Span{Start: place(x), End: max(place(x), place(y))}
			}
		}
	}, list, from, to)
}

// printList returns lists as JSON.
func (s *stage) printList(list *node[*lists]) *node[*texts] {
	return s.builtTexts(func(out *texts, rows []uint8) {
		in := list.eval(rows)
		for _, r := range rows {
			start := len(out.data)
			out.data = append(out.data, '[')
			for i, it := range in.at(r) {
				text, before := in.text(it), len(out.data)
				if !s.affordText(r, &out.data, len(text)) {
					break
				}
				if i > 0 {
					out.data = append(out.data, ',')
				}
				out.data = s.appendJSON(out.data, r, text, it.typ)
				if !s.afford(r, len(out.data)-before-len(text)) { // quotes and escapes
					break
				}
			}
			out.data = append(out.data, ']')
			out.spans[r], out.types[r] = batch.Span{Start: start, End: len(out.data)}, batch.Literal
		}
	}, list)
}

// appendJSON appends a value as JSON. A text that is not UTF-8 makes the row bad.
func (s *stage) appendJSON(dst []byte, r uint8, text []byte, typ batch.Type) []byte {
	dst, err := row.AppendJSON(dst, text, typ)
	if err != nil {
		s.fail(r, Fault{cause: err})
	}
	return dst
}
