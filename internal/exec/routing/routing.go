// Package routing runs a plan.Route: it takes each row to its bucket, and each bucket to its output.
//
// Workers choose the buckets of a whole block and lay its rows out as the output wants them. The blocks are
// then committed in input order, which is what keeps the order within a bucket. A chooser finds the buckets;
// stream.go writes them as one stream, parts.go and perkey.go as a folder, and exec.go through commands.
package routing

import (
	"cmp"
	"io"
	"slices"

	"github.com/millrace/millrace/internal/engine/route"
	"github.com/millrace/millrace/internal/engine/route/skew"
	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/format/guard"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/io/output/outdir"
	"github.com/millrace/millrace/internal/key"
	"github.com/millrace/millrace/internal/plan"
)

// A router is an input and the rule for its rows. One of its methods then writes one kind of output.
type router struct {
	*piece.Piece
	table   *row.Table
	printer *row.Printer
	rule    *Rule
	skew    *skew.Report // nil unless it is wanted
}

// Run sends the rows of a piece to their buckets.
func Run(p *piece.Piece, node *plan.Route) (err error) {
	opts := p.Options()
	if node.Command != "" {
		opts.Input.Output = nil // all input is read before anything is written
	}
	if opts.To == row.ToParquet && node.Holds() { // the rows wait in one half, and several writers share the other
		p.Memory /= 2
		opts.Types.Resources.Memory, opts.Types.Resources.Workers = p.Memory/int64(p.Workers), 1
	}
	r := &router{Piece: p}
	if r.table, err = p.Open(opts); err != nil {
		return err
	}
	defer r.table.Close()
	if r.rule, err = newRule(node.Rule, p, r.table); err != nil {
		return err
	}
	r.printer = r.table.NewPrinter(r.table.Columns.Names)
	r.printer.Keys = key.Columns(r.rule.keys)
	if err := guard.Watch(r.table, guard.Use{Columns: r.rule.uses(), All: !r.printer.Keeps(), Paths: r.table.Columns.Paths}); err != nil {
		return err
	}
	if node.Report {
		r.skew = skew.New(r.rule.Buckets)
	}
	if err := r.write(node); err != nil || r.skew == nil {
		return err
	}
	p.Meter.Report(r.skew.String())
	return nil
}

func (r *router) write(node *plan.Route) error {
	switch node.Output {
	case plan.Folder:
		folder := outdir.Options{Path: r.Write.Path, Force: node.Force, Prefix: node.Prefix, Format: r.Write.Codec, Meter: r.Meter}
		if r.rule.Kind == plan.PerKey {
			return r.perKey(node.Name, folder)
		}
		if node.Command != "" {
			return r.execToParts(node, folder)
		}
		return r.parts(folder)
	case plan.InTurn:
		return r.exec(node)
	case plan.OneBucket:
		return r.only(node.Only)
	case plan.Explained:
		return r.explain()
	case plan.Tagged:
		return r.tag()
	default:
		return r.number()
	}
}

// A routed block is what a worker makes of a block.
type routed struct {
	lines   []route.Line
	data    []byte // that they lie in: the block's, or printed
	printed []byte // the rows in the output's format, if that is another

	text    []byte        // what the output makes of the lines
	grouped route.Grouper // or, for outputs that keep buckets apart, the lines of each
	keys    []row.Span    // in text, for --per-key
	origins []int         // and where each row starts in its block
}

func (b *routed) at(l route.Line) []byte { return b.data[l.Start:l.End] }

// A pass is the steps that make one kind of output. All but commit may be nil.
type pass struct {
	// note sees each batch, with its keys and buckets, and may add to the block's text.
	note func(b *routed, batch *row.Batch, c *chooser, buckets []int32) error
	// arrange sees all lines of the block.
	arrange func(b *routed)
	// commit sees the blocks in input order.
	commit func(b *routed) error
}

