package join

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/scan"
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
	// shortKey is the longest key that its first and last word cover.
	shortKey = 16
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
	f.words, f.seeds = slices.Grow(f.words[:0], size)[:size], [2]uint64{rand.Uint64(), rand.Uint64()}
	clear(f.words)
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
		first, last := binary.LittleEndian.Uint64(key[:8]), binary.LittleEndian.Uint64(key[max(size-8, 0):][:8])
		hi, lo := bits.Mul64(first&lowBytes[size]^f.seeds[0], last&lowBytes[size]^f.seeds[1])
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
	for _, key := range slices.Backward(keys) {
		word, mask := f.locate(data[key.Start:key.End])
		passed <<= 1
		if *word&mask == mask {
			passed++
		}
	}
	return passed
}
