package grouping

// A pivot is an aggregate whose key ends in the pivot's column. In the order of those keys, the cells of one output row
// follow each other. They are joined into one sparse record, which is sorted into the order of the output. By then all
// the column's values are known, and so the header can be printed, and each record spread under it.

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/agg"
	"github.com/millrace/millrace/internal/engine/extsort"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/problem"
)

// maxPivotValues is the most different values that a pivot's column may have.
const maxPivotValues = 10_000

// unnamedValue is what the column for a missing value is called.
const unnamedValue = "(missing)"

type pivoting struct {
	*run
	width  int // of the output's key
	sorter *extsort.Sorter
	values map[string]int // with their numbers

	// The row that is being joined.
	key, first, record []byte
	begun              bool
}

func (r *run) pivot(config agg.Config) error {
	config.Total, config.Positions = false, true
	p := &pivoting{run: r, width: len(r.bound.KeyColumns), values: map[string]int{}}
	config.NewEncoder = func() agg.Encoder { return p.appendCells }
	if err := r.start(config); err != nil {
		return err
	}
	r.in.watch = limitValues(config.Key[len(config.Key)-1].First-1, r.in.columns.Name)
	p.sorter = extsort.New(extsort.Options{Memory: r.Memory / 8, Workers: 1, Spill: r.Spill})
	defer p.sorter.Close()
	if err := r.hashAll(agg.ByBytes, p); err != nil {
		return err
	}
	if err := p.endRow(); err != nil {
		return err
	}
	return p.print()
}

// limitValues returns, for each worker, a look at its batches that fails as soon as a column has too many values.
func limitValues(column int, name func(int) string) func() func(batch.Batch) error {
	var mu sync.Mutex
	all := map[uint64]bool{}
	return func() func(batch.Batch) error {
		var values batch.Column
		own := map[uint64]bool{}
		return func(b batch.Batch) error {
			b.Column(&values, column, nil)
			for r := range values.Spans {
				hash := xxh3.Hash(values.At(r))
				if own[hash] {
					continue
				}
				mu.Lock()
				own[hash], all[hash] = true, true
				count := len(all)
				if mu.Unlock(); count > maxPivotValues {
					err := fmt.Errorf("column %s has over %d different values, and each would be a column", problem.Quote(name(column)), maxPivotValues)
					return problem.Hint(err, "put it in --by to get a row for each")
				}
			}
			return nil
		}
	}
}

// appendField and cutField write and read one field of a record: its size, its type and its text.
func appendField(dst []byte, column *batch.Column, r int) []byte {
	text := column.At(r)
	return append(append(binary.AppendUvarint(dst, uint64(len(text))), byte(column.TypeAt(r))), text...)
}

func cutField(record []byte) (text []byte, t batch.Type, rest []byte) {
	size, n := binary.Uvarint(record)
	return record[n+1:][:size], batch.Type(record[n]), record[n+1+int(size):]
}

// cutFields cuts off so many fields as they are written.
func cutFields(record []byte, count int) (fields, rest []byte) {
	for rest = record; count > 0; count-- {
		_, _, rest = cutField(rest)
	}
	return record[:len(record)-len(rest)], rest
}

func (p *pivoting) appendCells(dst []byte, rows batch.Columns) ([]byte, error) {
	for r := range rows.Len() {
		for i := range rows {
			dst = appendField(dst, &rows[i], r)
		}
	}
	return dst, nil
}

// Write takes what appendCells has made.
func (p *pivoting) Write(cells []byte) (int, error) {
	for rest := cells; len(rest) > 0; {
		var key, value, results, position []byte
		key, rest = cutFields(rest, p.width)
		value, _, rest = cutField(rest)
		results, rest = cutFields(rest, len(p.bound.Results))
		position, _, rest = cutField(rest)
		if !p.begun || !p.continues(key) {
			if err := p.endRow(); err != nil {
				return 0, err
			}
			p.key, p.first, p.record, p.begun = append(p.key[:0], key...), append(p.first[:0], position...), append(p.record[:0], key...), true
		}
		if bytes.Compare(position, p.first) < 0 {
			copy(p.first, position)
		}
		number, known := p.values[string(value)]
		if !known {
			number = len(p.values)
			p.values[string(value)] = number
		}
		p.record = append(binary.AppendUvarint(p.record, uint64(number)), results...)
	}
	return len(cells), nil
}

