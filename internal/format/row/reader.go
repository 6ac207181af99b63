package row

// A block is read a chunk at a time, so that its offsets stay in the nearest caches. Where one byte parts the
// fields, a vector pass finds all separators and line ends. If the rows then turn out to be alike, the offsets are
// the batch as they stand: a grid. If not, they are walked to find each row's place. Other syntaxes, huge lines and
// CSV with something odd in it go through a cutter, a row at a time. All three ways are tested to give the same.

import (
	"bytes"
	"math"
	"slices"

	"github.com/millrace/millrace/internal/format/parquet"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/mem"
)

const (
	// DefaultChunk is about how many bytes of rows a batch holds.
	DefaultChunk = 16 << 10
	// hugeChunk is the size from which a chunk's memory counts for more than its speed: the offsets of
	// a line of separators take four times as much as the line.
	hugeChunk = 256 << 10
)

// A Reader cuts blocks into batches. Each goroutine needs its own.
type Reader struct {
	Needs                // set them before the first call of Next; all but Paths may change with each block
	Chunk   int          // about how many bytes of rows a batch holds
	Block   *input.Block // the one that was loaded last
	Columns *Columns     // those of its file
	Tally   Tally        // of what has been read of it

	table  *Table
	cutter cutter
	batch  Batch
	pos    int   // where the next batch starts in the block
	end    int   // of the block's rows, short of a row of totals
	totals bool  // that row has been reached
	faulty Span  // the row that fault is about, with its end
	fault  error // of the row before pos, which waits until the rows above it have been used

	header      []byte // the header's text, if a line that equals it is to be dropped
	fewerDoubts scan.Doubts
	doubts      scan.Doubts // of the lines that may be no rows
	skip        Emptiness   // for which the doubts were found
	general     bool        // for tests: take no short cut

	least, most int // fields that a row may have under its file's names, or 0

	columnar parquet.Reader
	typed    typedLines

	bounds, before, ends []uint32
	quotes               scan.Quotes
	blanks               *blankScanner
	own                  []byte // a copy of the chunk, where it needs room for decoded fields
}

// NewReader returns a reader that wants all fields, and takes every line for a row.
func (t *Table) NewReader() *Reader {
	return &Reader{Needs: Needs{Most: ToEnd}, Chunk: DefaultChunk, Columns: t.Columns, table: t, skip: -1}
}

// Load starts on a block, or starts it again.
func (r *Reader) Load(block *input.Block) {
	r.Block, r.pos, r.fault, r.Tally = block, 0, nil, Tally{}
	if block.Header != r.Columns.header {
		r.Columns, r.skip = r.table.columnsOf(block.Header), -1
	}
	r.end, r.totals = r.totalRow(), false
}

// Next returns the next rows of the block, or nil after the last. The rows above a bad one come before its error.
func (r *Reader) Next() (*Batch, error) {
	if r.skip != r.Skip {
		r.findSuspects()
	}
	for r.fault == nil && r.pos < r.end {
		r.cut()
		if w := r.table.Watcher; w != nil {
			if err := w.See(r, &r.batch); err != nil {
				r.fault = err
				break
			}
		}
		if r.batch.count > 0 {
			return &r.batch, nil
		}
	}
	if r.fault == nil && r.pos < len(r.Block.Data) {
		r.batch.offset, r.end, r.totals = r.pos, len(r.Block.Data), true
		if !r.table.RefuseTotals {
			r.table.OnTotals()
			return r.Next()
		}
		r.fault, r.pos = r.RefuseTotals(), r.end
	}
	r.batch.Data = nil
	if cap(r.own) > 4*hugeChunk {
		mem.Discard(r.own) // the columns that a tool has taken still point into it
		r.own = nil
	}
	return nil, r.fault
}

// AtTop reports whether the current batch is the first of its file.
func (r *Reader) AtTop() bool { return r.Block.First && r.batch.offset == 0 }

