package decimal

// ScaleAll is Scaled for a column, with a scale that is not negative. It reports whether all fit, and may refuse
// some that barely do. The two slices may be the same memory.
func ScaleAll(dst []Small, coefs []int64, scale int) bool {
	const half = (maxCoef + 1) / 2
	dst = dst[:len(coefs)]
	i, seen := scaleVectors(dst, coefs, scale, half)
	for ; i < len(coefs); i++ {
		seen |= coefs[i] + half
		dst[i] = pack(coefs[i], scale)
	}
	return uint64(seen) < 2*half && scale <= maxScale
}

// Short is Scaled for at most 17 digits, and a scale from 0 to 30.
func Short(coef int64, scale int) Small { return pack(coef, scale) }

// Unscaled returns the digits of s, without its point.
func (s Small) Unscaled() int64 { return s.coef() }

// Digits returns s times ten to the power of scale, if s is a number with no more decimals than that, and the result has
// at most 18 digits.
func (s Small) Digits(scale int) (n int64, ok bool) {
	if s.Scale() == scale {
		return s.coef(), s.IsNumber()
	}
	if !s.IsNumber() || s.Scale() > scale {
		return 0, false
	}
	s, ok = s.Rescale(scale)
	return s.coef(), ok
}
