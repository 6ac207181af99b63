package keyfield

import (
	"bytes"

	"github.com/millrace/millrace/internal/key"
)

// What a range's part of a sort key starts with. A missing range comes first, or last under r.
const (
	missing byte = iota
	present
	missingReversed
)

// AppendSortKey appends bytes that compare as KeyFieldBasedComparator compares
// keys. No sort key is the start of another. It notes what is odd about the key in met.
func (s *Spec) AppendSortKey(dst, mapKey []byte, met *Oddities) []byte {
	for i, r := range s.ranges {
		text, found := s.cut(mapKey, r)
		switch {
		case !found && r.reverse:
			dst = append(dst, missingReversed)
		case !found:
			dst = append(dst, missing)
		case !r.numeric:
			dst = key.Order{Reverse: r.reverse}.Append(append(dst, present), text, false)
		default:
			dst = key.Order{Kind: key.Numeric, Reverse: r.reverse}.Append(append(dst, present), text, false)
			padded := isPadded(text)
			met.padded, met.pointed = met.padded || padded, met.pointed || isPointed(text)
			if goesFirst := padded && s.integers.mayHave(i, text); goesFirst != r.reverse {
				dst = append(dst, 0)
			} else {
				dst = append(dst, 1)
			}
			if met.NotNumber == nil && !s.isDecimal(text) {
				met.NotNumber = bytes.Clone(text)
			}
		}
	}
	return dst
}

// isDecimal reports whether the first field of text is a number that Hadoop understands.
func (s *Spec) isDecimal(text []byte) bool {
	number := bytes.TrimPrefix(text, []byte("-"))
	rest := bytes.TrimPrefix(number[digits(number):], []byte("."))
	rest = rest[digits(rest):]
	return len(rest) < len(number) && (len(rest) == 0 || bytes.HasPrefix(rest, s.separator))
}

// digits returns how many digits text starts with.
func digits(text []byte) int {
	n := 0
	for n < len(text) && '0' <= text[n] && text[n] <= '9' {
		n++
	}
	return n
}
