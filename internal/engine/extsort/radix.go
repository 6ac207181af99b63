package extsort

import (
	"bytes"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/millrace/millrace/internal/scan"
)

// A radix sorts records that fit in the cache, stably, without moving them.
//
// It sorts one uint64 for each, an item: the record's offset below, which breaks ties in input order, and on top
// a rank that is made of a word, eight bytes of the key. A rank has just enough bits to tell most keys apart. Items
// whose ranks are alike are then compared with their neighbours. Unless their keys are equal, they are sorted again from
// the first byte in which those differ, so the time grows with the bytes that tell keys apart and not with their length.
type radix struct {
	data      []byte   // the records, which have slack
	words     []uint64 // for the items that are being ranked; then room to move those
	counts    []uint32
	room      int   // the capacity of all the items, from which a part of them tells where it starts
	repeats   int   // how many items have the key of the one before them
	ties      []tie // ascending; they are noted only if wanted
	wantsTies bool
	// alike is a stack of lists of neighbours, each with an item's index below and its agreement on top.
	alike []uint64
}

// A tie is a stretch of sorted items whose keys are equal.
type tie struct{ start, end uint32 }

const (
	rankMask = math.MaxUint32 << 32
	// Up to fewItems are sorted by comparing each with all, since counting has its buckets to clear.
	fewItems = 24
)

func offsetOf(item uint64) int { return int(uint32(item)) }

// sort orders items, which are the ascending offsets of records in data.
// The keys, if padded with zeros, agree on the first depth bytes.
func (r *radix) sort(data []byte, items []uint64, depth int) {
	r.words = sized(r.words, len(items))
	loadWords(r.words, base(data), items, depth)
	r.sortLoaded(data, items, depth)
}

// sortLoaded is sort for items whose words at depth have been loaded.
func (r *radix) sortLoaded(data []byte, items []uint64, depth int) {
	r.data, r.room, r.ties, r.repeats = data, cap(items), r.ties[:0], 0
	if len(items) > 1 {
		r.sortFrom(items, depth)
	}
	r.data = nil
}

// sortFrom orders items whose keys, if padded with zeros, agree on the first depth bytes. Their words are loaded.
func (r *radix) sortFrom(items []uint64, depth int) {
	for !r.sortByWords(items) {
		switch agreed := r.agreementOfAll(items, depth); {
		case agreed == equalKeys:
			start := r.room - cap(items)
			r.ties, r.repeats = append(r.ties, tie{uint32(start), uint32(start + len(items))}), r.repeats+len(items)-1
			return
		case agreed > depth:
			depth = agreed
			loadWords(r.words, base(r.data), items, depth)
		default: // keys like "a", "a\x00" and "a\x00\x00", which only their lengths tell apart
			for i, item := range items {
				r.words[i] = uint64(min(len(keyAt(r.data, offsetOf(item))), depth+8))
			}
		}
	}
	r.sortAlike(items, depth)
}

// sortByWords gives items their ranks and orders them by those, unless all their words are the same.
func (r *radix) sortByWords(items []uint64) bool {
	words := r.words[:len(items)]
	differ := differingBits(words)
	switch {
	case differ == 0:
		return false
	case len(items) <= fewItems:
		sortFew(items, words, uint(bits.LeadingZeros64(differ)))
	default:
		r.sortMany(items, words, differ)
	}
	return true
}

func differingBits(words []uint64) (differ uint64) {
	first := words[0]
	for ; len(words) >= 4; words = words[4:] {
		differ |= words[0] ^ first | (words[1] ^ first) | (words[2] ^ first | (words[3] ^ first))
	}
	for _, word := range words {
		differ |= word ^ first
	}
	return differ
}

// sortFew puts each item behind as many as are lower. An insertion sort would mispredict a branch for each.
func sortFew(items, words []uint64, shared uint) {
	for i, word := range words[:len(items)] {
		words[i] = word<<(shared&63)&rankMask | items[i]&^rankMask
	}
	for _, item := range words {
		lower := uint64(0)
		for _, other := range words {
			_, below := bits.Sub64(other, item, 0)
			lower, _ = bits.Add64(lower, 0, below)
		}
		items[lower] = item
	}
}

