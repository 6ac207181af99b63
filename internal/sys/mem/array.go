package mem

import (
	"slices"
	"unsafe"
)

const (
	// maxOnHeap is the size up to which an Arena grows an array by copying it.
	maxOnHeap = 512 << 10
	// arenaSpare is how far past its limit an array may be appended to and still stay in place.
	arenaSpare = 4 << 20
)

// An Arena gives room to arrays that share one memory limit, when it is not known which of them will
// grow. A large array gets address space for the whole limit, outside the heap, and is never copied again.
type Arena struct {
	Limit int
	frees []func()
}

// Grow gives *array the capacity for n elements in all. T must hold no pointers.
func Grow[T any](a *Arena, array *[]T, n int) error {
	element := int(unsafe.Sizeof(*new(T)))
	size, room := n*element, cap(*array)*element
	if size <= room && (size <= maxOnHeap || room >= a.Limit) {
		return nil
	}
	if size <= maxOnHeap || size > a.Limit {
		*array = Stretch(*array, n-len(*array))
		return nil
	}
	reserved, free, err := Reserve[T](a.Limit + arenaSpare)
	if err != nil {
		return err
	}
	*array, a.frees = append(reserved, *array...), append(a.frees, free)
	return nil
}

// IsFixed reports whether an array is empty, or else is not moved by a Grow that keeps within the limit.
func IsFixed[T any](a *Arena, array []T) bool {
	return len(array) == 0 || cap(array)*int(unsafe.Sizeof(*new(T))) >= a.Limit
}

// Free gives back the memory outside the heap. The arrays must not be used afterwards.
func (a *Arena) Free() {
	for _, free := range a.frees {
		free()
	}
	a.frees = nil
}

// Move returns a copy of text with the given capacity. If the buffer that held it is large, its pages go back to the
// system at once, so that a huge line does not lie beside all the buffers that it has outgrown.
func Move(text, buffer []byte, capacity int) []byte {
	moved := append(Buffer[byte](0, capacity), text...)
	if cap(buffer) > maxOnHeap {
		Discard(buffer)
	}
	return moved
}

// Stretch is slices.Grow in fewer, longer steps while the slice is small. The usual steps of a quarter touch five times
// the memory that is needed in the end, and those page faults are much of a short run.
func Stretch[T any](s []T, more int) []T {
	if more <= cap(s)-len(s) {
		return s
	}
	room := min(4*cap(s), 2*maxOnHeap/int(unsafe.Sizeof(*new(T))))
	if room < max(len(s)+more, cap(s)+cap(s)/4) {
		s = slices.Grow(s, more)
		follow(s)
		return s
	}
	return append(Buffer[T](0, room), s...)
}

// Leap gives a buffer that has proved not to be small the room for a little over its limit, in one step. It too saves page faults.
func Leap(buffer []byte, limit int) []byte {
	const small = 32 << 10
	if len(buffer) < small || cap(buffer) >= limit {
		return buffer
	}
	return append(Buffer[byte](0, limit+limit/8), buffer...)
}
