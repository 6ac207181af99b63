package keytable

import (
	"unsafe"

	"github.com/millrace/millrace/internal/scan"
)

// hashShortKeys also starts to fetch each key's slot of the index. There must be a probe for each key,
// and slack in data after each.
//
//go:noescape
func hashShortKeys(probes []probe, data []byte, keys []scan.Span, seed *packedKey, index []uint32) bool

// lookUp also starts to fetch the entries of a large table, some probes ahead.
//
//go:noescape
func lookUp(numbers []uint32, probes []probe, t *view, add bool) bool

//go:noescape
func recall(numbers []uint32, data []byte, keys []scan.Span, t *view) bool

// prefetch starts to fetch some elements of an array, each of the given size. They may lie past its length.
//
//go:noescape
func prefetch(array unsafe.Pointer, length int, elements []uint32, size int)

//go:noescape
func scatterShort(numbers []uint32, data []byte, keys []scan.Span, factors *packedKey, shift uint) bool
