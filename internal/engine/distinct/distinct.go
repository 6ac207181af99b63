// Package distinct keeps the first row of each key, in input order, within a memory limit.
//
// Keys go into a hash table, and a row whose key is new is passed on at once. When the table is full it takes no more keys,
// but still drops their repeats. The other rows then wait in a sorter, which keeps the first of each key. At the end a
// second sort puts those back in the order of the input.
package distinct

import (
	"encoding/binary"
	"io"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/extsort"
	"github.com/millrace/millrace/internal/engine/keytable"
)

// A Filter takes rows in input order, from one goroutine at a time. Close it when done.
type Filter struct {
	opts   extsort.Options
	out    io.Writer
	seen   *keytable.Table[int64]
	hashed keytable.Batch

	waiting *extsort.Sorter // nil as long as the table has room
	count   uint64          // of the rows that it was given
	value   []byte
}

// New returns a filter that writes the rows that it keeps to out.
func New(opts extsort.Options, out io.Writer) *Filter {
	f := &Filter{opts: opts, out: out}
	f.seen = keytable.New[int64](nil, f.tableLimit())
	return f
}

func (f *Filter) tableLimit() int { return int(f.opts.Memory / 4 * 3) }

// Add takes rows that lie end to end in text, which it overwrites. Row r ends at ends[r], and has the r-th key. The keys may lie in text.
func (f *Filter) Add(text []byte, ends []uint32, keys *batch.Column) error {
	kept, start := 0, 0
	for first := 0; first < len(ends); first += keytable.BatchSize {
		last := min(first+keytable.BatchSize, len(ends))
		fresh := uint32(f.seen.Len())
		numbers, err := f.number(keys.Data, keys.Spans[first:last])
		if err != nil {
			return err
		}
		for i, number := range numbers {
			row := text[start : ends[first+i]+1]
			start += len(row)
			switch number {
			case fresh:
				kept, fresh = kept+copy(text[kept:], row), fresh+1
			case keytable.Absent:
				f.value, f.count = append(binary.BigEndian.AppendUint64(f.value[:0], f.count), row...), f.count+1
				if err := f.waiting.Add(keys.At(first+i), f.value); err != nil {
					return err
				}
			}
		}
	}
	f.hashed.Release()
	_, err := f.out.Write(text[:kept])
	return err
}

// number returns the keys' numbers in the table. New ones get the next numbers or, once it is full, keytable.Absent.
func (f *Filter) number(data []byte, keys []batch.Span) ([]uint32, error) {
	f.seen.Hash(&f.hashed, data, keys)
	if f.waiting == nil && f.seen.SizeWith(&f.hashed) > f.tableLimit() {
		opts := f.opts
		opts.Memory, opts.Unique = opts.Memory/4, true
		f.waiting = extsort.New(opts)
	}
	if f.waiting != nil {
		return f.seen.Find(&f.hashed), nil
	}
	return f.seen.Insert(&f.hashed)
}

// Finish writes the rows that had to wait.
func (f *Filter) Finish() error {
	f.seen.Close()
	if f.waiting == nil {
		return nil
	}
	opts := f.opts
	opts.Memory /= 2
	inOrder := extsort.New(opts)
	defer inOrder.Close()
	if err := f.waiting.Each(func(_, value []byte) error { return inOrder.Add(value[:8], value[8:]) }); err != nil {
		return err
	}
	return inOrder.WriteValues(f.out)
}

// Close frees the memory and the files.
func (f *Filter) Close() {
	f.seen.Close()
	if f.waiting != nil {
		f.waiting.Close()
	}
}
