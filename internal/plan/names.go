package plan

// Naming a column is enough: a command that uses a name which nothing else in it defines, and no column's number, reads
// its names from the input.

import (
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/engine/agg"
	"github.com/millrace/millrace/internal/expr"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/key"
)

// Mentions are the columns of its input that a command speaks of.
type Mentions struct {
	Names    []string
	Numbered bool // one is given by its number
	Unnamed  bool // others matter too: a key by default, or all that pass on
}

// A Mentioner is a node that speaks of columns, other than a step.
type Mentioner interface{ Mention(*Mentions) }

// Word adds a column that is given by its name or its number.
func (m *Mentions) Word(word string) {
	switch {
	case word == "":
	case row.IsDigits(word):
		m.Numbered = true
	case !slices.Contains(m.Names, word):
		m.Names = append(m.Names, word)
	}
}

// Items adds the columns of a list, but for those that are defined.
func (m *Mentions) Items(items []row.Item, defined ...string) {
	for _, it := range items {
		isDefined := func(name string) bool {
			return strings.EqualFold(strings.TrimSpace(it.Text), name) || strings.HasPrefix(it.Text, name+".")
		}
		if it.Kind == row.Fields {
			m.Word(it.Digits)
		}
		if m.Unnamed = m.Unnamed || it.Kind == row.Fields || it.Kind == row.All || it.Drop; it.Kind == row.Name && !slices.ContainsFunc(defined, isDefined) {
			m.Word(it.Text)
		}
	}
}

// Key adds the columns of a key.
func (m *Mentions) Key(spec key.Spec) {
	m.Unnamed = m.Unnamed || slices.ContainsFunc(spec.Keys, func(k key.Key) bool { return k.Implied })
	for _, word := range spec.Words() {
		m.Word(word)
	}
}

// Script adds the columns that expressions read. The given names are none.
func (m *Mentions) Script(script *expr.Script, given ...string) {
	fields := map[string]int{}
	for _, name := range given {
		fields[name] = 0
	}
	// Paths are the freest kind of name. An error is left for the binding, which knows the columns.
	_, _ = script.Compile(expr.Options{
		JSON: true, Fields: fields,
		Named: func(name string) (int, error) {
			m.Items([]row.Item{{Kind: row.Name, Text: strings.Join(row.SplitPath(name), ".")}})
			return len(m.Names), nil
		},
		Numbered: func(n int) (int, error) {
			m.Numbered, m.Unnamed = m.Numbered || n != 0, true
			return 0, nil
		},
	})
}

// NameColumns tells the scans of a tool's plan which names it uses, and has them read a header if it needs one.
func NameColumns(p Plan) error {
	scan, write := p.Ends()
	var steps []Step
	var m Mentions
	for _, node := range p {
		if step, ok := node.(Step); ok {
			steps = append(steps, step)
		}
	}
	recipe, err := NewRecipe(&scan.Rows, steps)
	if err != nil || recipe.Tokens != nil {
		return err
	}
	recipe.mention(&m)
	picks := recipe.Lists != nil
	for _, node := range p {
		switch node := node.(type) {
		case *Join:
			return node.nameColumns(scan)
		case *Distinct:
			m.Items(node.Key, recipe.Defined()...)
		case Mentioner:
			if recipe.Lists == nil { // after a Project, names are those of its columns
				node.Mention(&m)
				picks = picksColumns(node)
			}
		}
	}
	if recipe.Lists == nil && !scan.Rows.Named() && !m.Numbered && !slices.ContainsFunc(p, makesColumns) {
		for _, field := range write.Types {
			if !row.IsDigits(field.Name) {
				m.Items([]row.Item{{Kind: row.Name, Text: field.Name}}, recipe.Defined()...)
			}
		}
	}
	scan.Rows.PicksOnly = picks && !m.Numbered && !m.Unnamed
	return scan.uses(m.Names, m)
}

