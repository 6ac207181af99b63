//go:build !amd64

package decimal

func scaleVectors([]Small, []int64, int, int64) (done int, seen int64) { return 0, 0 }
