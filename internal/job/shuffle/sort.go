package shuffle

import (
	"bytes"
	"context"
	"encoding/binary"
	"math/rand/v2"

	"github.com/millrace/millrace/internal/extsort"
	"github.com/millrace/millrace/internal/job/keyfield"
	"github.com/millrace/millrace/internal/job/stream"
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
	// NotNumber is the first text, if any, that the comparator had to take for a number.
	NotNumber []byte

	sorter  *extsort.Sorter
	encoded bool // the sorter's keys are sort keys, and its values hold whole records
}

// Sort reads a partition into a sorter. The caller must call Close.
func (s *Store) Sort(ctx context.Context, partition int, order Order, options extsort.Options) (*Sorted, error) {
	sorted := &Sorted{Empty: true, sorter: extsort.New(options), encoded: order != Order{}}
	e := encoder{Order: order, sorted: sorted, random: rand.NewPCG(1, uint64(partition))}
	if e.Comparator == nil && e.Ties != InputOrder {
		e.Comparator = keyfield.WholeKey() // its sort keys have an end, which a tie-breaker can follow
	}
	add := sorted.sorter.Add
	if sorted.encoded {
		add = unpack(e.add)
	}
	err := s.each(ctx, partition, e.nextSplit, func(key, list []byte) error {
		sorted.Empty = false
		return add(key, list)
	})
	if err != nil {
		sorted.Close()
		return nil, err
	}
	return sorted, nil
}

// Each is a stream.Source.
func (s *Sorted) Each(sink stream.Sink) error {
	if !s.encoded {
		return s.sorter.Each(unpack(sink))
	}
	return s.sorter.Each(func(_, record []byte) error {
		keySize, n := binary.Uvarint(record)
		return sink(record[n:][:keySize], record[n:][keySize:])
	})
}

// unpack returns a sink for keys with lists, which gives sink each value.
func unpack(sink stream.Sink) stream.Sink {
	return func(key, list []byte) (err error) {
		for len(list) > 0 && err == nil {
			var value []byte
			value, list = cutValue(list)
			err = sink(key, value)
		}
		return err
	}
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
	highest         []byte // of the sort keys of this split
}

func (e *encoder) nextSplit() { e.highest = e.highest[:0] }

func (e *encoder) add(key, value []byte) error {
	if e.Comparator == nil {
		e.sortKey = append(e.sortKey[:0], key...)
	} else {
		var notNumber []byte
		if e.sortKey, notNumber = e.Comparator.AppendSortKey(e.sortKey[:0], key); e.sorted.NotNumber == nil {
			e.sorted.NotNumber = bytes.Clone(notNumber)
		}
	}
	if e.Combined {
		e.holdBack()
	}
	switch e.Ties {
	case Reversed:
		e.sortKey = binary.BigEndian.AppendUint64(e.sortKey, ^e.records)
	case Shuffled:
		e.sortKey = binary.BigEndian.AppendUint64(e.sortKey, e.random.Uint64())
	case InputOrder:
	}
	e.records++
	e.record = append(append(binary.AppendUvarint(e.record[:0], uint64(len(key))), key...), value...)
	return e.sorted.sorter.Add(e.sortKey, e.record)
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
