package key

import (
	"bytes"
	"slices"

	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/row"
	"github.com/millrace/millrace/internal/scan"
)

// A Cutter finds the keys in the rows of a batch. Each goroutine needs its own.
type Cutter struct {
	Keys []Key

	columns []row.Column
	encoded row.Column
	numbers []row.Column // for each key, its encodings, if it is plain numbers in every row
	plain   bool
	joined  [][]byte // for each key, the texts that are no stretch of their rows
}

// NewCutter returns a cutter for keys whose names have been looked up.
func NewCutter(keys []Key) *Cutter {
	return &Cutter{Keys: keys, columns: make([]row.Column, len(keys)), numbers: make([]row.Column, len(keys)), joined: make([][]byte, len(keys))}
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
func (c *Cutter) Cut(b *row.Batch) []row.Column {
	stretches := b.Verbatim() || b.Format().Syntax == row.SortBlanks
	for i := range c.Keys {
		k, column := &c.Keys[i], &c.columns[i]
		if k.IsField() && b.Format().Syntax != row.SortBlanks {
			b.Column(column, k.Start.Field-1, nil)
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
		c.joined[i] = slices.Grow(text, input.Slack)
		column.Data = c.joined[i]
	}
	return c.columns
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
func (c *Cutter) Encode(closed bool) *row.Column {
	keys, columns := c.Keys, c.columns
	if len(keys) == 1 && keys[0].Order == (Order{}) && !closed {
		return &columns[0]
	}
	n, last := len(columns[0].Spans), len(keys)-1
	if closed {
		last++
	}
	if len(keys) > 1 && c.encodeNumbers(last) {
		return c.joinEncoded()
	}
	data, spans := c.encoded.Data[:0], slices.Grow(c.encoded.Spans[:0], n)[:n]
	oneNumber := len(keys) == 1 && keys[0].Kind == Numeric
	c.plain = oneNumber
	for r := 0; r < n; r++ {
		if oneNumber {
			data, r = appendPlainNumbers(data, spans, &columns[0], r, keys[0].Reverse)
			if r == n {
				break
			}
			c.plain = false
		}
		start := len(data)
		for i := range keys {
			switch order, text := keys[i].Order, columns[i].At(r); {
			case order.Kind == Numeric:
				data = appendNumeric(data, text, order.Reverse)
			case order == Order{} && i == last:
				data = scan.AppendShort(data, text)
			default:
				data = order.Append(data, text, i == last)
			}
		}
		spans[r] = row.Span{Start: start, End: len(data)}
	}
	c.encoded = row.Column{Data: slices.Grow(data, input.Slack), Spans: spans}
	return &c.encoded
}

// encodeNumbers encodes a column at a time, in vector code. It reports whether that was all there is to do: whether
// each key is plain numbers, or else is the last and needs no encoding. See BenchmarkEncode.
func (c *Cutter) encodeNumbers(last int) bool {
	for i, k := range c.Keys {
		if k.Kind != Numeric && (k.Order != Order{} || i != last) {
			return false
		}
	}
	for i, k := range c.Keys {
		if k.Kind != Numeric {
			continue
		}
		numbers, n := &c.numbers[i], len(c.columns[i].Spans)
		numbers.Spans = slices.Grow(numbers.Spans[:0], n)[:n]
		data, done := appendPlainNumbers(numbers.Data[:0], numbers.Spans, &c.columns[i], 0, k.Reverse)
		if numbers.Data = data; done < n {
			return false
		}
	}
	c.plain = true
	return true
}

// joinEncoded puts together what encodeNumbers has made. Short parts move without a branch on their length.
func (c *Cutter) joinEncoded() *row.Column {
	n := len(c.columns[0].Spans)
	data, spans := c.encoded.Data[:0], slices.Grow(c.encoded.Spans[:0], n)[:n]
	parts := make([]*row.Column, 0, 8)
	for i, k := range c.Keys {
		if parts = append(parts, &c.columns[i]); k.Kind == Numeric {
			parts[i] = &c.numbers[i]
		}
	}
	for r := range spans {
		start := len(data)
		for _, part := range parts {
			data = scan.AppendShort(data, part.At(r))
		}
		spans[r] = row.Span{Start: start, End: len(data)}
	}
	c.encoded = row.Column{Data: slices.Grow(data, input.Slack), Spans: spans}
	return &c.encoded
}

// EachKey is Cut and Encode for one key after another, all in the same memory, since each may be as long as a huge row.
// The encodings of a row, end to end, are what Encode would give.
func (c *Cutter) EachKey(b *row.Batch, closed bool, use func(i int, texts, encoded *row.Column)) {
	one := NewCutter(c.Keys[:1])
	for i := range c.Keys {
		one.Keys = c.Keys[i : i+1]
		texts := &one.Cut(b)[0]
		use(i, texts, one.Encode(closed || i < len(c.Keys)-1))
	}
}

// Overlap reports whether two keys may share some of a row, so that all together can be longer than it.
func Overlap(keys []Key) bool {
	reached := 0
	for _, k := range slices.SortedFunc(slices.Values(keys), func(a, b Key) int { return a.Start.Field - b.Start.Field }) {
		if k.Start.Field <= reached {
			return true
		}
		reached = max(k.Start.Field, k.End.Field)
		if k.End.Field == 0 || k.End.Char > hugeKey { // characters are counted on into the next fields
			reached = row.ToEnd
		}
	}
	return false
}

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
func (k *Key) stretch(b *row.Batch, r int) row.Span {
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
	return row.Span{Start: start, End: max(start, end)}
}

// appendDecoded appends the decoded fields that the key lies in, with separators between them, and returns its place among them.
// In a range of fields, a separator that is part of one is followed by the byte 0xff, so that different rows keep different keys.
func (k *Key) appendDecoded(dst []byte, b *row.Batch, r int) ([]byte, row.Span) {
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
	return dst, row.Span{Start: start, End: max(start, end)}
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
