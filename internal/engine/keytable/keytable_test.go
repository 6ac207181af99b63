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
	recalled := 0
	for rest, n := keys, 0; len(rest) > 0; n++ {
		some := rest[:min(n%40, len(rest))]
		rest = rest[len(some):]
		got, want := make([]probe, len(some)), make([]probe, len(some))
		short := hashShortKeys(got, batch.data, some, &seed, table.index)
		if short != hashShortKeysPortable(want, batch.data, some, &seed) || short && !slices.Equal(got, want) {
			t.Fatalf("keys %v: the probes differ", some)
		}
		found, wanted := make([]uint32, len(some)), make([]uint32, len(some))
		add := short && n%3 > 0
		if lookUp(found, want, &own, add) != lookUpPortable(wanted, want, &twin, add) || !slices.Equal(found, wanted) {
			t.Fatalf("keys %v: found %v, want %v", some, found, wanted)
		}
		again := make([]uint32, len(some))
		all := recall(found, batch.data, some, &own)
		if all != recallPortable(again, batch.data, some, &twin) || all && (!slices.Equal(found, wanted) || !slices.Equal(again, wanted)) {
			t.Fatalf("keys %v: recalled %v and %v, want %v", some, found, again, wanted)
		}
		recalled += int(bit(all))
	}
	if own.count != twin.count || !slices.Equal(own.index, twin.index) || !slices.Equal(own.entries, twin.entries) {
		t.Error("the tables differ")
	}
	if own.count == table.count || recalled == 0 {
		t.Errorf("%d keys were added, and %d batches recalled", own.count-table.count, recalled)
	}
}

func BenchmarkRecall(b *testing.B) {
	data, keys := randomKeys(100_000, 1000, 18)
	table := New([]int64{0}, 1<<30)
	defer table.Close()
	var batch Batch
	for b.Loop() {
		for some := range slices.Chunk(keys, BatchSize) {
			if table.Recall(&batch, data, some) != nil {
				continue
			}
			table.Hash(&batch, data, some)
			if _, err := table.Insert(&batch); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(keys)), "ns/key")
}

func BenchmarkInsert(b *testing.B) {
	for _, different := range []int{1000, 1_000_000} {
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

func TestScatterMatchesItsPortableTwin(t *testing.T) {
	for _, format := range []string{"%d", "%016d", "%023d"} {
		var keys batch.Builder
		for i := range 8000 {
			keys.Add(fmt.Appendf(keys.Data, format, i))
		}
		data, got, want := keys.Done().Data, make([]uint32, len(keys.Spans)), make([]uint32, len(keys.Spans))
		Scatter(got, data, keys.Spans, 9)
		if scatterShortPortable(want, data[:cap(data)], keys.Spans, &factors, 64-9); !slices.Equal(got, want) {
			t.Errorf("%s: the twins differ", format)
		}
	}
}
