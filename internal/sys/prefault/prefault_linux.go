package prefault

import (
	"syscall"
	"unsafe"
)

const (
	// size is about what a tool has allocated by the time that it reads its first row.
	size = 1280 << 10
	// span is the allocator's page. An object of that size has one to itself, at the end of what is in use.
	span = 8 << 10

	madvPopulateWrite = 23 // since Linux 5.14
)

// first is global so that it lies in the heap.
var first []byte

func init() {
	Stack()
	first = make([]byte, span)
	// It changes no byte, so it may race with the allocator, and it may fail.
	go syscall.Syscall(syscall.SYS_MADVISE, uintptr(unsafe.Pointer(&first[0])), size, madvPopulateWrite) //nolint:errcheck // as said
}
