package shuffle

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/record"
)

// ErrDisorder is wrapped by the error for a line that is out of order.
var ErrDisorder = errors.New("disorder")

// Check returns an error for the first line that Sort would move, or drop. Several files are checked as one.
func Check(opts Options) error {
	src, err := record.Open(opts.Files, opts.Input)
	if err != nil {
		return err
	}
	header, err := src.Header()
	if err != nil {
		return err
	}
	order, err := newOrder(opts, header)
	if err != nil {
		return err
	}
	whole := sequence{strict: opts.Sort.Unique}
	err = record.Each(src, opts.Sort.Workers, func() func(*record.Block, *checkedBlock) error {
		keyer := order.newKeyer()
		return func(block *record.Block, checked *checkedBlock) error {
			checked.sequence = sequence{strict: opts.Sort.Unique, last: checked.last}
			checked.err = keyer.follow(block, &checked.sequence, func(_, _ []byte) {})
			return nil // a fault at the block's first line, which only the commit can see, comes before this one
		}
	}, func(block *record.Block, checked *checkedBlock) error {
		first := block.Data[:bytes.IndexByte(block.Data, order.end)]
		if _, ok := whole.next(order.fields.AppendKeys(nil, first, order.keys)); !ok {
			return disorder(0, first)
		}
		whole.last = append(whole.last[:0], checked.last...)
		return checked.err
	})
	if err == nil {
		order.survey.warn()
	}
	return err
}

type checkedBlock struct {
	sequence
	err error
}

// A sequence follows keys that should ascend.
type sequence struct {
	strict bool // and never repeat
	begun  bool
	last   []byte
}

// next reports whether key differs from the one before it, and whether it may follow it.
func (s *sequence) next(key []byte) (fresh, ok bool) {
	order := 1
	if s.begun {
		order = bytes.Compare(key, s.last)
	}
	s.begun, s.last = true, append(s.last[:0], key...)
	return order > 0, order > 0 || order == 0 && !s.strict
}

// follow passes the lines of a block, with their ends, to visit until one is out of order.
func (k *keyer) follow(block *record.Block, seq *sequence, visit func(key, line []byte)) error {
	k.survey.see(block)
	start := uint32(0)
	for _, end := range k.lineEnds(block.Data) {
		line := block.Data[start:end]
		key := k.encode(line)
		fresh, ok := seq.next(key)
		if !ok {
			return disorder(int(start), line)
		}
		if fresh || !k.unique {
			visit(key, block.Data[start:end+1])
		}
		start = end + 1
	}
	return nil
}

func disorder(offset int, line []byte) error {
	return record.At(offset, fmt.Errorf("%w: %s", ErrDisorder, problem.Quote(line)))
}
