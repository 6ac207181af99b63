package parquet

import (
	"errors"
	"iter"
	"slices"
	"unicode/utf8"
	"unsafe"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/mem"
)

// Rows are some rows on their way to a Writer, held column by column. Any goroutine may fill its own.
type Rows struct {
	columns []texts
	count   int
	size    int
}

// texts are the values of one column, end to end.
type texts struct {
	data  []byte
	sizes []uint32 // with a mark in the highest bits
}

// A mark says what is known of a value beside its text.
const (
	markField   = 0 << 30 // nothing, as of a field of CSV
	markString  = 1 << 30 // it is no number, and not missing even if it is empty
	markLiteral = 2 << 30
	sizeMask    = 1<<30 - 1

	missing = markField // with no text
)

// Size returns about how many bytes the rows take.
func (r *Rows) Size() int { return r.size }

// Reset empties r, and keeps its memory unless a huge value has swollen that.
func (r *Rows) Reset() {
	held := 0
	for i := range r.columns {
		c := &r.columns[i]
		held += cap(c.data)
		c.data, c.sizes = c.data[:0], c.sizes[:0]
	}
	if held > 3*r.size+1<<20 || held > 3*groupSize {
		clear(r.columns)
	}
	r.count, r.size = 0, 0
}

var errHugeValue = errors.New("a value of 1 GiB or more cannot be written as Parquet")

// Add appends values to column i. Every column must get equally many, and the first before the others. If typed, a
// batch.String is known to be no number; otherwise only the texts count.
func (r *Rows) Add(i int, values *batch.Column, typed bool) error {
	if i == len(r.columns) {
		r.columns = append(r.columns, texts{})
	}
	c := &r.columns[i]
	first, start := len(c.sizes), len(c.data)
	c.sizes = slices.Grow(c.sizes, len(values.Spans))[:first+len(values.Spans)]
	sizes := c.sizes[first:]
	for done := 0; done < len(sizes); {
		c.data = slices.Grow(c.data, short*(len(sizes)-done)+batch.Slack)
		copied, end := copyShort(c.data[:cap(c.data)], len(c.data), sizes[done:], values.Data[:cap(values.Data)], values.Spans[done:])
		if c.data, done = c.data[:end], done+copied; done == len(sizes) {
			break
		}
		long := values.At(done)
		if len(long) > sizeMask {
			return errHugeValue
		}
		c.data, sizes[done], done = append(c.data, long...), uint32(len(long)), done+1
	}
	if typed {
		mark(sizes, values)
	}
	r.count, r.size = len(r.columns[0].sizes), r.size+len(c.data)-start+4*len(sizes)
	return nil
}

// mark adds to the sizes of some values what their types say.
func mark(sizes []uint32, values *batch.Column) {
	if len(values.Types) == 0 && values.Type != batch.String {
		for at, size := range sizes {
			sizes[at] |= -size & markLiteral // if it is not empty
		}
		return
	}
	for at, size := range sizes {
		if sizes[at] |= -size & markLiteral; values.TypeAt(at) == batch.String {
			sizes[at] = size | markString
		}
	}
}

const short = scan.Short

// copyShort copies texts to dst[end:], up to the first that is not short. It returns how many, and where they end.
// There must be room for all to be that long.
func copyShort(dst []byte, end int, sizes []uint32, data []byte, spans []batch.Span) (copied, newEnd int) {
	to, from := unsafe.Pointer(unsafe.SliceData(dst)), unsafe.Pointer(unsafe.SliceData(data))
	sizes, last := sizes[:len(spans)], uint(max(len(data)-short+1, 0))
	for at := range spans {
		start, size := spans[at].Start, spans[at].End-spans[at].Start
		if uint(size) > short || uint(start) >= last {
			return at, end
		}
		scan.MoveShort((*[short]byte)(unsafe.Add(to, end)), (*[short]byte)(unsafe.Add(from, start)))
		sizes[at], end = uint32(size), end+size
	}
	return len(spans), end
}

// append adds more rows, on the way to about so many bytes in all.
func (r *Rows) append(more *Rows, goal int) {
	r.count, r.size = r.count+more.count, r.size+more.size
	// Memory that is never touched costs nothing, and growing by steps would touch it twice over.
	times := max(min(float64(goal)/float64(r.size+1), groupRows/float64(r.count+1)), 1) * 1.25
	for i := range more.columns {
		if i == len(r.columns) {
			r.columns = append(r.columns, texts{})
		}
		c, m := &r.columns[i], &more.columns[i]
		c.data, c.sizes = append(roomFor(c.data, len(m.data)+batch.Slack, times), m.data...), append(roomFor(c.sizes, len(m.sizes), times), m.sizes...)
	}
}

// roomFor is slices.Grow that, if it must grow, makes room for so many times what is needed.
func roomFor[T any](s []T, more int, times float64) []T {
	if len(s)+more <= cap(s) {
		return s
	}
	if len(s) == 0 { // most outputs end here
		times = 1
	}
	return append(mem.Slab[T](int(float64(len(s)+more) * times))[:0], s...)
}

func (t *texts) add(text []byte, mark uint32) {
	t.data, t.sizes = append(t.data, text...), append(t.sizes, uint32(len(text))|mark)
}

// isUTF8 reports whether each value is.
func (t *texts) isUTF8() bool {
	end, split := 0, false
	for _, size := range t.sizes {
		split = split || end < len(t.data) && !utf8.RuneStart(t.data[end])
		end += int(size & sizeMask)
	}
	return !split && utf8.Valid(t.data)
}

// all yields each value's text and size.
func (t *texts) all() iter.Seq2[[]byte, uint32] {
	return func(yield func([]byte, uint32) bool) {
		data := t.data
		for _, size := range t.sizes {
			if !yield(data[:size&sizeMask], size) {
				return
			}
			data = data[size&sizeMask:]
		}
	}
}
