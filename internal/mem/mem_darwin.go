package mem

import "golang.org/x/sys/unix"

// Allowed returns the bytes of memory that the machine has.
func Allowed() int64 {
	size, _ := unix.SysctlUint64("hw.memsize") // every Mac answers
	return int64(size)
}

func adviseHugePages([]byte) {}
