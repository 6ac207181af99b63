package pattern

// Each move of a DFA waits for the one before, which leaves most of a processor idle. So four texts go through it side
// by side, in a loop that tests nothing. A text that has met an unknown move then does that stretch again by itself.
// BenchmarkMatchEach times it.

import (
	"unsafe"

	"github.com/millrace/millrace/internal/scan"
)

const (
	lanes      = 4
	shortText  = 24  // a shorter one is done sooner than it is put in a lane
	laneLength = 128 // the most that is run blindly, which is wasted if the answer comes early
)

type lane struct {
	text  []byte
	pos   int
	state state
	index int // of the text
}

// MatchEach sets found[i] to whether the text at spans[i] holds a match.
func (p *Pattern) MatchEach(found []bool, data []byte, spans []scan.Span) {
	d := p.takeDFA()
	defer p.dfas.Put(d)
	d.refresh()
	var busy [lanes]lane
	n, start := 0, d.start(nil, 0)
	stretch, hit := p.stretchOf(spans), -1 // hit is where a literal comes next
	clear(found[:len(spans)])
	for i := 0; i < len(spans); i++ {
		if i += endingBy(spans[i:], hit); i == len(spans) {
			break
		}
		span := spans[i]
		if stretch > 0 && hit < span.Start {
			hit = stretch
			if at := p.literals.index(data[span.Start:stretch]); at >= 0 {
				hit = span.Start + at
			}
		}
		text := data[span.Start:span.End]
		switch {
		case hit >= span.End:
		case p.isLiteral:
			found[i] = stretch > 0 && hit+len(p.prefix) <= span.End || stretch == 0 && p.mayMatch(text)
		case len(text) < shortText || p.anchored:
			found[i] = p.settle(d.finish(start, text, 0), text)
		case stretch == 0 && !p.mayMatch(text):
		default:
			busy[n] = lane{text: text, state: start, index: i}
			for n++; n == lanes; {
				n = d.advance(&busy, found)
			}
		}
	}
	for _, l := range busy[:n] {
		found[l.index] = p.settle(d.finish(l.state, l.text, l.pos), l.text)
	}
}

// endingBy returns how many of the first spans end at pos or before it.
//
//go:noinline
func endingBy(spans []scan.Span, pos int) (n int) {
	for n < len(spans) && spans[n].End <= pos {
		n++
	}
	return n
}

// stretchOf returns where the last text ends, if the texts lie in order and fill so much of their stretch of data that
// one search of all that for the literals pays. Otherwise it returns 0.
func (p *Pattern) stretchOf(spans []scan.Span) (end int) {
	const sparsest = 8
	if len(spans) == 0 || p.anchored || shortest(p.literals.members) < 2 {
		return 0
	}
	filled := 0
	for _, span := range spans {
		if span.Start < end {
			return 0
		}
		filled, end = filled+span.End-span.Start, span.End
	}
	if sparsest*filled < end-spans[0].Start {
		return 0
	}
	return end
}

// advance moves all lanes on. It returns how many are still busy, and puts those first.
func (d *dfa) advance(all *[lanes]lane, found []bool) (busy int) {
	size := laneLength
	for i := range all {
		size = min(size, len(all[i].text)-all[i].pos)
	}
	for i, reached := range runLanes(d.moves, all, size) {
		l := &all[i]
		if reached == unknown {
			l.state, l.pos = d.run(l.state, l.text, l.pos, l.pos+size)
		} else {
			l.state, l.pos = reached, l.pos+size
		}
	}
	for busy = lanes; busy > 0; {
		done := 0
		for done < busy && all[done].state > failed && all[done].pos < len(all[done].text) {
			done++
		}
		if done == busy {
			break
		}
		l := &all[done]
		found[l.index] = d.settle(d.finish(l.state, l.text, l.pos), l.text)
		busy--
		*l = all[busy]
	}
	return busy
}

// runLanes returns the states that the next size bytes of each lane lead to. Every state has a whole row in moves.
func runLanes(moves []state, all *[lanes]lane, size int) [lanes]state {
	table := unsafe.Pointer(unsafe.SliceData(moves))
	move := func(from state, b byte) state { return *(*state)(unsafe.Add(table, 4*(uintptr(from)+uintptr(b)))) }
	s, t, u, v := all[0].state, all[1].state, all[2].state, all[3].state
	a, b := all[0].text[all[0].pos:][:size], all[1].text[all[1].pos:][:size]
	c, d := all[2].text[all[2].pos:][:size], all[3].text[all[3].pos:][:size]
	for i := range a {
		s, t, u, v = move(s, a[i]), move(t, b[i]), move(u, c[i]), move(v, d[i])
	}
	return [lanes]state{s, t, u, v}
}
