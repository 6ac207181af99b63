// Package expr filters rows and computes columns: the steps --where, --let, --explode and --set.
//
// Parse checks the syntax with expr-lang's parser. Compile gives every part of an expression a type, and
// turns it into a node: a function that computes that part for many rows in one tight loop. A Machine then
// takes its input a window of 256 rows at a time. Each node has a vector with one place for each row of the
// window, and is asked for a selection: the ascending list of the rows that still matter. A --where shortens
// the selection, and so do "and", "or", "? :" and "??" for their later operands. A field is therefore cut
// and parsed only for the rows that need it, and since a node remembers the rows it has done, only once.
//
// Vectors are reused from one window to the next, so nothing is allocated for a row. A number is a
// decimal.Small, or a link to an exact fraction where it outgrows that. A node that cannot compute a row
// marks it bad and carries on; bad rows leave the selection after each step, and are reported in order.
package expr

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/problem"
)

// A StepKind says what a step does.
type StepKind int

// The kinds of step.
const (
	Where     StepKind = iota // keeps the rows for which a test is true
	Let                       // computes a column
	Explode                   // makes a row for each item of a list
	Set                       // names a constant
	Unpivot                   // makes a row for each of a list of columns
	Bucket                    // computes a number, as the one column, which has no name
	Prefilter                 // is Where, but keeps the rows that would be bad
)

// String returns the option that gives such a step.
func (k StepKind) String() string {
	return [...]string{"--where", "--let", "--explode", "--set", "--unpivot", "--expr", "--where"}[k]
}

// A Step is one option of the command line, with its value as it was typed.
type Step struct {
	Kind StepKind
	Text string
}

// A Script is a list of steps whose syntax is right.
type Script struct {
	steps []*source
}

// Parse checks as much of the steps as needs no input. Its errors blame the command line.
func Parse(steps []Step) (*Script, error) {
	script := &Script{}
	for _, step := range steps {
		src := &source{kind: step.Kind, text: step.Text}
		if step.Kind == Let || step.Kind == Explode || step.Kind == Set {
			if err := src.cutName(); err != nil {
				return nil, err
			}
		}
		if step.Kind != Set && step.Kind != Unpivot {
			if err := src.parse(); err != nil {
				return nil, err
			}
		}
		script.steps = append(script.steps, src)
	}
	return script, nil
}

// cutName splits NAME=EXPR.
func (s *source) cutName() error {
	name, text, found := strings.Cut(s.text, "=")
	name = strings.TrimSpace(name)
	isComparison := s.kind != Set && (strings.HasPrefix(text, "=") || strings.TrimRight(name, "<>!") != name)
	if !found || name == "" || isComparison {
		return problem.Hint(problem.Usagef("%s %s gives no name", s.kind, problem.Quote(s.text)), "write %s 'NAME=...'", s.kind)
	}
	s.name, s.text = name, text
	return nil
}

// Names returns the names that --let and --explode give to columns, once each.
func (s *Script) Names() []string {
	var names []string
	for _, step := range s.steps {
		if (step.kind == Let || step.kind == Explode) && step.path == nil && !slices.Contains(names, step.name) {
			names = append(names, step.name)
		}
		if step.kind == Unpivot {
			names = append(slices.DeleteFunc(names, func(name string) bool { return slices.Contains(UnpivotNames, name) }), UnpivotNames...)
		}
	}
	return names
}

// Reach adds a last step that computes a path of JSON under the given name, if the path leads into a column that the
// steps define, as line.sku does after --explode line=lines.
func (s *Script) Reach(name string, path []string) error {
	if len(path) < 2 || !slices.Contains(s.Names(), path[0]) || slices.ContainsFunc(s.steps, func(step *source) bool { return step.name == name }) {
		return nil
	}
	src := &source{kind: Let, name: name, path: path, text: fmt.Sprintf("field(%q)", path[0])}
	for _, part := range path[1:] {
		if index, err := strconv.ParseUint(part, 10, 31); err == nil {
			src.text += fmt.Sprintf("[%d]", index)
		} else {
			src.text += fmt.Sprintf("[%q]", part)
		}
	}
	s.steps = append(s.steps, src)
	return src.parse()
}

