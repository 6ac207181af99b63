package parquet

// The encodings of values. Each is brought into one form, in which any value can be picked out at once.

import (
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/bitpack/unsafecast"
	"github.com/parquet-go/parquet-go/encoding/alp"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/format"
)

// values are those of a page or a dictionary, without nulls. Their data has batch.Slack.
type values struct {
	count int
	data  []byte
	size  int // of each, or 0 if value i runs from offsets[i]+gap to offsets[i+1]

	offsets []uint32
	gap     uint32
}

func (v *values) at(i uint32) []byte {
	if v.size > 0 {
		return v.data[int(i)*v.size:][:v.size]
	}
	return v.data[v.offsets[i]+v.gap : v.offsets[i+1]]
}

// An arena is the memory of one page.
type arena struct {
	file    *File
	buffers [][]byte
}

// take returns count things of the given size, unless that is past the file's limit.
func (a *arena) take(count, size int) ([]byte, error) {
	if err := a.file.afford("a page", int64(count)*int64(size)); err != nil {
		return nil, err
	}
	a.buffers = append(a.buffers, newBuffer(count*size))
	return a.buffers[len(a.buffers)-1], nil
}

func (a *arena) free() {
	for _, buffer := range a.buffers {
		freeBuffer(buffer)
	}
	a.buffers = nil
}

// decode finds up to most values of a leaf in data.
func (a *arena) decode(l *leaf, encoding format.Encoding, data []byte, most int) (values, error) {
	var err error
	isBytes := l.physical == format.ByteArray || l.physical == format.FixedLenByteArray
	switch {
	case len(data) == 0:
		return values{size: l.size}, nil
	case encoding == format.Plain && l.size == 0:
		return a.decodePlain(data, most)
	case encoding == format.Plain:
	case encoding == format.DeltaLengthByteArray && isBytes:
		return a.decodeDeltaLengths(l, data, most, nil)
	case encoding == format.DeltaByteArray && isBytes:
		prefixes, rest, err := decodeDelta[int32](a, data, most)
		if err != nil {
			return values{}, err
		}
		return a.decodeDeltaLengths(l, rest, most, prefixes)
	case encoding == format.DeltaBinaryPacked && l.physical == format.Int32:
		data, err = asBytes(decodeDelta[int32](a, data, most))
	case encoding == format.DeltaBinaryPacked && l.physical == format.Int64:
		data, err = asBytes(decodeDelta[int64](a, data, most))
	case encoding == format.ByteStreamSplit && l.size > 0:
		data, err = a.decodeSplit(data, l.size)
	case encoding == format.ALP && (l.physical == format.Float || l.physical == format.Double):
		data, err = a.decodeALP(data, l.size, most)
	default:
		return values{}, errEncoding(encoding)
	}
	return values{count: min(len(data)/l.size, most), data: data, size: l.size}, err
}

func errEncoding(encoding format.Encoding) error {
	return fmt.Errorf("a page has encoding %d, which cannot be read for its type", int(encoding))
}

func asBytes[T any](numbers []T, _ []byte, err error) ([]byte, error) {
	return unsafecast.Slice[byte](numbers), err
}

// decodePlain finds values that each follow their length.
func (a *arena) decodePlain(data []byte, most int) (values, error) {
	room, err := a.take(min(most, len(data)/4)+1, 4)
	if err != nil {
		return values{}, err
	}
	offsets := unsafecast.Slice[uint32](room)
	offsets[0] = 0
	count := markEven(offsets[1:], data)
	for at := int(offsets[count]); count+1 < len(offsets) && at+4 <= len(data); count++ {
		if at += 4 + int(binary.LittleEndian.Uint32(data[at:])); at > len(data) {
			return values{}, damaged("a value is longer than its page")
		}
		offsets[count+1] = uint32(at)
	}
	return values{count: count, data: data, offsets: offsets, gap: 4}, nil
}

// markEven sets the ends of the first values, while they have one length, as codes and keys do. No load then waits
// for the one before it. It returns how many it did.
//
//go:noinline
func markEven(ends []uint32, data []byte) int {
	if len(data) < 4 {
		return 0
	}
	length := binary.LittleEndian.Uint32(data)
	step := 4 + int(length)
	ends = ends[:min(len(ends), len(data)/step)]
	first := unsafe.Pointer(&data[0])
	for i, at := 0, 0; i < len(ends); i++ {
		if binary.LittleEndian.Uint32((*[4]byte)(unsafe.Add(first, at))[:]) != length {
			return i
		}
		at += step
		ends[i] = uint32(at)
	}
	return len(ends)
}

