// Package guard turns a likely misreading into an error that names its cause and its cure.
//
// A tool says how it uses which columns, and Watch has the table's first rows held against every guard in the table
// below. A guard never changes an answer and never waits for input. row.Options.AsIs turns them all off.
//
// Three signs cost nothing to see, and any row may settle them, so they are followed to the end: CSV's quotes, an exponent,
// and a key on which all rows tie.
package guard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/key"
	"github.com/millrace/millrace/internal/problem"
)

// A guard looks for one sign. It returns nil, or the error with its cure.
type guard struct {
	find func(*evidence) error
	// eachFile says that it also looks at the top of each later file.
	eachFile bool
	// atTop says that it quotes the first line: the header, or else the first row.
	atTop bool
	// warns says that the command may well be right, as sort would run it, so the sign draws only a warning.
	warns bool
}

// guards is in the order in which one cause hides another: rows that are cut wrongly have no numbers to judge.
// The guards of a join need both its tables, and are in joinGuards.
var guards = []guard{
	{find: forgottenJSON, atTop: true},
	{find: comments, eachFile: true, atTop: true},
	{find: forgottenHeader, eachFile: true, atTop: true},
	{find: otherSeparator, eachFile: true, atTop: true},
	{find: blanksAsSeparator, atTop: true},
	{find: unlistedKeys},
	{find: paddedKeys},
	{find: dataAsHeader, atTop: true},
	{find: wrappedRows},
	{find: slipInPath},
	{find: exponents},
	{find: writtenNumbers},
	{find: numbersAsText},
	{find: numbersAsCuts},
	{find: unsortableDates},
	{find: keptQuotes, warns: true},
	{find: commasInLines, warns: true},
}

// A Use is what a command does with the columns of a table.
type Use struct {
	Columns []Column
	All     bool       // it takes every field by itself, as it does to print another format
	Lines   bool       // it sorts whole lines
	Paths   [][]string // for JSON: what Column.Index counts, if not the table's own
}

// A Column is one use of a column. A column may have several.
type Column struct {
	Index int // from 0
	Role  Role
	// Numbered says that it was picked singly by its number, or by default.
	Numbered bool
	// Values are the cuts of Ranged, or the keys of Listed.
	Values []string

	key key.Key // if it is one
}

// A Role is what is made of a column's values.
type Role int

// The roles.
const (
	Read    Role = iota // anything that no guard has a word about
	Ordered             // their byte order is the answer, as that of least or of the last key of a sort
	Ranked              // their byte order says which rows come first in a descending order, or are the top ones
	Ranged              // they are compared as bytes with cuts
	Listed              // they are looked up among some keys
	Sorted              // they are ordered by a flag of sort's, which reads what it can of them
)

// Keys returns the uses of a key's columns.
func Keys(keys []key.Key) (columns []Column) {
	for _, k := range keys {
		c := Column{Index: k.Start.Field - 1, Numbered: k.IsField() && !k.Named, key: k}
		if k.Numeric() && k.Kind != key.Number {
			c.Role = Sorted
		}
		columns = append(columns, c)
		if k.End.Field > k.Start.Field && k.End.Field <= row.MaxFields {
			columns = append(columns, Column{Index: k.End.Field - 1})
		}
	}
	return columns
}

// SortKeys is Keys for the keys of a sort, which were listed by --by or given to -k, and of which only the top rows may be kept.
func SortKeys(keys []key.Key, listed, top bool) []Column {
	columns := Keys(keys)
	for i, k := range keys {
		if !listed || k.Kind != key.Bytes || k.Fold || !k.IsField() {
			continue
		}
		if k.Reverse || top {
			columns = append(columns, Column{Index: k.Start.Field - 1, Role: Ranked, key: k})
		}
		if i == len(keys)-1 {
			columns = append(columns, Column{Index: k.Start.Field - 1, Role: Ordered})
		}
	}
	return columns
}

// IsLine reports whether the only key of a sort is the whole line.
func IsLine(keys []key.Key) bool {
	return len(keys) == 1 && keys[0].Start.Field == 1 && keys[0].End.Field == 0
}

