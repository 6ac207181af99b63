package sorting

// A random order is that of keys which are drawn for each row, from the seed and the row's number. So the first N rows are
// a uniform sample, and neither the memory nor the number of workers changes which.
//
// A row's number is known only once all blocks before it have been read. So the work has two stages, each on all cores:
// one copies the rows of a block, and the next gives them their keys.

import (
	"encoding/binary"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/extsort"
	"github.com/millrace/millrace/internal/engine/topn"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/sys/parallel"
)

// numberedRows are the rows of a block.
type numberedRows struct {
	values, groups batch.Builder
	first          uint64 // the number of the first
	huge           bool
}

// A draw is the second stage's task.
type draw struct {
	numberedRows
	keys batch.Column
	runs extsort.Runs
}

// Oversized is for parallel.Ordered.
func (d *draw) Oversized() bool { return d.huge }

// shuffle gives the sorter all the rows, under random keys.
func (p *binding) shuffle(sorter *extsort.Sorter) error {
	return p.drawKeys(sorter.Workers(), func() func(*draw) error {
		worker := sorter.NewWorker()
		return func(d *draw) error {
			worker.AddAll(d.keys.Data, d.keys.Spans, d.values.Data, d.values.Spans)
			worker.Sort(&d.runs)
			return nil
		}
	}, func(d *draw) error { return sorter.Commit(&d.runs) })
}

// sample is shuffle for the rows of each group.
func (p *binding) sample(ranking *topn.Ranking) error {
	return p.drawKeys(ranking.Workers(), func() func(*draw) error {
		worker := ranking.NewWorker()
		return func(d *draw) error {
			return worker.Offer(&topn.Rows{
				Groups: &d.groups.Column, Keys: &d.keys, Huge: d.huge,
				Place: func(int) uint64 { return 0 }, // no two keys tie
				Value: func(r int) ([]byte, error) { return d.values.At(r), nil },
			})
		}
	}, func(*draw) error { return nil })
}

// drawKeys runs both stages. Its functions are those of parallel.Ordered, and see tasks that have their keys.
func (p *binding) drawKeys(workers int, newWorker func() func(*draw) error, commit func(*draw) error) error {
	seed := rand.Uint64()
	if p.node.Seed != "" {
		seed = xxh3.HashString(p.node.Seed)
	}
	// The second stage lends the first a task to swap its rows into, so that no buffer is copied or made anew.
	lent, filled, stopped := make(chan *numberedRows), make(chan struct{}), make(chan struct{})
	defer close(stopped)
	var readErr error
	go func() {
		defer close(filled)
		readErr = p.numberRows(workers, func(rows *numberedRows) error {
			select {
			case task := <-lent:
				*task, *rows = *rows, *task
				filled <- struct{}{}
				return nil
			case <-stopped:
				return io.ErrClosedPipe
			}
		})
	}()
	next := func(d *draw) (bool, error) {
		select {
		case lent <- &d.numberedRows:
			<-filled
			return true, nil
		case <-filled:
			return false, readErr
		}
	}
	return parallel.Ordered(workers, next, func() func(*draw) error {
		work := newWorker()
		return func(d *draw) error {
			d.drawKeys(seed)
			return work(d)
		}
	}, commit)
}

func (d *draw) drawKeys(seed uint64) {
	n := len(d.values.Spans)
	for at := 8 * len(d.keys.Spans); at < 8*n; at += 8 {
		d.keys.Spans = append(d.keys.Spans, batch.Span{Start: at, End: at + 8})
	}
	keys := slices.Grow(d.keys.Data[:0], 8*n+batch.Slack)
	for r := range n {
		keys = binary.BigEndian.AppendUint64(keys, splitMix(seed, d.first+uint64(r)))
	}
	d.keys.Data, d.keys.Spans = keys, d.keys.Spans[:n]
}

// splitMix returns the nth number of SplitMix64 from a seed. No number comes twice.
func splitMix(seed, n uint64) uint64 {
	x := seed + n*0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// numberRows is the first stage. It calls emit for each block, in order.
func (p *binding) numberRows(workers int, emit func(*numberedRows) error) error {
	var count uint64
	return row.Each(p.table, workers, func(reader *row.Reader) func(*numberedRows) error {
		k := p.newKeyer(reader)
		return func(rows *numberedRows) error {
			rows.values.Reset()
			rows.groups.Reset()
			if p.selection == nil {
				rows.values.Data = slices.Grow(rows.values.Data, len(reader.Block.Data)+2*batch.Slack)
			}
			rows.huge = reader.Block.Oversized()
			err := k.each(func(b *row.Batch) error { return k.copyRows(rows, b) })
			rows.values.Done()
			rows.groups.Done()
			return err
		}
	}, func(_ *input.Block, rows *numberedRows) error {
		rows.first, count = count, count+uint64(len(rows.values.Spans))
		return emit(rows)
	})
}

func (k *keyer) copyRows(to *numberedRows, b *row.Batch) error {
	var groups, values *batch.Column
	for grouped := -1; grouped != b.Len(); { // a row that is skipped for its value must leave the groups too
		var err error
		if k.per != nil {
			if groups, err = k.groupsOf(b); err != nil {
				return err
			}
		}
		grouped = b.Len()
		if values, err = k.values(b); err != nil {
			return err
		}
	}
	if to.values.AddAll(values); groups != nil {
		to.groups.AddAll(groups)
	}
	return nil
}
