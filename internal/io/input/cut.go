package input

import (
	"bytes"
	"cmp"
	"errors"
	"io"

	"github.com/millrace/millrace/internal/io/jsonrows"
)

// probeSize is how far back from a block's planned end a line end is sought.
const probeSize = 2 << 10

// claim decides which bytes make up the next block. It reports false at the end of the file.
func (f *file) claim(b *Block) (bool, error) {
	inPieces := f.givesPieces()
	if b.reset(f); inPieces {
		return f.claimPiece(b)
	}
	claimed, err := f.claimRange(b)
	if !claimed && err == nil {
		err = f.readLines(b)
		claimed, b.Last = len(b.Data) > 0, (f.size >= 0 || f.opts.Parts != nil) && f.name != Stdin && f.isSpent()
	}
	if errors.Is(err, errLongLine) {
		// Its number is known only once the blocks before it have been counted.
		b.Data, b.document, b.refusal, f.carry, f.ended = nil, nil, At(0, err), nil, true
		f.blocks++
		return true, nil
	}
	if err == nil {
		err = f.listen(b)
	}
	if f.framer != nil && err == nil {
		claimed = f.chain(b, claimed)
		if claimed && f.states != nil {
			f.chainState(b)
		}
	}
	f.blocks++
	return claimed, err
}

// claimRange ends a block of a plain file by looking at a few bytes, and leaves the copying
// to Block.load, which all workers can do at once.
func (f *file) claimRange(b *Block) (bool, error) {
	size := f.opts.BlockSize
	if f.size <= int64(size) || f.handle == nil || f.packed || f.rewritten || f.ended {
		return false, nil
	}
	var err error
	position := f.ranged
	if position == 0 {
		position, err = f.handle.Seek(0, io.SeekCurrent)
	}
	start := position - int64(len(f.carry)+f.text.Buffered())
	if err != nil || start+int64(size) >= f.size {
		return false, cmp.Or(err, f.endRanges())
	}
	probe := b.buffer[:min(probeSize, size)]
	probeStart := start + int64(size-len(probe))
	if _, err := f.handle.ReadAt(probe, probeStart); err != nil {
		return false, shrunk(err)
	}
	lines := f.wholeLines(probe)
	end := probeStart + int64(lines)
	if lines == 0 || end < position {
		return false, f.endRanges()
	}
	f.ranged, f.carry = end, f.carry[:0]
	_, _ = f.text.Discard(f.text.Buffered())
	f.opts.Meter.Consumed(int(end - position))
	f.loads.Add(1)
	b.Data, b.unread, b.offset = b.buffer[:end-start], true, start
	return true, nil
}

// endRanges moves the file's position past the ranges that have been claimed. To do so for each would be half of a claim.
func (f *file) endRanges() (err error) {
	if f.ranged > 0 {
		_, err = f.handle.Seek(f.ranged, io.SeekStart)
	}
	f.ranged = 0
	return err
}

// isSpent reports whether all of the file has been claimed. It may wait for input.
func (f *file) isSpent() bool {
	if f.ended || len(f.carry) > 0 {
		return len(f.carry) == 0
	}
	_, err := f.text.Peek(1) // another fault comes again with the next read
	return errors.Is(err, io.EOF)
}

func shrunk(err error) error {
	if errors.Is(err, io.EOF) {
		return errors.New("the file shrank while it was being read")
	}
	return err
}

// readLines reads whole lines into b, and carries the start of the next one over.
func (f *file) readLines(b *Block) error {
	fill := f.opts.Fill || f.size >= 0 || f.packed
	room, err := b.room(0, len(f.carry)+1)
	if err != nil {
		return err
	}
	data := room[:copy(room, f.carry)]
	searched := 0 // data before this holds no end of a record
	for !f.ended {
		if room, err = b.room(len(data), len(data)+1); err != nil {
			return err
		}
		n, err := f.read(room[len(data):min(len(room), len(data)+f.opts.BlockSize)])
		if err != nil {
			return err
		}
		data = room[:len(data)+n]
		if f.ended || fill && len(data) < f.opts.BlockSize {
			continue
		}
		if lines := f.wholeLines(data[searched:]); lines > 0 {
			end := searched + lines
			b.Data, f.carry = data[:end], append(f.carry[:0], data[end:]...)
			return nil
		}
		if huge := 2 * f.opts.BlockSize; f.opts.BeforeHuge != nil && searched < huge && len(data) >= huge {
			f.opts.BeforeHuge()
		}
		if searched = len(data); searched > f.opts.MaxLine+len("\r\r") {
			return longLine(f.opts)
		}
	}
	b.Data, f.carry = data, nil
	return nil
}

func (f *file) read(p []byte) (int, error) {
	n, err := f.text.Read(p)
	if f.ended = errors.Is(err, io.EOF); f.ended {
		return n, nil
	}
	return n, err
}

// wholeLines returns the length of data up to the last place where a block may end.
func (f *file) wholeLines(data []byte) int {
	if f.states != nil {
		return jsonrows.Whole(data)
	}
	return lastLineEnd(data, f.opts.End())
}

func lastLineEnd(data []byte, end byte) int {
	if bytes.IndexByte(data, end) < 0 { // vector code, unlike LastIndexByte: it tells on a huge line
		return 0
	}
	return bytes.LastIndexByte(data, end) + 1
}
