package agg

import (
	"bytes"
	"hash/maphash"
	"slices"
	"strconv"

	"github.com/millrace/millrace/internal/scan"
)

// texts is a part that keeps values as they are written: all, the different ones, the first or the last.
type texts struct {
	kind   partKind
	data   []byte
	values []scan.Span
	// For distinctTexts: an open-addressed set of indexes into values, each plus one. It is built on
	// demand, since searching a few values is quicker than hashing one.
	index []uint32
}

const fewTexts = 8

var textSeed = maphash.MakeSeed()

func (t *texts) reset() {
	t.data, t.values, t.index = emptied(t.data), emptied(t.values), emptied(t.index)
}

func (t *texts) text(s scan.Span) []byte { return t.data[s.Start:s.End] }

func (t *texts) add(value []byte) {
	switch {
	case t.kind == lastText:
		t.reset()
	case t.kind == firstText && len(t.values) > 0, t.kind == distinctTexts && !t.claim(value):
		return
	}
	t.values = append(t.values, scan.Span{Start: len(t.data), End: len(t.data) + len(value)})
	t.data = append(t.data, value...)
}

// claim reports whether value is new, and if so enters it in the index as the next of t.values.
func (t *texts) claim(value []byte) bool {
	if len(t.values) < fewTexts {
		return !slices.ContainsFunc(t.values, func(s scan.Span) bool { return bytes.Equal(t.text(s), value) })
	}
	if 2*len(t.values) >= len(t.index) {
		t.reindex()
	}
	slot := t.slot(value)
	if *slot != 0 {
		return false
	}
	*slot = uint32(len(t.values) + 1)
	return true
}

func (t *texts) reindex() {
	size := 8 * fewTexts
	for size <= 2*len(t.values) {
		size *= 2
	}
	t.index = extended(t.index[:0], size)
	clear(t.index)
	for i, s := range t.values {
		*t.slot(t.text(s)) = uint32(i + 1)
	}
}

// slot returns where in the index value is, or belongs.
func (t *texts) slot(value []byte) *uint32 {
	for at := maphash.Bytes(textSeed, value); ; at++ {
		slot := &t.index[at&uint64(len(t.index)-1)]
		if *slot == 0 || bytes.Equal(t.text(t.values[*slot-1]), value) {
			return slot
		}
	}
}

func (t *texts) merge(later part) {
	other := later.(*texts)
	for _, s := range other.values {
		t.add(other.text(s))
	}
}

func (t *texts) cost() int64 {
	if t.kind == firstText || t.kind == lastText {
		return 0
	}
	return 3*int64(len(t.data)) + 48*int64(len(t.values))
}

// ordered returns the values in the order in which they are printed.
func (t *texts) ordered() []scan.Span {
	if t.kind == distinctTexts {
		slices.SortFunc(t.values, func(a, b scan.Span) int { return bytes.Compare(t.text(a), t.text(b)) })
		t.index = t.index[:0]
	}
	return t.values
}

func (t *texts) join(dst []byte, between string) []byte {
	dst = slices.Grow(dst, len(t.data)+len(t.values)*len(between)+1)
	for i, s := range t.ordered() {
		if i > 0 {
			dst = append(dst, between...)
		}
		dst = append(dst, t.text(s)...)
	}
	return dst
}

func (t *texts) encode(dst []byte) []byte {
	for i, s := range t.ordered() {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = strconv.AppendInt(dst, int64(s.End-s.Start), 10)
		dst = append(append(dst, ':'), t.text(s)...)
	}
	return dst
}

func (t *texts) decode(text []byte) ([]byte, bool) {
	return decodeList(text, func(text []byte) ([]byte, bool) {
		size, text, ok := cutCount(text, len(text))
		if !ok || len(text) <= size || text[0] != ':' {
			return nil, false
		}
		value := text[1 : 1+size]
		t.add(value)
		return text[1+size:], bytes.IndexByte(value, '\n') < 0 // which no line holds, and would forge one
	})
}
