// Package job cuts the plan of a pipe into steps, and has an engine run them. It knows no engine: a step is map tasks
// that read files, perhaps reducers that are sent their rows, and a spec that tells both what to do (package task).
// The engines are local, hadoop and spark, and only run steps.
//
// The cut goes through the plan a piece at a time (flow.go), and keeps track of which tasks the stream is in:
//
//   - A piece that takes each row by itself joins those tasks.
//   - One that needs the rows of a key together starts an exchange, which sends them to reducers: see sort.go, group.go
//     and join.go. Where it can, a part of the piece runs before the exchange, to make the stream smaller.
//   - One that needs the whole stream gets one reducer, which then runs all the rest. That is always exact, so it is
//     the answer to every doubt.
//
// Routing by a hash is cheapest, but loses the order of the stream. order.go says when a later piece rests on that.
// The rows are then routed by ranges of their key or, where their order is not that of a key, are put back in it.
package job

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/millrace/millrace/internal/job/resume"
	"github.com/millrace/millrace/internal/job/task"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/plan/optimise"
	"github.com/millrace/millrace/internal/problem"
)

// Options are what a job rests on, besides its plan.
type Options struct {
	Storage Storage
	Remote  bool // tasks cannot see this machine's files
	// Sketch says that the storage cannot be reached, so that the files of the same names here must stand for its own.
	Sketch bool

	Input      []string // paths or globs that stand for the plan's stdin
	Subfolders Subfolders
	Reducers   int
	ShipLimit  int64 // the bytes up to which a join's RIGHT is shipped to each task
	LeastSplit int64 // no file up to this size is split
	// Looks is how many files may be opened only to see how they start and end.
	Looks   int
	Parquet bool // the parts are to be Parquet
	// Captured says that what the plan prints is not the output, but the result of the last step.
	Captured bool
	// Prefix starts the names of its steps and shipped files, which an engine may keep from one job to the next.
	Prefix       string
	WithoutRules []string // of the optimiser
}

// A Job is steps to run in order. The last writes the output.
type Job struct {
	Steps   []*Step
	Ordered bool // the parts, in order, are what the pipe prints
}

// A Step is one round of map tasks and reducers.
type Step struct {
	task.Spec
	Name     string // of its output folder
	Reducers int
	Here     bool // it is one task, which runs on the machine that started the job

	Files    []File // what it reads: these, and the output of Earlier
	Earlier  []*Step
	MinSplit int64 // no split may be smaller

	Shipments []Shipment
	Tools     []string // Millrace's, which its programs may call
	watched   []string // files on this machine that it reads where they are

	// Summary says what it does, or else Lines do.
	Summary string
	Lines   []Line
}

// A Line says what one phase of a step does, or is a note.
type Line struct{ Label, Text string }

// A Shipment is a file that a step's tasks find in their folder: one that the user has named, or the result of a step.
type Shipment struct {
	Name   string
	File   File
	Stored bool // File is in the storage, and not on this machine
	From   *Step
}

// A cutter makes a job.
type cutter struct {
	Options
	*Job
	tables   map[string]*table // by the name that the plan has for them
	listings map[string][]File // of the storage, by pattern
	tops     map[string][]byte
	shipped  map[string]string // the names of shipped files, by their paths
	results  map[string]*Step  // the last steps of side pipes, by the names of their results
}

// New cuts a plan into steps, or refuses it. It reads the tops of the plan's inputs. The plan must not be used again.
func New(p plan.Plan, opts Options) (*Job, error) {
	c := &cutter{
		Options: opts, Job: new(Job),
		tables: map[string]*table{}, listings: map[string][]File{}, tops: map[string][]byte{}, shipped: map[string]string{}, results: map[string]*Step{},
	}
	if err := check(p); err != nil {
		return nil, err
	}
	if err := c.resolve(p); err != nil {
		return nil, err
	}
	err := p.Connect(true)
	if err != nil {
		return nil, err
	}
	p = optimise.Plan(p, append(slices.Clone(opts.WithoutRules), optimise.HandOver)...)
	if opts.Captured {
		_, err = c.side(p)
	} else {
		err = c.main(p)
	}
	if err != nil {
		return nil, err
	}
	return c.Job, c.finish()
}

