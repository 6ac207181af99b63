package runner

import (
	"bytes"
	"cmp"
	"context"

	"github.com/millrace/millrace/internal/engine/extsort"
	"github.com/millrace/millrace/internal/job/local/exchange"
	"github.com/millrace/millrace/internal/job/local/stage"
	"github.com/millrace/millrace/internal/job/streaming/counter"
	"github.com/millrace/millrace/internal/job/streaming/stream"
	"github.com/millrace/millrace/internal/problem"
)

func (a *attempt) runReduce(ctx context.Context) error {
	sorted, err := a.sort(ctx, a.mapOutput, a.task.Number, a.Combiner != nil, extsort.Options{Memory: a.budget.perReduce * 3 / 4, Workers: a.budget.sorters})
	if err != nil {
		return err
	}
	defer sorted.Close()
	setting := a.setting(a.budget.perReduce / 8)
	return a.writePart(counter.ReduceOutputRecords, func(part stream.Sink) error {
		if sorted.Empty { // Hadoop runs the reducer, but heeds only its exit status
			defer func() { a.own = counter.NewSet(a.MaxCounters) }()
			part = func(_, _ []byte) error { return nil }
		}
		return stage.Reduce(ctx, a.Reducer, setting, a.groups(ctx, sorted), part)
	})
}

// sort sorts one partition of a store, for a combiner or a reducer.
func (a *attempt) sort(ctx context.Context, store *exchange.Store, partition int, combined bool, options extsort.Options) (*exchange.Sorted, error) {
	order := exchange.Order{Comparator: a.Shuffle.Comparator, Ties: a.Ties, Combined: combined}
	options.Spill = a.Spill
	sorted, err := store.Sort(ctx, partition, order, options, a.passGate)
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

// groups returns sorted's records, and counts them and their runs of equal keys on the way.
func (a *attempt) groups(ctx context.Context, sorted *exchange.Sorted) stream.Runs {
	return func(use func(key, value []byte, count int) error) error {
		var in Flow
		var groups, reported int64
		var previous []byte
		err := sorted.EachList(func(key, list []byte) (err error) {
			if groups == 0 || !bytes.Equal(key, previous) {
				groups, previous = groups+1, append(previous[:0], key...)
			}
			for len(list) > 0 && err == nil {
				value, count, rest := stream.CutRun(list)
				in.Records, in.Bytes = in.Records+int64(count), in.Bytes+int64(count)*a.serialisedSize(key, value)
				list, err = rest, use(key, value, count)
			}
			if in.Bytes-reported >= progressStep {
				a.Meter.Consumed(int(in.Bytes - reported))
				reported, err = in.Bytes, cmp.Or(err, context.Cause(ctx))
			}
			return err
		})
		a.Meter.Consumed(int(in.Bytes - reported))
		a.task.In = in
		a.own.BuiltIn[counter.ReduceInputGroups], a.own.BuiltIn[counter.ReduceInputRecords] = groups, in.Records
		return err
	}
}
