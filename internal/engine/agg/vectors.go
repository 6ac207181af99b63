package agg

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/scan"
)

// vectors are a batch, taken apart into slices with one element, or line, for each row.
type vectors struct {
	plan    *Plan
	data    []byte // holds the keys, and at least slack bytes after the last
	keys    []scan.Span
	codes   []uint32 // if not empty, lines with the same code have the same key, in all batches of one edition
	edition int
	values  [][]decimal.Small // for each numeric column; None where the value is missing or an extra
	hashes  [][]decimal.Small // for each hashed column; None where the value is missing
	texts   []batch.Column    // for each column, the values for its text parts, unless one is huge and all are extras
	inputs  [][]decimal.Small // for each cell, what the row adds to it
	extras  []extra
	inOrder bool // its rows come after all that the table has had
	whole   bool // no value is None, and no row is a partial result

	subtotals    []cellInput // from partial results that hold only Smalls
	wideProducts []cellInput // the values whose squares or products are no Smalls

	ones      []decimal.Small
	derived   [][]decimal.Small // for each cell, room for its input
	noted     int               // the bytes in extras
	textNotes int               // about the most that the texts take as notes
	held      []byte            // the text of extras that is not in the input
}

// extra is what a row holds beyond its Smalls.
type extra struct {
	line int
	tag  noteTag
	text []byte
}

// cellInput is what a row has for a cell, where that cannot be in the cell's vector.
type cellInput struct {
	line, cell    int
	value, factor decimal.Small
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

func (p *Plan) newVectors() vectors {
	return vectors{
		plan:    p,
		values:  make([][]decimal.Small, len(p.columns)),
		hashes:  make([][]decimal.Small, len(p.columns)),
		texts:   make([]batch.Column, len(p.columns)),
		inputs:  make([][]decimal.Small, len(p.cells)),
		derived: make([][]decimal.Small, len(p.cells)),
	}
}

// extended returns s with n more elements, which hold whatever its spare capacity held.
func extended[T any](s []T, n int) []T { return slices.Grow(s, n)[:len(s)+n] }

// reset gives the batch room for n rows.
func (b *vectors) reset(n int) {
	b.keys, b.codes = extended(b.keys[:0], n), b.codes[:0]
	for i := range b.values {
		if b.values[i] = extended(b.values[i][:0], n); b.plan.columns[i].hashed {
			b.hashes[i] = extended(b.hashes[i][:0], n)
		}
	}
	b.extras, b.subtotals, b.held, b.whole = b.extras[:0], b.subtotals[:0], emptied(b.held), true
	b.noted, b.textNotes = 0, 0
	for i := range b.texts {
		b.texts[i].Spans = b.texts[i].Spans[:0]
	}
}

func (b *vectors) hasTexts(column int) bool { return len(b.texts[column].Spans) > 0 }

// isOnlyInputs reports whether the inputs are all that the rows add to their groups.
func (b *vectors) isOnlyInputs() bool { return len(b.extras)+len(b.subtotals)+len(b.wideProducts) == 0 }

// truncate drops all but the first n rows.
func (b *vectors) truncate(n int) {
	late := func(c cellInput) bool { return c.line >= n }
	b.keys, b.subtotals, b.wideProducts = b.keys[:n], slices.DeleteFunc(b.subtotals, late), slices.DeleteFunc(b.wideProducts, late)
	b.extras = slices.DeleteFunc(b.extras, func(e extra) bool { return e.line >= n })
}

func (b *vectors) key(line int) []byte { return b.data[b.keys[line].Start:b.keys[line].End] }

// hold returns a copy of text, with slack, that lasts as long as the batch.
func (b *vectors) hold(text []byte) []byte {
	b.held = append(slices.Grow(b.held, len(text)+slack), text...)
	return b.held[len(b.held)-len(text):]
}

// addText gives a value to some of the parts, as it stood in the input.
func (b *vectors) addText(line int, text []byte, parts []int) {
	for _, part := range parts {
		b.addNote(line, valueNote.of(part), text)
	}
}

func (b *vectors) addNote(line int, tag noteTag, text []byte) {
	b.extras, b.noted = append(b.extras, extra{}), b.noted+len(text)
	e := &b.extras[len(b.extras)-1] // a whole one would be built on the stack, and its copy wait for those stores
	e.line, e.tag, e.text = line, tag, text
}

func textOf(data []byte, span scan.Span) []byte { return data[span.Start:span.End] }

// bytesOf returns the memory of some numbers.
func bytesOf[T uint32 | batch.Type | scan.Span](numbers []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(numbers))), len(numbers)*int(unsafe.Sizeof(numbers[0])))
}

