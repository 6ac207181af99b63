package agg

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/io/spill"
)

// With so little memory the log spills, and the table empties into the sorter many times.
func TestHistoryFindsAnyKeyThatComesBack(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		h := NewHistory(0, spill.Options{Dir: t.TempDir()})
		h.memory, h.log.arena.Limit = 200<<10, 1<<10
		prefix := strings.Repeat("k", []int{0, 30, wholeKey}[seed%3])
		name := func(i int) []byte { return fmt.Appendf(nil, "%s%06d", prefix, i) }
		n := 1 + random.IntN(20000)
		sorted, order := random.IntN(n), random.Perm(n)
		var keys [][]byte
		for i := range sorted {
			keys = append(keys, name(i))
		}
		for _, i := range order {
			if i >= sorted {
				keys = append(keys, name(i))
			}
		}
		repeats := seed%4 > 0
		if repeats {
			keys = append(keys, name(random.IntN(n)))
		}
		found := false
		for i, key := range keys {
			at, err := h.Add(Keys(nil).Append(key), i < sorted)
			if found = at == 0; err != nil || found && i < n {
				t.Fatalf("seed %d: key %d is known (%v)", seed, i, err)
			}
		}
		if !found {
			var key []byte
			var err error
			if key, found, err = h.Finish(); err != nil || found && !bytes.HasPrefix(keys[len(keys)-1], key) {
				t.Fatalf("seed %d: found %q (%v)", seed, key, err)
			}
		}
		if h.Close(); found != repeats {
			t.Errorf("seed %d: found is %v", seed, found)
		}
	}
}

func TestATrendIsTheOrdersThatKeysKeep(t *testing.T) {
	byLength := func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }
	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 0))
		var keys []string
		var column batch.Builder
		for range 1 + random.IntN(4) {
			key := bytes.Repeat([]byte{0}, []int{0, 6, 7, 8}[seed%4])
			for range random.IntN(4) {
				key = append(key, byte(random.IntN(3)))
			}
			keys = append(keys, string(key))
			column.Add(append(column.Data, key...))
		}
		back := slices.Clone(keys)
		slices.Reverse(back)
		want := bytesUp*trend(bit(slices.IsSorted(keys))) | bytesDown*trend(bit(slices.IsSorted(back))) |
			lengthUp*trend(bit(slices.IsSortedFunc(keys, byLength))) | lengthDown*trend(bit(slices.IsSortedFunc(back, byLength)))
		if got := trendOf(column.Done().Data, column.Spans); got != want {
			t.Fatalf("%q: got %04b, want %04b", keys, got, want)
		}
	}
}

func TestRunsAreTracedAsKeyByKey(t *testing.T) {
	for seed := range uint64(5000) {
		random := rand.New(rand.NewPCG(seed, 0))
		var column batch.Builder
		var before []byte
		got, want, wantTrend := Keys{1, 'x'}, Keys{1, 'x'}, anyTrend
		for i := range 1 + random.IntN(5) {
			key := bytes.Repeat([]byte{0}, []int{0, 7, 22, 29, 30, 63}[seed%6])
			for range random.IntN(4) {
				key = append(key, []byte{0, 1, 200}[random.IntN(3)])
			}
			if i > 0 && bytes.Equal(key, before) {
				continue
			}
			if i > 0 {
				wantTrend &= trendBetween(before, key)
			}
			want, before = want.Append(key), key
			column.Add(append(column.Data, key...))
		}
		got, gotTrend := traceRuns(got, slices.Grow(column.Done().Data, runSlack), column.Spans)
		if !bytes.Equal(got, want) || gotTrend != wantTrend {
			t.Fatalf("seed %d: got %q and %04b, want %q and %04b", seed, got, gotTrend, want, wantTrend)
		}
	}
}
