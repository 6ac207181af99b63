package agg

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/millrace/millrace/internal/scan"
)

// A trend is the set of the orders that a sequence of keys has kept. While any is left, no key can have come back.
// The orders are that of bytes, and that with shorter keys first, which sorted whole numbers have. Each may run either way.
type trend uint8

const (
	bytesUp trend = 1 << iota
	bytesDown
	lengthUp
	lengthDown

	anyTrend = bytesUp | bytesDown | lengthUp | lengthDown
)

// steps is the trend of two different keys, by three bits: whether the second has higher bytes, is longer, and is shorter.
var steps = [8]trend{
	0: bytesDown | lengthDown, 2: bytesDown | lengthUp, 4: bytesDown | lengthDown,
	1: bytesUp | lengthUp, 3: bytesUp | lengthUp, 5: bytesUp | lengthDown,
}

func step(higher bool, growth int) trend {
	return steps[bit(higher)|bit(growth > 0)<<1|bit(growth < 0)<<2]
}

// trendBetween is the trend of two keys that follow each other. They may be equal.
func trendBetween(before, key []byte) trend {
	order := bytes.Compare(key, before)
	if order == 0 {
		return anyTrend
	}
	return step(order > 0, len(key)-len(before))
}

// trendOf is the trend of some keys, which have slack.
func trendOf(data []byte, keys []scan.Span) trend {
	t := anyTrend
	var before uint64
	var sizeBefore int
	for i, key := range keys {
		word, size := firstWord(data, key), key.End-key.Start
		switch {
		case i == 0:
		case word != before:
			t &= step(word > before, size-sizeBefore)
		default:
			t &= trendBetween(textOf(data, keys[i-1]), textOf(data, key))
		}
		before, sizeBefore = word, size
	}
	return t
}

// firstWord returns the first eight bytes of a key, padded with zeros.
func firstWord(data []byte, key scan.Span) uint64 {
	return binary.BigEndian.Uint64(data[key.Start:key.Start+8]) &^ (math.MaxUint64 >> uint(8*(key.End-key.Start)))
}
