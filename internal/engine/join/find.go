package join

import (
	"slices"

	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/scan"
)

// A finder looks keys up in a table, for one goroutine. While most keys miss, it asks the table's filter
// first. BenchmarkProbe has both cases.
type finder struct {
	hasher
	filtering bool
	passed    []scan.Span // the keys that the filter let through
	rows      []uint32    // and which they were
	numbers   []uint32
}

// A hasher hashes keys as a table does, without fetching any table's slots.
type hasher struct {
	batch keytable.Batch
	none  keytable.Table[int64]
}

func (h *hasher) hash(data []byte, keys []scan.Span) *keytable.Batch {
	h.none.Hash(&h.batch, data, keys)
	return &h.batch
}

// everyRow numbers the keys of a batch.
var everyRow = func() (rows [keytable.BatchSize]uint32) {
	for i := range rows {
		rows[i] = uint32(i)
	}
	return rows
}()

// find returns the number of each of a batch of keys, or Absent, and how many were found.
// The next call overwrites the numbers.
func (f *finder) find(t *table, data []byte, keys []scan.Span) (numbers []uint32, found int) {
	rows, numbers, found := f.findSome(t, data, keys)
	if len(rows) == len(keys) {
		return numbers, found
	}
	f.numbers = slices.Grow(f.numbers[:0], len(keys))[:len(keys)]
	for i := range f.numbers {
		f.numbers[i] = keytable.Absent
	}
	for i, row := range rows {
		f.numbers[row] = numbers[i]
	}
	return f.numbers, found
}

// findSome is find, but may leave out keys that are absent. It also returns which keys the numbers belong to.
func (f *finder) findSome(t *table, data []byte, keys []scan.Span) (rows, numbers []uint32, found int) {
	rows, passed := everyRow[:len(keys)], keys
	if f.filtering {
		t.filterOnce.Do(func() { t.filter.fill(t.keys, t.opts.Workers) })
		rows, passed = t.filter.pass(f.rows[:0], data, keys), f.passed[:0]
		for _, row := range rows {
			passed = append(passed, keys[row])
		}
		f.rows, f.passed = rows, passed
	}
	if len(passed) > 0 {
		t.keys.Hash(&f.batch, data, passed)
		numbers = t.keys.Find(&f.batch)
		f.batch.Release()
	}
	found = countFound(numbers)
	if found > 0 && t.matched != nil {
		t.markMatched(numbers)
	}
	if len(keys) >= keytable.BatchSize/4 {
		f.filtering = 2*found < len(keys)
	}
	return rows, numbers, found
}

//go:noinline
func countFound(numbers []uint32) int {
	found, absent := len(numbers), uint32(0) // only Absent has the top bit
	for ; len(numbers) >= 4; numbers = numbers[4:] {
		absent += numbers[0]>>31 + numbers[1]>>31 + (numbers[2]>>31 + numbers[3]>>31)
	}
	for _, number := range numbers {
		absent += number >> 31
	}
	return found - int(absent)
}
