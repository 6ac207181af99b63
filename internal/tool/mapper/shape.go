package mapper

// A shaper works on columns. It takes the records that the steps have kept in runs that print the same columns,
// which as a rule is all of them at once, gathers the places of each column's texts, and has the printer copy them.

import (
	"github.com/millrace/millrace/internal/expr"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/row"
)

// records are some rows of a block, or some matches. The methods are those of row.Batch.
type records interface {
	Len() int
	Width(r int) int
	Has(r, i int) bool
	Row(r int) row.Span
	Field(r, i int) row.Span
	Origin(r int) int
	Column(dst *row.Column, i int, rows []uint32)
}

// maxColumns is how many columns are gathered at once. A wider record is printed a field at a time.
const maxColumns = 1024

// A shaper makes pairs or rows of the records of one worker.
type shaper struct {
	*recipe
	*binding
	table   *row.Table
	reader  *row.Reader
	printer *row.Printer
	machine *expr.Machine
	onKept  func(*expr.Result) error
	// printRun prints the current run. It is printColumns, unless the kind has a way of its own.
	printRun func() error
	checks   bool // a record may lack a required field, as the reader has not been told of those

	// The records at hand.
	out     *sink
	in      records
	data    []byte     // what their spans point into
	uniform bool       // all have the same fields
	plain   bool       // none of their fields holds a TAB or a line end
	grid    *row.Batch // if set, the records, whose neighbouring fields can be printed in one piece
	lastBad int        // the record that was last skipped

	// The current run.
	result *expr.Result // if there are steps
	first  int          // where the run starts in result
	rows   []uint32
	width  int

	every    []uint32 // 0, 1, 2...
	gathered []row.Column
	stores   []store // for each column
}

// A store holds the memory of one column from run to run.
type store struct {
	field                     row.Column
	constant, joined, lowered buffer
}

func newShaper(r *recipe, table *row.Table, reader *row.Reader, printer *row.Printer) *shaper {
	s := &shaper{recipe: r, table: table, reader: reader, printer: printer}
	s.printRun = s.printColumns
	s.onKept = func(result *expr.Result) error {
		s.result = result
		return s.emit(result.Rows)
	}
	return s
}

func (s *shaper) use(b *binding) {
	s.binding = b
	if b.program != nil {
		s.machine = b.program.NewMachine()
		s.machine.RowLength = s.rowLength
	}
}

// rowLength is what entitles a long row to large results. Combining makes copies of its own, which leave no room for those.
func (s *shaper) rowLength(r int) int {
	if s.out.combiner != nil {
		return 0
	}
	return s.in.Row(r).End - s.in.Row(r).Start
}

// shape takes records through the steps, and puts what is left into the sink.
func (s *shaper) shape(out *sink, in records, data []byte) error {
	s.out, s.in, s.data, s.lastBad = out, in, data, -1
	out.records += in.Len()
	if s.machine != nil {
		return s.machine.Run((*stepInput)(s), s.onKept)
	}
	for len(s.every) < in.Len() {
		s.every = append(s.every, uint32(len(s.every)))
	}
	return s.emit(s.every[:in.Len()])
}

// emit prints or folds some records, a run at a time.
func (s *shaper) emit(rows []uint32) (err error) {
	for first := 0; first < len(rows) && err == nil; {
		r := int(rows[first])
		if field := s.lacks(r); field >= 0 {
			err = s.rejectShort(r, field)
			first++
			continue
		}
		s.first, s.width = first, s.in.Width(r)
		s.rows = rows[first:][:s.runLength(rows[first:])]
		if s.out.combiner != nil {
			err = s.fold(s.out.combiner)
		} else {
			err = s.printRun()
		}
		first += len(s.rows)
	}
	return err
}

// lacks returns a required field that record r has not, or -1.
func (s *shaper) lacks(r int) int {
	for i := 0; s.checks && i < len(s.required); i++ {
		if !s.in.Has(r, s.required[i]) {
			return s.required[i]
		}
	}
	return -1
}

