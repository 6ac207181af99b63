package program

import (
	"bytes"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/plan"
)

// cutIn returns the first place in data, which may start and end in the middle of a line, where a chunk may end.
// It returns 0 if there is none.
func (r *runner) cutIn(data []byte) int {
	at := bytes.IndexByte(data, '\n') + 1
	switch {
	case at == 0:
	case r.Split == plan.WholeKeys:
		var first, next []byte
		for n, from := 0, at; ; n++ {
			end := bytes.IndexByte(data[from:], '\n')
			if end < 0 {
				return 0
			}
			if next = r.Key.Order.Append(next[:0], field(data[from:from+end], r.Key), true); n == 0 {
				first = bytes.Clone(next)
			} else if !bytes.Equal(first, next) {
				return from
			}
			from += end + 1
		}
	case r.Gaps != "":
		for at < len(data) && strings.IndexByte(r.Gaps, data[at]) >= 0 {
			at++
		}
		if at == len(data) {
			return 0
		}
	}
	return at
}

func field(line []byte, f plan.Field) []byte {
	fields := bytes.FieldsFuncSeq(line, func(c rune) bool { return c == ' ' || c == '\t' })
	if f.Separator != "" {
		fields = bytes.SplitSeq(line, []byte(f.Separator))
	}
	n := 0
	for text := range fields {
		if n++; n == f.Number {
			return text
		}
	}
	return nil
}

// A cutter is written the input, and passes it on to one copy after another.
type cutter struct {
	*spreader
	chunk  *queue
	left   int64 // until the chunk is large enough
	binary bool  // it has passed a NUL to a program that stops at one
}

func (s *spreader) cutStream(copyTo func(io.Writer) error) error {
	c := &cutter{spreader: s}
	if err := c.next(); err != nil {
		return err
	}
	err := copyTo(c)
	c.chunk.close(err)
	return err
}

func (c *cutter) next() error {
	chunk := c.newQueue(c.limit + blockSize)
	c.chunk, c.left = chunk, c.nextSize()
	return c.launch(func(drain func(io.Reader) error) error {
		return c.run(c.ctx, nil, func(to *disk.File) error {
			defer chunk.writeTo(io.Discard) // if the program has not read it all
			return chunk.writeTo(to.PacedWriter())
		}, nil, drain)
	})
}

func (c *cutter) Write(data []byte) (int, error) {
	rest := data
	c.binary = c.binary || c.StopsAtNUL && bytes.IndexByte(data, 0) >= 0
	if c.left <= 0 && !c.binary {
		if at := c.cutIn(data); at > 0 {
			if err := c.pass(data[:at]); err != nil {
				return 0, err
			}
			c.chunk.close(nil)
			if err := c.next(); err != nil {
				return 0, err
			}
			rest = data[at:]
		}
	}
	return len(data), c.pass(rest)
}

func (c *cutter) pass(data []byte) error {
	if len(data) == 0 {
		return nil
	}
	c.left -= int64(max(len(data), blockSize/4)) // a short block takes as much of the queue as a full one
	return send(c.ctx, c.chunk.blocks, append(c.newBlock()[:0], data...))
}

// lookAhead is more than grep reads at once. It takes all of such a read for binary if a NUL is in it.
const lookAhead = 1 << 20

// cutFile gives each copy a range of a regular file.
func (s *spreader) cutFile(file *disk.File, size int64) error {
	defer s.awaitCopies() // the file is closed next
	first, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	// The chunks are equal, and make whole rounds of the copies, so that no core idles at the end.
	copies := int64(cap(s.running))
	rounds := (size-first)/(copies*s.limit) + 1
	step := min(max((size-first)/(copies*rounds), smallestChunk), s.limit)
	buffer := make([]byte, blockSize)
	for start, checked := first, first; ; {
		end, err := s.endOfChunk(file, buffer[:64<<10], start+step, size)
		if err != nil {
			return err
		}
		for ; s.StopsAtNUL && checked < min(end+lookAhead, size); checked += blockSize {
			if n, _ := file.ReadAt(buffer, checked); bytes.IndexByte(buffer[:n], 0) >= 0 { // a fault shows when the range is sent
				return s.finishBinary(file)
			}
		}
		from := start
		err = s.launch(func(drain func(io.Reader) error) error {
			defer s.Meter.Consumed(int(end - from))
			return s.run(s.ctx, nil, func(to *disk.File) error { return file.CopyRange(to, from, end-from) }, nil, s.counting(drain))
		})
		if start = end; err != nil || end == size {
			return err
		}
	}
}

func (s *spreader) endOfChunk(file *disk.File, probe []byte, from, size int64) (int64, error) {
	for ; from < size; from += int64(len(probe)) {
		n, err := file.ReadAt(probe, from)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		if at := s.cutIn(probe[:n]); at > 0 {
			return min(from+int64(at), size), nil
		}
	}
	return size, nil
}

// finishBinary ends the work on a file in which a NUL has turned up. Which lines grep prints before it rests on
// where its reads fall, so one copy reads the file from its start, and what has been printed already is passed over.
func (s *spreader) finishBinary(file *disk.File) error {
	s.awaitCopies()
	return s.launch(func(drain func(io.Reader) error) error {
		return s.run(s.ctx, file.OS(), nil, nil, func(printed io.Reader) error {
			if _, err := io.CopyN(io.Discard, printed, s.printed.Load()); err != nil && !errors.Is(err, io.EOF) {
				return err
			}
			return drain(printed)
		})
	})
}

// counting returns drain, which also adds what it reads to printed.
func (s *spreader) counting(drain func(io.Reader) error) func(io.Reader) error {
	return func(r io.Reader) error {
		limited := &io.LimitedReader{R: r, N: math.MaxInt64}
		defer func() { s.printed.Add(math.MaxInt64 - limited.N) }()
		return drain(limited)
	}
}
