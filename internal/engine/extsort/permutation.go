package extsort

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/millrace/millrace/internal/scan"
)

// A Permutation sorts a few keys that are all in memory, without a Sorter. Its memory is reused.
type Permutation struct {
	batch   Batch
	records Records
	numbers []byte
	spans   []scan.Span

	places, tied, order []uint32
}

// Of returns the indices of keys, in the order of those. It reuses the memory of buf. Text must have 32 bytes of spare capacity.
func (p *Permutation) Of(buf []uint32, text []byte, keys []scan.Span) []uint32 {
	const step = 256
	p.numbers, p.spans = sized(p.numbers, 4*step+slack), sized(p.spans, step)
	p.batch.Reset()
	p.batch.data = slices.Grow(p.batch.data, len(text)+(shortHeader+4)*len(keys)+4*longMark)
	for first := 0; first < len(keys); first += step {
		for i := range step {
			binary.LittleEndian.PutUint32(p.numbers[4*i:], uint32(first+i))
			p.spans[i] = scan.Span{Start: 4 * i, End: 4*i + 4}
		}
		some := keys[first:min(first+step, len(keys))]
		p.batch.AddAll(text, some, p.numbers, p.spans[:len(some)])
	}
	data := slices.Grow(p.batch.data, slack)
	p.records.items = sized(p.records.items, len(keys))
	p.records.shared = sharedInWord(text, keys)
	p.records.sort(data, len(keys), nil)
	buf = sized(buf, len(keys))
	for i, item := range p.records.items {
		buf[i] = binary.LittleEndian.Uint32(data[locate(data, offsetOf(item)).value:])
	}
	return buf
}

// OfWords is Of for keys that are costly to fetch. It is given a number for each that is lower only for a lower key,
// such as its first eight bytes, and asks only for the keys that those do not tell apart.
func (p *Permutation) OfWords(buf []uint32, words []uint64, fetch func(indices []uint32) ([]byte, []scan.Span)) []uint32 {
	items, r := sized(p.records.items, len(words)), &p.records.radix
	for i := range items {
		items[i] = uint64(i)
	}
	if p.records.items, r.words = items, append(r.words[:0], words...); len(items) > 1 {
		r.sortByWords(items)
	}
	buf, p.places, p.tied = sized(buf, len(items)), p.places[:0], p.tied[:0]
	for i, item := range items {
		buf[i] = uint32(item)
		if i > 0 && (item^items[i-1])&rankMask == 0 || i+1 < len(items) && (item^items[i+1])&rankMask == 0 {
			p.places, p.tied = append(p.places, uint32(i)), append(p.tied, uint32(item))
		}
	}
	if len(p.tied) == 0 {
		return buf
	}
	text, keys := fetch(p.tied)
	p.order = p.Of(p.order, text, keys)
	for i, at := range p.order {
		buf[p.places[i]] = p.tied[at]
	}
	return buf
}

// sharedInWord returns how many of their first eight bytes all keys agree on, if padded with zeros.
func sharedInWord(text []byte, keys []scan.Span) int {
	some, all := uint64(0), uint64(math.MaxUint64)
	for _, key := range keys {
		word := firstWord(text, key)
		some, all = some|word, all&word
	}
	return bits.LeadingZeros64(some^all) / 8
}

// firstWord returns the first eight bytes of a key, padded with zeros.
func firstWord(text []byte, key scan.Span) uint64 {
	return base(text).word(key.Start) &^ (math.MaxUint64 >> uint(8*(key.End-key.Start)))
}
