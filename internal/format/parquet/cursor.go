package parquet

import (
	"math"
	"slices"

	"github.com/millrace/millrace/internal/scan"
)

// null is the index of an entry that has no value.
const null = math.MaxUint32

// A cursor reads the entries that a chunk has for a range of rows.
type cursor struct {
	chunk *chunk
	to    int64 // the row after its last

	position
	// Where the last range started. If the next starts in the same page, it need not be passed over from its top again.
	mark    position
	markRow int64

	// What decode has read: for each entry its levels, and where its value is in the page or the dictionary.
	// Where it is plain that no entry is null, defs is empty.
	reps, defs, indices []uint32
	hasNulls            bool
	at                  int // how many of them a list has taken
}

// A position is a place in a page.
type position struct {
	page            *page // nil after the last
	rep, def, index hybrid
	left            int // entries
	value           int // how many values were read
}

// start puts the cursor before the first entry of row from, which lies in p.
func (c *cursor) start(ch *chunk, p *page, from, to int64) error {
	c.chunk, c.to = ch, to
	if err := c.enter(p); err != nil {
		return err
	}
	skipped := int(from - p.from)
	if c.mark.page == p && c.markRow <= from {
		c.position, skipped = c.mark, int(from-c.markRow)
	}
	if ch.leaf.rep > 0 {
		skipped = c.entriesBefore(skipped)
	}
	err := c.skip(skipped)
	c.mark, c.markRow = c.position, from
	return err
}

func (c *cursor) enter(p *page) error {
	if err := p.load(c.chunk); err != nil {
		return err
	}
	c.position = position{p, p.rep, p.def, p.index, p.entries, 0}
	c.indices, c.at = c.indices[:0], 0
	return nil
}

// turn leaves the page of a nested column, for the next one if that has some of the cursor's rows.
func (c *cursor) turn() error {
	p := c.page
	if c.position = (position{}); p.to <= c.to {
		c.mark = position{} // or it would keep the page's memory
	}
	if p.to > c.to || p.to == c.to && c.chunk.leaf.rep == 0 {
		return nil
	}
	next, err := c.chunk.pageAfter(p)
	if err != nil || next == nil || next.from >= c.to {
		return err
	}
	return c.enter(next)
}

const skipStep = 1024

// entriesBefore counts the entries that the next rows have in a page of lists.
func (c *cursor) entriesBefore(rows int) int {
	rep := c.rep
	for done := 0; done < c.left && rows > 0; done += skipStep {
		c.reps = resized(c.reps, min(skipStep, c.left-done))
		rep.read(c.reps) // countRows has checked them
		for i, level := range c.reps {
			if level == 0 && done+i > 0 {
				if rows--; rows == 0 {
					return done + i
				}
			}
		}
	}
	return 0
}

func (c *cursor) skip(entries int) error {
	l, present := c.chunk.leaf, entries
	if l.def > 0 && !c.def.repeats(l.def, entries) {
		present = 0
		for done := 0; done < entries; done += skipStep {
			if c.defs = resized(c.defs, min(skipStep, entries-done)); !c.def.read(c.defs) {
				return errShortPage
			}
			present += count(c.defs, l.def)
		}
	}
	c.left, c.value = c.left-entries, c.value+present
	if l.rep > 0 && !c.rep.skip(entries) || c.page.dict != nil && !c.index.skip(present) {
		return errShortPage
	}
	return nil
}

// source returns the values that indices point into.
func (c *cursor) source() *values {
	if c.page.dict != nil {
		return &c.page.dict.values
	}
	return &c.page.values
}

// decode reads the next n entries, which the page has.
func (c *cursor) decode(n int) error {
	l, present := c.chunk.leaf, n
	c.left, c.at, c.defs, c.indices = c.left-n, 0, c.defs[:0], resized(c.indices, n)
	if l.rep > 0 {
		if c.reps = resized(c.reps, n); !c.rep.read(c.reps) {
			return errShortPage
		}
	}
	if l.def > 0 && !c.def.repeats(l.def, n) {
		if c.defs = resized(c.defs, n); !c.def.read(c.defs) {
			return errShortPage
		}
		if scan.Highest(c.defs) > l.def {
			return damaged("a page has an impossible level")
		}
		present = count(c.defs, l.def)
	}
	if err := c.locate(c.indices[:present]); err != nil {
		return err
	}
	c.hasNulls = present < n
	for at := n - 1; at >= present; at-- { // from the end, so that each index moves before it is overwritten
		if c.defs[at] == l.def {
			present--
			c.indices[at] = c.indices[present]
		} else {
			c.indices[at] = null
		}
	}
	return nil
}

// locate fills indices with the places of the next values.
func (c *cursor) locate(indices []uint32) error {
	if dict := c.page.dict; dict != nil {
		if !c.index.read(indices) {
			return errShortPage
		}
		if len(indices) > 0 && int(scan.Highest(indices)) >= dict.count {
			return damaged("a page points past the end of its dictionary")
		}
		return nil
	}
	scan.FillRange(indices, uint32(c.value))
	if c.value += len(indices); c.value > c.page.values.count {
		return errShortPage
	}
	return nil
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
