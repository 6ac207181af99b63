package agg

// A Table keeps each text for distinct and set only once, whatever groups it is in, and gives it a number. A group
// has a list of such numbers, to which each row merely appends. Repeats are dropped a list at a time, with a bit for each
// text: when the lists have grown fourfold, and at the end. So no row costs a search in a large set of its group's.

import (
	"encoding/binary"
	"unsafe"

	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/mem"
)

// firstCompaction is the size of the lists at which their repeats are first dropped.
const firstCompaction = 1 << 20

type distinctValues struct {
	plan    *Plan
	values  *keytable.Table[int64]
	longest int   // of those, or more
	lists   notes // for each group and distinct part, numbers of 4 bytes
	arena   mem.Arena
	kept    int // the size of the lists when they last had no repeats

	hashed keytable.Batch
	spans  []scan.Span
	slots  []uint32
	set    numberSet
	note   []byte
}

func (p *Plan) newDistinctValues(memory int) distinctValues {
	limit := min(max(memory, 1<<20), maxTable)
	return distinctValues{plan: p, values: keytable.New[int64](nil, limit), arena: mem.Arena{Limit: limit}}
}

// slotOf returns which list a group has for a part.
func (d *distinctValues) slotOf(group, part int) int {
	return group*len(d.plan.distincts) + d.plan.parts[part].cell
}

// add takes in the texts of b.
func (d *distinctValues) add(targets []uint32, b *vectors) error {
	for _, part := range d.plan.distincts {
		column := &b.texts[d.plan.parts[part].column]
		spans, slots := extended(d.spans[:0], len(column.Spans)), extended(d.slots[:0], len(column.Spans))
		n, first, stride, longest := 0, uint32(d.slotOf(0, part)), uint32(len(d.plan.distincts)), d.longest
		for line, span := range column.Spans {
			spans[n], slots[n], longest = span, targets[line]*stride+first, max(longest, span.End-span.Start)
			n += int(bit(span.End > span.Start))
		}
		d.spans, d.slots, d.longest = spans, slots, longest
		if err := d.addTexts(slots[:n], column.Data, spans[:n]); err != nil {
			return refused(err)
		}
	}
	// Memory that is nearly full is worth an early try, if that can free much.
	if size := len(d.lists.pages); size > max(4*d.kept, firstCompaction) || d.isFull() && size > 2*d.kept {
		return refused(d.compact())
	}
	return nil
}

func (d *distinctValues) addTexts(slots []uint32, data []byte, texts []scan.Span) error {
	if len(texts) == 0 {
		return nil
	}
	d.values.Hash(&d.hashed, data, texts)
	defer d.hashed.Release()
	numbers, err := d.values.Insert(&d.hashed)
	if err != nil {
		return err
	}
	if err := mem.Grow(&d.arena, &d.lists.pages, len(d.lists.pages)+len(slots)*4); err != nil {
		return err
	}
	if len(d.lists.tails) > cachedGroups {
		d.lists.warm(slots)
	}
	for i := 0; i < len(slots); i++ {
		if i += listWhileRoom(d.lists.pages, d.lists.tails, slots[i:], numbers[i:]); i < len(slots) {
			binary.LittleEndian.PutUint32(d.lists.extend(int(slots[i]), 4), numbers[i])
		}
	}
	return nil
}

// listWhileRoom is addWhileRoom for lists of numbers.
//
//go:noinline
func listWhileRoom(pages []byte, tails []tail, slots, numbers []uint32) int {
	numbers = numbers[:len(slots)]
	for i, slot := range slots {
		if int(slot) >= len(tails) || tails[slot].at == tails[slot].end {
			return i
		}
		at := int(tails[slot].at)
		binary.LittleEndian.PutUint32(pages[at:at+4:at+4], numbers[i])
		tails[slot].at += 4
	}
	return len(slots)
}

func (d *distinctValues) isFull() bool {
	return d.values.Size()+len(d.lists.pages)+len(d.lists.tails)*int(unsafe.Sizeof(tail{})) > d.arena.Limit
}

