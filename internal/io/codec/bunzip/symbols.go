package bunzip

// Steps 4 and 3 are undone together, into the links of step 2. Symbols 0 and 1 are the digits 1 and 2 of a run's length,
// in base 2 and lowest first. The last symbol ends the block, and any other is a rank plus one.

import "encoding/binary"

func (d *decoder) readSymbols() error {
	d.reset()
	d.weight, d.size = 1, 0
	for _, selector := range d.selectors {
		table := &d.tables[selector]
		for left := groupSize; left > 0; left-- {
			if left = d.takeCommon(table, left); left == 0 {
				break
			}
			next := peek(d.data, d.bit)
			entry := table.quick[next>>(64-quickBits)]
			if entry == noEntry {
				entry = table.search(next)
			}
			d.bit += int(entry % (1 << lengthBits))
			switch symbol := int(entry >> lengthBits); {
			case entry == noEntry:
				return errCode
			case symbol == d.symbols-1:
				return nil
			case !d.unrank(symbol):
				return errBlockSize
			}
		}
	}
	return errTables
}

// unrank adds the links of the bytes that a symbol stands for, and reports whether they fit.
func (d *decoder) unrank(symbol int) bool {
	count := 1
	switch rank := symbol - 1; {
	case symbol < 2:
		count, d.weight = d.weight<<symbol, 2*d.weight
	case rank < 8:
		front, before := binary.LittleEndian.Uint64(d.recent[:]), uint64(1)<<(8*rank)-1
		binary.LittleEndian.PutUint64(d.recent[:], front&^(before<<8|0xff)|front&before<<8|front>>(8*rank)&0xff)
		d.weight = 1
	default:
		chosen := d.recent[rank]
		copy(d.recent[1:], d.recent[:rank])
		d.recent[0], d.weight = chosen, 1
	}
	if d.size+count > largestBlock {
		return false
	}
	l, run := d.unused[d.recent[0]], d.links[d.size:][:count]
	for i := range run {
		run[i], l = l, l+oneMore
	}
	d.unused[d.recent[0]], d.size = l, d.size+count
	return true
}
