//go:build !amd64

package keytable

import (
	"runtime"
	"unsafe"

	"github.com/millrace/millrace/internal/scan"
)

func hashShortKeys(probes []probe, hashes []uint64, data []byte, keys []scan.Span) bool {
	return hashShortKeysPortable(probes, hashes, data, keys)
}

func guess(b *Batch, t *view) { guessPortable(b, t) }

func settle(b *Batch, t *view, add bool) { settlePortable(b, t, add) }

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
