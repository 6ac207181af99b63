package expr

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/millrace/millrace/internal/decimal"
)

// comparisons holds the outcomes for which each operator is true. != is the opposite of ==.
var comparisons = map[string]decimal.Outcome{
	"==": decimal.Equal,
	"<":  decimal.Less,
	"<=": decimal.Less | decimal.Equal,
	">":  decimal.Greater,
	">=": decimal.Greater | decimal.Equal,
}

// compare returns the test of whether a and b compare as wanted. Their kinds say how.
func (s *stage) compare(want decimal.Outcome, a, b *value) *node[*truths] {
	switch {
	case want == decimal.Equal && b.kind == nilKind:
		return s.isMissing(a)
	case want == decimal.Equal && a.kind == nilKind:
		return s.isMissing(b)
	case a.kind == numberKind || b.kind == numberKind:
		return s.compareAsNumbers(want, a.number(), b.number())
	case a.kind == testKind || b.kind == testKind: // spreadsheets write TRUE, and Python True
		return s.textTest(bytes.EqualFold, a.text(), b.text())
	case want != decimal.Equal && !a.bytewise && !b.bytewise,
		want == decimal.Equal && a.kind == fieldKind && b.kind == fieldKind && mayBeNumber(a) && mayBeNumber(b):
		return s.compareFields(want, a, b)
	}
	if text, constant := b.constant(); constant && want == decimal.Equal {
		return s.isOneOf(a.text(), []string{text})
	}
	return s.truths(s.compareTexts(want, a, b), a.text(), b.text())
}

// mayBeNumber is false for a constant that is no number, which equals only its own text.
func mayBeNumber(v *value) bool {
	reading := v.reading()
	return !reading.constant || isValue(reading.out.Vector[0])
}

func (s *stage) compareAsNumbers(want decimal.Outcome, a, b *node[*numbers]) *node[*truths] {
	var room [windowSize]uint8
	return s.truths(func(out *truths, rows []uint8) {
		xs, ys := a.eval(rows), b.eval(rows)
		for _, r := range decimal.CompareVectors(&out.is, &xs.Vector, &ys.Vector, want, rows, room[:0]) {
			switch x, y := xs.Vector[r], ys.Vector[r]; {
			case x != decimal.None && y != decimal.None:
				out.is[r] = want.Has(s.compareNumbers(x, y))
			case want == decimal.Equal:
				out.is[r] = x == y
			default:
				out.setMissing(r)
			}
		}
	}, a, b)
}

// compareFields compares two fields or computed texts: as numbers if both are, and as bytes if neither is.
func (s *stage) compareFields(want decimal.Outcome, a, b *value) *node[*truths] {
	left, right, leftText, rightText := a.reading(), b.reading(), a.text(), b.text()
	compareTexts := s.compareTexts(want, a, b)
	var room, textRoom [windowSize]uint8
	return s.truths(func(out *truths, rows []uint8) {
		if allDates(leftText.eval(rows), rows) && allDates(rightText.eval(rows), rows) {
			compareTexts(out, rows)
			return
		}
		xs, ys := left.eval(rows), right.eval(rows)
		asText := textRoom[:0]
		for _, r := range decimal.CompareVectors(&out.is, &xs.Vector, &ys.Vector, want, rows, room[:0]) {
			x, y := xs.Vector[r], ys.Vector[r]
			out.is[r] = false
			switch {
			case x == decimal.None && y == decimal.None && want != decimal.Equal:
				out.setMissing(r)
			case !isValue(x) && !isValue(y):
				asText = append(asText, r)
			case isValue(x) && isValue(y):
				out.is[r] = want.Has(s.compareNumbers(x, y))
			case want == decimal.Equal:
			case isMark(x):
				s.failText(r, a, leftText.eval(allRows[r:][:1]).at(r), causeOf(x))
			case isMark(y):
				s.failText(r, b, rightText.eval(allRows[r:][:1]).at(r), causeOf(y))
			default:
				out.setMissing(r)
			}
		}
		compareTexts(out, asText)
	}, left, right, leftText, rightText)
}

