//go:build !amd64 && !arm64

package scan

func fillMasks(masks []uint64, data []byte, a, b byte) { fillMasksPortable(masks, data, a, b) }

func fillOffsets(room []uint32, data []byte, base uint32, a, b byte) int {
	return fillOffsetsPortable(room, data, base, a, b)
}

func fillPlaces(room []uint32, masks []uint64, base uint32) int {
	return fillPlacesPortable(room, masks, base)
}
