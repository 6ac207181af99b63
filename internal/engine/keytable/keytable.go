// Package keytable numbers keys: the first different key is 0, the next is 1, and so on. It is the hash
// table behind aggregates, joins and the top rows of each key.
//
// A table is an open-addressed index over a dense array of entries. An entry is a key, packed into three
// words, and then some words for the caller, its cells, so that a key and its sums share a cache line.
// Entries lie in the order of their numbers, which keeps the frequent keys of skewed data close together.
//
// Keys are handled a batch at a time, in short loops with no branches (probe.go). The steps of many keys then overlap,
// and so do their two cache misses, one in the index and one in the entries:
//
//	table.Hash(&batch, data, keys)      // packs and hashes the keys
//	if table.SizeWith(&batch) > limit { // the caller decides what to do when memory is full
//		...
//		table.Clear()
//	}
//	numbers, err := table.Insert(&batch) // or table.Find(&batch), which adds nothing
package keytable

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/mem"
)

const (
	// Slack is how many bytes are loaded from the start of a key, however short it is.
	Slack = 24
	// BatchSize is a good number of keys for a Batch: few enough for their pages to stay in the TLB.
	BatchSize = 256
	// Absent is the number that Find gives a key that the table lacks.
	Absent = math.MaxUint32
	// MaxKeys is the most keys that a table can number. SizeWith passes any limit before that.
	MaxKeys = 1 << 30

	minIndex = 1 << 12
	// cachedKeys is about how many entries stay in a core's own cache, while the input streams through it.
	cachedKeys = 1 << 14
)

// A Batch is some keys, hashed. It belongs to one goroutine, and serves any table. The zero value is ready.
type Batch struct {
	data    []byte
	keys    []scan.Span
	probes  []probe
	hashes  []uint64
	long    int // the bytes in keys that are too long to pack
	numbers []uint32
	missed  []uint64 // a bit for each key whose number was not guessed

	recalled []scan.Span
}

// probe is a key to look for, in the size of a vector. A long one is packed as its hash, nowhere, and its length.
type probe struct {
	key packedKey
	_   uint64
}

// resize makes room for n keys, and for the vector that holds the last.
func (b *Batch) resize(n int) {
	if room := n + mostAtOnce; room > cap(b.probes) {
		room += room / 4
		b.probes, b.hashes, b.numbers, b.missed = make([]probe, room), make([]uint64, room), make([]uint32, room), make([]uint64, room/64+1)
	}
	b.probes, b.hashes, b.numbers, b.missed, b.long = b.probes[:n], b.hashes[:n], b.numbers[:n], b.missed[:(n+63)/64], 0
}

// nowhere stands for a long key's place in a probe. No entry has it, so only a comparison of bytes finds the key.
const nowhere = ^uint64(0)

// Hash returns the hash of the i-th key. It is the same for all tables, but differs in each process. Bits 32
// to 46 play no part in a table, so they are the ones to use for parting keys among several tables.
func (b *Batch) Hash(i int) uint64 { return b.hashes[i] }

// Release lets go of the keys' bytes, which may be a huge line.
func (b *Batch) Release() { b.data, b.keys = nil, nil }

func (b *Batch) key(i int) []byte { return b.data[b.keys[i].Start:b.keys[i].End] }

// A Table numbers keys, and keeps cells of type C beside each. Hash, Find, Key and Cells may be called
// from many goroutines at once, as long as none calls Insert, Clear or Close.
type Table[C ~int64] struct {
	entries  []C
	blank    []C // a new entry
	count    int
	guarded  bool     // an entry that equals no key follows the last
	asked    int      // how many keys Insert has had
	index    []uint32 // 0, or hash bits above 1 + a key's number; at most half full
	longKeys []byte
	peak     extent
	arena    mem.Arena
}

// extent is how much each array of a Table has had to hold. An emptied table keeps that memory.
type extent struct{ entries, index, longKeys int }

// New returns an empty table, in which each new key gets a copy of cells, which may be empty. The table
// grows without being copied up to about limit bytes; keeping within that is up to the caller. Close it when done.
func New[C ~int64](cells []C, limit int) *Table[C] {
	return &Table[C]{blank: append(make([]C, packedWords), cells...), arena: mem.Arena{Limit: limit}}
}

