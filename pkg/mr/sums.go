package mr

// Task.Add only notes its key and number. They are folded into the table a batch at a time, so that its cache misses overlap.

import (
	"io"
	"slices"
	"strconv"
	"unsafe"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/engine/agg"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/scan"
)

// A batch of terms is full at so many keys, or bytes of keys, which stay in the nearest caches.
const termCount, termBytes = 1 << 10, 32 << 10

// terms are what has been given to Add.
type terms struct {
	text    []byte
	keys    []row.Span
	numbers []int64 // of the first keys; the rest have 1, as in a count
}

func addTerm[Text string | []byte](t *terms, key Text, n int64) (full bool) {
	start := len(t.text)
	t.text = append(t.text, key...)
	if n != 1 {
		t.numbers = append(t.allNumbers(), n)
	}
	t.keys = append(t.keys, row.Span{Start: start, End: len(t.text)})
	return len(t.keys) == termCount || len(t.text) >= termBytes
}

// shortKey is how many bytes one wide move copies.
const shortKey = 16

// addField adds a short key after which more bytes may be read. One move of a fixed size then takes
// the place of memmove and its guesses at the length. The room for that is made by newSums.
func (t *terms) addField(key []byte) {
	start, n := len(t.text), len(t.keys)
	*(*[shortKey]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(t.text)), start)) = *(*[shortKey]byte)(unsafe.Pointer(unsafe.SliceData(key)))
	t.text, t.keys = t.text[:start+len(key)], t.keys[:n+1]
	t.keys[n] = row.Span{Start: start, End: start + len(key)}
}

// takesField reports whether addField may have a key, which must lie in data, since that has slack.
func (t *terms) takesField(key, data []byte) bool {
	at := uintptr(unsafe.Pointer(unsafe.SliceData(key))) - uintptr(unsafe.Pointer(unsafe.SliceData(data)))
	return at < uintptr(len(data)) && len(key) <= shortKey && len(t.keys) < termCount-1
}

// allNumbers returns a number for each key.
func (t *terms) allNumbers() []int64 {
	for len(t.numbers) < len(t.keys) {
		t.numbers = append(t.numbers, 1)
	}
	return t.numbers
}

type sums struct {
	terms
	table  *agg.Table
	spelt  batch.Builder
	smalls []decimal.Small

	spellings *row.KeySpellings
}

func newSums(memory int64, out io.Writer, spellings *row.KeySpellings) (*sums, error) {
	plan, err := agg.NewPlan(agg.Config{
		Aggregates: []agg.Aggregate{{Name: "sum"}}, Key: []agg.Fields{{First: 1, Last: 1}}, Sep: '\t',
		NewEncoder: func() agg.Encoder { return appendSums },
	})
	if err != nil {
		return nil, err
	}
	text := make([]byte, 0, termBytes+termCount*shortKey) // addField counts on this room
	table := plan.NewTable(memory, func(full *agg.Table) error { return full.WriteResults(out) })
	return &sums{spellings: spellings, terms: terms{text: text, keys: make([]row.Span, 0, termCount)}, table: table}, nil
}

// appendSums prints keys, which have been escaped, and their sums.
func appendSums(dst []byte, rows batch.Columns) ([]byte, error) {
	parts := []scan.Part{{Data: rows[0].Data, Spans: rows[0].Spans, After: separators[:1]}, {Data: rows[1].Data, Spans: rows[1].Spans, After: separators[1:]}}
	return scan.Interleave(dst, parts, rows.Len(), nil), nil
}

// separators has the capacity that a scan.Part wants.
var separators = append(make([]byte, 0, 2+scan.Short), '\t', '\n')

// fold moves the terms into the table.
func (s *sums) fold() error {
	t := &s.terms
	defer func() { *t = terms{t.text[:0], t.keys[:0], t.numbers[:0]} }()
	if s.spellings.Matter(t.text) {
		for i, key := range t.keys {
			if err := noteKey(s.spellings, t.text[key.Start:key.End]); err != nil {
				return err
			}
			start := len(t.text)
			t.text = row.AppendEscaped(t.text, t.text[key.Start:key.End])
			t.keys[i] = row.Span{Start: start, End: len(t.text)}
		}
	}
	t.text = slices.Grow(t.text, input.Slack)
	if len(t.numbers) == 0 {
		return s.table.AddOnes(t.text, t.keys)
	}
	return s.table.Add(&termBatch{s, batch.Columns{{Data: t.text, Spans: t.keys}, {}}}, nil)
}

// A termBatch shows the terms as rows. Their numbers are spelt only if one is too large to pass as it is.
type termBatch struct {
	*sums
	batch.Columns
}

func (b *termBatch) Numbers(i int, rows []uint32) ([]decimal.Small, bool) {
	const largest = 1e17
	b.smalls = b.smalls[:0]
	for _, n := range b.allNumbers() {
		if n >= largest || n <= -largest {
			return nil, false
		}
		b.smalls = append(b.smalls, decimal.Whole(n))
	}
	return b.smalls, i == 1 && rows == nil
}

func (b *termBatch) Column(dst *batch.Column, i int, rows []uint32) {
	if i == 1 && b.Columns[1].Spans == nil {
		b.spelt.Reset()
		for _, n := range b.allNumbers() {
			b.spelt.Add(strconv.AppendInt(b.spelt.Data, n, 10))
		}
		b.Columns[1] = b.spelt.Done()
	}
	b.Columns.Column(dst, i, rows)
}

// write folds what is left, and writes the sums.
func (s *sums) write(out io.Writer) error {
	if err := s.fold(); err != nil {
		return err
	}
	return s.table.WriteResults(out)
}
