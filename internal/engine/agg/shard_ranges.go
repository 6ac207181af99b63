package agg

import (
	"bytes"
	"math"
	"slices"

	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/engine/extsort"
	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/scan"
)

// ranges give each shard a stretch of keys, higher than those of the shard before it. They tell keys apart by
// their words: the eight bytes after the start that most keys share.
type ranges struct {
	shared []byte
	// highest is the last word of each range. Those after the last range let a search run past it.
	highest [2 * shards]uint64
	// The search for a word begins at the range that start has for its top bits, and looks at so many from there.
	start [1 << startBits]uint16
	reach uint32 // a power of two
}

const (
	// perRange is how many keys are drawn to place a range.
	perRange  = 16
	startBits = 16
)

// learnRanges returns ranges that would share out the keys of a table evenly. It must have some.
func learnRanges(keys *keytable.Table[decimal.Small]) *ranges {
	drawn := make([][]byte, shards*perRange)
	rooms := make([][slack]byte, len(drawn))
	for i := range drawn {
		drawn[i] = keys.Key(i*keys.Len()/len(drawn), &rooms[i])
	}
	slices.SortFunc(drawn, bytes.Compare)
	low, high, shared := drawn[perRange], drawn[len(drawn)-perRange], 0
	for shared < min(len(low), len(high), maxShardKey) && low[shared] == high[shared] {
		shared++
	}
	r := &ranges{shared: bytes.Clone(low[:shared])}
	fill(r.highest[:], math.MaxUint64)
	for shard := range shards - 1 {
		r.highest[shard] = extsort.Word(drawn[(shard+1)*perRange], r.shared)
	}
	r.index()
	return r
}

// index sets start and reach.
func (r *ranges) index() {
	shard := 0
	r.reach = 1
	for top := range r.start {
		r.start[top] = uint16(shard)
		for shard < shards-1 && r.highest[shard]>>(64-startBits) == uint64(top) {
			shard++
		}
		for int(r.reach) <= shard-int(r.start[top]) {
			r.reach *= 2
		}
	}
}

// find sets the shard of each key. It returns words, which is its scratch space.
func (r *ranges) find(targets []uint32, words []uint64, data []byte, keys []scan.Span) []uint64 {
	words, targets = extended(words[:0], len(keys)), targets[:len(keys)]
	if len(r.shared) == 0 {
		firstWords(words, data[:cap(data)], keys)
	} else {
		for i, key := range keys {
			words[i] = extsort.Word(textOf(data, key), r.shared)
		}
	}
	r.search(targets, words)
	return words
}

// firstWordsPortable is Word for many keys, where no start is shared.
func firstWordsPortable(words []uint64, data []byte, keys []scan.Span) {
	for i, key := range keys {
		words[i] = firstWord(data, key)
	}
}

// searchPortable is a binary search for all words at once, a step at a time, so that no step waits for the one before it.
func (r *ranges) searchPortable(targets []uint32, words []uint64) {
	for i, word := range words {
		targets[i] = uint32(r.start[word>>(64-startBits)])
	}
	for half := r.reach / 2; half > 0; half /= 2 {
		for i, word := range words {
			targets[i] += half * bit(word > r.highest[targets[i]+half-1])
		}
	}
}
