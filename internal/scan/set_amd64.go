package scan

func (s *Set) mark(dst Bitmap, data []byte) {
	if hasAVX2 {
		markAVX2(&s.rows, dst, data)
		return
	}
	s.markPortable(dst, data)
}

//go:noescape
func markAVX2(rows *[2][16]byte, dst Bitmap, data []byte)
