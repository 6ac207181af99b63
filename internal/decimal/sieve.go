package decimal

import (
	"math/bits"
	"slices"
)

// A Sieve is a set of whole numbers that may also hold some that were never added. It has a bit for each, so numbers that
// lie close together, as ids do, are told exactly, and neighbours share a cache line.
type Sieve struct {
	words []uint64
	shift uint // how many bits number a bit
}

// NewSieve returns an empty sieve that suits so many numbers. It takes 1 MiB, or up to 4 bytes for each.
func NewSieve(count int) *Sieve {
	shift := uint(max(bits.Len(uint(16*count)), 23))
	return &Sieve{words: make([]uint64, 1<<(shift-6)), shift: shift}
}

func (s *Sieve) place(x Small) (word *uint64, bit uint64) {
	n := uint64(x.coef())
	n ^= n >> (s.shift & 63)
	return &s.words[n>>6&uint64(len(s.words)-1)], n & 63
}

// Add adds x, and reports whether it could: x must have no decimals.
func (s *Sieve) Add(x Small) bool {
	word, bit := s.place(x)
	*word |= 1 << bit
	return x.Scale() == 0
}

// Pass appends the places of the numbers that may be in the set. All do that have decimals, even zeros, and so does None.
func (s *Sieve) Pass(places []uint32, numbers []Small) []uint32 {
	for first := 0; first < len(numbers); first += 64 {
		for passed := s.test(numbers[first:min(first+64, len(numbers))]); passed != 0; passed &= passed - 1 {
			places = append(places, uint32(first+bits.TrailingZeros64(passed)))
		}
	}
	return places
}

// test returns a bit for each of up to 64 numbers. With no branch and no store in its loop, the cache misses overlap.
func (s *Sieve) test(numbers []Small) (passed uint64) {
	own, scales := *s, Small(0)
	for _, x := range slices.Backward(numbers) {
		word, bit := own.place(x)
		passed, scales = 2*passed+*word>>bit&1, scales|x
	}
	for i := 0; scales.Scale() != 0 && i < len(numbers); i++ {
		passed |= uint64(min(numbers[i].Scale(), 1)) << i
	}
	return passed
}
