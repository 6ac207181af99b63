package expr

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
)

// A vector holds one value for each row of a window. Only those of rows that were asked for mean anything.
type vector interface {
	reset()  // forgets the last window
	spread() // gives every row the value of the first
}

type vectorOf[T any] interface {
	*T
	vector
}

// blank has vectors that are never written.
var blank struct {
	numbers numbers
	texts   texts
	lists   lists
	truths  truths
	heads   heads
}

// A node computes one part of an expression.
type node[V vector] struct {
	out      V
	newOut   func() V // until out is the node's own. Many are never computed, and none is where steps are only checked.
	compute  func(out V, rows []uint8)
	stage    *stage
	constant bool // out is the same for all rows, and already filled
	level    int  // see shared.go

	window uint64  // the one that out is for
	done   []uint8 // the rows of that window that are computed
	room   [windowSize]uint8

	// If out is shared by all rows that come from one:
	ancestor uint64
	fault    *Fault // of all those rows
	fleeting bool   // it is a long number, which lasts for only one window
}

// An operand is a node of any type.
type operand interface {
	// dependence returns its level, or -1 if it is constant.
	dependence(s *stage) int
}

func (n *node[V]) dependence(*stage) int {
	if n.constant {
		return -1
	}
	return n.level
}

// ofInput is the operand of a node that reads the input's row, and varying that of one that reads the stage's item.
type (
	ofInput struct{}
	varying struct{}
)

func (ofInput) dependence(*stage) int   { return 0 }
func (varying) dependence(s *stage) int { return len(s.ancestors) }

// newNode returns a node, which is computed here and now if all its operands are constant. If that fails, it is
// left to fail for each row that needs it, which may be none.
// Otherwise its vector is unset, which others may share, until it is first computed.
func newNode[T any, V vectorOf[T]](s *stage, unset V, compute func(out V, rows []uint8), operands ...operand) *node[V] {
	level := -1
	for _, o := range operands {
		level = max(level, o.dependence(s))
	}
	n := &node[V]{out: unset, newOut: func() V { return new(T) }, compute: compute, stage: s, level: max(level, 0)}
	if level < 0 {
		out, spent := V(new(T)), s.spent
		n.out, n.newOut, s.size = out, nil, 1
		compute(out, allRows[:1])
		out.spread()
		n.constant, s.wideFixed = !s.faulty, s.wideUsed
		if s.faulty {
			s.spent = spent
			out.reset()
		}
		s.clearFaults()
	}
	return n
}

// eval returns the node's vector, computed for at least the given rows.
func (n *node[V]) eval(rows []uint8) V {
	if n.newOut != nil {
		n.out, n.newOut = n.newOut(), nil
	}
	switch {
	case n.constant || len(rows) == 0:
	case n.isShared():
		n.evalShared(rows)
	case n.window != n.stage.window:
		n.window, n.ancestor, n.done = n.stage.window, 0, append(n.room[:0], rows...)
		n.out.reset()
		n.compute(n.out, rows)
	case len(n.done) < n.stage.size && !bytes.Equal(n.done, rows):
		n.evalRest(rows)
	}
	return n.out
}

func (n *node[V]) evalRest(rows []uint8) {
	var done [windowSize]bool
	for _, r := range n.done {
		done[r] = true
	}
	before := len(n.done)
	for _, r := range rows {
		if !done[r] {
			n.done = append(n.done, r)
		}
	}
	if len(n.done) > before {
		n.compute(n.out, n.done[before:])
	}
}

func spread[T any](values *[windowSize]T) {
	for r := range values {
		values[r] = values[0]
	}
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// numbers is the vector of a number. decimal.None is missing, and a decimal.Link is one of the marks
// below or leads to a Ratio of the stage.
type numbers struct {
	decimal.Vector
	marked bool // some row may have a mark
}

// The marks for a text that was read as a number and is none.
var (
	notNumber = decimal.Link(0)
	tooLong   = decimal.Link(1)
)

const marks = 2

func isMark(x decimal.Small) bool { return x == notNumber || x == tooLong }

// isValue reports whether x is a number, of any length.
func isValue(x decimal.Small) bool { return x.IsNumber() || x != decimal.None && !isMark(x) }

func (n *numbers) reset()  { n.marked = false }
func (n *numbers) spread() { spread((*[windowSize]decimal.Small)(&n.Vector)) }

func (s *stage) numbers(compute func(out *numbers, rows []uint8), operands ...operand) *node[*numbers] {
	return newNode(s, &blank.numbers, compute, operands...)
}

// slack is the capacity that computed texts have past their end, so that they can be read a word at a time.
const slack = 64

func withSlack(data []byte) []byte { return slices.Grow(data, slack) }

// keptLength is the longest array that a vector holds on to between windows.
const keptLength = 256 << 10

// texts is the vector of a text. The empty text is the missing one. A node that only cuts its operand's
// texts shares their data, and any other appends to its own.
type texts struct {
	data  []byte
	spans [windowSize]batch.Span
	types [windowSize]batch.Type
}

func (t *texts) reset() { t.data = emptied(t.data) }

func emptied[T any](values []T) []T {
	if len(values) > keptLength {
		return nil
	}
	return values[:0]
}

func (t *texts) spread() {
	spread(&t.spans)
	spread(&t.types)
}

func (s *stage) texts(compute func(out *texts, rows []uint8), operands ...operand) *node[*texts] {
	return newNode(s, &blank.texts, compute, operands...)
}

// builtTexts is texts for a node that appends to its own data.
func (s *stage) builtTexts(compute func(out *texts, rows []uint8), operands ...operand) *node[*texts] {
	return s.texts(func(out *texts, rows []uint8) {
		compute(out, rows)
		out.data = withSlack(out.data)
	}, operands...)
}

func (t *texts) at(r uint8) []byte { return t.data[t.spans[r].Start:t.spans[r].End] }

func (t *texts) size(r uint8) int { return t.spans[r].End - t.spans[r].Start }

// put makes row r's text all that was appended to t.data to give data.
func (t *texts) put(r uint8, data []byte) {
	t.spans[r], t.data = batch.Span{Start: len(t.data), End: len(data)}, data
}

// head returns the first 8 bytes of row r's text, padded with zeros, as a number that sorts as they do.
func (t *texts) head(r uint8) uint64 {
	span := t.spans[r]
	return binary.BigEndian.Uint64(t.data[span.Start:span.Start+8]) & headMasks[min(uint(span.End-span.Start), 8)]
}

// headMasks selects the first n bytes of a head.
var headMasks = func() (masks [9]uint64) {
	for n := range masks {
		masks[n] = ^(^uint64(0) >> (8 * n))
	}
	return masks
}()

// lists is the vector of a list. The items of all rows lie in one array, each as text with a type.
type lists struct {
	of    [windowSize]batch.Span // which of the items are each row's
	items []item
	data  []byte
}

type item struct {
	start, end uint32 // in data
	typ        batch.Type
}

func (it item) span() batch.Span { return batch.Span{Start: int(it.start), End: int(it.end)} }

// itemSize is what an item takes of memory, beside its text.
const itemSize = 12

func (l *lists) reset()  { l.items, l.data = emptied(l.items), emptied(l.data) }
func (l *lists) spread() { spread(&l.of) }

func (s *stage) lists(compute func(out *lists, rows []uint8), operands ...operand) *node[*lists] {
	return newNode(s, &blank.lists, compute, operands...)
}

func (l *lists) at(r uint8) []item { return l.items[l.of[r].Start:l.of[r].End] }

func (l *lists) text(it item) []byte { return l.data[it.start:it.end] }
