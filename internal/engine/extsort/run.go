package extsort

import (
	"io"
	"math"
	"slices"

	"github.com/millrace/millrace/internal/io/spill"
)

// A run is records in key order, wherever they lie.
type run struct {
	// next returns some more whole records, which its next call may overwrite, and io.EOF after the last.
	next func() ([]byte, error)
	// cost is the memory that reading it takes.
	cost   int64
	extent spill.Extent // if it is on disk
	given  bool         // by SetSorted
}

func memoryRun(data []byte) run {
	return run{next: func() ([]byte, error) {
		if data == nil {
			return nil, io.EOF
		}
		page := data
		data = nil
		return page, nil
	}}
}

// A heldBatch is records that are not yet part of a run on disk. They are sorted, unless they were distributed.
type heldBatch struct {
	data    []byte
	starts  []uint32 // of the ranges of a distributed batch, and then its end
	home    *slab
	spilled *spilledRanges // in place of data, if they are on disk
}

// piece returns the records of the ranges from first up to end.
func (b *heldBatch) piece(first, end int) []byte { return b.data[b.starts[first]:b.starts[end]] }

// gatherHeld returns a gatherer of some runs, and of batches in memory that came after them.
func (s *Sorter) gatherHeld(before []run, held []heldBatch) (gatherer, error) {
	switch {
	case s.splitter.Load() == nil:
		for _, b := range held {
			before = append(before, memoryRun(b.data))
		}
		return s.newMerger(before)
	case len(before) == 0:
		return s.newCollector(held), nil
	default:
		return s.newMerger(append(before, s.asOneRun(held)))
	}
}

// asOneRun returns batches in memory as a run, which is sorted as it is read. To make a run of each
// batch would give the merge thousands of them, and the more the larger the memory.
func (s *Sorter) asOneRun(held []heldBatch) run {
	return run{cost: 1, next: s.readAhead(func(feed *Feed) error {
		all, err := s.gatherHeld(nil, held)
		if err != nil {
			return err
		}
		return sortGathered(s, all, func() func(*Records, *Batch) error {
			return func(records *Records, page *Batch) error {
				page.data = records.appendAll(page.data)
				return nil
			}
		}, feed.Emit)
	})}
}

// spill makes room in memory, by moving batches to disk.
//
// To fill a large memory and then copy all of it to the system's cache would touch twice as many new pages as a small
// memory does, and so be slower. So the oldest batches are kept where they are, and only the rolling part is spilled,
// again and again. Its runs are shorter, so that ends when they have become too many to merge beside what is kept.
func (s *Sorter) spill() error {
	if len(s.runs) == 0 && len(s.kept) == 0 && s.opts.Limit == 0 && s.plan.arena >= 2*s.plan.rolling {
		s.arena.keepAllBut(s.plan.rolling)
		oldest := 0
		for oldest < len(s.held) && s.held[oldest].home != nil && s.held[oldest].home.kept {
			oldest++
		}
		s.kept, s.held = s.held[:oldest], s.held[oldest:]
	}
	if len(s.held) > 0 && s.canSpillUnsorted() {
		defer s.dropHeld()
		return s.spillUnsorted()
	}
	err := s.spillAs(len(s.runs), s.held)
	if err == nil && !s.mergesBesideMemory() {
		err = s.spillAs(0, s.kept)
		s.kept = nil
		s.arena.keepAllBut(math.MaxInt64)
	}
	s.dropHeld()
	return err
}

// mergesBesideMemory reports whether the runs on disk can all be read at once while memory is full.
func (s *Sorter) mergesBesideMemory() bool { return totalCost(s.runs) <= s.opts.Memory/8 }

// spillAs writes batches to disk, as the run of the given rank.
func (s *Sorter) spillAs(rank int, held []heldBatch) error {
	if len(held) == 0 {
		return nil
	}
	s.opts.Spill.Meter.Spill()
	all, err := s.gatherHeld(nil, held)
	if err != nil {
		return err
	}
	spilled, err := s.writeRun(all)
	s.runs = slices.Insert(s.runs, rank, spilled)
	return err
}

// pages are part of a run, ready for the disk.
type pages struct {
	frames  []byte
	largest int
}

func (s *Sorter) mergeToDisk(runs []run) (run, error) {
	m, err := s.newMerger(runs)
	if err != nil {
		return run{}, err
	}
	merged, err := s.writeRun(m)
	for _, r := range runs {
		s.file.Release(r.extent)
	}
	return merged, err
}

func (s *Sorter) writeRun(from gatherer) (run, error) {
	var merged run
	err := sortGathered(s, from, func() func(*Records, *pages) error {
		var page []byte
		return func(records *Records, p *pages) error {
			*p = pages{frames: recycle(p.frames)}
			for left := records.items; len(left) > 0; {
				page, left = records.appendRecords(page[:0], left, s.plan.page)
				p.frames, p.largest = s.file.Frame(p.frames, page), max(p.largest, len(page))
			}
			page = recycle(page)
			return nil
		}
	}, func(p *pages) error {
		extent, err := s.file.Append(p.frames)
		merged.extent = merged.extent.Extend(extent)
		merged.cost = max(merged.cost, 2*int64(p.largest)) // packed and unpacked
		return err
	})
	merged.next = s.file.Consume(merged.extent)
	return merged, err
}

// gatherAll ends the input, and merges runs until those that are left can all be read at once.
func (s *Sorter) gatherAll() (gatherer, error) {
	if err := s.flush(); err != nil {
		return nil, err
	}
	if s.mergesBesideMemory() {
		if len(s.runs) == 0 {
			return s.gatherHeld(nil, slices.Concat(s.kept, s.held))
		}
		if len(s.kept) > 0 {
			s.runs = slices.Insert(s.runs, 0, s.asOneRun(s.kept))
		}
		return s.gatherHeld(s.runs, s.held)
	}
	if err := s.spill(); err != nil {
		return nil, err
	}
	s.arena = arena{}

	// Only neighbours are merged, which keeps the sort stable, and no more of them than it takes.
	runs := s.runs
	for first, excess := 0, totalCost(runs)-s.plan.merge; excess > 0 && len(runs) > 2; first++ {
		if first >= len(runs)-1 {
			first = 0
		}
		end, cost := first+2, totalCost(runs[first:first+2])
		for ; end < len(runs) && cost+runs[end].cost <= s.plan.merge && cost-runs[first].cost < excess; end++ {
			cost += runs[end].cost
		}
		merged, err := s.mergeToDisk(runs[first:end])
		if err != nil {
			return nil, err
		}
		runs, excess = slices.Replace(runs, first, end, merged), excess-cost+merged.cost
	}
	return s.newMerger(runs)
}

func totalCost(runs []run) int64 {
	var total int64
	for _, r := range runs {
		total += r.cost
	}
	return total
}
