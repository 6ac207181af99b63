// Package link lets two tools that share a pipe tell each other a few things beside the data. What they say may turn
// a wrong answer into an error, or save work. It never gives another answer, and nobody waits for the other side.
//
// On Linux both ends of a nameless pipe are one inode, which only those who hold the pipe can reach. All is said there:
//
//	who      says                         in
//	writer   it has begun, or has ended   a count in the spare bits of the mode, which outlives a kill
//	writer   it has failed                those bits
//	writer   its values are partial sums  those bits
//	writer   a row holds a file's totals  one more such bit
//	writer   it has ended with no header  the time of modification
//	writer   this line is a header        a lock at the line's hash and, once it has ended, the time of modification
//	reader   it is a tool                 a lock
//	reader   it ignores these columns     locks at their numbers, in a range that is picked by the table's hash
//
// A header is known by its hash because the shell may have taken that line, as in { read header; shuffle; }.
// A file, a terminal and a named FIFO are never touched. For those, and on other systems, each end is nil, and does nothing.
package link

import (
	"bytes"
	"cmp"
	"errors"
	"hash/fnv"
	"io"
	"strings"
	"sync"
)

// ErrFailed takes the place of the end of an input whose writer did not finish.
var ErrFailed = errors.New("an earlier stage of the pipe has failed")

// The places of the locks.
const (
	turnLock     = 0 // is held while a writer changes the state
	listenerLock = 1
	headerLocks  = 1 << hashBits
	columnLocks  = 1 << 62

	hashBits   = 30 // so that as a time, a hash is long past
	noHeader   = 1 << hashBits
	columnBits = 21
	// mostRanges bounds the system calls that it takes to say or hear which columns are ignored.
	mostRanges = 32
)

// A state is what the mode of a pipe says, in five bits.
type state uint32

const (
	// The writers that have not ended are counted modulo this. That all of just so many are killed goes unseen.
	modulus state = 15
	// A state from partialSums on says that, and counts in the same way.
	partialSums = modulus
	failed      = partialSums + modulus
)

func (s state) add(writers state) state {
	if s >= failed {
		return s
	}
	return s/modulus*modulus + (s+writers)%modulus
}

// A Writer is the end of a pipe that a tool prints to.
type Writer struct {
	pipe pipe

	mu     sync.Mutex
	header int64 // its hash, or 0
	ended  bool
}

var stdout *Writer

// Stdout returns the link on the standard output, which is nil until Begin is called.
func Stdout() *Writer { return stdout }

// Begin says that a writer is at work on the standard output. Unless it calls End, it counts as killed.
func Begin() { stdout = begin(1) }

func begin(fd int) *Writer {
	p, ok := pipeOf(fd)
	if !ok || !p.change(func(s state) state { return s.add(1) }) {
		return nil
	}
	w := &Writer{pipe: p}
	if _, hash := p.look(); hash < 1<<hashBits { // of a writer before it, which its own writes would wipe out
		w.sayHeader(hash)
	}
	return w
}

// End says that the writer has finished, and whether it has succeeded. Only the first call counts.
func (w *Writer) End(succeeded bool) {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ended {
		return
	}
	w.ended = true
	w.pipe.setTime(cmp.Or(w.header, noHeader))
	w.pipe.change(func(s state) state {
		if !succeeded {
			return failed
		}
		return s.add(modulus - 1)
	})
}

// SayHeader says that the first line of text, which is yet to be written, names columns.
func (w *Writer) SayHeader(text []byte) {
	if w != nil {
		w.sayHeader(hashOfLine(text))
	}
}

func (w *Writer) sayHeader(hash int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.header == 0 {
		w.header = hash
		w.pipe.lock(writing, headerLocks+hash, 1)
	}
}

func hashOfLine(text []byte) int64 {
	line, _, _ := bytes.Cut(text, []byte("\n"))
	return hashOf(bytes.TrimRight(bytes.TrimPrefix(line, []byte("\xef\xbb\xbf")), "\r"))
}

// hashOf is never 0. It need not be quick, and a CRC's tables take longer to make than a tool takes to start.
func hashOf(text []byte) int64 {
	hash := fnv.New64a()
	_, _ = hash.Write(text) // it cannot fail
	return int64(hash.Sum64()%(1<<hashBits-1)) + 1
}

// SayPartialSums says that the last field of a row, which is yet to be written, may be the sum of many.
func (w *Writer) SayPartialSums() {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pipe.change(func(s state) state {
		if s < partialSums {
			return s + partialSums
		}
		return s
	})
}

