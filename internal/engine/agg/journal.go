package agg

import (
	"encoding/binary"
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
	j.spilled, j.frame = j.spilled.Extend(at.extent), recycled(j.frame)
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

// A stack gives back its pages from the last to the first. Each ends in the place of the one before it.
type stack struct {
	journal
	top   place
	pages int
}

const placeSize = 4 * 8

func newStack(memory int64, opts spill.Options) stack {
	return stack{journal: newJournal(memory, opts)}
}

// push adds a copy of a page, and returns its memory for another use.
func (s *stack) push(page []byte) (_ []byte, err error) {
	for _, word := range [...]int64{int64(s.top.start), int64(s.top.end), s.top.extent.Offset, s.top.extent.Size} {
		page = binary.LittleEndian.AppendUint64(page, uint64(word))
	}
	s.top, err = s.add(page)
	s.pages++
	return page, err
}

func (s *stack) pop() ([]byte, error) {
	page, err := s.read(s.top)
	if err != nil {
		return nil, err
	}
	end := len(page) - placeSize
	word := func(i int) int64 { return int64(binary.LittleEndian.Uint64(page[end+8*i:])) }
	s.top, s.pages = place{int(word(0)), int(word(1)), spill.Extent{Offset: word(2), Size: word(3)}}, s.pages-1
	return page[:end], nil
}
