// Package joining runs a plan.Join. It stands between the row layer and the join engine, which knows only
// keys and texts.
//
// It first looks at the top of both tables, to learn their columns (side.go). From those it works out a layout:
// which side prints which columns of the output (layout.go, or for JSON objects.go).
// A keyer then turns each batch of rows into keys
// (keyer.go), and into texts that are already in the output's format (texts.go), so the engine has only to put two texts together.
package joining

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/millrace/millrace/internal/engine/join"
	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/format/guard"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/report"
	"github.com/millrace/millrace/internal/scan"
)

// A run is the two tables, open, and what is to be printed of them.
type run struct {
	*plan.Join
	piece               *piece.Piece
	engine              join.Options
	left, right         *side
	leftPipe, rightPipe *tandemPipe
	feeder              *feeder // of RIGHT, if that is JSON made a table

	layout  layout
	printer *row.Printer // unless the layout is of objects
	top     row.Top
}

// A layout knows what each side prints.
type layout interface {
	newTextMaker(*side, *row.Reader) textMaker
}

// leastMemory is a variable so that a test can make a few rows need several levels of parts.
var leastMemory = join.LeastMemory

// longBlock is the size of LEFT's blocks where memory is ample and the output is a file, which takes long writes with less work.
const longBlock = 768 << 10

// Run runs a piece whose node is a Join.
func Run(p *piece.Piece, node *plan.Join) (err error) {
	r := &run{Join: node, piece: p, engine: join.Options{
		Kind: node.Kind, MatchEmpty: node.MatchEmpty, Unique: node.Unique, CountRight: node.Stats,
		Memory: max(p.Memory, leastMemory(p.Workers)), Workers: p.Workers, Spill: p.Spill,
	}}
	if extra := int64(p.Workers) * 16 * longBlock; p.Options().Input.Output != nil && extra <= p.Memory/8 {
		r.engine.BlockSize, r.engine.Memory = longBlock, r.engine.Memory-extra
	}
	r.leftPipe, r.rightPipe = newTandem(p.Spill)
	defer r.leftPipe.close()
	defer r.rightPipe.close()
	defer func() { err = r.feeder.stop(err) }()
	if err := r.openSides(); err != nil {
		return err
	}
	defer r.left.Close()
	defer r.right.Close()
	if err := node.MatchKeys(r.left.Keys, r.right.Keys); err != nil {
		return err
	}
	write, err := r.layOut()
	if err != nil {
		return err
	}
	r.engine.Shape.Fill = slices.Grow(r.engine.Shape.Fill, scan.Short) // which makes it quicker to copy
	engine := r.hashJoin
	switch {
	case node.Kind == join.AsOf:
		engine = r.latestJoin
	case node.Sorted:
		engine = r.mergeJoin
	}
	var counts join.Counts
	err = p.Output(func(w io.Writer) error {
		return write(w, func(w io.Writer) (err error) {
			counts, err = engine(w)
			return err
		})
	})
	if err != nil {
		return r.explain(err)
	}
	r.report(counts)
	return nil
}

// layOut works out what each side prints, and returns what writes the engine's lines.
func (r *run) layOut() (write func(w io.Writer, body func(io.Writer) error) error, err error) {
	if r.left.Syntax == row.JSON || r.right.Syntax == row.JSON && r.Kind.Pairs() {
		return r.writeObjects, r.layOutObjects()
	}
	return func(w io.Writer, body func(io.Writer) error) error { return r.printer.Write(w, r.top, body) }, r.layOutFields()
}

func (r *run) mergeJoin(w io.Writer) (join.Counts, error) {
	if err := r.watch(nil); err != nil {
		return join.Counts{}, err
	}
	return join.Merge(r.engine, r.newSortedSide(r.left).next, r.newSortedSide(r.right).next, w)
}

// watch has the guards compare the keys of the two sides.
func (r *run) watch(inRight func([]byte) bool) error {
	left := guard.Side{Table: r.left.Table, Key: r.Matching(r.left.Keys), Paths: r.left.Table.Columns.Paths}
	right := guard.Side{Table: r.right.Table, Key: r.Matching(r.right.Keys), Paths: r.right.Table.Columns.Paths}
	if len(left.Key) == 0 {
		return nil
	}
	return guard.WatchJoin(left, right, inRight)
}

// explain puts the engine's errors in the user's terms.
func (r *run) explain(err error) error {
	if repeat, ok := errors.AsType[*join.RepeatError](err); ok {
		err = r.right.errorAt(repeat.Place, fmt.Errorf("the key %s is repeated, which --unique forbids", r.quoteKey(repeat.Key)))
		return problem.Hint(err, "add a column to the key, or keep one row of each key with shuffle -u --by; without --unique, each row makes a match")
	}
	if errors.Is(err, join.ErrLeftChanged) {
		return problem.Hint(fmt.Errorf("%s: %w", r.left.file, err), "give a file that grows on stdin, which is read once: joiner - RIGHT <LEFT")
	}
	if tie, ok := errors.AsType[*join.TieError](err); ok {
		err = fmt.Errorf("%s: %w, such as %s and %s", r.right.file, tie, r.quoteKey(tie.First), r.quoteKey(tie.Key))
		return problem.Hint(err, "the flags g and h suit only keys that are numbers; without --sorted, no order is needed")
	}
	return err
}

func (r *run) report(counts join.Counts) {
	meter := r.piece.Meter
	meter.Count("left rows", counts.Left)
	meter.Count("right rows", counts.Right)
	meter.Count("matched rows", counts.LeftMatched)
	if counts.Left > 0 && r.left.Table.Columns.Names == nil && r.left.Syntax != row.JSON {
		meter.Agree("LEFT's number of fields", r.left.Width)
	}
	if counts.Right > 0 && r.right.Table.Columns.Names == nil && r.right.Syntax != row.JSON {
		meter.Agree("RIGHT's number of fields", r.right.Width)
	}
	// A task that was written by hand sees only a share of the rows, so its counters must speak for it.
	if counts.Left > 0 && counts.Right > 0 && !r.Thinned && !r.left.Input.InTask {
		if meter.Checked(report.NoKeyMatches); counts.LeftMatched == 0 {
			meter.Give(report.Warning{Kind: report.NoKeyMatches, Text: fmt.Sprintf(
				"no key of %s is in %s: the first of each are %s and %s; the flags n and f match by value",
				r.left.file, r.right.file, quoteFields(r.left.firstKey), quoteFields(r.right.firstKey))})
		}
	}
	stats := func(side string, rows, matched int64) {
		meter.Report(fmt.Sprintf("joiner: %-7s %s rows matched, %s unmatched\n", side, humanize.Comma(matched), humanize.Comma(rows-matched)))
	}
	if r.Stats {
		stats("left", counts.Left, counts.LeftMatched)
	}
	if r.Stats && r.Kind != join.AsOf {
		stats("right", counts.Right, counts.RightMatched)
	}
}