// decodeDeltaLengths finds values that follow a list of their lengths. With prefixes, each starts with so many bytes of the one before it.
func (a *arena) decodeDeltaLengths(l *leaf, data []byte, most int, prefixes []int32) (values, error) {
	lengths, data, err := decodeDelta[int32](a, data, most)
	if err != nil {
		return values{}, err
	}
	if prefixes != nil && len(prefixes) != len(lengths) {
		return values{}, errShortPage
	}
	room, err := a.take(len(lengths)+1, 4)
	if err != nil {
		return values{}, err
	}
	v := values{count: len(lengths), data: data, size: l.size, offsets: unsafecast.Slice[uint32](room)}
	v.offsets[0] = 0
	stored, total, last := 0, 0, 0
	for i, length := range lengths {
		prefix := 0
		if prefixes != nil {
			prefix = int(prefixes[i])
		}
		if stored += int(length); length < 0 || stored > len(data) || prefix < 0 || prefix > last || l.size > 0 && prefix+int(length) != l.size {
			return values{}, damaged("a value has an impossible length")
		}
		last = prefix + int(length)
		total += last
		v.offsets[i+1] = uint32(total)
	}
	if prefixes == nil {
		return v, nil
	}
	if v.data, err = a.take(total, 1); err != nil {
		return values{}, err
	}
	for i, prefix := range prefixes {
		value := v.data[v.offsets[i]:v.offsets[i+1]]
		copy(value[:prefix], v.data[v.offsets[max(i-1, 0)]:])
		data = data[copy(value[prefix:], data):]
	}
	return v, nil
}

// decodeDelta reads up to most numbers, and returns what follows them. After a header come blocks of differences, each
// block less its least, and packed in parts of their own width. The library's decoder believes any count and width.
func decodeDelta[T int32 | int64](a *arena, data []byte, most int) (numbers []T, rest []byte, err error) {
	m := decoder{rest: data}
	blockSize, parts, count, last := m.varint(), m.varint(), m.varint(), T(m.zigzag())
	size := binary.Size(last)
	if m.err != nil || parts == 0 || blockSize > 1<<24 || blockSize/parts == 0 || blockSize/parts%8 != 0 || count > uint64(most) {
		return nil, nil, damaged("a page of differences has a bad header")
	}
	room, err := a.take(int(count), size)
	if numbers = unsafecast.Slice[T](room); err != nil || count == 0 {
		return numbers, m.rest, err
	}
	numbers[0] = last
	for todo := numbers[1:]; len(todo) > 0; {
		least, widths := T(m.zigzag()), m.take(parts)
		if m.err != nil {
			return nil, nil, errShortPage
		}
		for i := 0; i < int(parts) && len(todo) > 0; i++ {
			some, width := todo[:min(len(todo), int(blockSize/parts))], uint(widths[i])
			if width > 8*uint(size) || bitpack.ByteCount(width*uint(len(some))) > len(m.rest) {
				return nil, nil, errShortPage
			}
			if clear(some); width > 0 {
				bitpack.Unpack(some, m.rest, width)
			}
			for k, difference := range some {
				last += least + difference
				some[k] = last
			}
			todo, m.rest = todo[len(some):], m.rest[min(int(blockSize/parts)/8*int(width), len(m.rest)):]
		}
	}
	return numbers, m.rest, nil
}

// decodeSplit joins values whose first bytes all come first, then their second, and so on.
func (a *arena) decodeSplit(data []byte, size int) ([]byte, error) {
	room, err := a.take(len(data), 1)
	if err != nil {
		return nil, err
	}
	if room, err = new(bytestreamsplit.Encoding).DecodeFixedLenByteArray(room, data, size); err != nil {
		return nil, damaged("%w", err)
	}
	return room, nil
}

// decodeALP reads floats that are stored as decimals.
func (a *arena) decodeALP(data []byte, size, most int) ([]byte, error) {
	const countAt = 3
	if len(data) < countAt+4 || int(binary.LittleEndian.Uint32(data[countAt:])) > most {
		return nil, damaged("a page has more values than it claims")
	}
	room, err := a.take(most, size)
	if err != nil {
		return nil, err
	}
	if size == 4 {
		floats, failure := new(alp.Encoding).DecodeFloat(unsafecast.Slice[float32](room), data)
		room, err = unsafecast.Slice[byte](floats), failure
	} else {
		floats, failure := new(alp.Encoding).DecodeDouble(unsafecast.Slice[float64](room), data)
		room, err = unsafecast.Slice[byte](floats), failure
	}
	if err != nil {
		return nil, damaged("%w", err)
	}
	return room, nil
}
