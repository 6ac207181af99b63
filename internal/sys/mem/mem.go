// Package mem knows how much memory the process may use, and gets it cheaply.
package mem

import (
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Slab returns n zeroed values in one allocation, on huge pages where the system has them.
// Use it for megabytes: it saves most page faults, and most TLB misses in a table that is probed at random.
func Slab[T any](n int) []T {
	slab := make([]T, n)
	if n > 0 {
		adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&slab[0])), uintptr(n)*unsafe.Sizeof(slab[0])))
	}
	return slab
}

// Prepare readies the heap for many small jobs at once, which would spend a sixth of their time in page faults and in
// collecting a heap that is still growing. Its next size bytes get huge pages, and the collector starts later, until
// release is called.
func Prepare(size int) (release func()) {
	Slab[byte](size) // the advice outlasts it
	runtime.GC()
	ballast := make([]byte, size/6)
	return func() { runtime.KeepAlive(ballast) }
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
