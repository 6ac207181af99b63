//go:build !amd64

package agg

import "github.com/millrace/millrace/internal/scan"

func appendRows(pool []byte, tails *[shards]tail, targets []uint32, b *vectors, first int) int {
	return appendRowsPortable(pool, tails, targets, b, first)
}

func decodeRows(b *vectors, at, end int) (n, next int) { return decodeRowsPortable(b, at, end) }

func firstWords(words []uint64, data []byte, keys []scan.Span) { firstWordsPortable(words, data, keys) }

func (r *ranges) search(targets []uint32, words []uint64) { r.searchPortable(targets, words) }
