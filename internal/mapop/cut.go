package mapop

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/millrace/millrace/internal/scan"
)

// maxFields bounds the memory for one row.
const maxFields = 1 << 20

var (
	errTooWide     = fmt.Errorf("more than %d fields", maxFields)
	errOpenQuote   = errors.New("a quote is never closed")
	errOpenBracket = errors.New("a [ is never closed")
)

// A span is where a field lies in its block.
type span struct{ start, end uint32 }

func spanOf(start, end int) span { return span{uint32(start), uint32(end)} }

func (s span) in(data []byte) []byte { return data[s.start:s.end] }
func (s span) filled() bool          { return s.end > s.start }

// A row is one record of the input, cut into fields.
type row struct {
	fields  []span // none, if the row holds nothing but separators
	awkward bool   // some field may not be printed as it stands
}

func (r *row) clear()             { r.fields, r.awkward = r.fields[:0], false }
func (r *row) add(start, end int) { r.fields = append(r.fields, spanOf(start, end)) }

// A cutter cuts the rows of a block into fields.
type cutter interface {
	// load starts on a block of whole lines.
	load(data []byte)
	// cut adds to r the fields of the row that starts at pos, and may stop
	// when it has want of them. It returns where the next row starts, also
	// after an error. Errors are constants, so that a skipped line is cheap.
	cut(r *row, pos, want int) (next int, err error)
	// decode returns the text that a field of an awkward row stands for. The next call may overwrite it.
	decode(field []byte) []byte
}

// markedBlock is a block together with the places of the bytes that matter to
// a cutter. All are found in one pass, as a search for each short field would
// cost more than the field.
type markedBlock struct {
	set   *scan.Set
	data  []byte
	marks scan.Bitmap
}

// marking marks the given bytes, and those that a field cannot print.
func marking(special string) markedBlock {
	return markedBlock{set: scan.NewSet(special + "\t\n\r")}
}

func (b *markedBlock) load(data []byte) {
	b.data, b.marks = data, b.set.Mark(b.marks, data)
}

func (b *markedBlock) decode(field []byte) []byte { return field }

// nextLine returns the start of the line after the one that pos is in.
func (b *markedBlock) nextLine(pos int) int {
	if b.data[pos] == '\n' {
		return pos + 1
	}
	return pos + bytes.IndexByte(b.data[pos:], '\n') + 1
}

// separator is the text between fields.
type separator string

func (s separator) at(data []byte, pos int) bool {
	return data[pos] == s[0] && (len(s) == 1 || string(data[pos:min(pos+len(s), len(data))]) == string(s))
}

// separatorCutter cuts at each separator. Quotes mean nothing to it.
type separatorCutter struct {
	markedBlock
	sep separator
}

func newSeparatorCutter(sep string) *separatorCutter {
	return &separatorCutter{marking(sep[:1]), separator(sep)}
}

func (c *separatorCutter) cut(r *row, pos, want int) (int, error) {
	data, marks, sep := c.data, c.marks, c.sep
	if end := c.skipSeparators(pos); data[end] == '\n' {
		return end + 1, nil
	}
	for end := marks.Next(pos); ; end = marks.Next(end) {
		switch {
		case data[end] == '\n':
			r.add(pos, end)
			return end + 1, nil
		case sep.at(data, end):
			r.add(pos, end)
			end += len(sep)
			if pos = end; len(r.fields) >= want {
				return c.nextLine(pos), nil
			}
		default:
			r.awkward = true
			end++
		}
	}
}

func (c *separatorCutter) skipSeparators(pos int) int {
	for c.sep.at(c.data, pos) {
		pos += len(c.sep)
	}
	return pos
}

// blankCutter cuts at runs of spaces and TABs. For a log, a field that starts
// with " or [ runs to the closing mark.
type blankCutter struct {
	markedBlock
	log bool
}

func newBlankCutter(log bool) *blankCutter {
	return &blankCutter{marking(" "), log}
}

func (c *blankCutter) cut(r *row, pos, want int) (int, error) {
	for len(r.fields) < want {
		switch b := c.data[pos]; {
		case b == '\n':
			return pos + 1, nil
		case b == ' ' || b == '\t':
			pos++
		case c.log && (b == '"' || b == '['):
			end, err := c.closingMark(pos)
			if err != nil {
				return c.nextLine(pos), err
			}
			r.add(pos+1, end)
			r.awkward = true
			pos = end + 1
		default:
			end := c.marks.Next(pos)
			for c.data[end] == '\r' {
				r.awkward, end = true, c.marks.Next(end+1)
			}
			r.add(pos, end)
			pos = end
		}
	}
	return c.nextLine(pos), nil
}

// closingMark finds the partner of the " or [ at open. Between quotes, a
// backslash protects the byte after it, as in the logs of Apache.
func (c *blankCutter) closingMark(open int) (int, error) {
	quoted := c.data[open] == '"'
	for i := open + 1; c.data[i] != '\n'; i++ {
		switch b := c.data[i]; {
		case quoted && b == '"', !quoted && b == ']':
			return i, nil
		case quoted && b == '\\' && c.data[i+1] != '\n':
			i++
		}
	}
	if quoted {
		return 0, errOpenQuote
	}
	return 0, errOpenBracket
}
