package row

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/format/rawjson"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/scan"
)

// A Batch is some rows of a block, cut into fields. It is valid until its reader's next call of Next or Load.
type Batch struct {
	// Data holds the text that all spans point into, and has input.Slack bytes of spare capacity.
	// In it, each row is followed by its line end.
	Data []byte

	// Counting through all rows, field k runs from before[k]+1 to ends[k], quotes included. Where one byte
	// parts the fields, the two are views of the same offsets.
	before, ends []uint32

	// As a rule all rows are alike, and row r has the fields from r*stride on. If not, stride is 0 and places says it.
	count, stride, width int
	places               []place

	typed  typedLines
	hidden int // how many fields follow the end of each row

	format    *Format
	offset    int  // of Data in the block
	size      int  // of the part of Data that is rows
	coded     bool // some field is not its text as it stands: it has quotes, or blanks to trim
	blanks    bool // a row may be blank
	hasCR     bool // a field may hold a CR
	untabbed  bool // its cutter has seen that it holds no TAB
	quoted    bool // a quote was seen on the way to the separators
	printable bool // and no control character
	escaped   bool // some field's text is no part of the row, as that of "a""b" is not
	lacking   bool // some row lacks a field that is wanted
	fill      Span // what such a field reads as
	filled    bool // and whether the user chose that
}

// A place is a row's text, less its end, and its fields among those of the batch.
type place struct{ start, end, first, width uint32 }

// Len returns the number of rows.
func (b *Batch) Len() int { return b.count }

// Format returns the format that the rows are in.
func (b *Batch) Format() *Format { return b.format }

// HasQuote reports whether the rows, if one byte parts their fields, hold a double quote.
func (b *Batch) HasQuote() bool { return b.quoted }

// Printable reports whether it is known that no field holds a byte below a space.
func (b *Batch) Printable() bool { return b.printable && !b.filled }

// Text returns the bytes of a span.
func (b *Batch) Text(s Span) []byte { return b.Data[s.Start:s.End] }

// Row returns row r as it came, less its end.
func (b *Batch) Row(r int) Span {
	if b.stride > 0 {
		return Span{Start: int(b.before[r*b.stride] + 1), End: int(b.before[(r+1)*b.stride])}
	}
	return Span{Start: int(b.places[r].start), End: int(b.places[r].end)}
}

// Line returns row r as it came, with its end.
func (b *Batch) Line(r int) []byte {
	s := b.Row(r)
	return b.Data[s.Start : s.End+1]
}

// Lines returns where each row lies, with its end. It reuses the memory of buf.
func (b *Batch) Lines(buf []Span) []Span {
	lines := slices.Grow(buf[:0], b.count)[:b.count]
	if b.stride > 0 {
		scan.Gather(lines, b.before, b.stride, b.stride, 1)
		return lines
	}
	for r, p := range b.places[:len(lines)] {
		lines[r] = Span{Start: int(p.start), End: int(p.end) + 1}
	}
	return lines
}

// Rows is Row for the given rows, or for all if rows is nil. It reuses the memory of buf.
func (b *Batch) Rows(buf []Span, rows []uint32) []Span {
	n := len(rows)
	if rows == nil {
		n = b.count
	}
	spans := slices.Grow(buf[:0], n)[:n]
	if b.stride > 0 {
		gather(spans, b.before, b.stride, b.stride, rows)
		return spans
	}
	for at := range spans {
		spans[at] = b.Row(rowAt(rows, at))
	}
	return spans
}

// Width returns how many fields row r has. See Needs.Most.
func (b *Batch) Width(r int) int {
	_, width := b.fields(r)
	return width - b.hidden
}

func (b *Batch) fields(r int) (first, width int) {
	if b.stride > 0 {
		return r * b.stride, b.width
	}
	return int(b.places[r].first), int(b.places[r].width)
}

func (b *Batch) raw(k int) Span { return Span{Start: int(b.before[k] + 1), End: int(b.ends[k])} }

// Has reports whether row r has field i.
func (b *Batch) Has(r, i int) bool {
	first, width := b.fields(r)
	if i >= width {
		return b.hasRequestPart(r, i)
	}
	return b.format.Syntax != JSON || b.ends[first+i] != absent
}

// Raw returns field i of row r as it is written. A field that the row lacks is empty, and lies at its end.
func (b *Batch) Raw(r, i int) Span {
	if first, width := b.fields(r); i < width && b.Has(r, i) {
		return b.raw(first + i)
	}
	end := b.Row(r).End
	return Span{Start: end, End: end}
}

// Verbatim reports whether every field is its Raw text, so that a range of fields is one stretch of its row.
func (b *Batch) Verbatim() bool { return !b.coded && (!b.filled || !b.lacking) }