// allDates reports whether all the texts start as dates do, so that none needs to be tried as a number.
func allDates(in *texts, rows []uint8) bool {
	for _, r := range rows {
		if !startsLikeDate(in.at(r)) {
			return false
		}
	}
	return true
}

// A textSet tells whether a text is one of some constants. A text's length and first 8 bytes lead to a
// slot, and mostly settle the matter there. BenchmarkSteps/in times it.
type textSet struct {
	slots   []textSlot
	factor  uint64
	shift   uint
	texts   []string        // for each slot
	members map[string]bool // for the slots that several lead to
	long    bool            // a slot may not settle it
}

// A textSlot lets a text pass that has its head and size, but for the bits that are not in its mask.
type textSlot struct{ head, size, mask uint64 }

// golden spreads the bits of a word over the top ones of its product.
const golden = 0x9e3779b97f4a7c15

func newTextSet(members []string) *textSet {
	const slotsPerMember, mostBits, tries = 16, 12, 8
	size := min(bits.Len(uint(slotsPerMember*len(members))), mostBits)
	set := &textSet{slots: make([]textSlot, 1<<size), factor: golden, shift: uint(64 - size), texts: make([]string, 1<<size)}
	for try := 1; !set.fill(members) && try < tries && size < mostBits; try++ {
		set.factor *= golden
	}
	return set
}

// fill reports whether each member has a slot of its own.
func (set *textSet) fill(members []string) (apart bool) {
	const none = math.MaxUint64
	for i := range set.slots {
		set.slots[i] = textSlot{size: none, mask: none}
	}
	set.members, set.long, apart = map[string]bool{}, false, true
	for _, member := range members {
		var start [8]byte
		copy(start[:], member)
		own := textSlot{binary.BigEndian.Uint64(start[:]), uint64(len(member)), none}
		at := set.place(own.head, own.size)
		if set.slots[at].size != none && set.texts[at] != member || set.slots[at].mask == 0 {
			own.mask, apart = 0, false
		}
		set.slots[at], set.texts[at], set.members[member], set.long = own, member, true, set.long || !apart || len(member) > 8
	}
	return apart
}

func (set *textSet) place(head, size uint64) uint64 {
	return (head ^ head>>32 + size) * set.factor >> (set.shift & 63)
}

func (set *textSet) find(out *truths, in *texts, rows []uint8) {
	for _, r := range rows {
		head, size := in.head(r), uint64(in.size(r))
		slot := &set.slots[set.place(head, size)]
		out.is[r] = ((slot.head^head)|(slot.size^size))&slot.mask == 0
	}
	if !set.long {
		return
	}
	var room [windowSize]uint8
	for _, r := range out.pick(&room, rows, true) {
		if text, at := in.at(r), set.place(in.head(r), uint64(in.size(r))); set.slots[at].mask == 0 {
			out.is[r] = set.members[string(text)]
		} else {
			out.is[r] = set.texts[at] == string(text)
		}
	}
}

func (s *stage) isOneOf(text *node[*texts], members []string) *node[*truths] {
	set := newTextSet(members)
	return s.truths(func(out *truths, rows []uint8) { set.find(out, text.eval(rows), rows) }, text)
}

// isOneOfNumbers is isOneOf for numbers, which must ascend.
func (s *stage) isOneOfNumbers(number *node[*numbers], members []decimal.Small) *node[*truths] {
	// Small whole numbers, the usual members, are looked up directly.
	var direct [1024]bool
	for _, member := range members {
		if n, whole := member.Int(); whole && uint64(n) < uint64(len(direct)) {
			direct[n] = true
		}
	}
	return s.truths(func(out *truths, rows []uint8) {
		in := number.eval(rows)
		for _, r := range rows {
			x := in.Vector[r]
			out.is[r] = false
			if n, whole := x.Int(); whole && uint64(n) < uint64(len(direct)) {
				out.is[r] = direct[n]
			} else if x != decimal.None {
				_, out.is[r] = slices.BinarySearchFunc(members, x, s.compareNumbers)
			}
		}
	}, number)
}
