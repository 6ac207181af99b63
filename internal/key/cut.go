package key

import (
	"bytes"
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/datatype"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/scan"
)

// A Cutter finds the keys in the rows of a batch. Each goroutine needs its own.
type Cutter struct {
	Keys []Key

	// For each key:
	columns   []batch.Column // its texts
	joined    [][]byte       // those of them that are no stretch of their rows
	encodings []batch.Column
	parts     []scan.Part // the keys of all rows, encoded but perhaps for the 0 that closes them
	ends      []int
	swapped   [][]byte // the texts of a key that has Times
	packs     []bool   // whether vector code may encode its plain numbers

	encoded batch.Column // all the parts of each row, end to end
	bad     []int        // the rows that Encode found to have a bad key
	plain   bool
}

// NewCutter returns a cutter for keys whose names have been looked up.
func NewCutter(keys []Key) *Cutter {
	n := len(keys)
	c := &Cutter{Keys: keys, columns: make([]batch.Column, n), joined: make([][]byte, n), swapped: make([][]byte, n), encodings: make([]batch.Column, n)}
	for i := range keys {
		c.packs = append(c.packs, keys[i].packsPlain())
	}
	return c
}

// ReaderMost returns what the Most of a reader's Needs must be for keys. A key that runs to the end of a plain row
// is a stretch of its text, and needs no field cut past its first.
func ReaderMost(keys []Key, opts *row.Options) int {
	least, most := Needs(keys)
	if opts.Syntax == row.CSV || opts.Trim {
		return most
	}
	return least
}

// Cut returns a column for each key, with its text in each row. They are valid until the next call, and as long as the batch.
func (c *Cutter) Cut(b *row.Batch) []batch.Column {
	stretches := b.Verbatim() || b.Format().Syntax == row.SortBlanks
	for i := range c.Keys {
		k, column := &c.Keys[i], &c.columns[i]
		if k.IsField() && b.Format().Syntax != row.SortBlanks {
			if b.Column(column, k.Start.Field-1, nil); k.Times && !k.Numeric() {
				column.Data, c.swapped[i] = datatype.SwapZones(c.swapped[i], column.Data, column.Spans, batch.Slack)
			}
			continue
		}
		if k.SpansLine() && stretches && b.Format().Syntax == row.Separated {
			column.Data, column.Spans = b.Data, b.Rows(column.Spans, nil)
			continue
		}
		column.Data, column.Spans = b.Data, slices.Grow(column.Spans[:0], b.Len())[:b.Len()]
		if stretches {
			for r := range column.Spans {
				column.Spans[r] = k.stretch(b, r)
			}
			continue
		}
		text := c.joined[i][:0]
		for r := range column.Spans {
			text, column.Spans[r] = k.appendDecoded(text, b, r)
		}
		c.joined[i] = slices.Grow(text, batch.Slack)
		column.Data = c.joined[i]
	}
	return c.columns
}

// AsSorted returns a text that is no field of a batch as Cut would give it.
func (k *Key) AsSorted(text []byte) []byte {
	if k.Times && !k.Numeric() {
		text, _ = datatype.SwapZones(nil, slices.Grow(slices.Clip(text), batch.Slack), []batch.Span{{End: len(text)}}, 0)
	}
	return text
}

// Append appends the encoding of all the keys of row r of the batch that was cut last. Two rows compare as their encodings do.
func (c *Cutter) Append(dst []byte, r int) []byte {
	for i := range c.Keys {
		dst = c.Keys[i].Append(dst, c.columns[i].At(r), i == len(c.Keys)-1)
	}
	return dst
}

