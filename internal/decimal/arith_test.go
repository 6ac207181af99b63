package decimal

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

// edgyVector returns numbers of every size and scale, with some that are none.
func edgyVector(random *rand.Rand) (v *Vector, rows []uint8) {
	v = new(Vector)
	for r := range v {
		coef := random.Int64() >> (5 + random.IntN(58)) * (1 - 2*random.Int64N(2))
		v[r] = []Small{pack(coef, random.IntN(10)), pack(coef, random.IntN(maxScale+1)), None, Link(r)}[random.IntN(20)/8+random.IntN(9)/8]
		rows = append(rows, uint8(r))
	}
	return v, rows
}

// evenVector is a column that the short cuts may take: of one scale and size, but for one row at times.
func evenVector(random *rand.Rand) (*Vector, []uint8) {
	v, rows := edgyVector(random)
	scale, size, signs := []int{0, 2, 2, 2, 9, 16}[random.IntN(6)], 5+random.IntN(58), 1+random.Int64N(2)
	for r := random.IntN(2); r < len(v); r++ {
		v[r] = pack(random.Int64()>>size*(1-2*random.Int64N(signs)), scale)
	}
	v[0], v[9] = v[9], v[0]
	return v, rows[:32]
}

func TestVectorsAreExactOrLeaveTheRow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 6))
	done := 0
	for round := range 400 {
		draw := evenVector
		if round%4 == 0 {
			draw = edgyVector
		}
		a, rows := draw(random)
		b, _ := draw(random)
		var difference, product, other Vector
		var is [256]bool
		want := Outcome(1 + round%7)
		check := func(name string, left []uint8, right func(r uint8, x, y *big.Rat) bool) {
			for _, r := range rows {
				if len(left) > 0 && left[0] == r {
					left = left[1:]
					continue
				}
				if done++; !a[r].IsNumber() || !b[r].IsNumber() || !right(r, a[r].rat(), b[r].rat()) {
					t.Fatalf("the %s of %#x and %#x is wrong", name, a[r], b[r])
				}
			}
		}
		check("difference", AddVectors(&difference, a, b, -1, rows, nil),
			func(r uint8, x, y *big.Rat) bool { return x.Sub(x, y).Cmp(difference[r].rat()) == 0 })
		check("product", MulVectors(&product, a, b, rows, nil),
			func(r uint8, x, y *big.Rat) bool { return x.Mul(x, y).Cmp(product[r].rat()) == 0 })
		check("lesser", Extremes(&other, a, b, -1, rows, nil),
			func(r uint8, x, y *big.Rat) bool {
				return other[r] == a[r] && x.Cmp(y) <= 0 || other[r] == b[r] && x.Cmp(y) > 0
			})
		check("remainder", Rems(&other, a, b, rows, nil), func(r uint8, x, y *big.Rat) bool {
			times := new(big.Rat).Quo(x, y)
			return x.Sub(x, y.Mul(y, times.SetInt(new(big.Int).Quo(times.Num(), times.Denom())))).Cmp(other[r].rat()) == 0
		})
		check("order", CompareVectors(&is, a, b, want, rows, nil),
			func(r uint8, x, y *big.Rat) bool { return want.Has(x.Cmp(y)) == is[r] })
	}
	if done < 5000 {
		t.Errorf("only %d rows were done", done)
	}
}

func TestShortRootsAreThoseOfLongNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 8))
	var c RatioCalc
	var x, want Ratio
	var from, roots Vector
	rows := []uint8{0, 1, 2, 3, 4}
	for round := range 3000 {
		for _, r := range rows {
			coef := 1 + random.Int64N(maxCoef)>>(12*(round&1)+random.IntN(46))
			if random.IntN(4) == 0 {
				coef = int64(pow10[1+random.IntN(17-4*(round&1))]) - random.Int64N(2)
			}
			from[r] = pack(coef, random.IntN(maxScale+1))
		}
		if left := Roots(roots[:], from[:], rows, nil); left != nil {
			t.Fatalf("rows %v of %#x have no root", left, from[:len(rows)])
		}
		for _, r := range rows {
			alone, _ := from[r].Sqrt()
			if err := c.wideSqrt(&want, x.SetSmall(from[r])); err != nil || c.Cmp(x.SetSmall(roots[r]), &want) != 0 || alone != roots[r] {
				t.Fatalf("the root of %s is not %s", from[r].Append(nil, Plain), roots[r].Append(nil, Plain))
			}
		}
	}
	from = Vector{One, -One, None, pack(0, 3), Link(1)}
	if left := Roots(roots[:], from[:], rows, nil); !slices.Equal(left, []uint8{1, 2, 4}) || roots[3] != 0 {
		t.Errorf("rows %v were left, and the root of 0 is %#x", left, roots[3])
	}
}

func TestSumsOfUnevenColumnsAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 9))
	var a, b, sums Vector
	rows, done := []uint8{0, 1, 2, 3, 4, 5, 6, 7}, 0
	for range 3000 {
		size, scale, sign := 5+random.IntN(30), random.IntN(22), 1-2*random.Int64N(2)
		for _, r := range rows {
			a[r] = pack(int64(random.Uint64())>>size, scale+random.IntN(9))
			b[r] = pack(int64(random.Uint64())>>size, scale+random.IntN(9))
		}
		b[random.IntN(16)] = 0
		left := AddVectors(&sums, &a, &b, sign, rows, nil)
		for _, r := range rows {
			want := b[r].rat()
			if want.Add(a[r].rat(), want.Mul(want, big.NewRat(sign, 1))); slices.Contains(left, r) {
				continue
			}
			if done++; want.Cmp(sums[r].rat()) != 0 {
				t.Fatalf("%#x + %d × %#x is not %#x", a[r], sign, b[r], sums[r])
			}
		}
	}
	if done < 10000 {
		t.Errorf("only %d rows were done", done)
	}
}

// A float64 is good to a little over 15 digits, so it can vouch for all but a unit of the last.
func TestLogarithmsAndPowersAgreeWithFloats(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 7))
	var c RatioCalc
	var x, z Ratio
	for range 500 {
		n := 1 + random.Int64N(1<<19)
		s, _ := Whole(n).Quo(Whole(1024))
		for name, f := range map[string]struct {
			ours  func(z, x *Ratio) error
			float func(float64) float64
		}{"ln": {c.Ln, math.Log}, "exp": {c.Exp, math.Exp}, "sqrt": {c.Sqrt, math.Sqrt}} {
			err := f.ours(&z, x.SetSmall(s))
			got, _ := strconv.ParseFloat(string(c.Append(nil, &z, '.')), 64)
			if want := f.float(float64(n) / 1024); err != nil || math.Abs(got-want) > 6e-15*math.Abs(want) {
				t.Fatalf("%s(%d/1024) = %v, %v; want %v", name, n, got, err, want)
			}
		}
	}
}

func BenchmarkVectors(b *testing.B) {
	var prices, rates, out Vector
	var truths [256]bool
	var rows []uint8
	for r := range prices {
		prices[r], rates[r], rows = pack(int64(r)*7919, 2), pack(int64(r%11), r%3), append(rows, uint8(r))
	}
	for name, loop := range map[string]func(){
		"add":     func() { AddVectors(&out, &prices, &rates, 1, rows, nil) },
		"mul":     func() { MulVectors(&out, &prices, &rates, rows, nil) },
		"compare": func() { CompareVectors(&truths, &prices, &rates, Less, rows, nil) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				loop()
			}
		})
	}
}
