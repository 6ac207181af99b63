package expr

// Tests have three results, as in SQL: true, false and missing.

import (
	"bytes"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/scan"
)

// truths is the vector of a test. A row that is missing is not true, so most readers need only look at is.
type truths struct {
	is         [windowSize]bool
	missing    [windowSize]bool
	anyMissing bool
}

func (t *truths) reset() {
	if t.anyMissing {
		t.missing, t.anyMissing = [windowSize]bool{}, false
	}
}

func (t *truths) spread() {
	spread(&t.is)
	spread(&t.missing)
}

func (t *truths) setMissing(r uint8) { t.is[r], t.missing[r], t.anyMissing = false, true, true }

// copyMissing makes those of the rows missing that are missing in another test.
func (t *truths) copyMissing(in *truths, rows []uint8) {
	if !in.anyMissing {
		return
	}
	for _, r := range rows {
		if in.missing[r] {
			t.setMissing(r)
		}
	}
}

func copyTruths(out, in *truths, rows []uint8) {
	for _, r := range rows {
		out.is[r] = in.is[r]
	}
	out.copyMissing(in, rows)
}

func (s *stage) truths(compute func(out *truths, rows []uint8), operands ...operand) *node[*truths] {
	return newNode(s, &blank.truths, compute, operands...)
}

// pick returns the rows that are true, or those that are not, in room, where rows itself may lie.
// It has no branch, since none could be predicted.
func (t *truths) pick(room *[windowSize]uint8, rows []uint8, want bool) []uint8 {
	if isWhole(rows) {
		return scan.Select(room, &t.is, len(rows), want)
	}
	n := 0
	for _, r := range rows {
		room[uint8(n)] = r
		n += count(t.is[r] == want)
	}
	return room[:n]
}

// undecided returns the rows in which the test does not have the decisive result.
func (t *truths) undecided(room *[windowSize]uint8, rows []uint8, decisive bool) []uint8 {
	if !t.anyMissing {
		return t.pick(room, rows, !decisive)
	}
	open := room[:0]
	for _, r := range rows {
		if t.missing[r] || t.is[r] != decisive {
			open = append(open, r)
		}
	}
	return open
}

// logical returns "a or b" if decisive is true, and "a and b" if it is false.
func (s *stage) logical(a, b *node[*truths], decisive bool) *node[*truths] {
	var room [windowSize]uint8
	return s.truths(func(out *truths, rows []uint8) {
		first := a.eval(rows)
		open := first.undecided(&room, rows, decisive)
		second := b.eval(open)
		for _, r := range rows {
			out.is[r] = decisive
		}
		copyTruths(out, second, open)
		if first.anyMissing {
			out.copyMissing(first, second.undecided(&room, open, decisive))
		}
	}, a, b)
}

func (s *stage) not(test *node[*truths]) *node[*truths] {
	return s.truths(func(out *truths, rows []uint8) {
		in := test.eval(rows)
		for _, r := range rows {
			out.is[r] = !in.is[r]
		}
		out.copyMissing(in, rows)
	}, test)
}

func (s *stage) printTruths(test *node[*truths]) *node[*texts] {
	words := withSlack([]byte("falsetrue"))
	spans := [2]batch.Span{{End: len("false")}, {Start: len("false"), End: len(words)}}
	return s.texts(func(out *texts, rows []uint8) {
		in := test.eval(rows)
		out.data = words
		for _, r := range rows {
			if out.spans[r], out.types[r] = spans[count(in.is[r])], batch.Literal; in.missing[r] {
				out.spans[r], out.types[r] = batch.Span{}, batch.Missing
			}
		}
	}, test)
}

// readTruths returns a JSON value, or a test that has become a column, as a test.
func (s *stage) readTruths(v *value) *node[*truths] {
	text := v.text()
	return s.truths(func(out *truths, rows []uint8) {
		in := text.eval(rows)
		for _, r := range rows {
			word := in.at(r)
			out.is[r] = isWord(word, "true")
			switch {
			case len(word) == 0:
				out.setMissing(r)
			case !out.is[r] && !isWord(word, "false"):
				s.failText(r, v, word, errNotTest)
			}
		}
	}, text)
}

// isWord reports whether a text is an ASCII word in any letter case.
func isWord(text []byte, word string) bool {
	return len(text) == len(word) && (string(text) == word || bytes.EqualFold(text, []byte(word)))
}
