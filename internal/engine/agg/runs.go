package agg

import (
	"bytes"
	"cmp"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/scan"
)

// Runs reduces runs of adjacent rows with equal keys, one Segment at a time.
type Runs struct {
	// Trace asks for what a check of the grouping needs, in each Segment.
	Trace bool
	// Stop, if set, ends the input before one group of the segment, counted from 0. It gets that group's key and
	// first row, and returns the error.
	Stop   func(key []byte, b batch.Batch, row int) error
	StopAt int
	// Payload serves a window. It is not called if there are no pieces.
	Payload Payload

	reader
	store   store
	segment *Segment
	results *results
	states  states
	runList

	lines []uint32 // 0, 1, 2 and so on
}

// NewRuns returns a Runs for one goroutine.
func (p *Plan) NewRuns() *Runs {
	return &Runs{reader: p.newReader(), store: p.newStore(), states: p.newStates(), results: p.newResults()}
}

// Begin empties s, and makes it the segment that input is added to, until End.
func (r *Runs) Begin(s *Segment) {
	s.reset(r.plan)
	r.segment = s
}

// Add adds a batch. After an error for one of its rows, the segment holds the rows before that.
func (r *Runs) Add(b batch.Batch, reject Reject) error { return r.read(b, reject, r.addVectors) }

func (r *Runs) addVectors() error {
	s := r.segment
	r.findRuns(&r.vectors)
	var stop error
	if left := r.StopAt - s.Groups; r.Stop != nil && left < len(r.starts) {
		first := int(r.starts[left])
		if stop = r.Stop(r.key(first), r.in, r.rowOf(first)); first == 0 {
			return stop
		}
		r.truncate(first)
		r.starts, r.heads, r.targets = r.starts[:left], r.heads[:left], r.targets[:first]
	}
	if r.Trace && len(r.heads) > 0 {
		if s.Groups > 0 {
			s.trend &= trendBetween(s.open().key, textOf(r.data, r.heads[0]))
		}
		keys, trend := traceRuns(s.Keys, r.data, r.heads)
		s.Keys, s.trend = keys, s.trend&trend
	}
	if r.plan.Mode == Reduce {
		return cmp.Or(r.reduce(&r.vectors), stop)
	}
	for i, head := range r.heads { // a window's segment needs only the keys at its ends
		if s.Groups++; s.Groups == 1 || i == len(r.heads)-1 {
			s.open().setKey(textOf(r.data, head))
		}
	}
	held := s.rows.len()
	err := r.addRows(s.rows)
	for _, line := range r.starts {
		if added := s.rows.groups[held:]; int(line) < len(added) {
			added[line] = 1
		}
	}
	return cmp.Or(err, stop)
}

func (r *Runs) findRuns(b *vectors) {
	r.find(b, r.segment.Groups > 0 && bytes.Equal(r.segment.open().key, b.key(0)))
}

// A runList is the runs of equal keys in a batch.
type runList struct {
	targets []uint32    // for each line, its run; run 0 continues one of an earlier batch
	starts  []uint32    // for each run from 1 on, its first line
	heads   []scan.Span // and its key
	sums    []decimal.Small
}

func (r *runList) find(b *vectors, continues bool) {
	keys := b.keys
	r.targets, r.starts = extended(r.targets[:0], len(keys)), extended(r.starts[:0], len(keys))
	r.starts[0], r.targets[0] = 0, bit(!continues)
	if b.plan.Total || areOneSpan(keys) {
		r.starts = r.starts[:r.targets[0]]
		fill(r.targets, r.targets[0])
	} else {
		r.starts = r.starts[:numberRuns(r.targets, r.starts, b.data, keys)]
	}
	heads := extended(r.heads[:0], len(r.starts))
	for i, line := range r.starts {
		heads[i] = keys[line]
	}
	r.heads = heads
}

// areOneSpan reports whether all keys are the very same bytes, as those of a folder's name are.
func areOneSpan(keys []scan.Span) bool {
	last := len(keys) - 1
	return keys[0] == keys[last] && bytes.Equal(bytesOf(keys[:last]), bytesOf(keys[1:]))
}

