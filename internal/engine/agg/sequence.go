package agg

// Rows are often sorted by their key already, though nobody has said so. No key can then come back, and hashing is wasted.
// So a ShardedTable starts on that guess. It folds each run of equal keys into one row of a shard's form, and only appends
// those to a journal. At the first batch that breaks the trend of the keys (trend.go), the journal is replayed into the
// table. If none does, and the workers' pieces also fit together, they are grouped input in the order that is wanted.

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"unsafe"

	"github.com/millrace/millrace/internal/sys/parallel"
)

// sequencePage is the most bytes in a piece.
const sequencePage = 64 << 10

// A sequence is the rows of one worker, for as long as their keys keep a trend.
type sequence struct {
	trend   trend
	journal journal
	pieces  []piece // the last is still in page, if that has begun
	listed  int     // about their memory
	last    []byte  // the latest key

	runList
	store   store
	folded  vectors
	page    []byte
	tails   [shards]tail // only the first is used
	toFirst []uint32     // zeros
}

// A piece is some rows that come from one block.
type piece struct {
	journal     *journal
	place       place
	block       int
	first, last []byte // their keys
}

func (p *Plan) newSequence(wanted trend, memory int64) *sequence {
	return &sequence{trend: wanted, journal: newJournal(memory, p.Spill), store: p.newStore(), folded: p.newVectors()}
}

// add takes a batch, unless that ends the sequence.
func (q *sequence) add(b *vectors, block int) (taken bool, err error) {
	if !b.isOnlyInputs() || q.listed > max(q.journal.arena.Limit/2, 1<<20) {
		return false, nil
	}
	q.find(b, false)
	longest := 0
	for _, head := range q.heads {
		longest |= head.End - head.Start
	}
	if longest > maxShardKey {
		return false, nil
	}
	if q.trend &= trendOf(b.data, q.heads); len(q.pieces) > 0 {
		q.trend &= trendBetween(q.last, b.key(0))
	}
	if q.trend == 0 {
		return false, nil
	}
	if len(q.heads) < len(b.keys) {
		if b = q.fold(b); b == nil {
			return false, nil
		}
	}
	return true, q.append(b, block)
}

// fold returns a row for each run of b, or nil if a total is too large for that.
func (q *sequence) fold(b *vectors) *vectors {
	s, f, inputs := &q.store, &q.folded, b.inputs
	totals := len(inputs) - int(bit(s.plan.Positions))
	b.inputs = inputs[:totals]
	q.runList.fold(s, b)
	if b.inputs = inputs; !s.isOnlyCells() {
		return nil
	}
	f.data, f.keys = b.data, q.heads
	for cell := range inputs {
		folded := f.room(cell)
		if f.inputs[cell] = folded; cell == totals {
			for i, line := range q.starts {
				folded[i] = inputs[cell][line]
			}
			continue
		}
		for i, words, stride := 0, s.words[s.stride+cell:], s.stride; i < len(folded); i++ {
			folded[i] = words[i*stride]
		}
	}
	return f
}

func (q *sequence) append(b *vectors, block int) error {
	q.toFirst = append(q.toFirst, make([]uint32, max(len(b.keys)-len(q.toFirst), 0))...)
	for done := 0; done < len(b.keys); {
		if q.tails[0].end == 0 || done > 0 || q.pieces[len(q.pieces)-1].block != block || !q.hasRoom(b) {
			if err := q.endPiece(); err != nil {
				return err
			}
			q.page, q.tails[0] = extended(q.page[:0], sequencePage+runSlack), tail{end: sequencePage}
			q.pieces = append(q.pieces, piece{journal: &q.journal, block: block, first: bytes.Clone(b.key(done))})
			q.listed += 2*int(unsafe.Sizeof(piece{})) + 2*len(b.key(done))
		}
		done = appendRows(q.page, &q.tails, q.toFirst, b, done)
		q.last = append(q.last[:0], b.key(done-1)...)
	}
	return nil
}

// hasRoom reports whether the page can take one more row.
func (q *sequence) hasRoom(b *vectors) bool {
	return int(q.tails[0].at)+maxShardKey+rowExcess(len(b.inputs)) <= sequencePage
}

func (q *sequence) endPiece() (err error) {
	if q.tails[0].end > 0 {
		p := &q.pieces[len(q.pieces)-1]
		p.place, err = q.journal.add(q.page[:q.tails[0].at+runSlack])
		p.last, q.tails[0] = bytes.Clone(q.last), tail{}
	}
	return err
}

// decode gives the rows of a piece to use, in the vectors b.
func (p *piece) decode(b *vectors, use func(*vectors) error) error {
	page, err := p.journal.read(p.place)
	if err != nil {
		return err
	}
	return b.decodeAll(page[:len(page)-runSlack], use)
}

// endSequence gives the table what its sequence has taken.
func (s *ShardedTable) endSequence() error {
	q := s.sequence
	if q == nil {
		return nil
	}
	defer q.journal.close()
	s.sequence = nil
	b, err := s.table.plan.newStates().vectors, q.endPiece()
	for i := 0; i < len(q.pieces) && err == nil; i++ {
		err = q.pieces[i].decode(&b, s.take)
	}
	return err
}

// sortedPieces returns the pieces of all tables in the order of the input, if all its keys have kept a trend.
func (set *TableSet) sortedPieces() ([]piece, error) {
	var pieces []piece
	kept := anyTrend
	for _, s := range set.tables {
		if s.sequence == nil {
			return nil, nil
		}
		if err := s.sequence.endPiece(); err != nil {
			return nil, err
		}
		pieces, kept = append(pieces, s.sequence.pieces...), kept&s.sequence.trend
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return a.block - b.block })
	for i := 1; i < len(pieces); i++ {
		if kept &= trendBetween(pieces[i-1].last, pieces[i].first); kept == 0 {
			return nil, nil
		}
	}
	return pieces, nil
}

// writePieces reduces pieces as the grouped input that they are.
func (set *TableSet) writePieces(w io.Writer, pieces []piece) error {
	type task struct {
		Segment
		piece *piece
		err   error // it comes after the segment's groups
	}
	p := set.outputPlan()
	merger := p.NewMerger(w)
	defer merger.Close()
	err := parallel.Ordered(len(set.tables),
		func(t *task) (more bool, _ error) {
			if more = len(pieces) > 0; more {
				t.piece, pieces = &pieces[0], pieces[1:]
			}
			return more, nil
		},
		func() func(*task) error {
			runs := p.NewRuns()
			b := p.newStates().vectors
			return func(t *task) error {
				runs.Begin(&t.Segment)
				t.err = cmp.Or(t.piece.decode(&b, runs.reduceStates), runs.End())
				return nil
			}
		},
		func(t *task) error { return cmp.Or(merger.Add(&t.Segment), t.err) })
	if err != nil {
		return err
	}
	return merger.Finish()
}
