package program

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/io/output"
	"github.com/millrace/millrace/internal/sys/mem"
	"github.com/millrace/millrace/internal/sys/parallel"
)

const (
	blockSize = input.DefaultBlockSize
	// A chunk of this size takes a program 10 ms or more, and starting the program about one.
	largestChunk  = 8 << 20
	smallestChunk = 1 << 20
)

// A spreader runs a copy of the programs for each chunk.
type spreader struct {
	*runner
	ctx     context.Context
	limit   int64         // of a chunk's size, and of what waits in each of its queues
	size    int64         // of the last chunk
	running chan struct{} // holds one for each copy
	turns   chan *queue   // the outputs of the chunks, in order
	printed atomic.Int64  // by the copies that have had a range of a file
	feeding sync.RWMutex  // held for reading by those that read a tally
	spares  mem.Spares[[blockSize]byte]
}

func (r *runner) spread(w io.Writer) error {
	ctx, stop := context.WithCancelCause(r.Context)
	defer stop(output.ErrClosed)
	copies := min(r.Parallel, r.Workers*4)
	parallel.AllowBlocked(2 * copies) // one feeds each copy, and one reads it
	s := &spreader{
		runner: r, ctx: ctx, limit: min(max(r.Memory/int64(4*copies), blockSize), largestChunk),
		running: make(chan struct{}, copies), turns: make(chan *queue, copies),
	}
	var failure error
	go func() {
		defer close(s.turns)
		if s.AnyOrder && len(r.Scan.Files) <= 1 {
			failure = r.EachStream(func(stream piece.Stream) error { return s.cutRepeats(stream) })
			return
		}
		failure = r.withInput(func(file *disk.File, copyTo func(io.Writer) error) error {
			if file != nil {
				if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > blockSize {
					return s.cutFile(file, info.Size())
				}
			}
			return s.cutStream(copyTo)
		})
	}()
	var total int64
	counted := false // grep -c prints nothing if its patterns can match no line
	for printed := range s.turns {
		if !s.Counts {
			if err := printed.writeTo(w); err != nil {
				return err
			}
			continue
		}
		var number bytes.Buffer
		if err := printed.writeTo(&number); err != nil {
			return err
		}
		if number.Len() == 0 {
			continue
		}
		n, err := strconv.ParseInt(string(bytes.TrimSpace(number.Bytes())), 10, 64)
		if err != nil {
			return err
		}
		total, counted = total+n, true
	}
	if failure == nil && counted {
		_, failure = fmt.Fprintln(w, total)
	}
	return failure
}

// nextSize returns the size of a stream's next chunk. The first are small, so that all cores soon have work.
func (s *spreader) nextSize() int64 {
	s.size = min(max(s.size+s.size/2, smallestChunk), s.limit)
	return s.size
}

// launch starts a copy once a core is free for it. run is to run it, and to hand its output to drain.
func (s *spreader) launch(run func(drain func(io.Reader) error) error) error {
	printed := s.newQueue(2 * s.limit)
	if err := send(s.ctx, s.running, struct{}{}); err != nil {
		return err
	}
	if err := send(s.ctx, s.turns, printed); err != nil {
		return err
	}
	go func() {
		printed.close(run(printed.readFrom))
		<-s.running
	}()
	return nil
}

// awaitCopies returns when all copies have ended.
func (s *spreader) awaitCopies() {
	for range cap(s.running) {
		s.running <- struct{}{}
	}
	for range cap(s.running) {
		<-s.running
	}
}

func send[T any](ctx context.Context, to chan<- T, value T) error {
	select {
	case to <- value:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// A queue is a pipe in memory that holds a bounded number of blocks.
type queue struct {
	*spreader
	blocks chan []byte
	err    error // set before blocks is closed
}

func (s *spreader) newQueue(size int64) *queue {
	return &queue{spreader: s, blocks: make(chan []byte, size/blockSize+1)}
}

func (s *spreader) newBlock() []byte {
	if block := s.spares.Take(); block != nil {
		return block[:]
	}
	return make([]byte, blockSize)
}

func (q *queue) close(err error) {
	q.err = err
	close(q.blocks)
}

// readFrom queues all that r gives. While a block waits its turn, those behind it are filled up.
func (q *queue) readFrom(r io.Reader) error {
	for block := q.newBlock()[:0]; ; {
		n, err := r.Read(block[len(block):blockSize])
		block = block[:len(block)+n]
		if len(block) > 0 && (len(block) == blockSize || len(q.blocks) == 0 || err != nil) {
			if err := send(q.ctx, q.blocks, block); err != nil {
				return err
			}
			block = q.newBlock()[:0]
		}
		if errors.Is(err, io.EOF) {
			q.spares.Keep((*[blockSize]byte)(block[:blockSize]), q.mostSpares())
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (s *spreader) mostSpares() int { return int(s.limit/blockSize) * 2 * cap(s.running) }

// writeTo writes the blocks as they come, and returns the error that the queue was closed with.
func (q *queue) writeTo(w io.Writer) error {
	for block := range q.blocks {
		if _, err := w.Write(block); err != nil {
			return err
		}
		q.spares.Keep((*[blockSize]byte)(block[:blockSize]), q.mostSpares())
	}
	return q.err
}