// Each calls use for each batch that is left of the block.
func (r *Reader) Each(use func(*Batch) error) error {
	for {
		b, err := r.Next()
		if b == nil {
			return err
		}
		if err := use(b); err != nil {
			return err
		}
	}
}

func (r *Reader) cut() {
	t, b := r.table, &r.batch
	rest := r.Block.Data[r.pos:r.end]
	chunk := rest
	if len(rest) > r.Chunk {
		chunk = rest[:r.Chunk+bytes.IndexByte(rest[r.Chunk:], t.end)+1]
	}
	*b = Batch{Data: chunk, format: &t.Format, offset: r.pos, places: b.places[:0], filled: t.Fill != nil, hasCR: r.Block.HasCR}
	b.coded = t.Trim || t.Syntax == JSON || t.Syntax == SortBlanks
	lines := r.findBounds(chunk)
	switch {
	case t.Syntax == Blanks && r.Most == ToEnd && len(chunk) <= hugeChunk && !r.general:
		r.cutAtBlanks(chunk)
	case lines == 0:
		r.cutEach(rest, len(chunk))
	case !r.takeAsGrid(lines):
		r.walkBounds()
	}
	r.pos += b.size
	b.Data, b.typed = rest[:b.size], r.typed
	if len(r.typed.kinds) > len(r.Columns.Names) {
		r.hidePaths()
	} else if b.escaped || b.filled && b.lacking {
		r.makeRoom()
	}
}

// findBounds finds the separators and line ends of the chunk's whole rows, and returns how many rows those
// are. It returns 0 where a cutter is needed.
func (r *Reader) findBounds(chunk []byte) (rows int) {
	t, b := r.table, &r.batch
	if len(t.Sep) != 1 || len(chunk) > max(hugeChunk, 2*r.Chunk) || r.general {
		return 0
	}
	if room := 2*len(chunk) + 128; cap(r.bounds) < room {
		r.bounds = make([]uint32, 0, room+room/4) // unlike append, make leaves fresh pages untouched
	}
	r.bounds = append(r.bounds[:0], math.MaxUint32) // the bound before the first byte
	// Where most rows of CSV have quotes, the first few tell, and the pass that ignores them is spared.
	const firstRows = 1 << 10
	if b.quoted = t.Syntax == CSV && bytes.IndexByte(chunk[:min(len(chunk), firstRows)], '"') >= 0; !b.quoted {
		found, seen := scan.Cut(r.bounds[1:], chunk, t.Sep[0], t.end) // in place, since there is room
		r.bounds, rows, b.quoted, b.printable = r.bounds[:1+len(found)], seen.Lines, seen.Quoted, seen.Printable
	}
	if b.quoted && t.Syntax == CSV {
		r.bounds, b.coded, b.printable = r.bounds[:1], true, false
		rows = r.findQuotedBounds(chunk)
	}
	if rows > 0 {
		b.before, b.ends, b.size = r.bounds, r.bounds[1:], int(r.bounds[len(r.bounds)-1])+1
	}
	return rows
}

// takeAsGrid succeeds if all lines are good rows with equally many fields.
func (r *Reader) takeAsGrid(lines int) bool {
	b, stride := &r.batch, len(r.batch.ends)/lines
	if stride*lines != len(b.ends) || stride < r.Least {
		return false
	}
	doubts := r.gridDoubts(stride)
	for k := 0; ; k += stride {
		k = doubts.Next(b.Data, b.before, k, stride)
		if k == len(b.ends) {
			break
		}
		end := b.before[k+stride]
		if b.Data[end] != r.table.end || r.isNoRow(b.Data[b.before[k]+1:end]) {
			return false
		}
	}
	width := stride
	if r.most > 0 && stride == r.most+1 && allEmpty(b.before[r.most:], stride) {
		width = r.most
	}
	if width < r.Least || !r.fits(width) {
		return false
	}
	b.count, b.stride, b.width, b.lacking = lines, stride, width, r.lacks(width)
	return true
}

