package extsort

import (
	"bytes"
	"slices"

	"github.com/millrace/millrace/internal/scan"
)

// A worker that distributes need not copy records into its batch first, if they are short, hold their keys, and lie in
// a text that lasts until it sorts. It borrows them: it only makes their items and words, and copies them from where
// they lie. Such an item has the value's offset in the text, above that the record's header, and then its range.

const (
	headerShift = 24
	longestLent = 1 << headerShift
)

// A loan is the text that a worker's items point into, and the size of their records.
type loan struct {
	text []byte
	size int
}

// borrow is AddAll for keys and values that lie in text[offset:], unless it reports false. Text must have slack, be the
// same in each call, and stay as it is until Sort or repay. One of those must come before any other way of adding.
func (w *Worker) borrow(text []byte, offset int, keys, values []scan.Span) bool {
	d, r := w.sorter.splitter.Load(), &w.records
	if d == nil || len(w.data) > 0 || len(text) > longestLent {
		return false
	}
	if w.loan.text == nil {
		w.loan.text, r.items, r.radix.words = text, r.items[:0], r.radix.words[:0]
	}
	n := len(r.items)
	items, words := slices.Grow(r.items, len(values))[:n+len(values)], slices.Grow(r.radix.words, len(values))[:n+len(values)]
	size := 0
	for i := 0; i < len(values); i++ {
		if scan.HasAVX2 {
			done, more := borrowAVX2(items[n+i:], words[n+i:], text, offset, keys[i:], values[i:], d.shared)
			if i, size = i+done, size+more; i == len(values) {
				break
			}
		}
		key, value := keys[i], values[i]
		if value.End-value.Start >= longMark || key.Start < value.Start || key.End > value.End {
			return false
		}
		header := value.End - value.Start | (key.Start-value.Start)<<8 | (key.End-key.Start)<<16
		items[n+i] = uint64(header)<<headerShift | uint64(offset+value.Start)
		if own := text[offset+key.Start : offset+key.End]; len(d.shared) == 0 || bytes.HasPrefix(own, d.shared) {
			words[n+i] = base(own).keyWord(layout{keyLen: len(own)}, len(d.shared))
		} else {
			words[n+i] = Word(own, d.shared)
		}
		size += value.End - value.Start
	}
	r.items, r.radix.words = items, words
	w.loan.size += size + shortHeader*len(values)
	return true
}

// repay copies the records that were borrowed into the batch.
func (w *Worker) repay() {
	if w.loan.text != nil {
		w.data = sized(w.data, w.loan.size+slack)[:w.loan.size]
		copyBorrowed(w.data, w.loan.text, w.records.items, new(uint32))
		w.loan = loan{}
	}
}

// copyBorrowed makes records of borrowed items, and notes where those of each range end.
func copyBorrowed(dst, text []byte, items []uint64, ends *uint32) {
	done, n := 0, 0
	if scan.HasAVX2 && len(items) > lookAhead {
		least := usualSize(items, func(item uint64) int { return int(byte(item >> headerShift)) })
		done, n = copyBorrowedAVX2(dst, text, items[:len(items)-lookAhead], ends, least)
	}
	for _, item := range items[done:] {
		header := int(item >> headerShift)
		base(dst).putShortHeader(n, header&0xff, header>>8&0xff, header>>16&0xff)
		n += shortHeader + copyWords(base(dst).at(n+shortHeader), base(text).at(int(item%longestLent)), header&0xff)
		*element(ends, item>>highDigit) = uint32(n)
	}
}
