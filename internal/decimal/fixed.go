package decimal

// The quick way to logarithms and powers, for numbers whose parts fit a word.
//
// It works in integers that count units of 2^-76, by a table and a short series, and keeps a bound on its error. If all
// values within that bound round to the same 15 digits, those are the digits of the true result. If not, which happens
// about once in a thousand times, it declines, and real.go works the result out with 160 bits. BenchmarkReal times both.

import (
	"math/big"
	"math/bits"
	"sync"
)

// A fixed is a signed number of 128 bits, of which the last unitBits follow the point.
type fixed struct{ hi, lo uint64 }

const unitBits = 76

func (a fixed) add(b fixed) fixed {
	lo, carry := bits.Add64(a.lo, b.lo, 0)
	return fixed{a.hi + b.hi + carry, lo}
}

func (a fixed) sub(b fixed) fixed {
	lo, borrow := bits.Sub64(a.lo, b.lo, 0)
	return fixed{a.hi - b.hi - borrow, lo}
}

func (a fixed) negative() bool { return int64(a.hi) < 0 }

func (a fixed) negatedIf(negate bool) fixed {
	var flip uint64
	if negate {
		flip = 1<<64 - 1
	}
	return fixed{a.hi ^ flip, a.lo ^ flip}.sub(fixed{flip, flip})
}

// times returns a × n, which must fit.
func (a fixed) times(n uint64) fixed {
	hi, lo := bits.Mul64(a.lo, n)
	return fixed{a.hi*n + hi, lo}
}

// scaled returns a × n / d, rounded down, for an a that is not negative, if that is below 2^20.
func (a fixed) scaled(n, d uint64) (fixed, bool) {
	carry, lo := bits.Mul64(a.lo, n)
	top, mid := bits.Mul64(a.hi, n)
	mid, carry = bits.Add64(mid, carry, 0)
	if top += carry; top >= d {
		return fixed{}, false
	}
	hi, rest := bits.Div64(top, mid, d)
	lo, _ = bits.Div64(rest, lo, d)
	return fixed{hi, lo}, hi>>(20+unitBits-64) == 0
}

func mulHigh(a, b uint64) uint64 {
	hi, _ := bits.Mul64(a, b)
	return hi
}

// The series take a t below 2^-7, as a word that counts units of 2^-71.
const (
	stepBits   = 7
	seriesBits = 64 + stepBits
)

// fixedTables are each less than a unit from the truth.
type fixedTables struct {
	twos [64]fixed           // n ln 2
	tens [maxScale + 1]fixed // n ln 10
	// For a number from 1 to 2, by its first 8 bits after the point: a factor that brings it just above 1, in units
	// of 2^-13, and the logarithm of its inverse.
	steps [256]struct {
		factor uint64
		ln     fixed
	}
	powers [295]uint64 // e^(n/128) in units of 2^-60, up to 10
}

var tables = sync.OnceValue(func() *fixedTables {
	var c RatioCalc
	cut := func(n *big.Int) fixed {
		n = c.a.Rsh(n, fixedBits-unitBits)
		return fixed{c.b.Rsh(n, 64).Uint64(), c.c.And(n, c.d.SetUint64(1<<64-1)).Uint64()}
	}
	// ln(a / b) is 2 (u + u³/3 + u⁵/5 + ...) for u = (a - b) / (a + b). That is short where they are near.
	var term, part, factor big.Int
	addLn := func(sum *big.Int, a, b uint64) {
		term.Quo(term.Lsh(term.SetUint64(a-b), fixedBits+1), factor.SetUint64(a+b))
		for k := uint64(1); term.BitLen() > fixedBits-unitBits-32; k += 2 {
			part.QuoRem(&term, factor.SetUint64(k), &c.d)
			sum.Add(sum, &part)
			term.QuoRem(part.Mul(&term, factor.SetUint64((a-b)*(a-b))), factor.SetUint64((a+b)*(a+b)), &c.d)
		}
	}
	t := new(fixedTables)
	ln10, sum := new(big.Int).Mul(fixedLn2, big.NewInt(3)), new(big.Int)
	addLn(ln10, 5, 4)
	for n := range t.twos {
		t.twos[n] = cut(part.Mul(fixedLn2, factor.SetInt64(int64(n))))
	}
	for n := range t.tens {
		t.tens[n] = cut(part.Mul(ln10, factor.SetInt64(int64(n))))
	}
	last := uint64(1 << 13)
	for n := range t.steps {
		step := &t.steps[n]
		step.factor = (256<<13 + uint64(255+n)) / uint64(256+n)
		addLn(sum, last, step.factor)
		step.ln, last = cut(sum), step.factor
	}
	power, growth := new(big.Int).Set(fixedOne), new(big.Int).Set(c.fixedExp(c.d.Rsh(fixedOne, stepBits)))
	for n := range t.powers {
		t.powers[n] = c.a.Rsh(power, fixedBits-60).Uint64()
		power.Rsh(power.Mul(power, growth), fixedBits)
	}
	return t
})

// lnError bounds, in units, the error of a difference of two logarithms. Each has under 1 from either table, 1 from
// the last shift, and under 2 from the series.
const lnError = 10