// Len returns the number of keys.
func (t *Table[C]) Len() int { return t.count }

func (t *Table[C]) entry(number int) []C { return t.entries[number*len(t.blank):][:len(t.blank)] }

// Cells returns the cells of a key. They may move at the next Insert.
func (t *Table[C]) Cells(number int) []C { return t.entry(number)[packedWords:] }

// AllCells is Cells for a hot loop: cell c of key n is cells[n*stride+c]. The table must not be empty.
func (t *Table[C]) AllCells() (cells []C, stride int) { return t.entries[packedWords:], len(t.blank) }

// Key returns the key that has a number. A short key is written to room, and a long one lasts until Clear.
func (t *Table[C]) Key(number int, room *[Slack]byte) []byte {
	key := keyOf(t.entry(number))
	if key.c < longKey {
		return key.unpack(room)
	}
	return t.longKeys[key.b:][:key.c-longKey]
}

// AppendKeys is Key for many: it appends them to data, each with one more byte after it, and where they lie to spans. It
// stops at a long key that would make data longer than room.
func (t *Table[C]) AppendKeys(data []byte, spans []scan.Span, numbers []uint32, after byte, room int) ([]byte, []scan.Span) {
	if t.count > cachedKeys {
		Prefetch(t.entries, numbers, len(t.blank))
	}
	first, at := len(spans), len(data)
	spans = slices.Grow(spans, len(numbers))[:first+len(numbers)]
	data = slices.Grow(data, Slack*len(numbers))
	if len(t.longKeys) == 0 {
		return data[:unpackAll(data[:cap(data)], at, spans[first:], t.view().entries, len(t.blank), numbers, after)], spans
	}
	for i, number := range numbers {
		key := keyOf(t.entries[int(number)*len(t.blank):])
		size := int(key.c >> lengthShift)
		if key.c < longKey {
			key.unpack((*[Slack]byte)(data[at : at+Slack]))
		} else if size = int(key.c - longKey); at+size <= room {
			data = append(slices.Grow(data[:at], size+Slack*(len(numbers)-i)), t.longKeys[key.b:][:size]...)
		} else {
			return data[:at], spans[:first+i]
		}
		spans[first+i] = scan.Span{Start: at, End: at + size}
		at += size + 1
		data[:at][at-1] = after
	}
	return data[:at], spans
}

// unpackAll is the loop of AppendKeys where all keys are short. Inlined, it would run out of registers.
//
//go:noinline
func unpackAll(data []byte, at int, spans []scan.Span, entries []uint64, width int, numbers []uint32, after byte) int {
	for i, number := range numbers[:len(spans)] {
		from, to := (*[packedWords]uint64)(entries[int(number)*width:]), (*[Slack]byte)(data[at:at+Slack:at+Slack])
		size := len(packedKey{from[0], from[1], from[2]}.unpack(to))
		to[size], spans[i] = after, scan.Span{Start: at, End: at + size}
		at += size + 1
	}
	return at
}

// Words returns a number for each key, which is lower only for a lower key. It reuses the memory of buf.
func (t *Table[C]) Words(buf []uint64) []uint64 {
	words, differ := slices.Grow(buf[:0], t.count)[:t.count], uint64(0)
	for i := range words {
		words[i] = t.word(i, 0)
		differ |= words[i] ^ words[0]
	}
	// The bytes that all keys start with make room for later ones, unless they are few.
	if shared := uint(bits.LeadingZeros64(differ)) &^ 7; shared >= 24 {
		for i := range words {
			words[i] = words[i]<<shared | t.word(i, 1)>>(64-shared)
		}
	}
	return words
}

// word returns the first or second 8 bytes of a key, padded with zeros.
func (t *Table[C]) word(number, i int) uint64 {
	entry := t.entries[number*len(t.blank):][:packedWords]
	if uint64(entry[2]) >= longKey {
		return binary.BigEndian.Uint64(t.longKeys[int(entry[1])+8*i:])
	}
	return bits.ReverseBytes64(uint64(entry[i]))
}

func keyOf[C ~int64](entry []C) packedKey {
	return packedKey{uint64(entry[0]), uint64(entry[1]), uint64(entry[2])}
}

