package shuffle

import (
	"github.com/millrace/millrace/internal/extsort"
	"github.com/millrace/millrace/internal/keyspec"
	"github.com/millrace/millrace/internal/record"
	"github.com/millrace/millrace/internal/scan"
)

// A keyer gives lines their keys. Each goroutine has its own.
type keyer struct {
	*order
	offsets []uint32
	encoded []byte
}

func (o *order) newKeyer() *keyer { return &keyer{order: o} }

// addLines adds the lines of a block to a batch, each with its end.
func (k *keyer) addLines(batch *extsort.Batch, block *record.Block) {
	k.survey.see(block)
	data, first := block.Data, &k.keys[0]
	inPlace := len(k.keys) == 1 && first.Order == keyspec.Order{}
	if inPlace && !k.fields.Blanks && first.Start == keyspec.FirstField.Start && first.End == keyspec.FirstField.End && !block.Oversized() {
		k.addByFirstField(batch, data)
		return
	}
	start := uint32(0)
	for _, end := range k.lineEnds(data) {
		line, whole := data[start:end], data[start:end+1]
		if start = end + 1; inPlace {
			from, to := k.fields.Span(line, first)
			batch.AddWithin(whole, from, to)
		} else {
			batch.Add(k.encode(line), whole)
		}
	}
}

// addByFirstField is the default, which finds all separators and line ends in one pass.
func (k *keyer) addByFirstField(batch *extsort.Batch, data []byte) {
	k.offsets = scan.Offsets(k.offsets, data, k.fields.Sep, k.end)
	offsets, start := k.offsets, uint32(0)
	for i := 0; i < len(offsets); i++ {
		keyEnd := offsets[i]
		for data[offsets[i]] != k.end {
			i++
		}
		end := offsets[i] + 1
		batch.AddWithin(data[start:end], 0, int(keyEnd-start))
		start = end
	}
}

func (k *keyer) lineEnds(data []byte) []uint32 {
	k.offsets = scan.Offsets(k.offsets, data, k.end, k.end)
	return k.offsets
}

// encode returns the keys of a line as one string of bytes, which the next call overwrites.
func (k *keyer) encode(line []byte) []byte {
	k.encoded = k.fields.AppendKeys(k.encoded[:0], line, k.keys)
	return k.encoded
}
