package grouping

// Grouped input is reduced a block at a time on all cores. Only two small things happen in input order:
// joining the groups at the ends of blocks, and the check for a key that comes back.

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/agg"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/problem"
)

// reducedBlock carries its error along, so that the groups before a bad row are printed, and a key that
// came back before it is what gets reported, wherever blocks happen to end.
type reducedBlock struct {
	agg.Segment
	err error
}

func (b *reducedBlock) addTo(merger *agg.Merger) error { return cmp.Or(merger.Add(&b.Segment), b.err) }

// grouped is one pass over grouped input.
type grouped struct {
	*run
	layout  *rowLayout // for a window
	merger  *agg.Merger
	history *agg.History // nil if a key may come back
}

func (r *run) reduceGrouped(out io.Writer, layout *rowLayout) error {
	g := &grouped{run: r, layout: layout, merger: r.plan.NewMerger(out)}
	defer g.merger.Close()
	if r.Order == plan.Adjacent && !r.Total {
		memory := r.Memory / 2
		if r.plan.HoldsValues() || r.plan.Mode != agg.Reduce {
			memory = 0 // a group may need it all
		}
		g.history = agg.NewHistory(memory, r.Spill)
		defer g.history.Close()
	}
	var first *agg.Runs
	err := row.Each(r.in.table, r.Workers, func(reader *row.Reader) func(*reducedBlock) error {
		runs := r.plan.NewRuns()
		runs.Trace, first = g.history != nil, cmp.Or(first, runs)
		work := g.newWork(reader, runs)
		return func(reduced *reducedBlock) error {
			reduced.fill(runs, work)
			return nil
		}
	}, g.commit)
	if err != nil {
		return err
	}
	last := new(reducedBlock)
	last.fill(first, r.in.finish)
	if err := cmp.Or(last.addTo(g.merger), g.merger.Finish()); err != nil || g.history == nil {
		return err
	}
	key, found, err := g.history.Finish()
	if found {
		return g.comeback(key)
	}
	return err
}

func (g *grouped) newWork(reader *row.Reader, runs *agg.Runs) func() error {
	reject := g.rejecter(reader)
	if g.layout != nil {
		runs.Payload = g.layout.newPayload()
	}
	return g.in.batches(reader, func(b batch.Batch) error { return runs.Add(b, reject) })
}

func (b *reducedBlock) fill(runs *agg.Runs, work func() error) {
	runs.Begin(&b.Segment)
	err := work()
	b.err = cmp.Or(runs.End(), err)
}

func (g *grouped) commit(block *input.Block, reduced *reducedBlock) error {
	if g.history == nil || reduced.Groups == 0 {
		return reduced.addTo(g.merger)
	}
	keys, first := reduced.Keys, 0
	continues, sorted := g.merger.Follow(&reduced.Segment)
	if continues {
		keys, first = keys.Rest(), 1
	}
	switch at, err := g.history.Add(keys, sorted); {
	case err != nil:
		return err
	case at >= 0:
		return g.stopAtComeback(block, first+at)
	}
	return reduced.addTo(g.merger)
}

// stopAtComeback reads a block again, prints what comes before one of its groups, and returns the error for that group.
func (g *grouped) stopAtComeback(block *input.Block, group int) error {
	reader, runs, before := g.in.table.NewReader(), g.plan.NewRuns(), new(reducedBlock)
	runs.StopAt, runs.Stop = group, func(key []byte, b batch.Batch, at int) error { return input.At(b.Origin(at), g.comeback(key)) }
	work := g.newWork(reader, runs)
	reader.Load(block)
	before.fill(runs, work)
	return cmp.Or(g.merger.Add(&before.Segment), g.merger.Finish(), before.err)
}

func (g *grouped) comeback(key []byte) error {
	err := fmt.Errorf("key %s comes back after other keys; the input is not grouped", g.plan.QuoteKey(key))
	return problem.Hint(err, "%s", g.groupingHint())
}

// groupingHint says how to group the input by this key.
func (r *run) groupingHint() string {
	in := &r.in.options
	var separator, keys string
	switch {
	case in.Syntax == row.CSV && in.Sep == ",", in.Syntax != row.CSV && in.Sep == "\t", in.Sep == "":
	case in.Sep < " ":
		separator = fmt.Sprintf(` -t '\%03o'`, in.Sep[0])
	default:
		separator = " -t '" + strings.ReplaceAll(in.Sep, "'", `'\''`) + "'"
	}
	for _, fields := range r.plan.Key {
		keys += fmt.Sprintf(" -k%d", fields.First)
		if fields.Last != agg.ToEnd {
			keys += fmt.Sprintf(",%d", fields.Last)
		}
	}
	shuffle, sort := "shuffle"+separator, "LC_ALL=C sort"
	if keys != " -k1,1" {
		shuffle, sort = shuffle+keys, sort+cmp.Or(separator, ` -t $'\t'`)+keys
	}
	if in.Syntax == row.CSV {
		shuffle += " --csv"
	}
	if in.Input.Header {
		shuffle, sort = shuffle+" --header", sort+", on all but the header,"
	}
	cure := shuffle + " or " + sort
	if in.Syntax == row.CSV || in.Sep < "\t" { // which sort cannot read, or spell so
		cure = shuffle
	}
	switch {
	case r.Key.IsList():
		return "put " + cure + " before reducer, or leave out --sorted"
	case r.plan.Mode != agg.Reduce || r.NeedsOrder():
		return "--by takes rows in any order; or put " + cure + " before reducer"
	}
	return "put " + cure + " before reducer, or give it --unsorted"
}
