package expr

import (
	"slices"
	"sync"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/scan"
)

// windowSize is the most rows that are computed at once. Their vectors fit the processor's nearest cache,
// and a row's number is a uint8, which indexes them with no check.
const windowSize = len(decimal.Vector{})

// allRows is the selection of a whole window.
var allRows = func() (rows [windowSize]uint8) {
	for r := range rows {
		rows[r] = uint8(r)
	}
	return rows
}()

// isWhole reports whether some rows, which ascend, are all those from 0 on.
func isWhole(rows []uint8) bool { return len(rows) > 0 && int(rows[len(rows)-1]) == len(rows)-1 }

// isDense reports whether there are so many rows that copying a whole vector is quicker than picking them out.
func isDense(rows []uint8) bool { return len(rows) > windowSize/4 }

// A Machine runs a Program, for one goroutine at a time.
type Machine struct {
	// RowLength, if set, returns the length of a row of the input. A long one may have larger results.
	RowLength func(r int) int

	opts   *Options
	turn   *sync.Mutex // the Program's
	first  *stage
	in     Input
	emit   func(*Result) error
	result Result
	calc   decimal.RatioCalc

	decoded   []byte // room for a text of JSON
	largeRows int    // how many budgets need the turn
	lastID    uint64 // of an ancestor
}

// A stage is a run of steps that see the same rows. The first stage has the input's rows, and each
// --explode starts another, which has a row for each item.
type stage struct {
	*Machine
	steps        []step
	parent, next *stage
	list         *node[*lists] // the parent's, whose items are this stage's rows
	heads        map[*node[*texts]]*node[*heads]
	moments      map[*node[*truths]]*momentTest

	// The window.
	window  uint64             // changes with each, so that nodes know that their vectors are stale
	size    int                // how many rows it has
	limit   int                // how many the next may have
	origin  [windowSize]uint32 // the row of the input that each comes from
	above   [windowSize]uint8  // the parent's row that each comes from
	item    [windowSize]int    // the item of list that each stands for
	kept    [windowSize]uint8  // room for the selection
	running *source            // the step at work

	faults [windowSize]*Fault
	faulty bool

	*budget              // the one that is being spent: the window's, or an ancestor's
	own       budget     // the window's
	ancestors []ancestor // one for each earlier stage

	wide      []*decimal.Ratio // what the links in number vectors lead to
	wideFixed int              // how many of those are constants
	wideUsed  int
	operands  [2]decimal.Ratio
}

// A step returns the rows that it keeps, and may overwrite those it was given.
type step struct {
	src *source
	run func(rows []uint8) []uint8
}

// Run takes the rows of in through the steps, and calls emit with those that are left, in order and up to
// 256 at a time. It stops at the first error of emit or of in.Fault.
func (m *Machine) Run(in Input, emit func(*Result) error) error {
	m.in, m.emit = in, emit
	s := m.first
	defer m.forgetAncestors()
	for start, total := 0, in.Len(); start < total; {
		s.size = min(s.limit, total-start)
		scan.FillRange(s.origin[:s.size], uint32(start))
		done, err := s.runWindow()
		if err != nil {
			return err
		}
		start += done
	}
	return nil
}

func (m *Machine) forgetAncestors() {
	for s := m.first.next; s != nil; s = s.next {
		for level := range s.ancestors {
			s.ancestors[level].become(m, 0)
		}
	}
}

// runWindow returns how many rows it has dealt with: all of the window's, or none if they were too many.
func (s *stage) runWindow() (done int, err error) {
	s.window++
	s.clearFaults()
	s.spent, s.crowded, s.wideUsed = 0, false, s.wideFixed
	defer s.own.close(s.Machine)
	s.kept = allRows
	rows := s.kept[:s.size]
	for i := 0; i < len(s.steps) && len(rows) > 0; i++ {
		s.running = s.steps[i].src
		rows = s.steps[i].run(rows)
		if s.crowded {
			s.limit = max(s.size/4, 1)
			return 0, nil
		}
		if s.faulty {
			rows = slices.DeleteFunc(rows, func(r uint8) bool { return s.faults[r] != nil })
		}
	}
	if s.spent < windowBudget/4 {
		s.limit = min(2*s.limit, windowSize)
	}
	s.running = nil
	return s.size, s.pass(rows)
}

