package decimal

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/millrace/millrace/internal/scan"
)

const ones = 0x0101010101010101

// ParseWord reads the commonest numbers without a loop: those of at most 8 bytes, made of digits and
// perhaps a minus and a point. The text is the first size bytes of word, in little-endian order. For
// any other text it returns None, and Parse has the last word.
func ParseWord(word uint64, size int, point byte) Small {
	var minus uint64
	if byte(word) == '-' {
		minus = 1
	}
	digits := uint64(size) - minus
	if size > 8 || digits-1 >= 8 {
		return None
	}
	// Move the digits to the top of the word, which puts zeros before them.
	word = (word ^ '0'*ones) >> (8 * minus & 63) << ((64 - 8*digits) & 63)
	scale := 0
	if others := nonDigits(word); others != 0 {
		at := bits.TrailingZeros64(others) & 56
		if others&(others-1) != 0 || byte(word>>at) != point^'0' || digits == 1 {
			return None
		}
		before := word & (1<<at - 1)
		word = word&(^uint64(0xff)<<at) | before<<8
		scale = 7 - at/8
	}
	return pack(int64((joinDigits(word)^-minus)+minus), scale)
}

// nonDigits returns a word in which the lowest byte that is above 9 has its top bit set, and no byte before it.
func nonDigits(word uint64) uint64 { return ((word + (0x80-10)*ones) | word) & (0x80 * ones) }

