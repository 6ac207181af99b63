package decimal

import (
	"bytes"
	"errors"
)

// MaxDigits is the most digits that a number in the input may have when written out.
const MaxDigits = 1000

// The ways in which parsing fails.
var (
	ErrSyntax  = errors.New("not a number")
	ErrTooLong = errors.New("too many digits")
)

// Literal is a number as it stands in a text, which it points into.
type Literal struct {
	negative    bool
	whole, part []byte // the digits on either side of the point, less the zeros at both ends
	scale       int    // the value is those digits, joined, over 10^scale; may be negative
}

// Parse reads a number: blanks, a sign, digits with a point, an exponent, blanks. Only a digit is
// required. It refuses a number of more than maxDigits when written out, in time linear in the text.
func Parse(text []byte, point byte, maxDigits int) (Literal, error) {
	var l Literal
	l.negative, text = cutSign(TrimBlanks(text))
	l.whole, text = cutDigits(text)
	if len(text) > 0 && text[0] == point {
		l.part, text = cutDigits(text[1:])
	}
	exponent, ok := parseExponent(text)
	if !ok || len(l.whole)+len(l.part) == 0 {
		return Literal{}, ErrSyntax
	}
	l.scale = len(l.part) - exponent
	l.trimZeros()
	digits := len(l.whole) + len(l.part)
	if digits == 0 {
		return Literal{}, nil
	}
	if max(digits, l.scale, digits-l.scale) > maxDigits {
		return Literal{}, ErrTooLong
	}
	return l, nil
}

// ParseSmall returns the value of a text with 8 bytes of capacity to spare, or None if it is no number or does not fit.
func ParseSmall(text []byte, point byte) Small {
	if s := ParsePlain(text, point); s != None {
		return s
	}
	literal, err := Parse(text, point, MaxDigits)
	if s, fits := literal.Small(); fits && err == nil {
		return s
	}
	return None
}

// TrimBlanks returns text without the spaces and TABs at its ends.
func TrimBlanks(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == '\t') {
		text = text[1:]
	}
	for n := len(text); n > 0 && (text[n-1] == ' ' || text[n-1] == '\t'); n-- {
		text = text[:n-1]
	}
	return text
}

func cutSign(text []byte) (negative bool, rest []byte) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[0] == '-', text[1:]
	}
	return false, text
}

func cutDigits(text []byte) (digits, rest []byte) {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return text[:n], text[n:]
}

// parseExponent reads what follows a number's digits: nothing, or an exponent.
func parseExponent(text []byte) (exponent int, ok bool) {
	if len(text) == 0 {
		return 0, true
	}
	negative, rest := cutSign(text[1:])
	digits, rest := cutDigits(rest)
	const beyondAnyText = 1 << 48
	for _, d := range digits {
		exponent = min(exponent*10+int(d-'0'), beyondAnyText)
	}
	if negative {
		exponent = -exponent
	}
	return exponent, text[0]|0x20 == 'e' && len(digits) > 0 && len(rest) == 0
}

func (l *Literal) trimZeros() {
	before := len(l.whole) + len(l.part)
	l.part = bytes.TrimRight(l.part, "0")
	if len(l.part) == 0 {
		l.whole = bytes.TrimRight(l.whole, "0")
	}
	l.scale -= before - len(l.whole) - len(l.part)
	l.whole = bytes.TrimLeft(l.whole, "0")
	if len(l.whole) == 0 {
		l.part = bytes.TrimLeft(l.part, "0")
	}
}

// Small returns the literal's value, if that fits.
func (l *Literal) Small() (Small, bool) {
	zeros := max(-l.scale, 0)
	if len(l.whole)+len(l.part)+zeros > 18 || l.scale > maxScale {
		return None, false
	}
	coef := int64(appendValue(appendValue(0, l.whole), l.part) * pow10[zeros])
	if coef > maxCoef {
		return None, false
	}
	if l.negative {
		coef = -coef
	}
	return pack(coef, max(l.scale, 0)), true
}

func appendValue(value uint64, digits []byte) uint64 {
	for _, d := range digits {
		value = value*10 + uint64(d-'0')
	}
	return value
}

// SetLiteral sets z to the value of l, and returns z.
func (c *Calc) SetLiteral(z *Number, l *Literal) *Number {
	z.SetScaled(0, max(l.scale, 0))
	for _, digits := range [...][]byte{l.whole, l.part} {
		for len(digits) > 0 {
			n := min(len(digits), len(pow10)-1)
			z.coef.Add(c.a.Mul(&z.coef, bigPow10(n)), c.b.SetUint64(appendValue(0, digits[:n])))
			digits = digits[n:]
		}
	}
	if l.scale < 0 {
		z.coef.Set(c.a.Mul(&z.coef, bigPow10(-l.scale)))
	}
	if l.negative {
		z.coef.Neg(&z.coef)
	}
	return z
}

// IsNumber reports whether text is a number, with a decimal point or a decimal comma.
func IsNumber(text []byte) bool {
	point := byte('.')
	if bytes.IndexByte(text, ',') >= 0 {
		point = ','
	}
	_, err := Parse(text, point, MaxDigits)
	return err == nil
}
