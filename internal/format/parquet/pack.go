package parquet

// Pages are packed with zstd. In a page of unordered numbers its search for repeats finds only their leading zeros,
// and takes 50 ns for each. Huffman's code alone then does nearly as well, in a third of the time. So the first page of
// such a chunk is packed in both ways, to choose for the others.

import (
	"encoding/binary"
	"slices"

	"github.com/klauspost/compress/huff0"
	"github.com/klauspost/compress/zstd"
)

// A packer holds the memory in which a page is put together.
type packer struct {
	zstd               *zstd.Encoder
	huffman            huff0.Scratch
	runs, page, packed []byte
	stores             bool // see Resources.Fleeting
}

// A packing is the choice for a chunk.
type packing uint8

const (
	untried packing = iota
	searched
	coded
)

// pack returns a frame of zstd, until the next call.
func (p *packer) pack(content []byte, how *packing) []byte {
	if *how == coded || p.stores && len(content) > 0 {
		p.packed = p.appendCoded(p.packed[:0], content)
		return p.packed
	}
	if p.zstd == nil {
		p.zstd, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false),
			zstd.WithWindowSize(pageSize), zstd.WithZeroFrames(true)) // the options are right
	}
	p.packed = p.zstd.EncodeAll(content, p.packed[:0])
	size := len(p.packed)
	if *how == untried && len(content) >= pageSize/2 {
		*how, p.packed = searched, p.appendCoded(p.packed, content)
		if len(p.packed)-size <= size+size/6 {
			*how = coded
		}
	}
	return p.packed[:size]
}

// appendCoded appends a frame whose blocks have only literals, as RFC 8878 lays it out. The content must not be empty.
func (p *packer) appendCoded(dst, content []byte) []byte {
	const (
		frameMagic, oneSegment = 0xfd2fb528, 0b1010_0000 // and its size in four bytes
		blockSize              = 96 << 10                // three to a page, and under the most that a block may have
		rawBlock, packedBlock  = 0 << 1, 2 << 1
		fourCodedStreams       = 2 | 3<<2 // with sizes of 18 bits
		overhead               = 5 + 1    // the literals' header, and a count of no sequences
	)
	appendLow := func(dst []byte, n uint64, size int) []byte {
		return binary.LittleEndian.AppendUint64(dst, n)[:len(dst)+size]
	}
	dst = appendLow(append(appendLow(dst, frameMagic, 4), oneSegment), uint64(len(content)), 4)
	p.huffman.Reuse = huff0.ReusePolicyNone
	header := 0
	for block := range slices.Chunk(content, blockSize) {
		header = len(dst)
		literals, err := block, error(nil)
		if !p.stores {
			literals, _, err = huff0.Compress4X(block, &p.huffman)
		}
		if err != nil || len(literals)+overhead >= len(block) {
			dst = append(appendLow(dst, uint64(len(block))<<3|rawBlock, 3), block...)
			continue
		}
		dst = appendLow(dst, uint64(len(literals)+overhead)<<3|packedBlock, 3)
		dst = appendLow(dst, fourCodedStreams|uint64(len(block))<<4|uint64(len(literals))<<22, 5)
		dst = append(append(dst, literals...), 0)
	}
	dst[header] |= 1 // it is the last
	return dst
}
