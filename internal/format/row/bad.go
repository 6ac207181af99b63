package row

// Which rows are bad, and what becomes of them: the first is the error or, under SkipBad, all are counted.

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/problem"
)

var (
	errTooWide = fmt.Errorf("more than %d fields", MaxFields)
	errAbsent  = errors.New("a field is absent")
	errRagged  = errors.New("the row does not fit the names")
)

// PartialMark starts the field in which a combiner packs its results, in place of the columns that they were made of.
const PartialMark = 0x10

// findWidths sets how many fields a row may have under the names of the current file.
func (r *Reader) findWidths() {
	t, c := r.table, r.Columns
	r.least, r.most = 0, 0
	if t.Sep == "" || len(c.Names) == 0 || t.WholeRows && (t.Syntax != CSV || t.Single) {
		return
	}
	r.most = max(len(c.Names), c.headerWidth, len(r.typed.kinds))
	if c.header != nil && t.Fill == nil {
		for r.least = len(c.Names); r.least > 1 && sameText(c.Names[r.least-1], ""); { // a separator may close the header alone
			r.least--
		}
	}
}

// fits reports whether a row of that width suits the names, whatever it holds.
func (r *Reader) fits(width int) bool { return r.most == 0 || r.least <= width && width <= r.most }

// admit adds a row to the batch, or skips it if it is bad and may be skipped. Otherwise it fails.
func (r *Reader) admit(p place, fault error) bool {
	b := &r.batch
	b.places = append(b.places, p)
	row := len(b.places) - 1
	if fault == nil {
		fault = r.checkWidth(row)
	}
	if fault == nil {
		fault = r.checkFields(row)
	}
	if fault == nil {
		b.count++
		return true
	}
	if r.table.SkipBad {
		r.NoteSkipped(b.Origin(row), bytes.Count(b.Line(row), []byte{r.table.end}), func() error { return r.explain(fault, row) })
	} else {
		r.fault, r.faulty = r.explain(fault, row), Span{Start: b.Origin(row), End: b.Origin(row) + len(b.Line(row))}
	}
	b.places = b.places[:row]
	return r.table.SkipBad
}

// checkWidth holds a row against the names. Empty fields past the last are no fault, and no columns.
func (r *Reader) checkWidth(row int) error {
	b := &r.batch
	switch width := b.Width(row); {
	case r.fits(width):
	case width > r.most && r.table.holdsNothing(b.Data[b.Raw(row, r.most).Start:b.Row(row).End]):
		b.places[row].width = uint32(r.most)
	case !bytes.HasPrefix(b.Text(b.Field(row, width-1)), []byte{PartialMark}):
		return errRagged
	}
	return nil
}

func (r *Reader) checkFields(row int) error {
	b := &r.batch
	width := b.Width(row)
	b.lacking = b.lacking || r.lacks(width) || b.format.Syntax == JSON
	switch {
	case width > MaxFields && r.Most > MaxFields:
		return errTooWide
	case !b.filled && r.firstAbsent(row) >= 0:
		return errAbsent
	}
	return nil
}

// firstAbsent returns a field that the row must have and has not, or -1.
func (r *Reader) firstAbsent(row int) int {
	if r.table.Syntax == JSON && r.Paths == nil {
		return -1
	}
	for i := r.Least - 1; i >= 0; i-- {
		if !r.batch.Has(row, i) {
			return i
		}
		if r.table.Syntax != JSON {
			break
		}
	}
	return -1
}

// NoteSkipped counts so many lines of a bad row that is left out. origin is where it starts in the block, and why is
// called for its fault if it is the block's first.
func (r *Reader) NoteSkipped(origin, lines int, why func() error) {
	t := &r.Tally
	if t.Skipped += lines; t.fault == nil || origin < t.origin {
		t.fault, t.origin = unlocated(why()), origin
	}
}

// Refuse deals with a row that only its user can tell to be bad, and which starts at origin in the block. It returns the
// row's error or, under SkipBad, counts the row and returns nil.
func (r *Reader) Refuse(origin int, fault error) error {
	if r.table.SkipBad {
		r.NoteSkipped(origin, 1, func() error { return fault })
		return nil
	}
	if _, located := errors.AsType[*input.LineError](fault); !located {
		fault = input.At(origin, fault)
	}
	return problem.Hint(fault, skipCure)
}

const skipCure = "--skip-bad leaves such lines out"

// Reject is Refuse for some rows of the last batch, which must ascend. Under SkipBad it takes them out of the batch,
// which may then be empty.
func (r *Reader) Reject(rows []int, why func(row int) error) error {
	t, b := r.table, &r.batch
	if !t.SkipBad {
		return r.Refuse(b.Origin(rows[0]), why(rows[0]))
	}
	for _, row := range rows {
		r.NoteSkipped(b.Origin(row), bytes.Count(b.Line(row), []byte{t.end}), func() error { return why(row) })
	}
	kept := b.places[:0]
	for row := range b.count {
		if len(rows) > 0 && rows[0] == row {
			rows = rows[1:]
			continue
		}
		text := b.Row(row)
		first, width := b.fields(row)
		kept = append(kept, place{uint32(text.Start), uint32(text.End), uint32(first), uint32(width)})
	}
	b.places, b.count, b.stride = kept, len(kept), 0
	return nil
}

// totalRow returns where a spreadsheet's last row of totals starts in the block, or the block's end.
func (r *Reader) totalRow() int {
	t, data := r.table, r.Block.Data
	if !t.RefuseTotals && t.OnTotals == nil || !r.Block.Last && !r.Block.Totals || t.Typed || r.Block.Header == nil || t.Sep == "" {
		return len(data)
	}
	for end := len(data) - 1; end >= 0; {
		start := bytes.LastIndexByte(data[:end], t.end) + 1
		if line := data[start:end]; !t.holdsNothing(line) && !t.isComment(line) {
			const longest = 64 << 10
			if first := strings.TrimSpace(t.Cut(string(line[:min(len(line), longest)]))[0]); strings.EqualFold(first, "total") || strings.EqualFold(first, "grand total") {
				return start
			}
			break
		}
		end = start - 1
	}
	return len(data)
}

// AtTotals reports whether the last batch is a row of totals.
func (r *Reader) AtTotals() bool { return r.totals }

// RefuseTotals is Refuse for that row.
func (r *Reader) RefuseTotals() error {
	line, _, _ := bytes.Cut(r.Block.Data[r.batch.offset:], []byte{r.table.end})
	err := r.Refuse(r.batch.offset, fmt.Errorf("the last row seems to hold totals, which would count twice: %s", problem.Quote(line)))
	if err != nil {
		return problem.Hint(err, "if it is a row like the others, --as-is keeps it")
	}
	return nil
}
