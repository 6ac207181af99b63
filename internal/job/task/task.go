package task

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/millrace/millrace/internal/exec"
	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/io/output"
	"github.com/millrace/millrace/internal/job/scratch"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/report"
	"github.com/millrace/millrace/internal/taskenv"
)

// A Phase is the value of --task.
type Phase string

// The phases. Whole is a step that is one task, outside any engine.
const (
	Map    Phase = "map"
	Reduce Phase = "reduce"
	Whole  Phase = "whole"
)

// A task is one run of --task.
type task struct {
	*Spec
	env    exec.Env
	engine engine
	stdin  *bufio.Reader
	stdout *bufio.Writer // keeps its first error for Flush

	shipped  string // the folder of the shipped files
	scratch  string
	number   int    // among the tasks of its phase
	evidence []byte // of the types of what its plan has printed for Parquet
	reducing bool
	fileSize int64  // of its split's file
	about    string // its input, for a failure
}

// Main does the work of a task, on stdin and stdout. The shipped files lie beside the spec.
func Main(phase Phase, specPath string, env exec.Env) error {
	t := &task{env: env, stdin: bufio.NewReaderSize(os.Stdin, 4*blockSize), stdout: bufio.NewWriterSize(os.Stdout, blockSize)}
	t.engine = streaming{t}
	if os.Getenv(SparkVariable) != "" {
		t.engine = spark{t}
	}
	var err error
	if t.Spec, err = readSpec(specPath); err != nil {
		return err
	}
	if t.shipped, err = filepath.Abs(filepath.Dir(specPath)); err != nil {
		return err
	}
	var remove func()
	if t.scratch, remove, err = scratch.New(env.Spill.Dir); err != nil {
		return err
	}
	defer remove()
	if phase == Whole {
		return cmp.Or(t.do(phase), t.stdout.Flush())
	}
	tally := &report.Tally{PassOn: func(w report.Warning) { fmt.Fprintln(os.Stderr, passedOn(w)) }}
	t.env.Meter = report.New("streamjob", os.Stderr, report.Options{Tally: tally, InTask: taskenv.InTask()})
	defer t.env.Meter.Stop(false)
	err = t.reportingFailure(func() error { return t.do(phase) })
	if err == nil && t.Purpose == Running { // in any other step, the plan will run again
		t.engine.count(tally.Counters())
	}
	// An engine fails a task that stops reading, as head does, and would then not wait to hear why.
	_, drainErr := io.Copy(io.Discard, t.stdin)
	return cmp.Or(err, drainErr, t.stdout.Flush())
}

func (t *task) do(phase Phase) error {
	if err := t.prepare(); err != nil {
		return err
	}
	switch {
	case phase == Map:
		return t.doMap()
	case phase == Whole:
		return t.run(t.Map.First, strings.NewReader(""), t.sink(t.Map.Sink, place{}, true))
	case t.Purpose == FindingEdges:
		return t.settle()
	case t.Purpose == Sampling:
		return t.pickBounds()
	}
	t.reducing = true
	return t.doReduce()
}

// prepare makes the plan's surroundings like those of the user's shell.
func (t *task) prepare() error {
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); IsLocale(setting) {
			_ = os.Unsetenv(name) // neither call can fail for such a name
		}
	}
	for _, setting := range append(t.Env, taskenv.PipeVariable+"=1") {
		name, value, _ := strings.Cut(setting, "=")
		_ = os.Setenv(name, value)
	}
	if t.Dir != "" {
		return cmp.Or(os.Chdir(t.Dir), os.Setenv("PWD", t.Dir))
	}
	// Other tasks may share the folder of the shipped files, or it may be the user's own.
	dir := filepath.Join(t.scratch, "work")
	err := cmp.Or(os.Mkdir(dir, 0o777), os.Chdir(dir), os.Setenv("PWD", dir), os.Setenv("PATH", os.Getenv("PATH")+":"+t.shipped))
	for _, link := range t.Links {
		err = cmp.Or(err, os.MkdirAll(filepath.Dir(link.Path), 0o777))
		if link.Shipped == "" {
			err = cmp.Or(err, os.WriteFile(link.Path, nil, 0o666))
		} else {
			err = cmp.Or(err, os.Symlink(filepath.Join(t.shipped, link.Shipped), link.Path))
		}
	}
	entries, listErr := os.ReadDir(t.shipped)
	for _, entry := range entries {
		if linkErr := os.Symlink(filepath.Join(t.shipped, entry.Name()), entry.Name()); !errors.Is(linkErr, fs.ErrExist) {
			err = cmp.Or(err, linkErr)
		}
	}
	return cmp.Or(err, listErr)
}

