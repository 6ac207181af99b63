package input

import (
	"errors"
	"io"
	"slices"

	"github.com/millrace/millrace/internal/sys/mem"
)

// A Rewriter appends some whole rows of one file to dst in another form, which has as many lines. It leaves out each bad
// row, tells bad how long dst is there, and stops if that returns false. Any number of goroutines may call it.
type Rewriter func(dst, rows []byte, bad func(at, lines int, fault error) (goOn bool)) []byte

// Parts returns the files that have not yet been opened. Those that can be read only once have a Reader, which is not for use.
func (s *Source) Parts() []Part {
	parts := make([]Part, len(s.waiting))
	for i, f := range s.waiting {
		parts[i] = Part{Name: f.name, Partition: f.partition}
		if f.size < 0 || f.name == Stdin {
			parts[i].Reader = onlyOnce{}
		}
	}
	return parts
}

type onlyOnce struct{ io.Reader }

// rewrite puts the block's rows into the form that all files share. The gaps so far keep their places between the rows.
func (b *Block) rewrite() {
	rewrite, skips := b.from.rewrite, b.from.opts.Skip != nil
	if rewrite == nil || len(b.Data) == 0 {
		return
	}
	earlier, stopped := b.gaps, false
	b.gaps = nil
	bad := func(at, lines int, fault error) bool {
		if stopped = !skips; stopped {
			b.trailing = At(at, fault)
		} else {
			b.gaps = append(b.gaps, gap{at, lines, fault})
		}
		return skips
	}
	rows, done := b.rewritten[:0], 0
	if rows == nil && !b.Oversized() { // growing by steps would touch five times as much
		rows = mem.Buffer[byte](0, len(b.Data)*3/2)
	}
	for _, g := range earlier {
		rows, done = rewrite(rows, b.Data[done:g.offset], bad), g.offset
		bad(len(rows), g.lines, g.fault)
	}
	rows = slices.Grow(rewrite(rows, b.Data[done:], bad), spare)
	if undecoded, ok := errors.AsType[*LineError](b.trailing); ok && !stopped {
		undecoded.offset = len(rows)
	}
	if b.Data, b.marked = rows, false; b.free == nil {
		b.rewritten = rows
	} else {
		mem.Discard(b.buffer)
	}
}
