package scan

func (s *Set) mark(dst Bitmap, data []byte) {
	if HasAVX2 {
		markAVX2(&s.rows, dst, data)
		return
	}
	s.markPortable(dst, data)
}

//go:noescape
func markAVX2(rows *[2][16]byte, dst Bitmap, data []byte)

// markEachVector returns how many spans it has done. It stops at one that is too near the end of data.
func (s *Set) markEachVector(marks []uint64, data []byte, spans []Span) int {
	if !HasAVX2 || len(spans) == 0 || cap(data) < Short {
		return 0
	}
	return markEachAVX2(&s.rows, &marks[0], data, spans)
}

//go:noescape
func markEachAVX2(rows *[2][16]byte, marks *uint64, data []byte, spans []Span) int
