package expr

// Numbers: reading, printing and arithmetic. Every operation tries the decimal.Small first, and does
// the rows where that overflows, or where a quotient does not end, as exact fractions.

import (
	"errors"
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
)

// spare returns a Ratio for a result. It stays spare unless it is given to keep.
func (s *stage) spare() *decimal.Ratio {
	if s.wideUsed == len(s.wide) {
		s.wide = append(s.wide, new(decimal.Ratio))
	}
	return s.wide[s.wideUsed]
}

// keep returns the spare Ratio as row r's number.
func (s *stage) keep(r uint8, z *decimal.Ratio) decimal.Small {
	if x, fits := z.Small(); fits {
		return x
	}
	if !s.afford(r, z.Size()) {
		return decimal.None
	}
	s.wideUsed++
	return decimal.Link(marks + s.wideUsed - 1)
}

// ratio returns a number as a fraction, for which it may use one of the two operands.
func (s *stage) ratio(x decimal.Small, operand int) *decimal.Ratio {
	if i, linked := x.Linked(); linked {
		return s.wide[i-marks]
	}
	return s.operands[operand].SetSmall(x)
}

// parse returns the node that reads texts as numbers. BenchmarkSteps/product times it.
func (s *stage) parse(text *node[*texts]) *node[*numbers] {
	return s.numbers(func(out *numbers, rows []uint8) {
		in := text.eval(rows)
		if !isWhole(rows) {
			parseSome(out, in, rows, s.opts.Point)
		} else if decimal.ParseSpans(out.Vector[:len(rows)], in.data, in.spans[:len(rows)], s.opts.Point) {
			return
		}
		for _, r := range rows {
			if count(out.Vector[r] == decimal.None)&count(in.size(r) > 0) != 0 { // one branch, which gaps do not upset
				out.Vector[r] = s.parseAny(r, in.at(r), s.opts.Point)
				out.marked = out.marked || isMark(out.Vector[r])
			}
		}
	}, text)
}

func parseSome(out *numbers, in *texts, rows []uint8, point byte) {
	var spans [windowSize]batch.Span
	var read decimal.Vector
	take(spans[:], &in.spans, rows)
	decimal.ParseSpans(read[:len(rows)], in.data, spans[:len(rows)], point)
	place(out.Vector[:], read[:len(rows)], rows)
}

// parseAny reads any text, which must have 8 bytes of capacity to spare. Blanks alone are missing, and so are NA and its kin.
func (s *stage) parseAny(r uint8, text []byte, point byte) decimal.Small {
	if startsLikeDate(text) || startsLikeWord(text) {
		return notNumber
	}
	if x := decimal.ParsePlain(text, point); x != decimal.None || decimal.IsMissing(text) {
		return x
	}
	literal, err := decimal.Parse(text, point, decimal.MaxDigits)
	switch {
	case errors.Is(err, decimal.ErrTooLong):
		return tooLong
	case err != nil:
		return notNumber
	}
	if x, fits := literal.Small(); fits {
		return x
	}
	z := s.spare()
	s.calc.SetLiteral(z, &literal)
	return s.keep(r, z)
}

// startsLikeDate is true of 2026-01-31, and of no number.
func startsLikeDate(text []byte) bool { return len(text) > 4 && text[4] == '-' && text[3]-'0' <= 9 }

// startsLikeWord is true of most texts, and of nothing that is a number or missing. Those of the latter that start with a letter start with N.
func startsLikeWord(text []byte) bool {
	return len(text) > 0 && text[0] >= 'A' && text[0] != '\\' && text[0]|0x20 != 'n'
}

// strict returns v's reading, less the marks: a row that has one is bad.
func (s *stage) strict(v *value) *node[*numbers] {
	reading, text := v.reading(), v.text()
	return s.numbers(func(out *numbers, rows []uint8) {
		in := reading.eval(rows)
		if !in.marked && isDense(rows) {
			out.Vector = in.Vector
			return
		}
		for _, r := range rows {
			out.Vector[r] = in.Vector[r]
			if in.marked && isMark(in.Vector[r]) {
				out.Vector[r] = decimal.None
				s.failText(r, v, text.out.at(r), causeOf(in.Vector[r]))
			}
		}
	}, reading)
}

func causeOf(mark decimal.Small) error {
	if mark == tooLong {
		return decimal.ErrTooLong
	}
	return decimal.ErrSyntax
}

// printed returns the numbers as they are when printed: a quotient that does not end is rounded.
func (s *stage) printed(label string, number *node[*numbers]) *node[*numbers] {
	return s.numbers(func(out *numbers, rows []uint8) {
		in := number.eval(rows)
		if s.wideUsed == 0 && isDense(rows) {
			out.Vector = in.Vector
			return
		}
		for _, r := range rows {
			x := in.Vector[r]
			if _, linked := x.Linked(); linked {
				z := s.spare()
				rounded, err := s.calc.Printed(z, s.ratio(x, 0))
				x = rounded
				switch {
				case err != nil:
					s.fail(r, Fault{cause: err, label: label})
				case x == decimal.None:
					x = s.keep(r, z)
				}
			}
			out.Vector[r] = x
		}
	}, number)
}

