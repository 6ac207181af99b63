package decimal

// Roots, logarithms and powers of e, to 15 significant digits. A float64 would often get the last of those
// wrong, and differently from one processor to the next, so they are worked out in fixed point: as integers
// that count units of 2^-fixedBits. Most numbers take the short cut of fixed.go, which gives the same digits.

import (
	"math"
	"math/big"
)

const fixedBits = 160

var (
	fixedOne = new(big.Int).Lsh(bigOne, fixedBits)
	// fixedLn2 is ln 2.
	fixedLn2, _ = new(big.Int).SetString("b17217f7d1cf79abc9e3b39803f2f6af40f34326", 16)
)

// floatPow10 holds the floats that are nearest to the powers of ten.
var floatPow10 = [32]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14,
	1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22, 1e23, 1e24, 1e25, 1e26, 1e27, 1e28, 1e29, 1e30, 1e31,
}

// Sqrt sets z to the square root of x, as a standard deviation is printed.
func (c *RatioCalc) Sqrt(z, x *Ratio) error {
	if x.Sign() < 0 {
		return ErrDomain
	}
	if s, fits := x.Small(); fits && s.coef() > 0 {
		root, _ := s.Sqrt()
		z.SetSmall(root)
		return nil
	}
	if f, fits := x.fraction(); fits && f.positive() && !f.ends() && z.take(fraction{num: 1, den: 2}.expOf(f.ln())) {
		return nil
	}
	return c.wideSqrt(z, x)
}

// take sets z to what a short cut has found, if it has.
func (z *Ratio) take(s Small, found bool) bool {
	if found {
		z.SetSmall(s)
	}
	return found
}

// Sqrt returns the square root of s to 15 digits, unless s is negative.
func (s Small) Sqrt() (Small, bool) {
	var root [1]Small
	var left [1]uint8
	found := len(Roots(root[:], []Small{s}, []uint8{0}, left[:0])) == 0
	return root[0], found
}

// wrappedPow10 holds the low 64 bits of the powers of ten.
var wrappedPow10 = func() (powers [len(floatPow10)]uint64) {
	for i, power := 0, uint64(1); i < len(powers); i, power = i+1, 10*power {
		powers[i] = power
	}
	return powers
}()

// Roots sets dst[r] to the square root of from[r] for each r of rows, and appends those that have none to left.
//
// A float is less than 0.4 off, so the nearest whole number is its whole part or the next. The square of that part
// settles which, and is so near to the number that their low 64 bits give the difference.
func Roots(dst, from []Small, rows, left []uint8) []uint8 {
	dst = dst[:len(from)]
	for _, r := range rows[rootsLeading(dst, from, rows):] {
		s := from[r]
		if s < One || s.Scale() > maxScale {
			if dst[r] = 0; s.coef() != 0 || !s.IsNumber() {
				left = append(left, r)
			}
			continue
		}
		n, x := uint64(s.coef()), float64(s.coef())
		digits := (math.Float64bits(x)>>52 - 1022) * 1233 >> 12 // see countDigits
		digits += (wrappedPow10[digits%32] - 1 - n) >> 63
		// With so many zeros the number has 29 or 30 digits and an even scale, so its root has 15.
		scale := (2*significant - digits + uint64(s.Scale())) &^ 1
		zeros := (scale - uint64(s.Scale())) % 32
		root := uint64(int64(math.Sqrt(x * floatPow10[zeros])))
		root += (root*root + root - n*wrappedPow10[zeros]) >> 63
		dst[r] = Small(root<<scaleBits | scale>>1)
	}
	return left
}

func (c *RatioCalc) wideSqrt(z, x *Ratio) error {
	c.setParts(x)
	c.text = c.calc.AppendRoot(c.text[:0], &c.x, &c.y, Plain)
	literal, err := Parse(c.text, '.', MaxDigits)
	c.SetLiteral(z, &literal)
	return err
}

// Ln sets z to the natural logarithm of x.
func (c *RatioCalc) Ln(z, x *Ratio) error {
	if x.Sign() <= 0 {
		return ErrDomain
	}
	if f, fits := x.fraction(); fits && z.take(significantOf(f.ln())) {
		return nil
	}
	c.ln(z, x)
	return c.keepSignificant(z)
}

