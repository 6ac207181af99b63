package agg

// The values for a sketch start as notes, which cost a small group little. Once a group of a Table has many it gets
// sketches of its own, which take its later values at once. Together those are larger than the cache, so each loop
// below first finds the places for a batch, and then changes them with nothing in between that would keep the misses apart.

import (
	"math"

	"github.com/millrace/millrace/internal/decimal"
)

// firstSketch is the size of the notes at which those for sketches are first summed up.
const firstSketch = 4 << 20

func (s *store) sketchOf(group uint32) *group {
	if int(group) >= len(s.sketches) {
		return nil
	}
	return s.sketches[group]
}

func (s *store) addHashes(targets []uint32, part int, hashes []decimal.Small) {
	if s.sketches == nil {
		s.notes.addSmalls(targets, part, hashes)
		return
	}
	var places [keyBatch]*byte
	var values [keyBatch]byte
	for first := 0; first < len(targets); first += keyBatch {
		n := 0
		for i := first; i < min(first+keyBatch, len(targets)); i++ {
			g, hash := s.sketchOf(targets[i]), hashes[i]
			if g == nil || hash == decimal.None {
				s.notes.addSmalls(targets[i:i+1], part, hashes[i:])
				continue
			}
			h := g.parts[part].(*hashSketch)
			if len(h.registers) == 0 {
				h.addSmall(hash)
				continue
			}
			register, value := registerOf(uint64(hash))
			places[n], values[n], h.stale = &h.registers[register], value, true
			n++
		}
		for i, register := range places[:n] {
			*register = byte(max(uint32(*register), uint32(values[i])))
		}
	}
}

func (s *store) addRounded(targets []uint32, part int, values []decimal.Small) {
	if s.sketches == nil {
		s.notes.addSmalls(targets, part, values)
		return
	}
	var places [keyBatch]*int64
	var bins [keyBatch]uint32
	for first := 0; first < len(targets); first += keyBatch {
		some, n := targets[first:min(first+keyBatch, len(targets))], 0
		findBins(bins[:len(some)], values[first:])
		for i, target := range some {
			g := s.sketchOf(target)
			if g == nil || values[first+i] == decimal.None {
				s.notes.addSmalls(some[i:i+1], part, values[first+i:])
				continue
			}
			h := g.parts[part].(*histogram)
			if h.dense == nil || bins[i] == noBin || h.dense[bins[i]/1024] == nil {
				h.useDense()
				h.addSmall(values[first+i])
				continue
			}
			places[n] = &h.dense[bins[i]/1024][bins[i]%1024]
			n++
		}
		for _, count := range places[:n] {
			*count++
		}
	}
}

// noBin stands for zero, which has no place among a histogram's dense counts.
const noBin = math.MaxUint32

// findBins gives each number its place there: 1024 times the row, and its index in that. That of None means nothing.
func findBins(bins []uint32, values []decimal.Small) {
	for i, value := range values[:len(bins)] {
		digits, power := value.ThreeDigits()
		row, at := densePlace(digits, power)
		if bins[i] = uint32(1024*row + at); digits == 0 {
			bins[i] = noBin
		}
	}
}

// sumUpSketches gives each group that has many notes sketches of its own, which take its later values at once.
func (t *Table) sumUpSketches() {
	var short notes
	t.sketches = append(t.sketches, make([]*group, t.keys.Len()-len(t.sketches))...)
	for number := range t.keys.Len() {
		if t.sketches[number] == nil && t.notes.sizeOf(number) > registers/2 {
			t.sketches[number] = t.plan.newGroup()
		}
		for page := range t.notes.of(number) {
			if t.sketches[number] != nil {
				t.sketches[number].addNotes(page)
			} else {
				short.add(number, manyNotes, page)
			}
		}
	}
	t.notes = notes{pages: append(t.notes.pages[:0], short.pages...), tails: short.tails}
	t.batches = len(t.sketches) + 16 // so that the new ones are counted at once
	t.sketchAt = max(4*len(short.pages), min(t.arena.Limit/8, firstSketch))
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