var numberTypes = slices.Repeat([]batch.Type{batch.Number}, windowSize)

func (s *stage) print(number *node[*numbers]) *node[*texts] {
	return s.builtTexts(func(out *texts, rows []uint8) {
		in := number.eval(rows)
		if all := in.Vector[:len(rows)]; isWhole(rows) && decimal.AreNumbers(all) {
			out.data, _ = decimal.AppendColumn(out.data, out.spans[:0], all, s.shortest())
			copy(out.types[:], numberTypes[:len(rows)])
			return
		}
		s.printAny(out, in, rows)
	}, number)
}

func (s *stage) shortest() decimal.Format {
	return decimal.Format{Point: s.opts.Point, Places: decimal.Shortest}
}

func (s *stage) printAny(out *texts, in *numbers, rows []uint8) {
	var smalls [windowSize]decimal.Small
	var spans [windowSize]batch.Span
	long := false
	for k, r := range rows {
		x := in.Vector[r]
		if smalls[uint8(k)], out.types[r] = x, batch.Number; x == decimal.None {
			out.types[r] = batch.Missing
		} else if !x.IsNumber() {
			smalls[uint8(k)], long = decimal.None, true
		}
	}
	out.data, _ = decimal.AppendColumn(out.data, spans[:0], smalls[:len(rows)], s.shortest())
	place(out.spans[:], spans[:len(rows)], rows)
	for k := 0; long && k < len(rows); k++ {
		if r := rows[k]; smalls[k] != in.Vector[r] {
			out.put(r, s.appendNumber(out.data, in.Vector[r]))
		}
	}
}

func (s *stage) appendNumber(dst []byte, x decimal.Small) []byte {
	switch {
	case x.IsNumber():
		return x.Append(dst, s.shortest())
	case x == decimal.None:
		return dst
	}
	return s.calc.Append(dst, s.ratio(x, 0), s.opts.Point)
}

// An operator is arithmetic in up to three forms, the fastest first. Each takes what the one before has left.
type operator struct {
	vectors vectorForm
	small   func(x, y decimal.Small) (decimal.Small, bool)
	wide    func(c *decimal.RatioCalc, z, x, y *decimal.Ratio) error
}

// A vectorForm sets dst for some rows, and appends those that it cannot do to left.
type vectorForm func(dst, a, b *decimal.Vector, rows, left []uint8) []uint8

var operators = map[string]operator{
	"+":  {addVectors(1), decimal.Small.Add, (*decimal.RatioCalc).Add},
	"-":  {addVectors(-1), decimal.Small.Sub, (*decimal.RatioCalc).Sub},
	"*":  {decimal.MulVectors, decimal.Small.Mul, (*decimal.RatioCalc).Mul},
	"/":  {nil, decimal.Small.Quo, (*decimal.RatioCalc).Quo},
	"%":  {decimal.Rems, decimal.Small.Rem, (*decimal.RatioCalc).Rem},
	"**": {decimal.Pows, decimal.Small.Pow, (*decimal.RatioCalc).Pow},
	"^":  {decimal.Pows, decimal.Small.Pow, (*decimal.RatioCalc).Pow},
}

func addVectors(sign int64) vectorForm {
	return func(dst, a, b *decimal.Vector, rows, left []uint8) []uint8 {
		return decimal.AddVectors(dst, a, b, sign, rows, left)
	}
}

func (s *stage) arithmetic(label string, op operator, a, b *value) *value {
	left, right := a.number(), b.number()
	var room [windowSize]uint8
	return s.numberValue(label, s.numbers(func(out *numbers, rows []uint8) {
		xs, ys := left.eval(rows), right.eval(rows)
		if op.vectors != nil {
			rows = op.vectors(&out.Vector, &xs.Vector, &ys.Vector, rows, room[:0])
		}
		for _, r := range rows {
			x, y := xs.Vector[r], ys.Vector[r]
			if x.IsNumber() && y.IsNumber() {
				if z, fits := op.small(x, y); fits {
					out.Vector[r] = z
					continue
				}
			}
			out.Vector[r] = decimal.None
			if x == decimal.None || y == decimal.None {
				continue
			}
			z := s.spare()
			switch err := op.wide(&s.calc, z, s.ratio(x, 0), s.ratio(y, 1)); {
			case err == nil:
				out.Vector[r] = s.keep(r, z)
			case errors.Is(err, decimal.ErrTooLong):
				s.fail(r, Fault{cause: err, label: label})
			case s.ratio(y, 1).Sign() == 0:
				s.failNumber(r, b, y, err)
			default:
				s.failNumber(r, a, x, err)
			}
		}
	}, left, right))
}

// compareNumbers returns -1, 0 or 1 for two numbers of any length.
func (s *stage) compareNumbers(x, y decimal.Small) int {
	if x.IsNumber() && y.IsNumber() {
		return x.Cmp(y)
	}
	return s.calc.Cmp(s.ratio(x, 0), s.ratio(y, 1))
}

