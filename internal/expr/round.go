package expr

import (
	"sync"

	"github.com/millrace/millrace/internal/decimal"
)

// Rounding, and the quotients that are rounded as soon as they are made.

// round returns v rounded to so many decimals.
func (s *stage) round(label string, v, decimals *value, mode decimal.Rounding) *value {
	number, places := v.number(), s.whole(decimals)
	general := s.numbers(func(out *numbers, rows []uint8) {
		xs, ns := number.eval(rows), places.eval(rows)
		for _, r := range rows {
			x := xs.Vector[r]
			n, present := ns.Vector[r].Int()
			out.Vector[r] = decimal.None
			switch {
			case x == decimal.None || !present:
			case max(n, -n) > decimal.MaxDigits:
				s.failNumber(r, decimals, ns.Vector[r], errDecimals)
			default:
				rounded, err := s.roundNumber(r, x, int(n), mode)
				if err != nil {
					s.fail(r, Fault{cause: err, label: label})
				}
				out.Vector[r] = rounded
			}
		}
	}, number, places)
	if n, whole := places.out.Vector[0].Int(); places.constant && whole && max(n, -n) <= 18 {
		quotient := *v
		if v.divisor == nil {
			quotient.dividend, quotient.divisor = number, s.constantNumber(decimal.One)
		}
		general = s.roundedAtOnce(&quotient, func(dst, a, b *decimal.Vector, rows, left []uint8) []uint8 {
			return decimal.RoundedQuos(dst, a, b, int(n), mode, rows, left)
		}, general)
	}
	return s.numberValue(label, general)
}

func (s *stage) roundNumber(r uint8, x decimal.Small, places int, mode decimal.Rounding) (decimal.Small, error) {
	if x.IsNumber() {
		if rounded, fits := x.Round(places, mode); fits {
			return rounded, nil
		}
	}
	z := s.spare()
	if err := s.calc.Round(z, s.ratio(x, 0), places, mode); err != nil {
		return decimal.None, err
	}
	return s.keep(r, z), nil
}

// divide returns a / b. A quotient seldom fits a Small, but is mostly rounded at once, so it keeps its operands.
func (s *stage) divide(label string, a, b *value) *value {
	v := s.arithmetic(label, operators["/"], a, b)
	if a.divisor != nil {
		return s.asQuotient(v, a.dividend, s.shortProduct(a.divisor, b.number()))
	}
	return s.asQuotient(v, a.number(), b.number())
}

// multiply returns a × b, which is a quotient if one of them is.
func (s *stage) multiply(label string, a, b *value) *value {
	v := s.arithmetic(label, operators["*"], a, b)
	if a.divisor == nil {
		a, b = b, a
	}
	if a.divisor == nil {
		return v
	}
	return s.asQuotient(v, s.shortProduct(a.dividend, b.number()), a.divisor)
}

func (s *stage) asQuotient(v *value, dividend, divisor *node[*numbers]) *value {
	v.dividend, v.divisor = dividend, divisor
	v.shown = sync.OnceValue(func() *node[*texts] { return s.print(s.printedNumber(v)) })
	v.text = v.shown
	return v
}

// shortProduct returns the products that are a Small, and None for the others.
func (s *stage) shortProduct(a, b *node[*numbers]) *node[*numbers] {
	var room [windowSize]uint8
	return s.numbers(func(out *numbers, rows []uint8) {
		for _, r := range decimal.MulVectors(&out.Vector, &a.eval(rows).Vector, &b.eval(rows).Vector, rows, room[:0]) {
			out.Vector[r] = decimal.None
		}
	}, a, b)
}

// printedNumber is printed for any value that is a number.
func (s *stage) printedNumber(v *value) *node[*numbers] {
	return s.roundedAtOnce(v, decimal.PrintedQuos, s.printed(v.label, v.number()))
}

// roundedAtOnce returns a node with the results of general, which rounds v. If v is a quotient, quick takes the rows that it can.
func (s *stage) roundedAtOnce(v *value, quick vectorForm, general *node[*numbers]) *node[*numbers] {
	if v.divisor == nil {
		return general
	}
	var room [windowSize]uint8
	return s.numbers(func(out *numbers, rows []uint8) {
		left := quick(&out.Vector, &v.dividend.eval(rows).Vector, &v.divisor.eval(rows).Vector, rows, room[:0])
		in := general.eval(left)
		for _, r := range left {
			out.Vector[r] = in.Vector[r]
		}
	}, general)
}
