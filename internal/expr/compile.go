package expr

// The compiler walks each step's tree once, checks the kinds of the operands, and builds the nodes.
// After its first error it goes on with nil for every value, so that no caller needs to check.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/pattern"
	"github.com/millrace/millrace/internal/problem"
)

type compiler struct {
	*stage   // the one that is being built
	program  *Program
	machine  *Machine
	columns  []*column
	given    *row.Columns   // those of the input
	spelt    map[string]int // the input's fields, by the names that the steps so far have used for them
	inputs   map[int]*value // the fields that this stage reads
	read     map[int]bool   // and that any does
	sieves   []sieve
	gathered []int // the fields that an Unpivot has taken
	err      error

	// The step that is being compiled.
	src      *source
	compiled map[ast.Node]*value // a <= x < b has x in its tree twice
}

func compile(p *Program) *compiler {
	m := &Machine{opts: &p.opts, turn: &p.turn}
	c := &compiler{program: p, machine: m, given: row.Named(p.opts.Names), spelt: map[string]int{}, read: map[int]bool{}}
	c.startStage()
	m.first = c.stage
	for _, src := range p.script.steps {
		c.src, c.running, c.compiled = src, src, map[ast.Node]*value{}
		switch src.kind {
		case Where:
			c.where(src.tree)
		case Prefilter:
			c.prefilter(src.tree)
		case Bucket:
			c.let(c.bucket(c.value(src.tree)))
		case Let:
			c.let(c.value(src.tree))
		case Explode:
			c.explodeList(c.value(src.tree))
		case Unpivot:
			c.unpivot()
		case Set:
			c.define(stored{shown: c.constantText(src.text, batch.String)})
		}
		if c.err != nil {
			return c
		}
	}
	for _, col := range c.columns {
		m.result.columns = append(m.result.columns, resultColumn{shown: col.value.shown(), reading: col.value.reading()})
	}
	return c
}

func (c *compiler) startStage() {
	c.stage = &stage{Machine: c.machine, parent: c.stage, limit: windowSize, running: c.src, heads: map[*node[*texts]]*node[*heads]{}}
	c.budget, c.inputs, c.moments = &c.own, map[int]*value{}, map[*node[*truths]]*momentTest{}
	if c.parent != nil {
		c.ancestors = make([]ancestor, len(c.parent.ancestors)+1)
	}
}

func (c *compiler) addStep(run func(rows []uint8) []uint8) {
	c.steps = append(c.steps, step{c.src, run})
}

// where makes a step of each side of an "and", so that the selection shrinks as early as it can.
func (c *compiler) where(tree ast.Node) {
	if and, ok := tree.(*ast.BinaryNode); ok && (and.Operator == "and" || and.Operator == "&&") {
		c.where(and.Left)
		c.where(and.Right)
		return
	}
	test, kept := c.test(c.value(tree)), &c.kept
	keep := func(rows []uint8) []uint8 { return test.eval(rows).pick(kept, rows, true) }
	if c.opts.HoldsJSON != nil && c.err == nil {
		keep, c.sieves = c.onceForEachValue(tree, test, keep), append(c.sieves, c.sieveOf(tree))
	}
	c.addStep(keep)
}

// prefilter shares no node with other steps, since a node that has failed for a row does not do so again.
func (c *compiler) prefilter(tree ast.Node) {
	inputs, columns := c.inputs, c.columns
	c.inputs, c.columns = map[int]*value{}, nil
	for _, col := range columns {
		c.columns = append(c.columns, &column{col.Column, col.stored, c.load(col.Name, col.stored)})
	}
	s, test := c.stage, c.test(c.value(tree))
	c.inputs, c.columns = inputs, columns
	var faults [windowSize]*Fault
	c.addStep(func(rows []uint8) []uint8 {
		faulty := s.faulty
		if faulty {
			faults = s.faults
		}
		s.clearFaults()
		verdict := *test.eval(rows)
		for i := 0; s.faulty && i < len(rows); i++ {
			verdict.is[rows[i]] = verdict.is[rows[i]] || s.faults[rows[i]] != nil
		}
		if s.clearFaults(); faulty {
			s.faults, s.faulty = faults, true
		}
		return verdict.pick(&s.kept, rows, true)
	})
}

