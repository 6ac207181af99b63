package pattern

// Several literals are sought in one pass, by the method known as Teddy. Each literal has one of eight bits. For each of
// the first three bytes, two tables of 16 entries give the bits of the literals that a byte's halves agree with, and a
// vector instruction looks up 32 halves at once. A place where some bit survives all six tables is then checked.

import (
	"math/bits"

	"github.com/millrace/millrace/internal/scan"
)

const (
	setBits   = 8
	setPrefix = 3
)

// A literalSet is literals of which a match must contain one.
type literalSet struct {
	members []literal
	halves  halves
}

// halves has a table for the low half and one for the high half of each byte of the prefix.
type halves [setPrefix][2][16]byte

func newLiteralSet(members []literal) literalSet {
	s := literalSet{members: members}
	for i, l := range members {
		for at := range setPrefix {
			for b := range 256 {
				if at >= len(l.text) || byte(b) == l.text[at] || l.folded && b|caseBit == int(l.text[at]|caseBit) {
					s.halves[at][0][b&15] |= 1 << (i % setBits)
					s.halves[at][1][b>>4] |= 1 << (i % setBits)
				}
			}
		}
	}
	return s
}

// index returns the first place of a member in data, or -1. With no members, any place will do.
func (s *literalSet) index(data []byte) int {
	switch len(s.members) {
	case 0:
		return 0
	case 1:
		return s.members[0].index(data)
	}
	pos := 0
	for scan.HasAVX2 && len(data)-pos >= vector+setPrefix {
		at, passed := s.halves.try(data[pos:])
		for pos += at; passed != 0; passed &= passed - 1 {
			if place := pos + bits.TrailingZeros32(passed); s.isAt(data[place:]) {
				return place
			}
		}
		if len(data)-pos >= vector+setPrefix {
			pos += vector
		}
	}
	return s.indexPortable(data, pos)
}

func (s *literalSet) indexPortable(data []byte, pos int) int {
	for first := &s.halves[0]; pos < len(data); pos++ {
		if b := data[pos]; first[0][b&15]&first[1][b>>4] != 0 && s.isAt(data[pos:]) {
			return pos
		}
	}
	return -1
}

func (s *literalSet) isAt(data []byte) bool {
	agree := byte(1<<setBits - 1)
	for at, b := range data[:min(len(data), setPrefix)] {
		agree &= s.halves[at][0][b&15] & s.halves[at][1][b>>4]
	}
	for ; agree != 0; agree &= agree - 1 {
		for i := bits.TrailingZeros8(agree); i < len(s.members); i += setBits {
			if l := &s.members[i]; len(l.text) <= len(data) && l.isAt(data) {
				return true
			}
		}
	}
	return false
}
