package expr

// Comparing texts by their bytes. That puts ISO dates in order, and would give a wrong answer for a date in any other form
// beside one, so such a row is bad.

import (
	"bytes"
	"encoding/binary"
	"strings"

	"github.com/millrace/millrace/internal/datatype"
	"github.com/millrace/millrace/internal/decimal"
)

// heads is the vector of the first 8 bytes of a text, as texts.head gives them.
type heads struct {
	words [windowSize]uint64
	odd   uint64 // 0 if all of them look like 2026-01-
}

func (h *heads) reset()  { h.odd = 0 }
func (h *heads) spread() { spread(&h.words) }

// A head is shaped like 2026-01- if it differs from dateShape in none of the bits of dateMask. A few signs pass for digits.
const dateShape, dateMask = 0x30303030_2d3030_2d, 0xf0f0f0f0_fff0f0_ff

func unlikeDate(head uint64) uint64 { return (head ^ dateShape) & dateMask }

// headsOf returns the one node for the heads of a text, which all comparisons of it share.
func (s *stage) headsOf(text *node[*texts]) *node[*heads] {
	if s.heads[text] == nil {
		s.heads[text] = newNode(s, &blank.heads, func(out *heads, rows []uint8) {
			in, odd := text.eval(rows), out.odd
			for _, r := range rows {
				head := in.head(r)
				out.words[r], odd = head, odd|(head^dateShape)
			}
			out.odd = odd & dateMask
		}, text)
	}
	return s.heads[text]
}

// compareHeads decides most rows, dates included, by their first 8 bytes. It returns the
// rest, in room: those whose heads are equal, or may be those of an empty text. BenchmarkSteps/dates times it.
func compareHeads(out *truths, room *[windowSize]uint8, xs, ys *heads, want decimal.Outcome, rows []uint8) []uint8 {
	if want&decimal.Greater != 0 {
		xs, ys = ys, xs
	}
	is, lows, highs, open := &out.is, &xs.words, &ys.words, 0
	_, _, _, _ = is[0], lows[0], highs[0], room[0] // keeps the checks for nil out of the loop
	for _, r := range rows {
		x, y := lows[r], highs[r]
		is[r], room[uint8(open)] = x < y, r
		open += count(x == y) | count(min(x, y) == 0)
	}
	for i := 0; want == decimal.Equal && i < len(rows); i++ {
		is[rows[i]] = false
	}
	return room[:open]
}

// compareTexts returns the comparison of two values as bytes.
func (s *stage) compareTexts(want decimal.Outcome, a, b *value) func(out *truths, rows []uint8) {
	leftText, rightText := a.text(), b.text()
	left, right := s.headsOf(leftText), s.headsOf(rightText)
	ordering := want != decimal.Equal
	checksDates := ordering && mayBeDate(a) && mayBeDate(b)
	var room [windowSize]uint8
	return func(out *truths, rows []uint8) {
		xs, ys := left.eval(rows), right.eval(rows)
		for _, r := range compareHeads(out, &room, xs, ys, want, rows) {
			x, y := leftText.out.at(r), rightText.out.at(r)
			if size := len(x); size == len(y) && size > 8 && size <= 16 && xs.words[r] == ys.words[r] { // as two days of one month are
				a, b := binary.BigEndian.Uint64(x[size-8:]), binary.BigEndian.Uint64(y[size-8:])
				out.is[r] = want.Has(count(a > b) - count(a < b))
				continue
			}
			if min(len(x), len(y)) >= 16 && xs.words[r] == ys.words[r] { // or two times, in different minutes
				if a, b := binary.BigEndian.Uint64(x[8:]), binary.BigEndian.Uint64(y[8:]); a != b {
					out.is[r] = want.Has(count(a > b) - count(a < b))
					continue
				}
			}
			if checksDates && max(len(x), len(y)) > datatype.SecondsSize {
				x, y = datatype.TrimTime(x), datatype.TrimTime(y)
			}
			out.is[r] = want.Has(bytes.Compare(x, y))
			// An empty text is missing, unless it is a "" that was written out.
			if ordering && (len(x) == 0 && !a.quoted || len(y) == 0 && !b.quoted) {
				out.setMissing(r)
			}
		}
		if checksDates && xs.odd|ys.odd != 0 {
			s.checkDates(out, a, b, xs.odd != 0, ys.odd != 0, rows)
		}
	}
}

// mayBeDate is false for a value that asks for the order of bytes: string(x), and a quoted text with no digit.
func mayBeDate(v *value) bool {
	if text, constant := v.constant(); constant && v.quoted {
		return strings.ContainsAny(text, "0123456789")
	}
	return !v.bytewise
}

// checkDates makes the rows bad in which one value is an ISO date, and the other, if its side has any odd head, cannot be ordered beside it.
func (s *stage) checkDates(out *truths, a, b *value, oddA, oddB bool, rows []uint8) {
	check := func(date, other *value) {
		dates, others := date.text().out, other.text().out
		for _, r := range rows {
			switch text := others.at(r); {
			case !isISODate(dates, r, date.quoted) || unlikeDate(others.head(r)) == 0 || startsISODate(text, other.quoted):
			case decimal.IsMissing(text):
				out.setMissing(r)
			default:
				s.failText(r, other, text, errNotISO)
			}
		}
	}
	// A constant such as "2026" or "2026-01" passes beside any date.
	passes := func(v *value) bool { return v.text().constant && startsISODate(v.text().out.at(0), v.quoted) }
	if oddA && !passes(a) {
		check(b, a)
	}
	if oddB && !passes(b) {
		check(a, b)
	}
}

// isISODate reports whether a text starts as 2026-01-31 does. In quotes, 2026-01 will do.
func isISODate(in *texts, r uint8, quoted bool) bool {
	text := in.at(r)
	if len(text) >= len("2026-01-31") {
		return unlikeDate(in.head(r)) == 0 && startsISODate(text[:7], false) && text[5] <= '1' && text[8]-'0' <= 3 && text[9]-'0' <= 9
	}
	return quoted && len(text) == len("2026-01") && startsISODate(text, false) && text[5] <= '1'
}

// startsISODate reports whether a short text is a year or a month of ISO 8601. In quotes, any start of a date from its year on will do.
func startsISODate(text []byte, quoted bool) bool {
	const shape = "0000-00"
	if len(text) != len("2026") && len(text) != len(shape) && (!quoted || len(text) < len("2026") || len(text) > len(shape)) {
		return false
	}
	for i, b := range text {
		if b != shape[i] && (shape[i] == '-' || b-'0' > 9) {
			return false
		}
	}
	return true
}
