package joining

// Where RIGHT proves large, LEFT may well be the small side, as it is behind a filter. So RIGHT then pauses, and LEFT is read
// ahead into memory. If it ends there, only those further rows of RIGHT are kept whose keys it may have. If not, its workers
// wait. Each time that RIGHT has doubled they get more room, so that a large LEFT wastes little beside a small RIGHT.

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

// largeRight is the number of rows at which RIGHT first pauses. It is a variable so that a test can make do with few.
var largeRight = int64(30_000)

// patience is the longest pause, and then the last, since LEFT may be a stream that never ends.
const patience = 2 * time.Second

var errRightFailed = errors.New("RIGHT could not be read")

// ahead is the state of reading ahead.
type ahead struct {
	rightSize  int64         // as text, if that is known
	pauseAt    int64         // the number of RIGHT's rows, or 0 for never
	granted    int64         // the room that LEFT has had in all
	lent       int64         // the part of that which the join has given up
	leftDone   chan error    // nil until LEFT is started
	ended      chan struct{} // closed when it has been read
	full, more chan struct{} // it has no room left; it has been given some
	ready      chan struct{} // closed when its held rows have been joined, or RIGHT has failed
	probing    atomic.Bool   // the former

	mu   sync.Mutex
	held []*heldRows
	room int64 // that is left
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
func (h *hashJoin) freeRoom() int64 { return h.engine.Memory / 16 }

// roomFor returns all that LEFT may take once RIGHT has had so many rows. To hold LEFT pays only if RIGHT is far larger.
func (h *hashJoin) roomFor(rightRows int64) int64 {
	const perRow = 24 // half of the least that a row of RIGHT takes
	return min(max(h.rightSize/3, perRow*rightRows), 5*h.freeRoom())
}

// planAhead has RIGHT pause, unless its rows without a match are of use, or LEFT cannot fit.
func (h *hashJoin) planAhead() {
	const mostlyUnused = 4 // of a file's bytes, the join may want only a few
	h.rightSize = h.right.Source.TextSize()
	h.ended, h.ready, h.full, h.more = make(chan struct{}), make(chan struct{}), make(chan struct{}, 1), make(chan struct{}, 1)
	room := min(cmp.Or(h.rightSize/3, h.freeRoom()), 5*h.freeRoom())
	if !h.Kind.KeepsRight() && !h.Unique && !h.Stats && h.left.Source.TextSize() <= mostlyUnused*max(room, 1<<20) {
		h.pauseAt = largeRight
	}
}

// pause lets LEFT go on if it is time to, and returns when that has ended or is full, or the patience is over.
func (h *hashJoin) pause() {
	rows := h.join.RightRows()
	if h.pauseAt == 0 || rows < h.pauseAt {
		return
	}
	h.pauseAt = 2 * rows
	extra := min(h.roomFor(rows), h.freeRoom()+h.lent+h.join.Spare()) - h.granted
	if extra <= 0 {
		return
	}
	h.mu.Lock()
	h.granted, h.room = h.granted+extra, h.room+extra
	h.mu.Unlock()
	if h.leftDone == nil {
		h.leftDone = make(chan error, 1)
		go h.readAhead()
	} else {
		h.more <- struct{}{}
	}
	taken := h.granted
	select {
	case <-h.full:
	case <-h.ended:
		h.pauseAt, taken = 0, taken-max(h.room, 0)
	case <-time.After(patience):
		h.pauseAt = 0
	}
	more := max(taken-h.freeRoom()-h.lent, 0)
	h.lent += more
	h.join.GiveUp(more)
}

func (h *hashJoin) readAhead() {
	defer close(h.ended)
	err := h.readLeft(h.left, h.seen.note)
	if err == nil {
		h.restrict()
	}
	h.leftDone <- err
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
	for h.room < 0 && !h.probing.Load() {
		h.mu.Unlock()
		h.full <- struct{}{}
		select {
		case <-h.more:
		case <-h.ready:
			if !h.probing.Load() {
				return errRightFailed
			}
		}
		h.mu.Lock()
	}
	h.mu.Unlock()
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
