package decimal

import (
	"math/rand/v2"
	"testing"
)

func TestQuotientsOfWordsAreThoseOfCalc(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var calc Calc
	quick := 0
	const trials = 100_000
	for range trials {
		s := pack(random.Int64N(maxCoef)>>random.IntN(58)*int64(1-2*random.IntN(2)), random.IntN(1+random.IntN(maxScale)))
		n := Whole((1 + random.Int64N(1<<random.IntN(30))) << (random.IntN(4) / 3 * random.IntN(20)))
		f := Format{Point: '.', Places: max(random.IntN(40)-20, Shortest)}
		quotient := s.Over(n, f.Places)
		if quotient == None {
			continue
		}
		got := quotient.Append(nil, f)
		quick++
		if want := calc.AppendQuotient(nil, new(Number).SetSmall(s), new(Number).SetSmall(n), f); string(got) != string(want) {
			t.Fatalf("%v / %v to %d places: got %s, want %s", s.rat(), n.rat(), f.Places, got, want)
		}
	}
	if quick < trials/3 {
		t.Errorf("only %d were done in words", quick)
	}
}

func TestAColumnOfShortNumbersIsPrintedAsTheyAre(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	odd := []Small{None, Whole(-1), Whole(1e8), Whole(1e8 - 1), Whole(1 << 27), Whole(1 << 40), pack(15, 1)}
	for range 5000 {
		f := Format{Point: '.', Places: max(random.IntN(16)-8, 0)}
		numbers := make([]Small, 1+random.IntN(40))
		for i := range numbers {
			numbers[i] = pack(random.Int64N(int64(pow10[random.IntN(9)])), f.Places)
		}
		numbers[random.IntN(len(numbers))] = odd[random.IntN(len(odd))]
		data, spans := AppendColumn([]byte("x"), nil, numbers, f)
		for i, span := range spans {
			var want []byte
			if numbers[i] != None {
				want = numbers[i].Append(nil, f)
			}
			if got := data[span.Start:span.End]; string(got) != string(want) {
				t.Fatalf("to %d places: got %s, want %s", f.Places, got, want)
			}
		}
	}
}

func TestAColumnIsPrintedAsItsNumbersAre(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	numbers := []Small{None}
	for range 20_000 {
		coef := random.Int64N(maxCoef) >> random.IntN(58) / int64(pow10[random.IntN(10)])
		numbers = append(numbers, pack(min(coef*int64(pow10[random.IntN(2)]), maxCoef)*int64(1-2*random.IntN(2)), random.IntN(20)))
	}
	for _, places := range []int{Shortest, 0, 1, 7, 8, 9, 15} {
		f := Format{Point: ',', Places: places}
		data, spans := AppendColumn([]byte("x"), nil, numbers, f)
		for i, span := range spans[1:] {
			if got, want := data[span.Start:span.End], numbers[i+1].Append(nil, f); string(got) != string(want) || spans[0].Start != spans[0].End {
				t.Fatalf("to %d places: got %s, want %s", places, got, want)
			}
		}
	}
}

func TestMeansAreThoseOfOver(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 3000 {
		var cells []Small
		size, scale, places := random.Int64N(1<<random.IntN(45))+1, random.IntN(4)*random.IntN(9), random.IntN(3)*random.IntN(2)-1
		for range 20 {
			n := random.Int64N(1<<random.IntN(8)) << (random.IntN(2) * random.IntN(16))
			cells = append(cells, pack((random.Int64N(3*size)-size)*(1+n%1000), scale), pack(n, 0))
		}
		got := make([]Small, len(cells)/2)
		Means(got, cells, cells[1:], 2, places)
		for i := range got {
			if want := cells[2*i].Over(cells[2*i+1], places); got[i] != want {
				t.Fatalf("%#x over %#x: got %#x, want %#x", cells[2*i], cells[2*i+1], got[i], want)
			}
		}
	}
}

func TestBinsAreThoseOfEachNumber(t *testing.T) {
	numbers := []Small{None}
	for _, unit := range pow10[:14] {
		for n := range int64(10002) {
			edge := n * int64(unit)
			numbers = append(numbers, pack(edge, 0), pack(1-edge, 3), pack(edge+1, maxScale))
		}
	}
	got := make([]Bin, len(numbers))
	Bins(got, numbers)
	for i, s := range numbers {
		if got[i] != s.Bin() {
			t.Fatalf("%#x: got %v, want %v", s, got[i], s.Bin())
		}
	}
}
