//go:build !amd64

package decimal

func parseVectors([]Small, []byte, []uint32, int, byte) (done int, all bool) { return 0, true }

func parseLonger(dst []Small, data []byte, bounds []uint32, stride int, point byte) bool {
	return parseLongerPortable(dst, data, bounds, stride, point)
}

func parseAlike([]Small, []byte, []uint32, int, byte) int { return 0 }