func (c *compiler) bucket(v *value) *value {
	if v.kind == testKind || v.kind == listKind {
		return c.fail(v.at, "TEST ? 1 : 0 gives a number", "%s is %s, not a whole number", v.label, v.kind)
	}
	c.needNumber(v)
	return c.numberValue(v.label, v.number())
}

func (c *compiler) let(v *value) {
	st := c.store(v)
	c.addStep(st.compute)
	if col := c.define(st); v.read && len(c.src.within) == 0 { // a copy shares its field's nodes, which is then parsed only once
		col.value = v
	}
}

func (c *compiler) explodeList(v *value) {
	c.needList(v)
	if c.err != nil {
		return
	}
	c.startItems(v.list())
	st := stored{shown: c.items(), maybeJSON: c.opts.JSON || c.opts.HoldsJSON != nil && v.kind != listKind}
	c.addStep(st.compute)
	c.define(st)
}

// startItems starts a stage that has a row for each item of a list.
func (c *compiler) startItems(list *node[*lists]) {
	c.addStep(func(rows []uint8) []uint8 {
		list.eval(rows)
		return rows
	})
	c.startStage()
	c.parent.next, c.list = c.stage, list
	for _, col := range c.columns {
		col.stored = c.inherit(col.stored)
		col.value = c.load(col.Name, col.stored)
		c.addStep(col.compute)
	}
}

// fail notes a usage error at a place in the step.
func (c *compiler) fail(at int, hint, format string, args ...any) *value {
	if c.err == nil {
		c.err = c.src.errorAt(at, fmt.Errorf(format, args...), hint)
	}
	return c.nothing()
}

// nothing returns nil, the value that is missing whatever it is used as.
func (c *compiler) nothing() *value {
	return c.textValue(nilKind, "nil", c.constantText("", batch.Missing), true)
}

func (c *compiler) needNumber(v *value) {
	if v.kind == testKind || v.kind == listKind {
		c.fail(v.at, "", "%s is %s, not a number", v.label, v.kind)
	}
	if v.kind == textKind && v.reading().constant && isMark(v.reading().out.Vector[0]) {
		hint := ""
		if v.quoted {
			hint = "field(" + v.label + ") reads the column of that name"
		}
		c.fail(v.at, hint, "%s is not a number", v.label)
	}
}

func (c *compiler) needList(v *value) {
	if v.list == nil {
		c.fail(v.at, `split(text, ",") makes a list of a text`, "%s is %s, not a list", v.label, v.kind)
	}
}

func (c *compiler) test(v *value) *node[*truths] {
	if v.test == nil || v.kind == nilKind {
		c.fail(v.at, `compare it, as in x > 0, x != "" or x == true`, "%s is %s, and cannot be true or false", v.label, v.kind)
		return c.constantTruth(false)
	}
	return v.test()
}

// shorten keeps a label from growing with the expression.
func shorten(label string) string {
	const longest = 60
	if len(label) > longest {
		return strings.ToValidUTF8(label[:longest-len("...")], "") + "..."
	}
	return label
}

func (c *compiler) value(tree ast.Node) *value {
	at := tree.Location().From
	switch {
	case c.compiled[tree] != nil:
		return c.compiled[tree]
	case c.err != nil:
		return c.nothing()
	case len(c.compiled) >= maxTerms:
		return c.fail(at, "", "the expression has more than %d terms", maxTerms)
	}
	c.compiled[tree] = nil // it counts from now on
	placed := *c.build(tree)
	placed.at = min(at, c.src.end())
	c.compiled[tree] = &placed
	return &placed
}

func (c *compiler) values(trees []ast.Node) (values []*value) {
	for _, tree := range trees {
		values = append(values, c.value(tree))
		if c.err != nil {
			break
		}
	}
	return values
}

