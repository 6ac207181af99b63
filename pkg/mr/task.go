package mr

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/problem"
)

// A Task is one run of one step: it takes the output, and knows the job around it.
// It is not safe for concurrent use.
type Task struct {
	in    cursor
	group *Group // in a step that has groups
	out   io.Writer
	lines []byte // emitted, but not yet written
	err   error  // the first failure, after which nothing is written
	state any

	ctx   context.Context
	end   context.CancelCauseFunc
	ended atomic.Bool // as ctx is, soon after; this is cheap enough to look at for each row
	watch func()      // called when the job asks for ctx

	spellings *row.KeySpellings
	memory    int64
	combines  bool  // the step is Combine
	sums      *sums // made by the first Add

	counters  map[Counter]int64
	property  func(name string) string
	inputName func(file string) string
	status    func(text string)

	// Parallel tasks lie side by side. Without a gap, each row that one of them takes would evict the other's fields.
	_ [128]byte
}

func newTask(parent context.Context, out io.Writer, memory int64, state any) *Task {
	t := &Task{spellings: new(row.KeySpellings), out: out, state: state, memory: memory, counters: map[Counter]int64{}, status: func(string) {}, watch: func() {}}
	t.ctx, t.end = context.WithCancelCause(parent)
	context.AfterFunc(t.ctx, func() { t.ended.Store(true) })
	return t
}

// Context returns a context that ends with the task: on a signal, when the reader of the output has gone, or at
// the first failure. Give it to whatever may wait for long.
func (t *Task) Context() context.Context {
	t.watch()
	return t.ctx
}

// State returns what [Job.New] made for this task.
func (t *Task) State() any { return t.state }

// Emit prints a line: the key and the values, joined by TABs. As in mapper, a TAB, LF or CR inside one
// of them is printed as \t, \n or \r. If the output fails, the task ends when the job's function returns.
func (t *Task) Emit(key string, values ...string) {
	if key == "" && len(values) == 0 {
		values = emptyValue
	}
	start := len(t.lines)
	t.lines = row.AppendEscaped(t.lines, key)
	if bytes.IndexByte(t.lines[start:], '\\') >= 0 {
		t.fail(noteKey(t.spellings, []byte(key)))
	}
	for _, value := range values {
		t.lines = row.AppendEscaped(append(t.lines, '\t'), value)
	}
	t.endLine()
}

// noteKey fails once a process has printed a key with a TAB or a line end, and one with what those are spelt as.
func noteKey(spellings *row.KeySpellings, key []byte) error {
	if spellings.Note(key) == nil {
		return nil
	}
	err := errors.New(`some keys hold a TAB or a line end, and some hold \t, \n or \r, which would be printed alike`)
	return problem.Hint(err, "spell one kind otherwise before it is emitted, as strconv.Quote does")
}

// emptyValue goes after an empty key that has none, since an empty line would belong to no group.
var emptyValue = []string{""}

// EmitBytes is [Task.Emit] for bytes, which it does not keep.
func (t *Task) EmitBytes(key []byte, values ...[]byte) {
	if len(key) == 0 && len(values) == 0 {
		t.Emit("")
		return
	}
	// A generic function for both would make the caller's values escape to the heap.
	start := len(t.lines)
	t.lines = row.AppendEscaped(t.lines, key)
	if bytes.IndexByte(t.lines[start:], '\\') >= 0 {
		t.fail(noteKey(t.spellings, key))
	}
	for _, value := range values {
		t.lines = row.AppendEscaped(append(t.lines, '\t'), value)
	}
	t.endLine()
}

// EmitLine prints a line whose fields are already joined, such as one of the input. Its TABs stay;
// an LF or CR is printed as by [Task.Emit].
func (t *Task) EmitLine(line string) {
	t.lines = append(t.lines, lineEnds.Replace(line)...)
	t.endLine()
}

var lineEnds = strings.NewReplacer("\n", `\n`, "\r", `\r`)

func (t *Task) endLine() {
	t.lines = append(t.lines, '\n')
	if len(t.lines) >= input.DefaultBlockSize {
		t.flush()
	}
}

// Add is Emit for a number that is only going to be summed: it combines inside the mapper. The sums
// are printed at the end of the input, or sooner if they fill the memory that -S allows, so a key may
// get several lines. They are exact, even past the range of int64. They come in no set order, except from a
// combiner, whose output Hadoop takes to be sorted: there Add prints its line at once.
func (t *Task) Add(key string, n int64) {
	if t.combines {
		t.Emit(key, strconv.FormatInt(n, 10))
	} else if (t.sums != nil || t.startSums()) && addTerm(&t.sums.terms, key, n) {
		t.fail(t.sums.fold())
	}
}

// AddBytes is [Task.Add] for bytes, which it does not keep.
func (t *Task) AddBytes(key []byte, n int64) {
	if s := t.sums; s != nil && t.in.batch != nil && s.takesField(key, t.in.batch.Data) {
		if n != 1 {
			s.numbers = append(s.allNumbers(), n)
		}
		s.addField(key)
	} else {
		t.addBytes(key, n)
	}
}

// Apart from its caller, this spares that the saving of its arguments.
//
//go:noinline
func (t *Task) addBytes(key []byte, n int64) {
	if t.combines {
		t.Add(string(key), n)
	} else if (t.sums != nil || t.startSums()) && addTerm(&t.sums.terms, key, n) {
		t.fail(t.sums.fold())
	}
}

func (t *Task) startSums() bool {
	var err error
	t.sums, err = newSums(t.memory, t.out, t.spellings)
	t.fail(err)
	return err == nil
}

// Count adds n to a counter of the job. Commas in its names become spaces, as Hadoop cannot take them.
func (t *Task) Count(group, name string, n int64) { t.counters[Counter{group, name}] += n }

// Status sets the text that Hadoop shows for the task. Outside a task it does nothing.
func (t *Task) Status(text string) { t.status(text) }

// Property returns a property of the job, like "mapreduce.job.reduces" or one given with -D, or "".
// In a pipe, it comes from the environment variable that Hadoop would set: mapreduce_job_reduces.
func (t *Task) Property(name string) string { return t.property(name) }

// Input returns the name of the file being read: its path, "-" for stdin, or in a map task of
// Hadoop the URI of the split's file.
func (t *Task) Input() string { return t.inputName(t.in.file) }

// fail notes the first failure. Once the context has ended, the cause of that is why the job's function failed.
func (t *Task) fail(err error) {
	if t.err == nil && err != nil {
		t.end(err)
		t.err = context.Cause(t.ctx)
	}
}

func (t *Task) flush() {
	if t.err == nil && len(t.lines) > 0 {
		_, err := t.out.Write(t.lines)
		t.fail(err)
	}
	t.lines = t.lines[:0]
}

func (t *Task) finish() {
	t.flush()
	if t.err == nil && t.sums != nil {
		t.fail(t.sums.write(t.out))
	}
}

// close frees all that the task holds.
func (t *Task) close() {
	t.end(nil)
	if t.sums != nil {
		t.sums.table.Close() // the garbage collector does not see its memory
	}
}