// extreme returns the least of its arguments if side is -1, and the greatest if it is 1.
func (s *stage) extreme(label string, args []*value, side int) *value {
	best := args[0].number()
	for _, arg := range args[1:] {
		left, right := best, arg.number()
		var room [windowSize]uint8
		best = s.numbers(func(out *numbers, rows []uint8) {
			xs, ys := left.eval(rows), right.eval(rows)
			for _, r := range decimal.Extremes(&out.Vector, &xs.Vector, &ys.Vector, int64(side), rows, room[:0]) {
				x, y := xs.Vector[r], ys.Vector[r]
				if y == decimal.None || x != decimal.None && s.compareNumbers(y, x) == side {
					x = y
				}
				out.Vector[r] = x
			}
		}, left, right)
	}
	return s.numberValue(label, best)
}

// whole returns v as a count or a place: a row is bad where it has decimals or more than 17 digits.
func (s *stage) whole(v *value) *node[*numbers] {
	number := v.number()
	return s.numbers(func(out *numbers, rows []uint8) {
		in := number.eval(rows)
		for _, r := range rows {
			x := in.Vector[r]
			if _, linked := x.Linked(); linked { // it may be whole, and only not in its lowest terms
				if down, _ := s.roundNumber(r, x, 0, decimal.Down); down.IsNumber() && s.compareNumbers(down, x) == 0 {
					x = down
				}
			}
			if _, ok := x.Int(); !ok && x != decimal.None {
				s.failNumber(r, v, x, errNotWhole)
				x = decimal.None
			}
			out.Vector[r] = x
		}
	}, number)
}

// A realFunction gives its result to 15 digits. As with an operator, the wide form takes the rows that the short one leaves.
type realFunction struct {
	short     vectorForm
	quotients bool // that takes its argument as a[r] / b[r], and is slow enough for results to be worth keeping
	wide      func(c *decimal.RatioCalc, z, x *decimal.Ratio) error
}

// A memo spares a slow function the arguments that repeat, as counts and prices do. It keeps the last result for each of some slots that they hash to.
type memo struct {
	f              vectorForm // whose divisors are all 1
	recent         *[256]struct{ x, z decimal.Small }
	missed         [windowSize]uint8
	failing, pause int // in windows
}

func (m *memo) apply(dst, a, ones *decimal.Vector, rows, left []uint8) []uint8 {
	if m.pause--; m.pause > 0 {
		return m.f(dst, a, ones, rows, left)
	}
	if m.recent == nil {
		m.recent = new([256]struct{ x, z decimal.Small })
		m.recent[0].x, m.recent[0].z = decimal.None, decimal.None // as 0 hashes to it
	}
	recent, missed := m.recent, m.missed[:0]
	for _, r := range rows {
		last := &recent[uint64(a[r])*golden>>56]
		if dst[r] = last.z; last.x != a[r] {
			missed = append(missed, r)
		}
	}
	if m.failing = (m.failing + 1) * count(2*len(missed) > len(rows)); m.failing > 1 {
		m.pause = 32
	}
	left = m.f(dst, a, ones, missed, left)
	undone := left
	for _, r := range missed {
		if last := &recent[uint64(a[r])*golden>>56]; len(undone) > 0 && undone[0] == r {
			undone = undone[1:]
		} else {
			last.x, last.z = a[r], dst[r]
		}
	}
	return left
}

func (s *stage) real(label string, v *value, f realFunction) *value {
	number, ones, short := v.number(), s.constantNumber(decimal.One), f.short
	if f.quotients {
		short = (&memo{f: short}).apply
	}
	var room [windowSize]uint8
	general := s.numbers(func(out *numbers, rows []uint8) {
		in := number.eval(rows)
		for _, r := range short(&out.Vector, &in.Vector, &ones.out.Vector, rows, room[:0]) {
			x := in.Vector[r]
			out.Vector[r] = decimal.None
			if x == decimal.None {
				continue
			}
			z := s.spare()
			switch err := f.wide(&s.calc, z, s.ratio(x, 0)); {
			case err == nil:
				out.Vector[r] = s.keep(r, z)
			case errors.Is(err, decimal.ErrTooLong):
				s.fail(r, Fault{cause: err, label: label})
			default:
				s.failNumber(r, v, x, err)
			}
		}
	}, number)
	if f.quotients {
		general = s.roundedAtOnce(v, f.short, general)
	}
	return s.numberValue(label, general)
}

func roots(dst, a, _ *decimal.Vector, rows, left []uint8) []uint8 {
	return decimal.Roots(dst[:], a[:], rows, left)
}

func (s *stage) isNumberTest(v *value) *node[*truths] {
	reading := v.reading()
	return s.truths(func(out *truths, rows []uint8) {
		in := reading.eval(rows)
		for _, r := range rows {
			out.is[r] = isValue(in.Vector[r])
		}
	}, reading)
}
