package agg

import (
	"errors"
	"io"
	"iter"
	"slices"
	"unsafe"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/mem"
)

// Table aggregates rows that come in any order, within a memory limit. It serves one goroutine.
type Table struct {
	store
	keys    *keytable.Table[decimal.Small]
	hashed  keytable.Batch
	byCode  groupsByCode
	reader  reader
	states  states
	spill   func(*Table) error
	lines   []byte // a state, or encoded results
	results *results

	numbers []uint32

	distinct distinctValues
	// sketchAt is the size of the notes at which those for sketches are next summed up.
	sketchAt            int
	sketchSize, batches int // see sketchMemory

	swelling int // about what the notes that spell numbers would take in a group

	spills int // how often it has been emptied
	peak   extent
	arena  mem.Arena
}

const (
	// maxTable keeps offsets and group numbers in 32 bits. A larger table would gain nothing.
	maxTable = 2 << 30
	// keyBatch is how many keys AddOnes takes at a time: enough to share the wait for the few that miss the cache.
	keyBatch = 512
	// overshoot allows for the pages of notes that one batch starts, which are counted only afterwards.
	overshoot = 4 << 20
	// writeSize is how many encoded bytes WriteResults gathers.
	writeSize = 128 << 10
)

// NewTable returns an empty table. Whenever it would outgrow memory it calls spill, which must empty
// it with WriteResults or EachState. The caller does the same after the last input, and closes it.
func (p *Plan) NewTable(memory int64, spill func(*Table) error) *Table {
	switch {
	case p.holdsValues && !p.Combiner && !p.has(distinctTexts, countedTexts, allTexts):
		memory /= 3 // one key may have all the numbers, and they are then copied to a group
	case p.holdsValues:
		memory /= 6 // or all the notes, which are also copied to its text
	case p.hasSketch:
		memory /= 2 // summing up copies the notes
	}
	store, limit := p.newStore(), int(min(memory, maxTable))
	store.numbersTexts = true
	return &Table{
		store: store, keys: keytable.New(store.blank, limit), distinct: p.newDistinctValues(2 * limit),
		reader: p.newReader(), states: p.newStates(), results: p.newResults(),
		arena: mem.Arena{Limit: limit}, spill: spill,
	}
}

// rowsPerBlock is more rows than any block of the input gives.
const rowsPerBlock = 1 << 28

// Seek says which block of the input the next batches come from, for Config.Positions. A table's blocks must ascend.
func (t *Table) Seek(block int) { t.reader.seek(block) }

func (r *reader) seek(block int) { r.position = decimal.Whole(int64(block) * rowsPerBlock) }

// Add adds a batch.
func (t *Table) Add(b batch.Batch, reject Reject) error {
	return t.reader.read(b, reject, func() error { return t.addBatch(&t.reader.vectors) })
}

// Absorb empties another table of the same plan into t.
func (t *Table) Absorb(other *Table) error { return other.eachBatch(t.addBatch) }

// eachBatch is EachState for a batch at a time.
func (t *Table) eachBatch(use func(*vectors) error) error {
	if t.isOnlyCells() {
		return t.eachBatchOfCells(use)
	}
	if err := t.EachState(func(key, state []byte) error { return t.states.add(key, state, use) }); err != nil {
		return err
	}
	return t.states.flush(use)
}

// eachBatchOfCells is eachBatch for groups that are only cells, as counts are. It spares them the way through a state.
func (t *Table) eachBatchOfCells(use func(*vectors) error) error {
	defer t.clear()
	s := &t.states
	var room [slack]byte
	for first := 0; first < t.keys.Len(); {
		s.data, s.keys = t.keys.AppendKeys(s.data, s.keys, t.numbersFrom(first), 0, hugeText/2)
		for cell := range s.inputs {
			s.inputs[cell] = extended(s.inputs[cell], len(s.keys))
			for i := range s.inputs[cell] {
				s.inputs[cell][i] = t.words[(first+i)*t.stride+cell]
			}
		}
		var err error
		if first += len(s.keys); len(s.keys) == 0 { // a huge key, which is not copied
			t.lines = t.appendCells(t.lines[:0], t.cells(first))
			err = s.add(t.keys.Key(first, &room), t.lines, use)
			first++
		}
		if err != nil {
			return err
		}
		if err := s.flush(use); err != nil {
			return err
		}
	}
	return nil
}

