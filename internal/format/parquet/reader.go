package parquet

import (
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/datatype"
	"github.com/millrace/millrace/internal/decimal"
)

// A Reader turns tasks into batches, and is itself the current batch. It belongs to one goroutine.
type Reader struct {
	Point  byte // of the texts of numbers
	Hidden int  // how many of the last picks do not count in Width
	// Late, if set, says which columns are read only for the batches in which Fetch is called, and not before that.
	// A page that has no row of those batches is never unpacked. Load consults it.
	Late func(column int) bool

	task     Task
	columns  []column
	wanted   []int // those that are read
	from, to int64 // the rows of the batch
	started  bool
	fetched  bool
}

// A column is flat, nested, or constant.
type column struct {
	Pick
	cursors   []cursor
	isNested  bool
	isLate    bool
	page      *page // of a flat column: that of the batch
	upTo      int64 // and the row at which its cursor stands, or -1
	longest   int   // and the size of its dictionary's longest value
	vector    vector
	assembler assembler
	constant  batch.Builder
}

const (
	batchRows = 1024
	// With more than fewColumns, so many rows would not stay in the nearest caches.
	fewColumns = 4
	// batchFields and batchText keep a batch of wide or long rows small.
	batchFields = 32 << 10
	batchText   = 1 << 20
)

// Load turns to a task.
func (r *Reader) Load(t Task) {
	r.task, r.from, r.to, r.started, r.wanted = t, t.from, t.from, false, r.wanted[:0]
	r.columns = resized(r.columns, len(t.group.picks))
	for i, pick := range t.group.picks {
		c := &r.columns[i]
		if c.Pick = pick; pick.node == nil {
			continue
		}
		c.cursors, c.isNested = resized(c.cursors, len(t.group.chunks[i])), len(pick.node.children) > 0 || len(pick.path) > 0
		c.assembler.Pick, c.assembler.cursors, c.assembler.limit, c.assembler.err = pick, c.cursors, t.group.file.limit, nil
		c.isLate, c.page, c.upTo = r.Late != nil && r.Late(i), nil, -1
		r.wanted = append(r.wanted, i)
	}
	// Tasks that share pages start at different columns, so that each unpacks some and none waits.
	if n := len(r.wanted); n > 0 {
		turn := int(t.from / (t.to - t.from) % int64(n))
		r.wanted = slices.Concat(r.wanted[turn:], r.wanted[:turn])
	}
}

// Next turns to the task's next batch, or reports that there is none.
func (r *Reader) Next() (bool, error) {
	if r.started && r.from == r.task.to {
		return false, nil
	}
	r.from = r.to
	if err := r.each(r.advance); err != nil || r.from == r.task.to {
		return false, err
	}
	r.started = true
	rows, err := r.assemble(r.flatRows())
	if err != nil {
		return false, err
	}
	r.to, r.fetched = r.to+int64(rows), r.Late == nil
	err = r.decode(false)
	return err == nil, err
}

// Fetch reads the late columns of the batch.
func (r *Reader) Fetch() error {
	if r.fetched {
		return nil
	}
	r.fetched = true
	return r.decode(true)
}

// decode reads the batch's entries in the flat columns that are late, or in those that are not.
func (r *Reader) decode(late bool) error {
	return r.each(func(c *column, number int) error {
		if c.isNested || c.isLate != late {
			return nil
		}
		first := &c.cursors[0]
		if c.upTo != r.from || first.page != c.page {
			if err := first.start(r.task.group.chunks[number][0], c.page, r.from, r.task.to); err != nil {
				return err
			}
		}
		if err := first.decode(r.Len()); err != nil {
			return err
		}
		c.vector.load(first)
		if c.upTo = r.to; first.left == 0 {
			first.position, first.mark = position{}, position{} // or they would keep the page's memory
		}
		return nil
	})
}

// each does something to every wanted column. If several fail it returns the error of the first, whichever task it is.
func (r *Reader) each(do func(*column, int) error) (err error) {
	f, first := r.task.group.file, len(r.columns)
	for _, i := range r.wanted {
		if failure := do(&r.columns[i], i); failure != nil && i < first {
			first, err = i, f.blame(r.task.group.chunks[i][0].leaf.blame(failure))
		}
	}
	return err
}

// advance finds the page of a flat column's next row. It brings the cursors of a nested one to the first row, or past the last.
func (r *Reader) advance(c *column, number int) (err error) {
	chunks, done := r.task.group.chunks[number], r.from == r.task.to
	switch {
	case c.isNested && !r.started:
		for i := 0; i < len(chunks) && err == nil; i++ {
			if c.page, err = chunks[i].pageWith(r.from, nil); err == nil {
				err = c.cursors[i].start(chunks[i], c.page, r.from, r.task.to)
			}
		}
	case c.isNested && done:
		err = c.assembler.finish()
	case !c.isNested && (done || c.page == nil || c.page.to == r.from):
		if p := c.page; p != nil && r.task.from <= p.from && p.to <= r.task.to { // no other task has it, so the next may use its memory
			p.unload()
			c.cursors[0].position, c.cursors[0].mark = position{}, position{}
		}
		if done {
			break
		}
		if c.page, err = chunks[0].pageWith(r.from, c.page); err == nil {
			c.longest, err = chunks[0].longest(c.page)
		}
	}
	return err
}

