package row

import (
	"bytes"
	"encoding/hex"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/millrace/millrace/internal/batch"
)

// jsonEscapes says what a backslash makes of the byte after it.
var jsonEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// string also says whether the string has escapes in it.
func (c *jsonCutter) string(pos int) (end int, escaped bool) {
	for pos = c.nextMark(pos + 1); c.data[pos] == '\\'; pos = c.marks.Next(pos + 2) {
		size, lone := escapeAt(c.data[pos:])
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

// escapeAt returns the length of the escape that text starts with, or 0 if it is none, and whether it is half of a surrogate pair.
func escapeAt(text []byte) (size int, lone bool) {
	const unit = len(`\u0000`)
	if jsonEscapes[text[1]] != 0 {
		return 2, false
	}
	switch first := codeUnit(text); {
	case first < 0:
		return 0, false
	case !utf16.IsSurrogate(first):
		return unit, false
	case utf16.DecodeRune(first, codeUnit(text[unit:])) == utf8.RuneError:
		return unit, true
	}
	return 2 * unit, false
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
			return b.shadow(s, appendJSONText)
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

// jsonType tells a value's type by its ends. Python's infinities are texts.
func jsonType(value []byte) batch.Type {
	switch first := value[0]; {
	case first == '"', value[len(value)-1] == 'y':
		return batch.String
	case first == 'n', first == 'N':
		return batch.Missing
	}
	return batch.Literal
}

// appendJSONText appends what the text between a string's quotes stands for.
func appendJSONText(dst, text []byte) []byte {
	for i := bytes.IndexByte(text, '\\'); i >= 0; i = bytes.IndexByte(text, '\\') {
		dst, text = append(dst, text[:i]...), text[i:]
		if b := jsonEscapes[text[1]]; b != 0 {
			dst, text = append(dst, b), text[2:]
			continue
		}
		char := codeUnit(text)
		text = text[len(`\u0000`):]
		if utf16.IsSurrogate(char) {
			if char = utf16.DecodeRune(char, codeUnit(text)); char != utf8.RuneError {
				text = text[len(`\u0000`):]
			}
		}
		dst = utf8.AppendRune(dst, char)
	}
	return append(dst, text...)
}

// codeUnit returns the value of the \uXXXX that text starts with, or -1.
func codeUnit(text []byte) rune {
	var unit [2]byte
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return -1
	}
	if _, err := hex.Decode(unit[:], text[2:6]); err != nil {
		return -1
	}
	return rune(unit[0])<<8 | rune(unit[1])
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
