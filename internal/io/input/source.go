// Package input reads the tools' input as blocks of whole lines.
//
// It is the one place that knows about folders, compression, encodings, line ends and headers.
// What it hands on is always the same: bytes in which every line, the last one too, ends in LF.
package input

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/report"
	"github.com/millrace/millrace/internal/sys/link"
)

const (
	// DefaultBlockSize leaves room in a core's own cache for a block and what is made of it.
	DefaultBlockSize = 256 << 10
	// Files of longInput bytes or more have blocks of twice that size, if there is memory to spare. That halves the
	// part of reading them that only one core at a time can do.
	longInput = 32 << 20
	// DefaultMaxLine is the longest line that is read unless Options say otherwise.
	DefaultMaxLine = 256 << 20
)

// Options say how to read. The zero value reads ordinary text.
type Options struct {
	Raw      bool     // only LF ends a line, and no byte order mark is dropped or decoded
	Zero     bool     // like Raw, but NUL takes the place of LF
	Verbatim bool     // the first bytes are data even if they look like compression or a byte order mark
	Encoding Encoding // of files without a byte order mark; none passes their bytes through
	MaxLine  int
	AsIs     bool // read even what seems to be no text

	// Unlinked ignores what the writer of a pipe says. RefuseHeader makes it an error if it says that the first row is a header.
	Unlinked, RefuseHeader bool

	SkipLines int
	Header    bool // each file starts with column names

	// JSON says that the rows are objects, in any layout. With Records they are those in the array at that path.
	JSON    bool
	Records []string

	// Comment, if set, starts the lines that are no header. Those at the top of the input are kept apart.
	Comment string
	// Separator, if set, is given what a file's first line says if that is like sep=; which is then no line of the file.
	// first says that nothing has been read before it.
	Separator func(sep string, first bool) error `json:"-"`
	// Detect, if set, is shown the input from where the first header may start, until it calls Settle. It reports whether it
	// has seen enough of that line. all says that it can be shown no more.
	Detect func(head []byte, all bool) (enough bool, err error) `json:"-"`
	// NoHeader, if set, reports whether a line is too empty to be the header.
	NoHeader func(line []byte) bool `json:"-"`
	// Align, if set, is given each file's header, or nil, and its partition. It returns the header that the file's blocks
	// are to have, and what makes their rows fit that, or nil.
	Align func(*Header, Partition) (*Header, Rewriter, error) `json:"-"`
	// SharesName, if set, reports whether two headers have a name in common. A later part of a job's output starts with a row if not.
	SharesName func(first, other *Header) bool `json:"-"`
	// Skip, if set, is told of each row that does not decode, in input order. Without it such a row is an error.
	Skip func(fault error, lines int) `json:"-"`
	// Framer, if set, keeps records that span lines within one block.
	Framer Framer `json:"-"`

	// Containers, if set, opens the files that are not made of lines.
	Containers ContainerFormat `json:"-"`
	// TempDir is where such a file is copied to, if it comes as a stream. Stdin stays in memory if it has under Held bytes.
	TempDir string `json:"-"`
	Held    int    `json:"-"`
	// Ahead is how many bytes of later gzip files may wait there, unpacked.
	Ahead int64 `json:"-"`

	// Roomy says that there is memory to spare for larger blocks.
	Roomy bool `json:"-"`

	// Output, if set, is a file that is written while the input is read, and so must not be part of it.
	Output fs.FileInfo `json:"-"`
	// Stdin, if set, is read in place of the process's.
	Stdin io.Reader `json:"-"`
	// Parts, if set, are read in place of the operands.
	Parts []Part `json:"-"`
	// Earlier, if set, is the header of a file that comes before these.
	Earlier *Header `json:"-"`
	// Pruner, if set, rules out some of Hive's folders.
	Pruner Pruner `json:"-"`
	// Unpackers is how many cores may work ahead, on bzip2 blocks or on later files. Each takes about 8 MiB.
	Unpackers int
	// BeforeHuge, if set, is called before more is read of a line that has filled two blocks. It may wait.
	BeforeHuge func() `json:"-"`

	// Through, if set, gets each pipe as it is opened, and returns what to read in its place.
	Through func(pipe io.Reader) io.Reader `json:"-"`

	BlockSize int
	Fill      bool // wait for a full block, rather than hand on what a pipe has ready

	// InTask says that stdin comes from a Hadoop task, which has unpacked it. MidFile adds that it is
	// a later split of its file, so that it has neither lines to skip nor a header.
	InTask, MidFile bool

	Meter *report.Meter `json:"-"`

	pieces bool `json:"-"` // see TakePieces
}

