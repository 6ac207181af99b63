package decimal

import "math/bits"

// Over returns s / n, for a whole n, as Calc.AppendQuotient would print it with so many places. It takes one division
// of machine words, and gives None where that does not suffice, or n is 0.
func (s Small) Over(n Small, places int) Small {
	dividend, divisor := s.magnitude(), uint64(n.coef())
	shift := places - s.Scale()
	if places == Shortest {
		shift = significant - quotientDigits(dividend, divisor)
	}
	if shift < 0 && places == Shortest && divisor != 0 { // s has more digits than are printed, as a double may
		if mean, fits := s.Quo(n); fits {
			return mean
		}
		return s.endlessQuo(n)
	}
	if shift < 0 || shift >= len(pow10) || s.Scale()+shift > maxScale {
		return None
	}
	hi, lo := bits.Mul64(dividend, pow10[shift])
	if hi >= divisor {
		return None
	}
	coef, rest := bits.Div64(hi, lo, divisor)
	// A quotient that ends later is printed in full. Its divisor then has more than shift twos, or fives.
	if places == Shortest && rest != 0 && (bits.TrailingZeros64(divisor) > shift || divisor>>(2*shift+2) != 0) {
		if odd, _, _ := splitDivisor(divisor); rest%odd == 0 {
			return None
		}
	}
	if coef >= maxCoef {
		return None
	}
	return pack(signed(coef+(divisor-rest-rest-1)>>63, s < 0), s.Scale()+shift)
}

// Means is Over for sums and counts that lie stride apart. Neighbours are mostly of one magnitude, so it first tries the
// decimals of the last, which are right if the quotient then has just the significant digits.
func Means(means, sums, counts []Small, stride, places int) {
	const least = 1e14 // with that many
	shift := 0
	for i := range means {
		s, n := sums[i*stride], counts[i*stride]
		divisor := uint64(n.coef())
		hi, lo := bits.Mul64(s.magnitude(), pow10[shift&15])
		if places == Shortest && hi < divisor && s.Scale()+shift <= maxScale && divisor&(1<<(shift&15)-1) != 0 && divisor>>(2*shift&63) == 0 {
			if coef, rest := bits.Div64(hi, lo, divisor); coef-least < 9*least {
				means[i] = pack(signed(coef+(divisor-rest-rest-1)>>63, s < 0), s.Scale()+shift)
				continue
			}
		}
		means[i] = s.Over(n, places)
		shift = min(max(means[i].Scale()-s.Scale(), 0), 15)
	}
}

// quotientDigits returns how many digits n / d has before the point or, negated, how many zeros follow that.
func quotientDigits(n, d uint64) int {
	if n == 0 {
		return significant
	}
	gap := countDigits(n) - countDigits(d)
	_, below := bits.Sub64(n*pow10[max(-gap, 0)], d*pow10[max(gap, 0)], 0)
	return gap + 1 - int(below)
}

// ClearDecimals multiplies x and n by the power of ten that leaves n with no decimals, as AppendRoot wants it.
func (c *Calc) ClearDecimals(x, n *Number) {
	x.coef.Set(c.a.Mul(&x.coef, bigPow10(n.scale)))
	n.scale = 0
}
