package expr

// The functions of text. A character is one of UTF-8, or a byte that is no part of one.

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
	"golang.org/x/text/unicode/norm"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/pattern"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/scan"
)

// textTests are the operators that look for one text in another.
var textTests = map[string]func(text, part []byte) bool{
	"contains":   bytes.Contains,
	"startsWith": bytes.HasPrefix,
	"endsWith":   bytes.HasSuffix,
}

func (s *stage) textTest(test func(text, part []byte) bool, a, b *node[*texts]) *node[*truths] {
	return s.truths(func(out *truths, rows []uint8) {
		xs, ys := a.eval(rows), b.eval(rows)
		for _, r := range rows {
			out.is[r] = test(xs.at(r), ys.at(r))
		}
	}, a, b)
}

// allBut returns the set of all bytes but the ASCII ones of a text.
func allBut(members string) *scan.Set {
	var others []byte
	for b := range 256 {
		if b >= utf8.RuneSelf || strings.IndexByte(members, byte(b)) < 0 {
			others = append(others, byte(b))
		}
	}
	return scan.NewSet(string(others))
}

var pastASCII = sync.OnceValue(func() *scan.Set {
	high := make([]byte, 256-utf8.RuneSelf)
	for i := range high {
		high[i] = byte(utf8.RuneSelf + i)
	}
	return scan.NewSet(string(high))
})

func (s *stage) countCharacters(text *node[*texts]) *node[*numbers] {
	return s.numbers(func(out *numbers, rows []uint8) {
		var wide byteMarks
		in := text.eval(rows)
		wide.find(pastASCII(), in, rows)
		for _, r := range rows {
			if out.Vector[r] = decimal.Whole(int64(in.size(r))); wide[r] != 0 && (wide[r] != scan.Long || !isASCII(in.at(r))) {
				out.Vector[r] = decimal.Whole(int64(utf8.RuneCountInString(view(in.at(r)))))
			}
		}
	}, text)
}

// measure returns the number that f makes of a text.
func (s *stage) measure(label string, v *value, f func(text []byte) decimal.Small) *value {
	text := v.text()
	return s.numberValue(label, s.numbers(func(out *numbers, rows []uint8) {
		in := text.eval(rows)
		for _, r := range rows {
			out.Vector[r] = f(in.at(r))
			if out.Vector[r] == decimal.None {
				s.failText(r, v, in.at(r), decimal.ErrSyntax)
			}
		}
	}, text))
}

// hashText is the top 53 bits of XXH3, which any reader of JSON holds exactly. Samples rest on it, so
// it must never change.
func hashText(text []byte) decimal.Small { return decimal.Whole(int64(xxh3.Hash(text) >> 11)) }

// cut returns the part of a's text that f picks, given b's.
func (s *stage) cut(label string, a, b *value, f func(text, other []byte) (from, to int)) *value {
	text, other := a.text(), b.text()
	return s.textValue(textKind, label, s.texts(func(out *texts, rows []uint8) {
		xs, ys := text.eval(rows), other.eval(rows)
		out.data = xs.data
		for _, r := range rows {
			from, to := f(xs.at(r), ys.at(r))
			out.spans[r] = batch.Span{Start: xs.spans[r].Start + from, End: xs.spans[r].Start + to}
		}
	}, text, other), false)
}

// trim drops white space, or the characters of a second argument, from both ends.
func (s *stage) trim(label string, args []*value) *value {
	general, members, constant := trimSpace, " \t\n\v\f\r\u00a0", true // the last stands for all past ASCII
	if len(args) > 1 {
		general = trimCharacters
		members, constant = args[1].constant()
	}
	if !constant {
		return s.cut(label, args[0], args[1], general)
	}
	text, stays, set := args[0].text(), allBut(members), []byte(members)
	doubtful := byte(utf8.RuneSelf * count(!isASCII(withSlack(set)))) // the bit of a byte that may be part of a member
	return s.textValue(textKind, label, s.texts(func(out *texts, rows []uint8) {
		var kept byteMarks
		in := text.eval(rows)
		out.data = in.data
		kept.find(stays, in, rows)
		for _, r := range rows {
			start, from, to := in.spans[r].Start, bits.TrailingZeros64(kept[r])&63, bits.Len64(kept[r])
			if to == 64 || to > 0 && (in.data[start+from]|in.data[start+to-1])&doubtful != 0 {
				from, to = general(in.at(r), set)
			}
			out.spans[r] = batch.Span{Start: start + from, End: start + to}
		}
	}, text), false)
}

func trimSpace(text, _ []byte) (from, to int) {
	from = len(text) - len(bytes.TrimLeftFunc(text, unicode.IsSpace))
	return from, from + len(bytes.TrimSpace(text[from:]))
}

func trimCharacters(text, set []byte) (from, to int) {
	inSet := func(r rune) bool { return bytes.ContainsRune(set, r) }
	from = len(text) - len(bytes.TrimLeftFunc(text, inSet))
	return from, from + len(bytes.TrimRightFunc(text[from:], inSet))
}

