package agg

import (
	"math"

	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/sys/mem"
)

// A store holds many groups compactly and without pointers. A group is one word, a cell, for each total.
// All else that it must remember is in its notes.
type store struct {
	plan   *Plan
	words  []decimal.Small
	stride int             // from the cells of one group to those of the next
	blank  []decimal.Small // a group of no rows
	wides  []decimal.Wide  // the sums that have outgrown their cells, which link to them
	notes  notes
	// numbersTexts says that it is a Table's, whose distinctValues take the texts for distinct parts.
	numbersTexts bool
	// sketches has, for some groups of a Table, a whole group that holds all their notes so far.
	sketches []*group
	arrays   []arrays // for each part
	bins     []decimal.Bin
}

func (p *Plan) newStore() store {
	s := store{plan: p, stride: len(p.cells), blank: make([]decimal.Small, len(p.cells))}
	for cell, part := range p.cells {
		s.blank[cell] = p.parts[part].kind.blank()
	}
	if p.Positions { // a number, unlike None, lets the cell be folded with its neighbour
		s.blank[len(s.blank)-1] = math.MaxInt64 &^ decimal.None
	}
	return s
}

func (s *store) cells(group int) []decimal.Small { return s.words[group*s.stride:][:len(s.blank)] }

// reset leaves n blank groups.
func (s *store) reset(n int) {
	s.words, s.wides = extended(s.words[:0], n*s.stride), s.wides[:0]
	s.notes.clear()
	for done := copy(s.words, s.blank); done < len(s.words); done *= 2 {
		copy(s.words[done:], s.words[:done])
	}
}

func (s *store) isOnlyCells() bool {
	return s.plan.onlyCells && len(s.notes.tails) == 0 && len(s.wides) == 0
}

// shrink lets go of the notes of a huge row.
func (s *store) shrink() {
	if len(s.notes.pages) >= 4*hugeText {
		mem.Discard(s.notes.pages)
		s.notes = notes{}
	}
}

// update takes in each row of b; targets gives their groups. The last cells may have no inputs.
func (s *store) update(targets []uint32, b *vectors) { s.updateFrom(0, targets, b) }

// updateFrom is update where the first cells have been done.
func (s *store) updateFrom(first int, targets []uint32, b *vectors) {
	for first < len(b.inputs) {
		cells, done := foldTogether(s.words[first:], s.stride, targets, b.inputs[first:], s.plan.lanes[first:len(b.inputs)])
		for cell := first; cell < first+cells; cell++ {
			s.fold(cell, targets[done:], b.inputs[cell][done:])
		}
		first += cells
	}
	s.addRest(targets, b)
}

// fold takes inputs into one cell of their groups.
func (s *store) fold(cell int, targets []uint32, inputs []decimal.Small) {
	words, lane := s.words[cell:], s.plan.lanes[cell]
	for i := 0; i < len(targets); i++ {
		if lane == 0 {
			i += foldSum(words, s.stride, targets[i:], inputs[i:])
			i += s.foldWide(words, targets[i:], inputs[i:])
		} else {
			i += foldExtreme(words, s.stride, targets[i:], inputs[i:], -decimal.Small(bit(lane > 0)))
		}
		if i < len(targets) {
			s.foldOne(&words[int(targets[i])*s.stride], inputs[i], lane)
		}
	}
}

// foldWide is foldSum for cells that link to their sums, as all soon do in a column of doubles.
func (s *store) foldWide(cells []decimal.Small, targets []uint32, inputs []decimal.Small) int {
	inputs = inputs[:len(targets)]
	for i, group := range targets {
		at, linked := cells[int(group)*s.stride].Linked()
		if !linked {
			return i
		}
		if inputs[i] != decimal.None {
			s.wides[at].Add(inputs[i])
		}
	}
	return len(targets)
}

// addRest takes in what is not in the vectors of b.
func (s *store) addRest(targets []uint32, b *vectors) {
	for _, c := range b.wideProducts {
		s.widen(&s.cells(int(targets[c.line]))[c.cell]).AddProduct(c.value, c.factor)
	}
	for _, c := range b.subtotals {
		s.foldOne(&s.cells(int(targets[c.line]))[c.cell], c.value, s.plan.lanes[c.cell])
	}
	for part := range s.plan.parts {
		switch spec := &s.plan.parts[part]; {
		case b.values == nil:
		case spec.kind == hashedTexts:
			s.addHashes(targets, part, b.hashes[spec.column])
		case spec.kind == roundedNumbers:
			s.addRounded(targets, part, b.values[spec.column])
		case spec.kind == allNumbers:
			s.notes.addSmalls(targets, part, b.values[spec.column])
		case spec.kind.isText() && b.hasTexts(spec.column) && (spec.kind != distinctTexts || !s.numbersTexts):
			s.addTexts(targets, b, part)
		}
	}
	for i := range b.extras {
		e := &b.extras[i]
		s.addNote(int(targets[e.line]), e.tag, e.text, b.inOrder)
	}
}

// foldOne takes any input into a cell.
func (s *store) foldOne(cell *decimal.Small, input decimal.Small, lane lane) {
	if folded, fits := lane.fold(*cell, input); fits {
		*cell = folded
	} else if input != decimal.None {
		s.widen(cell).Add(input)
	}
}

// widen returns the Wide that a cell links to, after moving its sum to a new one if need be.
func (s *store) widen(cell *decimal.Small) *decimal.Wide {
	at, linked := cell.Linked()
	if !linked {
		at, s.wides = len(s.wides), append(s.wides, decimal.Wide{})
		s.wides[at].Add(*cell)
		*cell = decimal.Link(at)
	}
	return &s.wides[at]
}

func (g *group) addWide(cell int, sum *decimal.Wide) {
	var room [decimal.WideSize]byte
	g.totals[cell].fold(g.SetWide(&g.x, sum.Encode(room[:0])))
}

// load merges a group into g.
func (s *store) load(g *group, number int) {
	for cell, value := range s.cells(number) {
		if at, linked := value.Linked(); linked {
			g.addWide(cell, &s.wides[at])
		} else {
			g.totals[cell].addSmall(value)
		}
	}
	for page := range s.notes.of(number) {
		g.addNotes(page)
	}
	if own := s.sketchOf(uint32(number)); own != nil {
		for i, part := range g.parts {
			part.merge(own.parts[i])
		}
	}
}
