package extsort

import (
	"bytes"
	"container/heap"
	"errors"
	"io"
	"math"
	"slices"
	"sort"

	"github.com/millrace/millrace/internal/sys/parallel"

	"github.com/millrace/millrace/internal/sys/mem"
)

// A gatherer cuts all the records into batches, each of which holds lower keys than the next. The last is empty.
type gatherer interface{ gather(*gathered) error }

// A gathered batch is in data, or else is still to be collected from the ranges of held batches.
type gathered struct {
	data       []byte
	held       []heldBatch
	first, end int
	shared     int // bytes that its keys agree on, if padded with zeros
	oversized  bool
}

func (g *gathered) isEmpty() bool   { return len(g.data) == 0 && g.held == nil }
func (g *gathered) Oversized() bool { return g.oversized }

type sortTask[Result any] struct {
	gathered
	result Result
}

// sortGathered sorts each batch of from, and passes it through the workers and commit of Drain.
func sortGathered[Result any](s *Sorter, from gatherer, newWorker func() func(*Records, *Result) error, commit func(*Result) error) error {
	workers, wanted := s.plan.workers, math.MaxInt
	if s.opts.Limit > 0 {
		workers, wanted = 1, s.opts.Limit // only in order can it be known where to stop
	}
	err := parallel.Ordered(workers,
		func(t *sortTask[Result]) (bool, error) {
			if wanted == 0 {
				return false, nil
			}
			t.gathered = gathered{data: recycle(t.data)}
			err := from.gather(&t.gathered)
			return !t.isEmpty(), err
		},
		func() func(*sortTask[Result]) error {
			var records Records
			records.radix.wantsTies = s.opts.Unique
			var collected []byte
			work := newWorker()
			return func(t *sortTask[Result]) error {
				data := t.data
				if t.held != nil {
					var err error
					if collected, err = collect(collected[:0], t.held, t.first, t.end); err != nil {
						return err
					}
					collected = slices.Grow(collected, slack)
					data = collected
				}
				records.shared = t.shared
				records.sort(data, math.MaxInt, nil)
				s.trim(&records, wanted)
				if s.opts.Limit > 0 {
					wanted -= records.Len()
				}
				defer func() { records.data = nil }()
				return work(&records, &t.result)
			}
		},
		func(t *sortTask[Result]) error { return commit(&t.result) })
	m, merged := from.(*merger)
	if err != nil || !merged || s.opts.Limit == 0 {
		return err
	}
	return m.exhaustGiven()
}

// A merger cuts runs into batches, each of which holds lower keys than the next.
//
// Every run offers a step of some dozens of records. The step that ends lowest is taken, over and over, until
// the batch is full. The last key so taken is the pivot: all that is not above it has either been taken, or stands
// at the start of a step on offer, where a binary search finds it. So keys are compared once a step, not once a record.
type merger struct {
	cursors   []*cursor  // in the order of the runs
	offers    cursorHeap // those that have a step
	batch     int
	step      int // bytes
	wholeKeys bool
	pivot     []byte
	floor     []byte // the start of the pivot before
	saved     []byte // what was taken from pages that have since been overwritten
}

// stepRecords bounds a step of tiny records.
const stepRecords = 256

// A cursor is a place in a run. Of its page, [taken:starts[0]] is in the batch being gathered.
type cursor struct {
	run     run
	rank    int // of the run
	page    []byte
	taken   int
	earlier [][]byte // in the batch too, from pages before
	starts  []uint32 // of the records of the step, and then its end
	last    []byte   // the key of the step's last record
	buffer  [stepRecords + 1]uint32
}

// newMerger returns a merger in which ties go to the earlier run.
func (s *Sorter) newMerger(runs []run) (*merger, error) {
	// Only so many runs that each would give too little make the batch grow.
	batch := max(min(s.plan.collect, 512<<10), min(len(runs)*512, s.plan.largest/2))
	m := &merger{batch: batch, step: max(batch/max(len(runs), 1), 256), wholeKeys: s.opts.Unique || s.opts.WholeKeys}
	for rank, r := range runs {
		c := &cursor{run: r, rank: rank}
		more, err := m.advance(c, 0)
		if err != nil {
			return nil, err
		}
		if more {
			m.cursors = append(m.cursors, c)
		}
	}
	m.offers = slices.Clone(m.cursors)
	heap.Init(&m.offers)
	return m, nil
}

