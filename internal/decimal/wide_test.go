package decimal

import (
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestWideAgreesWithBigRat(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 1000 {
		var sum, squares Wide
		wantSum, wantSquares := new(big.Rat), new(big.Rat)
		for range random.IntN(20) {
			s := anySmall(random)
			sum.Add(s)
			squares.AddSquare(s)
			wantSum.Add(wantSum, s.rat())
			wantSquares.Add(wantSquares, new(big.Rat).Mul(s.rat(), s.rat()))
		}
		for wide, want := range map[*Wide]*big.Rat{&sum: wantSum, &squares: wantSquares} {
			if got := new(Calc).SetWide(new(Number), wide.Encode(nil)).rat(); got.Cmp(want) != 0 {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
	}
}
