package keytable

// A table that is filled once and then only searched can leave its index to the end. The index is then made in one size,
// with no rehashing, and on all cores. Until then every key that is appended gets a number, even one that came before.

import (
	"bytes"
	"errors"
	"sync/atomic"

	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/sys/mem"
)

// sparseIndex is the size up to which an index is made twice as large as it must be, which spares collisions.
const sparseIndex = 1 << 20

// SizeIndexed returns what Size will be once so many more keys have been appended and indexed. long is
// how many bytes of them are too long to pack.
func (t *Table[C]) SizeIndexed(keys, long int) int {
	if t.count+keys > MaxKeys {
		return t.arena.Limit + MaxKeys
	}
	return t.bytes(extent{max(t.peak.entries, t.count+keys), max(t.peak.index, slotsFor(t.count+keys)), max(t.peak.longKeys, len(t.longKeys)+long)})
}

func slotsFor(keys int) int {
	slots := minIndex
	for slots < 2*keys {
		slots *= 2
	}
	return slots
}

// Long returns how many bytes of the keys are too long to pack.
func (b *Batch) Long() int { return b.long }

// Long is that of a Batch.
func (t *Table[C]) Long() int { return len(t.longKeys) }

// extend adds entries that are yet to be written, and makes room for more long keys.
func (t *Table[C]) extend(keys, long int) ([]C, error) {
	first, end := t.count*len(t.blank), (t.count+keys)*len(t.blank)
	t.entries = t.entries[:first]
	if err := errors.Join(mem.Grow(&t.arena, &t.entries, end+1), mem.Grow(&t.arena, &t.longKeys, len(t.longKeys)+long)); err != nil {
		return nil, problem.Hint(err, "a smaller -S asks for less")
	}
	t.count, t.entries, t.guarded = t.count+keys, t.entries[:end], false
	t.peak.entries, t.peak.longKeys = max(t.peak.entries, t.count), max(t.peak.longKeys, len(t.longKeys)+long)
	return t.entries[first:], nil
}

// Append gives each key of b the next number. The caller sets the cells.
func (t *Table[C]) Append(b *Batch) error {
	entries, err := t.extend(len(b.keys), b.long)
	for i := 0; i < len(b.probes) && err == nil; i++ {
		key, entry := b.probes[i].key, entries[i*len(t.blank):][:packedWords]
		if key.c >= longKey {
			key.b, t.longKeys = uint64(len(t.longKeys)), append(t.longKeys, b.key(i)...)
		}
		entry[0], entry[1], entry[2] = C(key.a), C(key.b), C(key.c)
	}
	return err
}

// AppendTable is Append for all the keys of another table, with their cells. It only makes room: fill copies them, and
// returns their entries' cells as AllCells does. Unless the table is Fixed, that must come before any other use of it.
func (t *Table[C]) AppendTable(other *Table[C]) (fill func() []C, err error) {
	entries, err := t.extend(other.count, len(other.longKeys))
	if err != nil {
		return nil, err
	}
	longStart := len(t.longKeys)
	t.longKeys = t.longKeys[:longStart+len(other.longKeys)]
	long := t.longKeys[longStart:]
	return func() []C {
		copy(entries, other.entries)
		for at := 0; len(long) > 0 && at < len(entries); at += len(other.blank) {
			if uint64(entries[at+2]) >= longKey {
				entries[at+1] += C(longStart)
			}
		}
		copy(long, other.longKeys)
		return entries[packedWords:]
	}, nil
}

// Fixed reports whether what the table holds stays where it is, while it grows up to its limit.
func (t *Table[C]) Fixed() bool {
	return mem.IsFixed(&t.arena, t.entries) && mem.IsFixed(&t.arena, t.longKeys)
}

// Keep numbers anew the keys for which keep is true, and removes the others. The index is void until it is made again.
func (t *Table[C]) Keep(keep func(number int) bool) {
	kept, long := 0, 0
	for number := range t.count {
		if !keep(number) {
			continue
		}
		entry := t.entry(kept)
		copy(entry, t.entry(number))
		if key := keyOf(entry); key.c >= longKey {
			entry[1] = C(long)
			long += copy(t.longKeys[long:], t.longKeys[key.b:][:key.c-longKey])
		}
		kept++
	}
	t.count, t.longKeys = kept, t.longKeys[:long]
}

// NewIndex makes an empty index for the keys that have been appended.
func (t *Table[C]) NewIndex() error {
	slots := slotsFor(t.count)
	if slots <= sparseIndex && slots < 4*t.count && 2*t.Size()+16*slots < t.arena.Limit {
		slots *= 2
	}
	clear(t.index) // what lies past it has never been used, or was cleared in this way
	words := (t.count + 1) * len(t.blank)
	if err := errors.Join(mem.Grow(&t.arena, &t.index, slots), mem.Grow(&t.arena, &t.entries, words+1)); err != nil {
		return problem.Hint(err, "a smaller -S asks for less")
	}
	t.index, t.peak.index = t.index[:slots], max(t.peak.index, slots)
	// A key that no slot points to is guessed to be the last entry, which here may be one that is not in the index.
	t.entries, t.guarded = t.entries[:words], true
	copy(t.entry(t.count), []C{0, 0, (maxPacked + 1) << lengthShift})
	return nil
}

// Index enters up to BatchSize keys in the index, by their numbers. Each takes the place of an equal key that is there,
// whose number it leaves in displaced, or else Absent. Many goroutines may call it at once, if equal keys go to one.
func (t *Table[C]) Index(numbers, displaced []uint32) {
	mask := uint32(len(t.index) - 1)
	var tags, slots [BatchSize]uint32
	Prefetch(t.entries, numbers, len(t.blank))
	for i, number := range numbers {
		key := keyOf(t.entry(int(number)))
		hash := key.a
		if key.c < longKey {
			hash = key.hash()
		}
		tags[i], slots[i] = uint32(hash>>32)&^mask, uint32(hash)&mask
	}
	Prefetch(t.index, slots[:len(numbers)], 1)
	for i, number := range numbers {
		displaced[i] = Absent
		for slot, own := slots[i], tags[i]|(number+1); ; slot = (slot + 1) & mask {
			// A swap before any load spares a fresh page a second fault.
			if atomic.CompareAndSwapUint32(&t.index[slot], 0, own) {
				break
			}
			if held := atomic.LoadUint32(&t.index[slot]); held&^mask == tags[i] && t.areEqual(number, held&mask-1) {
				displaced[i] = held&mask - 1
				atomic.StoreUint32(&t.index[slot], own)
				break
			}
		}
	}
}

func (t *Table[C]) areEqual(a, b uint32) bool {
	x, y := keyOf(t.entry(int(a))), keyOf(t.entry(int(b)))
	return x == y || x.c >= longKey && x.a == y.a && x.c == y.c && bytes.Equal(t.longKeys[x.b:][:x.c-longKey], t.longKeys[y.b:][:y.c-longKey])
}
