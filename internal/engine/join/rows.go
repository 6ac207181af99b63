package join

import (
	"encoding/binary"
	"slices"

	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/mem"
)

// Slack is how many bytes may be loaded from the start of any span, however short it is.
const Slack = scan.Short

// A Column is a stretch of bytes for each of some rows. The capacity of Data must reach Slack bytes past
// the start of each span.
type Column struct {
	Data  []byte
	Spans []scan.Span
}

// At returns the bytes of row i.
func (c *Column) At(i int) []byte { return c.Data[c.Spans[i].Start:c.Spans[i].End] }

// Reset empties a column that owns its memory. It lets go of what a huge row has made it take.
func (c *Column) Reset() { c.Data, c.Spans = emptied(c.Data), c.Spans[:0] }

// Append adds a row to a column that owns its memory.
func (c *Column) Append(text []byte) {
	start := len(c.Data)
	c.Data = scan.AppendShort(c.Data, text)
	c.End(start)
}

func (c *Column) appendAll(more *Column) {
	at, first := len(c.Data), len(c.Spans)
	c.Spans = mem.Stretch(c.Spans, len(more.Spans))[:first+len(more.Spans)]
	spans := c.Spans[first:]
	for i, span := range more.Spans {
		spans[i] = scan.Span{Start: at, End: at + span.End - span.Start}
		at = spans[i].End
	}
	data := mem.Stretch(c.Data, at-len(c.Data)+Slack)
	for _, span := range more.Spans {
		data = scan.AppendShort(data, more.Data[span.Start:span.End])
	}
	c.Data = data
}

// End adds a row whose bytes the caller has appended to Data, from start on.
func (c *Column) End(start int) {
	c.Spans = append(c.Spans, scan.Span{Start: start, End: len(c.Data)})
	if cap(c.Data)-len(c.Data) < Slack {
		c.Data = slices.Grow(c.Data, Slack)
	}
}

// Rows are some rows of one side, in order. The join keeps none of their memory.
type Rows struct {
	// Keys match if their bytes are equal.
	Keys Column
	// Texts are what is printed of each row, as Shape describes. RIGHT has none in a semi or anti join.
	Texts Column
	// Places say where RIGHT's rows are, for a RepeatError. They must ascend.
	Places []uint64
	// Orders are for Merge: they ascend as bytes, and equal keys have equal orders.
	Orders Column
}

// Len returns the number of rows.
func (r *Rows) Len() int { return len(r.Keys.Spans) }

// Reset empties rows that own their memory.
func (r *Rows) Reset() {
	r.Keys.Reset()
	r.Texts.Reset()
	r.Places = r.Places[:0]
}

// Append adds a copy of more, less its Orders, to rows that own their memory.
func (r *Rows) Append(more *Rows) {
	r.Keys.appendAll(&more.Keys)
	r.Texts.appendAll(&more.Texts)
	r.Places = append(r.Places, more.Places...)
}

// slice returns some of the rows, without their Orders.
func (r *Rows) slice(from, to int) Rows {
	some := Rows{Keys: Column{r.Keys.Data, r.Keys.Spans[from:to]}}
	if len(r.Texts.Spans) > 0 {
		some.Texts = Column{r.Texts.Data, r.Texts.Spans[from:to]}
	}
	if len(r.Places) > 0 {
		some.Places = r.Places[from:to]
	}
	return some
}

// A Shape says how two texts make a line. Each text has the same number of pieces, and the line is LEFT's
// first piece, RIGHT's first, LEFT's second and so on, and then End. One piece is the usual case; more
// are for output whose columns go back and forth between the sides. Each piece but the last has its length
// in front, which OpenPiece and ClosePiece write.
//
// If the kind keeps RIGHT, each text of RIGHT starts with one more piece: the whole text that stands in
// for LEFT's if the row finds no match.
type Shape struct {
	Pieces int
	Fill   []byte // stands in for RIGHT's text where there is none
	End    []byte // at most 8 bytes
}

const pieceHeader = 4

// OpenPiece starts a piece that is not the last of its text, and returns where its bytes will start.
func OpenPiece(text []byte) ([]byte, int) {
	return append(text, 0, 0, 0, 0), len(text) + pieceHeader
}

// ClosePiece ends the piece that was opened at start.
func ClosePiece(text []byte, start int) {
	binary.LittleEndian.PutUint32(text[start-pieceHeader:], uint32(len(text)-start))
}

func cutPiece(text []byte) (piece, rest []byte) {
	end := pieceHeader + int(binary.LittleEndian.Uint32(text))
	return text[pieceHeader:end], text[end:]
}

func (s *Shape) appendLine(dst, left, right []byte) []byte {
	for range s.Pieces - 1 {
		var piece []byte
		piece, left = cutPiece(left)
		dst = scan.AppendShort(dst, piece)
		piece, right = cutPiece(right)
		dst = scan.AppendShort(dst, piece)
	}
	dst = scan.AppendShort(scan.AppendShort(dst, left), right)
	if len(s.End) == 1 {
		return append(dst, s.End[0])
	}
	return append(dst, s.End...)
}

// largestKept is the capacity past which a buffer is not reused.
const largestKept = 2 << 20

func emptied(buffer []byte) []byte {
	if cap(buffer) > largestKept {
		return nil
	}
	return buffer[:0]
}
