package exec

import (
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/sys/mem"
)

// Behind a filter each block prints a few rows, and to wake the reader for those would cost more than its work on them.
// So writes are gathered up to a size, for no longer than a delay.
const (
	gatherSize  = 128 << 10
	gatherDelay = 3 * time.Millisecond
)

// A pipe joins two pieces in memory. Like one between two tools, it also tells of a failure and of a header.
type pipe struct {
	*io.PipeReader
	header atomic.Bool
	totals atomic.Bool
	feed   piece.Feed

	mu       sync.Mutex // held while writing
	w        *io.PipeWriter
	gathered []byte
	timer    *time.Timer // nil until the first write
	refusal  error       // of the reader

	ended chan struct{}
	err   error // of the writer, once it has ended
}

func newPipe() *pipe {
	r, w := io.Pipe()
	return &pipe{PipeReader: r, w: w, ended: make(chan struct{})}
}

// SayHeader is called by package output, before it writes one.
func (p *pipe) SayHeader() { p.header.Store(true) }

// HasHeader is asked by package input.
func (p *pipe) HasHeader() bool { return p.header.Load() }

// SayTotals is called by package piece, before it writes such a row.
func (p *pipe) SayTotals() { p.totals.Store(true) }

// HasTotals is asked by package input.
func (p *pipe) HasTotals() bool { return p.totals.Load() }

// Feed is asked by package piece.
func (p *pipe) Feed() *piece.Feed { return &p.feed }

func (p *pipe) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil || len(text) >= gatherSize/2 { // the header does not wait, as the reader starts its other inputs by it
		if p.timer == nil {
			p.timer = time.AfterFunc(gatherDelay, p.flush)
		}
		if p.send(); p.refusal != nil {
			return 0, p.refusal
		}
		return p.w.Write(text)
	}
	if len(p.gathered) == 0 {
		p.timer.Reset(gatherDelay)
	}
	if p.gathered = append(mem.Stretch(p.gathered, len(text)), text...); len(p.gathered) >= gatherSize {
		p.send()
	}
	return len(text), p.refusal
}

func (p *pipe) send() {
	if len(p.gathered) > 0 && p.refusal == nil {
		_, p.refusal = p.w.Write(p.gathered)
	}
	p.gathered = p.gathered[:0]
}

func (p *pipe) flush() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.send()
}

func (p *pipe) end(err error) {
	p.flush()
	p.err = err
	p.w.CloseWithError(err)
	close(p.ended)
}
