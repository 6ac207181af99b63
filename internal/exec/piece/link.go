package piece

// A piece's part in what the tools of a pipe tell each other: see package link.
//
// Word of unused columns travels against the rows. A piece tells its writers what it does not need as soon as it knows
// their names. Then, once for each block that it reads, it listens to its own reader, and passes on what follows from that.

import (
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/sys/link"
)

// links are what a piece has heard and said. The sides of a join share them.
type links struct {
	nodes  plan.Plan
	reader *link.Writer // the way to it, or nil
	unused atomic.Pointer[map[string]bool]

	mu      sync.Mutex
	names   []string      // of the output, once ignored is set
	ignored func() []bool // which of them the reader ignores
	summed  bool          // partial sums have been dealt with
	top     *heldTop      // or nil
}

// Link joins the piece, whose nodes are given, to the stages before and after it.
func (p *Piece) Link(nodes plan.Plan) {
	l := &links{nodes: nodes}
	if p.Stdout == nil && (p.Write.Path == "" || p.Write.Path == "-") {
		l.reader = link.Stdout()
	}
	if sort, ok := plan.Only[*plan.Sort](nodes); ok && sort.Checks() {
		l.reader.End(true) // its status is its answer, as in { shuffle -C f || shuffle f; } | ...
	}
	if nodes.MakesPartialSums() {
		l.reader.SayPartialSums()
	}
	unused := map[string]bool{}
	for _, name := range p.Write.Unused {
		unused[name] = true
	}
	l.unused.Store(&unused)
	p.links = l
}

// Unused returns the names of the output's columns that the next stage never looks at, so that they may be left
// empty. Look once for each block: there may be more by then, but never fewer. The map must not be changed.
func (p *Piece) Unused() map[string]bool {
	if p.links == nil {
		return nil
	}
	return *p.links.unused.Load()
}

// follow starts on a table that has just been opened.
func (p *Piece) follow(t *row.Table) {
	l := p.links
	if l == nil {
		return
	}
	p.watchTotals(t)
	t.Source.OnBlock(func(b *input.Block) error {
		if err := p.hearTotals(t, b); err != nil {
			return err
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		if b.Number > 0 && l.reader.HasListener() { // a short input is not worth the work
			if err := l.top.release(); err != nil {
				return err
			}
			p.listen()
		}
		if l.summed || len(b.Data) == 0 || !b.PartialSums && !p.Scan.PartialSums {
			return nil
		}
		if l.summed = true; l.nodes.PassesPartialSums() {
			l.reader.SayPartialSums()
		}
		return l.nodes.CheckPartialSums(t.Columns, t.WidthOfFirst(b))
	})
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ignored = nil // the output has more columns now, perhaps
	p.tell()
}

// listen takes in what the reader has said since the last time.
func (p *Piece) listen() {
	l := p.links
	if l.ignored == nil {
		var out plan.Schema
		if _, schemas := p.bind(nil); schemas != nil && p.Write.To.IsDelimited() {
			out = schemas[len(schemas)-1]
		}
		l.names, l.ignored = out.Names, l.reader.Listen(link.Table{Format: out.Format.Dialect(), Names: out.Names})
	}
	ignored, unused := l.ignored(), maps.Clone(p.Unused())
	for column, is := range ignored {
		if is {
			unused[l.names[column]] = true
		}
	}
	for column, is := range ignored {
		if !is { // two columns may have one name
			delete(unused, l.names[column])
		}
	}
	if len(unused) > len(p.Unused()) {
		l.unused.Store(&unused)
		p.Meter.Unused(slices.DeleteFunc(slices.Clone(l.names), func(name string) bool { return !unused[name] }))
		p.tell()
	}
}

// tell says to the writers which of their columns do not matter.
func (p *Piece) tell() {
	left, right := p.Opened.both()
	tables := []*openTable{left, right}
	linked := func(t *openTable) bool { return t != nil && t.Source.Link() != nil && t.MayLoseColumns() }
	if !slices.ContainsFunc(tables, linked) || !p.links.nodes.ReadsAll() {
		return
	}
	nodes, schemas := p.bind(nil)
	if schemas == nil {
		return
	}
	for side, needs := range p.needs(nodes, schemas) {
		t := tables[side]
		if !linked(t) {
			continue
		}
		ignored := make([]bool, len(t.Columns.Names))
		for column, name := range t.Columns.Names {
			// With a field that has no name left empty, a row could turn into the header, and be dropped.
			ignored[column] = !needs.Has(name) && strings.TrimSpace(name) != ""
		}
		t.Source.Link().Ignore(link.Table{Format: t.Dialect(), Names: t.Columns.Names}, ignored)
	}
}

// OutputAfter has read take in all the rows, and then prints what body writes. If read fails nothing is printed, except
// that a tool gets the header meanwhile, without which it could not say what it needs.
func (p *Piece) OutputAfter(read func() error, printer *row.Printer, top row.Top, body func(io.Writer) error) error {
	return p.Output(func(w io.Writer) error {
		l := p.links
		out, ok := w.(row.HeaderWriter)
		if !ok || l == nil || l.reader == nil || !top.Header || !p.Write.To.IsDelimited() {
			if err := read(); err != nil {
				return err
			}
			return printer.Write(w, top, body)
		}
		held := &heldTop{HeaderWriter: out}
		return printer.Write(held, top, func(w io.Writer) error {
			l.mu.Lock()
			l.top = held
			l.mu.Unlock()
			err := read()
			l.mu.Lock()
			if l.top = nil; err == nil {
				err = held.release()
			}
			l.mu.Unlock()
			if err != nil {
				return err
			}
			return body(w)
		})
	})
}

// A heldTop keeps what is written to it until it is released.
type heldTop struct {
	row.HeaderWriter
	text     []byte
	released bool
}

func (h *heldTop) Write(p []byte) (int, error) {
	if h.released {
		return h.HeaderWriter.Write(p)
	}
	h.text = append(h.text, p...)
	return len(p), nil
}

func (h *heldTop) release() error {
	if h == nil || h.released {
		return nil
	}
	h.released = true
	_, err := h.HeaderWriter.Write(h.text)
	return err
}
