package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"sync"

	"github.com/dsnet/compress/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/sys/mem"
)

// buffers holds spare memory, by its size in steps of a power of two. A fresh page of memory costs as much as unpacking it.
var buffers [bits.UintSize]sync.Pool

// newBuffer returns size bytes of any content, with batch.Slack to spare.
func newBuffer(size int) []byte {
	class := bits.Len(uint(size + batch.Slack - 1))
	if class > pooledClass {
		return make([]byte, size, size+batch.Slack)
	}
	if spare, ok := buffers[class].Get().(*[]byte); ok {
		return (*spare)[:size]
	}
	return mem.Buffer[byte](size, 1<<class)
}

// pooledClass leaves buffers of over 8 MiB to the collector.
const pooledClass = 23

func freeBuffer(buffer []byte) {
	if class := bits.Len(uint(cap(buffer) - 1)); class <= pooledClass {
		buffers[class].Put(&buffer)
	}
}

var (
	errSize = errors.New("it has another size than its header says")

	zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderConcurrency(0)) // the options are right
		return decoder
	})
	gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}
)

// unpack fills dst, no more and no less, with what src unpacks to. Both have batch.Slack.
func unpack(codec format.CompressionCodec, dst, src []byte) error {
	var n int
	var err error
	switch codec {
	case format.Snappy:
		n, err = unpackSnappy(dst, src)
	case format.Zstd:
		var out []byte
		out, err = zstdDecoder().DecodeAll(src, dst[:0:len(dst)+batch.Slack]) // with room to spare it copies in wider steps
		n = copy(dst, out) + max(len(out)-len(dst), 0)
	case format.Gzip:
		r, _ := gzipReaders.Get().(*gzip.Reader)
		defer gzipReaders.Put(r)
		if err = r.Reset(bytes.NewReader(src)); err == nil {
			n, err = drain(dst, r)
		}
	case format.Brotli:
		r, _ := brotli.NewReader(bytes.NewReader(src), nil) // it reads nothing yet
		n, err = drain(dst, r)
	case format.Lz4:
		if unpackHadoopLZ4(dst, src) {
			return nil
		}
		fallthrough // what some writers have stored under the same name
	case format.Lz4Raw:
		n, err = lz4.UncompressBlock(src, dst)
	default:
		return problem.Hint(fmt.Errorf("its compression, %s, cannot be read", codec), "write the file again with zstd or snappy")
	}
	if err == nil && n != len(dst) {
		err = errSize
	}
	if err != nil {
		return damaged("a page does not unpack: %w", err)
	}
	return nil
}

func unpackSnappy(dst, src []byte) (int, error) {
	n, err := s2.DecodedLen(src)
	if _, head := binary.Uvarint(src); err == nil && n == len(dst) && !unpackSnappyVector(dst, src[head:]) {
		_, err = s2.Decode(dst, src)
	}
	return n, err
}

// drain fills dst and reads on to the end, where a checksum may be.
func drain(dst []byte, r io.Reader) (int, error) {
	n, err := io.ReadFull(r, dst)
	if err != nil {
		return n, err
	}
	more, err := io.Copy(io.Discard, io.LimitReader(r, 1))
	return n + int(more), err
}

// unpackHadoopLZ4 reports whether src has Hadoop's framing: blocks that give their unpacked length, each made of
// chunks that give their packed one.
func unpackHadoopLZ4(dst, src []byte) bool {
	for owed := 0; len(src) >= 4; {
		length := int(binary.BigEndian.Uint32(src))
		if src = src[4:]; owed == 0 {
			owed = length
			continue
		}
		if length > len(src) || owed > len(dst) {
			return false
		}
		n, err := lz4.UncompressBlock(src[:length], dst[:owed])
		if err != nil {
			return false
		}
		dst, src, owed = dst[n:], src[length:], owed-n
	}
	return len(dst) == 0 && len(src) == 0
}
