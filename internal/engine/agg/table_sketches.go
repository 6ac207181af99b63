package agg

// The values for a sketch start as notes, which cost a small group little. Once a group of a Table has many it gets
// sketches of its own, which take its later values at once. Together those are larger than the cache, so the loops
// that change them are kept short, and many misses overlap.

import "github.com/millrace/millrace/internal/decimal"

// firstSketch is the size of the notes at which those for sketches are first summed up.
const firstSketch = 4 << 20

func (s *store) sketchOf(group uint32) *group {
	if int(group) >= len(s.sketches) {
		return nil
	}
	return s.sketches[group]
}

// arrays are those of the groups' own sketches for one part, at hand for a batch. Nil sends a row the slow way.
type arrays struct {
	registers []*[registers]byte
	counts    []*denseCounts
}

func (s *store) addHashes(targets []uint32, part int, hashes []decimal.Small) {
	if s.sketches == nil {
		s.notes.addSmalls(targets, part, hashes)
		return
	}
	known, room := s.arrays[part].registers, places{}
	for i := 0; i < len(targets); i++ {
		if i += raiseAll(known, targets[i:], hashes[i:], &room); i == len(targets) {
			break
		}
		g := s.sketchOf(targets[i])
		if g == nil || hashes[i] == decimal.None {
			s.notes.addSmalls(targets[i:i+1], part, hashes[i:])
			continue
		}
		h := g.parts[part].(*hashSketch)
		if h.addSmall(hashes[i]); len(h.registers) > 0 {
			known[targets[i]], h.stale = (*[registers]byte)(h.registers), true
		}
	}
}

// atOnce is how many places in sketches are worked out before any is changed.
const atOnce = 256

// raiseAll takes some hashes for as long as their groups' registers are known, and returns how many it took.
func raiseAll(known []*[registers]byte, targets []uint32, hashes []decimal.Small, room *places) int {
	n := findRegisters(room, known, targets[:min(len(targets), atOnce)], hashes)
	for i, held := range room.registers[:n] {
		*held = byte(max(uint32(*held), uint32(room.values[i])))
	}
	return n
}

type places struct {
	registers [atOnce]*byte
	values    [atOnce]byte
	counts    [atOnce]*int64
}

//go:noinline
func findRegisters(room *places, known []*[registers]byte, targets []uint32, hashes []decimal.Small) int {
	hashes = hashes[:len(targets)]
	for i, target := range targets {
		if int(target) >= len(known) || known[target] == nil || hashes[i] == decimal.None {
			return i
		}
		register, value := registerOf(uint64(hashes[i]))
		room.registers[uint8(i)], room.values[uint8(i)] = &known[target][register], value
	}
	return len(targets)
}

func (s *store) addRounded(targets []uint32, part int, values []decimal.Small) {
	if s.sketches == nil {
		s.notes.addSmalls(targets, part, values)
		return
	}
	known, room := s.arrays[part].counts, places{}
	s.bins = extended(s.bins[:0], len(targets))
	decimal.Bins(s.bins, values)
	for i := 0; i < len(targets); i++ {
		if i += countAll(known, targets[i:], s.bins[i:], &room); i == len(targets) {
			break
		}
		g := s.sketchOf(targets[i])
		if g == nil || values[i] == decimal.None {
			s.notes.addSmalls(targets[i:i+1], part, values[i:])
			continue
		}
		h := g.parts[part].(*histogram)
		h.useDense()
		h.addSmall(values[i])
		known[targets[i]] = h.dense
	}
}

// countAll is raiseAll for the bins of numbers.
func countAll(known []*denseCounts, targets []uint32, bins []decimal.Bin, room *places) int {
	n := findCounts(room, known, targets[:min(len(targets), atOnce)], bins)
	for _, count := range room.counts[:n] {
		*count++
	}
	return n
}

//go:noinline
func findCounts(room *places, known []*denseCounts, targets []uint32, bins []decimal.Bin) int {
	bins = bins[:len(targets)]
	for i, target := range targets {
		if int(target) >= len(known) || known[target] == nil || bins[i].Digits == 0 {
			return i
		}
		row, at := densePlace(bins[i])
		if known[target][row] == nil {
			return i
		}
		room.counts[uint8(i)] = &known[target][row][at]
	}
	return len(targets)
}

// sumUpSketches gives each group that has many notes sketches of its own, which take its later values at once. Notes are
// quicker to add, so while memory is ample a group keeps them until they are some times the size of those.
func (t *Table) sumUpSketches() {
	least, some := registers/2, false
	if len(t.notes.pages) < t.arena.Limit/4 {
		least = 2 * registers
	}
	for number := 0; number < t.keys.Len() && !some; number++ {
		some = t.notes.sizeOf(number) > least || t.sketchOf(uint32(number)) != nil
	}
	if t.sketchAt = len(t.notes.pages) * 3 / 2; !some {
		return
	}
	var short notes
	t.sketches = append(t.sketches, make([]*group, t.keys.Len()-len(t.sketches))...)
	for number := range t.keys.Len() {
		if t.sketches[number] == nil && t.notes.sizeOf(number) > least/2 {
			t.sketches[number] = t.plan.newGroup()
		}
		for page := range t.notes.of(number) {
			if t.sketches[number] != nil {
				t.sketches[number].addNotes(page)
			} else {
				short.add(number, manyNotes, page)
			}
		}
		if g := t.sketches[number]; g != nil {
			g.settleSketches()
		}
	}
	t.notes = notes{pages: append(t.notes.pages[:0], short.pages...), tails: short.tails}
	t.arrays = make([]arrays, len(t.plan.parts))
	for part, spec := range t.plan.parts {
		switch spec.kind {
		case hashedTexts:
			t.arrays[part].registers = make([]*[registers]byte, len(t.sketches))
		case roundedNumbers:
			t.arrays[part].counts = make([]*denseCounts, len(t.sketches))
		}
	}
	t.batches = len(t.sketches) + 16 // so that the new ones are counted at once
	t.sketchAt = max(4*len(short.pages), min(t.arena.Limit/8, firstSketch))
}

func (g *group) settleSketches() {
	for _, part := range g.parts {
		switch part := part.(type) {
		case *hashSketch:
			part.settle()
			part.listed = nil
		case *histogram:
			part.settle()
			part.listed = nil
		}
	}
}

// sketchMemory returns that of the groups' own sketches. It looks at them only now and then, as they seldom grow.
func (t *Table) sketchMemory() int {
	if t.batches++; t.batches >= max(len(t.sketches), 16) || len(t.sketches) == 0 {
		t.batches, t.sketchSize = 0, 0
		for _, g := range t.sketches {
			if g != nil {
				t.sketchSize += g.size()
			}
		}
	}
	return t.sketchSize
}

// noteSketches turns the groups' own sketches into notes, before the table is emptied.
func (t *Table) noteSketches() {
	for number, g := range t.sketches {
		if g != nil {
			t.lines, t.sketches[number] = g.appendParts(t.lines[:0]), nil
			t.notes.add(number, partialNote, t.lines)
		}
	}
	t.sketches = nil
}
