package mapping

// A shaper works on columns. It takes the records that the steps have kept in runs that print the same columns,
// which as a rule is all of them at once, gathers the places of each column's texts, and has the printer copy them.

import (
	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/expr"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/plan"
)

// records are some rows of a block, or some matches. The methods are those of row.Batch.
type records = expr.Rows

// maxColumns is how many columns are gathered at once. A wider record is printed a field at a time.
const maxColumns = 1024

// A shaper makes pairs or rows of the records of one worker.
type shaper struct {
	*plan.Recipe
	*plan.Binding
	table   *row.Table
	reader  *row.Reader
	printer *row.Printer
	machine *expr.Machine
	onKept  func(*expr.Result) error
	// printRun prints the current run. It is printColumns, unless the kind has a way of its own.
	printRun func() error
	compacts bool // arrays of JSON lose their blanks
	checks   bool // a record may lack a required field, as the reader has not been told of those

	omit   omissions
	filter keyFilter

	// The records at hand.
	out     *sink
	in      records
	data    []byte     // what their spans point into
	uniform bool       // all have the same fields
	plain   bool       // none of their fields holds a TAB or a line end
	grid    *row.Batch // if set, the records, whose neighbouring fields can be printed in one piece
	blanks  *row.Batch // if set, the records, of which some may be blank rows
	kept    int        // how many of them the steps have kept
	lastBad int        // the record that was last skipped

	// The current run.
	result *expr.Result // if there are steps
	first  int          // where the run starts in result
	rows   []uint32
	width  int

	every    []uint32 // 0, 1, 2...
	gathered []batch.Column
	parsed   []decimal.Small
	stores   []store // for each column
}

// A store holds the memory of one column from run to run.
type store struct {
	field                              batch.Column
	constant, joined, lowered, escaped batch.Builder
	pieces                             []store // for the further pieces of a column that is glued together
}

func newShaper(r *plan.Recipe, table *row.Table, reader *row.Reader, printer *row.Printer) *shaper {
	s := &shaper{Recipe: r, table: table, reader: reader, printer: printer}
	s.printRun = s.printColumns
	s.onKept = func(result *expr.Result) error {
		if err := s.fetch(); err != nil {
			return err
		}
		s.result = result
		s.dropUnwanted()
		return s.emit(result.Rows)
	}
	return s
}

func (s *shaper) use(b *plan.Binding) {
	s.Binding = b
	if b.Program != nil {
		s.machine = b.Program.NewMachine()
		s.machine.RowLength = s.rowLength
	}
}

