package decimal

import (
	"errors"
	"math/big"
	"math/bits"
	"sync"
)

// Ratio is an exact fraction: what an expression carries on with when a result is too long for a Small, or
// does not end. Like a Number it is changed in place and reuses its memory. It must be set before it is read.
//
// Unlike big.Rat it is brought to its lowest terms only when it grows long, since that allocates.
// No operation's z may be one of its operands, unless it has only one.
type Ratio struct {
	num, den big.Int // den is positive
}

// The ways in which arithmetic fails, beside ErrTooLong.
var (
	ErrDivision = errors.New("division by zero")
	ErrDomain   = errors.New("no such number")
)

var (
	bigOne     = big.NewInt(1)
	digitLimit = sync.OnceValue(func() *big.Int { return bigPow10(MaxDigits) })
)

// Set makes z equal to x, and returns z.
func (z *Ratio) Set(x *Ratio) *Ratio {
	z.num.Set(&x.num)
	z.den.Set(&x.den)
	return z
}

// SetSmall makes z equal to s, which must be a number, and returns z.
func (z *Ratio) SetSmall(s Small) *Ratio {
	z.num.SetInt64(s.coef())
	if s.Scale() < len(pow10) {
		z.den.SetUint64(pow10[s.Scale()])
	} else {
		z.den.Set(bigPow10(s.Scale()))
	}
	return z
}

// Sign returns -1, 0 or 1.
func (z *Ratio) Sign() int { return z.num.Sign() }

// Size returns about how many bytes of memory z needs.
func (z *Ratio) Size() int { return 128 + 8*(len(z.num.Bits())+len(z.den.Bits())) }

// words returns the magnitudes of z's two parts, if each fits an int64.
func (z *Ratio) words() (num, den uint64, fit bool) {
	n, d := z.num.Bits(), z.den.Bits()
	if len(n) > 1 || len(d) != 1 {
		return 0, 0, false
	}
	if len(n) == 1 {
		num = uint64(n[0])
	}
	return num, uint64(d[0]), (num|uint64(d[0]))>>63 == 0
}

// Small returns z's value, if it is cheap to see that it ends and fits.
func (z *Ratio) Small() (Small, bool) {
	num, den, fit := z.words()
	if !fit {
		return None, false
	}
	return exactQuotient(num, den, 0, z.Sign() < 0)
}

// RatioCalc is Calc for Ratios. The zero value is ready, for one goroutine at a time.
type RatioCalc struct {
	calc       Calc
	x, y       Number
	a, b, c, d big.Int
	text       []byte
}

// SetLiteral makes z equal to l.
func (c *RatioCalc) SetLiteral(z *Ratio, l *Literal) {
	c.calc.SetLiteral(&c.x, l)
	z.num.Set(&c.x.coef)
	z.den.Set(bigPow10(c.x.scale))
}

func (c *RatioCalc) reduce(z *Ratio) {
	c.a.GCD(nil, nil, &z.num, &z.den)
	z.num.Quo(&z.num, &c.a)
	z.den.Quo(&z.den, &c.a)
}

// bound fails if z, in its lowest terms, has a part of more than MaxDigits.
func (c *RatioCalc) bound(z *Ratio) error {
	const long = 512 / bits.UintSize // words
	if len(z.num.Bits()) <= long && len(z.den.Bits()) <= long {
		return nil
	}
	c.reduce(z)
	if z.num.CmpAbs(digitLimit()) >= 0 || z.den.Cmp(digitLimit()) > 0 {
		return ErrTooLong
	}
	return nil
}

// align returns the numerators of x and y over one denominator, which it stores in den.
func (c *RatioCalc) align(den *big.Int, x, y *Ratio) (a, b *big.Int) {
	if x.den.Cmp(&y.den) == 0 {
		den.Set(&x.den)
		return &x.num, &y.num
	}
	if m, ends := x.scale(); ends { // as for all sums and products of decimals, whose denominators need not be multiplied
		if n, ends := y.scale(); ends && m < n {
			den.Set(&y.den)
			return c.a.Mul(&x.num, bigPow10(n-m)), &y.num
		} else if ends {
			den.Set(&x.den)
			return &x.num, c.b.Mul(&y.num, bigPow10(m-n))
		}
	}
	den.Mul(&x.den, &y.den)
	return c.a.Mul(&x.num, &y.den), c.b.Mul(&y.num, &x.den)
}

// Cmp returns -1, 0 or 1 as x is below, equal to or above y.
func (c *RatioCalc) Cmp(x, y *Ratio) int {
	a, b := c.align(&c.c, x, y)
	return a.Cmp(b)
}

// Add sets z to x + y.
func (c *RatioCalc) Add(z, x, y *Ratio) error {
	z.num.Add(c.align(&z.den, x, y))
	return c.bound(z)
}

// Sub sets z to x - y.
func (c *RatioCalc) Sub(z, x, y *Ratio) error {
	z.num.Sub(c.align(&z.den, x, y))
	return c.bound(z)
}

// multiply is z.Mul(x, y), but quicker for a product of one word.
func multiply(z, x, y *big.Int) {
	if a, b, own := x.Bits(), y.Bits(), z.Bits(); len(a) == 1 && len(b) == 1 && cap(own) > 0 && x.Sign() == y.Sign() {
		if hi, lo := bits.Mul(uint(a[0]), uint(b[0])); hi == 0 {
			z.SetBits(append(own[:0], big.Word(lo)))
			return
		}
	}
	z.Mul(x, y)
}

