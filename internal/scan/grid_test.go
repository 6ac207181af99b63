package scan

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func gridOf(data []byte) []uint32 {
	return append([]uint32{math.MaxUint32}, Offsets(nil, data, '\t', '\n')...)
}

func TestGatherMatchesItsTwin(t *testing.T) {
	bounds := []uint32{math.MaxUint32}
	for i := range uint32(50) {
		bounds = append(bounds, i*i)
	}
	for n := range 12 {
		for stride := 1; stride <= 4; stride++ {
			for fields := 1; fields <= stride; fields++ {
				got, want, past := make([]Span, n), make([]Span, n), uint32(n/2%2)
				Gather(got, bounds[:n*stride+1], stride, fields, past)
				gatherPortable(want, bounds, stride, fields, past)
				if !slices.Equal(got, want) {
					t.Errorf("%d of %d fields: got %v, want %v", fields, stride, got, want)
				}
			}
		}
	}
}

func TestDoubtsMatchTheirTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	odd := []string{"#\tb\n", "\xef\tb\n", "length\t8\n", "a\tb\tc\nd\n", "a\nb\tc\td\n"}
	stops := map[int]bool{}
	for range 2000 {
		d := Doubts{End: '\n', Length: uint32(8 * random.IntN(2))}
		d.First['#'], d.First[0xef] = true, true
		var data []byte
		for range random.IntN(24) {
			line := "abc\t12\n"[random.IntN(4):]
			if random.IntN(12) == 0 {
				line = odd[random.IntN(len(odd))]
			}
			data = append(data, line...)
		}
		bounds := gridOf(data)
		got, want := d.Next(data, bounds, 0, 2), d.nextPortable(data, bounds, 0, 2)
		if got != want {
			t.Fatalf("%q, doubting a length of %d: stopped at bound %d, want %d", data, d.Length, got, want)
		}
		stops[want] = true
	}
	if len(stops) < 20 {
		t.Errorf("only %d places were tried", len(stops))
	}
}

func BenchmarkGrid(b *testing.B) {
	data := bytes.Repeat([]byte("someword\t12345\n"), 1000)
	bounds, spans, d := gridOf(data), make([]Span, 1000), Doubts{End: '\n'}
	for name, loop := range map[string]func(){
		"doubts": func() { d.Next(data, bounds, 0, 2) },
		"field":  func() { Gather(spans, bounds, 2, 1, 0) },
		"line":   func() { Gather(spans, bounds, 2, 2, 1) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				loop()
			}
		})
	}
}
