package routing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/millrace/millrace/internal/engine/spool"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/sys/child"
)

// shell returns the producer that runs the node's command on a bucket of lines.
func (r *router) shell(node *plan.Route, lines *spool.Spool) producer {
	argv := []string{"bash", "-o", "pipefail", "-c", node.Bash}
	if _, err := exec.LookPath(argv[0]); err != nil {
		argv = []string{"sh", "-c", node.Command}
	}
	// Commands that were written for bare lines expect no header, and would take one for data.
	top := r.top(r.table.Syntax == row.CSV && !r.table.Single)
	return func(ctx context.Context, bucket int, w io.Writer) error {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Env = append(os.Environ(), "PATH="+child.SearchPath(), "PARTITION="+strconv.Itoa(bucket))
		cmd.Stderr = os.Stderr
		feed := func(stdin io.Writer) error { return r.writeBucket(stdin, top, lines.Reader(bucket)) }
		err := filter(ctx, cmd, feed, w, func() {
			r.Meter.Warnf("bucket %d: the command has ended, but what it left in the background holds its stdout, "+
				"and is waited for; redirect that with >/dev/null", bucket)
		})
		status, exited := child.Status(err)
		if exited {
			err = fmt.Errorf("bucket %d: the command failed with status %d", bucket, status)
		}
		if status == 128+int(syscall.SIGPIPE) {
			return problem.Hint(err, "a closed pipe ended it, perhaps before its work was done; in a script under pipefail, head does that")
		}
		return err
	}
}

// patience is how long a command's output may outlast the command before that draws a warning.
const patience = 5 * time.Second

// filter runs cmd from what feed writes to w, until its output ends. It returns the first failure, not what that leads to.
// It calls held if that output is still open long after cmd has exited.
func filter(ctx context.Context, cmd *exec.Cmd, feed func(stdin io.Writer) error, w io.Writer, held func()) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	process, stdin, stdout, err := startPiped(ctx, cmd)
	if err != nil {
		return fmt.Errorf("cannot start the command: %w", err)
	}

	var helpers sync.WaitGroup
	helpers.Go(func() {
		defer stdin.Close()
		if err := feed(stdin); !errors.Is(err, syscall.EPIPE) && !errors.Is(err, os.ErrClosed) {
			_ = failOn(err, fail)
		}
	})
	// A failure must not wait for the output to end, which something in the background may put off for ever.
	drained := make(chan struct{})
	helpers.Go(func() {
		_ = failOn(process.Exited(), fail)
		select {
		case <-drained:
		case <-time.After(patience):
			if hasWriter(stdout) { // or else it is w that is slow
				held()
			}
		}
	})
	_ = failOn(pour(w, stdout), fail)
	close(drained)
	_ = process.Wait() // a helper judges it
	_, _ = stdin.Close(), stdout.Close()
	helpers.Wait()
	return context.Cause(ctx)
}

// hasWriter reports whether some process holds the other end of a pipe.
func hasWriter(pipe *os.File) (has bool) {
	if conn, err := pipe.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { // fails only once the pipe is closed
			events := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
			_, err := unix.Poll(events, 0)
			has = err == nil && events[0].Revents&unix.POLLHUP == 0
		})
	}
	return has
}

// startPiped starts cmd between two pipes. Unlike those of cmd.StdinPipe, they stay open when it exits.
func startPiped(ctx context.Context, cmd *exec.Cmd) (process *child.Process, stdin, stdout *os.File, err error) {
	itsStdin, stdin, inErr := os.Pipe()
	stdout, itsStdout, outErr := os.Pipe()
	defer itsStdin.Close()
	defer itsStdout.Close()
	if err = cmp.Or(inErr, outErr); err == nil {
		cmd.Stdin, cmd.Stdout = itsStdin, itsStdout
		process, err = child.Start(ctx, cmd)
	}
	if err != nil {
		_, _ = stdin.Close(), stdout.Close()
	}
	return process, stdin, stdout, err
}