// End returns the byte that closes each line of a block.
func (o *Options) End() byte {
	if o.Zero {
		return 0
	}
	return '\n'
}

// CREndsLine reports whether CRLF ends a line as LF does, and CR too in a file that has no LF.
func (o *Options) CREndsLine() bool { return !o.Raw && !o.Zero }

// Source gives the blocks of several files, in order.
type Source struct {
	opts  Options
	size  int64 // of its files, or 0 if one is a stream
	named bool  // all its files are regular, and can be opened again

	mu          sync.Mutex // held while reading, so that Close can tell
	claimed     int        // blocks
	peeked      []*Block   // those that Peek has read, which are the next to be claimed
	peekErr     error      // what comes after those, if it is a fault
	observer    Observer
	onBlock     func(*Block) error
	lone        bool // it has just one file
	link        *link.Reader
	emptyByTool bool
	waiting     []operand
	spare       *bufio.Reader // see file
	ahead       preloader
	current     *file
	header      *Header // the first one seen
	latest      *Header
	comments    *Comments     // those of the first file, once it is open
	failure     error         // of the row after the last block that Next gave
	givenUp     chan struct{} // closed when Each has met an error
}

// Open checks the operands and returns their source. A folder or a zip file stands for its visible files,
// and "-" or no operand at all for stdin.
func Open(operands []string, opts Options) (*Source, error) {
	files, err := expandPruned(operands, opts)
	if err != nil {
		return nil, err
	}
	opts.Meter.Expect(totalSize(files))
	return newSource(files, opts), nil
}

// FromReader returns a source that reads r, and calls it name in messages.
func FromReader(name string, r io.Reader, opts Options) *Source {
	return newSource([]operand{{name: name, reader: r, size: -1}}, opts)
}

func newSource(files []operand, opts Options) *Source {
	usual := DefaultBlockSize
	if opts.Roomy && totalSize(files) >= longInput {
		usual *= 2
	}
	opts.BlockSize = cmp.Or(forcedBlockSize, opts.BlockSize, usual)
	if opts.MaxLine == 0 {
		opts.MaxLine = DefaultMaxLine
	}
	fleeting := func(f operand) bool {
		return f.size < 0 || f.name == Stdin || f.member != nil || strings.HasPrefix(f.name, "/dev/")
	}
	return &Source{opts: opts, size: totalSize(files), named: !slices.ContainsFunc(files, fleeting), latest: opts.Earlier, lone: len(files) == 1, waiting: files, givenUp: make(chan struct{})}
}

// Header returns the header of the first file that has one, or nil. Call it before reading.
func (s *Source) Header() (*Header, error) {
	looksAhead := s.opts.Comment != "" || s.opts.Separator != nil || s.opts.Containers != nil
	for looksAhead && !s.opts.Header && len(s.waiting) > 0 && (s.current == nil || s.current.isBlank()) {
		if err := s.openNext(); err != nil {
			return nil, err
		}
	}
	for s.opts.Header && s.header == nil && len(s.waiting) > 0 {
		if err := s.openNext(); err != nil {
			return nil, err
		}
		if s.current.isLaterSplit() || s.opts.JSON {
			break // it has no header, but unlike any other such file it has not ended
		}
		if s.header == nil {
			s.emptyByTool = s.link.WasTool()
			s.closeCurrent()
		}
	}
	return s.header, nil
}

// Settle says how the input is framed, now that its start has shown that. JSON has no header. Only a function of the
// options may call it, while the first header is sought.
func (s *Source) Settle(framer Framer, json bool) {
	s.opts.Framer, s.opts.JSON, s.opts.Header, s.opts.Detect = framer, json, s.opts.Header && !json, nil
	s.current.framer = framer
}

// Rereadable reports whether opening the operands again gives the same text, and at little cost. Of compression it
// judges by the file that is being read.
func (s *Source) Rereadable() bool { return s.named && s.current != nil && !s.current.packed }

// Packing is how much larger than its file a text is taken to be, if that is compressed.
const Packing = 10

// TextSize returns about how many bytes the source gives in all, or 0 if that is not known. It judges as Rereadable does.
func (s *Source) TextSize() int64 {
	if s.current != nil && s.current.packed {
		return s.size * Packing
	}
	return s.size
}

// Comments returns the comments at the top of the first file. Call Header first.
func (s *Source) Comments() Comments {
	if s.comments == nil {
		return Comments{}
	}
	return *s.comments
}

