package row

// The lines of one JSON file mostly differ only in their values. So the cutter remembers the shape of each line
// that it has parsed: the fixed text between the values, such as `,"user":{"id":`. In a later line one comparison
// then checks that text and tells which value comes next, and only the values are parsed. A line that leaves all
// known shapes is parsed in full, so the shapes change no answer, and every line is still checked to its end.

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	maxShapes    = 1024 // with maxShapeText, bounds the memory of a cutter
	maxShapeText = 256
	maxChoices   = 8 // bounds the comparisons for one value
	// After this many lines that fit no shape a cutter starts afresh, since the file may have changed its ways.
	forgetAfter = 16 * maxShapes
)

// A shape is some fixed text and the value after it. Shapes form a tree, in which lines that start alike share a branch.
type shape struct {
	head, mask [shapeHead]byte // the start of text, and which of those bytes it has
	text       string
	last       bool   // text ends the line, and no value follows; followPlain loads it together with plain
	plain      bool   // head is all of text, and nothing inside the value is wanted or too deep
	field      int    // the one that the value becomes, or -1
	at         *step  // what is wanted of the value, or nil
	depth      int    // of the object that holds the value
	next       *shape // the first choice for what follows the value
	other      *shape // the choice to try if text is not there
}

const shapeHead = 32

type shapes struct {
	first          *shape
	count, misfits int
}

// follow cuts the line at pos if it has a known shape. It returns the start of the next line, or invalid.
func (c *jsonCutter) follow(pos int) int {
	for s := c.shapes.first; s != nil; {
		if c.vectors {
			s, pos = followPlain(s, c.data, c.marks, pos, c.batch.before[c.first:], c.batch.ends[c.first:], nil)
		}
		if s == nil {
			return pos
		}
		value := pos + len(s.text)
		switch {
		case value > len(c.data) || string(c.data[pos:value]) != s.text:
			s = s.other
		case s.last:
			return value
		default:
			pos = c.value(value, s.at, s.depth)
			if pos == invalid {
				return invalid
			}
			s = s.next
		}
	}
	return invalid
}

const runLines = 32

// A lineRun is some lines that followPlain cuts in one call. Each has the same number of fields.
type lineRun struct {
	width, count int
	nexts        [runLines]uint32 // where the line after each starts
}

func (c *jsonCutter) cutRun(b *Batch, size, _, least int) {
	if c.rest--; c.rest > 0 || c.shapes.first == nil || len(c.wanted) > mostUsual {
		return
	}
	c.rest = restLines
	width := len(c.wanted)
	for whole := true; whole && b.size < size; {
		first, run := len(b.ends), lineRun{width: width}
		before, ends := b.before, b.ends
		before, ends = append(before, make([]uint32, runLines*width)...), append(ends, make([]uint32, runLines*width)...)
		followPlain(c.shapes.first, c.data, c.marks, b.size, before[first:], ends[first:], &run)
		places, pos := b.places, uint32(b.size)
		for _, next := range run.nexts[:run.count] {
			if least > 0 && slices.Contains(ends[first:first+least], absent) {
				break
			}
			places, pos, first = append(places, place{pos, next - 1, uint32(first), uint32(width)}), next, first+width
		}
		if whole = len(places)-b.count == runLines; len(places) > b.count {
			c.rest = 0
		}
		b.before, b.ends, b.places, b.count, b.size = before[:first], ends[:first], places, len(places), int(pos)
	}
}

// skipDigits looks at eight bytes at once, since a loop over digits would mispredict its end.
func skipDigits(data []byte, pos int) int {
	const ones = 0x0101010101010101
	for ; ; pos += 8 {
		word := binary.LittleEndian.Uint64(data[pos:pos+8]) ^ '0'*ones
		if others := (word + (0x7f-9)*ones | word) & (0x80 * ones); others != 0 {
			return pos + bits.TrailingZeros64(others)/8
		}
	}
}

// learn remembers the shape of the valid line from start to next, whose object opens at open.
func (c *jsonCutter) learn(start, open, next int) {
	c.shapes.misfits++
	if c.shapes.misfits == forgetAfter {
		c.shapes = shapes{}
	}
	if c.shapes.count == maxShapes || c.shapes.misfits > maxShapes {
		return
	}
	l := learner{jsonCutter: c, link: &c.shapes.first, from: start}
	l.members(open, c.paths, 1)
	l.add(next, shape{last: true})
}

// A learner walks a line that is known to be valid.
type learner struct {
	*jsonCutter
	link **shape // where the choices for the next text start, or nil once a limit is met
	from int     // where that text starts
	seen []*step
}

// members walks the object at pos, and returns the place after it.
func (l *learner) members(pos int, at *step, depth int) int {
	for pos = l.skipBlanks(pos + 1); l.data[pos] != '}'; {
		end, escaped := l.string(pos)
		member := l.member(at, pos, end, escaped)
		pos = l.skipBlanks(l.skipBlanks(end) + 1)
		// An object becomes part of the fixed text, unless it is wanted whole or must undo an earlier one of its name.
		if l.data[pos] == '{' && (member == nil || member.field < 0 && !slices.Contains(l.seen, member)) {
			pos = l.members(pos, member, depth+1)
		} else {
			l.add(pos, shape{at: member, depth: depth})
			pos = l.value(pos, nil, depth)
			l.from = pos
		}
		if member != nil && !slices.Contains(l.seen, member) {
			l.seen = append(l.seen, member)
		}
		pos = l.skipBlanks(pos)
		if l.data[pos] == ',' {
			pos = l.skipBlanks(pos + 1)
		}
	}
	return pos + 1
}

// add gives s the text that ends at end, and makes it a choice unless it is one already.
func (l *learner) add(end int, s shape) {
	if l.link == nil {
		return
	}
	text, choices := l.data[l.from:end], 0
	for ; *l.link != nil; l.link = &(*l.link).other {
		if known := *l.link; known.text == string(text) {
			l.link = &known.next
			return
		}
		choices++
	}
	if choices == maxChoices || len(text) > maxShapeText || l.shapes.count == maxShapes {
		l.link = nil
		return
	}
	s.text = string(text)
	for i := range copy(s.head[:], text) {
		s.mask[i] = 0xff
	}
	s.field, s.plain = -1, len(text) <= shapeHead && s.depth < maxJSONDepth && (s.at == nil || len(s.at.below) == 0)
	if s.at != nil {
		s.field = s.at.field
	}
	added := new(s)
	*l.link, l.link = added, &added.next
	l.shapes.count++
}
