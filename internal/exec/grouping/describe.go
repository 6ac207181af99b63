package grouping

// A column is described from its different values and their counts, so that each value is looked at only once.
// Each column has hash tables of its own, in which few values stay in the cache and many are sharded. If memory is too
// small for that, several columns share a lane of tables, and their keys start with the column's number.

import (
	"bytes"
	"io"
	"slices"
	"strconv"
	"sync"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/datatype"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/engine/agg"
	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/format/guard"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/plan"
)

// laneMemory is what a lane should have for each worker.
const laneMemory = 12 << 20

type describing struct {
	*piece.Piece
	in     *source
	tagged bool // the input is a table that tabulated has made
	format decimal.Format
	lanes  []*hashing

	mu        sync.Mutex
	summaries [][]*summary // for each column, one from each encoder that has met it
}

// Describe prints a row for each column.
func Describe(p *piece.Piece, node *plan.Describe) error {
	in, err := open(p, false)
	if err != nil {
		return err
	}
	defer in.table.Close()
	output := *in
	output.header = in.options.PrintHeader == nil || *in.options.PrintHeader
	tagged := in.columns.IsJSON() && in.columns.Names == nil
	if tagged {
		var stop func()
		if in, stop, err = tabulated(in.table, p.Workers); err != nil {
			return err
		}
		defer stop()
	}
	in.takeColumns()
	width := len(in.columns.Names)
	d := &describing{Piece: p, in: in, tagged: tagged, format: decimal.Plain, summaries: make([][]*summary, width)}
	if in.options.DecimalComma {
		d.format.Point = ','
	}
	if node.Round != nil {
		d.format.Places = *node.Round
	}
	if width > 0 {
		if err := d.count(width); err != nil {
			return err
		}
	}
	layout, err := (&run{Piece: p, Grouping: &plan.Grouping{Select: node.Select}, in: &output}).layoutOf(1, plan.DescribeColumns)
	if err != nil {
		return err
	}
	return layout.write(p, func(out io.Writer) error {
		rows := newRowWriter(out, layout.newEncoder(), len(plan.DescribeColumns))
		for column := range width {
			if err := d.print(rows, column); err != nil {
				return err
			}
		}
		return rows.flush()
	})
}

// tabulated returns objects of JSON as a table, with a column for each path that any of them has. Its strings are tagged.
func tabulated(objects *row.Table, workers int) (in *source, stop func(), err error) {
	opts := objects.Options
	opts.To, opts.Types = row.ToCSV, row.Types{Resources: opts.Types.Resources, Tags: true}
	printer := opts.NewPrinter(nil)
	text, w := io.Pipe()
	go func() {
		w.CloseWithError(printer.Write(w, row.Top{Header: true}, func(w io.Writer) error {
			return row.Each(objects, workers, func(reader *row.Reader) func(*[]byte) error {
				return func(lines *[]byte) error {
					*lines = (*lines)[:0]
					return reader.Each(func(b *row.Batch) (err error) {
						for r := 0; r < b.Len() && err == nil; r++ {
							*lines, err = printer.AppendRow(*lines, b, r)
						}
						return err
					})
				}
			}, func(_ *input.Block, lines *[]byte) error {
				_, err := w.Write(*lines)
				return err
			})
		}))
	}()
	table, err := row.FromReader("the objects", text, row.Options{
		Format: row.Format{Syntax: row.CSV, Sep: ","}, AsIs: true, Missing: opts.Missing,
		Input: input.Options{Header: true, Verbatim: true, MaxLine: opts.Input.MaxLine},
	})
	if err != nil {
		return nil, nil, err
	}
	stop = func() { _ = text.Close() } // it cannot fail
	return &source{table: table, columns: table.Columns, options: table.Options}, stop, nil
}

// count reads the input, and sums up each column.
func (d *describing) count(width int) error {
	env, lanes := d.Env, min(max(int(d.Memory/int64(d.Workers)/laneMemory), 1), width, 64)
	env.Memory /= int64(lanes)
	for lane := range lanes {
		config := agg.Config{
			Aggregates: []agg.Aggregate{{Name: "count"}}, Key: []agg.Fields{{First: 1, Last: 1 + bit(lane+lanes < width)}},
			AnyBytes: true, Typed: d.tagged || d.in.isTyped(), GroupLimit: env.Memory, Spill: d.Spill,
			NewEncoder: func() agg.Encoder { return d.newSummer(lane) },
		}
		counting, err := agg.NewPlan(config)
		if err != nil {
			return err
		}
		d.lanes = append(d.lanes, newHashing(env, counting, agg.AnyOrder, nil))
		defer d.lanes[lane].close()
	}
	d.in.needs, d.in.chunk = row.Needs{Most: row.ToEnd, Skip: row.SkipSeparators}, min(max(width<<11, row.DefaultChunk), 128<<10)
	if err := guard.Watch(d.in.table, guard.Use{All: true}); err != nil {
		return err
	}
	workers := 0
	err := row.Each(d.in.table, len(d.lanes[0].workers), func(reader *row.Reader) func(*struct{}) error {
		work := d.in.batches(reader, d.newCounter(workers, width))
		workers++
		return func(*struct{}) error { return work() }
	}, nil)
	for i := 0; i < len(d.lanes) && err == nil; i++ {
		err = d.lanes[i].finish(io.Discard)
	}
	return err
}

