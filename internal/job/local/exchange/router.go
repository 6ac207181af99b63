package exchange

import (
	"bytes"
	"cmp"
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
//
// Many mappers print one value over and over, such as 1. So the batch's first value is taken for the usual one, and
// is only counted for as long as a key has had no other.
type Router struct {
	to          *Writer
	partitionOf func(key, value []byte) (int, error)
	limit       int // of a batch, in bytes

	// The latest keys wait here, since the table is fastest with many at once.
	keys   []byte
	spans  []scan.Span
	hashed keytable.Batch

	table      *keytable.Table[int64] // numbers the batch's keys
	usual      []byte                 // a list of just the usual value; empty if the batch is
	usualValue string
	repeated   []byte   // a list of many of it
	values     []byte   // a list of the batch's other values, in order of arrival
	owners     []uint32 // for each record that is not counted, the number of its key
	lengths    []uint16 // and its length in values, or 0 if it has the usual one
	grouped    []byte   // the values of those records, key by key
	ends       []uint32 // for each key, where its values end in grouped

	records   int // in the batch
	uncounted int // the size that grouped will have
	bypass    int // how many records are yet to go straight to the Writer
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

// The cells of a key.
const (
	repeatsCell = iota // how many times it had the usual value before any other
	restCell           // the size of the list of its later values
)

// NewRouter returns a Router that uses about memory bytes. The caller must call Flush, and in any case Close.
//
// Grouping keeps the order of a key's values, but not that of different keys. So
// mayGroup needs a job in which those never tie, and the key alone picks the partition.
func NewRouter(to *Writer, partitionOf func(key, value []byte) (int, error), mayGroup bool, memory int64) *Router {
	r := &Router{to: to, partitionOf: partitionOf, limit: int(min(memory/3, maxBatch)), bypass: leastBypass}
	r.table = keytable.New(make([]int64, restCell+1), r.limit)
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
	if len(r.usual) == 0 {
		r.usual = stream.AppendValue(r.usual, value)
		r.usualValue = string(value)
	}
	before := len(r.values)
	if string(value) != r.usualValue {
		r.values = stream.AppendValue(r.values, value)
	}
	r.lengths = append(r.lengths, uint16(len(r.values)-before))
	if len(r.spans) < keytable.BatchSize {
		return nil
	}
	if err := r.numberKeys(); err != nil || r.table.Used()+r.uncounted+perRecord*len(r.owners) < r.limit {
		return err
	}
	return r.Flush()
}

// numberKeys counts the records whose keys are waiting, or else finds their owners.
func (r *Router) numberKeys() error {
	if len(r.spans) == 0 {
		return nil
	}
	r.keys = slices.Grow(r.keys, keytable.Slack)
	r.table.Hash(&r.hashed, r.keys, r.spans)
	numbers, err := r.table.Insert(&r.hashed)
	if err != nil {
		return err
	}
	cells, stride := r.table.AllCells()
	waiting := r.lengths[len(r.owners):]
	r.lengths, r.keys, r.spans = r.lengths[:len(r.owners)], r.keys[:0], r.spans[:0]
	r.records += len(numbers)
	for i, number := range numbers {
		own, length := cells[int(number)*stride:], waiting[i]
		if length == 0 && own[restCell] == 0 {
			own[repeatsCell]++
			continue
		}
		size := cmp.Or(int(length), len(r.usual))
		own[restCell], r.uncounted = own[restCell]+int64(size), r.uncounted+size
		r.owners, r.lengths = append(r.owners, number), append(r.lengths, length)
	}
	return nil
}

func (r *Router) passOn(key, value []byte) error {
	if len(r.usual) > 0 { // the key's earlier values go first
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
	if err := r.numberKeys(); err != nil || r.records == 0 {
		return err
	}
	r.gather()
	r.repeated = bytes.Repeat(r.usual, min(r.records, maxList/2/len(r.usual)))
	var room [keytable.Slack]byte
	var start uint32
	for number, end := range r.ends {
		if err := r.putGroup(r.table.Key(number, &room), int(r.table.Cells(number)[repeatsCell]), r.grouped[start:end]); err != nil {
			return err
		}
		start = end
	}
	if 3*r.table.Len() > 2*r.records {
		r.bypass = bypassFactor * max(r.records, leastBypass)
	}
	r.table.Clear()
	r.usual, r.values, r.owners, r.lengths = r.usual[:0], r.values[:0], r.owners[:0], r.lengths[:0]
	r.records, r.uncounted = 0, 0
	return nil
}

// gather sorts the values that were not counted into grouped, by counting.
func (r *Router) gather() {
	ends := slices.Grow(r.ends[:0], r.table.Len())[:r.table.Len()]
	var size uint32
	for number := range ends {
		ends[number], size = size, size+uint32(r.table.Cells(number)[restCell])
	}
	grouped := slices.Grow(r.grouped[:0], int(size))[:size]
	rest := r.values
	for i, owner := range r.owners {
		value := r.usual
		if length := r.lengths[i]; length > 0 {
			value, rest = rest[:length], rest[length:]
		}
		ends[owner] += uint32(copy(grouped[ends[owner]:], value))
	}
	r.ends, r.grouped = ends, grouped
}

// putGroup passes on a key with so many of the usual value, and then a list.
func (r *Router) putGroup(key []byte, repeats int, list []byte) error {
	partition, err := r.partitionOf(key, nil)
	size := repeats * len(r.usual)
	for ; err == nil && size > len(r.repeated); size -= len(r.repeated) {
		err = r.to.putList(partition, key, r.repeated, nil)
	}
	head := r.repeated[:min(size, len(r.repeated))]
	for ; err == nil && len(head)+len(list) > maxList; head = nil {
		rest := list
		for len(head)+len(list)-len(rest) < maxList-2*maxGrouped {
			_, rest = stream.CutValue(rest)
		}
		err = r.to.putList(partition, key, head, list[:len(list)-len(rest)])
		list = rest
	}
	if err != nil {
		return err
	}
	return r.to.putList(partition, key, head, list)
}
