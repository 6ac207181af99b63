package scan

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestInterleaveAgreesWithAppend(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	rng := rand.New(source)
	text := func(size, spare int) []byte {
		data := make([]byte, size+spare)
		_, _ = source.Read(data)
		return data[:size]
	}
	for turn := range 4000 {
		rows, parts, arePairs := rng.IntN(20), make([]Part, rng.IntN(5)), turn%2 == 1
		if arePairs {
			parts = make([]Part, 2)
		}
		for i := range parts {
			p := Part{Data: text(rng.IntN(200), rng.IntN(2*Short)), After: text(rng.IntN(1<<rng.IntN(8)), Short)}
			for range rows {
				start := rng.IntN(len(p.Data) + 1)
				p.Spans = append(p.Spans, Span{Start: start, End: min(start+rng.IntN(1<<rng.IntN(8)), len(p.Data))})
			}
			if arePairs {
				p.After = text(1, Short)
			}
			parts[i] = p
		}
		room := text(rng.IntN(1<<rng.IntN(13))+Short, 0)
		dst, beyond := slices.Clip(room[:len(room)-Short]), slices.Clone(room[len(room)-Short:])
		dst = dst[:min(len(dst), rng.IntN(3))]
		want, portable, wantEnds, ends := slices.Clone(dst), slices.Clone(dst), make([]int, rows), make([]int, rows)
		for r := range rows {
			for _, p := range parts {
				want = slices.Concat(want, p.Data[p.Spans[r].Start:p.Spans[r].End], p.After)
			}
			portable, wantEnds[r] = appendRow(portable, parts, r), len(want)
		}
		if arePairs {
			ends, wantEnds = nil, nil
		}
		if got := Interleave(dst, parts, rows, ends); !bytes.Equal(got, want) || !bytes.Equal(portable, want) || !slices.Equal(ends, wantEnds) {
			t.Fatalf("of %v: got %q with the ends %v, want %q with %v", parts, got, ends, want, wantEnds)
		}
		if !bytes.HasSuffix(room, beyond) {
			t.Fatal("bytes past the capacity were changed")
		}
	}
}
