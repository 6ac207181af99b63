package agg

import (
	"slices"

	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/scan"
)

// foldTogether folds the first few cells of each group, until an input is of another scale than its cell, or a sum
// overflows. It returns how many cells it has taken on, and how many rows it has done for them.
func foldTogether(words []decimal.Small, stride int, targets []uint32, inputs [][]decimal.Small, lanes []lane) (cells, rows int) {
	switch {
	case len(lanes) == 1 && lanes[0] == 0:
		return 1, foldOneSum(words, stride, targets, inputs[0][:len(targets)])
	case len(lanes) == 1 || !scan.HasAVX2:
		return 1, 0
	}
	cells = min(len(lanes)&^1, 4)
	return cells, foldAVX2(words, stride, targets, inputs[:cells], lanes[:cells])
}

//go:noescape
func foldAVX2(words []decimal.Small, stride int, targets []uint32, inputs [][]decimal.Small, lanes []lane) int

//go:noescape
func foldOneSum(words []decimal.Small, stride int, targets []uint32, inputs []decimal.Small) int

func numberRuns(targets, starts []uint32, data []byte, keys []scan.Span) uint32 {
	if len(keys) == 1 || !scan.HasAVX2 { // a key that is alone may be huge, and have no slack
		return numberRunsPortable(targets, starts, data, keys)
	}
	return numberRunsAVX2(targets[:len(keys)], starts[:len(keys)], data, keys)
}

//go:noescape
func numberRunsAVX2(targets, starts []uint32, data []byte, keys []scan.Span) uint32

// traceRuns adds the keys of some runs to a list, and returns their trend. No key equals the one before it.
func traceRuns(list Keys, data []byte, keys []scan.Span) (Keys, trend) {
	if len(keys) < 2 || !scan.HasAVX2 {
		return list.appendAll(data, keys), trendOf(data, keys)
	}
	at := len(list)
	list = extended(list, len(keys)*(1+runSlack))
	done, size, bytesAny, bytesAll, lengthAny, lengthAll := traceAVX2(list[at:], data, keys)
	t := bytesUp*trend(bit(bytesAny >= 0)) | bytesDown*trend(bit(bytesAll < 0)) |
		lengthUp*trend(bit(lengthAny >= 0)) | lengthDown*trend(bit(lengthAll < 0))
	return list[:at+size].appendAll(data, keys[done:]), t & trendOf(data, keys[max(done-1, 0):])
}

// traceAVX2 stops at a key of over runSlack bytes.
//
//go:noescape
func traceAVX2(dst, data []byte, keys []scan.Span) (done, size, bytesAny, bytesAll, lengthAny, lengthAll int)

func copyKeys(dst []byte, keys []scan.Span, data []byte, bounds []uint32, stride, fields int, seen *byteRange) bool {
	if !scan.HasAVX2 {
		return copyKeysPortable(dst, keys, data, bounds, stride, fields, seen)
	}
	var least, most [runSlack]byte
	_, _ = dst[len(keys)*runSlack-1], data[bounds[(len(keys)-1)*stride+fields]+runSlack] // the last that are touched
	short := copyKeysAVX2(&dst[0], keys, &data[0], &bounds[0], stride, fields, &least, &most)
	*seen = byteRange{slices.Min(least[:]), slices.Max(most[:])}
	return short
}

//go:noescape
func copyKeysAVX2(dst *byte, keys []scan.Span, data *byte, bounds *uint32, stride, fields int, least, most *[runSlack]byte) bool

// addWhileRoom also starts to fetch the place of each note, some rows ahead.
//
//go:noescape
func addWhileRoom(pages []byte, tails []tail, groups []uint32, values []decimal.Small, tag byte) int
