package extsort

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/parallel"
)

// A Counter counts rows in place of sorting them, for as long as each row is its key and then the same few bytes, as
// a mapper's "word TAB 1" is. Rows with equal keys are then the same, and have no order to keep.
//
// Workers only look the keys up, each in a dictionary of its own. The counting is done in the commit, which sees the
// blocks in order. So at the first block with other rows, the counts are of exactly the rows before it. Those then
// go to the sorter, one record for each key, and the counting is over. See BenchmarkCounting.
type Counter struct {
	sorter *Sorter
	share  int // of the memory, for one dictionary

	learn sync.Once
	tail  []byte // what follows each key, with the line's end

	over         atomic.Bool
	dictionaries []*dictionary // those that the commit has met, and not yet closed
}

const (
	longestTail = 8
	// leastShare holds enough words of a language to be worth the lookups.
	leastShare = 2 << 20
	// A dictionary of trialKeys or more is given up unless it has had rowsPerKey rows for each.
	trialKeys, rowsPerKey = 1 << 16, 3
)

// A dictionary numbers the keys that one worker has met.
type dictionary struct {
	mu   sync.Mutex // keeps the worker out while the commit reads keys
	keys *keytable.Table[int64]
	rows int

	counts counts // only the commit touches them
}

// counts has the low bits of each key's count in an array that is small enough for the cache.
type counts struct {
	low  []uint16
	high map[uint32]int
	last uint32 // the highest number in high; frequent keys come early, so most are past it
}

func (c *counts) add(numbers []uint32) {
	c.low = append(c.low, make([]uint16, max(int(scan.Highest(numbers))+1-len(c.low), 0))...)
	if c.high == nil {
		c.high = map[uint32]int{}
	}
	low := c.low
	for _, number := range numbers {
		if low[number]++; low[number] == 0 {
			c.high[number] += 1 << 16
			c.last = max(c.last, number)
		}
	}
}

func (c *counts) of(number int) int {
	if number > int(c.last) {
		return int(c.low[number])
	}
	return int(c.low[number]) + c.high[uint32(number)]
}

// size adds the counts to the size of the keys.
func (d *dictionary) size(keys int) int { return keys + 4*d.keys.Len() }

// A Tally is what a worker hands to the commit for a block: the numbers of its keys, or else its sorted rows.
type Tally struct {
	numbers []uint32
	in      *dictionary
	retired *dictionary // the worker's one before, which no later block uses

	isSorted bool
	runs     Runs
}

// NewCounter returns a counter that feeds the sorter, which must Join. Close it when done.
func (s *Sorter) NewCounter() *Counter {
	c := &Counter{sorter: s, share: int(s.opts.Memory / 5 / int64(s.Workers()))}
	c.over.Store(s.opts.Unique || s.opts.Limit > 0 || c.share < leastShare)
	return c
}

// Close frees the dictionaries.
func (c *Counter) Close() {
	for _, d := range c.dictionaries {
		d.keys.Close()
	}
}

// Finish gives the sorter all that is still counted.
func (c *Counter) Finish() error { return c.flushAll(c.sorter.Workers()) }

// addRows adds so many rows of one key. It spells the row in room, and returns that for the next call.
func (c *Counter) addRows(to *Batch, room []byte, d *dictionary, number, count int) []byte {
	var short [keytable.Slack]byte
	key := d.keys.Key(number, &short)
	room = append(append(slices.Grow(room[:0], len(key)+longestTail+batch.Slack), key...), c.tail...)
	to.addRepeated(room, len(key), count)
	return room
}

// Commit takes the tallies in the order of their blocks.
func (c *Counter) Commit(s *Tally) error {
	if d := s.retired; d != nil {
		err := c.flush(d, 1)
		d.keys.Close()
		c.dictionaries = slices.DeleteFunc(c.dictionaries, func(other *dictionary) bool { return other == d })
		if err != nil {
			return err
		}
	}
	if s.in != nil && !slices.Contains(c.dictionaries, s.in) {
		c.dictionaries = append(c.dictionaries, s.in)
	}
	if len(s.numbers) > 0 {
		s.in.counts.add(s.numbers)
	}
	if s.isSorted {
		c.over.Store(true)
	}
	// Once the counting is over, only blocks that were under way still bring counts.
	if c.over.Load() {
		if err := c.flushAll(1); err != nil {
			return err
		}
	}
	if !s.isSorted {
		return nil
	}
	return c.sorter.Commit(&s.runs)
}

func (c *Counter) flushAll(workers int) error {
	for _, d := range c.dictionaries {
		if err := c.flush(d, workers); err != nil {
			return err
		}
	}
	return nil
}

// flush gives the sorter the rows that a dictionary has counted, a batch at a time.
func (c *Counter) flush(d *dictionary, workers int) error {
	if len(d.counts.low) == 0 {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	type task struct {
		from, to int // numbers of keys
		runs     Runs
	}
	held, done := d.counts, 0
	d.counts = counts{}
	step := max(c.sorter.BatchSize()/(d.keys.Used()/d.keys.Len()), 1)
	next := func(b *task) (bool, error) {
		b.from, b.to = done, min(done+step, len(held.low))
		done = b.to
		return b.from < b.to, nil
	}
	return parallel.Ordered(workers, next, func() func(*task) error {
		worker, room := c.sorter.NewWorker(), []byte(nil)
		return func(b *task) error {
			for number := b.from; number < b.to; number++ {
				if count := held.of(number); count > 0 {
					room = c.addRows(&worker.Batch, room, d, number, count)
				}
			}
			worker.Sort(&b.runs)
			return nil
		}
	}, func(b *task) error { return c.sorter.Commit(&b.runs) })
}