// sortMany is a counting sort by two digits, the lower first. No branch in it depends on the data.
func (r *radix) sortMany(items, words []uint64, differ uint64) {
	s, total := newSqueezer(differ)
	// With a thousand ranks for each item, few keys share one by chance.
	width := min((bits.Len(uint(len(items)))+10)/2, 16)
	onePass := total <= width
	if width = min(width, total); !onePass {
		width = min(width, (total+1)/2)
	}
	s.Width = uint64(width)
	s.squeeze(items, words)
	if slices.IsSorted(items) {
		return
	}
	r.counts = sized(r.counts, 2<<width)
	high, low := r.counts[:1<<width], r.counts[1<<width:]
	countDigits(high, low, items)
	if onePass {
		copy(words, items)
	} else {
		scatter(words, items, low, lowDigit)
	}
	scatter(items, words, high, highDigit)
}

// The rank of one of many items has two digits of up to 16 bits, at these places.
const (
	highDigit = 48
	lowDigit  = 32
)

// A squeezer drops the top bits of each byte that all words share, which changes no order. Small letters
// differ in five bits and digits in four, so two digits of a rank hold five or six of them.
type squeezer struct {
	Masks, Shifts [8]uint64 // for each byte
	Width         uint64    // of a digit
}

// newSqueezer also returns how many bits are left.
func newSqueezer(differ uint64) (s squeezer, total int) {
	for i := range s.Masks {
		low := 56 - 8*i
		width := bits.Len8(byte(differ >> low))
		total += width
		s.Masks[i], s.Shifts[i] = (1<<width-1)<<low, uint64(64-total-low)
	}
	return s, total
}

// squeeze gives each item the first two digits of its squeezed word as its rank.
func (s *squeezer) squeeze(items, words []uint64) {
	if most := len(items) &^ 3; scan.HasAVX2 && most > 0 {
		squeezeAVX2(items[:most], words[:most], s)
		items, words = items[most:], words[most:]
	}
	m, by, width := &s.Masks, &s.Shifts, s.Width&63
	for i, w := range words[:len(items)] {
		w = w&m[0]<<(by[0]&63) | w&m[1]<<(by[1]&63) | w&m[2]<<(by[2]&63) | w&m[3]<<(by[3]&63) |
			w&m[4]<<(by[4]&63) | w&m[5]<<(by[5]&63) | w&m[6]<<(by[6]&63) | w&m[7]<<(by[7]&63)
		items[i] = w>>(-width&63)<<highDigit | w<<width>>(-width&63)<<lowDigit | items[i]&^rankMask
	}
}

// element returns array[i] with no check of its bounds, for the loops in which that would be half of the work.
func element[T any](array *T, i uint64) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(array), uintptr(i)*unsafe.Sizeof(*array)))
}

// countDigits sets the counts, of which there is one for each value of a digit, to where the items of that value belong.
func countDigits(high, low []uint32, items []uint64) {
	clear(high)
	clear(low)
	h, l := &high[0], &low[0]
	for ; len(items) >= 2; items = items[2:] {
		a, b := items[0], items[1]
		*element(h, a>>highDigit)++
		*element(l, a<<16>>highDigit)++
		*element(h, b>>highDigit)++
		*element(l, b<<16>>highDigit)++
	}
	for _, item := range items {
		high[item>>highDigit]++
		low[item<<16>>highDigit]++
	}
	var highSum, lowSum uint32
	for i, count := range low[:len(high)] {
		high[i], highSum = highSum, highSum+high[i]
		low[i], lowSum = lowSum, lowSum+count
	}
}

