package agg

import (
	"errors"
	"io"

	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/sys/mem"
)

// A journal keeps pages that may never be read: in memory while there is room, and from then on on disk.
type journal struct {
	data    []byte
	arena   mem.Arena
	file    *spill.File
	frame   []byte
	spilled spill.Extent
}

// A place is where a journal has a page: in data, or if extent is not empty, on disk.
type place struct {
	start, end int
	extent     spill.Extent
}

func newJournal(memory int64, opts spill.Options) journal {
	return journal{arena: mem.Arena{Limit: int(min(memory, maxTable))}, file: spill.New(opts)}
}

func (j *journal) add(page []byte) (at place, err error) {
	if at.start, at.end = len(j.data), len(j.data)+len(page); at.end <= j.arena.Limit && j.spilled.Size == 0 {
		if err = mem.Grow(&j.arena, &j.data, at.end); err == nil {
			j.data = append(j.data, page...)
		}
		return at, refused(err)
	}
	j.frame = j.file.Frame(j.frame[:0], page)
	at.extent, err = j.file.Append(j.frame)
	j.spilled = j.spilled.Extend(at.extent)
	return at, err
}

// read returns a page. Many goroutines may call it at once.
func (j *journal) read(at place) ([]byte, error) {
	if at.extent.Size == 0 {
		return j.data[at.start:at.end], nil
	}
	return j.file.Reader(at.extent).Next()
}

// each gives all the pages in order, some of them joined.
func (j *journal) each(use func(pages []byte) error) error {
	for pages, next := j.data, j.file.Consume(j.spilled); ; {
		err := use(pages)
		if err == nil {
			pages, err = next()
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (j *journal) close() {
	j.arena.Free()
	j.file.Close()
	j.data, j.frame = nil, nil
}
