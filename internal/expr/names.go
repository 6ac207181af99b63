package expr

// What a name means: a column that an earlier step defined, or else a field of the input.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser/lexer"

	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/problem"
)

// A column is a name that a step has defined, with its latest value.
type column struct {
	Column
	stored
	value *value
}

// A reference is how an expression asks for a field of the input: by name, or else by number.
type reference struct {
	name   string
	number int
}

// fieldNumber returns the 3 of $3.
func fieldNumber(name string) (int, bool) {
	digits, marked := strings.CutPrefix(name, "$")
	n, err := strconv.ParseUint(digits, 10, 31)
	return int(n), marked && err == nil
}

// define gives the step's name to a value.
func (c *compiler) define(st stored) *column {
	if len(c.src.within) > 0 {
		st = c.nested(st)
	}
	name, names, isSet := c.src.name, c.opts.Names, c.src.kind == Set
	replaces := slices.Index(names, name)
	// One spelling never means two columns: where a step has read Amount as amount, amount=... replaces it.
	if field, read := c.spelt[name]; read && replaces < 0 && !c.opts.JSON && !isSet {
		if replaces = field; field < len(names) {
			name = names[field]
		}
	}
	if n, numbered := fieldNumber(name); numbered && replaces < 0 {
		if n == 0 || isSet || len(names) > 0 && n > len(names) {
			c.err = problem.Usagef("%s: there is no column %s to replace", c.src.title(), name)
			return &column{}
		}
		replaces = n - 1
		if len(names) > 0 {
			name = names[replaces]
		}
	}
	col := c.column(name)
	if isSet && (replaces >= 0 || col != nil && !col.Constant) {
		c.err = problem.Hint(problem.Usagef("%s: a column has that name", c.src.title()), "choose another name; --let replaces a column")
	}
	if col == nil {
		col = &column{}
		c.columns = append(c.columns, col)
	}
	*col = column{Column{Name: name, Replaces: replaces, Constant: isSet, Path: c.src.path}, st, c.load(name, st)}
	return col
}

func (c *compiler) column(name string) *column {
	for _, col := range c.columns {
		if col.Name == name {
			return col
		}
	}
	return nil
}

func (c *compiler) isColumn(name string) bool {
	if c.opts.JSON { // its names must match exactly
		return c.column(name) != nil || slices.Contains(c.opts.Names, name)
	}
	return c.column(name) != nil || c.given.Has(name)
}

// definedNames returns what the steps so far have defined.
func (c *compiler) definedNames() (names []string) {
	for _, col := range c.columns {
		names = append(names, col.Name)
	}
	return names
}

func (c *compiler) identifier(at int, name string) *value {
	if n, numbered := fieldNumber(name); numbered {
		return c.numbered(at, n)
	}
	if field, given := c.opts.Fields[name]; given {
		return c.field(field, name)
	}
	if n, given := c.opts.Numbers[name]; given {
		return c.numberValue(name, c.constantNumber(decimal.Whole(int64(n))))
	}
	if name == "null" && !c.isColumn(name) {
		return c.nothing()
	}
	if strings.HasPrefix(name, "$") && !c.isColumn(name) && !c.opts.JSON {
		return c.fail(at, "a column's name needs no $; field(-1) is the last field, and --set brings in a shell variable",
			"%s is no field", name)
	}
	return c.named(at, name)
}

func (c *compiler) named(at int, name string) *value {
	if col := c.column(name); col != nil {
		return col.value
	}
	if name == "" {
		return c.fail(at, "", "a field's name cannot be empty")
	}
	if !c.opts.JSON && !slices.Contains(c.opts.Names, name) { // as in --select, a step's name wins if neither is exact
		if i, err := row.Named(c.definedNames()).Index(name); err == nil {
			return c.columns[i].value
		}
	}
	label := name
	if strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' }) {
		label = "field(" + problem.Quote(name) + ")"
	}
	return c.input(at, reference{name: name}, label)
}

// numbered returns field n. Where the input's columns are known, the added ones count on from the last of them.
func (c *compiler) numbered(at, n int) *value {
	width := len(c.opts.Names)
	place, added := n-1, width
	if n < 0 {
		place = width + n
	}
	for _, col := range c.columns {
		isAdded := col.Replaces < 0 && !col.Constant && width > 0
		if place >= 0 && col.Replaces == place || isAdded && place == added {
			return col.value
		}
		added += count(isAdded)
	}
	if n < 0 {
		return c.input(at, reference{number: n}, fmt.Sprintf("field(%d)", n))
	}
	return c.input(at, reference{number: n}, fmt.Sprintf("$%d", n))
}

func (c *compiler) input(at int, ref reference, label string) *value {
	field, known := c.program.fields[ref]
	if !known {
		var err error
		if ref.name != "" {
			field, err = c.opts.Named(ref.name)
		} else {
			field, err = c.opts.Numbered(ref.number)
		}
		if err != nil {
			return c.failName(at, ref.name, err)
		}
		c.program.fields[ref] = field
	}
	if ref.name != "" {
		c.spelt[ref.name] = field
	}
	return c.field(field, label)
}

