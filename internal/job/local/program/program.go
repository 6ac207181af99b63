// Package program runs a mapper, combiner or reducer as a child process: it
// feeds it records, reads records back, listens to its stderr, stops it if it
// hangs, and says why it failed.
package program

import (
	"context"
	"errors"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/job/streaming/stream"
	"github.com/millrace/millrace/internal/sys/child"
)

// A Program is a command and the terms on which a job talks to it.
type Program struct {
	Role    string   // mapper, combiner or reducer
	Command string   // as the user gave it
	Words   []string // the program and its arguments
	Input   stream.Layout
	Output  stream.Splitter

	Timeout        time.Duration // 0: none
	Linger         time.Duration // the timeout for what it leaves running, if that holds its stdout
	IgnoreStatus   bool
	MayStopAfter   int64  // with this many records printed, it need not read the rest
	ReporterPrefix string // starts the stderr lines that are meant for the job
}

// A Setting is where one run of a program takes place.
type Setting struct {
	Dir       string
	LaunchDir string // if set, where words that start with ../ lead from
	Env       []string
	Listener  Listener
	Gate      stream.Gate // for the lines of its stdout
	Nice      int         // how much nicer than the job it is
}

// stderrGrace is how long stderr may stay open after the program has ended.
// Only something that it left running can hold it longer.
const stderrGrace = time.Second

var (
	errStoppedReading = errors.New("ended without reading all its input")
	errHeld           = errors.New("has ended, but a process that it left running holds its stdout open")
)

// Run runs the program once, over the records that in writes.
func (p *Program) Run(ctx context.Context, setting Setting, in func(*stream.Writer) error, out stream.Sink) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	process, pipes, err := p.start(ctx, setting)
	if err != nil {
		return err
	}
	defer pipes.close()
	process.Renice(setting.Nice)
	context.AfterFunc(ctx, pipes.close) // frees whoever waits on a pipe

	r := run{Program: p, log: log{prefix: p.ReporterPrefix, listener: setting.Listener}}
	r.watch.start(ctx, p.Timeout, stop)
	var feeding, listening, draining sync.WaitGroup
	try := func(err error) {
		if err != nil {
			stop(err)
		}
	}
	feeding.Go(func() { try(r.feed(pipes.stdin, in)) })
	listening.Go(func() { try(r.blameLongLine("stderr", r.log.read(r.watch.noticed(pipes.stderr.Read)))) })
	draining.Go(func() { try(r.drain(pipes.stdout, setting.Gate, out)) })

	exit := process.Wait() // after a failure this ends the program's children, which may hold its stdout
	endedItself := ctx.Err() == nil
	r.watch.ended.Store(true)
	lingering, stopWatching := context.WithCancel(ctx)
	r.watch.start(lingering, p.Linger, stop)
	draining.Wait()
	stopWatching()
	_ = pipes.stdin.SetWriteDeadline(time.Now().Add(stderrGrace)) // fails only if it is closed already
	_ = pipes.stderr.SetReadDeadline(time.Now().Add(stderrGrace))
	_, failed := child.Status(exit)
	failed = failed && !p.IgnoreStatus
	if failed {
		listening.Wait()
		stop(exit)
	}
	feeding.Wait()
	listening.Wait()
	process.End()
	cause := context.Cause(ctx)
	if errors.Is(cause, errTimeout) && endedItself {
		cause = errHeld
		if failed {
			cause = exit
		}
	}
	return r.verdict(cause, setting)
}

// A run is the state of one Run.
type run struct {
	*Program
	watch          watchdog
	log            log
	printed        int64 // records
	stoppedReading bool
}

// feed has in write to the program, and closes its stdin.
func (r *run) feed(stdin *os.File, in func(*stream.Writer) error) error {
	defer stdin.Close()
	defer r.watch.working()()
	write := widening(stdin.Write, func() transfer { return disk.Wrap(stdin).PacedWriter().Write })
	w := stream.NewWriter(r.watch.waiting(write), r.Input)
	if err := in(w); isBrokenPipe(err) {
		r.stoppedReading = true
		return nil
	} else if err != nil {
		return err
	}
	if err := w.Flush(); !isBrokenPipe(err) { // Hadoop forgives the last write alone
		return err
	}
	return nil
}

func isBrokenPipe(err error) bool {
	return errors.Is(err, syscall.EPIPE) || errors.Is(err, os.ErrDeadlineExceeded)
}

// drain gives out the records that the program prints.
func (r *run) drain(stdout *os.File, gate stream.Gate, out stream.Sink) error {
	defer r.watch.working()()
	read := widening(stdout.Read, func() transfer { return disk.Wrap(stdout).Paced().Read })
	err := r.Output.Read(r.watch.waiting(read), gate, func(key, value []byte) error {
		r.printed++
		return out(key, value)
	})
	return r.blameLongLine("stdout", err)
}

// verdict turns what stopped the run, if anything, into its result.
func (r *run) verdict(cause error, setting Setting) error {
	if cause == nil && r.stoppedReading && r.printed < r.MayStopAfter {
		cause = errStoppedReading
	}
	if cause == nil {
		return nil
	}
	return r.explain(cause, setting)
}
