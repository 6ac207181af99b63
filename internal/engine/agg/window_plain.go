package agg

// Running results must be worked out in order, on one core, which so sets the pace of all. As a rule rows are plain: each
// adds only a Small to each of some totals and quantiles. Those rows stay in columns, and the window runs through
// one column at a time, with its total in a register. At a number that does not fit, it makes the group a whole one, and gives it records.

import (
	"encoding/binary"
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
)

// planPlain lists the columns of plain rows, if the plan can have such: its cells, and then the numbers for each quantile.
// The results of those rows have a cell for each column.
func (p *Plan) planPlain() {
	isSlid := func(s partSpec) bool { return s.kind.isSum() || s.kind == allNumbers }
	slides := p.Window > 0 && p.Window <= leastForWindow/2/p.groupSize() && !slices.ContainsFunc(p.parts, func(s partSpec) bool { return !isSlid(s) })
	if p.Mode != Running || !slides && (p.Window > 0 || !p.onlyCells) {
		return
	}
	p.plainParts = slices.Clone(p.cells)
	for i := range p.given {
		if o := &p.given[i]; o.share != nil {
			o.quick, o.cells[0], p.plainParts = totalsOf, len(p.plainParts), append(p.plainParts, o.parts[0])
		}
	}
}

// plainRows are the rows of a segment that need no records.
type plainRows struct {
	starts   []bool            // whether each starts a group
	columns  [][]decimal.Small // for each of the plan's plainParts
	payloads batch.Builder     // empty if rows have none
}

func (p *plainRows) reset() {
	p.starts = p.starts[:0]
	p.payloads.Reset()
	for i := range p.columns {
		p.columns[i] = p.columns[i][:0]
	}
}

func (r *Runs) arePlain() bool {
	text, isText := r.in.(batch.Text)
	return r.plan.plainParts != nil && r.isOnlyInputs() && (r.Payload == nil || isText && len(text.Bytes()) < hugeText)
}

// addPlain adds the lines of the vectors, up to one whose payload fails.
func (r *Runs) addPlain(to *plainRows) (err error) {
	p, n, held := r.plan, len(r.keys), len(to.starts)
	for line := 0; r.Payload != nil && line < n; line++ {
		var data []byte
		if data, err = r.Payload(to.payloads.Data, r.in, r.rowOf(line)); err != nil {
			n = line
			break
		}
		to.payloads.Add(data)
	}
	to.starts = append(to.starts, make([]bool, len(r.keys))...)
	for _, line := range r.starts {
		to.starts[held+int(line)] = true
	}
	to.starts, to.columns = to.starts[:held+n], extended(to.columns[:0], len(p.plainParts))
	for i, part := range p.plainParts {
		if i < len(p.cells) {
			to.columns[i] = append(to.columns[i], r.inputs[i][:n]...)
		} else {
			to.columns[i] = append(to.columns[i], r.values[p.parts[part].column][:n]...)
		}
	}
	return err
}

// plainWindow is what a sliding window remembers of a group whose rows have all been plain.
type plainWindow struct {
	recent int // how many rows each lane holds; all that the group has had, or at least a window of them
	lanes  []plainLane
	state  []byte
}

// A plainLane follows one column.
type plainLane struct {
	inputs []decimal.Small
	sortedNumbers
}

func (w *plainWindow) forget() {
	for i := range w.lanes {
		w.lanes[i].numbers = w.lanes[i].numbers[:0]
	}
	w.recent = 0
}

// addPlain gives the results of some plain rows.
func (w *window) addPlain(rows *plainRows) (err error) {
	for at, n := 0, 0; at < len(rows.starts) && err == nil; at += n {
		if rows.starts[at] {
			if err := w.endGroup(); err != nil {
				return err
			}
		}
		fit := false
		if n = 0; w.linked(w.cells) == nil {
			n, fit = w.run(rows, at, min(at+resultRows, len(rows.starts)))
			addPayloads(&w.encoders.current.lead, &rows.payloads, at, n)
		}
		if fit {
			err = w.encoders.sendIfFull()
			continue
		}
		if n > 0 && rows.starts[at+n] {
			continue
		}
		var payload []byte
		if len(rows.payloads.Spans) > 0 {
			payload = rows.payloads.At(at + n)
		}
		err = w.step(w.cells, payload, w.stateOf(func(lane int) decimal.Small { return rows.columns[lane][at+n] }))
		n++
	}
	return err
}