// Watch has the guards look at a table, and end its reading if one sees its sign. Call it before the workers start.
// It also tells the table whether any column is used: if none is, rows of any width may stand under a header of TSV.
func Watch(t *row.Table, use Use) error {
	t.WholeRows = len(use.Columns) == 0 && !use.All || use.Lines
	if t.AsIs {
		return nil
	}
	if use.Paths == nil {
		use.Paths = t.Columns.Paths
	}
	w := &watch{Table: t, Use: use, last: -1}
	for _, c := range use.Columns {
		w.last = max(w.last, c.Index)
	}
	w.findIdleKeys()
	t.Watcher = w
	return t.CheckSample(func(s *row.Sample) error { return w.judge(s, t.Columns, false) })
}

// A watch is a table and its use.
type watch struct {
	*row.Table
	Use
	last int // of the columns that are used, or -1
	idle []*idleKey
}

// evidence is what a guard looks at. It has at least one row.
type evidence struct {
	*watch
	names *row.Columns
	rows  []row.SampleRow
}

// laterRows is how many rows are looked at in each later file, of which there may be very many.
const laterRows = 20

// See looks at a batch.
func (w *watch) See(r *row.Reader, b *row.Batch) error {
	w.seeIdleKeys(b)
	if r.Block.Number > 0 && r.AtTop() {
		if err := w.judge(r.Sample(laterRows), r.Columns, true); err != nil {
			return err
		}
	}
	if err := w.hugeWrapper(r, b); err != nil {
		return err
	}
	return w.quotedSeparator(r, b)
}

func (w *watch) judge(s *row.Sample, names *row.Columns, later bool) error {
	e := &evidence{watch: w, names: names, rows: s.Rows(max(w.last+1, len(w.Paths), 1), w.Paths)}
	for _, g := range guards {
		if len(e.rows) == 0 || later && !g.eachFile {
			continue
		}
		switch err := g.find(e); {
		case err == nil:
		case g.warns:
			w.Input.Meter.Warnf("%s: %s", e.rows[0].File, strings.Join(append([]string{err.Error()}, problem.Hints(err)...), "; "))
		default:
			return refuse(fmt.Errorf("%s: %w", e.place(g), err))
		}
	}
	return nil
}

// place returns the file in which a guard has seen its sign, and the line if it quotes one.
func (e *evidence) place(g guard) string {
	file, line := e.rows[0].File, e.rows[0].Line
	if header := e.names.Header(); header != nil && g.atTop {
		file, line = header.File, header.Line
	}
	if !g.atTop || line == 0 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, line)
}

func refuse(err error) error {
	return problem.Hint(err, "if the command is right as it stands, --as-is runs it")
}

// with returns the columns that have a role.
func (e *evidence) with(role Role) []Column {
	return slices.DeleteFunc(slices.Clone(e.Use.Columns), func(c Column) bool { return c.Role != role })
}

// values returns what the rows hold in a column, less outer blanks and missing values.
func values(t *row.Table, rows []row.SampleRow, column int) (values []string) {
	for _, r := range rows {
		if column < len(r.Fields) && !isMissing(t, r.Fields[column]) {
			values = append(values, strings.TrimSpace(r.Fields[column]))
		}
	}
	return values
}

func (e *evidence) values(column int) []string { return values(e.Table, e.rows, column) }

func isMissing(t *row.Table, text string) bool {
	return decimal.IsMissing([]byte(text)) || slices.Contains(t.Missing, text)
}

// name returns a column as a message should call it.
func (w *watch) name(column int) string {
	switch names := w.Table.Columns; {
	case w.Syntax == row.JSON:
		return problem.Quote(strings.Join(w.Paths[column], "."))
	case column < len(names.Names):
		return "column " + problem.Quote(names.Name(column))
	}
	return fmt.Sprintf("field %d", column+1)
}

// all reports whether there are some items, and all pass the test.
func all[T any](items []T, test func(T) bool) bool {
	return len(items) > 0 && !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}
