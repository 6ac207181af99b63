package mr

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/engine/agg"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/problem"
)

// A Group is the adjacent lines that have one key, which is their first field, or the first [Job.KeyFields].
//
// Its lines are read as they are asked for, so a group of any size takes no memory, and can be gone
// through only once. A second loop goes on where the first one stopped; what is not read is skipped.
// A Group is valid only until the function that it was given to returns.
type Group struct {
	task  *Task
	width int    // of the key
	text  string // the key's fields, with the TABs between them
	key   []string
	start string // text and the TAB after it, unless the first line has none

	state    lineState // of the task's current line
	last     place     // of the last line that the job has seen
	lastLine string
	fields   []string
}

type lineState int

const (
	used   lineState = iota // the job has seen it
	unseen                  // it is of this group or starts the next
	ended                   // there is none
)

// Key returns the first field of the group's lines.
func (g *Group) Key() string { return g.key[0] }

// Keys returns all the fields of the key. The next group overwrites the slice.
func (g *Group) Keys() []string { return g.key }

// Values yields, for each line, all that follows the key and its TAB. For several fields, use [Group.Rows].
func (g *Group) Values() iter.Seq[string] {
	return func(yield func(string) bool) {
		for g.take() {
			if !yield(g.lastLine[min(len(g.text)+1, len(g.lastLine)):]) {
				return
			}
		}
	}
}

// Rows yields, for each line, the fields after the key: at least one. The next row overwrites the slice.
//
// This is how secondary keys arrive. Emit(key, secondary, value) and sort by both fields, and each
// row is {secondary, value}, in that order.
func (g *Group) Rows() iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for g.take() {
			if !yield(g.cutValue()) {
				return
			}
		}
	}
}

func (g *Group) cutValue() []string {
	g.fields = g.appendFields(g.fields[:0], g.width, max(g.task.in.batch.Width(g.task.in.at), g.width+1))
	return g.fields
}

// appendFields appends some fields of the current line. Those that it lacks are empty.
func (g *Group) appendFields(fields []string, from, to int) []string {
	in := &g.task.in
	for i := from; i < to; i++ {
		fields = append(fields, in.string(in.batch.Raw(in.at, i)))
	}
	return fields
}

// lineKey returns the key of the current line.
func (g *Group) lineKey() string {
	in := &g.task.in
	return in.string(row.Span{Start: in.batch.Row(in.at).Start, End: in.batch.Raw(in.at, g.width-1).End})
}

// take moves to the group's next line, if it has one.
func (g *Group) take() bool {
	if t, in := g.task, &g.task.in; g.state == used && g.start != "" && in.text != "" && in.at+1 < in.batch.Len() && t.err == nil && !t.ended.Load() {
		if row := in.batch.Row(in.at + 1); strings.HasPrefix(in.text[row.Start:row.End], g.start) {
			in.at, in.number = in.at+1, in.number+1
			g.last, g.lastLine = in.place, in.text[row.Start:row.End]
			return true
		}
	}
	if !g.peek() || g.lineKey() != g.text {
		return false
	}
	g.state, g.last, g.lastLine = used, g.task.in.place, g.task.in.line()
	return true
}

// peek reports whether there is an unseen line. Like reducer, it skips empty ones.
func (g *Group) peek() bool {
	for g.state == used {
		if !g.task.next() {
			g.state = ended
		} else if g.task.in.line() != "" {
			g.state = unseen
		}
	}
	return g.state == unseen
}

// eachGroup calls f for each group. With checked, a key that comes back is an error.
func (t *Task) eachGroup(f func(*Task, *Group) error, keyFields int, checked bool) {
	history := agg.NewHistory(t.memory/2, spill.Options{})
	defer history.Close()
	check := keyCheck{history: history}
	g := &Group{task: t, width: keyFields}
	t.group, t.in.reader.Most = g, row.MaxFields
	for t.err == nil && g.peek() {
		g.text, g.key = g.lineKey(), g.appendFields(g.key[:0], 0, g.width)
		g.last, g.lastLine = t.in.place, t.in.line()
		if g.start = ""; len(g.lastLine) > len(g.text) {
			g.start = g.lastLine[:len(g.text)+1]
		}
		if checked {
			if err := check.add(g.text); err != nil {
				t.fail(t.in.blame(err))
				return
			}
		}
		if err := f(t, g); err != nil {
			t.fail(g.last.blame(err))
		}
		for t.err == nil && g.peek() && g.lineKey() == g.text {
			g.state = used // skip what the job has not read
		}
	}
	if t.err == nil {
		key, found, err := history.Finish()
		if t.fail(err); found {
			t.fail(comeback(key))
		}
	}
}

// A keyCheck gives a History the keys of groups, one at a time.
type keyCheck struct {
	history   *agg.History
	last      []byte // nil before the first key
	ascending agg.Keys
	unsorted  bool
}

func (c *keyCheck) add(key string) error {
	const page = 64 << 10
	c.unsorted = c.unsorted || c.last != nil && key <= string(c.last)
	if c.unsorted && len(c.ascending) > 0 || len(c.ascending) >= page {
		if _, err := c.history.Add(c.ascending, true); err != nil {
			return err
		}
		c.ascending = c.ascending[:0]
	}
	c.last = append(slices.Grow(c.last[:0], 1), key...)
	if !c.unsorted {
		c.ascending = c.ascending.Append(c.last)
		return nil
	}
	keys := slices.Grow(c.ascending.Append(c.last), input.Slack)
	c.ascending = keys[:0]
	at, err := c.history.Add(keys, false)
	if at >= 0 {
		return comeback(c.last)
	}
	return err
}

func comeback(key []byte) error {
	err := fmt.Errorf("key %s comes back after other keys; the input is not grouped", problem.Quote(key))
	return problem.Hint(err, "put shuffle or LC_ALL=C sort before this step")
}
