package extsort

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/millrace/millrace/internal/scan"
)

// When keys come in no particular order and seldom repeat, sorting each batch as it arrives is wasted work, since the
// merge sorts it all again. The batch is then only distributed into ranges of keys, which are learned from the first batch.
// At the end a worker collects one range from all batches and sorts it, so each record is sorted once, in the cache.
//
// The ranges are a guess. One that turns out too large has its pieces sorted where they lie, and merged as runs.

// A splitter knows the ranges. It tells them apart by a key's word: the eight bytes after the start that most keys share.
type splitter struct {
	shared []byte
	ranges int
	// bounds has the highest word of each range. That of the last is repeated as often as a search may read it.
	bounds []uint64
	// guide says how many bounds lie below each value of a word's first two bytes. A search from there
	// starts with a step of reach, and so takes three steps for random letters where it would take a dozen.
	guide [1 << 16]uint16
	reach uint64
}

const (
	mostRanges = 4096
	perRange   = 8 // the records of the sample that it takes to place a range
)

// newSplitter learns up to the wanted number of ranges from a sorted sample. It returns nil where distributing would not pay.
func newSplitter(sample *Records, wanted int64) *splitter {
	n := sample.Len()
	ranges := 1 << bits.Len(uint(min(wanted, mostRanges, int64(n/perRange)))) / 2
	if ranges < 4 || sample.cameInOrder() {
		return nil
	}
	low, _ := sample.At(n / ranges)
	high, _ := sample.At(n - 1 - n/ranges)
	d := &splitter{shared: slices.Grow(bytes.Clone(low[:sharedStart(low, high)]), slack), ranges: ranges}
	words := make([]uint64, n)
	for i := range words {
		key, _ := sample.At(i)
		words[i] = Word(key, d.shared)
	}
	for i := 1; i < ranges; i++ {
		d.bounds = append(d.bounds, words[i*n/ranges])
	}
	if len(slices.Compact(words)) < n/2 {
		return nil
	}
	d.makeGuide()
	return d
}

func (d *splitter) makeGuide() {
	below, most := 0, 1
	for start := range d.guide {
		d.guide[start] = uint16(below)
		for below < len(d.bounds) && d.bounds[below]>>48 == uint64(start) {
			below++
		}
		most = max(most, below-int(d.guide[start]))
	}
	d.reach = 1 << bits.Len(uint(most)) / 2
	d.bounds = append(d.bounds, slices.Repeat([]uint64{math.MaxUint64}, 2*int(d.reach))...)
}

// cameInOrder reports whether the first half of the input gave nearly all of the lower half of the keys, or nearly none.
// What follows such a batch is likely to lie outside its ranges.
func (r *Records) cameInOrder() bool {
	lower, early := r.items[:len(r.items)/2], 0
	for _, item := range lower {
		if offsetOf(item) < len(r.data)/2 {
			early++
		}
	}
	return min(early, len(lower)-early) < len(lower)/16
}

// Word returns the eight bytes of a key after the start that most keys share. It never gives a higher key a lower word.
func Word(key, shared []byte) uint64 {
	if !bytes.HasPrefix(key, shared) {
		if bytes.Compare(key, shared) < 0 {
			return 0
		}
		return math.MaxUint64
	}
	if key = key[len(shared):]; cap(key) >= 8 { // a load would have to wait for the copy below
		return binary.BigEndian.Uint64(key[:8]) &^ (math.MaxUint64 >> uint(8*len(key)))
	}
	var padded [8]byte
	copy(padded[:], key)
	return binary.BigEndian.Uint64(padded[:])
}

// sharedBy returns how many bytes the keys of some ranges agree on, if padded with zeros.
func (d *splitter) sharedBy(first, end int) int {
	if first == 0 || d.bounds[end-1] == math.MaxUint64 { // these have the keys that start otherwise
		return 0
	}
	return len(d.shared) + bits.LeadingZeros64((d.bounds[first-1]+1)^d.bounds[end-1])/8
}

