package row

// CSV, as in RFC 4180, a byte at a time. This is the definition; csv_masks.go is the short cut that nearly all
// input takes. The same code says where rows end, for package input, and cuts them. The two must agree on bad
// rows too, or --skip-bad would depend on the size of a block: a bad row ends with the line in which its fault lies.

import (
	"bytes"
	"errors"
	"sync"

	"github.com/millrace/millrace/internal/scan"
)

var (
	errBareQuote  = errors.New("a quote in a field that does not start with one")
	errAfterQuote = errors.New("text after a closing quote")
)

// A byteRole is what a byte does outside quotes.
type byteRole uint8

const (
	endsRow byteRole = iota + 1
	startsSeparator
	isQuote
)

// csvSyntax is the rules for one table. It is an input.Framer.
type csvSyntax struct {
	*Table
	roles    [256]byteRole
	scanners sync.Pool
}

func newCSVSyntax(t *Table) *csvSyntax {
	c := &csvSyntax{Table: t}
	c.roles[t.end] = endsRow
	c.roles[t.Sep[0]], c.roles['"'] = startsSeparator, isQuote
	c.scanners.New = func() any { return new(scan.Quotes) }
	return c
}

// walk passes over the row at pos, or over its rest if pos is inside quotes, and returns where the next starts.
// It adds the first want fields to b.
func (c *csvSyntax) walk(data []byte, pos int, quoted bool, b *Batch, want int) (int, error) {
	if c.Single {
		return c.walkSingle(data, pos, quoted, b, want)
	}
	for start := pos; ; quoted = false {
		field := pos
		if !quoted {
			pos = c.skipPadding(data, pos)
		}
		if quoted || data[pos] == '"' {
			end, escaped := c.closingQuote(data, pos, quoted)
			if end == len(data) {
				return c.nextLine(data, start), errOpenQuote
			}
			pos = c.skipPadding(data, end+1)
			if !c.endsField(data, pos) {
				return c.nextLine(data, pos), errAfterQuote
			}
			if escaped && want > 0 {
				b.escaped = true
			}
		}
		for ; !c.endsField(data, pos); pos++ {
			if data[pos] == '"' {
				return c.nextLine(data, pos), errBareQuote
			}
		}
		if want > 0 {
			b.add(field, pos)
			want--
		}
		if c.roles[data[pos]] == endsRow {
			return pos + 1, nil
		}
		pos += len(c.Sep)
	}
}

// walkSingle is walk for one column. Quotes that turn out not to hold all of a row are data, and hold no lines together.
func (c *csvSyntax) walkSingle(data []byte, pos int, quoted bool, b *Batch, want int) (next int, err error) {
	if quoted || data[pos] == '"' {
		end, escaped := c.closingQuote(data, pos, quoted)
		switch {
		case end == len(data) && b == nil:
			err = errOpenQuote // it may yet be closed
		case end < len(data) && len(bytes.TrimRight(data[end+1:c.nextLine(data, end)-1], "\r")) == 0:
			if next = c.nextLine(data, end); want > 0 {
				b.add(pos, end+1)
				b.escaped = b.escaped || escaped
			}
			return next, nil
		}
	}
	if next = c.nextLine(data, pos); want == 0 {
		return next, err
	}
	return (&separatorCutter{data: data, sep: []byte(c.Sep)}).cutUpTo(b, pos, next-1, want), nil
}

// isQuoted reports whether a field of one column that starts with a quote is all in quotes.
func isQuoted(field []byte) bool {
	return len(field) > 1 && field[len(field)-1] == '"' && bytes.Count(field[1:len(field)-1], []byte(`"`)) == 2*bytes.Count(field[1:len(field)-1], []byte(`""`))
}

// closingQuote returns the end of data if the quote at pos, or before it if quoted is set, has no partner.
func (c *csvSyntax) closingQuote(data []byte, pos int, quoted bool) (end int, escaped bool) {
	if !quoted {
		pos++
	}
	for ; pos < len(data); pos++ {
		switch b := data[pos]; {
		case b == '"' && data[pos+1] != '"':
			return pos, escaped
		case b == '"', b == c.Escape && b != 0:
			pos, escaped = pos+1, true
		}
	}
	return len(data), escaped
}

func (c *csvSyntax) skipPadding(data []byte, pos int) int {
	for c.Trim && (data[pos] == ' ' || data[pos] == '\t') && !c.endsField(data, pos) {
		pos++
	}
	return pos
}

func (c *csvSyntax) endsField(data []byte, pos int) bool {
	role := c.roles[data[pos]]
	return role == endsRow || role == startsSeparator && (len(c.Sep) == 1 || c.separatorAt(data[pos:]))
}

func (c *csvSyntax) separatorAt(data []byte) bool { return bytes.HasPrefix(data, []byte(c.Sep)) }

func (c *csvSyntax) nextLine(data []byte, pos int) int {
	for c.roles[data[pos]] != endsRow {
		pos++
	}
	return pos + 1
}

// markRowEnds sets a bit for the last byte of each row. A quote that is never closed ends the marking or, if
// data is final, makes a bad row.
func (c *csvSyntax) markRowEnds(ends []uint64, data []byte, quoted, final bool) {
	clear(ends)
	for pos := 0; pos < len(data); quoted = false {
		var err error
		if !quoted && c.isComment(data[pos:]) {
			pos = c.nextLine(data, pos)
		} else {
			pos, err = c.walk(data, pos, quoted, nil, 0)
		}
		if errors.Is(err, errOpenQuote) && !final {
			return
		}
		ends[(pos-1)/64] |= 1 << ((pos - 1) % 64)
	}
}

type csvCutter struct {
	*csvSyntax
	data []byte
}

func (c *csvCutter) load(data []byte) { c.data = data }

func (c *csvCutter) cut(b *Batch, pos, want int) (int, error) {
	return c.walk(c.data, pos, false, b, want)
}

func (f *Format) hasEscapes(quoted []byte) bool {
	return bytes.IndexByte(quoted, '"') >= 0 || f.Escape != 0 && bytes.IndexByte(quoted, f.Escape) >= 0
}

// appendUnescaped appends what the text between a field's quotes stands for.
func (f *Format) appendUnescaped(dst, quoted []byte) []byte {
	for i := 0; i < len(quoted); i++ {
		if b := quoted[i]; b == '"' || b == f.Escape && b != 0 {
			i++
		}
		dst = append(dst, quoted[i])
	}
	return dst
}
