package joining

// One program may feed both sides, as in tee fifo | joiner - fifo. While the join waits for one pipe, that program then waits
// for room in the other. So when a read has waited long, the other pipe is emptied into a file, from which the join
// reads it later. As the first may merely be slow, the file grows only with what that has given, and with the time.

import (
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/millrace/millrace/internal/io/spill"
)

const (
	longWait = 250 * time.Millisecond
	// A pipe is drained of drainedPerWait bytes for each such wait, and of drainedPerByte for each that the other has given.
	drainedPerWait, drainedPerByte = 8 << 20, 8
)

// A tandemPipe is what one side reads, if that is a pipe.
type tandemPipe struct {
	other *tandemPipe
	given atomic.Int64

	reading        sync.Mutex // held while the pipe is read
	wanted         atomic.Bool
	pipe           atomic.Pointer[io.Reader] // nil if there is none
	drained, waits int64

	mu      sync.Mutex // for what has been drained, which is in this order:
	head    []byte
	next    func() ([]byte, error)
	file    *spill.File
	written spill.Extent
	tail    []byte // what the file could not take
	err     error

	closed atomic.Bool // nothing more is to be drained
}

func newTandem(opts spill.Options) (left, right *tandemPipe) {
	left, right = &tandemPipe{file: spill.New(opts)}, &tandemPipe{file: spill.New(opts)}
	left.other, right.other = right, left
	return left, right
}

// through takes the pipe of a side. Only its first is drained.
func (t *tandemPipe) through(pipe io.Reader) io.Reader {
	if !t.pipe.CompareAndSwap(nil, &pipe) {
		return pipe
	}
	return t
}

func (t *tandemPipe) close() {
	t.closed.Store(true)
	t.file.Close()
}

func (t *tandemPipe) Read(p []byte) (n int, err error) {
	defer func() { t.given.Add(int64(n)) }()
	if n, err = t.readDrained(p); n > 0 || err != nil {
		return n, err
	}
	if !t.other.closed.Load() { // its pipe may be yet to be opened
		done := make(chan struct{})
		defer close(done)
		defer time.AfterFunc(longWait, func() { t.other.drainUntil(done) }).Stop()
	}
	t.wanted.Store(true)
	t.reading.Lock()
	defer t.reading.Unlock()
	t.wanted.Store(false)
	if n, err = t.readDrained(p); n > 0 || err != nil {
		return n, err
	}
	if n, err = (*t.pipe.Load()).Read(p); err != nil {
		t.closed.Store(true)
	}
	return n, err
}

// readDrained returns nothing if nothing is left of that, and the pipe has not ended.
func (t *tandemPipe) readDrained(p []byte) (n int, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for len(t.head) == 0 {
		switch {
		case t.next != nil:
			if t.head, err = t.next(); errors.Is(err, io.EOF) {
				t.next = nil
			} else if err != nil {
				return 0, err
			}
		case t.written.Size > 0:
			t.next, t.written = t.file.Consume(t.written), spill.Extent{}
		case len(t.tail) > 0:
			t.head, t.tail = t.tail, nil
		default:
			return 0, t.err
		}
	}
	n = copy(p, t.head)
	t.head = t.head[n:]
	return n, nil
}

func (t *tandemPipe) drainUntil(done <-chan struct{}) {
	for !t.closed.Load() {
		t.drain()
		select {
		case <-done:
			return
		case <-time.After(longWait):
		}
	}
}

// drain moves the pipe's bytes to the file, until the join itself wants those that follow.
func (t *tandemPipe) drain() {
	if t.pipe.Load() == nil || !t.reading.TryLock() {
		return
	}
	defer t.reading.Unlock()
	t.waits++
	var frame []byte
	page := make([]byte, 256<<10)
	for !t.wanted.Load() && !t.closed.Load() && t.drained < drainedPerWait*t.waits+drainedPerByte*t.other.given.Load() {
		n, err := (*t.pipe.Load()).Read(page)
		t.drained += int64(n)
		frame = t.file.Frame(frame[:0], page[:n])
		extent, failure := t.file.Append(frame)
		t.mu.Lock()
		if t.err = err; failure == nil {
			t.written = t.written.Extend(extent)
		} else { // the join may well need no disk
			t.tail = page[:n]
		}
		t.mu.Unlock()
		if err != nil || failure != nil {
			t.closed.Store(true)
		}
	}
}