// compact drops the repeats from all lists.
func (d *distinctValues) compact() error {
	old, oldArena := d.lists, d.arena
	defer oldArena.Free()
	d.lists, d.arena = notes{}, mem.Arena{Limit: d.arena.Limit}
	if err := mem.Grow(&d.arena, &d.lists.pages, min(len(old.pages), d.arena.Limit)); err != nil {
		return err
	}
	for slot := range old.tails {
		d.set.add(&old, slot, nil, d.values.Len())
		if numbers := d.set.take(); len(numbers) > 0 {
			list := d.lists.extend(slot, uint32(4*len(numbers)))
			for i, number := range numbers {
				binary.LittleEndian.PutUint32(list[4*i:], number)
			}
		}
	}
	d.kept = len(d.lists.pages)
	return nil
}

// load gives g the values of a group.
func (d *distinctValues) load(g *group, group int) {
	for _, part := range d.plan.distincts {
		d.set.add(&d.lists, d.slotOf(group, part), nil, d.values.Len())
		g.addDifferent(part, valueTables{d.values}, d.set.take())
	}
}

// eachNote gives the values of a group as notes.
func (d *distinctValues) eachNote(group int, use func(note []byte) bool) {
	var room [slack]byte
	for _, part := range d.plan.distincts {
		d.set.add(&d.lists, d.slotOf(group, part), nil, d.values.Len())
		for _, number := range d.set.take() {
			value := d.values.Key(int(number), &room)
			if d.note = appendShort(appendNoteHead(d.note[:0], valueNote.of(part), len(value)), value); !use(d.note) {
				return
			}
		}
	}
}

func (d *distinctValues) close() {
	d.values.Close()
	d.arena.Free()
	d.lists, d.kept, d.longest, d.set = notes{}, 0, 0, numberSet{}
}

// valueTables number their values in one series, a table after another.
type valueTables []*keytable.Table[int64]

func (v valueTables) len() (n int) {
	for _, table := range v {
		n += table.Len()
	}
	return n
}

func (v valueTables) key(number int, room *[slack]byte) []byte {
	for number >= v[0].Len() {
		number, v = number-v[0].Len(), v[1:]
	}
	return v[0].Key(number, room)
}

// find lowers the numbers of some values to the least that they have in the tables.
func (v valueTables) find(b *keytable.Batch, numbers []uint32) {
	before := uint32(0)
	for _, table := range v {
		for i, number := range table.Find(b) {
			if number != keytable.Absent {
				numbers[i] = min(numbers[i], before+number)
			}
		}
		before += uint32(table.Len())
	}
}

// addDifferent gives a distinct part some different values, by their numbers. Nothing may be added after them.
func (g *group) addDifferent(part int, values valueTables, numbers []uint32) {
	t := g.parts[part].(*texts)
	alone := t.count == 0
	if alone && g.plan.onlyCounts(part) {
		t.spilled = int64(len(numbers))
		return
	}
	var room [slack]byte
	for _, number := range numbers {
		if value := values.key(int(number), &room); alone {
			t.data, t.count = appendSized(t.data, value), t.count+1
		} else {
			t.add(value)
		}
	}
}

// onlyCounts reports whether the results need only the number of a distinct part's values.
func (p *Plan) onlyCounts(part int) bool { return p.parts[part].spills && !p.Combiner }

// A numberSet gathers different numbers.
type numberSet struct {
	bits    []uint64
	numbers []uint32
}

// add takes in a list, whose numbers are below limit. If renumber is not nil, that is after it has changed them.
func (s *numberSet) add(lists *notes, slot int, renumber []uint32, limit int) {
	s.bits = append(s.bits, make([]uint64, max(limit/64+1-len(s.bits), 0))...)
	for page := range lists.of(slot) {
		bits, n := s.bits, len(s.numbers)
		numbers := extended(s.numbers, len(page)/4)
		for ; len(page) >= 4; page = page[4:] {
			number := binary.LittleEndian.Uint32(page)
			if renumber != nil {
				number = renumber[number]
			}
			word := bits[number/64]
			bits[number/64], numbers[n] = word|1<<(number%64), number
			n += int(^word >> (number % 64) & 1)
		}
		s.numbers = numbers[:n]
	}
}

// take empties the set, and returns what it had until the next add.
func (s *numberSet) take() []uint32 {
	numbers := s.numbers
	if s.numbers = numbers[:0]; len(numbers) > len(s.bits) {
		clear(s.bits)
		return numbers
	}
	for _, number := range numbers {
		s.bits[number/64] = 0
	}
	return numbers
}