// ln returns the logarithm of a positive n.
func (tab *fixedTables) ln(n uint64) fixed {
	zeros := bits.LeadingZeros64(n) & 63
	m := n << zeros
	step := &tab.steps[m>>55&255]
	// n is 2^k × (1 + rest) / factor, exactly, and rest is below 2^-7.9.
	hi, lo := bits.Mul64(m, step.factor)
	rest := fixed{hi - 1<<(unitBits-64), lo}
	t := rest.hi<<(64-unitBits+seriesBits) | rest.lo>>(unitBits-seriesBits)
	// ln(1 + t) is t - t² (1/2 - t/3 + t²/4 - ...).
	const one = 1 << 64
	u := t >> stepBits
	sum := one/8 - mulHigh(u, one/9)
	sum = one/7 - mulHigh(u, sum)
	sum = one/6 - mulHigh(u, sum)
	sum = one/5 - mulHigh(u, sum)
	sum = one/4 - mulHigh(u, sum)
	sum = one/3 - mulHigh(u, sum)
	sum = one/2 - mulHigh(u, sum)
	loss := mulHigh(mulHigh(t, t), sum) >> (2*seriesBits - 64 - unitBits)
	return tab.twos[63-zeros].add(step.ln).add(rest).sub(fixed{0, loss})
}

// rounded returns a rounded to a whole number, unless a value within slack of it rounds otherwise.
func (a fixed) rounded(slack fixed) (uint64, bool) {
	a.hi += 1 << (unitBits - 64 - 1)
	n := a.sub(slack).hi >> (unitBits - 64)
	return n, n == a.add(slack).hi>>(unitBits-64)
}

// significantOf returns a logarithm to 15 digits, if it is sure of them.
func significantOf(ln fixed) (Small, bool) {
	size := ln.negatedIf(ln.negative())
	length := bits.Len64(size.lo)
	if size.hi != 0 {
		length = 64 + bits.Len64(size.hi)
	}
	if size.hi == 0 && size.lo <= lnError { // that of any other fraction of two words is at least 2^-64
		return 0, true
	}
	// 1233/4096 is log10(2). This many places give 15 digits, or 16 of which the first is a 1.
	places := significant - 1 - (length-1-unitBits)*1233>>12
	if places >= len(pow10) {
		return None, false
	}
	places -= int((pow10[significant] - 1 - size.times(pow10[places]).hi>>(unitBits-64)) >> 63)
	digits, sure := size.times(pow10[places]).rounded(fixed{0, lnError}.times(pow10[places]))
	return pack(signed(digits, ln.negative()), places), sure
}

// exp returns e^x to 15 digits, if it is sure of them and they fit. x may be wrong by 2^12 units.
func (tab *fixedTables) exp(x fixed) (Small, bool) {
	// e^x is 10^tens × e^rest, where rest is from 0 to ln 10.
	const ln10 = 9432 // just above it, in the units of hi
	tens := int(int64(x.hi)/ln10) - 2
	if tens < -maxScale || tens > maxScale-4 {
		return None, false
	}
	rest := x.sub(tab.tens[max(tens, -tens)].negatedIf(tens < 0))
	for next := rest.sub(tab.tens[1]); !next.negative(); next = next.sub(tab.tens[1]) {
		rest, tens = next, tens+1
	}
	power := tab.powers[rest.hi>>(unitBits-64-stepBits)]
	t := rest.hi<<(64-unitBits+seriesBits) | rest.lo>>(unitBits-seriesBits)
	// e^t - 1 is t + t² (1/2 + t/6 + t²/24 + ...).
	const one = 1 << 64
	u := t >> stepBits
	sum := one/720 + mulHigh(u, one/5040+mulHigh(u, one/40320))
	sum = one/120 + mulHigh(u, sum)
	sum = one/24 + mulHigh(u, sum)
	sum = one/6 + mulHigh(u, sum)
	sum = one/2 + mulHigh(u, sum)
	gain := t>>1 + mulHigh(mulHigh(t, t), sum)>>(stepBits+1) // in units of 2^-70
	power += mulHigh(power, gain) >> (stepBits - 1)
	// The table, the last shift and x each cost at most about one unit of 2^-60.
	const powerError, shift = 4, unitBits - 60
	digits, sure := fixed{power >> (64 - shift), power << shift}.times(pow10[significant-1]).
		rounded(fixed{0, powerError << shift}.times(pow10[significant-1]))
	result, fits := Scaled(int64(digits), significant-1-tens)
	return result, sure && fits
}

// A fraction is a number whose parts fit a word.
type fraction struct {
	num, den uint64
	negative bool
}

func (s Small) fraction() (f fraction, fits bool) {
	return fraction{s.magnitude(), pow10[min(s.Scale(), len(pow10)-1)], s < 0}, s.Scale() < len(pow10)
}

func (z *Ratio) fraction() (f fraction, fits bool) {
	num, den, fits := z.words()
	return fraction{num, den, z.Sign() < 0}, fits
}

func (f fraction) positive() bool { return f.num > 0 && !f.negative }

// ends reports whether f has a last decimal.
func (f fraction) ends() bool {
	odd, _, _ := splitDivisor(f.den)
	return f.num%odd == 0
}

func (f fraction) ln() fixed {
	tab := tables()
	return tab.ln(f.num).sub(tab.ln(f.den))
}

// expOf returns e^(a × f). The error of a is multiplied too, so f may be at most 256.
func (f fraction) expOf(a fixed) (Small, bool) {
	product, fits := a.negatedIf(a.negative()).scaled(f.num, f.den)
	if !fits || f.num>>8 >= f.den {
		return None, false
	}
	return tables().exp(product.negatedIf(a.negative() != f.negative))
}

var fixedUnit = fixed{1 << (unitBits - 64), 0}

// over returns s / t, if t is not 0.
func (s Small) over(t Small) (f fraction, fits bool) {
	common := min(s.Scale(), t.Scale())
	up, down := t.Scale()-common, s.Scale()-common
	if up+down >= len(pow10) || !s.IsNumber() || !t.IsNumber() {
		return f, false
	}
	numHi, num := bits.Mul64(s.magnitude(), pow10[up])
	denHi, den := bits.Mul64(t.magnitude(), pow10[down])
	return fraction{num, den, (s < 0) != (t < 0)}, numHi|denHi == 0 && den != 0
}
