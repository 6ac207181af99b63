package row

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/format/parquet"
	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/sys/mem"
)

// A Printer for Parquet prints CSV, which any engine can carry. Write cuts that staged text again, and hands its columns
// to a parquet.Writer. A tool that has the columns at hand skips the text, by WriteColumns. To find the types of JSON,
// either writes Parquet to a temporary file, and prints that.

// TakesColumns reports whether WriteColumns can stand for Write.
func (p *Printer) TakesColumns() bool {
	return p.gathers && !p.fromJSON && len(p.names) > 0 && len(p.declared) == 0 && p.opts.Types.Stage == nil && p.opts.Types.evidence == nil
}

// An Adder appends values to column i of some rows. Any goroutine may call it.
type Adder func(rows *parquet.Rows, i int, values *batch.Column) error

// WriteColumns is Write for a body that gives the file rows with a value for each name.
func (p *Printer) WriteColumns(w io.Writer, body func(*parquet.Writer, Adder) error) error {
	return p.writeGathered(w, func(w io.Writer) error {
		names, err := parquetNames(p.names)
		if err != nil {
			return err
		}
		s := p.stagingOf(names)
		file := parquet.NewWriter(w, s.Columns, s.Point, p.opts.Types.Resources)
		defer file.Abandon()
		if err := body(file, s.add); err != nil {
			return err
		}
		return file.Close()
	})
}

// writeGathered has write make a Parquet file, which is the output or what that is printed from.
func (p *Printer) writeGathered(w io.Writer, write func(io.Writer) error) error {
	if p.misnamed != nil {
		return p.misnamed
	}
	if !p.opts.Types.asJSON || p.opts.Types.Stage != nil {
		return write(w)
	}
	dir := cmp.Or(p.opts.Types.Resources.Spill.Dir, os.TempDir())
	scratch, err := disk.Scratch(dir)
	if err != nil {
		return spill.FolderError(dir, err)
	}
	defer scratch.Close()
	if err := write(scratch); err != nil {
		return err
	}
	if _, err := scratch.Seek(0, io.SeekStart); err != nil {
		return err
	}
	reading := input.Options{MaxLine: longestStaged, Unpackers: p.opts.Input.Unpackers}
	t, err := FromReader("the output", scratch.OS(), Options{Input: reading, To: ToJSON, AsIs: true})
	if err != nil {
		return err
	}
	const printSize = 512 << 10
	printer := t.NewPrinter(t.Columns.Names)
	t.TakeColumns(printSize, nil)
	return Each(t, p.opts.Types.Resources.Workers, func(r *Reader) func(*[]byte) error {
		columns := make([]batch.Column, len(t.Columns.Names))
		return func(lines *[]byte) error {
			*lines = mem.Stretch((*lines)[:0], printSize*5/4)
			for {
				rows, err := r.NextColumns()
				if rows == nil {
					r.NotePrinted(len(*lines))
					return err
				}
				for i := range columns {
					rows.Column(&columns[i], i, nil)
				}
				if *lines, _, err = printer.AppendColumns(*lines, columns, 0, rows.Len()); err != nil {
					return err
				}
			}
		}
	}, func(_ *input.Block, lines *[]byte) error {
		_, err := w.Write(*lines)
		return err
	})
}

// longestStaged is the limit of any line.
const longestStaged = 1 << 30

func (p *Printer) writeParquet(w io.Writer, top Top, body func(io.Writer) error) error {
	lines, printed := io.Pipe()
	done := make(chan error, 1)
	go func() {
		err := p.convert(w, lines)
		lines.CloseWithError(err)
		done <- err
	}()
	top.Header, top.Comments = true, input.Comments{}
	err := p.writeText(printed, top, body)
	printed.CloseWithError(err)
	return cmp.Or(err, <-done)
}

// convert writes Parquet from the lines that the printer has made.
func (p *Printer) convert(w io.Writer, lines io.Reader) error {
	types := &p.opts.Types
	if types.Stage != nil {
		lines, w = io.TeeReader(lines, w), nil
	}
	t, names, err := openStaged(lines)
	if err != nil {
		return err
	}
	s := p.stagingOf(names)
	if types.evidence != nil {
		if s, err = mergeEvidence([][]byte{types.evidence}); err != nil {
			return err
		}
	}
	file := parquet.NewWriter(w, s.Columns, s.Point, types.Resources)
	defer file.Abandon()
	if err := s.feed(file, t, names, types.Resources.Workers); err != nil {
		return err
	}
	if err := file.Close(); err != nil || types.Stage == nil {
		return err
	}
	evidence, err := json.Marshal(s)
	types.Stage(evidence)
	return err
}

// Settle gives all later calls of Write one schema, which suits the rows that body writes. It does nothing unless the output has one.
func (p *Printer) Settle(top Top, body func(io.Writer) error) error {
	types := &p.opts.Types
	if !p.gathers && p.opts.To != ToParquet || types.Stage != nil {
		return nil
	}
	types.Stage = func(evidence []byte) { types.evidence = evidence }
	defer func() { types.Stage = nil }()
	return p.Write(io.Discard, top, body)
}

// FinishParquet writes a file of some outputs that were made under Types.Stage. Its schema comes from the evidence of
// those and any others, so files that are given the same evidence have the same schema.
func FinishParquet(w io.Writer, staged iter.Seq[io.Reader], evidence [][]byte, resources parquet.Resources) error {
	s, err := mergeEvidence(evidence)
	if err != nil {
		return err
	}
	file := parquet.NewWriter(w, s.Columns, s.Point, resources)
	defer file.Abandon()
	for lines := range staged {
		t, names, err := openStaged(lines)
		if err != nil {
			return err
		}
		if err := s.feed(file, t, names, resources.Workers); err != nil {
			return err
		}
	}
	return file.Close()
}