func (c *compiler) build(tree ast.Node) *value {
	at := tree.Location().From
	switch tree := tree.(type) {
	case *ast.NilNode:
		return c.nothing()
	case *ast.BoolNode:
		return c.testValue(tree.String(), c.constantTruth(tree.Value))
	case *ast.IntegerNode:
		return c.numberValue(shorten(c.src.between(at, tree.Location().To)), c.constantNumber(c.literal(tree)))
	case *ast.StringNode:
		text := c.src.textOf(tree)
		v := c.textValue(textKind, problem.Quote(text), c.constantText(text, batch.String), false)
		v.quoted, v.bytewise, v.joins = true, true, true
		v.backspace = strings.Contains(text, "\b")
		return v
	case *ast.ArrayNode:
		return c.listValue("the list", c.listOf(c.values(tree.Nodes)))
	case *ast.IdentifierNode:
		return c.identifier(at, tree.Value)
	case *ast.ChainNode: // a?.b, which is no different from a.b here
		return c.value(tree.Node)
	case *ast.MemberNode:
		return c.path(tree)
	case *ast.SliceNode:
		return c.slice(tree)
	case *ast.UnaryNode:
		return c.unary(tree)
	case *ast.BinaryNode:
		return c.binary(tree)
	case *ast.ConditionalNode:
		test, a, b := c.value(tree.Cond), c.value(tree.Exp1), c.value(tree.Exp2)
		return c.choice(shorten(test.label+" ? "+a.label+" : "+b.label), c.test(test), a, b)
	case *ast.BuiltinNode:
		return c.call(at, tree.Name, tree.Arguments)
	case *ast.CallNode:
		if name, ok := tree.Callee.(*ast.IdentifierNode); ok {
			return c.call(at, name.Value, tree.Arguments)
		}
		return c.fail(at, "write f(x), not x.f()", "a value has no methods")
	}
	return c.fail(at, "", "this part of expr-lang's syntax has no meaning here")
}

func (c *compiler) call(at int, name string, args []ast.Node) *value {
	if spelt := c.src.spelling(at); c.isColumn(spelt) {
		return c.named(at, spelt)
	}
	if name == "field" {
		return c.fieldCall(at, c.values(args))
	}
	f, known := functions[name]
	if measure := c.opts.Measures[name]; measure != nil {
		f, known = measurer(measure), true
	}
	if !known {
		return c.fail(at, functionHint(name), "unknown function %s", problem.Quote(name))
	}
	return c.apply(at, name, f, c.values(args))
}

func (c *compiler) slice(tree *ast.SliceNode) *value {
	v := c.value(tree.Node)
	var labels [2]string
	bounds := [2]*node[*numbers]{c.constantNumber(0), c.constantNumber(decimal.Whole(1 << 40))}
	for i, bound := range []ast.Node{tree.From, tree.To} {
		if bound != nil {
			b := c.value(bound)
			c.needNumber(b)
			labels[i], bounds[i] = b.label, c.whole(b)
		}
	}
	label := shorten(fmt.Sprintf("%s[%s:%s]", v.label, labels[0], labels[1]))
	ofList := func() *value { return c.listValue(label, c.sliceList(v.list(), bounds[0], bounds[1])) }
	sliced := c.listOrText(label, v, ofList,
		func() *value { return c.textValue(textKind, label, c.sliceText(v.text(), bounds[0], bounds[1]), false) })
	if v.kind == fieldKind && v.list != nil {
		sliced.list = ofList().list
	}
	return sliced
}

const notHint = "not binds tightest: write not (a == b)"

func (c *compiler) unary(tree *ast.UnaryNode) *value {
	v := c.value(tree.Node)
	switch tree.Operator {
	case "-":
		c.needNumber(v)
		return c.negate(shorten("-"+v.label), v)
	case "+":
		c.needNumber(v)
		return c.numberValue(v.label, v.number())
	}
	if v.test == nil {
		return c.fail(tree.Location().From, notHint, "%s is %s, and not needs a test", v.label, v.kind)
	}
	return c.testValue(shorten("not "+v.label), c.not(c.test(v)))
}

func (c *compiler) negate(label string, v *value) *value {
	return c.arithmetic(label, operators["-"], c.numberValue("0", c.constantNumber(0)), v)
}

