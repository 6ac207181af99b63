package keyspec

import (
	"encoding/binary"
	"strings"
)

// A decimal is a number as sort -n reads it: blanks, a minus, digits, a point, digits. Anything else is zero.
type decimal struct {
	whole, fraction []byte // without leading and trailing zeros
	negative, valid bool
	end             int // where it stops in the text
}

func readDecimal(text []byte) decimal {
	var d decimal
	at := skipBlanks(text, 0)
	if d.negative = at < len(text) && text[at] == '-'; d.negative {
		at++
	}
	d.end = skipDigits(text, at)
	d.whole, d.valid = trimLeadingZeros(text[at:d.end]), d.end > at
	if d.end < len(text) && text[d.end] == '.' {
		at = d.end + 1
		d.end = skipDigits(text, at)
		d.fraction, d.valid = text[at:d.end], d.valid || d.end > at
		for len(d.fraction) > 0 && d.fraction[len(d.fraction)-1] == '0' {
			d.fraction = d.fraction[:len(d.fraction)-1]
		}
	}
	return d
}

func (d decimal) isZero() bool { return len(d.whole)+len(d.fraction) == 0 }

// append encodes a number of any length exactly: how many whole digits it has, then its digits, two to a byte.
// Each digit is stored plus one, so that a 0 can end them. A negative number is its opposite, inverted.
func (d decimal) append(dst []byte) []byte {
	const zero = 0x80
	if d.isZero() {
		return append(dst, zero)
	}
	start := len(dst)
	dst = appendLength(dst, zero+1, len(d.whole))
	var half byte // a digit that waits for its neighbour
	for _, digits := range [...][]byte{d.whole, d.fraction} {
		for _, digit := range digits {
			if digit -= '0' - 1; half == 0 {
				half = digit << 4
			} else {
				dst, half = append(dst, half|digit), 0
			}
		}
	}
	dst = append(dst, half)
	if d.negative {
		invert(dst[start:])
	}
	return dst
}

// appendLength encodes n in bytes from base up, in one as a rule.
func appendLength(dst []byte, base byte, n int) []byte {
	if n < int(0xff-base) {
		return append(dst, base+byte(n))
	}
	return binary.BigEndian.AppendUint32(append(dst, 0xff), uint32(n))
}

// appendHuman encodes a size like 2.5G. As in sort, the unit decides before the number: 1G is above 5000M.
func appendHuman(dst, text []byte, folded bool) []byte {
	d := readDecimal(text)
	unit := 0
	if d.end < len(text) && !d.isZero() {
		letter := text[d.end]
		if folded || letter == 'k' {
			letter = upper(letter)
		}
		unit = strings.IndexByte("KMGTPEZYRQ", letter) + 1
	}
	if d.negative {
		unit = -unit
	}
	return d.append(append(dst, byte(0x80+unit)))
}

func isDigit(c byte) bool { return c-'0' < 10 }

func skipDigits(text []byte, at int) int {
	for at < len(text) && isDigit(text[at]) {
		at++
	}
	return at
}

func trimLeadingZeros(digits []byte) []byte {
	for len(digits) > 0 && digits[0] == '0' {
		digits = digits[1:]
	}
	return digits
}