// pass hands on the good rows and reports the bad ones, all in the order of the input, so that a caller that
// has had enough rows never hears of a fault below them.
func (s *stage) pass(rows []uint8) (err error) {
	for r := 0; s.faulty && r < s.size && err == nil; r++ {
		if s.faults[r] == nil {
			continue
		}
		above, _ := slices.BinarySearch(rows, uint8(r))
		if err, rows = s.passGood(rows[:above]), rows[above:]; err == nil {
			err = s.in.Fault(int(s.origin[r]), s.faults[r])
		}
	}
	if err != nil {
		return err
	}
	return s.passGood(rows)
}

func (s *stage) passGood(rows []uint8) error {
	switch {
	case len(rows) == 0:
		return nil
	case s.next != nil:
		return s.next.explode(rows)
	default:
		return s.emit(s.result.load(s, rows))
	}
}

// explode runs the stage on the items that the parent's rows have in their lists.
func (s *stage) explode(rows []uint8) error {
	isLong := func(r uint8) bool { return len(s.list.out.at(r)) >= longList }
	for len(rows) > 0 {
		n, id := slices.IndexFunc(rows, isLong), uint64(0)
		switch n {
		case -1:
			n = len(rows)
		case 0:
			s.lastID++
			n, id = 1, s.lastID
		}
		s.share(id)
		if err := s.runItems(rows[:n]); err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}

func (s *stage) runItems(rows []uint8) error {
	list := s.list.out
	for passed := 0; len(rows) > 0; { // how many items of rows[0] are done
		s.size = 0
		next, skip := 0, passed
		for next < len(rows) && s.size < s.limit {
			r := rows[next]
			item := list.of[r].Start + skip
			if item == list.of[r].End {
				next, skip = next+1, 0
				continue
			}
			s.above[s.size], s.item[s.size], s.origin[s.size] = r, item, s.parent.origin[r]
			s.size, skip = s.size+1, skip+1
		}
		done, err := s.runWindow()
		if err != nil {
			return err
		}
		if done == s.size {
			rows, passed = rows[next:], skip
		}
	}
	return nil
}

// fail makes a row bad. Only its first fault counts.
func (s *stage) fail(r uint8, fault Fault) {
	if s.faults[r] == nil {
		kept := fault
		kept.step, kept.point = s.running, s.opts.Point
		s.faults[r], s.faulty = &kept, true
	}
}

func (s *stage) clearFaults() {
	if s.faulty {
		clear(s.faults[:])
	}
	s.faulty = false
}

// A Result is some of the rows that the steps kept. It is valid until emit returns.
type Result struct {
	// Rows has the input's row for each. They ascend, and repeat after an --explode.
	Rows []uint32

	rows    []uint8
	columns []resultColumn
	rooms   []resultRoom // for each
}

type resultColumn struct {
	shown   *node[*texts]
	reading *node[*numbers]
}

// A resultRoom is where the values of a column are handed over, with no gaps.
type resultRoom struct {
	spans   [windowSize]batch.Span
	types   [windowSize]batch.Type
	numbers decimal.Vector
}

func (res *Result) load(s *stage, rows []uint8) *Result {
	res.rows, res.Rows = rows, res.Rows[:len(rows)]
	take(res.Rows, &s.origin, rows)
	return res
}

// Keep leaves only some of the rows, given by their places, which ascend.
func (res *Result) Keep(places []uint32) {
	for k, at := range places {
		res.rows[k], res.Rows[k] = res.rows[at], res.Rows[at]
	}
	res.rows, res.Rows = res.rows[:len(places)], res.Rows[:len(places)]
}

// Column returns one of the Program's Columns as text.
func (res *Result) Column(column int) batch.Column {
	c, in := &res.rooms[column], res.columns[column].shown.eval(res.rows)
	take(c.spans[:], &in.spans, res.rows)
	take(c.types[:], &in.types, res.rows)
	return batch.Column{Data: in.data, Spans: c.spans[:len(res.rows)], Types: c.types[:len(res.rows)]}
}

// Numbers returns one of the Program's Columns as numbers, with decimal.None where it is missing. A computed
// number is never printed for this. Unless all is true, some are a decimal.Link, which stands for a
// text that is no number or a number that is too long: Column has those.
func (res *Result) Numbers(column int) (values []decimal.Small, all bool) {
	c, in := &res.rooms[column], res.columns[column].reading.eval(res.rows)
	values = c.numbers[:len(res.rows)]
	take(values, (*[windowSize]decimal.Small)(&in.Vector), res.rows)
	return values, decimal.AreNumbers(values) || !slices.ContainsFunc(values, func(x decimal.Small) bool { return x != decimal.None && !x.IsNumber() })
}
