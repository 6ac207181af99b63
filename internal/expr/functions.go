package expr

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/problem"
)

// A function is one that an expression may call.
type function struct {
	// takes has a letter for each argument: n for a number, t for a text and l for a list.
	// A capital one may be left out, and a + repeats the one before it.
	takes string
	build func(c *compiler, label string, args []*value) *value
}

var functions = map[string]function{
	"len":        {"t", (*compiler).length},
	"hash":       measurer(hashText),
	"lower":      rewriter(caseMapper(unicode.LowerCase)),
	"upper":      rewriter(caseMapper(unicode.UpperCase)),
	"nfc":        rewriter(appendNFC),
	"trimPrefix": cutter("tt", trimPrefix),
	"trimSuffix": cutter("tt", trimSuffix),
	"concat":     {"t+", func(c *compiler, label string, args []*value) *value { return c.concatenate(label, args) }},
	"string": {"t", func(c *compiler, label string, args []*value) *value {
		v := c.cut(label, args[0], args[0], func(text, _ []byte) (from, to int) { return 0, len(text) })
		v.bytewise, v.joins = true, true
		return v
	}},
	"trim":     {"tT", func(c *compiler, label string, args []*value) *value { return c.trim(label, args) }},
	"replace":  {"ttt", func(c *compiler, label string, args []*value) *value { return c.replace(label, args) }},
	"gsub":     {"ttt", (*compiler).gsub},
	"sprintf":  {"tT+", (*compiler).sprintf},
	"keys":     {"t", (*compiler).keys},
	"fromJSON": {"t", func(c *compiler, label string, args []*value) *value { return c.fromJSON(label, args[0], false) }},
	"split": {"tt", func(c *compiler, label string, args []*value) *value {
		return c.listValue(label, c.split(args[0].text(), args[1].text()))
	}},
	"join": {"lT", func(c *compiler, label string, args []*value) *value {
		return c.textValue(textKind, label, c.join(args[0].list(), c.argument(args, 1, "").text()), false)
	}},
	"extract": {"tt", func(c *compiler, label string, args []*value) *value {
		return c.textValue(textKind, label, c.extract(args[0].text(), c.pattern(args[1])), false)
	}},
	"file": {"", func(c *compiler, label string, _ []*value) *value {
		return c.textValue(textKind, label, c.fileName(), false)
	}},

	"number": {"n", func(c *compiler, label string, args []*value) *value {
		return c.numberValue(label, args[0].number())
	}},
	"isNumber": {"t", func(c *compiler, label string, args []*value) *value {
		return c.testValue(label, c.isNumberTest(args[0]))
	}},
	"abs": {"n", func(c *compiler, label string, args []*value) *value {
		return c.extreme(label, []*value{args[0], c.negate(label, args[0])}, 1)
	}},
	"min":   {"nn+", func(c *compiler, label string, args []*value) *value { return c.extreme(label, args, -1) }},
	"max":   {"nn+", func(c *compiler, label string, args []*value) *value { return c.extreme(label, args, 1) }},
	"int":   rounder("n", decimal.TowardZero),
	"floor": rounder("n", decimal.Down),
	"ceil":  rounder("n", decimal.Up),
	"round": rounder("nN", decimal.Nearest),
	"sqrt":  realFunction{roots, false, (*decimal.RatioCalc).Sqrt}.function(),
	"ln":    realFunction{decimal.Lns, true, (*decimal.RatioCalc).Ln}.function(),
	"exp":   realFunction{decimal.Exps, true, (*decimal.RatioCalc).Exp}.function(),

	"time": {"tT", func(c *compiler, label string, args []*value) *value {
		return c.numberValue(label, c.readTimes(args[0], c.usualTimes(), c.zone(args, 1)))
	}},
	"strptime": {"ttT", func(c *compiler, label string, args []*value) *value {
		return c.numberValue(label, c.readTimes(args[0], c.formattedTimes(args[1]), c.zone(args, 2)))
	}},
	"strftime": {"ntT", func(c *compiler, label string, args []*value) *value {
		return c.textValue(textKind, label, c.printTimes(args[0], c.timeFormat(args[1]), c.zone(args, 2)), false)
	}},
}

func measurer(f func(text []byte) decimal.Small) function {
	return function{"t", func(c *compiler, label string, args []*value) *value { return c.measure(label, args[0], f) }}
}

