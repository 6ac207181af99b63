package decimal

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestASieveLosesNoNumberAndTellsSmallOnesExactly(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, limit := range []int64{100, 1 << 22, maxCoef} {
		sieve, added, numbers := NewSieve(500), map[Small]bool{}, []Small{None, pack(50, 1)}
		for range 1000 {
			x := pack(rng.Int64N(limit), 0)
			if limit == maxCoef && rng.IntN(2) == 0 {
				x, _ = x.Neg()
			}
			if numbers = append(numbers, x); rng.IntN(2) == 0 {
				added[x] = sieve.Add(x)
			}
		}
		passed, extra := sieve.Pass(nil, numbers), 0
		for i, x := range numbers {
			switch want, got := added[x] || i < 2, slices.Contains(passed, uint32(i)); {
			case want && !got:
				t.Fatalf("below %d: number %d is lost", limit, i)
			case got && !want:
				extra++
			}
		}
		if extra > 5 || extra > 0 && limit < maxCoef {
			t.Errorf("below %d: %d numbers pass that were not added", limit, extra)
		}
	}
	if sieve := NewSieve(2); sieve.Add(None) || sieve.Add(pack(15, 1)) {
		t.Error("what is no whole number was taken for one")
	}
}