func (c *compiler) field(field int, label string) *value {
	if c.inputs[field] == nil {
		c.inputs[field] = c.textValue(fieldKind, label, c.readField(field, label), c.opts.JSON || c.holdsJSON(field))
		if !c.opts.JSON && len(c.opts.Missing) == 0 {
			c.takeNumbers(c.inputs[field], field)
		}
		c.inputs[field].read, c.inputs[field].field, c.read[field] = true, field, true
	}
	return c.inputs[field]
}

// failName notes the input's error for a name. Whether that blames the command line or a header is the input's to say.
func (c *compiler) failName(at int, name string, err error) *value {
	if c.err == nil {
		c.err = c.src.pointAt(at, fmt.Errorf("%s: %w", c.src.title(), err), c.nameHint(name))
	}
	return c.nothing()
}

// nameHint adds what the input cannot know to its error for a name.
func (c *compiler) nameHint(name string) string {
	if name == "" {
		return ""
	}
	if nearest, ok := problem.Nearest(name, c.definedNames()); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	if c.program.script.makes(name) {
		return "steps run in the order given, and none before this one defines " + name
	}
	// Where no field at all has been found, the header is more likely at fault.
	if _, near := problem.Nearest(name, c.opts.Names); near || len(c.program.fields) == 0 {
		return ""
	}
	return fmt.Sprintf("a text needs quotes, as in %q", name)
}

// makes reports whether the first step that defines a name makes a new column, rather than changing one that it reads.
func (s *Script) makes(name string) bool {
	first := slices.IndexFunc(s.steps, func(step *source) bool { return step.name == name })
	return first >= 0 && !slices.ContainsFunc(s.steps[first].tokens, func(t lexer.Token) bool { return t.Value == name })
}

// fieldCall returns field("name") or field(n).
func (c *compiler) fieldCall(at int, args []*value) *value {
	if len(args) != 1 {
		return c.fail(at, "", "field takes 1 argument, not %d", len(args))
	}
	which, constant := args[0].constant()
	if !constant {
		return c.fail(args[0].at, "", "field needs a name or a number that is the same for every row")
	}
	n, err := strconv.ParseInt(which, 10, 32)
	switch {
	case err == nil && args[0].kind != textKind:
		return c.numbered(at, int(n))
	case args[0].kind == numberKind:
		return c.fail(args[0].at, "", "no field has the number %s", shorten(which))
	}
	return c.named(args[0].at, which)
}

// path returns a.b or a[0]. The input cuts it out if it can, which is faster than a search of a's text.
func (c *compiler) path(tree *ast.MemberNode) *value {
	if root, path, ok := c.spelledPath(tree); ok {
		_, numbered := fieldNumber(root.Value)
		if c.isColumn(path) || c.column(root.Value) == nil && !numbered && (c.opts.JSON || c.hasPaths(root.Value)) {
			return c.named(root.Location().From, path)
		}
	}
	v, key := c.value(tree.Node), c.value(tree.Property)
	label := shorten(v.label + "[" + key.label + "]")
	switch {
	case v.list == nil:
		return c.fail(tree.Location().From, "text[0:1] is the first character; a.b and a[0] need --json, or a list",
			"%s is %s, and has no parts", v.label, v.kind)
	case key.kind == textKind && v.kind != listKind:
		return c.textValue(fieldKind, label, c.member(v, key.text()), true)
	case key.kind == fieldKind && v.kind != listKind: // a name in an object, and a place in a list
		return c.choice(label, c.opensWith(v, '{'),
			c.textValue(fieldKind, label, c.member(v, key.text()), true), c.textValue(fieldKind, label, c.itemAt(v.list(), c.whole(key)), true))
	}
	c.needNumber(key)
	if v.kind == listKind && !c.opts.JSON { // its items are computed, as the parts of a split are
		return c.textValue(fieldKind, label, c.itemAt(v.list(), c.whole(key)), false)
	}
	return c.textValue(fieldKind, label, c.itemAt(v.list(), c.whole(key)), true)
}

func (c *compiler) holdsJSON(field int) bool {
	return c.opts.HoldsJSON != nil && c.opts.HoldsJSON(field)
}

// hasPaths reports whether a name is that of a column into which the input can follow a path.
func (c *compiler) hasPaths(name string) bool {
	field, err := c.given.Index(name)
	return err == nil && c.holdsJSON(field)
}

// spelledPath returns a.b[0] as a.b.0, if all its parts are written out and none would be misread in that form.
func (c *compiler) spelledPath(tree ast.Node) (root *ast.IdentifierNode, path string, ok bool) {
	switch tree := tree.(type) {
	case *ast.IdentifierNode:
		return tree, tree.Value, true
	case *ast.ChainNode:
		return c.spelledPath(tree.Node)
	case *ast.MemberNode:
		root, path, ok = c.spelledPath(tree.Node)
		switch part := tree.Property.(type) {
		case *ast.StringNode:
			name := c.src.textOf(part)
			return root, path + "." + name, ok && name != "" && !strings.ContainsAny(name, `.\`)
		case *ast.IntegerNode:
			index, whole := c.literal(part).Int()
			return root, path + "." + strconv.FormatInt(index, 10), ok && whole
		}
	}
	return nil, "", false
}
