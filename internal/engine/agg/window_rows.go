package agg

// The rows of a window travel as columns, from the workers that read them to those that print them. Only on the way
// through a sorter is each one a record, and only while they wait in a queue are many one page.

import (
	"encoding/binary"
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/mem"
)

// A Payload adds to each of Config.Pieces columns what is to come back beside the results of some rows of a batch, where
// nil stands for all. Each text must lie after the one before it. It returns how many rows it has added before any failed.
type Payload func(pieces []batch.Builder, b batch.Batch, rows []uint32) (int, error)

// carried is what some rows take through a window beside their results.
type carried struct {
	// groups has the number of each row's key in a Scatter. In grouped input it has 1 where a group starts, and else 0.
	groups []uint32
	// columns are the pieces of the payload, a column for each of the plan's neighbours, and the positions, which may be empty.
	columns []batch.Builder
}

func (p *Plan) newCarried() carried {
	c := carried{columns: make([]batch.Builder, p.Pieces+len(p.neighbours)+1)}
	for i, o := range p.neighbours {
		if o.relation == rankOfRow {
			c.columns[p.Pieces+i].Type = batch.Number
		}
	}
	return c
}

func (c *carried) len() int { return len(c.groups) }

func (c *carried) positions() *batch.Builder { return &c.columns[len(c.columns)-1] }

func (c *carried) size() (size int) {
	for i := range c.columns {
		size += len(c.columns[i].Data)
	}
	return size
}

func (c *carried) reset() {
	c.groups = c.groups[:0]
	for i := range c.columns {
		resetColumn(&c.columns[i])
	}
}

func resetColumn(c *batch.Builder) {
	c.Reset()
	c.Data = recycled(c.Data)
}

// recycled returns a buffer emptied, or gives its memory back at once if a huge row has made it large.
func recycled(buffer []byte) []byte {
	if cap(buffer) <= largestPooled {
		return buffer[:0]
	}
	mem.Discard(buffer)
	return nil
}

// add moves some of another's rows here, with one copy for each column. Their texts are not to be read there afterwards.
func (c *carried) add(from *carried, first, end int) {
	if first == end {
		return
	}
	c.groups = append(c.groups, from.groups[first:end]...)
	for i := range c.columns {
		if more := &from.columns[i]; len(more.Spans) > 0 {
			addStretch(&c.columns[i], &more.Column, first, end)
		}
	}
}

// addStretch moves some texts that lie one after another.
func addStretch(to *batch.Builder, from *batch.Column, first, end int) {
	spans, held := from.Spans[first:end], len(to.Spans)
	shift, text := len(to.Data)-spans[0].Start, from.Data[spans[0].Start:spans[len(spans)-1].End]
	to.Data, to.Spans = append(mem.Stretch(to.Data, len(text)+batch.Slack), text...), mem.Stretch(to.Spans, len(spans))[:held+len(spans)]
	if len(text) > largestPooled {
		mem.Discard(slices.Clip(text))
	}
	added := to.Spans[held:][:len(spans)]
	for i, span := range spans {
		added[i] = batch.Span{Start: span.Start + shift, End: span.End + shift}
	}
	if len(from.Types) > 0 {
		to.Types = append(to.Types, from.Types[first:end]...)
	}
}

// appendPage appends some rows, whose texts may lie anywhere, as a page.
func (c *carried) appendPage(dst []byte, first, end int) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(end-first))
	dst = append(dst, bytesOf(c.groups[first:end])...)
	for i := range c.columns {
		column := c.columns[i].Column
		column.Spans, column.Types = column.Spans[min(first, len(column.Spans)):min(end, len(column.Spans))], column.Types[min(first, len(column.Types)):min(end, len(column.Types))]
		dst = appendColumn(dst, &column)
	}
	return dst
}