// scatter copies items to the places of one of their digits. It finds four places before it fills any: the processor
// would otherwise hold each load until it knew the address of the store before it, which takes twice the time.
//
//go:noinline
func scatter(to, from []uint64, places []uint32, shift uint) {
	dst, next, src := &to[0], &places[0], &from[0]
	take := func(i uint64) uint64 {
		place := element(next, uint64(uint16(*element(src, i)>>(shift&63))))
		at := *place
		*place = at + 1
		return uint64(at)
	}
	n, i := uint64(len(from)), uint64(0)
	for ; i+3 < n; i += 4 {
		p, q, r, s := take(i), take(i+1), take(i+2), take(i+3)
		four := (*[4]uint64)(unsafe.Pointer(element(src, i)))
		*element(dst, p) = four[0]
		*element(dst, q) = four[1]
		*element(dst, r) = four[2]
		*element(dst, s) = four[3]
	}
	for ; i < n; i++ {
		*element(dst, take(i)) = *element(src, i)
	}
}

// sortAlike orders each stretch of items whose ranks are alike. Most of those have equal keys, in stretches of
// unpredictable length. So all such neighbours are listed and compared first, with no branch on that length.
func (r *radix) sortAlike(items []uint64, depth int) {
	floor := len(r.alike)
	alike := r.listAlike(items)
	r.alike = r.alike[:floor+len(alike)] // deeper calls use what lies above
	for len(alike) > 0 {
		end := min(len(alike), comparedAtOnce)
		for end < len(alike) && follows(alike, end) {
			end++
		}
		compareNeighbours(alike[:end], r.data, items, depth)
		r.sortCompared(items, alike[:end])
		alike = alike[end:]
	}
	r.alike = r.alike[:floor]
}

// comparedAtOnce keeps the records of a stretch in the first cache until it is sorted.
const comparedAtOnce = 192

// follows reports whether the ith listed item is in one stretch with that before it.
func follows(alike []uint64, i int) bool { return uint32(alike[i-1])+1 == uint32(alike[i]) }

func (r *radix) sortCompared(items, alike []uint64) {
	for first := r.noteTies(items, alike); first < len(alike); first = r.noteTies(items, alike) {
		end, least := first+1, alike[first]
		for ; end < len(alike) && follows(alike, end); end++ {
			least = min(least, alike[end])
		}
		r.sortStretch(items[uint32(alike[first])-1:uint32(alike[end-1])+1], int(least>>32))
		alike = alike[end:]
	}
}

// sortStretch orders items whose keys agree on the first depth bytes, and are not all equal.
func (r *radix) sortStretch(items []uint64, depth int) {
	if len(items) <= 8 {
		alike := sortEight(items, base(r.data), depth)
		if alike == 0 {
			return
		} else if alike < len(items)-1 {
			r.sortAlike(items, depth)
			return
		}
	}
	loadWords(r.words, base(r.data), items, depth)
	r.sortFrom(items, depth)
}

// sortEight ranks up to eight items by four bytes, sorts them, and returns how many have the rank of the one before.
// It does the same steps for any number. Many small stretches, as a key of two columns makes, would otherwise
// spend most of their time on mispredicted ends of loops.
func sortEight(items []uint64, data memory, depth int) (alike int) {
	var k [8]uint64
	first, n := &items[0], int64(len(items))
	for i := range int64(len(k)) {
		present := uint64((i - n) >> 63)
		offset := *element(first, uint64(i)&present) &^ rankMask
		k[i] = data.keyWord(data.locate(int(offset)), depth)&rankMask | offset | ^present
	}
	order := func(a, b uint64) (uint64, uint64) { return min(a, b), max(a, b) }
	a, c := order(k[0], k[2]) // the shortest sorting network
	b, d := order(k[1], k[3])
	e, g := order(k[4], k[6])
	f, h := order(k[5], k[7])
	a, e = order(a, e)
	b, f = order(b, f)
	c, g = order(c, g)
	d, h = order(d, h)
	k[0], b = order(a, b)
	c, d = order(c, d)
	e, f = order(e, f)
	g, k[7] = order(g, h)
	c, e = order(c, e)
	d, f = order(d, f)
	b, e = order(b, e)
	d, g = order(d, g)
	k[1], k[2] = order(b, c)
	k[3], k[4] = order(d, e)
	k[5], k[6] = order(f, g)
	for i := int64(len(k)) - 1; i > 0; i-- {
		present := uint64((i - n) >> 63)
		*element(first, uint64(i)&present) = k[i]
		alike += int(((k[i]^k[i-1])>>32 - 1) & present >> 63)
	}
	*first = k[0]
	return alike
}

