package agg

// The memory bound allows for only four copies of the longest row. One is its block, and two may be the keys that a
// Seam compares. So a giant row that waits for its results does so on disk, and no copy is made beside a dead one.

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/millrace/millrace/internal/io/spill"
)

// giant is the size from which a copy of a text tells in the bound.
const giant = 4 << 20

// withRoom returns dst, grown at once if it is about to take a giant text of the given size.
func withRoom(dst []byte, size int) []byte {
	if size < giant || size <= cap(dst)-len(dst) {
		return dst
	}
	debug.FreeOSMemory() // the collector would find the dead copies only after this one is made
	return append(make([]byte, 0, len(dst)+size+hugeLine), dst...)
}

// A shelf keeps giant rows and values on disk. It is safe for concurrent use.
type shelf struct {
	mu    sync.Mutex // so that the pages of a row stay together
	file  *spill.File
	frame []byte
}

// put stores a text, and returns a ticket with which it can be taken once.
func (s *shelf) put(text []byte) (ticket []byte, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var whole spill.Extent
	for page := range slices.Chunk(text, writeSize) {
		s.frame = s.file.Frame(s.frame[:0], page)
		extent, err := s.file.Append(s.frame)
		if err != nil {
			return nil, err
		}
		whole = whole.Extend(extent)
	}
	return binary.Append(nil, binary.NativeEndian, place{whole, int64(len(text))})
}

// A place is what a ticket says.
type place struct {
	Extent spill.Extent
	Length int64
}

func placeOf(ticket []byte) (at place) {
	_, _ = binary.Decode(ticket, binary.NativeEndian, &at) // put has made it
	return at
}

// takeTo writes a ticket's text, a page at a time.
func (s *shelf) takeTo(w io.Writer, ticket []byte) error {
	extent := placeOf(ticket).Extent
	defer s.file.Release(extent)
	for pages := s.file.Reader(extent); ; {
		page, err := pages.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			_, err = w.Write(page)
		}
		if err != nil {
			return err
		}
	}
}

// compare compares a ticket's text with another, a page at a time.
func (s *shelf) compare(ticket, text []byte) (int, error) {
	for pages := s.file.Reader(placeOf(ticket).Extent); ; {
		page, err := pages.Next()
		if errors.Is(err, io.EOF) {
			return cmp.Compare(0, len(text)), nil
		}
		if order := bytes.Compare(page, text[:min(len(page), len(text))]); order != 0 || err != nil {
			return order, err
		}
		text = text[len(page):]
	}
}

// take returns a ticket's text.
func (s *shelf) take(ticket []byte) ([]byte, error) {
	text := bytes.NewBuffer(withRoom(nil, int(placeOf(ticket).Length)))
	err := s.takeTo(text, ticket)
	return text.Bytes(), err
}

// holdsHugeValue reports whether one of the group's results is a huge text from the input.
func (g *Group) holdsHugeValue() bool {
	for _, part := range g.parts {
		if p, ok := part.(*pick); ok && len(p.value) >= hugeLine {
			return true
		}
	}
	return len(g.shelved) > 0
}

// mergePicks merges the picks of a later group. Each may hold a huge value from another row, which a short one may yet
// replace. So where there are several, those of earlier rows wait on the shelf.
func (g *Group) mergePicks(later *Group) (err error) {
	var earlier []*pick
	held, largest := 0, 0
	for i, part := range g.parts {
		p, isPick := part.(*pick)
		if !isPick {
			continue
		}
		other := later.parts[i].(*pick)
		taken, err := g.givesWay(p, other.value)
		if err != nil {
			return err
		}
		if taken {
			p.value, other.value = other.value, p.value
		} else if len(p.value) >= hugeLine {
			earlier = append(earlier, p)
		}
		held, largest = held+len(p.value), max(largest, len(p.value))
	}
	for i := 0; i < len(earlier) && held-largest >= giant && err == nil; i++ {
		if g.shelved == nil {
			g.shelved = map[*pick][]byte{}
		}
		g.shelved[earlier[i]], err = g.plan.shelf.put(earlier[i].value)
		earlier[i].value = nil
	}
	return err
}

// givesWay reports whether a later value takes the place of a pick's, and then drops that from the shelf.
func (g *Group) givesWay(p *pick, later []byte) (bool, error) {
	ticket := g.shelved[p]
	if ticket == nil || len(later) == 0 {
		return p.givesWay(later), nil
	}
	if p.kind.isExtremeText() {
		order, err := g.plan.shelf.compare(ticket, later)
		if err != nil || order == 0 || order > 0 != (p.kind == leastText) {
			return false, err
		}
	} else if p.kind != lastText {
		return false, nil
	}
	g.plan.shelf.file.Release(placeOf(ticket).Extent)
	delete(g.shelved, p)
	return true, nil
}

// takeShelved gives the picks their values back, to be printed.
func (g *Group) takeShelved() (err error) {
	for p, ticket := range g.shelved {
		delete(g.shelved, p)
		if p.value, err = g.plan.shelf.take(ticket); err != nil {
			return err
		}
	}
	return nil
}

func (g *Group) dropShelved() {
	for _, ticket := range g.shelved {
		g.plan.shelf.file.Release(placeOf(ticket).Extent)
	}
	g.shelved = nil
}

// share adds a giant value to a pick without a copy, if another has it, and reports whether it did.
// A pick never writes over so large a value.
func (g *Group) share(to part, value []byte) bool {
	taker, ok := to.(*pick)
	if !ok || taker.kind == previousText {
		return false
	}
	for _, part := range g.parts {
		if p, ok := part.(*pick); ok && bytes.Equal(p.value, value) {
			taker.merge(&pick{value: p.value})
			return true
		}
	}
	return false
}
