package decimal

import (
	"encoding/binary"
	"math/big"
	"math/bits"
)

// Wide is a sum of Smalls, or of their products, that cannot overflow. Two values with the 17 digits of a
// printed float are too much for a Small, and a Wide adds them with no allocation and no pointer.
// Against carrying on with Numbers, the variance of such values is four times as fast. The zero value is 0.
type Wide struct {
	words words // the sum times 10^scale. A term is below 2^316.
	scale int   // the most decimals of any term
}

const wideWords = 6

// words is an integer in two's complement, lowest word first.
type words [wideWords]uint64

// times multiplies x by 10^n, and drops what carries out of it.
func (x *words) times(n int) {
	for ; n > 0; n -= len(pow10) - 1 {
		step := min(n, len(pow10)-1)
		var carry uint64
		for i := range x {
			hi, lo := bits.Mul64(x[i], pow10[step])
			lo, c := bits.Add64(lo, carry, 0)
			x[i], carry = lo, hi+c
		}
	}
}

// add adds an integer, given word by word. It subtracts it if minus has all bits set.
func (x *words) add(a, b, c, d, e, minus uint64) {
	var carry uint64
	x[0], carry = bits.Add64(x[0], a^minus, minus&1)
	x[1], carry = bits.Add64(x[1], b^minus, carry)
	x[2], carry = bits.Add64(x[2], c^minus, carry)
	x[3], carry = bits.Add64(x[3], d^minus, carry)
	x[4], carry = bits.Add64(x[4], e^minus, carry)
	x[5], _ = bits.Add64(x[5], minus, carry)
}

// Add adds s, which must not be None.
func (w *Wide) Add(s Small) {
	if shift := w.scale - s.Scale(); uint(shift) < uint(len(pow10)) {
		hi, lo := bits.Mul64(s.magnitude(), pow10[shift])
		w.words.add(lo, hi, 0, 0, 0, uint64(s>>63))
	} else {
		w.AddProduct(s, One)
	}
}

// AddProduct adds s × t, where neither is None.
func (w *Wide) AddProduct(s, t Small) {
	scale, minus := s.Scale()+t.Scale(), uint64((s^t)>>63)
	if scale > w.scale {
		w.words.times(scale - w.scale)
		w.scale = scale
	}
	hi, lo := bits.Mul64(s.magnitude(), t.magnitude())
	if shift := w.scale - scale; shift < len(pow10) {
		carry, a := bits.Mul64(lo, pow10[shift])
		c, b := bits.Mul64(hi, pow10[shift])
		b, carry = bits.Add64(b, carry, 0)
		w.words.add(a, b, c+carry, 0, 0, minus)
		return
	}
	term := words{lo, hi}
	term.times(w.scale - scale)
	w.words.add(term[0], term[1], term[2], term[3], term[4], minus)
}

// WideSize is the length of what Wide.Encode appends.
const WideSize = 8*wideWords + 1

// Encode appends w in the form that SetWide reads, which is not for storage.
func (w *Wide) Encode(dst []byte) []byte {
	for i := range w.words {
		dst = binary.BigEndian.AppendUint64(dst, w.words[wideWords-1-i])
	}
	return append(dst, byte(w.scale))
}

var wideModulus = new(big.Int).Lsh(big.NewInt(1), 64*wideWords)

// SetWide sets z to the value of an encoded Wide, and returns z.
func (c *Calc) SetWide(z *Number, encoded []byte) *Number {
	z.coef.SetBytes(encoded[:WideSize-1])
	if int8(encoded[0]) < 0 {
		z.coef.Sub(&z.coef, wideModulus)
	}
	z.scale = int(encoded[WideSize-1])
	return z
}

// Link returns a Small that is no number, and stands for the i-th Wide of some array. AddAlike adds only None to it.
func Link(i int) Small { return pack(int64(i+1), scaleMask) }

// Linked returns the i that s was made from, if it is a Link.
func (s Small) Linked() (i int, ok bool) { return int(s.coef()) - 1, s != None && !s.IsNumber() }

// IsNumber reports whether s is neither None nor a Link.
func (s Small) IsNumber() bool { return !s.Alike(None) }
