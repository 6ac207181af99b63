package local

import (
	"bytes"
	"context"

	"github.com/millrace/millrace/internal/extsort"
	"github.com/millrace/millrace/internal/job/counter"
	"github.com/millrace/millrace/internal/job/shuffle"
	"github.com/millrace/millrace/internal/job/stream"
	"github.com/millrace/millrace/internal/problem"
)

func (a *attempt) runReduce(ctx context.Context) error {
	sorted, err := a.sort(ctx, a.mapOutput, a.task.Number, a.Combiner != nil, a.budget.perReduce*7/8)
	if err != nil {
		return err
	}
	defer sorted.Close()
	setting := a.setting(a.budget.perReduce / 8)
	err = a.writePart(counter.ReduceOutputRecords, func(part stream.Sink) error {
		if sorted.Records == 0 { // Hadoop runs the reducer, but heeds only its exit status
			defer func() { a.own = counter.NewSet(a.MaxCounters) }()
			part = func(_, _ []byte) error { return nil }
		}
		return a.Reducer.Run(ctx, setting, a.groups(ctx, sorted), part)
	})
	counts := &a.own.BuiltIn
	counts[counter.ReduceInputRecords] = sorted.Records
	a.task.In = Flow{sorted.Records, a.mapOutput.Size(a.task.Number)}
	a.task.Out = Flow{counts[counter.ReduceOutputRecords], counts[counter.BytesWritten]}
	return err
}

// sort sorts one partition of a store, for a combiner or a reducer.
func (a *attempt) sort(ctx context.Context, store *shuffle.Store, partition int, combined bool, memory int64) (*shuffle.Sorted, error) {
	order := shuffle.Order{Comparator: a.Shuffle.Comparator, Ties: a.Ties, Combined: combined}
	sorted, err := store.Sort(ctx, partition, order, extsort.Options{Memory: memory, Workers: 1, Spill: a.Spill})
	if err != nil {
		return nil, err
	}
	if sorted.Disordered {
		a.Meter.Warnf("the combiner's output is not in key order; Hadoop does not sort it again, so equal keys may reach the reducer apart")
	}
	if sorted.NotNumber != nil {
		a.Meter.Warnf("the comparator sorts %s as a number, which to Hadoop it is not; a cluster may order it differently", problem.Quote(sorted.NotNumber))
	}
	return sorted, nil
}

// progressStep is how many bytes a reducer is given between reports of progress.
const progressStep = 256 << 10

// groups returns sorted's records, and counts its runs of equal keys on the way.
func (a *attempt) groups(ctx context.Context, sorted *shuffle.Sorted) stream.Source {
	return func(sink stream.Sink) error {
		var groups int64
		var previous []byte
		var unreported int
		err := sorted.Each(func(key, value []byte) error {
			if groups == 0 || !bytes.Equal(key, previous) {
				groups, previous = groups+1, append(previous[:0], key...)
			}
			if unreported += len(key) + len(value); unreported >= progressStep {
				a.Meter.Consumed(unreported)
				if unreported = 0; ctx.Err() != nil {
					return context.Cause(ctx)
				}
			}
			return sink(key, value)
		})
		a.Meter.Consumed(unreported)
		a.own.BuiltIn[counter.ReduceInputGroups] = groups
		return err
	}
}