func (c *compiler) binary(tree *ast.BinaryNode) *value {
	op, a := tree.Operator, c.value(tree.Left)
	c.checkLiterals(tree)
	// "not a == b" is "(not a) == b". With JSON, where a field may be a test, that would pass unnoticed.
	if not, ok := tree.Left.(*ast.UnaryNode); ok && a.kind == testKind && c.value(not.Node).kind == fieldKind &&
		!slices.Contains([]string{"and", "&&", "or", "||"}, op) {
		return c.fail(not.Location().From, notHint, "not applies only to %s", c.value(not.Node).label)
	}
	if op == "in" {
		return c.testValue(shorten(a.label+" in ..."), c.in(a, tree.Right))
	}
	b := c.value(tree.Right)
	label := shorten(a.label + " " + op + " " + b.label)
	switch op {
	case "and", "&&", "or", "||":
		return c.testValue(label, c.logical(c.test(a), c.test(b), op == "or" || op == "||"))
	case "??":
		return c.coalesce(label, a, b)
	case "!=":
		return c.testValue(label, c.not(c.comparison("==", a, b)))
	case "==", "<", "<=", ">", ">=":
		return c.testValue(label, c.comparison(op, a, b))
	case "contains", "startsWith", "endsWith":
		if part, constant := b.constant(); constant && op == "contains" {
			if literal := pattern.Literal(part); literal != nil {
				return c.testValue(label, c.contains(a.text(), b.text(), literal))
			}
		} else if constant && len(part) <= 8 {
			return c.testValue(label, c.edgeTest(a.text(), part, op == "endsWith"))
		}
		return c.testValue(label, c.textTest(textTests[op], a.text(), b.text()))
	case "matches":
		return c.testValue(label, c.matches(a.text(), c.pattern(b)))
	}
	switch {
	case op != "+":
	case a.joins || b.joins:
		return c.concatenate(label, []*value{a, b})
	case a.kind != numberKind && b.kind != numberKind && (a.kind == textKind || b.kind == textKind):
		return c.fail(tree.Location().From, "number(a) + b adds, and concat(a, b) joins texts", "%s could add or join", label)
	}
	c.needNumber(a)
	c.needNumber(b)
	if op == ".." {
		return c.listValue(label, c.rangeOf(c.whole(a), c.whole(b)))
	}
	switch op {
	case "/":
		return c.divide(label, a, b)
	case "*":
		return c.multiply(label, a, b)
	}
	return c.arithmetic(label, operators[op], a, b)
}

func (c *compiler) comparison(op string, a, b *value) *node[*truths] {
	for _, pair := range [][2]*value{{a, b}, {b, a}} {
		v, other := pair[0], pair[1]
		switch {
		case other.kind == numberKind:
			c.needNumber(v)
		case v.kind == listKind && op != "==",
			v.kind == testKind && (op != "==" || other.test == nil && !v.test().constant):
			c.fail(v.at, "join tests with and, as in a == b and b == c", "%s is %s, and cannot be compared with %s", v.label, v.kind, other.label)
		}
	}
	return c.orMoments(c.compare(comparisons[op], a, b), comparisons[op], a, b)
}

// in returns "v in tree".
func (c *compiler) in(v *value, tree ast.Node) *node[*truths] {
	if ends, ok := tree.(*ast.BinaryNode); ok && ends.Operator == ".." {
		return c.logical(c.comparison("<=", c.value(ends.Left), v), c.comparison("<=", v, c.value(ends.Right)), false)
	}
	list, written := tree.(*ast.ArrayNode)
	if !written {
		of := c.value(tree)
		if of.list == nil {
			c.fail(of.at, `write x in ["a", "b"] or x in split(text, ","); text contains x looks inside a text`, "%s is %s, not a list", of.label, of.kind)
			return c.constantTruth(false)
		}
		return c.hasItem(v, of)
	}
	if found := c.inConstants(v, list.Nodes); found != nil {
		return found
	}
	found := c.constantTruth(false)
	for _, item := range c.values(list.Nodes) {
		found = c.logical(found, c.comparison("==", v, item), true)
	}
	return found
}

// inConstants returns one look-up for a list of nothing but texts or nothing but numbers, and nil for any other.
func (c *compiler) inConstants(v *value, items []ast.Node) *node[*truths] {
	var words []string
	var members []decimal.Small
	for _, item := range items {
		switch item := item.(type) {
		case *ast.StringNode:
			words = append(words, c.src.textOf(item))
		case *ast.IntegerNode:
			members = append(members, c.literal(item))
		}
	}
	switch {
	case len(items) == 0 || v.kind != fieldKind && v.kind != textKind && v.kind != numberKind:
	case len(words) == len(items) && v.kind != numberKind:
		return c.isOneOf(v.text(), words)
	case len(members) == len(items):
		c.needNumber(v)
		slices.SortFunc(members, c.compareNumbers)
		return c.isOneOfNumbers(v.number(), members)
	}
	return nil
}
