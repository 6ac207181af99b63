package row

import (
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/scan"
)

// A KeyFilter tells whoever prints a table's lines which rows its reader will drop, so that they need not be printed.
type KeyFilter struct {
	Column int
	// NewMatch, if set, returns a function for one goroutine, which returns those of some values of the column that may matter.
	NewMatch func() func(keys batch.Column) []uint32
	// NewSieve is NewMatch for values that are numbers already. It may return nil.
	NewSieve func() Sieve
}

// A Sieve appends the places of those of some numbers that may matter.
type Sieve func(places []uint32, numbers []decimal.Small) []uint32

// FilterKeys lets a Parquet file leave out the rows that cannot matter, from about now on. Lines then no longer have their rows' numbers.
func (t *Table) FilterKeys(filter *KeyFilter) { t.parquet.filter.Store(filter) }

// A KeyMatcher applies a KeyFilter for one goroutine, as far as that pays. The zero value is ready.
type KeyMatcher struct {
	match        func(batch.Column) []uint32
	sieve        Sieve
	seen, passed int
	rest         int // how many rows are to pass unseen

	keys       batch.Column
	dictionary uint64
	matches    []uint8 // for each value of that
	kept       []uint32
}

// Rests reports whether so many rows had best all be printed, as most of the last were.
func (m *KeyMatcher) Rests(rows int) bool {
	m.rest = max(m.rest-rows, 0)
	return m.rest > 0
}

// Match returns which rows of a batch may matter, until the next call. That is never nil.
func (m *KeyMatcher) Match(filter *KeyFilter, b batch.Batch) []uint32 {
	if m.match == nil && filter.NewMatch != nil {
		m.match = filter.NewMatch()
	}
	switch m.kept = slices.Grow(m.kept[:0], b.Len()+1); {
	case m.matchNumbers(filter, b):
	case m.match == nil:
		m.kept = m.kept[:b.Len()]
		scan.FillRange(m.kept, 0)
	case !m.matchDictionary(filter, b):
		b.Column(&m.keys, filter.Column, nil)
		m.keys.Data = slices.Grow(m.keys.Data, batch.Slack) // a column of nothing may have none
		m.kept = append(m.kept, m.match(m.keys)...)
		m.keys.Data = nil // it may be huge
	}
	const trial = 2048
	if m.seen, m.passed = m.seen+b.Len(), m.passed+len(m.kept); m.seen >= trial {
		if 4*m.passed > 3*m.seen {
			m.rest = 32 * trial
		}
		m.seen, m.passed = 0, 0
	}
	return m.kept
}

func (m *KeyMatcher) matchNumbers(filter *KeyFilter, b batch.Batch) bool {
	in, ok := b.(batch.Numeric)
	if !ok {
		return false
	}
	numbers, ok := in.Numbers(filter.Column, nil)
	if ok && m.sieve == nil {
		m.sieve = filter.NewSieve()
	}
	if !ok || m.sieve == nil {
		return false
	}
	m.kept = m.sieve(m.kept, numbers)
	return true
}

func (m *KeyMatcher) matchDictionary(filter *KeyFilter, b batch.Batch) bool {
	in, ok := b.(batch.Coded)
	if !ok {
		return false
	}
	dict, ok := in.Dictionary(filter.Column, nil)
	if !ok {
		return false
	}
	if dict.ID != m.dictionary {
		m.dictionary, m.matches = dict.ID, append(m.matches[:0], make([]uint8, len(dict.Values.Spans))...)
		for _, index := range m.match(*dict.Values) {
			m.matches[index] = 1
		}
	}
	kept, n := m.kept[:len(dict.Indices)], 0
	for r, index := range dict.Indices {
		kept[n] = uint32(r)
		n += int(m.matches[index])
	}
	m.kept = kept[:n]
	return true
}
