package agg

// Results are gathered some hundred groups at a time, and then go to the Encoder as one batch. A group that is only
// cells is merely copied at first, and its numbers are formatted later, a column at a time. So a window, which must add
// its rows one after another, leaves that work to all cores.

import (
	"bytes"
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/datatype"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/mem"
)

// An Encoder appends to dst whatever is to be made of some results. The batch has a column for each field of the key, or
// in a window for each piece of the payload, and then one for each result. What is appended reaches the output in the order
// of the groups.
type Encoder func(dst []byte, rows batch.Columns) ([]byte, error)

const (
	resultRows  = 256
	resultBytes = 64 << 10
)

// results serves one goroutine at a time.
type results struct {
	plan     *Plan
	lead     batch.Builder   // the keys, each followed by the plan's keySep; empty in a window
	values   []batch.Builder // for each of plan.given
	cells    []decimal.Small // those of the last groups, which values does not have yet
	wides    []decimal.Wide  // in a window, the sums that those link to
	size     int             // about that of values
	keyTypes [][]batch.Type  // for each of plan.typeCells
	numbers  []decimal.Small
	scratch  *group // empty between calls
	single   *group // for one that is only cells

	encoder Encoder
	columns batch.Columns
	bounds  []uint32
	swapped [][]byte
	fields  []batch.Builder
	key     KeyFields
}

func (p *Plan) newResults() *results {
	r := &results{plan: p, values: make([]batch.Builder, len(p.given)), scratch: p.newGroup(), single: p.newGroup()}
	r.keyTypes = make([][]batch.Type, len(p.typeCells))
	for i, o := range p.given {
		if !o.text && !p.Combiner {
			r.values[i].Type = batch.Number
		}
	}
	return r
}

func (r *results) len() int { return len(r.lead.Spans) }

func (r *results) full() bool { return r.len() >= resultRows || r.size+len(r.lead.Data) >= resultBytes }

func (r *results) isHuge() bool { return r.size+len(r.lead.Data) >= 4*hugeText }

func (r *results) addLead(lead []byte) {
	start := len(r.lead.Data)
	r.lead.Data = append(appendShort(r.lead.Data, lead), r.plan.keySep)
	r.lead.Spans = append(r.lead.Spans, batch.Span{Start: start, End: start + len(lead)})
}

func (r *results) addBlankLeads(n int) {
	r.lead.Spans = mem.Stretch(r.lead.Spans, n)[:r.len()+n]
	clear(r.lead.Spans[r.len()-n:])
}

// addCells adds one of a store's groups, if it is only cells.
func (r *results) addCells(s *store, number int, key []byte) bool {
	if !r.plan.onlyCells || s.notes.has(number) {
		return false
	}
	held := len(r.cells)
	for _, cell := range s.cells(number) {
		if _, linked := cell.Linked(); linked {
			r.cells = r.cells[:held]
			return false
		}
		r.cells = append(r.cells, cell)
	}
	r.addLead(key)
	return true
}

// encodeRuns is addCells and encode for groups that have the numbers from first on, and the given keys.
// The store must have only cells, and nothing else may have been gathered.
func (r *results) encodeRuns(dst []byte, s *store, first int, data []byte, heads []scan.Span) ([]byte, error) {
	cells := s.words[first*s.stride:][:len(heads)*s.stride]
	if p := r.plan; !p.single || p.escaped {
		r.cells = append(r.cells, cells...)
		for _, head := range heads {
			r.addLead(textOf(data, head))
		}
		return r.encode(dst)
	}
	defer r.clear()
	r.columns = append(r.columns[:0], batch.Column{Data: data, Spans: heads})
	r.format(cells, s.stride, &r.columns[0])
	return r.encodeRows(dst, 0, len(heads))
}

// encodeSome encodes the first of some groups of a table, as many as make a batch, and returns the numbers of the others.
func (r *results) encodeSome(dst []byte, t *Table, numbers []uint32) (_ []byte, rest []uint32, err error) {
	if t.isOnlyCells() {
		r.lead.Data, r.lead.Spans = t.keys.AppendKeys(r.lead.Data, r.lead.Spans, numbers[:min(len(numbers), resultRows)], r.plan.keySep, resultBytes)
		width := len(t.blank)
		r.cells = extended(r.cells, r.len()*width)
		for cell := range width {
			to, from := r.cells, t.words
			for i, number := range numbers[:r.len()] {
				to[i*width+cell] = from[int(number)*t.stride+cell]
			}
		}
	}
	var room [slack]byte
	for rest = numbers[r.len():]; len(rest) > 0 && !r.full(); rest = rest[1:] {
		number := int(rest[0])
		key := t.keys.Key(number, &room)
		if r.addCells(&t.store, number, key) {
			continue
		}
		t.load(r.scratch, number)
		t.distinct.load(r.scratch, number)
		if err := r.addScratch(key); err != nil {
			return dst, nil, err
		}
	}
	dst, err = r.encode(dst)
	return dst, rest, err
}

// addStored adds one of a store's groups.
func (r *results) addStored(s *store, number int, key []byte) error {
	if r.addCells(s, number, key) {
		return nil
	}
	s.load(r.scratch, number)
	return r.addScratch(key)
}

