package extsort

// What was distributed is collected range by range: to be sorted at the end, and to be moved to disk before that. A spill
// that is only collected is not sorted, and needs no merge. So an input of some times the memory is still sorted once.

import (
	"math"
	"slices"

	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/sys/parallel"
)

// A collector cuts what was distributed into batches, each of which holds lower keys than the next.
type collector struct {
	sorter  *Sorter
	held    []heldBatch
	sizes   []int // of the ranges
	next    int
	given   []int   // the first range of each of the last batches
	crowded *merger // of a range that is too large for a batch
}

func (s *Sorter) newCollector(held []heldBatch) *collector {
	return &collector{sorter: s, held: held, sizes: s.rangeSizes(held)}
}

func (s *Sorter) rangeSizes(held []heldBatch) []int {
	sizes := make([]int, s.splitter.Load().ranges)
	for _, b := range held {
		for i := range sizes {
			sizes[i] += int(b.starts[i+1] - b.starts[i])
		}
	}
	return sizes
}

// choose returns the next ranges that together fill a batch, and their size. That is 0 after the last.
func (c *collector) choose() (first, end, size int) {
	for first = c.next; c.next < len(c.sizes) && (size == 0 || size+c.sizes[c.next] <= c.sorter.plan.collect); c.next++ {
		if size == 0 {
			first = c.next
		}
		size += c.sizes[c.next]
	}
	return first, c.next, size
}

// gather only chooses the ranges of a batch, and leaves it to the worker to copy them.
func (c *collector) gather(g *gathered) error {
	s := c.sorter
	for {
		if c.crowded != nil {
			err := c.crowded.gather(g)
			if err != nil || !g.isEmpty() {
				return err
			}
			c.crowded = nil
		}
		first, end, size := c.choose()
		if size == 0 {
			return nil
		}
		if size <= s.plan.largest {
			c.release(first)
			g.held, g.first, g.end, g.shared = c.held, first, end, s.splitter.Load().sharedBy(first, end)
			return nil
		}
		runs, err := s.sortPieces(c.held, first, end)
		if err == nil {
			c.crowded, err = s.newMerger(runs)
		}
		if err != nil {
			return err
		}
	}
}

// release gives back the disk space of the batches that must have been read, since only so many are under way at once.
func (c *collector) release(next int) {
	if c.given = append(c.given, next); len(c.given) <= 2*c.sorter.plan.workers {
		return
	}
	c.given = c.given[1:]
	for i := range c.held {
		if r := c.held[i].spilled; r != nil {
			r.file.ReleaseUpTo(&r.released, r.offsets[c.given[0]])
		}
	}
}

// collect appends some ranges of each batch to data.
func collect(data []byte, held []heldBatch, first, end int) (_ []byte, err error) {
	for len(held) > 0 && err == nil {
		n := slices.IndexFunc(held, func(b heldBatch) bool { return b.spilled != nil })
		if n < 0 {
			return collectFromMemory(data, held, first, end), nil
		}
		data, err = held[n].spilled.appendTo(collectFromMemory(data, held[:n], first, end), first, end)
		held = held[n+1:]
	}
	return data, err
}

// spilledRanges are those of a batch on disk.
type spilledRanges struct {
	file     *spill.File
	offsets  []int64 // of each, and then their end
	sums     []uint32
	released int64 // what lies before this has been given back
}

func (r *spilledRanges) appendTo(data []byte, first, end int) ([]byte, error) {
	return r.file.ReadBare(data, r.offsets[first:end+1], r.sums[first:end])
}

func collectFromMemory(data []byte, held []heldBatch, first, end int) []byte {
	// The pieces are short and far apart. Their places are looked up together, and each is asked for some turns before it is copied.
	const ahead = 4
	for some := range slices.Chunk(held, 128) {
		var pieces [128 + ahead][]byte
		for i := range some {
			pieces[i] = some[i].piece(first, end)
		}
		for i := -ahead; i < len(some); i++ {
			if next := pieces[i+ahead]; len(next) > 0 {
				prefetch(next[:min(len(next), 1<<10)])
			}
			if i >= 0 {
				data = append(data, pieces[i]...)
			}
		}
	}
	return data
}

// sortPieces makes runs of what each batch holds of some ranges, by sorting it in place.
func (s *Sorter) sortPieces(rest []heldBatch, first, end int) (runs []run, err error) {
	next := func(piece *[]byte) (_ bool, err error) {
		switch {
		case len(rest) == 0:
			return false, nil
		case rest[0].spilled != nil:
			*piece, err = rest[0].spilled.appendTo(nil, first, end)
		default:
			*piece = rest[0].piece(first, end)
		}
		rest = rest[1:]
		return true, err
	}
	newWorker := func() func(*[]byte) error {
		var records Records
		var unsorted []byte
		return func(piece *[]byte) error {
			unsorted = slices.Grow(append(unsorted[:0], *piece...), slack)
			records.sort(unsorted, math.MaxInt, nil)
			records.copyExactly(*piece)
			return nil
		}
	}
	err = parallel.Ordered(s.plan.workers, next, newWorker, func(piece *[]byte) error {
		if len(*piece) > 0 {
			runs = append(runs, memoryRun(*piece))
		}
		return nil
	})
	return runs, err
}

// canSpillUnsorted reports whether, with all that is held, most ranges would still make one batch each, and any of
// them could be read back whole. Sorted runs take less room where they lose their repeats, or are packed.
func (s *Sorter) canSpillUnsorted() bool {
	if s.splitter.Load() == nil || len(s.runs) > 0 || s.opts.Unique || s.opts.Spill.Codec != spill.None {
		return false
	}
	sizes, total := s.rangeSizes(slices.Concat(s.kept, s.held)), 0
	for _, size := range sizes {
		total += size
	}
	return total/len(sizes) <= s.plan.largest/2 && slices.Max(sizes) <= 2*s.plan.largest
}

// spillUnsorted writes the held batches to disk as one, range by range, and keeps that.
func (s *Sorter) spillUnsorted() error {
	type task struct {
		first, end int
		data       []byte
	}
	s.opts.Spill.Meter.Spill()
	c := s.newCollector(s.held)
	starts := make([]uint32, len(c.sizes)+1)
	spilled := &spilledRanges{file: s.file, offsets: make([]int64, len(starts)), sums: make([]uint32, len(c.sizes))}
	err := parallel.Ordered(s.plan.workers, func(t *task) (bool, error) {
		t.first = c.next
		_, t.end, _ = c.choose()
		return t.first < t.end, nil
	}, func() func(*task) error {
		return func(t *task) error {
			t.data = t.data[:0]
			for i := t.first; i < t.end; i++ {
				t.data = collectFromMemory(t.data, s.held, i, i+1)
				spilled.sums[i] = spill.Sum(t.data[len(t.data)-c.sizes[i]:])
			}
			return nil
		}
	}, func(t *task) error {
		extent, err := s.file.Append(t.data)
		spilled.offsets[t.first] = extent.Offset
		for i := t.first; i < t.end; i++ {
			// Starts may wrap, since only their differences count.
			starts[i+1], spilled.offsets[i+1] = starts[i]+uint32(c.sizes[i]), spilled.offsets[i]+int64(c.sizes[i])
		}
		return err
	})
	spilled.released = spilled.offsets[0]
	s.kept = append(slices.Clip(s.kept), heldBatch{starts: starts, spilled: spilled})
	return err
}
