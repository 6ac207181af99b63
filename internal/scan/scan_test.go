package scan

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestKernelsAgreeWithALoopOverBytes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		data := make([]byte, rng.IntN(1<<rng.IntN(17)+1))
		alphabet := []byte{0, '\n', '\t', 0x80, 0x8a, 0xff, 1, 'a'}[:1+rng.IntN(8)]
		a, b := alphabet[rng.IntN(len(alphabet))], alphabet[rng.IntN(len(alphabet))]
		var offsets []uint32
		masks := make([]uint64, (len(data)+chunk-1)/chunk)
		sparse := rng.IntN(2) * rng.IntN(2*len(data)+1) // up to there no two neighbours match
		for i := range data {
			if data[i] = alphabet[rng.IntN(len(alphabet))]; i < sparse && len(offsets) > 0 && int(offsets[len(offsets)-1]) == i-1 {
				data[i] = 'z'
			}
			if data[i] == a || data[i] == b {
				offsets = append(offsets, uint32(i))
				masks[i/chunk] |= 1 << (i % chunk)
			}
		}
		if !slices.Equal(Offsets(nil, data, a, b), offsets) || !slices.Equal(Masks(nil, data, a, b), masks) {
			t.Fatalf("wrong result for %q and %q in %q", a, b, data)
		}

		if places := make([]uint32, len(data)); !slices.Equal(places[:fillPlacesPortable(places, masks, 0)], offsets) {
			t.Fatalf("wrong portable places for %q and %q in %q", a, b, data)
		}
		whole := len(data) / chunk
		portableMasks, room := make([]uint64, whole), make([]uint32, len(data))
		fillMasksPortable(portableMasks, data, a, b)
		found := fillOffsetsPortable(room, data[:whole*chunk], 0, a, b)
		want, _ := slices.BinarySearch(offsets, uint32(whole*chunk))
		if !slices.Equal(portableMasks, masks[:whole]) || !slices.Equal(room[:found], offsets[:want]) {
			t.Fatalf("wrong portable result for %q and %q in %q", a, b, data)
		}

		if len(data) > 0 {
			data[rng.IntN(len(data))] = '!' // one that is rare
		}
		for _, other := range []byte{b, '!', '?'} {
			if as, has := Count(data, a, other); as != bytes.Count(data, []byte{a}) || has != slices.Contains(data, other) {
				t.Fatalf("Count gives %d and %v for %q and %q in %q", as, has, a, other, data)
			}
			if _, has := CountEither(data, a, '?', other); has != slices.Contains(data, other) {
				t.Fatalf("CountEither gives %v for %q in %q", has, other, data)
			}
		}
	}
}

// table is a block of short rows, whose lengths a branch predictor cannot learn.
func table() []byte {
	rng := rand.New(rand.NewPCG(1, 1))
	var data []byte
	for len(data) < 256<<10 {
		data = append(append(data, bytes.Repeat([]byte{'a'}, 2+rng.IntN(12))...), "\t\n"[rng.IntN(2)])
	}
	return data
}

func BenchmarkOffsets(b *testing.B) {
	data, offsets := table(), []uint32(nil)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		offsets = Offsets(offsets, data, '\t', '\n')
	}
}

func BenchmarkCount(b *testing.B) {
	data := table()
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		Count(data, '\n', '\r')
	}
}

func BenchmarkMasks(b *testing.B) {
	data, masks := table(), []uint64(nil)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		masks = Masks(masks, data, '\t', '\n')
	}
}

func BenchmarkMark(b *testing.B) {
	data, set, marks := table(), NewSet(" \t\n"), Bitmap(nil)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		marks = set.Mark(marks, data)
	}
}
