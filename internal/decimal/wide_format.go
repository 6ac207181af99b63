package decimal

import (
	"bytes"
	"math/bits"
)

// Sub subtracts s, which must not be None.
func (w *Wide) Sub(s Small) { w.Add(pack(-s.coef(), s.Scale())) }

// AppendOver appends w / n as Calc.AppendQuotient would, where n is whole and above 0. It is a long division in machine
// words, sixteen digits at a time, which stops as soon as the rest cannot change what is printed.
func (w *Wide) AppendOver(dst []byte, n Small, f Format) []byte {
	const groupDigits, group = 16, 1e16
	const wholeRoom = 8 * groupDigits
	negative, left, divisor := int64(w.words[wideWords-1]) < 0, w.words, uint64(n.coef())
	if negative {
		carry := uint64(1)
		for i := range left {
			left[i], carry = bits.Add64(^left[i], 0, carry)
		}
	}
	var room [wholeRoom + 4*groupDigits]byte
	quotient, rest := divideWords(left[:], divisor)
	at := wholeRoom
	for len(quotient) > 0 {
		var digits uint64
		quotient, digits = divideWords(quotient, group)
		at -= groupDigits
		putDigits(room[at:], splitDigits(digits/1e8), splitDigits(digits%1e8), 0)
	}
	digits, scale := trimZeroDigits(room[at:wholeRoom]), w.scale
	odd, _, _ := splitDivisor(divisor)
	inFull := f.Places == Shortest && rest != 0 && rest%odd == 0
	for rest != 0 && (inFull || scale <= max(f.Places, 0) || f.Places == Shortest && len(digits) <= significant) {
		var more uint64
		hi, lo := bits.Mul64(rest, group)
		more, rest = bits.Div64(hi, lo, divisor)
		digits, scale = append(digits, make([]byte, groupDigits)...), scale+groupDigits
		putDigits(digits[len(digits)-groupDigits:], splitDigits(more/1e8), splitDigits(more%1e8), 0)
		digits = trimZeroDigits(digits)
	}
	if len(digits) == 0 {
		digits = append(digits, '0')
	}
	return f.appendDigits(dst, negative, digits, scale, rest == 0)
}

func trimZeroDigits(digits []byte) []byte {
	return digits[len(digits)-len(bytes.TrimLeft(digits, "0")):]
}

// divideWords divides an integer in place, lowest word first, and returns it without its leading zeros.
func divideWords(x []uint64, d uint64) (quotient []uint64, rest uint64) {
	for len(x) > 0 && x[len(x)-1] == 0 {
		x = x[:len(x)-1]
	}
	for i := len(x) - 1; i >= 0 && d > 1; i-- {
		x[i], rest = bits.Div64(rest, x[i], d)
	}
	if len(x) > 0 && x[len(x)-1] == 0 {
		x = x[:len(x)-1]
	}
	return x, rest
}
