package link

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A pipe is the descriptor of a nameless one. Whatever fails here only leaves something unsaid.
type pipe int

// The kinds of lock that each end may take.
const (
	reading = unix.F_RDLCK
	writing = unix.F_WRLCK
)

// stateBits hold a state, from its lowest bit on. None of them lets anybody read or write.
var stateBits = [...]uint32{unix.S_IXUSR, unix.S_IXGRP, unix.S_IXOTH, unix.S_ISVTX, unix.S_ISUID}

func pipeOf(fd int) (pipe, bool) {
	var system unix.Statfs_t
	return pipe(fd), unix.Fstatfs(fd, &system) == nil && system.Type == unix.PIPEFS_MAGIC
}

// look returns the pipe's state, and its time of modification in seconds.
func (p pipe) look() (s state, stamp int64) {
	var info unix.Stat_t
	_ = unix.Fstat(int(p), &info)
	return stateOf(info.Mode), info.Mtim.Sec
}

func stateOf(mode uint32) (s state) {
	for i, bit := range stateBits {
		if mode&bit != 0 {
			s |= 1 << i
		}
	}
	return s
}

// flagBit is the spare bit that the state leaves.
const flagBit = unix.S_ISGID

func (p pipe) setFlag() { p.changeMode(func(mode uint32) uint32 { return mode | flagBit }) }

func (p pipe) hasFlag() bool {
	var info unix.Stat_t
	return unix.Fstat(int(p), &info) == nil && info.Mode&flagBit != 0
}

// change reports whether it has changed the state.
func (p pipe) change(to func(state) state) bool {
	return p.changeMode(func(mode uint32) uint32 {
		s := to(stateOf(mode))
		for i, bit := range stateBits {
			mode = mode&^bit | bit*uint32(s>>i&1)
		}
		return mode
	})
}

// changeMode has writers take turns, each for a few system calls.
func (p pipe) changeMode(to func(mode uint32) uint32) bool {
	turn := unix.Flock_t{Type: writing, Start: turnLock, Len: 1}
	err := unix.FcntlFlock(uintptr(p), unix.F_SETLKW, &turn)
	for errors.Is(err, unix.EINTR) {
		err = unix.FcntlFlock(uintptr(p), unix.F_SETLKW, &turn)
	}
	if err != nil {
		return false
	}
	defer p.lock(unix.F_UNLCK, turnLock, 1)
	var info unix.Stat_t
	return unix.Fstat(int(p), &info) == nil && unix.Fchmod(int(p), to(info.Mode&^unix.S_IFMT)) == nil
}

func (p pipe) setTime(stamp int64) {
	times := [2]unix.Timespec{{Nsec: unix.UTIME_OMIT}, {Sec: stamp}}
	// With no path this is futimens, for which the library has no call that works without /proc.
	_, _, _ = unix.Syscall6(unix.SYS_UTIMENSAT, uintptr(p), 0, uintptr(unsafe.Pointer(&times)), 0, 0, 0)
}

// lock locks a range, if nobody else has. It stays so until the process ends.
func (p pipe) lock(kind int16, start, size int64) {
	_ = unix.FcntlFlock(uintptr(p), unix.F_SETLK, &unix.Flock_t{Type: kind, Start: start, Len: size})
}

// findLock returns one of the locks that other processes have in a range.
func (p pipe) findLock(start, size int64) (from, to int64, found bool) {
	lock := unix.Flock_t{Type: writing, Start: start, Len: size}
	err := unix.FcntlFlock(uintptr(p), unix.F_GETLK, &lock)
	// One with no end is that of some program that locks its whole input or output.
	return lock.Start, lock.Start + lock.Len, err == nil && lock.Type != unix.F_UNLCK && lock.Len > 0
}

// hungUp reports whether the pipe has no writer left.
func (p pipe) hungUp() bool {
	events := []unix.PollFd{{Fd: int32(p)}}
	_, err := unix.Poll(events, 0)
	for errors.Is(err, unix.EINTR) {
		_, err = unix.Poll(events, 0)
	}
	return events[0].Revents&unix.POLLHUP != 0
}
