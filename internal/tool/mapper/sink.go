package mapper

import (
	"slices"

	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/row"
	"github.com/millrace/millrace/internal/sys/mem"
)

const (
	wide  = 16       // how many bytes one instruction moves
	slack = 2 * wide // how far past the end of a text a wide load may reach; see input.Slack
)

// A sink takes what a kind makes of a block.
type sink struct {
	lines []byte
	notes

	limit int               // how large lines may grow
	drain func(*sink) error // takes the lines when they pass the limit

	combiner *combiner // if set, takes pairs as columns, so that they are never printed
}

// notes count, for one block, what is reported at the end of the input.
type notes struct {
	bytes   int // of input
	stray   int // bytes that were not UTF-8, where letters were wanted
	records int // rows or matches, before any step
}

func (n *notes) add(more notes) {
	*n = notes{n.bytes + more.bytes, n.stray + more.stray, n.records + more.records}
}

func (s *sink) makeRoom() error {
	if len(s.lines) <= s.limit {
		return nil
	}
	return s.flush()
}

// expect makes room at once for a line of about that size, if it passes the limit. Growing by steps would leave copies
// behind, and a sink that cannot take the line says so before it is made.
func (s *sink) expect(size int) error {
	if size <= s.limit {
		return nil
	}
	if err := s.flush(); err != nil {
		return err
	}
	if size+size/64 > cap(s.lines) {
		mem.Discard(s.lines)
		s.lines = make([]byte, 0, size+size/16)
	}
	return nil
}

func (s *sink) flush() error {
	err := s.drain(s)
	s.lines = s.lines[:0]
	return err
}

// A buffer holds a column whose texts lie in no input. Its memory is reused.
type buffer struct{ row.Column }

func (b *buffer) reset() { b.Data, b.Spans = b.Data[:0], b.Spans[:0] }

// add takes Data with one more text appended to it.
func (b *buffer) add(data []byte) {
	b.Data, b.Spans = data, append(b.Spans, row.Span{Start: len(b.Data), End: len(data)})
}

// column returns the texts that were added.
func (b *buffer) column() row.Column {
	b.Data = slices.Grow(b.Data, input.Slack)
	return b.Column
}

// repeat returns a column that has the same text in n rows.
func (b *buffer) repeat(text string, n int) row.Column {
	if string(b.Data) != text {
		b.Data, b.Spans = append(b.Data[:0], text...), b.Spans[:0]
	}
	for len(b.Spans) < n {
		b.Spans = append(b.Spans, row.Span{End: len(text)})
	}
	column := b.column()
	column.Spans = column.Spans[:n]
	return column
}
