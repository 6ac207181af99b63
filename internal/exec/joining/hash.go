package joining

// A hash join reads all of RIGHT, and then LEFT, unless that is read ahead (ahead.go). Whoever prints one side is told the keys of the other.

import (
	"io"
	"iter"
	"slices"
	"sync"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/engine/join"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/key"
)

// A hashJoin is one run of the engine.
type hashJoin struct {
	*run
	join *join.Join
	seen versions

	closing sync.RWMutex
	closed  bool

	ahead
}

// A leftBlock is what a worker has made of a block of LEFT: one or the other.
type leftBlock struct {
	result join.Result
	held   *heldRows
}

func (r *run) hashJoin(w io.Writer) (join.Counts, error) {
	r.engine.RereadLeft = r.left.Source.Rereadable()
	h := &hashJoin{run: r, join: join.New(r.engine, w), seen: versions{}}
	h.planAhead()
	defer h.close()
	err := h.readRight()
	if err == nil {
		err = h.joinHeld()
	}
	if close(h.ready); err != nil {
		return join.Counts{}, err
	}
	if h.leftDone != nil {
		err = <-h.leftDone
	} else {
		err = h.readLeft(r.left, h.seen.note)
	}
	if err != nil {
		return join.Counts{}, err
	}
	again, err := h.join.Again()
	if again && err == nil {
		err = h.readLeftAgain()
	}
	if err != nil {
		return join.Counts{}, err
	}
	return h.join.Finish()
}

func (h *hashJoin) readRight() error {
	err := each(h.right, h.engine.Workers, func(reader *row.Reader) func(*join.Chunk) error {
		k := h.newKeyer(h.right, reader)
		texts := k.texts
		return func(chunk *join.Chunk) error {
			return k.each(false, func(rows *join.Rows) error { return h.join.Stage(chunk, rows, texts) })
		}
	}, func(block *input.Block, chunk *join.Chunk) error {
		h.right.place(block, chunk.Places)
		err := h.join.Add(chunk)
		if err == nil {
			h.pause()
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := h.join.Index(); err != nil {
		return err
	}
	h.filterLeft()
	return h.watch(h.join.Has)
}

// filterLeft tells LEFT the keys of RIGHT, where its rows that have no match are of no use.
func (h *hashJoin) filterLeft() {
	if h.Stats || !h.join.Narrows() {
		return
	}
	h.filter(h.left, func() func(batch.Column) []uint32 {
		prober := h.join.NewProber()
		return func(keys batch.Column) []uint32 {
			h.closing.RLock()
			defer h.closing.RUnlock()
			if h.closed {
				return nil
			}
			return prober.Matching(keys)
		}
	}, func() *decimal.Sieve {
		h.closing.RLock()
		defer h.closing.RUnlock()
		if !h.join.InMemory() {
			return nil
		}
		return sieveOf(h.join.Keys())
	})
}

// sieveOf returns a sieve of so many keys, or nil unless they are all whole numbers.
func sieveOf(keys iter.Seq[[]byte], count int) *decimal.Sieve {
	sieve := decimal.NewSieve(count)
	for key := range keys {
		if len(key) > 0 && !sieve.Add(decimal.ParsePlain(slices.Grow(key, 8), '.')) {
			return nil
		}
	}
	return sieve
}

// close frees the table, in which whoever prints LEFT may still be looking keys up if the join has ended early.
func (h *hashJoin) close() {
	h.closing.Lock()
	defer h.closing.Unlock()
	h.closed = true
	h.join.Close()
}

// filter spares whoever prints a side the rows that have no match, if no row can be bad, and the key is a column as it stands.
func (h *hashJoin) filter(s *side, newMatch func() func(batch.Column) []uint32, sieve func() *decimal.Sieve) {
	if h.MatchEmpty || len(s.Keys) != 1 || !h.left.printsCSV() || s.Syntax != row.CSV || s.Width != len(s.Table.Columns.Names) {
		return
	}
	k := &s.Keys[0]
	if whole := (key.Position{Field: k.Start.Field}); k.Start == whole && k.End == whole && k.Order == (key.Order{}) {
		s.piece.FilterKeys(s.Table, &row.KeyFilter{Column: k.Start.Field - 1, NewMatch: newMatch, NewSieve: sync.OnceValue(func() row.Sieve {
			if numbers := sieve(); numbers != nil {
				return numbers.Pass
			}
			return nil
		})})
	}
}

// readLeft passes LEFT through the join. Vet sees each block before its rows count.
func (h *hashJoin) readLeft(left *side, vet func(*input.Block) error) error {
	return each(left, h.engine.Workers, func(reader *row.Reader) func(*leftBlock) error {
		k, prober := h.newKeyer(left, reader), h.join.NewProber()
		texts := k.texts
		var heldKeys, heldTexts batch.Builder
		return func(b *leftBlock) error {
			if b.held = nil; h.probing.Load() {
				return k.each(false, func(rows *join.Rows) error { return prober.Probe(&b.result, rows.Keys, texts) })
			}
			err := k.each(true, func(rows *join.Rows) error {
				heldKeys.AddAll(&rows.Keys)
				heldTexts.AddAll(&rows.Texts)
				return nil
			})
			b.held = &heldRows{holdColumn(&heldKeys), holdColumn(&heldTexts)}
			return err
		}
	}, func(block *input.Block, b *leftBlock) error {
		if err := vet(block); err != nil {
			return err
		}
		if b.held != nil {
			return h.hold(b.held)
		}
		return h.join.Commit(&b.result)
	})
}
