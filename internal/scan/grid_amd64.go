package scan

func gather(spans []Span, bounds []uint32, stride, fields int, past uint32) {
	pairs := 0
	if HasAVX2 && len(spans) > 2 {
		pairs = (len(spans) - 1) &^ 1
		gatherAVX2(spans[:pairs], &bounds[0], stride, fields, past)
	}
	gatherPortable(spans[pairs:], bounds[pairs*stride:], stride, fields, past)
}

//go:noescape
func gatherAVX2(spans []Span, bounds *uint32, stride, fields int, past uint32)

// skip is Next from the start, but looks at four lines at once, and so may stop some lines early.
func (d *Doubts) skip(data []byte, bounds []uint32, stride int) int {
	fours := (len(bounds) - 1) / (4 * stride)
	if fours == 0 {
		return 0
	}
	return 4 * stride * (fours - skipFours(d, &data[0], &bounds[0], stride, fours))
}

// skipFours returns how many fours it has left.
//
//go:noescape
func skipFours(d *Doubts, data *byte, bounds *uint32, stride, fours int) int