// makesColumns reports whether a node that is no step may print a column under a name that its input lacks.
func makesColumns(node Node) bool {
	switch node := node.(type) {
	case *Aggregate, *Window, *Describe:
		return true
	case *Sort:
		return node.Select != nil
	}
	return false
}

// picksColumns reports whether a node prints no column but those that it mentions.
func picksColumns(node Mentioner) bool {
	switch node := node.(type) {
	case *Aggregate:
		return !node.Partial
	case *Sort:
		return node.Select != nil
	}
	return false
}

func (r *Recipe) mention(m *Mentions) {
	if r.script != nil {
		m.Script(r.script)
	}
	for _, l := range r.Lists {
		m.Items(l.Items, r.Defined()...)
	}
}

// uses gives a scan the names that it must have, of all that the command mentions.
func (s *Scan) uses(names []string, all Mentions) error {
	rows := &s.Rows
	rows.Uses = names
	if len(all.Names) == 0 || rows.Named() || rows.Syntax == row.JSON || rows.Syntax == row.Log {
		return nil
	}
	if !all.Numbered && (!rows.Input.InTask || !s.IsPiped()) { // a task's stdin does not start where a file does
		rows.Input.Header = true
	} else if len(names) > 0 {
		_, err := row.Named(nil).Index(names[0])
		return err
	}
	return nil
}

// nameColumns asks of each side only its key, since what is selected may come from either.
func (j *Join) nameColumns(left *Scan) error {
	var all, leftKey, rightKey Mentions
	leftKey.Key(j.LeftKey)
	rightKey.Key(j.RightKey)
	all.Key(j.LeftKey)
	all.Key(j.RightKey)
	if !left.Rows.Named() && !j.Right.Rows.Named() {
		all.Items(j.Select)
	}
	if err := left.uses(leftKey.Names, all); err != nil {
		return err
	}
	return j.Right.uses(rightKey.Names, all)
}

// Mention adds the keys, and what is selected.
func (s *Sort) Mention(m *Mentions) {
	m.Key(s.Per)
	m.Key(s.Key)
	m.Items(s.Select)
}

// Mention adds the key and the aggregates' columns. What is selected may be a result, and has its name from those.
func (g *Grouping) Mention(m *Mentions) {
	if !g.Total {
		m.Key(g.Key)
	}
	for _, a := range g.Aggregates {
		m.Unnamed = m.Unnamed || a.Field == "" && a.Name != "count"
		if a.Relates() {
			for word := range strings.SplitSeq(a.Field, ":") {
				m.Word(word)
			}
		} else if items, err := row.ParseList(a.Name, a.Field, row.Separated); err == nil {
			m.Items(items)
		}
	}
}

// Mention adds those of the Grouping, and the pivot's column.
func (a *Aggregate) Mention(m *Mentions) {
	a.Grouping.Mention(m)
	m.Word(a.Pivot)
}

// Mention adds those of the Grouping. If that names none, what is selected may.
func (w *Window) Mention(m *Mentions) {
	if w.Grouping.Mention(m); len(m.Names) > 0 {
		return
	}
	m.Items(slices.DeleteFunc(slices.Clone(w.Select), func(it row.Item) bool {
		call, _, _ := strings.Cut(strings.TrimSpace(it.Text), "(")
		isResult := func(a agg.Aggregate) bool { return strings.EqualFold(call, a.Name) || strings.EqualFold(call, a.Label) }
		return it.Kind == row.Name && (len(w.Aggregates) == 0 && call == "sum" || slices.ContainsFunc(w.Aggregates, isResult))
	}))
}

// Mention adds the key, and what an expression reads.
func (r *Route) Mention(m *Mentions) {
	m.Key(r.Rule.Key)
	if script, err := expr.Parse([]expr.Step{{Kind: expr.Bucket, Text: r.Rule.Expr}}); err == nil && r.Rule.Kind == ByExpr {
		m.Script(script, "key", "value", "n")
	}
}
