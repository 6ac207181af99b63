package expr

// Lists: those that an expression makes, and those that are JSON text in a field. A list that becomes a
// column is printed as JSON, so a later step can read it as a list again.

import (
	"bytes"
	"slices"

	"github.com/buger/jsonparser"

	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/row"
)

// maxRange is the most items that a..b may have where it is a list. After "in" it is two comparisons.
const maxRange = 1_000_000

// add appends an item to row r's list, which must be the last that was begun. It reports whether there was room.
func (s *stage) add(out *lists, r uint8, text []byte, typ row.Type) bool {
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
		l.of[r] = row.Span{Start: len(l.items), End: len(l.items)}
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
				more = s.add(out, r, digits, row.Number)
			}
		})
	}, from, to)
}

// split returns the parts of a text between separators, or its characters if the separator is empty.
// A missing text has no parts.
func (s *stage) split(text, separator *node[*texts]) *node[*lists] {
	return s.lists(func(out *lists, rows []uint8) {
		in, separators := text.eval(rows), separator.eval(rows)
		out.fill(rows, func(r uint8) {
			rest, sep := in.at(r), separators.at(r)
			for more := len(rest) > 0; more; {
				var part []byte
				if len(sep) > 0 {
					part, rest, more = bytes.Cut(rest, sep)
				} else {
					size := offsetOf(rest, 1)
					part, rest, more = rest[:size], rest[size:], size < len(rest)
				}
				more = s.add(out, r, part, row.Text) && more
			}
		})
	}, text, separator)
}

func (s *stage) join(list *node[*lists], separator *node[*texts]) *node[*texts] {
	return s.builtTexts(func(out *texts, rows []uint8) {
		in, separators := list.eval(rows), separator.eval(rows)
		for _, r := range rows {
			items := in.at(r)
			out.spans[r] = row.Span{}
			if !s.affordText(r, &out.data, textSize(items)+len(items)*separators.size(r)) {
				continue
			}
			data := out.data
			for i, it := range items {
				if i > 0 {
					data = append(data, separators.at(r)...)
				}
				data = append(data, in.text(it)...)
			}
			out.put(r, data)
		}
	}, list, separator)
}

// textSize returns the length of the texts of a list's items, which lie end to end.
func textSize(items []item) int {
	if len(items) == 0 {
		return 0
	}
	return int(items[len(items)-1].end - items[0].start)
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
			out.spans[r], out.types[r] = row.Span{}, row.Missing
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
			out.of[r] = row.Span{}
			if x, y := froms.Vector[r], tos.Vector[r]; x != decimal.None && y != decimal.None {
				out.of[r] = row.Span{Start: place(x), End: max(place(x), place(y))}
			}
		}
	}, list, from, to)
}

// hasItem returns "v in list", for a list whose items are known only when it runs. They act as fields.
func (s *stage) hasItem(v, of *value) *node[*truths] {
	list, text, reading := of.list(), v.text(), v.reading()
	return s.truths(func(out *truths, rows []uint8) {
		wanted := text.eval(rows)
		if v.kind != textKind {
			reading.eval(rows)
		}
		in := list.eval(rows)
		for _, r := range rows {
			x := reading.out.Vector[r]
			out.is[r] = slices.ContainsFunc(in.at(r), func(it item) bool {
				if v.kind == textKind || !isValue(x) {
					return bytes.Equal(in.text(it), wanted.at(r))
				}
				y := s.parseAny(r, in.text(it), s.opts.Point)
				if v.kind == numberKind && isMark(y) {
					s.failText(r, &value{label: "an item of " + of.label}, in.text(it), causeOf(y))
				}
				return isValue(y) && s.compareNumbers(x, y) == 0
			})
		}
	}, list, text, reading)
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
				out.data = appendJSON(out.data, text, it.typ)
				if !s.afford(r, len(out.data)-before-len(text)) { // quotes and escapes
					break
				}
			}
			out.data = append(out.data, ']')
			out.spans[r], out.types[r] = row.Span{Start: start, End: len(out.data)}, row.Literal
		}
	}, list)
}

func appendJSON(dst, text []byte, typ row.Type) []byte {
	switch {
	case typ == row.Missing:
		return append(dst, "null"...)
	case typ == row.Text || typ == row.Number && bytes.IndexByte(text, ',') >= 0:
		dst, _ = row.AppendJSONString(dst, text)
		return dst
	}
	return append(dst, text...)
}

// isList returns the test of whether a field holds a JSON list.
func (s *stage) isList(v *value) *node[*truths] {
	text := v.text()
	return s.truths(func(out *truths, rows []uint8) {
		in := text.eval(rows)
		for _, r := range rows {
			out.is[r] = in.holds(r, '[')
		}
	}, text)
}

// holds reports whether row r is JSON text that opens with the bracket.
func (t *texts) holds(r uint8, bracket byte) bool {
	return t.types[r] == row.Literal && t.size(r) > 0 && t.at(r)[0] == bracket
}

// jsonItems returns the items of a field that holds a JSON list. One that is missing has none.
func (s *stage) jsonItems(v *value) *node[*lists] {
	text := v.text()
	var room []byte
	return s.lists(func(out *lists, rows []uint8) {
		in := text.eval(rows)
		out.fill(rows, func(r uint8) {
			if in.size(r) == 0 {
				return
			}
			if in.holds(r, '[') {
				_, err := jsonparser.ArrayEach(in.at(r), func(raw []byte, of jsonparser.ValueType, _ int, _ error) {
					decoded, typ := decodeJSON(raw, of, &room)
					s.add(out, r, decoded, typ)
				})
				if err == nil {
					return
				}
			}
			s.failText(r, v, in.at(r), errNotList)
		})
	}, text)
}

// member returns the value that a JSON object has for a key. It is missing for anything but an object.
func (s *stage) member(object, key *node[*texts]) *node[*texts] {
	var room []byte
	return s.builtTexts(func(out *texts, rows []uint8) {
		in, keys := object.eval(rows), key.eval(rows)
		for _, r := range rows {
			out.spans[r], out.types[r] = row.Span{}, row.Missing
			if !in.holds(r, '{') {
				continue
			}
			// The input was checked when it was cut, so an error leaves nothing out.
			_ = jsonparser.ObjectEach(in.at(r), func(name, raw []byte, of jsonparser.ValueType, _ int) error {
				if bytes.Equal(name, keys.at(r)) && s.affordText(r, &out.data, len(raw)) {
					raw, out.types[r] = decodeJSON(raw, of, &room)
					out.put(r, append(out.data, raw...))
				}
				return nil
			})
		}
	}, object, key)
}

// decodeJSON returns a value's text as a field would have it, perhaps in room.
func decodeJSON(raw []byte, of jsonparser.ValueType, room *[]byte) ([]byte, row.Type) {
	switch of {
	case jsonparser.String:
		*room = slices.Grow((*room)[:0], len(raw))
		if decoded, err := jsonparser.Unescape(raw, *room); err == nil {
			return decoded, row.Text
		}
		return raw, row.Text
	case jsonparser.Null:
		return nil, row.Missing
	}
	return raw, row.Literal
}
