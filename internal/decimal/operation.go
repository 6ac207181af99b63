package decimal

// Logarithms and powers of a column. Each row is tried in floats, where the processor has those, and then in the integers of fixed.go.

import "slices"

// An operation is one that a processor may do in floats.
type operation struct {
	kind   operationKind
	places int // and the mode, of a rounding
	mode   Rounding
}

type operationKind int

const (
	rounding operationKind = iota
	logarithm
	exponential
	power
)

// inIntegers does one row of a logarithm or a power, if it is sure of the result.
func (op operation) inIntegers(s, t Small) (Small, bool) {
	if op.kind == power {
		f, fits := t.fraction()
		if !fits || f.num%f.den == 0 || s < One || !s.IsNumber() {
			return None, false
		}
		return f.expOf(lnOf(s))
	}
	switch f, fits := s.over(t); {
	case op.kind == exponential && fits:
		return f.expOf(fixedUnit)
	case op.kind == logarithm && t == One && s >= One && s.IsNumber():
		return significantOf(lnOf(s))
	case op.kind == logarithm && fits && f.positive():
		return significantOf(f.ln())
	}
	return None, false
}

func lnOf(s Small) fixed {
	tab := tables()
	return tab.ln(uint64(s.coef())).sub(tab.tens[s.Scale()])
}

func (op operation) apply(dst, a, b *Vector, rows, left []uint8) []uint8 {
	var room [len(dst)]uint8
	for _, r := range op.inFloats(dst, a, b, rows, &room) {
		var sure bool
		if dst[r], sure = op.inIntegers(a[r], b[r]); !sure {
			left = append(left, r)
		}
	}
	return left
}

// Lns is AddVectors for the natural logarithm of a[r] / b[r], to 15 digits. RatioCalc has those that it leaves.
func Lns(dst, a, b *Vector, rows, left []uint8) []uint8 {
	return operation{kind: logarithm}.apply(dst, a, b, rows, left)
}

// Exps is Lns for e to the power of a[r] / b[r].
func Exps(dst, a, b *Vector, rows, left []uint8) []uint8 {
	return operation{kind: exponential}.apply(dst, a, b, rows, left)
}

// Pows is Lns for a[r] to the power of b[r], where that is 2 in all rows or else no whole number.
func Pows(dst, a, b *Vector, rows, left []uint8) []uint8 {
	switch {
	case !slices.ContainsFunc(rows, func(r uint8) bool { return b[r] != 2*One }):
		return MulVectors(dst, a, a, rows, left)
	case !slices.ContainsFunc(rows, func(r uint8) bool { return b[r].Scale() > 0 }):
		return append(left, rows...)
	}
	return operation{kind: power}.apply(dst, a, b, rows, left)
}
