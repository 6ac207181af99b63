package decimal

// A double that was computed, and not typed, has 16 or 17 digits and a point at any place. Here such numbers are read
// with no loop and no branch on their digits, from text or from their bits. BenchmarkFloats times both.

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// floatDigits is the most digits that parseFloat takes, leading zeros included: three words.
const floatDigits = 24

// lastBytes, from place n on, is a mask of the last n among floatDigits bytes.
var lastBytes = func() (mask [2*floatDigits + 16]byte) {
	for i := floatDigits; i < len(mask); i++ {
		mask[i] = 0xff
	}
	return mask
}()

// parseFloats is the last look of ParseFields, at the elements that are None and have more than so many bytes.
func parseFloats(dst []Small, data []byte, bounds []uint32, stride int, point byte, tried int) bool {
	all := true
	for i := range dst {
		switch start, end := int(bounds[i*stride]+1), int(bounds[i*stride+1]); {
		case dst[i] != None || end-start <= tried || data[start] > '9':
		case end-start > ShortField:
			dst[i] = parseFloat(data, start, end, point)
		default:
			dst[i] = ParsePlain(data[start:end], point)
		}
		all = all && dst[i] != None
	}
	return all
}

// parseFloat reads data[start:end], which is longer than ShortField: digits, with perhaps a minus, a point among the
// first 16, and an exponent like e-07. It returns None for anything else, and for what does not fit.
func parseFloat(data []byte, start, end int, point byte) Small {
	exponent := 0
	if tail := binary.LittleEndian.Uint32(data[end-4:end]) ^ '0'<<24 ^ '0'<<16; uint16(tail)|0x20 == 'e'|'-'<<8 {
		tens, units := int(byte(tail>>16)), int(tail>>24)
		if max(tens, units) > 9 {
			return None
		}
		exponent, end = 10*tens+units, end-4
	}
	head := (*[16]byte)(data[start:])
	minus := int(uint64(head[0]^'-')-1) >> 63 // as a mask
	at := indexOf(binary.LittleEndian.Uint64(head[:]), point)
	if at == 8 {
		at += indexOf(binary.LittleEndian.Uint64(head[8:]), point)
	}
	digits, scale, unmoved := end-start+minus, 0, floatDigits
	if at < min(len(head), end-start) {
		digits, scale = digits-1, end-start-at-1
		unmoved = scale
	}
	if digits > floatDigits || scale+exponent > maxScale {
		return None
	}
	// The digits end the window. Those before the point are taken from one byte earlier, which closes the gap.
	var room [floatDigits + 1]byte
	window := &room
	if end >= len(room) {
		window = (*[len(room)]byte)(data[end-len(room):])
	} else {
		copy(room[len(room)-end:], data)
	}
	stay, used := (*[floatDigits]byte)(lastBytes[unmoved&31:]), (*[floatDigits]byte)(lastBytes[digits&31:])
	word := func(at int) uint64 {
		earlier, own := binary.LittleEndian.Uint64(window[at:]), binary.LittleEndian.Uint64(window[at+1:])
		return (earlier ^ (earlier^own)&binary.LittleEndian.Uint64(stay[at:]) ^ '0'*ones) & binary.LittleEndian.Uint64(used[at:])
	}
	high, middle, low := word(0), word(8), word(16)
	// Only two digits of the highest word can be of use.
	coef := (high>>48&0xff*10+high>>56)*1e16 + joinDigits(middle)*1e8 + joinDigits(low)
	if nonDigits(high)|nonDigits(middle)|nonDigits(low)|high<<16 != 0 || coef > maxCoef {
		return None
	}
	return pack(int64(coef)^int64(minus)-int64(minus), scale+exponent)
}

// indexOf returns the place of the first byte of a word that is c, or 8.
func indexOf(word uint64, c byte) int {
	word ^= uint64(c) * ones
	return bits.TrailingZeros64((word-ones)&^word&(0x80*ones)) / 8
}

// fives holds the powers of five that FromFloat can use: ten of them, shifted as it shifts, must fit a word.
var fives = func() (powers [26]uint64) {
	powers[0] = 1
	for n := 1; n < len(powers); n++ {
		powers[n] = 5 * powers[n-1]
	}
	return powers
}()

// FromFloat returns the shortest number that reads back as a float of so many bits, and of those the nearest: what strconv
// would print. It returns None for a double outside about 1e-9 to 1e15, and for a few others. Then strconv has the last word.
//
// It takes as many decimals as put 1 to 10 of their units between neighbouring floats. Then at most one multiple of ten
// reads back as x, and is the shortest; and if none does, the nearest unit does. All of that is computed exactly.
func FromFloat(x float64, size int) Small {
	const fractionBits, bias = 52, 1075
	word, unused := math.Float64bits(x), 0
	if size == 32 {
		unused = fractionBits - 23
	}
	fraction := word & (1<<fractionBits - 1)
	mantissa, twos := (fraction|1<<fractionBits)>>unused, bias-unused-int(word>>fractionBits&0x7ff) // |x| is mantissa / 2^twos
	scale := twos*78913>>18 + 1                                                                     // 78913/2^18 is log10(2)
	if x == 0 {
		return 0
	} else if size < 32 || twos < 3 || scale >= len(fives) {
		return None
	}
	// All lengths are now doubled, and counted in parts of a unit, so that half the gap between floats is fives[scale].
	shift, reach := uint(twos-scale+1)&63, fives[scale]
	hi, lo := bits.Mul64(mantissa<<1, reach)
	unit := uint64(1) << shift
	coef, rest := hi<<((64-shift)&63)|lo>>shift, lo&(unit-1)
	last := coef % 10
	below := last<<shift + rest      // since reach is odd and this even, no multiple of ten is just half a gap away
	if fraction == 0 && below != 0 { // the float below it is nearer than the one above
		return None
	}
	step := int64(unit/2-rest-coef&1) >> 63 & 1
	if below < reach {
		step = -int64(last)
	}
	if 10*unit-below < reach {
		step = 10 - int64(last)
	}
	if coef += uint64(step); coef%1000 == 0 { // as for a number that was typed, which adds faster without its zeros
		for ; scale > 0 && coef%10 == 0; scale-- {
			coef /= 10
		}
	}
	minus := int64(word) >> 63
	return pack(int64(coef)^minus-minus, scale)
}
