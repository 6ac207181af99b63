package expr

// Finding one text in another. Most texts are short and what is looked for is a constant, so one vector pass over a
// window gives each row a word of the places that matter. Only the other rows are searched.

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/pattern"
	"github.com/millrace/millrace/internal/scan"
)

// byteMarks holds a word for each row, as scan.Set.MarkEach gives it.
type byteMarks [windowSize]uint64

func (m *byteMarks) find(set *scan.Set, in *texts, rows []uint8) {
	if isWhole(rows) {
		set.MarkEach(m[:], in.data, in.spans[:len(rows)])
		return
	}
	var spans [windowSize]batch.Span
	var found byteMarks
	take(spans[:], &in.spans, rows)
	set.MarkEach(found[:], in.data, spans[:len(rows)])
	place(m[:], found[:len(rows)], rows)
}

// A finder gives the places of one text in another. If that is a constant, most are known from one look at all rows.
type finder struct {
	part        *node[*texts]
	first, last *scan.Set // its ends, or nil
	places      byteMarks
}

func newFinder(part *node[*texts]) *finder {
	f := &finder{part: part}
	if text := view(part.out.at(0)); part.constant && text != "" {
		f.first, f.last = scan.NewSet(text[:1]), scan.NewSet(text[len(text)-1:])
	}
	return f
}

// find sets places to where the part starts in each text, with no overlap, or to scan.Long for a row that must be searched.
func (f *finder) find(in *texts, rows []uint8) {
	if f.part.eval(rows); f.first == nil {
		for _, r := range rows {
			f.places[r] = scan.Long
		}
		return
	}
	part := f.part.out.at(0)
	if f.places.find(f.first, in, rows); len(part) == 1 {
		return
	}
	var ends byteMarks
	ends.find(f.last, in, rows)
	for _, r := range rows {
		maybe := f.places[r] & (ends[r] >> (len(part) - 1))
		for f.places[r] &= scan.Long; maybe != 0 && f.places[r] < scan.Long; maybe &= maybe - 1 {
			if at := bits.TrailingZeros64(maybe); len(part) == 2 || bytes.HasPrefix(in.at(r)[at:], part) {
				f.places[r] |= 1 << at
				maybe &^= (1<<len(part) - 2) << at
			}
		}
	}
}

// replace returns a text with every old replaced by its substitute. An empty old is nowhere.
func (s *stage) replace(label string, args []*value) *value {
	text, old, substitute := args[0].text(), newFinder(args[1].text()), args[2].text()
	return s.textValue(textKind, label, s.builtTexts(func(out *texts, rows []uint8) {
		in, substitutes := text.eval(rows), substitute.eval(rows)
		old.find(in, rows)
		for _, r := range rows {
			whole, from, to, places := in.at(r), old.part.out.at(r), substitutes.at(r), old.places[r]
			times, searched := bits.OnesCount64(places), places >= scan.Long
			if searched {
				times = bytes.Count(whole, from) * count(len(from) > 0)
			}
			if out.spans[r] = (batch.Span{}); !s.affordText(r, &out.data, len(whole)+times*(len(to)-len(from))) {
				continue
			}
			data, done := out.data, 0
			for ; times > 0; times, places = times-1, places&(places-1) {
				at := bits.TrailingZeros64(places)
				if searched {
					at = done + bytes.Index(whole[done:], from)
				}
				data, done = scan.AppendShort(scan.AppendShort(data, whole[done:at]), to), at+len(from)
			}
			out.put(r, scan.AppendShort(data, whole[done:]))
		}
	}, text, old.part, substitute), false)
}

// contains returns the test of whether a constant is in a text. Long texts are left to a pattern, which searches many at once.
func (s *stage) contains(text, part *node[*texts], literal *pattern.Pattern) *node[*truths] {
	f, general := newFinder(part), s.matchesFixed(text, literal)
	return s.truths(func(out *truths, rows []uint8) {
		in := text.eval(rows)
		const usuallyShort = 48
		if in.size(rows[0]) > usuallyShort {
			copyTruths(out, general.eval(rows), rows)
			return
		}
		f.find(in, rows)
		for _, r := range rows {
			if out.is[r] = f.places[r] != 0; f.places[r] >= scan.Long {
				out.is[r] = bytes.Contains(in.at(r), part.out.at(r))
			}
		}
	}, text)
}

// edgeTest is startsWith or endsWith for a constant of at most 8 bytes, which one word compares.
func (s *stage) edgeTest(text *node[*texts], part string, atEnd bool) *node[*truths] {
	var padded [8]byte
	size := copy(padded[:], part)
	want, mask, towardEnd := binary.BigEndian.Uint64(padded[:]), headMasks[size], -count(atEnd)
	return s.truths(func(out *truths, rows []uint8) {
		in := text.eval(rows)
		for _, r := range rows {
			span := in.spans[r]
			spare := span.End - span.Start - size
			at := span.Start + spare&^(spare>>63)&towardEnd
			out.is[r] = binary.BigEndian.Uint64(in.data[at:at+8])&mask^want|uint64(spare>>63) == 0
		}
	}, text)
}
