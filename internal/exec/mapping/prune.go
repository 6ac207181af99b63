package mapping

// A filter on a column that comes from the name of one of Hive's folders is tried on that name, and may rule the folder out.

import (
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/expr"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/plan"
)

// A pruner is an input.Pruner.
type pruner struct {
	steps []plan.Node
	rows  row.Options
}

// Keeps reports true unless the filters, as far as they speak of the partition's columns, drop every row without a fault.
func (p pruner) Keeps(partition input.Partition) bool {
	in := make(labelRow, len(partition))
	names := make([]string, len(partition))
	for i, label := range partition {
		names[i], in[i] = label.Name, label.Value
	}
	steps := p.stepsOn(names)
	script, err := expr.Parse(steps)
	if err != nil || len(steps) == 0 {
		return true
	}
	program, err := script.Compile(expr.Options{
		Named: row.Named(names).Index, Names: names, Missing: p.rows.Missing, Point: map[bool]byte{true: ','}[p.rows.DecimalComma],
	})
	if err != nil {
		return true
	}
	kept := false
	err = program.NewMachine().Run(in, func(result *expr.Result) error {
		kept = len(result.Rows) > 0
		return nil
	})
	return kept || err != nil
}

// stepsOn returns the constants, and what the filters say of just the named columns.
func (p pruner) stepsOn(names []string) (steps []expr.Step) {
	known := slices.Clone(names)
	define := func(assignment string) string {
		name, _, _ := strings.Cut(assignment, "=")
		name = strings.TrimSpace(name)
		known = slices.DeleteFunc(known, func(other string) bool { return strings.EqualFold(other, name) })
		return name
	}
	for _, node := range p.steps {
		switch node := node.(type) {
		case *plan.Filter:
			if test := expr.Implied(node.Test, func(name string) bool { return slices.Contains(known, name) }); test != "" {
				steps = append(steps, expr.Step{Kind: expr.Where, Text: test})
			}
		case *plan.Extend:
			if name := define(node.Assignment); node.Constant {
				steps, known = append(steps, expr.Step{Kind: expr.Set, Text: node.Assignment}), append(known, name)
			}
		case *plan.Explode:
			define(node.Assignment)
		default:
			return steps
		}
	}
	return steps
}

func (p pruner) Unites() bool { return p.rows.Fill != nil && p.rows.SameHeader }

// Inspect trusts a file that gets all the columns of its partition from there. One that it has itself may differ.
func (p pruner) Inspect(file input.Part) (names []string, trusted bool) {
	opts := p.rows
	opts.Input.Parts, opts.Input.Meter, opts.AsIs = []input.Part{{Name: file.Name}}, nil, true
	table, err := row.Open(nil, opts)
	if err != nil {
		return nil, true // the reading will tell, and sooner without the others
	}
	defer table.Close()
	own := table.Columns.Names
	if table.Syntax == row.JSON {
		return nil, !hasMembers(table, file.Partition)
	} else if own == nil && !table.Named() {
		return nil, false // without names, folders add no column
	}
	return own, !slices.ContainsFunc(file.Partition, func(label input.Label) bool { return row.Named(own).Has(label.Name) })
}

// hasMembers reports whether one of the first objects of a table has a member that a partition names.
func hasMembers(table *row.Table, partition input.Partition) bool {
	block, _ := table.Source.Peek() // the reading will report any fault
	if block == nil {
		return false
	}
	reader := row.Detached(row.Options{Format: table.Format, SkipBad: true}).NewReader()
	for _, label := range partition {
		reader.Paths = append(reader.Paths, []string{label.Name})
	}
	reader.Load(block)
	for b, _ := reader.Next(); b != nil; b, _ = reader.Next() {
		for r := range b.Len() {
			for field := range partition {
				if b.Has(r, field) {
					return true
				}
			}
		}
	}
	return false
}

// A labelRow is the values of a partition, as an expr.Input of one row.
type labelRow []string

func (labelRow) Len() int                     { return 1 }
func (labelRow) Lacks(_, _ int) bool          { return false }
func (labelRow) File() string                 { return "" }
func (labelRow) Fault(_ int, err error) error { return err }

func (l labelRow) Column(dst *batch.Column, field int, rows []uint32) {
	start := len(strings.Join(l[:field], ""))
	*dst = batch.Column{Data: slices.Grow([]byte(strings.Join(l, "")), batch.Slack)}
	for range rows {
		dst.Spans = append(dst.Spans, batch.Span{Start: start, End: start + len(l[field])})
	}
}
