// Package stage makes programs and Hadoop's built-in classes look alike to the
// tasks that run them as mapper, combiner or reducer.
package stage

import (
	"context"
	"slices"

	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/javatext"
	"github.com/millrace/millrace/internal/job/local/program"
	"github.com/millrace/millrace/internal/job/streaming/aggregate"
	"github.com/millrace/millrace/internal/job/streaming/fieldsel"
	"github.com/millrace/millrace/internal/job/streaming/stream"
)

// A Stage turns records into records. Many tasks may run one at once.
type Stage interface {
	Run(ctx context.Context, setting Setting, in stream.Source, out stream.Sink) error
	String() string
}

// A Setting is what a task offers a stage.
type Setting struct {
	program.Setting
	Memory int64 // for a built-in stage
	Spill  spill.Options
}

// Command is a program.
type Command struct{ *program.Program }

func (c Command) String() string { return c.Command }

// Run implements Stage.
func (c Command) Run(ctx context.Context, setting Setting, in stream.Source, out stream.Sink) error {
	return c.Program.Run(ctx, setting.Setting, func(w *stream.Writer) error { return in(w.Put) }, out)
}

// Reduce runs a stage over runs of equal records, which a program is given for less than one record after another.
func Reduce(ctx context.Context, s Stage, setting Setting, in stream.Runs, out stream.Sink) error {
	if c, ok := s.(Command); ok {
		return c.Program.Run(ctx, setting.Setting, func(w *stream.Writer) error { return in(w.PutRun) }, out)
	}
	return s.Run(ctx, setting, in.Each, out)
}

// Identity is IdentityMapper and IdentityReducer.
type Identity struct{}

func (Identity) String() string { return "(identity)" }

// Run implements Stage.
func (Identity) Run(_ context.Context, _ Setting, in stream.Source, out stream.Sink) error {
	return in(out)
}

// Aggregate is ValueAggregatorReducer or ValueAggregatorCombiner.
type Aggregate struct {
	Combine   bool
	MaxUnique int64
}

func (Aggregate) String() string { return "(aggregate)" }

// Run implements Stage.
func (a Aggregate) Run(_ context.Context, setting Setting, in stream.Source, out stream.Sink) error {
	options := aggregate.Options{Combine: a.Combine, MaxUnique: a.MaxUnique, Memory: setting.Memory, Spill: setting.Spill}
	return aggregate.Run(options, in, out)
}

// FieldMapper is FieldSelectionMapReduce as a mapper.
type FieldMapper struct{ Selector *fieldsel.Selector }

func (FieldMapper) String() string { return "(field selection)" }

// Run implements Stage.
func (f FieldMapper) Run(_ context.Context, _ Setting, in stream.Source, out stream.Sink) error {
	return in(func(key, value []byte) error {
		key, value = f.Selector.Select(javatext.Repair(slices.Concat(key, value)))
		if key == nil {
			return out(value, nil)
		}
		return out(key, value)
	})
}

// FieldReducer is FieldSelectionMapReduce as a reducer. Its keys are whole
// lines of the part, since whether one has a separator varies by record.
type FieldReducer struct {
	Selector      *fieldsel.Selector
	Input, Output stream.Layout
}

func (FieldReducer) String() string { return "(field selection)" }

// Run implements Stage.
func (f FieldReducer) Run(_ context.Context, _ Setting, in stream.Source, out stream.Sink) error {
	return in(func(key, value []byte) error {
		key, value = f.Selector.Select(javatext.Repair(f.Input.Append(nil, key, value)))
		if key == nil && value == nil {
			return nil
		}
		layout := stream.Layout{Separator: f.Output.Separator, NoKey: key == nil, NoValue: value == nil}
		return out(layout.Append(nil, key, value), nil)
	})
}

// Chain runs Second on the output of First.
type Chain struct{ First, Second Stage }

func (c Chain) String() string { return c.First.String() + ", then " + c.Second.String() }

// Run implements Stage.
func (c Chain) Run(ctx context.Context, setting Setting, in stream.Source, out stream.Sink) error {
	setting.Memory /= 2
	between := func(sink stream.Sink) error { return c.First.Run(ctx, setting, in, sink) }
	return c.Second.Run(ctx, setting, between, out)
}
