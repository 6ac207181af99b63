package decimal

import (
	"encoding/binary"
	"math/bits"
)

// ParseWord reads the commonest numbers without a loop: those of at most 8 bytes, made of digits and
// perhaps a minus and a point. The text is the first size bytes of word, in little-endian order. For
// any other text it returns None, and Parse has the last word.
func ParseWord(word uint64, size int, point byte) Small {
	const ones = 0x0101010101010101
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
	if others := ((word + (0x80-10)*ones) | word) & (0x80 * ones); others != 0 {
		at := bits.TrailingZeros64(others) & 56
		if others&(others-1) != 0 || byte(word>>at) != point^'0' || digits == 1 {
			return None
		}
		before := word & (1<<at - 1)
		word = word&(^uint64(0xff)<<at) | before<<8
		scale = 7 - at/8
	}
	// Join neighbours: 8 digits become 4 pairs, 2 fours, and one number.
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	word = word * (10000<<32 + 1) >> 32
	return pack(int64((word^-minus)+minus), scale)
}

// appendEight appends a number of up to 8 digits. It is ParseWord backwards, and like it has no branch on
// the number of digits.
func appendEight(dst []byte, n uint64) []byte {
	// Each step divides all the fields of the word at once, by multiplying with a reciprocal.
	high := n / 10000
	word := high | (n-high*10000)<<32
	high = word * 10486 >> 20 & 0x0000007f0000007f
	word = high | (word-high*100)<<16
	high = word * 103 >> 10 & 0x000f000f000f000f
	word = high | (word-high*10)<<8
	zeros := bits.TrailingZeros64(word|1<<56) / 8
	size := len(dst) + 8 - zeros
	return binary.LittleEndian.AppendUint64(dst, (word|0x3030303030303030)>>(8*zeros&63))[:size]
}

// ParseFields fills dst as ParseWord would, and reports whether that gave no None. Element i is read from
// between the bytes at bounds[i×stride] and the next bound; data must go on for 8 bytes after those.
func ParseFields(dst []Small, data []byte, bounds []uint32, stride int, point byte) bool {
	done, all := parseVectors(dst, data, bounds, stride, point)
	for i := done; i < len(dst); i++ {
		start, end := int(bounds[i*stride]+1), int(bounds[i*stride+1])
		dst[i] = ParseWord(binary.LittleEndian.Uint64(data[start:start+8]), end-start, point)
		all = all && dst[i] != None
	}
	return all
}