// Next reads the next block into b, reusing its memory. After the last it returns io.EOF.
func (s *Source) Next(b *Block) error {
	for {
		more, err := s.claim(b)
		if err != nil {
			return err
		}
		if !more {
			return io.EOF
		}
		err = b.load()
		b.number()
		b.handOver()
		s.failure = b.Locate(b.trailing)
		if err != nil || !b.isEmpty() {
			return b.Locate(err)
		}
	}
}

// Peek returns the first block that it has not returned yet, and leaves it to be read as usual. At the end, and at a
// fault in a block, which that reading will report, it returns nil. Call it before reading.
func (s *Source) Peek() (*Block, error) {
	b := new(Block)
	more, err := s.claimUnseen(b)
	if !more || err != nil {
		return nil, err
	}
	b.refusal = b.load()
	b.peeked, s.peeked = true, append(s.peeked, b)
	if b.refusal != nil {
		return nil, nil //nolint:nilerr // the line's number is known only when the block is read
	}
	return b, nil
}

// Close releases the file being read. One that a goroutine is still blocked on is left to the process's end.
func (s *Source) Close() {
	if s.mu.TryLock() {
		defer s.mu.Unlock()
		if s.current != nil {
			s.current.close() // with no wait for loads: after an error, a block may be claimed and never loaded
		}
		for i := range s.waiting {
			if ahead := s.waiting[i].ahead; ahead != nil {
				ahead.close()
			}
		}
		s.current, s.waiting = nil, nil
	}
}

// claim does the part of reading a block that cannot be done in parallel. Block.load does the rest.
func (s *Source) claim(b *Block) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure != nil {
		return false, s.failure
	}
	claimed, err := s.claimNext(b)
	if claimed && err == nil && s.onBlock != nil {
		err = s.onBlock(b)
	}
	if err == nil && s.observer != nil {
		err = s.observe(b, claimed)
	}
	return claimed, err
}

func (s *Source) claimNext(b *Block) (bool, error) {
	if len(s.peeked) > 0 {
		b.Release()
		*b, s.peeked = *s.peeked[0], s.peeked[1:]
		return true, nil
	}
	if s.peekErr != nil {
		return false, s.peekErr
	}
	return s.claimUnseen(b)
}

func (s *Source) claimUnseen(b *Block) (bool, error) {
	for {
		if s.current != nil {
			s.giveHeadStarts()
			more, err := s.current.claim(b)
			if more || err != nil {
				b.Number = s.claimed
				s.claimed++
				return more, fileError(s.current.name, err)
			}
			s.closeCurrent()
		}
		if len(s.waiting) == 0 {
			return false, nil
		}
		if err := s.openNext(); err != nil {
			return false, err
		}
	}
}

func (s *Source) openNext() error {
	s.closeCurrent()
	s.ahead.ready(s.waiting, &s.opts, s.spare == nil) // after one container, the others are likely to be such too
	next := s.waiting[0]
	s.waiting = s.waiting[1:]
	s.current = &file{operand: next, first: s.header == nil && s.claimed == 0, opts: &s.opts, earlier: s.latest, givenUp: s.givenUp, spare: s.spare}
	if err := s.current.open(); err != nil {
		return fileError(next.name, err)
	}
	if s.lone {
		s.link = s.current.link
	}
	if s.comments == nil {
		s.comments = new(s.current.comments)
	}
	f := s.current
	s.spare = f.spare
	s.latest = cmp.Or(f.header, s.latest)
	var err error
	if s.opts.Align != nil {
		f.header, f.rewrite, err = s.opts.Align(f.header, f.partition)
	}
	s.header = cmp.Or(s.header, f.header)
	return err
}

func (s *Source) closeCurrent() {
	if s.current != nil {
		s.current.loads.Wait()
		s.current.close()
		s.current = nil
	}
}

// errLongLine starts the error for a line past Options.MaxLine.
var errLongLine = errors.New("the line is longer than the limit")

func longLine(opts *Options) error {
	err := fmt.Errorf("%w of %s", errLongLine, report.Size(int64(opts.MaxLine)))
	if opts.JSON {
		return problem.Hint(err, "--records PATH takes the rows from an array inside an object; --max-line raises the limit")
	}
	if opts.Framer != nil {
		return problem.Hint(err, "look for a quote that is never closed; --max-line raises the limit")
	}
	return problem.Hint(err, "--max-line raises the limit")
}
