package partition

import (
	"math/rand/v2"
	"testing"

	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/tool/partition/rule"
)

func BenchmarkGroup(b *testing.B) {
	const buckets, blockSize = 16, 256 << 10
	rng := rand.New(rand.NewPCG(1, 2))
	block := routed{data: make([]byte, blockSize+2*scan.Short)}
	for start := uint32(0); start < blockSize; {
		end := start + 10 + rng.Uint32N(16)
		block.lines, start = append(block.lines, line{start, end, rng.Uint32N(buckets)}), end
	}
	r := router{rule: &rule.Rule{Buckets: buckets}}
	b.SetBytes(blockSize)
	for b.Loop() {
		r.group(&block)
	}
}
