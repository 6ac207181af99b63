// Package decimal reads, adds, compares and prints decimal numbers exactly.
//
// A number is an integer coefficient divided by a power of ten, its scale. Almost all real data fits
// a Small, which is one machine word; an operation whose result would not fit says so, and the caller
// carries on with a Number, which has no bound.
package decimal

import (
	"cmp"
	"math/bits"
)

// Small is a number of up to 17 digits: the coefficient in the high 59 bits, the scale in the low 5.
// Two Smalls of one scale therefore add and compare as plain integers. The zero value is 0.
type Small int64

const (
	scaleBits = 5
	scaleMask = 1<<scaleBits - 1
	maxScale  = scaleMask - 1
	maxCoef   = 1<<(63-scaleBits) - 1

	// None is the Small that stands for no number at all. Add, Min and Max pass over it.
	None Small = scaleMask
	// One is the number 1.
	One Small = 1 << scaleBits
)

// pow10 holds every power of ten that fits a uint64.
var pow10 = [...]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

func pack(coef int64, scale int) Small { return Small(coef<<scaleBits | int64(scale)) }

func (s Small) coef() int64 { return int64(s) >> scaleBits }

// Scale returns the number of decimals that s is held with.
func (s Small) Scale() int { return int(s & scaleMask) }

func (s Small) magnitude() uint64 { return uint64(max(s.coef(), -s.coef())) }

// Rescale returns s with the given number of decimals, no fewer than it has, if that fits.
func (s Small) Rescale(scale int) (Small, bool) {
	shift := scale - s.Scale()
	if shift >= len(pow10) {
		return pack(0, scale), s.coef() == 0
	}
	hi, lo := bits.Mul64(s.magnitude(), pow10[shift])
	return pack(s.coef()*int64(pow10[shift]), scale), hi == 0 && lo <= maxCoef
}

// Alike reports whether s and t have one scale, so that Go's < and == compare their values.
func (s Small) Alike(t Small) bool { return (s^t)&scaleMask == 0 }

// AddAlike is the part of Add that is cheap enough to be inlined: it also fails if the scales differ.
func (s Small) AddAlike(t Small) (Small, bool) {
	sum := s + t&^scaleMask
	return sum, s.Alike(t) && (s^sum)&(t^sum) >= 0
}

// Add returns s + t, if that fits.
func (s Small) Add(t Small) (Small, bool) {
	if s == None {
		return t, true
	}
	if t == None {
		return s, true
	}
	if s.Scale() < t.Scale() {
		s, t = t, s
	}
	t, fits := t.Rescale(s.Scale())
	sum, ok := s.AddAlike(t)
	return sum, fits && ok
}

// Times returns s × t at the sum of their scales, if that fits. Neither may be None.
func (s Small) Times(t Small) (Small, bool) {
	hi, lo := bits.Mul64(s.magnitude(), t.magnitude())
	return pack(s.coef()*t.coef(), s.Scale()+t.Scale()), hi == 0 && lo <= maxCoef && s.Scale()+t.Scale() <= maxScale
}

// Cmp returns -1, 0 or 1 as s is below, equal to or above t. Neither may be None.
func (s Small) Cmp(t Small) int {
	if s.Alike(t) {
		return cmp.Compare(s, t)
	}
	// Both are brought to the greater scale in two words, with no branch on which has it. The largest factor outweighs any coefficient.
	const most = 18
	gap := s.Scale() - t.Scale()
	down := gap >> 63
	sHigh, sLow := signedProduct(s.coef(), pow10[min(-gap&down, most)])
	tHigh, tLow := signedProduct(t.coef(), pow10[min(gap&^down, most)])
	low, borrow := bits.Sub64(sLow, tLow, 0)
	high, _ := bits.Sub64(sHigh, tHigh, borrow)
	return int(int64(high)>>63) | int((high|low|-(high|low))>>63)
}

func signedProduct(coef int64, factor uint64) (hi, lo uint64) {
	hi, lo = bits.Mul64(uint64(coef), factor)
	return hi - factor&uint64(coef>>63), lo
}

// Min returns the lesser of s and t.
func (s Small) Min(t Small) Small {
	if s == None || t != None && t.Cmp(s) < 0 {
		return t
	}
	return s
}

// Max returns the greater of s and t.
func (s Small) Max(t Small) Small {
	if s == None || t != None && t.Cmp(s) > 0 {
		return t
	}
	return s
}
