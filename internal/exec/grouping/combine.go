package grouping

import (
	"io"
	"sync"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/agg"
	"github.com/millrace/millrace/internal/format/row"
)

// combine writes results in no set order. A table that is full is written out and starts again; if none has been,
// each key gets one row.
func (r *run) combine(out io.Writer) error {
	var writing sync.Mutex
	write := func(table *agg.Table) error {
		writing.Lock()
		defer writing.Unlock()
		return table.WriteResults(out)
	}
	var tables []*agg.Table
	defer func() {
		for _, table := range tables {
			table.Close()
		}
	}()
	memory := r.Memory / int64(r.Workers)
	err := row.Each(r.in.table, r.Workers, func(reader *row.Reader) func(*struct{}) error {
		table := r.plan.NewTable(memory, write)
		tables = append(tables, table)
		return r.newFolder(reader, table)
	}, nil)
	if err == nil {
		err = r.in.finish()
	}
	for i := 1; i < len(tables) && err == nil; i++ {
		err = tables[0].Absorb(tables[i])
	}
	if err != nil {
		return err
	}
	return write(tables[0])
}

// A hashTable is an agg.Table or an agg.ShardedTable.
type hashTable interface {
	Seek(block int)
	Add(batch.Batch, agg.Reject) error
	AddOnes(data []byte, keys []batch.Span) error
}

// newFolder returns the work of one worker, which folds the block that is loaded into reader into its table.
func (r *run) newFolder(reader *row.Reader, table hashTable) func(*struct{}) error {
	reject, counts := r.rejecter(reader), r.plan.TakesOnes()
	work := r.in.batches(reader, func(b batch.Batch) error {
		if counts {
			if text, keys, ok := wordsOf(b); ok {
				return table.AddOnes(text, keys)
			}
		}
		return table.Add(b, reject)
	})
	return func(*struct{}) error {
		table.Seek(reader.Block.Number)
		return work()
	}
}
