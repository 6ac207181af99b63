package expr

// Two ways to spare a --where its work, where the input knows more than its rows' texts. Bounds on a column's values can
// rule out many rows at once. And a test of a column that has a dictionary is made once for each different value.

import (
	"math/big"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/datatype"
	"github.com/millrace/millrace/internal/decimal"
)

// A sieve reports whether a test may be true in some row, given the bounds of each field.
type sieve func(bounds func(field int) datatype.Bounds) bool

func passAll(func(int) datatype.Bounds) bool { return true }

// MayKeep reports whether the steps may keep any of some rows, given the bounds of each field in them.
func (p *Program) MayKeep(bounds func(field int) datatype.Bounds) bool {
	return !slices.ContainsFunc(p.sieves, func(s sieve) bool { return !s(bounds) })
}

// sieveOf returns the sieve of a test that has been compiled.
func (c *compiler) sieveOf(tree ast.Node) sieve {
	binary, ok := tree.(*ast.BinaryNode)
	if !ok {
		return passAll
	}
	switch op := binary.Operator; op {
	case "and", "&&":
		a, b := c.sieveOf(binary.Left), c.sieveOf(binary.Right)
		return func(bounds func(int) datatype.Bounds) bool { return a(bounds) && b(bounds) }
	case "or", "||":
		return anyOf([]sieve{c.sieveOf(binary.Left), c.sieveOf(binary.Right)})
	case "in":
		list, written := binary.Right.(*ast.ArrayNode)
		if !written {
			return passAll
		}
		var each []sieve
		for _, item := range list.Nodes {
			each = append(each, c.itemSieve(c.compiled[binary.Left], item))
		}
		return anyOf(each)
	default:
		a, want, b := c.compiled[binary.Left], comparisons[op], c.compiled[binary.Right]
		if b != nil && b.read {
			a, want, b = b, mirrored(want), a
		}
		return comparisonSieve(a, want, b)
	}
}

func anyOf(sieves []sieve) sieve {
	return func(bounds func(int) datatype.Bounds) bool {
		return slices.ContainsFunc(sieves, func(s sieve) bool { return s(bounds) })
	}
}

// itemSieve is for an item of a list, which has no value of its own if all are texts or all are integers.
func (c *compiler) itemSieve(field *value, item ast.Node) sieve {
	switch item := item.(type) {
	case *ast.StringNode:
		return constantSieve(field, decimal.Equal, c.src.textOf(item), false)
	case *ast.IntegerNode:
		return numberSieve(field, decimal.Equal, c.literal(item))
	}
	return comparisonSieve(field, decimal.Equal, c.compiled[item])
}

// comparisonSieve follows stage.compare: a field and a constant compare as numbers or as bytes, by what the constant is.
func comparisonSieve(field *value, want decimal.Outcome, constant *value) sieve {
	if constant == nil || want == 0 || constant.kind == testKind || constant.kind == listKind {
		return passAll
	}
	switch text, fixed := constant.constant(); {
	case !fixed:
	case constant.quoted || !mayBeNumber(constant):
		return constantSieve(field, want, text, false)
	case constant.kind != textKind:
		return numberSieve(field, want, constant.reading().out.Vector[0])
	}
	return passAll
}

func numberSieve(field *value, want decimal.Outcome, x decimal.Small) sieve {
	if !x.IsNumber() {
		return passAll
	}
	return constantSieve(field, want, string(x.Append(nil, decimal.Plain)), true)
}

// constantSieve learns only from the bounds of a column that is ordered in the same way as the comparison.
func constantSieve(field *value, want decimal.Outcome, constant string, isNumber bool) sieve {
	if field == nil || !field.read || constant == "" {
		return passAll
	}
	order := func(bound string) int {
		if !isNumber {
			return strings.Compare(bound, constant)
		}
		x, _ := new(big.Rat).SetString(bound) // both were printed from numbers
		y, _ := new(big.Rat).SetString(constant)
		return x.Cmp(y)
	}
	return func(bounds func(int) datatype.Bounds) bool {
		b := bounds(field.field)
		if !b.Known || b.Kind.IsNumber() != isNumber {
			return !b.OnlyNulls
		}
		low, high := order(b.Min), order(b.Max)
		return want.Has(low) || want.Has(high) || want.Has(0) && low < 0 && high > 0
	}
}

// fieldsRead finds the fields that a compiled tree reads, and whether its result may depend on anything else.
type fieldsRead struct {
	*compiler
	fields []int
	others bool
}

func (f *fieldsRead) visit(tree ast.Node) {
	v := f.compiled[tree]
	if v == nil {
		return
	}
	if v.read {
		f.fields = append(f.fields, v.field)
		return
	}
	isLeaf := false
	switch tree := tree.(type) {
	case *ast.IdentifierNode, *ast.MemberNode:
		isLeaf = true
	case *ast.CallNode:
		isLeaf = !slices.ContainsFunc(tree.Arguments, func(arg ast.Node) bool { return f.compiled[arg] != nil && !f.compiled[arg].text().constant })
	}
	f.others = f.others || isLeaf && !v.text().constant
}

// What is known of a test for one value of a dictionary.
const (
	untested = 0b00
	isFalse  = 0b01
	isTrue   = 0b11
)

// onceForEachValue returns a step that keeps the same rows as keep, the step of a test. If that reads just one field,
// it remembers the result for each value of the field's dictionary. A value that makes its row bad is tested each time.
func (c *compiler) onceForEachValue(tree ast.Node, test *node[*truths], keep func([]uint8) []uint8) func([]uint8) []uint8 {
	read := fieldsRead{compiler: c}
	if walk(tree, map[ast.Node]bool{}, read.visit); read.others || len(slices.Compact(read.fields)) != 1 {
		return keep
	}
	var (
		s, field, moments = c.stage, read.fields[0], c.moments[test]
		id                uint64
		results           []uint8
		copied            [windowSize]uint32
		room              [windowSize]uint8
	)
	return func(rows []uint8) []uint8 {
		in, coded := s.in.(batch.Coded)
		if !coded || moments.applies() {
			return keep(rows)
		}
		dict, coded := in.Dictionary(field, s.origin[:s.size])
		if !coded {
			return keep(rows)
		}
		if dict.ID != id {
			id, results = dict.ID, append(results[:0], make([]uint8, len(dict.Values.Spans))...)
		}
		kept, seen := pickKnown(&room, rows, dict.Indices, results)
		if seen != untested {
			return s.kept[:copy(s.kept[:], kept)]
		}
		open := room[:0]
		for _, r := range rows {
			if results[dict.Indices[r]] == untested {
				open = append(open, r)
			}
		}
		indices := copied[:copy(copied[:], dict.Indices)] // which the test may overwrite
		is := test.eval(open)
		for _, r := range open {
			if s.faults[r] == nil {
				results[indices[r]] = isFalse | isTrue*uint8(count(is.is[r]))
			}
		}
		kept, _ = pickKnown(&s.kept, rows, indices, results)
		return kept
	}
}

// pickKnown returns the rows whose values are known to pass, in room, where rows itself may lie. seen is untested if any is.
func pickKnown(room *[windowSize]uint8, rows []uint8, indices []uint32, results []uint8) (kept []uint8, seen uint8) {
	var n uint
	seen = isFalse
	for _, r := range rows {
		result := results[indices[r]]
		room[uint8(n)] = r
		n, seen = n+uint(result>>1), seen&result
	}
	return room[:n], seen
}
