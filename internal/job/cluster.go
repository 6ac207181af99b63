package job

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/io/output/outdir"
	"github.com/millrace/millrace/internal/job/resume"
	"github.com/millrace/millrace/internal/job/scratch"
	"github.com/millrace/millrace/internal/job/task"
	"github.com/millrace/millrace/internal/lazyregexp"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/sys/undo"
)

// A Cluster is an engine with a storage of its own, in which the steps of a job leave their output.
type Cluster interface {
	Engine
	Fetcher
	Move(from, to string) error
	Remove(path string) error // a file or a folder, if there is one
	// Dry returns the cluster that writes to a script whatever it is asked to run or to change.
	Dry(*Script) Cluster
}

// An Output says where a job's parts go.
type Output struct {
	Path                    string
	Force, Resume, NoMarker bool
	// Settings are all that the engine has been told, and Shared the files that it ships to every step. Kept work rests on them.
	Settings, Shared []string
}

// notOneFolder matches what Hadoop's file systems take for a glob or an option, and a path with no name of its own.
var notOneFolder = lazyregexp.New(`[*?[\]{}\\]|^-|(^|/)\.{0,2}$|^[\w+.-]+:(//[^/]*)?$`)

// IsOneFolder reports whether a cluster would take a path for the name of one folder.
func IsOneFolder(path string) bool { return !notOneFolder.MatchString(strings.TrimRight(path, "/")) }

// A submission is a run on a cluster. Its steps write to a hidden folder beside the output.
type submission struct {
	*Run
	Output
	cluster Cluster
	work    string
}

// Submit runs the job on its engine, which is a cluster. The output appears when the last step is done, and then its _SUCCESS.
func (r *Run) Submit(cluster Cluster, out Output) error {
	return r.onCluster(cluster, out, func(s *submission) error {
		if _, err := s.checkOutput(); err != nil {
			return err
		}
		if err := s.runSteps(); err != nil {
			return err
		}
		if err := s.publish(); err != nil {
			return problem.Hint(fmt.Errorf("the job succeeded, but putting its output in place failed: %w", err), "what is not in %s is in %s", s.Path, s.work)
		}
		return nil
	})
}

// Capture runs a job that was cut as Captured, and writes what it prints. It leaves nothing beside the output.
func (r *Run) Capture(cluster Cluster, output string, printed io.Writer) error {
	return r.onCluster(cluster, Output{Path: output}, func(s *submission) (err error) {
		if err := s.runSteps(); err != nil {
			return err
		}
		result := r.Result(r.Last())
		if !r.Last().Here {
			result = filepath.Join(r.Places[r.Last()].Folder, "result")
			err = cluster.Fetch(r.Result(r.Last()), result)
		}
		if err == nil {
			err = task.Unpack(printed, result)
		}
		return errors.Join(err, s.removeWork())
	})
}

// onCluster gives the steps their places, and calls do.
func (r *Run) onCluster(cluster Cluster, out Output, do func(*submission) error) error {
	if !IsOneFolder(out.Path) {
		return problem.Usagef("a pipe cannot write to %s: a cluster would not take that for one folder", problem.Quote(out.Path))
	}
	out.Path = strings.TrimRight(out.Path, "/")
	parent, name := path.Split(out.Path)
	s := &submission{Run: r, Output: out, cluster: cluster, work: parent + ".millrace-" + rand.Text()}
	here, remove, err := scratch.New("")
	if err != nil {
		return err
	}
	defer remove()
	if r.Script != nil { // which makes the folder again
		s.cluster = cluster.Dry(r.Script)
		defer r.Script.Add("rm", "-r", here)
	}
	r.Engine, r.Places = s.cluster, map[*Step]Place{}
	var keys map[*Step]resume.Key
	if out.Resume {
		s.work = parent + ".millrace-resume-" + name
		_, keys = r.Keys(out.Settings, out.Shared)
	}
	for _, step := range r.Steps {
		r.Places[step] = Place{Folder: filepath.Join(here, step.Name), Output: s.work + "/" + step.Name}
		if out.Resume {
			r.Places[step] = Place{r.Places[step].Folder, fmt.Sprintf("%s/v%d-%s/%s", s.work, workFormat, keys[step], step.Name)}
		}
	}
	return do(s)
}

