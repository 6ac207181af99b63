package partition

import (
	"math"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/millrace/millrace/internal/javatext"
)

// A Hash is one of Hadoop's key hashes. As a [Rule] it clears the sign bit and takes the remainder by n.
//
// All three compute h = 31*h + x in 32 bits, and differ in the first h and in what each x is.
type Hash int

const (
	// Text is the hash of HashPartitioner, Hadoop's default: h starts at 1, and x is each byte, signed.
	Text Hash = iota
	// KeyField is the hash of KeyFieldBasedPartitioner with a -k option: h starts at 0, and x is each byte,
	// signed, after broken UTF-8 has become U+FFFD.
	KeyField
	// String is Java's String.hashCode, which KeyFieldBasedPartitioner uses when it has no options: h starts
	// at 0, and x is each UTF-16 code unit.
	String
)

// Sum returns the hash of key, signed, as Java prints it.
func (h Hash) Sum(key []byte) int32 {
	switch h {
	case KeyField:
		return sumReencoded(key)
	case String:
		return sumCodeUnits(key)
	default:
		return sumBytes(1, key)
	}
}

// Bucket implements [Rule].
func (h Hash) Bucket(key, _ []byte, n int) (int, error) {
	return int(uint32(h.Sum(key)&math.MaxInt32) % uint32(n)), nil
}

func sumBytes(h int32, data []byte) int32 {
	for _, b := range data {
		h = 31*h + int32(int8(b))
	}
	return h
}

func sumReencoded(key []byte) (h int32) {
	if utf8.Valid(key) {
		return sumBytes(0, key)
	}
	var encoded [utf8.UTFMax]byte
	for len(key) > 0 {
		r, size := javatext.DecodeRune(key)
		h, key = sumBytes(h, utf8.AppendRune(encoded[:0], r)), key[size:]
	}
	return h
}

func sumCodeUnits(key []byte) (h int32) {
	for len(key) > 0 {
		r, size := rune(key[0]), 1
		if r >= utf8.RuneSelf {
			r, size = javatext.DecodeRune(key)
		}
		if utf16.RuneLen(r) == 2 {
			high, low := utf16.EncodeRune(r)
			h, r = 31*h+high, low
		}
		h, key = 31*h+r, key[size:]
	}
	return h
}
