package mapping

import (
	"cmp"
	"errors"
	"io"

	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/format/parquet"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/sys/mem"
)

// Run prints what the steps of a piece make of its input.
func Run(p *piece.Piece) error {
	s, err := Open(p)
	if err != nil {
		return err
	}
	defer s.Table.Close()
	s.listMembers(p)
	return p.Output(func(w io.Writer) error {
		if k, ok := s.kind.(*fields); ok && s.Printer.TakesColumns() && k.fillsColumns() && s.limit == nil {
			return s.Printer.WriteColumns(w, func(file *parquet.Writer, add row.Adder) error {
				k.add = add
				return s.print(&outlet{file: file}, p.Workers)
			})
		}
		return s.Printer.Write(w, s.Top, func(w io.Writer) error {
			if s.limit != nil && s.limit.Rows == 0 {
				return nil
			}
			out := s.newOutlet(p, w)
			defer out.close()
			if err := s.print(out, p.Workers); !errors.Is(err, errEnough) {
				return err
			}
			s.Table.Report()
			return nil
		})
	})
}

// newWorker returns the work on the block that is loaded into reader.
func (s *Steps) newWorker(reader *row.Reader) func(*sink) error {
	mapBlock := s.kind.newMapper(reader)
	return func(out *sink) error {
		out.notes = notes{bytes: len(reader.Block.Data)}
		return mapBlock(out)
	}
}

// maxHeld is the most output that a block of the default size may hold while it waits for its turn.
const maxHeld = 2 << 20

var errTooMuchHeld = errors.New("the block makes too much output to hold")

// A pending block's output waits for its turn to be printed.
type pending struct {
	sink
	putOff bool
}

// print writes the lines in input order.
//
// A few blocks make more than may be held: a huge line, say, or long n-grams. These
// are put off until their turn has come, and then printed as they are mapped.
func (s *Steps) print(out *outlet, workers int) error {
	reader := s.Table.NewReader()
	late, direct := s.newWorker(reader), sink{limit: maxHeld, drain: out.write}
	var total notes
	err := row.Each(s.Table, workers, s.newHolder, func(block *input.Block, held *pending) error {
		if !held.putOff {
			total.add(held.notes)
			return out.write(&held.sink)
		}
		reader.Load(block)
		if err := late(&direct); err != nil {
			if s.limit != nil && !errors.Is(err, errEnough) {
				err = cmp.Or(direct.flush(), err)
			}
			return err
		}
		s.Table.Count(block, reader.Tally)
		total.add(direct.notes)
		return direct.flush()
	})
	if err != nil {
		return err
	}
	if err := s.kind.finish(&direct, total); err != nil {
		return err
	}
	if err := direct.flush(); err != nil {
		return err
	}
	return out.finish()
}

// newHolder returns a worker's function, which maps a block and holds its lines.
func (s *Steps) newHolder(reader *row.Reader) func(*pending) error {
	work := s.newWorker(reader)
	refuse := func(*sink) error { return errTooMuchHeld }
	return func(held *pending) error {
		held.keys.Reset()
		held.rows.Reset()
		held.sink = sink{lines: held.lines[:0], rows: held.rows, keys: held.keys, limit: maxHeld, drain: refuse}
		err := errTooMuchHeld
		if size := len(reader.Block.Data); size <= maxHeld {
			if held.lines == nil { // growing by steps would touch five times as much
				held.lines = mem.Buffer[byte](0, size+size/4)
			}
			if !reader.Block.Oversized() {
				held.limit = max(maxHeld, size*(maxHeld/input.DefaultBlockSize))
			}
			err = work(&held.sink)
		}
		held.putOff = errors.Is(err, errTooMuchHeld) || err != nil && s.limit != nil // a bad row past the limit is no fault
		if held.putOff {
			reader.Tally = row.Tally{} // it will be counted again
			return nil
		}
		if err == nil && s.keysObjects() {
			held.keyObjects()
		}
		return err
	}
}