// appendColumn appends how many texts and types there are, the size of each text, the texts, and the types.
func appendColumn(dst []byte, c *batch.Column) []byte {
	dst = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(dst, uint32(len(c.Spans))), uint32(len(c.Types)))
	sizes, size := len(dst), 0
	dst = mem.Stretch(dst, 4*len(c.Spans))[:sizes+4*len(c.Spans)]
	for i, span := range c.Spans {
		binary.LittleEndian.PutUint32(dst[sizes+4*i:sizes+4*i+4], uint32(span.End-span.Start))
		size += span.End - span.Start
	}
	return append(c.AppendTo(mem.Stretch(dst, size+len(c.Types)+batch.Slack)), bytesOf(c.Types)...)
}

// load sets c to a copy of the rows at the start of a page, and returns what follows them.
func (c *carried) load(page []byte) []byte {
	c.groups = extended(c.groups[:0], int(binary.LittleEndian.Uint32(page)))
	page = page[4+copy(bytesOf(c.groups), page[4:]):]
	for i := range c.columns {
		page = loadColumn(&c.columns[i], page)
	}
	return page
}

func loadColumn(c *batch.Builder, page []byte) []byte {
	texts, types := int(binary.LittleEndian.Uint32(page)), int(binary.LittleEndian.Uint32(page[4:]))
	page = page[8:]
	spans, at := extended(c.Spans[:0], texts), 0
	for i := range spans {
		end := at + int(binary.LittleEndian.Uint32(page))
		spans[i], at, page = batch.Span{Start: at, End: end}, end, page[4:]
	}
	c.Data, c.Spans, c.Types = append(mem.Stretch(c.Data[:0], at+batch.Slack), page[:at]...), spans, extended(c.Types[:0], types)
	return page[at+copy(bytesOf(c.Types), page[at:]):]
}

// windowRows are those of a block, with what each adds to its group. The first are plain: see window_plain.go.
type windowRows struct {
	carried
	plan   *Plan
	inputs [][]decimal.Small // for each cell, and then for the plain rows, for the rest of the plan's plainParts
	plain  int
	notes  batch.Builder // for the other rows
}

// A rowState is what one row adds to its group.
type rowState struct {
	inputs []decimal.Small // for each cell
	notes  []byte
}

func (p *Plan) newWindowRows() *windowRows {
	return &windowRows{carried: p.newCarried(), plan: p, inputs: make([][]decimal.Small, max(len(p.cells), len(p.plainParts)))}
}

func (w *windowRows) reset() {
	w.carried.reset()
	resetColumn(&w.notes)
	for i := range w.inputs {
		w.inputs[i] = w.inputs[i][:0]
	}
	w.plain = 0
}

// state returns that of a row, in the memory of room.
func (w *windowRows) state(room *rowState, row int) rowState {
	if row < w.plain {
		return w.plan.plainState(room, w.inputs, row)
	}
	return rowState{w.plan.gatherInputs(room, w.inputs, row), w.notes.At(row - w.plain)}
}

func (p *Plan) gatherInputs(room *rowState, columns [][]decimal.Small, row int) []decimal.Small {
	room.inputs = extended(room.inputs[:0], len(p.cells))
	for i := range room.inputs {
		room.inputs[i] = columns[i][row]
	}
	return room.inputs
}

// addRow takes in a row.
func (g *group) addRow(row rowState) {
	for i, total := range g.totals {
		total.addSmall(row.inputs[i])
	}
	g.addNotes(row.notes)
}

// addRows adds the lines of the vectors, up to one whose payload fails. They get the group 0.
func (r *Runs) addRows(to *windowRows) (err error) {
	p, n, held := r.plan, len(r.keys), to.len()
	rows := r.rows
	if rows == nil && n < r.in.Len() {
		rows = r.allLines()
	}
	if rows != nil {
		rows = rows[:n]
	}
	if p.Pieces > 0 {
		n, err = r.Payload(to.columns[:p.Pieces], r.in, rows)
		for i := range p.Pieces {
			to.columns[i].Spans = to.columns[i].Spans[:held+n]
		}
	}
	for i, o := range p.neighbours {
		r.addTexts(&to.columns[p.Pieces+i], o.column, rows, n)
	}
	to.groups = mem.Stretch(to.groups, n)[:held+n]
	clear(to.groups[held:])
	if !p.hasPlainRows || to.plain < held || !r.isOnlyInputs() {
		r.addStates(to, n)
		return err
	}
	for i, part := range p.plainParts {
		inputs := r.values[p.parts[part].column:]
		if i < len(p.cells) {
			inputs = r.inputs[i:]
		}
		to.inputs[i] = append(mem.Stretch(to.inputs[i], n), inputs[0][:n]...)
	}
	to.plain += n
	return err
}

