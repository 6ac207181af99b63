// Package mem knows how much memory the process may use, and gets it cheaply.
package mem

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Slab returns n zeroed values in one allocation, on huge pages where the system has them.
// Use it for megabytes: it saves most page faults, and most TLB misses in a table that is probed at random.
func Slab[T any](n int) []T {
	slab := Buffer[T](n, n)
	if n > 0 {
		adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&slab[0])), uintptr(n)*unsafe.Sizeof(slab[0])))
	}
	return slab
}

func adviseHugePages(slab []byte) {
	if pages := wholePages(slab, HugePage); len(pages) > 0 {
		adviseRange(uintptr(unsafe.Pointer(&pages[0])), uintptr(len(pages)))
	}
}

// Discard gives the pages of a large buffer back to the system now, and leaves its content undefined.
// The collector would wait until the last stale slice of it is gone.
func Discard(buffer []byte) {
	if pages := wholePages(buffer[:cap(buffer)], os.Getpagesize()); len(pages) > 0 {
		_ = unix.Madvise(pages, unix.MADV_DONTNEED) // only advice
	}
}

// wholePages returns the part of data that fills pages of the given size.
func wholePages(data []byte, size int) []byte {
	skip := min(int(-uintptr(unsafe.Pointer(unsafe.SliceData(data)))%uintptr(size)), len(data))
	return data[skip:][:(len(data)-skip)/size*size]
}