func trimPrefix(text, prefix []byte) (from, to int) {
	return len(text) - len(bytes.TrimPrefix(text, prefix)), len(text)
}

func trimSuffix(text, suffix []byte) (from, to int) { return 0, len(bytes.TrimSuffix(text, suffix)) }

// sliceText returns text[from:to], by characters. BenchmarkSteps/slice times it.
func (s *stage) sliceText(text *node[*texts], from, to *node[*numbers]) *node[*texts] {
	// Most slices have fixed places near the start of ASCII texts, where characters are bytes.
	head, hasHead := from.out.Vector[0].Int()
	tail, hasTail := to.out.Vector[0].Int()
	fixed := from.constant && to.constant && hasHead && hasTail && 0 <= head && head <= tail
	return s.texts(func(out *texts, rows []uint8) {
		var wide byteMarks
		in, froms, tos := text.eval(rows), from.eval(rows), to.eval(rows)
		if out.data = in.data; fixed {
			wide.find(pastASCII(), in, rows)
		}
		reach := uint64(1)<<uint64(tail) - 1
		for _, r := range rows {
			if span := in.spans[r]; fixed && wide[r]&reach == 0 {
				out.spans[r] = batch.Span{Start: min(span.Start+int(head), span.End), End: min(span.Start+int(tail), span.End)}
				continue
			}
			first, hasFirst := froms.Vector[r].Int()
			last, hasLast := tos.Vector[r].Int()
			out.spans[r] = batch.Span{}
			if hasFirst && hasLast {
				base, whole := in.spans[r].Start, in.at(r)
				start := offsetOf(whole, int(first))
				out.spans[r] = batch.Span{Start: base + start, End: base + max(start, offsetOf(whole, int(last)))}
			}
		}
	}, text, from, to)
}

// offsetOf returns where character n starts, counted from the end if it is negative, but within the text.
func offsetOf(text []byte, n int) int {
	switch {
	case n >= len(text):
		return len(text)
	case n == 0 || n > 0 && isASCII(text[:n]):
		return n
	}
	at := 0
	for ; n > 0 && at < len(text); n-- {
		_, size := utf8.DecodeRune(text[at:])
		at += size
	}
	if n < 0 {
		for at = len(text); n < 0 && at > 0; n++ {
			_, size := utf8.DecodeLastRune(text[:at])
			at -= size
		}
	}
	return at
}

// isASCII needs 8 bytes of capacity past the text.
func isASCII(text []byte) bool {
	const tops = 0x8080808080808080
	var seen uint64
	for ; len(text) > 8; text = text[8:] {
		seen |= binary.LittleEndian.Uint64(text)
	}
	return (seen|binary.LittleEndian.Uint64(text[:8])<<(64-8*uint(len(text))))&tops == 0
}

// rewrite returns what f appends for a text, which is at most a few times as long.
func (s *stage) rewrite(label string, v *value, f func(dst, text []byte) []byte) *value {
	text := v.text()
	return s.textValue(textKind, label, s.builtTexts(func(out *texts, rows []uint8) {
		in := text.eval(rows)
		for _, r := range rows {
			out.spans[r] = batch.Span{}
			if s.affordText(r, &out.data, in.size(r)) {
				out.put(r, f(out.data, in.at(r)))
			}
		}
	}, text), false)
}

// caseMapper returns the function that changes each letter to unicode.LowerCase or unicode.UpperCase.
func caseMapper(to int) func(dst, text []byte) []byte {
	first := byte('A')
	if to == unicode.UpperCase {
		first = 'a'
	}
	return func(dst, text []byte) []byte {
		dst = slices.Grow(dst, len(text)+8)
		for at := 0; at < len(text); {
			const ones, tops = 0x0101010101010101, 0x8080808080808080
			size := min(len(text)-at, 8)
			if word := binary.LittleEndian.Uint64(text[at:at+8]) & (1<<(8*size) - 1); word&tops == 0 {
				letters := (word + uint64(0x80-first)*ones) &^ (word + uint64(0x80-first-26)*ones) & tops
				dst, at = binary.LittleEndian.AppendUint64(dst, word^letters>>2)[:len(dst)+size], at+size
				continue
			}
			if b := text[at]; b < utf8.RuneSelf {
				dst = append(dst, b^byte(count(b-first < 26))<<5)
				at++
				continue
			}
			r, size := utf8.DecodeRune(text[at:])
			if size == 1 {
				dst = append(dst, text[at])
			} else {
				dst = utf8.AppendRune(dst, unicode.To(to, r))
			}
			at += size
		}
		return dst
	}
}

func appendNFC(dst, text []byte) []byte {
	if norm.NFC.QuickSpan(text) == len(text) {
		return append(dst, text...)
	}
	// Appending to dst itself would combine a leading accent with the row before.
	return append(dst, norm.NFC.Append(dst[len(dst):], text...)...)
}

