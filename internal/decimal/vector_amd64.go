package decimal

import "github.com/millrace/millrace/internal/scan"

// The kernels take four rows at a time from the first on, and return how many they did before one that needs the loop in Go.

func addLeading(dst, a, b *Vector, sign int64, rows []uint8) int {
	if n := leading(rows); n > 0 {
		return addAVX2(dst, a, b, sign>>1, n)
	}
	return 0
}

func compareLeading(dst *[len(Vector{})]bool, a, b *Vector, want Outcome, rows []uint8) int {
	if n := leading(rows); n > 0 {
		return compareAVX2(dst, a, b, want, n)
	}
	return 0
}

func extremesLeading(dst, a, b *Vector, side int64, rows []uint8) int {
	if n := leading(rows); n > 0 {
		return extremesAVX2(dst, a, b, side>>1, n)
	}
	return 0
}

func rootsLeading(dst, from []Small, rows []uint8) int {
	if n := leading(rows); n > 0 && scan.HasAVX2 {
		return rootsAVX2(&dst[:n][0], &from[:n][0], n)
	}
	return 0
}

// leading returns how many rows a kernel may take. They ascend, so the last shows whether there is a gap.
func leading(rows []uint8) int {
	if n := len(rows) &^ 3; n > 0 && int(rows[n-1]) == n-1 && scan.HasAVX2 {
		return n
	}
	return 0
}

//go:noescape
func addAVX2(dst, a, b *Vector, negate int64, n int) int

//go:noescape
func compareAVX2(dst *[len(Vector{})]bool, a, b *Vector, want Outcome, n int) int

//go:noescape
func extremesAVX2(dst, a, b *Vector, flip int64, n int) int

//go:noescape
func rootsAVX2(dst, from *Small, n int) int
