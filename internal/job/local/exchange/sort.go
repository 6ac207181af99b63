package exchange

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"

	"github.com/millrace/millrace/internal/engine/extsort"
	"github.com/millrace/millrace/internal/job/streaming/keyfield"
	"github.com/millrace/millrace/internal/job/streaming/stream"
	"github.com/millrace/millrace/internal/sys/parallel"
)

// Ties is an order for records whose keys compare equal.
type Ties int

// A job uses InputOrder. A cluster promises none, so a rehearsal tries the others.
const (
	InputOrder Ties = iota
	Reversed
	Shuffled
)

// An Order says how a partition is sorted.
type Order struct {
	Comparator *keyfield.Spec // nil: byte order
	Ties       Ties
	// Combined says that each split's records come from a combiner. Hadoop
	// takes them for sorted and only merges them, whatever order they are in.
	Combined bool
}

// Sorted is a partition that is ready to be read, once.
type Sorted struct {
	Empty bool
	// Disordered is set if a combiner's output was not in order.
	Disordered bool
	keyfield.Oddities

	sorter  *extsort.Sorter
	encoded bool // the sorter's keys are sort keys, and its values hold whole records
}

// A batch is a stretch of a partition on its way into the sorter.
type batch struct {
	*extsort.Worker
	runs      extsort.Runs
	oversized bool
}

func (b *batch) Oversized() bool { return b.oversized }

// Sort reads a partition into a sorter. The caller must call Close.
func (s *Store) Sort(ctx context.Context, partition int, order Order, options extsort.Options, gate stream.Gate) (*Sorted, error) {
	sorted, err := s.sort(ctx, partition, order, options, gate)
	if err != nil || !sorted.NeedIntegerSet() {
		return sorted, err
	}
	sorted.Close()
	integers := order.Comparator.NewIntegerSet()
	records, err := s.reader(partition, gate)
	for err == nil {
		var key []byte
		key, _, err = records.next()
		integers.Add(key)
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	order.Comparator = integers.Spec()
	return s.sort(ctx, partition, order, options, gate)
}

func (s *Store) sort(ctx context.Context, partition int, order Order, options extsort.Options, gate stream.Gate) (*Sorted, error) {
	records, err := s.reader(partition, gate)
	if err != nil {
		return nil, err
	}
	sorter := extsort.New(options)
	sorted := &Sorted{Empty: true, sorter: sorter, encoded: order != Order{}}
	e := newEncoder(order, sorted, partition)
	fill := func(b *batch) (bool, error) {
		if b.Worker == nil {
			b.Worker = sorter.NewWorker()
		}
		for b.Size() < sorter.BatchSize() {
			key, list, err := records.next()
			switch {
			case err == nil && sorted.encoded:
				e.add(&b.Batch, records.current.rank, key, list)
			case err == nil:
				b.Add(key, list)
			case errors.Is(err, io.EOF):
				return b.Size() > 0, nil
			default:
				return false, err
			}
		}
		b.oversized = b.Size() > 3*sorter.BatchSize()
		return true, context.Cause(ctx)
	}
	sort := func(b *batch) error {
		b.Sort(&b.runs)
		return nil
	}
	err = parallel.Ordered(sorter.Workers(), fill, func() func(*batch) error { return sort }, func(b *batch) error {
		sorted.Empty = false
		return sorter.Commit(&b.runs)
	})
	if err != nil {
		sorted.Close()
		return nil, err
	}
	return sorted, nil
}

// Each is a stream.Source.
func (s *Sorted) Each(sink stream.Sink) error {
	return s.EachList(func(key, list []byte) (err error) {
		for len(list) > 0 && err == nil {
			var value []byte
			value, list = stream.CutValue(list)
			err = sink(key, value)
		}
		return err
	})
}

// EachList gives a key once for a list of its values. The next list may be of the same key.
func (s *Sorted) EachList(use func(key, list []byte) error) error {
	if s.encoded {
		return s.sorter.Each(func(_, record []byte) error { return use(stream.CutValue(record)) })
	}
	return s.sorter.Each(use)
}

// Close frees the sorter.
func (s *Sorted) Close() { s.sorter.Close() }

// An encoder gives the sorter records under keys whose bytes compare in an Order.
type encoder struct {
	Order
	sorted  *Sorted
	random  *rand.PCG
	records uint64

	sortKey, record []byte
	rank            int    // of the split in hand
	highest         []byte // of that split's sort keys
}

func newEncoder(order Order, sorted *Sorted, partition int) *encoder {
	if order.Comparator == nil && order.Ties != InputOrder {
		order.Comparator = keyfield.WholeKey() // its sort keys have an end, which a tie-breaker can follow
	}
	return &encoder{Order: order, sorted: sorted, random: rand.NewPCG(1, uint64(partition))}
}

// add adds a record for each value of a list, from the split of the given rank.
func (e *encoder) add(to *extsort.Batch, rank int, key, list []byte) {
	if rank != e.rank {
		e.rank, e.highest = rank, e.highest[:0]
	}
	if e.Comparator == nil {
		e.sortKey = append(e.sortKey[:0], key...)
	} else {
		e.sortKey = e.Comparator.AppendSortKey(e.sortKey[:0], key, &e.sorted.Oddities)
	}
	if e.Combined {
		e.holdBack()
	}
	for size := len(e.sortKey); len(list) > 0; e.records++ {
		switch e.Ties {
		case Reversed:
			e.sortKey = binary.BigEndian.AppendUint64(e.sortKey[:size], ^e.records)
		case Shuffled:
			e.sortKey = binary.BigEndian.AppendUint64(e.sortKey[:size], e.random.Uint64())
		case InputOrder:
		}
		var value []byte
		value, list = stream.CutValue(list)
		e.record = stream.AppendValue(stream.AppendValue(e.record[:0], key), value)
		to.Add(e.sortKey, e.record)
	}
}

// holdBack makes the sort act as a merge. In a merge a record cannot leave
// before those ahead of it, so it goes where the highest key so far goes.
func (e *encoder) holdBack() {
	if bytes.Compare(e.sortKey, e.highest) < 0 {
		e.sortKey, e.sorted.Disordered = append(e.sortKey[:0], e.highest...), true
	} else {
		e.highest = append(e.highest[:0], e.sortKey...)
	}
}
