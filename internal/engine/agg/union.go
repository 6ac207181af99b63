package agg

// As a rule no table has spilled when the input ends, and none has millions of keys. Then nothing need move. One more
// index lists for each key its members: the groups that it has in the workers' tables. The keys are sorted, and workers
// load the members of each from where they lie, and encode the results.

import (
	"cmp"
	"encoding/binary"
	"io"
	"iter"
	"math"
	"slices"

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
	plan      *Plan
	tables    []*Table
	memory    int
	onlyCells bool                           // so are all the tables
	keys      *keytable.Table[decimal.Small] // its cell is the index of the key's last member
	members   []member                       // from 1 on

	values   *keytable.Table[int64] // those of all tables, for distinct parts
	renumber [][]uint32             // for each table, the numbers that its values have there
}

type member struct{ table, group, earlier uint32 }

// unionCost returns the memory that a table adds to a union.
func (t *Table) unionCost() int {
	return t.keys.Used() + 3*t.keys.Long() + unionPerKey*t.keys.Len() + t.distinct.values.Used() + t.swelling
}

// writeUnion writes the encoded results of all the tables, which stay as they are.
func (set *TableSet) writeUnion(w io.Writer) error {
	limit := int(min(set.memory, maxTable))
	u := &union{
		plan: set.outputPlan(), memory: limit, onlyCells: true, members: make([]member, 1),
		keys: keytable.New([]decimal.Small{0}, limit), values: keytable.New[int64](nil, limit),
	}
	defer u.keys.Close()
	defer u.values.Close()
	for _, s := range set.tables {
		if err := u.add(s.table); err != nil {
			return err
		}
	}
	order := u.sort(set)
	return parallel.Ordered(len(u.tables),
		func(t *unionTask) (bool, error) {
			order = u.cut(t, order)
			return len(t.keys) > 0, nil
		},
		func() func(*unionTask) error {
			return (&unionWorker{union: u, results: u.plan.newResults(), folded: u.plan.newStore(), vectors: u.plan.newStates().vectors}).encode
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
	u.members, u.onlyCells = slices.Grow(u.members, len(numbers)), u.onlyCells && t.isOnlyCells()
	for group, number := range numbers {
		last := &u.keys.Cells(int(number))[0]
		u.members = append(u.members, member{uint32(len(u.tables)), uint32(group), uint32(*last)})
		*last = decimal.Small(len(u.members) - 1)
	}
	numbers, err = u.values.InsertTable(t.distinct.values)
	u.tables, u.renumber = append(u.tables, t), append(u.renumber, numbers)
	return err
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
	if scan.FillRange(numbers, 0); set.order == AnyOrder || set.order == ByPosition && len(u.tables) == 1 {
		return numbers
	}
	var keys batch.Builder
	var room [slack]byte
	for _, number := range numbers {
		switch set.order {
		case ByPosition:
			least := decimal.Small(math.MaxInt64)
			for m := range u.membersOf(number) {
				least = min(least, u.tables[m.table].cells(int(m.group))[len(u.plan.cells)-1])
			}
			keys.Add(binary.BigEndian.AppendUint64(keys.Data, uint64(least)))
		case ByStates:
			keys.Add(set.SortKey(keys.Data, u.keys.Key(int(number), &room)))
		default:
			keys.Add(appendShort(keys.Data, u.keys.Key(int(number), &room)))
		}
	}
	return new(extsort.Permutation).Of(numbers, keys.Done().Data, keys.Spans)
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
	task.keys, task.large = keys[:n], size > max(u.memory/8/len(u.tables), 4*unionBytes)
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

	folded  store
	vectors vectors
	next    []uint32 // for each of some keys, its next member
	targets []uint32
}

func (w *unionWorker) encode(task *unionTask) error {
	r := w.results
	var room [slack]byte
	task.lines, task.err = task.lines[:0], nil
	keys := task.keys
	for w.onlyCells && len(keys) > 0 && task.err == nil && w.fold(keys[:min(len(keys), resultRows)]) {
		b := &w.vectors
		task.lines, task.err = r.encodeRuns(task.lines, &w.folded, 0, b.data, b.keys)
		keys = keys[len(b.keys):]
	}
	for i := 0; i < len(keys) && task.err == nil; i++ {
		w.load(r.scratch, keys[i])
		err := r.addScratch(w.keys.Key(int(keys[i]), &room))
		if err != nil || r.full(resultRows) || i == len(keys)-1 {
			task.lines, task.err = r.encode(task.lines)
		}
		task.err = cmp.Or(task.err, err)
	}
	return nil
}

// fold is load for the first of some keys whose members are only cells, in loops that let the cache misses overlap. It
// leaves the keys in w.vectors, and their groups in w.folded. It fails if a key is huge or a sum outgrows its cell.
func (w *unionWorker) fold(keys []uint32) bool {
	b := &w.vectors
	b.data, b.keys = w.keys.AppendKeys(b.data[:0], b.keys[:0], keys, 0, resultBytes)
	b.data, w.next, w.targets = slices.Grow(b.data, batch.Slack), w.next[:0], w.targets[:0]
	for i, key := range keys[:len(b.keys)] {
		w.next, w.targets = append(w.next, uint32(w.keys.Cells(int(key))[0])), append(w.targets, uint32(i))
	}
	for w.folded.reset(len(b.keys)); len(w.next) > 0; {
		keytable.Prefetch(w.members, w.next, 1)
		for cell := range b.inputs {
			inputs := extended(b.inputs[cell][:0], len(w.next))
			for i, at := range w.next {
				m := w.members[at]
				t := w.tables[m.table]
				inputs[i] = t.words[int(m.group)*t.stride+cell]
			}
			b.inputs[cell] = inputs
		}
		w.folded.update(w.targets, b)
		left := uint32(0)
		for i, at := range w.next {
			w.next[left], w.targets[left] = w.members[at].earlier, w.targets[i]
			left += bit(w.next[left] > 0)
		}
		w.next, w.targets = w.next[:left], w.targets[:left]
	}
	return len(b.keys) > 0 && w.folded.isOnlyCells()
}

func (w *unionWorker) load(g *group, key uint32) {
	for m := range w.membersOf(key) {
		w.tables[m.table].load(g, int(m.group))
	}
	for _, part := range w.plan.distincts {
		for m := range w.membersOf(key) {
			d := &w.tables[m.table].distinct
			w.set.add(&d.lists, d.slotOf(int(m.group), part), w.renumber[m.table], w.values.Len())
		}
		g.addDifferent(part, w.values, w.set.take())
	}
}
