package keyfield

import (
	"bytes"

	"github.com/zeebo/xxh3"
)

// Under n, Hadoop puts 01 before 1, and yet ties each of them with 1.0. No order does all three, so the order
// depends on which of them are there: 01 goes first if there is a 1, and otherwise ties with 1.0.
// Few jobs have both leading and trailing zeros, and only those have to find out, with an IntegerSet.

// Oddities are what a comparator has met under n, other than plain numbers.
type Oddities struct {
	NotNumber []byte // the first text that it had to take for a number

	padded, pointed bool // whole numbers like 01, and like 1.0
}

// NeedIntegerSet reports whether the keys must be sorted again, by a Spec from an IntegerSet.
func (o *Oddities) NeedIntegerSet() bool { return o.padded && o.pointed }

// isPadded reports whether text is a positive integer with leading zeros.
func isPadded(text []byte) bool {
	return len(text) > 1 && text[0] == '0' && len(bytes.TrimLeft(text, "0")) > 0 && digits(text) == len(text)
}

// isPointed reports whether text starts with a whole number that has a point.
func isPointed(text []byte) bool {
	fraction, hasPoint := bytes.CutPrefix(text[digits(text):], []byte("."))
	return hasPoint && digits(bytes.TrimLeft(fraction, "0")) == 0
}

// An IntegerSet knows which plain integers some keys hold. It has a bit for each hash, so that its size is fixed.
// Among very many numbers it takes some for present that are not, and their padded forms then go first.
type IntegerSet struct {
	spec *Spec
	seen [1 << 15]uint64
}

// NewIntegerSet returns an empty IntegerSet for keys that s sorts.
func (s *Spec) NewIntegerSet() *IntegerSet { return &IntegerSet{spec: s} }

// Add takes note of a key.
func (c *IntegerSet) Add(mapKey []byte) {
	for i, r := range c.spec.ranges {
		if text, found := c.spec.cut(mapKey, r); found && r.numeric && digits(text) == len(text) {
			word, bit := c.place(i, text)
			*word |= bit
		}
	}
}

// Spec returns the Spec that sorts the keys that were added.
func (c *IntegerSet) Spec() *Spec {
	spec := *c.spec
	spec.integers = c
	return &spec
}

// mayHave reports whether a range of some key may be a padded number less its zeros. With no IntegerSet, any may.
func (c *IntegerSet) mayHave(inRange int, padded []byte) bool {
	if c == nil {
		return true
	}
	word, bit := c.place(inRange, bytes.TrimLeft(padded, "0"))
	return *word&bit != 0
}

func (c *IntegerSet) place(inRange int, number []byte) (word *uint64, bit uint64) {
	hash := xxh3.HashSeed(number, uint64(inRange))
	return &c.seen[hash>>6%uint64(len(c.seen))], 1 << (hash & 63)
}
