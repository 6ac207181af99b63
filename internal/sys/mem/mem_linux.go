package mem

import (
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"golang.org/x/sys/unix"
)

// Allowed returns the bytes of memory that the machine has, or that the process's cgroups allow if that is less.
func Allowed() int64 {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info)                              // fails only for a bad pointer
	allowed := uint64(info.Totalram) * uint64(info.Unit) //nolint:unconvert // it has 32 bits on some machines
	if limit, err := memlimit.FromCgroup(); err == nil { // having no limit is an error too
		allowed = min(allowed, limit)
	}
	return int64(allowed)
}

// AddressSpace returns how many more bytes ulimit -v lets the process map.
func AddressSpace() int64 {
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_AS, &limit); err != nil || limit.Cur > math.MaxInt64 {
		return math.MaxInt64
	}
	sizes, _ := os.ReadFile("/proc/self/statm") // without it, nothing counts as mapped
	mapped, _, _ := strings.Cut(string(sizes), " ")
	pages, _ := strconv.ParseInt(mapped, 10, 64)
	return int64(limit.Cur) - pages*int64(os.Getpagesize())
}

func adviseRange(start, size uintptr) {
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, size, unix.MADV_HUGEPAGE) // only advice
}

// Populate maps some reserved pages ahead of their use. It changes no byte, so it may race with their writer, or with their end.
func Populate(pages []byte) { _ = unix.Madvise(pages, unix.MADV_POPULATE_WRITE) } // only advice
