package input

import (
	"bytes"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/millrace/millrace/internal/io/jsonrows"
	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/mem"
)

// Slack is how many bytes past the end of Block.Data are within its capacity, so that a hot loop
// may load whole words without checking for the end. Their content means nothing.
const Slack = 128

// spare is the slack, and room for the LF that a file's last line may lack.
const spare = Slack + 1

// A Block is some whole lines of one file.
type Block struct {
	// Data is never empty, and every line in it ends in LF. It may be changed in place,
	// but for its line ends. It is valid until the block is committed or reused.
	Data        []byte
	Lines       int       // how many it holds
	File        string    // the name of its file, or Stdin
	Header      *Header   // that of its file, or nil
	Partition   Partition // that of its file
	First       bool      // it starts the data of its file
	Last        bool      // it ends the data of its file, which is a regular one that was named
	HasCR       bool      // Data may hold a CR, which is then part of a field
	PartialSums bool      // its writer has said that the last field of a row may be the sum of many
	Totals      bool      // and that this block or a later one holds a file's row of totals
	Number      int       // how many blocks its source gave before it

	// Piece, if set, stands in place of Data, and an offset in the block is then the number of a row in it.
	Piece Piece

	from      *file
	buffer    []byte
	rewritten []byte // its other buffer, if its file has a Rewriter
	free      func() // for a buffer outside the heap
	unread    bool   // Data has its length, but is yet to be read from offset
	offset    int64
	peeked    bool // it was loaded before it was claimed
	shown     bool // to the observer
	refusal   error
	trailing  error // of the row that would come after Data
	gaps      []gap
	quotes    scan.Quotes
	marked    bool      // quotes describes Data
	counted   bool      // its framing has found Lines, and no CR
	document  *document // nil unless its file is one
	firstLine int
	chained
}

// BlockOf returns a block of lines that are already in memory, each with its LF. It copies them unless they have Slack.
func BlockOf(name string, lines []byte) *Block {
	lines = slices.Grow(lines, Slack)
	f := &file{opts: &Options{Raw: true, BlockSize: DefaultBlockSize}}
	return &Block{Data: lines, Lines: bytes.Count(lines, []byte("\n")), HasCR: bytes.IndexByte(lines, '\r') >= 0, File: name, from: f, firstLine: 1}
}

func (b *Block) reset(f *file) {
	b.Release()
	buffer := b.buffer
	if size := f.opts.BlockSize + spare + f.opts.remainderRoom(); !f.inPieces && len(buffer) != size && (f.states == nil || len(buffer) < size) {
		buffer = mem.Buffer[byte](size, size)
	}
	document := b.document
	*b = Block{File: f.name, Header: f.header, Partition: f.partition, First: f.blocks == 0, from: f, buffer: buffer, rewritten: b.rewritten, quotes: b.quotes}
	if b.First { // nothing is before it to wait for, so an observer may ask for its lines' numbers
		b.firstLine = f.lines + 1
	}
	if f.states != nil {
		b.document = document
	}
}

// largestOnHeap is the size past which a block is given address space for the longest line allowed.
// It then grows with no copying, costs only what is used, and is freed without waiting for the collector.
const largestOnHeap = 4 << 20

// room returns the buffer less its slack, grown if need be to hold size bytes. The first keep bytes stay.
func (b *Block) room(keep, size int) ([]byte, error) {
	if size > len(b.buffer)-spare {
		old := b.buffer[:keep]
		if b.free != nil {
			defer b.free()
		}
		if opts := b.from.opts; size <= largestOnHeap {
			b.buffer = make([]byte, 2*size+spare)
		} else {
			reserved, free, err := mem.Reserve[byte](max(size, opts.MaxLine) + opts.BlockSize + 2*spare)
			if err != nil {
				return nil, err
			}
			b.buffer, b.free = reserved[:cap(reserved)], free
		}
		copy(b.buffer, old)
	}
	return b.buffer[:len(b.buffer)-spare], nil
}

// Release frees the memory of a huge block, whose Data must not be used again.
func (b *Block) Release() {
	if b.Piece != nil {
		b.Piece.Release()
		b.Piece = nil
	}
	if b.free != nil {
		b.free()
		b.Data, b.buffer, b.free = nil, nil, nil
	}
}

// Oversized reports whether a long line has made the block much larger than planned.
func (b *Block) Oversized() bool { return len(b.Data) > 2*b.from.opts.BlockSize }

