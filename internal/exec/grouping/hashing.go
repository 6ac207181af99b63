package grouping

// Each worker aggregates its blocks in a table of its own. As a rule the tables then give all the results by themselves
// (see agg.TableSet). But when a table is full its groups go to the sorter, and at the end those of all tables do. What comes
// out of the sorter is grouped input, in which a key has a state from each table that it was in, and is reduced as such.

import (
	"cmp"
	"encoding/binary"
	"io"

	"golang.org/x/sync/errgroup"

	"github.com/millrace/millrace/internal/engine/agg"
	"github.com/millrace/millrace/internal/engine/extsort"
	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/key"
	"github.com/millrace/millrace/internal/sys/mem"
)

// hashAll aggregates the whole input, and writes the encoded results to out.
func (r *run) hashAll(order agg.Order, out io.Writer) error {
	var keys []key.Key
	if order == agg.ByStates {
		keys = r.bound.Keys
	}
	h := newHashing(r.Env, r.plan, order, keys)
	defer h.close()
	started := 0
	err := row.Each(r.in.table, len(h.workers), func(reader *row.Reader) func(*struct{}) error {
		started++
		return r.newFolder(reader, h.workers[started-1].table)
	}, nil)
	if err != nil {
		return err
	}
	if err := r.in.finish(); err != nil {
		return err
	}
	return h.finish(out)
}

// hashing is the tables of all workers, and the sorter behind them.
type hashing struct {
	plan    *agg.Plan
	tables  *agg.TableSet
	workers []*hashWorker
	sorter  *extsort.Sorter
	restore func() // gives the tables' memory back to the heap
}

// newHashing takes the keys whose flags give the order, if that is agg.ByStates. It may have fewer workers than env.
func newHashing(env piece.Env, p *agg.Plan, order agg.Order, keys []key.Key) *hashing {
	forTables, forSorter := env.Memory/2, env.Memory/8*3
	if p.HoldsValues() {
		forSorter = env.Memory / 8 // while it is drained, one group may take all of the limit
	}
	h := &hashing{plan: p, tables: p.NewTableSet(order), sorter: extsort.New(extsort.Options{Memory: forSorter, Workers: env.Workers, Spill: env.Spill})}
	// The tables are outside the heap. Each spill also leaves garbage, which is not to pile up beside them.
	h.restore = mem.Withhold(forTables + min(forTables/2, 16<<20))
	for range h.sorter.Workers() {
		w := &hashWorker{adder: h.sorter.NewAdder()}
		if keys != nil {
			w.order = newKeyOrder(p, keys)
		}
		w.table = h.tables.Add(forTables/int64(h.sorter.Workers()), func(t *agg.Table) error { return t.EachState(w.add) })
		h.workers = append(h.workers, w)
	}
	h.tables.SortKey = h.workers[0].sortKey
	return h
}

// finish writes the encoded results, once no table takes input any more.
func (h *hashing) finish(out io.Writer) error {
	if written, err := h.tables.Finish(out); written || err != nil {
		return err
	}
	var group errgroup.Group
	for _, w := range h.workers {
		group.Go(w.adder.Flush)
	}
	if err := group.Wait(); err != nil {
		return err
	}
	h.tables.Close()
	h.restore()
	encoded := h.workers[0].order != nil
	return mergeSorted(h.sorter, h.plan, out, func(runs *agg.Runs, key, state []byte) error {
		if encoded { // see hashWorker.add
			size, n := binary.Uvarint(state)
			key, state = key[len(key)-int(size):], state[n:]
		}
		return runs.AddState(key, state)
	})
}

// mergeSorted takes what comes out of a sorter as grouped input.
func mergeSorted(sorter *extsort.Sorter, p *agg.Plan, out io.Writer, add func(runs *agg.Runs, key, value []byte) error) error {
	merger := p.NewMerger(out)
	defer merger.Close()
	err := extsort.Drain(sorter,
		func() func(*extsort.Records, *reducedBlock) error {
			runs := p.NewRuns()
			return func(records *extsort.Records, reduced *reducedBlock) error {
				runs.Begin(&reduced.Segment)
				reduced.err = nil
				for i := 0; i < records.Len() && reduced.err == nil; i++ {
					key, value := records.At(i)
					reduced.err = add(runs, key, value)
				}
				reduced.err = cmp.Or(reduced.err, runs.End())
				return nil
			}
		},
		func(reduced *reducedBlock) error { return reduced.addTo(merger) })
	if err != nil {
		return err
	}
	return merger.Finish()
}

func (h *hashing) close() {
	h.tables.Close()
	h.restore()
	h.sorter.Close()
}

// A hashWorker passes the groups of one worker's table to the sorter.
type hashWorker struct {
	adder *extsort.Adder
	table *agg.ShardedTable
	order *keyOrder // nil for byte order

	key, value []byte
}

// hugeKey is the size from which the memory for a key is not kept for the next.
const hugeKey = 1 << 20

// sortKey puts the key itself after its encoding, both to be printed and to keep apart keys that only sort alike.
func (w *hashWorker) sortKey(dst, key []byte) []byte { return append(w.order.encode(dst, key), key...) }

func (w *hashWorker) add(key, state []byte) error {
	if w.order == nil {
		return w.adder.Add(key, state)
	}
	w.key = w.sortKey(w.key[:0], key)
	w.value = append(binary.AppendUvarint(w.value[:0], uint64(len(key))), state...)
	err := w.adder.Add(w.key, w.value)
	if len(key)+len(state) >= hugeKey {
		w.order.forget()
		mem.Discard(w.key)
		w.key, w.value = nil, nil
	}
	return err
}
