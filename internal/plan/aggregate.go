package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/millrace/millrace/internal/engine/agg"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/key"
	"github.com/millrace/millrace/internal/problem"
)

// A GroupOrder says how the rows of a group are found, and in which order groups come out.
type GroupOrder int

// The orders.
const (
	Adjacent   GroupOrder = iota // equal keys are next to each other, and one that comes back is an error
	EachRun                      // each run of equal keys is a group
	ByKey                        // rows come in any order, and groups come out sorted by key
	ByFirstRow                   // rows come in any order, and groups come out in that of their first rows; a Window keeps the rows' order
	Unordered                    // rows come in any order, and so do partial results, of which a key may have several
)

// SortsAll reports whether rows may come in any order, and none comes out before all are read.
func (o GroupOrder) SortsAll() bool { return o == ByKey || o == ByFirstRow }

var groupOrders = [...]string{Adjacent: "of grouped rows", EachRun: "of each run", ByKey: "in key order", ByFirstRow: "in input order", Unordered: "in no order"}

// Grouping is what Aggregate and Window have in common.
type Grouping struct {
	Aggregates []agg.Aggregate
	Key        key.Spec // under Total it only says where the field of an aggregate that names none is
	Total      bool     // all rows are one group
	Order      GroupOrder
	Times      bool // ByKey is the order of a sort by a list: see key.OrderTimes

	Approx bool       // estimate distinct and quantiles with sketches
	Round  *int       // decimals to print; nil for the shortest exact form
	Join   string     // between the values of set and list
	Select []row.Item // picks from the columns of the output; nil is all
}

// An Aggregate gives one row for each group: its key, and its results.
type Aggregate struct {
	Grouping
	// Partial gives one partial result in place of the results, under the input's own header.
	Partial bool
	// Half is set in the two that Halves makes.
	Half agg.Half
	// Pivot, if set, is the name or number of a column. Each of its values gets columns of results.
	Pivot string
	// MarksTies keeps a line that a locale may rank alike with another apart even from its equals, by an end of its own.
	MarksTies bool
}

// A Window gives every row, followed by the results of its group.
type Window struct {
	Grouping
	Running bool // they are those of the group up to that row
	Rows    int  // if above 0, only so many of those rows count, the latest
}

// BoundGrouping is a Grouping whose names have been looked up.
type BoundGrouping struct {
	Keys       []key.Key
	Fields     []agg.Fields    // those of each key
	Aggregates []agg.Aggregate // their fields are numbers, or empty
	Reads      [][]int         // the columns that each reads, from 0
	Results    []string        // what their columns are called
	KeyColumns []int           // the key's columns, from 0, as far as they have names; none under Total
}

// KeyNames returns what the KeyColumns are called.
func (b *BoundGrouping) KeyNames(columns *row.Columns) (names []string) {
	for _, column := range b.KeyColumns {
		names = append(names, columns.Name(column))
	}
	return names
}

// LastRead returns the last column that an aggregate reads, or -1.
func (b *BoundGrouping) LastRead() int { return slices.Max(append(slices.Concat(b.Reads...), -1)) }

// NeedsOrder reports whether some result depends on the order of the rows.
func (g *Grouping) NeedsOrder() bool {
	return slices.ContainsFunc(g.Aggregates, agg.Aggregate.NeedsOrder)
}

// Resolve looks up the columns that the grouping names.
func (g *Grouping) Resolve(columns *row.Columns) (*BoundGrouping, error) {
	return g.resolve(columns, "")
}

// Resolve is that of the Grouping. The pivot's column is the last of the Keys and Fields, and not among the KeyColumns.
func (a *Aggregate) Resolve(columns *row.Columns) (*BoundGrouping, error) {
	if a.Half != agg.SecondHalf {
		return a.resolve(columns, a.Pivot)
	}
	b := &BoundGrouping{Keys: a.Key.Keys, Aggregates: a.Aggregates} // Halves has looked them up
	for column := range len(columns.Names) - 1 {
		b.KeyColumns = append(b.KeyColumns, column)
	}
	for _, one := range a.Aggregates {
		b.Reads, b.Results = append(b.Reads, []int{len(b.KeyColumns)}), append(b.Results, one.Label)
	}
	var err error
	b.Fields, err = wholeFields(b.Keys)
	return b, err
}

