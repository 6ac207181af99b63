package joiner

import (
	"bytes"
	"fmt"
	"iter"
	"runtime/debug"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/millrace/millrace/internal/engine/join"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/row"
)

// A layout says which side prints which columns of the output.
type layout struct {
	printer *row.Printer
	top     row.Top
	shape   join.Shape

	left, right text
	standIn     text // what a row of RIGHT prints in place of LEFT's text, if it has no match
	wholeRows   bool // LEFT's text is its row, as it came
	// blank is what a row of one empty field prints, which CSV must tell from an empty line.
	blank []byte
}

// A text is what one side prints of a line, in the pieces that join.Shape describes.
type text [][]stretch

// A stretch is some columns of the output, from column on: a run of a row's fields, or values.
type stretch struct {
	column   int
	from, to int  // the fields, less to; none for a value
	file     bool // the value is the name of the row's file
	printed  []byte
}

func (s *stretch) isConstant() bool { return s.from == s.to && !s.file }

// A source is where a column of the joined row comes from: a field of one side or, for the key, of both.
type source struct{ left, right int }

// none stands for a field that a source does not have.
const none = -1

// A joinedRow is the columns that --select picks from: the key's, LEFT's others and RIGHT's others. There may be
// millions, so it works out each when asked.
type joinedRow struct {
	key         []source
	left, right others
}

// others are the fields of a side that are not among the key's columns.
type others struct {
	count   int
	skipped []int // in ascending order
}

func newOthers(width int, key []int) others {
	skipped := slices.Compact(slices.Sorted(slices.Values(key)))
	return others{count: width - len(skipped), skipped: skipped}
}

// field returns the nth of them.
func (o others) field(n int) int {
	return n + sort.Search(len(o.skipped), func(i int) bool { return o.skipped[i]-i > n })
}

func (r *run) newJoinedRow() *joinedRow {
	if !r.Join.Kind.Pairs() {
		return &joinedRow{left: others{count: r.left.width}}
	}
	j := &joinedRow{left: newOthers(r.left.width, r.left.columns), right: newOthers(r.right.width, r.right.columns)}
	for i := range r.left.columns {
		j.key = append(j.key, source{r.left.columns[i], r.right.columns[i]})
	}
	return j
}

func (j *joinedRow) width() int { return len(j.key) + j.left.count + j.right.count }

func (j *joinedRow) source(column int) source {
	switch other := column - len(j.key); {
	case other < 0:
		return j.key[column]
	case other < j.left.count:
		return source{j.left.field(other), none}
	case column < j.width():
		return source{none, j.right.field(other - j.left.count)}
	}
	return source{none, none}
}

// names returns what the first so many columns of the joined row are called. A name may be empty.
func (r *run) names(j *joinedRow, count int) []string {
	names, taken := make([]string, count), takenNames{}
	for column := range names {
		from := j.source(column)
		if names[column] = r.left.name(from.left); names[column] == "" {
			names[column] = taken.free(r.right.name(from.right))
		}
		taken.add(names[column])
	}
	return names
}

// name returns what a field is called, or "".
func (s *side) name(field int) string {
	if field == none || field >= len(s.Columns.Names) {
		return ""
	}
	return s.Columns.Names[field]
}

// takenNames has the names so far, less their outer blanks, each with the last number that was tried after it.
type takenNames map[string]int

func (t takenNames) add(name string) {
	if bare := strings.TrimSpace(name); bare != "" && t[bare] == 0 {
		t[bare] = 1
	}
}

// free returns name or, if that is taken, the first of name_2, name_3 and so on that is not.
func (t takenNames) free(name string) string {
	bare := strings.TrimSpace(name)
	for free := bare; t[free] > 0; name = free {
		t[bare]++
		free = bare + "_" + strconv.Itoa(t[bare])
	}
	return name
}

// mostBlankNames is for how many columns without a name the printer gets one, so that it can prepare their JSON.
const mostBlankNames = 4096

// pick returns what is printed of the joined row, and the names of those columns, which may be too few.
func (r *run) pick(j *joinedRow, header bool) (row.Selection, []string, error) {
	width, count := j.width(), j.width()
	if !r.left.Named() && !r.right.Named() && !header {
		count = min(count, mostBlankNames)
	}
	if err := r.affordNames(count); err != nil {
		return nil, nil, err
	}
	names := r.names(j, count)
	if r.Select == nil {
		return row.Selection{{To: width}}, names, nil
	}
	columns := row.Named(names)
	if !r.left.Named() && !r.right.Named() {
		columns = row.Named(nil)
	}
	items := slices.Clone(r.Select)
	for i, item := range items {
		if item.Kind != row.Name || columns.Has(item.Text) || !r.right.Columns.Has(item.Text) {
			continue
		}
		// The key also goes by RIGHT's names.
		field, _ := r.right.Columns.Index(item.Text)
		if k := slices.Index(r.right.columns, field); k >= 0 {
			at := r.left.columns[k]
			if r.Join.Kind.Pairs() {
				at = slices.Index(r.left.columns, at)
			}
			items[i].Kind, items[i].From, items[i].To = row.Fields, at, at+1
		}
	}
	selection, err := columns.Select(items, nil)
	if err != nil {
		return nil, nil, err
	}
	if least, _ := selection.Needs(); least > width && !r.left.shapeless && !r.right.shapeless {
		err := problem.Usagef("--select: no column %d in a joined row of %d", least, width)
		return nil, nil, problem.Hint(err, "a joined row is the key, LEFT's other fields, and then RIGHT's")
	}
	if countColumns(selection, width) == 0 {
		return nil, nil, problem.Usagef("--select leaves no column")
	}
	if !header && r.left.To != row.ToJSON {
		return selection, nil, nil
	}
	if err := r.affordNames(countColumns(selection, width)); err != nil {
		return nil, nil, err
	}
	return selection, selection.Names(columns, width), nil
}