// addScratch adds the scratch group, and empties it.
func (r *results) addScratch(key []byte) error {
	g := r.scratch
	defer g.reset(nil)
	g.setKey(key[:min(len(key), wholeKey)]) // which serves only for messages
	if err := g.checkSize(); err != nil {
		return err
	}
	return r.add(g, key)
}

// add adds the results of a group. If it has spilled, no rows can be added to it afterwards.
func (r *results) add(g *group, lead []byte) error {
	if cells, ok := g.appendCells(r.cells); ok {
		r.cells = cells
		r.addLead(lead)
		return nil
	}
	r.formatCells()
	if err := g.settle(); err != nil {
		return err
	}
	for i := range r.plan.given {
		o := &r.plan.given[i]
		r.addValue(i, o.result(g, r.values[i].Data, o))
	}
	r.addKeyTypes(func(cell int) decimal.Small { return g.totals[cell].small })
	r.addLead(lead)
	return g.err
}

// addValue takes the text of one result, appended to its column.
func (r *results) addValue(i int, data []byte) {
	o, column := &r.plan.given[i], &r.values[i]
	t := batch.String
	switch {
	case len(data) == len(column.Data):
		t = batch.Missing
	case o.typed:
		data, t = data[:len(data)-1], batch.Type(data[len(data)-1])
	}
	if r.size += len(data) - len(column.Data); o.text {
		column.Types = append(column.Types, t)
	}
	column.Add(data)
}

// addCopy adds the results that are one row of another's values.
func (r *results) addCopy(from *results, row int) {
	r.formatCells()
	for i := range r.values {
		column, source := &r.values[i], &from.values[i]
		column.Add(appendShort(column.Data, source.At(row)))
		if r.size += len(source.At(row)); len(source.Types) > 0 {
			column.Types = append(column.Types, source.Types[row])
		}
	}
	r.addBlankLeads(1)
}

// formatCells brings the values up to date.
func (r *results) formatCells() {
	if len(r.cells) > 0 {
		r.format(r.cells, max(len(r.plan.cells), len(r.plan.plainParts)), &r.lead.Column)
		r.cells, r.wides = r.cells[:0], r.wides[:0]
	}
}

// format adds the values of some groups that are only cells, and are the last of those that have the given keys.
func (r *results) format(cells []decimal.Small, stride int, keys *batch.Column) {
	p := r.plan
	r.numbers = extended(r.numbers[:0], (len(cells)+stride-1)/stride)
	first := len(keys.Spans) - len(r.numbers)
	for i := range p.given[:len(p.given)-int(bit(p.givesPosition))] {
		o, column := &p.given[i], &r.values[i]
		if o.quick == nil {
			fill(r.numbers, decimal.None)
		} else {
			o.quick(r.numbers, cells, stride, o)
		}
		for row := 0; len(r.wides) > 0 && o.quick != nil && row < len(r.numbers); row++ {
			if _, linked := cells[row*stride+o.sumCell()].Linked(); linked {
				r.numbers[row] = decimal.None
			}
		}
		column.Data, column.Spans = decimal.AppendColumn(column.Data, column.Spans, r.numbers, o.format)
		for row, number := range r.numbers {
			if number == decimal.None {
				start := len(column.Data)
				column.Data = r.appendOne(column.Data, o, keys.At(first+row), cells[row*stride:])
				column.Spans[first+row] = batch.Span{Start: start, End: len(column.Data)}
			}
		}
	}
	for at := 0; p.typeCells != nil && at < len(cells); at += stride {
		r.addKeyTypes(func(cell int) decimal.Small { return cells[at+cell] })
	}
	if p.givesPosition {
		addPositions(&r.values[len(r.values)-1], cells[len(p.cells)-1:], stride, len(r.numbers))
	}
}

// link returns a cell that stands for a copy of a sum.
func (r *results) link(sum *decimal.Wide) decimal.Small {
	r.wides = append(r.wides, *sum)
	return decimal.Link(len(r.wides) - 1)
}

// sumCell returns the last cell that a quick result reads, which alone may link to a sum.
func (o *output) sumCell() int { return o.cells[len(o.parts)-1] }

// appendOne appends a result that is no Small.
func (r *results) appendOne(dst []byte, o *output, key []byte, cells []decimal.Small) []byte {
	if len(r.wides) > 0 && o.quick != nil {
		count := decimal.One
		if len(o.parts) > 1 {
			count = cells[o.cells[0]]
		}
		if at, linked := cells[o.sumCell()].Linked(); linked && count > 0 {
			return r.wides[at].AppendOver(dst, count, o.format)
		}
	}
	r.single.setCells(key, cells)
	for cell := 0; len(r.wides) > 0 && cell < len(r.single.totals); cell++ {
		if at, linked := cells[cell].Linked(); linked {
			r.single.totals[cell].reset()
			r.single.addWide(cell, &r.wides[at])
		}
	}
	return o.result(r.single, dst, o)
}

