package row

// Rows whose fields are parted by blanks.

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/millrace/millrace/internal/scan"
)

// blankCutter cuts at runs of spaces and TABs.
type blankCutter struct{ markedLines }

func (c *blankCutter) cut(b *Batch, pos, want int) (int, error) {
	data, before, ends, blanks := c.data, b.before, b.ends, c.cursor(pos)
	for ended := false; !ended; {
		if want == 0 {
			pos = c.nextLine(pos)
			break
		}
		end := blanks.next(&c.markedLines)
		if end > pos {
			before, ends, want = append(before, uint32(pos-1)), append(ends, uint32(end)), want-1
		}
		pos, ended = end+1, data[end] == '\n'
	}
	b.before, b.ends = before, ends
	return pos, nil
}

// sortCutter cuts as sort does without -t: a field is a run of blanks and what follows up to the next blank.
// Where NUL ends a line, LF is a blank.
type sortCutter struct {
	markedLines
	end byte
}

func (c *sortCutter) cut(b *Batch, pos, want int) (int, error) {
	data := c.data
	for ; want > 0; want-- {
		start := pos
		for data[pos] != c.end && isBlank(data[pos]) {
			pos++
		}
		pos = c.marks.Next(pos)
		b.add(start, pos)
		if data[pos] == c.end {
			return pos + 1, nil
		}
	}
	return pos + bytes.IndexByte(data[pos:], c.end) + 1, nil
}

func isBlank(b byte) bool { return b == ' ' || b == '\t' || b == '\n' }

// A blankScanner cuts a whole chunk at its blanks, with no branch for each field. See BenchmarkRead.
type blankScanner struct {
	markedLines
	runs     scan.Runs
	lineEnds []uint64
}

// cutAtBlanks is cutEach for a reader that wants every field.
func (r *Reader) cutAtBlanks(chunk []byte) {
	if r.blanks == nil {
		r.blanks = &blankScanner{markedLines: marking(" \t\n")}
	}
	s, b := r.blanks, &r.batch
	s.load(chunk)
	r.before, r.ends = s.appendFields(r.before[:0], r.ends[:0])
	b.before, b.ends, b.size, b.lacking = r.before, r.ends, len(chunk), true
	s.lineEnds = scan.Masks(s.lineEnds, chunk, '\n', '\n')
	simple := r.header == nil && r.table.Input.Comment == ""
	var start, first, fields uint32
	afterBlank := uint64(1)
	for i, ends := range s.lineEnds {
		starts := ^s.marks[i] & (s.marks[i]<<1 | afterBlank)
		for ; ends != 0; ends &= ends - 1 {
			end := uint32(i*64 + bits.TrailingZeros64(ends))
			next := fields + uint32(bits.OnesCount64(starts&(ends^(ends-1))))
			p := place{start: start, end: end, first: first, width: next - first}
			start, first = end+1, next
			switch {
			case p.width == 0 && r.Skip > SkipNone:
			case simple && int(p.width) >= r.Least:
				b.places, b.count = append(b.places, p), b.count+1
			case !r.drop(chunk[p.start:end]) && !r.admit(p, nil):
				return
			}
		}
		fields, afterBlank = fields+uint32(bits.OnesCount64(starts)), s.marks[i]>>63
	}
}

// appendFields appends the bounds of all fields of the loaded lines, as a Batch holds them.
func (s *blankScanner) appendFields(before, ends []uint32) (_, _ []uint32) {
	s.runs.Reset(s.marks[:len(s.marks)-1])
	for runs := s.runs.Next(); len(runs) > 0; runs = s.runs.Next() {
		n := len(ends)
		before, ends = slices.Grow(before, len(runs))[:n+len(runs)], slices.Grow(ends, len(runs))[:n+len(runs)]
		for i, run := range runs {
			before[n+i], ends[n+i] = uint32(run.Start-1), uint32(run.End)
		}
	}
	return before, ends
}
