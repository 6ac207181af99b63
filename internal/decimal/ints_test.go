package decimal

import (
	"math"
	"testing"
)

func TestScaleAllSeesALongNumberAtAnyPlace(t *testing.T) {
	const count = 21 // two vectors and a rest
	for place := range count {
		for coef, fits := range map[int64]bool{-12345: true, 1e17: true, -1e17: true, maxCoef + 1: false, -maxCoef - 1: false, math.MinInt64: false} {
			coefs, got := make([]int64, count), make([]Small, count)
			coefs[place] = coef
			if want, _ := Scaled(coef, 3); ScaleAll(got, coefs, 3) != fits || fits && got[place] != want {
				t.Errorf("%d at place %d gives %v", coef, place, got)
			}
		}
	}
}
