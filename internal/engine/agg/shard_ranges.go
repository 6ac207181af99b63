package agg

import (
	"bytes"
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
	// tree holds the highest word of each range but the last. Its root is at 1, and the children of i at 2i and 2i+1.
	tree [shards]uint64
}

// perRange is how many keys are drawn to place a range.
const perRange = 16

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
	for level := 1; level < shards; level *= 2 {
		for i := range level {
			r.tree[level+i] = extsort.Word(drawn[(2*i+1)*len(drawn)/(2*level)], r.shared)
		}
	}
	return r
}

// find sets the shard of each key. It returns words, which is its scratch space.
func (r *ranges) find(targets []uint32, words []uint64, data []byte, keys []scan.Span) []uint64 {
	words = extended(words[:0], len(keys))
	if len(r.shared) == 0 {
		firstWords(words, data[:cap(data)], keys)
	} else {
		for i, key := range keys {
			words[i] = extsort.Word(textOf(data, key), r.shared)
		}
	}
	searchTree(targets, words, &r.tree)
	return words
}

// firstWords is word for many keys, where no start is shared. Inlined, its loop would run out of registers.
//
//go:noinline
func firstWords(words []uint64, data []byte, keys []scan.Span) {
	words = words[:len(keys)]
	for i, key := range keys {
		words[i] = firstWord(data, key)
	}
}

func searchTreePortable(targets []uint32, words []uint64, tree *[shards]uint64) {
	for i, word := range words {
		node := uint32(1)
		for node < shards {
			node = 2*node + bit(word > tree[node])
		}
		targets[i] = node - shards
	}
}
