package agg

// If every row lies in its shard, each shard holds whole groups. It is then aggregated and encoded while it is in
// the cache, and no key passes through the caller's sorter. Where shards are ranges of keys, each is also sorted, and they
// are written in turn. That is only a short cut. Where it does not hold, the groups are spilled as states, like those of any Table.

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/millrace/millrace/internal/sys/parallel"
)

// An Order says in which order results are wanted.
type Order int

// The orders.
const (
	ByBytes    Order = iota // that of the keys' bytes
	ByStates                // one that only the caller can make, by sorting states
	AnyOrder                // none: the encoders keep what they make, and append nothing
	ByPosition              // that of the groups' first rows; where the set cannot make it, this is AnyOrder
)

// mostUnited is the number of groups, in all tables, from which shards are quicker than a union.
const mostUnited = 1 << 20

// A TableSet is the tables of all the workers of a run.
type TableSet struct {
	// SortKey appends bytes that sort as a key should in the order ByStates.
	SortKey func(dst, key []byte) []byte

	plan    *Plan
	tables  []*ShardedTable
	memory  int64 // what it may take at the end, beside that of the tables
	order   Order
	learn   sync.Once
	ranges  *ranges
	printed int // how many shards have been written
}

// NewTableSet returns an empty set.
func (p *Plan) NewTableSet(order Order) *TableSet { return &TableSet{plan: p, order: order} }

// Add returns a table for one more worker, as NewTable would, except that spill must use EachState. While nothing is
// spilled, the set may take half as much memory again, and for groups that are only cells three quarters.
func (set *TableSet) Add(memory int64, spill func(*Table) error) *ShardedTable {
	p := set.plan
	s := &ShardedTable{set: set, reader: p.newReader(), vectors: p.newStates().vectors}
	s.table = p.NewTable(memory, func(t *Table) error {
		s.strays = s.strays || t.keys.Len() > 0
		return spill(t)
	})
	inRows := p.onlyCells && len(p.cells) <= maxShardCells
	if inRows && memory >= leastForShards {
		s.memory = int(min(memory, maxTable))
	}
	if inRows && set.order == ByBytes {
		s.sequence = p.newSequence(bytesUp, memory/4)
	} else if inRows && set.order == ByPosition {
		s.sequence = p.newSequence(anyTrend, memory/4)
	}
	set.tables, set.memory = append(set.tables, s), set.memory+memory/4*int64(2+bit(p.onlyCells))
	return s
}

// outputPlan returns the plan for results that are written in the set's order.
func (set *TableSet) outputPlan() *Plan {
	if set.order == ByPosition {
		return set.plan.ordered()
	}
	return set.plan
}

// rangesFrom returns the ranges of the shards, if they have any. The first table to ask teaches them to all.
func (set *TableSet) rangesFrom(t *Table) *ranges {
	if set.order == ByBytes {
		set.learn.Do(func() { set.ranges = learnRanges(t.keys) })
	}
	return set.ranges
}

// Finish empties the tables, once none of them takes input any more, and reports whether it has written all the results
// to w. If not, it may have encoded some groups, and for ByBytes written those of the lowest keys. It has spilled the rest.
func (set *TableSet) Finish(w io.Writer) (written bool, err error) {
	if pieces, err := set.sortedPieces(); err != nil || pieces != nil {
		return true, cmp.Or(err, set.writePieces(w, pieces))
	}
	if err := set.inParallel((*ShardedTable).endSequence); err != nil {
		return false, err
	}
	sharded, spilled, groups, cost := false, false, 0, 0
	for _, s := range set.tables {
		sharded, spilled, groups, cost = sharded || s.active, spilled || s.strays, groups+s.table.keys.Len(), cost+s.table.unionCost()
	}
	canShard := set.tables[0].memory > 0
	if fits := int64(cost) <= min(set.memory, maxTable); !sharded && !spilled && groups > 0 && fits && (groups < mostUnited || !canShard) {
		if set.plan.onlyCells {
			err = set.addUp()
		}
		if err != nil {
			return false, err
		}
		if spilled = set.tables[0].strays; !spilled {
			return true, set.writeUnion(w)
		}
	}
	return false, set.finishShards(w, sharded || canShard && !spilled && groups >= shardsFrom && set.order >= AnyOrder)
}

