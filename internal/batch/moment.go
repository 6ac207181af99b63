package batch

import "github.com/millrace/millrace/internal/datatype"

// Timed is a Batch that holds some columns of dates or timestamps as numbers, which then need not be printed to be compared.
type Timed interface {
	// Moments returns all rows of column i, if it is held so and its years have four digits. They last as long as the batch.
	Moments(i int) (m Moments, ok bool)
}

// Moments are a column whose texts are what Type.AppendInt makes of the counts, and are in their order.
type Moments struct {
	Type       *datatype.Type
	Counts     []int64 // with NoMoment where it is missing
	AnyMissing bool
}

// NoMoment is the count of a missing date.
const NoMoment = -1 << 63
