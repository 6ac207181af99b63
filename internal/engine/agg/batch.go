package agg

import (
	"slices"

	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/scan"
)

// batch is some hundreds of rows, taken apart into vectors with one element for each row.
type batch struct {
	plan   *Plan
	data   []byte // holds the keys, and at least slack bytes after the last
	copied bool   // data is no part of the input, and serves only the keys
	keys   []scan.Span
	values [][]decimal.Small // for each numeric column; None where the value is missing or an extra
	inputs [][]decimal.Small // for each cell, what the row adds to it
	extras []extra
	whole  bool // no value is None, and no row is a partial result

	subtotals   []cellInput // from partial results that hold only Smalls
	wideSquares []cellInput // the values whose squares are no Smalls

	ones    []decimal.Small
	derived [][]decimal.Small // for each cell, room for its input
	held    []byte            // the text of extras that is not in the input
}

// extra is what a row holds beyond its Smalls.
type extra struct {
	line int
	tag  noteTag
	text []byte
}

// cellInput is what a row has for a cell, where that cannot be in the cell's vector.
type cellInput struct {
	line, cell int
	value      decimal.Small
}

// slack is how far past the start of a key or a value its bytes may be loaded.
const slack = keytable.Slack

// appendShort is append, without a call or a branch on the length where both slices have slack.
func appendShort(dst, text []byte) []byte {
	if len(text) > slack || cap(text) < slack || cap(dst)-len(dst) < slack {
		return append(dst, text...)
	}
	from, to := (*[slack]byte)(text[:slack]), (*[slack]byte)(dst[len(dst):len(dst)+slack])
	*(*[16]byte)(to[:]), *(*[8]byte)(to[16:]) = *(*[16]byte)(from[:]), *(*[8]byte)(from[16:])
	return dst[:len(dst)+len(text)]
}

func (p *Plan) newBatch() batch {
	return batch{
		plan:    p,
		values:  make([][]decimal.Small, len(p.columns)),
		inputs:  make([][]decimal.Small, len(p.cells)),
		derived: make([][]decimal.Small, len(p.cells)),
	}
}

// extended returns s with n more elements, which hold whatever its spare capacity held.
func extended[T any](s []T, n int) []T { return slices.Grow(s, n)[:len(s)+n] }

// reset gives the batch room for n rows.
func (b *batch) reset(n int) {
	b.keys = extended(b.keys[:0], n)
	for i := range b.values {
		b.values[i] = extended(b.values[i][:0], n)
	}
	b.extras, b.subtotals, b.held, b.whole = b.extras[:0], b.subtotals[:0], emptied(b.held), true
}

// truncate drops all but the first n rows.
func (b *batch) truncate(n int) {
	late := func(c cellInput) bool { return c.line >= n }
	b.keys, b.subtotals, b.wideSquares = b.keys[:n], slices.DeleteFunc(b.subtotals, late), slices.DeleteFunc(b.wideSquares, late)
	b.extras = slices.DeleteFunc(b.extras, func(e extra) bool { return e.line >= n })
}

func (b *batch) key(line int) []byte { return b.data[b.keys[line].Start:b.keys[line].End] }

// hold returns a copy of text, with slack, that lasts as long as the batch.
func (b *batch) hold(text []byte) []byte {
	b.held = append(slices.Grow(b.held, len(text)+slack), text...)
	return b.held[len(b.held)-len(text):]
}

// addText gives a value to some of the parts, as it stood in the input.
func (b *batch) addText(line int, text []byte, parts []int) {
	for _, part := range parts {
		b.extras = append(b.extras, extra{line, valueNote.of(part), text})
	}
}

// allOnes returns a vector that gives each row a 1.
func (b *batch) allOnes() []decimal.Small {
	for len(b.ones) < len(b.keys) {
		b.ones = append(b.ones, decimal.One)
	}
	return b.ones[:len(b.keys)]
}

// derive works out the inputs from the values.
func (b *batch) derive() {
	b.wideSquares = b.wideSquares[:0]
	for cell, part := range b.plan.cells {
		switch spec := b.plan.parts[part]; {
		case spec.kind == squareSum:
			b.inputs[cell] = b.squares(b.room(cell), spec)
		case !spec.kind.isCount():
			b.inputs[cell] = b.values[spec.column]
		case b.whole:
			b.inputs[cell] = b.allOnes()
		default:
			b.inputs[cell] = b.counts(b.room(cell), spec)
		}
	}
}

func (b *batch) room(cell int) []decimal.Small {
	b.derived[cell] = extended(b.derived[cell][:0], len(b.keys))
	return b.derived[cell]
}

func (b *batch) squares(dst []decimal.Small, spec partSpec) []decimal.Small {
	for line, value := range b.values[spec.column][:len(dst)] {
		var fits bool
		dst[line], fits = value.Square()
		if !fits {
			dst[line], b.wideSquares = decimal.None, append(b.wideSquares, cellInput{line, spec.cell, value})
		}
	}
	return dst
}

func (b *batch) counts(dst []decimal.Small, spec partSpec) []decimal.Small {
	copy(dst, b.allOnes())
	if spec.kind != rowCount {
		for line, value := range b.values[spec.column][:len(dst)] {
			if value == decimal.None {
				dst[line] = 0
			}
		}
	}
	for _, e := range b.extras {
		if e.tag == partialNote {
			dst[e.line] = 0
		}
	}
	for _, s := range b.subtotals {
		dst[s.line] = 0
	}
	return dst
}
