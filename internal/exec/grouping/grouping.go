// Package grouping is the operator for aggregates and windows: rows in, and results for each key out.
//
// The aggregates themselves are in package agg. This one gives it batches (source.go), says what is wrong with a row
// that it refuses (explain.go), and prints its results (print.go, window.go). The order that is asked for chooses the way between:
//
//	grouped rows        runs of equal keys, a block at a time (grouped.go)
//	by key              hash tables, and a sorter for what they cannot hold (hashing.go)
//	by first row        the same with each group's least position, by which the groups are then ordered (reorder.go)
//	in no order         hash tables that are printed whenever they are full (combine.go)
//
// A pivot (pivot.go) and a description of columns (describe.go) are made of the hash tables too.
package grouping

import (
	"io"
	"slices"
	"sync/atomic"

	"github.com/millrace/millrace/internal/engine/agg"
	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/key"
	"github.com/millrace/millrace/internal/plan"
)

// A run is one grouping of an input.
type run struct {
	*piece.Piece
	*plan.Grouping
	in    *source
	bound *plan.BoundGrouping
	plan  *agg.Plan
}

// Aggregate prints a row for each group.
func Aggregate(p *piece.Piece, node *plan.Aggregate) error {
	streams := node.Total && node.Partial || !node.Total && node.Pivot == "" && !node.Order.SortsAll()
	in, err := open(p, streams)
	if err != nil {
		return err
	}
	defer in.table.Close()
	in.takeColumns()
	if node.MarksTies {
		in.ties = new(atomic.Int64)
	}
	r := &run{Piece: p, Grouping: &node.Grouping, in: in}
	if r.bound, err = node.Resolve(in.columns); err != nil {
		return err
	}
	config := r.config()
	config.Combiner, config.Half, config.Partials = node.Partial, node.Half, config.Partials || node.Half == agg.SecondHalf
	if node.Partial && node.Half != agg.FirstHalf && in.header {
		config.Width = len(in.columns.Names)
	}
	if node.Pivot != "" {
		return r.pivot(config)
	}
	config.Times = !r.Total && r.bound.Keys[len(r.bound.Keys)-1].Times
	config.Positions = r.Order == plan.ByFirstRow && !r.Total
	layout, err := r.aggregateLayout(node)
	if err != nil {
		return err
	}
	var sorted *agg.Reorder
	if config.NewEncoder = layout.newEncoder; config.Positions {
		config.NewOrderedEncoder = layout.newEncoder
		config.NewEncoder = func() agg.Encoder { return byLastColumn(sorted, layout.newEncoder()) }
	}
	if err := r.start(config); err != nil {
		return err
	}
	return layout.write(p, func(out io.Writer) error {
		switch {
		case config.Positions:
			sorted = r.newReorder()
			defer sorted.Close()
			if err := r.hashAll(agg.ByPosition, out); err != nil {
				return err
			}
			return sorted.Write(out)
		case r.Total && r.plan.HasDistinct() && !node.Partial && !r.NeedsOrder(): // tables find different values on all cores
			return r.hashAll(agg.ByBytes, out)
		case r.Total || r.Order == plan.Adjacent || r.Order == plan.EachRun:
			return r.reduceGrouped(out, nil)
		case r.Order == plan.Unordered:
			return r.combine(out)
		case newKeyOrder(r.plan, r.bound.Keys) != nil:
			return r.hashAll(agg.ByStates, out)
		default:
			return r.hashAll(agg.ByBytes, out)
		}
	})
}

// config returns what agg needs to know of the input and the grouping.
func (r *run) config() agg.Config {
	c := r.in.config()
	c.Aggregates, c.Key, c.Total = r.bound.Aggregates, r.bound.Fields, r.Total
	c.Approx, c.Round, c.Join = r.Approx, r.Round, r.Join
	c.Workers, c.GroupLimit, c.Spill = r.Workers, r.Memory, r.Spill
	if r.Scan.Bytes { // the source gives each line as one field
		r.bound.Keys = slices.Clone(r.bound.Keys)
		r.bound.Keys[0].End.Field, c.Key = 1, []agg.Fields{{First: 1, Last: 1}}
	}
	if last := len(c.Key) - 1; c.Typed && last >= 0 && c.Key[last].Last == agg.ToEnd && c.Key[last].First <= len(r.in.columns.Names) {
		c.Key = append(slices.Clone(c.Key[:last]), agg.Fields{First: c.Key[last].First, Last: len(r.in.columns.Names)}) // to keep their types
	}
	for _, k := range r.bound.Keys {
		if k.Kind == key.Number && !r.Total {
			c.NumberKeys = append(c.NumberKeys, k.Start.Field)
		}
	}
	return c
}

// start makes the engine's plan, and readies the input for it.
func (r *run) start(config agg.Config) (err error) {
	if r.plan, err = agg.NewPlan(config); err != nil {
		return err
	}
	return r.in.expect(r.plan, r.Grouping, r.bound, r.Memory/int64(r.Workers))
}
