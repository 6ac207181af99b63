package grouping

// A window on rows in any order keeps in memory as many groups as it can (agg.Scatter), and prints their rows in turn.
// The rows of all other groups are sorted by key, and go through the window as grouped rows. From the first of those
// on, all that is printed is sorted back by its position, which agg gives as one more column.

import (
	"io"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/agg"
	"github.com/millrace/millrace/internal/engine/extsort"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/input"
)

type ungrouped struct {
	*run
	layout  *rowLayout
	byKey   *extsort.Sorter
	back    *agg.Reorder
	sorting bool // byKey has rows
}

func (u *ungrouped) write(out io.Writer) error {
	u.byKey, u.back = extsort.New(extsort.Options{Memory: u.Memory / 4, Workers: u.Workers, Spill: u.Spill}), u.newReorder()
	defer u.byKey.Close()
	defer u.back.Close()
	read := u.sortAll
	if u.plan.CanScatter() {
		read = func() error { return u.scatter(out) }
	}
	if err := read(); err != nil || !u.sorting {
		return err
	}
	err := mergeSorted(u.byKey, u.plan, io.Discard, func(runs *agg.Runs, key, record []byte) error {
		runs.AddRecord(key, record)
		return nil
	})
	if err != nil {
		return err
	}
	return u.back.Write(out)
}

func (u *ungrouped) scatter(out io.Writer) error {
	groups := u.plan.NewScatter(out, u.Memory/8*3)
	defer groups.Close()
	groups.Overflow = func(key, record []byte) error {
		u.sorting = true
		return u.byKey.Add(key, record)
	}
	err := row.Each(u.in.table, u.Workers, u.newRecorder, func(_ *input.Block, records *agg.Records) error { return groups.Add(records) })
	if err != nil {
		return err
	}
	return groups.Finish()
}

func (u *ungrouped) sortAll() error {
	u.sorting = true
	return row.Each(u.in.table, u.byKey.Workers(), func(reader *row.Reader) func(*extsort.Runs) error {
		record, records, worker := u.newRecorder(reader), new(agg.Records), u.byKey.NewWorker()
		return func(sorted *extsort.Runs) error {
			if err := record(records); err != nil {
				return err
			}
			records.Each(worker.Add)
			worker.Sort(sorted)
			return nil
		}
	}, func(_ *input.Block, sorted *extsort.Runs) error { return u.byKey.Commit(sorted) })
}

// newRecorder returns what makes records of the block that is loaded into reader.
func (u *ungrouped) newRecorder(reader *row.Reader) func(*agg.Records) error {
	runs, reject := u.plan.NewRuns(), u.rejecter(reader)
	runs.Payload = u.layout.newPayload()
	var to *agg.Records
	work := u.in.batches(reader, func(b batch.Batch) error { return runs.Record(to, b, reject) })
	return func(records *agg.Records) error {
		to = records
		to.Begin(u.plan, reader.Block.Number)
		return work()
	}
}

func (u *ungrouped) newEncoder() agg.Encoder {
	printRows := u.layout.newEncoder()
	sortBack := byLastColumn(u.back, printRows)
	return func(dst []byte, rows batch.Columns) ([]byte, error) {
		if len(rows) == u.plan.Pieces+len(u.plan.Aggregates) {
			return printRows(dst, rows)
		}
		return sortBack(dst, rows)
	}
}
