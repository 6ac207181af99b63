package mapping

// What the steps make, as batches for an engine. Fields have the text that they would be read back with, so
// that an engine sees what it would in the shell.

import (
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/mem"
)

// batchedLines is small enough for keys to be in the nearest cache when an engine reads them.
const batchedLines = 8 << 10

// Batches returns the work of one worker, which gives use what the steps make of the block that is loaded into reader.
// The rows are in input order. Call Finish after the last block.
func (s *Steps) Batches(reader *row.Reader, use func(batch.Batch) error) func() error {
	out, mapBlock := &sink{limit: batchedLines, drain: (*sink).handOverLines, use: use}, s.kind.newMapper(reader)
	s.sinks = append(s.sinks, out)
	return func() error {
		out.bytes += len(reader.Block.Data)
		if err := mapBlock(out); err != nil {
			return err
		}
		return out.flush()
	}
}

// Finish gives the first worker's use the batches that are known only at the end of the input.
func (s *Steps) Finish() error {
	var total notes
	for _, out := range s.sinks {
		total.add(out.notes)
	}
	return s.kind.finish(s.sinks[0], total)
}

// pairs is a batch of keys that all have the same values.
type pairs struct {
	keys     batch.Column
	values   []string
	repeated []batch.Builder // for each value
	ends     []uint32
	lines    []batch.Span
}

func (p *pairs) Len() int                       { return len(p.keys.Spans) }
func (p *pairs) Width(int) int                  { return 1 + len(p.values) }
func (p *pairs) Has(_, i int) bool              { return i <= len(p.values) }
func (p *pairs) Origin(int) int                 { return 0 }
func (p *pairs) Tokens() ([]byte, []batch.Span) { return p.keys.Data, p.keys.Spans }

func (p *pairs) Constant(i int) (string, bool) {
	if i == 0 {
		return "", false
	}
	return p.values[i-1], true
}

func (p *pairs) Column(dst *batch.Column, i int, rows []uint32) {
	column := p.keys
	if i > 0 {
		p.repeated = slices.Grow(p.repeated, len(p.values))[:len(p.values)]
		column = p.repeated[i-1].Repeat(p.values[i-1], p.Len())
	}
	dst.Take(&column, rows)
}

// handOver hands over a pair for each of the keys in text.
func (s *sink) handOver(text []byte, keys []batch.Span) error {
	if len(keys) == 0 {
		return nil
	}
	s.pairs.keys = batch.Column{Data: text, Spans: keys}
	return s.use(&s.pairs)
}

// handOverLines is handOver for a sink that has a key on each line.
func (s *sink) handOverLines() error {
	p := &s.pairs
	s.lines = slices.Grow(s.lines, batch.Slack)
	p.ends = scan.Offsets(p.ends, s.lines, '\n', '\n')
	p.lines = spansUpTo(p.lines, p.ends)
	return s.handOver(s.lines, p.lines)
}

// largestKept is more than the texts of an ordinary batch need.
const largestKept = 2 << 20

// handOver hands over the current run.
func (s *shaper) handOver() (err error) {
	rows, first := s.rows, s.first
	for rest := rows; len(rest) > 0 && err == nil; {
		s.rows, s.first = rest, first+len(rows)-len(rest)
		if s.rows = rest[:s.findHeader()]; len(s.rows) > 0 {
			err = s.out.use((*shaped)(s))
		}
		rest = rest[min(len(s.rows)+1, len(rest)):]
	}
	s.rows, s.first = rows, first
	for i := range s.stores { // no worker is to hold on to a copy of a huge value
		if escaped := &s.stores[i].escaped; cap(escaped.Data) > largestKept {
			mem.Discard(escaped.Data)
			*escaped = batch.Builder{}
		}
	}
	return err
}

// findHeader returns how many rows of the current run come before one that would be printed just as the header is. Where
// no quotes can tell the two apart, the next stage would drop that.
func (s *shaper) findHeader() int {
	t, names := s.table, s.printer.Names()
	if t.Syntax == row.CSV || !t.Input.Header || s.Pairs || s.KeepsRecords() || len(names) < 2 || s.countColumns() != len(names) {
		return len(s.rows)
	}
	columns := []batch.Column{s.texts((*shaped)(s).source(0), 0)}
	for r := range s.rows {
		i := 0
		for ; i < len(names) && string(columns[i].At(r)) == names[i]; i++ {
			if i+1 == len(columns) && i+1 < len(names) {
				columns = append(columns, s.texts((*shaped)(s).source(i+1), i+1))
			}
		}
		if i == len(names) {
			s.reader.Tally.Repeated = true
			return r
		}
	}
	return len(s.rows)
}

// shaped is the current run of a shaper, as a batch.
type shaped shaper

func (s *shaped) Len() int          { return len(s.rows) }
func (s *shaped) Width(int) int     { return (*shaper)(s).countColumns() }
func (s *shaped) Alike() bool       { return true }
func (s *shaped) Has(r, i int) bool { return i < s.Width(r) }
func (s *shaped) Origin(r int) int  { return s.in.Origin(int(s.rows[r])) }

func (s *shaped) source(i int) plan.Source {
	for at := (cursor{field: i}); ; at.source++ {
		width := max((*shaper)(s).end(&s.Sources[at.source])-s.Sources[at.source].From, 0)
		if at.field < width {
			return (*shaper)(s).next(&at)
		}
		at.field -= width
	}
}

func (s *shaped) Column(dst *batch.Column, i int, rows []uint32) {
	from := s.source(i)
	column := (*shaper)(s).texts(from, i)
	if s.isTSV() && (from.Kind != row.Fields || len(from.More) > 0 || !s.plain) {
		column = escape(column, &s.stores[i].escaped)
	}
	dst.Take(&column, rows)
}

func (s *shaped) Constant(i int) (string, bool) {
	from := s.source(i)
	return from.Text, from.Kind == row.Constant && len(from.More) == 0 && !from.Key && !breaksLine([]byte(from.Text))
}

func (s *shaped) Numbers(i int, rows []uint32) ([]decimal.Small, bool) {
	from := s.source(i)
	if in, ok := s.stored(&from, rows); ok {
		return in.Numbers(from.From, s.rows)
	}
	if from.Kind != row.Added || len(from.More) > 0 || rows != nil {
		return nil, false
	}
	numbers, all := s.result.Numbers(from.From)
	return numbers[s.first:][:len(s.rows)], all
}

// Dictionary returns a column that is stored as one, unless its text would be escaped.
func (s *shaped) Dictionary(i int, rows []uint32) (batch.Dictionary, bool) {
	from := s.source(i)
	if in, ok := s.stored(&from, rows); ok && !s.isTSV() {
		return in.Dictionary(from.From, s.rows)
	}
	return batch.Dictionary{}, false
}

func (s *shaped) isTSV() bool {
	return s.Pairs || s.Tokens != nil || s.table.Format == row.TSV && !s.KeepsRecords()
}

func breaksLine(text []byte) bool {
	return slices.ContainsFunc(text, func(b byte) bool { return b <= '\r' && (b == '\t' || b == '\n' || b == '\r') })
}

// escape returns a column as TSV spells it.
func escape(column batch.Column, room *batch.Builder) batch.Column {
	if !slices.ContainsFunc(column.Spans, func(s batch.Span) bool { return breaksLine(column.Data[s.Start:s.End]) }) {
		return column
	}
	room.Reset()
	for r := range column.Spans {
		room.Add(row.AppendEscaped(room.Data, column.At(r)))
	}
	return room.Done()
}