// Field returns the text of field i of row r. One that the row lacks is Options.Fill, or empty.
func (b *Batch) Field(r, i int) Span {
	first, width := b.fields(r)
	switch {
	case i >= width && b.hasRequestPart(r, i):
		return b.requestPart(r, i)
	case i >= width:
		return b.fill
	case b.coded:
		return b.decode(b.raw(first + i))
	}
	return b.raw(first + i)
}

// Type returns the type of field i of row r. Only values that were read from JSON or Parquet are other than Text.
func (b *Batch) Type(r, i int) batch.Type {
	switch {
	case b.typed.has(i):
		return b.typeOfTyped(r, i)
	case b.format.Syntax != JSON:
		return batch.String
	case b.Has(r, i):
		return rawjson.TypeOf(b.Text(b.Raw(r, i)))
	case b.filled:
		return batch.String
	}
	return batch.Missing
}

// Column sets dst to field i of the given rows, or of all if rows is nil. It reuses the memory of dst.
func (b *Batch) Column(dst *batch.Column, i int, rows []uint32) {
	n := len(rows)
	if rows == nil {
		n = b.count
	}
	*dst = batch.Column{Data: b.Data, Spans: slices.Grow(dst.Spans[:0], n)[:n], Types: dst.Types[:0]}
	for at := 0; b.typed.has(i) && at < n; at++ {
		dst.Types = append(dst.Types, b.typeOfTyped(rowAt(rows, at), i))
	}
	if b.stride > 0 && i < b.width {
		gather(dst.Spans, b.before[i:], b.stride, 1, rows)
		if b.coded {
			b.decodeAll(dst.Spans)
		}
		return
	}
	if b.format.Syntax == JSON {
		b.gatherJSON(dst, i, rows)
		return
	}
	spans, places, before, ends, coded := dst.Spans, b.places, b.before, b.ends, b.coded || b.stride > 0
	for at := range spans {
		if r := rowAt(rows, at); coded || i >= int(places[r].width) {
			spans[at] = b.Field(r, i)
		} else {
			k := int(places[r].first) + i
			spans[at] = Span{Start: int(before[k] + 1), End: int(ends[k])}
		}
	}
}

// ParseColumn fills dst with field i of some rows, if those follow each other in a grid and all are written as plain numbers.
func (b *Batch) ParseColumn(dst []decimal.Small, i int, rows []uint32, point byte) bool {
	return b.stride > 0 && 0 <= i && i < b.width && scan.IsRange(rows) &&
		decimal.ParseFields(dst, b.Data[:cap(b.Data)], b.before[int(rows[0])*b.stride+i:], b.stride, point)
}

// rowAt returns one of the rows that Column was given.
func rowAt(rows []uint32, at int) int {
	if rows == nil {
		return at
	}
	return int(rows[at])
}

func gather(spans []Span, bounds []uint32, stride, fields int, rows []uint32) {
	switch {
	case rows == nil:
		scan.Gather(spans, bounds, stride, fields, 0)
	case scan.IsRange(rows):
		scan.Gather(spans, bounds[int(rows[0])*stride:], stride, fields, 0)
	default:
		for at, r := range rows[:len(spans)] {
			k := int(r) * stride
			spans[at] = Span{Start: int(bounds[k] + 1), End: int(bounds[k+fields])}
		}
	}
}

// Alike reports whether all rows have the same fields.
func (b *Batch) Alike() bool {
	if b.format.Syntax == JSON {
		return !slices.Contains(b.ends, absent)
	}
	return b.stride > 0 || !slices.ContainsFunc(b.places, func(p place) bool { return p.width != b.places[0].width })
}

// Unbroken reports whether it is plain to see that no field holds a TAB or the end of a line.
func (b *Batch) Unbroken() bool {
	f := b.format
	if b.filled || b.hasCR || f.Syntax == CSV && b.coded || f.Syntax == JSON && b.escaped {
		return false
	}
	return f.Sep == "\t" || f.Syntax == Blanks || b.untabbed || bytes.IndexByte(b.Data, '\t') < 0
}

// Grid serves the hottest loops. It succeeds if all rows have Width(0) fields that need no decoding, as in nearly
// every batch of a plain table. Field i of row r then runs from bounds[r*stride+i]+1 to bounds[r*stride+i+1],
// and the row's line end is at bounds[(r+1)*stride].
func (b *Batch) Grid() (bounds []uint32, stride int, ok bool) {
	return b.before, b.stride, b.stride > 0 && b.Verbatim()
}

// Bounds serves a hot loop over the fields of row r: field i runs from before[i]+1 to ends[i]. It returns none
// if a field that starts with no quote may need decoding.
func (b *Batch) Bounds(r int) (before, ends []uint32) {
	if b.coded && !b.format.isUsualCSV() {
		return nil, nil
	}
	first, width := b.fields(r)
	return b.before[first : first+width], b.ends[first : first+width]
}

