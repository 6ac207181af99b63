package joining

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/millrace/millrace/internal/engine/join"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/key"
	"github.com/millrace/millrace/internal/problem"
)

// A sortedSide hands a side to the merge a batch at a time, and checks its order.
type sortedSide struct {
	*keyer
	block   *input.Block // nil if there are no rows
	orderer *key.Cutter
	last    []byte   // the order of the last row of the batch before
	lastKey [][]byte // and its key
}

func (r *run) newSortedSide(s *side) *sortedSide {
	order := slices.Clone(s.Keys)
	if r.Times {
		key.OrderTimes(order)
	}
	sorted := &sortedSide{keyer: r.newKeyer(s, s.NewReader()), block: s.opening, orderer: key.NewCutter(order)}
	if s.opening != nil {
		sorted.reader.Load(s.opening)
	}
	return sorted
}

// next is a join.Source.
func (s *sortedSide) next() (*join.Rows, error) {
	for s.block != nil {
		b, err := s.reader.Next()
		if b != nil {
			return &s.rows, s.block.Locate(s.take(b))
		}
		if err != nil {
			return nil, s.block.Locate(err)
		}
		s.side.Count(s.block, s.reader.Tally)
		err = s.side.Source.Next(s.block)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		s.reader.Load(s.block)
	}
	s.side.Report()
	return nil, nil
}

func (s *sortedSide) take(b *row.Batch) error {
	if err := s.read(b, true); err != nil || b.Len() == 0 {
		return err
	}
	s.side.place(s.block, s.rows.Places)
	s.orderer.Cut(b)
	s.rows.Orders = *s.orderer.Encode(false)
	before := s.last
	for r := range b.Len() {
		order := s.rows.Orders.At(r)
		if bytes.Compare(order, before) < 0 {
			return s.disorder(b, r)
		}
		before = order
	}
	s.last, s.lastKey = append(s.last[:0], before...), s.keyOf(b.Len()-1)
	return nil
}

func (s *sortedSide) keyOf(r int) [][]byte {
	fields := make([][]byte, len(s.orderer.Keys))
	for i := range fields {
		fields[i] = excerpt(s.keys.Texts()[i].At(r))
	}
	return fields
}

func (s *sortedSide) disorder(b *row.Batch, r int) error {
	before := s.lastKey
	if r > 0 {
		before = s.keyOf(r - 1)
	}
	err := b.Fault(r, fmt.Errorf("the key %s is out of order, after %s", quoteFields(s.keyOf(r)), quoteFields(before)))
	return problem.Hint(err, "without --sorted, no order is needed; or sort it with shuffle --by, and give both the same flags, as in --by 1:n for numbers")
}
