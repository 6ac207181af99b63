package mapping

// A Parquet file gives its rows as columns, and takes them so. They are never printed and cut.

import (
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/datatype"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/format/parquet"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/sys/mem"
)

// takeColumns asks for that, unless the steps need the text of whole rows.
func (s *Steps) takeColumns(p *piece.Piece) {
	k, ok := s.kind.(*fields)
	if !s.Table.Typed || !ok || k.first == nil || k.first.ReadsRecord() {
		return
	}
	// Printed rows wait for their turn. An engine takes them at once.
	size := maxHeld * 3 / 4
	if len(p.Steps) < len(p.Nodes) {
		size = 0
	}
	s.Table.TakeColumns(size, func(c *row.Columns, bounds func(int) datatype.Bounds) bool {
		b := k.first
		return b.Program == nil || !slices.Equal(c.Names, b.Columns.Names) || b.Program.MayKeep(bounds)
	})
}

// columns are records that have no text of their own.
type columns struct{ *parquet.Reader }

func (columns) Row(int) row.Span        { return row.Span{} }
func (columns) Field(int, int) row.Span { return row.Span{} }

func (m *fieldMapper) mapColumns(out *sink) error {
	printRun := m.printRun
	out.flushed = 0
	defer func() {
		m.printRun = printRun
		m.reader.NotePrinted(out.flushed + out.size())
	}()
	if m.uniform, m.plain, m.grid, m.checks = true, false, nil, m.table.Fill == nil; m.kind.add == nil {
		m.printRun = m.printColumns
	}
	if m.Program != nil {
		m.reader.FetchLate(func(column int) bool { return !m.Program.Reads(column) })
	}
	for {
		batch, err := m.reader.NextColumns()
		if batch == nil {
			return err
		}
		out.lines = mem.Leap(out.lines, out.limit)
		if err := m.shape(out, columns{batch}, nil); err != nil {
			return err
		}
	}
}

// Dictionary returns a field that the records hold as a dictionary.
func (s *stepInput) Dictionary(field int, rows []uint32) (batch.Dictionary, bool) {
	if in, ok := s.in.(columns); ok {
		return in.Dictionary(field, rows)
	}
	return batch.Dictionary{}, false
}

// Numbers returns a field that the records hold as numbers, or can parse where it lies.
func (s *stepInput) Numbers(field int, rows []uint32) ([]decimal.Small, bool) {
	switch in := s.in.(type) {
	case columns:
		return in.Numbers(field, rows)
	case *row.Batch:
		s.parsed = slices.Grow(s.parsed[:0], len(rows))[:len(rows)]
		return s.parsed, in.ParseColumn(s.parsed, field, rows, s.Program.Point())
	}
	return nil, false
}

// Moments returns a field that the records hold as counts of days, or of parts of a second.
func (s *stepInput) Moments(field int) (batch.Moments, bool) {
	if in, ok := s.in.(columns); ok {
		return in.Moments(field)
	}
	return batch.Moments{}, false
}

// fetch reads the columns that the steps did not need, now that they have kept a row.
func (s *shaper) fetch() error {
	if in, ok := s.in.(columns); ok {
		return in.Fetch()
	}
	return nil
}

// stored returns the records, if a column of the current run is one of theirs just as it is held.
func (s *shaped) stored(from *plan.Source, rows []uint32) (columns, bool) {
	in, ok := s.in.(columns)
	return in, ok && from.Kind == row.Fields && len(from.More) == 0 && (!from.Key || !s.Lower) && rows == nil
}

// fillsColumns reports whether each row of the output has a value for each name, and nothing needs its line.
func (k *fields) fillsColumns() bool {
	t := k.table
	return k.first != nil && !k.Pairs && k.Distinct == nil && t.Syntax == row.CSV && t.Input.Header && t.Fill == nil && len(k.first.Names) <= maxColumns
}

// addColumns is printColumns for a Parquet file.
func (m *fieldMapper) addColumns() error {
	rows, first := m.rows, m.first
	defer func() { m.rows, m.first = rows, first }()
	for stride := len(rows); m.first < first+len(rows); {
		rest := rows[m.first-first:]
		m.rows, m.gathered = rest[:min(stride, len(rest))], m.gathered[:0]
		size := 0
		for at := (cursor{}); len(m.gathered) < len(m.Names); {
			from := m.next(&at)
			texts := m.texts(from, len(m.gathered))
			if m.gathered = append(m.gathered, texts); m.machine != nil || from.Kind != row.Fields || len(from.More) > 0 {
				size += sizeOf(texts.Spans)
			}
		}
		if size > m.out.limit && stride > 1 { // a long text may come again in every row
			stride = 1
			continue
		}
		for i := range m.gathered {
			if err := m.kind.add(&m.out.rows, i, &m.gathered[i]); err != nil {
				return err
			}
		}
		if err := m.out.makeRoom(); err != nil {
			return err
		}
		m.first += len(m.rows)
	}
	return nil
}
