package extsort

import (
	"bytes"
	"math"
	"slices"

	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/mem"
)

// Records are a stretch of the sorted result. They are valid until the function that was given them returns.
type Records struct {
	data  []byte
	items []uint64 // in key order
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
	key, value, _ = split(r.data, offsetOf(r.items[i]))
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
	at := r.listFrom(data, count, r.shared)
	items := r.items
	if cutoff != nil {
		items = slices.DeleteFunc(items, func(item uint64) bool { return bytes.Compare(keyAt(data, int(item)), *cutoff) >= 0 })
	}
	r.data, r.items = data[:at], items
	switch worthGrouping := r.repetitive && len(items) >= fewestGrouped && at <= largestGrouped; {
	case worthGrouping && r.grouper.sort(&r.radix, r.data, items, r.shared):
	case cutoff != nil:
		r.radix.sort(r.data, items, r.shared)
	default:
		r.radix.sortLoaded(r.data, items, r.shared)
	}
	r.repetitive = groupedFrom*(len(items)-r.radix.repeats) < len(items)
	return data[at:]
}

// listFrom makes items of up to count records, loads their words at a depth, and returns where they end.
func (r *Records) listFrom(data []byte, count, depth int) (end int) {
	items, words := r.items[:0], r.radix.words[:0]
	for end < len(data) && len(items) < count {
		if scan.HasAVX2 {
			items, words = mem.Stretch(items, 1), mem.Stretch(words, 1)
			n, room := len(items), min(cap(items), cap(words), count)
			var listed int
			if listed, end = listShortAVX2(items[n:room], words[n:room], data, end, depth); listed > 0 {
				items, words = items[:n+listed], words[:n+listed]
				continue
			}
		}
		l := locate(data, end)
		items, words, end = append(items, uint64(end)), append(words, base(data).keyWord(l, depth)), l.end()
	}
	r.items, r.radix.words = items, words
	return end
}

// list takes records that are in order already.
func (r *Records) list(data []byte) {
	r.data = slices.Grow(data, slack)
	r.listFrom(r.data, math.MaxInt, 0)
}

func (r *Records) hasStubs() bool {
	return slices.ContainsFunc(r.items, func(item uint64) bool { return kindAt(r.data, offsetOf(item)) != plainRecord })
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
	data, items, n := r.data, r.items, len(dst)
	least := usualSize(items, func(item uint64) int { return locate(data, offsetOf(item)).valueLen })
	for i := 0; i < len(items); i++ {
		if scan.HasAVX2 && i+lookAhead < len(items) {
			done, end := copyValuesAVX2(dst, data, items[i:len(items)-lookAhead], least, n)
			i, n = i+done, end
		}
		l := locate(data, offsetOf(items[i]))
		n += copyWords(base(dst).at(n), base(data).at(l.value), l.valueLen)
	}
	return dst[:n]
}

// lookAhead is how many items before its turn a record is fetched, to be copied.
const lookAhead = 16

// usualSize returns a size that few of the items exceed, or else the most that the slack allows a loop to copy for nothing.
func usualSize[T any](items []T, size func(T) int) (most int) {
	for i := 0; i < len(items); i += len(items)/16 + 1 {
		most = max(most, size(items[i]))
	}
	return min(most, slack)
}

// appendAll appends the whole records to dst.
func (r *Records) appendAll(dst []byte) []byte {
	dst, _ = r.appendRecords(dst, r.items, len(r.data))
	return dst
}

// copyExactly copies the whole records to dst, and writes nothing past them.
func (r *Records) copyExactly(dst []byte) {
	for _, item := range r.items {
		at := offsetOf(item)
		dst = dst[copy(dst, r.data[at:locate(r.data, at).end()]):]
	}
}

// appendRecords appends the whole records of some items to dst, until it has added size bytes.
// It returns the items that are left.
func (r *Records) appendRecords(dst []byte, items []uint64, size int) ([]byte, []uint64) {
	dst = slices.Grow(dst, len(r.data)+slack)
	to, data, n, i := base(dst), base(r.data), len(dst), 0
	for limit := n + size; i < len(items) && n < limit; i++ {
		at := offsetOf(items[i])
		n += copyWords(to.at(n), data.at(at), data.locate(at).end()-at)
	}
	return dst[:n], items[i:]
}

// appendJoined is appendAll, but makes one record of neighbours with equal keys, until it has about size bytes.
// Merges then have far fewer to sort again.
func (r *Records) appendJoined(dst []byte, size int) []byte {
	data, items, n := r.data[:len(r.data)+slack], r.items, len(dst)
	// A joined record may need a long header, but only when its values are longer than that by far.
	dst = slices.Grow(dst, len(data)+len(data)/16)
	dst = dst[:cap(dst)]
	i := 0
	for _, t := range r.radix.ties {
		n = copyRecords(dst, n, data, items[i:t.start])
		for i = int(t.start); i < int(t.end); {
			var joined int
			n, joined = joinRecords(dst, n, data, items[i:t.end], size)
			i += joined
		}
	}
	return dst[:copyRecords(dst, n, data, items[i:])]
}

// copyRecords copies the records of items to dst[n:], and returns where they end.
func copyRecords(dst []byte, n int, data []byte, items []uint64) int {
	for _, item := range items {
		at := offsetOf(item)
		n += copyWords(base(dst).at(n), base(data).at(at), locate(data, at).end()-at)
	}
	return n
}

// joinRecords writes one record at dst[header:] for one or more of the items, whose keys are equal.
// It returns where that ends, and how many it took. A record with a long header stays as it is, for it may be a stub.
func joinRecords(dst []byte, header int, data []byte, items []uint64, size int) (end, taken int) {
	start, length := header+shortHeader, 0
	for ; taken < len(items) && length < size; taken++ {
		at := offsetOf(items[taken])
		if data[at] == longMark {
			break
		}
		length += copyWords(&dst[start+length], &data[at+shortHeader], int(data[at]))
	}
	if taken == 0 {
		return copyRecords(dst, header, data, items[:1]), 1
	}
	first := locate(data, offsetOf(items[0]))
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
