package agg

// With EachRow and Running, every row of the input is printed, with results after it.
//
// Workers copy each row into their Segment as a record: a byte that says whether the row starts a group, the
// row, and for Running what it adds to its group, as a state. The window takes the records in order. For
// Running it adds each state to one Group, and prints that. For EachRow the records wait in a queue until
// their group is complete, and the Seam writes its results.

import (
	"cmp"
	"encoding/binary"
	"io"

	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/row"
	"github.com/millrace/millrace/internal/sys/mem"
)

// The bits of a record's first byte.
const (
	startsGroup = 1 << iota
	isShelved   // a ticket stands in place of the row
)

// holdRows adds a record to the segment for each row of the batch.
func (r *Runs) holdRows(b *row.Batch) error {
	p, s := r.plan, r.segment
	if p.Mode == Running {
		r.store.reset(len(r.keys))
		r.starts = r.starts[:0]
		for i := range r.keys {
			r.starts = append(r.starts, uint32(i))
		}
		r.store.update(r.starts, &r.batch)
	}
	run := uint32(0)
	for i, target := range r.targets[:len(r.keys)] {
		text, err := r.rowText(b, r.rowOf(i))
		if err != nil {
			return b.Fault(r.rowOf(i), err)
		}
		marks := byte(target - run)
		if run = target; len(text) >= giant {
			text, err = p.shelf.put(text)
			if err != nil {
				return err
			}
			marks, r.room = marks|isShelved, nil
		}
		s.records = appendSized(append(s.records, marks), text)
		if p.Mode == Running {
			r.holdState(i)
		}
	}
	r.room, r.state, r.store.borrowed = emptied(r.room), emptied(r.state), nil
	return nil
}

// holdState ends a record with the state of one of the store's groups. Huge values go straight to their place.
func (r *Runs) holdState(group int) {
	s, size := r.segment, 0
	r.state = r.store.appendOwn(r.state[:0], group)
	for i := range r.store.borrowed {
		if e := r.store.borrowedNote(i); e.line == group {
			size += len(e.appendHead(nil)) + len(e.text)
		}
	}
	s.records = binary.AppendUvarint(withRoom(s.records, size), uint64(len(r.state)+size))
	s.records = r.store.appendBorrowed(appendShort(s.records, r.state), group)
}

// rowText returns a row ready to print if the output keeps its format, and otherwise its fields, each with its size.
// A row that is shorter than the names is filled up, so that results stay in their columns.
func (r *Runs) rowText(b *row.Batch, at int) (text []byte, err error) {
	p, width := r.plan, b.Width(at)
	full := max(width, len(p.Input.Columns.Names), p.lastField*int(bit(p.fills)))
	if !p.keepsRows {
		r.room = withRoom(r.room[:0], b.Row(at).End-b.Row(at).Start)
		for i := range full {
			r.room = appendSized(r.room, b.Text(b.Field(at, i)))
		}
		return r.room, nil
	}
	text = b.Data[b.Row(at).Start:b.Raw(at, width-1).End]
	if width == full {
		return text, nil
	}
	r.room = append(withRoom(r.room[:0], len(text)), text...)
	for i := width; i < full && err == nil; i++ {
		r.room, err = p.layout.printer.Append(r.room, i, b.Text(b.Field(at, i)), row.Text)
	}
	return r.room, err
}

// appendForRows appends the group's results in the form that goes with rowText.
func (g *Group) appendForRows(dst []byte) (_ []byte, err error) {
	p := g.plan
	if p.asIs {
		for i := range p.outputs {
			dst = p.outputs[i].result(g, append(dst, p.Sep), &p.outputs[i])
		}
		return dst, nil
	}
	for _, result := range g.results() {
		if !p.keepsRows {
			dst = appendSized(dst, result)
		} else if err == nil {
			dst, err = p.layout.printer.Append(dst, 1, result, row.Text)
		}
	}
	return dst, err
}

// A window prints records with their results.
type window struct {
	plan    *Plan
	layout  *layout
	out     io.Writer
	waiting queue
	lines   []byte

	lead, results [][]byte

	// For Running.
	group   *Group
	printed []byte
	firsts  *firstSights // once the group's different values have outgrown memory
}

func (p *Plan) newWindow(out io.Writer) *window {
	w := &window{plan: p, layout: p.layout, out: out, group: p.NewGroup()}
	w.waiting = queue{file: spill.New(p.Spill), limit: p.GroupLimit / 4}
	return w
}

// add takes the records of a segment.
func (w *window) add(records []byte) error {
	if w.plan.Mode == EachRow {
		return w.waiting.push(records)
	}
	for len(records) > 0 {
		if records[0]&startsGroup != 0 {
			if err := w.endGroup(); err != nil {
				return err
			}
		}
		text, rest := cutSized(records[1:])
		state, rest := cutSized(rest)
		var err error
		if w.firsts == nil {
			err = w.printRunning(records[0], text, state)
		} else {
			err = w.firsts.hold(records[:len(records)-len(rest)], state, &w.waiting)
		}
		if err != nil {
			return err
		}
		records = rest
	}
	return nil
}

