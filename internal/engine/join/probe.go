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
const mostLines = 1 << 20

// A Result is what a Prober has made of some rows of LEFT. The zero value is ready.
type Result struct {
	rows, matched int64
	lines         []byte
	lateTexts     batch.Builder
	lateKeys      []uint32 // numbers in the table, or Absent

	routed routedKeys // in place of all that, if the join is on disk
}

func (r *Result) reset() {
	r.rows, r.matched, r.lines, r.lateKeys = 0, 0, emptied(r.lines), r.lateKeys[:0]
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
	heads  []int64
	places []uint32
	routes []byte
	passed batch.Column // the keys of the rows
}

// NewProber returns a Prober. All of RIGHT must have been added before it is used.
func (j *Join) NewProber() *Prober { return &Prober{join: j} }

// Texts returns the texts of some rows, one for each. They must last until it is called again.
type Texts func(rows []uint32) (batch.Column, error)

// Probe adds the next rows of LEFT to r. It asks only for the texts of those that may be printed.
func (p *Prober) Probe(r *Result, keys batch.Column, texts Texts) error {
	r.rows += int64(len(keys.Spans))
	if p.join.disk != nil {
		return p.route(r, keys, texts)
	}
	r.matched += int64(p.choose(keys))
	if len(p.rows) == 0 {
		return nil
	}
	left, err := texts(p.rows)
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
		r.putOff(left.At(i), p.keys[i])
	}
	return nil
}

// Matching returns the rows whose keys RIGHT may have, until the next call. It is for a join that Narrows.
func (p *Prober) Matching(keys batch.Column) []uint32 {
	if d := p.join.disk; d != nil {
		p.rows = d.parts.filter.pass(p.rows[:0], keys.Data, keys.Spans)
	} else {
		p.choose(keys)
	}
	return p.rows
}

// Narrows reports whether the join drops the rows of LEFT that have no match, and can tell most of them at once.
func (j *Join) Narrows() bool {
	return !j.opts.Kind.KeepsLeft() && (j.disk == nil || j.disk.parts.filter != nil)
}

// InMemory reports whether all of RIGHT is held in the table.
func (j *Join) InMemory() bool { return j.disk == nil }

// choose looks the keys up, notes the rows that the kind prints, and returns how many have a match.
func (p *Prober) choose(keys batch.Column) (matched int) {
	kind := p.join.opts.Kind
	keeps := [2]int{1, 0} // a row with a match, and one without
	if kind.KeepsLeft() {
		keeps[1] = 1
	}
	if kind == Anti {
		keeps[0] = 0
	}
	n := len(keys.Spans)
	rows, chosen, kept := slices.Grow(p.rows[:0], n)[:n], slices.Grow(p.keys[:0], n)[:n], 0
	for from := 0; from < n; from += keytable.BatchSize {
		var numbers []uint32
		var found int
		which, some := everyRow[:], keys.Spans[from:min(from+keytable.BatchSize, n)]
		if kind.KeepsLeft() {
			numbers, found = p.finder.find(p.join.table, keys.Data, some)
		} else {
			which, numbers, found = p.finder.findSome(p.join.table, keys.Data, some)
		}
		matched += found
		for i, number := range numbers {
			rows[kept], chosen[kept] = uint32(from)+which[i], number
			kept += keeps[number>>31]
		}
	}
	p.rows, p.keys = rows[:kept], chosen[:kept]
	return matched
}

// print makes the lines of a batch of rows until r is full, and returns for how many rows it did.
func (p *Prober) print(r *Result, data []byte, texts []scan.Span, numbers []uint32) int {
	t, shape := p.join.table, &p.join.opts.Shape
	heads, lone := p.fetchHeads(numbers), !t.repeats && !p.join.opts.Kind.KeepsRight()
	r.lines = mem.Stretch(r.lines, len(texts)*shortLine)
	for i := 0; i < len(texts); i++ {
		if len(r.lines) > mostLines {
			return i
		}
		if shape.Pieces == 1 && len(shape.End) == 1 && heads[i] < 0 {
			r.lines = mem.Stretch(r.lines, (len(texts)-i)*shortLine)
			var done int
			r.lines, done = printShort(r.lines, data, texts[i:], heads[i:], shape)
			i += done
			if i == len(texts) {
				break
			}
		}
		left := data[texts[i].Start:texts[i].End]
		switch head := &heads[i]; {
		case *head == 0:
			r.lines = shape.appendLine(r.lines, left, shape.Fill)
		case *head < 0, lone:
			r.lines = shape.appendLine(r.lines, left, t.textAt(head))
		default:
			start := len(r.lines)
			for right := range t.matches(numbers[i]) {
				if len(r.lines) > mostLines {
					r.lines = r.lines[:start]
					return i
				}
				r.lines = shape.appendLine(r.lines, left, right)
			}
		}
	}
	return len(texts)
}

// fetchHeads returns the head of each key, and starts to fetch its first text. Where the line takes the
// fill, the head is 0, or holds the fill if that is short.
func (p *Prober) fetchHeads(numbers []uint32) []int64 {
	t, fill := p.join.table, p.join.opts.Shape.Fill
	var none int64
	if len(fill) <= longestInline {
		var word [8]byte
		word[7] = byte(inline + copy(word[:], fill))
		none = int64(binary.LittleEndian.Uint64(word[:]))
	}
	heads := slices.Grow(p.heads[:0], len(numbers))[:len(numbers)]
	p.heads, p.places = heads, p.places[:0]
	if !p.join.opts.Kind.Pairs() || t.keys.Len() == 0 {
		for i := range heads {
			heads[i] = none
		}
		return heads
	}
	cells, stride := t.keys.AllCells()
	for i, number := range numbers {
		head := none
		if number != keytable.Absent {
			head = cells[int(number)*stride]
		}
		if head > 0 && head < chained { // its start and its end
			p.places = append(p.places, uint32(head), uint32(head)+uint32(head>>32)-1)
		}
		heads[i] = head
	}
	keytable.Prefetch(t.texts, p.places, 1)
	return heads
}

// shortLine is the room that printShort needs for a line.
const shortLine = 2*shortText + 8

// printShort is the loop for the commonest lines: a short text of LEFT, a text in the head, and one byte.
// It stops at the first other row, and returns how many it printed. Lines must have room for them all.
func printShort(lines, data []byte, texts []scan.Span, heads []int64, shape *Shape) ([]byte, int) {
	n, heads, end := len(lines), heads[:len(texts)], shape.End[0]
	for i, text := range texts {
		head, size := heads[i], uint(text.End-text.Start)
		if head >= 0 || size > 2*shortText {
			return lines[:n], i
		}
		line := (*[shortLine]byte)(lines[n : n+shortLine])
		scan.MoveShort((*[shortText]byte)(line[:]), (*[shortText]byte)(data[text.Start:text.Start+shortText]))
		if size > shortText {
			scan.MoveShort((*[shortText]byte)(line[size-shortText:]), (*[shortText]byte)(data[text.End-shortText:text.End]))
		}
		binary.LittleEndian.PutUint64(line[size:], uint64(head))
		size += uint(head>>56) & longestInline
		if line[size] = end; shape.Suspect[line[0]] {
			return lines[:n], i
		}
		n += int(size) + 1
	}
	return lines[:n], len(texts)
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
