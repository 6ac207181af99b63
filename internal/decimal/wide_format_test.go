package decimal

import (
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestAWideIsDividedAsANumberIs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var c Calc
	for range 50_000 {
		var w Wide
		for range random.IntN(4) {
			s := pack(random.Int64N(maxCoef>>random.IntN(58)), random.IntN(1+random.IntN(maxScale+1)))
			switch random.IntN(5) {
			case 0:
				w.AddProduct(s, s)
			case 1, 2:
				w.Sub(s)
			default:
				w.Add(s)
			}
		}
		n := []int64{1, 20, 1 << random.IntN(57), 1 + random.Int64N(100), 1 + random.Int64N(maxCoef)}[random.IntN(5)]
		f := Format{Point: '.', Places: []int{Shortest, Shortest, random.IntN(4), random.IntN(120)}[random.IntN(4)]}
		x := c.SetWide(new(Number), w.Encode(nil))
		if got, want := w.AppendOver(nil, Whole(n), f), c.AppendQuotient(nil, x, &Number{coef: *big.NewInt(n)}, f); string(got) != string(want) {
			t.Fatalf("%s / %d to %d places is %s, want %s", c.Append(nil, x, Plain), n, f.Places, got, want)
		}
	}
}
