// Package batch is what passes between formats and engines: some hundred rows, seen a column at a time.
//
// A Batch is lazy. A column is cut, decoded or computed only when it is asked for, and only for the rows that are asked for.
// Empty text and decimal.None mean missing, so there is no mask of valid values. Rows may differ in width.
//
// Rows and columns count from 0 here, and from 1 in all that a user reads or writes.
package batch

import (
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/scan"
)

// A Span is where some text lies in the bytes of a batch or a column.
type Span = scan.Span

// A Batch is some rows. It is valid until the function that it was given to returns.
//
// Where a method takes rows, they ascend, and nil stands for all.
type Batch interface {
	Len() int
	// Width returns how many columns row r has.
	Width(r int) int
	// Has reports whether row r has column i. A row of JSON may lack any.
	Has(r, i int) bool
	// Column sets dst to the text of column i, and may reuse the memory of its Spans and Types. The text lasts as long as the batch.
	Column(dst *Column, i int, rows []uint32)
	// Origin returns where row r came from in the block that is being read, for input.At.
	Origin(r int) int
}

// Numeric is a Batch that holds some columns as numbers, which then need not be printed and parsed.
type Numeric interface {
	// Numbers returns column i, unless it is held as text or some value is no decimal.Small.
	Numbers(i int, rows []uint32) (values []decimal.Small, ok bool)
}

// Even is a Batch that can tell at once whether all its rows have the same columns.
type Even interface{ Alike() bool }

// Constant is a Batch that knows which of its columns have the same text in every row.
type Constant interface {
	Constant(i int) (text string, ok bool)
}

// Tokens is a Batch whose first column is words in the order of their text, with no TAB or line end in them.
type Tokens interface {
	// Tokens returns that column.
	Tokens() (text []byte, spans []Span)
}

// Text is a Batch that was cut from lines, whose bytes and separators serve the hottest loops.
type Text interface {
	Batch
	// Bytes returns the text that all spans point into. In it, each row is followed by its line end.
	Bytes() []byte
	// Row returns row r as it came, less its end.
	Row(r int) Span
	// Lines returns where each row lies, with its end. It reuses the memory of buf.
	Lines(buf []Span) []Span
	// Printable reports whether it is known that no field holds a byte below a space.
	Printable() bool
	// Grid succeeds if all rows are equally wide, and need no decoding. Column i of row r then runs from bounds[r*stride+i]+1
	// to bounds[r*stride+i+1], and the row's line end is at bounds[(r+1)*stride].
	Grid() (bounds []uint32, stride int, ok bool)
}

// Columns is the plainest Batch: columns that are all there, and equally long.
type Columns []Column

// Len returns the number of rows.
func (c Columns) Len() int {
	if len(c) == 0 {
		return 0
	}
	return len(c[0].Spans)
}

// Width returns the number of columns.
func (c Columns) Width(int) int { return len(c) }

// Alike is true.
func (c Columns) Alike() bool { return true }

// Has reports whether there is a column i.
func (c Columns) Has(_, i int) bool { return i < len(c) }

// Column sets dst to column i of the given rows.
func (c Columns) Column(dst *Column, i int, rows []uint32) { dst.Take(&c[i], rows) }

// Origin is the start of the block, as the rows come from no one line.
func (c Columns) Origin(int) int { return 0 }
