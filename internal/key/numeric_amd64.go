package key

import (
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/scan"
)

// appendPlainNumbers is o.Append for the rows of a column from r on, and sets their spans. It stops at a row
// that is not up to 15 bytes of a minus, digits and a point, and returns that row. The column must have batch.Slack.
func appendPlainNumbers(dst []byte, spans []batch.Span, column *batch.Column, r int, o *Order) ([]byte, int) {
	if !scan.HasAVX2 {
		return dst, r
	}
	var flip int64
	if o.Reverse {
		flip = -1
	}
	texts := column.Spans[r:]
	dst = slices.Grow(dst, packedSize*len(texts))
	end, done := packNumbersAVX2(dst, spans[r:][:len(texts)], column.Data, texts, flip, o.point())
	return dst[:end], r + done
}

//go:noescape
func packNumbersAVX2(dst []byte, spans []batch.Span, data []byte, texts []batch.Span, flip int64, point byte) (end, done int)