// runLength returns how many of the records print the same columns as the first.
func (s *shaper) runLength(rows []uint32) int {
	if s.uniform || !s.checks && !s.open {
		return len(rows)
	}
	n := 1
	for n < len(rows) && s.lacks(int(rows[n])) < 0 && (!s.open || s.in.Width(int(rows[n])) == s.width) {
		n++
	}
	return n
}

// skip counts record r as skipped, if bad ones are.
func (s *shaper) skip(r int) bool {
	if s.table.SkipBad && r != s.lastBad { // after --explode it may come many times
		s.reader.Tally.Skipped++
		s.lastBad = r
	}
	return s.table.SkipBad
}

func (s *shaper) reject(r int, err error) error {
	if s.skip(r) {
		return nil
	}
	return problem.Hint(input.At(s.in.Origin(r), err), "--skip-bad leaves such lines out")
}

func (s *shaper) rejectShort(r, field int) error {
	if s.skip(r) {
		return nil
	}
	return s.reader.Lacking(r, field)
}

// end returns the field after the last that a source takes from the current run.
func (s *shaper) end(from *source) int {
	switch {
	case from.Kind != row.Fields:
		return from.From + 1
	case from.To == row.ToEnd:
		return max(s.width, from.Least)
	}
	return from.To
}

// countColumns returns how many columns the current run has in the output.
func (s *shaper) countColumns() (count int) {
	for i := range s.sources {
		count += max(s.end(&s.sources[i])-s.sources[i].From, 0)
	}
	return count
}

// A cursor is a place among the columns of the output.
type cursor struct{ source, field int }

// next returns the source of one column, and moves on to the next.
func (s *shaper) next(at *cursor) source {
	for s.sources[at.source].From+at.field >= s.end(&s.sources[at.source]) {
		*at = cursor{source: at.source + 1}
	}
	from := s.sources[at.source]
	from.From += at.field
	at.field++
	from.Pick = s.latest(from.Pick)
	return from
}

// nextPiece returns the texts of the next column or, if they can be copied together, those of several.
func (s *shaper) nextPiece(at *cursor, storeNumber int) row.Column {
	from := s.next(at)
	if s.grid == nil || from.Kind != row.Fields {
		return s.texts(from, storeNumber)
	}
	end, most := from.From+1, min(s.end(&s.sources[at.source]), s.width)
	for end < most && s.latest(row.Pick{From: end}).Kind == row.Fields {
		end, at.field = end+1, at.field+1
	}
	if end == from.From+1 {
		return s.texts(from, storeNumber)
	}
	own := &s.store(storeNumber).field
	s.grid.Stretch(own, from.From, end, s.rows)
	return *own
}

func (s *shaper) store(number int) *store {
	for len(s.stores) <= number {
		s.stores = append(s.stores, store{})
	}
	return &s.stores[number]
}

// latest returns the column of the steps that has replaced a field, or else the field.
func (s *shaper) latest(p row.Pick) row.Pick {
	if len(s.replaced) > 0 && p.Kind == row.Fields {
		if column, ok := s.replaced[p.From]; ok {
			p.Kind, p.From = row.Added, column
		}
	}
	return p
}

// texts returns one column of the current run. It stays valid until the same store is used again.
func (s *shaper) texts(from source, storeNumber int) row.Column {
	s.store(storeNumber + len(from.more)) // the last that glue borrows, made first so that own does not move
	own := s.store(storeNumber)
	column := s.gather(from.Pick, own)
	if len(from.more) > 0 {
		column = s.glue(column, from.more, storeNumber)
	}
	if from.key && s.lower {
		own.lowered.reset()
		for r := range column.Spans {
			own.lowered.add(appendLower(own.lowered.Data, column.At(r)))
		}
		lowered := own.lowered.column()
		column.Data, column.Spans = lowered.Data, lowered.Spans
	}
	return column
}

