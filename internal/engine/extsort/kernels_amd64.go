package extsort

// Each kernel does the usual records of a loop that is also written in Go, and stops at any other, such as one with a long
// header. The loop in Go then does that record. So the tests that sort with and without them hold the two equal.

import (
	"github.com/millrace/millrace/internal/scan"
)

// squeezeAVX2 and findRangesAVX2 take a multiple of four items, and all the kernels at least one.
//
//go:noescape
func squeezeAVX2(items, words []uint64, s *squeezer)

//go:noescape
func findRangesAVX2(items, words []uint64, counts []uint32, d *splitter)

//go:noescape
func compareNeighboursAVX2(listed []uint64, data []byte, items []uint64, depth int)

// listShortAVX2 also stops at a key that is shorter than depth.
//
//go:noescape
func listShortAVX2(items, words []uint64, data []byte, at, depth int) (listed, end int)

// borrowAVX2 also stops at a key that does not start with shared. It returns the size of the values too.
//
//go:noescape
func borrowAVX2(items, words []uint64, text []byte, offset int, keys, values []scan.Span, shared []byte) (done, size int)

// The kernels that copy read lookAhead items past their last. They move no fewer than least bytes of each record, so that
// their loop over those is as long for most, and is predicted. They write from dst[n] on, and return where they end.
//
//go:noescape
func copyBorrowedAVX2(dst, text []byte, items []uint64, ends *uint32, least int) (done, end int)

//go:noescape
func copyRangesAVX2(dst, data []byte, items []uint64, ends *uint32, least, n int) (done, end int)

//go:noescape
func copyValuesAVX2(dst, data []byte, items []uint64, least, n int) (done, end int)

// addWithinAVX2 appends to dst, and reads no items. It starts no record past last.
//
//go:noescape
func addWithinAVX2(dst, text []byte, keys, values []scan.Span, least, last int) (done, end int)

// prefetch starts to fetch data into the cache.
//
//go:noescape
func prefetch(data []byte)
