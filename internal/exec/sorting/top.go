package sorting

// Of a Parquet file only the rows that may be among the top ones need be printed. Whoever prints them keeps the best
// numbers that it has met in the first key, and leaves out a row that is worse than enough of those.

import (
	"errors"
	"slices"

	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/key"
)

// mostFiltered bounds the numbers that each goroutine keeps.
const mostFiltered = 10_000

// filterForTop does so, if every row counts and none that is left out can be bad. It reports whether it does.
func (p *binding) filterForTop() bool {
	node := p.node
	if node.Top == 0 || node.Top > mostFiltered || node.Unique || p.table.SkipBad || p.Write.CanFail() || len(p.keys) == 0 {
		return false
	}
	first, mayFail := &p.keys[0], func(k key.Key) bool { return k.Kind != key.Bytes }
	if first.Kind != key.Number || !first.IsField() || first.Start.Field > len(p.table.Columns.Names) || first.Missing != "" ||
		slices.ContainsFunc(p.keys[1:], mayFail) {
		return false
	}
	p.table.FilterKeys(&row.KeyFilter{
		Column: first.Start.Field - 1,
		NewSieve: func() row.Sieve {
			l := &leaders{wanted: node.Top, sign: 1, last: decimal.None}
			if first.Reverse {
				l.sign = -1
			}
			return l.pass
		},
	})
	return p.table.Typed
}

// withoutLine takes the line out of an error, such as that for Inf, if rows before it may have been left out.
func withoutLine(err error) error {
	if e, ok := errors.AsType[*input.LineError](err); ok && e.Line > row.SampleRows {
		e.Line = input.UnknownLine
	}
	return err
}

// leaders are some numbers that sort first, of those that have passed.
type leaders struct {
	wanted  int
	sign    int
	numbers []decimal.Small
	last    decimal.Small // of the first so many as are wanted; None until there are enough
}

func (l *leaders) compare(a, b decimal.Small) int { return l.sign * a.Cmp(b) }

// pass is a row.Sieve.
func (l *leaders) pass(places []uint32, numbers []decimal.Small) []uint32 {
	for at, x := range numbers {
		if x != decimal.None && l.last != decimal.None && l.compare(x, l.last) > 0 {
			continue
		}
		if places = append(places, uint32(at)); x == decimal.None {
			continue
		}
		if l.numbers = append(l.numbers, x); len(l.numbers) == 2*l.wanted {
			slices.SortFunc(l.numbers, l.compare)
			l.numbers, l.last = l.numbers[:l.wanted], l.numbers[l.wanted-1]
		}
	}
	return places
}
