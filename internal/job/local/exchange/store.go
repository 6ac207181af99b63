// Package exchange takes map output to the reducers: by partition, sorted, and
// with equal keys in input order.
//
// Map tasks run in a few lanes, each of which takes its splits in input order
// and appends their output, unsorted, to a spool of its own with a bucket for
// each partition. So no lock is taken for a record, and neither memory nor
// descriptors grow with the number of tasks. A bucket holds segments, one for
// each attempt that had records for it:
//
//	segment    0, rank of the split, number of the attempt, records
//	record     key length + 1, list length, key, list
//	list       for each of one or more values: its length, its bytes
//
// with all numbers as varints. A reduce task reads its bucket of every lane,
// always going on with the segment of lowest rank, and passes over those of
// failed attempts. That is input order, which the stable sort then keeps.
package exchange

import (
	"encoding/binary"

	"github.com/klauspost/compress/s2"

	"github.com/millrace/millrace/internal/engine/spool"
	"github.com/millrace/millrace/internal/io/spill"
)

// A Store holds map output. Each lane is written by one goroutine at a time.
// Once all are written, any number may read.
type Store struct {
	lanes []*lane
}

type lane struct {
	spool     *spool.Spool
	attempts  uint32
	committed []uint32 // the attempts that succeeded, in order
	latest    []uint32 // by partition, the attempt that wrote to it last
	sizes     []int64  // and what it holds
	scratch   []byte
	err       error // a spool that has failed may hold half a record
}

// NewStore returns a Store that spills what exceeds memory. The caller must call Close.
func NewStore(lanes, partitions int, memory int64, spills spill.Options) *Store {
	s := new(Store)
	for range lanes {
		s.lanes = append(s.lanes, &lane{
			spool:  spool.New(partitions, memory/int64(lanes), spills),
			latest: make([]uint32, partitions),
			sizes:  make([]int64, partitions),
		})
	}
	return s
}

// Close removes what was spilled.
func (s *Store) Close() {
	for _, l := range s.lanes {
		l.spool.Close()
	}
}

// Size returns how many bytes all attempts have written to a partition.
func (s *Store) Size(partition int) (size int64) {
	for _, l := range s.lanes {
		size += l.sizes[partition]
	}
	return size
}

// A Writer takes the output of one map attempt.
type Writer struct {
	*lane
	rank    int
	journal *s2.Writer // or nil
}

// Writer starts an attempt at the split of the given rank. A lane's ranks must not fall.
func (s *Store) Writer(lane, rank int) *Writer {
	s.lanes[lane].attempts++
	return &Writer{lane: s.lanes[lane], rank: rank}
}

// copyLimit is the size up to which a record is cheaper to copy than to append in pieces.
const copyLimit = 4 << 10

// Put adds a record to a partition.
func (w *Writer) Put(partition int, key, value []byte) error {
	var length [binary.MaxVarintLen32]byte
	return w.putList(partition, key, binary.AppendUvarint(length[:0], uint64(len(value))), value)
}

// putList adds a key with a list of values, which comes in two pieces.
func (w *Writer) putList(partition int, key, head, tail []byte) error {
	if w.journal != nil {
		w.record(partition, key, head, tail)
	}
	data := w.scratch[:0]
	if w.latest[partition] != w.attempts {
		w.latest[partition] = w.attempts
		data = appendPair(append(data, 0), w.rank, int(w.attempts))
	}
	data = appendPair(data, len(key)+1, len(head)+len(tail))
	if len(key)+len(tail) <= copyLimit {
		w.scratch = append(append(append(data, key...), head...), tail...)
		w.append(partition, w.scratch)
	} else {
		w.append(partition, data)
		w.append(partition, key)
		w.append(partition, head)
		w.append(partition, tail)
	}
	return w.err
}

func appendPair(dst []byte, a, b int) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(dst, uint64(a)), uint64(b))
}

func (l *lane) append(partition int, data []byte) {
	if l.sizes[partition] += int64(len(data)); l.err == nil {
		l.err = l.spool.Append(partition, data)
	}
}

// Commit makes this attempt's records the split's output.
func (w *Writer) Commit() { w.committed = append(w.committed, w.attempts) }