func (set *TableSet) finishShards(w io.Writer, sharded bool) error {
	whole, err := false, error(nil)
	if sharded && set.order != ByStates {
		whole, err = set.shardAll()
	}
	if whole && set.order == ByBytes {
		err = set.writeInOrder(w)
	}
	if err != nil {
		return err
	}
	var nextShard atomic.Int32
	nextShard.Store(int32(set.printed))
	return set.inParallel(func(s *ShardedTable) error {
		err := s.table.spill(s.table)
		s.table.Close()
		if err != nil || !sharded {
			return err
		}
		if s.scratch == nil {
			s.scratch = s.table
		}
		return s.drain(set.tables, &nextShard, whole && set.order >= AnyOrder)
	})
}

// shardAll moves all rows to the shards, and reports whether each then lies in its own.
func (set *TableSet) shardAll() (bool, error) {
	hasStrays := func(s *ShardedTable) bool { return s.strays || s.active && s.table.keys.Len() > 0 }
	if slices.ContainsFunc(set.tables, hasStrays) {
		return false, nil
	}
	err := set.inParallel(func(s *ShardedTable) error {
		if s.active {
			return nil
		}
		return s.activate()
	})
	return err == nil && !slices.ContainsFunc(set.tables, hasStrays), err
}

func (set *TableSet) inParallel(work func(*ShardedTable) error) error {
	var group errgroup.Group
	for _, s := range set.tables {
		group.Go(func() error { return work(s) })
	}
	return group.Wait()
}

var errCrowded = errors.New("a shard does not fit in memory")

// writeInOrder writes the shards, up to the first that is too large.
func (set *TableSet) writeInOrder(w io.Writer) error {
	type task struct {
		shard int
		lines []byte
	}
	var sorters []*shardSorter
	started := 0
	err := parallel.Ordered(len(set.tables),
		func(t *task) (bool, error) {
			t.shard = started
			started++
			return t.shard < shards, nil
		},
		func() func(*task) error {
			sorter := newShardSorter(set.tables[len(sorters)])
			sorters = append(sorters, sorter)
			return func(t *task) (err error) {
				t.lines, err = sorter.appendShard(t.lines[:0], t.shard)
				return err
			}
		},
		func(t *task) error {
			set.printed++
			_, err := w.Write(t.lines)
			return err
		})
	for _, sorter := range sorters {
		sorter.table.Close()
	}
	if errors.Is(err, errCrowded) {
		return nil
	}
	return err
}

// A shardSorter encodes shards in the order of their keys, for one worker. It leaves them as they are.
type shardSorter struct {
	worker *ShardedTable
	table  *Table
	limit  int
	sorter keySorter
}

func newShardSorter(worker *ShardedTable) *shardSorter {
	worker.scratch.Close() // this table takes its memory
	limit := worker.memory / 8
	table := worker.table.plan.NewTable(int64(limit), func(*Table) error { return errCrowded })
	return &shardSorter{worker: worker, table: table, limit: limit / 2}
}

func (p *shardSorter) appendShard(dst []byte, shard int) (_ []byte, err error) {
	t := p.table
	defer t.clear()
	if err := p.worker.gather(t, p.worker.set.tables, shard); err != nil {
		return dst, err
	}
	for rest := p.sorter.sort(t.keys); len(rest) > 0 && err == nil; {
		dst, rest, err = t.results.encodeSome(dst, t, rest)
		if len(dst) > p.limit {
			return dst, errCrowded
		}
	}
	return dst, err
}

// Close frees the memory and the disk space.
func (set *TableSet) Close() {
	_ = set.inParallel(func(s *ShardedTable) error { // for a large file that takes the system a while
		s.close()
		return nil
	})
}
