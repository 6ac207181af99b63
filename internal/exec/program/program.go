// Package program passes a stream through real programs.
//
// Where one copy must get the whole stream, it is given the process's own stdin and stdout if it can be. Otherwise
// the input is cut into chunks of a few megabytes. Each chunk gets a new copy, since only the end of a copy's output
// shows where one chunk's lines end, and the outputs are printed in order. A copy whose turn has not come fills a
// bounded queue, and then waits. A chunk of a file is only a range of it, which the kernel hands to the copy.
package program

import (
	"errors"
	"io"
	"os"

	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/io/output"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/problem"
)

// Run runs a plan.Program.
func Run(p *piece.Piece, node *plan.Program) error {
	r := &runner{Piece: p, Program: node}
	switch {
	case r.Split != plan.Whole && (p.Parallel > 1 || r.AnyOrder) && !r.startsSlowly():
		return p.Output(r.spread)
	case p.Stdout == nil && p.Write.IsPiped():
		return r.runWhole(os.Stdout, nil)
	}
	return p.Output(func(w io.Writer) error { return r.runWhole(nil, w) })
}

// startsSlowly reports whether each copy would first have to read a large file, like the patterns of grep -f,
// or one that can be read only once.
func (r *runner) startsSlowly() bool {
	for _, command := range r.Commands {
		for _, part := range command.Files {
			info, err := os.Stat(command.Args[part.Arg][part.Offset:])
			if command.Standard && err == nil && (info.Size() > 64<<10 || !info.Mode().IsRegular()) {
				return true
			}
		}
	}
	return false
}

func (r *runner) runWhole(stdout *os.File, w io.Writer) error {
	drain := func(printed io.Reader) error { return copyBlocks(w, printed) }
	if r.Commands[0].Idle {
		return r.runIdle(stdout, drain)
	}
	return r.withInput(func(file *disk.File, copyTo func(io.Writer) error) error {
		if file != nil {
			return r.run(r.Context, file.OS(), nil, stdout, drain)
		}
		return r.run(r.Context, nil, func(to *disk.File) error { return copyTo(to.PacedWriter()) }, stdout, drain)
	})
}

// runIdle runs a program whose stdin cannot be read. With an empty one, one that does read it would print a wrong answer.
func (r *runner) runIdle(stdout *os.File, drain func(io.Reader) error) error {
	unreadable, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer unreadable.Close()
	if err = r.run(r.Context, unreadable, nil, stdout, drain); err == nil || errors.Is(err, output.ErrClosed) || r.Commands[0].Files != nil {
		return err
	}
	return problem.Hint(err, "it has no stdin here; if it reads one, give it a file")
}

// withInput calls use with a function that copies all the input, and with the open file too if the input is just that.
func (r *runner) withInput(use func(file *disk.File, copyTo func(io.Writer) error) error) error {
	if len(r.Scan.Files) <= 1 && !r.EndsLines() {
		return r.EachStream(func(s piece.Stream) error {
			return use(s.File, func(to io.Writer) error { return copyBlocks(to, s) })
		})
	}
	return use(nil, func(to io.Writer) error {
		return r.EachStream(func(s piece.Stream) error { return copyBlocks(to, piece.Ended(s)) })
	})
}

func copyBlocks(to io.Writer, from io.Reader) error {
	_, err := io.CopyBuffer(to, struct{ io.Reader }{from}, make([]byte, blockSize))
	return err
}
