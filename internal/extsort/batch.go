package extsort

import (
	"encoding/binary"
	"slices"
)

// Records lie end to end, in the same form in a batch, in memory and on disk:
//
//	value length, key start, key length    each a uvarint
//	value
//	key                                    unless it lies within the value, as a field of a line does
//
// Key start counts from the start of the value.

// slack is how far hot loops may read and write past the end of records, to move whole words.
const slack = 32

// A Batch is records in the order they were added.
type Batch struct{ data []byte }

// Add copies a record into the batch. Key and value together must be shorter than 4 GiB.
func (b *Batch) Add(key, value []byte) {
	b.data = slices.Grow(b.data, 3*binary.MaxVarintLen32+len(value)+len(key)+slack)
	b.data = append(append(appendHeader(b.data, len(value), len(value), len(key)), value...), key...)
}

// AddWithin copies into the batch a record whose key is value[start:end].
func (b *Batch) AddWithin(value []byte, start, end int) {
	at := len(b.data)
	if len(value) <= slack && cap(value) >= slack && cap(b.data)-at >= 4+slack {
		room := b.data[at : at+4+slack]
		binary.LittleEndian.PutUint32(room, uint32(len(value)|start<<8|(end-start)<<16))
		move(room[3:], value[:slack])
		b.data = b.data[:at+3+len(value)]
		return
	}
	b.data = slices.Grow(b.data, 3*binary.MaxVarintLen32+len(value)+slack)
	b.data = append(appendHeader(b.data, len(value), start, end-start), value...)
}

// Size returns the bytes that the batch holds.
func (b *Batch) Size() int { return len(b.data) }

// Reset empties the batch.
func (b *Batch) Reset() { b.data = recycle(b.data) }

func appendHeader(dst []byte, valueLen, keyStart, keyLen int) []byte {
	if valueLen|keyStart|keyLen < 0x80 {
		return append(dst, byte(valueLen), byte(keyStart), byte(keyLen))
	}
	for _, n := range [...]int{valueLen, keyStart, keyLen} {
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	return dst
}

// A layout tells where the parts of a record lie in the data that holds it.
type layout struct{ value, valueEnd, key, keyEnd int }

func (l layout) end() int { return max(l.valueEnd, l.keyEnd) }

// locate reads the header of the record that starts at data[at].
func locate(data []byte, at int) layout {
	header := data[at : at+3]
	if header[0]|header[1]|header[2] >= 0x80 {
		return locateLong(data, at)
	}
	value := at + 3
	key := value + int(header[1])
	return layout{value, value + int(header[0]), key, key + int(header[2])}
}

func locateLong(data []byte, at int) layout {
	var header [3]int
	for i := range header {
		n, size := binary.Uvarint(data[at:])
		header[i], at = int(n), at+size
	}
	return layout{at, at + header[0], at + header[1], at + header[1] + header[2]}
}

func keyAt(data []byte, at int) []byte {
	l := locate(data, at)
	return data[l.key:l.keyEnd]
}

// move copies slack bytes in two instructions, where copy would call a function and branch on the length.
func move(dst, src []byte) {
	to, from := (*[slack]byte)(dst), (*[slack]byte)(src)
	*(*[16]byte)(to[:]) = *(*[16]byte)(from[:])
	*(*[16]byte)(to[16:]) = *(*[16]byte)(from[16:])
}

// largestKept is the size above which a buffer was grown for a huge record, and is not worth keeping.
const largestKept = 24 << 20

func recycle(buffer []byte) []byte {
	if cap(buffer) > largestKept {
		return nil
	}
	return buffer[:0]
}
