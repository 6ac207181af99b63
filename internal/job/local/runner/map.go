package runner

import (
	"cmp"
	"context"
	"math/bits"

	"github.com/millrace/millrace/internal/engine/extsort"
	"github.com/millrace/millrace/internal/job/local/exchange"
	"github.com/millrace/millrace/internal/job/local/stage"
	"github.com/millrace/millrace/internal/job/streaming/counter"
	"github.com/millrace/millrace/internal/job/streaming/stream"
)

func (a *attempt) runMap(ctx context.Context) error {
	setting := a.setting(a.budget.perMap / 8)
	if a.Reduces == 0 {
		return a.writePart(counter.MapOutputRecords, func(part stream.Sink) error { return a.Mapper.Run(ctx, setting, a.records(ctx), part) })
	}
	a.mapped = a.mapOutput.Writer(a.lane, a.task.Split.Rank)
	if a.draft == "" {
		return a.mapAndCombine(ctx, setting, a.mapped)
	}
	finish, err := a.journal(a.mapped)
	if err != nil {
		return err
	}
	return cmp.Or(a.mapAndCombine(ctx, setting, a.mapped), finish())
}

func (a *attempt) mapAndCombine(ctx context.Context, setting stage.Setting, output *exchange.Writer) error {
	if a.Combiner == nil {
		return a.mapInto(ctx, setting, output)
	}
	uncombined := exchange.NewStore(1, a.Reduces, a.budget.perMap/4, a.Spill)
	defer uncombined.Close()
	mapped := uncombined.Writer(0, 0)
	if err := a.mapInto(ctx, setting, mapped); err != nil {
		return err
	}
	mapped.Commit()
	a.task.Out = Flow{}
	for partition := range a.Reduces {
		if uncombined.Size(partition) == 0 {
			continue
		}
		if err := a.combine(ctx, setting, uncombined, partition, output); err != nil {
			return err
		}
	}
	a.own.BuiltIn[counter.CombineOutputRecords] = a.task.Out.Records
	return nil
}

// records returns the source of the split's records.
func (a *attempt) records(ctx context.Context) stream.Source {
	return func(sink stream.Sink) error {
		in := Flow{Bytes: a.task.Split.Length}
		format := a.Input.Format
		format.Gate = a.passGate
		meter := a.Meter
		if a.AnyBytes {
			meter = nil
		}
		err := format.Read(ctx, *a.task.Split, meter, func(key, value []byte) error {
			in.Records++
			return sink(key, value)
		})
		a.task.In = in
		a.own.BuiltIn[counter.MapInputRecords], a.own.BuiltIn[counter.BytesRead] = in.Records, in.Bytes
		return err
	}
}

// mapInto runs the mapper, and gives its records to output by partition.
func (a *attempt) mapInto(ctx context.Context, setting stage.Setting, output *exchange.Writer) error {
	mayGroup := a.Shuffle.Comparator == nil && !a.Shuffle.PartitionsByValue
	router := exchange.NewRouter(output, a.Shuffle.NewPartitioner(), mayGroup, a.budget.perMap/2)
	defer router.Close()
	var out Flow
	err := a.Mapper.Run(ctx, setting, a.records(ctx), func(key, value []byte) error {
		out.add(a.serialisedSize(key, value))
		return router.Put(key, value)
	})
	if err == nil {
		err = router.Flush()
	}
	if err != nil {
		return err
	}
	a.task.Out = out
	a.own.BuiltIn[counter.MapOutputRecords], a.own.BuiltIn[counter.MapOutputBytes] = out.Records, out.Bytes
	return nil
}

// serialisedSize returns how many bytes Hadoop would store a record in.
func (j *job) serialisedSize(key, value []byte) int64 {
	switch {
	case j.Shuffle.OffsetKeys:
		return 8 + textSize(value)
	case j.Shuffle.NoValues:
		return textSize(key)
	}
	return textSize(key) + textSize(value)
}

func textSize(text []byte) int64 {
	if len(text) < 128 {
		return int64(1 + len(text))
	}
	return int64(1 + (bits.Len(uint(len(text)))+7)/8 + len(text))
}

// combine runs the combiner over one partition of a map task's output.
func (a *attempt) combine(ctx context.Context, setting stage.Setting, from *exchange.Store, partition int, to *exchange.Writer) error {
	sorted, err := a.sort(ctx, from, partition, false, extsort.Options{Memory: a.budget.perMap / 2, Workers: 1})
	if err != nil {
		return err
	}
	defer sorted.Close()
	in := func(sink stream.Sink) error {
		return sorted.Each(func(key, value []byte) error {
			a.own.BuiltIn[counter.CombineInputRecords]++
			return sink(key, value)
		})
	}
	return a.Combiner.Run(ctx, setting, in, func(key, value []byte) error {
		a.task.Out.add(a.serialisedSize(key, value))
		return to.Put(partition, key, value)
	})
}
