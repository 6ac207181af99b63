// Package sorting runs a plan.Sort. It sorts, merges and checks rows as GNU sort does in the C locale.
//
// Each row becomes a record for the sorter. The record's key is the row's keys, encoded so that they compare
// as bytes, and its value is the row as it will be printed. The output is then just the values, end to end.
//
// A check (check.go) makes sure that the keys ascend, and a merge (merge.go) reads each file through one. The first rows
// of each group come from another engine (per.go), and a random order from keys that are drawn by lot (random.go).
// For the top rows of Parquet, most others are never printed (top.go).
package sorting

import (
	"io"
	"os"
	"slices"

	"github.com/millrace/millrace/internal/engine/extsort"
	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/format/guard"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/key"
	"github.com/millrace/millrace/internal/plan"
)

// options are a piece and its node, and what follows from them for the reader and the engine.
type options struct {
	*piece.Piece
	node   *plan.Sort
	rows   row.Options
	engine extsort.Options
}

// headroom is the part of the 64 MiB that the memory bound allows beyond -S, which a merge may use.
const headroom = 16 << 20

// Run runs a piece whose node is a Sort.
func Run(p *piece.Piece, node *plan.Sort) error {
	opts := options{Piece: p, node: node, rows: p.Options(), engine: extsort.Options{
		Memory: p.Memory, Workers: p.Workers, Spill: p.Spill, Headroom: headroom, Unique: node.Unique, Limit: node.Top,
	}}
	opts.engine.Spill.Codec = spill.Codecs[node.SpillCodec]
	needsFields := func(k key.Key) bool { return !k.SpansLine() }
	if p.Scan.Bytes && node.Key.Keys != nil && !slices.ContainsFunc(node.Key.Keys, needsFields) {
		opts.rows.Format = row.Format{Sep: "\n"} // so that each line is one field, and none is cut
	}
	switch {
	case node.Mode == plan.Merging:
		return merge(opts)
	case node.Mode != plan.Sorting:
		return check(opts)
	case node.Per.IsList():
		return topPer(opts)
	default:
		return sort(opts)
	}
}

// sort writes the rows in the order of their keys.
func sort(opts options) error {
	opts.engine.Join, opts.engine.ToFile = true, opts.rows.Input.Output != nil
	opts.engine.Expected = storedSize(opts.Scan.Files)
	sorter := extsort.New(opts.engine)
	defer sorter.Close()
	opts.rows.Input.BlockSize, opts.rows.Input.Fill = sorter.BatchSize(), true
	p, err := open(opts)
	if err != nil {
		return err
	}
	defer p.table.Close()
	return p.write(func() error {
		switch {
		case opts.node.Random:
			return p.shuffle(sorter)
		case p.filterForTop():
			return withoutLine(p.feed(sorter))
		}
		return p.feed(sorter)
	}, sorter.WriteValues)
}

// storedSize returns the size of some files, or 0 unless all are regular ones.
func storedSize(names []string) (size int64) {
	for _, name := range names {
		info, err := os.Stat(name)
		if err != nil || name == input.Stdin || !info.Mode().IsRegular() {
			return 0
		}
		size += info.Size()
	}
	return size
}

// write has read give an engine all the rows, and then prints what values writes.
func (p *binding) write(read func() error, values func(io.Writer) error) error {
	return p.OutputAfter(read, p.printer, p.top, values)
}

// feed gives the sorter all the rows. While they differ only in their keys, they are counted in place of being sorted.
func (p *binding) feed(sorter *extsort.Sorter) error {
	counter := sorter.NewCounter()
	defer counter.Close()
	err := row.Each(p.table, sorter.Workers(), func(reader *row.Reader) func(*extsort.Tally) error {
		k, worker := p.newKeyer(reader), counter.NewWorker()
		return func(tally *extsort.Tally) error {
			worker.Start(tally)
			defer worker.End(tally)
			return k.each(func(b *row.Batch) error {
				keys, values, err := k.records(b)
				if err == nil && b.Len() > 0 {
					block, offset := k.source(b, values)
					worker.Add(tally, keys, values, block, offset)
				}
				return err
			})
		}
	}, func(_ *input.Block, tally *extsort.Tally) error { return counter.Commit(tally) })
	if err != nil {
		return err
	}
	return counter.Finish()
}