func (r *Runs) allLines() []uint32 {
	r.lines = extended(r.lines[:0], len(r.keys))
	scan.FillRange(r.lines, 0)
	return r.lines
}

// addStates makes a group of each line, and adds the first n of those.
func (r *Runs) addStates(to *windowRows, n int) {
	s := &r.store
	s.reset(len(r.keys))
	s.update(r.allLines(), &r.vectors)
	defer s.shrink()
	to.notes.Data = slices.Grow(to.notes.Data, r.noted+hugeText*int(bit(r.noted >= hugeText))) // growing step by step would copy a huge one
	for line := range n {
		for cell, value := range s.cells(line) {
			to.inputs[cell] = append(to.inputs[cell], unlinked(value))
		}
		to.notes.Add(s.appendNotes(s.appendWides(to.notes.Data, s.cells(line)), line))
	}
}

// setPositions numbers the rows, as those of a block.
func (w *windowRows) setPositions(block int) {
	positions := w.positions()
	data, spans := slices.Grow(positions.Data, PositionSize*w.len()+batch.Slack), extended(positions.Spans, w.len())
	for row := range spans {
		spans[row] = batch.Span{Start: len(data), End: len(data) + PositionSize}
		data = binary.BigEndian.AppendUint64(data, uint64(block)<<32|uint64(row))
	}
	positions.Data, positions.Spans = data, spans
}

// appendRecord appends a row without its group.
func (w *windowRows) appendRecord(dst []byte, room *rowState, row int) []byte {
	state := w.state(room, row)
	for _, input := range state.inputs {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(input))
	}
	size := len(state.notes)
	for i := range w.columns[:len(w.columns)-1] {
		size += len(w.columns[i].At(row))
	}
	if size >= hugeText { // growing step by step would copy it
		dst = slices.Grow(dst, size+hugeText)
	}
	dst = appendSized(dst, state.notes)
	for i := range w.columns {
		if c := &w.columns[i]; len(c.Spans) > 0 {
			if dst = appendSized(dst, c.At(row)); len(c.Types) > 0 {
				dst = append(dst, byte(c.Types[row]))
			}
		}
	}
	return dst
}

// addRecord undoes appendRecord.
func (w *windowRows) addRecord(record []byte, group uint32) {
	p := w.plan
	for cell := range p.cells {
		w.inputs[cell] = append(w.inputs[cell], decimal.Small(binary.LittleEndian.Uint64(record[8*cell:])))
	}
	text, record := cutSized(record[8*len(p.cells):])
	if p.hasPlainRows && p.onlyCells && w.plain == w.len() && len(text) == 0 {
		w.plain++
	} else {
		w.notes.Add(appendShort(w.notes.Data, text))
	}
	w.groups = append(w.groups, group)
	for i := 0; len(record) > 0; i++ {
		c := &w.columns[i]
		text, record = cutSized(record)
		if c.Add(appendShort(c.Data, text)); i >= p.Pieces && i < len(w.columns)-1 {
			c.Types, record = append(c.Types, batch.Type(record[0])), record[1:]
		}
	}
}

// AddRecord adds to the segment what Records.Each gave.
func (r *Runs) AddRecord(key, record []byte) {
	s := r.segment
	starts := s.Groups == 0 || string(s.open().key) != string(key)
	if starts {
		s.Groups++
		s.open().setKey(key)
	}
	s.rows.addRecord(record, bit(starts))
}
