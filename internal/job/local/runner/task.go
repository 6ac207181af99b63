package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/millrace/millrace/internal/job/local/exchange"
	"github.com/millrace/millrace/internal/job/local/program"
	"github.com/millrace/millrace/internal/job/local/stage"
	"github.com/millrace/millrace/internal/job/resume"
	"github.com/millrace/millrace/internal/job/streaming/counter"
	"github.com/millrace/millrace/internal/job/streaming/splits"
	"github.com/millrace/millrace/internal/sys/undo"
)

// A Task is a map task or a reduce task, and once it has run, what it did.
type Task struct {
	Number int
	Split  *splits.Split // nil in a reduce task
	key    resume.Key    // under --resume, that of its work
	nice   int           // of its programs

	State    State
	Attempts int
	Elapsed  time.Duration // over all attempts
	In, Out  Flow
	Status   string // the last that its programs reported
}

// A State is how far a task has come, in the words of the job's report.
type State string

// The states of a task.
const (
	Waiting   State = "waiting"
	Succeeded State = "succeeded"
	Kept      State = "kept" // it succeeded in an earlier run
	Failed    State = "failed"
	Stopped   State = "stopped" // because another failed
)

// A Flow is an amount of data.
type Flow struct {
	Records int64 `json:"records"`
	Bytes   int64 `json:"bytes"`
}

func (f *Flow) add(size int64) { f.Records, f.Bytes = f.Records+1, f.Bytes+size }

// ID returns the end of Hadoop's name for the task, like m_000003.
func (t *Task) ID() string {
	if t.Split != nil {
		return fmt.Sprintf("m_%06d", t.Number)
	}
	return fmt.Sprintf("r_%06d", t.Number)
}

func (t *Task) String() string {
	if t.Split != nil {
		return fmt.Sprintf("map task %d (%s)", t.Number, t.Split)
	}
	return fmt.Sprintf("reduce task %d (partition %[1]d)", t.Number)
}

// runTask takes a task's results from an earlier run, or makes attempts at it until one succeeds or none is left.
func (j *job) runTask(ctx context.Context, task *Task, lane int) error {
	began := time.Now()
	task.State = Failed
	a, err := j.attemptTask(ctx, task, lane)
	task.Elapsed = time.Since(began)
	if err != nil && ctx.Err() != nil {
		task.State, err = Stopped, context.Cause(ctx)
	} else if err != nil {
		err = fmt.Errorf("%s: %w", task, err)
	}
	if err == nil {
		err = a.commit()
	}
	j.countAttempts(task)
	return err
}

// attemptTask returns the attempt that succeeded.
func (j *job) attemptTask(ctx context.Context, task *Task, lane int) (*attempt, error) {
	if j.Store != nil {
		if kept, found := j.Store.Find(task.key); found {
			a := j.newAttempt(task, lane)
			return a, a.restore(kept)
		}
	}
	allowed := j.ReduceAttempts
	if task.Split != nil {
		allowed = j.MapAttempts
	}
	for {
		a := j.newAttempt(task, lane)
		err := a.run(ctx)
		task.Attempts++
		switch {
		case err == nil || ctx.Err() != nil || allowed == 1:
			return a, err
		case task.Attempts == allowed:
			return nil, fmt.Errorf("attempt %d of %[1]d: %w", allowed, err)
		}
		a.dropPart()
		j.Meter.Warn(fmt.Sprintf("%s: attempt %d of %d: %v", task, task.Attempts, allowed, err))
	}
}

// countAttempts adds the attempts at a task that has ended to the job's counters.
func (j *job) countAttempts(task *Task) {
	launched, failed := counter.LaunchedReduces, counter.FailedReduces
	if task.Split != nil {
		launched, failed = counter.LaunchedMaps, counter.FailedMaps
	}
	failures := task.Attempts
	if task.State != Failed {
		failures = max(0, failures-1)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.counters.BuiltIn[launched] += int64(task.Attempts)
	j.counters.BuiltIn[failed] += int64(failures)
}

// An attempt is one try at a task. Nothing that it does counts before commit.
type attempt struct {
	*job
	task               *Task
	lane               int
	own                *counter.Set
	workDir, outputDir string
	mapped             *exchange.Writer // holds a map task's records for the reducers
	enterGate          sync.Once
	inGate             bool
	draft              string // where its work is being kept, or ""
}

func (j *job) newAttempt(task *Task, lane int) *attempt {
	a := &attempt{job: j, task: task, lane: lane, own: counter.NewSet(j.MaxCounters)}
	a.outputDir = filepath.Join(j.output.Staging(), sideFiles, a.name())
	return a
}

func (a *attempt) name() string {
	return fmt.Sprintf("attempt_%s_%s_%d", a.id, a.task.ID(), a.task.Attempts)
}

func (a *attempt) run(ctx context.Context) (err error) {
	if err := makeDir(a.outputDir); err != nil {
		return err
	}
	if a.workDir, err = a.workDirs.Take(); err != nil {
		return err
	}
	defer a.workDirs.Return(a.workDir)
	defer a.leaveGate()
	work := a.runReduce
	if a.task.Split != nil {
		work = a.runMap
	}
	if a.Store != nil {
		return a.runAndKeep(ctx, work)
	}
	return work(ctx)
}

// makeDir cannot race with an abort, whose removal of the parent a new folder would foil.
func makeDir(path string) error {
	return undo.Atomically(func() error { return os.Mkdir(path, 0o777) })
}

// setting returns what the attempt's stages run in.
func (a *attempt) setting(memory int64) stage.Setting {
	return stage.Setting{
		Setting: program.Setting{Dir: a.workDir, LaunchDir: a.inSight, Env: a.environment(), Listener: a, Gate: a.passGate, Nice: a.task.nice},
		Memory:  memory, Spill: a.Spill,
	}
}

// commit adds the attempt's counters and side files to the job's.
func (a *attempt) commit() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := cmp.Or(a.counters.Add(a.own), undo.Atomically(a.addSideFiles)); err != nil {
		return err
	}
	if a.mapped != nil {
		a.mapped.Commit()
	}
	a.task.State = Succeeded
	if a.task.Attempts == 0 {
		a.task.State = Kept
	}
	a.progress.done++
	a.shuffled += a.task.Out.Bytes
	a.showProgress("")
	return nil
}
