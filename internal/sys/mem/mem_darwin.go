package mem

import (
	"math"

	"golang.org/x/sys/unix"
)

// Allowed returns the bytes of memory that the machine has.
func Allowed() int64 {
	size, _ := unix.SysctlUint64("hw.memsize") // every Mac answers
	return int64(size)
}

// AddressSpace returns how many more bytes the process may map.
func AddressSpace() int64 { return math.MaxInt64 }

func adviseRange(_, _ uintptr) {}

// Populate needs Linux.
func Populate([]byte) {}
