package agg

// Running totals must be added up in order, on one core, which so sets the pace of all. As a rule a record is plain: a short
// payload and a Small for each cell. Those are listed some hundred at a time, and then each cell's total runs through them in a register.

import (
	"encoding/binary"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
)

// addPlain is window.add for the plain records at the start of some, up to one that overflows a total. It returns the others.
func (w *window) addPlain(records []byte) (rest []byte, err error) {
	for width := len(w.blank); err == nil; {
		r := w.encoders.current
		w.places = listPlain(extended(w.places[:0], resultRows+1), records, 8*width)
		n, held := len(w.places)-1, len(r.cells)
		r.cells = extended(r.cells, n*width)
		for cell := 0; cell < width && n > 0; cell++ {
			n = w.runCell(r.cells[held+cell:], records, w.places[:n+1], cell)
		}
		if r.cells = r.cells[:held+n*width]; n == 0 {
			break
		}
		copy(w.cells, r.cells[len(r.cells)-width:])
		addPayloads(&r.lead, records, w.places[:n+1], 8*width)
		records, err = records[w.places[n]:], w.encoders.sendIfFull()
	}
	return records, err
}

// listPlain lists where the first records start, while they are plain and places has room, and then where those end.
//
//go:noinline
func listPlain(places []int, records []byte, stateSize int) []int {
	n, at := 0, 0
	for ; n < len(places)-1 && at+1 < len(records); n++ {
		size := int(records[at+1])
		if size >= 0x80 || int(records[at+2+size]) != stateSize {
			break
		}
		places[n], at = at, at+3+size+stateSize
	}
	places[n] = at
	return places[:n+1]
}

// runCell sets the totals of one cell after each of some listed records. It returns how many of those fit.
func (w *window) runCell(totals []decimal.Small, records []byte, places []int, cell int) int {
	width, lane, total := len(w.blank), w.plan.lanes[cell], w.cells[cell]
	for i := 0; i < len(places)-1; i++ {
		if lane == 0 {
			if i, total = runSum(totals, width, records, places, 8*(width-cell), i, total); i == len(places)-1 {
				break
			}
		}
		if records[places[i]] != 0 {
			total = w.blank[cell]
		}
		var fits bool
		if total, fits = lane.fold(total, decimal.Small(binary.LittleEndian.Uint64(records[places[i+1]-8*(width-cell):]))); !fits {
			return i
		}
		totals[i*width] = total
	}
	return len(places) - 1
}

// runSum is the loop of runCell from record i on, while a sum keeps its group and its scale. Its input lies so far back from a record's end.
//
//go:noinline
func runSum(totals []decimal.Small, width int, records []byte, places []int, back, i int, total decimal.Small) (int, decimal.Small) {
	for ; i < len(places)-1 && records[places[i]] == 0; i++ {
		at := places[i+1] - back
		sum, fits := total.AddAlike(decimal.Small(binary.LittleEndian.Uint64(records[at : at+8 : at+8])))
		if !fits {
			break
		}
		totals[i*width], total = sum, sum
	}
	return i, total
}

// addPayloads adds those of some listed records to a column, by one copy of the records.
func addPayloads(to *batch.Builder, records []byte, places []int, stateSize int) {
	n, first, shift := len(places)-1, len(to.Spans), len(to.Data)
	if to.Spans = extended(to.Spans, n); places[n] == n*(3+stateSize) { // all are empty
		clear(to.Spans[first:])
		return
	}
	to.Data = append(to.Data, records[:places[n]]...)
	for i, spans := 0, to.Spans[first:]; i < len(spans); i++ {
		spans[i] = batch.Span{Start: shift + places[i] + 2, End: shift + places[i+1] - 1 - stateSize}
	}
}
