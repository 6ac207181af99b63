//go:build !amd64

package decimal

func parseVectors([]Small, []byte, []uint32, int, byte) (done int, all bool) { return 0, true }
