package spill

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
)

// A Codec is a way to pack pages.
type Codec int

// The codecs.
const (
	None Codec = iota
	S2
	Zstd
)

// Codecs are the codecs by the names that users give them.
var Codecs = map[string]Codec{"none": None, "s2": S2, "zstd": Zstd}

const (
	headerSize = 12
	// largestPacked keeps a page with one huge line from being held twice, packed and not.
	largestPacked = 4 << 20
)

var (
	castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

	// The options are constants, so neither call can fail.
	zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false),
			zstd.WithWindowSize(256<<10), zstd.WithLowerEncoderMem(true))
		return e
	})
	zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(largestPacked))
		return d
	})
)

func (c Codec) appendFrame(frames, page []byte) []byte {
	if len(page) == 0 {
		return frames
	}
	start := len(frames) + headerSize
	frames = append(frames, make([]byte, headerSize)...)
	if len(page) <= largestPacked {
		frames = c.appendPacked(frames, page)
	}
	if packed := len(frames) - start; packed == 0 || packed >= len(page) {
		frames = append(frames[:start], page...)
	}
	header, stored := frames[start-headerSize:], frames[start:]
	binary.LittleEndian.PutUint32(header, uint32(len(stored)))
	binary.LittleEndian.PutUint32(header[4:], uint32(len(page)))
	binary.LittleEndian.PutUint32(header[8:], Sum(stored))
	return frames
}

// Sum returns the checksum of a page.
func Sum(page []byte) uint32 { return crc32.Checksum(page, castagnoli()) }

// ReadBare appends to dst some pages that were stored end to end with no frames, which spares them two copies. The
// caller has kept their sums, and where they start and the last one ends.
func (f *File) ReadBare(dst []byte, offsets []int64, sums []uint32) ([]byte, error) {
	start, size := len(dst), int(offsets[len(sums)]-offsets[0])
	dst = slices.Grow(dst, size)[:start+size]
	err := f.readAt(dst[start:], offsets[0])
	for i := 0; i < len(sums) && err == nil; i++ {
		if Sum(dst[start:][offsets[i]-offsets[0]:offsets[i+1]-offsets[0]]) != sums[i] {
			err = errDamaged
		}
	}
	return dst, f.describe(err)
}

func (c Codec) appendPacked(dst, page []byte) []byte {
	switch c {
	case S2:
		dst = slices.Grow(dst, s2.MaxEncodedLen(len(page)))
		return dst[:len(dst)+len(s2.Encode(dst[len(dst):cap(dst)], page))]
	case Zstd:
		return zstdEncoder().EncodeAll(page, dst)
	default:
		return dst
	}
}

func (c Codec) unpack(room, stored []byte) ([]byte, error) {
	if c == S2 {
		return s2.Decode(room, stored)
	}
	return zstdDecoder().DecodeAll(stored, room[:0])
}

// A Reader gives back the pages of an extent.
type Reader struct {
	file         *File
	rest         Extent
	header       [headerSize]byte // of the frame at the start of rest, if known
	known        bool
	stored, page []byte
}

// Reader returns a reader of the pages in extent.
func (f *File) Reader(extent Extent) *Reader { return &Reader{file: f, rest: extent} }

// Reset turns to another extent, and keeps the reader's buffers.
func (r *Reader) Reset(extent Extent) { r.rest, r.known = extent, false }

// Next returns the next page, which the call after it overwrites. After the last it returns io.EOF.
func (r *Reader) Next() ([]byte, error) {
	if r.rest.Size == 0 {
		return nil, io.EOF
	}
	page, err := r.readFrame()
	return page, r.file.describe(err)
}

func (r *Reader) readFrame() ([]byte, error) {
	if !r.known {
		if err := r.file.readAt(r.header[:], r.rest.Offset); err != nil {
			return nil, err
		}
	}
	storedSize := int64(binary.LittleEndian.Uint32(r.header[:]))
	pageSize := int64(binary.LittleEndian.Uint32(r.header[4:]))
	checksum := binary.LittleEndian.Uint32(r.header[8:])
	start := r.rest.Offset + headerSize
	r.rest = Extent{start + storedSize, r.rest.Size - headerSize - storedSize}
	// A header of zeros, as in a hole, would pass the checksum, which is why empty pages are not stored.
	if r.rest.Size < 0 || storedSize == 0 || pageSize != storedSize && pageSize > largestPacked {
		return nil, errDamaged
	}

	// The next header comes along, which saves a system call for each page.
	r.stored = resize(r.stored, storedSize+min(r.rest.Size, headerSize))
	if err := r.file.readAt(r.stored, start); err != nil {
		return nil, err
	}
	stored := r.stored[:storedSize]
	r.known = copy(r.header[:], r.stored[storedSize:]) == headerSize
	if Sum(stored) != checksum {
		return nil, errDamaged
	}
	if storedSize == pageSize {
		return stored, nil
	}
	r.page = resize(r.page, pageSize)
	page, err := r.file.opts.Codec.unpack(r.page, stored)
	if err != nil || len(page) != len(r.page) {
		return nil, errDamaged
	}
	return page, nil
}

// resize reuses buf, unless it is too small or was grown for a huge page.
func resize(buf []byte, size int64) []byte {
	if room := int64(cap(buf)); room < size || room > max(2*size, largestPacked) {
		return make([]byte, size, size+min(size/8, 4<<10))
	}
	return buf[:size]
}
