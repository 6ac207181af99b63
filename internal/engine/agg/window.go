package agg

// With EachRow and Running, every row of the input has results. The work has three stages:
//
//  1. Workers make a record of each row: a byte that says whether it starts a group, the caller's payload, and what
//     the row adds to its group, as cells and notes. The commonest rows are kept as columns instead (window_plain.go).
//  2. The window takes the records in order, and adds each to its group. For Running it then notes that group's
//     results. For EachRow the payloads wait in a queue until their group is complete.
//  3. Workers format and encode the results, and they are written in order.

import (
	"cmp"
	"encoding/binary"
	"io"
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/scan"
)

// A Payload appends what is to come back beside the results of one row of a batch.
type Payload func(dst []byte, b batch.Batch, row int) ([]byte, error)

// appendRecords appends a record for each line of the vectors. Those at which r.targets changes start a group.
func (r *Runs) appendRecords(dst []byte) (_ []byte, err error) {
	if r.plan.onlyCells && r.isOnlyInputs() && 8*len(r.inputs) < 0x80 {
		return r.appendPlainRecords(dst)
	}
	s := &r.store
	s.reset(len(r.keys))
	r.lines = extended(r.lines[:0], len(r.keys))
	scan.FillRange(r.lines, 0)
	s.update(r.lines, &r.vectors)
	defer s.shrink()
	run := uint32(0)
	for line, target := range r.targets[:len(r.keys)] {
		if dst, err = r.appendHead(dst, line, target-run); err != nil {
			return dst, err
		}
		if run = target; r.noted >= hugeText { // growing step by step would copy it
			dst = slices.Grow(dst, r.noted+hugeText)
		}
		dst = endSized(s.appendRow(beginSized(dst), line), len(dst))
	}
	return dst, nil
}

// appendHead appends a record up to its state.
func (r *Runs) appendHead(dst []byte, line int, starts uint32) (_ []byte, err error) {
	start := len(dst)
	if dst = beginSized(append(dst, byte(starts))); r.Payload == nil {
		return dst, nil
	}
	if dst, err = r.Payload(dst, r.in, r.rowOf(line)); err != nil {
		return dst[:start], err
	}
	return endSized(dst, start+1), nil
}

// appendPlainRecords is appendRecords where a state is just the row's inputs. It leaves room for those, and fills that a cell at a time.
func (r *Runs) appendPlainRecords(dst []byte) (_ []byte, err error) {
	size, run := 8*len(r.inputs), uint32(0)
	places := extended(r.places[:0], len(r.keys))
	dst = slices.Grow(dst, (3+size)*len(places))
	for line, target := range r.targets[:len(places)] {
		if at := len(dst); r.Payload == nil {
			binary.LittleEndian.PutUint32(dst[at:at+4], target-run|uint32(size)<<16)
			dst, places[line] = dst[:at+3+size], at+3
		} else if dst, err = r.appendHead(dst, line, target-run); err == nil {
			places[line] = len(dst) + 1
			dst = extended(append(dst, byte(size)), size)
		} else {
			places = places[:line]
			break
		}
		run = target
	}
	for cell, inputs := range r.inputs {
		putCells(dst, places, 8*cell, inputs)
	}
	r.places = places
	return dst, err
}

//go:noinline
func putCells(records []byte, places []int, offset int, inputs []decimal.Small) {
	inputs = inputs[:len(places)]
	for i, at := range places {
		at += offset
		binary.LittleEndian.PutUint64(records[at:at+8:at+8], uint64(inputs[i]))
	}
}

// appendRow is appendState with 8 bytes for each cell, which are quicker to read.
func (s *store) appendRow(dst []byte, group int) []byte {
	for _, value := range s.cells(group) {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(unlinked(value)))
	}
	return s.appendNotes(s.appendWides(dst, s.cells(group)), group)
}

// addRow takes in what appendRow wrote.
func (g *group) addRow(state []byte) {
	for _, total := range g.totals {
		total.addSmall(decimal.Small(binary.LittleEndian.Uint64(state)))
		state = state[8:]
	}
	g.addNotes(state)
}

// AddRecord adds to the segment what Records.Each gave.
func (r *Runs) AddRecord(key, record []byte) {
	s := r.segment
	starts := s.Groups == 0 || string(s.open().key) != string(key)
	if starts {
		s.Groups++
		s.open().setKey(key)
	}
	s.records = appendShort(append(s.records, byte(bit(starts))), record[1:])
}

// cutRecord takes the first record apart.
func cutRecord(records []byte) (starts bool, payload, state, rest []byte) {
	payload, rest = cutSized(records[1:])
	state, rest = cutSized(rest)
	return records[0] != 0, payload, state, rest
}

// windowRows is how many rows a worker encodes at a time.
const windowRows = 2048

