package join

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"math/rand/v2"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/mem"
)

// A filter is a Bloom filter in which a key sets three bits of one word, so that a test is one load. About one
// absent key in a hundred passes. It is a twentieth of the table's size, and has a cheaper hash of its own.
type filter struct {
	words []uint64
	seeds [2]uint64
}

const (
	// filterBytes is the filter's size for each key.
	filterBytes = 2
	// shortKey is the longest key that its first, middle and last word cover.
	shortKey = 24
	// middleTurn moves the bytes of the middle word off those of the first, to which it is added.
	middleTurn = 29
)

// lowBytes selects the bytes of a word that belong to a key of each length.
var lowBytes = func() (masks [shortKey + 1]uint64) {
	for size := range masks {
		masks[size] = 1<<(8*min(size, 8)) - 1
	}
	return masks
}()

// newFilter returns a filter of some keys. They are few beside those that it will test, so it is made roomy.
func newFilter(keys iter.Seq[[]byte], count int) *filter {
	f := new(filter)
	f.reset(2 * count)
	for key := range keys {
		word, mask := f.locate(key)
		*word |= mask
	}
	return f
}

func (f *filter) reset(keys int) {
	size := keys*filterBytes/8 + 512
	if clear(f.words[:min(size, cap(f.words))]); size > cap(f.words) {
		f.words = mem.Slab[uint64](size)
	}
	f.words, f.seeds = f.words[:size], [2]uint64{rand.Uint64(), rand.Uint64()}
}

func (f *filter) fill(table *keytable.Table[int64], workers int) {
	f.reset(table.Len())
	inShares(table.Len(), workers, func(share, shares int) {
		var room [keytable.Slack]byte
		f.add(table.Len()*share/shares, table.Len()*(share+1)/shares, func(number int) []byte { return table.Key(number, &room) })
	})
}

// add adds the keys of some numbers. Many goroutines may call it at once.
func (f *filter) add(first, end int, key func(number int) []byte) {
	var words [64]*uint64
	var masks [len(words)]uint64
	for ; first < end; first += len(words) {
		count := min(len(words), end-first)
		for i := range count { // loads let their cache misses overlap, as the changes below would not
			words[i], masks[i] = f.locate(key(first + i))
			masks[i] &^= atomic.LoadUint64(words[i])
		}
		for i := range count {
			if masks[i] != 0 {
				atomic.OrUint64(words[i], masks[i])
			}
		}
	}
}

// fitted returns a filter whose size was guessed, made as small as its keys allow. It returns nil for one that is too full to be of use.
func (f *filter) fitted() *filter {
	if f == nil {
		return nil
	}
	set := 0
	for _, word := range f.words {
		set += bits.OnesCount64(word)
	}
	if set > 45*len(f.words) { // a third of the absent keys would pass
		return nil
	}
	for ; set < 6*len(f.words) && len(f.words)%2 == 0; f.words = f.words[:len(f.words)/2] {
		for i := range len(f.words) / 2 { // locate gives a key half the place among half the words
			f.words[i] = f.words[2*i] | f.words[2*i+1]
		}
	}
	return f
}

// locate returns the bits of a key, whose capacity must be 8 bytes or more.
func (f *filter) locate(key []byte) (word *uint64, mask uint64) {
	var hash uint64
	if size := len(key); size > shortKey {
		hash = xxh3.HashSeed(key, f.seeds[0])
	} else {
		word := func(at int) uint64 { return binary.LittleEndian.Uint64(key[at:][:8]) & lowBytes[size] }
		last := max(size-8, 0)
		hi, lo := bits.Mul64((word(0)+bits.RotateLeft64(word(last/2), middleTurn))^f.seeds[0], word(last)^f.seeds[1])
		hash = hi ^ lo
	}
	return &f.words[hash>>32*uint64(len(f.words))>>32], 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63)
}

// pass appends to rows which keys may be in the table. The tests of 64 keys are gathered in a word, since a store
// whose address hangs on each test would keep their cache misses from overlapping.
func (f *filter) pass(rows []uint32, data []byte, keys []scan.Span) []uint32 {
	for first := 0; first < len(keys); first += 64 {
		some := keys[first:min(first+64, len(keys))]
		passed, ok := testShort(f, data, some)
		if !ok {
			passed = f.test(data, some)
		}
		for ; passed != 0; passed &= passed - 1 {
			rows = append(rows, uint32(first+bits.TrailingZeros64(passed)))
		}
	}
	return rows
}

// test returns a bit for each of 1 to 64 keys, set if it may be in the table.
func (f *filter) test(data []byte, keys []scan.Span) (passed uint64) {
	var words [64]*uint64
	var masks [len(words)]uint64
	for i, key := range keys {
		words[i], masks[i] = f.locate(data[key.Start:key.End])
	}
	for i := range keys { // apart from the hashing, whose branches would keep the cache misses from overlapping
		_, set := bits.Sub64(masks[i]&^*words[i], 1, 0)
		passed |= set << i
	}
	return passed
}
