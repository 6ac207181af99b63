package extsort

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/mem"
)

// Records lie end to end, in the same form in a batch, in memory and on disk:
//
//	value length, key start, key length    a byte each; or the byte 255, four bytes each, and a byte for the kind
//	value
//	key                                    unless it lies within the value, as a field of a line does
//
// Key start counts from the start of the value.

const (
	shortHeader = 3
	longHeader  = 1 + 3*4 + 1
	longMark    = 255
)

// The kinds of record. A stub stands for more than it holds, until Drain restores it.
const (
	plainRecord = iota
	hugeStub    // see overflow
	repeatStub  // its value is a count, and then the value that comes so many times
)

const (
	// slack is how far hot loops may read and write past the end of records.
	slack = 128
	// stride is how many bytes are moved at once.
	stride = 32
)

// A Batch is records in the order they were added.
type Batch struct {
	data     []byte
	overflow *overflow // nil keeps huge records like other records
}

// Add copies a record into the batch. Key and value together must be shorter than 4 GiB.
func (b *Batch) Add(key, value []byte) {
	data, size := b.data, shortHeader+len(value)+len(key)
	if at := len(data); size < longMark && padded(key) && padded(value) && cap(data)-at > size+slack {
		room := data[at : at+size+slack]
		binary.LittleEndian.PutUint32(room, uint32(len(value)|len(value)<<8|len(key)<<16))
		copyWords(&room[shortHeader], unsafe.SliceData(value), len(value))
		copyWords(&room[shortHeader+len(value)], unsafe.SliceData(key), len(key))
		b.data = b.data[:at+size]
		return
	}
	if b.overflow != nil && size > b.overflow.limit {
		b.addStub(key, value)
		return
	}
	data = mem.Stretch(data, longHeader+size+slack)
	b.data = append(append(appendHeader(data, len(value), len(value), len(key)), value...), key...)
}

// AddWithin copies into the batch a record whose key is value[start:end].
func (b *Batch) AddWithin(value []byte, start, end int) {
	data, size := b.data, shortHeader+len(value)
	if at := len(data); size < longMark && padded(value) && cap(data)-at > size+slack {
		room := data[at : at+size+slack]
		binary.LittleEndian.PutUint32(room, uint32(len(value)|start<<8|(end-start)<<16))
		copyWords(&room[shortHeader], unsafe.SliceData(value), len(value))
		b.data = b.data[:at+size]
		return
	}
	if b.overflow != nil && size > b.overflow.limit {
		b.addStub(value[start:end], value)
		return
	}
	data = mem.Stretch(data, longHeader+size+slack)
	b.data = append(appendHeader(data, len(value), start, end-start), value...)
}

// AddAll copies into the batch a record for each of values, with the key at the same index. Both texts must have 32 bytes
// of spare capacity. If they are the same text, a key that lies within its value is not stored again.
func (b *Batch) AddAll(keyText []byte, keys []scan.Span, valueText []byte, values []scan.Span) {
	same := isSame(keyText, valueText)
	for i := 0; i < len(values); i++ {
		if same {
			i += b.addShortWithin(valueText, keys[i:], values[i:])
		} else {
			i += b.addShort(keyText, keys[i:], valueText, values[i:])
		}
		if i == len(values) {
			return
		}
		key, value := keys[i], values[i]
		if text := valueText[value.Start:value.End]; same && value.Start <= key.Start && key.End <= value.End {
			b.AddWithin(text, key.Start-value.Start, key.End-value.Start)
		} else {
			b.Add(keyText[key.Start:key.End], text)
		}
	}
}

func isSame(a, b []byte) bool { return unsafe.SliceData(a) == unsafe.SliceData(b) }

// shortRoom returns where the batch ends, and the last place at which any record with a short header would fit.
func (b *Batch) shortRoom() (end, last int) {
	return len(b.data), cap(b.data) - shortHeader - 2*longMark - slack
}

