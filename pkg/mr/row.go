package mr

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/format/rawjson"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/problem"
)

// A Row is one row of the input, cut into fields as [Job.Format] says. It and all the bytes that it gives are
// valid only until MapRow returns, and must not be changed. None of its methods allocates for each row.
type Row struct {
	task     *Task
	in       *cursor
	columns  *row.Columns // for which these hold:
	numbers  map[string]int
	known    []namedField        // the first of those
	paths    map[string][]string // for JSON
	picked   []string            // the paths that are its fields
	unquoted []byte

	// The fields, at hand for those that start with no quote: see row.Batch.Bounds.
	data         []byte
	before, ends []uint32
}

// A namedField is a name that the job has asked for, and its number.
type namedField struct {
	name   string
	number int
}

// mostKnown is how many names it is quicker to pass over than to look up.
const mostKnown = 16

// newRow has the reader of JSON pick out the job's columns as it checks each line, which spares a search for each.
func newRow(t *Task, in *cursor, columns []string) *Row {
	r := &Row{task: t, in: in, paths: map[string][]string{}}
	for _, name := range columns {
		path := row.SplitPath(name)
		if in.table.Syntax == row.JSON && !slices.ContainsFunc(in.reader.Paths, func(other []string) bool { return slices.Equal(other, path) }) {
			r.picked, in.reader.Paths = append(r.picked, name), append(in.reader.Paths, path)
		}
	}
	return r
}

// load moves to the row at the cursor.
func (r *Row) load() {
	r.data, r.unquoted = r.in.batch.Data, r.unquoted[:0]
	r.before, r.ends = r.in.batch.Bounds(r.in.at)
}

// Bytes returns the row as it came, without its line end.
func (r *Row) Bytes() []byte { return clip(r.in.batch, r.in.batch.Row(r.in.at)) }

// Len returns the number of fields.
func (r *Row) Len() int { return r.in.batch.Width(r.in.at) - len(r.picked) }

// Field returns the text of field n, counted from 1 as in the tools, with any quotes taken off. If the row has no such
// field, and no --fill is given, it returns nothing, and the task fails when MapRow returns.
func (r *Row) Field(n int) []byte { return r.atHand(n, (*Row).decoded) }

// atHand takes the other way as an argument, since the compiler would not inline Field with a plain call in it.
func (r *Row) atHand(n int, otherwise func(*Row, int) []byte) []byte {
	if i := uint(n - 1); i < uint(len(r.ends)) && r.data[r.before[i]+1] != '"' {
		return r.data[r.before[i]+1 : r.ends[i] : r.ends[i]]
	}
	return otherwise(r, n)
}

func (r *Row) decoded(n int) []byte {
	b, at := r.in.batch, r.in.at
	if n < 1 || n > r.Len() && (r.in.table.Fill == nil || r.in.table.Syntax == row.JSON) {
		r.lacks(n)
		return nil
	}
	return clip(b, b.Field(at, n-1))
}

// Named is [Row.Field] for the column of that name in the header, or in --names. In JSON the name is a path, like user.id.
// A string comes without its quotes, null and a member that is absent as nothing, and any other value as it is written.
func (r *Row) Named(name string) []byte {
	if r.in.reader.Columns == r.columns {
		for i := range r.known { // as a rule the name is a constant, and so the very string that it was before
			if known := &r.known[i]; len(known.name) == len(name) && unsafe.StringData(known.name) == unsafe.StringData(name) {
				return r.Field(known.number)
			}
		}
	}
	return r.lookUp(name)
}

func (r *Row) lookUp(name string) []byte {
	if r.in.table.Syntax == row.JSON {
		return r.member(name)
	}
	if columns := r.in.reader.Columns; columns != r.columns {
		r.columns, r.known, r.numbers = columns, r.known[:0], map[string]int{}
	}
	number, known := r.numbers[name]
	if !known {
		i, err := r.columns.Index(name)
		if err != nil {
			r.task.fail(err)
			return nil
		}
		if number, r.numbers[name] = i+1, i+1; len(r.known) < mostKnown {
			r.known = append(r.known, namedField{name, number})
		}
	}
	return r.Field(number)
}

func (r *Row) member(name string) []byte {
	if field, b := slices.Index(r.picked, name), r.in.batch; field >= 0 {
		if !b.Has(r.in.at, field) || b.Type(r.in.at, field) == batch.Missing {
			return nil
		}
		return clip(b, b.Field(r.in.at, field))
	}
	if r.paths[name] == nil {
		r.paths[name] = row.SplitPath(name)
	}
	value := rawjson.Seek(bytes.TrimSpace(r.Bytes()), r.paths[name])
	switch {
	case value == nil || string(value) == "null" || string(value) == "NaN":
		return nil
	case value[0] != '"':
		return slices.Clip(value)
	case bytes.IndexByte(value, '\\') < 0:
		return slices.Clip(value[1 : len(value)-1])
	}
	start := len(r.unquoted)
	var whole bool
	if r.unquoted, whole = rawjson.AppendUnquoted(r.unquoted, value[1:len(value)-1]); !whole {
		r.task.fail(r.in.blame(fmt.Errorf("%s holds half of a surrogate pair, which stands for no character", name)))
	}
	return slices.Clip(r.unquoted[start:])
}

func (r *Row) lacks(n int) {
	if r.in.table.Syntax == row.JSON {
		r.task.fail(problem.Hint(r.in.blame(errors.New("the fields of JSON have names, not numbers")), "Row.Named takes a path, like user.id"))
		return
	}
	err := r.in.blame(fmt.Errorf("no field %d in %s", n, problem.Quote(r.Bytes())))
	if cause := r.in.reader.WhyAbsent(r.in.at); cause != "" {
		err = problem.Hint(err, "%s", cause)
	}
	r.task.fail(problem.Hint(err, "--fill TEXT reads a field that a row lacks as TEXT"))
}

// clip keeps a job's append from writing over the next field.
func clip(b *row.Batch, s row.Span) []byte { return b.Data[s.Start:s.End:s.End] }
