package guard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/key"
	"github.com/millrace/millrace/internal/problem"
)

var joinGuards = []func(*joinEvidence) error{keyAsHeader, outerSpaces, trailingZero}

// A Side is a table of a join.
type Side struct {
	Table *row.Table
	Key   []key.Key  // one for each column, with the flags that say which keys match
	Paths [][]string // for JSON: what those columns count
}

// WatchJoin has the guards of a join look at the first keys of its sides. Call it when RIGHT has been read, or for a merge
// before either has. inRight says whether RIGHT has a key, given as key.Cutter encodes it, and may be called while LEFT is probed. If it is nil, as
// it may be when RIGHT is not in memory, RIGHT's first rows stand for all.
func WatchJoin(left, right Side, inRight func(encoded []byte) bool) error {
	if left.Table.AsIs {
		return nil
	}
	return left.Table.CheckSample(func(s *row.Sample) error {
		e := &joinEvidence{left: left.keysOf(s), right: right.keysOf(right.Table.Sample())}
		e.inRight = func(fields []string) bool {
			return inRight != nil && inRight(right.encode(fields)) || e.right.has(fields)
		}
		for i := 0; i < len(joinGuards) && len(e.left.keys) > 0 && len(e.right.keys) > 0; i++ {
			if err := joinGuards[i](e); err != nil {
				return refuse(err)
			}
		}
		return nil
	})
}

type joinEvidence struct {
	left, right firstKeys
	inRight     func(key []string) bool
}

// firstKeys are the keys of a side's first rows, less those with a missing value.
type firstKeys struct {
	Side
	file string
	keys [][]string
	set  map[string]bool // made when it is first needed
}

func (s Side) keysOf(sample *row.Sample) firstKeys {
	columns := key.Columns(s.Key)
	rows := sample.Rows(max(slices.Max(columns)+1, len(s.Paths)), s.Paths)
	first := firstKeys{Side: s, keys: make([][]string, 0, len(rows))}
	fields := make([]string, 0, len(rows)*min(len(columns), 2))
	for _, r := range rows {
		start := len(fields)
		for _, column := range columns {
			if column < len(r.Fields) && strings.TrimSpace(r.Fields[column]) != "" && !slices.Contains(s.Table.Missing, r.Fields[column]) {
				fields = append(fields, r.Fields[column])
			}
		}
		if key := slices.Clip(fields[start:]); len(key) == len(s.Key) {
			first.file, first.keys = r.File, append(first.keys, key)
		}
	}
	return first
}

func (s Side) encode(fields []string) (encoded []byte) {
	for i, field := range fields {
		encoded = s.Key[i].Append(encoded, []byte(field), i == len(fields)-1)
	}
	return encoded
}

func flat(key []string) string { return strings.Join(key, "\x00") }

func quoteKey(key []string) string { return problem.Quote(strings.Join(key, ", ")) }

func (f *firstKeys) has(key []string) bool {
	if f.set == nil {
		f.set = make(map[string]bool, len(f.keys))
		for _, own := range f.keys {
			f.set[string(f.encode(own))] = true
		}
	}
	return f.set[string(f.encode(key))]
}

// names returns what a side's header calls the key, or nil if it has none.
func (f *firstKeys) names() (names []string) {
	for _, column := range key.Columns(f.Key) {
		if f.Table.Columns.Header() == nil || f.Table.Names != nil || column >= len(f.Table.Columns.Names) {
			return nil
		}
		names = append(names, f.Table.Columns.Names[column])
	}
	return names
}

func keyAsHeader(e *joinEvidence) error {
	left, right := e.left.names(), e.right.names()
	blame := func(side *firstKeys, name []string, option string) error {
		err := fmt.Errorf("%s: the header seems to be a row: it calls the key %s, which is a key of the other side", side.file, quoteKey(name))
		return problem.Hint(err, "%s gives the names of a side that has no header", option)
	}
	switch {
	case strings.EqualFold(flat(left), flat(right)):
	case right != nil && e.left.has(right):
		return blame(&e.right, right, "--right-names")
	case left != nil && e.inRight(left):
		return blame(&e.left, left, "--left-names")
	}
	return nil
}

// nearMiss returns a key of LEFT that misses, and the key of RIGHT that it would match if both were made plain.
func (e *joinEvidence) nearMiss(plain func(string) string, others ...func(string) string) (left, right []string) {
	each := func(key []string, change func(string) string) []string {
		changed := make([]string, len(key))
		for i, field := range key {
			changed[i] = change(field)
		}
		return changed
	}
	misses := slices.DeleteFunc(slices.Clone(e.left.keys), e.inRight)
	if len(misses) == 0 {
		return nil, nil
	}
	written := make(map[string][]string, len(e.right.keys))
	for _, key := range e.right.keys {
		written[flat(each(key, plain))] = key
	}
	for _, key := range misses {
		if other := written[flat(each(key, plain))]; other != nil && !slices.Equal(key, other) {
			return key, other
		}
		for _, change := range append(others, plain) {
			if other := each(key, change); !slices.Equal(key, other) && e.inRight(other) {
				return key, other
			}
		}
	}
	return nil, nil
}

func (e *joinEvidence) missError(left, right []string) error {
	return fmt.Errorf("%s: the key %s does not match %s in %s", e.left.file, quoteKey(left), quoteKey(right), e.right.file)
}

func outerSpaces(e *joinEvidence) error {
	trim := func(field string) string { return strings.Trim(field, " \t") }
	trimmed := func(key []string) bool {
		return !slices.ContainsFunc(key, func(field string) bool { return trim(field) != field })
	}
	if all(e.left.keys, trimmed) && all(e.right.keys, trimmed) {
		return nil
	}
	if left, right := e.nearMiss(trim); left != nil {
		return problem.Hint(e.missError(left, right), "--trim takes the spaces around fields off")
	}
	return nil
}

func trailingZero(e *joinEvidence) error {
	numeric := func(key []string) bool {
		return slices.ContainsFunc(key, func(field string) bool { return isNumberIn(field, '.') })
	}
	if !all(e.left.keys, numeric) || !all(e.right.keys, numeric) {
		return nil
	}
	without := func(field string) string {
		if whole, ok := strings.CutSuffix(field, ".0"); ok && isNumberIn(field, '.') {
			return whole
		}
		return field
	}
	if left, right := e.nearMiss(without, func(field string) string { return field + ".0" }); left != nil {
		return problem.Hint(e.missError(left, right), "the flag n joins by value, as in --by id:n, and mapper --let 'id=number(id)' spells numbers alike")
	}
	return nil
}
