package decimal

// Most quotients are rounded at once, by round or as they are printed. One division of two words then gives the result,
// with no Ratio between. The loops have no branch on the digits. BenchmarkSteps/quotient of package expr times them.

import (
	"math"
	"math/bits"
)

// factors are the powers of ten, or 0 where one does not fit a word. Its length spares the check of an index.
var factors = [64]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

func countDigits(n uint64) int {
	digits := bits.Len64(n) * 1233 >> 12 // 1233/4096 is log10(2)
	_, below := bits.Sub64(n, factors[digits&63], 0)
	return digits + 1 - int(below)
}

// signedAs returns a magnitude with the sign of s × t.
func signedAs(magnitude uint64, s, t Small) int64 {
	negative := int64(s^t) >> 63
	return int64(magnitude) ^ negative - negative
}

// RoundedQuos is AddVectors for a[r] / b[r] with so many decimals, from -18 to 18.
func RoundedQuos(dst, a, b *Vector, places int, mode Rounding, rows, left []uint8) []uint8 {
	// A quotient moves away from zero if its remainder is above half the divisor, above nothing, or above all.
	var half uint64
	var stays [2]uint64 // by its sign
	if mode == Nearest {
		half = math.MaxUint64
	}
	for sign := range stays {
		if !mode.away(sign == 1, true) {
			stays[sign] = math.MaxUint64
		}
	}
	unit := factors[max(-places, 0)]
	most := maxCoef / unit
	var room [len(dst)]uint8
	for _, r := range (operation{rounding, places, mode}).inFloats(dst, a, b, rows, &room) {
		s, t := a[r], b[r]
		shift := places - s.Scale() + t.Scale()
		hi, lo := bits.Mul64(s.magnitude(), factors[max(shift, 0)&63])
		over, d := bits.Mul64(t.magnitude(), factors[max(-shift, 0)&63])
		if hi >= d || over != 0 || shift >= len(pow10) || !s.IsNumber() || !t.IsNumber() {
			left = append(left, r)
			continue
		}
		kept, rest := bits.Div64(hi, lo, d)
		_, away := bits.Sub64((d-1)>>1&half|stays[uint64(s^t)>>63], rest, 0)
		if dst[r] = pack(signedAs((kept+away)*unit, s, t), max(places, 0)); kept >= most {
			left = append(left, r)
		}
	}
	return left
}

// PrintedQuos is AddVectors for the value that a[r] / b[r] has when it is printed: in full if it ends, and else to 15 significant digits.
func PrintedQuos(dst, a, b *Vector, rows, left []uint8) []uint8 {
	var ending [len(dst)]uint8
	ended := 0
	for _, r := range rows {
		s, t := a[r], b[r]
		n, d := s.magnitude(), t.magnitude()
		nDigits, dDigits := countDigits(n), countDigits(d)
		shift := significant - 1 - nDigits + dDigits + int((n*factors[(18-nDigits)&63]-d*factors[(18-dDigits)&63])>>63)
		reach := min(shift, len(pow10)-1) // past that, n has fewer digits than d by more than the rest
		scale := shift + s.Scale() - t.Scale()
		hi, lo := bits.Mul64(n*factors[(shift-reach)&63], factors[reach&63])
		// A quotient that ends does so within as many places as its divisor has twos or fives.
		if hi >= d || reach < bits.TrailingZeros64(d) || d >= factors[reach&63]>>(reach&63) || uint(scale) > maxScale || !s.IsNumber() || !t.IsNumber() {
			if dst[r] = s.endlessQuo(t); dst[r] == None {
				left = append(left, r)
			}
			continue
		}
		kept, rest := bits.Div64(hi, lo, d)
		dst[r] = pack(signedAs(kept+((d-1)>>1-rest)>>63, s, t), scale)
		ending[uint8(ended)], ended = r, ended+int((rest-1)>>63)
	}
	// Where few have 15 digits, the others lose their zeros, and so leave room for what is done with them.
	for i := 0; 4*ended > 3*len(rows) && i < ended; i++ {
		if short, fits := a[ending[i]].Quo(b[ending[i]]); fits {
			dst[ending[i]] = short
		}
	}
	return left
}

// endlessQuo returns s / t as it is printed, if both are numbers, the quotient does not end, and that fits. Else it returns None.
func (s Small) endlessQuo(t Small) Small {
	if !s.IsNumber() || !t.IsNumber() || t.coef() == 0 {
		return None
	}
	return endlessQuotient(s.magnitude(), t.magnitude(), s.Scale()-t.Scale(), (s < 0) != (t < 0))
}

// endlessQuotient is endlessQuo for n / d / 10^scale with the given sign.
func endlessQuotient(n, d uint64, scale int, negative bool) Small {
	odd, _, _ := splitDivisor(d)
	if _, rest := quoRem(n, odd); rest == 0 {
		return None
	}
	coef, rest := quoRem(n, d)
	for coef < pow10[significant-1] || scale < 0 && coef < pow10[significant+1] { // all whole digits are printed
		more := max(significant-countDigits(coef), 1)
		hi, lo := bits.Mul64(rest, pow10[more])
		var digits uint64
		digits, rest = bits.Div64(hi, lo, d)
		coef, scale = coef*pow10[more]+digits, scale+more
	}
	up := rest >= d-rest
	if lost := min(countDigits(coef)-significant, scale); lost > 0 {
		coef, rest = quoRem(coef, pow10[lost])
		up, scale = 2*rest >= pow10[lost], scale-lost
	}
	if up {
		coef++
	}
	if s, fits := Scaled(signed(coef, negative), scale); fits && scale >= 0 {
		return s
	}
	return None
}

// Rems is AddVectors for the remainder of a[r] / b[r].
func Rems(dst, a, b *Vector, rows, left []uint8) []uint8 {
	for _, r := range rows {
		if s, t := a[r], b[r]; s.Alike(t) && t >= One && t.IsNumber() {
			dst[r] = pack(s.coef()%t.coef(), s.Scale())
		} else {
			left = append(left, r)
		}
	}
	return left
}
