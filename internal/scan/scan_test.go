package scan

import (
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
		for i := range data {
			if data[i] = alphabet[rng.IntN(len(alphabet))]; data[i] == a || data[i] == b {
				offsets = append(offsets, uint32(i))
				masks[i/chunk] |= 1 << (i % chunk)
			}
		}
		if !slices.Equal(Offsets(nil, data, a, b), offsets) || !slices.Equal(Masks(nil, data, a, b), masks) {
			t.Fatalf("wrong result for %q and %q in %q", a, b, data)
		}

		whole := len(data) / chunk
		portableMasks, room := make([]uint64, whole), make([]uint32, len(data))
		fillMasksPortable(portableMasks, data, a, b)
		found := fillOffsetsPortable(room, data[:whole*chunk], 0, a, b)
		want, _ := slices.BinarySearch(offsets, uint32(whole*chunk))
		if !slices.Equal(portableMasks, masks[:whole]) || !slices.Equal(room[:found], offsets[:want]) {
			t.Fatalf("wrong portable result for %q and %q in %q", a, b, data)
		}
	}
}
