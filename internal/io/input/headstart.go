package input

// Only one core can unpack a gzip file, and that takes longer than most work on its rows. So while one such file is read,
// other cores unpack the next into temporary files. Each stops when its turn comes, and the reading goes on from there.
// That only saves time. A file on which anything fails is opened again in its turn, like any other.

import (
	"bufio"
	"cmp"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/millrace/millrace/internal/io/codec"
	"github.com/millrace/millrace/internal/io/disk"
)

// blocksBeforeHeadStarts spares them a run that wants only a header, or a few rows.
const blocksBeforeHeadStarts = 8

// A headStart is a file that is being unpacked before its turn.
type headStart struct {
	source  file
	scratch *disk.File
	size    int64 // of what that holds
	err     error

	stop    atomic.Bool
	stopped sync.WaitGroup
}

// giveHeadStarts starts on those of the next few files that are gzip, and too large to be preloaded.
func (s *Source) giveHeadStarts() {
	if s.claimed < blocksBeforeHeadStarts || !s.current.packed || s.opts.Ahead == 0 {
		return
	}
	for i := range min(s.opts.Unpackers-1, len(s.waiting)) {
		next := &s.waiting[i]
		if next.size > bundleStored && next.ahead == nil && next.reader == nil && next.member == nil && codec.BySuffix(next.name) == codec.Gzip {
			h := &headStart{source: file{operand: *next, opts: &Options{Meter: s.opts.Meter}}}
			dir, most := cmp.Or(s.opts.TempDir, os.TempDir()), s.opts.Ahead/int64(s.opts.Unpackers-1)
			h.stopped.Go(func() { h.err = h.unpack(dir, most) })
			next.ahead = h
		}
	}
}

func (h *headStart) unpack(dir string, most int64) (err error) {
	if h.scratch, err = disk.Scratch(dir); err != nil {
		return err
	}
	if err := h.source.openUnpacked(false); err != nil {
		return err
	}
	for block := make([]byte, DefaultBlockSize); h.size < most && !h.stop.Load(); {
		n, err := io.CopyBuffer(struct{ io.Writer }{h.scratch}, io.LimitReader(h.source.text, DefaultBlockSize), block)
		if h.size += n; err != nil || n < DefaultBlockSize {
			return err
		}
	}
	return nil
}

// take ends the head start, and returns the file's whole content, or nil if it must be opened again.
func (h *headStart) take() *bufio.Reader {
	h.stop.Store(true)
	if h.stopped.Wait(); h.err != nil {
		return nil
	}
	return bufio.NewReader(io.MultiReader(io.NewSectionReader(h.scratch, 0, h.size), h.source.text))
}

func (h *headStart) close() {
	h.take()
	h.source.close()
	if h.scratch != nil {
		_ = h.scratch.Close() // it has no name
	}
}
