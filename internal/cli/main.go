package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/millrace/millrace/internal/exec"
	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/io/output"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/report"
	"github.com/millrace/millrace/internal/sys/link"
	_ "github.com/millrace/millrace/internal/sys/prefault" // for a quicker start
	"github.com/millrace/millrace/internal/sys/undo"
	"github.com/millrace/millrace/internal/taskenv"
)

// Exit is an error that chooses its own exit status. Without Err, nothing is printed.
type Exit struct {
	Status int
	Err    error
	// Detail follows the message and its hints, as it is: the last lines of a child's stderr, say.
	Detail string
}

func (e *Exit) Error() string { return fmt.Sprint(e.Err) }
func (e *Exit) Unwrap() error { return e.Err }

// Main runs the command with the process's arguments, and exits.
func Main(c *Command) {
	link.Begin()
	stopProfile := startProfile()
	err := c.execute(os.Args[1:])
	stopProfile()
	undo.Abort() // after a success nothing is left to undo
	link.Stdout().End(err == nil)
	status := c.report(os.Stderr, err)
	if link.Stdout() != nil {
		_ = os.Stdout.Close() // a pipe, whose reader would otherwise wait until all of this process's memory is freed
	}
	_ = syscall.Close(syscall.Stdin) // so would a writer, to learn that it may stop
	os.Exit(status)
}

func (c *Command) execute(args []string) error {
	call, err := c.Parse(args)
	switch {
	case err != nil:
		return err
	case call.IsSet(helpFlag.Name):
		return Print(c.Help())
	case call.IsSet(versionFlag.Name):
		return Print(c.Name + " (Millrace) " + Version() + "\n")
	case call.IsSet(generateFlag.Name):
		return Print(c.generate(call.String(generateFlag.Name)))
	}
	if err := disk.CheckDescriptors(); err != nil {
		return err
	}
	undo.Arm(abortOnSignals)
	call.Meter = report.New(c.Name, os.Stderr, report.Options{
		Progress: call.IsSet(ProgressFlag.Name) || c.ShowsProgress != nil && c.ShowsProgress(call),
		Stats:    call.IsSet(StatsFlag.Name), InTask: taskenv.InTask(),
	})
	err = c.run(call)
	call.Meter.Stop(err == nil)
	return err
}

func (c *Command) run(call *Call) error {
	if c.Plan == nil {
		return c.Run(call)
	}
	p, err := c.PlanOf(call)
	if err != nil {
		return err
	}
	env, err := call.Resources()
	if err != nil {
		return err
	}
	return exec.Run(env, p)
}

// PlanOf returns the plan of a call, with its scans told which names it uses.
func (c *Command) PlanOf(call *Call) (plan.Plan, error) {
	p, err := c.Plan(call)
	if err != nil {
		return nil, err
	}
	return p, plan.NameColumns(p)
}

// Print writes text to stdout.
func Print(text string) error {
	return output.Write(output.Options{}, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// report prints err and returns the exit status. No other place chooses one.
func (c *Command) report(stderr io.Writer, err error) int {
	exit, chosen := errors.AsType[*Exit](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, output.ErrClosed):
		return 128 + int(syscall.SIGPIPE) // what a shell shows for sort
	case errors.Is(err, problem.ErrSilent):
		return 1
	case chosen && exit.Err == nil:
		return exit.Status
	case chosen:
	case problem.IsUsage(err):
		exit = &Exit{Status: cmp.Or(c.UsageStatus, 2)}
	default:
		exit = &Exit{Status: 1}
	}
	if errors.Is(err, syscall.EMFILE) {
		err = problem.Hint(err, "ulimit -n raises the limit")
	}
	var message strings.Builder
	fmt.Fprintf(&message, "%s: %s\n", c.Name, report.OneLine(err.Error()))
	for _, hint := range problem.Hints(err) {
		fmt.Fprintf(&message, "%s: hint: %s\n", c.Name, report.OneLine(hint))
	}
	_, _ = io.WriteString(stderr, message.String()+exit.Detail) // there is nowhere to report a broken stderr
	return exit.Status
}

// abortOnSignals undoes what is unfinished and then dies of the signal, so that a calling shell stops too.
func abortOnSignals() {
	// With a handler, a closed stdout is an error like any other. Unlike ignoring, children do not inherit it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	caught := make(chan os.Signal, 1)
	for _, sig := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(sig) { // as under nohup
			signal.Notify(caught, sig)
		}
	}
	go func() {
		sig, _ := (<-caught).(syscall.Signal)
		undo.Abort()
		if sig != syscall.SIGQUIT { // to which the runtime would answer with a dump of its stacks, and status 2
			signal.Reset(sig)
			_ = syscall.Kill(os.Getpid(), sig)
			time.Sleep(time.Second) // process 1 of a container outlives its own signal
		}
		os.Exit(128 + int(sig))
	}()
}