// Encode is Append for all the rows of the batch that was cut last. If closed, no encoding is the start of another,
// so that more may follow it. The column is valid until the next call. One key of plain bytes is not even copied.
func (c *Cutter) Encode(closed bool) *batch.Column {
	c.plain, c.bad, c.parts = true, c.bad[:0], c.parts[:0]
	if len(c.Keys) > 1 && len(c.columns[0].Data) > hugeBatch {
		return c.encodeHuge(closed)
	}
	for i := range c.Keys {
		closed, texts := closed || i < len(c.Keys)-1, &c.columns[i]
		if order := &c.Keys[i].Order; order.Kind != Bytes || order.Reverse || closed && !needsNoEscape(texts.Data) {
			texts, closed = c.encodeKey(i, closed), false
		} else if order.Fold {
			texts = c.foldKey(i)
		}
		after := closer[:0]
		if closed {
			after = closer[:1]
		} else if len(c.Keys) == 1 {
			return texts
		}
		c.parts = append(c.parts, scan.Part{Data: texts.Data, Spans: texts.Spans, After: after})
	}
	n := len(c.columns[0].Spans)
	c.ends = slices.Grow(c.ends[:0], n)[:n]
	data, spans, start := scan.Interleave(c.encoded.Data[:0], c.parts, n, c.ends), slices.Grow(c.encoded.Spans[:0], n)[:n], 0
	for r, end := range c.ends {
		spans[r], start = batch.Span{Start: start, End: end}, end
	}
	c.encoded = batch.Column{Data: slices.Grow(data, batch.Slack), Spans: spans}
	return &c.encoded
}

// hugeBatch is the size from which a batch's memory counts for more than its speed.
const hugeBatch = 1 << 20

// encodeHuge is Encode with no copy of a key on the way, and none left behind by a buffer that grows.
func (c *Cutter) encodeHuge(closed bool) *batch.Column {
	size := 0
	for i := range c.Keys {
		for r := range c.columns[i].Spans {
			size += c.Keys[i].sizeOf(c.columns[i].At(r)) + generalSize
		}
	}
	keys := batch.Builder{Column: batch.Column{Data: slices.Grow(c.encoded.Data[:0], size+hugeKey), Spans: c.encoded.Spans[:0]}}
	for r := range c.columns[0].Spans {
		data := keys.Data
		for i := range c.Keys {
			data = c.Keys[i].Append(data, c.columns[i].At(r), !closed && i == len(c.Keys)-1)
		}
		if keys.Add(data); c.check(r) != nil {
			c.bad = append(c.bad, r)
		}
	}
	c.encoded, c.plain = keys.Done(), false
	return &c.encoded
}

// closer holds the 0 that closes a key.
var closer [1 + scan.Short]byte

func needsNoEscape(text []byte) bool {
	return bytes.IndexByte(text, 0) < 0 && bytes.IndexByte(text, 1) < 0
}

// foldKey folds the case of one key of all rows, in one pass over a copy.
func (c *Cutter) foldKey(i int) *batch.Column {
	folded := batch.Builder{Column: c.encodings[i]}
	folded.Reset()
	folded.AddAll(&c.columns[i])
	fold(folded.Data)
	c.encodings[i] = folded.Column
	return &c.encodings[i]
}

// encodeKey encodes one key of all rows. Plain numbers go through vector code: see BenchmarkEncode.
func (c *Cutter) encodeKey(i int, closed bool) *batch.Column {
	order, texts, to := &c.Keys[i].Order, &c.columns[i], &c.encodings[i]
	n, packs := len(texts.Spans), c.packs[i]
	data, spans := to.Data[:0], slices.Grow(to.Spans[:0], n)[:n]
	for r := 0; r < n; r++ {
		if packs {
			if data, r = appendPlainNumbers(data, spans, texts, r, order); r == n {
				break
			}
		}
		start := len(data)
		data = order.Append(data, texts.At(r), !closed)
		spans[r] = batch.Span{Start: start, End: len(data)}
		if order.Kind == Number && string(data[start:]) == badMark {
			c.bad = append(c.bad, r)
		}
		c.plain = c.plain && !order.Numeric()
	}
	*to = batch.Column{Data: slices.Grow(data, batch.Slack), Spans: spans}
	return to
}

// Read is Cut and Encode for the batch that a reader has just given. A row whose key cannot be read is bad: it is an
// error, or under --skip-bad it leaves the batch, which may then be empty.
func (c *Cutter) Read(reader *row.Reader, b *row.Batch, closed bool) (*batch.Column, error) {
	c.Cut(b)
	keys := c.Encode(closed)
	if len(c.bad) == 0 {
		return keys, nil
	}
	slices.Sort(c.bad)
	if err := reader.Reject(slices.Compact(c.bad), c.check); err != nil {
		return nil, err
	}
	c.Cut(b)
	return c.Encode(closed), nil
}

