package extsort

import (
	"encoding/binary"
	"slices"

	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/scan"
)

// A grouper sorts a batch with few different keys, as a column of countries has. A radix sort would carry every
// copy of a key through all its passes, and then compare them to be sure. The grouper numbers the keys in a hash
// table, sorts one copy of each, and then puts each record in its place. See BenchmarkSort/few.
type grouper struct {
	table   *keytable.Table[int64]
	hashed  keytable.Batch
	spans   [keytable.BatchSize]scan.Span
	numbers []uint32 // of each record's key
	places  []uint32 // for each key, how many records it has; later, where the next of them goes
	keys    Batch    // one record for each key, whose value is its number
	sorted  []uint64 // the items of those
}

// sort orders items as r.sort does. It gives up, with the items as they were, if over half have a key of their own.
func (g *grouper) sort(r *radix, data []byte, items []uint64, shared int) bool {
	if !g.number(data, items) {
		return false
	}
	g.keys.Reset()
	g.sorted, g.places = sized(g.sorted, g.table.Len()), sized(g.places, g.table.Len())
	var room [keytable.Slack + slack]byte
	var value [4 + slack]byte
	for number := range g.sorted {
		key := g.table.Key(number, (*[keytable.Slack]byte)(room[:]))
		if len(key) < keytable.Slack {
			key = room[:len(key)] // with its slack
		}
		binary.LittleEndian.PutUint32(value[:], uint32(number))
		g.sorted[number] = uint64(len(g.keys.data))
		g.keys.Add(key, value[:4])
	}
	keys := slices.Grow(g.keys.data, slack)
	r.sort(keys, g.sorted, shared)

	places, ties, start := g.places, sized(r.ties, len(g.sorted)), uint32(0)
	clear(places)
	for _, number := range g.numbers {
		places[number]++
	}
	tied := 0
	for _, item := range g.sorted {
		place := &places[binary.LittleEndian.Uint32(keys[locate(keys, offsetOf(item)).value:])]
		count := *place
		ties[tied], *place = tie{start, start + count}, start
		start += count
		tied += int(min(count-1, 1))
	}
	r.words = append(r.words[:0], items...)
	for i, number := range g.numbers[:len(r.words)] {
		items[places[number]] = r.words[i]
		places[number]++
	}
	r.ties, r.repeats = ties[:tied], len(items)-len(g.sorted)
	return true
}

// number finds the number of each record's key.
func (g *grouper) number(data []byte, items []uint64) bool {
	if g.table == nil {
		g.table = keytable.New[int64](nil, 0) // with no limit it stays on the heap, and needs no Close
	}
	g.table.Clear()
	defer g.hashed.Release()
	g.numbers = g.numbers[:0]
	for some := range slices.Chunk(items, len(g.spans)) {
		spans := g.spans[:len(some)]
		for i, offset := range some {
			l := locate(data, int(offset))
			spans[i] = scan.Span{Start: l.key(), End: l.key() + l.keyLen}
		}
		g.table.Hash(&g.hashed, data, spans)
		numbers, err := g.table.Insert(&g.hashed)
		if err != nil || g.table.Len() > len(items)/2 {
			return false
		}
		g.numbers = append(g.numbers, numbers...)
	}
	return true
}
