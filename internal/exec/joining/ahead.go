package joining

// Where RIGHT proves large, LEFT may well be the small side, as it is behind a filter. So RIGHT then pauses, and LEFT is read
// ahead into memory. If it ends there, only those further rows of RIGHT are kept whose keys it may have. If not, its workers
// wait until RIGHT has been read, and go on as usual.

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/sys/parallel"
)

// largeRight is the number of rows at which RIGHT pauses. It is a variable so that a test can make do with few.
var largeRight = int64(30_000)

// patience is the longest pause, since LEFT may be a stream that never ends.
const patience = 2 * time.Second

var errRightFailed = errors.New("RIGHT could not be read")

// ahead is the state of reading ahead.
type ahead struct {
	leftDone chan error    // nil until LEFT is started
	full     chan struct{} // closed when it has no more room
	ready    chan struct{} // closed when its held rows have been joined, or RIGHT has failed
	probing  atomic.Bool   // the former

	mu   sync.Mutex
	held []*heldRows
	room int64
}

// heldRows are a copy of the rows of a block of LEFT.
type heldRows struct{ keys, texts heldColumn }

// A heldColumn is texts that lie end to end, and so need a quarter of the room for their places.
type heldColumn struct {
	data []byte
	ends []uint32
}

// holdColumn copies what a builder has, and empties that.
func holdColumn(b *batch.Builder) heldColumn {
	c := heldColumn{append(make([]byte, 0, len(b.Data)+batch.Slack), b.Data...), make([]uint32, len(b.Spans))}
	for i, span := range b.Spans {
		c.ends[i] = uint32(span.End)
	}
	const largestKept = 2 << 20
	if b.Reset(); cap(b.Data) > largestKept {
		*b = batch.Builder{}
	}
	return c
}

func (c *heldColumn) size() int64 { return int64(cap(c.data) + 4*len(c.ends)) }

// open points dst at the texts.
func (c *heldColumn) open(dst *batch.Column) {
	dst.Data, dst.Spans = c.data, slices.Grow(dst.Spans[:0], len(c.ends))[:len(c.ends)]
	start := 0
	for i, end := range c.ends {
		dst.Spans[i], start = batch.Span{Start: start, End: int(end)}, int(end)
	}
}

// freeRoom is what LEFT may take ahead of its turn beside the join's memory. The memory bound leaves room for it.
func (r *run) freeRoom() int64 { return r.engine.Memory / 16 }

// aheadRoom is all that it may take, or 0 if RIGHT's rows without a match are of use, or LEFT cannot fit. To hold LEFT
// pays only if RIGHT is far larger.
func (r *run) aheadRoom() int64 {
	room := r.freeRoom()
	if size := r.right.Source.TextSize(); size > 0 {
		room = min(max(size/3, min(room, 1<<20)), 5*room)
	}
	const mostlyUnused = 4 // of a file's bytes, the join may want only a few
	if r.Kind.KeepsRight() || r.Unique || r.Stats || r.left.Source.TextSize() > mostlyUnused*room {
		return 0
	}
	return room
}

// readAhead starts on LEFT, and returns when that has ended or is full, or the patience is over.
func (h *hashJoin) readAhead() {
	h.leftDone = make(chan error, 1)
	ended, taken := make(chan struct{}), h.room
	go func() {
		defer close(ended)
		err := h.readLeft(h.left, h.seen.note)
		if err == nil {
			h.restrict()
		}
		h.leftDone <- err
	}()
	select {
	case <-ended:
		taken -= h.room
	case <-h.full:
	case <-time.After(patience):
	}
	h.join.GiveUp(max(taken-h.freeRoom(), 0))
}

// restrict tells the engine the keys of all of LEFT, unless it is too late for that.
func (h *hashJoin) restrict() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.probing.Load() {
		return
	}
	held, count := make([]heldColumn, len(h.held)), 0
	for i, rows := range h.held {
		held[i], count = rows.keys, count+len(rows.keys.ends)
	}
	keys := func(yield func([]byte) bool) {
		for _, some := range held {
			start := uint32(0)
			for _, end := range some.ends {
				if !yield(some.data[start:end]) {
					return
				}
				start = end
			}
		}
	}
	h.join.Restrict(keys, count)
	h.filter(h.right, h.join.NewRestriction, func() *decimal.Sieve { return sieveOf(keys, count) })
}

// hold keeps the next rows of LEFT, or joins them if their turn has come.
func (h *hashJoin) hold(rows *heldRows) error {
	h.mu.Lock()
	if h.probing.Load() {
		h.mu.Unlock()
		b := leftBlock{held: rows}
		return cmp.Or(h.newHeldProber()(&b), h.join.Commit(&b.result))
	}
	h.held = append(h.held, rows)
	h.room -= rows.keys.size() + rows.texts.size()
	full := h.room < 0
	h.mu.Unlock()
	if !full {
		return nil
	}
	close(h.full)
	if <-h.ready; !h.probing.Load() {
		return errRightFailed
	}
	return nil
}

// joinHeld joins the rows that were read ahead, and lets LEFT go on.
func (h *hashJoin) joinHeld() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	next := func(b *leftBlock) (bool, error) {
		if len(h.held) == 0 {
			return false, nil
		}
		b.held, h.held[0], h.held = h.held[0], nil, h.held[1:]
		return true, nil
	}
	err := parallel.Ordered(min(h.engine.Workers, len(h.held)), next, h.newHeldProber, func(b *leftBlock) error { return h.join.Commit(&b.result) })
	h.probing.Store(err == nil)
	return err
}

func (h *hashJoin) newHeldProber() func(*leftBlock) error {
	prober := h.join.NewProber()
	var keys, texts, chosen batch.Column
	return func(b *leftBlock) error {
		b.held.keys.open(&keys)
		b.held.texts.open(&texts)
		return prober.Probe(&b.result, keys, func(rows []uint32) (batch.Column, error) {
			chosen.Take(&texts, rows)
			return chosen, nil
		})
	}
}
