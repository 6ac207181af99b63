package local

// The steps of a pipe's job are ordinary Streaming jobs here. They write to a hidden folder beside the output, which is
// removed at the end or, for --resume, kept until then.

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/io/output/outdir"
	"github.com/millrace/millrace/internal/job"
	"github.com/millrace/millrace/internal/job/local/runner"
	"github.com/millrace/millrace/internal/job/local/spec"
	"github.com/millrace/millrace/internal/job/resume"
	"github.com/millrace/millrace/internal/job/scratch"
	"github.com/millrace/millrace/internal/job/streaming"
	"github.com/millrace/millrace/internal/job/streaming/cmdline"
	"github.com/millrace/millrace/internal/job/streaming/counter"
	"github.com/millrace/millrace/internal/job/task"
	"github.com/millrace/millrace/internal/sys/child"
)

// An Engine runs the steps of a pipe's job on this machine.
type Engine struct {
	job.Disk
	Pipe    streaming.Pipe
	Options Options
	// Script, if set, takes each step's command in place of running it.
	Script *job.Script
	// HoldsMemory says that the tasks too must keep within Options.Memory.
	HoldsMemory bool

	// Result adds up those of the steps.
	Result runner.Result
}

// Run implements job.Engine.
func (e *Engine) Run(l *job.Launch) (job.Counters, error) {
	// A CR stays in its line, where Hadoop would end the line there.
	line := e.Pipe.Step(l, e.self(), l.Ships, "millrace.stream.output.delimiter=\n")
	if e.Script != nil {
		if e.Options.Force && l.Last {
			line.Streaming = append(line.Streaming, cmdline.Option{Name: "--force"})
		}
		e.Script.Add(slices.Concat([]string{"streamjob"}, line.Generic.Words(), line.Streaming.Words())...)
		return nil, nil
	}
	if e.HoldsMemory {
		line.Generic = slices.Concat(e.taskMemory(), line.Generic)
	}
	p, err := spec.New(line, streaming.Partition{}, nil) // a plain job with the same options has had the warnings
	if err != nil {
		return nil, err
	}
	splits, err := Submit(p, false)
	if err != nil {
		return nil, err
	}
	options := Options{Options: e.Options.Options, Resume: e.Options.Resume, Quiet: e.Options.Quiet}
	result, err := Run(context.Background(), p, splits, options)
	if result == nil {
		return nil, err
	}
	if e.Result.Counters == nil {
		e.Result.Counters = counter.NewSet(1 << 20)
	}
	e.Result.Tasks = append(e.Result.Tasks, result.Tasks...)
	_ = e.Result.Counters.Add(result.Counters) // only a limit of 50 groups could leave some out
	counters := job.Counters{}
	for _, c := range result.Counters.List(true) {
		if c.Group == task.CounterGroup {
			counters[c.Name] = c.Value
		}
	}
	return counters, err
}

// self returns how a task finds streamjob: by its bare name, unless that would find another version.
func (e *Engine) self() string {
	own := filepath.Join(child.OwnFolder(), "streamjob")
	if found, _ := exec.LookPath("streamjob"); found == own || e.Script != nil || strings.Contains(own, `"`) {
		return "streamjob"
	}
	return `"` + own + `"`
}

// taskMemory returns the properties that hold the tasks to their shares of the memory, which each takes an eighth of.
// They come first, so that the user's own settings win.
func (e *Engine) taskMemory() (properties cmdline.Options) {
	mib := max(64, 8*e.Options.Memory/int64(2*e.Options.Parallel)>>20)
	for _, phase := range []string{"map", "reduce"} {
		properties = append(properties, cmdline.Option{Name: "-D", Values: []string{fmt.Sprintf("mapreduce.%s.memory.mb=%d", phase, mib)}})
	}
	return properties
}

// Touch implements job.Engine.
func (e *Engine) Touch(path string) error { return e.Script.WriteFile(path, "") }

func (e *Engine) newRun(j *job.Job) *job.Run {
	e.Options.Repeats, e.Options.AnyBytes = new(task.Heard).Repeats, true
	return &job.Run{Job: j, Engine: e, Meter: e.Options.Meter, Quiet: e.Options.Quiet, Script: e.Script, Places: map[*job.Step]job.Place{}, ShowsStderr: true}
}

// inWork calls do with the name of a hidden folder beside the output, and then removes that.
func (e *Engine) inWork(output string, do func(work string) error) error {
	output, err := filepath.Abs(output)
	if err != nil {
		return err
	}
	work := filepath.Join(filepath.Dir(output), ".millrace-"+rand.Text())
	if e.Script != nil {
		defer e.Script.Add("rm", "-r", work)
	}
	defer scratch.Claim(work)()
	return do(work)
}

