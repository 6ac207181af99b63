package row

// CSV, 64 bytes at a time, by scan.Quotes. Its masks hold only while every quote stands where RFC 4180 allows one;
// where one does not, csv.go takes over.

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/scan"
)

// masksHold reports whether the masks of some whole lines can be trusted. If crlf is set, a CR may stand between
// a closing quote and the end of its row.
func (c *csvSyntax) masksHold(q *scan.Quotes, data []byte, crlf bool) bool {
	if q.Stray || len(c.Sep) > 1 || c.mayEscape(data) || c.Input.Comment != "" && bytes.Contains(data, []byte(c.Input.Comment)) {
		return false
	}
	for i := 0; q.Trailed && i < len(q.After); i++ {
		for odd := q.After[i]; odd != 0; odd &= odd - 1 {
			if at := i*64 + bits.TrailingZeros64(odd); !crlf || data[at] != '\r' || data[at+1] != '\n' {
				return false
			}
		}
	}
	return true
}

func (c *csvSyntax) mayEscape(data []byte) bool {
	return c.Escape != 0 && bytes.IndexByte(data, c.Escape) >= 0
}

// findQuotedBounds is findBounds for CSV with quotes. It takes the masks that the block was framed by, if those still hold.
func (r *Reader) findQuotedBounds(chunk []byte) (rows int) {
	q, from := r.Block.Quotes(r.table.csv), r.pos
	if c := r.table.csv; q == nil {
		q, from = &r.quotes, 0
		if q.Scan(chunk, c.Sep[0], c.end, false); !c.masksHold(q, chunk, false) {
			return 0
		}
	}
	chunk = chunk[:max(pastLastMarkBefore(q.Ends, from+len(chunk))-from, 0)]
	if len(chunk) > 0 {
		r.bounds, rows = q.AppendEdges(r.bounds, from, from+len(chunk))
	}
	r.batch.escaped = q.Doubled
	return rows
}

// unquoteAll is decodeAll for a short batch of plain CSV. One mask of its quotes shows the fields that hold none, with no search of each.
func (b *Batch) unquoteAll(spans []Span) {
	var quotes [2*DefaultChunk/64 + 2]uint64
	scan.Masks(quotes[:(b.size+63)/64], b.Data[:b.size], '"', '"')
	for at, s := range spans {
		start, size := uint(s.Start), uint(s.End-s.Start)
		if size == 0 {
			continue
		}
		switch own := (quotes[start/64]>>(start%64) | quotes[start/64+1]<<1<<(63-start%64)) & (1<<size - 1); {
		case own&1 == 0:
		case own == 1|1<<(size-1) && size <= 64:
			spans[at] = Span{Start: s.Start + 1, End: s.End - 1}
		default:
			spans[at] = b.decode(s)
		}
	}
}

func pastLastMarkBefore(marks []uint64, end int) int {
	last := (end - 1) / 64
	if word := marks[last] << (-end & 63); word != 0 {
		return end - bits.LeadingZeros64(word)
	}
	return pastLastMark(marks[:last])
}

func pastLastMark(marks []uint64) int {
	for i, word := range slices.Backward(marks) {
		if word != 0 {
			return i*64 + bits.Len64(word)
		}
	}
	return 0
}

// Frame implements input.Framer.
func (c *csvSyntax) Frame(lines []byte, open bool) int {
	q, _ := c.scanners.Get().(*scan.Quotes)
	defer c.scanners.Put(q)
	whole, _ := c.mark(q, lines, open, false)
	return whole
}

// Mark implements input.Marker.
func (c *csvSyntax) Mark(q *scan.Quotes, lines []byte, open bool) (whole int, marked bool) {
	return c.mark(q, lines, open, !open)
}

func (c *csvSyntax) mark(q *scan.Quotes, lines []byte, open, guessed bool) (whole int, marked bool) {
	if bytes.IndexByte(lines, '"') < 0 {
		if open {
			return 0, false
		}
		return len(lines), false
	}
	// A line with an even number of quotes has closed them all, or else has a fault. Either way a row ends with it.
	if q.Scan(lines, c.Sep[0], c.end, open); !open && !q.Multiline && !c.mayEscape(lines) {
		return len(lines), !q.HasCR && c.masksHold(q, lines, false)
	}
	if !c.masksHold(q, lines, true) { // even where a CR is a fault, the row ends there
		if guessed {
			if q.Scan(lines, c.Sep[0], c.end, true); c.masksHold(q, lines, true) {
				return input.LikelyOpen, false
			}
		}
		c.markRowEnds(q.Ends, lines, open, false)
		return pastLastMark(q.Ends), false
	}
	return pastLastMark(q.Ends), !open && !q.HasCR && q.Rows > 0
}

// UnifyEnds implements input.Framer.
func (c *csvSyntax) UnifyEnds(rows []byte) []byte {
	q, _ := c.scanners.Get().(*scan.Quotes)
	defer c.scanners.Put(q)
	if q.Scan(rows, c.Sep[0], c.end, false); q.Open || !c.masksHold(q, rows, true) {
		c.markRowEnds(q.Ends, rows, false, true)
	}
	kept, done := 0, 0
	for i, ends := range q.Ends {
		for ; ends != 0; ends &= ends - 1 {
			at := i*64 + bits.TrailingZeros64(ends)
			if line := bytes.TrimRight(rows[done:at], "\r"); done+len(line) < at {
				kept += copy(rows[kept:], line)
				done = at
			}
		}
	}
	return rows[:kept+copy(rows[kept:], rows[done:])]
}
