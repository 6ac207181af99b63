package disk

import (
	"io"
	"slices"
	"time"
)

// A pacer reads a pipe whose writer may trickle, as a filter does that keeps a row or two of each block. Each such
// write would wake the reader, and then every later stage, which costs more than the rows do. So after small reads
// the pacer waits for more to gather, as long as that pays. It does not pay where the writer awaits an answer.
type pacer struct {
	pipe io.Reader
	now  func() time.Time
	wait func(most time.Duration)

	last   time.Time     // when the last read ended
	pause  time.Duration // before the next
	single int           // what the last read without a pause gave
	small  int           // how many reads have been small since one was large without a pause
}

const (
	smallRead    = 32 << 10
	longestPause = 5 * time.Millisecond
	// A few small reads are no trickle: they may be a header, or the rest of a block.
	fewReads = 3
	// eagerReads is how many go by without a pause, once one has gathered nothing.
	eagerReads = 64
)

func (p *pacer) Read(room []byte) (int, error) {
	paused := p.pause >= time.Millisecond
	if paused {
		p.wait(p.pause)
	}
	n, err := p.pipe.Read(room)
	now := p.now()
	elapsed := min(now.Sub(p.last), longestPause)
	p.last, p.pause = now, 0
	if !paused {
		p.single = n
	}
	switch {
	case n == 0 || n == len(room) || n >= smallRead:
		if !paused {
			p.small = min(p.small, 0)
		}
	case paused && n < 2*p.single:
		p.small = fewReads - eagerReads
	case p.small < fewReads:
		p.small++
	default: // long enough for a quarter of the pipe to fill at this rate, so that the writer never has to wait
		p.pause = min(elapsed*pipeSize/4/time.Duration(n), longestPause)
	}
	return n, err
}

// writeStep is the most that is written to a large pipe at once, and so the room that a writer waits for.
const writeStep = pipeSize / 4

// A pacedWriter writes to a pipe only when that has room. In a write that blocks it would be woken for each page
// that a reader like awk takes, which costs both of them a fifth of their time.
type pacedWriter struct {
	pipe *File
	room int // at least this is free
}

func (w *pacedWriter) Write(p []byte) (sent int, err error) {
	for part := range slices.Chunk(p, writeStep) {
		if w.room < len(part) {
			w.room = w.pipe.awaitRoom(len(part))
		}
		n, err := w.pipe.Write(part)
		if sent, w.room = sent+n, w.room-n; err != nil {
			return sent, err
		}
	}
	return sent, nil
}
