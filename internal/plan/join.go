package plan

import (
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/engine/join"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/key"
	"github.com/millrace/millrace/internal/problem"
)

// A Join matches the rows that it is given, LEFT, with those of another table. The output has LEFT's order and format.
type Join struct {
	Kind              join.Kind
	Right             Scan
	LeftKey, RightKey key.Spec
	Select            []row.Item // picks from the JoinedRow; nil is all of it

	MatchEmpty bool // a key with a missing field matches like any other
	Unique     bool // a key that RIGHT has twice is an error
	Sorted     bool // both sides are in the order of their keys
	Times      bool // that is the order of a sort by a list: see key.OrderTimes
	Stats      bool // report how many rows of each side match
	// Thinned says that a filter has taken rows out early, so that it is no sign of a mistake if none matches.
	Thinned bool
}

// A JoinSide is the columns of one side of a join.
type JoinSide struct {
	Columns *row.Columns
	Width   int
	Keys    []key.Key // one for each column of the key
}

// NewJoinSide cuts a side's keys into their columns.
func NewJoinSide(columns *row.Columns, width int, keys []key.Key) (JoinSide, error) {
	side := JoinSide{Columns: columns, Width: width}
	for _, k := range keys {
		last := k.End.Field
		if last == 0 { // a range like 2-
			last = width
		}
		if len(side.Keys)+last-k.Start.Field >= key.MaxColumns {
			return side, key.ErrTooWide
		}
		for field := k.Start.Field; field <= last; field++ {
			one := k
			one.Start.Field, one.End.Field = field, field
			side.Keys = append(side.Keys, one)
		}
	}
	return side, nil
}

// MatchKeys checks that the keys of two sides can be compared. Flags that one side has are given to the other.
func (j *Join) MatchKeys(left, right []key.Key) error {
	if len(left) != len(right) {
		return problem.Usagef("the keys differ in their number of columns: LEFT's has %d, and RIGHT's %d", len(left), len(right))
	}
	for i := range left {
		from, to := &left[i], &right[i]
		if !from.HasFlags() {
			from, to = to, from
		}
		if to.HasFlags() && to.Order != from.Order {
			return problem.Usagef("column %d of the key has other flags in -1 than in -2", i+1)
		}
		to.Order, to.Start.SkipBlanks, to.End.SkipBlanks = from.Order, from.Start.SkipBlanks, from.End.SkipBlanks
	}
	if last := len(left) - 1; j.Kind == join.AsOf && left[last].Kind == key.Version {
		left = left[:last]
	}
	if !j.Sorted && slices.ContainsFunc(left, onlyOrders) {
		err := problem.Usagef("the flags b, g, h and V only give the order for --sorted")
		return problem.Hint(err, "the flag n matches numbers by value, f ignores letter case, and --trim ignores outer blanks")
	}
	return nil
}

// Matching returns a side's keys with only the flags that say which of them match, so that those encode alike. Under
// AsOf it leaves out the last column, which need not be equal.
func (j *Join) Matching(keys []key.Key) []key.Key {
	if keys = slices.Clone(keys); j.Kind == join.AsOf {
		keys = keys[:len(keys)-1]
	}
	for i := range keys {
		k := &keys[i]
		if k.Kind != key.Number {
			k.Order = key.Order{Fold: k.Fold}
		}
		k.Reverse, k.Start.SkipBlanks, k.End.SkipBlanks = false, false, false
	}
	return keys
}

func onlyOrders(k key.Key) bool {
	return k.Start.SkipBlanks || k.Kind != key.Bytes && k.Kind != key.Number
}

// A boundJoin is a join of two tables whose names are known.
type boundJoin struct {
	*JoinedRow
	columns   *row.Columns // of the joined row
	selection row.Selection
}

// bind returns nil where the names of either side are not known.
func (j *Join) bind(left, right Schema) (*boundJoin, error) {
	if left.Names == nil || right.Names == nil {
		return nil, nil
	}
	var sides [2]JoinSide
	for i, names := range [][]string{left.Names, right.Names} {
		columns := row.Named(names)
		keys, err := []key.Spec{j.LeftKey, j.RightKey}[i].Resolve(columns)
		if err != nil {
			return nil, err
		}
		least, _ := key.Needs(keys)
		if sides[i], err = NewJoinSide(columns, max(len(names), least), keys); err != nil {
			return nil, err
		}
	}
	if err := j.MatchKeys(sides[0].Keys, sides[1].Keys); err != nil {
		return nil, err
	}
	joined := j.Row(sides[0], sides[1])
	columns := row.Named(joined.Names(joined.Width()))
	selection, err := joined.Select(j.Select, columns)
	return &boundJoin{joined, columns, selection}, err
}

// Bind returns the columns that are printed.
func (j *Join) Bind(in Schema) (Schema, error) {
	right, err := j.Right.Bind(Schema{})
	if err != nil {
		return Schema{}, err
	}
	bound, err := j.bind(in, right)
	if err != nil {
		return Schema{}, err
	}
	out := Schema{Format: in.Format, Header: in.Header || right.Header, Scan: in.Scan}
	switch {
	case j.Select == nil && !j.Kind.Pairs():
		out.Names = in.Names
	case bound == nil:
	case j.Select == nil:
		out.Names = bound.columns.Names
	default:
		out.Names = bound.selection.Names(bound.columns, 0)
	}
	return out, nil
}

// Needs returns the columns of LEFT that matter.
func (j *Join) Needs(in Schema, wanted Set) Set {
	left, _ := j.SideNeeds(in, wanted)
	return left
}

// SideNeeds returns the columns of each side that matter: its key, those that are printed as wanted ones, and those
// that the other side has too, since without them a column would be called otherwise.
func (j *Join) SideNeeds(in Schema, wanted Set) (left, right Set) {
	other, err := j.Right.Bind(Schema{})
	if err != nil {
		return nil, nil
	}
	bound, err := j.bind(in, other)
	if bound == nil || err != nil {
		return nil, nil
	}
	leftFields, rightFields := key.Columns(bound.left.Keys), key.Columns(bound.right.Keys)
	for _, column := range pickedFields(bound.selection, bound.columns, wanted) {
		switch from := bound.Origin(column); {
		case from.Left != NoField:
			leftFields = append(leftFields, from.Left)
		case from.Right != NoField:
			rightFields = append(rightFields, from.Right)
			name := strings.TrimSpace(other.Names[from.Right])
			if at := slices.IndexFunc(in.Names, func(n string) bool { return strings.TrimSpace(n) == name }); at >= 0 {
				leftFields = append(leftFields, at)
			}
		}
	}
	return in.Fields(leftFields...), other.Fields(rightFields...)
}

// CanFail reports whether a key may be no number, repeated or out of order.
func (j *Join) CanFail() bool {
	return j.Unique || j.Sorted || j.LeftKey.CanFail() || j.RightKey.CanFail()
}

// Holds is false for a merge, which keeps the rows of one key.
func (j *Join) Holds() bool { return !j.Sorted }

func (j *Join) String() string {
	line := "Join " + j.Kind.String() + " on " + j.LeftKey.String()
	if right := j.RightKey.String(); right != j.LeftKey.String() {
		line += " = " + right
	}
	if j.Sorted {
		line += ", both sorted"
	}
	return below(line+selecting(j.Select)+", with", Plan{&j.Right})
}
