package scan

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// textFrom returns up to limit bytes, mostly from the alphabet.
func textFrom(rng *rand.Rand, alphabet string, limit int) []byte {
	data := make([]byte, rng.IntN(limit))
	rarely := 2 + rng.IntN(200)
	for i := range data {
		if data[i] = alphabet[rng.IntN(len(alphabet))]; rng.IntN(rarely) == 0 {
			data[i] = byte(rng.Uint32())
		}
	}
	return data
}

func TestMarkFindsTheMembersWithAndWithoutVectors(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		members := make([]byte, rng.IntN(40))
		for i := range members {
			members[i] = byte(rng.Uint32())
		}
		set, data := NewSet(string(members)), textFrom(rng, "x", 700)
		marks, portable := set.Mark(nil, data), make(Bitmap, len(data)/64)
		set.markPortable(portable, data)
		if !slices.Equal(marks[:len(portable)], portable) {
			t.Fatalf("set %q in %q: got %x, but portably %x", members, data, marks, portable)
		}
		for pos, want := len(data), len(data); pos >= 0; pos-- {
			if pos < len(data) && bytes.IndexByte(members, data[pos]) >= 0 {
				want = pos
			}
			if got := marks.Next(pos); got != want {
				t.Fatalf("set %q in %q: Next(%d) = %d, want %d", members, data, pos, got, want)
			}
		}
	}
}

func TestRunsAreTheFieldsBetweenMarks(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	var runs Runs
	for range 500 {
		data := textFrom(rng, strings.Repeat("a", 1<<rng.IntN(9))+" ", 5000)
		var got [][]byte
		runs.Reset(NewSet(" ").Mark(nil, data))
		for batch := runs.Next(); len(batch) > 0; batch = runs.Next() {
			for _, run := range batch {
				got = append(got, data[run.Start:run.End])
			}
		}
		want := slices.DeleteFunc(bytes.Split(data, []byte(" ")), func(run []byte) bool { return len(run) == 0 })
		if !slices.EqualFunc(got, want, bytes.Equal) {
			t.Fatalf("%q: got %q", data, got)
		}
	}
}

func TestCountLettersWithAndWithoutVectors(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for _, alphabet := range []string{"e", "Zz", "@[`{\xc1\xe1", "The quick brown fox jumps over a lazy dog"} {
		for range 20 {
			data := textFrom(rng, alphabet, 30000)
			var got, portable, want [26]uint64
			CountLetters(&got, data)
			countLettersPortable(&portable, data)
			for i := range byte(26) {
				want[i] = uint64(bytes.Count(data, []byte{'a' + i}) + bytes.Count(data, []byte{'A' + i}))
			}
			if got != want || portable != want {
				t.Fatalf("alphabet %q: got %v, portably %v, want %v", alphabet, got, portable, want)
			}
		}
	}
}

func BenchmarkCountLetters(b *testing.B) {
	text := bytes.Repeat([]byte("The quick brown fox jumps over a lazy dog\n"), 5000)
	b.SetBytes(int64(len(text)))
	var counts [26]uint64
	for b.Loop() {
		CountLetters(&counts, text)
	}
}

func TestMarkEachAgreesWithALoopOverBytes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 3))
	set := NewSet("a\xe9")
	for range 300 {
		data, spans := slices.Clip(textFrom(rng, "ab\xe9", 400)), make([]Span, rng.IntN(20))
		for i := range spans {
			start := rng.IntN(len(data) + 1)
			spans[i] = Span{start, min(start+rng.IntN(100), len(data))}
		}
		marks := make([]uint64, len(spans))
		set.MarkEach(marks, data, spans)
		for i, span := range spans {
			var want uint64
			for at, b := range data[span.Start:span.End] {
				if b == 'a' || b == 0xe9 || at >= 63 {
					want |= 1 << min(at, 63)
				}
			}
			if marks[i] != want {
				t.Fatalf("%q has %x, want %x", data[span.Start:span.End], marks[i], want)
			}
		}
	}
}