// agreementOfAll returns the least agreement among some items.
func (r *radix) agreementOfAll(items []uint64, depth int) int {
	for i := range items {
		items[i] &^= rankMask
	}
	all := r.listAlike(items)
	compareNeighbours(all, r.data, items, depth)
	return int(slices.Min(all) >> 32)
}

// listAlike lists, above the stack, the items that have the rank of the one before them.
func (r *radix) listAlike(items []uint64) []uint64 {
	r.alike = slices.Grow(r.alike, len(items))
	room := r.alike[len(r.alike):][:len(items)]
	n, last, listed := uint64(0), items[0]>>32, &room[0]
	for i := 1; i < len(items); i++ {
		*element(listed, n) = uint64(i)
		rank := items[i] >> 32
		_, alike := bits.Sub64(rank^last, 1, 0)
		n, _ = bits.Add64(n, 0, alike)
		last = rank
	}
	return room[:n]
}

const (
	// The agreement of two keys is how many bytes they both start with, or equalKeys.
	equalKeys = math.MaxInt32
	// window is how far keys are compared at a time, so that one early difference cannot waste long comparisons of the rest.
	window = 256
)

// compareNeighbours adds to each listed index the agreement of that item's key with the one before it.
// The keys, if padded with zeros, agree on the first depth bytes.
func compareNeighbours(listed []uint64, data []byte, items []uint64, depth int) {
	if scan.HasAVX2 {
		compareNeighboursAVX2(listed, data, items, depth)
		return
	}
	for n, i := range listed {
		a, b := keyAt(data, offsetOf(items[i-1])), keyAt(data, offsetOf(items[i]))
		end := min(len(a), len(b), depth+window)
		agreed := min(depth, end)
		if bytes.Equal(a[agreed:end], b[agreed:end]) {
			agreed = end
		} else {
			agreed += sharedStart(a[agreed:end], b[agreed:end])
		}
		if agreed == max(len(a), len(b)) {
			agreed = equalKeys
		}
		listed[n] = uint64(agreed)<<32 | i
	}
}

// noteTies makes ties of the listed stretches, up to the first in which some keys differ. It returns where that starts.
func (r *radix) noteTies(items, alike []uint64) int {
	equal := 0
	for equal+4 <= len(alike) && (alike[equal]&alike[equal+1]&alike[equal+2]&alike[equal+3])>>32 == equalKeys {
		equal += 4
	}
	for equal < len(alike) && alike[equal]>>32 == equalKeys {
		equal++
	}
	for equal > 0 && equal < len(alike) && follows(alike, equal) {
		equal--
	}
	if r.repeats += equal; equal == 0 || !r.wantsTies {
		return equal
	}
	ties, n := slices.Grow(r.ties, equal+1), len(r.ties)-1
	ties = ties[:cap(ties)]
	origin, end := uint32(r.room-cap(items)), uint32(0)
	for _, listed := range alike[:equal] {
		i := uint32(listed)
		ties[n+1].start = origin + i - 1 // of use only if a new tie starts here
		n += int(min(i-end, 1))
		end = i + 1
		ties[n].end = origin + end
	}
	r.ties = ties[:n+1]
	return equal
}

// loadWords finds the eight bytes of each item's key that follow the first depth.
//
//go:noinline
func loadWords(words []uint64, data memory, items []uint64, depth int) {
	words = words[:len(items)]
	for i, item := range items {
		words[i] = data.keyWord(data.locate(offsetOf(item)), depth)
	}
}
