package joining

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/millrace/millrace/internal/engine/join"
	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/format/guard"
	"github.com/millrace/millrace/internal/format/rawjson"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/key"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/problem"
)

// A side is one of the two tables, read as far as its first row.
type side struct {
	*row.Table
	plan.JoinSide
	piece   *piece.Piece
	file    string
	isRight bool
	columns []int // of the key
	needs   row.Needs

	shapeless bool // it has neither names nor rows, so its width is a guess

	opening     *input.Block // holds the first row, and is yet to be worked on; nil if there is none
	firstKey    [][]byte
	firstObject []byte // if the side has objects

	files []string // those that place has seen
}

// openSides checks both operands before it waits for either, since a pipe may take long to start.
func (r *run) openSides() (err error) {
	if _, err := input.Files(slices.Concat(r.piece.Scan.Files, r.Right.Files)); err != nil {
		return err
	}
	right := r.piece.Side(&r.Right)
	openRight := sync.OnceValues(func() (*side, error) { return openSide(right, true, 0, r.rightPipe) })
	if startsWithPipe(r.Right.Files) || startsWithPipe(r.piece.Scan.Files) && slices.Equal(r.Right.Files, []string{input.Stdin}) {
		// What is to write LEFT may first wait for this to be opened, or read.
		go openRight() //nolint:errcheck // the call below gets the error
	}
	if r.left, err = openSide(r.piece, false, r.engine.BlockSize, r.leftPipe); err != nil {
		return err
	}
	if r.right, err = openRight(); err != nil {
		r.left.Close()
		return err
	}
	if err = cmp.Or(r.left.takeAsJSON(r.piece), r.right.takeAsJSON(right)); err == nil {
		err = r.learnSides()
	}
	if err != nil {
		r.left.Close()
		r.right.Close()
	}
	return err
}

// startsWithPipe reports whether the first of some files is a pipe with a name.
func startsWithPipe(files []string) bool {
	if len(files) == 0 || files[0] == input.Stdin {
		return false
	}
	info, err := os.Stat(files[0])
	return err == nil && info.Mode()&fs.ModeNamedPipe != 0
}

func openSide(p *piece.Piece, isRight bool, blockSize int, pipe *tandemPipe) (*side, error) {
	opts := p.Options()
	opts.Input.BlockSize, opts.Input.Through = blockSize, pipe.through
	table, err := p.Open(opts)
	return &side{Table: table, piece: p, file: cmp.Or(strings.Join(p.Scan.Files, " "), input.Stdin), isRight: isRight}, err
}

// takeAsJSON reads an empty pipe as no objects, since that is how the stage before it prints those. The shell does not
// tell whether the command in a <(...) has failed, so that must be a tool.
func (s *side) takeAsJSON(p *piece.Piece) error {
	if !s.lacksHeader() || !p.Scan.Rows.Detects() || p.Scan.Rows.Syntax == row.CSV {
		return nil
	}
	if fromTool := s.Source.EmptyByTool() || p.Scan.From != nil && !p.Scan.From.EndsInBytes(); !fromTool && !p.Scan.IsPiped() {
		return nil
	}
	opts := p.Options()
	opts.Format, opts.Input.Header = row.Format{Syntax: row.JSON}, false
	table, err := row.FromReader(s.file, strings.NewReader(""), opts)
	if err == nil {
		s.Close()
		s.Table = table
	}
	return err
}

func (s *side) lacksHeader() bool {
	return s.Input.Header && s.Syntax != row.JSON && s.Table.Columns.Header() == nil
}

func (r *run) learnSides() error {
	if err := r.left.learn(r.LeftKey, r.Kind == join.AsOf); err != nil {
		return err
	}
	if s := r.right; s.Syntax == row.JSON && r.Kind.Pairs() && r.left.Syntax != row.JSON && r.left.To != row.ToJSON {
		table, err := r.tabulate(s.Table, r.RightKey, s.file)
		if err != nil {
			return err
		}
		s.Table = table
	}
	return r.right.learn(r.RightKey, r.Kind == join.AsOf)
}