// load lists the records of a batch, with their words.
func (d *splitter) load(r *Records, data []byte) {
	r.listFrom(data, math.MaxInt, len(d.shared))
	for i := 0; len(d.shared) > 0 && i < len(r.items); i++ {
		if i += countSharing(base(data), r.items[i:], d.shared); i < len(r.items) {
			r.radix.words[i] = Word(keyAt(data, int(r.items[i])), d.shared)
		}
	}
}

// distribute has the records that are listed copied to dst, range by range and otherwise in order.
// It returns where each range starts, and then the end. See BenchmarkSort/random.
func (d *splitter) distribute(dst, data []byte, r *Records, copyAll func(dst, data []byte, items []uint64, ends *uint32)) (starts []uint32) {
	r.radix.counts = sized(r.radix.counts, d.ranges)
	places, sum := r.radix.counts, uint32(0)
	clear(places)
	d.findRanges(r.items, r.radix.words, places)
	for i, count := range places {
		places[i], sum = sum, sum+count
	}
	scatter(r.radix.words, r.items, places, highDigit)
	starts = make([]uint32, d.ranges+1)
	copyAll(dst, data, r.radix.words, &starts[1])
	end := uint32(0)
	for i := range starts { // nothing was noted for a range with no records
		end = max(end, starts[i])
		starts[i] = end
	}
	return starts
}

// countSharing returns how many items, from the first on, have keys that start with shared, which must have slack.
//
//go:noinline
func countSharing(data memory, items []uint64, shared []byte) int {
	wanted, last := base(shared), (len(shared)-1)&^7
	mask := firstBytes[len(shared)-last]
	for i, item := range items {
		l := data.locate(int(item))
		if l.keyLen < len(shared) {
			return i
		}
		differ := (data.word(l.key()+last) ^ wanted.word(last)) & mask
		for at := 0; at < last; at += 8 {
			differ |= data.word(l.key()+at) ^ wanted.word(at)
		}
		if differ != 0 {
			return i
		}
	}
	return len(items)
}

// findRanges makes the number of its range the high digit of each item, and counts those.
// That number is how many bounds lie below the word.
func (d *splitter) findRanges(items, words []uint64, counts []uint32) {
	if most := len(items) &^ 3; scan.HasAVX2 && most > 0 {
		findRangesAVX2(items[:most], words, counts, d)
		items, words = items[most:], words[most:]
	}
	// Some searches take each step together, since one alone would wait for its last step before it could take the next.
	var room [256]uint64
	for first := 0; first < len(items); first += len(room) {
		some := words[first:min(first+len(room), len(items))]
		numbers := room[:len(some)]
		for i, word := range some {
			numbers[i] = uint64(d.guide[word>>48])
		}
		for step := d.reach; step > 0; step /= 2 {
			stepUp(numbers, some, d.bounds[step-1:], step)
		}
		for i, number := range numbers {
			items[first+i] |= number << highDigit
			counts[number]++
		}
	}
}

//go:noinline
func stepUp(numbers, words, bounds []uint64, step uint64) {
	for i, word := range words[:len(numbers)] {
		_, below := bits.Sub64(bounds[numbers[i]], word, 0)
		numbers[i] += step & -below
	}
}

// copyRanges copies the records of items, and notes where those of each range end.
func copyRanges(dst, data []byte, items []uint64, ends *uint32) {
	size := func(item uint64) int { return locate(data, offsetOf(item)).end() - offsetOf(item) }
	for i, n, least := 0, 0, usualSize(items, size); i < len(items); i++ {
		if scan.HasAVX2 && i+lookAhead < len(items) {
			done, end := copyRangesAVX2(dst, data, items[i:len(items)-lookAhead], ends, least, n)
			i, n = i+done, end
		}
		n += copyWords(base(dst).at(n), base(data).at(offsetOf(items[i])), size(items[i]))
		*element(ends, items[i]>>highDigit) = uint32(n)
	}
}
