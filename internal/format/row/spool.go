package row

import (
	"bytes"

	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/sys/parallel"
)

const (
	spoolPage   = 256 << 10
	spoolMemory = 8 << 20
)

// A spool holds lines for an output that must see them all before it prints the first. They lie in pages of whole
// lines: the first few in memory, and the rest on disk.
type spool struct {
	file    *spill.File
	workers int

	open   []byte // the next page
	held   [][]byte
	size   int // of those
	stored []spill.Extent
	frame  []byte
}

func (o *Options) newSpool() *spool { return &spool{file: spill.New(o.Spill), workers: o.Workers} }

func (s *spool) Write(lines []byte) (int, error) {
	if s.open = append(s.open, lines...); len(s.open) < spoolPage || bytes.IndexByte(lines, '\n') < 0 {
		return len(lines), nil
	}
	return len(lines), s.turnPage()
}

func (s *spool) turnPage() error {
	page := s.open[:bytes.LastIndexByte(s.open, '\n')+1]
	if s.size += len(page); s.size <= spoolMemory {
		s.held = append(s.held, bytes.Clone(page))
	} else {
		s.frame = s.file.Frame(s.frame[:0], page)
		extent, err := s.file.Append(s.frame)
		if err != nil {
			return err
		}
		s.stored = append(s.stored, extent)
	}
	s.open = append(s.open[:0], s.open[len(page):]...)
	return nil
}

// each shows the pages to see, one at a time.
func (s *spool) each(see func(page []byte) error) error {
	return eachPage(s, func() func(int, []byte, *[]byte) error {
		return func(_ int, page []byte, held *[]byte) error {
			*held = append((*held)[:0], page...)
			return nil
		}
	}, func(page *[]byte) error { return see(*page) })
}

// eachPage works on all pages in parallel, and commits the results in order. A page lasts only as long as
// the work on it. Nothing may be written after it.
func eachPage[Result any](s *spool, newWorker func() func(number int, page []byte, result *Result) error, commit func(*Result) error) error {
	if len(s.open) > 0 {
		if err := s.turnPage(); err != nil {
			return err
		}
		s.open, s.frame = nil, nil
	}
	type task struct {
		page   int
		result Result
	}
	next := 0
	claim := func(t *task) (bool, error) {
		t.page, next = next, next+1
		return t.page < len(s.held)+len(s.stored), nil
	}
	return parallel.Ordered(max(s.workers, 1), claim, func() func(*task) error {
		work, reader := newWorker(), s.file.Reader(spill.Extent{})
		return func(t *task) error {
			if t.page < len(s.held) {
				return work(t.page, s.held[t.page], &t.result)
			}
			reader.Reset(s.stored[t.page-len(s.held)])
			page, err := reader.Next()
			if err != nil {
				return err
			}
			return work(t.page, page, &t.result)
		}
	}, func(t *task) error { return commit(&t.result) })
}
