package agg

// A batch is read a column at a time, on the guess that all its rows are good and none is a partial result. Faults
// are only listed. If there are any, the batch is read again: first with a look at each row's last field, and then
// without the rows that are still bad.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/scan"
)

const (
	// ChunkSize is a good number of bytes for a batch of text where memory is short. Up to four times as many are a little quicker.
	ChunkSize = 8 << 10
	// hugeText is the size from which a text's memory counts for more than its speed.
	hugeText = 256 << 10
	// mostNoted keeps the offsets of notes in 32 bits.
	mostNoted = 1 << 30
)

// The causes of a BadValue, beside those of decimal.Parse and a partial result that cannot be used.
var (
	ErrAbsent    = errors.New("a field is absent")
	ErrAmbiguous = errors.New("several fields follow the key")
)

// A BadValue says why a row cannot be read.
type BadValue struct {
	Row, Width int    // in its batch, and how many fields it has
	Field      int    // the one to blame
	User       string // the aggregate that reads it, or "key"
	Implicit   bool   // that names no field
	Value      []byte // valid as long as the batch
	Cause      error
}

func (e *BadValue) Error() string { return e.Cause.Error() }

// A Reject is told of each bad row of a batch, in order. If it returns nil the row is left out. A nil Reject fails with the BadValue.
type Reject func(b batch.Batch, bad *BadValue) error

// reader turns batches into vectors.
type reader struct {
	vectors
	in       batch.Batch
	rows     []uint32 // those of in that the vectors hold; nil if all
	position decimal.Small

	width  int      // of all rows, or -1
	bounds []uint32 // those of a grid, or nil
	stride int
	apart  []bool // for each line, whether its values are not to be read; empty if all are
	faults []BadValue

	kept        []uint32
	column, one batch.Column
	oneRow      [1]uint32
	keyColumns  []batch.Column
	joined      []byte // keys that are no stretch of their rows
	swapped     []byte // and those that end in a time
	digits      bool   // the keys are known to hold nothing else
	parts       []scan.Part
	ends        []int
	book        codeBook
	scratch     *group
}

func (p *Plan) newReader() reader {
	r := reader{vectors: p.newVectors(), scratch: p.newGroup()}
	r.inOrder = true
	return r
}

// read fills the vectors from b and calls use, unless no row is left. The rows before one that reject refuses are used.
func (r *reader) read(b batch.Batch, reject Reject, use func() error) error {
	if b.Len() == 0 {
		return nil
	}
	defer r.forget()
	r.load(b)
	if r.readValues(r.mayHavePartial()); len(r.faults) > 0 && r.plan.Partials {
		r.readValues(true)
	}
	r.cutKeys()
	r.checkKeys()
	var refusal error
	if len(r.faults) > 0 || r.plan.SkipBlank && r.hasBlankKey() {
		if refusal = r.dropBad(reject); len(r.rows) == 0 {
			return refusal
		}
		r.readValues(r.plan.Partials)
		r.cutKeys()
	}
	if r.noted > mostNoted {
		return fmt.Errorf("the aggregates would keep over %d MiB of one row", mostNoted>>20)
	}
	r.derive()
	r.position += decimal.Whole(int64(b.Len()))
	return cmp.Or(use(), refusal)
}

func (r *reader) load(b batch.Batch) {
	r.in, r.rows, r.bounds, r.width = b, nil, nil, b.Width(0)
	if text, ok := b.(batch.Text); ok {
		if bounds, stride, isGrid := text.Grid(); isGrid {
			r.bounds, r.stride = bounds, stride
			return
		}
	}
	if even, ok := b.(batch.Even); ok && even.Alike() {
		return
	}
	for row := 1; row < b.Len() && r.width >= 0; row++ {
		if b.Width(row) != r.width {
			r.width = -1
		}
	}
}