// continues reports whether a key has the texts of the current one, and if so gives that the types that they have in common.
func (p *pivoting) continues(key []byte) bool {
	for held, other := p.key, key; len(other) > 0; {
		var text, otherText []byte
		text, _, held = cutField(held)
		if otherText, _, other = cutField(other); !bytes.Equal(text, otherText) {
			return false
		}
	}
	for rest := key; len(rest) > 0; {
		text, t, after := cutField(rest)
		held := &p.record[len(key)-len(after)-len(text)-1]
		*held, rest = byte(agg.CommonType(batch.Type(*held), t)), after
	}
	return true
}

func (p *pivoting) endRow() error {
	if !p.begun {
		return nil
	}
	if p.Order != plan.ByKey {
		return p.sorter.Add(p.first, p.record)
	}
	order, rest := p.first[:0], p.key
	for i, fields := range p.bound.Fields[:len(p.bound.Fields)-1] {
		for range fields.Last - fields.First + 1 {
			var text []byte
			text, _, rest = cutField(rest)
			order = p.bound.Keys[i].Append(order, p.bound.Keys[i].AsSorted(text), false)
		}
	}
	p.first = order
	return p.sorter.Add(order, p.record)
}

// header returns the names of the output's columns, and for each value's number the first of its columns.
func (p *pivoting) header() (names []string, places []int) {
	names = p.bound.KeyNames(p.in.columns)
	places = make([]int, len(p.values))
	for _, value := range slices.Sorted(maps.Keys(p.values)) {
		if places[p.values[value]] = len(names); strings.TrimSpace(value) == "" {
			value = unnamedValue + value
		}
		for _, result := range p.bound.Results {
			if names = append(names, value); len(p.bound.Results) > 1 {
				names[len(names)-1] += "_" + result
			}
		}
	}
	return names, places
}

func (p *pivoting) print() error {
	names, places := p.header()
	p.in.header = len(names) > 0 && (p.in.options.PrintHeader == nil || *p.in.options.PrintHeader) // the columns mean nothing without one
	layout, err := p.layoutOf(p.width, names)
	if err != nil {
		return err
	}
	return layout.write(p.Piece, func(out io.Writer) error {
		rows := newRowWriter(out, layout.newEncoder(), len(names))
		err := p.sorter.Each(func(_, record []byte) error {
			take := func(first, count int) {
				for i := range count {
					var text []byte
					var t batch.Type
					text, t, record = cutField(record)
					rows.set(first+i, text, t)
				}
			}
			for take(0, p.width); len(record) > 0; {
				number, n := binary.Uvarint(record)
				record = record[n:]
				take(places[number], len(p.bound.Results))
			}
			return rows.endRow()
		})
		return cmp.Or(err, rows.flush())
	})
}

// A rowWriter prints rows that are made a field at a time.
type rowWriter struct {
	out     io.Writer
	encode  agg.Encoder
	columns []batch.Builder
	rows    int
	size    int
	lines   []byte
}

func newRowWriter(out io.Writer, encode agg.Encoder, width int) *rowWriter {
	return &rowWriter{out: out, encode: encode, columns: make([]batch.Builder, width)}
}

// set gives the current row a field. Those that it is not given are missing.
func (w *rowWriter) set(i int, text []byte, t batch.Type) {
	column := &w.columns[i]
	column.Add(append(column.Data, text...))
	column.Types, w.size = append(column.Types, t), w.size+len(text)+16
}

func (w *rowWriter) endRow() error {
	w.rows++
	for i := range w.columns {
		if len(w.columns[i].Spans) < w.rows {
			w.set(i, nil, batch.Missing)
		}
	}
	if w.size < 256<<10 {
		return nil
	}
	return w.flush()
}

func (w *rowWriter) flush() (err error) {
	if w.rows == 0 {
		return nil
	}
	rows := make(batch.Columns, len(w.columns))
	for i := range w.columns {
		rows[i] = w.columns[i].Done()
		w.columns[i].Reset()
	}
	w.rows, w.size = 0, 0
	if w.lines, err = w.encode(w.lines[:0], rows); err == nil {
		_, err = w.out.Write(w.lines)
	}
	return err
}
