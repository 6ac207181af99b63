package decimal

// The arithmetic of expressions on Smalls. Each operation reports whether its result fits; where it does
// not, the caller repeats it on Ratios. The operands must be numbers, neither None nor Links.

import (
	"math"
	"math/bits"
)

// Scaled returns coef / 10^scale, if that fits. The scale may be negative.
func Scaled(coef int64, scale int) (Small, bool) {
	if coef > maxCoef || coef < -maxCoef || scale > maxScale {
		return None, false
	}
	if scale < 0 {
		s, fits := pack(coef, 0).Rescale(-scale)
		return s &^ scaleMask, fits
	}
	return pack(coef, scale), true
}

// Whole returns n, which must have at most 17 digits.
func Whole(n int64) Small { return pack(n, 0) }

// Int returns s as an integer, if it is a whole number.
func (s Small) Int() (int64, bool) {
	switch scale := s.Scale(); {
	case scale == 0:
		return s.coef(), true
	case scale > 18:
		return 0, s.IsNumber() && s.coef() == 0
	default:
		unit := int64(pow10[scale])
		return s.coef() / unit, s.coef()%unit == 0
	}
}

// Neg returns -s.
func (s Small) Neg() (Small, bool) { return Scaled(-s.coef(), s.Scale()) }

// Sub returns s - t, if that fits.
func (s Small) Sub(t Small) (Small, bool) {
	negated, fits := t.Neg()
	if !fits {
		return None, false
	}
	return s.Add(negated)
}

// Mul returns s × t, if that fits.
func (s Small) Mul(t Small) (Small, bool) {
	hi, lo := bits.Mul64(s.magnitude(), t.magnitude())
	scale := s.Scale() + t.Scale()
	return pack(s.coef()*t.coef(), scale), hi == 0 && lo <= maxCoef && scale <= maxScale
}

// Pow returns s to the power t, if t is whole and not negative, and that fits.
func (s Small) Pow(t Small) (Small, bool) {
	power := One
	n, fits := t.Int()
	for fits = fits && 0 <= n && n < 64; fits && n > 0; n-- {
		power, fits = power.Mul(s)
	}
	return power, fits
}

// Quo returns s / t, if t is not 0 and the quotient ends and fits.
func (s Small) Quo(t Small) (Small, bool) {
	if t.coef() == 0 {
		return None, false
	}
	return exactQuotient(s.magnitude(), t.magnitude(), s.Scale()-t.Scale(), (s < 0) != (t < 0))
}

// splitDivisor returns d as rest × 2^twos × 5^fives. A quotient by d ends if rest divides its dividend.
func splitDivisor(d uint64) (rest uint64, twos, fives int) {
	// Times the inverse of 5, modulo 2^64, a multiple of 5 gives its fifth, and any other number more than a fifth can be.
	const inverse, most = 0xcccccccccccccccd, math.MaxUint64 / 5
	twos = bits.TrailingZeros64(d)
	for rest = d >> twos; rest*inverse <= most; rest *= inverse {
		fives++
	}
	return rest, twos, fives
}

// exactQuotient returns n / d / 10^scale with the given sign, if that ends and fits.
func exactQuotient(n, d uint64, scale int, negative bool) (Small, bool) {
	rest, twos, fives := splitDivisor(d)
	tens := max(twos, fives)
	whole, left := quoRem(n, rest)
	if left != 0 || tens >= len(pow10) {
		return None, false
	}
	// 10^tens over the divisor's twos and fives is a power of 5 or a power of 2.
	factor := pow10[tens-fives] << fives >> twos
	hi, coef := bits.Mul64(whole, factor)
	if hi != 0 || coef > maxCoef {
		return None, false
	}
	return Scaled(signed(coef, negative), scale+tens)
}

// quoRem divides in 32 bits where it can, which many processors do three times as fast.
func quoRem(n, d uint64) (quotient, rest uint64) {
	if (n|d)>>32 == 0 {
		return uint64(uint32(n) / uint32(d)), uint64(uint32(n) % uint32(d))
	}
	return n / d, n % d
}

func signed(magnitude uint64, negative bool) int64 {
	if negative {
		return -int64(magnitude)
	}
	return int64(magnitude)
}

// Rem returns the remainder of s / t, which has the sign of s, if t is not 0 and the two fit one scale.
func (s Small) Rem(t Small) (Small, bool) {
	scale := max(s.Scale(), t.Scale())
	a, aFits := s.Rescale(scale)
	b, bFits := t.Rescale(scale)
	if !aFits || !bFits || b.coef() == 0 {
		return None, false
	}
	return pack(a.coef()%b.coef(), scale), true
}

// A Rounding says which way a number goes that lies between two results.
type Rounding int

// The ways to round.
const (
	Nearest Rounding = iota // halves away from zero
	Down
	Up
	TowardZero
)

// away reports whether a number that lost digits, not all 0, moves away from zero.
func (m Rounding) away(negative, halfOrMore bool) bool {
	return m == Nearest && halfOrMore || m == Down && negative || m == Up && !negative
}

// Round returns s with at most the given number of decimals, which may be negative, if that fits.
func (s Small) Round(places int, mode Rounding) (Small, bool) {
	lost := s.Scale() - places
	if lost <= 0 {
		return s, true
	}
	if lost > 18 {
		return None, false
	}
	kept, rest := quoRem(s.magnitude(), pow10[lost])
	if rest != 0 && mode.away(s < 0, 2*rest >= pow10[lost]) {
		kept++
	}
	return Scaled(signed(kept, s < 0), places)
}
