package mapper

// A few thousand short words make up most of any text. A word count keeps those in a small array that stays in the
// processor's cache, where each costs one multiplication and one comparison, and only the rest go to the big table.

import (
	"encoding/binary"
	"math/bits"

	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/engine/agg"
	"github.com/millrace/millrace/internal/row"
)

const (
	batchWords = 512 // the most that scan.Runs gives at once
	commonBits = 15
	commonSize = 16 << commonBits // bytes

	// The array is not worth its making for fewer words than commonFrom. After each commonFor words it is emptied,
	// so that it follows a text whose words change.
	commonFrom = 1 << 15
	commonFor  = 1 << 24
)

// commonWords counts words of up to 8 bytes. Each has one slot that it may take. A word holds its slot for good
// once it has come twice with no other in between, which favours the frequent ones.
type commonWords struct {
	slots  [1 << commonBits]wordCount
	missed [batchWords]uint8 // for each word of a batch
}

type wordCount struct {
	word  uint64 // as packWord gives it
	count uint64 // not counting the time when it took the slot
}

// packWord puts a word's bytes at the top of a number, with zeros below, or returns 0 if there are more than 8.
// No word holds a space, so with the space turned into 0 the number also tells the length.
func packWord(text []byte, word row.Span) uint64 {
	return (binary.LittleEndian.Uint64(text[word.Start:word.Start+8]) ^ ' '*eachByte) << uint(64-8*(word.End-word.Start))
}

func appendUnpacked(dst []byte, packed uint64) []byte {
	padding := bits.TrailingZeros64(packed) / 8
	return binary.LittleEndian.AppendUint64(dst, (packed^' '*eachByte)>>(8*padding))[:len(dst)+8-padding]
}

func (c *commonWords) reset() {
	clear(c.slots[:])
	c.slots[0] = wordCount{word: 1, count: 1} // all long words lead here, so it is taken by what is no word
}

const golden = 0x9e3779b97f4a7c15

// takePortable counts the words that have a slot, and returns the others, in the same memory. It has no branch, since
// none could be predicted. BenchmarkCommonWords times it, and take, which on amd64 is its twin in assembly.
func (c *commonWords) takePortable(text []byte, words []row.Span) []row.Span {
	missed := c.missed[:len(words)]
	for i, word := range words {
		packed := packWord(text, word)
		slot := &c.slots[packed*golden>>(64-commonBits)]
		holder, count := slot.word, slot.count
		miss := uint8(1)
		if holder == packed {
			miss = 0
		}
		if count == 0 {
			holder = packed
		}
		slot.word, slot.count, missed[i] = holder, count+1-uint64(miss), miss
	}
	// In the loop above, each slot would have to wait for the store of the word before.
	left := 0
	for i, word := range words {
		words[left] = word
		left += int(missed[i])
	}
	return words[:left]
}

// moveTo adds the counts to a table of sums, and starts afresh.
func (c *commonWords) moveTo(table *agg.Table) error {
	var words buffer
	var counts []decimal.Small
	for _, slot := range c.slots[1:] {
		if slot.count > 0 {
			words.add(appendUnpacked(words.Data, slot.word))
			counts = append(counts, decimal.Whole(int64(slot.count)))
		}
	}
	c.reset()
	keys := words.column()
	return table.Add(keys.Data, keys.Spans, []agg.Column{{Data: keys.Data, Spans: keys.Spans}, {Numbers: counts}})
}

// addWords is addKeys for a batch of scan.Runs.
func (c *combiner) addWords(text []byte, words []row.Span) error {
	c.words += len(words)
	if !c.sumsWords || !c.addsOnes() || c.words < commonFrom {
		return c.addKeys(text, words)
	}
	if c.common == nil {
		c.common = new(commonWords)
		c.common.reset()
	}
	if err := c.addKeys(text, c.common.take(text, words)); err != nil || c.words < commonFor {
		return err
	}
	return c.settle()
}

// settle puts into the table what has been counted beside it.
func (c *combiner) settle() error {
	if c.common == nil {
		return nil
	}
	c.words = commonFrom
	return c.common.moveTo(c.table)
}
