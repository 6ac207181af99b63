//go:build !amd64

package scan

func gather(spans []Span, bounds []uint32, stride, fields int, past uint32) {
	gatherPortable(spans, bounds, stride, fields, past)
}

func (*Doubts) skip([]byte, []uint32, int) int { return 0 }