// A staging says what a staged text stands for.
type staging struct {
	Columns []parquet.Column
	Typed   map[string]bool // the columns in which a field that has no StringTag is known to be no text
	Tagged  bool
	Point   byte
	Missing [][]byte
}

func (p *Printer) stagingOf(names []string) *staging {
	s := &staging{Typed: map[string]bool{}, Tagged: p.tagged, Point: p.opts.point()}
	if p.fromJSON {
		s.Point = '.'
	}
	for _, text := range p.opts.Missing {
		s.Missing = append(s.Missing, []byte(text))
	}
	for i, name := range names {
		c := parquet.Column{Name: name, Type: p.declared[i], Declared: p.declared[i] != nil}
		if inherited := p.opts.Types.Inherited; inherited != nil && !c.Declared {
			c.Type = inherited(name)
		}
		s.Columns, s.Typed[name] = append(s.Columns, c), p.fromJSON || p.tagged && c.Type != nil
	}
	return s
}

// mergeEvidence returns the columns of all outputs, in the order in which they first appear, with their types settled.
func mergeEvidence(evidence [][]byte) (*staging, error) {
	all, places := &staging{Typed: map[string]bool{}}, map[string]int{}
	for _, text := range evidence {
		var s staging
		if err := json.Unmarshal(text, &s); err != nil {
			return nil, fmt.Errorf("the types of a part do not parse: %w", err)
		}
		all.Tagged, all.Point, all.Missing = all.Tagged || s.Tagged, s.Point, s.Missing
		for _, c := range s.Columns {
			if at, known := places[c.Name]; known {
				all.Columns[at].Merge(c)
			} else {
				places[c.Name], all.Columns = len(all.Columns), append(all.Columns, c)
			}
			all.Typed[c.Name] = all.Typed[c.Name] || s.Typed[c.Name]
		}
	}
	for i := range all.Columns {
		all.Columns[i].Settle()
	}
	return all, nil
}

// openStaged returns the table of a staged text, and the names of its columns.
func openStaged(lines io.Reader) (*Table, []string, error) {
	reading := input.Options{Header: true, Raw: true, Verbatim: true, Fill: true, MaxLine: longestStaged}
	t, err := FromReader("the output", lines, Options{Format: commas, Input: reading, Fill: new(""), AsIs: true})
	if err != nil {
		return nil, nil, err
	}
	names, err := parquetNames(t.Columns.Names)
	return t, names, err
}

// parquetNames returns names that differ, as other readers need.
func parquetNames(given []string) ([]string, error) {
	names := make([]string, len(given))
	for i, name := range given {
		if name = strings.TrimPrefix(name, string(rune(StringTag))); !utf8.ValidString(name) {
			return nil, notUTF8([]byte(name))
		}
		names[i] = cmp.Or(strings.TrimSpace(name), strconv.Itoa(i+1))
	}
	return Distinct(names), nil
}

// feed gives the rows of a staged text to a writer.
func (s *staging) feed(file *parquet.Writer, t *Table, names []string, workers int) error {
	places := make(map[string]int, len(names))
	for i, name := range names {
		places[name] = i + 1
	}
	fields := make([]int, len(s.Columns))
	for i, c := range s.Columns {
		fields[i] = cmp.Or(places[c.Name], len(names)+1) - 1 // past the last, a field is empty
	}
	return Each(t, workers, func(r *Reader) func(*parquet.Rows) error {
		var values batch.Column
		return func(rows *parquet.Rows) error {
			rows.Reset()
			return r.Each(func(b *Batch) (err error) {
				for i := 0; i < len(fields) && err == nil; i++ {
					b.Column(&values, fields[i], nil)
					s.untag(&values)
					err = s.add(rows, i, &values)
				}
				return err
			})
		}
	}, func(_ *input.Block, rows *parquet.Rows) error { return file.Write(rows) })
}

// add appends values to column i of some rows.
func (s *staging) add(rows *parquet.Rows, i int, values *batch.Column) error {
	if len(s.Missing) > 0 {
		known := &batch.Column{Data: values.Data, Spans: slices.Clone(values.Spans), Types: make([]batch.Type, len(values.Spans))}
		for r := range known.Spans {
			known.Types[r] = values.TypeAt(r)
			if slices.ContainsFunc(s.Missing, func(missing []byte) bool { return bytes.Equal(values.At(r), missing) }) {
				known.Spans[r], known.Types[r] = Span{}, batch.Missing
			}
		}
		values = known
	}
	return rows.Add(i, values, s.Typed[s.Columns[i].Name])
}

// untag gives values the types that their tags stand for.
func (s *staging) untag(c *batch.Column) {
	isTagged := func(span Span) bool { return span.Start < span.End && c.Data[:span.End][span.Start] == StringTag }
	if c.Type, c.Types = batch.Literal, c.Types[:0]; !s.Tagged || !slices.ContainsFunc(c.Spans, isTagged) {
		return
	}
	c.Types = slices.Grow(c.Types, len(c.Spans))[:len(c.Spans)]
	for r, span := range c.Spans {
		if c.Types[r] = batch.Literal; isTagged(span) {
			c.Spans[r].Start, c.Types[r] = span.Start+1, batch.String
		}
	}
}
