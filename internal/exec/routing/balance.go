package routing

import (
	"os"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/route"
	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/problem"
)

// balance reads the input once, for a sample of its keys.
func (r *Rule) balance(p *piece.Piece) (route.Rule, error) {
	if err := checkRereadable(p.Scan); err != nil {
		return nil, err
	}
	opts := p.Options()
	opts.Input.Meter = nil // the rows count, and draw warnings, when they are read for their buckets
	table, err := p.Open(opts)
	if err != nil {
		return nil, err
	}
	if _, err := r.Keys(table.Columns); err != nil { // which makes fields of JSON's paths
		table.Close()
		return nil, err
	}
	sample := route.NewSample(r.Buckets)
	err = row.Each(table, p.Workers, r.keyCollector, func(_ *input.Block, keys *batch.Builder) error {
		for i := range keys.Spans {
			sample.Add(keys.At(i))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return route.NewRanges(sample.Cuts())
}

func checkRereadable(scan *plan.Scan) error {
	names, err := input.Files(scan.Files)
	if err != nil {
		return err
	}
	for _, name := range names {
		if info, err := os.Stat(name); scan.From != nil || name == input.Stdin || err == nil && !info.Mode().IsRegular() {
			return problem.Hint(problem.Usagef("--balance reads its input twice, so it needs files, not stdin or a pipe"),
				"save the input to a file, or give the cuts with --range")
		}
	}
	return nil
}

// keyCollector returns the work that lists the keys of a block. Which of them are sampled, only the commit can tell.
func (r *Rule) keyCollector(reader *row.Reader) func(*batch.Builder) error {
	c := r.newChooser(reader)
	var starts batch.Column
	return func(listed *batch.Builder) error {
		listed.Reset()
		return reader.Each(func(b *row.Batch) error {
			keys, err := c.cut(b)
			if err == nil && b.Len() > 0 {
				starts.Take(keys, nil)
				for i, span := range starts.Spans {
					starts.Spans[i].End = min(span.End, span.Start+route.SampledBytes)
				}
				listed.AddAll(&starts)
			}
			return err
		})
	}
}