// run adds to the current results the cells for some rows, as far as they fit, and returns how many it did. If they do
// not, some lanes may have gone further, so the next row must go to a whole group.
func (w *window) run(rows *plainRows, first, end int) (n int, fit bool) {
	p, r, width := w.plan, w.encoders.current, len(w.lanes)
	held, starts := len(r.cells), rows.starts[first:end]
	if p.Window > 0 { // it takes one group at a time
		if next := slices.Index(starts[1:], true); next >= 0 {
			starts = starts[:next+1]
		}
	}
	n, r.cells = len(starts), extended(r.cells, len(starts)*width)
	for i := range w.lanes {
		lane, inputs, results := &w.lanes[i], rows.columns[i][first:first+n], r.cells[held+i:]
		if p.Window == 0 {
			n = w.runCell(results, inputs, starts, i)
		} else if lane.inputs = append(lane.inputs[:w.recent], inputs...); i < len(p.cells) {
			n = slideSum(results, width, lane.inputs, w.recent, p.Window, w.cells[i])
		} else {
			n = lane.slide(results, width, lane.inputs, w.recent, p.Window, p.shareOf(i))
		}
	}
	if r.cells = r.cells[:held+n*width]; n > 0 {
		copy(w.cells[:len(w.blank)], r.cells[len(r.cells)-width:])
	}
	if p.Window > 0 {
		w.keepRecent(n)
	}
	return n, n == len(starts)
}

// keepRecent counts the rows that all lanes have taken.
func (w *window) keepRecent(taken int) {
	w.recent += taken
	for i := range w.lanes {
		lane := &w.lanes[i]
		lane.inputs = lane.inputs[:w.recent]
		if old := w.recent - w.plan.Window; old > w.plan.Window {
			lane.inputs = append(lane.inputs[:0], lane.inputs[old:]...)
		}
	}
	w.recent = len(w.lanes[0].inputs)
}

func (p *Plan) shareOf(lane int) decimal.Small {
	return p.given[slices.IndexFunc(p.given, func(o output) bool { return o.share != nil && o.cells[0] == lane })].smallShare
}

// replay makes a whole group of the recent rows.
func (w *window) replay() (err error) {
	rows := w.recent
	w.recent = 0
	copy(w.cells, w.blank)
	w.state = nil // the row that is being added may lie there
	for row := max(rows-w.plan.Window, 0); row < rows && err == nil; row++ {
		_, err = w.fold(w.cells, w.stateOf(func(lane int) decimal.Small { return w.lanes[lane].inputs[row] }))
	}
	return err
}

// stateOf returns a plain row as a record has it, until the next call.
func (w *window) stateOf(input func(lane int) decimal.Small) []byte {
	p := w.plan
	w.state = w.state[:0]
	for i, part := range p.plainParts {
		if i >= len(p.cells) {
			if input(i) == decimal.None || slices.Contains(p.plainParts[:i], part) {
				continue
			}
			w.state = appendNoteHead(w.state, smallNote.of(part), 8)
		}
		w.state = binary.LittleEndian.AppendUint64(w.state, uint64(input(i)))
	}
	return w.state
}

// runCell sets the totals of one cell after each of some rows. It returns how many of those fit.
func (w *window) runCell(totals, inputs []decimal.Small, starts []bool, cell int) int {
	width, lane, total := len(w.blank), w.plan.lanes[cell], w.cells[cell]
	for i := 0; i < len(inputs); i++ {
		if lane == 0 {
			if i, total = runSum(totals, width, inputs, starts, i, total); i == len(inputs) {
				break
			}
		}
		if starts[i] {
			total = w.blank[cell]
		}
		var fits bool
		if total, fits = lane.fold(total, inputs[i]); !fits {
			return i
		}
		totals[i*width] = total
	}
	return len(inputs)
}

// runSum is the loop of runCell from row i on, while a sum keeps its group and its scale.
//
//go:noinline
func runSum(totals []decimal.Small, width int, inputs []decimal.Small, starts []bool, i int, total decimal.Small) (int, decimal.Small) {
	for starts = starts[:len(inputs)]; i < len(inputs) && !starts[i]; i++ {
		sum, fits := total.AddAlike(inputs[i])
		if !fits {
			break
		}
		totals[i*width], total = sum, sum
	}
	return i, total
}

// slideSum sets the totals of a window that ends at each of the inputs from first on. It returns how many of those fit.
func slideSum(totals []decimal.Small, width int, inputs []decimal.Small, first, window int, total decimal.Small) int {
	for i := first; i < len(inputs); i++ {
		leaving := total & decimal.None // 0, at its scale
		if i >= window && inputs[i-window] != decimal.None {
			leaving = inputs[i-window]
		}
		sum, fits := total.AddAlike(inputs[i])
		rest := sum - leaving&^decimal.None
		if !fits || !sum.Alike(leaving) || (sum^leaving)&(sum^rest) < 0 {
			if sum, fits = total.Add(inputs[i]); fits {
				rest, fits = sum.Sub(leaving)
			}
			if !fits {
				return i - first
			}
		}
		totals[(i-first)*width], total = rest, rest
	}
	return len(inputs) - first
}

// addPayloads adds n of them to a column, by one copy.
func addPayloads(to, from *batch.Builder, first, n int) {
	held := len(to.Spans)
	if to.Spans = extended(to.Spans, n); len(from.Spans) == 0 || n == 0 {
		clear(to.Spans[held:])
		return
	}
	spans := from.Spans[first : first+n]
	shift := len(to.Data) - spans[0].Start
	to.Data = append(to.Data, from.Data[spans[0].Start:spans[n-1].End]...)
	for i, added := 0, to.Spans[held:]; i < len(added); i++ {
		added[i] = batch.Span{Start: spans[i].Start + shift, End: spans[i].End + shift}
	}
}
