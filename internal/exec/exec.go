// Package exec runs a plan.
//
// It cuts the plan after each Write into pieces, and runs them all at once, each reading what the one before it prints
// through a pipe in memory. A piece is a Scan, some steps, at most one other node, and a Write. The operator for that node
// runs the whole piece on every core, a block at a time; the operators are the packages below this one.
//
// A full pipe stops the piece that writes to it, so no piece runs far ahead of the next, and none does its work twice.
package exec

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/io/output"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/report"
)

// Env is what a plan may use.
type Env = piece.Env

// Run runs a plan, and returns the error of the earliest piece that failed.
func Run(env Env, p plan.Plan) error {
	env, memory := share(env, p)
	return run(context.Background(), env, memory, p, false)
}

func run(ctx context.Context, env Env, memory shares, p plan.Plan, feeds bool) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(output.ErrClosed)
	pieces := p.Pieces()
	last := len(pieces) - 1
	nodes := pieces[last]
	scan, _ := nodes[0].(*plan.Scan)
	write, _ := nodes[len(nodes)-1].(*plan.Write)
	before := &feeders{ctx: ctx, env: env, memory: memory}
	own := &piece.Piece{Env: env, Scan: scan, Write: write, Context: ctx, Start: before.start, Nodes: nodes[1 : len(nodes)-1], Opened: new(piece.Opened)}
	own.SetMemory(memory.of(nodes, env.Memory))
	own.Link(nodes)

	fed := scan.From != nil
	if last > 0 {
		earlier := slices.Concat(pieces[:last]...)
		if name := earlier.Redirected(); name != "" {
			file, err := disk.Open(name)
			if err != nil {
				return plan.Blame(earlier[0].(*plan.Scan).Stage, fmt.Errorf("%s: %w", name, disk.Cause(err)))
			}
			defer file.Close()
			own.Stdin = file.OS()
		} else {
			before.awaited = slices.ContainsFunc(earlier, isUnknownProgram)
			own.Stdin, fed = before.start(earlier), fed || scan.IsPiped()
		}
	}
	if stage := scan.Stage; stage.Number > 0 {
		own.Meter = env.Meter.ForStage(stage.Number, stage.Program).In(report.Role{Fed: fed, Feeds: feeds, Silent: stage.Silent})
	}
	return before.finish(plan.Blame(scan.Stage, operate(own, nodes[1:len(nodes)-1])))
}

func isUnknownProgram(node plan.Node) bool {
	program, ok := node.(*plan.Program)
	return ok && program.IsUnknown()
}

// feeders are the plans that print what a piece reads.
type feeders struct {
	ctx    context.Context
	env    Env
	memory shares
	// awaited says that the first is to run to its end, as in a shell, even if the piece has had enough.
	awaited bool

	mu    sync.Mutex
	pipes []*pipe
	err   error // of the first that failed
}

// start runs a plan, and returns what it prints. If the plan fails, so does reading that.
func (f *feeders) start(p plan.Plan) io.Reader {
	pipe := newPipe()
	f.mu.Lock()
	defer f.mu.Unlock()
	env := f.env
	f.pipes, env.Stdout = append(f.pipes, pipe), pipe
	go func() {
		err := run(f.ctx, env, f.memory, p, true)
		f.mu.Lock()
		if f.err == nil && !errors.Is(err, output.ErrClosed) {
			f.err = err
		}
		f.mu.Unlock()
		pipe.end(err)
	}()
	return pipe
}

// finish stops the feeders of a piece that has ended with err, and returns the error to report. It waits only for
// one that is awaited, since any may be blocked on a quiet stdin.
func (f *feeders) finish(err error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, pipe := range f.pipes {
		pipe.CloseWithError(output.ErrClosed)
	}
	if f.awaited && (err == nil || errors.Is(err, output.ErrClosed)) {
		first := f.pipes[0]
		f.mu.Unlock()
		<-first.ended
		f.mu.Lock()
		if first.err != nil && !errors.Is(first.err, output.ErrClosed) {
			return first.err
		}
	}
	if err != nil && f.err != nil {
		return f.err
	}
	return err
}
