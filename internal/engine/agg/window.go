package agg

// With EachRow and Running, every row of the input has results. The work has three stages:
//
//  1. Workers read the rows of a block into columns: the caller's payload, and what each row adds to its group (window_rows.go).
//  2. The window takes the blocks in order, and adds each row to its group. For Running it then notes that group's
//     results. For EachRow the payloads wait in a queue until their group is complete.
//  3. Workers format and encode the results, and they are written in order (encoders.go).

import (
	"cmp"
	"io"
	"slices"

	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/io/spill"
)

// A window gives the results of rows.
//
// What a group has had is a row of cells, for as long as that is enough. Then it is promoted to a whole group, and its
// first cell links to that. The window has one row of cells of its own, and a Scatter has one for each key.
type window struct {
	plan     *Plan
	encoders *encoders
	current  *rowResults

	blank, cells []decimal.Small
	sums         []decimal.Small // for fold
	room         rowState
	group        *group // what cells are promoted to
	scattered    bool
	promoted     []*group // what those of a Scatter are

	// For EachRow, and for Running once the group's different values have outgrown memory.
	waiting queue
	page    []byte  // the latest that wait
	waited  carried // the oldest
	rows    int     // how many the group has had, for EachRow
	whole   *results

	// For Running.
	plainWindow
	neighbours *neighbours
	held       *rowResults // if some result is of the next row: those that wait for it
	firsts     *firstSights
}

// forNeighbours is the memory for the long texts that groups keep, and as much again for each stack of a Scatter.
func (p *Plan) forNeighbours() int64 { return p.GroupLimit / 16 }

func (p *Plan) newWindow(out io.Writer) *window {
	w := &window{
		plan: p, encoders: p.startEncoders(out), current: p.newRowResults(), group: p.newGroup(), blank: p.newStore().blank,
		waiting: queue{file: spill.New(p.Spill), limit: p.GroupLimit / 4}, waited: p.newCarried(), whole: p.newResults(),
		neighbours: p.newNeighbours(p.forNeighbours()),
	}
	w.cells, w.sums = append(slices.Clone(w.blank), 0), slices.Clone(w.blank) // a plan with no cells needs one for the link
	w.recents, w.sorted = make([][]decimal.Small, len(p.plainParts)), make([]sortedNumbers, len(p.plainParts))
	w.wides = map[int]decimal.Wide{}
	return w
}

// fold adds a row to a group. It returns the whole group, if there is one.
func (w *window) fold(cells []decimal.Small, row rowState) (*group, error) {
	p := w.plan
	if w.recent > 0 {
		if err := w.replay(); err != nil {
			return nil, err
		}
	}
	g := w.linked(cells)
	if g == nil && p.onlyCells && p.Window == 0 && len(row.notes)+len(w.wides) == 0 && foldRow(w.sums, cells, row.inputs, p.lanes) {
		copy(cells, w.sums)
		return nil, nil
	}
	if g == nil {
		if g = w.group; w.scattered {
			g = p.newGroup()
			w.promoted = append(w.promoted, g)
		}
		g.setCells(nil, cells)
		for cell, wide := range w.wides {
			g.addWide(cell, &wide)
			delete(w.wides, cell)
		}
		cells[0] = decimal.Link(max(len(w.promoted)-1, 0))
	}
	if p.Window > 0 {
		return g, g.slide(row)
	}
	g.addRow(row)
	return g, nil
}

// foldRow sets sums to cells with inputs folded in, and reports whether all fit.
func foldRow(sums, cells, inputs []decimal.Small, lanes []lane) (fits bool) {
	for i, lane := range lanes {
		if sums[i], fits = cells[i].AddAlike(inputs[i]); fits && lane == 0 {
			continue
		}
		if sums[i], fits = lane.fold(cells[i], inputs[i]); !fits {
			return false
		}
	}
	return true
}

