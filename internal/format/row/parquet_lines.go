package row

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/datatype"
	"github.com/millrace/millrace/internal/format/parquet"
	"github.com/millrace/millrace/internal/sys/mem"
	"github.com/millrace/millrace/internal/sys/parallel"
)

// A Parquet file as lines: how they are printed, and how their fields get their types back.

func (f *parquetFile) Read(p []byte) (int, error) {
	if f.lines == nil {
		f.startScan(mostPrinted * 3 / 4)
		var w *io.PipeWriter
		f.lines, w = io.Pipe()
		f.users.Add(1)
		go func() {
			defer f.release()
			w.CloseWithError(errors.Unwrap(f.print(w))) // the source adds the name
		}()
	}
	return f.lines.Read(p)
}

// A printTask has the lines of a task or, if they are far longer than was planned, the first of them.
type printTask struct {
	task    parquet.Task
	lines   []byte
	printer *linePrinter // if there are more
}

// mostPrinted is how much text may wait for its turn.
const mostPrinted = 2 << 20

// print writes the file's rows as lines.
func (f *parquetFile) print(w io.Writer) error {
	return parallel.Ordered(f.table.Input.Unpackers, func(t *printTask) (more bool, err error) {
		t.task, more, err = f.scan.Next()
		return more, err
	}, func() func(*printTask) error {
		var own *linePrinter
		return func(t *printTask) error {
			if own == nil {
				own = &linePrinter{file: f, reader: parquet.Reader{Point: f.table.point()}}
			}
			own.load(t.task)
			t.printer = own
			err := t.printMore()
			if own.reader.NotePrinted(len(t.lines)); t.printer != nil {
				own = nil
			}
			return err
		}
	}, func(t *printTask) error {
		defer t.task.Release()
		for {
			if _, err := w.Write(t.lines); err != nil || t.printer == nil {
				return err
			}
			if err := t.printMore(); err != nil {
				return err
			}
		}
	})
}

func (t *printTask) printMore() error {
	for t.lines = t.lines[:0]; len(t.lines) < mostPrinted; {
		if more, err := t.printer.reader.Next(); !more {
			t.printer = nil
			return err
		}
		rows := t.printer.keep()
		if rows != nil {
			t.printer.file.table.Input.Meter.Read(t.printer.reader.Len()-len(rows), 0)
		}
		if rows != nil && len(rows) == 0 {
			continue
		}
		if err := t.printer.reader.Fetch(); err != nil {
			return err
		}
		t.lines = t.printer.appendBatch(mem.Leap(t.lines, mostPrinted), rows)
	}
	return nil
}

type linePrinter struct {
	file    *parquetFile
	reader  parquet.Reader
	columns []batch.Column
	empties []batch.Builder // for each column that stands for several that are not read

	filter  *KeyFilter // or nil
	matcher KeyMatcher
}

// load turns to a task, under the filter that there is by now. Only its key is read for all rows.
func (p *linePrinter) load(task parquet.Task) {
	p.filter = p.file.filter.Load()
	p.reader.Late = func(column int) bool { return p.filter != nil && p.filter.Column != column }
	p.reader.Load(task)
}

// keep returns the rows of the batch that pass the filter, or nil for all. The guards are to see the first rows as they are.
func (p *linePrinter) keep() []uint32 {
	if p.filter == nil || p.reader.Before() < SampleRows || p.matcher.Rests(p.reader.Len()) {
		return nil
	}
	return p.matcher.Match(p.filter, &p.reader)
}

// gather sets the columns to some rows of the batch. If merged, neighbours that are not read become one.
func (p *linePrinter) gather(rows []uint32, count int, merged bool) {
	width, n := p.reader.Width(0), 0
	p.columns, p.empties = slices.Grow(p.columns[:0], width)[:width], slices.Grow(p.empties[:0], width)[:width]
	for i := 0; i < width; i, n = i+1, n+1 {
		first := i
		for merged && i+1 < width && p.reader.IsMissing(i) && p.reader.IsMissing(i+1) {
			i++
		}
		if i == first {
			p.reader.Column(&p.columns[n], i, rows)
			continue
		}
		separators := p.empties[n].Repeat(strings.Repeat(",", i-first), count)
		separators.Inner = i - first
		p.columns[n].Take(&separators, nil)
	}
	p.columns = p.columns[:n]
}