// workFormat is in the names of kept work. Their keys change with everything else.
const workFormat = 2

// list returns all that lies under a folder.
func (s *submission) list(folder string) (files []File, exists bool, err error) {
	lists, err := s.cluster.List([]string{Literal(folder)})
	if errors.As(err, new(InputError)) {
		return nil, false, nil
	} else if err != nil {
		return nil, false, err
	}
	return lists[0], true, nil
}

// checkOutput reports whether there is an output already, and fails unless it may be replaced.
func (s *submission) checkOutput() (exists bool, err error) {
	files, exists, err := s.list(s.Path)
	switch {
	case !exists:
		return false, err
	case !s.Force:
		return true, problem.Hint(fmt.Errorf("the output %s %w", s.Path, outdir.ErrExists), "--force replaces it")
	}
	var names []string
	for _, file := range files {
		top, _, deeper := strings.Cut(file.Below, "/")
		switch {
		case top == "" && !file.IsFolder:
			return true, fmt.Errorf("the output %s %w, and is no folder", s.Path, outdir.ErrExists)
		case top != "" && (deeper || file.IsFolder):
			names = append(names, top+"/")
		case top != "":
			names = append(names, top)
		}
	}
	return true, outdir.CheckReplaceable(s.Path, names, "")
}

// runSteps runs the steps that no earlier run has finished. A failure or an interrupt removes the work, unless it is to be resumed.
func (s *submission) runSteps() error {
	kept := map[string]bool{}
	if s.Resume {
		files, _, err := s.list(s.work)
		if err != nil {
			return err
		}
		for _, file := range files {
			kept[s.work+"/"+file.Below] = true
		}
		if slices.ContainsFunc(files, func(file File) bool { return strings.HasPrefix(file.Below, "v1-") }) {
			s.Meter.Warn(OlderWork)
		}
	} else {
		defer undo.OnAbort(func() { _ = s.removeWork() })() // there is nobody left to tell
	}
	for _, step := range s.Steps {
		output := s.Places[step].Output
		done := kept[output+"/"+outdir.Marker]
		s.Announce(step, done)
		var err error
		if folder := path.Dir(output); !done && kept[folder] { // a step that failed has left it
			err = s.cluster.Remove(folder)
		}
		if !done && err == nil {
			err = s.Do(step)
		}
		switch {
		case err != nil && s.Resume:
			_ = s.cluster.Remove(output + "/" + outdir.Marker) // which it has if only its counters have failed it
			return problem.Hint(err, "the same command goes on from here; to start afresh, delete %s on the cluster", s.work)
		case err != nil:
			_ = s.removeWork() // the step's failure is the one to report
			return err
		}
	}
	return nil
}

// OlderWork is the warning for kept steps that this version cannot take up.
const OlderWork = "the work that --resume kept is that of an older version, so the pipe starts again from its input"

func (s *submission) removeWork() error {
	if !slices.ContainsFunc(s.Steps, func(step *Step) bool { return !step.Here }) {
		return nil
	}
	return s.cluster.Remove(s.work)
}

// publish makes the last step's folder the output. Where a rename is a copy, as on S3, the files arrive one by one,
// so _SUCCESS is made anew once they all have.
func (s *submission) publish() error {
	// Much time has passed, and a move would put the parts inside a folder that has appeared since.
	exists, err := s.checkOutput()
	if err != nil {
		return err
	}
	parts := s.Places[s.Last()].Output
	return undo.Atomically(func() error {
		err := s.cluster.Remove(parts + "/" + outdir.Marker)
		if err == nil && exists {
			err = s.cluster.Remove(s.Path + "/" + outdir.Marker)
		}
		if err == nil && exists {
			err = s.cluster.Move(s.Path, s.work+"/old-"+rand.Text())
		}
		if err == nil {
			err = s.cluster.Move(parts, s.Path)
		}
		if err == nil && !s.NoMarker {
			err = s.cluster.Touch(s.Path + "/" + outdir.Marker)
		}
		if err != nil {
			return err
		}
		return s.removeWork()
	})
}
