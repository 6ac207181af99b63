// Package rehearse runs a job again in the ways that a cluster may, and fails
// if any of them changes its answer.
package rehearse

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/io/output/outdir"
	"github.com/millrace/millrace/internal/job/local/exchange"
	"github.com/millrace/millrace/internal/job/local/runner"
	"github.com/millrace/millrace/internal/job/local/spec"
	"github.com/millrace/millrace/internal/job/local/stage"
	"github.com/millrace/millrace/internal/job/scratch"
	"github.com/millrace/millrace/internal/job/streaming/splits"
	"github.com/millrace/millrace/internal/problem"
)

// A take is all that a run depends on.
type take struct {
	plan    spec.Job
	splits  []splits.Split
	options runner.Options
}

// A variation is one way in which a cluster's run may differ.
type variation struct {
	when, cure string
	apply      func(*take) (differs bool) // false: for this job it changes nothing
}

const (
	orderCure    = "a cluster promises no order of values; put what must be in order into the key, as in a secondary sort"
	combinerCure = "a cluster runs the combiner any number of times, so what it prints must be able to stand for what it reads"
	splitsCure   = "a cluster cuts files where it likes, so a mapper cannot count on a header, or on what other lines it gets"
)

var variations = []variation{
	{"only shipped files are in sight", "-files ships what the tasks need", func(t *take) bool {
		t.options.ShippedOnly = true
		return true
	}},
	{"the caller's variables are not set", "a cluster's tasks do not get your shell's variables, such as PYTHONPATH; -cmdenv NAME=VALUE sets one", func(t *take) bool {
		t.options.Inherited = isOnEveryNode
		return true
	}},
	{"each key's values come in reverse order", orderCure, ties(exchange.Reversed)},
	{"each key's values come in shuffled order", orderCure, ties(exchange.Shuffled)},
	{"the combiner does not run", combinerCure, func(t *take) bool {
		had := t.plan.Combiner != nil
		t.plan.Combiner = nil
		return had
	}},
	{"the combiner runs twice", combinerCure, func(t *take) bool {
		once := t.plan.Combiner
		t.plan.Combiner = stage.Chain{First: once, Second: once}
		return once != nil
	}},
	{"the input is cut into smaller splits", splitsCure, func(t *take) bool {
		return len(t.splits) > 0 && t.cut(t.splits[0].Length/3+1)
	}},
	{"each file is one split", splitsCure, func(t *take) bool { return t.cut(math.MaxInt64) }},
}

// repeat tells a job that never gives the same answer twice from one that a variation upsets.
var repeat = variation{when: "the job is simply run again", cure: "a cluster may run any task twice; look for times, random numbers and unordered sets"}

// nodeVariables are the starts of the variables that a cluster's tasks have of their own, or that set how much they may use.
var nodeVariables = []string{"HOME=", "USER=", "LOGNAME=", "SHELL=", "LANG=", "LC_", "TZ=", "JAVA_HOME=", "HADOOP_", "GOMAXPROCS="}

func isOnEveryNode(variable string) bool {
	return slices.ContainsFunc(nodeVariables, func(start string) bool { return strings.HasPrefix(variable, start) })
}

func ties(order exchange.Ties) func(*take) bool {
	return func(t *take) bool {
		t.options.Ties = order
		return t.plan.Reduces > 0
	}
}

// cut splits the same files anew, with blocks of the given size.
func (t *take) cut(blockSize int64) bool {
	splitting := t.plan.Input.Splitting
	splitting.Maps, splitting.BlockSize = 1, blockSize
	splits, err := splitting.Cut(splits.FilesOf(t.splits))
	if err != nil {
		return false // too many splits is no way in which the job can run
	}
	// Splits smaller than a line come of the small input of a trial, not of a cluster.
	splits = slices.DeleteFunc(splits, t.lacksRecords)
	differs := len(splits) != len(t.splits)
	t.splits = splits
	return differs
}

var errHasRecord = errors.New("the split has a record")

func (t *take) lacksRecords(split splits.Split) bool {
	return !split.First && t.plan.Input.Format.Read(context.Background(), split, nil, func(_, _ []byte) error { return errHasRecord }) == nil
}

// Check runs the variations of a job whose plain run has left its parts in the folder answer.
func Check(ctx context.Context, p *spec.Job, splits []splits.Split, answer string, options runner.Options, starting func(when string)) error {
	plain := take{*p, splits, options}
	plain.options.Muted = true // the plain run has shown what the tasks print
	plain.options.Store = nil
	for _, v := range variations {
		varied := plain
		if !v.apply(&varied) {
			continue
		}
		starting(v.when)
		found, err := varied.compare(ctx, answer)
		if err != nil {
			return problem.Hint(fmt.Errorf("rehearsal: the job fails when %s: %w", v.when, err), "%s", v.cure)
		}
		if found == nil {
			continue
		}
		if again, err := plain.compare(ctx, answer); err == nil && again != nil {
			v, found = repeat, again
		}
		found.when = v.when
		return problem.Hint(found, "%s", v.cure)
	}
	return nil
}

// compare runs the take, and returns how its answer differs from that in the given folder, if it does.
func (t *take) compare(ctx context.Context, answer string) (*change, error) {
	dir, remove, err := scratch.New(t.options.Spill.Dir)
	if err != nil {
		return nil, err
	}
	defer remove()
	output, err := outdir.Stage(outdir.Options{Path: filepath.Join(dir, "output")})
	if err != nil {
		return nil, err
	}
	defer output.Discard()
	result, err := runner.Run(ctx, &t.plan, t.splits, output, t.options)
	if result.Wait(); err != nil {
		return nil, err
	}
	return t.firstChange(ctx, [2]string{answer, output.Staging()})
}