// Stretches reports whether Stretch may be called: the batch is a Grid, or would be one but for the quotes of some fields.
func (b *Batch) Stretches() bool {
	return b.stride > 0 && (b.Verbatim() || b.format.isUsualCSV() && (!b.filled || !b.lacking))
}

// isUsualCSV reports whether a field differs from its text only by quotes, as RFC 4180 has them.
func (f *Format) isUsualCSV() bool { return f.Syntax == CSV && !f.Trim && !f.Single && f.Escape == 0 }

// Bare reports whether field i is written without quotes in all the given rows of a batch that Stretches.
func (b *Batch) Bare(i int, rows []uint32) bool {
	if !b.coded {
		return true
	}
	data, before, stride := b.Data, b.before[i:], b.stride
	for _, r := range rows {
		if data[before[int(r)*stride]+1] == '"' {
			return false
		}
	}
	return true
}

// Stretch is Column for the fields from i up to end together. The batch must have them all, and they must be Bare, and the column
// can go only to a printer that Keeps the format.
func (b *Batch) Stretch(dst *batch.Column, i, end int, rows []uint32) {
	*dst = batch.Column{Data: b.Data, Spans: b.stretches(dst.Spans, i, end, rows), Types: dst.Types[:0], Inner: end - i - 1}
}

// stretches returns where the fields from i up to end lie in some rows of a grid, as they are written. It reuses the memory of buf.
func (b *Batch) stretches(buf []Span, i, end int, rows []uint32) []Span {
	spans := slices.Grow(buf[:0], len(rows))[:len(rows)]
	gather(spans, b.before[i:], b.stride, end-i, rows)
	return spans
}

// Fault blames err on the line where row r starts. It must be returned from the work on the batch's block.
func (b *Batch) Fault(r int, err error) error { return input.At(b.Origin(r), err) }

// Origin returns where row r starts in its block.
func (b *Batch) Origin(r int) int { return b.offset + b.Row(r).Start }

func (b *Batch) decode(s Span) Span {
	switch b.format.Syntax {
	case JSON:
		return b.decodeJSON(s)
	case CSV:
		if b.format.Trim {
			s = b.trim(s)
		}
		if s.Start == s.End || b.Data[s.Start] != '"' || b.format.Single && !isQuoted(b.Text(s)) {
			return s
		}
		s = Span{Start: s.Start + 1, End: s.End - 1}
		if !b.escaped || !b.format.hasEscapes(b.Text(s)) {
			return s
		}
		return b.shadow(s, b.format.appendUnescaped)
	default:
		return b.trim(s)
	}
}

// decodeAll decodes the fields of a column. One quoted column makes a whole batch of CSV coded, so the others are
// told by their first bytes, with no call: that took a seventh of the time of TPC-H's query 1.
func (b *Batch) decodeAll(spans []Span) {
	data, onlyQuotes := b.Data, b.format.Syntax == CSV && !b.format.Trim
	if onlyQuotes {
		spans = fromFirstQuote(data, spans)
	}
	if b.format.isUsualCSV() && !b.escaped {
		dropQuotes(data[:cap(data)], spans)
		return
	}
	if b.format.isUsualCSV() && len(spans) > 0 && b.size <= 2*DefaultChunk {
		b.unquoteAll(spans)
		return
	}
	for at, s := range spans {
		if !onlyQuotes || s.Start < s.End && data[s.Start] == '"' {
			spans[at] = b.decode(s)
		}
	}
}

// Inlined beside a call, this loop would keep its variables in memory.
//
//go:noinline
func fromFirstQuote(data []byte, spans []Span) []Span {
	for at := range spans {
		if start := uint(spans[at].Start); start < uint(len(data)) && data[start] == '"' {
			return spans[at:]
		}
	}
	return nil
}

// dropQuotes has no branch on which fields are in quotes, as that could not be predicted.
//
//go:noinline
func dropQuotes(data []byte, spans []Span) {
	for at, s := range spans {
		quoted := int(uint(data[s.Start]^'"')-1) & (s.Start - s.End) >> (bits.UintSize - 1) // -1 or 0
		spans[at] = Span{Start: s.Start - quoted, End: s.End + quoted}
	}
}

func (b *Batch) trim(s Span) Span {
	text := bytes.TrimLeft(b.Text(s), " \t")
	start := s.End - len(text)
	return Span{Start: start, End: start + len(bytes.TrimRight(text, " \t"))}
}

// shadow decodes a field into the second half of Data, at the place that the field has in the first. Decoded text is
// never longer than its source, so fields do not overlap, and decoding one twice takes no more memory.
func (b *Batch) shadow(s Span, appendDecoded func(dst, text []byte) []byte) Span {
	start := b.size + s.Start
	return Span{Start: start, End: start + len(appendDecoded(b.Data[start:start], b.Text(s)))}
}

// add adds a field to the row that a cutter is at.
func (b *Batch) add(start, end int) {
	b.before, b.ends = append(b.before, uint32(start-1)), append(b.ends, uint32(end))
}
