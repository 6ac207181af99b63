//go:build !amd64

package agg

import (
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/scan"
)

func foldTogether([]decimal.Small, int, []uint32, [][]decimal.Small, []lane) (cells, rows int) {
	return 1, 0
}

func numberRuns(targets, starts []uint32, data []byte, keys []scan.Span) uint32 {
	return numberRunsPortable(targets, starts, data, keys)
}

func traceRuns(list Keys, data []byte, keys []scan.Span) (Keys, trend) {
	return list.appendAll(data, keys), trendOf(data, keys)
}

func copyKeys(dst []byte, keys []scan.Span, data []byte, bounds []uint32, stride, fields int, seen *byteRange) bool {
	return copyKeysPortable(dst, keys, data, bounds, stride, fields, seen)
}

func addWhileRoom(pages []byte, tails []tail, groups []uint32, values []decimal.Small, tag byte) int {
	return addWhileRoomPortable(pages, tails, groups, values, tag)
}
