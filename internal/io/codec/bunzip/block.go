package bunzip

import (
	"errors"
	"io"
	"math/bits"
	"slices"

	"github.com/millrace/millrace/internal/sys/mem"
	"github.com/millrace/millrace/internal/sys/parallel"
)

// To pack a block, bzip2 takes four steps, which decode undoes from last to first:
//
//  1. Fold each run of 4 to 259 equal bytes into four of them and a count (runs.go).
//  2. Sort the text's rotations and keep their last bytes, which brings equal bytes together (unsort.go).
//  3. Replace each byte by its rank in a list of those most recently seen, and each run of rank 0 by its length.
//  4. Give the resulting symbols Huffman codes, choosing among up to six tables for each 50 of them (symbols.go).
const (
	largestBlock = 900_000
	maxTables    = 6
	groupSize    = 50
	maxSymbols   = 258
	longestCode  = 20
	// quickBits is the length up to which a code is found by one look-up.
	quickBits  = 10
	lengthBits = 6
	noEntry    = maxSymbols << lengthBits
)

var (
	errBlockSize = errors.New("a block is larger than its stream allows")
	errTables    = errors.New("a block's code tables make no sense")
	errCode      = errors.New("a block holds a code that is not in its table")
)

// A decoder is the working memory for one block.
type decoder struct {
	data []byte
	bit  int

	recent    [256]byte // the bytes in use, the most recently seen first
	symbols   int
	selectors []uint8 // the table of each group
	tables    [maxTables]codeTable
	weight    int // of the next digit of a run's length
	size      int // of the block so far
	unsorter
}

var decoders mem.Spares[decoder]

func (p *piece) decode() {
	d := decoders.Take()
	if d == nil {
		d = new(decoder)
	}
	d.decode(p)
	decoders.Keep(d, parallel.Cores())
}

func (d *decoder) decode(p *piece) {
	d.data, d.bit = p.data, p.start+markerBits
	p.checksum = uint32(d.take(32))
	randomised, origin := d.take(1) == 1, d.take(24)
	err := d.readTables()
	if err == nil {
		err = d.readSymbols()
	}
	p.used, p.err = d.bit, err
	switch {
	case d.bit > p.end || err != nil && d.bit+longestCode > p.end:
		p.err = io.ErrUnexpectedEOF
	case err != nil:
	case origin >= d.size:
		p.err = errors.New("a block's text starts outside it")
	default:
		p.text = slices.Grow(p.text[:0], d.size)[:d.size]
		d.unsort(p.text, origin)
		if randomised {
			derandomise(p.text)
		}
		if checksum(p.text, d.room[:32<<10]) != p.checksum {
			p.err = errChecksum
		}
	}
}

func (d *decoder) take(n int) int {
	value := peek(d.data, d.bit) >> (64 - n)
	d.bit += n
	return int(value)
}

func (d *decoder) readTables() error {
	inUse, rows := d.recent[:0], d.take(16)
	for row := range 16 {
		if rows<<row&0x8000 == 0 {
			continue
		}
		for column := range 16 {
			if d.take(1) == 1 {
				inUse = append(inUse, byte(16*row+column))
			}
		}
	}
	d.symbols = len(inUse) + 2 // two symbols spell the runs of rank 0, and one ends the block
	tables, groups := d.take(3), d.take(15)
	if len(inUse) == 0 || tables < 2 || tables > maxTables {
		return errTables
	}
	d.selectors = d.selectors[:0]
	recent := [maxTables]uint8{0, 1, 2, 3, 4, 5}
	for range groups {
		rank := bits.LeadingZeros64(^peek(d.data, d.bit))
		if rank >= tables {
			return errTables
		}
		d.bit += rank + 1
		table := recent[rank]
		copy(recent[1:], recent[:rank])
		recent[0], d.selectors = table, append(d.selectors, table)
	}
	for t := range tables {
		if err := d.readTable(&d.tables[t]); err != nil {
			return err
		}
	}
	return nil
}

// readTable reads the length of each symbol's code, as steps up and down from the one before.
func (d *decoder) readTable(table *codeTable) error {
	var lengths [maxSymbols]uint8
	length := d.take(5)
	for symbol := 0; symbol < d.symbols; {
		switch {
		case length < 1 || length > longestCode:
			return errTables
		case d.take(1) == 1:
			length += 1 - 2*d.take(1)
		default:
			lengths[symbol] = uint8(length)
			symbol++
		}
	}
	table.build(lengths[:d.symbols])
	return nil
}

// A codeTable decodes Huffman codes. They are handed out in order of length, and within a length in order of symbol.
// An entry is a symbol, shifted past the length of its code.
type codeTable struct {
	quick   [1 << quickBits]uint16 // by the next bits; noEntry for a longer code, and for the block's end
	entries [maxSymbols]uint16     // in the order of their codes
	// The codes of a length are those below its limit, and code+shift is the place of one in entries.
	limit, shift [longestCode + 1]int
	overfull     bool // it has more codes than there are; that is no fault in a table that is never used
}

func (t *codeTable) build(lengths []uint8) {
	for i := range t.quick {
		t.quick[i] = noEntry
	}
	var counts, places [longestCode + 1]int
	for _, length := range lengths {
		counts[length]++
	}
	code, place := 0, 0
	for length := 1; length <= longestCode; length++ {
		places[length], t.shift[length], t.limit[length] = place, place-code, code+counts[length]
		place, code = place+counts[length], 2*t.limit[length]
	}
	t.overfull = t.limit[longestCode] > 1<<longestCode
	if t.overfull {
		return
	}
	for symbol, length := range lengths {
		entry, code := uint16(symbol)<<lengthBits|uint16(length), places[length]-t.shift[length]
		t.entries[places[length]] = entry
		places[length]++
		if length <= quickBits && symbol < len(lengths)-1 {
			for i := range 1 << (quickBits - length) {
				t.quick[code<<(quickBits-length)+i] = entry
			}
		}
	}
}

// search returns the entry for the code at the top of next, or noEntry.
func (t *codeTable) search(next uint64) uint16 {
	for length := 1; length <= longestCode && !t.overfull; length++ {
		if code := int(next >> (64 - length)); code < t.limit[length] {
			return t.entries[code+t.shift[length]]
		}
	}
	return noEntry
}
