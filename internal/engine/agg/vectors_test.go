package agg

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/scan"
)

func TestCellsFoldTogetherAsTheyDoAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const groups, rows = 5, 60
	// Most are small whole numbers. The others stop a vector: with another scale, with no number, or by overflowing.
	draw := func() decimal.Small {
		if odd := random.IntN(600); odd < 6 {
			return []decimal.Small{decimal.One + 1, decimal.None, math.MaxInt64 &^ decimal.None, -(math.MaxInt64 &^ decimal.None)}[odd%4]
		}
		return decimal.Small(random.IntN(200)-100) * decimal.One
	}
	for _, list := range []string{"sum", "min,max", "sum,min,sum:3", "min,mean,max", "max:3,sum,sum:3,min,max,min:3,count"} {
		plan := newPlan(t, list, false)
		for range 200 {
			together, alone, b := plan.newStore(), plan.newStore(), plan.newStates().vectors
			together.reset(groups)
			alone.reset(groups)
			for i := range alone.words {
				alone.words[i], together.words[i] = 0, 0
			}
			targets := make([]uint32, rows)
			for i := range targets {
				targets[i] = random.Uint32N(groups)
				for cell := range b.inputs {
					b.inputs[cell] = append(b.inputs[cell], draw())
				}
			}
			together.update(targets, &b)
			for cell, inputs := range b.inputs {
				alone.fold(cell, targets, inputs)
			}
			if !slices.Equal(together.words, alone.words) || !slices.Equal(together.wides, alone.wides) {
				t.Fatalf("%s: got %v, want %v", list, together.words, alone.words)
			}
		}
	}
}

func TestNumberRunsMatchesItsPortableTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	data := make([]byte, 4100+runSlack)
	for i := range data {
		data[i] = byte(random.IntN(90) / 89)
	}
	for range 3000 {
		keys, size := make([]scan.Span, 1+random.IntN(20)), random.IntN(100)
		for i := range keys {
			start := random.IntN(4000)
			keys[i] = scan.Span{Start: start, End: start + size + random.IntN(5)/4}
		}
		targets, starts := make([]uint32, len(keys)), make([]uint32, len(keys))
		targets[0] = random.Uint32N(2)
		wantTargets, wantStarts := slices.Clone(targets), slices.Clone(starts)
		runs, wantRuns := numberRuns(targets, starts, data, keys), numberRunsPortable(wantTargets, wantStarts, data, keys)
		if !slices.Equal(targets, wantTargets) || !slices.Equal(starts[:runs], wantStarts[:wantRuns]) {
			t.Fatalf("keys %v: got %v and %v, want %v and %v", keys, targets, starts, wantTargets, wantStarts)
		}
	}
}

func TestCopyKeysMatchesItsPortableTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		stride, keys, alphabet := 2+random.IntN(3), make([]scan.Span, 1+random.IntN(9)), "0123456789az\x01\xff"[:10+random.IntN(5)]
		data, bounds, longest := []byte(nil), []uint32{1<<32 - 1}, 1+random.IntN(18)
		for range stride * len(keys) {
			for range random.IntN(longest) {
				data = append(data, alphabet[random.IntN(len(alphabet))])
			}
			data, bounds = append(data, ','), append(bounds, uint32(len(data)))
		}
		data = append(data, make([]byte, 2*runSlack)...)
		fields, twinKeys, got, want := 2+random.IntN(stride-1), slices.Clone(keys), make([]byte, 9*runSlack), make([]byte, 9*runSlack)
		var seen, twinSeen byteRange
		short := copyKeys(got, keys, data, bounds, stride, fields, &seen)
		if short != copyKeysPortable(want, twinKeys, data, bounds, stride, fields, &twinSeen) ||
			short && (!slices.Equal(got, want) || !slices.Equal(keys, twinKeys) || seen != twinSeen) {
			t.Fatalf("%d of %d fields of %q: got %q in %v, want %q in %v", fields, stride, data, got, seen, want, twinSeen)
		}
	}
}

func TestAddWhileRoomMatchesItsPortableTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		groups := make([]uint32, random.IntN(80))
		values := make([]decimal.Small, len(groups))
		for i := range groups {
			groups[i], values[i] = random.Uint32N(2)+bit(random.IntN(100) == 0), decimal.Small(random.IntN(100))
		}
		room := 1 + random.Uint32N(500)
		tails, got, want := []tail{{0, 0, room}, {room, room, 2 * room}}, make([]byte, 2*room), make([]byte, 2*room)
		twinTails := slices.Clone(tails)
		if addWhileRoom(got, tails, groups, values, 8) != addWhileRoomPortable(want, twinTails, groups, values, 8) ||
			!slices.Equal(got, want) || !slices.Equal(tails, twinTails) {
			t.Fatalf("%v for %v: got %v, want %v", values, groups, got, want)
		}
	}
}
