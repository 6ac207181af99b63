// Package topn finds the first N rows of each group, in the order of their keys, within a memory limit.
//
// Each worker sifts its rows through heaps (heaps.go), which keep the best N of each group. What they hold goes to a
// sorter, when they are full and at the end, and the first N of each group are then picked from its output. So the
// heaps only save work: to keep too much is never wrong.
//
// Rows reach the sorter in no particular order, so a record's key ends with the row's place in the input:
//
//	key      the group's key, the row's key, the place
//	value    a 128-bit hash of the group's key and, if rows must be unique, of the row's; the row's value
//
// The hashes tell where a group ends, so that a huge key need not be read back.
package topn

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/extsort"
	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/sys/mem"
)

const (
	hashSize = 16
	// leastHeaps is the memory that a worker's heaps get however small the limit is. An empty table takes half of it.
	leastHeaps = 256 << 10
	writeSize  = 256 << 10
)

// A Ranking takes rows through its Workers, and then writes the first of each group.
type Ranking struct {
	top    int
	unique bool
	// encodeGroup is called only for the rows that leave the heaps. Groups that it makes alike are joined by the sorter.
	encodeGroup func(dst, group []byte) []byte

	sorter  *extsort.Sorter
	workers []*Worker
	share   int // of the memory, for one worker's heaps
	release func()
}

// New returns a ranking in which the options' Limit and Unique hold for each group. Groups come in the order of what
// encodeGroup appends for them, none of which may be the start of another. Close it when done.
func New(opts extsort.Options, encodeGroup func(dst, group []byte) []byte) *Ranking {
	r := &Ranking{top: opts.Limit, unique: opts.Unique, encodeGroup: encodeGroup}
	forHeaps := opts.Memory / 2
	opts.Memory, opts.Limit, opts.Unique = opts.Memory-forHeaps, 0, false
	r.sorter, r.release = extsort.New(opts), sync.OnceFunc(mem.Withhold(forHeaps))
	r.share = int(max(forHeaps/int64(r.Workers()), leastHeaps))
	return r
}

// Workers returns how many Workers the memory has room for.
func (r *Ranking) Workers() int { return r.sorter.Workers() }

// Close frees the memory and the disk.
func (r *Ranking) Close() {
	for _, w := range r.workers {
		w.heaps.clear()
	}
	r.release()
	r.sorter.Close()
}

// Rows are some rows for a Worker.
type Rows struct {
	Groups *batch.Column
	Keys   *batch.Column // none may be the start of another
	// Place returns a number that grows with a row's place in the input, and breaks ties.
	Place func(r int) uint64
	// Value is called only for rows that may be wanted. The next call may overwrite its result.
	Value func(r int) ([]byte, error)
	Huge  bool // some are too long to be held
}

// A Worker serves one goroutine, which must offer its rows in input order.
type Worker struct {
	ranking *Ranking
	heaps   *heaps
	hashed  keytable.Batch
	passed  []candidate
	seen    int  // rows since the heaps were last emptied
	direct  bool // the heaps have dropped too few rows to be worth their time

	adder      *extsort.Adder
	key, value []byte
}

// NewWorker returns a worker. The calls must come one at a time.
func (r *Ranking) NewWorker() *Worker {
	w := &Worker{ranking: r, adder: r.sorter.NewAdder(), heaps: newHeaps(r.top, r.unique, r.share), direct: r.unique && r.top > longestScanned}
	r.workers = append(r.workers, w)
	return w
}

// Offer keeps those of some rows that may be among the first of their groups.
func (w *Worker) Offer(rows *Rows) error {
	if w.direct || rows.Huge {
		return w.sendAll(rows)
	}
	groups, keys := rows.Groups, rows.Keys
	// All rows are screened before any is kept, which gives the heaps and then their records time to reach the cache.
	w.passed = w.passed[:0]
	for first := 0; first < len(keys.Spans); first += keytable.BatchSize {
		end := min(first+keytable.BatchSize, len(keys.Spans))
		numbers, err := w.heaps.number(&w.hashed, groups.Data, groups.Spans[first:end])
		if err != nil {
			return err
		}
		w.passed = w.heaps.screen(w.passed, first, numbers, keys.Data, keys.Spans[first:end])
	}
	const ahead = 8
	w.heaps.fetchRecords(w.passed[:min(ahead, len(w.passed))])
	for i, c := range w.passed {
		if i%ahead == 0 && i+ahead < len(w.passed) {
			w.heaps.fetchRecords(w.passed[i+ahead : min(i+2*ahead, len(w.passed))])
		}
		value, err := rows.Value(int(c.row))
		if err == nil {
			err = w.heaps.offer(int(c.number), keys.At(int(c.row)), rows.Place(int(c.row)), value)
		}
		if err != nil {
			return err
		}
	}
	w.seen += len(keys.Spans)
	if !w.heaps.isFull() {
		return nil
	}
	w.direct, w.seen = w.heaps.rows > w.seen/2, 0
	return w.empty()
}

func (w *Worker) sendAll(rows *Rows) error {
	for r := range rows.Keys.Spans {
		value, err := rows.Value(r)
		if err == nil {
			err = w.send(rows.Groups.At(r), rows.Keys.At(r), rows.Place(r), value)
		}
		if err != nil {
			return err
		}
	}
	if rows.Huge {
		w.key, w.value = nil, nil
	}
	return nil
}

// empty moves the rows of the heaps to the sorter.
func (w *Worker) empty() error {
	defer w.heaps.clear()
	return w.heaps.each(w.send)
}

// send gives a row to the sorter.
func (w *Worker) send(group, key []byte, place uint64, value []byte) error {
	w.key = w.ranking.encodeGroup(slices.Grow(w.key[:0], len(group)+len(key)+batch.Slack), group)
	w.value = slices.Grow(w.value[:0], len(value)+batch.Slack)
	if w.value = appendHash(w.value, w.key); w.ranking.unique {
		w.value = appendHash(w.value, key)
	}
	w.value = append(w.value, value...)
	w.key = binary.BigEndian.AppendUint64(append(w.key, key...), place)
	return w.adder.Add(w.key, w.value)
}

// seed differs in each run, so that no input can be made to collide.
var seed = rand.Uint64()

func appendHash(dst, text []byte) []byte {
	hash := xxh3.Hash128Seed(text, seed)
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, hash.Hi), hash.Lo)
}

// finish moves what all the heaps hold to the sorter.
func (r *Ranking) finish() error {
	defer r.release()
	errs := make([]error, len(r.workers))
	var wg sync.WaitGroup
	for i, w := range r.workers {
		wg.Go(func() {
			if errs[i] = w.empty(); errs[i] == nil {
				errs[i] = w.adder.Flush()
			}
		})
	}
	wg.Wait()
	return cmp.Or(errs...)
}

// WriteValues writes the values of the first rows of each group, end to end. No worker may be used any more.
func (r *Ranking) WriteValues(w io.Writer) error {
	if err := r.finish(); err != nil {
		return err
	}
	var last, out []byte // last has the hashes of the row that was written last
	count, size := 0, hashSize
	if r.unique {
		size *= 2
	}
	err := r.sorter.EachValue(func(value []byte) error {
		switch {
		case !bytes.HasPrefix(last, value[:hashSize]):
			count = 0
		case count == r.top, r.unique && bytes.Equal(last, value[:size]):
			return nil
		}
		count++
		last, out = append(last[:0], value[:size]...), append(out, value[size:]...)
		if len(out) < writeSize {
			return nil
		}
		_, err := w.Write(out)
		out = out[:0]
		return err
	})
	if err == nil {
		_, err = w.Write(out)
	}
	return err
}
