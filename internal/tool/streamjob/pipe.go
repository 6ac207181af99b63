package streamjob

// A pipe with -output is cut into steps, which an engine runs.

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/millrace/millrace/internal/cli"
	"github.com/millrace/millrace/internal/engine/route"
	"github.com/millrace/millrace/internal/io/output"
	"github.com/millrace/millrace/internal/job"
	"github.com/millrace/millrace/internal/job/local"
	"github.com/millrace/millrace/internal/job/local/spec"
	"github.com/millrace/millrace/internal/job/streaming"
	"github.com/millrace/millrace/internal/job/streaming/cmdline"
	"github.com/millrace/millrace/internal/job/streaming/splits"
	"github.com/millrace/millrace/internal/job/task"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/shell"
)

const (
	shipProperty     = "millrace.join.ship.bytes"
	defaultShipLimit = 64 << 20 // about half of what a task of the usual size may hold
)

// looks has job.Options.Looks for the clusters. Each look at Hadoop's files starts a JVM.
var looks = map[string]int{"hadoop": 4, "spark": 1000}

// A pipeJob is what the command line says of a pipe's job, whichever engine runs it.
type pipeJob struct {
	call    *cli.Call
	line    streaming.Pipe
	script  *shell.Script
	options job.Options
	output  job.Output
	dryRun  *job.Script
}

// readPipeJob refuses a pipe or a command line that no engine could run, before any engine is asked for anything.
func readPipeJob(call *cli.Call, line *cmdline.Line) (j *pipeJob, err error) {
	if call.IsSet("partition") {
		return nil, problem.Hint(problem.Usagef("--partition cannot be used with --pipe"), "the pipe's own keys decide where rows go")
	}
	j = &pipeJob{call: call, options: job.Options{WithoutRules: call.Strings("without-rule")}}
	if j.line, err = streaming.ForPipe(line); err != nil {
		return nil, err
	}
	properties, o := j.line.Properties, &j.options
	reducers, err := properties.Int("mapreduce.job.reduces", 1)
	if o.Reducers = int(reducers); err != nil || reducers < 0 || reducers > route.MaxBuckets {
		return nil, fmt.Errorf("the number of reduce tasks must be from 0 to %d", route.MaxBuckets)
	}
	if o.ShipLimit, err = properties.Int(shipProperty, defaultShipLimit); err != nil {
		return nil, err
	}
	o.Input, o.Looks = inputOf(line), cmp.Or(looks[call.String("engine")], math.MaxInt)
	o.Subfolders, o.LeastSplit = splits.SubfoldersOf(properties.Bool), j.line.LeastSplit()
	j.output = j.line.Output(call.IsSet("force"), call.IsSet("resume"))
	o.Parquet = strings.HasSuffix(strings.TrimRight(j.output.Path, "/"), task.ParquetSuffix)
	if call.IsSet("dry-run") {
		j.dryRun = new(job.Script)
	}
	j.script, err = readScript(call)
	return j, err
}

// cut returns the job of a pipe.
func (j *pipeJob) cut(pipe shell.Pipe, options job.Options) (*job.Job, error) {
	planning := shellOptions(j.call)
	planning.Remote = options.Remote
	p, err := pipe.Plan(planning)
	if err != nil {
		return nil, err
	}
	return job.New(p, options)
}

// runPipe runs the steps of a pipe on this machine.
func runPipe(call *cli.Call, line *cmdline.Line) error {
	j, err := readPipeJob(call, line)
	if err != nil {
		return err
	}
	resources, err := call.Resources()
	if err != nil {
		return err
	}
	// A plain job with the same options has the same faults, and would split the input alike.
	mapper := cmdline.Option{Name: "-mapper", Values: []string{"cat"}}
	plain, err := spec.New(&cmdline.Line{Generic: line.Generic, Streaming: append(slices.Clone(line.Streaming), mapper)}, streaming.Partition{}, call.Meter)
	if err == nil {
		_, err = local.Submit(&spec.Job{Output: plain.Output}, j.output.Force)
	}
	if err != nil {
		return err
	}
	j.output.Path, j.options.Storage = plain.Output.Dir, job.Disk{}
	if splitting := plain.Input.Splitting; splitting.Maps <= 1 && !call.IsSet("rehearse") {
		j.options.LeastSplit = max(j.options.LeastSplit, splitting.BlockSize)
	}
	pipe, err := j.script.Expand(runsInProcess(call, resources))
	if err != nil {
		return err
	}
	steps, err := j.cut(pipe, j.options)
	if err != nil {
		return err
	}
	engine := &local.Engine{Pipe: j.line, Options: localOptions(call, resources), Script: j.dryRun, HoldsMemory: call.IsSet("buffer-size")}
	if j.dryRun != nil {
		return errors.Join(engine.RunJob(steps, j.output, nil), cli.Print(j.dryRun.String()))
	}
	var check func(parts, work string) error
	if call.IsSet("rehearse") {
		rehearsal := local.Rehearsal{Env: resources, Cut: func() (*job.Job, error) { return j.cut(pipe, j.options) }}
		if rehearsal.Plain, err = planOf(call, pipe, j.options.Input, j.options.Subfolders); err != nil {
			return err
		}
		check = engine.Rehearse(steps, rehearsal)
	}
	if path := call.String("report"); path != "" { // a wrong name must not come to light after hours
		if err := output.Check(path); err != nil {
			return err
		}
	}
	began := time.Now()
	failure := engine.RunJob(steps, j.output, check)
	return cmp.Or(failure, local.WriteReport(call.String("report"), &engine.Result, true, time.Since(began), failure))
}

// A cluster is an engine that may not be installed on this machine.
type cluster interface {
	job.Cluster
	IsAtHand() bool
}

// submit runs the job on a cluster or, for a dry run, leaves its commands in the script.
func (j *pipeJob) submit(c cluster, leastSplit int64) error {
	if !j.line.SetsSplits() {
		j.options.LeastSplit = leastSplit
	}
	j.options.Storage, j.options.Remote, j.options.Sketch = c, true, j.dryRun != nil && !c.IsAtHand()
	newRun := func(steps *job.Job, script *job.Script) *job.Run {
		return &job.Run{Job: steps, Meter: j.call.Meter, Quiet: j.call.IsSet("quiet"), Script: script}
	}
	values := 0
	capture := func(inner shell.Pipe) ([]byte, error) {
		options := j.options
		values++
		options.Input, options.Captured, options.Prefix = nil, true, fmt.Sprintf("value-%d-", values)
		steps, err := j.cut(inner, options)
		if err != nil {
			return nil, err
		}
		var printed value
		err = newRun(steps, nil).Capture(c, j.output.Path, &printed)
		return printed.Bytes(), err
	}
	if j.options.Sketch {
		resources, err := j.call.Resources()
		if err != nil {
			return err
		}
		capture = runsInProcess(j.call, resources)
		j.dryRun.Comment("The cluster's commands are not on this machine, so the plan rests on the local files of the same names.")
	}
	pipe, err := j.script.Expand(capture)
	if err != nil {
		return err
	}
	steps, err := j.cut(pipe, j.options)
	if err != nil {
		return err
	}
	return newRun(steps, j.dryRun).Submit(c, j.output)
}