// fold makes a group of each run. A sum is the difference of two running totals, so that no row waits for the cell
// that the row before it has stored.
func (r *runList) fold(s *store, b *vectors) {
	s.reset(len(r.heads) + 1)
	r.sums = extended(r.sums[:0], len(r.targets)+1)
	done := 0
	for ; done < len(b.inputs) && s.plan.lanes[done] == 0; done++ {
		scale, fits := decimal.RunningTotals(r.sums, b.inputs[done][:len(r.targets)])
		if !fits {
			break
		}
		sumRuns(s.words[done:], s.stride, r.sums, r.starts, scale)
	}
	s.updateFrom(done, r.targets, b)
}

//go:noinline
func sumRuns(cells []decimal.Small, stride int, totals []decimal.Small, starts []uint32, scale decimal.Small) {
	var before decimal.Small
	for run, start := range starts {
		cells[run*stride], before = totals[start]-before|scale, totals[start]
	}
	cells[len(starts)*stride] = totals[len(totals)-1] - before | scale
}

// numberRunsPortable gives each key but the first the number of its run, and lists where each run after run 0
// starts. It returns the last number. Data must have runSlack bytes of capacity after the start of each key.
func numberRunsPortable(targets, starts []uint32, data []byte, keys []scan.Span) uint32 {
	runs := targets[0]
	keytable.MarkChanges(targets, data, keys)
	targets[0] = runs
	for i := 1; i < len(targets); i++ {
		starts[runs] = uint32(i)
		runs += targets[i]
		targets[i] = runs
	}
	return runs
}

// runSlack is how many bytes of two keys are compared at once.
const runSlack = 32

func bit(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}

// reduce folds b into the store, with a group for each run, and those into the segment.
func (r *Runs) reduce(b *vectors) error {
	s, heads := r.segment, r.heads
	r.fold(&r.store, b)
	defer r.store.shrink()
	if r.targets[0] == 0 {
		if err := r.extend(0); err != nil {
			return err
		}
	}
	if len(heads) == 0 {
		return nil
	}
	if s.Groups > 1 {
		if err := r.results.add(s.last, s.last.key); err != nil {
			return err
		}
	}
	begin := func(number int) error {
		s.Groups++
		s.open().reset(textOf(b.data, heads[number-1]))
		return r.extend(number)
	}
	first := 1
	if s.Groups == 0 && len(heads) > 1 {
		if err := begin(first); err != nil {
			return err
		}
		first++
	}
	return cmp.Or(r.addInner(b.data, heads[first-1:len(heads)-1], first), begin(len(heads)))
}

func (r *Runs) extend(number int) error {
	g := r.segment.open()
	r.store.load(g, number)
	return g.checkSize()
}

// addInner encodes the groups of the store that have the numbers from first on, and the given keys.
func (r *Runs) addInner(data []byte, heads []scan.Span, first int) (err error) {
	s := r.segment
	s.Groups += len(heads)
	for done := 0; done < len(heads) && err == nil; {
		key, isFull, inBulk := textOf(data, heads[done]), len(s.inner) >= largestInner, r.store.isOnlyCells()
		switch {
		case r.results.full() || (isFull || inBulk) && r.results.len() > 0:
			s.inner, err = r.results.encode(s.inner)
		case isFull:
			s.putOff(&r.store, first+done, key)
			done++
		case inBulk:
			some := heads[done:min(done+resultRows, len(heads))]
			s.inner, err = r.results.encodeRuns(s.inner, &r.store, first+done, data, some)
			done += len(some)
		default:
			err = r.results.addStored(&r.store, first+done, key)
			done++
		}
	}
	return err
}

// End brings the segment up to date with all that was added.
func (r *Runs) End() error {
	err := r.states.flush(r.reduceStates)
	var failure error
	r.segment.inner, failure = r.results.encode(r.segment.inner)
	return cmp.Or(err, failure)
}

// AddState adds a key and state from Table.EachState.
func (r *Runs) AddState(key, state []byte) error {
	return r.states.add(key, state, r.reduceStates)
}

func (r *Runs) reduceStates(b *vectors) error {
	r.findRuns(b)
	return r.reduce(b)
}
