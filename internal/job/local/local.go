// Package local runs a Hadoop Streaming job on this machine. Its packages, in the order in which a job meets them:
//
//	spec        what to run; refusals and warnings
//	runner      tasks and attempts, within the memory limit
//	workdir     shipped files, and the folder that a task runs in
//	stage       a mapper, combiner or reducer: a program, or a built-in class
//	program     a child process, and why it failed
//	exchange    the way from map tasks to reduce tasks
//	rehearse    the same job again, as a cluster might run it
//
// Hadoop's own rules are in the packages under streaming: its command line (cmdline), properties (conf), input
// (splits), lines (stream), key options (keyfield), counters (counter) and classes (aggregate, fieldsel).
package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/millrace/millrace/internal/io/output"
	"github.com/millrace/millrace/internal/io/output/outdir"
	"github.com/millrace/millrace/internal/job/local/rehearse"
	"github.com/millrace/millrace/internal/job/local/runner"
	"github.com/millrace/millrace/internal/job/local/spec"
	"github.com/millrace/millrace/internal/job/resume"
	"github.com/millrace/millrace/internal/job/streaming/counter"
	"github.com/millrace/millrace/internal/job/streaming/splits"
	"github.com/millrace/millrace/internal/problem"
)

// Options are streamjob's own.
type Options struct {
	runner.Options
	Force, Resume, Rehearse, Quiet bool
	Report                         string // a file's name, or ""
}

// A SubmitError is a fault in a job's input or output that is found before any task runs.
type SubmitError struct{ error }

func (e SubmitError) Unwrap() error { return e.error }

// Submit checks the job's output and lists its input, and changes nothing.
func Submit(p *spec.Job, force bool) ([]splits.Split, error) {
	if _, err := os.Lstat(p.Output.Dir); err == nil && !force {
		return nil, SubmitError{problem.Hint(fmt.Errorf("the output %s %w", p.Output.Dir, outdir.ErrExists), "--force replaces it")}
	}
	splits, err := p.Input.Splits()
	if err != nil {
		return nil, SubmitError{err}
	}
	return splits, nil
}

// Run runs a job over the splits from Submit. It leaves the whole output, or none.
func Run(ctx context.Context, p *spec.Job, splits []splits.Split, options Options) (*runner.Result, error) {
	if options.Report != "" { // a wrong name for it must not come to light after hours
		if err := output.Check(options.Report); err != nil {
			return nil, err
		}
	}
	if !options.Resume {
		return runStaged(ctx, p, splits, options)
	}
	store, err := resume.Open(p.Output.Dir, resume.Tasks)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	options.Store = store
	result, err := runStaged(ctx, p, splits, options)
	if err == nil {
		if err := store.Remove(); err != nil {
			options.Meter.Warnf("the work that --resume kept is no longer needed, but stays: %v", err)
		}
	}
	return result, err
}

// runStaged runs a job into a hidden folder, which takes the output's place last of all.
func runStaged(ctx context.Context, p *spec.Job, splits []splits.Split, options Options) (*runner.Result, error) {
	dir, err := outdir.Stage(outdir.Options{Path: p.Output.Dir, Force: options.Force, Format: p.Output.Compression, NoMarker: !p.Output.MarkSuccess})
	if err != nil {
		return nil, SubmitError{err}
	}
	defer dir.Discard()
	began := time.Now()
	result, err := runner.Run(ctx, p, splits, dir, options.Options)
	defer result.Wait()
	report := func(path string, failure error) error {
		return WriteReport(path, result, p.Reduces > 0, time.Since(began), failure)
	}
	if err == nil && options.Rehearse {
		err = rehearse.Check(ctx, p, splits, dir.Staging(), options.Options, func(when string) {
			options.say("streamjob: rehearsal: " + when)
		})
	}
	if err == nil {
		// The report goes first, so that the old output stays if it cannot be written.
		if err := report(stagedPath(options.Report, p.Output.Dir, dir), nil); err != nil {
			return result, err
		}
		err = dir.Commit()
	}
	if err != nil {
		if err := report(options.Report, err); err != nil {
			options.Meter.Warn(err.Error())
		}
		return result, err
	}
	if kept := result.Kept(); kept > 0 {
		options.say(fmt.Sprintf("streamjob: %d of the %d tasks were kept from an earlier run", kept, len(result.Tasks)))
	}
	options.say(counter.Format(result.Counters.List(p.Reduces > 0)))
	return result, nil
}

// stagedPath returns where to write a file before the commit, which is in the new output if it is named in the old.
func stagedPath(path, output string, dir *outdir.Dir) string {
	parent, parentErr := os.Stat(filepath.Dir(path))
	old, oldErr := os.Stat(output)
	if path != "" && parentErr == nil && oldErr == nil && os.SameFile(parent, old) {
		return filepath.Join(dir.Staging(), filepath.Base(path))
	}
	return path
}

func (o Options) say(text string) {
	if !o.Quiet {
		o.Meter.Relay(text)
	}
}

// Detail returns the lines that belong under an error's message: the end of a
// program's stderr, or the two answers of a rehearsal.
func Detail(err error) string {
	var detailed interface{ Detail() string }
	if errors.As(err, &detailed) {
		return detailed.Detail()
	}
	return ""
}
