package sorting

import (
	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/scan"
)

// shapes has, for each length of a short key, a mask of its bytes and a vector whose last byte is that length.
//
//nolint:unused // the assembly reads it
var shapes = func() (all [32]struct{ keep, length [32]byte }) {
	for n := range all {
		for i := range n {
			all[n].keep[i] = 0xff
		}
		all[n].length[31] = byte(n)
	}
	return all
}()

// findHeads is findHeadsPortable, for data that has batch.Slack.
func findHeads(heads []uint32, data []byte, spans []batch.Span) (count, ascending int) {
	if scan.HasAVX2 {
		return findHeadsAVX2(heads[:len(spans)], data, spans)
	}
	return findHeadsPortable(heads, data, spans)
}

//go:noescape
func findHeadsAVX2(heads []uint32, data []byte, spans []batch.Span) (count, ascending int)
