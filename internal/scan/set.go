package scan

import (
	"math/bits"
	"slices"
)

// A Set is a set of bytes to look for.
type Set struct {
	// Byte b is a member if bit b>>4&7 of rows[b>>7][b&15] is set. In this
	// form a vector shuffle looks up 32 bytes at once.
	rows   [2][16]byte
	member [256]byte
}

// NewSet returns the set of the bytes in members.
func NewSet(members string) *Set {
	s := new(Set)
	for _, b := range []byte(members) {
		s.rows[b>>7][b&15] |= 1 << (b >> 4 & 7)
		s.member[b] = 1
	}
	return s
}

// Mark returns the places in data that hold a member, reusing dst's storage.
// All places from len(data) on count as marked, so that a search ends there.
func (s *Set) Mark(dst Bitmap, data []byte) Bitmap {
	whole := len(data) / 64
	dst = slices.Grow(dst[:0], whole+1)[:whole+1]
	tail := data[whole*64:]
	if len(tail) > 0 && cap(tail) >= 64 {
		s.mark(dst, data[:whole*64+64])
	} else {
		s.mark(dst[:whole], data)
		dst[whole] = s.mask(tail)
	}
	dst[whole] |= ^uint64(0) << len(tail)
	return dst
}

// Long is the bit of MarkEach for a text of more bytes than the other bits can stand for.
const Long = 1 << 63

// MarkEach gives each text a word, with a bit for each of its first 63 bytes that is a member. Most fields are that short, and
// are then trimmed, split or measured with no loop.
func (s *Set) MarkEach(marks []uint64, data []byte, spans []Span) {
	marks = marks[:len(spans)]
	for i := s.markEachVector(marks, data, spans); i < len(spans); i++ {
		text := data[spans[i].Start:spans[i].End]
		if marks[i] = s.mask(text[:min(len(text), 63)]); len(text) > 63 {
			marks[i] |= Long
		}
	}
}

// markPortable fills each word of dst from 64 bytes of data.
func (s *Set) markPortable(dst Bitmap, data []byte) {
	for i := range dst {
		dst[i] = s.mask(data[i*64 : i*64+64])
	}
}

func (s *Set) mask(data []byte) (mask uint64) {
	for i, b := range data {
		mask |= uint64(s.member[b]) << (i & 63)
	}
	return mask
}

// A Bitmap has one bit for each byte of some data, the first byte lowest.
type Bitmap []uint64

// Next returns the first marked place at or after pos, which must not be past
// the end of the data.
func (m Bitmap) Next(pos int) int {
	for {
		if rest := m[pos>>6] >> (pos & 63); rest != 0 {
			return pos + bits.TrailingZeros64(rest)
		}
		pos = (pos | 63) + 1
	}
}

// A Span is the bytes from Start up to End.
type Span struct{ Start, End int }
