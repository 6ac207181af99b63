package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/key"
)

// A Sort puts rows in the order of their keys. Those with equal keys keep the order in which they came.
type Sort struct {
	Mode SortMode
	Key  key.Spec
	// Flags go to the keys that have none of their own.
	Flags string
	// Random puts the rows in a random order, in place of that of Key. The same Seed, unless it is empty, gives the same one.
	Random bool
	Seed   string
	// Per, if it is a list, makes groups of rows, which come in its order. Top and Unique then hold within each.
	Per    key.Spec
	Top    int        // if above 0, only so many rows are kept, the first
	Unique bool       // only the first row of each key is kept
	Select []row.Item // nil prints whole rows

	SpillCodec string // as spill.Codecs names it
}

// A SortMode says what is known of the order of a Sort's input, and what is wanted.
type SortMode int

// The modes.
const (
	Sorting         SortMode = iota
	Merging                  // each of the Scan's files is in order
	Checking                 // nothing is printed, and a row out of order is an error
	CheckingQuietly          // that error has no message
)

// Keys looks up the keys of the groups, and those that order each.
func (s *Sort) Keys(columns *row.Columns, format row.Format) (per, keys []key.Key, err error) {
	if keys, err = resolveSortKeys(s.Key, s.Flags, columns, format); err != nil {
		return nil, nil, err
	}
	if s.Key.IsList() {
		key.OrderTimes(keys)
	}
	per, err = resolveSortKeys(s.Per, "", columns, format)
	key.OrderTimes(per)
	return per, keys, err
}

func resolveSortKeys(spec key.Spec, flags string, columns *row.Columns, format row.Format) ([]key.Key, error) {
	keys, err := spec.Resolve(columns)
	if err == nil {
		err = key.Inherit(keys, flags)
	}
	if spec.IsList() && format.Syntax == row.SortBlanks {
		for i := range keys {
			keys[i].Start.SkipBlanks = true // a list names columns, and the blanks before one are no part of it
		}
	}
	return keys, err
}

// Bind returns the columns that are printed.
func (s *Sort) Bind(in Schema) (Schema, error) {
	if in.Names == nil {
		return in, nil
	}
	columns := row.Named(in.Names)
	if _, _, err := s.Keys(columns, in.Format); err != nil || s.Select == nil {
		return in, err
	}
	selection, err := columns.Select(s.Select, nil)
	in.Names = selection.Names(columns, 0)
	return in, err
}

// Needs returns the columns of the keys, and those that are printed as wanted ones.
func (s *Sort) Needs(in Schema, wanted Set) Set {
	columns := row.Named(in.Names)
	per, keys, err := s.Keys(columns, in.Format)
	if err != nil || in.Names == nil {
		return nil
	}
	if s.Select != nil {
		selection, err := columns.Select(s.Select, nil)
		if err != nil {
			return nil
		}
		wanted = in.Fields(pickedFields(selection, columns, wanted)...)
	}
	return wanted.Union(in.Fields(keyFields(slices.Concat(per, keys), len(in.Names))...))
}

// pickedFields returns the fields that a selection prints under the wanted names.
func pickedFields(selection row.Selection, columns *row.Columns, wanted Set) (fields []int) {
	names := selection.Names(columns, 0)
	for i, pick := range selection.Singly(nil, len(columns.Names)) {
		if pick.Kind == row.Fields && (wanted.Has(names[i]) || pick.From < len(columns.Names) && wanted.Has(columns.Names[pick.From])) {
			fields = append(fields, pick.From)
		}
	}
	return fields
}

// keyFields returns the fields, from 0, that keys may look at in a row of the given width.
func keyFields(keys []key.Key, width int) (fields []int) {
	for _, k := range keys {
		last := k.End.Field
		if last == 0 || k.Start.Char > 0 || k.End.Char > 0 { // characters are counted on into the next fields
			last = width
		}
		for field := k.Start.Field; field <= max(min(last, width+1), k.Start.Field); field++ {
			fields = append(fields, field-1)
		}
	}
	return fields
}

// CanFail reports whether a key may be no number, or a row out of order.
func (s *Sort) CanFail() bool { return s.Mode != Sorting || s.Key.CanFail() || s.Per.CanFail() }

// Checks reports whether the order is only checked.
func (s *Sort) Checks() bool { return s.Mode == Checking || s.Mode == CheckingQuietly }

// Holds is false for a check, which keeps one key.
func (s *Sort) Holds() bool { return s.Mode == Sorting || s.Mode == Merging }

func (s *Sort) String() string {
	line := [...]string{"Sort", "Merge", "Check the order", "Check the order"}[s.Mode] + " by " + s.Key.String()
	if s.Random {
		line = "Sort at random"
	}
	if s.Flags != "" {
		line += " with the flags " + s.Flags
	}
	if s.Unique {
		line += ", one row of each key"
	}
	if s.Top > 0 {
		line += fmt.Sprintf(", the first %d", s.Top)
	}
	if s.Per.IsList() {
		line += " per " + s.Per.String()
	}
	return line + selecting(s.Select)
}

// selecting returns what a node's line says of its own selection.
func selecting(items []row.Item) string {
	if items == nil {
		return ""
	}
	words := make([]string, len(items))
	for i, it := range items {
		words[i] = it.Word
	}
	return ", select " + strings.Join(words, ",")
}
