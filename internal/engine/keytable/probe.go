package keytable

// The loops that every key passes through. On amd64 they have twins in assembly.

import (
	"math/rand/v2"

	"github.com/zeebo/xxh3"

	"github.com/millrace/millrace/internal/scan"
)

// A view is a Table as these loops see it, whatever the type of its cells.
type view struct {
	index          []uint32
	entries, blank []uint64
	count          int
}

// hashShortKeysPortable sets a probe for each key, and reports whether all keys were short. The probes
// of the others mean nothing.
func hashShortKeysPortable(probes []probe, data []byte, keys []scan.Span, seed *packedKey) bool {
	probes, longest := probes[:len(keys)], 0
	for i, span := range keys {
		key := pack(data, span)
		probes[i] = probe{key, key.hash(seed)}
		longest = max(longest, span.End-span.Start)
	}
	return longest <= maxPacked
}

// lookUpPortable sets the number of each probe's key. It adds a key that is absent if asked to, for which the table
// must have room. Otherwise it gives that key Absent, and reports false.
func lookUpPortable(numbers []uint32, probes []probe, t *view, add bool) bool {
	numbers, all := numbers[:len(probes)], true
	index, mask, width := t.index, uint32(len(t.index)-1), len(t.blank)
	for i := range probes {
		p := &probes[i]
		tag := uint32(p.hash>>32) &^ mask
		for slot := uint32(p.hash) & mask; ; slot = (slot + 1) & mask {
			if index[slot] == 0 && !add {
				numbers[i], all = Absent, false
				break
			}
			if index[slot] == 0 {
				entry := t.entries[t.count*width:]
				copy(entry, t.blank)
				entry[0], entry[1], entry[2] = p.key.a, p.key.b, p.key.c
				t.count++
				index[slot] = tag | uint32(t.count)
			}
			number := (index[slot] ^ tag) - 1
			if number >= mask {
				continue // the hash bits differ
			}
			if entry := t.entries[int(number)*width:]; (packedKey{entry[0], entry[1], entry[2]}) == p.key {
				numbers[i] = number
				break
			}
		}
	}
	return all
}

// recallPortable sets the number of each key, and gives up at one that is absent or long. With the entries in the
// cache, it is quicker to look at one than to compare hash bits first.
func recallPortable(numbers []uint32, data []byte, keys []scan.Span, t *view) bool {
	numbers = numbers[:len(keys)]
	index, mask, width := t.index, uint32(len(t.index)-1), len(t.blank)
	for i, span := range keys {
		if span.End-span.Start > maxPacked {
			return false
		}
		key := pack(data, span)
		for slot := uint32(key.hash(&seed)) & mask; ; slot = (slot + 1) & mask {
			if index[slot] == 0 {
				return false
			}
			numbers[i] = index[slot]&mask - 1
			if entry := t.entries[int(numbers[i])*width:]; (packedKey{entry[0], entry[1], entry[2]}) == key {
				break
			}
		}
	}
	return true
}

// Scatter gives each key a number of so many bits, by a hash that has nothing to do with that of a table, and takes half the
// time. Data must have the capacity that Table.Hash asks for.
func Scatter(numbers []uint32, data []byte, keys []scan.Span, bits uint) {
	if scatterShort(numbers[:len(keys)], data[:cap(data)], keys, &factors, 64-bits) {
		return
	}
	for i, key := range keys {
		if key.End-key.Start > maxPacked {
			numbers[i] = uint32(xxh3.HashSeed(data[key.Start:key.End], factors.a) >> (64 - bits))
		}
	}
}

var factors = packedKey{rand.Uint64() | 1, rand.Uint64() | 1, rand.Uint64() | 1}

// scatterShortPortable reports whether all keys were short. The numbers of the others mean nothing.
func scatterShortPortable(numbers []uint32, data []byte, keys []scan.Span, factors *packedKey, shift uint) bool {
	longest := 0
	for i, span := range keys {
		key := pack(data, span)
		numbers[i], longest = uint32((key.a*factors.a+key.b*factors.b+(key.c&^longKey)*factors.c)>>shift), max(longest, span.End-span.Start)
	}
	return longest <= maxPacked
}
