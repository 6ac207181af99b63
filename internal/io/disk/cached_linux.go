package disk

// A read or write of a block that only touches the page cache is work like any other. Announced to the runtime as a system
// call, it would last just long enough for the core to be handed to another thread, and keep the runtime's monitor awake
// to do so. That costs a tool that copies rows 8% of its time, so these calls are made unannounced.

import (
	"io"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// A shorter call is over before the monitor sees it, and a longer one would keep the collector waiting.
	shortestRaw, longestRaw = 32 << 10, 8 << 20
	// From leastReserved on, to allocate a write's blocks in one call saves more than that call costs.
	leastReserved = 192 << 10
)

func isBlock(p []byte) bool { return len(p) >= shortestRaw && len(p) <= longestRaw }

// readCached reads as much of a block as is in the page cache.
func (f *File) readCached(p []byte, offset int64) (n int) {
	if !isBlock(p) {
		return 0
	}
	f.advise(func(fd int) error {
		vector := unix.Iovec{Base: &p[0]}
		vector.SetLen(len(p))
		n = moved(unix.RawSyscall6(unix.SYS_PREADV2, uintptr(fd), uintptr(unsafe.Pointer(&vector)), 1, uintptr(offset), uintptr(offset>>32), unix.RWF_NOWAIT))
		return nil
	})
	return n
}

// writeCached writes a block at an offset, or at the file's position if that is -1. It returns how much it wrote,
// and leaves any error to the usual call. It knows only ext4, which would otherwise reserve room for each page by itself.
func (f *File) writeCached(p []byte, offset int64) (n int) {
	if !isBlock(p) {
		return 0
	}
	f.advise(func(fd int) error {
		f.examine.Do(func() { f.onExt4 = isOnExt4(fd) })
		if !f.onExt4 {
			return nil
		}
		if f.alone && len(p) >= leastReserved {
			reserve(fd, offset, len(p))
		}
		vector := unix.Iovec{Base: &p[0]}
		vector.SetLen(len(p))
		n = moved(unix.RawSyscall6(unix.SYS_PWRITEV2, uintptr(fd), uintptr(unsafe.Pointer(&vector)), 1, uintptr(offset), uintptr(offset>>32), 0))
		return nil
	})
	return n
}

func moved(n, _ uintptr, errno unix.Errno) int {
	if errno != 0 {
		return 0
	}
	return int(n)
}

func isOnExt4(fd int) bool {
	var file unix.Stat_t
	var system unix.Statfs_t
	return unix.Fstat(fd, &file) == nil && file.Mode&unix.S_IFMT == unix.S_IFREG &&
		unix.Fstatfs(fd, &system) == nil && system.Type == unix.EXT4_SUPER_MAGIC
}

// reserve takes no more than is about to be written, since a file that others may share could not be trimmed safely.
func reserve(fd int, offset int64, size int) {
	if offset < 0 {
		offset, _ = unix.Seek(fd, 0, io.SeekCurrent) // if that fails, so does the next
	}
	_ = unix.Fallocate(fd, unix.FALLOC_FL_KEEP_SIZE, offset, int64(size)) // only advice
}