// forget lets go of the input, and of what was made of it if that was huge.
func (r *reader) forget() {
	if r.noted >= hugeText || cap(r.joined) >= hugeText {
		r.extras, r.held, r.joined, r.swapped, r.keyColumns, r.faults = nil, nil, nil, nil, nil, nil
		r.scratch.reset(nil)
	}
	r.in, r.data, r.column.Data, r.one.Data = nil, nil, nil, nil
	for i := range r.texts {
		r.texts[i].Data = nil
	}
}

// rowOf returns which row of the batch a line of the vectors is.
func (r *reader) rowOf(line int) int {
	if r.rows != nil {
		return int(r.rows[line])
	}
	return line
}

func (r *reader) widthOf(line int) int {
	if r.width >= 0 {
		return r.width
	}
	return r.in.Width(r.rowOf(line))
}

// field returns one field of one line, which is slow.
func (r *reader) field(line, field int) []byte {
	r.oneRow[0] = uint32(r.rowOf(line))
	r.in.Column(&r.one, field-1, r.oneRow[:])
	return r.one.At(0)
}

// mayHavePartial is a quick look at the last fields. Where a number is wanted there, a partial result shows as a fault.
func (r *reader) mayHavePartial() bool {
	p := r.plan
	if p.Half == SecondHalf {
		return true
	}
	if !p.Partials || slices.ContainsFunc(p.columns, func(c column) bool { return c.field == r.width && c.numeric }) {
		return false
	}
	if text, ok := r.in.(batch.Text); ok {
		return !text.Printable() && bytes.IndexByte(text.Bytes(), partialMark) >= 0
	}
	if r.width < 1 {
		return true
	}
	r.in.Column(&r.column, r.width-1, nil)
	return slices.ContainsFunc(r.column.Spans, func(s batch.Span) bool { return isPartial(textOf(r.column.Data, s)) })
}

// readValues fills all the vectors but the keys, and lists the faults.
func (r *reader) readValues(partials bool) {
	p, lines := r.plan, r.in.Len()
	if r.rows != nil {
		lines = len(r.rows)
	}
	r.reset(lines)
	r.faults, r.apart = r.faults[:0], r.apart[:0]
	if p.Positions {
		r.readPositions(r.positions())
	}
	if partials || r.width < 0 || r.checkWidth(r.width) != nil {
		r.apart, r.whole = extended(r.apart, lines), false
		for line := range lines {
			r.apart[line] = r.setApart(line, partials)
		}
		if !slices.Contains(r.apart, false) {
			r.readNothing()
			return
		}
	}
	for at := range p.columns {
		if p.columns[at].isKey {
			continue
		}
		r.readColumn(at)
		if p.columns[at].partner < 0 {
			r.pairUp(at-1, at)
		}
	}
}

// readNothing is readColumn for all columns, where no line has values.
func (r *reader) readNothing() {
	for at, c := range r.plan.columns {
		if c.field == 0 || c.isType {
			r.readColumn(at)
		} else {
			fill(r.values[at], decimal.None)
			fill(r.hashes[at], decimal.None)
		}
	}
}

// setApart reports whether a line has no values to read, since it is a partial result or has the wrong number of fields.
func (r *reader) setApart(line int, partials bool) bool {
	width := r.widthOf(line)
	if partials && (width > 1 || width == 1 && r.plan.Total) {
		if last := r.field(line, width); isPartial(last) {
			if err := r.readPartial(line, last, width); err != nil {
				r.fail(line, BadValue{Field: width, Cause: err})
			}
			return true
		}
	}
	bad := r.checkWidth(width)
	if bad != nil {
		r.fail(line, *bad)
	}
	return bad != nil
}

func (r *reader) checkWidth(width int) *BadValue {
	p := r.plan
	if width < p.keyNeeds && !p.Fills {
		return &BadValue{Field: p.keyNeeds, User: "key", Cause: ErrAbsent}
	}
	for i := range p.columns {
		switch c := &p.columns[i]; {
		case width < p.locate(c, width) && !p.Fills:
			return &BadValue{Field: c.field, User: c.user, Implicit: c.implicit, Cause: ErrAbsent}
		case width > c.field && c.implicit:
			return &BadValue{Field: c.field, User: c.user, Implicit: true, Cause: ErrAmbiguous}
		}
	}
	return nil
}