func (w *window) linked(cells []decimal.Small) *group {
	if len(w.plan.parts) == 0 {
		return nil
	}
	switch at, linked := cells[0].Linked(); {
	case !linked:
		return nil
	case w.scattered:
		return w.promoted[at]
	}
	return w.group
}

// note adds a group's results to some others.
func (w *window) note(to *results, cells []decimal.Small) error {
	if g := w.linked(cells); g != nil {
		return to.add(g, nil)
	}
	to.cells = append(to.cells, cells[:len(w.blank)]...)
	to.addBlankLeads(1)
	return nil
}

// step adds one row of Running to a group, and gives its results.
func (w *window) step(cells []decimal.Small, rows *windowRows, row int) error {
	if _, err := w.fold(cells, rows.state(&w.room, row)); err != nil {
		return err
	}
	if err := w.note(w.current.results, cells); err != nil {
		return err
	}
	w.current.carry(&rows.carried, row, row+1)
	return nil
}

// add takes the rows of a segment.
func (w *window) add(rows *windowRows) (err error) {
	switch n := rows.len(); {
	case w.plan.Mode == EachRow:
		err = w.addEach(rows)
	case w.plan.looksAhead(): // only the last row is to wait for the next segment
		if err = cmp.Or(w.addRunning(rows, 0, n-1), w.send()); err == nil {
			err = w.addRunning(rows, n-1, n)
		}
	default:
		err = w.addRunning(rows, 0, n)
	}
	return cmp.Or(err, w.send())
}

func (w *window) addRunning(rows *windowRows, at, end int) (err error) {
	for at < end && err == nil {
		if rows.groups[at] != 0 {
			if err := w.endGroup(); err != nil {
				return err
			}
		}
		if at < rows.plain && w.linked(w.cells) == nil {
			n, fit := w.run(rows, at, min(at+resultRows, end, rows.plain))
			w.current.carry(&rows.carried, at, at+n)
			if at += n; fit || n > 0 && rows.groups[at] != 0 {
				err = w.sendIfFull()
				continue
			}
		}
		if w.firsts != nil {
			err = w.waitForFirsts(rows, at)
		} else if err = w.step(w.cells, rows, at); err == nil {
			err = cmp.Or(w.sendIfFull(), w.checkDistinct())
		}
		at++
	}
	return err
}

// checkDistinct has the later rows of the group wait, if its different values have filled memory.
func (w *window) checkDistinct() (err error) {
	if w.plan.hasDistinct && w.plan.Window == 0 && w.group.full() {
		w.firsts, err = newFirstSights(w.group)
	}
	return err
}

func (w *window) waitForFirsts(rows *windowRows, row int) error {
	if err := w.firsts.note(rows.state(&w.room, row)); err != nil {
		return err
	}
	if w.page = endSized(rows.appendRecord(beginSized(w.page), &w.room, row), len(w.page)); len(w.page) < diskPage {
		return nil
	}
	return w.wait()
}

// wait moves the page to the queue.
func (w *window) wait() error {
	if len(w.page) == 0 {
		return nil
	}
	err := w.waiting.push(w.page)
	w.page = recycled(w.page)
	return err
}

// releaseRunning gives the results of the rows that wait for firstSights.
func (w *window) releaseRunning() error {
	if err := w.wait(); err != nil {
		return err
	}
	rows := w.plan.newWindowRows()
	return w.firsts.replay(func() error {
		page, err := w.waiting.front()
		if err != nil {
			return err
		}
		page, w.waiting.head = cutSized(page)
		rows.addRecord(page, 0)
		err = w.step(w.cells, rows, 0)
		w.current.settle()
		rows.reset()
		return cmp.Or(err, w.sendIfFull())
	})
}

