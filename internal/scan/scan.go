// Package scan finds bytes in a whole block at once. One pass with vector instructions is several times
// cheaper than a call of bytes.IndexByte for each short field.
//
// Each kernel works on whole chunks of 64 bytes and has a portable twin, which the tests hold it equal to.
package scan

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// chunk is how many bytes one mask describes.
const chunk = 64

// Masks returns a bit for each byte of data, set where the byte is a or b: bit i%64 of word i/64.
// It reuses the memory of buf.
func Masks(buf []uint64, data []byte, a, b byte) []uint64 {
	whole := len(data) / chunk
	masks := slices.Grow(buf[:0], whole+1)[:whole]
	fillMasks(masks, data, a, b)
	if tail := data[whole*chunk:]; len(tail) > 0 {
		masks = append(masks, tailMask(tail, a, b))
	}
	return masks
}

// offsetsStride bounds the room that Offsets reserves for the worst case, in which every byte matches.
const offsetsStride = 16 << 10

// Offsets returns the positions of a and b in data, ascending. It reuses the memory of buf.
// Data must be shorter than 4 GiB.
func Offsets(buf []uint32, data []byte, a, b byte) []uint32 {
	offsets := buf[:0]
	whole := len(data) &^ (chunk - 1)
	for start := 0; start < whole; start += offsetsStride {
		piece := data[start:min(start+offsetsStride, whole)]
		offsets = slices.Grow(offsets, len(piece))
		found := len(offsets)
		offsets = offsets[:found+fillOffsets(offsets[found:cap(offsets)], piece, uint32(start), a, b)]
	}
	return appendBits(offsets, tailMask(data[whole:], a, b), uint32(whole))
}

// fillPlacesPortable stores the positions of the bits that are set in some masks, plus base, and counts them.
func fillPlacesPortable(room []uint32, masks []uint64, base uint32) int {
	places := room[:0]
	for i, mask := range masks {
		places = appendBits(places, mask, base+uint32(i*chunk))
	}
	return len(places)
}

func tailMask(tail []byte, a, b byte) uint64 {
	var padded [chunk]byte
	copy(padded[:], tail)
	return chunkMask(&padded, a, b) & (1<<len(tail) - 1)
}

func appendBits(offsets []uint32, mask uint64, base uint32) []uint32 {
	for ; mask != 0; mask &= mask - 1 {
		offsets = append(offsets, base+uint32(bits.TrailingZeros64(mask)))
	}
	return offsets
}

func fillMasksPortable(masks []uint64, data []byte, a, b byte) {
	for i := range masks {
		masks[i] = chunkMask((*[chunk]byte)(data[i*chunk:]), a, b)
	}
}

func fillOffsetsPortable(room []uint32, data []byte, base uint32, a, b byte) int {
	offsets := room[:0]
	for i := 0; i < len(data); i += chunk {
		offsets = appendBits(offsets, chunkMask((*[chunk]byte)(data[i:]), a, b), base+uint32(i))
	}
	return len(offsets)
}

// chunkMask compares eight bytes at a time in ordinary registers.
func chunkMask(data *[chunk]byte, a, b byte) uint64 {
	const (
		ones   = 0x0101010101010101
		low7   = 0x7f * ones
		gather = 0x0102040810204080 // moves bit 0 of each byte into the top byte
	)
	var mask uint64
	for i := 0; i < chunk; i += 8 {
		word := binary.LittleEndian.Uint64(data[i:])
		x, y := word^(uint64(a)*ones), word^(uint64(b)*ones)
		differs := ((x&low7 + low7) | x) & ((y&low7 + low7) | y)
		mask |= (^differs >> 7 & ones) * gather >> 56 << i
	}
	return mask
}

// PrefixXOR sets each bit to the XOR of the bits up to it. Of a mask of quotes, that marks what is in quotes: the
// opening one, but not the closing one.
func PrefixXOR(x uint64) uint64 {
	x ^= x << 1
	x ^= x << 2
	x ^= x << 4
	x ^= x << 8
	x ^= x << 16
	return x ^ x<<32
}
