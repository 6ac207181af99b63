package program

// Where the order of the output does not matter, a program need see a line only once, however often it comes.
//
// Each worker counts the lines of its blocks in a table, for as long as they do repeat and the table has room. Other
// lines go to the copies as usual. Nothing says which line of a program's output came from which of its input, so
// the counted ones are then run in rounds, one for each digit of the counts in base 8. A line is given as many
// times as its digit says, and all that the round prints is repeated as many times as that digit is worth.

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/parallel"
)

const (
	digitBits = 3
	// A table of trialLines or more is given up unless it has had repeatsPerLine lines for each.
	trialLines, repeatsPerLine = 1 << 15, 3
)

// A tally is one worker's count of lines.
type tally struct {
	table  *keytable.Table[int64]
	limit  int
	lines  int
	closed bool

	ends   []uint32
	spans  []scan.Span
	hashed keytable.Batch
}

// add counts the first of some whole lines, and returns the rest.
func (t *tally) add(data []byte) []byte {
	if t.closed || len(data) > 2*blockSize {
		return data
	}
	t.ends = scan.Offsets(t.ends, data, '\n', '\n')
	start := 0
	for ends := range slices.Chunk(t.ends, keytable.BatchSize) {
		first := start
		// A word splitter makes as many empty lines as others, so one span stands for them all.
		t.spans = slices.Grow(t.spans[:0], len(ends)+1)[:len(ends)+1]
		kept := 0
		for _, end := range ends {
			t.spans[kept] = scan.Span{Start: start, End: int(end)}
			kept, start = kept+min(int(end)-start, 1), int(end)+1
		}
		t.spans = append(t.spans[:kept], scan.Span{})
		numbers, ok := t.number(data)
		if t.closed = !ok; t.closed {
			return data[first:]
		}
		cells, stride := t.table.AllCells()
		for _, n := range numbers[:kept] {
			cells[int(n)*stride]++
		}
		cells[int(numbers[kept])*stride] += int64(len(ends) - kept)
		t.lines += len(ends)
	}
	return nil
}

func (t *tally) number(data []byte) ([]uint32, bool) {
	t.table.Hash(&t.hashed, data, t.spans)
	if n := t.table.Len(); t.table.SizeWith(&t.hashed) > t.limit || n >= trialLines && t.lines < repeatsPerLine*n {
		return nil, false
	}
	numbers, err := t.table.Insert(&t.hashed)
	return numbers, err == nil
}

// cutRepeats is cutStream for an output that may come in any order.
func (s *spreader) cutRepeats(r io.Reader) error {
	var tallies []*tally
	defer func() {
		s.awaitCopies()
		s.feeding.Lock() // a program that has ended early leaves its feeder behind
		defer s.feeding.Unlock()
		for _, t := range tallies {
			t.table.Close()
		}
	}()
	type task struct {
		data, rest []byte
		binary     bool
	}
	lines, binary := &lineReader{r: r}, false
	var unended []byte // a last line with no LF: sed may make nothing of it, where it would make an empty line of another
	err := s.cutStream(func(cutter io.Writer) error {
		return parallel.Ordered(s.Workers, func(b *task) (_ bool, err error) {
			b.data, err = lines.next(b.data)
			binary = binary || s.StopsAtNUL && bytes.IndexByte(b.data, 0) >= 0
			if b.binary = binary; lines.unended && !binary {
				at := bytes.LastIndexByte(b.data[:len(b.data)-1], '\n') + 1
				b.data, unended, lines.unended = b.data[:at], bytes.Clone(b.data[at:len(b.data)-1]), false
			}
			return len(b.data) > 0, err
		}, func() func(*task) error {
			limit := int(s.Memory / 2 / int64(s.Workers))
			t := &tally{table: keytable.New([]int64{0}, limit), limit: limit}
			tallies = append(tallies, t)
			return func(b *task) error {
				if b.rest = b.data; !b.binary {
					b.rest = t.add(b.data)
				}
				return nil
			}
		}, func(b *task) (err error) {
			for part := range slices.Chunk(b.rest, blockSize) {
				if _, err = cutter.Write(part); err != nil {
					break
				}
			}
			return err
		})
	})
	for shift := 0; err == nil && slices.ContainsFunc(tallies, func(t *tally) bool { return t.most()>>shift > 0 }); shift += digitBits {
		err = s.launchRound(tallies, shift)
	}
	if err != nil || unended == nil {
		return err
	}
	return s.launch(func(drain func(io.Reader) error) error {
		return s.run(s.ctx, nil, func(to *disk.File) error { return copyBlocks(to, bytes.NewReader(unended)) }, nil, drain)
	})
}

func (t *tally) most() (count int64) {
	for n := range t.table.Len() {
		count = max(count, t.table.Cells(n)[0])
	}
	return count
}

// launchRound runs the digit at shift. The lowest has most of the lines, so there each tally gets its own copy.
func (s *spreader) launchRound(tallies []*tally, shift int) error {
	together := len(tallies)
	if shift == 0 {
		together = 1
	}
	for some := range slices.Chunk(tallies, together) {
		feed := func(to *disk.File) error {
			s.feeding.RLock()
			defer s.feeding.RUnlock()
			w := bufio.NewWriterSize(to.PacedWriter(), blockSize)
			var room [keytable.Slack]byte
			for _, t := range some {
				for n := range t.table.Len() {
					for range t.table.Cells(n)[0] >> shift % (1 << digitBits) {
						_, _ = w.Write(t.table.Key(n, &room)) // Flush reports the error
						_ = w.WriteByte('\n')
					}
				}
			}
			return w.Flush()
		}
		err := s.launch(func(drain func(io.Reader) error) error {
			return s.run(s.ctx, nil, feed, nil, func(printed io.Reader) error {
				return drain(&repeater{lines: lineReader{r: printed}, times: 1 << shift})
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// A lineReader reads blocks of whole lines. A last line gains the LF that it lacks.
type lineReader struct {
	r       io.Reader
	carry   []byte
	ended   bool
	unended bool // it has added that LF
}

// next returns the next lines in the memory of data, or none at the end.
func (l *lineReader) next(data []byte) ([]byte, error) {
	data = append(data[:0], l.carry...)
	l.carry = l.carry[:0]
	for !l.ended {
		had := len(data)
		data = slices.Grow(data, blockSize+keytable.Slack)
		n, err := l.r.Read(data[had : had+blockSize])
		if l.ended = errors.Is(err, io.EOF); err != nil && !l.ended {
			return nil, err
		}
		data = data[:had+n]
		if last := bytes.LastIndexByte(data[had:], '\n'); last >= 0 && !l.ended {
			l.carry = append(l.carry, data[had+last+1:]...)
			return data[:had+last+1], nil
		}
	}
	if len(data) > 0 && data[len(data)-1] != '\n' {
		data, l.unended = slices.Grow(append(data, '\n'), keytable.Slack), true
	}
	return data, nil
}

// A repeater gives each block of lines so many times.
type repeater struct {
	lines       lineReader
	times, left int64
	block, rest []byte
}

func (r *repeater) Read(p []byte) (n int, err error) {
	for n < len(p) {
		if len(r.rest) == 0 && r.left == 0 {
			if r.block, err = r.lines.next(r.block); len(r.block) == 0 {
				return n, cmp.Or(err, io.EOF)
			}
			r.left = r.times
		}
		if len(r.rest) == 0 {
			r.rest, r.left = r.block, r.left-1
		}
		copied := copy(p[n:], r.rest)
		n, r.rest = n+copied, r.rest[copied:]
	}
	return n, nil
}