// addEach is add for EachRow. Only a group that may go on in the next segment has to wait.
func (w *window) addEach(rows *windowRows) error {
	first := 0
	for row := 0; row < rows.len(); row++ {
		if rows.groups[row] != 0 {
			err := w.releaseWhole(&rows.carried, first, row)
			for n := 1; n > 0 && err == nil; err = w.sendIfFull() {
				n = w.runGroups(rows, row)
				row += n
			}
			if first = row; err != nil {
				return err
			}
		}
		state := rows.state(&w.room, row)
		g, err := w.fold(w.cells, state)
		if w.rows++; w.plan.holdsValues && (w.rows%64 == 0 || len(state.notes) >= hugeText) {
			err = g.fit()
		}
		if err != nil {
			return err
		}
	}
	w.page = rows.appendPage(w.page, first, rows.len())
	return w.wait()
}

// releaseWhole gives the results of a complete group, to its rows that have waited and then to some more, and starts another.
func (w *window) releaseWhole(more *carried, first, end int) (err error) {
	defer w.startGroup()
	few := w.rows <= 2 && w.plan.onlyCells || w.rows == 0 // then the workers may as well format the results for each
	if !few {
		defer w.whole.clear()
		if err := cmp.Or(w.group.checkSize(), w.note(w.whole, w.cells)); err != nil {
			return err
		}
		w.whole.formatCells()
	}
	give := func(rows *carried, first, end int) (err error) {
		for at := first; at < end && err == nil; at++ {
			if few {
				err = w.note(w.current.results, w.cells)
			} else {
				w.current.addCopy(w.whole, 0)
			}
			w.current.carry(rows, at, at+1)
			err = cmp.Or(err, w.sendIfFull())
		}
		return err
	}
	for left := w.rows - (end - first); left > 0 && err == nil; w.waited.reset() {
		var page []byte
		if page, err = w.waiting.front(); err == nil {
			w.waiting.head = w.waited.load(page)
			left, err = left-w.waited.len(), give(&w.waited, 0, w.waited.len())
			if w.current.settle(); err == nil {
				err = w.sendIfFull()
			}
		}
	}
	if err != nil {
		return err
	}
	return give(more, first, end)
}

// endGroup gives the results of the rows that have waited, and starts another group.
func (w *window) endGroup() error {
	if w.plan.Mode == EachRow {
		return w.releaseWhole(nil, 0, 0)
	}
	defer w.startGroup()
	if w.firsts != nil {
		return w.releaseRunning()
	}
	return nil
}

func (w *window) startGroup() {
	if w.linked(w.cells) != nil {
		w.group.reset(nil)
	}
	w.cells[0] = 0
	copy(w.cells, w.blank)
	w.forget()
	w.rows, w.firsts = 0, nil
}

func (w *window) sendIfFull() error {
	if !w.current.isFull() {
		return nil
	}
	return w.send()
}

// send hands on the current results of grouped rows.
func (w *window) send() error {
	if w.current.settle(); w.current.len() == 0 {
		return nil
	}
	if len(w.plan.neighbours) > 0 {
		w.neighbours.ofRuns(w.current.groups, false)
		if err := w.neighbours.move(&w.current.carried, 1, false); err != nil {
			w.current.clear()
			return err
		}
	}
	if w.plan.looksAhead() {
		return w.sendHeld()
	}
	return w.encoders.send(&w.current)
}

// sendHeld hands on the results that have waited for the current ones, which then wait in their place.
func (w *window) sendHeld() error {
	if w.held == nil {
		w.held = w.plan.newRowResults()
	}
	if w.held, w.current = w.current, w.held; w.current.len() == 0 {
		return nil
	}
	if err := w.neighbours.lookAhead(&w.current.carried, &w.held.carried); err != nil {
		w.current.clear()
		return err
	}
	return w.encoders.send(&w.current)
}

// finish ends grouped input, and waits until all results are written.
func (w *window) finish() error {
	err := cmp.Or(w.endGroup(), w.send())
	if err == nil && w.held != nil {
		err = w.sendHeld()
	}
	return cmp.Or(err, w.encoders.finish())
}

// close waits for what is being written. Its failure has been reported by then, or the input has failed first.
func (w *window) close() {
	w.group.reset(nil)
	w.waiting.close()
	w.neighbours.file.Close()
	_ = w.encoders.finish()
}
