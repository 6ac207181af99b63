package local

import (
	"context"
	"math/bits"

	"github.com/millrace/millrace/internal/job/counter"
	"github.com/millrace/millrace/internal/job/shuffle"
	"github.com/millrace/millrace/internal/job/stage"
	"github.com/millrace/millrace/internal/job/stream"
)

func (a *attempt) runMap(ctx context.Context) (err error) {
	setting := a.setting(a.budget.perMap / 8)
	if a.Reduces == 0 {
		err = a.writePart(counter.MapOutputRecords, func(part stream.Sink) error { return a.Mapper.Run(ctx, setting, a.records(ctx), part) })
	} else {
		err = a.mapForReducers(ctx, setting)
	}
	counts := &a.own.BuiltIn
	counts[counter.BytesRead] = a.task.Split.Length
	a.task.In = Flow{counts[counter.MapInputRecords], counts[counter.BytesRead]}
	a.task.Out = Flow{counts[counter.MapOutputRecords], counts[counter.MapOutputBytes] + counts[counter.BytesWritten]}
	return err
}

// records returns the source of the split's records.
func (a *attempt) records(ctx context.Context) stream.Source {
	return func(sink stream.Sink) error {
		// A variable of its own, since another core is counting the output in a.own meanwhile.
		var records int64
		defer func() { a.own.BuiltIn[counter.MapInputRecords] = records }()
		return a.Input.Format.Read(ctx, *a.task.Split, a.Meter, func(key, value []byte) error {
			records++
			return sink(key, value)
		})
	}
}

func (a *attempt) mapForReducers(ctx context.Context, setting stage.Setting) error {
	output := a.mapOutput.Writer(a.lane, a.task.Split.Rank)
	if a.Combiner == nil {
		return a.mapInto(ctx, setting, output)
	}
	uncombined := shuffle.NewStore(1, a.Reduces, a.budget.perMap/4, a.Spill)
	defer uncombined.Close()
	if err := a.mapInto(ctx, setting, uncombined.Writer(0, 0)); err != nil {
		return err
	}
	for partition := range a.Reduces {
		if !uncombined.Touched(partition) {
			continue
		}
		if err := a.combine(ctx, setting, uncombined, partition, output); err != nil {
			return err
		}
	}
	output.Commit()
	return nil
}

// mapInto runs the mapper, and commits its records to output by partition.
func (a *attempt) mapInto(ctx context.Context, setting stage.Setting, output *shuffle.Writer) error {
	partitionOf, counts := a.Shuffle.NewPartitioner(), &a.own.BuiltIn
	err := a.Mapper.Run(ctx, setting, a.records(ctx), func(key, value []byte) error {
		counts[counter.MapOutputRecords]++
		counts[counter.MapOutputBytes] += a.serialisedSize(key, value)
		partition, err := partitionOf(key, value)
		if err != nil {
			return err
		}
		return output.Put(partition, key, value)
	})
	if err == nil {
		output.Commit()
	}
	return err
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
func (a *attempt) combine(ctx context.Context, setting stage.Setting, from *shuffle.Store, partition int, to *shuffle.Writer) error {
	sorted, err := a.sort(ctx, from, partition, false, a.budget.perMap*5/8)
	if err != nil {
		return err
	}
	defer sorted.Close()
	a.own.BuiltIn[counter.CombineInputRecords] += sorted.Records
	return a.Combiner.Run(ctx, setting, sorted.Each, func(key, value []byte) error {
		a.own.BuiltIn[counter.CombineOutputRecords]++
		return to.Put(partition, key, value)
	})
}