func (r *router) each(p pass) error {
	return row.Each(r.table, r.Workers, func(reader *row.Reader) func(*routed) error { return r.newWorker(reader, p) },
		func(_ *input.Block, b *routed) error {
			for i := 0; r.skew != nil && i < len(b.lines); i++ {
				r.skew.AddLine(int(b.lines[i].Bucket), len(b.at(b.lines[i])))
			}
			return p.commit(b)
		})
}

func (r *router) newWorker(reader *row.Reader, p pass) func(*routed) error {
	chooser := r.rule.newChooser(reader)
	if !r.printer.Keeps() {
		reader.Most = row.ToEnd
	}
	var tally *skew.Tally
	if r.skew != nil {
		tally = r.skew.NewTally()
	}
	return func(b *routed) error {
		b.lines, b.printed, b.text, b.keys, b.origins = b.lines[:0], b.printed[:0], b.text[:0], b.keys[:0], b.origins[:0]
		err := reader.Each(func(batch *row.Batch) error {
			if err := r.addLines(b, batch, chooser); err != nil {
				return err
			}
			buckets := chooser.buckets
			for i := 0; tally != nil && i < len(buckets); i++ {
				tally.Add(chooser.wholeKeys().At(i), int(buckets[i]))
			}
			if p.note == nil {
				return nil
			}
			return p.note(b, batch, chooser, buckets)
		})
		b.data = reader.Block.Data
		if !r.printer.Keeps() {
			b.printed = slices.Grow(b.printed, input.Slack)
			b.data = b.printed
		}
		if err == nil && p.arrange != nil {
			p.arrange(b)
		}
		return err
	}
}

// addLines chooses the buckets of a batch, and adds its rows to the block. Those that are bad leave the batch.
func (r *router) addLines(b *routed, batch *row.Batch, c *chooser) error {
	if err := c.choose(batch); err != nil || batch.Len() == 0 {
		return err
	}
	known, printed, buckets := len(b.lines), len(b.printed), c.buckets
	b.lines = slices.Grow(b.lines, len(buckets))[:known+len(buckets)]
	lines := b.lines[known:]
	if r.printer.Keeps() {
		offset := batch.Origin(0) - batch.Row(0).Start
		if bounds, stride, ok := batch.Grid(); ok {
			layOutGrid(lines, bounds, stride, uint32(offset+1), buckets)
			return nil
		}
		for i, bucket := range buckets {
			text := batch.Row(i)
			lines[i] = route.Line{Start: uint32(offset + text.Start), End: uint32(offset + text.End + 1), Bucket: uint32(bucket)}
		}
		return nil
	}
	var bad []int
	var cause error
	for i, bucket := range buckets {
		text, err := r.printer.AppendRow(b.printed, batch, i)
		if err != nil {
			bad, cause = append(bad, i), cmp.Or(cause, err)
			continue
		}
		b.printed, lines[i] = text, route.Line{Start: uint32(len(b.printed)), End: uint32(len(text)), Bucket: uint32(bucket)}
	}
	if bad == nil {
		return nil
	}
	if err := c.reader.Reject(bad, func(int) error { return cause }); err != nil {
		return err
	}
	b.lines, b.printed = b.lines[:known], b.printed[:printed]
	return r.addLines(b, batch, c)
}

// layOutGrid is the loop of addLines for the usual batch, in which each line starts where the last has ended.
func layOutGrid(lines []route.Line, bounds []uint32, stride int, offset uint32, buckets []int32) {
	start := bounds[0] + offset
	for i, k := 0, stride; i < len(buckets); i, k = i+1, k+stride {
		end := bounds[k] + offset
		lines[i] = route.Line{Start: start, End: end, Bucket: uint32(buckets[i])}
		start = end
	}
}

// top returns what stands above a bucket's rows. By default the header does, where alone says that
// the bucket makes a whole table.
func (r *router) top(alone bool) row.Top {
	top := r.table.Top(r.printer)
	top.Header = r.table.PrintsHeader(alone)
	return top
}

// writeBucket writes rows under their top.
func (r *router) writeBucket(w io.Writer, top row.Top, rows io.Reader) error {
	return r.printer.Write(w, top, func(w io.Writer) error { return pour(w, rows) })
}
