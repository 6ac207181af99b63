package parquet

// Pages are packed with zstd. In a page of unordered numbers its search for repeats finds only their leading zeros,
// and takes 25 ns for each. Those can be spelt as repeats with no search, and Huffman's code does the rest. Indices that
// fill their bits gain from nothing. So a part of such a chunk is packed in both ways, to choose for all of it.

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/huff0"
	"github.com/klauspost/compress/zstd"
)

// A packer holds the memory in which a page is put together.
type packer struct {
	zstd                     *zstd.Encoder
	huffman                  huff0.Scratch
	runs, page, packed, lows []byte
	stores                   bool // see Resources.Fleeting
}

// A packing is the choice for a chunk.
type packing uint8

const (
	untried packing = iota
	searched
	coded
	stored
)

// trialSize is how much of a page is packed to choose a way.
const trialSize = 16 << 10

// pack returns a frame of zstd, until the next call, unless it only stores. The content ends with so many words, which are values of 8 bytes.
func (p *packer) pack(content []byte, words int, how *packing) []byte {
	switch {
	case p.stores:
		return content
	case *how == untried && len(content) >= 2*trialSize:
		*how = p.choose(content[len(content)-trialSize:], min(words, trialSize/8))
	}
	if *how < coded || len(content) == 0 {
		return p.search(content)
	}
	p.packed = p.appendCoded(p.packed[:0], content, words, *how)
	return p.packed
}

func (p *packer) choose(sample []byte, words int) packing {
	size := len(p.search(sample))
	if size > len(sample)-len(sample)/64 {
		return stored
	}
	if p.packed = p.appendCoded(p.packed[:0], sample, words, coded); len(p.packed) <= size+size/32 {
		return coded
	}
	return searched
}

func (p *packer) search(content []byte) []byte {
	if p.zstd == nil {
		p.zstd, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false),
			zstd.WithWindowSize(pageSize), zstd.WithZeroFrames(true)) // the options are right
	}
	p.packed = p.zstd.EncodeAll(content, p.packed[:0])
	return p.packed
}

// The layout of a frame, from RFC 8878.
const (
	frameMagic, oneSegment = 0xfd2fb528, 0b1010_0000 // and its size in four bytes
	blockSize              = 96 << 10                // three to a page, and under the most that a block may have
	rawBlock, packedBlock  = 0 << 1, 2 << 1
	rawLiterals            = 0 | 3<<2      // with a size of 20 bits
	fourCodedStreams       = 2 | 3<<2      // with sizes of 18 bits
	sameCodes              = 0b01_01_01_00 // for all sequences, each of the three
	shortestMatch          = 3
)

func appendLow(dst []byte, n uint64, size int) []byte {
	return binary.LittleEndian.AppendUint64(dst, n)[:len(dst)+size]
}

// appendCoded appends a frame that takes no search. The content must not be empty.
func (p *packer) appendCoded(dst, content []byte, words int, how packing) []byte {
	dst = appendLow(append(appendLow(dst, frameMagic, 4), oneSegment), uint64(len(content)), 4)
	values, low := content[len(content)-8*words:], 8
	if how == coded && words > 8 {
		low = lowBytes(values)
	}
	var header int
	if 8-low < shortestMatch {
		for block := range slices.Chunk(content, blockSize) {
			header, dst = len(dst), p.appendBlock(dst, block, how, []byte{0})
		}
		dst[header] |= 1 // it is the last
		return dst
	}
	for block := range slices.Chunk(content[:len(content)-len(values)+8], blockSize) {
		dst = p.appendBlock(dst, block, how, []byte{0})
	}
	// Each later value is its low bytes, and a match 8 bytes back. That is a frame's third offset at first, which takes
	// one bit to say, and from then on its first, which takes none.
	dst = p.appendBlock(dst, values[8:8+low], how, []byte{1, sameCodes, byte(low), 1, byte(8 - low - shortestMatch), 0b11})
	for block := range slices.Chunk(values[16:], blockSize) {
		count := len(block) / 8
		p.lows = resized(p.lows, low*count+8)
		for i := range count {
			*(*[8]byte)(p.lows[low*i:]) = [8]byte(block[8*i:])
		}
		sequences := []byte{128 + byte(count>>8), byte(count), sameCodes, byte(low), 0, byte(8 - low - shortestMatch), 0b1}
		if count < 128 {
			sequences = sequences[1:]
		}
		header, dst = len(dst), p.appendBlock(dst, p.lows[:low*count], how, sequences)
	}
	dst[header] |= 1
	return dst
}

// lowBytes returns in how many bytes some words differ, and at least 1.
func lowBytes(values []byte) int {
	first, differ := binary.LittleEndian.Uint64(values), uint64(1)
	for ; len(values) >= 8; values = values[8:] {
		differ |= first ^ binary.LittleEndian.Uint64(values)
	}
	return (bits.Len64(differ) + 7) / 8
}

// appendBlock appends a block of literals and a section of sequences, which is one zero if there are none.
func (p *packer) appendBlock(dst, literals []byte, how packing, sequences []byte) []byte {
	const overhead = 8
	if p.huffman.Reuse = huff0.ReusePolicyNone; how == coded && len(literals) > 8*overhead {
		if streams, _, err := huff0.Compress4X(literals, &p.huffman); err == nil && len(streams)+overhead < len(literals) {
			dst = appendLow(dst, uint64(5+len(streams)+len(sequences))<<3|packedBlock, 3)
			dst = appendLow(dst, fourCodedStreams|uint64(len(literals))<<4|uint64(len(streams))<<22, 5)
			return append(append(dst, streams...), sequences...)
		}
	}
	if sequences[0] == 0 {
		return append(appendLow(dst, uint64(len(literals))<<3|rawBlock, 3), literals...)
	}
	dst = appendLow(dst, uint64(3+len(literals)+len(sequences))<<3|packedBlock, 3)
	return append(append(appendLow(dst, rawLiterals|uint64(len(literals))<<4, 3), literals...), sequences...)
}
