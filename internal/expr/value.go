package expr

import (
	"sync"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
)

// A kind is the type that a part of an expression has when it is compiled.
type kind int

const (
	fieldKind kind = iota // a number beside a number, and text beside text
	numberKind
	textKind
	testKind
	listKind
	nilKind
)

func (k kind) String() string {
	return [...]string{"a field", "a number", "a text", "a test", "a list", "nil"}[k]
}

// A value is a compiled part of an expression. What uses it takes one of its views, each of which makes
// its nodes when it is first called. So a field that is never used as a number is never parsed.
type value struct {
	kind  kind
	label string // what messages call it
	at    int    // its place in the source
	read  bool   // it is a field of the input, as it stands
	field int    // and which

	// What the source says of a text.
	quoted    bool // it stands in quotes
	bytewise  bool // it is quoted or from string(), so < never reads it as a number
	joins     bool // it is one of those, or a join that has one, so + joins it
	backspace bool // a "\b" went into it

	dividend, divisor *node[*numbers] // if it is a quotient

	shown   func() *node[*texts]   // as it is printed
	text    func() *node[*texts]   // the same, but empty for a --missing text
	reading func() *node[*numbers] // as a number, with a mark where it is none
	number  func() *node[*numbers] // the same, but a row with a mark is bad
	test    func() *node[*truths]  // nil if it cannot be true or false
	list    func() *node[*lists]   // nil if it cannot be a list
}

// textValue returns a field or a text. If it may be from JSON, each row's type says whether it is a
// test or a list.
func (s *stage) textValue(k kind, label string, shown *node[*texts], maybeJSON bool) *value {
	v := &value{kind: k, label: label, shown: given(shown), text: given(shown)}
	if k == fieldKind && len(s.opts.Missing) > 0 {
		v.text = sync.OnceValue(func() *node[*texts] { return s.withoutMissing(shown) })
	}
	v.reading = sync.OnceValue(func() *node[*numbers] { return s.parse(v.text()) })
	v.number = sync.OnceValue(func() *node[*numbers] { return s.strict(v) })
	if maybeJSON {
		v.test = sync.OnceValue(func() *node[*truths] { return s.readTruths(v) })
		v.list = sync.OnceValue(func() *node[*lists] { return s.partsOf(v, elements, errNotList) })
	}
	return v
}

func (s *stage) numberValue(label string, n *node[*numbers]) *value {
	v := &value{kind: numberKind, label: label, reading: given(n), number: given(n)}
	v.shown = sync.OnceValue(func() *node[*texts] { return s.print(s.printed(label, n)) })
	v.text = v.shown
	return v
}

func (s *stage) testValue(label string, test *node[*truths]) *value {
	v := s.printedValue(testKind, label, func() *node[*texts] { return s.printTruths(test) })
	v.test = given(test)
	return v
}

func (s *stage) listValue(label string, list *node[*lists]) *value {
	v := s.printedValue(listKind, label, func() *node[*texts] { return s.printList(list) })
	v.list = given(list)
	return v
}

// printedValue returns a value that is no text, but can be printed as one.
func (s *stage) printedValue(k kind, label string, shown func() *node[*texts]) *value {
	v := &value{kind: k, label: label, shown: sync.OnceValue(shown)}
	v.text = v.shown
	v.reading = sync.OnceValue(func() *node[*numbers] { return s.parse(v.text()) })
	v.number = sync.OnceValue(func() *node[*numbers] { return s.strict(v) })
	return v
}

func given[T any](x T) func() T { return func() T { return x } }

func (s *stage) constantText(text string, typ batch.Type) *node[*texts] {
	return s.builtTexts(func(out *texts, _ []uint8) {
		out.put(0, append(out.data, text...))
		out.types[0] = typ
	})
}

func (s *stage) constantNumber(x decimal.Small) *node[*numbers] {
	return s.numbers(func(out *numbers, _ []uint8) { out.Vector[0] = x })
}

func (s *stage) constantTruth(is bool) *node[*truths] {
	return s.truths(func(out *truths, _ []uint8) { out.is[0] = is })
}

// constant returns v's text, if that is the same in all rows.
func (v *value) constant() (text string, ok bool) {
	n := v.text()
	if !n.constant {
		return "", false
	}
	return string(n.out.at(0)), true
}

