package agg

// The aggregates previous, next and rank are no part of a group. Each row carries its own value through the window,
// and those are then moved among the rows, a batch at a time. Each row is linked to the one before it in its group, or for
// next to the one after it. Where that lies in another batch, the group has kept its value, which is added to the
// column as one more row. The results are then a selection of the column, so the texts stay where they are.

import (
	"bytes"
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/sys/mem"
)

// A relation is what an aggregate makes of a row's neighbour.
type relation uint8

const (
	unrelated relation = iota
	previousRow
	nextRow
	rankOfRow
)

// A neighbourOutput is one such aggregate.
type neighbourOutput struct {
	relation relation
	column   int
}

// looksAhead reports whether some result is of the next row.
func (p *Plan) looksAhead() bool {
	return slices.ContainsFunc(p.neighbours, func(o neighbourOutput) bool { return o.relation == nextRow })
}

// addTexts adds the values of a column in the first n of some rows, with their types. A missing one is empty.
func (r *reader) addTexts(to *batch.Builder, at int, rows []uint32, n int) {
	p, c, column := r.plan, &r.plan.columns[at], &r.column
	if r.width >= 0 || !c.implicit || !p.Total {
		r.in.Column(column, p.locate(c, r.width)-1, rows)
	} else { // the rows that are bare numbers have them in another field
		var texts batch.Builder
		for line := range n {
			texts.Add(append(texts.Data, r.field(line, p.locate(c, r.widthOf(line)))...))
		}
		*column = texts.Done()
	}
	column.Spans = column.Spans[:n]
	to.Types = mem.Stretch(to.Types, n)[:len(to.Types)+n]
	types := to.Types[len(to.Types)-n:]
	clear(types)
	for line := 0; p.Typed && line < n; line++ {
		types[line] = column.TypeAt(line)
	}
	for line := 0; !r.whole && line < n; line++ {
		if r.values[at][line] != decimal.None {
			continue
		}
		// It may only be too long for a Small.
		if text := column.At(line); !c.numeric || r.isApart(line) || p.isMissing(text) || decimal.IsMissing(text) {
			column.Spans[line], types[line] = batch.Span{}, batch.Missing
		}
	}
	to.AddAll(column)
}

// links lead from each row of a batch to its neighbour on one side.
type links struct {
	to     []uint32 // a row or, from the number of rows on, one of open; after those, none
	open   []uint32 // the groups that go on outside the batch
	last   []uint32 // for each of those, the row to which no other leads
	latest []uint32 // for each key of a Scatter, 0 between calls
}

// ofRuns links grouped rows, as the one group 0.
func (l *links) ofRuns(starts []uint32, backwards bool) {
	n := uint32(len(starts))
	l.to, l.open, l.last = extended(l.to[:0], len(starts)), append(l.open[:0], 0), append(l.last[:0], n-1)
	for i := uint32(1); i < n; i++ {
		from, to := i, i-1
		if backwards {
			from, to = to, from
		}
		if starts[i] != 0 {
			to = n + 1
		}
		l.to[from] = to
	}
	if backwards {
		l.to[n-1] = n
	} else {
		l.to[0] = n + starts[0]
	}
}

// ofKeys links rows whose groups are below the given number.
func (l *links) ofKeys(groups []uint32, keys int, backwards bool) {
	n := len(groups)
	l.latest = append(l.latest, make([]uint32, max(keys-len(l.latest), 0))...)
	to, open, latest := extended(l.to[:0], n), l.open[:0], l.latest
	i, step := 0, 1
	if backwards {
		i, step = n-1, -1
	}
	for ; uint(i) < uint(n); i += step {
		group := groups[i]
		if to[i] = latest[group] - 1; latest[group] == 0 {
			to[i], open = uint32(n+len(open)), append(open, group)
		}
		latest[group] = uint32(i + 1)
	}
	l.to, l.open, l.last = to, open, extended(l.last[:0], len(open))
	for i, group := range open {
		l.last[i], latest[group] = latest[group]-1, 0
	}
}

// An edge is what a group keeps of its row that is nearest to the batches to come.
type edge struct {
	text    []byte
	t       batch.Type
	spilled spill.Extent // where the text is instead, if memory is full
	rankedRow
}

// A rankedRow is a row's number in its group, and its rank. The zero value is no row.
type rankedRow struct{ number, rank int64 }

const (
	// shortEdge is the size up to which a text is always kept in memory.
	shortEdge = 128
	// edgeSize is the most memory for an edge with such a text, in a slice that grows.
	edgeSize = 2*shortEdge + 160
)

// neighbours gives the results of those aggregates.
type neighbours struct {
	plan *Plan
	links
	edges [][]edge // for each of the plan's neighbours, and each group
	room  int64    // the memory that is left for long texts
	file  *spill.File

	arithmetic
	ranked  []rankedRow
	ranks   []decimal.Small
	scratch batch.Column
}

func (p *Plan) newNeighbours(memory int64) *neighbours {
	n := &neighbours{plan: p, edges: make([][]edge, len(p.neighbours)), room: memory, file: spill.New(p.Spill)}
	n.point = p.point
	return n
}

