package agg

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/millrace/millrace/internal/mem"
	"github.com/millrace/millrace/internal/problem"
)

// tableSize is the most that each array of a Table has had to hold. Its memory is kept when it is emptied.
type tableSize struct{ rows, index, longKeys, notes int }

const (
	// minIndex keeps collisions, each a mispredicted branch, rare among few keys.
	minIndex = 1 << 15
	// maxOnHeap is the size up to which an array grows by being copied.
	maxOnHeap = 512 << 10
)

// sizeWith returns a size that has room for all that b could add.
func (t *Table) sizeWith(b *batch, longKeys int) tableSize {
	notes := len(t.notes) + len(b.keys)*len(t.plan.parts)*(noteHead+8)
	for _, e := range b.extras {
		notes += noteHead + len(e.text)
	}
	size := tableSize{
		rows:     max(t.size.rows, t.count+len(b.keys)),
		index:    max(t.size.index, minIndex),
		longKeys: max(t.size.longKeys, len(t.longKeys)+longKeys),
		notes:    max(t.size.notes, notes),
	}
	if 2*size.rows > size.index {
		// Long steps halve the rehashing, but are not worth a spill.
		if size.index *= 4; 2*t.bytes(size) > t.limit {
			size.index /= 2
		}
	}
	return size
}

func (t *Table) bytes(size tableSize) int {
	const lastNote = 4
	return size.rows*(8*t.width()+lastNote) + 4*size.index + size.longKeys + size.notes
}

func (t *Table) grow(size tableSize) error {
	if size == t.size {
		return nil
	}
	words := size.rows * t.width()
	err := errors.Join(reserve(t, &t.words, words), reserve(t, &t.index, size.index),
		reserve(t, &t.longKeys, size.longKeys), reserve(t, &t.notes, size.notes))
	if err != nil {
		return problem.Hint(err, "a smaller -S asks for less")
	}
	t.size, t.words = size, t.words[:words]
	if len(t.index) < size.index {
		t.index = t.index[:size.index]
		clear(t.index)
		t.reindex()
	}
	return nil
}

// reserve gives *array the capacity for n elements. Once it is large, it gets the address space for all
// of the table's memory: copying it at each doubling took a third of the time with five million keys.
func reserve[T any](t *Table, array *[]T, n int) error {
	if n <= cap(*array) {
		return nil
	}
	size := n * int(unsafe.Sizeof(*new(T)))
	if size <= maxOnHeap || size > t.limit {
		*array = slices.Grow(*array, n-len(*array))
		return nil
	}
	room, free, err := mem.Reserve[T](t.limit)
	if err == nil {
		*array, t.frees = append(room, *array...), append(t.frees, free)
	}
	return err
}

// Close frees the table's memory. Only Tally may be called afterwards.
func (t *Table) Close() {
	for _, free := range t.frees {
		free()
	}
	t.hashedRows, t.frees = hashedRows{}, nil
}
