package agg

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/problem"
)

// A group holds all that the aggregates need to know of one key's rows, whatever their size.
type group struct {
	key     []byte
	plan    *Plan
	parts   []part   // as in plan.parts
	totals  []*total // as in plan.cells
	sliding *sliding // under Config.Window, once there is a row
	arithmetic
	text []byte // a partial result without its escapes

	spilled bool
	err     error // from reading back what was spilled
}

// part is one of the things that a group keeps: a total, a sample of numbers, some texts or a sketch.
type part interface {
	reset()
	// add takes a value that is known to be valid, as it stood in the input.
	add(value []byte)
	// merge takes in a part of the same kind, which covers later rows.
	merge(later part)
	// encode appends the part's place in a partial result; decode merges one in and returns what follows.
	encode(dst []byte) []byte
	decode(text []byte) (rest []byte, ok bool)
	// cost is the memory to allow for the values held, with room to grow them and print them,
	// as a result or as a partial one.
	cost(partial bool) int64
}

// ranked is a part that quantiles are taken from.
type ranked interface {
	// total returns how many numbers it has.
	total() int64
	// neighbours finds the number that has rank others before it, and if both are wanted, the one after it.
	neighbours(below, above *decimal.Number, rank int64, both bool) error
}

// spiller is a part that can move its values to disk, and keep so much memory for that.
type spiller interface {
	spill(opts spill.Options, memory int64) error
}

// arithmetic is the scratch space that a group's parts share.
type arithmetic struct {
	decimal.Calc
	point   byte
	x, y, z decimal.Number
}

// parse returns the value of a valid number, which the next use of a.x overwrites.
func (a *arithmetic) parse(value []byte) *decimal.Number {
	literal, _ := decimal.Parse(value, a.point, decimal.MaxDigits)
	return a.SetLiteral(&a.x, &literal)
}

func (p *Plan) newGroup() *group {
	g := &group{plan: p}
	g.point = p.point
	for _, spec := range p.parts {
		g.parts = append(g.parts, g.newPart(spec))
	}
	for _, part := range p.cells {
		g.totals = append(g.totals, g.parts[part].(*total))
	}
	g.reset(nil)
	return g
}

func (g *group) newPart(spec partSpec) part {
	switch kind := spec.kind; {
	case kind.isTotal():
		return &total{kind: kind, arithmetic: &g.arithmetic}
	case kind == allNumbers:
		return &sample{limit: g.plan.GroupLimit, arithmetic: &g.arithmetic}
	case kind == roundedNumbers:
		return &histogram{exact: sample{arithmetic: &g.arithmetic}}
	case kind == hashedTexts:
		return &hashSketch{}
	case kind.isPick():
		return &pick{kind: kind, err: &g.err}
	default:
		return &texts{kind: kind, positioned: spec.positioned, mark: int(bit(g.plan.keepsType(kind)))}
	}
}

// reset empties the group and gives it a copy of key.
func (g *group) reset(key []byte) {
	g.setKey(key)
	g.text, g.spilled, g.err = emptied(g.text), false, nil
	for _, part := range g.parts {
		part.reset()
	}
	if g.sliding != nil {
		g.sliding.reset()
	}
}

func (g *group) setKey(key []byte) { g.key = append(emptied(g.key), key...) }

// setCells sets the group's totals.
func (g *group) setCells(key []byte, cells []decimal.Small) {
	if g.plan.Combiner {
		g.setKey(key) // which has a say in the form of a partial result
	}
	for i, t := range g.totals {
		t.small, t.grown = cells[i], false
	}
}

// appendCells undoes setCells, if the group is only Smalls.
func (g *group) appendCells(dst []decimal.Small) ([]decimal.Small, bool) {
	for _, t := range g.totals {
		if t.grown {
			return nil, false
		}
		dst = append(dst, t.small)
	}
	return dst, g.plan.onlyCells
}

// emptied returns s with no elements, and lets its memory go if one large group has made it large.
func emptied[T any](s []T) []T {
	if cap(s) > 1<<17 {
		return nil
	}
	return s[:0]
}

// merge takes in a group of later rows, and empties that.
func (g *group) merge(later *group) error {
	defer later.reset(nil)
	if err := g.spillIfFull(); err != nil { // it may have begun with a huge value, which growing would copy
		return err
	}
	for i, part := range g.parts {
		part.merge(later.parts[i])
	}
	return g.fit()
}

// fit spills what has outgrown the limit, and fails if that is not enough.
func (g *group) fit() error {
	for _, part := range g.parts {
		if s, ok := part.(*sample); ok {
			s.makeRoom()
		}
	}
	if err := g.spillIfFull(); err != nil {
		return err
	}
	return g.checkSize()
}

func (g *group) spillIfFull() error {
	if g.plan.Combiner || !g.full() {
		return nil
	}
	return g.spill()
}

// cost returns the memory of the parts that can spill, and that of the others.
func (g *group) cost() (movable, fixed int64) {
	for i, part := range g.parts {
		if cost := part.cost(g.plan.Combiner); g.plan.parts[i].spills || g.plan.Combiner {
			movable += cost
		} else {
			fixed += cost
		}
	}
	return movable, fixed
}

// size returns about how much memory the group holds.
func (g *group) size() int {
	movable, fixed := g.cost()
	size := g.plan.groupSize() + int(movable+fixed)
	for _, part := range g.parts {
		switch part := part.(type) {
		case *hashSketch:
			size += 8*cap(part.hashes) + 8*cap(part.listed) + cap(part.registers)
		case *histogram:
			size += part.size()
		case *pick:
			size += cap(part.value)
		}
	}
	return size
}

