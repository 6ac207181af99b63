package decimal

import (
	"flag"
	"math/big"
	"math/rand/v2"
	"testing"
)

var realChecks = flag.Int("real.checks", 20_000, "how many numbers the quick functions are tried on")

// long returns a ratio with parts of more than a word, which the quick functions decline.
func long(z *Ratio) *Ratio {
	z.num.Lsh(&z.num, 70)
	z.den.Lsh(&z.den, 70)
	return z
}

func randomSmall(rng *rand.Rand) Small {
	coef := rng.Int64N(int64(pow10[1+rng.IntN(17)]))
	if scale := rng.IntN(18); rng.IntN(4) == 0 { // near a power of ten, or of two
		return pack(max([]int64{int64(pow10[scale]), 1 << (3 * scale)}[rng.IntN(2)]+coef%1000-500, 1), scale)
	}
	return pack(coef+1, rng.IntN(20))
}

// ofOne applies a function of vectors to one row.
func ofOne(f func(dst, a, b *Vector, rows, left []uint8) []uint8, s, t Small) (Small, bool) {
	var z Vector
	left := f(&z, &Vector{s}, &Vector{t}, []uint8{0}, nil)
	return z[0], len(left) == 0
}

func TestQuickFunctionsGiveTheDigitsOfTheLongOnes(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	var c RatioCalc
	var x, y, want, got Ratio
	answered := map[string]int{}
	check := func(name string, result Small, sure bool, err error) {
		if sure {
			answered[name]++
		}
		if sure && (err != nil || c.Cmp(got.SetSmall(result), &want) != 0) {
			t.Fatalf("%s of %s and %s is %s, want %s, %v", name, c.Append(nil, &x, '.'), c.Append(nil, &y, '.'), result.Append(nil, Plain), c.Append(nil, &want, '.'), err)
		}
	}
	for range *realChecks {
		s, u := randomSmall(rng), pack(rng.Int64N(8e9)-4e9, 8+rng.IntN(3))
		long(x.SetSmall(s))
		long(y.SetSmall(u))
		result, sure := ofOne(Lns, s, One)
		check("ln", result, sure, c.Ln(&want, &x))
		result, sure = s.Sqrt()
		check("sqrt", result, sure, c.Sqrt(&want, &x))
		result, sure = ofOne(Exps, u, One)
		check("exp", result, sure, c.Exp(&want, &y))
		result, sure = ofOne(Pows, s, u)
		check("pow", result, sure, c.Pow(&want, &x, &y))

		x.num.SetInt64(s.coef())
		x.den.SetInt64(3 * randomSmall(rng).coef())
		for name, f := range map[string]func(z, x *Ratio) error{"ln": c.Ln, "sqrt": c.Sqrt, "pow": func(z, x *Ratio) error { return c.Pow(z, x, y.SetSmall(u%(1<<31)&^scaleMask|8)) }} {
			var copied Ratio
			if _, ends := x.Small(); !ends && (f(&got, &x) != nil || f(&want, long(copied.Set(&x))) != nil || c.Cmp(&got, &want) != 0) {
				t.Fatalf("%s of %v/%v is %s, want %s", name, &x.num, &x.den, c.Append(nil, &got, '.'), c.Append(nil, &want, '.'))
			}
		}
	}
	for _, name := range []string{"ln", "exp", "pow"} {
		if answered[name] < *realChecks/2 {
			t.Errorf("%s answered only %d of %d", name, answered[name], *realChecks)
		}
	}
}

func TestTheErrorOfALogarithmIsWithinItsBound(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	var c RatioCalc
	var x, z Ratio
	for i := range *realChecks {
		n := rng.Uint64() >> rng.IntN(60)
		if i < 256 { // the far end of a step, where the series is worst
			n = uint64(257+i)<<55 - 1
		}
		x.num.SetUint64(max(n, 1))
		x.den.SetInt64(1)
		c.ln(&z, &x)
		quick := tables().ln(max(n, 1))
		gap := new(big.Int).Lsh(new(big.Int).SetUint64(quick.hi), 64)
		gap.Add(gap, new(big.Int).SetUint64(quick.lo)).Sub(gap, z.num.Quo(z.num.Lsh(&z.num, unitBits), &z.den))
		if gap.CmpAbs(big.NewInt(lnError/2-1)) > 0 {
			t.Fatalf("ln %d is off by %v units", n, gap)
		}
	}
}

