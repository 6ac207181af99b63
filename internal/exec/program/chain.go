package program

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/io/output"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/sys/child"
)

// A runner starts copies of a node's commands.
type runner struct {
	*piece.Piece
	*plan.Program
	said sync.Map // what copies of standard commands have printed on stderr
}

// A chain is one copy of each command, joined by the system's pipes.
type chain struct {
	*runner
	ctx       context.Context
	fail      context.CancelCauseFunc // ends the processes
	processes []*child.Process
	stderr    []*bytes.Buffer
	ours      []*os.File // the ends that the processes have, which we must close for them to see an end of input
}

// run runs one chain to its end. Its stdin is the file, or else what feed writes; with neither it is empty.
// Its stdout is the file, or else goes to drain. If feed fails, the programs are ended before they see an end of
// input, so that none prints the total of a part.
func (r *runner) run(ctx context.Context, stdin *os.File, feed func(*disk.File) error, stdout *os.File, drain func(io.Reader) error) error {
	c := &chain{runner: r}
	c.ctx, c.fail = context.WithCancelCause(ctx)
	defer c.fail(output.ErrClosed)
	var fed, printed *os.File
	var err error
	if stdin == nil && feed != nil {
		if stdin, fed, err = newPipe(); err != nil {
			return err
		}
		c.ours = append(c.ours, stdin)
	}
	if stdout == nil {
		if printed, stdout, err = newPipe(); err != nil {
			return err
		}
		defer printed.Close()
		c.ours = append(c.ours, stdout)
	}
	var sides []func()
	if sides, err = c.start(stdin, stdout); err != nil {
		c.fail(err)
	}
	for _, end := range c.ours {
		_ = end.Close()
	}
	// Nobody waits for the feeders: one may be blocked on a quiet input that no program wants any more.
	if fed != nil {
		go c.supply(fed, feed)
	}
	for _, supply := range sides {
		go supply()
	}
	if printed != nil && err == nil {
		if err := drain(disk.Wrap(printed).Paced()); errors.Is(err, output.ErrClosed) && r.IsUnknown() {
			_ = printed.Close() // as in a shell, it goes on until it prints again
			_ = c.wait()        // however it takes that, its reader has had enough
			return err
		} else if err != nil {
			c.fail(err)
		}
	}
	return c.wait()
}

func (c *chain) supply(to *os.File, feed func(*disk.File) error) {
	defer to.Close()
	if err := feed(disk.Wrap(to)); err != nil && !errors.Is(err, syscall.EPIPE) { // a program may stop reading
		c.fail(err)
		for _, process := range c.processes {
			process.End()
		}
	}
}

// newPipe is os.Pipe, with blocking ends: the runtime's poller would wake us for each small write of a program.
func newPipe() (from, to *os.File, err error) {
	var ends [2]int
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := syscall.Pipe(ends[:]); err != nil {
		return nil, nil, os.NewSyscallError("pipe", err)
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	from, to = os.NewFile(uintptr(ends[0]), "pipe"), os.NewFile(uintptr(ends[1]), "pipe")
	disk.Wrap(to).GrowPipe()
	return from, to, nil
}

// start starts the processes, and returns the functions that write what they read as <(...).
func (c *chain) start(stdin, stdout *os.File) (sides []func(), err error) {
	for i, command := range c.Commands {
		cmd := c.command(command)
		if stdin != nil {
			cmd.Stdin = stdin
		}
		if cmd.Stdout = stdout; i < len(c.Commands)-1 {
			var to *os.File
			if stdin, to, err = newPipe(); err != nil {
				return sides, err
			}
			cmd.Stdout, c.ours = to, append(c.ours, stdin, to)
		}
		for _, side := range command.Pipes {
			from, to, err := newPipe()
			if err != nil {
				return sides, err
			}
			fd, _ := strconv.Atoi(filepath.Base(cmd.Args[side.Arg])) // it is /dev/fd/N
			cmd.ExtraFiles = append(cmd.ExtraFiles, make([]*os.File, max(fd-2-len(cmd.ExtraFiles), 0))...)
			cmd.ExtraFiles[fd-3], c.ours = from, append(c.ours, from)
			printed := c.Start(side.Plan)
			sides = append(sides, func() { c.supply(to, func(to *disk.File) error { return copyBlocks(to.PacedWriter(), printed) }) })
		}
		if c.Sorts != nil {
			cmd.Args = slices.Insert(cmd.Args, 1, c.sortOptions()...)
		}
		process, err := child.Start(c.ctx, cmd)
		if err != nil {
			return sides, plan.Blame(command.Stage, fmt.Errorf("cannot start: %w", cmp.Or(errors.Unwrap(err), err)))
		}
		c.processes = append(c.processes, process)
	}
	return sides, nil
}

func (c *chain) sortOptions() []string {
	const least = 8 << 20 // below which sort merges in many rounds
	options := []string{"-S", strconv.FormatInt(max(c.Memory, least), 10) + "b"}
	if c.Spill.Dir != "" {
		options = append(options, "-T", c.Spill.Dir)
	}
	return options
}

func (c *chain) command(command plan.Command) *exec.Cmd {
	cmd := exec.Command(cmp.Or(command.Path, command.Args[0]))
	cmd.Args, cmd.Env = slices.Clone(command.Args), slices.Concat(os.Environ(), []string{"PATH=" + child.SearchPath()}, command.Env)
	switch {
	case command.Silent:
	case command.Standard && c.Split != plan.Whole: // each copy would say the same
		c.stderr = append(c.stderr, new(bytes.Buffer))
		cmd.Stderr = c.stderr[len(c.stderr)-1]
	default:
		cmd.Stderr = os.Stderr
	}
	return cmd
}

// wait returns the first failure, as under pipefail.
func (c *chain) wait() (failure error) {
	for i, process := range c.processes {
		command, err := c.Commands[i], process.Wait()
		status, exited := child.Status(err)
		switch {
		case err == nil, status == 1 && command.Finds:
			continue
		case status == 128+int(syscall.SIGPIPE) && i < len(c.processes)-1: // the next had read enough
			continue
		case status == 128+int(syscall.SIGPIPE):
			err = output.ErrClosed
		case exited:
			err = fmt.Errorf("it ended with status %d", status)
		}
		failure = cmp.Or(failure, plan.Blame(command.Stage, err))
	}
	for _, text := range c.stderr {
		if _, said := c.said.LoadOrStore(text.String(), nil); !said && text.Len() > 0 {
			c.Meter.Relay(string(bytes.TrimSuffix(text.Bytes(), []byte("\n"))))
		}
	}
	return cmp.Or(context.Cause(c.ctx), failure)
}
