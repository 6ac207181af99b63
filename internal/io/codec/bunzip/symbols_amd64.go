package bunzip

import (
	"sync"

	"github.com/millrace/millrace/internal/scan"
)

// nearRanks is how many of the recent bytes a vector holds.
const nearRanks = 32

// A move is what a symbol does to that vector. An instruction shuffles only within halves, so it takes two: one of the
// vector, and one of it with its halves swapped. Each gives 0 for the bytes that come from the other.
type move struct{ same, swapped [nearRanks]byte }

// moves are those of the symbols that stand for no further rank. They are made with the first decoder.
var moves = sync.OnceValue(func() *[nearRanks + 1]move {
	const half, none = nearRanks / 2, 0x80
	var all [nearRanks + 1]move
	for symbol := range all {
		for to := range nearRanks {
			from, rank := to, max(symbol-1, 0)
			if to <= rank {
				from = (to + rank) % (rank + 1)
			}
			same, swapped := byte(from%half), byte(none)
			if from/half != to/half {
				same, swapped = swapped, same
			}
			all[symbol].same[to], all[symbol].swapped[to] = same, swapped
		}
	}
	return &all
})

// takeCommon decodes up to left symbols, with no branch on their kind, and returns how many are left. It stops before
// one that has no quick entry, a far rank or no room.
func (d *decoder) takeCommon(table *codeTable, left int) int {
	if !scan.HasAVX2 || d.bit/8+groupSize*quickBits/8+32 > len(d.data) {
		return left
	}
	return takeCommonAVX2(d, table, moves(), left)
}

//go:noescape
func takeCommonAVX2(d *decoder, table *codeTable, moves *[nearRanks + 1]move, left int) int
