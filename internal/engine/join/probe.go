package join

import (
	"encoding/binary"
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/mem"
)

// mostLines is how many bytes of lines a Result holds. A few rows with many matches each can make any
// amount, so the rows past that are late: Commit makes their lines, and writes them as it goes.
func (o *Options) mostLines() int { return max(4*o.BlockSize, 1<<20) }

// A Result is what a Prober has made of some rows of LEFT. The zero value is ready.
type Result struct {
	rows, matched int64
	lines         []byte
	lateTexts     batch.Builder
	lateKeys      []uint32 // numbers in the table, or Absent

	routed routedKeys // in place of all that, if the join is on disk
}

func (r *Result) reset(o *Options) {
	if cap(r.lines) > 2*o.mostLines() {
		r.lines = nil
	}
	r.rows, r.matched, r.lines, r.lateKeys = 0, 0, r.lines[:0], r.lateKeys[:0]
	r.lateTexts = emptiedBuilder(r.lateTexts)
}

func (r *Result) putOff(left []byte, number uint32) {
	r.lateTexts.Add(append(r.lateTexts.Data, left...))
	r.lateKeys = append(r.lateKeys, number)
}

// A Prober finds the matches of LEFT's rows. Each goroutine needs its own.
type Prober struct {
	join   *Join
	finder finder
	rows   []uint32 // those of a batch that are printed
	keys   []uint32 // and the number of each one's key
	dense  bool     // nearly all keys of the last batch were found
	heads  []int64
	places []uint32
	routes []byte
	passed batch.Column // the keys of the rows
}

// NewProber returns a Prober. All of RIGHT must have been added before it is used.
func (j *Join) NewProber() *Prober { return &Prober{join: j} }

// Texts returns the texts of some rows, one for each. They must last until it is called again.
type Texts func(rows []uint32) (batch.Column, error)

// Probe adds the next rows of LEFT to r. It fails only for the text of one that is printed.
func (p *Prober) Probe(r *Result, keys batch.Column, texts Texts) error {
	r.rows += int64(len(keys.Spans))
	if p.join.disk != nil {
		return p.route(r, keys, texts)
	}
	kind := p.join.opts.Kind
	// Where few rows would be dropped, it is quicker to take the texts of all, and pass those few over when printing.
	all := kind != Anti && (kind.KeepsLeft() || p.dense)
	matched := p.choose(keys, all)
	r.matched, p.dense = r.matched+int64(matched), 4*matched >= 3*len(keys.Spans)
	if len(p.rows) == 0 {
		return nil
	}
	left, err := texts(p.rows)
	if err != nil && all && !kind.KeepsLeft() { // a row that is dropped need not be printable
		if p.choose(keys, false); len(p.rows) == 0 {
			return nil
		}
		left, err = texts(p.rows)
	}
	if err != nil {
		return err
	}
	done := 0
	for full := len(r.lateKeys) > 0; !full && done < len(p.rows); {
		to := min(done+keytable.BatchSize, len(p.rows))
		done += p.print(r, left.Data, left.Spans[done:to], p.keys[done:to])
		full = done < to
	}
	for i := done; i < len(p.rows); i++ {
		if p.keys[i] != keytable.Absent || kind.KeepsLeft() {
			r.putOff(left.At(i), p.keys[i])
		}
	}
	return nil
}

// Matching returns the rows whose keys RIGHT may have, until the next call. It is for a join that Narrows.
func (p *Prober) Matching(keys batch.Column) []uint32 {
	if d := p.join.disk; d != nil {
		p.rows = d.parts.filter.pass(p.rows[:0], keys.Data, keys.Spans)
	} else {
		p.choose(keys, false)
	}
	return p.rows
}

// Narrows reports whether the join drops the rows of LEFT that have no match, and can tell most of them at once.
func (j *Join) Narrows() bool {
	return !j.opts.Kind.KeepsLeft() && (j.disk == nil || j.disk.parts.filter != nil)
}

// InMemory reports whether all of RIGHT is held in the table.
func (j *Join) InMemory() bool { return j.disk == nil }

// choose looks the keys up, notes all rows or those that the kind prints, and returns how many have a match.
func (p *Prober) choose(keys batch.Column, all bool) (matched int) {
	n, t := len(keys.Spans), p.join.table
	rows, chosen, kept := slices.Grow(p.rows[:0], n)[:n], slices.Grow(p.keys[:0], n)[:n], 0
	for from := 0; from < n; from += keytable.BatchSize {
		var numbers []uint32
		var found int
		which, some, wanted := everyRow[:], keys.Spans[from:min(from+keytable.BatchSize, n)], uint32(0)
		if all || p.join.opts.Kind == Anti {
			numbers, found = p.finder.find(t, keys.Data, some)
			wanted = 1
		} else {
			which, numbers, found = p.finder.findSome(t, keys.Data, some)
		}
		if matched += found; all {
			kept += copy(chosen[kept:], numbers)
			continue
		}
		for i, number := range numbers {
			rows[kept], chosen[kept] = uint32(from)+which[i], number
			kept += int(number>>31 ^ wanted ^ 1) // only Absent has the top bit
		}
	}
	if all {
		scan.FillRange(rows, 0)
	}
	p.rows, p.keys = rows[:kept], chosen[:kept]
	return matched
}