// Options describe the input that a Script is compiled for. A field is a column's place in Names or, for
// what is not among those, any number that the caller chooses. The Input is asked for it by that number.
type Options struct {
	// Named returns the field with a name, or with JSON at a path such as user.tags.0.
	Named func(name string) (field int, err error)
	// Numbered returns field n, counted from 1 or, if negative, from the end. 0 is the row as it came.
	Numbered func(n int) (field int, err error)

	Names   []string // of the input's columns, if they have any
	Width   int      // of its first row, if they have none
	JSON    bool     // fields have types, and one that a row lacks is missing rather than a fault
	Missing []string // the texts, beside the empty one, that stand for no value
	Point   byte     // the decimal point of fields and results; 0 for '.'

	// HoldsJSON is set if fields have types though the input is no JSON. It says which may be a test or a list, or have paths.
	HoldsJSON func(field int) bool

	// Fields and Numbers give bare names to some fields and constants. A column that they hide is field("name").
	Fields, Numbers map[string]int

	// Measures are functions from a text to a number, beside the usual ones or in their place. A text has
	// 8 bytes of capacity to spare. decimal.None makes the row bad.
	Measures map[string]func(text []byte) decimal.Small
}

// A Column is a name that the steps define.
type Column struct {
	Name     string
	Replaces int      // the input's column, from 0, whose place it takes; or -1
	Constant bool     // it comes from --set, and is printed only where it is asked for
	Gathered bool     // an Unpivot has turned it into rows; it too is printed only where it is asked for
	Path     []string // if it comes from Reach; it too is printed only where it is asked for
}

// Results say what the steps' columns may hold besides numbers and truths.
type Results struct {
	Texts bool // which may have a TAB or a line end
	JSON  bool // lists and objects, which later steps take for more than their text
}

// A Program is a Script compiled for one input. All workers may share it.
type Program struct {
	script   *Script
	opts     Options
	columns  []Column
	results  Results
	gathered []int
	fields   map[reference]int // the answers of Named and Numbered
	read     map[int]bool
	sieves   []sieve
	turn     sync.Mutex // held by the worker whose row has large results
}

// Compile checks the names and types in the steps. It asks opts for every field that they read
// before it returns, and never after. Its errors blame the command line, or are those of opts.
func (s *Script) Compile(opts Options) (*Program, error) {
	if opts.Point == 0 {
		opts.Point = '.'
	}
	p := &Program{script: s, opts: opts, fields: map[reference]int{}}
	c := compile(p)
	if c.err != nil {
		return nil, c.err
	}
	p.read, p.sieves = c.read, c.sieves
	p.gathered = c.gathered
	for _, defined := range c.columns {
		p.columns = append(p.columns, defined.Column)
		if st := defined.stored; !defined.Constant {
			p.results.Texts = p.results.Texts || st.number == nil && !st.isTest
			p.results.JSON = p.results.JSON || st.maybeJSON
		}
	}
	return p, nil
}

// Columns returns what the steps define, in the order in which the names first appear.
// These names hide the input's.
func (p *Program) Columns() []Column { return p.columns }

// Reads reports whether the steps may ask their Input for a field.
func (p *Program) Reads(field int) bool { return p.read[field] }

// Point returns the decimal point of the fields.
func (p *Program) Point() byte { return p.opts.Point }

// Results returns what the columns may hold.
func (p *Program) Results() Results { return p.results }

// NewMachine returns a Machine for one worker.
func (p *Program) NewMachine() *Machine {
	m := compile(p).machine // nodes own their vectors, so each worker builds its own
	m.result.Rows, m.result.rooms = make([]uint32, windowSize), make([]resultRoom, len(m.result.columns))
	return m
}