// Exp sets z to e to the power x.
func (c *RatioCalc) Exp(z, x *Ratio) error {
	if f, fits := x.fraction(); fits && z.take(f.expOf(fixedUnit)) {
		return nil
	}
	const beyond = 12 // bits: e^4096 and its inverse have more than MaxDigits
	power := &c.c
	power.QuoRem(c.a.Lsh(&x.num, fixedBits), &x.den, &c.b)
	if power.BitLen() > fixedBits+beyond {
		return ErrTooLong
	}
	// e^x is 2^twos × e^rest, where rest is below ln 2.
	c.a.QuoRem(power, fixedLn2, &c.d)
	twos := int(c.a.Int64())
	z.num.Lsh(c.fixedExp(&c.d), uint(max(twos, 0)))
	z.den.Lsh(fixedOne, uint(max(-twos, 0)))
	return c.keepSignificant(z)
}

func (c *RatioCalc) fractionalPow(z, x, y *Ratio) error {
	switch x.Sign() {
	case -1:
		return ErrDomain
	case 0:
		z.Set(x)
		return nil
	}
	base, baseFits := x.fraction()
	if power, fits := y.fraction(); baseFits && fits && z.take(power.expOf(base.ln())) {
		return nil
	}
	c.ln(z, x)
	z.num.Set(c.a.Mul(&z.num, &y.num))
	z.den.Set(c.a.Mul(&z.den, &y.den))
	return c.Exp(z, z)
}

// fixedExp returns e^x in c.a, for an x near 0 that is in none of c.a, c.b and c.c. It sums the series
// for a 256th of x, where 14 terms are enough, and squares that 8 times.
func (c *RatioCalc) fixedExp(x *big.Int) *big.Int {
	const halvings, terms = 8, 14
	sum, product := c.a.Set(fixedOne), &c.b
	for k := int64(terms); k > 0; k-- {
		product.Rsh(product.Mul(sum, x), fixedBits+halvings)
		sum.QuoRem(product, c.c.SetInt64(k), &c.calc.d)
		sum.Add(sum, fixedOne)
	}
	for range halvings {
		sum.Rsh(product.Mul(sum, sum), fixedBits)
	}
	return sum
}

// ln sets z, which is not x, to the logarithm of a positive x, good to some 25 digits.
func (c *RatioCalc) ln(z, x *Ratio) {
	// So near to 1, the logarithm is the distance d less d²/2, and fixed point would lose its digits.
	if d := c.a.Sub(&x.num, &x.den); d.BitLen() < x.den.BitLen()-48 {
		z.num.Mul(d, c.b.Sub(c.b.Lsh(&x.den, 1), d))
		z.den.Lsh(z.den.Mul(&x.den, &x.den), 1)
		return
	}
	// x is 2^twos × m, with m near 1. A float guesses ln m, and m / e^guess is 1 + t for a tiny t.
	twos := x.num.BitLen() - x.den.BitLen()
	m := &z.den
	m.QuoRem(c.a.Lsh(&x.num, uint(fixedBits+max(-twos, 0))), c.b.Lsh(&x.den, uint(max(twos, 0))), &c.c)
	const guessBits = 60
	guess := math.Log(float64(c.a.Rsh(m, fixedBits-guessBits).Int64()) / (1 << guessBits))
	negated := c.d.Lsh(c.d.SetInt64(int64(-guess*(1<<guessBits))), fixedBits-guessBits)
	t := c.b.Mul(c.fixedExp(negated), m)
	t.Sub(t.Rsh(t, fixedBits), fixedOne)
	z.num.Sub(t, c.a.Rsh(c.a.Mul(t, t), fixedBits+1))
	z.num.Sub(&z.num, negated)
	z.num.Add(&z.num, c.a.Mul(c.b.SetInt64(int64(twos)), fixedLn2))
	z.den.Set(fixedOne)
}

// keepSignificant rounds z to 15 significant digits.
func (c *RatioCalc) keepSignificant(z *Ratio) error {
	if z.Sign() == 0 {
		z.den.Set(bigOne)
		return nil
	}
	// The estimate of the digits before the point is never too low, and at most two too high.
	places := significant - int(math.Ceil(float64(z.num.BitLen()-z.den.BitLen()+1)*(math.Ln2/math.Ln10)))
	for ; ; places++ {
		c.a.Abs(c.a.Mul(&z.num, bigPow10(max(places, 0))))
		c.c.QuoRem(&c.a, c.b.Mul(&z.den, bigPow10(max(-places, 0))), &c.d)
		if c.c.Uint64() >= pow10[significant-1] {
			return c.Round(z, z, places, Nearest)
		}
	}
}
