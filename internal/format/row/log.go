package row

import (
	"errors"
	"slices"

	"github.com/millrace/millrace/internal/scan"
)

var errOpenBracket = errors.New("a [ is never closed")

var (
	logStops      = scan.NewSet(" \t\n\"")
	enclosedStops = scan.NewSet("\"[]\\\n") // between the marks of "..." and [...]
)

// logCutter cuts at runs of blanks, but not inside a "..." or [...] that starts a field, nor inside the
// quotes of name="...". A field loses its marks only if they are its ends: [::1]:80 keeps them.
type logCutter struct {
	markedLines
	enclosed markedLines
	marked   bool // the marks are those of data; cutUsual needs none
	vectors  bool // use cutUsual
	rest     int  // see restLines
	// flat says that the brackets of this line do not pair up, so that the first ] closes a field.
	flat bool
}

func newLogCutter() *logCutter {
	return &logCutter{markedLines: markedLines{set: logStops}, enclosed: markedLines{set: enclosedStops}, vectors: scan.HasAVX2}
}

func (c *logCutter) load(data []byte) { c.data, c.marked = data, false }

func isOpening(b byte) bool { return b == '"' || b == '[' }

// mostUsual bounds the room that is made for the fields of a line.
const mostUsual = 64

func (c *logCutter) cutWords(b *Batch, pos, want int) (int, error) {
	if c.vectors {
		first, room := len(b.ends), min(want, mostUsual)
		b.before, b.ends = slices.Grow(b.before, room), slices.Grow(b.ends, room)
		count, next := cutUsual(c.data, pos, b.before[first:first+room], b.ends[first:first+room])
		if count > 0 && count < mostUsual {
			b.before, b.ends = b.before[:first+count], b.ends[:first+count]
			return next, nil
		}
	}
	if !c.marked {
		c.markedLines.load(c.data)
		c.enclosed.load(c.data)
		c.marked = true
	}
	return c.cutAny(b, pos, want)
}

func (c *logCutter) cutAny(b *Batch, pos, want int) (int, error) {
	data := c.data
	c.flat = false
	for want > 0 && data[pos] != '\n' {
		start := pos
		if isBlank(data[pos]) {
			pos++
			continue
		}
		want--
		if isOpening(data[pos]) {
			end, err := c.closingMark(pos)
			if err != nil {
				return c.nextLine(pos), err
			}
			pos = end + 1
			if isBlank(data[pos]) || isOpening(data[pos]) { // as in [12:00][INFO ]
				b.add(start+1, end)
				continue
			}
		}
		pos = c.nextMark(pos)
		if data[pos] == '"' {
			pos = c.fieldEnd(pos)
		}
		b.add(start, pos)
		if data[pos] == ' ' {
			pos++
		}
	}
	return c.nextLine(pos), nil
}

// fieldEnd returns the first blank from the quote at pos on that is not in the quotes of name="...".
func (c *logCutter) fieldEnd(pos int) int {
	data := c.data
	for ; !isBlank(data[pos]); pos = c.nextMark(pos + 1) {
		if data[pos-1] == '=' {
			if end, err := c.closingQuote(pos); err == nil {
				pos = end
			}
		}
	}
	return pos
}

// closingMark finds the partner of the " or [ at open.
func (c *logCutter) closingMark(open int) (int, error) {
	if c.data[open] == '"' {
		return c.closingQuote(open)
	}
	return c.closingBracket(open)
}

// closingQuote lets a backslash protect a quote or a backslash, as in the logs of Apache.
func (c *logCutter) closingQuote(open int) (int, error) {
	data := c.data
	for pos := c.enclosed.nextMark(open + 1); data[pos] != '\n'; pos = c.enclosed.nextMark(pos + 1) {
		switch b := data[pos]; {
		case b == '"':
			return pos, nil
		case b == '\\' && (data[pos+1] == '"' || data[pos+1] == '\\'):
			pos++
		}
	}
	return 0, errOpenQuote
}

// closingBracket lets brackets nest, as in [pool[1]-thread 2], if they pair up.
func (c *logCutter) closingBracket(open int) (int, error) {
	data, depth, first := c.data, 1, 0
	for pos := c.enclosed.nextMark(open + 1); data[pos] != '\n'; pos = c.enclosed.nextMark(pos + 1) {
		switch data[pos] {
		case '[':
			depth++
		case ']':
			depth--
			if depth == 0 || c.flat {
				return pos, nil
			}
			if first == 0 {
				first = pos
			}
		}
	}
	if first == 0 {
		return 0, errOpenBracket
	}
	c.flat = true
	return first, nil
}