// numbersFrom returns the numbers of a batch of groups.
func (t *Table) numbersFrom(first int) []uint32 {
	t.numbers = extended(t.numbers[:0], min(resultRows, t.keys.Len()-first))
	scan.FillRange(t.numbers, uint32(first))
	return t.numbers
}

// AddOnes is Add for a plan that TakesOnes. Each key stands for a row that has it and the number 1. The keys are spans
// of data, which has batch.Slack.
func (t *Table) AddOnes(data []byte, keys []scan.Span) error {
	return t.reader.readOnes(data, keys, t.addBatch)
}

func (r *reader) readOnes(data []byte, keys []scan.Span, use func(*vectors) error) error {
	b := &r.vectors
	own := b.keys
	defer func() { b.keys, b.data = own, nil }()
	b.reset(0)
	b.wideProducts = b.wideProducts[:0]
	for b.keys = range slices.Chunk(keys, keyBatch) {
		b.data = data[:cap(data)]
		fill(b.inputs, b.allOnes())
		if err := use(b); err != nil {
			return err
		}
	}
	return nil
}

// TakesOnes reports whether the key is the first field, and the plan only counts rows and sums the second.
func (p *Plan) TakesOnes() bool {
	return p.single && p.keyEnd == 1 && !p.Total && !p.missingNumber && !p.escaped && !p.Times &&
		!slices.ContainsFunc(p.parts, func(s partSpec) bool { return s.kind > squareSum }) &&
		!slices.ContainsFunc(p.columns, func(c column) bool { return c.field != 2 })
}

func (t *Table) addBatch(b *vectors) error {
	if len(b.keys) == 0 {
		return nil
	}
	known, spills := t.keys.Len(), t.spills
	targets, err := t.findGroups(b)
	if err != nil {
		return err
	}
	t.peak = t.extentWith(b)
	if err := errors.Join(mem.Grow(&t.arena, &t.wides, t.peak.wides), mem.Grow(&t.arena, &t.notes.pages, t.peak.notes)); err != nil {
		return refused(err)
	}
	t.words, t.stride = t.keys.AllCells()
	if err := t.distinct.add(targets, b); err != nil {
		return err
	}
	for i := range b.extras {
		if e := &b.extras[i]; e.tag == partialNote || e.tag.kind(t.plan) == allNumbers {
			t.swelling += 64 * len(e.text)
		}
	}
	inputs := b.inputs
	if t.plan.Positions && b.inOrder && t.keys.Len() == known && t.spills == spills {
		b.inputs = inputs[:len(inputs)-1] // no group has its first row here
	}
	t.update(targets, b)
	b.inputs = inputs
	if t.plan.hasSketch && len(t.notes.pages) > max(t.sketchAt, min(t.arena.Limit/8, firstSketch)) {
		t.sumUpSketches()
	}
	if t.keys.Used()+len(t.notes.pages)+t.sketchMemory() < t.arena.Limit+overshoot && !t.distinct.isFull() {
		return nil
	}
	defer t.Close() // a huge line has taken it far past its limit
	return t.spill(t)
}

// refused gives its hint to an error, if there is one, from asking the system for memory.
func refused(err error) error {
	if err == nil {
		return nil
	}
	return problem.Hint(err, "a smaller -S asks for less")
}

// findGroups returns the group of each row of b. If the table has no room for the batch, it is spilled first.
func (t *Table) findGroups(b *vectors) ([]uint32, error) {
	forKeys := t.arena.Limit - t.extentWith(b).bytes()
	if t.keys.Size() <= forKeys {
		if targets := t.byCode.find(b); targets != nil {
			return targets, nil
		}
	}
	t.keys.Hash(&t.hashed, b.data, b.keys)
	defer t.hashed.Release()
	if t.keys.Len() > 0 && t.keys.SizeWith(&t.hashed) > forKeys {
		used := t.keys.Used() + extent{len(t.notes.tails) * int(unsafe.Sizeof(tail{})), len(t.wides), len(t.notes.pages)}.bytes()
		if err := t.spill(t); err != nil {
			return nil, err
		}
		if 2*used < t.arena.Limit && t.arena.Limit > 1<<20 {
			t.Close() // the input has changed, and the memory is in arrays that it no longer fills
		}
	}
	targets, err := t.keys.Insert(&t.hashed)
	if err == nil {
		t.byCode.learn(b, targets)
	}
	return targets, err
}

