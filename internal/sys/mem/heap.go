package mem

// A short run would spend a third of its time in page faults, so the first megabytes of the heap get huge pages.
// Advice for those holds only for what the runtime has mapped already, and only until it is touched.

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"unsafe"
)

// HugePage is the size of one.
const HugePage = 2 << 20

const (
	// heapStep is how much the runtime maps at a time.
	heapStep = 4 << 20
	// heapReach is how much of the heap is advised. A run that needs more is not short.
	heapReach = 64 << 20
)

// The heap has been advised from heapStart up to heapAdvised.
var heapStart, heapAdvised atomic.Uintptr

var prepared sync.Once

// Prepare readies the heap for a command that may hold so much memory. The first collection then waits for a heap of 16 MiB
// or more, in place of the 4 that the buffers of even a tiny input reach: it would take a quarter of such a run.
func Prepare(memory int64) {
	prepared.Do(func() {
		if os.Getenv("GOGC") != "" {
			return
		}
		usual := debug.SetGCPercent(400)
		runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
		if memory >= 2*heapReach { // the memory bound then has room for pages that are half used
			debug.SetGCPercent(700)
			adviseStart()
		}
	})
}

// adviseStart has the runtime map more of the heap than is in use, and advises that. It does so by an allocation of a little
// over one step, which makes it map two and is never touched. The first collection must have been put off past that.
func adviseStart() {
	pad := make([]byte, heapStep+1)
	end := uintptr(unsafe.Pointer(&pad[heapStep]))
	heapStart.Store(end &^ (HugePage - 1))
	adviseHeap(end + heapStep)
}

// Buffer is make for a hundred kilobytes or more, which is what the heap grows by.
func Buffer[T any](n, capacity int) []T {
	buffer := make([]T, n, capacity)
	follow(buffer)
	return buffer
}

// follow advises what the heap has grown by for a new array.
func follow[T any](array []T) {
	adviseHeap(uintptr(unsafe.Pointer(unsafe.SliceData(array))) + uintptr(cap(array))*unsafe.Sizeof(array[0]))
}

// adviseHeap advises the rest of the step in which something ends.
func adviseHeap(end uintptr) {
	start := heapStart.Load()
	end = (end + heapStep - 1) &^ (heapStep - 1)
	if from := max(heapAdvised.Load(), start); start > 0 && end > from && end-start <= heapReach {
		heapAdvised.Store(end)
		adviseRange(from, end-from)
	}
}
