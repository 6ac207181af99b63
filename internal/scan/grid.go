package scan

// A grid is the Offsets of rows that have equally many fields, after one bound that stands before the first byte.
// Each row takes stride bounds. BenchmarkGrid times the two loops that every row of one passes through.

// Gather sets each span to so many fields, from after every stride-th of the bounds. Past is 1 to take in the
// byte that ends the last field, and else 0.
// It is added modulo 2^32, so it can also shorten the spans.
func Gather(spans []Span, bounds []uint32, stride, fields int, past uint32) {
	if len(spans) > 0 {
		gather(spans, bounds[:(len(spans)-1)*stride+fields+1], stride, fields, past)
	}
}

// Inlined, this loop would run out of registers.
//
//go:noinline
func gatherPortable(spans []Span, bounds []uint32, stride, fields int, past uint32) {
	for i, k := 0, 0; i < len(spans); i, k = i+1, k+stride {
		spans[i] = Span{Start: int(bounds[k] + 1), End: int(bounds[k+fields] + past)}
	}
}

// Doubts say which lines need a closer look before they are taken for rows of a grid.
type Doubts struct {
	First  [256]bool // those that start with such a byte
	Length uint32    // or are so long, unless that is 0
	End    byte      // and those whose last bound is another byte than this
}

// Next passes over the lines from bound k on that raise no doubt, and returns the bound before the first that does,
// or the last. The bounds after the first must lie within data.
func (d *Doubts) Next(data []byte, bounds []uint32, k, stride int) int {
	if k == 0 { // doubts seldom come alone, and after one the kernel would gain nothing
		k = d.skip(data, bounds, stride)
	}
	return d.nextPortable(data, bounds, k, stride)
}

//go:noinline
func (d *Doubts) nextPortable(data []byte, bounds []uint32, k, stride int) int {
	start, end, length := bounds[k]+1, d.End, d.Length
	for ; k+stride < len(bounds); k += stride {
		stop := bounds[k+stride]
		if data[stop] != end || d.First[data[start]] || stop-start == length && length > 0 {
			break
		}
		start = stop + 1
	}
	return k
}
