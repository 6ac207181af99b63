package scan

// Every arm64 processor has NEON, so nothing is chosen at run time.

//go:noescape
func fillMasks(masks []uint64, data []byte, a, b byte)

//go:noescape
func fillOffsets(room []uint32, data []byte, base uint32, a, b byte) int

func (s *Set) mark(dst Bitmap, data []byte) { markNEON(&s.rows, dst, data) }

//go:noescape
func markNEON(rows *[2][16]byte, dst Bitmap, data []byte)

func fillPlaces(room []uint32, masks []uint64, base uint32) int {
	return fillPlacesPortable(room, masks, base)
}
