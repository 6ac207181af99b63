package decimal

import (
	"math/rand/v2"
	"testing"
)

func TestRunningTotalsAreThoseOfAdd(t *testing.T) {
	random, taken := rand.New(rand.NewPCG(1, 2)), 0
	for range 5000 {
		numbers, scale, plain := make([]Small, 1+random.IntN(11)), random.IntN(4), true
		for i := range numbers {
			if numbers[i] = pack(random.Int64N(2e12)-1e12, scale); i > 0 && random.IntN(20) == 0 {
				numbers[i], plain = []Small{None, pack(1, scale+1), pack(maxCoef, scale), pack(-maxCoef, scale)}[random.IntN(4)], false
			}
		}
		totals := make([]Small, len(numbers)+1)
		got, ok := RunningTotals(totals, numbers)
		if ok != plain {
			t.Fatalf("%v: ok is %v", numbers, ok)
		}
		var want Small
		for i := 0; ok && i < len(numbers); i, taken = i+1, taken+1 {
			if want, _ = want.Add(numbers[i]); totals[i+1]|got != want {
				t.Fatalf("%v: got %v at scale %d", numbers, totals, got)
			}
		}
	}
	if _, ok := RunningTotals(make([]Small, 3), []Small{None, None}); ok || taken == 0 {
		t.Errorf("it took only missing numbers, or else none")
	}
}
