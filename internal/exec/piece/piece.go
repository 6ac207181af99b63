// Package piece is what every operator is given: a piece of a plan, from a Scan to a Write, with its two ends and its
// share of the machine. An operator does not know whether those ends are files, stdin and stdout, or other pieces.
package piece

import (
	"context"
	"io"

	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/io/output"
	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/report"
)

// Env is what a plan may use. It never changes an answer.
type Env struct {
	Memory   int64
	Parallel int // as asked for: use it for child processes
	// Workers is Parallel, lowered so that each worker can have 6 MiB of buffers outside Memory.
	Workers int
	// Unpackers is how many cores may unpack input ahead of the workers. Their buffers also lie outside Memory.
	Unpackers int
	Spill     spill.Options
	Meter     *report.Meter

	// Stdin and Stdout, if set, stand in for those of the process.
	Stdin  io.Reader
	Stdout io.Writer
}

// A Piece is a Scan, the nodes after it, and a Write.
type Piece struct {
	Env
	Scan  *plan.Scan
	Steps []plan.Node // those before the operator's own node
	Write *plan.Write
	Nodes []plan.Node // all between the two ends

	// Start runs a plan beside the piece, until the piece ends, and returns what that prints.
	Start func(plan.Plan) io.Reader
	// Context is done once nobody reads what the piece prints.
	Context context.Context

	Opened       *Opened
	isSide       bool
	writerMemory int64 // if set, that of a Parquet writer, beside Memory
	links        *links
}

// Options returns how to read the piece's input and print its output.
func (p *Piece) Options() row.Options {
	opts := p.Scan.Rows
	opts.To, opts.ByName, opts.PrintHeader = p.Write.To, p.Write.ByName, p.Write.PrintHeader
	opts.Spill, opts.Workers = p.Spill, p.Workers
	if opts.To == row.ToChart {
		opts.Cells = new(p.OutputOptions()).Cells()
	}
	opts.Input.Meter, opts.Input.Unpackers, opts.Input.Stdin = p.Meter, p.Unpackers, p.Stdin
	opts.Input.TempDir, opts.Input.Roomy = p.Spill.Dir, p.Memory/int64(max(p.Workers, 1)) >= 16<<20
	opts.Input.Held, opts.Input.Ahead = int(min(p.Memory/8, 1<<30)), p.Memory // no more, as the folder may lie in memory
	p.setTypes(&opts)
	opts.Input.RefuseHeader = p.links != nil && p.links.nodes.RefusesHeader(p.Scan)
	if p.Stdout == nil {
		opts.Input.Output = output.InPlace(p.Write.Path)
	}
	return opts
}

// Open reads the input up to its first row.
func (p *Piece) Open(opts row.Options) (*row.Table, error) {
	files := p.Scan.Files
	if opts.Wanted = p.newWanted(); p.Scan.From != nil {
		opts.Input.Stdin, files = p.Start(p.Scan.From), []string{input.Stdin}
	}
	table, err := row.Open(files, opts)
	if err == nil {
		p.Opened.note(p, table)
		p.follow(table)
	}
	return table, err
}

// Side returns the piece with another input, such as the right side of a join.
func (p *Piece) Side(scan *plan.Scan) *Piece {
	side := *p
	side.Scan, side.Steps, side.isSide = scan, nil, true
	if scan.Stage.Number > 0 {
		side.Meter = p.Meter.In(report.Role{Fed: scan.From != nil || scan.IsPiped(), Silent: scan.Stage.Silent})
	}
	return &side
}

// OutputOptions returns where and how the piece writes.
func (p *Piece) OutputOptions() output.Options {
	return output.Options{
		Path: p.Write.Path, Format: p.Write.Codec, Chosen: p.Write.CodecChosen, Stdout: p.Stdout,
		Zero: p.Scan.Rows.Input.Zero && p.Write.To == row.AsInput, Workers: p.Workers, Meter: p.Meter,
	}
}

// Output calls produce with the output, and commits it if produce succeeds. See output.Write.
func (p *Piece) Output(produce func(io.Writer) error) error {
	opts := p.OutputOptions()
	if p.Write.To == row.ToParquet && opts.IsTerminal() {
		return problem.Hint(problem.Usagef("Parquet is not printed on a terminal"), "write it to a file, with -o FILE.parquet")
	}
	return output.Write(opts, produce)
}