func BenchmarkReal(b *testing.B) {
	var x, y, z Vector
	var rows, room [len(x)]uint8
	for r := range rows {
		rows[r], x[r], y[r] = uint8(r), pack(int64(r+1)*7919*7919&0xffffff, 7), pack(3, 1)
	}
	for name, f := range map[string]func(dst, a, b *Vector, rows, left []uint8) []uint8{"ln": Lns, "exp": Exps, "pow": Pows} {
		b.Run(name+" of 256", func(b *testing.B) {
			for b.Loop() {
				f(&z, &x, &y, rows[:], room[:0])
			}
		})
	}
	b.Run("long ln", func(b *testing.B) {
		var c RatioCalc
		var x, z Ratio
		for long(x.SetSmall(pack(13183731, 6))); b.Loop(); {
			_ = c.Ln(&z, &x)
		}
	})
}

func TestQuickQuotientsAreThoseOfRatios(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	var c RatioCalc
	var x, y, exact, want Ratio
	answered := 0
	for range *realChecks {
		s, u := randomSmall(rng), randomSmall(rng)
		if rng.IntN(3) == 0 { // a divisor that is mostly twos, or fives
			n := rng.IntN(20)
			u = pack(int64([]uint64{1 << (2 * n), pow10[n] >> n}[rng.IntN(2)])*(rng.Int64N(9)-4), rng.IntN(4))
		}
		places, mode := rng.IntN(12)-3, Rounding(rng.IntN(4))
		printed, isPrinted := ofOne(PrintedQuos, s, u)
		rounded, isRounded := ofOne(func(dst, a, b *Vector, rows, left []uint8) []uint8 {
			return RoundedQuos(dst, a, b, places, mode, rows, left)
		}, s, u)
		if c.Quo(&exact, x.SetSmall(s), y.SetSmall(u)) != nil {
			if isPrinted || isRounded {
				t.Fatalf("%v / 0 has a result", s)
			}
			continue
		}
		if text := c.Append(nil, &exact, '.'); isPrinted && string(printed.Append(nil, Plain)) != string(text) {
			t.Fatalf("%s / %s is %s, want %s", s.Append(nil, Plain), u.Append(nil, Plain), printed.Append(nil, Plain), text)
		}
		if isRounded && (c.Round(&want, &exact, places, mode) != nil || c.Cmp(x.SetSmall(rounded), &want) != 0) {
			t.Fatalf("%s / %s to %d places is %s", s.Append(nil, Plain), u.Append(nil, Plain), places, rounded.Append(nil, Plain))
		}
		if isPrinted && isRounded {
			answered++
		}
	}
	if answered < *realChecks/5 {
		t.Errorf("only %d of %d were answered", answered, *realChecks)
	}
}

func TestTheTablesAgreeWithTheLongLogarithm(t *testing.T) {
	var c RatioCalc
	var x, z Ratio
	check := func(got fixed, num *big.Int, den uint64) {
		x.num.Set(num)
		x.den.SetUint64(den)
		c.ln(&z, &x)
		want := new(big.Int).Lsh(&z.num, unitBits)
		want.Quo(want, &z.den)
		if gap := want.Sub(want, new(big.Int).SetBits([]big.Word{big.Word(got.lo), big.Word(got.hi)})); gap.Sign() != 0 {
			t.Errorf("the logarithm of %v / %d is off by %v", num, den, gap)
		}
	}
	tab := tables()
	for n, ln := range tab.twos {
		check(ln, new(big.Int).Lsh(bigOne, uint(n)), 1)
	}
	for n, ln := range tab.tens {
		check(ln, bigPow10(n), 1)
	}
	for _, step := range tab.steps {
		check(step.ln, big.NewInt(1<<13), step.factor)
	}
}
