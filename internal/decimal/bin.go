package decimal

import "math"

// A Bin is a number rounded to three significant digits, halves away from zero: those, from 100 to 999 with a sign, times a
// power of ten. That of zero is the zero Bin.
type Bin struct{ Digits, Power int16 }

// Bin rounds s.
func (s Small) Bin() Bin {
	n := s.magnitude()
	if n == 0 {
		return Bin{}
	}
	power := countDigits(n) - 3
	if power <= 0 {
		n *= pow10[-power]
	} else if n, _ = quoRem(n+pow10[power]/2, pow10[power]); n == 1000 {
		n, power = 100, power+1
	}
	return Bin{int16(signed(n, s < 0)), int16(power - s.Scale())}
}

// A binStep rounds the numbers of one count of digits: to (n + half) × factor, rounded down.
type binStep struct{ half, factor float64 }

// binSteps serve for up to 12 digits. Their halves are a little larger, which outweighs the error of the product, yet reaches no further whole number.
var binSteps = [16]binStep{
	{}, {0, 100}, {0, 10}, {0, 1}, {5.5, 1e-1}, {50.5, 1e-2}, {500.5, 1e-3}, {5e3 + .5, 1e-4},
	{5e4 + .5, 1e-5}, {5e5 + .5, 1e-6}, {5e6 + .5, 1e-7}, {5e7 + .5, 1e-8}, {5e8 + .5, 1e-9},
}

// Bins is Bin for a column, with no division. It gives None the zero Bin.
func Bins(bins []Bin, numbers []Small) {
	for i, s := range numbers[:len(bins)] {
		n, sign := int64(s.magnitude()), int64(s>>63)
		x := float64(n)
		count := (math.Float64bits(x)>>52 - 1022) * 1233 >> 12 & 15 // as in countDigits
		count += uint64(int64(pow10[count])-1-n) >> 63
		step := &binSteps[count&15]
		digits := int64((x + step.half) * step.factor)
		if bins[i] = (Bin{int16((digits ^ sign) - sign), int16(int(count) - 3 - s.Scale())}); uint64(n-1) >= 1e12-1 || digits == 1000 {
			bins[i] = s.Bin()
		}
	}
}
