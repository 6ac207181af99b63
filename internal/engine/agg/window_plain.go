package agg

// Running results must be worked out in order, on one core, which so sets the pace of all. As a rule rows are plain: each
// adds only a Small to each of some totals and quantiles. The window runs through those one column at a time,
// with its total in a register. A sum that outgrows its cell, as one of doubles soon does, goes on as a Wide.
// At any other number that does not fit, the window makes the group a whole one, and gives it a row at a time.

import (
	"encoding/binary"
	"slices"

	"github.com/millrace/millrace/internal/decimal"
)

// planPlain lists the columns of plain rows, if the plan can have such: its cells, and then the numbers for each quantile.
// The results of those rows have a cell for each column.
func (p *Plan) planPlain() {
	isSlid := func(s partSpec) bool { return s.kind.isSum() || s.kind == allNumbers }
	slides := p.Window > 0 && p.Window <= leastForWindow/2/p.groupSize() && !slices.ContainsFunc(p.parts, func(s partSpec) bool { return !isSlid(s) })
	if p.hasPlainRows = p.Mode != Reduce && (slides || p.Window == 0 && p.onlyCells); !p.hasPlainRows {
		return
	}
	p.plainParts = slices.Clone(p.cells)
	for i := range p.given {
		if o := &p.given[i]; o.share != nil {
			o.quick, o.cells[0], p.plainParts = totalsOf, len(p.plainParts), append(p.plainParts, o.parts[0])
		}
	}
}

// plainWindow is what a window remembers of a group whose rows have all been plain.
type plainWindow struct {
	recent  int               // how many rows it holds; all that the group has had, or at least a window of them
	recents [][]decimal.Small // for each column, the inputs of those
	sorted  []sortedNumbers
	wides   map[int]decimal.Wide // the sums that stand in place of some cells, which are then 0
}

func (w *plainWindow) forget() {
	for i := range w.sorted {
		w.sorted[i].numbers = w.sorted[i].numbers[:0]
	}
	w.recent = 0
	if len(w.wides) > 0 {
		clear(w.wides)
	}
}

// run adds to the current results the cells for some rows, as far as they fit, and returns how many it did. If they do
// not, some lanes may have gone further, so the next row must go to a whole group.
func (w *window) run(rows *windowRows, first, end int) (n int, fit bool) {
	p, r, width := w.plan, w.current, len(w.recents)
	held, starts := len(r.cells), rows.groups[first:end]
	if p.Window > 0 { // it takes one group at a time
		if next := slices.Index(starts[1:], 1); next >= 0 {
			starts = starts[:next+1]
		}
	}
	n, r.cells = len(starts), extended(r.cells, len(starts)*width)
	for i := range width {
		inputs, results := rows.inputs[i][first:first+n], r.cells[held+i:]
		if p.Window == 0 {
			w.runCell(results, inputs, starts, i)
		} else if w.recents[i] = append(w.recents[i][:w.recent], inputs...); i < len(p.cells) {
			w.slideCell(results, i)
		} else {
			n = w.sorted[i].slide(results, width, w.recents[i], w.recent, p.Window, p.shareOf(i))
		}
	}
	if r.cells = r.cells[:held+n*width]; n > 0 {
		w.keepCells(r.cells[len(r.cells)-width:])
	}
	if r.addBlankLeads(n); p.Window > 0 {
		w.keepRecent(n)
	}
	return n, n == len(starts)
}

// keepCells makes the results of a row the state of the group.
func (w *window) keepCells(cells []decimal.Small) {
	for i, cell := range cells[:len(w.blank)] {
		if at, linked := cell.Linked(); linked {
			w.cells[i], w.wides[i] = 0, w.current.wides[at]
		} else if w.cells[i] = cell; len(w.wides) > 0 {
			delete(w.wides, i)
		}
	}
}

// runGroups gives the results of EachRow for some small groups of plain rows, from the first row of one on. They are the running
// totals of each group's last row. It returns how many rows it took, after which another group starts.
func (w *window) runGroups(rows *windowRows, first int) int {
	r, width, starts := w.current, len(w.blank), rows.groups[first:]
	n := max(min(resultRows, rows.plain-first, len(starts)-1), 0)
	for n > 0 && starts[n] == 0 {
		n--
	}
	if n == 0 || slices.ContainsFunc(w.plan.given, func(o output) bool { return o.quick == nil }) {
		return 0
	}
	held := len(r.cells)
	w.run(rows, first, first+n) // only a quantile can fail
	for row, cells := n-1, r.cells[held:]; row > 0; row-- {
		for i := (row - 1) * width; starts[row] == 0 && i < row*width; i++ {
			cells[i] = cells[i+width]
		}
	}
	r.carry(&rows.carried, first, first+n)
	w.startGroup()
	return n
}

// keepRecent counts the rows that all columns have taken.
func (w *window) keepRecent(taken int) {
	w.recent += taken
	for i, inputs := range w.recents {
		if w.recents[i] = inputs[:w.recent]; w.recent > 2*w.plan.Window {
			w.recents[i] = append(inputs[:0], inputs[w.recent-w.plan.Window:w.recent]...)
		}
	}
	w.recent = len(w.recents[0])
}

