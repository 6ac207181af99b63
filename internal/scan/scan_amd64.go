package scan

import (
	"encoding/binary"
	"math/bits"
	"sync"

	"golang.org/x/sys/cpu"
)

var hasAVX512 = hasAVX512BW && cpu.X86.HasAVX512VBMI2

// hasAVX512BW also holds for Skylake and Cascade Lake, which can compare 64 bytes but cannot pack them.
var hasAVX512BW = HasAVX2 && cpu.X86.HasAVX512BW

func fillMasks(masks []uint64, data []byte, a, b byte) {
	if HasAVX2 {
		fillMasksAVX2(masks, data, a, b)
		return
	}
	fillMasksPortable(masks, data, a, b)
}

func fillOffsets(room []uint32, data []byte, base uint32, a, b byte) int {
	if hasAVX512 {
		return fillOffsetsAVX512(room, data, base, a, b)
	}
	if hasAVX512BW {
		return fillOffsetsAVX512BW(room, data, base, a, b)
	}
	if HasAVX2 {
		return fillOffsetsAVX2(room, data, sparseFor(len(data)), base, a, b)
	}
	return fillOffsetsPortable(room, data, base, a, b)
}

// sparsePlaces is bitPlaces for 16 bits of which no two neighbours are set, as in rows that have no empty field. It
// halves the work for those. It lies in the heap, whose pages are the cheapest to touch first.
var sparsePlaces = sync.OnceValue(func() *[1 << 16]uint64 {
	places := new([1 << 16]uint64)
	for mask := 0; mask < len(places); {
		if pairs := mask & (mask >> 1); pairs != 0 {
			mask += pairs & -pairs // the next that lacks this pair
			continue
		}
		later := binary.LittleEndian.Uint64(bitPlaces[mask>>8][:]) + 0x08080808
		places[mask] = binary.LittleEndian.Uint64(bitPlaces[byte(mask)][:]) | later<<(8*bits.OnesCount8(byte(mask)))
		mask++
	}
	return places
})

// sparseFor returns that table if it pays for so many bytes, and else nil.
func sparseFor(size int) *[1 << 16]uint64 {
	if size < 8<<10 {
		return nil
	}
	return sparsePlaces()
}

func fillPlaces(room []uint32, masks []uint64, base uint32) int {
	if HasAVX2 {
		return fillPlacesAVX2(room, masks, sparseFor(len(masks)*chunk), base)
	}
	return fillPlacesPortable(room, masks, base)
}

//go:noescape
func fillPlacesAVX2(room []uint32, masks []uint64, sparse *[1 << 16]uint64, base uint32) int

//go:noescape
func fillMasksAVX2(masks []uint64, data []byte, a, b byte)

//go:noescape
func fillOffsetsAVX2(room []uint32, data []byte, sparse *[1 << 16]uint64, base uint32, a, b byte) int

//go:noescape
func fillOffsetsAVX512(room []uint32, data []byte, base uint32, a, b byte) int

//go:noescape
func fillOffsetsAVX512BW(room []uint32, data []byte, base uint32, a, b byte) int
