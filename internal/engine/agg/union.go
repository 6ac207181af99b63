package agg

// As a rule no table has spilled when the input ends, and none has millions of keys. Then nothing need move. One more
// index lists for each key its members: the groups that it has in the workers' tables. The keys are sorted, and workers
// load the members of each from where they lie, and encode the results. Groups that are only cells are
// no larger than such a list, so those are simply added up in one table.

import (
	"cmp"
	"encoding/binary"
	"io"
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/engine/extsort"
	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/parallel"
)

const (
	// A task is at most unionGroups groups, and ends once they hold unionBytes.
	unionGroups, unionBytes = 2048, 256 << 10
	// unionPerKey is about the memory for one member, beside the copies of its key.
	unionPerKey = 64
)

type union struct {
	plan    *Plan
	tables  []*Table
	memory  int
	workers int
	whole   *Table                         // if set, it holds all the groups and these keys, and there are no members
	keys    *keytable.Table[decimal.Small] // its cell is the index of the key's last member
	members []member                       // from 1 on

	values   valueTables // for distinct parts
	renumber [][]uint32  // for each table, the numbers that its values have among those
}

type member struct{ table, group, earlier uint32 }

// unionCost returns the memory that a table adds to a union.
func (t *Table) unionCost() int {
	perKey := unionPerKey >> bit(t.plan.onlyCells) // those have no members
	return t.keys.Used() + 3*t.keys.Long() + perKey*t.keys.Len() + t.distinct.values.Used() + t.swelling
}

// addUp moves all groups to the first worker's table, which gets the memory of the set if it may need that.
func (set *TableSet) addUp() error {
	first, used := set.tables[0], 0
	for _, s := range set.tables {
		used += s.table.keys.Used()
	}
	if old := first.table; int64(old.arena.Limit) < min(set.memory, maxTable, int64(used)*3/2) {
		defer old.Close()
		first.table = set.plan.NewTable(set.memory, old.spill)
		if err := first.table.Absorb(old); err != nil {
			return err
		}
	}
	for _, s := range set.tables[1:] {
		if err := first.table.Absorb(s.table); err != nil {
			return err
		}
	}
	return nil
}

// writeUnion writes the encoded results of all the tables, which stay as they are. If they are only cells, they must have been added up.
func (set *TableSet) writeUnion(w io.Writer) error {
	limit := int(min(set.memory, maxTable))
	u := &union{
		plan: set.outputPlan(), memory: limit, workers: len(set.tables), members: make([]member, 1),
		keys: keytable.New([]decimal.Small{0}, limit),
	}
	defer u.keys.Close()
	if set.plan.onlyCells {
		u.whole, u.keys = set.tables[0].table, set.tables[0].table.keys
	}
	for i := 0; i < len(set.tables) && u.whole == nil; i++ {
		if err := u.add(set.tables[i].table); err != nil {
			return err
		}
	}
	u.numberValues()
	order := u.sort(set)
	return parallel.Ordered(u.workers,
		func(t *unionTask) (bool, error) {
			order = u.cut(t, order)
			return len(t.keys) > 0, nil
		},
		func() func(*unionTask) error {
			return (&unionWorker{union: u, results: u.plan.newResults()}).encode
		},
		func(t *unionTask) (err error) {
			if len(t.lines) > 0 {
				_, err = w.Write(t.lines)
			}
			return cmp.Or(err, t.err)
		})
}

func (u *union) add(t *Table) error {
	numbers, err := u.keys.InsertTable(t.keys)
	if err != nil {
		return err
	}
	u.members = slices.Grow(u.members, len(numbers))
	for group, number := range numbers {
		last := &u.keys.Cells(int(number))[0]
		u.members = append(u.members, member{uint32(len(u.tables)), uint32(group), uint32(*last)})
		*last = decimal.Small(len(u.members) - 1)
	}
	u.tables, u.values = append(u.tables, t), append(u.values, t.distinct.values)
	return nil
}

// numberValues gives each value the number that it has in the first table that holds it. Nothing is copied or changed,
// so all cores can search at once.
func (u *union) numberValues() {
	u.renumber = make([][]uint32, len(u.values))
	for i := 1; i < len(u.values); i++ {
		u.renumber[i] = make([]uint32, u.values[i].Len())
		scan.FillRange(u.renumber[i], uint32(u.values[:i].len()))
	}
	var group sync.WaitGroup
	workers := min(u.workers, (u.values.len()+unionGroups-1)/unionGroups)
	for worker := range workers {
		group.Go(func() {
			var b keytable.Batch
			for i, numbers := range u.renumber {
				for first := worker * keytable.BatchSize; first < len(numbers); first += workers * keytable.BatchSize {
					u.values[i].Recall(&b, first)
					u.values[:i].find(&b, numbers[first:])
				}
			}
		})
	}
	group.Wait()
}

func (u *union) membersOf(key uint32) iter.Seq[member] {
	return func(yield func(member) bool) {
		for at := uint32(u.keys.Cells(int(key))[0]); at > 0 && yield(u.members[at]); {
			at = u.members[at].earlier
		}
	}
}

