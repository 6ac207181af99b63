package keytable

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"math/rand/v2"

	"github.com/millrace/millrace/internal/scan"
)

// packedKey is a key of up to maxPacked bytes in three words: the bytes, zeros, and in the last byte
// the length. Such keys are compared and hashed with no loop and no branch on their length, which a
// processor cannot predict.
type packedKey struct{ a, b, c uint64 }

const (
	packedWords = 3
	maxPacked   = 8*packedWords - 1
	lengthShift = 56
	// longKey, in place of the length, marks three words that stand for a longer key.
	longKey = 0xff << lengthShift
)

// A shape makes a packed key of the three words that start with it: it keeps its bytes, and adds its length.
type shape struct{ keep, length probe }

// shapes has that of each length. Its own length spares the bounds check.
var shapes = func() (all [32]shape) {
	for n := range maxPacked + 1 {
		ones := func(skip int) uint64 { return 1<<(8*min(max(n-skip, 0), 8)) - 1 }
		all[n].keep.key, all[n].length.key.c = packedKey{ones(0), ones(8), ones(16)}, uint64(n)<<lengthShift
	}
	return all
}()

// pack packs a key of up to maxPacked bytes, which must be followed by Slack in data.
func pack(data []byte, key scan.Span) packedKey {
	text, n := (*[Slack]byte)(data[key.Start:key.Start+Slack]), key.End-key.Start
	mask := &shapes[n&31].keep.key
	return packedKey{
		binary.LittleEndian.Uint64(text[0:]) & mask.a,
		binary.LittleEndian.Uint64(text[8:]) & mask.b,
		binary.LittleEndian.Uint64(text[16:])&mask.c | uint64(n)<<lengthShift,
	}
}

// unpack returns the key's bytes, which it writes to room.
func (k packedKey) unpack(room *[Slack]byte) []byte {
	binary.LittleEndian.PutUint64(room[0:], k.a)
	binary.LittleEndian.PutUint64(room[8:], k.b)
	binary.LittleEndian.PutUint64(room[16:], k.c)
	return room[:k.c>>lengthShift]
}

// seed differs in each run, since the keys that reach one reducer were chosen by a hash, or by an adversary.
var seed = probe{key: packedKey{rand.Uint64(), rand.Uint64(), rand.Uint64()}}

// hash multiplies only halves of words, which vector instructions can do. The sum is UMAC's NH, so that no choice of
// keys collides under many seeds. The rest spreads it over all the bits.
func (k packedKey) hash() uint64 {
	sum := halves(k.a^seed.key.a) + halves(k.b^seed.key.b) + halves(k.c^seed.key.c)
	sum = halves(sum) + bits.RotateLeft64(sum, 32)
	return sum ^ sum>>32
}

func halves(word uint64) uint64 { return word >> 32 * uint64(uint32(word)) }

// fullHash is hash for the key of an entry, which if it is long holds its own.
func (k packedKey) fullHash() uint64 {
	if k.c >= longKey {
		return k.a
	}
	return k.hash()
}

// MarkChanges sets changes[i] to 1 if a key differs from the one before it, and else to 0. It leaves
// changes[0] to the caller. Data must have the capacity that Table.Hash asks for.
func MarkChanges(changes []uint32, data []byte, keys []scan.Span) {
	if markShortChanges(changes, data, keys) {
		return
	}
	for i := 1; i < len(keys); i++ {
		changes[i] = bit(!bytes.Equal(data[keys[i-1].Start:keys[i-1].End], data[keys[i].Start:keys[i].End]))
	}
}

// markShortChanges gives up at a long key. It does not branch on a change, which would be mispredicted
// for each of many small groups. Inlined, its loop would run out of registers.
//
//go:noinline
func markShortChanges(changes []uint32, data []byte, keys []scan.Span) bool {
	changes = changes[:len(keys)]
	var before packedKey
	for i, span := range keys {
		if span.End-span.Start > maxPacked {
			return false
		}
		key := pack(data, span)
		changes[i], before = bit((key.a^before.a)|(key.b^before.b)|(key.c^before.c) != 0), key
	}
	return true
}

func bit(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}
