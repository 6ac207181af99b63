package mr_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/millrace/millrace/pkg/mr"
)

func run(job mr.Job, step mr.Step, input string) (string, error) {
	var out strings.Builder
	_, err := job.Run(step, strings.NewReader(input), &out, mr.Env{Input: "in"})
	return out.String(), err
}

// Groups cross the ends of blocks, and the job reads all, some or none of each.
func TestGroupsAreWholeHoweverMuchIsRead(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var input, want strings.Builder
	for _, key := range rng.Perm(300) {
		size := 1 + rng.IntN(1<<rng.IntN(14))
		for value := range size {
			fmt.Fprintf(&input, "%d\t%d\n", key, value)
		}
		read := min(size, key*key)
		fmt.Fprintf(&want, "%d\t%d\n", key, read*(read-1)/2)
	}
	got, err := run(mr.Job{Reduce: func(t *mr.Task, g *mr.Group) error {
		key, _ := strconv.Atoi(g.Key())
		sum := 0
		for range key * key {
			value := -1
			for text := range g.Values() { // each loop takes up where the last one stopped
				value, _ = strconv.Atoi(text)
				break
			}
			if value < 0 {
				break
			}
			sum += value
		}
		t.Emit(g.Key(), strconv.Itoa(sum))
		return nil
	}}, mr.Reduce, input.String())
	if err != nil || got != want.String() {
		t.Errorf("got %v and\n%s\nwant\n%s", err, got, &want)
	}
}

func TestSteps(t *testing.T) {
	rows := func(t *mr.Task, g *mr.Group) error {
		for row := range g.Rows() {
			t.Emit(g.Key(), fmt.Sprintf("%q", row))
		}
		return nil
	}
	forge := func(t *mr.Task, _ string) error {
		t.Emit("a\tb", "c\nd\r")
		t.Add("e\nf", math.MaxInt64)
		return nil
	}
	echo := func(t *mr.Task, line string) error {
		t.EmitLine(strings.ReplaceAll(line, "|", "\r\n"))
		return nil
	}
	farewell := func(t *mr.Task, step mr.Step) error {
		t.Emit(string(step))
		return nil
	}
	for name, c := range map[string]struct {
		job                mr.Job
		step               mr.Step
		input, want, fault string
	}{
		"line ends and a byte order mark": {mr.Job{Map: splitWords}, mr.Map, "\ufeffa\r\nb\rc", "a\t1\nb\t1\nc\t1\n", ""},
		"a key with and without a TAB":    {mr.Job{Reduce: rows}, mr.Reduce, "k\n\nk\t\nk\ta\tb\n", "k\t[\"\"]\nk\t[\"\"]\nk\t[\"a\" \"b\"]\n", ""},
		"an empty key":                    {mr.Job{Reduce: addUp}, mr.Reduce, "\t1\n\t2\na\t3\n", "\t3\na\t3\n", ""},
		"no input":                        {mr.Job{Reduce: addUp}, mr.Reduce, "", "", ""},
		"escapes, and sums past int64":    {mr.Job{Map: forge}, mr.Map, "\n\n", strings.Repeat("a\\tb\tc\\nd\\r\n", 2) + "e\\nf\t18446744073709551614\n", ""},
		"a line keeps only its TABs":      {mr.Job{Map: echo}, mr.Map, "a\t\tb|c\t\n\n", "a\t\tb\\r\\nc\t\n\n", ""},
		"Finish, even with no input":      {mr.Job{Reduce: addUp, Finish: farewell}, mr.Reduce, "", "reduce\n", ""},
		"a failure in Finish":             {mr.Job{Map: echo, Finish: func(*mr.Task, mr.Step) error { return errBroken }}, mr.Map, "", "", "broken"},
		"a combiner takes any order":      {mr.Job{Combine: addUp}, mr.Combine, "a\t1\nb\t1\na\t1\n", "a\t1\nb\t1\na\t1\n", ""},
		"a reducer does not":              {mr.Job{Reduce: addUp}, mr.Reduce, "a\t1\nb\t1\na\t1\n", "", `in:3: key "a" comes back`},
		"an error names its line":         {mr.Job{Reduce: addUp}, mr.Reduce, "a\t1\n\na\tx\nb\t1\n", "", `in:3: strconv.Atoi: parsing "x"`},
		"a step that the job lacks":       {mr.Job{Map: splitWords}, mr.Reduce, "", "", `the job has no step "reduce"`},
	} {
		got, err := run(c.job, c.step, c.input)
		if got != c.want || (err == nil) != (c.fault == "") || err != nil && !strings.HasPrefix(err.Error(), c.fault) {
			t.Errorf("%s: got %q, %v; want %q, %s", name, got, err, c.want, c.fault)
		}
	}
}

var errBroken = errors.New("broken")

func TestAGroupThatIsCutOffIsNotPrinted(t *testing.T) {
	var out strings.Builder
	in := io.MultiReader(strings.NewReader(strings.Repeat("a\t1\n", 100_000)), iotest.ErrReader(errBroken))
	if _, err := (mr.Job{Reduce: addUp}).Run(mr.Reduce, in, &out, mr.Env{}); !errors.Is(err, errBroken) || out.Len() > 0 {
		t.Errorf("got %q, %v", &out, err)
	}
}

func TestAFailedWriteEndsTheTask(t *testing.T) {
	_, out := io.Pipe()
	_ = out.Close()
	lines := 0
	job := mr.Job{Map: func(t *mr.Task, line string) error {
		lines++
		t.Emit(line)
		return nil
	}}
	_, err := job.Run(mr.Map, strings.NewReader(strings.Repeat("word\n", 1e6)), out, mr.Env{})
	if !errors.Is(err, io.ErrClosedPipe) || lines == 1e6 {
		t.Errorf("got %v after %d lines", err, lines)
	}
}

func TestNoAllocationForARecord(t *testing.T) {
	const records = 50_000
	var input strings.Builder
	for i := range records {
		fmt.Fprintf(&input, "%06d\t1\t2\n", i/2)
	}
	job := mr.Job{
		Map: func(t *mr.Task, line string) error {
			t.Emit(line, "1")
			t.Add(line[:2], 1)
			t.Count("test", "lines", 1)
			return nil
		},
		Reduce: func(t *mr.Task, g *mr.Group) error {
			for row := range g.Rows() {
				t.Emit(g.Key(), row...)
			}
			return nil
		},
	}
	for _, step := range []mr.Step{mr.Map, mr.Reduce} {
		allocations := testing.AllocsPerRun(1, func() {
			if _, err := job.Run(step, strings.NewReader(input.String()), io.Discard, mr.Env{}); err != nil {
				t.Fatal(err)
			}
		})
		if allocations > records/100 {
			t.Errorf("%s: %v allocations for %d records", step, allocations, records)
		}
	}
}
