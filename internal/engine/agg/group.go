package agg

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/problem"
)

// Group holds all that the aggregates need to know of one key's lines, whatever their size.
type Group struct {
	Key []byte

	plan  *Plan
	parts []part // as in plan.parts
	arithmetic
	text    []byte // a partial result without its escapes, or the results
	pieces  [][]byte
	printed []byte
	key     KeyFields

	shelved map[*pick][]byte // tickets for the values that wait on disk
	spilled bool
	err     error // from reading back what was spilled
}

// part is one of the things that a Group keeps: a total, a sample of numbers, some texts or a sketch.
type part interface {
	reset()
	// add takes a value that is known to be valid, as it stood in the input.
	add(value []byte)
	// merge takes in a part of the same kind, which covers later lines and must then be reset.
	merge(later part)
	// encode appends the part's place in a partial result; decode merges one in and returns what follows.
	encode(dst []byte) []byte
	decode(text []byte) (rest []byte, ok bool)
	// cost is the memory to allow for the values held, with room to grow them and print them,
	// as a result or as a partial one.
	cost(partial bool) int64
}

// numeric is a part that quantiles are taken from.
type numeric interface {
	addSmall(value decimal.Small)
	numbers() *sample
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

// NewGroup returns a group of no lines.
func (p *Plan) NewGroup() *Group {
	g := &Group{plan: p}
	g.point = p.point
	for _, spec := range p.parts {
		g.parts = append(g.parts, g.newPart(spec.kind))
	}
	g.Reset(nil)
	return g
}

func (g *Group) newPart(kind partKind) part {
	switch {
	case kind.isTotal():
		return &total{kind: kind, arithmetic: &g.arithmetic}
	case kind == allNumbers:
		return &sample{limit: g.plan.GroupLimit, arithmetic: &g.arithmetic}
	case kind == roundedNumbers:
		return &histogram{exact: sample{arithmetic: &g.arithmetic}}
	case kind == hashedTexts:
		return &hashSketch{}
	case kind == distinctTexts, kind == allTexts:
		return &texts{kind: kind}
	}
	return &pick{kind: kind}
}

// Reset empties the group and gives it a copy of key.
func (g *Group) Reset(key []byte) {
	g.Key, g.text = emptied(g.Key), emptied(g.text)
	g.Key = append(withRoom(g.Key, len(key)), key...)
	g.spilled, g.err = false, nil
	if g.shelved != nil {
		g.dropShelved()
	}
	clear(g.pieces)
	clear(g.key.fields)
	for _, part := range g.parts {
		part.reset()
	}
}

// emptied returns s with no elements, and lets its memory go if one large group has made it large.
func emptied[T any](s []T) []T {
	if cap(s) > 1<<17 {
		return nil
	}
	return s[:0]
}

// Merge takes in a group of later rows, and empties that. What outgrows the limit is spilled, if it can be.
func (g *Group) Merge(later *Group) error {
	defer later.Reset(nil)
	if err := g.spillIfFull(); err != nil { // it may have begun with a huge value, which growing would copy
		return err
	}
	for i, part := range g.parts {
		if _, isPick := part.(*pick); !isPick {
			part.merge(later.parts[i])
		}
	}
	if err := g.mergePicks(later); err != nil {
		return err
	}
	if err := g.spillIfFull(); err != nil {
		return err
	}
	return g.checkSize()
}

func (g *Group) spillIfFull() error {
	if g.plan.Combiner || !g.Full() {
		return nil
	}
	return g.spill()
}

// cost returns the memory of the parts that can spill, and that of the others.
func (g *Group) cost() (movable, fixed int64) {
	for i, part := range g.parts {
		if cost := part.cost(g.plan.Combiner); g.plan.parts[i].spills || g.plan.Combiner {
			movable += cost
		} else {
			fixed += cost
		}
	}
	return movable, fixed
}

// Full reports whether the group must spill, or for a combiner, be printed and begun again.
func (g *Group) Full() bool {
	movable, fixed := g.cost()
	limit := g.plan.GroupLimit
	if g.plan.hasDistinct && !g.plan.Combiner {
		limit /= 2 // the rest is for the sorters that take the spilled texts
	}
	return movable+fixed > limit && movable > limit/8
}

func (g *Group) spill() error {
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
func (g *Group) checkSize() error {
	if _, fixed := g.cost(); fixed <= g.plan.GroupLimit {
		return nil
	}
	name := "key " + g.plan.QuoteKey(g.Key)
	if g.plan.Total {
		name = "the total"
	}
	return problem.Hint(fmt.Errorf("the values of %s do not fit in memory", name),
		"set and list hold a whole group, to print it on one line; give them a larger -S")
}

// settle readies a group that has spilled for printing.
func (g *Group) settle() error {
	if g.shelved != nil {
		if err := g.takeShelved(); err != nil {
			return err
		}
	}
	if !g.spilled {
		return nil
	}
	if err := g.spill(); err != nil {
		return err
	}
	for _, part := range g.parts {
		if t, ok := part.(*texts); ok && t.sorter != nil {
			if err := t.countSpilled(); err != nil {
				return err
			}
		}
	}
	return nil
}

// step starts the next row of Running.
func (g *Group) step() {
	for _, part := range g.parts {
		if p, ok := part.(*pick); ok && p.kind == previousText {
			p.step()
		}
	}
}

// number returns the i-th of the totals that o needs.
func (g *Group) number(o *output, i int) *decimal.Number {
	return g.parts[o.parts[i]].(*total).number()
}

func (g *Group) appendTotal(dst []byte, o *output) []byte {
	return g.parts[o.parts[0]].(*total).append(dst, o.format)
}

func (g *Group) appendMean(dst []byte, o *output) []byte {
	n, sum := g.number(o, 0), g.number(o, 1)
	if n.Sign() == 0 {
		return dst
	}
	return g.AppendQuotient(dst, sum, n, o.format)
}

// variance returns the sample variance as a fraction: (n Σx² - (Σx)²) over n (n - 1). The formula is
// ruinous in floating point and harmless here, since nothing is rounded.
func (g *Group) variance(o *output) (above, below *decimal.Number) {
	n, sum, squares := g.number(o, 0), g.number(o, 1), g.number(o, 2)
	above = g.Sub(&g.x, g.Mul(&g.x, n, squares), g.Mul(&g.y, sum, sum))
	below = g.Sub(&g.y, g.Mul(&g.y, n, n), n)
	return above, below
}

func (g *Group) appendVariance(dst []byte, o *output) []byte {
	if above, below := g.variance(o); below.Sign() > 0 {
		return g.AppendQuotient(dst, above, below, o.format)
	}
	return dst
}

func (g *Group) appendDeviation(dst []byte, o *output) []byte {
	if above, below := g.variance(o); below.Sign() > 0 {
		return g.AppendRoot(dst, above, below, o.format)
	}
	return dst
}

func (g *Group) appendQuantile(dst []byte, o *output) []byte {
	value, err := g.parts[o.parts[0]].(numeric).numbers().quantile(o.share)
	if value == nil || err != nil {
		g.err = cmp.Or(g.err, err)
		return dst
	}
	return g.Append(dst, value, o.format)
}

func (g *Group) appendDistinct(dst []byte, o *output) []byte {
	return strconv.AppendInt(dst, g.parts[o.parts[0]].(interface{ different() int64 }).different(), 10)
}

func (g *Group) appendPick(dst []byte, o *output) []byte {
	return append(dst, g.parts[o.parts[0]].(*pick).value...)
}

func (g *Group) appendTexts(dst []byte, o *output) []byte {
	return g.parts[o.parts[0]].(*texts).join(dst, g.plan.Join)
}
