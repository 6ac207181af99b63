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

// A row is one record of the input, cut into fields.
type row struct {
	fields  [][]byte // parts of the block, or of decoded
	decoded []byte   // the text of fields that had escapes in them
	awkward bool     // a field may hold a TAB, LF or CR
	blank   bool     // the row has nothing but separators
}

func (r *row) clear() {
	r.fields, r.decoded, r.awkward, r.blank = r.fields[:0], r.decoded[:0], false, true
}

func (r *row) add(field []byte) {
	r.fields = append(r.fields, field)
	r.blank = r.blank && len(field) == 0
}

// A cutter cuts the rows of a block into fields.
type cutter interface {
	// load starts on a block of whole lines.
	load(data []byte)
	// cut adds to r the fields of the row that starts at pos, and may stop
	// when it has want of them. It returns where the next row starts, also
	// after an error. Errors are constants, so that a skipped line is cheap.
	cut(r *row, pos, want int) (next int, err error)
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
	return data[pos] == s[0] && (len(s) == 1 || len(data)-pos >= len(s) && string(data[pos:pos+len(s)]) == string(s))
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
	for end := c.marks.Next(pos); ; end = c.marks.Next(end) {
		switch {
		case c.data[end] == '\n':
			r.add(c.data[pos:end])
			return end + 1, nil
		case c.sep.at(c.data, end):
			r.add(c.data[pos:end])
			end += len(c.sep)
			pos = end
			if len(r.fields) >= want {
				next := c.nextLine(pos)
				r.blank = r.blank && c.onlySeparators(pos, next-1)
				return next, nil
			}
		default:
			r.awkward = true
			end++
		}
	}
}

func (c *separatorCutter) onlySeparators(pos, end int) bool {
	for pos < end && c.sep.at(c.data, pos) {
		pos += len(c.sep)
	}
	return pos == end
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
			r.add(c.data[pos+1 : end])
			r.awkward, r.blank = true, false
			pos = end + 1
		default:
			end := c.marks.Next(pos)
			for c.data[end] == '\r' {
				r.awkward, end = true, c.marks.Next(end+1)
			}
			r.add(c.data[pos:end])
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
