package row

// JSON as a table. Its columns are the members of all objects, in order of first appearance, so the first line depends on
// the last row. The rows are therefore printed as JSON into a spool, and read twice: for their members, and to print them.
// A nested object gives a column for each of its paths. An array is one value. Most rows take the way of members.go, and
// only those whose paths are tangled are walked through.

import (
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/format/rawjson"
)

// A member is a name in the objects at one path, or the root.
type member struct {
	name   string
	spelt  string // the name in its quotes, as it was first seen
	parent *member
	below  map[string]*member
	// after is the member that followed it last, and first the one that its object began with. As a rule they spare the map.
	after, first *member

	listed bool // it has had a value that is no object with members
	filled bool // one of those was neither null nor {}
	column int  // from 1, or 0
	opened int  // the last row in which it was an object with members
}

// child returns the member of a name, which it adds if it is new.
func (m *member) child(name []byte) *member {
	child := m.below[string(name)]
	if child == nil {
		if m.below == nil {
			m.below = map[string]*member{}
		}
		child = &member{name: string(name), parent: m}
		m.below[child.name] = child
	}
	return child
}

// A cell is a value that is not itself an object with members.
type cell struct {
	*member
	Span
}

// A walker takes the objects of a page apart. Its members are its own.
type walker struct {
	markedLines
	root  member
	cells []cell
	row   int
	// repeats says that a row had two objects of one name.
	repeats bool
}