func fill[T any](s []T, value T) {
	const few = 32 // after which it is quicker to copy what is done
	for i := range s[:min(len(s), few)] {
		s[i] = value
	}
	for done := few; done < len(s); done *= 2 {
		copy(s[done:], s[:done])
	}
}

// beginSized and endSized stand around the appending of a text, to put its size before it. That began at dst[start].
func beginSized(dst []byte) []byte { return append(dst, 0) }

func endSized(dst []byte, start int) []byte {
	size := len(dst) - start - 1
	if size < 0x80 {
		dst[start] = byte(size)
		return dst
	}
	var room [binary.MaxVarintLen64]byte
	return slices.Replace(dst, start, start+1, binary.AppendUvarint(room[:0], uint64(size))...)
}

func appendSized(dst, text []byte) []byte {
	return appendShort(binary.AppendUvarint(dst, uint64(len(text))), text)
}

func cutSized(data []byte) (text, rest []byte) {
	size, n := uint64(data[0]), 1
	if size >= 0x80 {
		size, n = binary.Uvarint(data)
	}
	return data[n : n+int(size)], data[n+int(size):]
}

// allOnes returns a vector that gives each row a 1.
func (b *vectors) allOnes() []decimal.Small {
	for len(b.ones) < len(b.keys) {
		b.ones = append(b.ones, decimal.One)
	}
	return b.ones[:len(b.keys)]
}

// derive works out the inputs from the values.
func (b *vectors) derive() {
	b.wideProducts = b.wideProducts[:0]
	for cell, part := range b.plan.cells {
		switch spec := b.plan.parts[part]; {
		case spec.kind == squareSum:
			b.inputs[cell] = b.products(b.room(cell), spec, b.values[spec.column])
		case spec.kind == productSum:
			b.inputs[cell] = b.products(b.room(cell), spec, b.values[spec.column-1])
		case !spec.kind.isCount():
			b.inputs[cell] = b.values[spec.column]
		case b.whole:
			b.inputs[cell] = b.allOnes()
		default:
			b.inputs[cell] = b.counts(b.room(cell), spec)
		}
	}
}

func (b *vectors) room(cell int) []decimal.Small {
	b.derived[cell] = extended(b.derived[cell][:0], len(b.keys))
	return b.derived[cell]
}

// products multiplies a part's values by factors, which are None in the same lines.
func (b *vectors) products(dst []decimal.Small, spec partSpec, factors []decimal.Small) []decimal.Small {
	for line, value := range b.values[spec.column][:len(dst)] {
		if dst[line] = decimal.None; value == decimal.None {
			continue
		}
		if product, fits := value.Times(factors[line]); fits {
			dst[line] = product
		} else {
			b.wideProducts = append(b.wideProducts, cellInput{line, spec.cell, value, factors[line]})
		}
	}
	return dst
}

func (b *vectors) counts(dst []decimal.Small, spec partSpec) []decimal.Small {
	copy(dst, b.allOnes())
	if spec.kind != rowCount {
		for line, value := range b.values[spec.column][:len(dst)] {
			dst[line] = decimal.One * decimal.Small(bit(value != decimal.None))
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
