package row

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/millrace/millrace/internal/format/rawjson"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/report"
)

// A Table is an input that is read as rows.
type Table struct {
	Options
	Source  *input.Source
	Columns *Columns // those of the first file that has a header

	// WholeRows says that no column is used, so that rows of any width may stand under a header, unless they are CSV.
	WholeRows bool
	Watcher   Watcher // or nil
	// OnTotals, if set, is called before a last row of totals is read, unless that is refused. It is a batch by itself.
	OnTotals func()

	given      input.Options // Input, before the table added to it
	common     common
	addedNames int // how many of Names the folders gave
	sampler    sampler
	parquet    parquetFormat

	end byte // of a line
	csv *csvSyntax

	skipped  int
	firstBad error
}

// A Watcher follows the reading of a table.
type Watcher interface {
	// See is given each batch before its user. Any number of goroutines call it.
	See(*Reader, *Batch) error
	// End is called once all rows have been read.
	End()
}

// Open checks the operands, as input.Open does, and reads up to the first row.
func Open(operands []string, opts Options) (*Table, error) {
	t := newTable(opts)
	source, err := input.Open(operands, t.Input)
	if err != nil {
		return nil, err
	}
	return t.start(source)
}

// FromReader is Open for a stream, which is called name in messages.
func FromReader(name string, r io.Reader, opts Options) (*Table, error) {
	t := newTable(opts)
	return t.start(input.FromReader(name, r, t.Input))
}

// Detached returns a table with no source, whose readers cut blocks that come from elsewhere: see input.BlockOf.
func Detached(opts Options) *Table {
	t := newTable(opts)
	t.Columns = t.columnsOf(nil)
	return t
}

func newTable(opts Options) *Table {
	t := &Table{Options: opts, given: opts.Input, end: opts.Input.End()}
	t.setFormat(opts.Format)
	t.Input.Containers, t.parquet.table = &t.parquet, t
	t.Input.NoHeader = func(line []byte) bool { return t.holdsNothing(line) || t.Detects() && isPadding(line) }
	if t.Syntax == CSV || t.Syntax == Separated && t.Input.Header {
		t.Input.Separator = t.takeSeparator
	}
	if t.Detects() {
		t.Input.Detect = t.detect
	}
	t.Input.Align = t.align
	t.Input.SharesName, t.Input.AsIs = t.sharesName, t.AsIs || t.Unsampled && t.Input.Verbatim || strings.Contains(t.Sep, "\x00")
	if t.SkipBad {
		t.Input.Skip = func(fault error, lines int) { t.skipped, t.firstBad = t.skipped+lines, cmp.Or(t.firstBad, fault) }
	}
	return t
}

func (t *Table) start(source *input.Source) (*Table, error) {
	t.Source = source
	t.common.findLabels(slices.Concat(source.Parts(), t.Siblings))
	header, err := source.Header()
	if err == nil {
		t.settleStyle()
		t.settleTypes()
		t.Columns = t.columnsOf(header)
		if slices.Equal(t.common.names, t.Columns.Names) && t.common.names != nil {
			t.common.names = t.Columns.Names // there may be a million
		}
		err = t.Columns.fault
	}
	if err != nil {
		source.Close()
		return nil, err
	}
	if header != nil && t.Syntax == CSV && !t.AsIs && !utf8.ValidString(header.Text) {
		t.Input.Meter.Warnf("%s: the header is not UTF-8; %s", header.File, encodingCure)
	}
	if t.sampler.sample.table = t; !t.AsIs && !t.Unsampled {
		source.Observe(t.sampler.observe)
	}
	return t, nil
}

