package decimal

import (
	"bytes"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
)

// Format says how numbers are printed. They never have an exponent, and zero has no sign.
type Format struct {
	Point  byte // '.' or ','
	Places int  // round to this many decimals, halves away from zero; or Shortest
}

// Shortest is the Places of a Format that prints a number exactly and without needless zeros.
const Shortest = -1

// Plain is the format of counts and of numbers that programs read back.
var Plain = Format{Point: '.', Places: Shortest}

// significant is how many digits Shortest keeps of a number that does not end.
const significant = 15

// Append appends s, which must not be None, to dst. It may overwrite more of the capacity than it uses.
func (s Small) Append(dst []byte, f Format) []byte {
	if s.Scale() == 0 && f.Places <= 0 {
		if n := uint64(s.coef()); n < 1e8 {
			return appendEight(dst, n)
		}
		return strconv.AppendInt(dst, s.coef(), 10)
	}
	if f.Places == Shortest && s.Scale() < 16 && s.magnitude() < 1e16 && cap(dst)-len(dst) >= sixteenRoom {
		return appendSixteen(dst, s, f.Point)
	}
	var room [20]byte
	return f.appendDigits(dst, s < 0, strconv.AppendUint(room[:0], s.magnitude(), 10), s.Scale(), true)
}

// Append appends x to dst.
func (c *Calc) Append(dst []byte, x *Number, f Format) []byte {
	return f.appendDigits(dst, x.Sign() < 0, c.digitsOf(&x.coef), x.scale, true)
}

// AppendQuotient appends x / n to dst, where n is a positive integer held without decimals.
func (c *Calc) AppendQuotient(dst []byte, x, n *Number, f Format) []byte {
	var scale int
	if f.Places == Shortest && !c.ends(&x.coef, &n.coef) { // so only the digits that are printed, and a few more, are needed
		scale = x.scale + max((n.coef.BitLen()-x.coef.BitLen())*302/1000+significant+3, 1) // 0.302 is log10(2)
	} else {
		scale = f.enoughDecimals(x, n)
	}
	exact := c.divide(x, n, scale)
	return f.appendDigits(dst, x.Sign() < 0, c.digitsOf(&c.b), scale, exact)
}

// ends reports whether x / n has a last decimal: whether x, with enough fives, is a multiple of the odd part of n.
func (c *Calc) ends(x, n *big.Int) bool {
	odd := c.d.Rsh(n, n.TrailingZeroBits())
	c.b.QuoRem(c.a.Mul(x, bigPow10(odd.BitLen()*431/1000+1)), odd, &c.c) // 0.431 is log5(2)
	return c.c.Sign() == 0
}

// AppendRoot appends the square root of x / n to dst, where x is not negative and n is a positive
// integer held without decimals.
func (c *Calc) AppendRoot(dst []byte, x, n *Number, f Format) []byte {
	scale := f.enoughDecimals(x, n)
	exact := c.divide(x, n, 2*scale)
	root := c.sqrt()
	exact = exact && c.a.Mul(root, root).Cmp(&c.b) == 0
	return f.appendDigits(dst, false, c.digitsOf(root), scale, exact)
}

// sqrt sets c.c to the square root of c.b, rounded down, and returns it. Newton's method from a float's
// estimate allocates nothing, unlike big.Int.Sqrt, and saves 40% of stdev over small groups.
func (c *Calc) sqrt() *big.Int {
	x, root, next := &c.b, &c.c, &c.a
	if x.Sign() == 0 {
		return root.SetUint64(0)
	}
	shift := uint(max(x.BitLen()-63, 0)+1) / 2
	above := uint64(math.Sqrt(float64(next.Rsh(x, 2*shift).Uint64()))) + 2
	root.Lsh(root.SetUint64(above), shift)
	for {
		next.QuoRem(x, root, &c.d)
		if next.Rsh(next.Add(next, root), 1).Cmp(root) >= 0 {
			return root
		}
		root.Set(next)
	}
}

// enoughDecimals returns where x / n may be cut off without changing how it is printed. A quotient
// that ends does so within one more decimal for each bit of n; one that does not has begun by then.
func (f Format) enoughDecimals(x, n *Number) int {
	if f.Places != Shortest {
		return max(x.scale, f.Places+1)
	}
	return x.scale + n.coef.BitLen() + significant
}

