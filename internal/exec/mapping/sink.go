package mapping

import (
	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/format/parquet"
	"github.com/millrace/millrace/internal/sys/mem"
)

const (
	wide  = 16       // how many bytes one instruction moves
	slack = 2 * wide // how far past the end of a text a wide load may reach; see input.Slack
)

// A sink takes what a kind makes of a block.
type sink struct {
	lines []byte
	rows  parquet.Rows  // in place of those, for a Parquet file
	keys  batch.Builder // for a Distinct: one for each line, and for those of the run that is being printed
	notes

	flushed int               // bytes of lines
	limit   int               // how large lines may grow
	drain   func(*sink) error // takes the lines when they pass the limit

	use   func(batch.Batch) error // if set, takes batches, so that they are never printed
	pairs pairs                   // the batch for words and letters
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

func (s *sink) size() int { return len(s.lines) + s.rows.Size() }

func (s *sink) makeRoom() error {
	if s.size() <= s.limit {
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
	s.lines, s.flushed = s.lines[:0], s.flushed+s.size()
	s.rows.Reset()
	return err
}