// allEmpty reports whether the field after every stride-th bound is empty.
func allEmpty(bounds []uint32, stride int) bool {
	for k := 0; k+1 < len(bounds); k += stride {
		if bounds[k]+1 != bounds[k+1] {
			return false
		}
	}
	return true
}

// walkBounds finds the rows among the bounds, up to the first that is bad.
func (r *Reader) walkBounds() {
	b, first := &r.batch, 0
	for k, end := range b.ends {
		if b.Data[end] != r.table.end {
			continue
		}
		p := place{start: b.before[first] + 1, end: end, first: uint32(first), width: uint32(k + 1 - first)}
		first = k + 1
		if !r.drop(b.Data[p.start:p.end]) && !r.admit(p, nil) {
			return
		}
	}
}

// cutEach has the cutter cut the rows that start in the first size bytes, up to the first that is bad.
func (r *Reader) cutEach(rest []byte, size int) {
	t, b := r.table, &r.batch
	if r.cutter == nil {
		paths := r.Paths
		if paths == nil {
			paths = t.Columns.Paths
		}
		r.cutter = t.newCutter(paths)
	}
	if t.Syntax == CSV { // a quoted line end may take its last row past the chunk
		b.Data, b.coded = rest, true
	}
	r.cutter.load(b.Data)
	b.before, b.ends = r.before[:0], r.ends[:0]
	want := min(max(r.Most, r.Least, r.most+1), MaxFields) + 1
	if t.Sep == "" { // no count of fields is looked at, so none is cut for its sake
		want = min(max(r.Most, r.Least, 1), MaxFields+1)
	}
	var runs runCutter
	if scan.HasAVX2 && !r.general && r.header == nil && t.Input.Comment == "" {
		runs, _ = r.cutter.(runCutter)
	}
	usual := uint32(math.MaxUint32) // a width that admit has passed, and need not look at again
	for pos, good := 0, true; pos < size && good; pos = b.size {
		suspect := r.doubts.First[rest[pos]]
		if suspect && t.isComment(rest[pos:]) {
			b.size = pos + bytes.IndexByte(rest[pos:], t.end) + 1
			continue
		}
		first := len(b.ends)
		next, err := r.cutter.cut(b, pos, want)
		b.size = next
		p := place{start: uint32(pos), end: uint32(next - 1), first: uint32(first), width: uint32(len(b.ends) - first)}
		switch {
		case err == nil && p.width == usual && !suspect && next-1-pos != len(r.header):
			b.places, b.count = append(b.places, p), b.count+1
		case err != nil || !r.drop(rest[pos:next-1]):
			count := b.count
			good = r.admit(p, err)
			if b.count > count && r.widthSettles(p) {
				usual = p.width
			}
		}
		if runs != nil && good && b.count > 0 {
			runs.cutRun(b, size, want, r.Least)
		}
	}
	if c, ok := r.cutter.(*jsonCutter); ok {
		b.untabbed = !c.tabbed
	}
	r.before, r.ends = b.before, b.ends
}

// widthSettles reports whether admit would pass any row of that width, as it has passed p, and note nothing of it.
func (r *Reader) widthSettles(p place) bool {
	if r.table.Syntax == JSON {
		return r.Least == 0
	}
	return r.fits(int(p.width))
}

// lacks reports whether a field that a row of this width has not may be asked for.
func (r *Reader) lacks(width int) bool { return width < max(r.Most, r.Least) }

// makeRoom moves the batch to memory of the reader's own, which has room for decoded fields and holds the fill.
func (r *Reader) makeRoom() {
	b, fill := &r.batch, ""
	if b.filled {
		fill = *r.table.Fill
	}
	end := b.size
	if b.escaped {
		end *= 2
	}
	r.own = append(slices.Grow(r.own[:0], end+len(fill)+input.Slack), b.Data...)
	r.own = append(r.own[:end], fill...)
	b.Data, b.fill = r.own, Span{Start: end, End: end + len(fill)}
}
