package row

// A Parquet file is a table of CSV with a header, whose columns have types. It is read in one of two ways.
//
// For a tool that works on lines, every core prints some of its rows, and the text is cut as any other is. A tool that
// works on columns calls TakeColumns, and gets them straight from package parquet. Either way, a column that is not
// wanted is never read, and is missing in every row.

import (
	"bufio"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/millrace/millrace/internal/datatype"
	"github.com/millrace/millrace/internal/format/parquet"
	"github.com/millrace/millrace/internal/io/codec"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/problem"
)

// commas is the format that a Parquet file is read as.
var commas = Format{Syntax: CSV, Sep: ","}

// parquetFormat opens the Parquet files of a table.
type parquetFormat struct {
	table *Table

	printSize int
	keep      func(c *Columns, bounds func(column int) datatype.Bounds) bool

	filter atomic.Pointer[KeyFilter]

	mu    sync.Mutex
	paths []string // that have been looked up
}

// Starts waits for more than it has only while that may still be the magic.
func (p *parquetFormat) Starts(r *bufio.Reader) (bool, error) {
	for _, magic := range []string{"PAR1", "PARE"} {
		if is, err := codec.StartsWith(r, magic); is || err != nil {
			head, _ := r.Peek(2 * len(magic)) // a fault comes again with the next read
			return parquet.Starts(head), err
		}
	}
	return false, nil
}

func (p *parquetFormat) Open(stored input.Stored, first bool, opts *input.Options) (input.Container, error) {
	t := p.table
	if first {
		t.readAsCommas(opts)
	} else if t.Format != commas || !opts.Header {
		err := errors.New("it is a Parquet file, and those before it are text")
		return nil, problem.Hint(err, "mapper FILE prints a Parquet file as CSV with a header")
	}
	file, err := parquet.Open(stored.Name, stored, stored.Size, opts.MaxLine)
	if err != nil {
		return nil, errors.Unwrap(err) // the source adds the name
	}
	f := &parquetFile{parquetFormat: p, File: file, stored: stored}
	names := make([]string, len(file.Columns))
	for i, column := range file.Columns {
		names[i] = column.Name
		f.arrange(i, i, "")
	}
	text, _ := (&Options{Format: commas}).NewPrinter(names).Header(Top{}) // CSV can spell any name
	f.header = &input.Header{File: stored.Name, Line: 1, Text: text, Container: f}
	f.users.Store(1)
	return f, nil
}

// readAsCommas sets aside what the options say of how text is read.
func (t *Table) readAsCommas(source *input.Options) {
	t.end, t.Typed, t.Detect, t.RefuseTotals = '\n', true, false, false
	if t.setFormat(commas); t.PrintsTyped {
		t.SameHeader, t.PicksOnly = true, false
	}
	for _, in := range []*input.Options{&t.Input, source} {
		in.Header, in.Comment, in.Records, in.Zero = true, "", nil, false
	}
}

// TakeColumns has the blocks of Parquet files hold columns, for Reader.NextColumns. If printSize is set, a block is kept
// so small that about that much text is made of it, as NotePrinted tells.
// If keep is set, it is asked whether a row group may have a row that matters. Call it before reading.
func (t *Table) TakeColumns(printSize int, keep func(c *Columns, bounds func(column int) datatype.Bounds) bool) {
	t.parquet.printSize, t.parquet.keep = printSize, keep
	t.Source.TakePieces()
}

// A parquetFile is an input.Container.
type parquetFile struct {
	*parquetFormat
	*parquet.File
	stored  input.Stored
	header  *input.Header
	columns []arranged   // under that
	users   atomic.Int32 // the source, and each piece

	scan    *parquet.Scan
	printer *Printer
	lines   *io.PipeReader
}

// An arranged column is one of the file's, or has one text in every row.
type arranged struct {
	column int // or -1
	text   string
}

// arrange sets the columns in turn, from the first.
func (f *parquetFile) arrange(i, column int, text string) {
	f.columns = append(f.columns[:i], arranged{column, text})
}

func (f *parquetFile) Header() string { return f.header.Text }

func (f *parquetFile) Close() error {
	if f.lines != nil {
		_ = f.lines.Close() // it cannot fail
	}
	f.release()
	return nil
}

func (f *parquetFile) release() {
	if f.users.Add(-1) == 0 {
		f.stored.Close()
	}
}

// startScan is put off until the first row is asked for, when the tool has looked up its names.
func (f *parquetFile) startScan(printSize int) {
	resources := &f.table.Types.Resources
	taskSize := int(min(max(resources.Memory/16/int64(max(resources.Workers, 1)), 512<<10), 16<<20))
	columns := f.table.columnsOf(f.header)
	f.printer = (&Options{Format: commas, Input: input.Options{Header: true}}).NewPrinter(columns.Names)
	f.scan = &parquet.Scan{File: f.File, TaskSize: taskSize, PrintSize: printSize, Picks: func() []parquet.Pick {
		names := columns.WithPaths()
		var wanted map[string]bool
		if f.table.Wanted != nil {
			wanted = f.table.Wanted(names)
		}
		picks := make([]parquet.Pick, len(names))
		for i, name := range names {
			if wanted == nil || wanted[name] {
				picks[i], _ = columns.source(i)
			}
		}
		return picks
	}}
	if f.keep != nil {
		f.scan.Keep = func(g *parquet.Group) bool {
			return f.keep(columns, func(column int) datatype.Bounds {
				pick, _ := columns.source(column)
				return g.Bounds(pick)
			})
		}
	}
}

// A parquetPiece is an input.Piece.
type parquetPiece struct {
	parquet.Task
	file *parquetFile
}

func (p *parquetPiece) Release() {
	p.Task.Release()
	p.file.release()
}

func (f *parquetFile) Next() (input.Piece, error) {
	if f.scan == nil {
		f.startScan(f.printSize)
	}
	task, more, err := f.scan.Next()
	if !more {
		return nil, errors.Unwrap(err) // the source adds the name
	}
	f.users.Add(1)
	return &parquetPiece{task, f}, nil
}

// NextColumns is Next for a block that has a Piece.
func (r *Reader) NextColumns() (*parquet.Reader, error) {
	if r.pos == 0 {
		piece, _ := r.Block.Piece.(*parquetPiece)
		r.pos, r.columnar.Point = 1, r.table.point()
		r.columnar.Hidden = len(r.table.parquet.lookedUp())
		r.columnar.Load(piece.Task)
	}
	if more, err := r.columnar.Next(); !more {
		return nil, err
	}
	return &r.columnar, nil
}

// NotePrinted says how much text has been made of the columns of the block.
func (r *Reader) NotePrinted(size int) { r.columnar.NotePrinted(size) }

// FetchLate says which columns of the next blocks are to wait for parquet.Reader.Fetch.
func (r *Reader) FetchLate(late func(column int) bool) { r.columnar.Late = late }

func (o *Options) point() byte {
	if o.DecimalComma {
		return ','
	}
	return '.'
}