func addPositions(to *batch.Builder, cells []decimal.Small, stride, n int) {
	data, spans := slices.Grow(to.Data, n*PositionSize), extended(to.Spans, n)
	for i, added := 0, spans[len(to.Spans):]; i < len(added); i++ {
		added[i] = batch.Span{Start: len(data), End: len(data) + PositionSize}
		data = appendPosition(data, cells[i*stride])
	}
	to.Data, to.Spans = data, spans
}

func totalsOf(totals, cells []decimal.Small, stride int, o *output) {
	cells = cells[o.cells[0]:]
	for i := range totals {
		totals[i] = cells[i*stride]
	}
}

func meansOf(means, cells []decimal.Small, stride int, o *output) {
	decimal.Means(means, cells[o.cells[1]:], cells[o.cells[0]:], stride, o.format.Places)
}

// encode hands what has been gathered to the plan's Encoder, and starts afresh.
func (r *results) encode(dst []byte) ([]byte, error) {
	if r.len() == 0 {
		return dst, nil
	}
	defer r.clear()
	p := r.plan
	r.formatCells()
	if r.lead.Data = slices.Grow(r.lead.Data, batch.Slack); r.isHuge() { // growing step by step would copy it
		dst = slices.Grow(dst, r.size+len(r.lead.Data)+hugeText)
	}
	switch {
	case p.single && !p.escaped && !p.Total:
		r.columns = append(r.columns[:0], r.lead.Column)
	case p.Total:
		r.columns = r.columns[:0]
	case !r.splitKeysAtOnce():
		return r.encodeByWidth(dst)
	}
	return r.encodeRows(dst, 0, r.len())
}

// encodeRows encodes some rows, whose leading columns have been set.
func (r *results) encodeRows(dst []byte, first, end int) ([]byte, error) {
	if r.plan.Times {
		r.swapped = append(r.swapped, make([][]byte, max(len(r.columns)-len(r.swapped), 0))...)
		for i := range r.columns {
			field := &r.columns[i]
			field.Data, r.swapped[i] = datatype.SwapZones(r.swapped[i], field.Data, field.Spans, batch.Slack)
		}
	}
	for i, types := range r.keyTypes {
		r.columns[i].Types = types[first:end]
	}
	for i := range r.values {
		column := r.values[i].Done()
		if column.Spans = column.Spans[first:end]; len(column.Types) > 0 {
			column.Types = column.Types[first:end]
		}
		r.columns = append(r.columns, column)
	}
	if r.encoder == nil {
		r.encoder = r.plan.NewEncoder()
	}
	return r.encoder(dst, r.columns)
}

func (r *results) setFields(width int) {
	r.fields = extended(r.fields[:0], width)
	for i := range r.fields {
		r.fields[i].Reset()
	}
}

// splitKeysAtOnce sets the columns of the keys in one vector pass, if all are equally wide and none has an escape.
func (r *results) splitKeysAtOnce() bool {
	p, keys := r.plan, r.lead.Data
	if p.keyEnd == ToEnd || p.escaped && bytes.IndexByte(keys, escapeMark) >= 0 || len(keys) >= hugeText {
		return false
	}
	r.bounds = append(slices.Grow(r.bounds[:0], 2*len(keys)+64), ^uint32(0))
	r.bounds = r.bounds[:1+len(scan.Offsets(r.bounds[1:], keys, p.keySep, p.keySep))] // in place, since there is room
	r.setFields(p.keyWidth)
	r.columns = r.columns[:0]
	for i := range r.fields {
		field := &r.fields[i]
		field.Spans = extended(field.Spans, r.len())
		scan.Gather(field.Spans, r.bounds[i:], p.keyWidth, 1, 0)
		r.columns = append(r.columns, batch.Column{Data: keys, Spans: field.Spans})
	}
	return true
}

// encodeByWidth splits the keys one by one, and makes a batch of each run of them that are equally wide.
func (r *results) encodeByWidth(dst []byte) (_ []byte, err error) {
	first := 0
	flush := func(end int) {
		r.columns = r.columns[:0]
		for i := range r.fields {
			r.columns = append(r.columns, r.fields[i].Done())
		}
		dst, err = r.encodeRows(dst, first, end)
		first = end
	}
	for row := 0; row < r.len() && err == nil; row++ {
		fields := r.plan.SplitKey(&r.key, r.lead.At(row))
		if row > 0 && len(fields) != len(r.fields) {
			flush(row)
		}
		if row == first {
			r.setFields(len(fields))
		}
		for i, field := range fields {
			column := &r.fields[i]
			column.Add(append(column.Data, field...))
		}
	}
	if err == nil {
		flush(r.len())
	}
	return dst, err
}

func (r *results) clear() {
	if r.isHuge() {
		mem.Discard(r.lead.Data)
		for i := range r.values {
			mem.Discard(r.values[i].Data)
		}
		fresh := r.plan.newResults()
		fresh.encoder = r.encoder
		*r = *fresh
	}
	r.lead.Reset()
	for i := range r.values {
		r.values[i].Reset()
	}
	for i := range r.keyTypes {
		r.keyTypes[i] = r.keyTypes[i][:0]
	}
	r.cells, r.wides, r.size = r.cells[:0], r.wides[:0], 0
}
