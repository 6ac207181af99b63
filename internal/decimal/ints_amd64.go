package decimal

import "github.com/millrace/millrace/internal/scan"

// scaleVectors does the work of ScaleAll for some first numbers. It returns how many, and the bits that any has once half is added.
func scaleVectors(dst []Small, coefs []int64, scale int, half int64) (done int, seen int64) {
	if done = len(coefs) &^ 7; done == 0 || !scan.HasAVX2 {
		return 0, 0
	}
	return done, scaleAVX2(&dst[0], coefs[:done], scale, half)
}

//go:noescape
func scaleAVX2(dst *Small, coefs []int64, scale int, half int64) (seen int64)