// newCounter returns what gives each column of a batch to the table that one worker has in its lane.
func (d *describing) newCounter(worker, width int) func(batch.Batch) error {
	var number batch.Builder
	keys := make(batch.Columns, 2)
	var shared, alone batch.Batch = keys, keys[1:]
	return func(b batch.Batch) error {
		for column := range width {
			lane, rows := column%len(d.lanes), alone
			if b.Column(&keys[1], column, nil); d.tagged {
				untag(&keys[1])
			}
			if lane+len(d.lanes) < width {
				keys[0], rows = number.Repeat(strconv.Itoa(column), b.Len()), shared
			}
			if err := d.lanes[lane].workers[worker].table.Add(rows, nil); err != nil {
				return err
			}
		}
		return nil
	}
}

// newSummer returns an encoder that adds the values of a lane, with their counts, to summaries of its own.
func (d *describing) newSummer(lane int) agg.Encoder {
	own := map[int]*summary{}
	of := func(column int) *summary {
		if own[column] == nil {
			own[column] = newSummary(d.format.Point)
			d.mu.Lock()
			defer d.mu.Unlock()
			d.summaries[column] = append(d.summaries[column], own[column])
		}
		return own[column]
	}
	missing, typed := d.in.options.Missing, d.tagged || d.in.isTyped()
	var counts, numbers []decimal.Small
	return func(dst []byte, rows batch.Columns) ([]byte, error) {
		values, times, s := &rows[len(rows)-2], &rows[len(rows)-1], of(lane)
		counts, numbers = slices.Grow(counts[:0], rows.Len())[:rows.Len()], slices.Grow(numbers[:0], rows.Len())[:rows.Len()]
		decimal.ParseSpans(counts, times.Data, times.Spans, '.')
		decimal.ParseSpans(numbers, values.Data, values.Spans, d.format.Point)
		for r := range rows.Len() {
			if len(rows) > 2 {
				column, _ := strconv.Atoi(string(rows[0].At(r))) // newCounter has written it
				s = of(column)
			}
			value, t := values.At(r), values.TypeAt(r)
			if slices.ContainsFunc(missing, func(m string) bool { return m == string(value) || m == string(decimal.TrimBlanks(value)) }) {
				value = nil
			}
			s.add(value, numbers[r], counts[r], typed, t)
		}
		return dst, nil
	}
}

// untag turns the tags of a column into types, so that 1 and "1" are one value, as they are one key.
func untag(c *batch.Column) {
	c.Types = c.Types[:0]
	for r := range c.Spans {
		t := batch.Literal
		if value := c.At(r); len(value) > 0 && value[0] == row.StringTag {
			t, c.Spans[r].Start = batch.String, c.Spans[r].Start+1
		}
		c.Types = append(c.Types, t)
	}
}

// A summary is what is known of some different values of a column.
type summary struct {
	point           byte
	types           datatype.Finder
	missing         int64
	strays          int64 // the different values that are neither NA's kin nor numbers by their type
	texts, numbers  tally // of all the values that are not empty, and of the numbers among them
	least, greatest []byte

	low, high decimal.Small // of the numbers that are Smalls
	sum       decimal.Wide
	recent    decimal.Small // what is yet to be added to that
	large     *extremes     // of the others
}

type tally struct{ rows, different int64 }

func (t *tally) add(u tally) { t.rows, t.different = t.rows+u.rows, t.different+u.different }

// extremes are the minimum, the maximum and the sum of numbers of any size.
type extremes struct {
	decimal.Calc
	low, high, sum, x, y decimal.Number
	begun                bool
}

func (e *extremes) widen(x *decimal.Number) {
	if !e.begun || e.Cmp(x, &e.low) < 0 {
		e.low.Set(x)
	}
	if !e.begun || e.Cmp(x, &e.high) > 0 {
		e.high.Set(x)
	}
	e.begun = true
}

func newSummary(point byte) *summary {
	return &summary{point: point, low: decimal.None, high: decimal.None}
}