// locate returns which field c is in a row of the given width.
func (p *Plan) locate(c *column, width int) int {
	if c.implicit && p.Total && width == 1 {
		return 1 // a bare list of numbers
	}
	return c.field
}

func (r *reader) fail(line int, bad BadValue) {
	bad.Row, bad.Width = r.rowOf(line), r.widthOf(line)
	r.faults = append(r.faults, bad)
}

func (r *reader) isApart(line int) bool { return len(r.apart) > 0 && r.apart[line] }

// readColumn fills the vector of one of the plan's columns.
func (r *reader) readColumn(at int) {
	p, c, values := r.plan, &r.plan.columns[at], r.values[at]
	field := p.locate(c, r.width)
	quick := c.numeric && len(c.textParts) == 0 && !c.hashed && !p.missingNumber
	switch {
	case field == 0: // the positions have been read first, as texts may need them
		return
	case c.isType:
		r.readTypes(values, field)
		return
	case r.width < 0 && c.implicit && p.Total:
		for line := range values {
			r.readValue(line, at, r.field(line, p.locate(c, r.widthOf(line))), batch.String)
		}
		return
	case quick && len(r.apart) == 0 && r.takeNumbers(values, field):
		return
	}
	column := &r.column
	r.in.Column(column, field-1, r.rows)
	if quick && decimal.ParseSpans(values, column.Data, column.Spans, p.point) && len(r.apart) == 0 {
		return
	}
	if quick && len(r.apart) == 0 {
		r.readUnparsed(column, at)
		return
	}
	sizes := r.takeTexts(column, at)
	if len(r.apart) == 0 && len(p.Missing) == 0 && (len(c.textParts) == 0 || r.hasTexts(at)) && (!c.numeric || !quick && decimal.ParseSpans(values, column.Data, column.Spans, p.point)) {
		r.readPresence(column, at, sizes < 0)
		return
	}
	for line := range values {
		if !quick || values[line] == decimal.None || r.isApart(line) {
			r.readValue(line, at, column.At(line), column.TypeAt(line))
		}
	}
}

// readUnparsed is readValue for the lines of a numeric column that have None. Most are empty, and need no more.
func (r *reader) readUnparsed(column *batch.Column, at int) {
	values, missing := r.values[at], uint32(0)
	for line, span := range column.Spans[:len(values)] {
		none, empty := bit(values[line] == decimal.None), bit(span.Start == span.End)
		if missing |= empty; none&^empty != 0 {
			r.readValue(line, at, column.At(line), column.TypeAt(line))
		}
	}
	r.whole = r.whole && missing == 0
}

func (r *reader) readPositions(values []decimal.Small) {
	position := r.position
	rest, next := values, position
	for ; len(rest) >= 4; rest, next = rest[4:], next+4*decimal.One {
		rest[0], rest[1], rest[2], rest[3] = next, next+decimal.One, next+2*decimal.One, next+3*decimal.One
	}
	for line := range rest {
		rest[line] = next + decimal.Small(line)*decimal.One
	}
	for line, row := range r.rows {
		values[line] = position + decimal.Small(row)*decimal.One
	}
}

// takeNumbers is readColumn for plain numbers that need no spans: those of a grid, and those that were never text.
func (r *reader) takeNumbers(values []decimal.Small, field int) bool {
	if r.bounds != nil && r.rows == nil && field <= r.width {
		data := r.in.(batch.Text).Bytes()
		return decimal.ParseFields(values, data[:cap(data)], r.bounds[field-1:], r.stride, r.plan.point)
	}
	if numeric, ok := r.in.(batch.Numeric); ok {
		if numbers, ok := numeric.Numbers(field-1, r.rows); ok {
			copy(values, numbers)
			r.whole = r.whole && decimal.AreNumbers(values)
			return true
		}
	}
	return false
}

