package grouping

// A locale ranks alike the characters that it does not know, such as Hangul and invalid bytes in en_US. The system's sort
// leaves lines that differ only in those in input order, so uniq finds equal ones apart. To print the same, a count of
// lines takes each such line for a new one.

import (
	"fmt"
	"slices"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/plan"
)

// ranked are the characters beyond ASCII that the GNU C library's locales tell apart: the commonest alphabets, punctuation, kana and Han.
var ranked = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0xa0, Hi: 0x377, Stride: 1}, {Lo: 0x3a3, Hi: 0x52f, Stride: 1}, {Lo: 0x5d0, Hi: 0x5ea, Stride: 1}, {Lo: 0x621, Hi: 0x6ff, Stride: 1},
	{Lo: 0x900, Hi: 0x97f, Stride: 1}, {Lo: 0x1e00, Hi: 0x1eff, Stride: 1}, {Lo: 0x2010, Hi: 0x2027, Stride: 1}, {Lo: 0x3041, Hi: 0x3096, Stride: 1},
	{Lo: 0x30a1, Hi: 0x30fa, Stride: 1}, {Lo: 0x4e00, Hi: 0x9fa5, Stride: 1},
}}

func mayTie(text []byte) bool {
	for i := 0; i < len(text); i++ {
		if b := text[i]; b <= plan.TieMark {
			return true
		} else if b >= utf8.RuneSelf {
			char, size := utf8.DecodeRune(text[i:])
			if i += size - 1; !unicode.Is(ranked, char) && (char < 'Ά' || char > 'Ρ' || !unicode.IsLetter(char)) {
				return true
			}
		}
	}
	return false
}

// markTies gives each line that may tie an end of its own: plan.TieMark and a number.
func markTies(lines *batch.Column, room *batch.Builder, marked *atomic.Int64) {
	if !slices.ContainsFunc(lines.Spans, func(s batch.Span) bool { return mayTie(lines.Data[s.Start:s.End]) }) {
		return
	}
	room.Reset()
	for r := range lines.Spans {
		line := room.Data
		line = append(line, lines.At(r)...)
		if mayTie(lines.At(r)) {
			line = fmt.Appendf(line, "%c%x", plan.TieMark, marked.Add(1))
		}
		room.Add(line)
	}
	lines.Data = room.Done().Data
	copy(lines.Spans, room.Spans)
}
