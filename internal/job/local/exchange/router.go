package exchange

import (
	"math"
	"slices"

	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/job/streaming/stream"
	"github.com/millrace/millrace/internal/scan"
)

// A Router gives a mapper's records to a Writer, each for its partition.
//
// Where it may, it first groups the values of keys that repeat, so that such a key is partitioned, stored and
// sorted once a batch and not once a record. BenchmarkRouter has a word count with and without that.
type Router struct {
	to          *Writer
	partitionOf func(key, value []byte) (int, error)
	limit       int // of a batch, in bytes

	// The latest keys wait here, since the table is fastest with many at once.
	keys   []byte
	spans  []scan.Span
	hashed keytable.Batch

	table   *keytable.Table[int64] // numbers the batch's keys
	values  []byte                 // a list of all the batch's values, in order of arrival
	owners  []uint32               // for each of those, the number of its key
	lengths []uint16               // and its length in the list
	grouped []byte                 // values again, key by key
	ends    []uint32               // for each key, where its values end in grouped

	bypass int // how many records are yet to go straight to the Writer
}

const (
	maxBatch   = 16 << 20
	maxList    = 16 << 10 // a hot key's values are cut into lists of this size, as the sorter is best at short records
	maxGrouped = 1 << 10  // a longer record gains nothing

	// After a batch in which few keys repeated, so many times its records are not grouped.
	bypassFactor = 16
	// A task starts with this many ungrouped, so that a small one never pays for the table.
	leastBypass = 4096

	perRecord = 4 + 2 // in owners and lengths
)

// NewRouter returns a Router that uses about memory bytes. The caller must call Flush, and in any case Close.
//
// Grouping keeps the order of a key's values, but not that of different keys. So
// mayGroup needs a job in which those never tie, and the key alone picks the partition.
func NewRouter(to *Writer, partitionOf func(key, value []byte) (int, error), mayGroup bool, memory int64) *Router {
	r := &Router{to: to, partitionOf: partitionOf, limit: int(min(memory/3, maxBatch)), bypass: leastBypass}
	r.table = keytable.New[int64](nil, r.limit)
	if !mayGroup {
		r.bypass = math.MaxInt
	}
	return r
}

// Close frees the Router's table.
func (r *Router) Close() { r.table.Close() }

// Put is a stream.Sink.
func (r *Router) Put(key, value []byte) error {
	if r.bypass > 0 || len(key)+len(value) > maxGrouped {
		return r.passOn(key, value)
	}
	r.spans = append(r.spans, scan.Span{Start: len(r.keys), End: len(r.keys) + len(key)})
	r.keys = scan.AppendShort(r.keys, key)
	before := len(r.values)
	r.values = stream.AppendValue(r.values, value)
	r.lengths = append(r.lengths, uint16(len(r.values)-before))
	if len(r.spans) < keytable.BatchSize {
		return nil
	}
	if err := r.numberKeys(); err != nil || r.table.Used()+len(r.values)+perRecord*len(r.owners) < r.limit {
		return err
	}
	return r.Flush()
}

// numberKeys finds the owners of the values whose keys are waiting.
func (r *Router) numberKeys() error {
	if len(r.spans) == 0 {
		return nil
	}
	r.keys = slices.Grow(r.keys, keytable.Slack)
	r.table.Hash(&r.hashed, r.keys, r.spans)
	numbers, err := r.table.Insert(&r.hashed)
	r.owners, r.keys, r.spans = append(r.owners, numbers...), r.keys[:0], r.spans[:0]
	return err
}

func (r *Router) passOn(key, value []byte) error {
	if len(r.values) > 0 { // the key's earlier values go first
		if err := r.Flush(); err != nil {
			return err
		}
		r.bypass = max(r.bypass, leastBypass) // or each long record would cost a batch
	}
	r.bypass--
	partition, err := r.partitionOf(key, value)
	if err != nil {
		return err
	}
	return r.to.Put(partition, key, value)
}

// Flush passes on the batch.
func (r *Router) Flush() error {
	if err := r.numberKeys(); err != nil {
		return err
	}
	r.gather()
	var room [keytable.Slack]byte
	var start uint32
	for number, end := range r.ends {
		if err := r.putGroup(r.table.Key(number, &room), r.grouped[start:end]); err != nil {
			return err
		}
		start = end
	}
	if 3*len(r.ends) > 2*len(r.owners) {
		r.bypass = bypassFactor * max(len(r.owners), leastBypass)
	}
	r.table.Clear()
	r.values, r.owners, r.lengths = r.values[:0], r.owners[:0], r.lengths[:0]
	return nil
}

// gather sorts the values into grouped by counting.
func (r *Router) gather() {
	ends := slices.Grow(r.ends[:0], r.table.Len())[:r.table.Len()]
	clear(ends)
	for i, owner := range r.owners {
		ends[owner] += uint32(r.lengths[i])
	}
	var start uint32
	for number, size := range ends {
		ends[number], start = start, start+size
	}
	grouped := slices.Grow(r.grouped[:0], len(r.values))[:len(r.values)]
	rest := r.values
	for i, owner := range r.owners {
		at, length := ends[owner], r.lengths[i]
		if length == 2 { // a count of 1, for which a call of copy would take longer than all else here
			*(*[2]byte)(grouped[at:]) = [2]byte(rest)
		} else {
			copy(grouped[at:], rest[:length])
		}
		ends[owner], rest = at+uint32(length), rest[length:]
	}
	r.ends, r.grouped = ends, grouped
}

func (r *Router) putGroup(key, list []byte) error {
	partition, err := r.partitionOf(key, nil)
	for err == nil && len(list) > maxList {
		rest := list
		for len(list)-len(rest) < maxList-2*maxGrouped {
			_, rest = stream.CutValue(rest)
		}
		err = r.to.putList(partition, key, nil, list[:len(list)-len(rest)])
		list = rest
	}
	if err != nil {
		return err
	}
	return r.to.putList(partition, key, nil, list)
}
