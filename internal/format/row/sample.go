package row

// A table keeps a copy of its first rows as they go by, for those who judge whether it is read as was meant.
// Nobody waits for them: on a slow pipe the verdict comes when enough rows have, or the end.

import (
	"bytes"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/millrace/millrace/internal/io/input"
)

const (
	// SampleRows is how many rows a sample holds, if the input has so many and they fit in SampleBytes.
	SampleRows = 1000
	// SampleBytes bounds its size.
	SampleBytes = 1 << 20
)

// A Sample is a copy of some rows, not yet cut.
type Sample struct {
	table       *Table
	pieces      []samplePiece
	lines, size int
	last        atomic.Pointer[cutSample]
}

// A cutSample is what Rows has returned, which the next guard is likely to ask for too.
type cutSample struct {
	most, lines int
	rows        []SampleRow
}

// A samplePiece is the start of a block.
type samplePiece struct {
	file   string
	header *input.Header
	first  bool
	line   int // at which it starts, if it is the first and text; or 0
	text   []byte
}

// A SampleRow is a row of a sample.
type SampleRow struct {
	File   string
	Opens  bool // it is the first of its file
	Line   int  // its number, if it opens a file of text; or 0
	Text   string
	Fields []string // as many as it has of those that were asked for
	Absent []bool   // for JSON: which paths it lacks
}

// add copies up to so many lines in all, and reports whether the sample is full.
func (s *Sample) add(b *input.Block, most int) (full bool) {
	if len(s.pieces) > 0 && b.Header != nil && s.pieces[0].header != nil && b.Header.Text != s.pieces[0].header.Text {
		return true // its columns may lie elsewhere
	}
	size := 0
	for ; size < len(b.Data) && s.lines < most; s.lines++ {
		line := bytes.IndexByte(b.Data[size:], s.table.end) + 1
		if s.size+size+line > SampleBytes {
			break
		}
		size += line
	}
	if size > 0 {
		text := append(make([]byte, 0, size+input.Slack), b.Data[:size]...)
		piece := samplePiece{file: b.File, header: b.Header, first: b.First, text: text}
		if b.First && b.Piece == nil && s.table.Syntax != JSON {
			piece.line = b.Line(0)
		}
		s.pieces, s.size = append(s.pieces, piece), s.size+size
	}
	return size < len(b.Data) || s.lines == most
}

// Rows cuts the sample into rows of up to so many fields or, for JSON, with those paths. It leaves out empty rows, and
// those that do not parse. The rows must not be changed.
func (s *Sample) Rows(most int, paths [][]string) []SampleRow {
	const few = 16 // fields, which are worth keeping, and taking from one array
	if last := s.last.Load(); last != nil && last.most == most && last.lines == s.lines && paths == nil {
		return last.rows
	}
	t, rows, room := s.table, make([]SampleRow, 0, s.lines), make([]string, min(most, few)*s.lines)
	quiet := Detached(Options{Format: t.Format, SkipBad: true, Input: input.Options{Raw: t.Input.Raw, Zero: t.Input.Zero, Comment: t.Input.Comment}})
	r := quiet.NewReader()
	r.Needs = Needs{Most: most, Skip: SkipEmpty, Paths: paths}
	for _, piece := range s.pieces {
		opens, text := piece.first, string(piece.text)
		r.Load(input.BlockOf(piece.file, piece.text))
		for b, _ := r.Next(); b != nil; b, _ = r.Next() { // bad rows are skipped
			for i := range b.Len() {
				width := min(b.Width(i), most)
				room = slices.Grow(room[:0], width)
				row := b.sampleRow(i, room[:width:width], text)
				room = room[width:cap(room)]
				if piece.header != nil && row.Text == piece.header.Text {
					continue
				}
				if opens && piece.line > 0 {
					row.Line = piece.line + bytes.Count(piece.text[:b.Origin(i)], []byte{t.end})
				}
				row.File, row.Opens, opens = piece.file, opens, false
				rows = append(rows, row)
			}
		}
	}
	if most <= few && paths == nil {
		s.last.Store(&cutSample{most, s.lines, rows})
	}
	return rows
}

// sampleRow makes its strings parts of block, the text of the batch's block, where it can.
func (b *Batch) sampleRow(r int, fields []string, block string) SampleRow {
	text := func(s Span) string {
		if s.End > b.size {
			return string(b.Text(s))
		}
		return block[b.offset+s.Start : b.offset+s.End]
	}
	row := SampleRow{Text: text(b.Row(r)), Fields: fields}
	for i := range row.Fields {
		row.Fields[i] = text(b.Field(r, i))
		if b.format.Syntax == JSON {
			row.Absent = append(row.Absent, !b.Has(r, i))
		}
	}
	return row
}

// Sample returns the first few rows of the reader's block.
func (r *Reader) Sample(rows int) *Sample {
	s := &Sample{table: r.table}
	s.add(r.Block, rows)
	return s
}

// A sampler gathers a table's sample.
type sampler struct {
	mu     sync.Mutex
	sample Sample
	full   bool
	checks []func(*Sample) error
}

func (s *sampler) observe(b *input.Block) (bool, error) {
	s.mu.Lock()
	s.full = b == nil || s.sample.add(b, SampleRows)
	full, checks := s.full, s.checks
	s.mu.Unlock()
	for i := 0; full && i < len(checks); i++ {
		if err := checks[i](&s.sample); err != nil {
			return true, err
		}
	}
	return full, nil
}

// CheckSample has check judge the table's first rows, once they have been read. Its error then ends the reading.
// If they have been read already, it is returned here.
func (t *Table) CheckSample(check func(*Sample) error) error {
	s := &t.sampler
	s.mu.Lock()
	full := s.full
	s.checks = append(s.checks, check)
	s.mu.Unlock()
	if full {
		return check(&s.sample)
	}
	return nil
}

// Sample returns as many of the table's first rows as have been read.
func (t *Table) Sample() *Sample {
	t.sampler.mu.Lock()
	defer t.sampler.mu.Unlock()
	if t.sampler.full {
		return &t.sampler.sample
	}
	return &Sample{table: t, pieces: slices.Clip(t.sampler.sample.pieces), lines: t.sampler.sample.lines}
}

// Cut returns the fields of a line. One that does not parse is one field.
func (t *Table) Cut(line string) []string {
	fields, _ := t.cutLine(line)
	return fields
}
