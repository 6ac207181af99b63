package input

// Records that span lines, on every core.
//
// Blocks are cut at any line end and read in parallel, so one may start inside a record. Each block therefore leaves
// its unfinished last record, its remainder, to the next, along a chain of channels. A block first frames itself as if
// it started with a record. As a rule the remainder that then reaches it is empty, and it has only to pass its own on.

import (
	"bytes"
	"errors"

	"github.com/millrace/millrace/internal/io/jsonrows"
	"github.com/millrace/millrace/internal/scan"
)

// A Framer knows where records end. Its methods are given whole lines, and may be called from any goroutine.
type Framer interface {
	// Frame returns the length of lines up to the end of their last whole record, or 0 if none ends in them.
	// open says that they start inside a record.
	Frame(lines []byte, open bool) int
	// UnifyEnds drops the CRs before each LF that ends a record, in place.
	UnifyEnds(records []byte) []byte
}

// A Marker is a Framer of CSV, whose masks can also spare the counting of a block's lines, and most of their cutting.
type Marker interface {
	// Mark is Frame in the memory of q. It reports whether the records have no CR, and q has their edges.
	Mark(q *scan.Quotes, lines []byte, open bool) (whole int, marked bool)
}

// Quotes returns the masks that a marker has made of Data as it was loaded, or nil.
func (b *Block) Quotes(by Framer) *scan.Quotes {
	if !b.marked || by != b.from.framer {
		return nil
	}
	return &b.quotes
}

// wholeRecords returns the length of Data up to the end of its last whole record.
func (b *Block) wholeRecords(open bool) (size int) {
	marker, ok := b.from.framer.(Marker)
	if b.counted = false; !ok || b.Oversized() {
		return b.from.framer.Frame(b.Data, open)
	}
	const firstRows = 1 << 10 // which tell where most have quotes
	if !open && bytes.IndexByte(b.Data[:min(len(b.Data), firstRows)], '"') < 0 {
		if lines, odd := scan.CountEither(b.Data, b.from.opts.End(), '"', '\r'); !odd {
			b.Lines, b.counted = lines, true
			return len(b.Data)
		}
	}
	size, b.marked = marker.Mark(&b.quotes, b.Data, open)
	return size
}

// LikelyOpen is what Mark may return in place of a length, if lines that it is told are not open seem to be. To frame them
// wrongly would be slow.
const LikelyOpen = -1

// A remainder is what a block leaves to the next.
type remainder struct {
	pieces [][]byte // one from each block, since a huge record would be copied over and over as it grew
	size   int
	start  jsonrows.Place // in a JSON document
	first  bool           // no record has ended yet
}

func (r remainder) with(piece []byte) remainder {
	if len(piece) == 0 {
		return r
	}
	r.pieces, r.size = append(r.pieces, bytes.Clone(piece)), r.size+len(piece)
	return r
}

// chained is a block's place in the chain.
type chained struct {
	in, out chan remainder
	left    *remainder // what is yet to be sent to out
	closing bool       // the file has ended, so the block is just the remainder that reaches it
}

var errGivenUp = errors.New("an earlier block has failed")

// remainderRoom is how much larger a block's buffer is, so that the usual remainder fits in.
func (o *Options) remainderRoom() int {
	if o.Framer == nil && !o.JSON {
		return 0
	}
	return 4 << 10
}

// chain links a claimed block to the one before it. At the end of the file it makes one more, to take the last remainder.
func (f *file) chain(b *Block, claimed bool) bool {
	if !claimed && (f.closed || f.rest == nil) {
		return false
	}
	if f.rest == nil {
		f.rest = make(chan remainder, 1)
		f.rest <- remainder{first: true}
	}
	b.chained = chained{in: f.rest, out: make(chan remainder, 1), closing: !claimed}
	f.rest, f.closed = b.out, !claimed
	return true
}

// frame makes the block whole records, each of which ends in LF. That may leave it empty.
func (b *Block) frame() error {
	opts := b.from.opts
	whole := b.wholeRecords(false)
	var before remainder
	select {
	case before = <-b.in:
	case <-b.from.givenUp:
		return errGivenUp
	}
	if before.size > 0 {
		whole = b.wholeRecords(true)
	} else if whole == LikelyOpen {
		whole = b.from.framer.Frame(b.Data, false)
	}
	b.First = before.first
	var open jsonrows.Place
	if d := b.document; d != nil {
		d.first = before.start
		open = d.startOf(len(d.piece.Starts))
	}
	if whole == 0 && (!b.closing || b.trailing != nil) {
		if before.size+len(b.Data) > opts.MaxLine+len("\r\n") {
			b.Data = nil
			return At(0, longLine(opts))
		}
		before.start = open
		b.out <- before.with(b.Data)
		b.Data = nil
		return nil
	}
	b.left = new(remainder{start: open}.with(b.Data[whole:]))
	if before.size+whole <= largestOnHeap { // or the next waits until this is committed, lest many huge ones pile up
		b.handOver()
	}
	return b.join(before, whole)
}

// join makes the block the start of a record and the first size bytes of what it was.
func (b *Block) join(start remainder, size int) error {
	room, err := b.room(size, start.size+size)
	if err != nil {
		return err
	}
	b.Data = room[:start.size+size]
	if start.size > 0 {
		copy(b.Data[start.size:], room[:size])
	}
	for _, piece := range start.pieces {
		room = room[copy(room, piece):]
	}
	if n := len(b.Data); n > 0 && b.Data[n-1] != b.from.opts.End() { // something follows a document's last object
		b.Data = append(b.Data, b.from.opts.End())
	}
	return nil
}

func (b *Block) handOver() {
	if b.left != nil {
		b.out <- *b.left
		b.left = nil
	}
}
