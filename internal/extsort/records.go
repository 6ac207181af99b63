package extsort

import (
	"bytes"
	"slices"
)

// Records are a stretch of the sorted result. They are valid until the function that was given them returns.
type Records struct {
	data  []byte
	items []uint64 // offsets into data, in key order, under the mask of radix.offsets
	radix radix
}

// Len returns the number of records.
func (r *Records) Len() int { return len(r.items) }

// At returns the ith record.
func (r *Records) At(i int) (key, value []byte) {
	key, value, _ = split(r.data, int(r.items[i]&r.radix.offsets))
	return key, value
}

// sort takes records from the start of data, which must have slack, and returns the rest.
// It stops after count records, and leaves out those whose key is not below a cutoff.
func (r *Records) sort(data []byte, count int, cutoff *[]byte) (rest []byte) {
	items, at := r.items[:0], 0
	for ; at < len(data) && count > 0; count-- {
		if cutoff == nil || bytes.Compare(keyAt(data, at), *cutoff) < 0 {
			items = append(items, uint64(at))
		}
		at = locate(data, at).end()
	}
	r.data, r.items = data[:at], items
	r.radix.sort(r.data, items)
	return data[at:]
}

// dropRepeats keeps the first record of each key.
func (r *Records) dropRepeats() {
	mask := r.radix.offsets
	r.items = slices.CompactFunc(r.items, func(a, b uint64) bool {
		return bytes.Equal(keyAt(r.data, int(a&mask)), keyAt(r.data, int(b&mask)))
	})
}

// AppendValues appends the values to dst, end to end.
func (r *Records) AppendValues(dst []byte) []byte {
	data, mask, n := r.data[:len(r.data)+slack], r.radix.offsets, len(dst)
	dst = slices.Grow(dst, len(data))[:n+len(data)]
	for _, item := range r.items {
		l := locate(data, int(item&mask))
		n += copyWords(dst[n:], data[l.value:], l.valueLen)
	}
	return dst[:n]
}

// appendRecords appends whole records to dst, from the ith on, until it has added size bytes.
// It returns the index of the next.
func (r *Records) appendRecords(dst []byte, i, size int) ([]byte, int) {
	data, mask, n := r.data[:len(r.data)+slack], r.radix.offsets, len(dst)
	dst = slices.Grow(dst, len(data))[:n+len(data)]
	for limit := n + size; i < len(r.items) && n < limit; i++ {
		at := int(r.items[i] & mask)
		n += copyWords(dst[n:], data[at:], locate(data, at).end()-at)
	}
	return dst[:n], i
}

// copyWords copies size bytes and returns size. Both slices must have slack after those.
func copyWords(dst, src []byte, size int) int {
	if size > slack {
		return copy(dst, src[:size])
	}
	move(dst, src)
	return size
}
