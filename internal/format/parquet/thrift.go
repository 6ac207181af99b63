package parquet

// Thrift's compact protocol, in which all metadata is stored. The library writes it. Its decoder takes 0.3 ms to set up
// by reflection, follows any depth until the stack is gone, and makes a structure for each byte of a list.

import (
	"encoding/binary"
	"errors"
	"io"
	"reflect"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// A decoder reads values in turn. After a fault it gives only zeros. If its data is too short, err is io.ErrUnexpectedEOF.
type decoder struct {
	rest  []byte
	err   error
	next  thrift.Type // of the value that is to be read, or STOP once it has been
	depth int
}

const (
	maxThriftDepth = 16
	// maxListLength is the most columns or row groups that a file may have.
	maxListLength = 1 << 20
)

var errThrift = errors.New("bad Thrift")

// newDecoder returns one for the structure that data starts with.
func newDecoder(data []byte) *decoder { return &decoder{rest: data, next: thrift.STRUCT} }

func (d *decoder) fail(err error) {
	if d.rest = nil; d.err == nil {
		d.err = err
	}
}

func (d *decoder) take(n uint64) (taken []byte) {
	if n > uint64(len(d.rest)) {
		d.fail(io.ErrUnexpectedEOF)
		return nil
	}
	taken, d.rest = d.rest[:n:n], d.rest[n:]
	return taken
}

func (d *decoder) byte() byte {
	if b := d.take(1); b != nil {
		return b[0]
	}
	return 0
}

func (d *decoder) varint() uint64 {
	n, size := binary.Uvarint(d.rest)
	switch {
	case size == 0:
		d.fail(io.ErrUnexpectedEOF)
	case size < 0:
		d.fail(errThrift)
	default:
		d.rest = d.rest[size:]
	}
	return n
}

func (d *decoder) zigzag() int64 {
	n := d.varint()
	return int64(n>>1) ^ -int64(n&1)
}

// expect starts on a value, whose type must lie in a range.
func (d *decoder) expect(first, last thrift.Type) (t thrift.Type) {
	if t, d.next = d.next, thrift.STOP; t < first || t > last {
		d.fail(errThrift)
	}
	return t
}

func (d *decoder) bool() bool { return d.expect(thrift.TRUE, thrift.FALSE) == thrift.TRUE }

func (d *decoder) int64() int64 {
	if d.expect(thrift.I8, thrift.I64) == thrift.I8 {
		return int64(int8(d.byte()))
	}
	return d.zigzag()
}

func (d *decoder) int32() int32 {
	n := d.int64()
	if int64(int32(n)) != n {
		d.fail(errThrift)
	}
	return int32(n)
}

// bytes returns a part of the data.
func (d *decoder) bytes() []byte {
	d.expect(thrift.BINARY, thrift.BINARY)
	return d.take(d.varint())
}

// structure calls read with the number of each field, and passes over those that it leaves. Bit n of required is set if field n must be there.
func (d *decoder) structure(required uint64, read func(field int)) {
	d.expect(thrift.STRUCT, thrift.STRUCT)
	for head, field := d.byte(), 0; head&15 != 0; head = d.byte() {
		if field += int(head >> 4); head>>4 == 0 {
			field = int(d.zigzag())
		}
		required &^= 1 << uint(field)
		d.visit(thrift.Type(head&15), field, read)
	}
	if required != 0 {
		d.fail(errThrift)
	}
}

// list is structure for the places of a list.
func (d *decoder) list(read func(place int)) {
	d.expect(thrift.LIST, thrift.SET)
	head := d.byte()
	t, length := thrift.Type(head&15), uint64(head>>4)
	if length == 15 {
		length = d.varint()
	}
	if t == thrift.TRUE || t == thrift.FALSE { // only in a list does a truth take a byte
		t = thrift.I8
	}
	if length > maxListLength || t == thrift.STOP && length > 0 {
		d.fail(errThrift)
	}
	for place := 0; place < int(length) && d.err == nil; place++ {
		d.visit(t, place, read)
	}
}

func (d *decoder) visit(t thrift.Type, number int, read func(int)) {
	if d.next, d.depth = t, d.depth+1; d.depth > maxThriftDepth {
		d.fail(errThrift)
	}
	if read != nil {
		read(number)
	}
	switch d.next {
	case thrift.STOP, thrift.TRUE, thrift.FALSE:
	case thrift.DOUBLE:
		d.take(8)
	case thrift.BINARY:
		d.bytes()
	case thrift.LIST, thrift.SET:
		d.list(nil)
	case thrift.STRUCT:
		d.structure(0, nil)
	default:
		d.int64()
	}
	d.next, d.depth = thrift.STOP, d.depth-1
}

func encodeThrift(v any) []byte {
	data, _ := thrift.Marshal(new(thrift.CompactProtocol), v) // writing to memory cannot fail
	return data
}

// An encodedStruct is written as it is.
type encodedStruct []byte

func (encodedStruct) Type() thrift.Type                                   { return thrift.STRUCT }
func (encodedStruct) DecodeFunc(thrift.DecodeFuncCache) thrift.DecodeFunc { return nil }
func (encodedStruct) NullFunc() thrift.NullFunc                           { return nil }

func (encodedStruct) EncodeFunc(thrift.EncodeFuncCache) thrift.EncodeFunc {
	return func(w thrift.Writer, v reflect.Value, _ thrift.Flags) error {
		_, err := w.Writer().Write(v.Bytes())
		return err
	}
}