// IsLocale reports whether NAME=VALUE is a variable that changes how programs like sort and date behave.
func IsLocale(setting string) bool {
	return strings.HasPrefix(setting, "LC_") || strings.HasPrefix(setting, "LANG=") || strings.HasPrefix(setting, "TZ=")
}

// pick returns the plan for a task that has the top of the stream, or for any other.
func (w *Work) pick(first bool) plan.Plan {
	if first {
		return w.First
	}
	return w.Rest
}

// run runs a plan on its input, and gives use what it prints.
func (t *task) run(p plan.Plan, input io.Reader, use func(printed io.Reader) error) error {
	if len(p) == 0 {
		return use(input)
	}
	if err := t.openResults(p); err != nil {
		return err
	}
	env, guarded := t.env, &gate{r: input}
	env.Stdin = guarded
	defer guarded.shut()
	return pipe(func(w io.Writer) error {
		env.Stdout = w
		return exec.Run(env, p)
	}, use)
}

// A gate is a reader that can be taken away. A plan that has stopped early may leave a goroutine behind that still reads.
type gate struct {
	mu sync.Mutex
	r  io.Reader
}

func (g *gate) Read(p []byte) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.r == nil {
		return 0, output.ErrClosed
	}
	return g.r.Read(p)
}

func (g *gate) shut() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.r = nil
}

// pipe runs write and read side by side. If both fail, the error is that of the one which caused the other's.
func pipe(write func(io.Writer) error, read func(io.Reader) error) error {
	r, w := io.Pipe()
	written := make(chan error, 1)
	go func() {
		buffered := bufio.NewWriterSize(w, blockSize)
		err := write(buffered)
		if err == nil {
			err = buffered.Flush()
		}
		written <- err
		w.CloseWithError(err)
	}()
	err := read(r)
	r.CloseWithError(output.ErrClosed)
	if writeErr := <-written; !errors.Is(writeErr, output.ErrClosed) {
		return cmp.Or(writeErr, err)
	}
	return err
}

// openResults makes the plan read what side pipes have printed, which was shipped in blocks.
func (t *task) openResults(p plan.Plan) (err error) {
	for word := range pathsOf(p) {
		if !slices.Contains(t.Results, *word) {
			continue
		}
		name := *word
		*word, err = t.spool(name, func(w io.Writer) error { return Unpack(w, filepath.Join(t.shipped, name)) })
		if err != nil {
			return err
		}
	}
	return nil
}

// pathsOf yields the words of a plan that may name a file.
func pathsOf(p plan.Plan) iter.Seq[*string] {
	var lists [][]string
	for node := range p.All() {
		switch node := node.(type) {
		case *plan.Scan:
			lists = append(lists, node.Files)
		case *plan.Join:
			lists = append(lists, node.Right.Files)
		case *plan.Program:
			for _, command := range node.Commands {
				lists = append(lists, command.Args)
			}
		}
	}
	return func(yield func(*string) bool) {
		for _, list := range lists {
			for i := range list {
				if !yield(&list[i]) {
					return
				}
			}
		}
	}
}

// spool writes a temporary file, and returns its path.
func (t *task) spool(name string, write func(io.Writer) error) (string, error) {
	path := filepath.Join(t.scratch, name)
	file, err := disk.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return "", err
	}
	buffered := bufio.NewWriterSize(file, blockSize)
	return path, cmp.Or(write(buffered), buffered.Flush(), file.Close())
}
