package exchange

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/millrace/millrace/internal/engine/extsort"
	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/job/streaming/keyfield"
)

type record struct{ key, value string }

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func sortAll(t *testing.T, store *Store, partition int, order Order, options extsort.Options) (records []record, sorted *Sorted) {
	t.Helper()
	sorted, err := store.Sort(t.Context(), partition, order, options, nil)
	check(t, err)
	defer sorted.Close()
	check(t, sorted.Each(func(key, value []byte) error {
		records = append(records, record{string(key), string(value)})
		return nil
	}))
	return records, sorted
}

// randomSplit returns records with numbers for keys, and values that tell them apart. A few are long. In some
// splits most values, or all, are the same.
func randomSplit(rng *rand.Rand, rank, keys int) []record {
	records := make([]record, rng.IntN(3)*rng.IntN(2*leastBypass))
	usual, oneIn := []string{"", "1", "a longer one"}[rng.IntN(3)], []int{1, 3, 1000, 1e9}[rng.IntN(4)]
	for i := range records {
		if records[i] = (record{strconv.Itoa(rng.IntN(keys)), usual}); rng.IntN(oneIn) == 0 {
			records[i].value = fmt.Sprint(rank, ".", i)
		}
		if rng.IntN(leastBypass) == 0 {
			records[i].value += strings.Repeat("x", rng.IntN(3*cursorSize))
		}
	}
	return records
}

// Lanes, failed attempts, grouping, spills and workers must all leave what a stable sort of the input gives.
func TestAgainstStableSort(t *testing.T) {
	descending, err := keyfield.Parse("-nr", "\t")
	check(t, err)
	for seed := range uint64(16) {
		rng := rand.New(rand.NewPCG(seed, 0))
		lanes, partitions, keys := 1+rng.IntN(3), 1+rng.IntN(4), []int{1, 30, 1e6}[seed%3]
		memory := []int64{8 << 10, 8 << 20}[rng.IntN(2)]
		spills := spill.Options{Dir: t.TempDir()}
		order := Order{Comparator: []*keyfield.Spec{nil, descending}[rng.IntN(2)], Ties: Ties(rng.IntN(2))}
		partitionOf := func(key, _ []byte) (int, error) { return int(key[len(key)-1]) % partitions, nil }

		store, want := NewStore(lanes, partitions, memory, spills), make([][]record, partitions)
		for rank := range 6 {
			lane := rng.IntN(lanes)
			for succeeded := false; !succeeded; {
				succeeded = rng.IntN(3) > 0
				w := store.Writer(lane, rank)
				router := NewRouter(w, partitionOf, seed%4 > 0, memory)
				for _, r := range randomSplit(rng, rank, keys) {
					check(t, router.Put([]byte(r.key), []byte(r.value)))
					if p, _ := partitionOf([]byte(r.key), nil); succeeded {
						want[p] = append(want[p], r)
					}
				}
				if succeeded {
					check(t, router.Flush())
					w.Commit()
				}
				router.Close()
			}
		}
		for p, records := range want {
			got, sorted := sortAll(t, store, p, order, extsort.Options{Memory: 16 * memory, Workers: 1 + rng.IntN(3), Spill: spills})
			if !slices.Equal(got, stableSort(records, order)) || sorted.Empty != (len(records) == 0) {
				t.Errorf("seed %d, partition %d: %d records, empty %v; want %d", seed, p, len(got), sorted.Empty, len(records))
			}
		}
		store.Close()
	}
}

func stableSort(records []record, order Order) []record {
	if order.Ties == Reversed {
		slices.Reverse(records)
	}
	slices.SortStableFunc(records, func(a, b record) int {
		if order.Comparator != nil {
			return -cmp.Or(cmp.Compare(len(a.key), len(b.key)), cmp.Compare(a.key, b.key))
		}
		return cmp.Compare(a.key, b.key)
	})
	return records
}

// BenchmarkRouter sends a word count's records through a Store and its sort.
func BenchmarkRouter(b *testing.B) {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 0)), 1.2, 1, 500_000)
	words := make([][]byte, 1<<20)
	for i := range words {
		words[i] = fmt.Append(nil, "w", zipf.Uint64())
	}
	for _, mayGroup := range []bool{false, true} {
		b.Run(fmt.Sprint("grouped=", mayGroup), func(b *testing.B) {
			for one := []byte("1"); b.Loop(); {
				store := NewStore(1, 1, 1<<28, spill.Options{})
				w := store.Writer(0, 0)
				router := NewRouter(w, func(_, _ []byte) (int, error) { return 0, nil }, mayGroup, 1<<28)
				for _, word := range words {
					if err := router.Put(word, one); err != nil {
						b.Fatal(err)
					}
				}
				check(b, router.Flush())
				router.Close()
				w.Commit()
				sorted, err := store.Sort(b.Context(), 0, Order{}, extsort.Options{Memory: 1 << 28}, nil)
				check(b, err)
				check(b, sorted.Each(func(_, _ []byte) error { return nil }))
				sorted.Close()
				store.Close()
			}
		})
	}
}

func TestCombinedOutputIsOnlyMerged(t *testing.T) {
	for splits, want := range map[string]string{"ac bd": "abcd", "az bc": "abcz", "zac bd": "bdzac"} {
		store := NewStore(1, 1, 1<<20, spill.Options{})
		for rank, keys := range strings.Fields(splits) {
			w := store.Writer(0, rank)
			for _, key := range []byte(keys) {
				check(t, w.Put(0, []byte{key}, nil))
			}
			w.Commit()
		}
		records, sorted := sortAll(t, store, 0, Order{Combined: true}, extsort.Options{Memory: 1 << 20})
		var got []byte
		for _, r := range records {
			got = append(got, r.key...)
		}
		if string(got) != want || sorted.Disordered == slices.IsSorted([]byte(want)) {
			t.Errorf("%s: got %s, disordered %v; want %s", splits, got, sorted.Disordered, want)
		}
	}
}