// move turns the values of some linked rows into results: those of next if the links lead backwards, and else the others.
// The groups are below the given number.
func (n *neighbours) move(rows *carried, groups int, backwards bool) error {
	for i, o := range n.plan.neighbours {
		if (o.relation == nextRow) != backwards {
			continue
		}
		column, edges := &rows.columns[n.plan.Pieces+i], n.edgesOf(i, groups)
		for _, group := range n.open {
			if err := n.addEdge(column, &edges[group]); err != nil {
				return err
			}
		}
		column.Spans, column.Types = append(column.Spans, batch.Span{}), append(column.Types, batch.Missing)
		if o.relation == rankOfRow {
			n.rank(new(column.Done()), edges)
		}
		for k, group := range n.open {
			if err := n.keep(&edges[group], &column.Column, int(n.last[k])); err != nil {
				return err
			}
		}
		if o.relation == rankOfRow {
			resetColumn(column)
			column.Data, column.Spans = decimal.AppendColumn(column.Data, column.Spans, n.ranks, decimal.Plain)
			continue
		}
		n.scratch.Take(&column.Column, n.to)
		n.scratch, column.Column = batch.Column{Spans: column.Spans, Types: column.Types}, n.scratch
	}
	return nil
}

func (n *neighbours) edgesOf(output, groups int) []edge {
	n.edges[output] = append(n.edges[output], make([]edge, max(groups-len(n.edges[output]), 0))...)
	return n.edges[output]
}

// lookAhead is move for the results of next in grouped rows, given those that follow them, if any.
func (n *neighbours) lookAhead(rows, later *carried) error {
	for i, o := range n.plan.neighbours {
		if o.relation != nextRow {
			continue
		}
		e := &n.edgesOf(i, 1)[0]
		if e.text, e.spilled = e.text[:0], (spill.Extent{}); later.len() > 0 && later.groups[0] == 0 {
			if err := n.keep(e, &later.columns[n.plan.Pieces+i].Column, 0); err != nil {
				return err
			}
		}
	}
	n.ofRuns(rows.groups, true)
	n.last[0] = uint32(rows.len() + 1) // nothing is to be kept
	return n.move(rows, 1, true)
}

func (n *neighbours) addEdge(to *batch.Builder, e *edge) (err error) {
	if e.spilled.Size == 0 {
		to.Add(appendShort(to.Data, e.text))
	} else {
		var text []byte
		text, err = n.file.Reader(e.spilled).Next()
		if len(text) > largestPooled {
			to.Data = mem.Move(to.Data, to.Data, len(to.Data)+len(text)+hugeText)
		}
		to.Add(append(to.Data, text...))
		if len(text) >= hugeText {
			mem.Discard(text)
			n.file.Release(e.spilled)
		}
	}
	t := e.t
	if span := to.Spans[len(to.Spans)-1]; span.Start == span.End {
		t = batch.Missing
	}
	to.Types = append(to.Types, t)
	return err
}

// keep gives an edge the value of a row.
func (n *neighbours) keep(e *edge, from *batch.Column, row int) (err error) {
	text := from.At(row)
	e.t, e.spilled = from.Types[row], spill.Extent{}
	if len(text) <= max(cap(e.text), shortEdge) {
		e.text = append(e.text[:0], text...)
		return nil
	}
	if n.room -= int64(len(text)) - int64(cap(e.text)); n.room >= 0 {
		e.text = bytes.Clone(text)
		return nil
	}
	frame := n.file.Frame(nil, text)
	defer mem.Discard(frame)
	n.room += int64(len(text)) - int64(cap(e.text))
	e.spilled, err = n.file.Append(frame)
	return err
}

// rank sets the ranks of the linked rows, whose values must have batch.Slack.
func (n *neighbours) rank(values *batch.Column, edges []edge) {
	ranked, ranks := extended(n.ranked[:0], len(n.to)), extended(n.ranks[:0], len(n.to))
	for _, group := range n.open {
		ranked = append(ranked, edges[group].rankedRow)
	}
	ranked = append(ranked, rankedRow{})
	for row, earlier := range n.to {
		own := ranked[earlier]
		own.number++
		if x, y := values.At(row), values.At(int(earlier)); own.number == 1 || string(x) != string(y) && !n.sameNumber(x, y) {
			own.rank = own.number
		}
		ranked[row], ranks[row] = own, decimal.Whole(own.rank)
	}
	for k, group := range n.open {
		edges[group].rankedRow = ranked[n.last[k]]
	}
	n.ranked, n.ranks = ranked, ranks
}

// sameNumber reports whether two values are numbers, and equal.
func (a *arithmetic) sameNumber(x, y []byte) bool {
	if s, t := decimal.ParsePlain(x, a.point), decimal.ParsePlain(y, a.point); s != decimal.None && t != decimal.None {
		return s.Cmp(t) == 0
	}
	first, err := decimal.Parse(x, a.point, decimal.MaxDigits)
	if err != nil {
		return false
	}
	second, err := decimal.Parse(y, a.point, decimal.MaxDigits)
	return err == nil && a.Cmp(a.SetLiteral(&a.x, &first), a.SetLiteral(&a.y, &second)) == 0
}
