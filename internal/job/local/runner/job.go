// Package runner runs a planned job on this machine: all map tasks, then all
// reduce tasks, several at a time and within one memory limit.
package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/io/output/outdir"
	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/job/local/exchange"
	"github.com/millrace/millrace/internal/job/local/program"
	"github.com/millrace/millrace/internal/job/local/spec"
	"github.com/millrace/millrace/internal/job/local/stage"
	"github.com/millrace/millrace/internal/job/local/workdir"
	"github.com/millrace/millrace/internal/job/resume"
	"github.com/millrace/millrace/internal/job/scratch"
	"github.com/millrace/millrace/internal/job/streaming/conf"
	"github.com/millrace/millrace/internal/job/streaming/counter"
	"github.com/millrace/millrace/internal/job/streaming/splits"
	"github.com/millrace/millrace/internal/report"
)

// Options say what a run may use.
type Options struct {
	Parallel int
	Memory   int64
	Spill    spill.Options
	Meter    *report.Meter

	Store *resume.Store // where finished tasks are kept and looked for, or nil

	// AnyBytes says that the mapper knows what to do with a file that is no text.
	AnyBytes bool
	Repeats  func(line string) bool // if set, picks lines of the tasks' stderr that the user has seen already

	// For rehearsals.
	Ties        exchange.Ties
	ShippedOnly bool                       // tasks do not see the launch folder
	Inherited   func(variable string) bool // which of the caller's variables they get; nil is all
	Muted       bool                       // their stderr is not passed on
}

// A Result describes a run, as far as it came.
type Result struct {
	Counters *counter.Set
	Tasks    []*Task // the maps, then the reduces

	tidying sync.WaitGroup
}

// Wait returns once the tasks' folders are gone. To remove them takes as long as to sync a small output, which need not wait for it.
func (r *Result) Wait() { r.tidying.Wait() }

// Kept returns how many tasks did not have to run.
func (r *Result) Kept() (n int) {
	for _, task := range r.Tasks {
		if task.State == Kept {
			n++
		}
	}
	return n
}

// sideFiles is the folder, in the output, in which attempts keep files of their own until they succeed.
const sideFiles = "_temporary"

type job struct {
	*spec.Job
	Options
	splits []splits.Split
	output *outdir.Dir

	id                      string // as in job_ID
	properties              conf.Properties
	launchDir, tasksTempDir string
	inSight                 string // launchDir, or "" if tasks do not see it
	workDirs                *workdir.Pool
	budget                  budget
	mapOutput               *exchange.Store // nil without reduce tasks
	longLines               sync.Mutex      // held by the one attempt that may have them

	mu       sync.Mutex // guards what follows, and the output's side files
	counters *counter.Set
	claims   map[string]claim // by name in the output
	progress progress
	shuffled int64 // bytes of records that the map tasks have left for the reducers
}

// Run runs the job over splits and leaves its parts staged in output. It returns a Result even if it fails,
// and the caller must call its Wait.
func Run(ctx context.Context, p *spec.Job, splits []splits.Split, output *outdir.Dir, options Options) (*Result, error) {
	j := &job{
		Job: p, Options: options, splits: splits, output: output,
		id:       fmt.Sprintf("local%d%d_0001", time.Now().Unix(), os.Getpid()),
		budget:   newBudget(p, splits, options),
		counters: counter.NewSet(p.MaxCounters),
		claims:   map[string]claim{},
	}
	maps, reduces := make([]*Task, len(splits)), make([]*Task, p.Reduces)
	for i := range maps {
		maps[i] = &Task{Number: i, Split: &splits[i], State: Waiting}
	}
	for i := range reduces {
		reduces[i] = &Task{Number: i, State: Waiting}
	}
	result := &Result{Counters: j.counters, Tasks: slices.Concat(maps, reduces)}
	dir, remove, err := scratch.New(j.Spill.Dir)
	if err != nil {
		return result, err
	}
	defer result.tidying.Go(remove)
	return result, j.run(ctx, dir, maps, reduces)
}

func (j *job) run(ctx context.Context, dir string, maps, reduces []*Task) error {
	if j.Store != nil {
		if err := j.nameWork(maps, reduces, dir); err != nil {
			return err
		}
	}
	if err := j.prepare(dir); err != nil {
		return err
	}
	if j.Reduces > 0 {
		var stocking sync.WaitGroup // on a core that the map tasks leave idle
		stocking.Go(func() { j.workDirs.Stock(j.budget.reduces - j.budget.maps) })
		defer stocking.Wait()
		j.mapOutput = exchange.NewStore(j.budget.maps, j.Reduces, j.budget.mapOutput, j.Spill)
		defer j.mapOutput.Close()
	}

	var size int64
	for _, split := range j.splits {
		size += split.Length
	}
	j.startPhase("map", len(maps), size)
	if err := j.runTasks(ctx, inInputOrder(maps), j.budget.maps); err != nil {
		return err
	}
	if j.Reduces > 0 {
		j.startPhase("reduce", len(reduces), j.shuffled)
		if err := j.runTasks(ctx, reduces, j.budget.reduces); err != nil {
			return err
		}
	}
	return disk.RemoveAll(filepath.Join(j.output.Staging(), sideFiles))
}

// prepare ships the job's files and makes the folders that its tasks share.
func (j *job) prepare(dir string) (err error) {
	if j.launchDir, err = os.Getwd(); err != nil {
		return err
	}
	j.properties = j.describe()
	j.tasksTempDir = filepath.Join(dir, "tmp")
	if err := cmp.Or(makeDir(j.tasksTempDir), makeDir(filepath.Join(j.output.Staging(), sideFiles))); err != nil {
		return err
	}
	if !j.ShippedOnly {
		j.inSight = j.launchDir
	}
	if j.workDirs, err = workdir.NewPool(dir, j.Shipments, j.inSight); err != nil {
		return err
	}
	return j.checkReducer()
}

// checkReducer keeps a misspelt reducer from coming to light only after all the map tasks.
func (j *job) checkReducer() error {
	reducer, isCommand := j.Reducer.(stage.Command)
	if !isCommand {
		return nil
	}
	dir, err := j.workDirs.Take()
	if err != nil {
		return err
	}
	defer j.workDirs.Return(dir)
	return reducer.Check(program.Setting{Dir: dir, LaunchDir: j.inSight})
}

// runTasks starts tasks in order, one at a time in each lane. The first to fail ends the others.
func (j *job) runTasks(ctx context.Context, tasks []*Task, lanes int) error {
	if len(tasks) <= lanes {
		j.favourLargest(tasks)
	}
	group, ctx := errgroup.WithContext(ctx)
	var started atomic.Int64
	for lane := range lanes {
		group.Go(func() error {
			for i := started.Add(1); i <= int64(len(tasks)) && ctx.Err() == nil; i = started.Add(1) {
				if err := j.runTask(ctx, tasks[i-1], lane); err != nil {
					return err
				}
			}
			return context.Cause(ctx)
		})
	}
	return group.Wait()
}