// RunJob runs a pipe's job, and leaves the whole output or none. check, if set, is shown the parts first, and a folder to use.
func (e *Engine) RunJob(j *job.Job, out job.Output, check func(parts, work string) error) error {
	r := e.newRun(j)
	return e.inWork(out.Path, func(work string) error {
		if e.Script != nil {
			_, err := runIn(r, work, out.Path)
			return err
		}
		staging := outdir.Options{Path: out.Path, Force: out.Force, NoMarker: out.NoMarker}
		dir, err := outdir.Stage(staging) // only to be refused now, rather than after hours
		if err != nil {
			return err
		}
		dir.Discard()
		finish := func(parts string) error {
			if check != nil {
				if err := check(parts, work); err != nil {
					return err
				}
			}
			return publish(parts, staging)
		}
		if out.Resume {
			return resumeSteps(r, out, finish)
		}
		parts, err := runIn(r, work, "")
		if err != nil {
			return err
		}
		return finish(parts)
	})
}

// runIn runs all the steps in work, and returns the output of the last, which is there too unless one is given.
func runIn(r *job.Run, work, output string) (string, error) {
	for _, step := range r.Steps {
		place := job.Place{Folder: work, Output: filepath.Join(work, step.Name)}
		if step.Here {
			place.Folder = place.Output
		} else if step == r.Last() {
			place.Output = cmp.Or(output, place.Output)
		}
		r.Places[step] = place
		r.Announce(step, false)
		if err := r.Do(step); err != nil {
			return "", err
		}
	}
	return r.Places[r.Last()].Output, nil
}

// restsOnFile lies beside a step's output, and holds the key of the input that it was made from. The step's folder is
// named by its recipe alone, so that when one file of its input has been mended, the other files' tasks are still found.
const restsOnFile = "rests-on"

// resumeSteps runs the steps that no earlier run has finished, and calls finish with the output of the last.
func resumeSteps(r *job.Run, out job.Output, finish func(parts string) error) error {
	store, err := resume.Open(out.Path, resume.Steps)
	if err != nil {
		return err
	}
	defer store.Close()
	if store.Holds(restsOnFile) && !store.Holds("millrace-step-*") { // the older steps had no file for their spec
		r.Meter.Warn(job.OlderWork)
	}
	recipes, results := r.Keys(out.Settings, out.Shared)
	if err := store.Retain(slices.Collect(maps.Values(recipes))); err != nil {
		return err
	}
	for _, step := range r.Steps {
		dir, found := store.Find(recipes[step])
		found = found && restsOn(dir, results[step])
		r.Announce(step, found)
		if !found {
			if err = disk.RemoveAll(dir); dir == "" || err == nil {
				dir, err = draft(r, store, step, recipes[step], results[step])
			}
		}
		if err != nil {
			return err
		}
		r.Places[step] = job.Place{Folder: dir, Output: filepath.Join(dir, step.Name)}
	}
	if err := finish(r.Places[r.Last()].Output); err != nil {
		return err
	}
	return store.Remove()
}

func restsOn(dir string, key resume.Key) bool {
	kept, err := os.ReadFile(filepath.Join(dir, restsOnFile))
	return err == nil && string(kept) == string(key)
}

// draft runs a step in the store, and keeps it there.
func draft(r *job.Run, store *resume.Store, step *job.Step, recipe, result resume.Key) (string, error) {
	dir, err := store.Draft(recipe)
	if err != nil {
		return "", err
	}
	output := filepath.Join(dir, step.Name)
	r.Places[step] = job.Place{Folder: dir, Output: output}
	if !restsOn(dir, result) {
		if err := cmp.Or(disk.RemoveAll(output), os.WriteFile(filepath.Join(dir, restsOnFile), []byte(result), 0o666)); err != nil {
			return "", err
		}
	}
	if _, err := os.Stat(output); errors.Is(err, fs.ErrNotExist) { // it is there if a kill came just before Keep
		if err := r.Do(step); err != nil {
			return "", errors.Join(err, disk.RemoveAll(output)) // which it has if only its counters have failed it
		}
	}
	return store.Keep(recipe)
}

// publish makes the files in parts the output. They stay in parts too, so that a kill loses nothing.
func publish(parts string, staging outdir.Options) error {
	dir, err := outdir.Stage(staging)
	if err != nil {
		return err
	}
	defer dir.Discard()
	if err := cmp.Or(resume.Share(parts, dir.Staging()), os.Remove(filepath.Join(dir.Staging(), outdir.Marker))); err != nil {
		return fmt.Errorf("%s: %w", staging.Path, disk.Cause(err))
	}
	return dir.Commit()
}