// extent is the most that the arrays beside the keys have had to hold.
type extent struct{ lists, wides, notes int }

func (e extent) bytes() int { return e.lists + int(unsafe.Sizeof(decimal.Wide{}))*e.wides + e.notes }

// extentWith returns an extent that has room for what b could add.
func (t *Table) extentWith(b *vectors) extent {
	notes := len(t.notes.pages) + b.textNotes
	for _, e := range b.extras {
		notes += pageHead + len(e.text)
	}
	lists := 0
	if notes > 0 || !t.plan.onlyCells {
		lists = (t.keys.Len() + len(b.keys)) * int(unsafe.Sizeof(tail{})+uintptr(t.plan.picks)*unsafe.Sizeof(picked{}))
	}
	return extent{
		lists: max(t.peak.lists, lists),
		wides: max(t.peak.wides, len(t.wides)+len(b.keys)*len(t.plan.cells)),
		notes: max(t.peak.notes, notes),
	}
}

func (t *Table) clear() {
	t.spills++
	t.keys.Clear()
	t.byCode.edition = 0
	t.distinct.close()
	t.sketchAt, t.sketches, t.arrays, t.swelling = 0, nil, nil, 0
	t.wides = t.wides[:0]
	t.notes.clear()
}

// Close frees the table's memory, and leaves it empty.
func (t *Table) Close() {
	t.keys.Close()
	t.byCode.edition = 0
	t.distinct.close()
	t.arena.Free()
	t.sketches, t.arrays = nil, nil
	t.words, t.wides, t.notes, t.peak, t.lines = nil, nil, notes{}, extent{}, nil
}

// WriteResults empties the table, and writes the encoded results of its groups, in the order in which they came into it.
func (t *Table) WriteResults(w io.Writer) (err error) {
	defer t.clear()
	t.lines = t.lines[:0]
	for first := 0; first < t.keys.Len() && err == nil; {
		numbers := t.numbersFrom(first)
		first += len(numbers)
		t.lines, numbers, err = t.results.encodeSome(t.lines, t, numbers)
		if first -= len(numbers); err == nil && len(t.lines) > 0 && (first == t.keys.Len() || len(t.lines) >= writeSize) {
			_, err = w.Write(t.lines)
			t.lines = t.lines[:0]
		}
	}
	return err
}

// largestState is the size at which a group's notes go on in another state, so that no record is huge.
const largestState = 16 << 10

// EachState empties the table, and gives each key with one or more states, for Runs.AddState, in no set
// order. Both are overwritten after the call.
func (t *Table) EachState(use func(key, state []byte) error) error {
	defer t.clear()
	t.noteSketches()
	var room [4 * slack]byte // a sorter copies a key more quickly if it has capacity to spare
	t.lines = slices.Grow(t.lines[:0], 4*slack)
	for number := range t.keys.Len() {
		key := t.keys.Key(number, (*[slack]byte)(room[:]))
		if len(key) < slack {
			key = room[:len(key)]
		}
		t.lines = t.appendCells(t.lines[:0], t.cells(number))
		for page := range t.notesOf(number) {
			if len(t.lines) > max(largestState, len(key)) {
				if err := use(key, t.lines); err != nil {
					return err
				}
				t.lines = t.appendCells(t.lines[:0], t.blank)
			}
			t.lines = append(t.lines, page...)
		}
		if err := use(key, t.lines); err != nil {
			return err
		}
	}
	return nil
}

// notesOf yields a group's notes, a few at a time, with its different values among them.
func (t *Table) notesOf(number int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for page := range t.notes.of(number) {
			if !yield(page) {
				return
			}
		}
		if t.plan.hasDistinct {
			t.distinct.eachNote(number, yield)
		}
	}
}
