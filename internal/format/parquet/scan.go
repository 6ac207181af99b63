package parquet

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/millrace/millrace/internal/datatype"
)

// A Scan cuts a file into tasks. They are as large as they may be, since those that share a page wait for each other.
type Scan struct {
	File *File
	// TaskSize is about the most bytes of values that a task may have.
	TaskSize int
	// PrintSize, if set, is about the most text that should be made of one. Reader.NotePrinted tells how much is.
	PrintSize int
	// Picks returns the columns of the batches. It is asked again for each row group.
	Picks func() []Pick
	// Keep, if set, is asked whether a row group may have rows that matter.
	Keep func(*Group) bool

	next    int   // row group
	before  int64 // rows in the file before it
	group   *Group
	from    int64
	printed atomic.Int64 // the bytes of late for each ratedRows, or 0 if that is not yet known
}

const ratedRows = 1 << 10

// A Pick is where a column of a batch comes from. The zero value is missing in every row, and costs nothing.
type Pick struct {
	node *node
	path []string // into the node's JSON, by the places in lists and the keys of maps
	text string   // of every row, if there is no node
}

// Constant returns a pick that has the same text in every row.
func Constant(text string) Pick { return Pick{text: text} }

// Pick returns a column of the file, or the value at a path into it, and the type of that. If no row can have the path, the type is nil.
func (f *File) Pick(column int, path ...string) (Pick, *datatype.Type) {
	n := f.schema.columns[column]
	for len(path) > 0 && n.Type.Kind == datatype.Struct { // only the leaves of that member are read
		member, used := memberAt(n.Type.Fields, path)
		if member < 0 {
			return Pick{}, nil
		}
		n, path = n.children[member], path[used:]
	}
	t, steps := &n.Type, []string(nil)
	for len(path) > 0 {
		field, used := len(t.Fields)-1, 1
		switch _, err := strconv.ParseUint(path[0], 10, 31); {
		case t.Kind == datatype.Struct:
			field, used = memberAt(t.Fields, path)
		case t.Kind == datatype.JSON:
			return Pick{node: n, path: append(steps, path...)}, t
		case t.Kind == datatype.List && err != nil:
			field = -1
		}
		if field < 0 {
			return Pick{}, nil
		}
		t, steps, path = &t.Fields[field].Type, append(steps, strings.Join(path[:used], ".")), path[used:]
	}
	return Pick{node: n, path: steps}, t
}

// memberAt returns the member that a path starts with, or -1, and how many of its parts make up that name.
func memberAt(members []datatype.Field, path []string) (member, used int) {
	for used = 1; used <= len(path); used++ {
		name := strings.Join(path[:used], ".")
		if member = slices.IndexFunc(members, func(f datatype.Field) bool { return f.Name == name }); member >= 0 {
			return member, used
		}
	}
	return -1, 0
}

// A Task is some rows of a row group. It may be read any number of times, until it is released.
type Task struct {
	group    *Group
	from, to int64
}

// Rows returns how many rows of the file come before the task, and how many it has.
func (t *Task) Rows() (before int64, count int) { return t.group.before + t.from, int(t.to - t.from) }

// Release frees the pages that no other task needs.
func (t *Task) Release() {
	for _, chunks := range t.group.chunks {
		for _, c := range chunks {
			c.release(t.from, t.to)
		}
	}
}

// A Group is a row group.
type Group struct {
	file         *File
	meta         []chunkEntry
	scan         *Scan
	before, rows int64
	size         float64 // of the values that are picked
	picks        []Pick
	chunks       [][]*chunk // for each pick, those of its leaves
}

// Next returns the next task, or false after the last. It reads no page.
func (s *Scan) Next() (Task, bool, error) {
	for s.group == nil || s.from == s.group.rows {
		if s.group = nil; s.next == len(s.File.footer.groups) {
			return Task{}, false, nil
		}
		if err := guard(s.nextGroup); err != nil {
			return Task{}, false, s.File.blame(err)
		}
	}
	t := Task{s.group, s.from, s.from + s.step()}
	s.from = t.to
	return t, true, nil
}

// step returns how many rows the next task has: an equal share of those that are left in the row group.
func (s *Scan) step() int64 {
	left, perRow := s.group.rows-s.from, s.group.size/float64(s.group.rows)
	tasks := float64(left) * perRow / float64(s.TaskSize)
	if s.PrintSize > 0 {
		text := cmp.Or(float64(s.printed.Load())/ratedRows, 2*perRow)
		tasks = max(tasks, float64(left)*text/float64(s.PrintSize))
	}
	step := (left-1)/(int64(min(tasks, float64(left-1)))+1) + 1
	if step > 4*batchRows { // whole batches start at whole bytes of indices
		step += -step & (batchRows - 1)
	}
	return min(step, left)
}

// NotePrinted tells the scan how much text was made of the task's rows so far.
func (r *Reader) NotePrinted(size int) {
	if rows, printed := r.to-r.task.from, &r.task.group.scan.printed; rows > 0 {
		printed.Store(max(int64(size)*ratedRows/rows, printed.Load()/2) + 1)
	}
}

// textSize is a guess at the text of a value that is stored in a few bits.
const textSize = 8

func (s *Scan) nextGroup() error {
	f, entry := s.File, s.File.footer.groups[s.next]
	g := &Group{file: f, scan: s, before: s.before, rows: entry.rows}
	s.next, s.before = s.next+1, s.before+g.rows
	d := newDecoder(entry.encoded)
	if g.meta = d.chunkEntries(len(f.schema.leaves)); d.err != nil {
		return damaged("its footer does not describe row group %d", s.next)
	}
	for i, l := range f.schema.leaves { // wanted or not, since a count of rows reads nothing else
		if meta := &g.meta[i]; meta.described && (meta.entries < g.rows || l.rep == 0 && meta.entries != g.rows) {
			return l.blame(damaged("it claims %d values in %d rows", meta.entries, g.rows))
		}
	}
	if g.rows == 0 || len(f.schema.leaves) == 0 || s.Keep != nil && !s.Keep(g) {
		return nil
	}
	g.size, g.picks = float64(g.rows), s.Picks()
	g.chunks = make([][]*chunk, len(g.picks))
	for i, pick := range g.picks {
		if pick.node == nil {
			continue
		}
		for at := pick.node.from; at < pick.node.to; at++ {
			c, err := f.newChunk(f.schema.leaves[at], &g.meta[at], g.rows)
			if err != nil {
				return f.schema.leaves[at].blame(err)
			}
			g.chunks[i], g.size = append(g.chunks[i], c), g.size+max(float64(c.meta.size), textSize*float64(c.meta.entries))
		}
	}
	s.group, s.from = g, 0
	return nil
}
