package row

import (
	"bytes"
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/format/rawjson"
)

// string also says whether the string has escapes in it.
func (c *jsonCutter) string(pos int) (end int, escaped bool) {
	for pos = c.nextMark(pos + 1); c.data[pos] == '\\'; pos = c.marks.Next(pos + 2) {
		size, lone := rawjson.EscapeAt(c.data[pos:])
		if size == 0 {
			return invalid, false
		}
		if lone {
			c.lone, c.sawLone = pos, true
		}
		escaped, pos = true, pos+size-2
	}
	if c.data[pos] != '"' {
		return invalid, false
	}
	return pos + 1, escaped
}

// decodeJSON returns the text of a string, nothing for null and NaN, and any other value as it is written.
func (b *Batch) decodeJSON(s Span) Span {
	if s.End == absent {
		return b.fill
	}
	switch b.Data[s.Start] {
	case 'n', 'N':
		return Span{Start: s.Start, End: s.Start}
	case '"':
		s = Span{Start: s.Start + 1, End: s.End - 1}
		if b.escaped && bytes.IndexByte(b.Text(s), '\\') >= 0 {
			return b.shadow(s, rawjson.AppendText)
		}
	}
	return s
}

// gatherJSON is Column for JSON. Numbers, and strings with no escapes, need no call. See BenchmarkMap/json in mapper.
func (b *Batch) gatherJSON(dst *batch.Column, i int, rows []uint32) {
	spans := dst.Spans
	types := slices.Grow(dst.Types, len(spans))[:len(spans)]
	dst.Types = types
	data, places, before, ends, escaped := b.Data, b.places, b.before, b.ends, b.escaped
	for at := range spans {
		r := rowAt(rows, at)
		if p := places[r]; i < int(p.width) {
			k := int(p.first) + i
			s := Span{Start: int(before[k] + 1), End: int(ends[k])}
			switch first := data[s.Start]; {
			case s.End == absent:
			case first == '"' && !escaped:
				spans[at], types[at] = Span{Start: s.Start + 1, End: s.End - 1}, batch.String
				continue
			case first-'0' <= 9:
				spans[at], types[at] = s, batch.Literal
				continue
			}
		}
		spans[at], types[at] = b.Field(r, i), b.Type(r, i)
	}
}

func (c *jsonCutter) literal(pos int, word string) int {
	if end := pos + len(word); end < len(c.data) && string(c.data[pos:end]) == word {
		return end
	}
	return invalid
}

func (c *jsonCutter) number(pos int) int {
	data := c.data
	if data[pos] == '-' {
		pos++
	}
	if data[pos] == 'I' {
		return c.literal(pos, "Infinity")
	}
	if data[pos] == '0' {
		pos++
	} else {
		pos = digits(data, pos)
	}
	if pos != invalid && data[pos] == '.' {
		pos = digits(data, pos+1)
	}
	if pos == invalid || data[pos] != 'e' && data[pos] != 'E' {
		return pos
	}
	pos++
	if data[pos] == '+' || data[pos] == '-' {
		pos++
	}
	return digits(data, pos)
}

// digits parses one digit or more.
func digits(data []byte, pos int) int {
	end := skipDigits(data[:cap(data)], pos)
	if end == pos {
		return invalid
	}
	return end
}