// takeTexts gives a column to the vectors, if its parts want texts and none is huge. The result is negative if one is empty.
func (r *reader) takeTexts(column *batch.Column, at int) (sizes int) {
	total := 0
	for _, span := range column.Spans {
		sizes, total = sizes|(span.End-span.Start-1), total+span.End-span.Start
	}
	parts := r.plan.columns[at].textParts
	if len(parts) == 0 || total >= hugeText && slices.ContainsFunc(column.Spans, func(s batch.Span) bool { return s.End-s.Start >= hugeText }) {
		return sizes
	}
	r.texts[at].Take(column, nil)
	for _, part := range parts {
		r.textNotes += int(bit(r.plan.parts[part].kind != distinctTexts)) * (total + (pageHead+PositionSize)*len(column.Spans))
	}
	return sizes
}

// readPresence is readValue for a whole column in which only an empty text is missing. If it is numeric, it has been parsed.
func (r *reader) readPresence(column *batch.Column, at int, anyEmpty bool) {
	c, values := &r.plan.columns[at], r.values[at]
	if !c.numeric {
		clear(values)
	}
	for line := 0; anyEmpty && line < len(values); line++ {
		if span := column.Spans[line]; span.Start == span.End {
			values[line], r.whole = decimal.None, false
		}
	}
	if c.hashed {
		hashTexts(r.hashes[at], column.Data, column.Spans)
	}
}

// noteText gives a value to the text parts of a column, where the vectors' texts do not have it.
func (r *reader) noteText(line, at int, text []byte, t batch.Type) {
	parts := r.plan.columns[at].textParts
	if r.plan.Mode != Reduce && len(parts) > 1 && !r.plan.Typed { // a window's row holds it only once
		r.addNote(line, columnNote.of(at), text)
		return
	}
	for _, part := range parts {
		r.addNote(line, valueNote.of(part), r.marked(line, &r.plan.parts[part], text, t))
	}
}

// unfit stands, until pairUp, for a number of a pair that is no Small.
var unfit = decimal.Link(0)

// readValue puts one field into the vectors.
func (r *reader) readValue(line, at int, text []byte, t batch.Type) {
	p, c := r.plan, &r.plan.columns[at]
	value := decimal.None
	switch {
	case len(text) == 0 || r.isApart(line) || p.isMissing(text):
	case c.numeric:
		value = r.readNumber(line, c, text)
	default:
		value = 0
	}
	if value == decimal.None {
		if text = nil; r.hasTexts(at) {
			r.texts[at].Spans[line] = batch.Span{}
		}
	} else if !r.hasTexts(at) {
		r.noteText(line, at, text, t)
	}
	if c.hashed {
		r.hashes[at][line] = hashOf(text)
	}
	if value == unfit && c.partner == 0 {
		r.addText(line, text, c.numberParts)
		value = decimal.None
	}
	r.values[at][line], r.whole = value, r.whole && value != decimal.None
}

// readNumber returns None for a value that is missing or bad.
func (r *reader) readNumber(line int, c *column, text []byte) decimal.Small {
	if value := decimal.ParsePlain(text, r.plan.point); value != decimal.None {
		return value
	}
	switch word := decimal.TrimBlanks(text); {
	case !c.isKey && bytes.EqualFold(word, []byte("true")):
		return decimal.One
	case !c.isKey && bytes.EqualFold(word, []byte("false")):
		return 0
	}
	literal, err := decimal.Parse(text, r.plan.point, decimal.MaxDigits)
	if err != nil {
		if !decimal.IsMissing(text) {
			r.fail(line, BadValue{Field: r.plan.locate(c, r.widthOf(line)), User: c.user, Implicit: c.implicit, Value: text, Cause: err})
		}
		return decimal.None
	}
	if value, fits := literal.Small(); fits {
		return value
	}
	return unfit
}

