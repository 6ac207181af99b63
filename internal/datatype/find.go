package datatype

import (
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/millrace/millrace/internal/decimal"
)

// A Finder works out a column's type from its values. The column is an integer, a decimal or a date only if every
// value would read back the same, but for zeros at the end of a fraction. So 007, +5, 1e3 and -0 are texts.
//
// The zero value has seen nothing. The order of the values makes no difference, and nor do repeats. A Finder has no pointers.
type Finder struct {
	seen  sort
	whole uint8 // the most digits before a point
	scale uint8 // the most after it
}

// A sort is a set of the things that values can be.
type sort uint16

const (
	number   sort = 1 << iota
	overflow      // an integer that does not fit 64 bits
	date
	word    // any other text
	absence // NA and its kin
	notUTF8 // not UTF-8
	truth
	literal // any other JSON that is no string
)

// Add notes a field of a table, whose numbers have the given decimal point. An empty one is missing.
func (f *Finder) Add(text []byte, point byte) {
	if len(text) > 0 && (f.seen&word != 0 || !f.addNumber(text, point)) {
		f.AddString(text)
	}
}

// AddString notes a value that is known to be no number, as a string of JSON is.
func (f *Finder) AddString(text []byte) {
	switch {
	case !utf8.Valid(text):
		f.seen |= word | notUTF8
	case f.seen&word != 0:
	case isDate(text):
		f.seen |= date
	case decimal.IsMissing(text):
		f.seen |= absence
	default:
		f.seen |= word
	}
}

// HasText reports whether another field that is UTF-8 would make no difference.
func (f *Finder) HasText() bool { return f.seen&word != 0 }

// AddLiteral notes a value that JSON would print without quotes.
func (f *Finder) AddLiteral(text []byte, point byte) {
	switch {
	case len(text) == 0 || f.addNumber(text, point):
	case string(text) == "true" || string(text) == "false":
		f.seen |= truth
	case utf8.Valid(text):
		f.seen |= literal
	default:
		f.seen |= word | notUTF8
	}
}

func isDate(text []byte) bool {
	if len(text) != len("2026-01-31") || text[4] != '-' || string(text[:4]) == "0000" {
		return false
	}
	_, rest, ok := cutDate(text)
	return ok && len(rest) == 0
}

// addNumber notes text if it is a number in its plainest form.
func (f *Finder) addNumber(text []byte, point byte) bool {
	negative, whole, part, ok := splitNumber(text, point)
	if !ok || len(whole) > MaxPrecision || len(part) > MaxPrecision {
		return false
	}
	if whole[0] == '0' {
		if len(whole) > 1 || negative && allZeros(part) {
			return false
		}
		whole = nil
	}
	if len(whole) > intDigits {
		if _, err := strconv.ParseInt(string(text), 10, 64); err != nil {
			f.seen |= overflow
		}
	}
	f.seen |= number
	f.whole, f.scale = max(f.whole, uint8(len(whole))), max(f.scale, uint8(len(part)))
	return true
}

// Merge adds what another finder has seen.
func (f *Finder) Merge(g Finder) {
	*f = Finder{f.seen | g.seen, max(f.whole, g.whole), max(f.scale, g.scale)}
}

// Type returns the type that holds every value so far. A decimal has 18 or 38 digits, so that it seldom changes with the data.
func (f *Finder) Type() Type {
	digits := int(f.whole + f.scale)
	switch kinds := f.seen &^ overflow; {
	case kinds == 0:
		return Type{Kind: Empty}
	case f.seen == number && f.scale == 0:
		return Type{Kind: Integer, Bits: 64}
	case kinds == number && digits <= intDigits:
		return Type{Kind: Decimal, Precision: intDigits, Scale: int(f.scale)}
	case kinds == number && digits <= MaxPrecision:
		return Type{Kind: Decimal, Precision: MaxPrecision, Scale: int(f.scale)}
	case kinds == date:
		return Type{Kind: Date}
	case kinds == truth:
		return Type{Kind: Boolean}
	case kinds != number && kinds&^(number|truth|literal) == 0:
		return Type{Kind: JSON}
	case kinds&notUTF8 != 0:
		return Type{Kind: Bytes}
	}
	return Type{Kind: Text}
}

// AmongNumbers is Type for a reader to whom NA and its kin are missing, if all other values are numbers.
func (f *Finder) AmongNumbers() Type {
	numbers := *f
	numbers.seen &^= absence
	if t := numbers.Type(); t.Kind.IsNumber() {
		return t
	}
	return f.Type()
}

// MarshalText spells the finder, so that one process can merge those of others.
func (f Finder) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%d %d %d", f.seen, f.whole, f.scale), nil
}

// UnmarshalText is MarshalText backwards.
func (f *Finder) UnmarshalText(text []byte) error {
	_, err := fmt.Sscan(string(text), &f.seen, &f.whole, &f.scale)
	return err
}