// check says what is wrong with the keys of a row.
func (c *Cutter) check(r int) error {
	for i := range c.Keys {
		if err := c.Keys[i].Check(c.columns[i].At(r)); err != nil {
			return err
		}
	}
	return nil
}

// CanFail reports whether a row may be bad for what one of the keys holds.
func CanFail(keys []Key) bool {
	return slices.ContainsFunc(keys, func(k Key) bool { return k.Kind == Number })
}

// Texts returns what Cut gave last.
func (c *Cutter) Texts() []batch.Column { return c.columns }

// WerePlainNumbers reports whether the last Encode happened to see that all numeric keys are just digits, a minus and a point.
func (c *Cutter) WerePlainNumbers() bool { return c.plain }

// Release lets go of the cutter's memory, after a huge row.
func (c *Cutter) Release() { *c = *NewCutter(c.Keys) }

// IsField reports whether the key is one whole field.
func (k *Key) IsField() bool { return k.Start.Field == k.End.Field && !k.CutsFields() }

// CutsFields reports whether the key may start or end inside a field.
func (k *Key) CutsFields() bool {
	return k.Start.Char > 0 || k.End.Char > 0 || k.Start.SkipBlanks
}

// stretch returns the key as a part of its row. As in sort, characters may be counted on into the next field.
func (k *Key) stretch(b *row.Batch, r int) batch.Span {
	if !b.Has(r, k.Start.Field-1) {
		return b.Field(r, k.Start.Field-1) // the fill, or nothing
	}
	line := b.Data[:b.Row(r).End]
	start := advance(line, b.Raw(r, k.Start.Field-1).Start, k.Start.SkipBlanks, max(k.Start.Char-1, 0))
	end := len(line)
	if k.End.Field > 0 {
		field := b.Raw(r, k.End.Field-1)
		end = field.End
		if k.End.Char > 0 {
			end = advance(line, field.Start, k.End.SkipBlanks, k.End.Char)
		}
	}
	return batch.Span{Start: start, End: max(start, end)}
}

// appendDecoded appends the decoded fields that the key lies in, with separators between them, and returns its place among them.
// In a range of fields, a separator that is part of one is followed by the byte 0xff, so that different rows keep different keys.
func (k *Key) appendDecoded(dst []byte, b *row.Batch, r int) ([]byte, batch.Span) {
	sep, first, last := []byte(b.Format().Sep), k.Start.Field-1, k.End.Field-1
	if last < 0 {
		last = max(b.Width(r)-1, first)
	}
	start, lastStart := len(dst), len(dst)
	for i := first; i <= last && (i == first || b.Has(r, i) || b.Field(r, i).End > b.Field(r, i).Start); i++ {
		if i > first {
			dst = append(dst, sep...)
		}
		lastStart = len(dst)
		if text := b.Text(b.Field(r, i)); k.Start.Field == k.End.Field {
			dst = append(dst, text...)
		} else {
			dst = AppendInRange(dst, text, sep)
		}
	}
	start, end := advance(dst, start, k.Start.SkipBlanks, max(k.Start.Char-1, 0)), len(dst)
	if k.End.Char > 0 {
		end = advance(dst, lastStart, k.End.SkipBlanks, k.End.Char)
	}
	return dst, batch.Span{Start: start, End: max(start, end)}
}

// AppendInRange appends a decoded field as it stands in a key that is a range of fields.
func AppendInRange(dst, text, sep []byte) []byte {
	for at := bytes.Index(text, sep); at >= 0; at = bytes.Index(text, sep) {
		dst, text = append(append(dst, text[:at+len(sep)]...), 0xff), text[at+len(sep):]
	}
	return append(dst, text...)
}

// advance counts characters from the start of a field. As in sort, it may run on into the next.
func advance(line []byte, at int, blanks bool, chars int) int {
	if blanks {
		at = skipBlanks(line, at)
	}
	return min(at+chars, len(line))
}

func skipBlanks(text []byte, at int) int {
	for at < len(text) && isBlank(text[at]) {
		at++
	}
	return at
}

// isBlank includes LF, which a line can hold under -z.
func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }
