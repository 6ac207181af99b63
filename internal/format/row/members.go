package row

// JSON in a file that can be read twice needs no spool to become a table: a first reading finds its columns. That is
// quick, since a line that has the shape of an earlier one has no new member.

import (
	"errors"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/io/input"
)

// Tabulates reports whether the rows are printed as JSON, of which Write makes a table.
func (p *Printer) Tabulates() bool { return p.tabulates }

// PrintsObjects reports whether the rows are printed as JSON, for that or any other end.
func (p *Printer) PrintsObjects() bool { return p.style == ToJSON }

// A Layout is the columns that a Printer would make of some JSON.
type Layout struct {
	Paths [][]string
	Names []string
	Rows  int
}

var errTangled = errors.New("the paths do not tell the columns apart")

// FindLayout reads a table of JSON to its end. It fails if that has a bad row or over so many columns, or if a path may
// lead to another value than its column has.
func (t *Table) FindLayout(most int) (*Layout, error) {
	type finding struct {
		found []member
		rows  int
	}
	var all memberSet
	var layout Layout
	err := Each(t, t.Workers, func(r *Reader) func(*finding) error {
		w, cutter := newWalker(), newJSONCutter(nil)
		r.cutter = cutter
		return func(s *finding) error {
			*s = finding{}
			cutter.onNewShape = func(line []byte) { s.found = w.appendNew(s.found, line) }
			return r.Each(func(b *Batch) error {
				if s.rows += b.Len(); w.repeats || cutter.sawLone || len(s.found) > most {
					return errTangled
				}
				return nil
			})
		}
	}, func(_ *input.Block, s *finding) error {
		layout.Rows += s.rows
		return all.add(s.found, most)
	})
	if err != nil {
		return nil, err
	}
	nested := slices.ContainsFunc(all.columns, func(m *member) bool { return m.parent.parent != nil })
	for _, m := range all.columns {
		path := m.path()
		if m.below != nil || nested && strings.Contains(strings.Join(path, ""), ".") {
			return nil, errTangled
		}
		layout.Paths = append(layout.Paths, path)
	}
	layout.Names = namesOf(all.columns)
	return &layout, nil
}
