package agg

// A window on rows in any order would need two sorts: by key, and back. But as a rule all groups fit in memory. A Scatter
// finds them by hashing, so that the rows keep their order. Once its memory is full it takes no new keys, and leaves their
// rows to the caller's sorter. A group is thus wholly in one place or the other.

import (
	"cmp"
	"encoding/binary"
	"io"
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/engine/keytable"
)

// Records are those of a window's rows that are not grouped, with their keys.
type Records struct {
	keys    batch.Builder
	records []byte
}

// Reset empties them.
func (r *Records) Reset() {
	if cap(r.records)+cap(r.keys.Data) > 8*largestInner {
		*r = Records{}
	}
	r.keys.Reset()
	r.records = r.records[:0]
}

// Each gives every key and its record, which go to Runs.AddRecord once they are sorted by key, and otherwise in this order.
func (r *Records) Each(use func(key, record []byte)) {
	records := r.records
	for i := range r.keys.Spans {
		_, _, _, rest := cutRecord(records)
		use(r.keys.At(i), records[:len(records)-len(rest)])
		records = rest
	}
}

// Record adds the rows of a batch to some records.
func (r *Runs) Record(to *Records, b batch.Batch, reject Reject) error {
	return r.read(b, reject, func() (err error) {
		r.targets = extended(r.targets[:0], len(r.keys))
		clear(r.targets)
		if to.records, err = r.appendRecords(to.records); err == nil {
			to.keys.AddAll(&batch.Column{Data: r.data, Spans: r.keys})
		}
		return err
	})
}

// CanScatter reports whether a group takes bounded memory, as a Scatter needs.
func (p *Plan) CanScatter() bool { return p.onlyCells }

// A Scatter gives the results of a window for rows in any order, and in that order.
type Scatter struct {
	*window
	keys   *keytable.Table[decimal.Small]
	hashed keytable.Batch
	room   int // the memory that is left for keys
	perKey int

	// Overflow gets the rows that it cannot take. Before the first, it has written all that it has begun to encode.
	Overflow func(key, record []byte) error
	out      io.Writer
	full     bool
}

// NewScatter returns a scatter that writes to out. Finish must follow its last records, and Close follows in any case.
func (p *Plan) NewScatter(out io.Writer, memory int64) *Scatter {
	s := &Scatter{window: p.newWindow(out), out: out, room: int(min(memory, maxTable)), perKey: p.groupSize() * (1 + p.Window)}
	s.keys, s.scattered = keytable.New(s.blank, s.room), true
	return s
}

// Add takes the next records.
func (s *Scatter) Add(r *Records) error {
	records, keys := r.records, r.keys.Done()
	for spans := range slices.Chunk(keys.Spans, keytable.BatchSize) {
		numbers, err := s.find(keys.Data, spans)
		for i := 0; i < len(numbers) && err == nil; i++ {
			_, payload, state, rest := cutRecord(records)
			if numbers[i] == keytable.Absent {
				err = s.overflow(textOf(keys.Data, spans[i]), records[:len(records)-len(rest)])
			} else {
				err = s.addTo(int(numbers[i]), payload, state)
			}
			records = rest
		}
		if err != nil {
			return err
		}
	}
	return s.encoders.send()
}

func (s *Scatter) find(data []byte, keys []batch.Span) ([]uint32, error) {
	s.keys.Hash(&s.hashed, data, keys)
	defer s.hashed.Release()
	if s.keys.SizeWith(&s.hashed)+(s.keys.Len()+len(keys))*s.perKey > s.room {
		s.room = 0 // a key that has been refused must never be taken
		return s.keys.Find(&s.hashed), nil
	}
	return s.keys.Insert(&s.hashed)
}

func (s *Scatter) overflow(key, record []byte) error {
	if !s.full {
		if err := s.encoders.finish(); err != nil {
			return err
		}
		s.encoders, s.full = s.plan.startEncoders(s.out), true
	}
	return s.Overflow(key, record)
}

func (s *Scatter) addTo(number int, payload, state []byte) error {
	if s.plan.Mode == Running {
		return s.step(s.keys.Cells(number), payload, state)
	}
	if _, err := s.fold(s.keys.Cells(number), state); err != nil {
		return err
	}
	s.page = appendSized(binary.AppendUvarint(s.page, uint64(number)), payload)
	return s.wait(nil)
}

// Finish gives the results of the rows that have waited.
func (s *Scatter) Finish() (err error) {
	for number := 0; s.rows > 0 && number < s.keys.Len() && err == nil; number++ {
		err = s.note(s.whole, s.keys.Cells(number), nil)
	}
	for s.whole.formatCells(); s.rows > 0 && err == nil; {
		var page, payload []byte
		if page, err = s.nextWaiting(); err == nil {
			number, n := binary.Uvarint(page)
			payload, s.waiting.head = cutSized(page[n:])
			s.encoders.current.addCopy(s.whole, int(number), payload)
			err = s.encoders.sendIfFull()
		}
	}
	return cmp.Or(err, s.encoders.finish())
}

// Close waits for what is being written, and frees the memory and the disk space.
func (s *Scatter) Close() {
	s.close()
	s.keys.Close()
	s.promoted, s.whole = nil, nil
}
