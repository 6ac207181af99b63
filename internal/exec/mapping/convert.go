package mapping

// A file of JSON that is only converted to a table is read twice: for its columns, and to print them as --select would.
// That takes half the time of the printer's own way, which must hold all rows back.

import (
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/format/rawjson"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/plan"
)

// listMembers binds the steps to the columns of such a file. It leaves any other input, and any fault, to the printer's way.
func (s *Steps) listMembers(p *piece.Piece) {
	t := s.Table
	k, ok := s.kind.(*fields)
	if !ok || !k.printsObjects() || !s.Printer.Tabulates() || s.Computes() || s.Distinct != nil || s.limit != nil ||
		!t.Source.Rereadable() || t.Logfmt || t.SkipBad || t.Types.Tags || t.Types.Declared != nil || t.Types.Stage != nil {
		return
	}
	opts := p.Options()
	opts.Input.Meter, opts.AsIs = nil, true
	again, err := row.Open(p.Scan.Files, opts)
	if err != nil {
		return
	}
	layout, err := again.FindLayout(maxColumns)
	if err != nil || len(layout.Paths) == 0 {
		return
	}
	k.first.Paths, k.first.Names, k.first.Verbatim = layout.Paths, layout.Names, false
	k.first.Sources = []plan.Source{{Pick: row.Pick{To: len(layout.Paths)}}}
	k.converts = true
	k.printer, _ = output(k.Recipe, t, layout.Names)
	s.Printer, s.limit = k.printer, &plan.Limit{Rows: layout.Rows} // rows that are being appended may have other members
}

// compact spells the arrays and objects of a column with no blanks.
func compact(column batch.Column, room *batch.Builder) batch.Column {
	isNested := func(r int) bool {
		return column.Types[r] == batch.Literal && column.Data[column.Spans[r].Start]|0x20 == '{' // or [
	}
	first := 0
	for first < len(column.Spans) && !isNested(first) {
		first++
	}
	if first == len(column.Spans) {
		return column
	}
	room.Reset()
	for r := range column.Spans {
		if isNested(r) {
			room.Add(rawjson.AppendCompact(room.Data, column.At(r)))
		} else {
			room.Add(append(room.Data, column.At(r)...))
		}
	}
	column.Data, column.Spans = slices.Grow(room.Data, batch.Slack), room.Spans
	return column
}
