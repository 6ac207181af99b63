package extsort

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/keytable"
)

// A CountingWorker is one worker's part in a Counter.
type CountingWorker struct {
	*Counter
	worker *Worker
	own    *dictionary
	hashed keytable.Batch
}

// NewWorker returns a worker for one goroutine.
func (c *Counter) NewWorker() *CountingWorker {
	return &CountingWorker{Counter: c, worker: c.sorter.NewWorker()}
}

// Start prepares a tally for the next block.
func (t *CountingWorker) Start(s *Tally) {
	s.numbers, s.in, s.retired, s.isSorted = s.numbers[:0], nil, nil, t.over.Load()
	if t.own != nil && (s.isSorted || t.own.size(t.own.keys.Size()) > t.share*3/4) {
		s.retired, t.own = t.own, nil
	}
}

// Add adds a record for each of some values to a tally. If they cannot be counted, the whole block is sorted.
// Block is nil, or has a copy of the values' Data at an offset, and stays as it is until End.
func (t *CountingWorker) Add(s *Tally, keys, values *batch.Column, block []byte, offset int) {
	if !s.isSorted && (!t.areAlike(values.Data, values.Spans, keys) || !t.lookUp(s, keys)) {
		var line []byte
		for _, number := range s.numbers {
			line = t.addRows(&t.worker.Batch, line, t.own, int(number), 1)
		}
		s.numbers, s.isSorted = nil, true
	}
	if !s.isSorted || block != nil && isSame(keys.Data, values.Data) && t.worker.borrow(block, offset, keys.Spans, values.Spans) {
		return
	}
	t.worker.repay()
	t.worker.AddAll(keys.Data, keys.Spans, values.Data, values.Spans)
}

// End readies the tally for its commit.
func (t *CountingWorker) End(s *Tally) { t.worker.Sort(&s.runs) }

func (t *CountingWorker) areAlike(data []byte, lines []batch.Span, keys *batch.Column) bool {
	if !isSame(keys.Data, data) {
		return false
	}
	t.learn.Do(func() {
		if start, end := keys.Spans[0].End, lines[0].End; start < end && end-start <= longestTail {
			t.tail = bytes.Clone(data[start:end])
		}
	})
	return t.tail != nil && haveTail(data, lines, keys.Spans, t.tail)
}

// haveTail reports whether each line is its key and then the tail.
func haveTail(data []byte, lines, keys []batch.Span, tail []byte) bool {
	var padded [longestTail]byte
	size := copy(padded[:], tail)
	want, mask := binary.LittleEndian.Uint64(padded[:]), ^uint64(0)>>(64-8*size)
	for i, key := range keys[:len(lines)] {
		if key.Start != lines[i].Start || key.End+size != lines[i].End || binary.LittleEndian.Uint64(data[key.End:key.End+8])&mask != want {
			return false
		}
	}
	return true
}

// lookUp adds the numbers of all the keys to a tally, or of none.
func (t *CountingWorker) lookUp(s *Tally, keys *batch.Column) bool {
	if t.own == nil {
		t.own = &dictionary{keys: keytable.New[int64](nil, t.share)}
	}
	d, numbers := t.own, s.numbers
	d.mu.Lock()
	defer d.mu.Unlock()
	defer t.hashed.Release()
	s.in = d
	for some := range slices.Chunk(keys.Spans, keytable.BatchSize) {
		d.keys.Hash(&t.hashed, keys.Data, some)
		if n := d.keys.Len(); d.size(d.keys.SizeWith(&t.hashed)) > t.share || n >= trialKeys && d.rows < rowsPerKey*n {
			return false
		}
		found, err := d.keys.Insert(&t.hashed)
		if err != nil {
			return false // the sorter may still find the memory
		}
		numbers, d.rows = append(numbers, found...), d.rows+len(found)
	}
	s.numbers = numbers
	return true
}