// sort returns the numbers of the keys in the set's order.
func (u *union) sort(set *TableSet) []uint32 {
	numbers := make([]uint32, u.keys.Len())
	switch scan.FillRange(numbers, 0); set.order {
	case ByBytes:
		return new(keySorter).sort(u.keys)
	case ByStates:
		var keys batch.Builder
		var room [slack]byte
		for _, number := range numbers {
			keys.Add(set.SortKey(keys.Data, u.keys.Key(int(number), &room)))
		}
		return new(extsort.Permutation).Of(numbers, keys.Done().Data, keys.Spans)
	case ByPosition:
		positions := make([]uint64, len(numbers))
		for key := range positions {
			positions[key] = uint64(u.positionOf(key))
		}
		return new(extsort.Permutation).OfWords(numbers, positions, func(tied []uint32) ([]byte, []scan.Span) {
			var keys batch.Builder
			for _, key := range tied {
				keys.Add(binary.BigEndian.AppendUint64(keys.Data, positions[key]))
			}
			return keys.Done().Data, keys.Spans
		})
	}
	return numbers
}

func (u *union) positionOf(key int) decimal.Small {
	least, last := decimal.Small(math.MaxInt64), len(u.plan.cells)-1
	if u.whole != nil {
		return u.whole.cells(key)[last]
	}
	for m := range u.membersOf(uint32(key)) {
		least = min(least, u.tables[m.table].cells(int(m.group))[last])
	}
	return least
}

// A keySorter orders the keys of a table by their bytes. Its memory is reused.
type keySorter struct {
	permutation extsort.Permutation
	words       []uint64
	tied        batch.Builder
	order       []uint32
}

func (s *keySorter) sort(keys *keytable.Table[decimal.Small]) []uint32 {
	s.words = keys.Words(s.words)
	s.order = s.permutation.OfWords(s.order, s.words, func(numbers []uint32) ([]byte, []batch.Span) {
		s.tied.Reset()
		for some := range slices.Chunk(numbers, resultRows) {
			s.tied.Data, s.tied.Spans = keys.AppendKeys(s.tied.Data, s.tied.Spans, some, 0, math.MaxInt)
		}
		return s.tied.Done().Data, s.tied.Spans
	})
	return s.order
}

type unionTask struct {
	keys  []uint32
	large bool
	lines []byte
	err   error // it comes after those
}

// Oversized implements parallel.Oversized.
func (t *unionTask) Oversized() bool { return t.large }

// cut gives a task the first of some keys, and returns the others.
func (u *union) cut(task *unionTask, keys []uint32) []uint32 {
	n, size := 0, 0
	var room [slack]byte
	for ; n < min(len(keys), unionGroups) && size < unionBytes; n++ {
		if u.keys.Long() > 0 {
			size += len(u.keys.Key(int(keys[n]), &room))
		}
		if !u.plan.onlyCells {
			size += u.sizeOf(keys[n])
		}
	}
	task.keys, task.large = keys[:n], size > max(u.memory/8/u.workers, 4*unionBytes)
	return keys[n:]
}

// sizeOf returns about how many bytes the members of a key hold, with their different values written out if they must be.
func (u *union) sizeOf(key uint32) (size int) {
	for m := range u.membersOf(key) {
		t, group := u.tables[m.table], int(m.group)
		if size += t.notes.sizeOf(group); t.sketchOf(m.group) != nil {
			size += registers
		}
		for _, part := range u.plan.distincts {
			listed := t.distinct.lists.sizeOf(t.distinct.slotOf(group, part))
			if size += listed; !u.plan.onlyCounts(part) || len(t.notes.pages) > 0 {
				size += min(listed/4*t.distinct.longest, t.distinct.values.Used())
			}
		}
	}
	return size
}

type unionWorker struct {
	*union
	results *results
	set     numberSet
}

func (w *unionWorker) encode(task *unionTask) error {
	r := w.results
	var room [slack]byte
	task.lines, task.err = task.lines[:0], nil
	keys := task.keys
	for w.whole != nil && len(keys) > 0 && task.err == nil {
		task.lines, keys, task.err = r.encodeSome(task.lines, w.whole, keys)
	}
	for i := 0; i < len(keys) && task.err == nil; i++ {
		w.load(r.scratch, keys[i])
		err := r.addScratch(w.keys.Key(int(keys[i]), &room))
		if err != nil || r.full() || i == len(keys)-1 {
			task.lines, task.err = r.encode(task.lines)
		}
		task.err = cmp.Or(task.err, err)
	}
	return nil
}

func (w *unionWorker) load(g *group, key uint32) {
	for m := range w.membersOf(key) {
		w.tables[m.table].load(g, int(m.group))
	}
	for _, part := range w.plan.distincts {
		for m := range w.membersOf(key) {
			d := &w.tables[m.table].distinct
			w.set.add(&d.lists, d.slotOf(int(m.group), part), w.renumber[m.table], w.values.len())
		}
		g.addDifferent(part, w.values, w.set.take())
	}
}
