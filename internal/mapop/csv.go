package mapop

// CSV, as in RFC 4180, on every core.
//
// A line end between quotes does not end a row, so blocks cannot be cut at any
// line end. The reader asks csvFramer.wholeRows, which visits only the quotes,
// where a block's last row ends; workers then cut the rows of their blocks into
// fields. Both must agree on bad rows too, or --skip-bad would depend on the
// size of a block: a bad row ends with the line in which its fault lies.

import (
	"bytes"
	"errors"

	"github.com/millrace/millrace/internal/scan"
)

var (
	errBareQuote  = errors.New("a quote in a field that does not start with one")
	errAfterQuote = errors.New("text after a closing quote")
)

// csvBlock is what the cutter and the framer have in common.
type csvBlock struct {
	markedBlock
	sep separator
	// lineEnds are LF and, without --raw, CR. A CRLF ends a row and then an empty one, which is skipped.
	lineEnds string
}

func newCSVBlock(marked markedBlock, sep string, raw bool) csvBlock {
	if raw {
		return csvBlock{marked, separator(sep), "\n"}
	}
	return csvBlock{marked, separator(sep), "\r\n"}
}

func (b *csvBlock) endsLine(pos int) bool {
	return b.data[pos] == '\n' || b.data[pos] == b.lineEnds[0]
}

func (b *csvBlock) endsField(pos int) bool {
	return b.sep.at(b.data, pos) || b.endsLine(pos)
}

func (b *csvBlock) nextLine(pos int) int {
	return pos + bytes.IndexAny(b.data[pos:], b.lineEnds) + 1
}

// csvCutter cuts rows of CSV. It checks each row to its end, whatever is wanted.
type csvCutter struct{ csvBlock }

func newCSVCutter(sep string, raw bool) *csvCutter {
	return &csvCutter{newCSVBlock(marking(sep[:1]+`"`), sep, raw)}
}

func (c *csvCutter) cut(r *row, pos, _ int) (next int, err error) {
	for start := pos; ; pos += len(c.sep) {
		if len(r.fields) > maxFields {
			r.fields = r.fields[:maxFields] // still too many, but they take no more memory
		}
		if c.data[pos] == '"' {
			pos, err = c.quoted(r, pos)
		} else {
			pos, err = c.plain(r, pos)
		}
		switch {
		case err == nil && c.endsLine(pos):
			return pos + 1, nil
		case err == nil:
		case errors.Is(err, errOpenQuote):
			return c.nextLine(start), err
		default:
			return c.nextLine(pos), err
		}
	}
}

// plain adds the field without quotes that starts at pos, and returns its end.
func (c *csvCutter) plain(r *row, pos int) (int, error) {
	for end := c.marks.Next(pos); ; end = c.marks.Next(end + 1) {
		switch {
		case c.endsField(end):
			r.add(c.data[pos:end])
			return end, nil
		case c.data[end] == '"':
			return end, errBareQuote
		}
		r.awkward = true
	}
}

// quoted adds the field whose opening quote is at pos, and returns its end.
func (c *csvCutter) quoted(r *row, pos int) (int, error) {
	pos++
	first := len(r.decoded)
	for end := c.marks.Next(pos); end < len(c.data); end = c.marks.Next(end + 1) {
		switch b := c.data[end]; {
		case b == '\r' && c.endsLine(end) && c.data[end+1] == '\n':
			r.decoded, pos = append(r.decoded, c.data[pos:end]...), end+1
		case b != '"':
			r.awkward = r.awkward || b < ' '
		case c.data[end+1] == '"':
			end++
			r.decoded, pos = append(r.decoded, c.data[pos:end]...), end+1
		case !c.endsField(end + 1):
			return end, errAfterQuote
		case len(r.decoded) == first:
			r.add(c.data[pos:end])
			return end + 1, nil
		default:
			r.decoded = append(r.decoded, c.data[pos:end]...)
			r.add(r.decoded[first:])
			return end + 1, nil
		}
	}
	return pos, errOpenQuote
}

// csvFramer finds where rows end. Only the quotes of its block are marked.
type csvFramer struct{ csvBlock }

func newCSVFramer(sep string, raw bool) *csvFramer {
	return &csvFramer{newCSVBlock(markedBlock{set: scan.NewSet(`"`)}, sep, raw)}
}

// wholeRows returns the length of the whole rows at the start of some whole lines.
func (f *csvFramer) wholeRows(data []byte) int {
	f.load(data)
	for pos := 0; ; {
		open := f.marks.Next(pos)
		if open == len(data) {
			return len(data)
		}
		if !f.startsField(open) {
			pos = f.nextLine(open)
			continue
		}
		end := f.marks.Next(open + 1)
		for end < len(data) && data[end+1] == '"' {
			end = f.marks.Next(end + 2)
		}
		switch {
		case end == len(data):
			return f.rowStart(open)
		case f.endsField(end + 1):
			pos = end + 1
		default:
			pos = f.nextLine(end)
		}
	}
}

func (f *csvFramer) startsField(pos int) bool {
	return pos == 0 || f.endsLine(pos-1) || pos >= len(f.sep) && f.sep.at(f.data, pos-len(f.sep))
}

// rowStart returns the start of the row in which a field opens at pos. That
// row is well formed so far, so a line end in it has an odd number of quotes
// between it and pos.
func (f *csvFramer) rowStart(pos int) int {
	for quotes := 0; ; {
		start := bytes.LastIndexAny(f.data[:pos], f.lineEnds) + 1
		if quotes += bytes.Count(f.data[start:pos], []byte{'"'}); quotes%2 == 0 {
			return start
		}
		pos = start - 1
	}
}
