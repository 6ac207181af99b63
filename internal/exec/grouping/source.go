package grouping

import (
	"bytes"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/agg"
	"github.com/millrace/millrace/internal/exec/mapping"
	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/format/guard"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/plan"
)

// A source gives a piece's rows as batches: those of its input, or what its steps make of those.
type source struct {
	table *row.Table
	steps *mapping.Steps // or nil
	bytes bool           // each line is a row of one field, as it is to a standard command
	ties  *atomic.Int64  // if set, counts the lines that markTies has marked

	columns *row.Columns // of the batches
	options row.Options  // how their rows are written, or would be
	header  bool         // the output has one
	needs   row.Needs
	chunk   int
	printed []printedKey
	// watch, if set, gives each worker a look at its batches before they are used.
	watch func() func(batch.Batch) error
}

// open reads the input up to its first row. streams says that output may begin before the input ends.
func open(p *piece.Piece, streams bool) (*source, error) {
	if len(p.Steps) > 0 {
		return openSteps(p)
	}
	opts := p.Options()
	if !streams {
		opts.Input.Output = nil // so the input may be the output too
	}
	table, err := p.Open(opts)
	if err != nil {
		return nil, err
	}
	return &source{table: table, bytes: p.Scan.Bytes, columns: table.Columns, options: table.Options, header: table.PrintsHeader(true)}, nil
}

func openSteps(p *piece.Piece) (*source, error) {
	steps, err := mapping.Open(p)
	if err != nil {
		return nil, err
	}
	s := &source{table: steps.Table, steps: steps, columns: row.Named(steps.Printer.Names()), options: steps.Table.Options, header: steps.Top.Header}
	if steps.Pairs || s.options.Sep == "" && s.options.Syntax != row.JSON {
		s.options.Format = row.TSV
	}
	if s.isEmpty() {
		s.columns = steps.Table.Columns // in which any name will do
	}
	return s, nil
}

// isEmpty reports whether there is not even the header that was expected.
func (s *source) isEmpty() bool {
	return s.table.Input.Header && s.table.Columns.Names == nil && !s.table.Columns.IsJSON()
}

// isTyped reports whether values have types.
func (s *source) isTyped() bool { return s.options.Syntax == row.JSON || s.table.Typed }

// config returns what agg needs to know of the rows.
func (s *source) config() agg.Config {
	o := &s.options
	c := agg.Config{Sep: '\t', Missing: o.Missing, DecimalComma: o.DecimalComma, Fills: o.Fill != nil && s.steps == nil}
	if o.Sep != "" {
		c.Sep = o.Sep[0]
	}
	switch {
	case s.steps != nil:
		c.AnyBytes, c.SkipBlank = !s.steps.Pairs, s.steps.Pairs || s.columns.Names == nil
	case o.Fill != nil:
		c.AnyBytes = strings.ContainsAny(*o.Fill, o.Sep+"\r\n")
	}
	c.AnyBytes = c.AnyBytes || o.Syntax != row.Separated
	c.Partials = !s.bytes && !s.isTyped()
	c.Fills = c.Fills || s.isTyped() // a row may lack a member, and the columns of paths lie past its width
	c.Typed = s.isTyped() && (o.To == row.AsInput && o.Syntax == row.JSON || o.To == row.ToJSON || o.To == row.ToParquet)
	return c
}

