package batch

import (
	"slices"

	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/mem"
)

// Slack is how many bytes of spare capacity follow the text of a column, so that a hot loop may load whole words
// without checking for the end. Their content means nothing.
const Slack = 128

// A Type says what a field's text stands for. Only JSON tells the types apart.
type Type uint8

// The types.
const (
	String  Type = iota
	Number       // a computed number, which is missing if it has no text
	Missing      // JSON's null
	Literal      // a number, a truth value, an array or an object, as JSON wrote it
)

// A Column is one field of several rows. Data has Slack bytes of spare capacity.
type Column struct {
	Data  []byte
	Spans []Span
	Type  Type
	Types []Type // if not empty, one for each span, in place of Type
	Inner int    // if not 0, each span is several fields as they are to be printed, with so many separators between them
}

// At returns the text of row r.
func (c *Column) At(r int) []byte { return c.Data[c.Spans[r].Start:c.Spans[r].End] }

// TypeAt returns the type of row r.
func (c *Column) TypeAt(r int) Type {
	if len(c.Types) > 0 {
		return c.Types[r]
	}
	return c.Type
}

// Take makes c the given rows of another column, or all if rows is nil. The two share only their text.
func (c *Column) Take(from *Column, rows []uint32) {
	*c = Column{Data: from.Data, Spans: taken(c.Spans, from.Spans, rows), Type: from.Type, Types: taken(c.Types, from.Types, rows), Inner: from.Inner}
}

func taken[T any](dst, from []T, rows []uint32) []T {
	if rows == nil || len(from) == 0 {
		return append(dst[:0], from...)
	}
	dst = slices.Grow(dst[:0], len(rows))[:len(rows)]
	for at, r := range rows {
		dst[at] = from[r]
	}
	return dst
}

// A Builder makes a column of texts that lie in no input. Its memory is reused.
type Builder struct{ Column }

// Reset empties the builder.
func (b *Builder) Reset() { b.Data, b.Spans, b.Types = b.Data[:0], b.Spans[:0], b.Types[:0] }

// Add takes Data with one more text appended to it.
func (b *Builder) Add(data []byte) {
	b.Data, b.Spans = data, append(b.Spans, Span{Start: len(b.Data), End: len(data)})
}

// Done returns the texts that were added.
func (b *Builder) Done() Column {
	b.Data = slices.Grow(b.Data, Slack)
	return b.Column
}

// Repeat returns a column that has the same text in n rows. A builder that serves for this serves for nothing else.
func (b *Builder) Repeat(text string, n int) Column {
	if string(b.Data) != text {
		b.Data, b.Spans = append(b.Data[:0], text...), b.Spans[:0]
	}
	for len(b.Spans) < n {
		b.Spans = append(b.Spans, Span{End: len(text)})
	}
	column := b.Done()
	column.Spans = column.Spans[:n]
	return column
}

// AddAll adds a copy of each text of a column.
func (b *Builder) AddAll(more *Column) {
	at, first := len(b.Data), len(b.Spans)
	b.Spans = mem.Stretch(b.Spans, len(more.Spans))[:first+len(more.Spans)]
	spans := b.Spans[first:]
	if len(spans) == 0 {
		b.Data = slices.Grow(b.Data, Slack)
		return
	}
	start, end, gaps := more.Spans[0].Start, more.Spans[0].Start, 0
	for i, span := range more.Spans {
		spans[i] = Span{Start: at, End: at + span.End - span.Start}
		at, end, gaps = spans[i].End, span.End, gaps|(span.Start^end)
	}
	if b.Data = mem.Stretch(b.Data, at-len(b.Data)+Slack); gaps == 0 {
		b.Data = append(b.Data, more.Data[start:end]...)
	} else {
		b.Data = more.AppendTo(b.Data)
	}
}

// AppendTo appends all the texts to dst, which should have the capacity for them and Slack more.
func (c *Column) AppendTo(dst []byte) []byte {
	for spans := c.Spans; len(spans) > 0; {
		at, done := moveShortTexts(dst[:cap(dst)], len(dst), c.Data[:cap(c.Data)], spans)
		if dst, spans = dst[:at], spans[done:]; len(spans) > 0 {
			dst, spans = append(dst, c.Data[spans[0].Start:spans[0].End]...), spans[1:]
		}
	}
	return dst
}

// moveShortTexts is the loop of AppendTo up to a text that needs a call. With none, it keeps all in registers.
//
//go:noinline
func moveShortTexts(dst []byte, at int, data []byte, spans []Span) (end, done int) {
	for i, span := range spans {
		if span.End-span.Start > scan.Short || at+scan.Short > len(dst) || span.Start+scan.Short > len(data) {
			return at, i
		}
		scan.MoveShort((*[scan.Short]byte)(dst[at:at+scan.Short:at+scan.Short]), (*[scan.Short]byte)(data[span.Start:span.Start+scan.Short:span.Start+scan.Short]))
		at += span.End - span.Start
	}
	return at, len(spans)
}