// learn finds out the key's columns and the width.
func (s *side) learn(spec key.Spec, asOf bool) error {
	if s.lacksHeader() {
		err := fmt.Errorf("%s: it is empty, and has not even a header", s.file)
		return problem.Hint(err, "if a command feeds it, that may have failed; --left-names or --right-names names a side that has no header, or may have no rows")
	}
	keys, err := spec.Resolve(s.Table.Columns)
	if err != nil && len(s.Table.Columns.Names) > 1 {
		return problem.Hint(err, "where the two sides call the key differently, -1 names LEFT's and -2 RIGHT's")
	} else if err != nil {
		return err
	}
	use := guard.Use{Columns: guard.Keys(keys), All: true, Paths: s.Table.Columns.Paths}
	if asOf {
		use.Columns = append(use.Columns, guard.SortKeys(keys[len(keys)-1:], true, true)...)
	}
	if err := guard.Watch(s.Table, use); err != nil {
		return err
	}
	least, _ := key.Needs(keys)
	s.Width = len(s.Table.Columns.Names)
	s.needs = row.Needs{Least: least, Most: row.ToEnd, Skip: s.NoRows()}
	if s.Syntax == row.JSON {
		s.needs.Least = 0 // a member that an object lacks is missing
	}
	first, err := s.firstBatch()
	if err != nil {
		return err
	}
	if first != nil && !s.namedByHeader() && s.Syntax != row.JSON {
		s.Width = max(s.Width, first.Width(0))
	}
	s.shapeless = s.Width == 0
	if least > s.Width && s.namedByHeader() {
		header := s.Table.Columns.Header()
		return &input.LineError{File: header.File, Line: header.Line, Err: fmt.Errorf("no field %d in a header of %d", least, s.Width)}
	}
	if s.JoinSide, err = plan.NewJoinSide(s.Table.Columns, max(s.Width, least), keys); err != nil {
		return err
	}
	s.columns = key.Columns(s.Keys)
	if first != nil {
		s.keepFirstRow(first)
	}
	return nil
}

func (s *side) keepFirstRow(b *row.Batch) {
	for _, column := range s.columns {
		s.firstKey = append(s.firstKey, excerpt(b.Text(b.Field(0, column))))
	}
	if s.hasObjects() {
		s.firstObject = rawjson.AppendCompact(nil, b.Text(b.Row(0)))
	}
}

func (s *side) namedByHeader() bool { return s.Input.Header && s.Names == nil && s.Syntax != row.JSON }

func (s *side) printsCSV() bool {
	return s.To == row.ToCSV || s.To == row.AsInput && s.Syntax == row.CSV
}

// hasObjects reports whether the rows are objects, each with the members that it has.
func (s *side) hasObjects() bool { return s.Syntax == row.JSON && s.Names == nil }

// firstBatch reads up to the first rows, and keeps their block as the opening. It returns nil if there are none.
func (s *side) firstBatch() (*row.Batch, error) {
	block, reader := new(input.Block), s.NewReader()
	reader.Needs = s.needs
	for {
		err := s.Source.Next(block)
		if errors.Is(err, io.EOF) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		reader.Load(block)
		first, err := reader.Next()
		if first != nil || err != nil {
			s.opening = block
			return first, block.Locate(err)
		}
		s.Count(block, reader.Tally)
	}
}

// each is row.Each for a side, whose opening block has already been read.
func each[Result any](s *side, workers int, newWorker func(*row.Reader) func(*Result) error, commit func(*input.Block, *Result) error) error {
	if block := s.opening; block != nil {
		var result Result
		reader := s.NewReader()
		work := newWorker(reader)
		reader.Load(block)
		if err := work(&result); err != nil {
			return block.Locate(err)
		}
		s.Count(block, reader.Tally)
		if err := commit(block, &result); err != nil {
			return err
		}
		block.Release()
		s.opening = nil
	}
	return row.Each(s.Table, workers, newWorker, commit)
}

// A place is where a row is: the number of its file among the side's, above so many bits for its line.
const lineBits = 40

// place turns the ascending offsets of some rows in a block into their places.
func (s *side) place(block *input.Block, offsets []uint64) {
	if len(offsets) == 0 {
		return
	}
	if len(s.files) == 0 || s.files[len(s.files)-1] != block.File {
		s.files = append(s.files, block.File)
	}
	at := offsets[0]
	place := uint64(len(s.files)-1)<<lineBits | uint64(block.Line(int(at)))
	for i, offset := range offsets {
		place += uint64(bytes.Count(block.Data[at:offset], []byte{'\n'}))
		offsets[i], at = place, offset
	}
}

func (s *side) errorAt(place uint64, err error) error {
	return &input.LineError{File: s.files[place>>lineBits], Line: int(place & (1<<lineBits - 1)), Err: err}
}
