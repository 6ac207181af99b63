// Package child starts programs that do not outlive a failure of the tool that started them.
//
// Each child leads a session of its own, and with it a process group, so that ending it also ends the rest of its
// pipeline. Like a task on a cluster, it then has no terminal, and a prompt for a password fails at once. In a mere
// group the kernel would stop it, for ever, as a background job that touches the terminal.
package child

import (
	"context"
	"errors"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/millrace/millrace/internal/sys/undo"
)

const (
	grace = time.Second // from SIGTERM to SIGKILL
	poll  = 5 * time.Millisecond
)

var running sync.Map // its keys are the *Process that are yet to be waited for

// A Process is a running child.
type Process struct {
	// Exited waits for the child alone, and leaves the rest of its group be. It may be called along with Wait.
	Exited func() error

	cmd      *exec.Cmd
	endOnce  sync.Once
	stopUndo func()
	stopCtx  func() bool
}

// Start starts cmd, whose group is ended when ctx is done or the tool aborts. The caller must call Wait.
func Start(ctx context.Context, cmd *exec.Cmd) (*Process, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	cmd.SysProcAttr = groupAttributes()
	p := &Process{cmd: cmd, Exited: sync.OnceValue(func() error {
		awaitExit(cmd.Process.Pid)
		return cmd.Wait()
	})}

	err := undo.Atomically(func() error {
		if err := cmd.Start(); err != nil {
			return err
		}
		running.Store(p, nil)
		p.stopUndo = undo.OnAbort(endAll)
		return nil
	})
	if err != nil {
		return nil, err
	}
	p.stopCtx = context.AfterFunc(ctx, p.End)
	return p, nil
}

// Wait is exec.Cmd's Wait. If the child failed, Wait also ends whatever it left running.
func (p *Process) Wait() error {
	err := p.Exited()
	if !p.stopCtx() || err != nil {
		p.End()
	}
	p.stopUndo()
	running.Delete(p)
	return err
}

// Renice makes the child's group so much nicer than the tool. It is only advice.
func (p *Process) Renice(by int) {
	if by > 0 {
		renice(p.cmd.Process.Pid, by)
	}
}

// endAll ends the children side by side, so that an abort takes one grace and not one for each.
func endAll() {
	var ending sync.WaitGroup
	for p := range running.Range {
		ending.Go(p.(*Process).End)
	}
	ending.Wait()
}

// End asks the child's whole group to stop, which lets it clean up, and kills what is left a second later.
func (p *Process) End() {
	p.endOnce.Do(func() {
		group := -p.cmd.Process.Pid
		err := syscall.Kill(group, syscall.SIGTERM)
		_ = syscall.Kill(group, syscall.SIGCONT) // one that is stopped could not clean up
		for deadline := time.Now().Add(grace); err == nil && time.Now().Before(deadline); {
			time.Sleep(poll)
			err = syscall.Kill(group, 0)
		}
		if err == nil {
			_ = syscall.Kill(group, syscall.SIGKILL) // fails only if the group has just gone
		}
	})
}

// Status returns the exit status that a shell would report for an error from Wait: 128 plus the number of a
// fatal signal. It reports false if err is not the child's own failure.
func Status(err error) (status int, exited bool) {
	exit, exited := errors.AsType[*exec.ExitError](err)
	if !exited {
		return 0, false
	}
	if wait, ok := exit.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		return 128 + int(wait.Signal()), true
	}
	return exit.ExitCode(), true
}