// load completes a claimed block. Blocks load in parallel.
func (b *Block) load() error {
	f := b.from
	if b.refusal != nil || b.peeked {
		return b.refusal
	}
	if b.unread {
		_, err := f.handle.ReadAt(b.Data, b.offset)
		f.loads.Done()
		if err != nil {
			return fileError(b.File, shrunk(err))
		}
	}
	size := len(b.Data)
	if b.document != nil {
		if err := b.takeRows(); err != nil {
			return err
		}
	} else if size > 0 && b.Data[size-1] != f.opts.End() {
		b.Data = append(b.Data, f.opts.End())
	}
	if f.framer != nil {
		if err := b.frame(); err != nil {
			return err
		}
	}
	b.unifyEnds()
	if b.free != nil {
		debug.FreeOSMemory() // or what was made of the last huge block would lie beside what is made of this one
	}
	f.opts.Meter.Read(b.Lines, size)
	b.dropUndecoded()
	if err := b.checkLineLengths(); err != nil {
		return err
	}
	b.rewrite()
	return nil
}

// unifyEnds gives all lines the same end, and counts them. As a rule that takes one look at the bytes.
func (b *Block) unifyEnds() {
	if b.marked && !b.quotes.Multiline {
		b.Lines, b.counted = b.quotes.Rows, true
	}
	if b.counted {
		return
	}
	opts := b.from.opts
	b.Lines, b.HasCR = scan.Count(b.Data, opts.End(), '\r')
	if !b.HasCR || !opts.CREndsLine() {
		return
	}
	if opts.Framer != nil && bytes.IndexByte(b.Data, '"') >= 0 {
		b.Data = opts.Framer.UnifyEnds(b.Data)
	} else {
		b.Data = dropCRs(b.Data)
	}
	b.HasCR = bytes.IndexByte(b.Data, '\r') >= 0
}

func (b *Block) countLines(data []byte) int { return bytes.Count(data, []byte{b.from.opts.End()}) }

func (b *Block) checkLineLengths() error {
	limit := b.from.opts.MaxLine
	for start := 0; len(b.Data)-start > limit; {
		lines := lastLineEnd(b.Data[start:start+limit+1], b.from.opts.End())
		if lines == 0 {
			return At(start, longLine(b.from.opts))
		}
		start += lines
	}
	return nil
}

// number must see the blocks in input order.
func (b *Block) number() {
	if b.Piece != nil { // rows before it may have been passed over
		before, _ := b.Piece.Rows()
		b.from.lines = b.Header.Line + int(before)
	}
	b.firstLine = b.from.lines + 1
	b.from.lines += b.Lines
	b.reportGaps()
}

// Line returns the number, in its file, of the line that holds Data[offset].
// Under Each it is known only when the block is committed; a worker uses At.
func (b *Block) Line(offset int) int { return b.placeOf(b.linesBefore(offset)).Line }

// linesBefore counts the block's lines before an offset, those that were left out included.
func (b *Block) linesBefore(offset int) int {
	if b.Piece != nil {
		return offset
	}
	lines := b.countLines(b.Data[:offset])
	for _, g := range b.gaps {
		if g.offset <= offset {
			lines += g.lines
		}
	}
	return lines
}

// placeOf returns where the block's nth line stands in its file.
func (b *Block) placeOf(n int) jsonrows.Place {
	if b.document != nil {
		return b.document.startOf(n)
	}
	return jsonrows.Place{Line: b.firstLine + n}
}

// A LineError is a fault in one line of input.
type LineError struct {
	File string
	Line int
	Byte int64 // of the file, from 1, where that tells more than the line; or 0
	Err  error

	offset int
}

// UnknownLine is the Line of an error that cannot name one.
const UnknownLine = -1

func (e *LineError) Error() string {
	if e.Line == UnknownLine {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	if e.Byte > 0 {
		return fmt.Sprintf("%s:%d: at byte %d: %v", e.File, e.Line, e.Byte, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

func (e *LineError) Unwrap() error { return e.Err }

// At blames err on the line that holds the byte at offset in the current block.
// Each, or Block.Locate, fills in the file and the line.
func At(offset int, err error) error { return &LineError{Err: err, offset: offset} }

// Locate completes an error from At, which may be wrapped by problem.Hint. Other errors pass unchanged.
func (b *Block) Locate(err error) error {
	if e, ok := errors.AsType[*LineError](err); ok && e.Line == 0 {
		*e = *b.errorAt(b.placeOf(b.linesBefore(e.offset)), e.Err)
	}
	return err
}
