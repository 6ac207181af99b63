package join

// A join to the latest row: each row of LEFT gets the row of RIGHT that has its key, and the greatest order that is not
// above its own.
//
// RIGHT goes to a sorter, by key and order. If it is small, it is then read into a timeline, which LEFT streams past.
// If not, LEFT goes to the same sorter, so that each of its rows comes out behind its match. A second sorter puts
// the lines back in LEFT's order. The records of the first are:
//
//	key      the length of the row's key in four bytes, that key, its order, and a byte for its side
//	value    for LEFT, the row's place in eight bytes; its text

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/extsort"
	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/scan"
)

const (
	rightSide, leftSide = 0, 1
	placeSize           = 8
)

// A Latest is a join of the kind AsOf. Have its Workers turn RIGHT into Parts, Commit those in order, and call Index.
// Then do the same for LEFT, and call Finish.
//
// Rows must have Orders, none of which is the start of another. A row whose order is empty matches nothing.
type Latest struct {
	opts     Options
	sorter   *extsort.Sorter
	size     int64     // what RIGHT takes in the sorter and in a timeline
	timeline *timeline // if it fits
	out      printer
	counts   Counts
}

// NewLatest returns a join that writes its lines to w. Close it when done.
func NewLatest(opts Options, w io.Writer) *Latest {
	j := &Latest{opts: opts}
	j.sorter, j.out = j.newSorter(), printer{shape: &j.opts.Shape, w: w}
	return j
}

func (j *Latest) newSorter() *extsort.Sorter {
	return extsort.New(extsort.Options{Memory: j.opts.Memory / 2, Workers: j.opts.Workers, Spill: j.opts.Spill})
}

// Workers returns how many workers the memory has room for.
func (j *Latest) Workers() int { return j.sorter.Workers() }

// Close frees the memory and the files.
func (j *Latest) Close() {
	j.sorter.Close()
	if j.timeline != nil {
		j.timeline.close()
	}
}

// A Part is what a LatestWorker has made of a block. The zero value is ready.
type Part struct {
	counts Counts
	size   int64
	runs   extsort.Runs
	// Past a timeline, LEFT gives the first of its lines. A row whose match is long could make any amount, so the
	// rest are left to Commit.
	result Result
}

// A LatestWorker serves one goroutine.
type LatestWorker struct {
	join       *Latest
	sorting    *extsort.Worker
	key, value []byte
	search     search
}

// NewWorker returns a worker for one of the sides.
func (j *Latest) NewWorker() *LatestWorker {
	w := &LatestWorker{join: j}
	if j.timeline == nil {
		w.sorting = j.sorter.NewWorker()
	}
	return w
}

func (w *LatestWorker) encodeKey(rows *Rows, i int, side byte) []byte {
	key := rows.Keys.At(i)
	w.key = scan.AppendShort(binary.BigEndian.AppendUint32(emptied(w.key), uint32(len(key))), key)
	w.key = append(scan.AppendShort(w.key, rows.Orders.At(i)), side)
	return w.key
}

// splitKey returns a record's key up to its order, and that order.
func splitKey(record []byte) (key, order []byte) {
	end := 4 + binary.BigEndian.Uint32(record)
	return record[:end], record[end : len(record)-1]
}

// AddRight adds the next rows of RIGHT to a part.
func (w *LatestWorker) AddRight(p *Part, rows *Rows) {
	p.counts.Right += int64(rows.Len())
	for i := range rows.Len() {
		if len(rows.Orders.At(i)) > 0 {
			key, text := w.encodeKey(rows, i, rightSide), rows.Texts.At(i)
			w.sorting.Add(key, text)
			p.size += int64(2*(len(key)+len(text)) + timelineCost)
		}
	}
}

// AddLeft adds the next rows of LEFT to a part. The numbers of their blocks must ascend.
func (w *LatestWorker) AddLeft(p *Part, rows *Rows, block int) {
	first := uint64(block)<<32 | uint64(p.counts.Left)
	p.counts.Left += int64(rows.Len())
	if w.join.timeline != nil {
		w.probe(p, rows)
		return
	}
	for i := range rows.Len() {
		w.value = scan.AppendShort(binary.BigEndian.AppendUint64(emptied(w.value), first+uint64(i)), rows.Texts.At(i))
		w.sorting.Add(w.encodeKey(rows, i, leftSide), w.value) // an empty order lies below all of RIGHT's
	}
}

