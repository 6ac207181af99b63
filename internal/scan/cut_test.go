package scan

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestCutIsOffsetsAndCount(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 2000 {
		data := make([]byte, random.IntN([]int{70, 700, 10_000}[random.IntN(3)]))
		for i := range data {
			data[i] = "ab x\xc3\xa9,\t\n"[random.IntN(9)]
		}
		for i := 0; len(data) > 0 && i < random.IntN(3); i++ {
			data[random.IntN(len(data))] = "\"\x00\x1f\x10"[random.IntN(4)]
		}
		sep := "\t\t,x"[random.IntN(4)]
		got, summary := Cut(nil, data, sep, '\n')
		want, wanted := cutInTwoPasses(nil, data, sep, '\n')
		wanted.Printable = summary.Printable && !slices.ContainsFunc(data, func(b byte) bool { return b < ' ' && b != sep && b != '\n' })
		if !slices.Equal(got, want) || summary != wanted {
			t.Fatalf("%q by %q: got %v and %+v, want %v and %+v", data, sep, got, summary, want, wanted)
		}
	}
}

func BenchmarkCut(b *testing.B) {
	data := bytes.Repeat([]byte("north,2026-01-01,1234,19.99,red\n"), 512)
	buf := make([]uint32, 2*len(data))
	for name, cut := range map[string]func([]uint32, []byte, byte, byte) ([]uint32, Summary){"one pass": Cut, "two": cutInTwoPasses} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				cut(buf, data, ',', '\n')
			}
		})
	}
}