// A window gives the results of records.
//
// What a group has had is a row of cells, for as long as that is enough. Then it is promoted to a whole group, and its
// first cell links to that. The window has one row of cells of its own, and a Scatter has one for each key.
type window struct {
	plan     *Plan
	encoders *encoders

	blank, cells []decimal.Small
	sums         []decimal.Small // for fold
	group        *group          // what cells are promoted to
	scattered    bool
	promoted     []*group // what those of a Scatter are

	// For EachRow, and for Running once the group's different values have outgrown memory.
	waiting queue
	page    []byte // the latest that wait
	rows    int    // how many do
	whole   *results

	// For Running.
	plainWindow
	ahead  *group // if some result is of the next row: for a look at that
	held   []byte // the record that waits for it
	firsts *firstSights
}

func (p *Plan) newWindow(out io.Writer) *window {
	w := &window{plan: p, group: p.newGroup(), encoders: p.startEncoders(out), whole: p.newResults(), blank: p.newStore().blank}
	w.waiting = queue{file: spill.New(p.Spill), limit: p.GroupLimit / 4}
	w.cells, w.sums = append(slices.Clone(w.blank), 0), slices.Clone(w.blank) // a plan with no cells needs one for the link
	if slices.ContainsFunc(p.Aggregates, func(a Aggregate) bool { return a.Name == "next" }) {
		w.ahead = p.newGroup()
	}
	w.lanes = make([]plainLane, len(p.plainParts))
	return w
}

// fold adds a row's state to a group. It returns the whole group, if there is one.
func (w *window) fold(cells []decimal.Small, state []byte) (*group, error) {
	p := w.plan
	if w.recent > 0 {
		if err := w.replay(); err != nil {
			return nil, err
		}
	}
	g := w.linked(cells)
	if g == nil && p.onlyCells && p.Window == 0 && len(state) == 8*len(p.cells) && foldRow(w.sums, cells, state, p.lanes) {
		copy(cells, w.sums)
		return nil, nil
	}
	if g == nil {
		if g = w.group; w.scattered {
			g = p.newGroup()
			w.promoted = append(w.promoted, g)
		}
		g.setCells(nil, cells)
		cells[0] = decimal.Link(max(len(w.promoted)-1, 0))
	}
	for _, n := range g.near {
		n.step()
	}
	if p.Window > 0 {
		return g, g.slide(state)
	}
	g.addRow(state)
	return g, nil
}

// foldRow sets sums to cells with those of a state folded in, and reports whether all fit.
func foldRow(sums, cells []decimal.Small, state []byte, lanes []lane) (fits bool) {
	for i, lane := range lanes {
		cell, input := cells[i], decimal.Small(binary.LittleEndian.Uint64(state[8*i:]))
		if sums[i], fits = cell.AddAlike(input); fits && lane == 0 {
			continue
		}
		if sums[i], fits = lane.fold(cell, input); !fits {
			return false
		}
	}
	return true
}

func (w *window) linked(cells []decimal.Small) *group {
	switch at, linked := cells[0].Linked(); {
	case !linked:
		return nil
	case w.scattered:
		return w.promoted[at]
	}
	return w.group
}

// note adds a group's results to some others.
func (w *window) note(to *results, cells []decimal.Small, payload []byte) error {
	if g := w.linked(cells); g != nil {
		return to.add(g, payload)
	}
	to.cells = append(to.cells, cells[:len(w.blank)]...)
	to.addLead(payload)
	return nil
}

// add takes the records of a segment.
func (w *window) add(records []byte) (err error) {
	for len(records) > 0 && err == nil {
		starts, payload, state, rest := cutRecord(records)
		if starts {
			if err := w.endGroup(); err != nil {
				return err
			}
		}
		switch record := records[:len(records)-len(rest)]; {
		case w.plan.Mode == EachRow:
			err = w.addToWhole(payload, state)
		case w.firsts != nil:
			err = cmp.Or(w.firsts.note(state), w.wait(record))
		case w.plan.onlyCells:
			err = w.step(w.cells, payload, state)
		default:
			err = w.addRunning(record, payload, state)
		}
		records = rest
	}
	return err
}

func (w *window) addToWhole(payload, state []byte) error {
	g, err := w.fold(w.cells, state)
	if w.page = appendSized(w.page, payload); w.plan.holdsValues && (w.rows%64 == 63 || len(state) >= hugeText) {
		err = g.fit()
	}
	return cmp.Or(err, w.wait(nil))
}

// wait makes one more row wait, whose last bytes are given.
func (w *window) wait(rest []byte) error {
	if w.page, w.rows = append(w.page, rest...), w.rows+1; len(w.page) < diskPage {
		return nil
	}
	err := w.waiting.push(w.page)
	w.page = emptied(w.page)
	return err
}

