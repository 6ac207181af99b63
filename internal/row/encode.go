package row

// How each style spells one field.

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/scan"
)

// AppendEscaped appends a field of TSV: with TAB, LF and CR spelt out, so that it can forge neither a field nor a line.
func AppendEscaped[Text string | []byte](dst []byte, field Text) []byte {
	done := 0
	for i := range len(field) {
		if b := field[i]; b <= '\r' && escapes[b] != 0 {
			dst, done = append(append(dst, field[done:i]...), '\\', escapes[b]), i+1
		}
	}
	return append(dst, field[done:]...)
}

var escapes = [...]byte{'\t': 't', '\n': 'n', '\r': 'r'}

func appendQuoted(dst []byte, prefix string, text []byte) []byte {
	if len(text) > hugeChunk { // growing step by step would leave several times its size to the collector
		dst = slices.Grow(dst, len(text)+bytes.Count(text, []byte(`"`))+len(text)/64)
	}
	dst = append(append(dst, '"'), prefix...)
	for i := bytes.IndexByte(text, '"'); i >= 0; i = bytes.IndexByte(text, '"') {
		dst, text = append(append(dst, text[:i+1]...), '"'), text[i+1:]
	}
	return append(append(dst, text...), '"')
}

// appendBare appends a field that holds the first byte of the separator, or a line end.
func (p *Printer) appendBare(dst, text []byte) ([]byte, error) {
	closed := append(append(dst, text...), p.sep...) // its end and the separator after it may make one together
	endsLine := slices.ContainsFunc(text, func(b byte) bool { return p.special[b] && b != p.sep[0] })
	if endsLine || bytes.Index(closed[len(dst):], []byte(p.sep)) < len(text) {
		err := fmt.Errorf("the value %s holds the separator or a line end, and would read as several", problem.Quote(text))
		return dst, problem.Hint(err, "--to csv puts such a value in quotes")
	}
	return closed[:len(dst)+len(text)], nil
}

// appendCell appends a field for a spreadsheet, which would run some texts as formulas.
func (p *Printer) appendCell(dst, text []byte, t Type) []byte {
	prefix := ""
	if len(text) > 0 && t != Number && strings.IndexByte("=+-@\t\r", text[0]) >= 0 && (text[0] < ' ' || !isNumber(text)) {
		prefix = "'"
	}
	if p.holdsSpecial(text) {
		return appendQuoted(dst, prefix, text)
	}
	return append(append(dst, prefix...), text...)
}

func isNumber(text []byte) bool {
	point := byte('.')
	if bytes.IndexByte(text, ',') >= 0 {
		point = ','
	}
	_, err := decimal.Parse(text, point, decimal.MaxDigits)
	return err == nil
}

// member returns what stands before a column's value in a JSON object.
func (p *Printer) member(column int) string {
	opening := []byte{','}
	if column == 0 {
		opening[0] = '{'
	}
	return string(p.appendString(opening, []byte(strings.TrimSpace(p.Name(column))))) + ":"
}

func (p *Printer) appendMember(dst []byte, column int, text []byte, t Type) []byte {
	switch {
	case column < len(p.members):
		dst = append(dst, p.members[column]...)
	case column == 0:
		dst = append(dst, `{"1":`...)
	default:
		dst = append(strconv.AppendInt(append(dst, `,"`...), int64(column+1), 10), `":`...)
	}
	switch {
	case t == Text:
		return p.appendString(dst, text)
	case t == Missing || len(text) == 0:
		return append(dst, "null"...)
	case t == Literal && (text[0] == '{' || text[0] == '['):
		compact := bytes.NewBuffer(dst)
		_ = json.Compact(compact, text) // the cutter has checked it
		return compact.Bytes()
	}
	dst = append(dst, text...)
	if comma := bytes.IndexByte(text, ','); comma >= 0 { // as --decimal-comma prints numbers
		dst[len(dst)-len(text)+comma] = '.'
	}
	return dst
}

// appendString appends a JSON string, with a word about bytes that JSON cannot hold.
func (p *Printer) appendString(dst, text []byte) []byte {
	dst, whole := AppendJSONString(dst, text)
	if !whole {
		p.opts.Input.Meter.Warnf("JSON cannot hold bytes that are not UTF-8, so they are printed as U+FFFD; mapper --encoding decodes other encodings")
	}
	return dst
}

// AppendJSONString is encoding/json's quoting with no allocation. It reports whether text was all UTF-8;
// any other byte becomes U+FFFD.
func AppendJSONString(dst, text []byte) (quoted []byte, whole bool) {
	dst, whole = append(dst, '"'), true
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == '"' || b == '\\':
			dst = append(dst, '\\', b)
		case b <= '\r' && escapes[b] != 0:
			dst = append(dst, '\\', escapes[b])
		case b < ' ':
			dst = fmt.Appendf(dst, `\u%04x`, b)
		case b < utf8.RuneSelf:
			dst = append(dst, b)
		default:
			char, size := utf8.DecodeRune(text[i:])
			whole = whole && size > 1
			dst, i = utf8.AppendRune(dst, char), i+size-1
		}
	}
	return append(dst, '"'), whole
}

// appendUnseen appends rows with no look at what their fields hold.
func appendUnseen(dst []byte, columns []Column, first, last int, sep, end byte) []byte {
	const short = scan.Short
	size := (last - first) * len(columns)
	for i := range columns {
		for _, s := range columns[i].Spans[first:last] {
			size += s.End - s.Start
		}
	}
	n := len(dst)
	dst = slices.Grow(dst, size+short)[:n+size+short]
	for r := first; r < last; r++ {
		for i := range columns {
			c := &columns[i]
			s := c.Spans[r]
			if s.End-s.Start <= short && s.Start+short <= cap(c.Data) {
				scan.MoveShort((*[short]byte)(dst[n:n+short]), (*[short]byte)(c.Data[s.Start:s.Start+short]))
			} else {
				copy(dst[n:], c.Data[s.Start:s.End])
			}
			n += s.End - s.Start + 1
			dst[n-1] = sep
		}
		dst[n-1] = end
	}
	return dst[:n]
}

func (p *Printer) countSpecials(text []byte) (count int) {
	var room [65]uint64
	for piece := range slices.Chunk(text, 64*(len(room)-1)) {
		for _, marks := range p.counted.Mark(room[:0], piece) {
			count += bits.OnesCount64(marks)
		}
		count -= 64 - len(piece)%64 // Mark also marks the rest of its last word
	}
	return count
}
