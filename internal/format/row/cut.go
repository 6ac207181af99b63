package row

import (
	"bytes"
	"errors"
	"math/bits"
	"slices"

	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/scan"
)

var errOpenQuote = errors.New("a quote is never closed")

// A cutter cuts rows one at a time.
type cutter interface {
	// load starts on some whole lines.
	load(data []byte)
	// cut adds to b the fields of the row that starts at pos, and may stop when it has want of them. It returns
	// where the next row starts, also after an error. Errors are constants, so that a skipped line is cheap.
	cut(b *Batch, pos, want int) (next int, err error)
}

// A runCutter is a cutter with a loop of its own for usual lines, which spares them the reader's checks.
type runCutter interface {
	// cutRun adds the rows that follow the batch's last, for as long as they start before size, have its width and the
	// first least fields, and are usual. None is then blank.
	cutRun(b *Batch, size, want, least int)
}

// restLines is how long a runCutter waits after a run of no lines, which has cost it the work of one.
const restLines = 16

func (t *Table) newCutter(paths [][]string) cutter {
	switch t.Syntax {
	case CSV:
		return &csvCutter{csvSyntax: t.csv}
	case Blanks:
		return &blankCutter{marking(" \t\n")}
	case SortBlanks:
		return &sortCutter{markedLines: marking(" \t\n" + string([]byte{t.end})), end: t.end}
	case Log:
		return newLogCutter()
	case JSON:
		return newJSONCutter(paths)
	default:
		return &separatorCutter{sep: []byte(t.Sep), end: t.end}
	}
}

// markedLines are some lines and the places of the bytes that matter to a cutter. All are found in one pass,
// as a search for each short field would cost more than the field.
type markedLines struct {
	set   *scan.Set
	data  []byte
	marks scan.Bitmap
}

func marking(special string) markedLines { return markedLines{set: scan.NewSet(special)} }

func (m *markedLines) load(data []byte) {
	m.data, m.marks = data, append(m.set.Mark(m.marks, data), 0) // ahead reads a word further
}

// ahead returns the marks of the 64 bytes from pos on.
func (m *markedLines) ahead(pos int) uint64 {
	words, shift := m.marks[pos>>6:][:2], pos&63
	return words[0]>>shift | words[1]<<1<<(63-shift)
}

// nextMark is marks.Next with no branch on where the words of marks happen to end, which could not be predicted.
func (m *markedLines) nextMark(pos int) int {
	for ; ; pos += 64 {
		if marks := m.ahead(pos); marks != 0 {
			return pos + bits.TrailingZeros64(marks)
		}
	}
}

// A markCursor gives the marks from some place on, in turn. Unlike those of nextMark, each need not wait for the last.
type markCursor struct {
	word  int
	ahead uint64
}

func (m *markedLines) cursor(pos int) markCursor {
	return markCursor{pos >> 6, m.marks[pos>>6] >> (pos & 63) << (pos & 63)}
}

// next must not be called after the mark of the data's last byte.
func (c *markCursor) next(m *markedLines) int {
	for c.ahead == 0 {
		c.word++
		c.ahead = m.marks[c.word]
	}
	pos := c.word<<6 + bits.TrailingZeros64(c.ahead)
	c.ahead &= c.ahead - 1
	return pos
}

// nextLine returns the start of the line after the one that pos is in.
func (m *markedLines) nextLine(pos int) int {
	if m.data[pos] == '\n' {
		return pos + 1
	}
	return pos + bytes.IndexByte(m.data[pos:], '\n') + 1
}

// separatorCutter cuts at each separator. It serves those of several bytes, and huge lines.
type separatorCutter struct {
	data, sep []byte
	end       byte
}

func (c *separatorCutter) load(data []byte) { c.data = data }

func (c *separatorCutter) cut(b *Batch, pos, want int) (int, error) {
	return c.cutUpTo(b, pos, pos+bytes.IndexByte(c.data[pos:], c.end), want), nil
}

func (c *separatorCutter) cutUpTo(b *Batch, pos, end, want int) (next int) {
	for ; want > 1; want-- {
		size := bytes.Index(c.data[pos:end], c.sep)
		if size < 0 {
			break
		}
		b.add(pos, pos+size)
		pos += size + len(c.sep)
	}
	b.add(pos, end)
	return end + 1
}

// CutLine returns a batch of one Separated row, for a caller that is handed them singly. The line is given without
// its end, may hold any bytes, and is never bad.
func (r *Reader) CutLine(line []byte) *Batch {
	t, b := r.table, &r.batch
	if r.cutter == nil {
		r.cutter = t.newCutter(nil)
	}
	r.own = append(append(slices.Grow(r.own[:0], len(line)+1+input.Slack), line...), t.end)
	*b = Batch{Data: r.own, format: &t.Format, count: 1, before: b.before[:0], ends: b.ends[:0], places: b.places[:0]}
	r.cutter.load(b.Data)
	r.cutter.(*separatorCutter).cutUpTo(b, 0, len(line), min(r.Most, MaxFields)+1)
	b.places = append(b.places, place{end: uint32(len(line)), width: uint32(len(b.ends))})
	return b
}