// expect tells the readers and the guards what will be used of the rows. Short rows are judged by agg, since a
// partial result stands for all the fields after the key. Memory is that of one worker.
func (s *source) expect(p *agg.Plan, g *plan.Grouping, bound *plan.BoundGrouping, memory int64) error {
	if s.steps != nil {
		return nil
	}
	s.needs, s.chunk = row.Needs{Most: p.LastField(), Skip: row.SkipSeparators}, agg.ChunkSize
	s.chunk = min(max(s.chunk, len(s.columns.Names)<<11, int(memory>>11)), 4*s.chunk) // a batch of wide rows should still have some hundreds
	toEnd := p.Key[len(p.Key)-1].Last == agg.ToEnd
	if s.needs.Most == agg.ToEnd || (toEnd || p.Mode != agg.Reduce) && (p.AnyBytes || s.options.Trim || s.options.To != row.AsInput || g.Select != nil) {
		s.needs.Most = row.ToEnd
	}
	if s.bytes {
		s.needs.Skip = row.SkipNone
	}
	use := guard.Use{All: p.Mode != agg.Reduce, Paths: s.columns.Paths}
	if !p.Total {
		use.Columns = guard.Keys(bound.Keys)
	}
	for i, a := range bound.Aggregates {
		for _, at := range bound.Reads[i] {
			column := guard.Column{Index: at, Numbered: a.Field == "" || slices.Contains(g.Aggregates, a)}
			if a.Name == "least" || a.Name == "greatest" {
				column.Role = guard.Ordered
			}
			use.Columns = append(use.Columns, column)
		}
	}
	return guard.Watch(s.table, use)
}

// batches returns the work of one worker, which gives use the batches of the block that is loaded into reader.
func (s *source) batches(reader *row.Reader, use func(batch.Batch) error) func() error {
	if s.watch != nil {
		use = after(s.watch(), use)
	}
	if s.printed != nil {
		use = after((&keyTrier{source: s, reader: reader}).try, use)
	}
	if s.steps != nil {
		return s.steps.Batches(reader, use)
	}
	reader.Needs, reader.Chunk = s.needs, s.chunk
	each := func(b *row.Batch) error { return use(b) }
	if s.bytes {
		lines := new(wholeLines)
		each = func(b *row.Batch) error {
			if lines.load(b); s.ties != nil {
				markTies(&lines.Columns[0], &lines.marked, s.ties)
			}
			return use(lines)
		}
	}
	return func() error {
		if reader.Block.Piece == nil {
			return reader.Each(each)
		}
		for {
			columns, err := reader.NextColumns()
			if columns == nil {
				return err
			}
			if err := use(columns); err != nil {
				return err
			}
		}
	}
}

// after returns use, for what look leaves of each batch.
func after(look, use func(batch.Batch) error) func(batch.Batch) error {
	return func(b batch.Batch) error {
		if err := look(b); err != nil || b.Len() == 0 {
			return err
		}
		return use(b)
	}
}

// takeColumns has a Parquet file give its columns as they are, about a row group to each worker.
func (s *source) takeColumns() {
	if s.steps == nil && s.table.Typed && (!s.options.SkipBad || !mayRefuse(&s.options)) { // columns cannot lose a row
		s.table.TakeColumns(0, nil)
	}
}

// finish gives the first worker the batches that are known only at the end of the input.
func (s *source) finish() error {
	if s.steps == nil {
		return nil
	}
	return s.steps.Finish()
}

// wholeLines shows each row of a batch as one field.
type wholeLines struct {
	batch.Columns
	text   *row.Batch
	marked batch.Builder
}

func (w *wholeLines) load(b *row.Batch) {
	w.text, w.Columns = b, slices.Grow(w.Columns[:0], 1)[:1]
	lines := &w.Columns[0]
	lines.Data, lines.Spans = b.Data, b.Lines(lines.Spans)
	for i := range lines.Spans {
		lines.Spans[i].End--
	}
}

func (w *wholeLines) Origin(r int) int { return w.text.Origin(r) }

// wordsOf returns the keys of a batch in which each row counts as a 1, if no key holds a TAB.
func wordsOf(b batch.Batch) (text []byte, keys []batch.Span, ok bool) {
	if lines, ok := b.(*wholeLines); ok {
		return lines.Columns[0].Data, lines.Columns[0].Spans, bytes.IndexByte(lines.Columns[0].Data, '\t') < 0
	}
	tokens, areTokens := b.(batch.Tokens)
	if constants, ok := b.(batch.Constant); areTokens && ok && b.Width(0) == 2 {
		value, _ := constants.Constant(1)
		text, keys = tokens.Tokens()
		return text, keys, value == "1"
	}
	return nil, nil, false
}