// Hash fills b with the given spans of data, whose capacity must reach Slack bytes past the start of each.
// Both must stay as they are while b is in use.
func (t *Table[C]) Hash(b *Batch, data []byte, keys []scan.Span) {
	b.data, b.keys = data[:cap(data)], keys
	if b.resize(len(keys)); hashShortKeys(b.probes, b.hashes, b.data, keys) {
		return
	}
	for i, span := range keys {
		if size := span.End - span.Start; size > maxPacked {
			hash := xxh3.HashSeed(b.key(i), seed.key.a)
			b.probes[i].key, b.hashes[i] = packedKey{hash, nowhere, longKey + uint64(size)}, hash
			b.long += size
		}
	}
}

// InsertTable inserts all the keys of another table, and returns the number that each has here.
func (t *Table[C]) InsertTable(other *Table[C]) ([]uint32, error) {
	all := make([]uint32, 0, other.count)
	var b Batch
	for first := 0; first < other.count; first += BatchSize {
		other.Recall(&b, first)
		numbers, err := t.Insert(&b)
		if err != nil {
			return nil, err
		}
		all = append(all, numbers...)
	}
	return all, nil
}

// Recall is Hash for a batch of the table's own keys, from a number on.
func (t *Table[C]) Recall(b *Batch, first int) {
	n := min(BatchSize, t.count-first)
	b.resize(n)
	b.recalled = slices.Grow(b.recalled[:0], n)[:n]
	b.data, b.keys = t.longKeys, b.recalled
	for i := range b.keys {
		key := keyOf(t.entry(first + i))
		if b.probes[i].key, b.hashes[i] = key, key.fullHash(); key.c >= longKey {
			size := int(key.c - longKey)
			b.keys[i], b.probes[i].key.b, b.long = scan.Span{Start: int(key.b), End: int(key.b) + size}, nowhere, b.long+size
		}
	}
}

// Find returns the number of each key of b, or Absent. The next use of b overwrites the result.
func (t *Table[C]) Find(b *Batch) []uint32 {
	if t.count == 0 || t.index == nil {
		for i := range b.numbers {
			b.numbers[i] = Absent
		}
		return b.numbers
	}
	v := t.view()
	if t.guarded {
		v.count++
	}
	if guess(b, &v); b.long == 0 {
		settle(b, &v, false)
		return b.numbers
	}
	for i := range b.eachMissed {
		b.numbers[i], _ = t.search(b, i)
	}
	return b.numbers
}

// Insert is Find, but gives each key that is absent the next number. It fails only if the system has no memory.
func (t *Table[C]) Insert(b *Batch) ([]uint32, error) {
	if err := t.grow(t.extentWith(b)); err != nil {
		return nil, err
	}
	if t.asked += len(b.keys); len(b.keys) == 0 {
		return b.numbers, nil
	}
	if t.count == 0 { // a guess needs some entry
		t.findOrAdd(b, 0)
	}
	v := t.view()
	guess(b, &v)
	if b.long == 0 {
		settle(b, &v, true)
		t.count = v.count
		return b.numbers, nil
	}
	for i := range b.eachMissed {
		b.numbers[i] = t.findOrAdd(b, i)
	}
	return b.numbers, nil
}

func (t *Table[C]) view() view {
	words := func(cells []C) []uint64 {
		return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(cells))), cap(cells))[:len(cells)]
	}
	return view{t.index, words(t.entries), words(t.blank), t.count}
}

// search returns the number of a key, or Absent and the free slot where it belongs.
func (t *Table[C]) search(b *Batch, i int) (number, slot uint32) {
	p, hash, mask := &b.probes[i], b.hashes[i], uint32(len(t.index)-1)
	tag := uint32(hash>>32) &^ mask
	for slot = uint32(hash) & mask; t.index[slot] != 0; slot = (slot + 1) & mask {
		if t.index[slot]&^mask != tag {
			continue
		}
		number = t.index[slot]&mask - 1
		key := keyOf(t.entry(int(number)))
		if key == p.key || key.c >= longKey && key.a == p.key.a && key.c == p.key.c && bytes.Equal(t.longKeys[key.b:][:key.c-longKey], b.key(i)) {
			return number, slot
		}
	}
	return Absent, slot
}