// check refuses what no task could do.
func check(p plan.Plan) error {
	var stage plan.Stage
	for node := range p.All() {
		var err error
		switch node := node.(type) {
		case *plan.Scan:
			if stage = node.Stage; node.Rows.Input.Zero {
				err = problem.Hint(errors.New("a job cuts its input at line ends, and not at NUL"), "turn each NUL into a line end first")
			}
		case *plan.Write:
			if node.Path != "" && node.Path != "-" {
				err = errWrites
			} else if !node.IsPiped() {
				err = problem.Hint(errors.New("a stage of a job cannot compress what it prints"), "-D mapreduce.output.fileoutputformat.compress=true compresses the parts")
			}
		case *plan.Route:
			if node.Output == plan.Folder {
				err = errWrites
			}
		case *plan.Program:
			if node.Commands[0].Writes {
				err = errWrites
			}
		}
		if err != nil {
			return plan.Blame(stage, err)
		}
	}
	return nil
}

var errWrites = problem.Hint(errors.New("a job keeps only what the pipe prints, and not the files that it writes"),
	"-output takes what the pipe prints; end the pipe there, and start another from its output")

// main cuts the plan whose rows are the output.
func (c *cutter) main(p plan.Plan) error {
	pieces := piecesOf(p)
	toParquet, err := c.endsInParquet(pieces)
	if err != nil {
		return err
	}
	f, err := c.flowOf(pieces, endsSorted(pieces), nil)
	if err != nil {
		return err
	}
	if c.Reducers == 0 && (f.reducing || toParquet) {
		return problem.Hint(errors.New("the pipe needs reduce tasks, and the job has none"), "leave -numReduceTasks 0 out")
	}
	c.Ordered = f.reducing && !f.scattered
	if toParquet {
		c.writeParquet(f)
		return nil
	}
	f.unshare()
	c.close(f, task.Sink{Route: task.Part, Buckets: 1, Marked: f.marked})
	return nil
}

// finish gives the steps what they all share.
func (c *cutter) finish() (err error) {
	locale := slices.DeleteFunc(os.Environ(), func(setting string) bool { return !task.IsLocale(setting) })
	slices.Sort(locale)
	others := append(slices.DeleteFunc(optimise.Rules(), func(rule string) bool { return rule == optimise.HandOver }), c.WithoutRules...)
	// An interrupt of a step on this machine ends all our children, the cluster's driver too, so those come first.
	slices.SortStableFunc(c.Steps, func(a, b *Step) int { return b.rank() - a.rank() })
	for _, step := range c.Steps {
		step.Env = locale
		for _, p := range []*plan.Plan{&step.Map.First, &step.Map.Rest, &step.Reduce.First, &step.Reduce.Rest} {
			if len(*p) > 0 { // pieces that have come to lie in one task may now be made one
				*p = optimise.Plan(piece{*p}.clone().Plan, others...)
			}
		}
		if !c.Remote && err == nil {
			step.Dir, err = os.Getwd()
		}
	}
	return err
}

func (s *Step) rank() int {
	if s.Here {
		return 1
	}
	return 0
}

// Keys returns for each step a key that changes with its commands and files, and one that also changes with its input.
// All rest on the engine's settings, and on the files that it ships to every step.
func (j *Job) Keys(settings, shared []string) (recipe, result map[*Step]resume.Key) {
	self, _ := os.Executable() // without it, the specs still tell most versions apart
	common := slices.Concat(settings, contents(append(shared, self)))
	recipe, result = map[*Step]resume.Key{}, map[*Step]resume.Key{}
	for _, step := range j.Steps {
		spec, _ := step.Marshal() // running the step reports that
		facts := slices.Concat(common, []string{spec, fmt.Sprint(step.Name, step.Reducers, " ", step.MinSplit)}, contents(step.watched))
		earlier := slices.Clone(step.Earlier)
		for _, shipment := range step.Shipments {
			switch {
			case shipment.From != nil:
				earlier = append(earlier, shipment.From)
			case shipment.Stored:
				facts = append(facts, shipment.File.Stamp)
			default:
				facts = append(facts, contents([]string{shipment.File.Path})...)
			}
		}
		recipe[step] = resume.KeyOf(facts...)
		facts = []string{string(recipe[step])}
		for _, file := range step.Files {
			facts = append(facts, file.Stamp)
		}
		for _, other := range earlier {
			facts = append(facts, string(result[other]))
		}
		result[step] = resume.KeyOf(facts...)
	}
	return recipe, result
}

func contents(paths []string) (facts []string) {
	for _, path := range paths {
		content, _ := resume.Content(path, io.Discard) // a task will say if one is missing
		facts = append(facts, content)
	}
	return facts
}