func (s *shaper) gather(p row.Pick, own *store) row.Column {
	switch p.Kind {
	case row.Constant:
		return own.constant.repeat(p.Text, len(s.rows))
	case row.FileName:
		return own.constant.repeat(row.BaseName(s.reader.Block.File), len(s.rows))
	case row.Added:
		return s.computed(p.From)
	default:
		s.cut(&own.field, p.From, s.rows)
		return own.field
	}
}

// cut sets dst to a field of some records.
func (s *shaper) cut(dst *row.Column, field int, rows []uint32) {
	if field >= 0 {
		s.in.Column(dst, field, rows)
		return
	}
	*dst = row.Column{Data: s.data, Spans: dst.Spans[:0], Types: dst.Types[:0]}
	for _, r := range rows {
		var span row.Span
		switch at := s.in.Width(int(r)) + field; {
		case field == wholeRecord:
			span = s.in.Row(int(r))
		case at >= 0:
			span = s.in.Field(int(r), at)
		default:
			span = s.in.Field(int(r), row.ToEnd) // the fill
		}
		dst.Spans = append(dst.Spans, span)
	}
}

// glue joins the pieces of a template. It borrows the stores of the columns that are still to come.
func (s *shaper) glue(first row.Column, more []row.Pick, storeNumber int) row.Column {
	var room [8]row.Column
	pieces := append(room[:0], first)
	for i, p := range more {
		pieces = append(pieces, s.gather(s.latest(p), &s.stores[storeNumber+1+i]))
	}
	joined := &s.stores[storeNumber].joined
	joined.reset()
	for r := range s.rows {
		data := joined.Data
		for i := range pieces {
			data = append(data, pieces[i].At(r)...)
		}
		joined.add(data)
	}
	return joined.column()
}

// printColumns prints the current run.
func (s *shaper) printColumns() error {
	count := s.countColumns()
	if count > maxColumns {
		return s.printWide(count)
	}
	s.gathered = s.gathered[:0]
	size := 0
	for column, at := 0, (cursor{}); column < count; column++ {
		texts := s.nextPiece(&at, len(s.gathered))
		s.gathered, column = append(s.gathered, texts), column+texts.Inner
		for _, span := range texts.Spans {
			size += span.End - span.Start
		}
	}
	stride := len(s.rows)
	if size > s.out.limit { // a long text may come again in every row
		stride = 1
	}
	for first := 0; first < len(s.rows); {
		last := min(first+stride, len(s.rows))
		if size > s.out.limit {
			if err := s.out.expect(s.gatheredSize(first)); err != nil {
				return err
			}
		}
		lines, bad, err := s.printer.AppendColumns(s.out.lines, s.gathered, first, last)
		s.out.lines, first = lines, last
		if err != nil {
			if err := s.reject(int(s.rows[bad]), err); err != nil {
				return err
			}
			first = bad + 1
		}
		if err := s.out.makeRoom(); err != nil {
			return err
		}
	}
	return nil
}

// gatheredSize returns the length of the texts in one row of the gathered columns.
func (s *shaper) gatheredSize(r int) (size int) {
	for i := range s.gathered {
		size += len(s.gathered[i].At(r))
	}
	return size
}

// printWide prints the current run a field at a time, which takes no memory for each column.
func (s *shaper) printWide(count int) error {
	rows, first := s.rows, s.first
	defer func() { s.rows = rows }()
	for i, r := range rows {
		s.rows, s.first = rows[i:i+1], first+i
		start := len(s.out.lines)
		var err error
		for column, at := 0, (cursor{}); column < count && err == nil; column++ {
			texts := s.texts(s.next(&at), 0)
			s.out.lines, err = s.printer.Append(s.out.lines, column, texts.At(0), texts.TypeAt(0))
		}
		if err == nil {
			s.out.lines = s.printer.End(s.out.lines, start)
			err = s.out.makeRoom()
		} else {
			s.out.lines = s.out.lines[:start]
			err = s.reject(int(r), err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