func (t *Table[C]) findOrAdd(b *Batch, i int) uint32 {
	number, slot := t.search(b, i)
	if number != Absent {
		return number
	}
	key := b.probes[i].key
	if key.c >= longKey {
		key.b, t.longKeys = uint64(len(t.longKeys)), append(t.longKeys, b.key(i)...)
	}
	entry := t.entry(t.count)
	entry[0], entry[1], entry[2] = C(key.a), C(key.b), C(key.c)
	for i := packedWords; i < len(entry); i++ {
		entry[i] = t.blank[i]
	}
	t.count++
	t.index[slot] = uint32(b.hashes[i]>>32)&^uint32(len(t.index)-1) | uint32(t.count)
	return uint32(t.count - 1)
}

// Size returns the bytes of memory that the table holds. Clear does not lower it.
func (t *Table[C]) Size() int { return t.bytes(t.peak) }

// Used returns how many of those bytes the present keys need.
func (t *Table[C]) Used() int { return t.bytes(extent{t.count, 2 * t.count, len(t.longKeys)}) }

// SizeWith returns what Size may be after b is inserted.
func (t *Table[C]) SizeWith(b *Batch) int {
	if t.count+len(b.keys) > MaxKeys {
		return math.MaxInt / 2
	}
	return t.bytes(t.extentWith(b))
}

func (t *Table[C]) bytes(e extent) int { return 8*len(t.blank)*e.entries + 4*e.index + e.longKeys }

func (t *Table[C]) extentWith(b *Batch) extent {
	e := extent{
		entries:  max(t.peak.entries, t.count+len(b.keys)),
		index:    max(t.peak.index, minIndex),
		longKeys: max(t.peak.longKeys, len(t.longKeys)+b.long),
	}
	for 2*e.entries > e.index {
		// Where most keys are new, long steps halve the rehashing. Where most are repeats, a small index counts for more.
		e.index *= 4
		if t.asked > 2*t.count || 2*t.bytes(e) > t.arena.Limit || e.index > 2*MaxKeys {
			e.index /= 2
		}
	}
	return e
}

func (t *Table[C]) grow(e extent) error {
	if e == t.peak {
		return nil
	}
	words := e.entries * len(t.blank) // a guess reads one more
	err := errors.Join(
		mem.Grow(&t.arena, &t.entries, words+1), mem.Grow(&t.arena, &t.index, e.index), mem.Grow(&t.arena, &t.longKeys, e.longKeys))
	if err != nil {
		return problem.Hint(err, "a smaller -S asks for less")
	}
	t.peak, t.entries = e, t.entries[:words]
	if len(t.index) < e.index {
		t.index = t.index[:e.index]
		clear(t.index)
		t.reindex()
	}
	return nil
}

// reindex enters all keys in a larger, empty index.
func (t *Table[C]) reindex() {
	mask := uint32(len(t.index) - 1)
	var hashes [BatchSize]uint64
	var slots [BatchSize]uint32
	for first := 0; first < t.count; first += BatchSize {
		n := min(BatchSize, t.count-first)
		for i := range n {
			hashes[i] = keyOf(t.entry(first + i)).fullHash()
			slots[i] = uint32(hashes[i]) & mask
		}
		Prefetch(t.index, slots[:n], 1)
		for i, slot := range slots[:n] {
			for t.index[slot] != 0 {
				slot = (slot + 1) & mask
			}
			t.index[slot] = uint32(hashes[i]>>32)&^mask | uint32(first+i+1)
		}
	}
}

// Clear removes all keys, and keeps the memory.
func (t *Table[C]) Clear() {
	clear(t.index)
	t.count, t.asked, t.guarded, t.longKeys = 0, 0, false, t.longKeys[:0]
}

// Close removes all keys and frees the memory. The table may be used again.
func (t *Table[C]) Close() {
	t.arena.Free()
	*t = Table[C]{blank: t.blank, arena: t.arena}
}

// Prefetch starts to fetch array[i*stride] into the cache, for each i of places.
func Prefetch[T any](array []T, places []uint32, stride int) {
	if len(array) > 0 {
		prefetch(unsafe.Pointer(&array[0]), len(array)/stride, places, stride*int(unsafe.Sizeof(array[0])))
	}
}