// Write takes the results of whole groups, as Group.AppendLine gives them for EachRow, and prints their rows.
func (w *window) Write(groups []byte) (int, error) {
	for rest := groups; len(rest) > 0; {
		var results []byte
		results, rest = cutSized(rest)
		if err := w.printWaiting(results, nil); err != nil {
			return 0, err
		}
	}
	return len(groups), nil
}

// printWaiting prints the rows of the first group that waits. Its results are given as for print.
func (w *window) printWaiting(results []byte, apart [][]byte) error {
	for first := true; ; first = false {
		records, err := w.waiting.front()
		if err != nil || len(records) == 0 || !first && records[0]&startsGroup != 0 {
			return err
		}
		var text []byte
		text, w.waiting.head = cutSized(records[1:])
		if err := w.print(records[0], text, results, apart); err != nil {
			return err
		}
	}
}

func (w *window) printRunning(marks byte, text, state []byte) error {
	g := w.group
	g.step()
	g.addState(state)
	var err error
	var apart [][]byte
	if g.holdsHugeValue() {
		apart = g.results()
	} else {
		w.printed, err = g.appendForRows(w.printed[:0])
	}
	if err != nil {
		return err
	}
	if err := w.print(marks, text, w.printed, apart); err != nil {
		return err
	}
	clear(g.pieces)
	w.printed = emptied(w.printed)
	if w.firsts == nil && w.plan.holdsValues && g.Full() {
		w.firsts, err = newFirstSights(g)
	}
	return err
}

// endGroup prints the rows of Running that have had to wait, and starts another group.
func (w *window) endGroup() error {
	defer w.group.Reset(nil)
	if w.firsts == nil {
		return nil
	}
	defer func() {
		w.firsts = nil
		w.waiting.head, w.waiting.reading = nil, nil // all has been read, and the last page may be huge
	}()
	return w.firsts.replay(&w.waiting, func() error {
		records, err := w.waiting.front()
		if err != nil {
			return err
		}
		text, rest := cutSized(records[1:])
		state, rest := cutSized(rest)
		w.waiting.head = rest
		return w.printRunning(records[0], text, state)
	})
}

// print prints a record's row with the results from appendForRows. If one is huge, they are given apart instead.
func (w *window) print(marks byte, text, results []byte, apart [][]byte) (err error) {
	p := w.plan
	if marks&isShelved != 0 && !p.keepsRows {
		text, err = p.shelf.take(text)
		if err != nil {
			return err
		}
	}
	if w.layout.names == nil {
		if err := w.nameColumns(text); err != nil {
			return err
		}
	}
	switch {
	case !p.keepsRows:
		err = w.layOut(text, results, apart)
		if marks&isShelved != 0 {
			mem.Discard(text) // the lines have it, and out may copy those
		}
	case marks&isShelved != 0 || apart != nil || len(text)+len(results) >= hugeLine:
		err = w.printInPieces(marks, text, results, apart)
	default:
		w.lines = append(appendShort(appendShort(w.lines, text), results), '\n')
	}
	if err != nil || len(w.lines) < writeSize {
		return err
	}
	return w.flush()
}

// layOut is print for an output that is not in the input's format.
func (w *window) layOut(text, results []byte, apart [][]byte) (err error) {
	w.lead = splitSized(w.lead, text)
	if apart == nil {
		w.results = splitSized(w.results, results)
		apart = w.results
	}
	w.lines, err = w.layout.append(w.lines, w.lead, apart, w.plan.outputs, w.out)
	clear(w.lead)
	clear(w.results)
	return err
}

// printInPieces is print for a huge line in the input's format, which it does not put together.
func (w *window) printInPieces(marks byte, text, results []byte, apart [][]byte) error {
	p, err := w.plan, w.flush()
	switch {
	case err != nil:
	case marks&isShelved != 0:
		err = p.shelf.takeTo(w.out, text)
	default:
		err = writeAll(w.out, text)
	}
	if err == nil && apart == nil {
		err = writeAll(w.out, results)
	}
	for i := 0; i < len(apart) && err == nil; i++ {
		if p.asIs {
			err = writeAll(w.out, []byte{p.Sep}, apart[i])
			continue
		}
		w.lines, err = p.layout.printer.Append(withRoom(w.lines, len(apart[i])), 1, apart[i], row.Text)
		err = cmp.Or(err, w.flush())
	}
	if err == nil {
		w.lines = append(w.lines, '\n')
	}
	return err
}

// nameColumns makes the layout for an input without names, from its first row.
func (w *window) nameColumns(first []byte) (err error) {
	p := w.plan
	if p.keepsRows { // which no header is printed above
		w.layout = &layout{names: []string{}}
		return nil
	}
	w.layout, err = p.newLayout(upTo(len(splitSized(nil, first))))
	if err != nil || !p.Input.PrintsHeader(true) || p.Input.To == row.ToJSON {
		return err
	}
	printer := w.layout.printer
	for i := 0; i < len(w.layout.names) && err == nil; i++ {
		w.lines, err = printer.Append(w.lines, i, []byte(printer.Name(i)), row.Text)
	}
	w.lines = printer.End(w.lines, 0)
	return err
}

func (w *window) flush() error {
	_, err := w.out.Write(w.lines)
	w.lines = w.lines[:0]
	if cap(w.lines) > 8*writeSize {
		w.lines = nil
	}
	return err
}