// nextWaiting returns the rows that wait, from the oldest to the end of its page. The caller leaves the rest in waiting.head.
func (w *window) nextWaiting() ([]byte, error) {
	page, err := w.waiting.front()
	if len(page) == 0 {
		page = w.page
	}
	w.rows--
	return page, err
}

func (w *window) addRunning(record, payload, state []byte) error {
	if w.ahead != nil {
		w.ahead.reset(nil)
		w.ahead.addRow(state)
		err := w.releaseHeld()
		w.held = append(w.held, record...)
		return cmp.Or(err, w.checkDistinct())
	}
	if err := w.step(w.cells, payload, state); err != nil {
		return err
	}
	return w.checkDistinct()
}

// releaseHeld gives the results of the row before the one in w.ahead.
func (w *window) releaseHeld() error {
	if len(w.held) == 0 {
		return nil
	}
	for i, part := range w.group.parts {
		if n, ok := part.(*neighbours); ok {
			n.after = append(emptied(n.after), w.ahead.parts[i].(*neighbours).value...)
		}
	}
	_, payload, state, _ := cutRecord(w.held)
	w.held = emptied(w.held)
	return w.step(w.cells, payload, state)
}

// step adds one row of Running to a group, and gives its results.
func (w *window) step(cells []decimal.Small, payload, state []byte) error {
	g, err := w.fold(cells, state)
	if err != nil {
		return err
	}
	if err := w.note(w.encoders.current, cells, payload); err != nil || !w.encoders.current.full(windowRows) {
		return err
	}
	if g != nil {
		for _, n := range g.near { // a huge one is not to wait for the next row
			n.before, n.after = discarded(n.before), discarded(n.after)
		}
	}
	return w.encoders.send()
}

// checkDistinct has the later rows of the group wait, if its different values have filled memory.
func (w *window) checkDistinct() (err error) {
	if !w.plan.hasDistinct || w.plan.Window > 0 || w.firsts != nil || !w.group.full() {
		return nil
	}
	if w.firsts, err = newFirstSights(w.group); err != nil || len(w.held) == 0 {
		return err
	}
	_, _, state, _ := cutRecord(w.held)
	err = cmp.Or(w.firsts.note(state), w.wait(w.held))
	w.held = w.held[:0]
	return err
}

// endGroup gives the results of the rows that have waited, and starts another group.
func (w *window) endGroup() (err error) {
	switch {
	case w.plan.Mode == EachRow && w.rows > 0:
		err = w.releaseWhole()
	case w.firsts != nil:
		err = w.firsts.replay(w.releaseRunning)
	case w.ahead != nil:
		w.ahead.reset(nil)
		err = w.releaseHeld()
	}
	if w.linked(w.cells) != nil {
		w.group.reset(nil)
	}
	w.cells[0] = 0
	copy(w.cells, w.blank)
	w.forget()
	w.page, w.waiting.head, w.firsts = emptied(w.page), nil, nil
	return err
}

func (w *window) releaseWhole() error {
	few := w.rows <= 2 && w.plan.onlyCells // then the workers may as well format the results for each
	if !few {
		defer w.whole.clear()
		if err := cmp.Or(w.group.checkSize(), w.note(w.whole, w.cells, nil)); err != nil {
			return err
		}
		w.whole.formatCells()
	}
	for w.rows > 0 {
		page, err := w.nextWaiting()
		if err != nil {
			return err
		}
		var payload []byte
		if payload, w.waiting.head = cutSized(page); few {
			err = w.note(w.encoders.current, w.cells, payload)
		} else {
			w.encoders.current.addCopy(w.whole, 0, payload)
		}
		if err := cmp.Or(err, w.encoders.sendIfFull()); err != nil {
			return err
		}
	}
	return nil
}

// releaseRunning gives the results of the oldest row that waits for firstSights.
func (w *window) releaseRunning() error {
	page, err := w.nextWaiting()
	if err != nil {
		return err
	}
	_, payload, state, rest := cutRecord(page)
	if w.waiting.head = rest; w.ahead == nil {
		return w.step(w.cells, payload, state)
	}
	w.held = append(w.held, page[:len(page)-len(rest)]...)
	if w.ahead.reset(nil); w.rows > 0 {
		if page, err = w.nextWaiting(); err != nil {
			return err
		}
		_, _, state, _ = cutRecord(page)
		w.ahead.addRow(state)
		w.waiting.head, w.rows = page, w.rows+1
	}
	return w.releaseHeld()
}

// close waits for what is being written. Its failure has been reported by then, or the input has failed first.
func (w *window) close() {
	w.group.reset(nil)
	w.waiting.close()
	_ = w.encoders.finish()
}
