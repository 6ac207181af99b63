package expr

import (
	"math"

	"github.com/millrace/millrace/internal/batch"
)

// WholeRow is the field that is all of its row, as $0 is. Other negative fields count from the row's end.
const WholeRow = math.MinInt32

// An Input is a batch whose columns are the fields that Options gave. The spans of earlier calls of Column must hold in
// the Data of a later one too.
type Input interface {
	Len() int
	Column(dst *batch.Column, field int, rows []uint32)
	// Lacks reports whether a field that Column gave as empty is absent, which makes the row bad.
	// It is not called with Options.JSON.
	Lacks(r, field int) bool
	// File returns the name of the file that the rows are from.
	File() string
	// Fault is told of each bad row, in order, with a *Fault. It returns nil to skip the row, or
	// the error that ends the run.
	Fault(r int, err error) error
}

// Rows are a batch whose fields all lie in one text, as those of cut lines and of a pattern's matches do.
// Cut and Lacks make an Input of them.
type Rows interface {
	batch.Batch
	Row(r int) batch.Span
	Field(r, i int) batch.Span
}

// lines are Rows that can give many whole rows at once.
type lines interface {
	Rows(buf []batch.Span, rows []uint32) []batch.Span
}

// Cut is in.Column for any field, negative ones too. data is the text that the rows lie in.
func Cut(dst *batch.Column, in Rows, data []byte, field int, rows []uint32) {
	if field >= 0 {
		in.Column(dst, field, rows)
		return
	}
	*dst = batch.Column{Data: data, Spans: dst.Spans[:0], Types: dst.Types[:0]}
	if lines, ok := in.(lines); ok && field == WholeRow && len(rows) > 0 {
		dst.Spans = lines.Rows(dst.Spans, rows)
		return
	}
	for _, r := range rows {
		if field == WholeRow {
			dst.Spans = append(dst.Spans, in.Row(int(r)))
			continue
		}
		width := in.Width(int(r))
		at := width + field
		if at < 0 {
			at = width // which the row lacks too
		}
		dst.Spans = append(dst.Spans, in.Field(int(r), at))
	}
}

// Lacks reports whether row r has no such field.
func Lacks(in batch.Batch, r, field int) bool {
	if field < 0 {
		return field != WholeRow && in.Width(r)+field < 0
	}
	return !in.Has(r, field)
}