// SayTotals says that a row, which is yet to be written, is a spreadsheet's row of totals.
func (w *Writer) SayTotals() {
	if w != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.pipe.setFlag()
	}
}

// A Table is how one end takes the rows. The reader's word about columns reaches only a writer that agrees.
type Table struct {
	Format string
	Names  []string
}

func (t Table) firstLock() int64 {
	text := []byte(t.Format)
	for _, name := range t.Names {
		text = append(append(text, 0), strings.TrimSpace(name)...)
	}
	return columnLocks + hashOf(text)<<columnBits
}

// HasListener reports whether the reader is a tool, which may have something to say.
func (w *Writer) HasListener() (found bool) {
	if w != nil {
		_, _, found = w.pipe.findLock(listenerLock, 1)
	}
	return found
}

// Listen returns a function that tells which columns of a table the reader ignores so far, or nil if there are none.
func (w *Writer) Listen(t Table) func() []bool {
	first := t.firstLock()
	return func() (ignored []bool) {
		var search func(from, to int64)
		search = func(from, to int64) {
			if w == nil || from >= to {
				return
			}
			start, end, found := w.pipe.findLock(first+from, to-from)
			if !found {
				return
			}
			if ignored == nil {
				ignored = make([]bool, len(t.Names))
			}
			start, end = max(start-first, from), min(end-first, to)
			for column := start; column < end; column++ {
				ignored[column] = true
			}
			search(from, start)
			search(max(end, start+1), to)
		}
		search(0, int64(len(t.Names)))
		return ignored
	}
}

// A Reader is the end of a pipe that a tool reads.
type Reader struct{ pipe pipe }

// ReaderOf returns the link on an open file, or nil.
func ReaderOf(fd uintptr) *Reader {
	if p, ok := pipeOf(int(fd)); ok {
		p.lock(reading, listenerLock, 1)
		return &Reader{p}
	}
	return nil
}

// Err returns ErrFailed if the writers have gone, and not all of them have finished.
func (r *Reader) Err() error {
	if r == nil || !r.pipe.hungUp() {
		return nil
	}
	if s, _ := r.pipe.look(); s >= failed || s%modulus != 0 {
		return ErrFailed
	}
	return nil
}

// Guard returns data, which is read from the pipe, with the error of Err in place of its end.
func (r *Reader) Guard(data io.Reader) io.Reader {
	if r == nil {
		return data
	}
	return guarded{data, r}
}

type guarded struct {
	data io.Reader
	link *Reader
}

func (g guarded) Read(p []byte) (int, error) {
	n, err := g.data.Read(p)
	if errors.Is(err, io.EOF) {
		err = cmp.Or(g.link.Err(), err)
	}
	return n, err
}

// IsHeader reports whether the first line of text, which has been read, was printed as a header.
func (r *Reader) IsHeader(text []byte) bool {
	if r == nil {
		return false
	}
	hash := hashOfLine(text)
	if _, _, found := r.pipe.findLock(headerLocks+hash, 1); found { // the lock goes only after the time is set
		return true
	}
	_, stamp := r.pipe.look()
	return stamp == hash
}

// HasPartialSums reports whether what has been read may hold those.
func (r *Reader) HasPartialSums() bool {
	if r == nil {
		return false
	}
	s, _ := r.pipe.look()
	return s >= partialSums && s < failed
}

// HasTotals reports whether what has been read, or is yet to be, holds a row of totals.
func (r *Reader) HasTotals() bool { return r != nil && r.pipe.hasFlag() }

// WasTool reports whether the writer, which has ended and printed no header, was a tool. Its failure is then known.
func (r *Reader) WasTool() bool {
	if r == nil {
		return false
	}
	_, stamp := r.pipe.look()
	return stamp == noHeader
}

// Ignore says that the reader will read to the end, and never look at the marked columns. It cannot be taken back.
func (r *Reader) Ignore(t Table, ignored []bool) {
	if r == nil || len(ignored) >= 1<<columnBits {
		return
	}
	first := t.firstLock()
	for start, ranges := 0, 0; start < len(ignored) && ranges < mostRanges; start++ {
		end := start
		for end < len(ignored) && ignored[end] {
			end++
		}
		if end > start {
			r.pipe.lock(reading, first+int64(start), int64(end-start))
			start, ranges = end, ranges+1
		}
	}
}