// FirstRow returns the fields of the first row, or for JSON its one object, and leaves the row to be read.
// It returns none if there is no row near the start. Call it once, before reading.
func (t *Table) FirstRow() ([]string, error) {
	const most = 4 << 20
	for seen := 0; seen < most; {
		block, err := t.Source.Peek()
		if block == nil {
			return nil, err
		}
		seen += len(block.Data) + input.DefaultBlockSize/16 // each block takes memory, however little it holds
		quiet := Detached(Options{Format: t.Format, SkipBad: true, Input: input.Options{Raw: t.Input.Raw, Comment: t.Input.Comment}})
		r := quiet.NewReader()
		r.Skip = SkipEmpty
		r.Load(block)
		b, _ := r.Next() // bad rows are skipped
		switch {
		case b == nil:
		case t.Syntax == JSON:
			return []string{string(b.Text(b.Row(0)))}, nil
		default:
			return t.cutLine(string(b.Text(b.Row(0))))
		}
	}
	return nil, nil
}

// FlattenIfNested sets Flatten if JSON is printed as a table, and its first row has an object at one of the paths. Call it
// before reading. Other tables are spared the wait for the last row.
func (t *Table) FlattenIfNested(paths [][]string) error {
	if t.Syntax != JSON || t.To == AsInput || t.To == ToJSON {
		return nil
	}
	first, err := t.FirstRow()
	t.Flatten = first != nil && slices.ContainsFunc(paths, func(path []string) bool { return bytes.HasPrefix(rawjson.Seek([]byte(first[0]), path), []byte("{")) })
	return err
}

// Close releases the input. Each does that itself.
func (t *Table) Close() { t.Source.Close() }

// Each works on all blocks of a table in parallel, as input.Each does, and then gives the table's warnings.
// newWorker gets a reader whose Needs it should set, and returns the work, which finds a block loaded into that reader.
func Each[Result any](t *Table, workers int, newWorker func(*Reader) func(*Result) error, commit func(*input.Block, *Result) error) error {
	type tallied struct {
		result Result
		tally  Tally
	}
	err := input.Each(t.Source, workers, func() func(*input.Block, *tallied) error {
		reader := t.NewReader()
		work := newWorker(reader)
		return func(block *input.Block, out *tallied) error {
			reader.Load(block)
			err := work(&out.result)
			out.tally = reader.Tally
			return err
		}
	}, func(block *input.Block, out *tallied) error {
		if t.Count(block, out.tally); commit == nil {
			return nil
		}
		return commit(block, &out.result)
	})
	if err == nil {
		t.Report()
	}
	return err
}

// A Tally counts, for one block, what is reported at the end of the input.
type Tally struct {
	Skipped  int  // bad lines that were left out
	Repeated bool // a line has repeated the header

	fault  error // of the first of those
	origin int   // and where it starts
}

// Count adds up the tallies of the blocks, which it must see in input order. Each does that itself.
func (t *Table) Count(block *input.Block, tally Tally) {
	if tally.Repeated {
		t.Input.Meter.Give(report.Warning{Kind: report.RepeatedHeader, Text: block.File + ": a line that repeats the header was dropped"})
	}
	if t.skipped += tally.Skipped; tally.fault != nil {
		t.noteFirstBad(func() error { return block.Locate(input.At(tally.origin, tally.fault)) }, block)
	}
}

// noteFirstBad keeps the fault of the first bad row. Those that did not decode come before the others of their block.
func (t *Table) noteFirstBad(fault func() error, block *input.Block) {
	first, _ := errors.AsType[*input.LineError](t.firstBad)
	if t.firstBad == nil {
		t.firstBad = fault()
	} else if first != nil && first.File == block.File && first.Line > block.Line(0) {
		if other, ok := errors.AsType[*input.LineError](fault()); ok && other.Line < first.Line {
			t.firstBad = other
		}
	}
}

// Report gives the warnings about all that Count has seen. Each does that itself.
func (t *Table) Report() {
	if t.Watcher != nil {
		t.Watcher.End()
	}
	if t.skipped == 0 {
		return
	}
	first := ""
	if t.firstBad != nil {
		first = "; the first is " + t.firstBad.Error()
	}
	t.Input.Meter.Give(report.Warning{Kind: report.BadLines, Count: int64(t.skipped), Text: fmt.Sprint("bad lines skipped: ", t.skipped, first)})
	t.Input.Meter.Count("skipped lines", int64(t.skipped))
}
