package agg

// A sliding window keeps each of its rows as a group of its own, in a ring. From those it updates the window's group:
//
//   - Sums are exact, so the row that leaves is simply subtracted.
//   - For a minimum, a maximum or a pick it keeps the candidates: the rows that no later row beats. The oldest is the answer.
//   - The numbers for quantiles are kept in order, and the one that leaves is found among them.
//   - Other parts that hold many values are merged anew for each row, which takes time in proportion to the window.

import (
	"fmt"

	"github.com/millrace/millrace/internal/problem"
)

type sliding struct {
	group      *group
	ring       []*group
	sizes      []int // the memory of each row in the ring
	memory     int64
	rows       int     // how many the group has had
	candidates [][]int // for each part, the numbers of those rows, ascending
}

// leastForWindow lies within the memory that a tool may take beside its budget.
const leastForWindow = 16 << 20

func (s *sliding) reset() {
	s.rows = 0
	for i := range s.candidates {
		s.candidates[i] = s.candidates[i][:0]
	}
}

// groupSize is about the memory of a group whose parts hold nothing.
func (p *Plan) groupSize() int { return 500 + 200*len(p.parts) }

// slide takes the next row.
func (g *group) slide(state rowState) error {
	if g.sliding == nil {
		g.sliding = &sliding{group: g, candidates: make([][]int, len(g.parts))}
	}
	s, p := g.sliding, g.plan
	slot := s.rows % p.Window
	if slot == len(s.ring) {
		s.ring, s.sizes = append(s.ring, p.newGroup()), append(s.sizes, 0)
	}
	row := s.ring[slot]
	if s.rows >= p.Window {
		g.leave(row)
	}
	row.reset(nil)
	row.addRow(state)
	s.rows++
	for i, spec := range p.parts {
		switch kind := spec.kind; {
		case kind.isSum():
			g.parts[i].merge(row.parts[i])
		case kind.isExtremum() || kind.isPick():
			s.choose(i)
		case kind == allNumbers && g.parts[i].(*sample).take(row.parts[i].(*sample), false):
		default:
			g.parts[i].reset()
			for n := max(s.rows-p.Window, 0); n < s.rows; n++ {
				g.parts[i].merge(s.partOf(n, i))
			}
		}
	}
	size := max(s.sizes[slot], p.groupSize()+4*(8*len(state.inputs)+len(state.notes)))
	if s.memory, s.sizes[slot] = s.memory+int64(size-s.sizes[slot]), size; s.memory > max(p.GroupLimit, leastForWindow) && len(s.ring) > 2 {
		return problem.Hint(fmt.Errorf("a window of %d rows does not fit in memory", p.Window), "give it a larger -S")
	}
	return nil
}

// leave takes out of a window's group what can be taken out of it. A sample that refuses is made anew.
func (g *group) leave(row *group) {
	for i, part := range g.parts {
		switch kind := g.plan.parts[i].kind; {
		case kind.isSum():
			part.(*total).subtract(row.parts[i].(*total))
		case kind == allNumbers:
			part.(*sample).take(row.parts[i].(*sample), true)
		}
	}
}

func (s *sliding) partOf(row, i int) part { return s.ring[row%s.group.plan.Window].parts[i] }

// choose gives the window's group the best value of one part, now that a row has been added.
func (s *sliding) choose(i int) {
	rows, newest := s.candidates[i], s.partOf(s.rows-1, i).(rival)
	if len(rows) > 0 && rows[0] < s.rows-s.group.plan.Window {
		rows = rows[1:]
	}
	if !newest.isEmpty() {
		for len(rows) > 0 && newest.beats(s.partOf(rows[len(rows)-1], i)) {
			rows = rows[:len(rows)-1]
		}
		rows = append(rows, s.rows-1)
	}
	s.candidates[i] = rows
	if s.group.parts[i].reset(); len(rows) > 0 {
		s.group.parts[i].merge(s.partOf(rows[0], i))
	}
}

// A rival is a part that keeps the best of its values.
type rival interface {
	isEmpty() bool
	// beats reports whether it would take the place of an earlier part of its kind. Neither is empty.
	beats(earlier part) bool
}

func (p *pick) isEmpty() bool { return len(p.value) == 0 }

func (p *pick) beats(earlier part) bool { return p.kind.prefers(p.value, earlier.(*pick).value) }

func (t *total) beats(earlier part) bool {
	other := earlier.(*total)
	if !t.grown && !other.grown {
		return t.small.Cmp(other.small) < 0 == (t.kind == minimum)
	}
	return t.Cmp(t.number(), other.number()) < 0 == (t.kind == minimum)
}