// addShortWithin adds records for as long as they are short, hold their keys and find room. It returns how many it added.
func (b *Batch) addShortWithin(text []byte, keys, values []scan.Span) (added int) {
	dst, src := base(b.data), base(text)
	n, last := b.shortRoom()
	if scan.HasAVX2 && n <= last {
		least := usualSize(values[:min(len(values), 16)], func(value scan.Span) int { return value.End - value.Start })
		added, n = addWithinAVX2(b.data, text, keys[:len(values)], values, min(least, (cap(text)-len(text))&^(stride-1)), last)
	}
	for keys = keys[:len(values)]; added < len(values) && n <= last; added++ {
		key, value := keys[added], values[added]
		size, keyStart := value.End-value.Start, key.Start-value.Start
		if size >= longMark-shortHeader || keyStart|(value.End-key.End) < 0 {
			break
		}
		dst.putShortHeader(n, size, keyStart, key.End-key.Start)
		n += shortHeader + copyWords(dst.at(n+shortHeader), src.at(value.Start), size)
	}
	b.data = b.data[:n]
	return added
}

// addShort is addShortWithin for keys that lie elsewhere.
func (b *Batch) addShort(keyText []byte, keys []scan.Span, valueText []byte, values []scan.Span) (added int) {
	dst, keySrc, valueSrc := base(b.data), base(keyText), base(valueText)
	n, last := b.shortRoom()
	for keys = keys[:len(values)]; added < len(values) && n <= last; added++ {
		key, value := keys[added], values[added]
		keyLen, valueLen := key.End-key.Start, value.End-value.Start
		if keyLen+valueLen >= longMark-shortHeader {
			break
		}
		dst.putShortHeader(n, valueLen, valueLen, keyLen)
		n += shortHeader + copyWords(dst.at(n+shortHeader), valueSrc.at(value.Start), valueLen)
		n += copyWords(dst.at(n), keySrc.at(key.Start), keyLen)
	}
	b.data = b.data[:n]
	return added
}

func (b *Batch) addStub(key, value []byte) {
	key, value = b.overflow.put(key, value)
	b.data = append(append(appendLongHeader(b.data, len(value), len(value), len(key), hugeStub), value...), key...)
}

const (
	countSize = 8
	// spelledOut is the most bytes of equal values that are stored as they are, since stubs are restored on one core.
	spelledOut = 1 << 10
)

// addRepeated adds a record whose key is value[:keyLen] so many times, in little room. The batch must be a Worker's,
// and the sorter must Join, with neither Unique nor a Limit.
func (b *Batch) addRepeated(value []byte, keyLen, count int) {
	switch size := count * len(value); {
	case count == 1 || shortHeader+len(value) > b.overflow.limit:
		for range count {
			b.AddWithin(value, 0, keyLen)
		}
	case size <= spelledOut:
		b.addCopies(value, keyLen, count)
	default:
		b.overflow.used.Store(true)
		b.data = appendLongHeader(b.data, countSize+len(value), countSize, keyLen, repeatStub)
		b.data = append(binary.NativeEndian.AppendUint64(b.data, uint64(count)), value...)
	}
}

// addCopies adds one record whose value is so many copies, end to end.
func (b *Batch) addCopies(value []byte, keyLen, count int) {
	size := count * len(value)
	data := appendHeader(mem.Stretch(b.data, longHeader+size+slack), size, 0, keyLen)
	copies := data[len(data):][:size]
	for done := copy(copies, value); done < size; {
		done += copy(copies[done:], copies[:done])
	}
	b.data = data[:len(data)+size]
}

func kindAt(data []byte, at int) byte {
	if data[at] != longMark {
		return plainRecord
	}
	return data[at+longHeader-1]
}

// Size returns how many bytes the batch holds. It is 0 only if no record was added.
func (b *Batch) Size() int { return len(b.data) }

// Reset empties the batch.
func (b *Batch) Reset() { b.data = recycle(b.data) }

func appendHeader(dst []byte, valueLen, keyStart, keyLen int) []byte {
	if max(valueLen, keyLen) < longMark {
		return append(dst, byte(valueLen), byte(keyStart), byte(keyLen))
	}
	return appendLongHeader(dst, valueLen, keyStart, keyLen, plainRecord)
}

