package keytable

// The loops that every key passes through. On amd64 they have twins in assembly.
//
// One loop that hashed a key, found its slot and compared its entry would wait some fifty cycles for each key, and a
// processor looks only two or three such keys ahead. So each step is a loop of its own. The first guess at a key's number
// is nearly always right, and only the keys for which it is not take a loop with branches. BenchmarkInsert times them.

import (
	"math/bits"

	"github.com/millrace/millrace/internal/scan"
)

// lanes is how many keys the twins take at a time, and how many slots a guess looks at.
const lanes = 4

// mostAtOnce is how many they compare at a time.
const mostAtOnce = 2 * lanes

// A view is a Table as these loops see it, whatever the type of its cells.
type view struct {
	index          []uint32
	entries, blank []uint64
	count          int
}

func (t *view) key(number uint32) packedKey {
	entry := t.entries[int(number)*len(t.blank):][:packedWords]
	return packedKey{entry[0], entry[1], entry[2]}
}

// hashShortKeysPortable sets the probe and the hash of each key, and reports whether all keys were short. Those
// of the others mean nothing.
func hashShortKeysPortable(probes []probe, hashes []uint64, data []byte, keys []scan.Span) bool {
	probes, hashes, longest := probes[:len(keys)], hashes[:len(keys)], 0
	for i, span := range keys {
		key := pack(data, span)
		probes[i].key, hashes[i] = key, key.hash()
		longest = max(longest, span.End-span.Start)
	}
	return longest <= maxPacked
}

// guessPortable gives each key the number in one of its first few slots that has the same bits of the hash, or else any
// number. It then marks the keys for which that is wrong. The table must not be empty.
func guessPortable(b *Batch, t *view) {
	numbers, mask := b.numbers[:len(b.hashes)], uint32(len(t.index)-1)
	for i, hash := range b.hashes {
		tag, slots := uint32(hash>>32)&^mask, t.index[min(uint32(hash)&mask, mask+1-lanes):][:lanes]
		numbers[i] = min(min(slots[0]^tag, slots[1]^tag, slots[2]^tag, slots[3]^tag)-1, uint32(t.count-1))
	}
	clear(b.missed)
	for i, number := range numbers {
		held, key := t.key(number), &b.probes[i].key
		b.missed[i/64] |= uint64(bit((held.a^key.a)|(held.b^key.b)|(held.c^key.c) != 0)) << (i % 64)
	}
}

// trimMissed clears the bits past the last key.
func (b *Batch) trimMissed() { b.missed[len(b.missed)-1] &= ^uint64(0) >> (-len(b.hashes) & 63) }

// eachMissed yields the keys whose numbers were not guessed.
func (b *Batch) eachMissed(yield func(int) bool) {
	for i, word := range b.missed {
		for ; word != 0; word &= word - 1 {
			if !yield(64*i + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// settlePortable sets the number of each key that was missed. It adds one that is absent if asked to, for which the table
// must have room, and otherwise gives it Absent. All must be short.
func settlePortable(b *Batch, t *view, add bool) {
	index, mask := t.index, uint32(len(t.index)-1)
	for i := range b.eachMissed {
		key, tag := b.probes[i].key, uint32(b.hashes[i]>>32)&^mask
		for slot := uint32(b.hashes[i]) & mask; ; slot = (slot + 1) & mask {
			if index[slot] == 0 && !add {
				b.numbers[i] = Absent
				break
			}
			if index[slot] == 0 {
				entry := t.entries[t.count*len(t.blank):]
				copy(entry, t.blank)
				entry[0], entry[1], entry[2] = key.a, key.b, key.c
				t.count++
				index[slot] = tag | uint32(t.count)
			}
			if number := (index[slot] ^ tag) - 1; number < mask && t.key(number) == key {
				b.numbers[i] = number
				break
			}
		}
	}
}

// Scatter gives each key of b a number of up to 15 bits, which have nothing to do with its place in a table.
func (b *Batch) Scatter(numbers []uint32, width uint) {
	for i, hash := range b.hashes[:len(numbers)] {
		numbers[i] = uint32(hash>>32) & (1<<width - 1)
	}
}
