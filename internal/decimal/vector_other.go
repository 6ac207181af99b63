//go:build !amd64

package decimal

func addLeading(_, _, _ *Vector, _ int64, _ []uint8) int { return 0 }

func rootsLeading(_, _ []Small, _ []uint8) int { return 0 }