func newWalker() *walker { return &walker{markedLines: marking(`"\`)} }

// rows yields the cells of each line.
func (w *walker) rows(page []byte) iter.Seq[[]cell] {
	return func(yield func([]cell) bool) {
		w.load(page)
		for pos, more := 0, true; pos < len(page) && more; more = yield(w.cells) {
			w.cells, w.row = w.cells[:0], w.row+1
			pos = w.nextLine(w.object(&w.root, rawjson.TokenAt(page, pos)))
		}
	}
}

// object adds the cells of the object at pos, and returns the place after it.
func (w *walker) object(m *member, pos int) int {
	data, guess := w.data, &m.first
	for pos = rawjson.TokenAt(data, pos+1); data[pos] != '}'; pos = rawjson.TokenAt(data, pos) {
		child := *guess
		if child != nil && len(child.spelt) < len(data)-pos && string(data[pos:pos+len(child.spelt)]) == child.spelt {
			pos += len(child.spelt)
		} else {
			spelt := data[pos:w.stringEnd(pos)]
			if child = m.child(rawjson.Unquoted(spelt[1 : len(spelt)-1])); child.spelt == "" {
				child.spelt = string(spelt)
			}
			*guess, pos = child, pos+len(spelt)
		}
		guess = &child.after
		start := rawjson.TokenAt(data, pos)
		switch first := data[start]; {
		case first == '"':
			pos = w.stringEnd(start)
		case first == '{' && data[rawjson.TokenAt(data, start+1)] != '}':
			w.repeats, child.opened = w.repeats || child.opened == w.row, w.row
			pos = w.object(child, start)
			continue
		default:
			pos = rawjson.ValueEnd(data, start)
		}
		w.cells = append(w.cells, cell{child, Span{Start: start, End: pos}})
	}
	return pos + 1
}

func (w *walker) stringEnd(pos int) int {
	for pos = w.nextMark(pos + 1); w.data[pos] == '\\'; {
		pos = w.nextMark(pos + 2)
	}
	return pos + 1
}

// in returns the member at the same path in another tree.
func (m *member) in(root *member) *member {
	if m.parent == nil {
		return root
	}
	return m.parent.in(root).child([]byte(m.name))
}

func (m *member) path() []string {
	if m.parent == nil {
		return nil
	}
	return append(m.parent.path(), m.name)
}

func namesOf(columns []*member) []string {
	names := make([]string, len(columns))
	for i, m := range columns {
		names[i] = pathText(m.path())
	}
	return Distinct(names)
}

// appendNew appends the members of some lines that the walker sees listed, or filled, for the first time. Another goroutine
// may read their names and parents.
func (w *walker) appendNew(found []member, lines []byte) []member {
	for cells := range w.rows(lines) {
		for _, c := range cells {
			if fills := !c.filled && strings.IndexByte("nN{", lines[c.Start]) < 0; fills || !c.listed {
				c.listed, c.filled = true, fills
				found = append(found, member{name: c.name, parent: c.parent, filled: fills})
			}
		}
		if len(found) > 2*MaxMembers {
			break
		}
	}
	return found
}

// A memberSet gathers what walkers have found, in input order.
type memberSet struct {
	root    member
	columns []*member
}

func (s *memberSet) add(found []member, most int) error {
	for _, other := range found {
		m := other.in(&s.root)
		if !m.listed {
			s.columns = append(s.columns, m)
		}
		m.listed, m.filled = true, m.filled || other.filled
	}
	if len(s.columns) > most {
		return errTooManyMembers
	}
	return nil
}

// findColumns returns the members that are columns, given the names that are known to come first.
func findColumns(rows *spool, known []string) ([]*member, error) {
	var all memberSet
	err := eachPage(rows, func() func(int, []byte, *[]member) error {
		w := newWalker()
		return func(_ int, page []byte, found *[]member) error {
			*found = w.appendNew((*found)[:0], page)
			return nil
		}
	}, func(found *[]member) error { return all.add(*found, MaxMembers) })
	for i := 0; rows.size == 0 && i < len(known); i++ {
		err = all.add([]member{{name: known[i], parent: &all.root, filled: true}}, len(known))
	}
	// Where an object is null or empty in some rows, the columns of its paths are.
	return slices.DeleteFunc(all.columns, func(m *member) bool { return !m.filled && m.below != nil }), err
}

// tabulate is Write for a printer that makes JSON for a table.
func (p *Printer) tabulate(w io.Writer, top Top, body func(io.Writer) error) error {
	if p.misnamed != nil {
		return p.misnamed
	}
	rows := p.opts.newSpool()
	defer rows.file.Close()
	if err := body(rows); err != nil {
		return err
	}
	opts := *p.opts
	opts.Flatten = false
	if layout := p.pathsOf(rows); layout != nil {
		table := opts.NewPrinter(layout.Names)
		return table.Write(w, Top{Header: top.Header}, func(w io.Writer) error { return table.printPaths(w, rows, layout.Paths) })
	}
	columns, err := findColumns(rows, slices.DeleteFunc(slices.Clone(p.names), func(name string) bool { return name == Members }))
	if err != nil {
		return err
	}
	names := namesOf(columns)
	table := opts.NewPrinter(names)
	if len(names) == 0 && opts.To != ToParquet {
		return nil
	}
	return table.Write(w, Top{Header: top.Header}, func(w io.Writer) error {
		return eachPage(rows, func() func(int, []byte, *[]byte) error { return newTabulator(table, columns).print }, func(lines *[]byte) error {
			_, err := w.Write(*lines)
			return err
		})
	})
}

// A tabulator prints objects as rows, for one goroutine.
type tabulator struct {
	*Printer
	*walker
	values []Span // those of the current row, from 1
	text   []byte
}

func newTabulator(p *Printer, columns []*member) *tabulator {
	t := &tabulator{Printer: p, walker: newWalker(), values: make([]Span, 1+len(columns))}
	for i, m := range columns {
		m.in(&t.root).column = i + 1
	}
	return t
}

func (t *tabulator) print(_ int, page []byte, lines *[]byte) (err error) {
	dst := (*lines)[:0]
	for cells := range t.rows(page) {
		clear(t.values)
		for _, c := range cells {
			t.values[c.column] = c.Span
		}
		start := len(dst)
		for i, value := range t.values[1:] {
			text, kind := t.decode(value)
			if dst, err = t.Append(dst, i, text, kind); err != nil {
				return err
			}
		}
		dst = t.End(dst, start)
	}
	*lines = dst
	return nil
}

// decode returns the text and the type of a value, which is absent if the row lacks it.
func (t *tabulator) decode(at Span) ([]byte, batch.Type) {
	value := t.data[at.Start:at.End]
	if at.End == absent && t.opts.Fill != nil {
		t.text = append(t.text[:0], *t.opts.Fill...)
		return t.text, batch.String
	} else if at.End == absent {
		return nil, batch.Missing
	}
	switch kind := rawjson.TypeOf(value); {
	case kind == batch.Missing:
		return nil, kind
	case value[0] == '[' || value[0] == '{':
		t.text = rawjson.AppendCompact(t.text[:0], value)
		return t.text, kind
	case kind == batch.Literal:
		return value, kind
	case value[0] == '"':
		value = value[1 : len(value)-1]
		if !t.opts.Types.Tags && t.nextMark(at.Start+1) == at.End-1 { // it has no escape
			return value, kind
		}
	}
	if t.text = t.text[:0]; t.opts.Types.Tags {
		t.text = append(t.text, StringTag)
	}
	t.text = rawjson.AppendText(t.text, value)
	return t.text, batch.String
}
