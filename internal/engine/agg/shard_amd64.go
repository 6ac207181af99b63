package agg

import "github.com/millrace/millrace/internal/scan"

func appendRows(pool []byte, tails *[shards]tail, targets []uint32, b *vectors, first int) int {
	if !scan.HasAVX2 {
		return appendRowsPortable(pool, tails, targets, b, first)
	}
	return appendRowsLZCNT(pool, tails, targets, b, first)
}

// appendRowsLZCNT also starts to fetch the cache line that each shard will fill next.
//
//go:noescape
func appendRowsLZCNT(pool []byte, tails *[shards]tail, targets []uint32, b *vectors, first int) int

//go:noescape
func decodeRows(b *vectors, at, end int) (n, next int)

//go:noescape
func firstWords(words []uint64, data []byte, keys []scan.Span)

func (r *ranges) search(targets []uint32, words []uint64) {
	searchRanges(r, targets[:len(words)], words)
}

//go:noescape
func searchRanges(r *ranges, targets []uint32, words []uint64)
