package streamjob

// A pipe with no -output runs as one plan in this process, and prints what bash would print.

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/cli"
	"github.com/millrace/millrace/internal/exec"
	"github.com/millrace/millrace/internal/job"
	"github.com/millrace/millrace/internal/job/streaming/cmdline"
	"github.com/millrace/millrace/internal/job/streaming/splits"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/plan/optimise"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/shell"
	"github.com/millrace/millrace/internal/tool/joiner"
	"github.com/millrace/millrace/internal/tool/mapper"
	"github.com/millrace/millrace/internal/tool/partition"
	"github.com/millrace/millrace/internal/tool/reducer"
	"github.com/millrace/millrace/internal/tool/shuffle"
)

// readScript reads the text of --pipe or --script.
func readScript(call *cli.Call) (*shell.Script, error) {
	if err := call.Exclusive("pipe", "script"); err != nil {
		return nil, err
	}
	if call.IsSet("script") {
		return shell.ParseScript(call.String("script"), call.Rest)
	}
	return shell.ParsePipe(call.String("pipe"))
}

func shellOptions(call *cli.Call) shell.Options {
	return shell.Options{
		Tools: []*cli.Command{mapper.Command, shuffle.Command, reducer.Command, joiner.Command, partition.Command},
		Trust: call.Strings("trust"), Meter: call.Meter,
	}
}

// checkNoJob refuses the options that mean something only for a job, which has an output folder.
func checkNoJob(call *cli.Call, line *cmdline.Line) error {
	var given []string
	for _, option := range slices.Concat(line.Generic, line.Streaming) {
		if option.Name != "-input" && option.Name != "-numReduceTasks" {
			given = append(given, option.Name)
		}
	}
	for _, name := range []string{"partition", "force", "resume", "rehearse", "launcher", "report"} {
		if call.IsSet(name) {
			given = append(given, "--"+name)
		}
	}
	if engine := call.String("engine"); engine != "" && engine != "local" {
		given = append(given, "--engine "+engine)
	}
	if len(given) > 0 {
		return problem.Hint(fmt.Errorf("%s needs -output", given[0]), "without -output, the pipe runs in this process and prints to stdout")
	}
	return nil
}

func runScript(call *cli.Call, line *cmdline.Line) error {
	if err := checkNoJob(call, line); err != nil {
		return err
	}
	script, err := readScript(call)
	if err != nil {
		return err
	}
	env, err := call.Resources()
	if err != nil {
		return err
	}
	pipe, err := script.Expand(runsInProcess(call, env))
	if err != nil {
		return err
	}
	p, err := planOf(call, pipe, inputOf(line), splits.Refuse)
	if err != nil {
		return err
	}
	if call.IsSet("dry-run") {
		return cli.Print(p.String() + strings.Join(append(p.Notes(), ""), "\n"))
	}
	for _, note := range p.Notes() {
		if !call.IsSet("quiet") {
			call.Meter.Relay("streamjob: " + note)
		}
	}
	return exec.Run(env, p)
}

// runsInProcess returns what computes a $(...) in this process.
func runsInProcess(call *cli.Call, env exec.Env) func(shell.Pipe) ([]byte, error) {
	return func(inner shell.Pipe) ([]byte, error) {
		p, err := planOf(call, inner, nil, splits.Refuse)
		if err != nil {
			return nil, err
		}
		var printed value
		env.Stdout = &printed
		err = exec.Run(env, p)
		return printed.Bytes(), err
	}
}

// A value gathers what a $(...) prints.
type value struct{ text bytes.Buffer }

// largestValue is far above what the system lets a program's arguments be.
const largestValue = 16 << 20

func (v *value) Bytes() []byte { return v.text.Bytes() }

func (v *value) Write(p []byte) (int, error) {
	if v.text.Len()+len(p) > largestValue {
		return 0, errors.New("the value of a $(...) is over 16 MiB; <(...) gives a table of any size")
	}
	return v.text.Write(p)
}

// planOf returns a pipe's plan, ready to run. The patterns of -input, if there are any, stand for its stdin.
func planOf(call *cli.Call, pipe shell.Pipe, input []string, subfolders job.Subfolders) (plan.Plan, error) {
	p, err := pipe.Plan(shellOptions(call))
	if err == nil && input != nil {
		err = job.GiveInput(p, input, subfolders)
	}
	if err != nil {
		return nil, err
	}
	exec.Resolve(p)
	if !call.IsSet("dry-run") { // which must not wait for input
		exec.ResolveStdin(p.Stdin())
	}
	if err := p.Connect(false); err != nil {
		return nil, err
	}
	if !call.IsSet("dry-run") && exec.LacksInput(p) {
		return p, nil // so that the stage which names the file is the one to fail
	}
	return optimise.Plan(p, call.Strings("without-rule")...), nil
}

func inputOf(line *cmdline.Line) (patterns []string) {
	for _, list := range line.Values("-input") {
		patterns = append(patterns, splits.SplitList(list)...)
	}
	return patterns
}
