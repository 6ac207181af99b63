//go:build !linux

package child

import "syscall"

func groupAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true}
}

func renice(_, _ int) {}

func awaitExit(int) {}