// joinDigits joins neighbours: 8 digits become 4 pairs, 2 fours, and one number.
func joinDigits(word uint64) uint64 {
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

// ParsePlain is ParseWord for a text of any length, such as a printed float or a time in milliseconds.
// It halves the time of a sum of 12-digit numbers. The text must have 8 bytes of capacity to spare.
func ParsePlain(text []byte, point byte) Small {
	at, sign := 0, int64(1)
	if len(text) > 0 && text[0] == '-' {
		at, sign = 1, -1
	}
	coef, end := addDigits(0, text, at)
	digits, scale := end-at, 0
	if end < len(text) && text[end] == point {
		at = end + 1
		coef, end = addDigits(coef, text, at)
		scale = end - at
	}
	if end < len(text) || digits+scale == 0 || coef > maxCoef || scale > maxScale {
		return None
	}
	return pack(sign*int64(coef), scale)
}

// addDigits puts the digits from text[at] on behind those of coef, and returns where they end.
// It stops early if coef overflows.
func addDigits(coef uint64, text []byte, at int) (uint64, int) {
	for {
		word := binary.LittleEndian.Uint64(text[at:at+8]) ^ '0'*ones
		n := min(bits.TrailingZeros64(nonDigits(word))/8, len(text)-at)
		hi, lo := bits.Mul64(coef, pow10[n])
		if hi != 0 || lo > maxCoef {
			return maxCoef + 1, at
		}
		coef, at = lo+joinDigits(word<<(64-8*uint(n))), at+n
		if n < 8 {
			return coef, at
		}
	}
}

// appendEight appends a number of up to 8 digits. It is ParseWord backwards, and like it has no branch on
// the number of digits. Against strconv it saves 18% of a sum over small sorted groups.
func appendEight(dst []byte, n uint64) []byte {
	word := splitDigits(n)
	zeros := bits.TrailingZeros64(word|1<<56) / 8
	size := len(dst) + 8 - zeros
	return binary.LittleEndian.AppendUint64(dst, (word|0x3030303030303030)>>(8*zeros&63))[:size]
}

// splitDigits is joinDigits backwards.
func splitDigits(n uint64) uint64 {
	// Each step divides all the fields of the word at once, by multiplying with a reciprocal.
	high := n / 10000
	word := high | (n-high*10000)<<32
	high = word * 10486 >> 20 & 0x0000007f0000007f
	word = high | (word-high*100)<<16
	high = word * 103 >> 10 & 0x000f000f000f000f
	return high | (word-high*10)<<8
}

// sixteenRoom is the spare capacity that appendSixteen needs: for a sign, 15 digits, a point, and a wide store.
const sixteenRoom = 33

// appendSixteen appends a number of up to 16 digits, of which 1 to 15 are decimals, without needless zeros.
// BenchmarkAppend times it.
func appendSixteen(dst []byte, s Small, point byte) []byte {
	high, low := splitDigits(s.magnitude()/1e8), splitDigits(s.magnitude()%1e8)
	leading, trailing := bits.TrailingZeros64(high)/8, bits.LeadingZeros64(low)/8
	if high == 0 {
		leading += bits.TrailingZeros64(low) / 8
	}
	if low == 0 {
		trailing += bits.LeadingZeros64(high) / 8
	}
	n, whole := len(dst), 16-s.Scale()
	dst = dst[:n+sixteenRoom]
	if s < 0 {
		dst[n] = '-'
		n++
	}
	start := min(leading, whole-1)
	putDigits(dst[n:], high, low, start)
	n += whole - start
	if trailing >= s.Scale() {
		return dst[:n]
	}
	dst[n] = point
	putDigits(dst[n+1:], high, low, whole)
	return dst[:n+1+s.Scale()-trailing]
}

// putDigits stores 16 bytes, which start with the digits of two words from a place on. It shifts them in registers,
// since a load across two fresh stores stalls.
func putDigits(dst []byte, high, low uint64, from int) {
	if from >= 8 {
		high, low = low, 0
	}
	shift := 8 * uint(from) & 63
	binary.LittleEndian.PutUint64(dst[8:], low>>shift|'0'*ones)
	binary.LittleEndian.PutUint64(dst, high>>shift|low<<1<<(63-shift)|'0'*ones)
}

// ParseFields fills dst as ParsePlain would, and reports whether that gave no None. But a field of over ShortField bytes
// is read by parseFloat, and one near the end of data may give None. Element i is read from between the bytes at
// bounds[i×stride] and the next bound; data must go on for 8 bytes after those.
func ParseFields(dst []Small, data []byte, bounds []uint32, stride int, point byte) bool {
	if alike := parseAlike(dst, data, bounds, stride, point); alike == len(dst) {
		return true
	} else if alike > 0 {
		dst, bounds = dst[alike:], bounds[alike*stride:]
	}
	if len(dst) > 1 && max(bounds[1]-bounds[0], bounds[stride+1]-bounds[stride]) > 1+8 { // so a first look would be wasted
		for i := range dst {
			dst[i] = None
		}
		if min(bounds[1]-bounds[0], bounds[stride+1]-bounds[stride]) > 1+ShortField { // and so would most of a second
			return parseFloats(dst, data, bounds, stride, point, 0)
		}
		return parseLonger(dst, data, bounds, stride, point) || parseFloats(dst, data, bounds, stride, point, ShortField)
	}
	done, all := parseVectors(dst, data, bounds, stride, point)
	for i := done; i < len(dst); i++ {
		start, end := int(bounds[i*stride]+1), int(bounds[i*stride+1])
		dst[i] = ParseWord(binary.LittleEndian.Uint64(data[start:start+8]), end-start, point)
		all = all && dst[i] != None
	}
	return all || parseLonger(dst, data, bounds, stride, point) || parseFloats(dst, data, bounds, stride, point, ShortField)
}

// ParseSpans is ParseFields for fields that lie anywhere in data, whose capacity must go on for 8 bytes after each.
func ParseSpans(dst []Small, data []byte, spans []scan.Span, point byte) bool {
	var bounds [256][2]uint32
	all := true
	for len(spans) > 0 {
		some := spans[:min(len(spans), len(bounds))]
		spans = spans[len(some):]
		pairs := bounds[:len(some)]
		for i := range some {
			pairs[i] = [2]uint32{uint32(some[i].Start - 1), uint32(some[i].End)}
		}
		all, dst = ParseFields(dst[:len(some)], data[:cap(data)], unsafe.Slice(&bounds[0][0], 2*len(bounds)), 2, point) && all, dst[len(some):]
	}
	return all
}

const (
	// ShortField is the size of the longest field that ParseFields reads only if it is plain.
	ShortField = 16
	// longerSlack is how much data must follow the start of such a field.
	longerSlack = ShortField + 8
)

// parseLongerPortable is the second look of ParseFields, at the elements that are None.
func parseLongerPortable(dst []Small, data []byte, bounds []uint32, stride int, point byte) bool {
	all := true
	for i := range dst {
		start, end := int(bounds[i*stride]+1), int(bounds[i*stride+1])
		if dst[i] == None && start+longerSlack <= len(data) && end-start <= ShortField {
			dst[i] = ParsePlain(data[start:end], point)
		}
		all = all && dst[i] != None
	}
	return all
}
