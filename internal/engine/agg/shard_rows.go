package agg

// A row in a shard is a byte for its key's size and one for that of each cell's input, and then the key and those inputs.
// With the sizes in front, the start of the next row waits for only one load.
// Whole words are stored and loaded, and their excess is overwritten or shifted out, so no branch depends on a size.
//
// On amd64 these loops have twins in assembly, which take half the instructions. BenchmarkManyKeys times them.

import (
	"encoding/binary"
	"math/bits"

	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/scan"
)

// rowExcess is the most that storing a row writes besides its key.
func rowExcess(cells int) int { return 1 + slack + 9*cells }

// appendRowsPortable appends the rows of b from first on, each to the last page of its shard. It returns the first
// that does not fit there.
func appendRowsPortable(pool []byte, tails *[shards]tail, targets []uint32, b *vectors, first int) int {
	data, inputs, excess := b.data, b.inputs, rowExcess(len(b.inputs))
	for i := first; i < len(b.keys); i++ {
		key, tail := b.keys[i], &tails[targets[i]]
		at, size := int(tail.at), key.End-key.Start
		if size > maxShardKey || at+size+excess > int(tail.end) {
			return i
		}
		sizes := pool[at:][:1+len(inputs)]
		sizes[0], at = byte(size), len(appendShort(pool[:at+len(sizes)], textOf(data, key)))
		for cell, input := range inputs {
			value := int64(input[i])
			n := bits.Len64(uint64(value^value>>63))/8 + 1 // with a bit for the sign
			binary.LittleEndian.PutUint64(pool[at:], uint64(value))
			sizes[1+cell], at = byte(n), at+n
		}
		tail.at = uint32(at)
	}
	return len(b.keys)
}

// decodeRowsPortable fills the keys and inputs of b from the rows in b.data[at:end]. It returns how many it read,
// and where the next starts.
func decodeRowsPortable(b *vectors, at, end int) (n, next int) {
	data, keys, inputs := b.data, b.keys, b.inputs
	for ; n < len(keys) && at < end; n++ {
		sizes := data[at:][:1+len(inputs)]
		keys[n] = scan.Span{Start: at + len(sizes), End: at + len(sizes) + int(sizes[0])}
		at = keys[n].End
		for cell, input := range inputs {
			unused := (64 - 8*uint(sizes[1+cell])) & 63
			input[n] = decimal.Small(int64(binary.LittleEndian.Uint64(data[at:])<<unused) >> unused)
			at += int(sizes[1+cell])
		}
	}
	return n, at
}

// decodeAll gives use some rows, which have slack, a batch at a time.
func (b *vectors) decodeAll(rows []byte, use func(*vectors) error) error {
	b.data = rows[:cap(rows)]
	for at := 0; at < len(rows); {
		b.keys = extended(b.keys[:0], keytable.BatchSize)
		for cell := range b.inputs {
			b.inputs[cell] = extended(b.inputs[cell][:0], keytable.BatchSize)
		}
		var n int
		n, at = decodeRows(b, at, len(rows))
		b.keys = b.keys[:n]
		if err := use(b); err != nil {
			return err
		}
	}
	return nil
}