const (
	// nameCost is the most that a column's name takes, beside its text: in its side, among the taken ones and in the printer.
	nameCost = 160
	// freeNames fit in the margin that the memory bound leaves.
	freeNames = 50_000
)

// affordNames takes the memory for so many names from that of the join.
func (r *run) affordNames(count int) error {
	cost := int64(count-freeNames) * nameCost
	if cost <= 0 {
		return nil
	}
	if cost > r.Join.Memory-max(r.Join.Memory/4, join.LeastMemory(r.Join.Workers)) {
		err := fmt.Errorf("the names of %s columns do not fit in memory", humanize.Comma(int64(count)))
		return problem.Hint(err, "they take %s of a larger -S, and may have three quarters of it", humanize.IBytes(uint64(cost)))
	}
	r.Join.Memory -= cost
	return nil
}

// eachColumn is Selection.Singly, numbered, and without the memory.
func eachColumn(selection row.Selection, width int) iter.Seq2[int, row.Pick] {
	return func(yield func(int, row.Pick) bool) {
		column := 0
		for _, pick := range selection {
			for range columnsOf(pick, width) {
				if !yield(column, pick) {
					return
				}
				column++
				pick.From++
			}
		}
	}
}

func countColumns(selection row.Selection, width int) (count int) {
	for _, pick := range selection {
		count += columnsOf(pick, width)
	}
	return count
}

func columnsOf(pick row.Pick, width int) int {
	switch {
	case pick.Kind != row.Fields:
		return 1
	case pick.To == row.ToEnd:
		return max(width-pick.From, pick.Least-pick.From, 0)
	}
	return pick.To - pick.From
}

func (r *run) newLayout() (*layout, error) {
	joined, header := r.newJoinedRow(), r.left.PrintsHeader(true) || r.right.PrintsHeader(true)
	selection, names, err := r.pick(joined, header)
	if err != nil {
		return nil, err
	}
	p := r.left.NewPrinter(names)
	l := &layout{printer: p, left: text{nil}, right: text{nil}, standIn: text{nil}}
	l.wholeRows = !r.Join.Kind.Pairs() && r.Select == nil && p.Keeps()
	if l.wholeRows {
		l.top = r.left.Top(p)
	}
	l.top.Header = header
	l.shape.End = p.End([]byte{0}, 0)[1:]
	if countColumns(selection, joined.width()) == 1 {
		l.blank = bytes.TrimSuffix(p.End(nil, 0), l.shape.End)
	}

	fill, keyFields := text{nil}, slices.Sorted(slices.Values(r.left.columns))
	for column, pick := range eachColumn(selection, joined.width()) {
		from := source{none, none}
		if pick.Kind == row.Fields {
			from = joined.source(pick.From)
		}
		value, err := r.printValue(l, column, pick)
		if err != nil {
			return nil, err
		}
		if from.left == none && from.right != none {
			l.right.add(column, from.right, value)
			fill.add(column, none, value)
			continue
		}
		if len(l.right[len(l.right)-1]) > 0 { // back to LEFT, which starts a new piece
			l.left, l.right, l.standIn, fill = append(l.left, nil), append(l.right, nil), append(l.standIn, nil), append(fill, nil)
		}
		l.standIn.add(column, from.right, value)
		value.file = pick.Kind == row.FileName
		l.left.add(column, from.left, value)
		if _, isKey := slices.BinarySearch(keyFields, from.left); isKey {
			p.Keys = append(p.Keys, column)
		}
	}
	if joined.width() > freeNames {
		debug.FreeOSMemory() // the join's table lies outside the heap, and would lie beside what naming has left behind
	}
	l.shape.Pieces = len(l.left)
	l.shape.Fill, err = (&cutter{layout: l}).appendText(nil, fill, 0)
	return l, err
}

// printValue returns what a column prints where no row gives it a field: its constant, or the fill.
func (r *run) printValue(l *layout, column int, pick row.Pick) (stretch, error) {
	value, kind := pick.Text, row.Text
	switch {
	case pick.Kind == row.Constant:
	case r.left.Fill != nil:
		value = *r.left.Fill
	default:
		kind = row.Missing
	}
	printed, err := l.printer.Append(nil, column, []byte(value), kind)
	if len(printed) == 0 {
		printed = l.blank
	}
	return stretch{column: column, printed: printed}, err
}

// add appends a column to the last piece: a field of the row or, for none, the value. Where it can, it extends
// the last stretch.
func (t text) add(column, field int, value stretch) {
	piece := &t[len(t)-1]
	switch last := len(*piece) - 1; {
	case field == none && !value.file && last >= 0 && (*piece)[last].isConstant():
		(*piece)[last].printed = append((*piece)[last].printed, value.printed...)
	case field == none:
		value.printed = slices.Clip(value.printed) // another text may have it too
		*piece = append(*piece, value)
	case last >= 0 && (*piece)[last].to == field && field > 0:
		(*piece)[last].to++
	default:
		*piece = append(*piece, stretch{column: column, from: field, to: field + 1})
	}
}

// mostFields bounds the memory for the columns of a batch.
const mostFields = 256

// fields returns the fields that a text prints, or nil if it has several pieces, a value or very many.
func (t text) fields() (fields []int) {
	for _, s := range t[0] {
		if len(t) > 1 || s.from == s.to || len(fields)+s.to-s.from > mostFields {
			return nil
		}
		for field := s.from; field < s.to; field++ {
			fields = append(fields, field)
		}
	}
	return fields
}