func appendLongHeader(dst []byte, valueLen, keyStart, keyLen int, kind byte) []byte {
	dst = append(dst, longMark)
	for _, n := range [...]int{valueLen, keyStart, keyLen} {
		dst = binary.NativeEndian.AppendUint32(dst, uint32(n))
	}
	return append(dst, kind)
}

// A layout is a record's header, and where its value starts in the data that holds it.
type layout struct{ value, valueLen, keyStart, keyLen int }

func (l layout) key() int { return l.value + l.keyStart }
func (l layout) end() int { return l.value + max(l.valueLen, l.keyStart+l.keyLen) }

// locate reads the header of the record that starts at data[at]. Only without slices is a layout cheap enough to be inlined.
func locate(data []byte, at int) layout {
	return memory{unsafe.Pointer(unsafe.SliceData(data))}.locate(at)
}

// A memory is some records, as the hottest loops see them: with no bounds to check or to keep in registers, which would
// double their instructions. Those loops use only offsets that this package has made, of data that has slack.
type memory struct{ start unsafe.Pointer }

func base(data []byte) memory { return memory{unsafe.Pointer(unsafe.SliceData(data))} }

func (m memory) at(offset int) *byte { return (*byte)(unsafe.Add(m.start, offset)) }

// word returns the eight bytes at an offset, as a number that compares as they do.
func (m memory) word(offset int) uint64 {
	return binary.BigEndian.Uint64((*[8]byte)(unsafe.Add(m.start, offset))[:])
}

// keyWord returns the eight bytes of a key that follow the first depth, padded with zeros.
func (m memory) keyWord(l layout, depth int) uint64 {
	left := l.keyLen - depth
	if left <= 0 {
		return 0
	}
	return m.word(l.value+l.keyStart+depth) & firstBytes[min(left, longMark)]
}

// firstBytes has the masks for the first so many bytes of a word. It is as long as a short key, which spares a branch.
var firstBytes = func() (masks [longMark + 1]uint64) {
	for n := range masks {
		masks[n] = ^(math.MaxUint64 >> (8 * n))
	}
	return masks
}()

func (m memory) locate(at int) layout {
	short := (*[shortHeader]uint8)(unsafe.Add(m.start, at))
	if short[0] != longMark {
		return layout{at + shortHeader, int(short[0]), int(short[1]), int(short[2])}
	}
	long := (*[3]uint32)(unsafe.Pointer(&short[1]))
	return layout{at + longHeader, int(long[0]), int(long[1]), int(long[2])}
}

// putShortHeader also overwrites the byte after the header.
func (m memory) putShortHeader(at, valueLen, keyStart, keyLen int) {
	binary.LittleEndian.PutUint32((*[4]byte)(unsafe.Add(m.start, at))[:], uint32(valueLen|keyStart<<8|keyLen<<16))
}

func keyAt(data []byte, at int) []byte {
	l := locate(data, at)
	return data[l.key():][:l.keyLen]
}

// split returns the key and value of the record that starts at data[at], and its end.
func split(data []byte, at int) (key, value []byte, end int) {
	l := locate(data, at)
	return data[l.key():][:l.keyLen:l.keyLen], data[l.value:][:l.valueLen:l.valueLen], l.end()
}

// copyWords copies size bytes and returns size. Both places must have room for a stride after those.
// A short record takes two instructions, where copy would call a function and branch on the length.
func copyWords(dst, src *byte, size int) int {
	to, from := unsafe.Pointer(dst), unsafe.Pointer(src)
	for at := 0; ; {
		*(*[16]byte)(unsafe.Add(to, at)) = *(*[16]byte)(unsafe.Add(from, at))
		*(*[16]byte)(unsafe.Add(to, at+16)) = *(*[16]byte)(unsafe.Add(from, at+16))
		if at += stride; at >= size {
			return size
		}
	}
}

// padded reports whether copyWords may read text.
func padded(text []byte) bool { return cap(text) >= len(text)+stride }

// largestKept is the size above which a buffer was grown for a huge record, and is not worth keeping.
const largestKept = 24 << 20

func recycle(buffer []byte) []byte {
	if cap(buffer) > largestKept {
		return nil
	}
	return buffer[:0]
}

func sized[T any](buffer []T, n int) []T { return slices.Grow(buffer[:0], n)[:n] }