// appendBatch prints some rows of the batch, or all if rows is nil.
func (p *linePrinter) appendBatch(dst []byte, rows []uint32) []byte {
	printer, count, exact := p.file.printer, cmp.Or(len(rows), p.reader.Len()), p.file.table.tellsEmptyFromMissing()
	own := p.reader.Width(0) - len(p.file.lookedUp())
	plain := own == p.reader.Width(0)
	p.gather(rows, count, plain && !exact)
	for i := 0; exact && plain && i < len(p.columns); i++ {
		for c, r := &p.columns[i], 0; plain && r < count; r++ {
			plain = c.Spans[r].Start < c.Spans[r].End || i > 0 && c.TypeAt(r) != batch.String
		}
	}
	if plain {
		dst, _, _ = printer.AppendColumns(dst, p.columns, 0, count) // CSV can spell any value
		return dst
	}
	for r := range count {
		start := len(dst)
		for i := range p.columns {
			c := &p.columns[i]
			dst, _ = printer.Append(dst, i, c.At(r), batch.String)
			if exact && len(c.At(r)) == 0 && c.TypeAt(r) == batch.String {
				dst = append(dst, `""`...)
			} else if !exact && i == own-1 {
				dst = printer.protect(dst, start)
			}
		}
		dst = append(dst, '\n')
	}
	return dst
}

// tellsEmptyFromMissing reports whether the output has a spelling for each. No row is then copied as it came, so in
// the lines of a Parquet file quotes are free to mark an empty text, and a row may be blank.
func (o *Options) tellsEmptyFromMissing() bool { return o.To == ToJSON || o.To == ToParquet }

// typedLines say how far the types of a Parquet file hold for some lines.
type typedLines struct {
	kinds  []datatype.Kind // of the fields; nil for any other lines
	matter bool            // the output tells them apart
	own    bool            // the lines were printed here, from the file that has those kinds
}

func (r *Reader) findKinds() {
	c := r.Columns
	r.typed = typedLines{matter: r.table.tellsEmptyFromMissing(), own: c.parquet != nil}
	for i := 0; (c.parquet != nil || r.table.Schema != nil) && (i < len(c.Names) || c.pathOf(i) != ""); i++ {
		r.typed.kinds = append(r.typed.kinds, datatype.Text)
		if _, t := c.source(i); t != nil {
			r.typed.kinds[i] = t.Kind
		}
	}
}

// has reports whether it is of any use to know the types of field i.
func (t *typedLines) has(i int) bool {
	return i < len(t.kinds) && (t.matter || parquet.ValueType(t.kinds[i]) == batch.Literal)
}

// typeOfTyped is Type for such a field.
func (b *Batch) typeOfTyped(r, i int) batch.Type {
	kind, raw, text := b.typed.kinds[i], b.Raw(r, i), b.Text(b.Field(r, i))
	switch {
	case raw.Start == raw.End || len(text) == 0 && (!b.typed.own || !b.typed.matter):
		return batch.Missing
	case !b.typed.own && parquet.ValueType(kind) != batch.String: // another file may have had other types
		return parquet.TypeOf(datatype.JSON, text)
	}
	return parquet.TypeOf(kind, text)
}

// hidePaths ends each row of the batch before the fields of the paths.
func (r *Reader) hidePaths() {
	b := &r.batch
	r.makeRoom()
	places := b.places[:0]
	for row := range b.count {
		first, width := b.fields(row)
		end := b.ends[first+len(r.Columns.Names)-1]
		places = append(places, place{uint32(b.Row(row).Start), end, uint32(first), uint32(width)})
		b.Data[end] = '\n'
	}
	b.places, b.stride, b.coded, b.hidden = places, 0, true, len(r.typed.kinds)-len(r.Columns.Names)
}
