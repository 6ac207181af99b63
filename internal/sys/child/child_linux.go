package child

import (
	"fmt"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// groupAttributes also has the kernel kill the child when the tool is killed outright and cannot clean up.
func groupAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

func renice(leader, by int) {
	const base = 20 // the kernel reports this less the niceness
	if priority, err := syscall.Getpriority(syscall.PRIO_PGRP, leader); err == nil {
		_ = syscall.Setpriority(syscall.PRIO_PGRP, leader, base-priority+by)
	}
	// Under autogroups the cores are first shared among sessions, and a process's niceness counts only within its own.
	_ = os.WriteFile(fmt.Sprintf("/proc/%d/autogroup", leader), []byte(strconv.Itoa(by)), 0)
}

// awaitExit waits for a child in Go's poller, if the kernel can. A goroutine that waits in a system call keeps its
// processor for up to 20 ms, so a few children would hold up all the goroutines that feed them.
func awaitExit(pid int) {
	fd, err := unix.PidfdOpen(pid, unix.PIDFD_NONBLOCK)
	if err != nil {
		return
	}
	process := os.NewFile(uintptr(fd), "")
	defer process.Close()
	if conn, err := process.SyscallConn(); err == nil {
		_ = conn.Read(func(uintptr) bool { // whatever fails, the wait that follows is the real one
			ready, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
			return ready > 0 || err != nil
		})
	}
}
