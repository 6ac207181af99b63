package grouping

import (
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/agg"
	"github.com/millrace/millrace/internal/engine/extsort"
	"github.com/millrace/millrace/internal/scan"
)

func (r *run) newReorder() *agg.Reorder {
	memory := r.Memory / 4
	if r.plan.HoldsValues() {
		memory /= 2 // one group may take all of the limit
	}
	return agg.NewReorder(extsort.Options{Memory: memory, Workers: r.Workers, Spill: r.Spill})
}

// byLastColumn returns an encoder of rows whose last column is their position. It keeps what printRows makes of the others.
func byLastColumn(to *agg.Reorder, printRows agg.Encoder) agg.Encoder {
	var (
		text  []byte
		ends  []uint32
		lines []batch.Span
	)
	return func(dst []byte, rows batch.Columns) (_ []byte, err error) {
		rows, positions := rows[:len(rows)-1], &rows[len(rows)-1]
		if text, err = printRows(text[:0], rows); err != nil {
			return dst, err
		}
		if ends = scan.Offsets(ends, text, text[len(text)-1], text[len(text)-1]); len(ends) != rows.Len() {
			text, ends = printEach(text[:0], ends[:0], rows, printRows) // a field holds a line end
		}
		lines = lines[:0]
		start := 0
		for _, end := range ends {
			lines, start = append(lines, batch.Span{Start: start, End: int(end) + 1}), int(end)+1
		}
		text = slices.Grow(text, batch.Slack)
		err = to.Add(positions, text, lines)
		if len(text) >= hugeKey {
			text, ends = nil, nil
		}
		return dst, err
	}
}

// printEach prints rows one by one, which have been printed together, and lists the last byte of each.
func printEach(text []byte, ends []uint32, rows batch.Columns, printRows agg.Encoder) ([]byte, []uint32) {
	one := make(batch.Columns, len(rows))
	for r := range rows.Len() {
		for i := range one {
			one[i].Take(&rows[i], []uint32{uint32(r)})
		}
		text, _ = printRows(text, one)
		ends = append(ends, uint32(len(text)-1))
	}
	return text, ends
}