// rowLength is what entitles a long row to large results. An engine makes copies of its own, which leave no room for those.
func (s *shaper) rowLength(r int) int {
	if s.out.use != nil {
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

// emit prints or hands over some records, a run at a time.
func (s *shaper) emit(rows []uint32) (err error) {
	s.kept += len(rows)
	for first := 0; first < len(rows) && err == nil; {
		r := int(rows[first])
		if field := s.lacks(r); field >= 0 {
			err = s.rejectShort(r, field)
			first++
			continue
		}
		s.first, s.width = first, s.in.Width(r)
		if s.isBlank(r) {
			s.out.lines = s.printer.AppendBlank(s.out.lines, s.countColumns())
			first++
			continue
		}
		s.rows = rows[first:][:s.runLength(rows[first:])]
		if len(s.Keys) > 0 {
			s.addKeys()
		}
		if s.out.use != nil {
			err = s.handOver()
		} else {
			err = s.printRun()
		}
		first += len(s.rows)
	}
	return err
}

func (s *shaper) isBlank(r int) bool { return s.blanks != nil && s.blanks.IsBlank(r) }

// lacks returns a required field that record r has not, or -1.
func (s *shaper) lacks(r int) int {
	for i := 0; s.checks && i < len(s.Required); i++ {
		if !s.in.Has(r, s.Required[i]) {
			return s.Required[i]
		}
	}
	return -1
}

// runLength returns how many of the records print the same columns as the first.
func (s *shaper) runLength(rows []uint32) int {
	if s.uniform || !s.checks && !s.Open && s.blanks == nil {
		return len(rows)
	}
	n := 1
	for n < len(rows) && s.lacks(int(rows[n])) < 0 && !s.isBlank(int(rows[n])) && (!s.Open || s.in.Width(int(rows[n])) == s.width) {
		n++
	}
	return n
}

// reject returns the error for record r, or counts it as skipped.
func (s *shaper) reject(r int, err error) error {
	if r == s.lastBad { // after --explode it may come many times
		return nil
	}
	s.lastBad = r
	return s.reader.Refuse(s.in.Origin(r), err)
}

func (s *shaper) rejectShort(r, field int) error {
	if !s.table.SkipBad {
		return s.reader.Lacking(r, field)
	}
	if r != s.lastBad {
		s.reader.NoteSkipped(s.in.Origin(r), 1, func() error { return s.reader.Lacking(r, field) })
	}
	s.lastBad = r
	return nil
}

// end returns the field after the last that a source takes from the current run.
func (s *shaper) end(from *plan.Source) int {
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
	for i := range s.Sources {
		count += max(s.end(&s.Sources[i])-s.Sources[i].From, 0)
	}
	return count
}

// A cursor is a place among the columns of the output.
type cursor struct{ source, field int }

// seek moves a cursor that is at the end of a source to the next column.
func (s *shaper) seek(at *cursor) {
	for s.Sources[at.source].From+at.field >= s.end(&s.Sources[at.source]) {
		*at = cursor{source: at.source + 1}
	}
}

// next returns the source of one column, and moves on to the next.
func (s *shaper) next(at *cursor) plan.Source {
	s.seek(at)
	from := s.Sources[at.source]
	from.From += at.field
	at.field++
	from.Pick = s.latest(from.Pick)
	return from
}

// nextPiece returns the texts of the next column or, if they can be copied together, those of several.
func (s *shaper) nextPiece(at *cursor, column, storeNumber int) batch.Column {
	from := s.next(at)
	if s.grid == nil || from.Kind != row.Fields {
		return s.texts(from, storeNumber)
	}
	end, most := from.From+1, min(s.end(&s.Sources[at.source]), s.width)
	for end < most && s.latest(row.Pick{From: end}).Kind == row.Fields && !s.omit.omits(column+end-from.From) {
		if !s.grid.Bare(end, s.rows) || end == from.From+1 && !s.grid.Bare(from.From, s.rows) {
			break
		}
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
	if len(s.Replaced) > 0 && p.Kind == row.Fields {
		if column, ok := s.Replaced[p.From]; ok {
			p.Kind, p.From = row.Added, column
		}
	}
	return p
}

// texts returns one column of the current run. It stays valid until the same store is used again.
func (s *shaper) texts(from plan.Source, storeNumber int) batch.Column {
	own := s.store(storeNumber)
	column := s.gather(from.Pick, own)
	if len(from.More) > 0 {
		column = s.glue(column, from.More, own)
	}
	if from.Key && s.Lower {
		own.lowered.Reset()
		for r := range column.Spans {
			own.lowered.Add(appendLower(own.lowered.Data, column.At(r)))
		}
		lowered := own.lowered.Done()
		column.Data, column.Spans = lowered.Data, lowered.Spans
	}
	return column
}

func (s *shaper) gather(p row.Pick, own *store) batch.Column {
	switch p.Kind {
	case row.Constant:
		return own.constant.Repeat(p.Text, len(s.rows))
	case row.FileName:
		return own.constant.Repeat(row.BaseName(s.reader.Block.File), len(s.rows))
	case row.Added:
		return s.computed(p.From)
	case row.All:
		return s.without(p.Except, &own.constant)
	default:
		if s.cut(&own.field, p.From, s.rows); s.compacts {
			return row.Compact(own.field, &own.joined)
		}
		return own.field
	}
}

// cut sets dst to a field of some records.
func (s *shaper) cut(dst *batch.Column, field int, rows []uint32) {
	expr.Cut(dst, s.in, s.data, field, rows)
}

// glue joins the pieces of a template.
func (s *shaper) glue(first batch.Column, more []row.Pick, own *store) batch.Column {
	for len(own.pieces) < len(more) {
		own.pieces = append(own.pieces, store{})
	}
	var room [8]batch.Column
	pieces := append(room[:0], first)
	for i, p := range more {
		pieces = append(pieces, s.gather(s.latest(p), &own.pieces[i]))
	}
	joined := &own.joined
	joined.Reset()
	for r := range s.rows {
		data := joined.Data
		for i := range pieces {
			data = append(data, pieces[i].At(r)...)
		}
		joined.Add(data)
	}
	return joined.Done()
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
		var texts batch.Column
		if s.omit.omits(column) {
			texts = s.nextEmpty(&at, column, count, len(s.gathered))
		} else {
			texts = s.nextPiece(&at, column, len(s.gathered))
		}
		s.gathered, column = append(s.gathered, texts), column+texts.Inner
		size += sizeOf(texts.Spans)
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
			s.dropKey(len(s.rows) - bad - 1)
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

func sizeOf(spans []batch.Span) (size int) {
	for ; len(spans) >= 4; spans = spans[4:] {
		size += spans[0].End - spans[0].Start + spans[1].End - spans[1].Start + spans[2].End - spans[2].Start + spans[3].End - spans[3].Start
	}
	for _, span := range spans {
		size += span.End - span.Start
	}
	return size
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
			s.dropKey(len(rows) - i - 1)
			err = s.reject(int(r), err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