// pairUp leaves two columns with values only in the lines where both have a Small. Larger numbers become notes.
func (r *reader) pairUp(first, second int) {
	xs, ys := r.values[first], r.values[second]
	for line, x := range xs {
		y := ys[line]
		if x.IsNumber() && y.IsNumber() {
			continue
		}
		xs[line], ys[line], r.whole = decimal.None, decimal.None, false
		if x == decimal.None || y == decimal.None {
			continue
		}
		texts := [2][]byte{r.spelt(line, first, x), r.spelt(line, second, y)}
		for i, at := range [2]int{first, second} {
			for _, part := range r.plan.columns[at].numberParts {
				text := texts[i]
				if r.plan.parts[part].kind == productSum {
					text = slices.Concat(texts[0], []byte{'*'}, texts[1])
				}
				r.addNote(line, valueNote.of(part), text)
			}
		}
	}
}

func (r *reader) spelt(line, at int, value decimal.Small) []byte {
	if value == unfit {
		return r.field(line, r.plan.columns[at].field)
	}
	return value.Append(nil, decimal.Format{Point: r.plan.point, Places: decimal.Shortest})
}

// dropBad chooses the rows to read again. It returns the first refusal, and then chooses only the rows before that.
func (r *reader) dropBad(reject Reject) error {
	slices.SortStableFunc(r.faults, func(a, b BadValue) int { return a.Row - b.Row })
	faults := slices.CompactFunc(r.faults, func(a, b BadValue) bool { return a.Row == b.Row })
	r.kept = slices.Grow(r.kept[:0], r.in.Len())
	defer func() { r.rows = r.kept }()
	for row := range r.in.Len() {
		isBlank := r.plan.SkipBlank && r.isBlank(row)
		if len(faults) == 0 || faults[0].Row != row {
			if !isBlank {
				r.kept = append(r.kept, uint32(row))
			}
			continue
		}
		bad := faults[0]
		switch faults = faults[1:]; {
		case isBlank:
		case reject == nil:
			return &bad
		default:
			if err := reject(r.in, &bad); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reader) hasBlankKey() bool {
	return slices.ContainsFunc(r.keys, func(key batch.Span) bool { return key.Start == key.End || r.data[key.Start] == r.plan.keySep })
}

func (r *reader) isBlank(line int) bool {
	if !r.plan.isBlank(r.key(line)) {
		return false
	}
	for field := r.widthOf(line); field > 0; field-- {
		if len(r.field(line, field)) > 0 {
			return false
		}
	}
	return true
}

func (r *reader) readPartial(line int, text []byte, field int) error {
	if field != 1 && field != r.plan.keyEnd+1 {
		return problem.Hint(fmt.Errorf("field %d is a partial result, but does not follow the key", field), "give the reducer the combiner's key, -k1,%d", field-1)
	}
	if r.readSubtotals(line, text) {
		return nil
	}
	parts, err := r.scratch.checkPartial(text)
	if err == nil {
		r.addNote(line, partialNote, r.hold(parts))
	}
	return err
}

// readSubtotals reads a partial result that needs no group, such as one of count or mean, if that is what text is.
func (r *reader) readSubtotals(line int, text []byte) bool {
	p, subtotals := r.plan, r.subtotals
	rest, ok := bytes.CutPrefix(text, p.subtotalsHead)
	if !ok || !p.onlyCells {
		return false
	}
	for cell := range p.stored {
		var number []byte
		number, rest, ok = bytes.Cut(rest, []byte{';'})
		if ok != (cell < p.stored-1) {
			return false
		}
		value, kind := decimal.ParsePlain(number, '.'), p.parts[cell].kind
		if value == decimal.None || kind == squareSum || kind.isCount() && (value < 0 || value.Scale() > 0) {
			return false
		}
		subtotals = append(subtotals, cellInput{line: line, cell: cell, value: value})
	}
	r.subtotals = subtotals
	return true
}
