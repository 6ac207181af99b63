package keytable

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/scan"
)

// randomKeys returns n keys out of so many different ones, of up to about longest bytes.
func randomKeys(n, different, longest int) (data []byte, keys []scan.Span) {
	random := rand.New(rand.NewPCG(uint64(n), uint64(different)))
	for range n {
		start, id := len(data), random.IntN(different)
		if id > 0 {
			data = fmt.Appendf(data, "%0*d", 1+id%longest, id)
		}
		keys = append(keys, scan.Span{Start: start, End: len(data)})
	}
	return slices.Grow(data, Slack), keys
}

func TestKeysAreNumberedAsAMapWould(t *testing.T) {
	data, keys := randomKeys(120_000, 70_000, 40)
	table := New([]int64{7}, 64<<20)
	defer table.Close()
	var batch Batch
	var room [Slack]byte
	for _, empty := range []func(){table.Clear, table.Close, table.Clear} {
		model := map[string]uint32{}
		for some := range slices.Chunk(keys, BatchSize) {
			table.Hash(&batch, data, some)
			for i, got := range table.Find(&batch) {
				if want, known := model[string(batch.key(i))]; known && got != want || !known && got != Absent {
					t.Fatalf("found %q as %d; known is %v, as %d", batch.key(i), got, known, want)
				}
			}
			foreseen := table.SizeWith(&batch)
			numbers, err := table.Insert(&batch)
			if err != nil || table.Size() != foreseen {
				t.Fatalf("size %d, foreseen %d: %v", table.Size(), foreseen, err)
			}
			for i, got := range numbers {
				key := string(batch.key(i))
				if _, known := model[key]; !known {
					model[key] = uint32(len(model))
				}
				if got != model[key] || string(table.Key(int(got), &room)) != key || table.Cells(int(got))[0] != 7 {
					t.Fatalf("inserted %q as %d, want %d", key, got, model[key])
				}
			}
		}
		empty()
	}
}

func TestProbeLoopsMatchTheirPortableTwins(t *testing.T) {
	data, keys := randomKeys(30_000, 30_000, 24)
	table := New([]int64{0, 0}, 1<<30)
	defer table.Close()
	var batch Batch
	table.Hash(&batch, data, keys[:15_000])
	if _, err := table.Insert(&batch); err != nil {
		t.Fatal(err)
	}
	table.Hash(&batch, data, keys[:15_000])
	if err := table.grow(table.extentWith(&batch)); err != nil {
		t.Fatal(err)
	}
	own := table.view()
	twin := view{slices.Clone(own.index), slices.Clone(own.entries), own.blank, own.count}
	var got, want Batch
	guessed := 0
	for rest, n := keys, 0; len(rest) > 0; n++ {
		some := rest[:min(n%40, len(rest))]
		rest = rest[len(some):]
		got.resize(len(some))
		want.resize(len(some))
		short := hashShortKeys(got.probes, got.hashes, batch.data, some)
		if short != hashShortKeysPortable(want.probes, want.hashes, batch.data, some) {
			t.Fatalf("keys %v: short is %v", some, short)
		}
		if !short {
			continue
		}
		if !slices.Equal(got.probes, want.probes) || !slices.Equal(got.hashes, want.hashes) {
			t.Fatalf("keys %v: the probes differ", some)
		}
		guess(&got, &own)
		guessPortable(&want, &twin)
		if guessed += len(some) - len(slices.Collect(got.eachMissed)); !slices.Equal(got.numbers, want.numbers) || !slices.Equal(got.missed, want.missed) {
			t.Fatalf("keys %v: guessed %v but for %v, want %v but for %v", some, got.numbers, got.missed, want.numbers, want.missed)
		}
		settle(&got, &own, n%3 > 0)
		if settlePortable(&want, &twin, n%3 > 0); !slices.Equal(got.numbers, want.numbers) {
			t.Fatalf("keys %v: found %v, want %v", some, got.numbers, want.numbers)
		}
	}
	if own.count != twin.count || !slices.Equal(own.index, twin.index) || !slices.Equal(own.entries, twin.entries) {
		t.Error("the tables differ")
	}
	if own.count == table.count || guessed == 0 {
		t.Errorf("%d keys were added, and %d guessed", own.count-table.count, guessed)
	}
}

// Keys that count up in one place are the worst for a hash that is nearly linear.
func TestCountingKeysSpreadOverSlotsAndShards(t *testing.T) {
	const n, bits = 1 << 16, 8
	for _, format := range []string{"%d", "%016d", "%023d", "%-12d.html", "id%010d"} {
		var keys batch.Builder
		for i := range n {
			keys.Add(fmt.Appendf(keys.Data, format, i))
		}
		var b Batch
		New[int64](nil, 0).Hash(&b, keys.Done().Data, keys.Spans)
		shards, slots := make([]uint32, n), map[uint64]bool{}
		b.Scatter(shards, bits)
		var sizes [1 << bits]int
		for i, shard := range shards {
			sizes[shard]++
			slots[b.Hash(i)%n] = true
		}
		// Chance fills 63% of the slots, and gives a shard 256 keys, give or take 16.
		if largest := slices.Max(sizes[:]); len(slots) < n*55/100 || largest > 512 {
			t.Errorf("%s: %d slots are used, and a shard has %d keys", format, len(slots), largest)
		}
	}
}

func BenchmarkInsert(b *testing.B) {
	for _, different := range []int{1000, 100_000, 1_000_000} {
		b.Run(fmt.Sprint(different, " keys"), func(b *testing.B) {
			data, keys := randomKeys(2_000_000, different, 18)
			table := New([]int64{0}, 1<<30)
			defer table.Close()
			var batch Batch
			for b.Loop() {
				for some := range slices.Chunk(keys, BatchSize) {
					table.Hash(&batch, data, some)
					if _, err := table.Insert(&batch); err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(keys)), "ns/key")
		})
	}
}