func (s *stage) withoutMissing(shown *node[*texts]) *node[*texts] {
	missing := newTextSet(s.opts.Missing)
	return s.texts(func(out *texts, rows []uint8) {
		in := shown.eval(rows)
		out.data = in.data
		var found truths
		missing.find(&found, in, rows)
		for _, r := range rows {
			out.spans[r], out.types[r] = in.spans[r], in.types[r]
			if found.is[r] {
				out.spans[r] = batch.Span{}
			}
		}
	}, shown)
}

// isMissing returns the test of whether v is missing.
func (s *stage) isMissing(v *value) *node[*truths] {
	if v.kind == numberKind {
		return s.isNone(v.number())
	}
	text := v.text()
	return s.truths(func(out *truths, rows []uint8) {
		in := text.eval(rows)
		for _, r := range rows {
			out.is[r] = in.size(r) == 0
		}
	}, text)
}

func (s *stage) isNone(number *node[*numbers]) *node[*truths] {
	return s.truths(func(out *truths, rows []uint8) {
		in := number.eval(rows)
		for _, r := range rows {
			out.is[r] = in.Vector[r] == decimal.None
		}
	}, number)
}

// coalesce returns "a ?? b". NA and its kin give way to b where b is a number, or the result is used as one.
func (s *stage) coalesce(label string, a, b *value) *value {
	asNumber := sync.OnceValue(func() *value { return s.choice(label, s.isNone(a.reading()), b, a) })
	if b.kind == numberKind {
		return asNumber()
	}
	v := s.choice(label, s.isMissing(a), b, a)
	v.reading = func() *node[*numbers] { return asNumber().reading() }
	v.number = func() *node[*numbers] { return asNumber().number() }
	return v
}

// choice returns a where the test is true, and b elsewhere. Each view is chosen from that view of the two,
// so a field that is chosen keeps its text, and a quotient stays exact.
func (s *stage) choice(label string, test *node[*truths], a, b *value) *value {
	v := &value{kind: commonKind(a.kind, b.kind), label: label, backspace: a.backspace || b.backspace}
	v.bytewise = v.kind == textKind && (a.bytewise || a.kind == nilKind) && (b.bytewise || b.kind == nilKind)
	v.joins = v.kind == textKind && (a.joins || a.kind == nilKind) && (b.joins || b.kind == nilKind)
	copyNumbers := func(out, in *numbers, rows []uint8) {
		out.marked = out.marked || in.marked
		for _, r := range rows {
			out.Vector[r] = in.Vector[r]
		}
	}
	v.shown = chosen(s, test, a.shown, b.shown, s.copyTexts)
	v.text = chosen(s, test, a.text, b.text, s.copyTexts)
	v.reading = chosen(s, test, a.reading, b.reading, copyNumbers)
	v.number = chosen(s, test, a.number, b.number, copyNumbers)
	if a.test != nil && b.test != nil {
		v.test = chosen(s, test, a.test, b.test, copyTruths)
	}
	if a.list != nil && b.list != nil {
		v.list = chosen(s, test, a.list, b.list, s.copyLists)
	}
	return v
}

// commonKind returns the kind of a value that may be either of two.
func commonKind(a, b kind) kind {
	switch {
	case a == b || b == nilKind:
		return a
	case a == nilKind:
		return b
	case a == textKind || b == textKind:
		return textKind
	}
	return fieldKind
}

// chosen returns one view of a choice.
func chosen[T any, V vectorOf[T]](s *stage, test *node[*truths], viewA, viewB func() *node[V], copyRows func(out, in V, rows []uint8)) func() *node[V] {
	return sync.OnceValue(func() *node[V] {
		if test.constant && test.out.is[0] {
			return viewA()
		}
		if test.constant {
			return viewB()
		}
		a, b := viewA(), viewB()
		var room [windowSize]uint8
		return newNode(s, a.out, func(out V, rows []uint8) {
			is := test.eval(rows)
			part := is.pick(&room, rows, true)
			copyRows(out, a.eval(part), part)
			part = is.pick(&room, rows, false)
			copyRows(out, b.eval(part), part)
		}, test, a, b)
	})
}

func (s *stage) copyTexts(out, in *texts, rows []uint8) {
	s.putJoined(out, rows, in)
	for _, r := range rows {
		out.types[r] = in.types[r]
	}
	out.data = withSlack(out.data)
}
