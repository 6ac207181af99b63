package row

// The quick way from JSON to a table. A first reading finds the columns, and a line that has the shape of an earlier one
// has no new member. A second picks their values by their paths. A file is read twice, and anything else from a spool.

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/format/rawjson"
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
	finder := layoutFinder{most: most}
	if err := Each(t, t.Workers, finder.newWorker, func(_ *input.Block, f *finding) error { return finder.add(f) }); err != nil {
		return nil, err
	}
	return finder.layout()
}

type layoutFinder struct {
	memberSet
	most, rows int
}

// A finding is what a block has added.
type finding struct {
	found []member
	rows  int
}

func (l *layoutFinder) newWorker(r *Reader) func(*finding) error {
	w, cutter := newWalker(), newJSONCutter(nil)
	r.cutter = cutter
	return func(f *finding) error {
		*f = finding{}
		cutter.onNewShape = func(line []byte) { f.found = w.appendNew(f.found, line) }
		return r.Each(func(b *Batch) error {
			if f.rows += b.Len(); w.repeats || cutter.sawLone || len(f.found) > l.most {
				return errTangled
			}
			return nil
		})
	}
}

func (l *layoutFinder) add(f *finding) error {
	l.rows += f.rows
	return l.memberSet.add(f.found, l.most)
}

func (l *layoutFinder) layout() (*Layout, error) {
	layout := Layout{Rows: l.rows}
	nested := slices.ContainsFunc(l.columns, func(m *member) bool { return m.parent.parent != nil })
	for _, m := range l.columns {
		path := m.path()
		if m.below != nil || nested && strings.Contains(strings.Join(path, ""), ".") {
			return nil, errTangled
		}
		layout.Paths = append(layout.Paths, path)
	}
	layout.Names = namesOf(l.columns)
	return &layout, nil
}

// eachSpooled is Each for the lines of JSON in a spool.
func eachSpooled[Result any](rows *spool, fill *string, newWorker func(*Reader) func(*Result) error, commit func(*Result) error) error {
	t := Detached(Options{Format: Format{Syntax: JSON}, Fill: fill})
	return eachPage(rows, func() func(int, []byte, *Result) error {
		r := t.NewReader()
		work := newWorker(r)
		return func(_ int, page []byte, result *Result) error {
			r.Load(input.BlockOf("the output", page))
			return work(result)
		}
	}, commit)
}

// pathsOf returns the layout of a spool, or nil if its rows must be walked through.
func (p *Printer) pathsOf(rows *spool) *Layout {
	const most = 1024 // columns, which are gathered at once
	finder := layoutFinder{most: most}
	if p.opts.Types.Tags || eachSpooled(rows, nil, finder.newWorker, finder.add) != nil || len(finder.columns) == 0 {
		return nil
	}
	layout, _ := finder.layout() // a fault that lasts will show again
	return layout
}

// printPaths prints what some paths lead to in the rows of a spool.
func (p *Printer) printPaths(w io.Writer, rows *spool, paths [][]string) error {
	return eachSpooled(rows, p.opts.Fill, func(r *Reader) func(*[]byte) error {
		r.Needs = Needs{Most: len(paths), Paths: paths}
		cut, columns, room := make([]batch.Column, len(paths)), make([]batch.Column, len(paths)), make([]batch.Builder, len(paths))
		return func(lines *[]byte) error {
			*lines = (*lines)[:0]
			return r.Each(func(b *Batch) (err error) {
				for i := range columns {
					b.Column(&cut[i], i, nil)
					columns[i] = Compact(cut[i], &room[i])
				}
				*lines, _, err = p.AppendColumns(*lines, columns, 0, b.Len())
				return err
			})
		}
	}, func(lines *[]byte) error {
		_, err := w.Write(*lines)
		return err
	})
}

// Compact spells the arrays and objects of a column with no blanks.
func Compact(column batch.Column, room *batch.Builder) batch.Column {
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