// full reports whether the group must spill, or for a combiner, be printed and begun again.
func (g *group) full() bool {
	movable, fixed := g.cost()
	limit := g.plan.GroupLimit
	if g.plan.has(distinctTexts, countedTexts) && !g.plan.Combiner {
		limit /= 2 // the rest is for the sorters that take the spilled texts
	}
	return movable+fixed > limit && movable > limit/8
}

func (g *group) spill() error {
	g.spilled = true
	for i, part := range g.parts {
		if g.plan.parts[i].spills {
			if err := part.(spiller).spill(g.plan.Spill, g.plan.sorterMemory()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Plan) sorterMemory() int64 { return p.GroupLimit / 2 / int64(len(p.columns)) }

// checkSize fails if a set or a list has outgrown the limit.
func (g *group) checkSize() error {
	if _, fixed := g.cost(); fixed <= g.plan.GroupLimit {
		return nil
	}
	name := "key " + g.plan.QuoteKey(g.key)
	if g.plan.Total {
		name = "the total"
	} else if g.plan.Mode != Reduce {
		name = "a group"
	}
	return problem.Hint(fmt.Errorf("the values of %s do not fit in memory", name),
		"set and list hold a whole group, to print it on one line; give them a larger -S")
}

// settle readies a group that has spilled for its results.
func (g *group) settle() error {
	if !g.spilled {
		return nil
	}
	if err := g.spill(); err != nil {
		return err
	}
	for _, part := range g.parts {
		if t, ok := part.(*texts); ok && t.sorter != nil {
			if err := t.readSpilled(); err != nil {
				return err
			}
		}
	}
	return nil
}

// number returns the i-th of the totals that o needs.
func (g *group) number(o *output, i int) *decimal.Number {
	return g.parts[o.parts[i]].(*total).number()
}

func (g *group) appendTotal(dst []byte, o *output) []byte {
	return g.parts[o.parts[0]].(*total).append(dst, o.format)
}

func (g *group) appendMean(dst []byte, o *output) []byte {
	n, sum := g.number(o, 0), g.number(o, 1)
	if n.Sign() == 0 {
		return dst
	}
	return g.AppendQuotient(dst, sum, n, o.format)
}

// comoment sets z to n Σxy - Σx Σy, of which the last three are the given totals of o. The formula is ruinous in floating
// point and harmless here, since nothing is rounded. It uses g.z.
func (g *group) comoment(z *decimal.Number, o *output, x, y, products int) *decimal.Number {
	return g.Sub(z, g.Mul(z, g.number(o, 0), g.number(o, products)), g.Mul(&g.z, g.number(o, x), g.number(o, y)))
}

// variance returns the sample variance as a fraction.
func (g *group) variance(o *output) (above, below *decimal.Number) {
	n := g.number(o, 0)
	return g.comoment(&g.x, o, 1, 1, 2), g.Sub(&g.y, g.Mul(&g.y, n, n), n)
}

// correlation returns the square of Pearson's r as a fraction, and the sign of r.
func (g *group) correlation(o *output) (above, below *decimal.Number, sign int) {
	below = g.Mul(&g.y, g.comoment(&g.y, o, 1, 1, 2), g.comoment(&g.x, o, 3, 3, 4))
	sign = g.comoment(&g.x, o, 1, 3, 5).Sign()
	return g.Mul(&g.x, &g.x, &g.x), below, sign
}

func (g *group) appendCorrelation(dst []byte, o *output) []byte {
	above, below, sign := g.correlation(o)
	if below.Sign() <= 0 {
		return dst
	}
	start := len(dst)
	g.ClearDecimals(above, below)
	if dst = g.AppendRoot(dst, above, below, o.format); sign < 0 && bytes.ContainsAny(dst[start:], "123456789") {
		dst = slices.Insert(dst, start, '-')
	}
	return dst
}

func (g *group) appendVariance(dst []byte, o *output) []byte {
	if above, below := g.variance(o); below.Sign() > 0 {
		return g.AppendQuotient(dst, above, below, o.format)
	}
	return dst
}

func (g *group) appendDeviation(dst []byte, o *output) []byte {
	if above, below := g.variance(o); below.Sign() > 0 {
		return g.AppendRoot(dst, above, below, o.format)
	}
	return dst
}

func (g *group) appendQuantile(dst []byte, o *output) []byte {
	if s, ok := g.parts[o.parts[0]].(*sample); ok {
		if value, fits := s.smallQuantile(o.smallShare); fits {
			return value.Append(dst, o.format)
		}
	}
	value, err := g.quantile(g.parts[o.parts[0]].(ranked), o.share)
	if value == nil || err != nil {
		g.err = cmp.Or(g.err, err)
		return dst
	}
	return g.Append(dst, value, o.format)
}

func (g *group) appendDistinct(dst []byte, o *output) []byte {
	return strconv.AppendInt(dst, g.parts[o.parts[0]].(interface{ different() int64 }).different(), 10)
}

func (g *group) appendMode(dst []byte, o *output) []byte {
	return append(dst, g.parts[o.parts[0]].(*texts).commonest()...)
}

func (g *group) appendPick(dst []byte, o *output) []byte {
	start := len(dst)
	if dst = g.parts[o.parts[0]].(*pick).appendValue(dst); g.plan.parts[o.parts[0]].positioned && len(dst) > start {
		return slices.Delete(dst, start, start+PositionSize)
	}
	return dst
}

func (g *group) appendPosition(dst []byte, _ *output) []byte {
	return appendPosition(dst, g.totals[len(g.totals)-1].small)
}

func (g *group) appendTexts(dst []byte, o *output) []byte {
	return g.parts[o.parts[0]].(*texts).join(dst, g.plan.Join)
}
