//go:build !amd64

package keytable

import (
	"runtime"
	"unsafe"

	"github.com/millrace/millrace/internal/scan"
)

func hashShortKeys(probes []probe, data []byte, keys []scan.Span, seed *packedKey, _ []uint32) bool {
	return hashShortKeysPortable(probes, data, keys, seed)
}

func lookUp(numbers []uint32, probes []probe, t *view, add bool) bool {
	if t.count > cachedKeys {
		warm(numbers, probes, t)
	}
	return lookUpPortable(numbers, probes, t, add)
}

// warm starts to fetch the entries that the probes are likely to find: those in their first or second
// slot that have the same bits of the hash. BenchmarkInsert shows the gain.
func warm(likely []uint32, probes []probe, t *view) {
	index, mask := t.index, uint32(len(t.index)-1)
	for i, p := range probes {
		tag := uint32(p.hash>>32) &^ mask
		likely[i] = min((index[uint32(p.hash)&mask]^tag)-1, (index[uint32(p.hash+1)&mask]^tag)-1)
		if likely[i] >= uint32(t.count) {
			likely[i] = 0
		}
	}
	Prefetch(t.entries, likely, len(t.blank))
}

func recall(numbers []uint32, data []byte, keys []scan.Span, t *view) bool {
	return recallPortable(numbers, data, keys, t)
}

// prefetch has no instruction in Go, but the misses of loads that nothing waits for overlap too.
func prefetch(array unsafe.Pointer, length int, elements []uint32, size int) {
	var sum byte
	for _, i := range elements {
		if int(i) < length {
			sum += *(*byte)(unsafe.Add(array, int(i)*size))
		}
	}
	runtime.KeepAlive(sum)
}

func scatterShort(numbers []uint32, data []byte, keys []scan.Span, factors *packedKey, shift uint) bool {
	return scatterShortPortable(numbers, data, keys, factors, shift)
}
