package partition

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// Keys of two letters, one of them NUL, often share their first 8 bytes or differ only in padding.
func TestRangeCountsTheCutsAtOrBelow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	randomKey := func() string {
		key := make([]byte, random.IntN(12))
		for i := range key {
			key[i] = "\x00\x00\x00\xff"[random.IntN(4)]
		}
		return string(key)
	}
	var cuts []string
	for range 100 {
		rule, err := Range(cuts...)
		if err != nil {
			t.Fatal(err)
		}
		for range 200 {
			key := randomKey()
			want := len(slices.DeleteFunc(slices.Clone(cuts), func(cut string) bool { return cut > key }))
			if got, _ := rule.Bucket([]byte(key), nil, len(cuts)+1); got != want {
				t.Fatalf("%q among %q: bucket %d, want %d", key, cuts, got, want)
			}
		}
		cuts = append(cuts, randomKey())
		slices.Sort(cuts)
		cuts = slices.Compact(cuts)
	}
}
