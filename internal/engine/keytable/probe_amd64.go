package keytable

import (
	"unsafe"

	"github.com/millrace/millrace/internal/scan"
)

func hashShortKeys(probes []probe, hashes []uint64, data []byte, keys []scan.Span) bool {
	done, short := 0, true
	if len(keys) >= lanes && scan.HasAVX2 {
		done = len(keys) &^ (lanes - 1)
		short = hashAVX2(probes[:done], hashes[:done], data, keys[:done])
	}
	return hashShortKeysPortable(probes[done:], hashes[done:], data, keys[done:]) && short
}

// hashAVX2 does not check that there is slack in data after each key.
//
//go:noescape
func hashAVX2(probes []probe, hashes []uint64, data []byte, keys []scan.Span) bool

func guess(b *Batch, t *view) {
	if len(b.hashes) == 0 || !scan.HasAVX2 {
		guessPortable(b, t)
		return
	}
	_ = t.entries[:t.count*len(t.blank)+1]
	guessAVX2(b, t)
	compareAVX2(b, t)
	b.trimMissed()
}

// guessAVX2 is the first loop of guessPortable. In a large table it fetches slots ahead.
//
//go:noescape
func guessAVX2(b *Batch, t *view)

// compareAVX2 is the second, and fetches entries ahead. It reads one word past a key.
//
//go:noescape
func compareAVX2(b *Batch, t *view)

//go:noescape
func settle(b *Batch, t *view, add bool)

// prefetch starts to fetch some elements of an array, each of the given size. They may lie past its length.
//
//go:noescape
func prefetch(array unsafe.Pointer, length int, elements []uint32, size int)