func (p *Plan) shareOf(lane int) decimal.Small {
	return p.given[slices.IndexFunc(p.given, func(o output) bool { return o.share != nil && o.cells[0] == lane })].smallShare
}

// replay makes a whole group of the recent rows.
func (w *window) replay() (err error) {
	rows := w.recent
	w.recent = 0
	clear(w.wides)
	copy(w.cells, w.blank)
	var room rowState // the row that is being added lies in the window's
	for row := max(rows-w.plan.Window, 0); row < rows && err == nil; row++ {
		_, err = w.fold(w.cells, w.plan.plainState(&room, w.recents, row))
	}
	return err
}

// plainState returns the state of a plain row, in the memory of room.
func (p *Plan) plainState(room *rowState, columns [][]decimal.Small, row int) rowState {
	room.notes = room.notes[:0]
	for i := len(p.cells); i < len(p.plainParts); i++ {
		if input, part := columns[i][row], p.plainParts[i]; input != decimal.None && !slices.Contains(p.plainParts[:i], part) {
			room.notes = binary.LittleEndian.AppendUint64(appendNoteHead(room.notes, smallNote.of(part), 8), uint64(input))
		}
	}
	return rowState{p.gatherInputs(room, columns, row), room.notes}
}

// runCell sets the totals of one cell after each of some rows.
func (w *window) runCell(totals, inputs []decimal.Small, starts []uint32, cell int) {
	width, lane, total := len(w.blank), w.plan.lanes[cell], w.cells[cell]
	wide, isWide := w.wides[cell]
	for i := 0; i < len(inputs); i++ {
		if lane == 0 && !isWide {
			if i, total = runSum(totals, width, inputs, starts, i, total); i == len(inputs) {
				break
			}
		}
		if starts[i] != 0 {
			total, isWide = w.blank[cell], false
		}
		if !isWide {
			if folded, fits := lane.fold(total, inputs[i]); fits {
				totals[i*width], total = folded, folded
				continue
			}
			wide, isWide = decimal.Wide{}, true
			wide.Add(total)
		}
		if inputs[i] != decimal.None {
			wide.Add(inputs[i])
		}
		totals[i*width] = w.current.link(&wide)
	}
}

// slideCell is runCell for a sliding sum, over the inputs that are not yet among the recent ones.
func (w *window) slideCell(totals []decimal.Small, cell int) {
	width, window, inputs, done := len(w.recents), w.plan.Window, w.recents[cell], 0
	wide, isWide := w.wides[cell]
	if !isWide {
		var total decimal.Small
		done, total = slideSum(totals, width, inputs, w.recent, window, w.cells[cell])
		wide.Add(total)
	}
	for i := w.recent + done; i < len(inputs); i++ {
		if inputs[i] != decimal.None {
			wide.Add(inputs[i])
		}
		if i >= window && inputs[i-window] != decimal.None {
			wide.Sub(inputs[i-window])
		}
		totals[(i-w.recent)*width] = w.current.link(&wide)
	}
}

// runSum is the loop of runCell from row i on, while a sum keeps its group and its scale.
//
//go:noinline
func runSum(totals []decimal.Small, width int, inputs []decimal.Small, starts []uint32, i int, total decimal.Small) (int, decimal.Small) {
	for starts = starts[:len(inputs)]; i < len(inputs) && starts[i] == 0; i++ {
		sum, fits := total.AddAlike(inputs[i])
		if !fits {
			break
		}
		totals[i*width], total = sum, sum
	}
	return i, total
}

// slideSum sets the totals of a window that ends at each of the inputs from first on. It returns how many of those fit, and the last.
func slideSum(totals []decimal.Small, width int, inputs []decimal.Small, first, window int, total decimal.Small) (int, decimal.Small) {
	for i := first; i < len(inputs); i++ {
		leaving := decimal.None
		if i >= window {
			leaving = inputs[i-window]
		}
		rest, fits := slideAlike(total, inputs[i], leaving)
		if !fits {
			if rest, fits = slideAny(total, inputs[i], leaving); !fits {
				return i - first, total
			}
		}
		totals[(i-first)*width], total = rest, rest
	}
	return len(inputs) - first, total
}

// slideAlike is slideAny where all have one scale, which is cheap enough to be inlined.
func slideAlike(total, entering, leaving decimal.Small) (_ decimal.Small, fits bool) {
	sum, fits := total.AddAlike(entering)
	rest := sum - leaving&^decimal.None
	return rest, fits && sum.Alike(leaving) && (sum^leaving)&(sum^rest) >= 0
}

// slideAny returns a total with one input more and another less, if that fits.
func slideAny(total, entering, leaving decimal.Small) (_ decimal.Small, fits bool) {
	if total, fits = total.Add(entering); fits && leaving != decimal.None {
		return total.Sub(leaving)
	}
	return total, fits
}
