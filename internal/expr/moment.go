package expr

// A date or a timestamp that the input holds as a count of days or of parts of a second is compared as that count.
// Its text grows with it, so a constant beside it comes down to the first count whose text is not below the constant.

import (
	"bytes"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/datatype"
	"github.com/millrace/millrace/internal/decimal"
)

// mirrored returns the outcomes of b and a, for those of a and b.
func mirrored(want decimal.Outcome) decimal.Outcome {
	return want&decimal.Equal | want&decimal.Less<<2 | want&decimal.Greater>>2
}

// A momentTest orders a field and another, or a constant.
type momentTest struct {
	*stage
	want         decimal.Outcome
	field, other int
	constant     []byte // if set, in place of other

	of    *datatype.Type // the type that limit was found for
	limit int64
}

// orMoments returns a test with the results of asTexts, which orders a and b, that takes their counts where there are any.
func (s *stage) orMoments(asTexts *node[*truths], want decimal.Outcome, a, b *value) *node[*truths] {
	if !a.read {
		a, want, b = b, mirrored(want), a
	}
	if !a.read || want == decimal.Equal || s.parent != nil || s.opts.HoldsJSON == nil || len(s.opts.Missing) > 0 {
		return asTexts
	}
	t := &momentTest{stage: s, want: want, field: a.field, other: b.field}
	if !b.read {
		if b.kind == numberKind || b.kind == testKind || !b.text().constant || !mayBeDate(b) {
			return asTexts
		}
		texts := b.text().out
		if t.constant = texts.at(0); !isISODate(texts, 0, b.quoted) && (!b.quoted || !startsISODate(t.constant, true)) {
			return asTexts
		}
		t.constant = datatype.TrimTime(t.constant)
	}
	test := s.truths(func(out *truths, rows []uint8) {
		if xs, ys, ok := t.operands(); ok {
			t.compare(out, xs, ys, rows)
		} else {
			copyTruths(out, asTexts.eval(rows), rows)
		}
	}, asTexts)
	s.moments[test] = t
	return test
}

// operands returns the counts of the two sides, from the window's first row on, if the input has them. A constant has none.
func (t *momentTest) operands() (xs, ys batch.Moments, ok bool) {
	in, ok := t.in.(batch.Timed)
	if !ok {
		return xs, ys, false
	}
	if xs, ok = in.Moments(t.field); !ok {
		return xs, ys, false
	}
	if xs.Counts = xs.Counts[t.origin[0]:]; t.constant != nil {
		return xs, ys, true
	}
	if ys, ok = in.Moments(t.other); !ok || xs.Type.Kind != ys.Type.Kind || xs.Type.Scale != ys.Type.Scale {
		return xs, ys, false
	}
	ys.Counts = ys.Counts[t.origin[0]:]
	return xs, ys, true
}

// applies reports whether there is a test, and counts for it in this window.
func (t *momentTest) applies() (ok bool) {
	if t != nil {
		_, _, ok = t.operands()
	}
	return ok
}

func (t *momentTest) compare(out *truths, xs, ys batch.Moments, rows []uint8) {
	// Each of the four orderings is x < y or y < x, or the opposite of one.
	withEqual, isGreater := t.want&decimal.Equal != 0, t.want&decimal.Greater != 0
	switch {
	case t.constant != nil:
		if t.of != xs.Type {
			t.of, t.limit = xs.Type, t.firstAbove(xs.Type, withEqual == isGreater)
		}
		belowLimit(&out.is, xs.Counts, t.limit, isGreater, rows)
	case withEqual == isGreater:
		belowOther(&out.is, xs.Counts, ys.Counts, withEqual, rows)
	default:
		belowOther(&out.is, ys.Counts, xs.Counts, withEqual, rows)
	}
	for _, side := range [...]*batch.Moments{&xs, &ys} {
		for k := 0; side.AnyMissing && k < len(rows); k++ {
			if side.Counts[rows[k]] == batch.NoMoment {
				out.setMissing(rows[k])
			}
		}
	}
}

// firstAbove returns the first count whose text is above the constant, or equal if that will do.
func (t *momentTest) firstAbove(of *datatype.Type, orEqual bool) int64 {
	var room [64]byte
	low, high := of.PlainMoments()
	for high++; low < high; {
		middle := low + int64(uint64(high-low)/2)
		if order := bytes.Compare(datatype.TrimTime(of.AppendInt(room[:0], middle, '.')), t.constant); order > 0 || order == 0 && orEqual {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}

func belowLimit(is *[windowSize]bool, xs []int64, limit int64, not bool, rows []uint8) {
	for _, r := range rows {
		is[r] = xs[r] < limit != not
	}
}

func belowOther(is *[windowSize]bool, xs, ys []int64, not bool, rows []uint8) {
	ys = ys[:len(xs)]
	for _, r := range rows {
		is[r] = xs[r] < ys[r] != not
	}
}