// A binding is what the node comes to, once the header has told the columns.
type binding struct {
	options
	table     *row.Table
	keys, per []key.Key
	needs     row.Needs

	printer   *row.Printer
	top       row.Top
	selection row.Selection // nil if rows pass on as they came
}

// open reads the input up to the first row. The caller closes the binding's table.
func open(opts options) (*binding, error) {
	opts.rows.Input.Output = nil // all is read before anything is written, so a file may be both
	table, err := opts.Open(opts.rows)
	if err != nil {
		return nil, err
	}
	p, err := bind(table, opts)
	if err != nil {
		table.Close()
	}
	return p, err
}

func bind(table *row.Table, opts options) (_ *binding, err error) {
	p, node := &binding{options: opts, table: table}, opts.node
	if p.per, p.keys, err = node.Keys(table.Columns, table.Format); err != nil {
		return nil, err
	}
	if err := p.planOutput(node.Select); err != nil {
		return nil, err
	}
	// Only under -k on bare lines is a key that the row lacks empty, as in sort.
	required := p.per
	if node.Key.IsList() || table.Syntax == row.CSV {
		required = slices.Concat(p.per, p.keys)
	}
	least, _ := key.Needs(required)
	p.needs.Least = max(p.needs.Least, least)
	p.needs.Most = max(p.needs.Most, key.ReaderMost(slices.Concat(p.per, p.keys), &table.Options))
	if p.needs.Least > 1 || p.selection != nil && len(table.Columns.Names) > 1 {
		p.needs.Skip = row.SkipEmpty // in a table of several columns, an empty line cannot be meant as a row
	}
	if len(p.printer.Names()) == 1 && len(table.Columns.Names) > 1 {
		p.needs.Skip = table.NoRows() // one column has no way to spell a blank row
	}
	if table.Syntax == row.JSON {
		p.needs.Paths = table.Columns.Paths // each file of a merge is a table of its own
		p.needs.Least = 0                   // a member that an object lacks is missing
	}
	return p, guard.Watch(table, p.use(node))
}

// use tells the guards what is made of the columns.
func (p *binding) use(node *plan.Sort) guard.Use {
	use := guard.Use{
		Columns: append(guard.SortKeys(p.keys, node.Key.IsList(), node.Top > 0), guard.Keys(p.per)...),
		Lines:   guard.IsLine(p.keys) && p.per == nil && p.selection == nil,
		Paths:   p.table.Columns.Paths,
	}
	for _, pick := range p.selection {
		switch {
		case pick.Kind != row.Fields:
		case pick.To == row.ToEnd:
			use.All = true
		default:
			use.Columns = append(use.Columns, guard.Column{Index: pick.To - 1})
		}
	}
	return use
}

func (p *binding) planOutput(items []row.Item) (err error) {
	t, names := p.table, p.table.Columns.Names
	if items == nil {
		p.printer = t.NewPrinter(names)
		p.printer.Keys, p.top = key.Columns(slices.Concat(p.per, p.keys)), t.Top(p.printer)
		if p.printer.Keeps() {
			return nil
		}
		p.selection, p.needs.Most = slices.Clone(t.Everything()), row.ToEnd
		if t.Fill != nil && t.Syntax != row.JSON {
			p.selection[0].Least = len(names)
		}
		return nil
	}
	if p.selection, err = t.Columns.Select(items, nil); err != nil {
		return err
	}
	p.needs.Least, p.needs.Most = p.selection.Needs()
	if p.node.Mode == plan.Sorting { // the files of a merge must all be printed alike
		if err := t.FlattenIfNested(p.selection.Paths(t.Columns)); err != nil {
			return err
		}
	}
	named := p.selection
	if open := slices.IndexFunc(named, func(pick row.Pick) bool { return pick.To == row.ToEnd }); open >= 0 && names == nil {
		named = named[:open] // how many columns follow is known only for each row
	}
	p.printer, p.top = t.NewPrinter(named.Names(t.Columns, 0)), row.Top{Header: t.PrintsHeader(true)}
	return nil
}