// print makes the lines of a batch of rows until r is full, and returns for how many rows it did.
func (p *Prober) print(r *Result, data []byte, texts []scan.Span, numbers []uint32) int {
	t, shape, most := p.join.table, &p.join.opts.Shape, p.join.opts.mostLines()
	heads, lone := p.fetchHeads(numbers), !t.repeats && !p.join.opts.Kind.KeepsRight()
	for i := 0; i < len(texts); i++ {
		if len(r.lines) > most {
			return i
		}
		if shape.Pieces == 1 && len(shape.End) == 1 && heads[i] < 0 {
			r.lines = mem.Stretch(r.lines, (len(texts)-i)*shortLine)
			size, done := printShort(r.lines, data, texts[i:], heads[i:], shape)
			if r.lines, i = r.lines[:size], i+done; i == len(texts) {
				break
			}
		}
		left := data[texts[i].Start:texts[i].End]
		switch head := &heads[i]; {
		case *head == dropped:
		case *head == 0:
			r.lines = shape.appendLine(r.lines, left, shape.Fill)
		case *head < 0, lone:
			r.lines = shape.appendLine(r.lines, left, t.textAt(head))
		default:
			start := len(r.lines)
			for right := range t.matches(numbers[i]) {
				if len(r.lines) > most {
					r.lines = r.lines[:start]
					return i
				}
				r.lines = shape.appendLine(r.lines, left, right)
			}
		}
	}
	return len(texts)
}

// dropped stands for the head of a row that is not printed. Unlike any inline head, it has the second bit too.
const dropped = -1 << 62

// fetchHeads returns the head of each key, and fetches its first text. Where the line takes the
// fill, the head is 0, or holds the fill if that is short.
func (p *Prober) fetchHeads(numbers []uint32) []int64 {
	t, kind, fill := p.join.table, p.join.opts.Kind, p.join.opts.Shape.Fill
	var filled [1]int64
	if len(fill) <= longestInline {
		var word [8]byte
		word[7] = byte(inline + copy(word[:], fill))
		filled[0] = int64(binary.LittleEndian.Uint64(word[:]))
	}
	cells, stride, none := filled[:], 0, filled[0]
	if kind.Pairs() && t.keys.Len() > 0 {
		cells, stride = t.keys.AllCells()
	}
	if !kind.KeepsLeft() {
		none = dropped
	}
	heads := slices.Grow(p.heads[:0], len(numbers))[:len(numbers)]
	gatherHeads(heads, cells, stride, numbers, none)
	p.heads, p.places = heads, p.places[:0]
	for i := 0; len(t.texts) > 0 && i < len(heads); i++ {
		if head := heads[i]; head >= 1<<32 && head < chained { // its start and its end
			p.places = append(p.places, uint32(head), uint32(head)+uint32(head>>32)-1)
		}
	}
	touch(t.texts, p.places)
	return heads
}

// touch loads some bytes, whose cache misses then overlap. Of so many prefetches a processor would drop a good part.
// If it were inlined, the loads would be dropped too.
//
//go:noinline
func touch(data []byte, places []uint32) (sum byte) {
	for _, place := range places {
		sum += data[place]
	}
	return sum
}

// gatherHeads does not branch on an absent key, which could not be predicted. Inlined, it would run out of registers.
//
//go:noinline
func gatherHeads(heads, cells []int64, stride int, numbers []uint32, none int64) {
	heads = heads[:len(numbers)]
	for i, number := range numbers {
		n := int(int32(number))
		head := cells[n&^(n>>63)*stride]
		if n < 0 {
			head = none
		}
		heads[i] = head
	}
}

// shortLine is the room that printShort needs for a line.
const shortLine = 2*shortText + 8

// printShortPortable is the loop for the commonest lines: a short text of LEFT, a text in the head, and one byte. It stops at
// the first other row, and returns the size of the lines and how many rows it passed. Lines must have room for them all.
func printShortPortable(lines, data []byte, texts []scan.Span, heads []int64, shape *Shape) (n, done int) {
	n, heads, end := len(lines), heads[:len(texts)], shape.End[0]
	for i, text := range texts {
		head, size := heads[i], uint(text.End-text.Start)
		if head >= 0 || size-1 >= 2*shortText || shape.Suspect[data[text.Start]] {
			return n, i
		}
		line := (*[shortLine]byte)(lines[n : n+shortLine])
		scan.MoveShort((*[shortText]byte)(line[:]), (*[shortText]byte)(data[text.Start:text.Start+shortText]))
		if size > shortText {
			scan.MoveShort((*[shortText]byte)(line[size-shortText:]), (*[shortText]byte)(data[text.End-shortText:text.End]))
		}
		binary.LittleEndian.PutUint64(line[size:], uint64(head))
		size += uint(head>>56) & longestInline
		line[size] = end
		n += (int(size) + 1) &^ int(head<<1>>63)
	}
	return n, len(texts)
}

// route prepares rows for a join on disk.
func (p *Prober) route(r *Result, keys batch.Column, texts Texts) error {
	d := p.join.disk
	if p.join.Narrows() {
		p.passed.Take(&keys, p.Matching(keys))
		keys, p.passed.Data = p.passed, nil
	} else {
		p.rows = slices.Grow(p.rows[:0], len(keys.Spans))[:len(keys.Spans)]
		scan.FillRange(p.rows, 0)
	}
	if len(p.rows) == 0 {
		return nil
	}
	routes, fingerprint := d.parts.route(p.routes[:0], &p.finder.hasher, keys)
	p.routes = routes
	r.routed.keys.extend(fingerprint)
	if d.reading != secondReading {
		r.routed.add(routes, keys)
	}
	if d.reading == firstReading {
		return nil
	}
	left, err := texts(p.rows)
	if err != nil {
		return err
	}
	r.routed.trail = appendTrail(r.routed.trail, routes, left)
	return nil
}