func (w *LatestWorker) probe(p *Part, rows *Rows) {
	t, shape, r := w.join.timeline, &w.join.opts.Shape, &p.result
	for from := 0; from < rows.Len(); from += keytable.BatchSize {
		for i, match := range w.search.find(t, rows, from, min(from+keytable.BatchSize, rows.Len())) {
			if match != keytable.Absent {
				p.counts.LeftMatched++
			}
			if left := rows.Texts.At(from + i); len(r.lines) <= w.join.opts.mostLines() {
				r.lines = shape.appendLine(r.lines, left, t.text(match, shape.Fill))
			} else {
				r.putOff(left, match)
			}
		}
	}
}

// End readies a part for its commit.
func (w *LatestWorker) End(p *Part) {
	if w.sorting != nil {
		w.sorting.Sort(&p.runs)
	}
}

// Commit takes the next part, and empties it for its next use.
func (j *Latest) Commit(p *Part) error {
	j.counts.Left, j.counts.LeftMatched, j.counts.Right = j.counts.Left+p.counts.Left, j.counts.LeftMatched+p.counts.LeftMatched, j.counts.Right+p.counts.Right
	j.size, p.counts, p.size = j.size+p.size, Counts{}, 0
	if j.timeline == nil {
		return j.sorter.Commit(&p.runs)
	}
	defer p.result.reset(&j.opts)
	if _, err := j.out.w.Write(p.result.lines); err != nil {
		return err
	}
	for i, match := range p.result.lateKeys {
		j.out.print(p.result.lateTexts.At(i), j.timeline.text(match, j.opts.Shape.Fill))
	}
	return j.out.flush()
}

// Index ends RIGHT.
func (j *Latest) Index() error {
	if j.size > min(j.opts.Memory, largestTable) {
		return nil
	}
	defer j.sorter.Close()
	j.timeline = newTimeline(int(j.opts.Memory))
	err := j.sorter.Each(func(record, text []byte) error {
		key, order := splitKey(record)
		return j.timeline.add(key[4:], order, text)
	})
	return cmp.Or(err, j.timeline.index())
}

// Finish writes the lines that had to wait for the end of LEFT.
func (j *Latest) Finish() (Counts, error) {
	if j.timeline != nil {
		return j.counts, nil
	}
	lines := j.newSorter()
	defer lines.Close()
	var last matcher // knows the last row of RIGHT in the batches so far
	late := lines.NewAdder()
	err := extsort.Drain(j.sorter, func() func(*extsort.Records, *matchedBatch) error {
		adder := lines.NewAdder()
		return func(records *extsort.Records, b *matchedBatch) error { return b.match(&j.opts.Shape, records, adder) }
	}, func(b *matchedBatch) error {
		for i := 0; i < len(b.leading.Spans); i += 2 {
			if err := late.Add(last.line(&j.opts.Shape, b.leading.At(i), b.leading.At(i+1))); err != nil {
				return err
			}
		}
		if b.key != nil {
			last.key, last.text, b.key, b.text = b.key, b.text, nil, nil
		}
		j.counts.LeftMatched += b.matched
		return nil
	})
	j.counts.LeftMatched += last.matched
	if err := cmp.Or(err, late.Flush()); err != nil {
		return j.counts, err
	}
	return j.counts, lines.WriteValues(j.out.w)
}

// A matcher makes the lines of LEFT's records, from the row of RIGHT that came last before them.
type matcher struct {
	key, text []byte // of that row; key is nil until there is one
	matched   int64
	made      []byte
}

// line returns the place and the line of a record of LEFT. The next call overwrites the line.
func (m *matcher) line(shape *Shape, record, value []byte) (place, line []byte) {
	right := shape.Fill
	if key, _ := splitKey(record); bytes.Equal(key, m.key) {
		right = m.text
		m.matched++
	}
	m.made = shape.appendLine(emptied(m.made), value[placeSize:], right)
	return value[:placeSize], m.made
}

// A matchedBatch is what a worker makes of some sorted records.
type matchedBatch struct {
	matcher
	// leading has the key and the value of each record before RIGHT's first, whose match an earlier batch has.
	leading batch.Builder
}

func (b *matchedBatch) match(shape *Shape, records *extsort.Records, lines *extsort.Adder) error {
	b.leading, b.matched = emptiedBuilder(b.leading), 0
	for i := range records.Len() {
		switch record, value := records.At(i); {
		case b.key == nil && record[len(record)-1] == leftSide:
			b.leading.Add(append(b.leading.Data, record...))
			b.leading.Add(append(b.leading.Data, value...))
		case record[len(record)-1] == leftSide:
			if err := lines.Add(b.line(shape, record, value)); err != nil {
				return err
			}
		default:
			b.key, _ = splitKey(record)
			b.text = value
		}
	}
	b.key, b.text = bytes.Clone(b.key), bytes.Clone(b.text)
	return lines.Flush()
}
