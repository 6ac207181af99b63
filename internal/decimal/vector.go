package decimal

// Arithmetic over a column of numbers. Each loop does the usual case with no call and no branch that depends
// on the digits, and lists the rows that it left: those with None, a Link, or a value that is too large.
// BenchmarkVectors times them.

import "math/bits"

// A Vector is a column of numbers. It is as long as a uint8 can count, so an index needs no check.
type Vector [256]Small

// shifts holds the powers of ten that bring two numbers to one scale. It is 0 where that could overflow.
var shifts = [scaleMask + 1]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// An alignment brings two numbers to one scale, each by its factor. Coefficients within the limits can then be added.
type alignment struct{ factorA, factorB, limitA, limitB, added int64 }

// alignments has one for each difference of two scales, counted from -scaleMask. A table spares the branches on which is larger.
var alignments = func() (all [2 * (scaleMask + 1)]alignment) {
	for shift := range 17 {
		const half = maxCoef / 2
		power := int64(pow10[shift])
		all[scaleMask+shift] = alignment{1, power, half, half / power, 0}
		all[scaleMask-shift] = alignment{power, 1, half / power, half, int64(shift)}
	}
	return all
}()

// align returns the coefficients of s and t at the larger of their scales. They mean nothing if misfit is negative.
func align(s, t Small) (x, y, scale, misfit int64) {
	a := &alignments[(s&scaleMask+scaleMask-t&scaleMask)&(2*scaleMask+1)]
	x, y, scale = int64(s>>scaleBits), int64(t>>scaleBits), int64(s&scaleMask)+a.added
	return x * a.factorA, y * a.factorB, scale, (a.limitA - 1 - (x ^ x>>63)) | (a.limitB - 1 - (y ^ y>>63)) | (maxScale - scale)
}

// AddVectors sets dst[r] to a[r] + sign × b[r] for each r of rows, and appends those that it cannot do to left.
func AddVectors(dst, a, b *Vector, sign int64, rows, left []uint8) []uint8 {
	if rows = rows[addLeading(dst, a, b, sign, rows):]; len(rows) == 0 || addEven(dst, a, b, sign, rows) {
		return left
	}
	for _, r := range rows {
		x, y, scale, misfit := align(a[r], b[r])
		if dst[r] = Small((x+y*sign)<<scaleBits | scale); misfit < 0 {
			left = append(left, r)
		}
	}
	return left
}

// addEven is the short cut of AddVectors for columns that have one scale each and modest numbers, as most do.
// It works as if they had, and reports at the end whether that was so.
func addEven(dst, a, b *Vector, sign int64, rows []uint8) bool {
	const bias = 1 << 36
	left, right := a[rows[0]].Scale(), b[rows[0]].Scale()
	scale := max(left, right)
	x, y := shifts[(scale-left)&scaleMask], shifts[(scale-right)&scaleMask]*sign
	if scale > maxScale || x*y == 0 || uint64((a[rows[0]]+bias)|(b[rows[0]]+bias)) >= 2*bias {
		return false
	}
	var seen int64
	for _, r := range rows {
		s, t := int64(a[r])-int64(left), int64(b[r])-int64(right)
		seen |= (s + bias) | (t + bias)
		dst[r] = Small(s*x + t*y + int64(scale))
	}
	return seen&scaleMask == 0 && uint64(seen) < 2*bias
}

// mulShort is addEven for products of numbers that are not negative, and whose digits and scales leave room.
func mulShort(dst, a, b *Vector, rows []uint8) bool {
	var left, right Small
	for _, r := range rows {
		s, t := a[r], b[r]
		left, right = left|s, right|t
		dst[r] = Small(s.coef()*int64(t&^scaleMask)) + (s+t)&scaleMask
	}
	return left.Scale()+right.Scale() <= maxScale && bits.Len64(uint64(left.coef()))+bits.Len64(uint64(right.coef())) <= 63-scaleBits
}

// MulVectors is AddVectors for a[r] × b[r].
func MulVectors(dst, a, b *Vector, rows, left []uint8) []uint8 {
	if mulShort(dst, a, b, rows) {
		return left
	}
	for _, r := range rows {
		s, t := a[r], b[r]
		hi, lo := bits.Mul64(s.magnitude(), t.magnitude())
		scale := s.Scale() + t.Scale()
		dst[r] = pack(s.coef()*t.coef(), scale)
		if scale > maxScale || hi != 0 || lo > maxCoef {
			left = append(left, r)
		}
	}
	return left
}

// An Outcome is a set of the results that a comparison can have.
type Outcome uint8

// The results of a comparison.
const (
	Less Outcome = 1 << iota
	Equal
	Greater
)

// Has reports whether o includes a result given as -1, 0 or 1.
func (o Outcome) Has(order int) bool { return o>>((order+1)&3)&1 != 0 }

// CompareVectors is AddVectors for whether a[r] compares with b[r] in one of the wanted ways.
func CompareVectors(dst *[len(Vector{})]bool, a, b *Vector, want Outcome, rows, left []uint8) []uint8 {
	if rows = rows[compareLeading(dst, a, b, want, rows):]; len(rows) == 0 || compareEven(dst, a, b, want, rows) {
		return left
	}
	for _, r := range rows {
		x, y, _, misfit := align(a[r], b[r])
		if dst[r] = want.Has(int((x-y)>>63) | int(uint64(y-x)>>63)); misfit < 0 {
			left = append(left, r)
		}
	}
	return left
}

// compareEven is addEven for comparisons.
func compareEven(dst *[len(Vector{})]bool, a, b *Vector, want Outcome, rows []uint8) bool {
	const bias = 1 << 36
	left, right := a[rows[0]].Scale(), b[rows[0]].Scale()
	scale := max(left, right)
	x, y := shifts[(scale-left)&scaleMask], shifts[(scale-right)&scaleMask]
	if scale > maxScale || x*y == 0 {
		return false
	}
	answers := [4]bool{want&Equal != 0, want&Greater != 0, want&Less != 0}
	var seen int64
	for _, r := range rows {
		s, t := int64(a[r])-int64(left), int64(b[r])-int64(right)
		seen |= (s + bias) | (t + bias)
		gap := s>>1*x - t>>1*y // halved, so that no two of one scale overflow
		dst[r] = answers[(uint64(gap)>>63<<1|uint64(-gap)>>63)&3]
	}
	return seen&scaleMask == 0 && (left == right || uint64(seen) < 2*bias)
}

// Extremes is AddVectors for the lesser of a[r] and b[r] if side is -1, and the greater if it is 1.
func Extremes(dst, a, b *Vector, side int64, rows, left []uint8) []uint8 {
	for _, r := range rows[extremesLeading(dst, a, b, side, rows):] {
		s, t := a[r], b[r]
		x, y, _, misfit := align(s, t)
		if dst[r] = s ^ (s^t)&Small((x-y)*side>>63); misfit < 0 {
			left = append(left, r)
		}
	}
	return left
}

// AreNumbers reports whether none of some values is None or a Link.
func AreNumbers(values []Small) bool {
	var seen Small // only their scale carries into the next bit
	for ; len(values) >= 4; values = values[4:] {
		seen |= (values[0]&scaleMask + 1) | (values[1]&scaleMask + 1) | (values[2]&scaleMask + 1) | (values[3]&scaleMask + 1)
	}
	for _, s := range values {
		seen |= s&scaleMask + 1
	}
	return seen <= scaleMask
}
