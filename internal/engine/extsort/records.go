package extsort

import (
	"bytes"
	"math"
	"slices"
)

// Records are a stretch of the sorted result. They are valid until the function that was given them returns.
type Records struct {
	data  []byte
	items []uint64 // offsets into data, in key order, under the mask of radix.offsets
	radix radix
	// shared is how many bytes the keys of the next sort are known to agree on, if padded with zeros.
	shared int

	grouper    grouper
	repetitive bool // the last batch had few keys for its records, so the next is likely to
}

// Len returns the number of records.
func (r *Records) Len() int { return len(r.items) }

// At returns the ith record.
func (r *Records) At(i int) (key, value []byte) {
	key, value, _ = split(r.data, int(r.items[i]&r.radix.offsets))
	return key, value
}

// A grouper clears its table for each batch, and holds two more copies of each key.
// It beats the radix sort only where a key has groupedFrom records on average.
const (
	fewestGrouped  = 256
	largestGrouped = 4 << 20
	groupedFrom    = 8
)

// sort takes records from the start of data, which must have slack, and returns the rest.
// It stops after count records, and leaves out those whose key is not below a cutoff.
func (r *Records) sort(data []byte, count int, cutoff *[]byte) (rest []byte) {
	items, at := listRecords(r.items[:0], data, count)
	if cutoff != nil {
		items = slices.DeleteFunc(items, func(item uint64) bool { return bytes.Compare(keyAt(data, int(item)), *cutoff) >= 0 })
	}
	r.data, r.items = data[:at], items
	worthGrouping := r.repetitive && len(items) >= fewestGrouped && at <= largestGrouped
	if !worthGrouping || !r.grouper.sort(&r.radix, r.data, items, r.shared) {
		r.radix.sort(r.data, items, r.shared)
	}
	r.repetitive = groupedFrom*r.keys() < len(items)
	return data[at:]
}

// listRecords appends the offsets of up to count records, and returns where those end.
func listRecords(items []uint64, data []byte, count int) (_ []uint64, end int) {
	for records := base(data); end < len(data) && len(items) < count; end = records.locate(end).end() {
		items = append(items, uint64(end))
	}
	return items, end
}

// keys returns how many different keys the records have.
func (r *Records) keys() int {
	keys := len(r.items)
	for _, t := range r.radix.ties {
		keys -= int(t.end - t.start - 1)
	}
	return keys
}

// list takes records that are in order already.
func (r *Records) list(data []byte) {
	r.data, r.radix.offsets = slices.Grow(data, slack), math.MaxUint64
	r.items, _ = listRecords(r.items[:0], data, math.MaxInt)
}

func (r *Records) hasStubs() bool {
	return slices.ContainsFunc(r.items, func(item uint64) bool { return kindAt(r.data, int(item&r.radix.offsets)) != plainRecord })
}

// dropRepeats keeps the first record of each key.
func (r *Records) dropRepeats() {
	kept, next := 0, uint32(0)
	for _, t := range r.radix.ties {
		kept += copy(r.items[kept:], r.items[next:t.start+1])
		next = t.end
	}
	r.items = append(r.items[:kept], r.items[next:]...)
}

// AppendValues appends the values to dst, end to end.
func (r *Records) AppendValues(dst []byte) []byte {
	dst = slices.Grow(dst, len(r.data)+slack)
	return dst[:copyValues(base(dst), len(dst), base(r.data), r.items, r.radix.offsets)]
}

// copyValues copies the values of items to dst from n on, and returns where they end.
//
//go:noinline
func copyValues(dst memory, n int, data memory, items []uint64, mask uint64) int {
	for _, item := range items {
		l := data.locate(int(item & mask))
		n += copyWords(dst.at(n), data.at(l.value), l.valueLen)
	}
	return n
}

// appendAll appends the whole records to dst.
func (r *Records) appendAll(dst []byte) []byte {
	dst, _ = r.appendRecords(dst, r.items, len(r.data))
	return dst
}

// copyExactly copies the whole records to dst, and writes nothing past them.
func (r *Records) copyExactly(dst []byte) {
	for _, item := range r.items {
		at := int(item & r.radix.offsets)
		dst = dst[copy(dst, r.data[at:locate(r.data, at).end()]):]
	}
}

// appendRecords appends the whole records of some items to dst, until it has added size bytes.
// It returns the items that are left.
func (r *Records) appendRecords(dst []byte, items []uint64, size int) ([]byte, []uint64) {
	dst = slices.Grow(dst, len(r.data)+slack)
	to, data, mask, n, i := base(dst), base(r.data), r.radix.offsets, len(dst), 0
	for limit := n + size; i < len(items) && n < limit; i++ {
		at := int(items[i] & mask)
		n += copyWords(to.at(n), data.at(at), data.locate(at).end()-at)
	}
	return dst[:n], items[i:]
}

// appendJoined is appendAll, but makes one record of neighbours with equal keys, until it has about size bytes.
// Merges then have far fewer to sort again.
func (r *Records) appendJoined(dst []byte, size int) []byte {
	data, mask, items, n := r.data[:len(r.data)+slack], r.radix.offsets, r.items, len(dst)
	// A joined record may need a long header, but only when its values are longer than that by far.
	dst = slices.Grow(dst, len(data)+len(data)/16)
	dst = dst[:cap(dst)]
	i := 0
	for _, t := range r.radix.ties {
		n = copyRecords(dst, n, data, items[i:t.start], mask)
		for i = int(t.start); i < int(t.end); {
			var joined int
			n, joined = joinRecords(dst, n, data, items[i:t.end], mask, size)
			i += joined
		}
	}
	return dst[:copyRecords(dst, n, data, items[i:], mask)]
}

// copyRecords copies the records of items to dst[n:], and returns where they end.
func copyRecords(dst []byte, n int, data []byte, items []uint64, mask uint64) int {
	for _, item := range items {
		at := int(item & mask)
		n += copyWords(base(dst).at(n), base(data).at(at), locate(data, at).end()-at)
	}
	return n
}

// joinRecords writes one record at dst[header:] for one or more of the items, whose keys are equal.
// It returns where that ends, and how many it took. A record with a long header stays as it is, for it may be a stub.
func joinRecords(dst []byte, header int, data []byte, items []uint64, mask uint64, size int) (end, taken int) {
	start, length := header+shortHeader, 0
	for ; taken < len(items) && length < size; taken++ {
		at := int(items[taken] & mask)
		if data[at] == longMark {
			break
		}
		length += copyWords(&dst[start+length], &data[at+shortHeader], int(data[at]))
	}
	if taken == 0 {
		return copyRecords(dst, header, data, items[:1], mask), 1
	}
	first := locate(data, int(items[0]&mask))
	keyStart, end := first.keyStart, start+length
	if keyStart+first.keyLen > first.valueLen {
		keyStart = length
		end += copyWords(&dst[end], &data[first.key()], first.keyLen)
	}
	if length >= longMark {
		end = header + longHeader + copy(dst[header+longHeader:], dst[start:end])
	}
	appendHeader(dst[:header], length, keyStart, first.keyLen)
	return end, taken
}
