package mapping

// A file of JSON that is only converted to a table is read twice: for its columns, and to print them as --select would.
// The printer's own way would hold all rows back.

import (
	"github.com/millrace/millrace/internal/exec/piece"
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
