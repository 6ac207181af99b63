package extsort

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/scan"
)

func TestOfWordsSortsAsWholeKeysDo(t *testing.T) {
	random, p := rand.New(rand.NewPCG(1, 2)), new(Permutation)
	for _, format := range []string{"%d", "%x.html", "%012d", "the same start %d", "%d\x00"} {
		for _, n := range []int{0, 1, 2, 20, 3000} {
			var keys batch.Builder
			var words []uint64
			for i := range n {
				keys.Add(fmt.Appendf(keys.Data, format, random.Int64N(1e12)>>random.IntN(40)))
				words = append(words, Word(keys.At(i), nil))
			}
			all := keys.Done()
			order := p.OfWords(nil, words, func(indices []uint32) (_ []byte, some []scan.Span) {
				for _, i := range indices {
					some = append(some, all.Spans[i])
				}
				return all.Data, some
			})
			sorted := slices.IsSortedFunc(order, func(a, b uint32) int { return bytes.Compare(all.At(int(a)), all.At(int(b))) })
			if slices.Sort(order); !sorted || len(slices.Compact(order)) != n {
				t.Errorf("%d keys like %q are not in order", n, format)
			}
		}
	}
}