// flatRows returns how many rows the batch may have. It ends where a page does, so that values need not be copied.
func (r *Reader) flatRows() int {
	rows, longest := batchRows, 1
	if len(r.wanted) > fewColumns {
		rows = min(batchRows/4, batchFields/len(r.wanted)+1)
	}
	rows = int(min(int64(rows), r.task.to-r.from))
	for _, i := range r.wanted {
		if c := &r.columns[i]; !c.isNested {
			rows, longest = min(rows, int(c.page.to-r.from)), longest+c.longest
		}
	}
	return min(rows, 4*batchText/longest+1)
}

// assemble builds the nested columns of up to so many rows, and returns how many it did.
func (r *Reader) assemble(most int) (rows int, err error) {
	if !slices.ContainsFunc(r.wanted, func(i int) bool { return r.columns[i].isNested }) {
		return most, nil
	}
	for size := 0; rows < most && size < batchText && err == nil; rows++ {
		size = 0
		err = r.each(func(c *column, _ int) error {
			if !c.isNested {
				return nil
			}
			if rows == 0 {
				c.assembler.built.Reset()
			}
			err := c.assembler.addRow()
			size += len(c.assembler.built.Data)
			return err
		})
	}
	return rows, err
}

// Len returns the number of rows in the batch.
func (r *Reader) Len() int { return int(r.to - r.from) }

// Width returns the number of columns.
func (r *Reader) Width(int) int { return len(r.columns) - r.Hidden }

// Has reports whether there is a column i.
func (r *Reader) Has(_, i int) bool { return uint(i) < uint(len(r.columns)) }

// Origin returns how many rows of the task come before a row of the batch.
func (r *Reader) Origin(row int) int { return int(r.from-r.task.from) + row }

// Before returns how many rows of the file come before the batch.
func (r *Reader) Before() int64 { return r.task.group.before + r.from }

// IsMissing reports whether column i has the zero Pick.
func (r *Reader) IsMissing(i int) bool { return r.columns[i].node == nil && r.columns[i].text == "" }

// isRead reports whether column i comes from the file.
func (r *Reader) isRead(i int) bool { return r.Has(0, i) && r.columns[i].node != nil }

// Column sets dst to the text of column i.
func (r *Reader) Column(dst *batch.Column, i int, rows []uint32) {
	switch {
	case !r.isRead(i):
		c := new(column)
		if r.Has(0, i) {
			c = &r.columns[i]
		}
		repeated := c.constant.Repeat(c.text, r.Len())
		if c.text == "" {
			repeated.Type = batch.Missing
		}
		dst.Take(&repeated, rows)
	case r.columns[i].isNested:
		built := &r.columns[i].assembler.built
		built.Done()
		dst.Take(&built.Column, rows)
	default:
		r.columns[i].vector.column(dst, rows, r.Point)
	}
}

// Numbers returns column i, if its type is a number and every value fits. The next call for that column overwrites the result.
func (r *Reader) Numbers(i int, rows []uint32) ([]decimal.Small, bool) {
	if !r.isRead(i) || r.columns[i].isNested {
		return nil, false
	}
	return r.columns[i].vector.numbers(rows)
}

// fewNumbers is as many as are worth printing for a dictionary. More are best taken as Numbers.
const fewNumbers = 4096

// Dictionary returns column i as indices into its different values, if it is stored so and they repeat.
func (r *Reader) Dictionary(i int, rows []uint32) (batch.Dictionary, bool) {
	if !r.isRead(i) || r.columns[i].isNested || r.columns[i].vector.dict == nil {
		return batch.Dictionary{}, false
	}
	v := &r.columns[i].vector
	if v.leaf.Kind.IsNumber() && v.dict.count > fewNumbers {
		return batch.Dictionary{}, false
	}
	return batch.Dictionary{ID: v.dict.id, Values: v.dict.allTexts(v.leaf, r.Point), Indices: v.pick(rows)}, true
}

// Moments returns column i, if its type is a date or a timestamp and its years have four digits.
func (r *Reader) Moments(i int) (batch.Moments, bool) {
	if !r.isRead(i) || r.columns[i].isNested {
		return batch.Moments{}, false
	}
	v := &r.columns[i].vector
	if v.leaf.Kind != datatype.Date && v.leaf.Kind != datatype.Timestamp || v.leaf.physical == format.Int96 || !v.loadMoments() {
		return batch.Moments{}, false
	}
	return v.moments, true
}

// Alike is true, as all rows have all columns.
func (r *Reader) Alike() bool { return true }