func rewriter(f func(dst, text []byte) []byte) function {
	return function{"t", func(c *compiler, label string, args []*value) *value { return c.rewrite(label, args[0], f) }}
}

func cutter(takes string, f func(text, other []byte) (from, to int)) function {
	return function{takes, func(c *compiler, label string, args []*value) *value {
		return c.cut(label, args[0], args[len(args)-1], f)
	}}
}

func rounder(takes string, mode decimal.Rounding) function {
	return function{takes, func(c *compiler, label string, args []*value) *value {
		return c.round(label, args[0], c.argument(args, 1, "0"), mode)
	}}
}

func (f realFunction) function() function {
	return function{"n", func(c *compiler, label string, args []*value) *value { return c.real(label, args[0], f) }}
}

// argument returns args[i], or a constant if it was left out.
func (c *compiler) argument(args []*value, i int, otherwise string) *value {
	if i < len(args) {
		return args[i]
	}
	return c.textValue(textKind, otherwise, c.constantText(otherwise, batch.String), false)
}

// length counts the items of a list, and the characters of anything else.
func (c *compiler) length(label string, args []*value) *value {
	return c.listOrText(label, args[0],
		func() *value { return c.numberValue(label, c.countItems(args[0].list())) },
		func() *value { return c.numberValue(label, c.countCharacters(args[0].text())) })
}

// listOrText picks the result for a list or the one for a text. For a field of JSON, each row picks.
func (c *compiler) listOrText(label string, v *value, ofList, ofText func() *value) *value {
	switch {
	case v.kind == listKind:
		return ofList()
	case v.kind == fieldKind && v.list != nil:
		return c.choice(label, c.opensWith(v, '['), ofList(), ofText())
	}
	return ofText()
}

// counts returns how many arguments the function needs, the letters of all, and whether the last may be repeated.
func (f function) counts() (least int, letters string, repeats bool) {
	letters, repeats = strings.CutSuffix(f.takes, "+")
	return len(strings.TrimRightFunc(letters, unicode.IsUpper)), letters, repeats
}

// apply checks the arguments of a call, and builds it.
func (c *compiler) apply(at int, name string, f function, args []*value) *value {
	least, letters, repeats := f.counts()
	if len(args) < least || len(args) > len(letters) && !repeats {
		return c.fail(at, "", "%s takes %s, not %d", name, arity(least, len(letters), repeats), len(args))
	}
	labels := make([]string, len(args))
	for i, arg := range args {
		switch unicode.ToLower(rune(letters[min(i, len(letters)-1)])) {
		case 'n':
			c.needNumber(arg)
		case 'l':
			c.needList(arg)
		}
		labels[i] = arg.label
	}
	if c.err != nil {
		return c.nothing()
	}
	return f.build(c, shorten(name+"("+strings.Join(labels, ", ")+")"), args)
}

func arity(least, most int, repeats bool) string {
	switch {
	case repeats:
		return fmt.Sprintf("%d or more arguments", least)
	case least < most:
		return fmt.Sprintf("%d or %d arguments", least, most)
	case least == 1:
		return "1 argument"
	}
	return fmt.Sprintf("%d arguments", least)
}

// elsewhere holds functions that people know from other languages, and what does their work here.
var elsewhere = map[string]string{
	"float":     "number(x) reads a number",
	"length":    `did you mean "len"?`,
	"log":       `did you mean "ln"?`,
	"substr":    "text[0:3] is a slice",
	"hasPrefix": `write text startsWith "x"`,
	"hasSuffix": `write text endsWith "x"`,
	"date":      "time(text) reads a time, and strftime(seconds, format) prints one",
	"now":       `the same input always gives the same output; --set now="$(date +%s)" brings in the time`,
	"sum":       "an expression sees one row; reducer sums over many",
	"count":     "an expression sees one row; reducer counts many",
	"sub":       "gsub(text, pattern, new) replaces every match",
	"printf":    `did you mean "sprintf"?`,
	"format":    `did you mean "sprintf"?`,
	"coalesce":  "a ?? b is b where a is missing",
}

func functionHint(name string) string {
	if hint := elsewhere[name]; hint != "" {
		return hint
	}
	if nearest, ok := problem.Nearest(name, append(slices.Sorted(maps.Keys(functions)), "field")); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return ""
}