// Mul sets z to x × y.
func (c *RatioCalc) Mul(z, x, y *Ratio) error {
	multiply(&z.num, &x.num, &y.num)
	multiply(&z.den, &x.den, &y.den)
	return c.bound(z)
}

// Quo sets z to x / y.
func (c *RatioCalc) Quo(z, x, y *Ratio) error {
	if y.Sign() == 0 {
		return ErrDivision
	}
	multiply(&z.num, &x.num, &y.den)
	multiply(&z.den, &x.den, &y.num)
	z.moveSign()
	return c.bound(z)
}

func (z *Ratio) moveSign() {
	if z.den.Sign() < 0 {
		z.num.Neg(&z.num)
		z.den.Neg(&z.den)
	}
}

// Rem sets z to the remainder of x / y, which has the sign of x.
func (c *RatioCalc) Rem(z, x, y *Ratio) error {
	if y.Sign() == 0 {
		return ErrDivision
	}
	a, b := c.align(&z.den, x, y)
	c.c.QuoRem(a, b, &z.num)
	return c.bound(z)
}

// Pow sets z to x to the power y: exactly if y is whole, and else to 15 digits. It refuses a result
// that is too long before computing it.
func (c *RatioCalc) Pow(z, x, y *Ratio) error {
	if x.Sign() == 0 && y.Sign() < 0 {
		return ErrDivision
	}
	power, rest := c.c.QuoRem(&y.num, &y.den, &c.d)
	if rest.Sign() != 0 {
		return c.fractionalPow(z, x, y)
	}
	c.reduce(z.Set(x))
	if power.Sign() < 0 {
		z.num, z.den = z.den, z.num
		z.moveSign()
	}
	power.Abs(power)
	// A part of n bits gains at least n-1 with each factor. Only 0, 1 and -1 gain none.
	if gain := int64(max(z.num.BitLen(), z.den.BitLen()) - 1); gain > 0 {
		if power.BitLen() > 16 || gain*power.Int64() > int64(digitLimit().BitLen()) {
			return ErrTooLong
		}
	} else if power.Sign() > 0 {
		power.SetUint64(2 - uint64(power.Bit(0)))
	}
	z.num.Exp(&z.num, power, nil)
	z.den.Exp(&z.den, power, nil)
	return c.bound(z)
}

// Round sets z to x with at most the given number of decimals, from -MaxDigits to MaxDigits.
func (c *RatioCalc) Round(z, x *Ratio, places int, mode Rounding) error {
	up, down := bigPow10(max(places, 0)), bigPow10(max(-places, 0))
	negative := x.Sign() < 0
	if num, den, fit := x.words(); fit && places >= 0 && x.num.BitLen()+up.BitLen() < 63 {
		kept, rest := quoRem(num*up.Uint64(), den)
		if rest != 0 && mode.away(negative, rest >= den-rest) {
			kept++
		}
		z.num.SetInt64(signed(kept, negative))
		z.den.Set(up)
		return nil
	}
	divisor := c.b.Mul(&x.den, down)
	kept, rest := c.c.QuoRem(c.a.Abs(c.a.Mul(&x.num, up)), divisor, &c.d)
	if rest.Sign() != 0 && mode.away(negative, rest.Lsh(rest, 1).Cmp(divisor) >= 0) {
		kept.Add(kept, bigOne)
	}
	z.num.Mul(kept, down)
	z.den.Set(up)
	if negative {
		z.num.Neg(&z.num)
	}
	return c.bound(z)
}

// Append appends x as a mean is printed: in full if it ends, and else to 15 significant digits.
func (c *RatioCalc) Append(dst []byte, x *Ratio, point byte) []byte {
	format := Format{Point: point, Places: Shortest}
	c.setParts(x)
	if scale, ok := x.scale(); ok {
		c.x.scale = scale
		return c.calc.Append(dst, &c.x, format)
	}
	return c.calc.AppendQuotient(dst, &c.x, &c.y, format)
}

// scale returns n if z's denominator is 10^n, as it is for sums and products of decimals.
func (z *Ratio) scale() (n int, ok bool) {
	n = int(z.den.TrailingZeroBits())
	return n, n < commonPowerCount && z.den.Cmp(bigPow10(n)) == 0
}

func (c *RatioCalc) setParts(x *Ratio) {
	c.x.SetScaled(0, 0).coef.Set(&x.num)
	c.y.SetScaled(0, 0).coef.Set(&x.den)
}

// Printed returns the value that x has when it is printed and read again. It returns None if it has
// stored that value in z instead.
func (c *RatioCalc) Printed(z, x *Ratio) (Small, error) {
	if num, den, fit := x.words(); fit {
		if s := endlessQuotient(num, den, 0, x.Sign() < 0); s != None {
			return s, nil
		}
	}
	if _, ends := x.scale(); ends {
		z.Set(x)
		return None, nil
	}
	c.text = c.Append(c.text[:0], x, '.')
	literal, err := Parse(c.text, '.', MaxDigits)
	if s, fits := literal.Small(); fits || err != nil {
		return s, err
	}
	c.SetLiteral(z, &literal)
	return None, nil
}