// add takes a value, and the same as a number, or None if it has not been read as one.
func (s *summary) add(value []byte, number, count decimal.Small, typed bool, t batch.Type) {
	rows, _ := count.Int()
	switch {
	case len(value) == 0:
		s.missing += rows
		return
	case !typed:
		s.types.Add(value, s.point)
	case t == batch.String:
		s.types.AddString(value)
	default:
		s.types.AddLiteral(value, s.point)
	}
	s.texts.add(tally{rows, 1})
	s.widenTexts(value, value)
	isNumber := s.addNumber(value, number, count)
	if isNumber {
		s.numbers.add(tally{rows, 1})
	}
	if !typed || (!isNumber || t == batch.String) && !decimal.IsMissing(value) {
		s.strays++
	}
}

// addNumber reports whether the value is one.
func (s *summary) addNumber(value []byte, x, count decimal.Small) bool {
	if x == decimal.None {
		x = decimal.ParsePlain(value, s.point)
	}
	if x != decimal.None {
		s.low, s.high = s.low.Min(x), s.high.Max(x)
		product, fits := x.Times(count)
		if sum, alike := s.recent.AddAlike(product); fits && alike {
			s.recent = sum
		} else if fits {
			s.sum.Add(s.recent)
			s.recent = product
		} else {
			s.sum.AddProduct(x, count)
		}
		return true
	}
	literal, err := decimal.Parse(value, s.point, decimal.MaxDigits)
	if err != nil {
		return false
	}
	if s.large == nil {
		s.large = new(extremes)
	}
	e := s.large
	e.widen(e.SetLiteral(&e.x, &literal))
	e.Add(&e.sum, &e.sum, e.Mul(&e.x, &e.x, e.y.SetSmall(count)))
	return true
}

// kind returns the column's type. Numbers of JSON or Parquet are numbers in any spelling, like 1e-07.
func (s *summary) kind() datatype.Kind {
	kind := s.types.AmongNumbers().Kind
	if !kind.IsNumber() && s.strays == 0 && s.numbers.rows > 0 {
		return datatype.Decimal
	}
	return kind
}

func (s *summary) widenTexts(least, greatest []byte) {
	if len(least) > 0 && (len(s.least) == 0 || bytes.Compare(least, s.least) < 0) {
		s.least = append(s.least[:0], least...)
	}
	if bytes.Compare(greatest, s.greatest) > 0 {
		s.greatest = append(s.greatest[:0], greatest...)
	}
}

// merged returns the summary of all, whose numbers are all in large.
func merged(all []*summary) *summary {
	s := &summary{large: new(extremes)}
	e := s.large
	for _, other := range all {
		s.types.Merge(other.types)
		s.missing, s.strays = s.missing+other.missing, s.strays+other.strays
		s.texts.add(other.texts)
		s.numbers.add(other.numbers)
		s.widenTexts(other.least, other.greatest)
		if other.low != decimal.None {
			other.sum.Add(other.recent)
			e.widen(e.x.SetSmall(other.low))
			e.widen(e.x.SetSmall(other.high))
			e.Add(&e.sum, &e.sum, e.SetWide(&e.x, other.sum.Encode(nil)))
		}
		if other.large != nil {
			e.widen(&other.large.low)
			e.widen(&other.large.high)
			e.Add(&e.sum, &e.sum, &other.large.sum)
		}
	}
	return s
}

// print prints a column's row, in the order of plan.DescribeColumns.
func (d *describing) print(rows *rowWriter, column int) error {
	s := merged(d.summaries[column])
	kind, present, e := s.kind(), s.texts, s.large
	switch kind {
	case datatype.Empty:
	case datatype.Integer, datatype.Decimal:
		present = s.numbers
		format := d.format
		if kind == datatype.Integer {
			format = decimal.Plain
		}
		rows.set(5, e.Append(nil, &e.low, format), batch.Number)
		rows.set(6, e.Append(nil, &e.high, format), batch.Number)
		rows.set(7, e.AppendQuotient(nil, &e.sum, e.x.SetScaled(present.rows, 0), d.format), batch.Number)
	default:
		if kind != datatype.Date {
			kind = datatype.Text
		}
		rows.set(5, s.least, batch.String)
		rows.set(6, s.greatest, batch.String)
	}
	rows.set(0, []byte(d.in.columns.Name(column)), batch.String)
	rows.set(1, []byte(kind.String()), batch.String)
	for i, count := range []int64{present.rows, s.missing + s.texts.rows - present.rows, present.different} {
		rows.set(2+i, strconv.AppendInt(nil, count, 10), batch.Number)
	}
	return rows.endRow()
}