func (g *Grouping) resolve(columns *row.Columns, pivot string) (b *BoundGrouping, err error) {
	b = new(BoundGrouping)
	switch {
	case g.Total && pivot != "":
	case g.Total && columns.IsJSON():
		b.Keys = []key.Key{key.FirstField}
	default:
		if b.Keys, err = g.Key.Resolve(columns); err != nil {
			return nil, err
		}
	}
	if g.Order == ByKey && g.Times {
		key.OrderTimes(b.Keys)
	}
	if b.Fields, err = wholeFields(b.Keys); err != nil {
		return nil, err
	}
	for _, fields := range b.Fields {
		last := fields.Last
		if last == agg.ToEnd {
			last = max(len(columns.Names), fields.First)
		}
		for field := fields.First; field <= last && !g.Total; field++ {
			b.KeyColumns = append(b.KeyColumns, field-1)
		}
	}
	if pivot != "" {
		if err := b.addPivot(columns, pivot); err != nil {
			return nil, err
		}
	}
	implicit := slices.MaxFunc(b.Fields, func(x, y agg.Fields) int { return x.Last - y.Last }).Last
	if g.Total && pivot == "" && len(columns.Names) == 1 {
		implicit = 0
	}
	for _, a := range g.Aggregates {
		if err := b.add(a, columns, implicit); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func (b *BoundGrouping) addPivot(columns *row.Columns, word string) error {
	at, err := columns.Find(word)
	if err != nil {
		return err
	}
	if len(b.Fields) > 0 && b.Fields[len(b.Fields)-1].Last == agg.ToEnd {
		return problem.Usagef("a pivot needs a key of so many fields, but this one runs to the end of the row")
	}
	place := key.Position{Field: at + 1}
	b.Keys, b.Fields = append(b.Keys, key.Key{Start: place, End: place, Text: word, Named: true}), append(b.Fields, agg.Fields{First: at + 1, Last: at + 1})
	return nil
}

// add adds an aggregate, once for each column of its list. implicit is the column of one that names none.
func (b *BoundGrouping) add(a agg.Aggregate, columns *row.Columns, implicit int) (err error) {
	var uses [][]int
	switch {
	case a.Field == "" && a.Name == "count":
		uses = [][]int{nil}
	case a.Field == "" && columns.IsJSON():
		err = problem.Hint(problem.Usagef("%s names no member, and those of JSON have no order", a.Name), "name it after a colon, as in %s:user.age", a.Name)
	case a.Field == "":
		uses = [][]int{{implicit}}
	case a.Relates():
		uses, err = pairOf(a.Field, columns)
	default:
		uses, err = listOf(a, columns)
	}
	if err != nil {
		return err
	}
	if a.Label != "" && len(uses) > 1 {
		return problem.Hint(problem.Usagef("%s: several results cannot have one name", a), "write an aggregate for each, or leave out %s=", a.Label)
	}
	for _, reads := range uses {
		var numbers, names []string
		for _, at := range reads {
			numbers, names = append(numbers, strconv.Itoa(at+1)), append(names, columns.Name(at))
		}
		one, name := a, a.Name
		if a.Field != "" {
			one.Field = strings.Join(numbers, ":")
		}
		if reads != nil {
			name += "(" + strings.Join(names, ",") + ")"
		}
		b.Aggregates, b.Reads, b.Results = append(b.Aggregates, one), append(b.Reads, reads), append(b.Results, cmp.Or(a.Label, name))
	}
	return nil
}

// pairOf looks up two columns with a colon between them. Their names may hold colons too.
func pairOf(text string, columns *row.Columns) (_ [][]int, err error) {
	for at, char := range text {
		if char != ':' || at == 0 || at == len(text)-1 {
			continue
		}
		x, xErr := columns.Find(text[:at])
		y, yErr := columns.Find(text[at+1:])
		if xErr == nil && yErr == nil {
			return [][]int{{x, y}}, nil
		}
		err = cmp.Or(err, xErr, yErr)
	}
	return nil, err
}

// maxResults is the most columns that one aggregate may list.
const maxResults = 10_000

// listOf looks up the columns that an aggregate lists. A column's whole name wins.
func listOf(a agg.Aggregate, columns *row.Columns) (uses [][]int, err error) {
	if columns.Has(a.Field) {
		at, err := columns.Find(a.Field)
		return [][]int{{at}}, err
	}
	items, err := row.ParseList(a.Name+":", a.Field, row.Separated)
	for i := 0; i < len(items) && err == nil; i++ {
		it := items[i]
		if it, err = columns.Resolve(it); it.Kind != row.Fields && err == nil {
			name := it.Text
			if it.Kind != row.Name || columns.IsJSON() && it.Digits == "" {
				name = strings.ReplaceAll(it.Word, `\,`, ",") // =x and @file are names too, and a path keeps its own escapes
			}
			it.From, err = columns.Index(name)
			it.To = it.From + 1
		}
		if it.To == row.ToEnd {
			if it.To = max(len(columns.Names), it.From+1); columns.Names == nil && err == nil {
				err = problem.Usagef("%s: without names for the columns, a range needs an end", a)
			}
		}
		if len(uses)+it.To-it.From > maxResults {
			return nil, problem.Usagef("%s: an aggregate takes at most %d columns", a, maxResults)
		}
		for at := it.From; at < it.To; at++ {
			uses = append(uses, []int{at})
		}
	}
	return uses, err
}

// wholeFields returns the fields of each key, and refuses one that is only a part of a field.
func wholeFields(keys []key.Key) ([]agg.Fields, error) {
	var all []agg.Fields
	for i, k := range keys {
		fields := agg.Fields{First: min(k.Start.Field, agg.ToEnd-1), Last: min(k.End.Field, agg.ToEnd-1)}
		if fields.Last == 0 {
			fields.Last = agg.ToEnd
		}
		switch text := problem.Quote(k.Text); {
		case k.Start.Char != 0 || k.End.Char != 0 || k.Start.SkipBlanks || k.End.SkipBlanks:
			err := problem.Usagef("-k %s: reducer's keys are whole fields", text)
			return nil, problem.Hint(err, "mapper regex or --let can make a part of a field the key")
		case fields.Last < fields.First:
			return nil, problem.Usagef("-k %s: the key ends before it starts", text)
		case fields.Last == agg.ToEnd && i < len(keys)-1:
			return nil, problem.Usagef("-k %s: a key that runs to the end of the line must be the last", text)
		case fields.Last > row.MaxFields && fields.Last != agg.ToEnd:
			return nil, problem.Usagef("-k %s: a row has at most %d fields", text, row.MaxFields)
		case fields.Last-fields.First >= key.MaxColumns && fields.Last != agg.ToEnd:
			return nil, key.ErrTooWide
		}
		all = append(all, fields)
	}
	return all, nil
}

// Pick looks up Select among the columns of the output. It returns a pick for each column that is printed, and their names.
func (g *Grouping) Pick(names []string) (row.Selection, []string, error) {
	if g.Select == nil {
		return nil, names, nil
	}
	all := row.Named(names)
	selection, err := all.Select(g.Select, nil)
	if err != nil {
		return nil, nil, err
	}
	if least, _ := selection.Needs(); least > len(names) {
		return nil, nil, problem.Usagef("--select: there is no column %d, since the output has %d", least, len(names))
	}
	if slices.ContainsFunc(selection, func(p row.Pick) bool { return p.Kind == row.FileName }) {
		return nil, nil, problem.Hint(problem.Usagef("--select: a group may span files, so it has no @file"), "mapper --select '*,@file' makes it a column")
	}
	return selection.Singly(nil, len(names)), selection.Names(all, len(names)), nil
}

// used returns the columns that the key and the aggregates read.
func (g *Grouping) used(in Schema, pivot string) Set {
	columns := in.columns()
	if columns == nil {
		return nil
	}
	b, err := g.resolve(columns, pivot)
	switch {
	case err != nil:
		return nil
	case columns.IsJSON():
		var paths []string
		for i := range columns.Paths {
			paths = append(paths, columns.Name(i))
		}
		return in.Lookup(paths...)
	}
	numbers := slices.Concat(append(b.Reads, b.KeyColumns)...)
	if pivot != "" {
		numbers = append(numbers, b.Fields[len(b.Fields)-1].First-1)
	}
	return in.Fields(numbers...)
}

// columns returns those in which names are looked up, or nil if they are not known.
func (s Schema) columns() *row.Columns {
	switch {
	case s.Format.Syntax == row.JSON:
		return row.Detached(row.Options{Format: s.Format}).Columns
	case s.Names != nil:
		return row.Named(s.Names)
	}
	return nil
}

// CanFail is true: a value may be no number.
func (g *Grouping) CanFail() bool { return true }

// Holds is true, as even one group may be large.
func (g *Grouping) Holds() bool { return true }

func (g *Grouping) describe() string {
	var words []string
	for _, a := range g.Aggregates {
		words = append(words, a.String())
	}
	if g.Approx {
		words = append(words, "(estimated)")
	}
	if g.Total {
		return strings.Join(words, " ") + " of all rows"
	}
	var keys []string
	for _, k := range g.Key.Keys {
		keys = append(keys, "fields "+k.Text)
	}
	for _, it := range g.Key.Items {
		keys = append(keys, it.String())
	}
	return fmt.Sprintf("%s by %s, %s", strings.Join(words, " "), strings.Join(keys, ", "), groupOrders[g.Order])
}

// Bind returns the key's columns and the results. The names of a pivot's come from the rows, and are not known.
func (a *Aggregate) Bind(in Schema) (Schema, error) {
	out, columns := Schema{Format: in.Format, Header: in.Header || a.Pivot != "", Scan: in.Scan}, in.columns()
	if columns == nil {
		return out, nil
	}
	if a.Half == agg.SecondHalf {
		columns = row.Named(in.Names)
	}
	b, err := a.Resolve(columns)
	switch {
	case err != nil || a.Pivot != "":
	case a.Half == agg.FirstHalf:
		out.Names = append(b.KeyNames(columns), PartialName)
	case a.Partial:
		out.Names = in.Names
	default:
		_, out.Names, err = a.Pick(append(b.KeyNames(columns), b.Results...))
	}
	return out, err
}

// Needs returns the columns that the key and the aggregates read.
func (a *Aggregate) Needs(in Schema, _ Set) Set {
	if a.Half == agg.SecondHalf {
		return nil
	}
	return a.used(in, a.Pivot)
}

func (a *Aggregate) String() string {
	switch {
	case a.Partial:
		return "Aggregate partly " + a.describe()
	case a.Pivot != "":
		return "Aggregate " + a.describe() + ", in columns for each " + a.Pivot
	}
	return "Aggregate " + a.describe()
}

// Bind returns the input's columns and the results.
func (w *Window) Bind(in Schema) (Schema, error) {
	out, columns := Schema{Format: in.Format, Header: in.Header, Scan: in.Scan}, in.columns()
	if columns == nil {
		return out, nil
	}
	b, err := w.Resolve(columns)
	if err == nil && !columns.IsJSON() {
		_, out.Names, err = w.Pick(slices.Concat(in.Names, b.Results))
	}
	return out, err
}

// Needs returns the columns that the key and the aggregates read, and those that pass on and are wanted.
func (w *Window) Needs(in Schema, wanted Set) Set {
	used := w.used(in, "")
	if w.Select == nil || used == nil {
		return used.Union(wanted)
	}
	if in.Format.Syntax == row.JSON {
		return nil
	}
	b, _ := w.Resolve(row.Named(in.Names)) // used has tried it
	picks, names, err := w.Pick(slices.Concat(in.Names, b.Results))
	if err != nil {
		return nil
	}
	for i, pick := range picks {
		if pick.Kind == row.Fields && pick.From < len(in.Names) && wanted.Has(names[i]) {
			used[in.Names[pick.From]] = true
		}
	}
	return used
}

func (w *Window) String() string {
	switch {
	case w.Rows > 0:
		return fmt.Sprintf("Window of %d rows: %s", w.Rows, w.describe())
	case w.Running:
		return "Window running " + w.describe()
	}
	return "Window " + w.describe()
}

// Describe gives a row for each column, which says what that holds.
type Describe struct {
	Round  *int // as in Grouping
	Select []row.Item
}

// DescribeColumns are the names of Describe's own columns.
var DescribeColumns = []string{"column", "type", "present", "missing", "distinct", "min", "max", "mean"}

// Bind returns the DescribeColumns.
func (d *Describe) Bind(in Schema) (Schema, error) {
	_, names, err := (&Grouping{Select: d.Select}).Pick(DescribeColumns)
	return Schema{Names: names, Format: in.Format, Header: true, Scan: in.Scan}, err
}

// Needs returns all columns.
func (d *Describe) Needs(Schema, Set) Set { return nil }

// CanFail is false: any value can be described.
func (d *Describe) CanFail() bool { return false }

// Holds is true.
func (d *Describe) Holds() bool { return true }

func (d *Describe) String() string { return "Describe" }
