// Package mapping is the operator for steps: it turns text, tables, logs and JSON into pairs of keys and values, or into rows.
//
// A kind maps one block of the input at a time. Two kinds read plain text: words.go and letters.go. The other two
// make records, which are rows cut by package row (fields.go) or the matches of a pattern (regex.go). Records then go
// the same way. A plan.Recipe says what is wanted of them, with its names looked up for each file. Package expr filters
// them and adds columns (steps.go), and a shaper gathers the columns that are wanted of those that are left (shape.go).
//
// All kinds put what they make into a sink. Either that holds printed lines, which run.go writes in input order, or
// it hands batches to an engine (batches.go).
package mapping

import (
	"fmt"
	"slices"

	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/report"
)

// Steps are those of a piece, with its input open.
type Steps struct {
	*plan.Recipe
	Table *row.Table
	// Printer and Top are for the rows or pairs that the steps make.
	Printer *row.Printer
	Top     row.Top

	kind  kind
	limit *plan.Limit // or nil
	sinks []*sink     // those of Batches
}

// Open reads a piece's input up to the first row, and looks up the names in its steps. The caller closes the table.
func Open(p *piece.Piece) (*Steps, error) {
	opts := p.Options()
	s, err := newSteps(&opts, p.Steps)
	if err != nil {
		return nil, err
	}
	s.kind = kindOf(s.Recipe, p)
	if err := s.kind.prepare(&opts); err != nil {
		return nil, err
	}
	isAggregate := func(node plan.Node) bool {
		_, is := node.(*plan.Aggregate)
		return is
	}
	if opts.SkipBad && !opts.AsIs && slices.ContainsFunc(p.Nodes, isAggregate) {
		opts.RefuseTotals = true // an engine cannot give back a row that the steps have kept
	}
	if s.Computes() {
		opts.Input.Pruner = pruner{p.Steps, opts}
	}
	if s.Table, err = p.Open(opts); err != nil {
		return nil, err
	}
	table := s.Table
	if table.Typed || table.Format != opts.Format { // which the steps could not know
		if s, err = newSteps(&table.Options, p.Steps); err != nil {
			table.Close()
			return nil, err
		}
		s.kind, s.Table = kindOf(s.Recipe, p), table
	}
	if s.Printer, s.Top, err = s.kind.start(table); err != nil {
		table.Close()
		return nil, err
	}
	s.takeColumns(p)
	return s, nil
}

func newSteps(opts *row.Options, nodes []plan.Node) (_ *Steps, err error) {
	s := new(Steps)
	var steps []plan.Step
	var distinct *plan.Distinct
	for _, node := range nodes {
		switch node := node.(type) {
		case plan.Step:
			steps = append(steps, node)
		case *plan.Distinct:
			distinct = node
		case *plan.Limit:
			s.limit = node
		default:
			return nil, fmt.Errorf("%v is no step, and needs a piece of its own", node)
		}
	}
	if s.Recipe, err = plan.NewRecipe(opts, steps); err != nil {
		return nil, err
	}
	return s, s.KeepFirst(distinct)
}

func kindOf(r *plan.Recipe, p *piece.Piece) kind {
	switch t, scan := r.Tokens, p.Scan; {
	case t == nil:
		return &fields{Recipe: r, unused: p.Unused, feed: feedOf(p), sayTotals: p.SayTotals,
			taskStdin: scan.Rows.Input.InTask && (scan.IsPiped() || slices.Contains(scan.Files, input.Stdin))}
	case t.Into == plan.Words:
		return &words{Tokenize: t, stop: map[string]bool{}}
	case t.Into == plan.Letters:
		return &letters{all: t.All}
	default:
		return &regex{Recipe: r}
	}
}

// output returns the printer of the rows or pairs, and what stands above them.
func output(r *plan.Recipe, table *row.Table, names []string) (*row.Printer, row.Top) {
	opts := table.Options
	if r.Pairs {
		opts.Format, opts.Input.Comment = row.TSV, ""
	}
	printer := opts.NewPrinter(names)
	keys, _ := r.Widths()
	for key := range keys {
		printer.Keys = append(printer.Keys, key)
	}
	return printer, row.Top{Header: table.PrintsHeader(!r.Pairs)}
}

// A kind is a way to map the input.
type kind interface {
	// prepare adapts the reading of the input to the kind.
	prepare(opts *row.Options) error
	// start looks up names in the open input. It returns the output's printer, and what stands above the output.
	start(table *row.Table) (*row.Printer, row.Top, error)
	// newMapper returns the work of one worker, which maps the block that is loaded into the reader.
	newMapper(reader *row.Reader) func(*sink) error
	// finish comes after the last block, and gets the sum of their notes.
	finish(out *sink, total notes) error
}

// plainText is the part of a kind that reads lines and cuts no fields.
type plainText struct{ table *row.Table }

//nolint:unparam // kind asks for these results
func (k *plainText) start(table *row.Table) (*row.Printer, row.Top, error) {
	k.table = table
	return table.NewPrinter(nil), row.Top{}, nil
}

func (k *plainText) warnOfStrayBytes(total notes) {
	if total.stray > 0 {
		k.table.Input.Meter.Give(report.Warning{Kind: report.StrayBytes, Count: int64(total.stray)})
	}
}