// divide sets c.b to the coefficient of x / n at the given scale, and reports whether nothing was cut off.
func (c *Calc) divide(x, n *Number, scale int) bool {
	c.b.QuoRem(c.a.Mul(&x.coef, bigPow10(scale-x.scale)), &n.coef, &c.c)
	return c.c.Sign() == 0
}

// digitsOf returns the digits of x, with no sign. The next call overwrites them.
func (c *Calc) digitsOf(x *big.Int) []byte {
	const groupDigits, group = 16, 1e16
	var room [8]uint64 // big.Int would allocate to print them, and take twice as long
	if len(x.Bits()) > len(room) || bits.UintSize != 64 {
		c.digits = bytes.TrimPrefix(x.Append(c.digits[:0], 10), []byte("-"))
		return c.digits
	}
	left := room[:len(x.Bits())]
	for i, word := range x.Bits() {
		left[i] = uint64(word)
	}
	at := (len(left) + len(left)/4 + 1) * groupDigits // a word has under 20
	c.digits = slices.Grow(c.digits[:0], at)[:at]
	for first := true; first || len(left) > 0; first = false {
		var rest uint64
		for i, word := range slices.Backward(left) {
			left[i], rest = bits.Div64(rest, word, group)
		}
		if last := len(left) - 1; last >= 0 && left[last] == 0 {
			left = left[:last]
		}
		at -= groupDigits
		putDigits(c.digits[at:], splitDigits(rest/1e8), splitDigits(rest%1e8), 0)
	}
	for at < len(c.digits)-1 && c.digits[at] == '0' {
		at++
	}
	return c.digits[at:]
}

// appendDigits appends digits / 10^scale. If the digits are not exact, they were cut off after the
// one that decides the rounding.
func (f Format) appendDigits(dst []byte, negative bool, digits []byte, scale int, exact bool) []byte {
	places := f.Places
	if places == Shortest && exact {
		return f.appendInFull(dst, negative, digits, scale)
	}
	if places == Shortest {
		places = max(0, significant-(len(digits)-scale))
	}
	// The number is built in place, with at least one digit before the point.
	start := len(dst)
	dst = appendZeros(dst, scale+1-len(digits))
	dst = appendZeros(append(dst, digits...), places-scale)
	if places < scale {
		dst = roundOff(dst, start, len(dst)-(scale-places))
	}
	for f.Places == Shortest && places > 0 && dst[len(dst)-1] == '0' {
		dst, places = dst[:len(dst)-1], places-1
	}
	negative = negative && len(bytes.TrimLeft(dst[start:], "0")) > 0
	if places > 0 {
		dst = slices.Insert(dst, len(dst)-places, f.Point)
	}
	if negative {
		dst = slices.Insert(dst, start, '-')
	}
	return dst
}

// appendInFull is appendDigits where nothing is rounded. The digits start with 0 only if that is all of them.
func (f Format) appendInFull(dst []byte, negative bool, digits []byte, scale int) []byte {
	if digits[0] == '0' {
		return append(dst, '0')
	}
	for ; scale > 0 && digits[len(digits)-1] == '0'; scale-- {
		digits = digits[:len(digits)-1]
	}
	if negative {
		dst = append(dst, '-')
	}
	whole := len(digits) - scale
	switch {
	case scale == 0:
		return append(dst, digits...)
	case whole > 0:
		return append(append(append(dst, digits[:whole]...), f.Point), digits[whole:]...)
	}
	return append(appendZeros(append(dst, '0', f.Point), -whole), digits...)
}

func appendZeros(dst []byte, n int) []byte {
	for ; n > 0; n-- {
		dst = append(dst, '0')
	}
	return dst
}

// roundOff cuts the digits dst[start:] at end, and rounds halves up.
func roundOff(dst []byte, start, end int) []byte {
	if dst[end] < '5' {
		return dst[:end]
	}
	for i := end - 1; i >= start; i-- {
		if dst[i] != '9' {
			dst[i]++
			return dst[:end]
		}
		dst[i] = '0'
	}
	return slices.Insert(dst[:end], start, '1')
}
