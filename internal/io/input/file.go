package input

import (
	"bufio"
	"bytes"
	"io"
	"sync"

	"github.com/millrace/millrace/internal/io/codec"
	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/io/jsonrows"
	"github.com/millrace/millrace/internal/report"
	"github.com/millrace/millrace/internal/sys/link"
)

// A file is an operand that is being read.
type file struct {
	operand
	first bool // no row or header has been read before it
	opts  *Options

	handle    *disk.File // nil for a preloaded file, and for a source made by FromReader
	unzipper  io.Closer
	unpacker  io.Closer
	text      *bufio.Reader // the content, unpacked and decoded
	spare     *bufio.Reader // a buffer that a container had no use for, and leaves to the next file
	ranged    int64         // the end of the last range that was claimed, if the handle's position lags behind that
	container Container     // if set, what the text is made by
	inPieces  bool
	decoded   bool
	rewritten bool // the text is not the bytes that were stored or unpacked

	link      *link.Reader // nil unless it is a pipe whose writer is heeded
	firstLine []byte

	carry []byte // read from text, but not yet in a block
	ended bool
	loads sync.WaitGroup // blocks that are claimed but not yet read

	// Under a Framer, what the last claimed block will leave to the next.
	rest    chan remainder
	framer  Framer
	states  chan jsonrows.State // nil unless it is a JSON document
	closed  bool                // the block that takes the last remainder has been claimed
	givenUp <-chan struct{}

	comments Comments
	header   *Header
	rewrite  Rewriter // or nil
	earlier  *Header  // that of the file before it
	blocks   int      // claimed so far
	lines    int      // numbered so far
}

// open leaves the file at its first line of data.
func (f *file) open() error {
	fromTask := f.opts.InTask && f.name == Stdin
	verbatim := f.opts.Verbatim || fromTask
	if err := f.openUnpacked(verbatim); err != nil {
		return err
	}
	if is, err := f.openContainer(verbatim); is || err != nil {
		return err
	}
	asText := !verbatim && f.opts.CREndsLine()
	if err := f.decode(asText); err != nil {
		return err
	}
	if asText {
		if err := f.checkText(); err != nil {
			return err
		}
	}
	f.framer = f.opts.Framer
	if f.opts.SkipLines == 0 {
		if err := f.findLayout(); err != nil || f.states != nil {
			return err
		}
	}
	if !f.opts.Verbatim && f.opts.CREndsLine() {
		if err := f.settleLineEnds(); err != nil {
			return err
		}
	}
	if f.isLaterSplit() {
		return nil
	}
	if err := f.readPreamble(); err != nil {
		return err
	}
	return f.findLayout()
}

func (f *file) isLaterSplit() bool { return f.opts.InTask && f.opts.MidFile && f.name == Stdin }

func (f *file) openUnpacked(verbatim bool) error {
	if f.ahead != nil {
		if f.text = f.ahead.take(); f.text != nil {
			f.packed = f.ahead.source.packed
			return nil
		}
		f.ahead.close()
		f.ahead = nil
	}
	if err := f.openStored(); err != nil || verbatim || f.preloaded != nil {
		return err
	}
	return f.unpack()
}

func (f *file) openStored() error {
	if f.preloaded != nil {
		f.opts.Meter.Consumed(int(f.size))
		f.text = bufio.NewReaderSize(bytes.NewReader(f.preloaded), min(len(f.preloaded)+1, codec.HeadSize))
		return nil
	}
	stored := f.reader
	if f.member != nil {
		content, err := f.member.open()
		if err != nil {
			return err
		}
		stored, f.unzipper = content, content
	}
	if stored == nil {
		f.handle = disk.Wrap(f.opts.stdinFile())
		if f.name != Stdin {
			var err error
			if f.handle, err = disk.Open(f.name); err != nil {
				return err
			}
		}
		stored = f.handle
		if f.size < 0 {
			if !f.opts.Unlinked && !f.opts.InTask {
				f.link = link.ReaderOf(f.handle.OS().Fd())
			}
			if stored = f.link.Guard(f.handle.Paced()); f.opts.Through != nil {
				stored = f.opts.Through(stored)
			}
		}
	}
	// claimRange counts on a plain file having just one buffer, so head must not need a larger one.
	room := min(max(f.size+1, codec.HeadSize), lookAhead)
	metered := &meteredReader{r: stored, meter: f.opts.Meter}
	if f.text, f.spare = f.spare, nil; f.text != nil && int64(f.text.Size()) == room {
		f.text.Reset(metered)
	} else {
		f.text = bufio.NewReaderSize(metered, int(room))
	}
	return nil
}

// inLongSteps returns the text for a reader that takes a little at a time.
func (f *file) inLongSteps() *bufio.Reader {
	if f.size >= 0 && f.size <= lookAhead {
		return f.text
	}
	return bufio.NewReaderSize(f.text, lookAhead)
}

func (f *file) unpack() error {
	format, err := codec.Sniff(f.name, f.text)
	if err != nil || format == codec.None {
		return err
	}
	unpacker, err := format.NewParallelReader(f.inLongSteps(), f.opts.Unpackers)
	if err != nil {
		return err
	}
	f.unpacker, f.text, f.packed = unpacker, bufio.NewReader(unpacker), true
	return nil
}

// checkText refuses what is no text.
func (f *file) checkText() error {
	head, err := f.head(func(head []byte) bool { return len(head) >= codec.HeadSize || bytes.ContainsAny(head, "\n\r") })
	if err != nil || f.opts.AsIs {
		return err
	}
	head = head[:min(len(head), codec.HeadSize)]
	if err := codec.CheckText(f.name, head, f.packed); err != nil {
		return err
	}
	if codec.IsNoise(head) {
		f.opts.Meter.Warnf("%s looks like compressed or encrypted data of no known kind, and is read as text; --raw reads it without this warning", f.name)
	}
	return nil
}

func (f *file) close() {
	// Whatever went wrong with the content, a read has already said.
	if f.container != nil {
		_ = f.container.Close()
	}
	if f.ahead != nil {
		f.ahead.close()
	}
	if f.unpacker != nil {
		_ = f.unpacker.Close()
	}
	if f.unzipper != nil {
		_ = f.unzipper.Close()
	}
	if f.handle != nil && f.name != Stdin {
		_ = f.handle.Close()
	}
}

// meteredReader counts the stored bytes. It also remembers the end, which a terminal reports only once.
type meteredReader struct {
	r     io.Reader
	meter *report.Meter
	err   error
}

func (m *meteredReader) Read(p []byte) (int, error) {
	var n int
	if m.err == nil {
		n, m.err = m.r.Read(p)
		m.meter.Consumed(n)
	}
	return n, m.err
}
