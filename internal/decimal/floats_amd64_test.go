package decimal

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/millrace/millrace/internal/scan"
)

func TestFloatsGiveTheDigitsOfIntegers(t *testing.T) {
	if !scan.HasAVX2 {
		t.Skip("the processor lacks the instructions")
	}
	rng := rand.New(rand.NewPCG(9, 10))
	var c RatioCalc
	var x, y, quotient, want, got Ratio
	var room [len(Vector{})]uint8
	var answered, asked [power + 1]int
	for round := range *realChecks / 40 {
		op := operation{kind: operationKind(round % 4), places: rng.IntN(6), mode: Rounding(rng.IntN(4))}
		a, rows := edgyVector(rng)
		b, _ := edgyVector(rng)
		for r := 16; r < len(a); r++ {
			a[r], b[r] = randomSmall(rng), []Small{One, 2 * One, pack(rng.Int64N(8e3)-4e3, 1+rng.IntN(4)), randomSmall(rng)}[rng.IntN(4)]
		}
		rows = rows[rng.IntN(2):]
		var z Vector
		left := op.inFloats(&z, a, b, rows, &room)
		answered[op.kind], asked[op.kind] = answered[op.kind]+len(rows)-len(left), asked[op.kind]+len(rows)
		for _, r := range rows {
			if slices.Contains(left, r) {
				continue
			}
			if op.kind != rounding {
				if same, sure := op.inIntegers(a[r], b[r]); sure && same == z[r] {
					continue
				}
			}
			err := c.Quo(&quotient, x.SetSmall(a[r]), y.SetSmall(b[r]))
			switch {
			case op.kind == power:
				err = c.Pow(&want, long(&x), &y)
			case err != nil:
			case op.kind == rounding:
				err = c.Round(&want, &quotient, op.places, op.mode)
			case op.kind == logarithm:
				err = c.Ln(&want, long(&quotient))
			default:
				err = c.Exp(&want, long(&quotient))
			}
			if err != nil || !a[r].IsNumber() || !b[r].IsNumber() || c.Cmp(got.SetSmall(z[r]), &want) != 0 {
				t.Fatalf("%+v of %#x and %#x is %s, want %s, %v", op, a[r], b[r], z[r].Append(nil, Plain), c.Append(nil, &want, '.'), err)
			}
		}
	}
	for kind := range asked {
		if answered[kind] < asked[kind]/5 {
			t.Errorf("operation %d answered only %d of %d", kind, answered[kind], asked[kind])
		}
	}
}

func TestTheErrorOfALogarithmInFloatsIsWithinItsBound(t *testing.T) {
	if !scan.HasAVX2 {
		t.Skip("the processor lacks the instructions")
	}
	rng := rand.New(rand.NewPCG(11, 12))
	asFixed := func(x float64) fixed {
		size := max(x, -x) * (1 << (unitBits - 64))
		return fixed{uint64(size), uint64((size - float64(uint64(size))) * (1 << 64))}.negatedIf(x < 0)
	}
	for range *realChecks / 20 {
		var f floats
		for r := range f.num {
			f.num[r], f.den[r] = float64(1+rng.Int64N(1<<51)>>rng.IntN(50)), float64(1+rng.Int64N(1<<51)>>rng.IntN(52))
		}
		lnAVX2(&f, tablesOfFloats(), len(f.num))
		for r := range f.num {
			gap := asFixed(f.high[r]).add(asFixed(f.low[r])).sub(fraction{num: uint64(f.num[r]), den: uint64(f.den[r])}.ln())
			if gap = gap.negatedIf(gap.negative()); gap.hi != 0 || gap.lo > 1<<(unitBits-67) {
				t.Fatalf("ln(%.0f / %.0f) is off by %v units", f.num[r], f.den[r], gap)
			}
		}
	}
}
