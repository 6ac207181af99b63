package decimal

// Quotients, logarithms and powers, four rows at a time in floats, at a quarter of the cost of integers. A kernel gives None
// unless it is sure of every digit, and the loops in Go then do that row. Each starts from a fraction whose parts are exact.
//
// Where those are below 2^50, a quotient that is no whole number or half is further from one than a division can be off.
//
// A logarithm or a power follows fixed.go, with each value as the sum of two floats. A logarithm is off by less than 2^-66:
// 2^-68.8 for the low part of t, 2^-68.5 for three roundings in the series, and far less for the rest. With an exponent
// below 32 that costs a power 2^-61 of itself. Its own t costs as much, its table 2^-60 at most, and the rest 2^-66,
// which in all is less than 0.001 of its last digit. So that digit is sure if the value is within 0.498 of it.

import (
	"math"
	"sync"

	"github.com/millrace/millrace/internal/scan"
)

// floats is what the kernels pass to each other. NaN stands for a row that they leave.
type floats struct {
	num, den  [len(Vector{})]float64
	high, low [len(Vector{})]float64 // of a logarithm
}

// exactPowers are those of ten, or NaN where a float cannot hold one.
//
//nolint:unused // the kernels read it
var exactPowers = func() (powers [64]float64) {
	for n := copy(powers[:], floatPow10[:23]); n < len(powers); n++ {
		powers[n] = math.NaN()
	}
	return powers
}()

// floatTables are the fixedTables as floats. Those of lnHigh are multiples of 2^-40.
type floatTables struct {
	factors, lnHigh, lnLow [len(fixedTables{}.steps)]float64
	expHigh, expLow        [len(fixedTables{}.powers)]float64
}

var tablesOfFloats = sync.OnceValue(func() *floatTables {
	const lowBits = unitBits - 40
	t, from := new(floatTables), tables()
	for n, step := range &from.steps {
		t.factors[n] = float64(step.factor) * 0x1p-13
		t.lnHigh[n] = float64(step.ln.hi<<(64-lowBits)|step.ln.lo>>lowBits) * 0x1p-40
		t.lnLow[n] = float64(step.ln.lo&(1<<lowBits-1)) / (1 << unitBits)
	}
	for n, power := range &from.powers {
		t.expHigh[n], t.expLow[n] = float64(power>>11)*0x1p-49, float64(power&(1<<11-1))*0x1p-60
	}
	return t
})

// A floorForm is a Rounding as the floor of a number and something added, with the sign flipped before and after.
type floorForm struct {
	ownSign, sign uint64 // it is flipped if it is negative, or always
	added         float64
}

var floorForms = [...]floorForm{Nearest: {1 << 63, 0, 0.5}, Down: {}, Up: {0, 1 << 63, 0}, TowardZero: {1 << 63, 0, 0}}

// inFloats does the rows that it can, and returns the others, in room.
func (op operation) inFloats(dst, a, b *Vector, rows []uint8, room *[len(Vector{})]uint8) []uint8 {
	if len(rows) == 0 || op.places < 0 || !scan.HasAVX2 {
		return rows
	}
	var f floats
	var z Vector
	gaps := int(rows[len(rows)-1]) >= len(rows)
	if gaps {
		var packedA, packedB Vector
		for k, r := range rows {
			packedA[uint8(k)], packedB[uint8(k)] = a[r], b[r]
		}
		a, b = &packedA, &packedB
	}
	switch n := len(rows); op.kind {
	case rounding:
		fractionsAVX2(&f, a, b, op.places, n)
		roundAVX2(&z, &f, &floorForms[op.mode], op.places, n)
	case logarithm:
		fractionsAVX2(&f, a, b, 0, n)
		lnAVX2(&f, tablesOfFloats(), n)
		significantAVX2(&z, &f, n)
	case exponential:
		fractionsAVX2(&f, a, b, 0, n)
		expAVX2(&z, &f, tablesOfFloats(), 0, n)
	case power:
		fractionsAVX2(&f, a, &allOnes, 0, n)
		lnAVX2(&f, tablesOfFloats(), n)
		fractionsAVX2(&f, b, &allOnes, 0, n)
		expAVX2(&z, &f, tablesOfFloats(), -1, n)
	}
	left := room[:0]
	if !gaps && AreNumbers(z[:len(rows)]) {
		copy(dst[:], z[:len(rows)])
		return left
	}
	for k, r := range rows {
		if dst[r] = z[uint8(k)]; dst[r] == None {
			left = append(left, r)
		}
	}
	return left
}

var allOnes = func() (v Vector) {
	for r := range v {
		v[r] = One
	}
	return v
}()

// fractionsAVX2 sets num and den to a × 10^places / b. Like the others, it does whole fours.
//
//go:noescape
func fractionsAVX2(f *floats, a, b *Vector, places, n int)

//go:noescape
func roundAVX2(dst *Vector, f *floats, how *floorForm, places, n int)

//go:noescape
func lnAVX2(f *floats, tab *floatTables, n int)

//go:noescape
func significantAVX2(dst *Vector, f *floats, n int)

// expAVX2 gives e to the power of the fraction. If powers is -1, that is first multiplied by the logarithm.
//
//go:noescape
func expAVX2(dst *Vector, f *floats, tab *floatTables, powers int64, n int)