// gather copies the next batch, run by run, and leaves slack after it.
func (m *merger) gather(g *gathered) error {
	m.saved, m.floor = recycle(m.saved), append(m.floor[:0], m.pivot[:min(len(m.pivot), longMark)]...)
	size, rank := 0, 0
	for len(m.offers) > 0 && (size < m.batch || m.wholeKeys && bytes.Equal(m.offers[0].last, m.pivot)) {
		c := m.offers[0]
		end := int(c.starts[len(c.starts)-1])
		// A record costs its item too, which keeps a batch of tiny ones within the cache.
		size += max(end-int(c.starts[0]), 8*len(c.starts))
		m.pivot, rank = append(m.pivot[:0], c.last...), c.rank
		more, err := m.advance(c, end)
		if err != nil {
			return err
		}
		if more {
			heap.Fix(&m.offers, 0)
		} else {
			heap.Pop(&m.offers)
		}
	}
	g.data = mem.Stretch(g.data, min(size, m.batch)*3/2) // with what the others have up to the pivot
	for _, c := range m.cursors {
		c.takeUpTo(m.pivot, m.wholeKeys || c.rank < rank)
		g.data = c.handOver(g.data)
	}
	g.data, g.oversized = slices.Grow(g.data, slack), len(g.data) > 3*m.batch
	g.shared = sharedStart(m.floor, m.pivot)
	return nil
}

// sharedStart returns how many bytes two keys agree on. So do all the keys between them.
func sharedStart(low, high []byte) (n int) {
	for n < min(len(low), len(high)) && low[n] == high[n] {
		n++
	}
	return n
}

// advance takes the page up to at, and offers the step that starts there. It reports false at the run's end.
func (m *merger) advance(c *cursor, at int) (bool, error) {
	for at == len(c.page) {
		if rest := c.page[c.taken:]; c.run.cost == 0 { // in memory, where nothing is overwritten
			c.earlier = append(c.earlier, rest)
		} else {
			m.saved = append(m.saved, rest...)
			c.earlier = append(c.earlier, m.saved[len(m.saved)-len(rest):])
		}
		var err error
		c.page, c.last, c.taken, at = nil, nil, 0, 0
		if c.page, err = c.run.next(); err != nil {
			c.starts = append(c.buffer[:0], 0)
			if errors.Is(err, io.EOF) {
				err = nil
			}
			return false, err
		}
	}
	page, n := c.page, 0
	limit := min(at+m.step, len(page))
	for fetched := at; at < limit && n < stepRecords; n++ {
		if at+1<<10 > fetched && fetched < len(page) { // a walk from record to record would wait for each line in turn
			prefetch(page[fetched:min(len(page), fetched+1<<10)])
			fetched += 1 << 10
		}
		c.buffer[n] = uint32(at)
		at = locate(page, at).end()
	}
	c.buffer[n] = uint32(at)
	c.starts, c.last = c.buffer[:n+1], keyAt(page, int(c.buffer[n-1]))
	return true, nil
}

// takeUpTo takes the records of the step that are below the pivot, and those equal to it if asked.
// That is never the last, or the whole step would have been taken already.
func (c *cursor) takeUpTo(pivot []byte, equalToo bool) {
	above := func(i int) bool {
		order := bytes.Compare(keyAt(c.page, int(c.starts[i])), pivot)
		return order > 0 || order == 0 && !equalToo
	}
	if records := len(c.starts) - 1; records > 1 && !above(0) {
		c.starts = c.starts[sort.Search(records-1, above):]
	}
}

func (c *cursor) handOver(data []byte) []byte {
	for _, piece := range c.earlier {
		data = append(data, piece...)
	}
	clear(c.earlier)
	data = append(data, c.page[c.taken:c.starts[0]]...)
	c.earlier, c.taken = c.earlier[:0], int(c.starts[0])
	return data
}

type cursorHeap []*cursor

func (h cursorHeap) Len() int      { return len(h) }
func (h cursorHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h cursorHeap) Less(i, j int) bool {
	order := bytes.Compare(h[i].last, h[j].last)
	return order < 0 || order == 0 && h[i].rank < h[j].rank
}

func (*cursorHeap) Push(any) { panic("a merge only loses runs") }
func (h *cursorHeap) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}