func (s *stage) concatenate(label string, args []*value) *value {
	var parts []*node[*texts]
	var operands []operand
	for _, arg := range args {
		parts, operands = append(parts, arg.text()), append(operands, arg.text())
	}
	ins := make([]*texts, len(parts))
	v := s.textValue(textKind, label, s.builtTexts(func(out *texts, rows []uint8) {
		for i, part := range parts {
			ins[i] = part.eval(rows)
		}
		s.putJoined(out, rows, ins...)
	}, operands...), false)
	v.joins, v.backspace = true, slices.ContainsFunc(args, func(arg *value) bool { return arg.backspace })
	return v
}

// putJoined gives each of the rows a copy of its texts, end to end.
func (s *stage) putJoined(out *texts, rows []uint8, parts ...*texts) {
	for _, r := range rows {
		size := 0
		for _, part := range parts {
			size += part.size(r)
		}
		if out.spans[r] = (batch.Span{}); !s.affordText(r, &out.data, size) {
			continue
		}
		data := out.data
		for _, part := range parts {
			data = scan.AppendShort(data, part.at(r))
		}
		out.put(r, data)
	}
}

// A setting is an argument that must be prepared before use, such as a pattern or a time zone. It is
// nearly always a constant, and otherwise is prepared again whenever it changes.
type setting[T any] struct {
	*node[*texts]
	value   *value
	prepare func(text string) (T, error)

	ready    bool
	text     string
	prepared T
	err      error
}

// newSetting refuses a constant that cannot be prepared.
func newSetting[T any](c *compiler, v *value, hint string, prepare func(string) (T, error)) *setting[T] {
	st := &setting[T]{node: v.text(), value: v, prepare: prepare}
	if text, constant := v.constant(); constant {
		st.set(text)
		if st.err != nil {
			c.fail(v.at, hint, "%s is %w", problem.Quote(text), st.err)
		}
	}
	return st
}

func (st *setting[T]) set(text string) {
	st.ready, st.text = true, text
	st.prepared, st.err = st.prepare(text)
}

// at returns the setting for a row that it was evaluated for, or makes the row bad.
func (st *setting[T]) at(r uint8) (prepared T, ok bool) {
	if !st.constant && (!st.ready || st.text != string(st.out.at(r))) {
		st.set(string(st.out.at(r)))
	}
	if st.err != nil {
		st.stage.failText(r, st.value, st.out.at(r), st.err)
	}
	return st.prepared, st.err == nil
}

func (c *compiler) pattern(v *value) *setting[*pattern.Pattern] {
	if v.backspace {
		c.fail(v.at, "write a pattern in backquotes, as in `\\bword\\b`", `in quotes, \b is a backspace and not the edge of a word`)
	}
	return newSetting(c, v, "the syntax is RE2's, which has no look-around or back-references", func(text string) (*pattern.Pattern, error) {
		if len(text) > maxLength {
			return nil, fmt.Errorf("longer than the %d KiB that a pattern may have", maxLength>>10)
		}
		p, err := pattern.Compile(text)
		if err != nil {
			return nil, fmt.Errorf("not a pattern: %w", err)
		}
		return p, nil
	})
}

func (s *stage) matches(text *node[*texts], patterns *setting[*pattern.Pattern]) *node[*truths] {
	if patterns.constant && patterns.err == nil {
		return s.matchesFixed(text, patterns.prepared)
	}
	return s.truths(func(out *truths, rows []uint8) {
		in := text.eval(rows)
		patterns.eval(rows)
		for _, r := range rows {
			p, ok := patterns.at(r)
			out.is[r] = ok && p.Match(in.at(r))
		}
	}, text, patterns)
}

func (s *stage) matchesFixed(text *node[*texts], p *pattern.Pattern) *node[*truths] {
	return s.truths(func(out *truths, rows []uint8) {
		in := text.eval(rows)
		if isWhole(rows) {
			p.MatchEach(out.is[:], in.data, in.spans[:len(rows)])
			return
		}
		var spans [windowSize]batch.Span
		var found [windowSize]bool
		take(spans[:], &in.spans, rows)
		p.MatchEach(found[:], in.data, spans[:len(rows)])
		place(out.is[:], found[:len(rows)], rows)
	}, text)
}

// extract returns group 1 of the first match, or all of the match if the pattern has no group.
func (s *stage) extract(text *node[*texts], patterns *setting[*pattern.Pattern]) *node[*texts] {
	room := make([]int, 0, 8)
	return s.texts(func(out *texts, rows []uint8) {
		in := text.eval(rows)
		patterns.eval(rows)
		out.data = in.data
		for _, r := range rows {
			out.spans[r], out.types[r] = batch.Span{}, batch.Missing
			p, ok := patterns.at(r)
			if !ok {
				continue
			}
			places := p.Find(room, in.at(r))
			if len(places) > 2 {
				places = places[2:]
			}
			if base := in.spans[r].Start; places != nil && places[0] >= 0 {
				out.spans[r], out.types[r] = batch.Span{Start: base + places[0], End: base + places[1]}, batch.String
			}
		}
	}, text, patterns)
}
