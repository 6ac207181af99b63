// Package mr is for writing a mapper, combiner or reducer in Go. The same program runs in a
// pipe, under streamjob and on Hadoop:
//
//	func main() { mr.Main(mr.Job{Map: splitWords, Reduce: addUp}) }
//
//	job map *.txt | shuffle | job reduce
//	job submit -- streamjob -input books -output out
//
// Input is read as the Millrace tools read it: files, folders or stdin, compressed or not, with any
// line ends. A task calls the job's functions from one goroutine, in input order. Strings that they are
// given never change, but share their memory with a block of input: to keep many, use [strings.Clone].
//
// Package [github.com/millrace/millrace/pkg/mr/mrtest] runs a whole job inside a unit test.
package mr

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/input"
)

// A Job is the functions of one MapReduce job. Any may be nil, if some other program does that step.
// An error or a panic in one ends the task, and is reported with the file and line that it was called for.
type Job struct {
	// Map is called for each line of input, without its line end.
	Map func(t *Task, line string) error
	// Combine is called for groups of one mapper's output. It may run never, once or often, so it must
	// keep the key, and emit what both it and Reduce can take in place of the group.
	Combine func(t *Task, g *Group) error
	// Reduce is called once for each key.
	Reduce func(t *Task, g *Group) error
	// Finish is called after the last line of each task that has not failed, whatever its step, to emit
	// what the job has held back.
	Finish func(t *Task, step Step) error

	// MapRow takes the place of Map, for a job that wants fields, or bytes with no allocation.
	MapRow func(t *Task, r *Row) error
	// Format is how MapRow's input is written, in the options of mapper: {"--csv", "--header"}, say, or
	// {"--log", "--names", "host,..."}. The command line may add more. The default is TSV.
	Format []string
	// Columns are names that MapRow gives to [Row.Named]. As in the tools, naming them is enough: the input is then
	// JSON, or has a header that shows its separator.
	Columns []string
	// Parallel has [Main] run the map step on every core, as several tasks that each get some of the input's blocks.
	// Each has its own state, and its own calls of Setup, Finish and Cleanup. What Map emits stays in input order.
	Parallel bool

	// KeyFields is how many fields, at the start of each line that the mapper emits, make the key. 0 means 1.
	KeyFields int
	// Order sorts the lines of each key, by fields written as for shuffle's -k, like {"2,2n"}.
	// Hadoop knows only the flags n and r.
	Order []string

	// New makes the state of one task, which [Task.State] returns, and declares the job's own flags, bound to that
	// state. It must do no more, as it is also called for --help.
	New func(flags *flag.FlagSet) any
	// Setup is called before the first line of each task, once the flags are set: to load a side file, say.
	Setup func(t *Task, step Step) error
	// Cleanup is called at the end of each task whose Setup has succeeded, also after a failure or, for up to
	// a second, a signal. It must not emit.
	Cleanup func(t *Task, step Step) error
}

// SortKeys returns the keys, as shuffle's -k takes them, that the mapper's output must be sorted by:
// each field of the key, and then the Order.
func (j Job) SortKeys() []string {
	var keys []string
	for field := range j.keyFields() {
		keys = append(keys, fmt.Sprintf("%d,%[1]d", field+1))
	}
	return slices.Concat(keys, j.Order)
}

func (j Job) keyFields() int { return max(j.KeyFields, 1) }

// A Step is what a task does, as it is spelt on the command line.
type Step string

// The steps.
const (
	Map     Step = "map"
	Combine Step = "combine"
	Reduce  Step = "reduce"
)

// Env is what [Job.Run] shows a task in place of the process's environment.
type Env struct {
	Input      string            // for [Task.Input]
	Properties map[string]string // for [Task.Property]
	Args       []string          // the job's flags, and options that add to its Format
	Context    context.Context   // if set, ends the task when it is done
}

// A Counter names one of a job's counters.
type Counter struct{ Group, Name string }

// Run runs one step from in to out, and returns its counters. A program calls [Main] instead.
func (j Job) Run(step Step, in io.Reader, out io.Writer, env Env) (map[Counter]int64, error) {
	if !j.has(step) {
		return nil, fmt.Errorf("the job has no step %q", step)
	}
	state, own := j.newState()
	opts, err := j.parse(step, own, env.Args)
	if err != nil {
		return nil, err
	}
	table, err := row.FromReader(cmp.Or(env.Input, string(step)+" input"), in, opts)
	if err != nil {
		return nil, exported(err)
	}
	const memory = 64 << 20
	t := newTask(cmp.Or(env.Context, context.Background()), out, memory, state)
	t.property = func(name string) string { return env.Properties[name] }
	t.inputName = func(string) string { return env.Input }
	defer table.Close()
	nextBlock, release := readInTurn(table)
	defer release()
	return t.counters, exported(j.run(step, t, table, nextBlock))
}

// parse reads the arguments of Run.
func (j Job) parse(step Step, own *flag.FlagSet, args []string) (row.Options, error) {
	command, err := j.command("job", own)
	if err != nil {
		return row.Options{}, err
	}
	call, err := command.Parse(args)
	if err != nil {
		return row.Options{}, err
	}
	if len(call.Operands) > 0 {
		return row.Options{}, fmt.Errorf("%q is not an option", call.Operands[0])
	}
	// Between steps, the first bytes are a key, whatever they look like.
	reading := input.Options{Verbatim: step != Map}
	if step == Map {
		reading.Raw = call.IsSet("raw")
		if reading.Encoding, err = call.Encoding(); err == nil {
			reading.SkipLines, err = call.Int("skip-lines", 0, 0, math.MaxInt)
		}
	}
	if err := cmp.Or(err, setFlags(own, call)); err != nil {
		return row.Options{}, err
	}
	return j.rowOptions(step, call, reading)
}

func (j Job) has(step Step) bool {
	return step == Map && (j.Map != nil || j.MapRow != nil) || step == Combine && j.Combine != nil || step == Reduce && j.Reduce != nil
}

func (j Job) run(step Step, t *Task, table *row.Table, nextBlock feed) error {
	defer t.close()
	if j.Map != nil && j.MapRow != nil {
		return errors.New("a job has Map or MapRow, and not both")
	}
	t.combines = step == Combine
	t.in = cursor{table: table, reader: table.NewReader(), nextBlock: nextBlock}
	call := func(hook func(*Task, Step) error) {
		if hook != nil {
			t.guard(func() { t.fail(hook(t, step)) })
		}
	}
	if call(j.Setup); t.err != nil {
		return t.err
	}
	t.guard(func() { j.work(step, t) })
	t.in.batch, t.group = nil, nil // no line is to blame from here on
	if t.err == nil {
		call(j.Finish)
	}
	t.finish()
	call(j.Cleanup)
	return t.err
}

func (j Job) work(step Step, t *Task) {
	in := &t.in
	switch {
	case step == Combine:
		t.eachGroup(j.Combine, j.keyFields(), false)
	case step == Reduce:
		t.eachGroup(j.Reduce, j.keyFields(), true)
	case j.MapRow != nil:
		in.reader.Needs = row.Needs{Most: row.ToEnd, Skip: row.SkipEmpty}
		for r := newRow(t, in, j.Columns); t.next(); {
			r.load()
			if err := j.MapRow(t, r); err != nil {
				t.fail(in.blame(err))
			}
		}
	default:
		in.reader.Most = 1
		for t.next() {
			if err := j.Map(t, in.line()); err != nil {
				t.fail(in.blame(err))
			}
		}
	}
}
