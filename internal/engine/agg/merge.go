package agg

import (
	"bytes"
	"cmp"
	"io"
)

// Segment is a stretch of grouped input, reduced. Its first and last groups may go on in the stretches
// on either side, so they are left open.
type Segment struct {
	Groups int
	// If Runs.Trace is set, these describe each group.
	Keys  Keys
	trend trend

	first, last *group
	inner       []byte // the encoded results of the groups between the first and the last, but for those put off
	deferred    []deferredGroup
	states      []byte      // their keys and states
	rows        *windowRows // for a window
}

// Output can be a thousand times the size of its input, as for 1e999. So once a segment holds largestInner
// bytes of it, further groups are kept as states, and encoded only when they can be written.
const largestInner = 1 << 20

type deferredGroup struct {
	place       int // in inner
	keyEnd, end int // in states
}

func (s *Segment) reset(p *Plan) {
	if s.first == nil {
		s.first, s.last, s.rows = p.newGroup(), p.newGroup(), p.newWindowRows()
	}
	s.first.reset(nil)
	s.last.reset(nil)
	s.rows.reset()
	s.Groups, s.Keys, s.trend = 0, s.Keys[:0], anyTrend
	s.inner, s.deferred, s.states = s.inner[:0], s.deferred[:0], s.states[:0]
}

// open returns the group that the next row may continue.
func (s *Segment) open() *group {
	if s.Groups > 1 {
		return s.last
	}
	return s.first
}

// putOff makes one of a store's groups the next inner group, to be encoded by the Merger.
func (s *Segment) putOff(from *store, number int, key []byte) {
	s.states = append(s.states, key...)
	keyEnd := len(s.states)
	s.states = from.appendState(s.states, number)
	s.deferred = append(s.deferred, deferredGroup{len(s.inner), keyEnd, len(s.states)})
}

// A Merger takes segments in order, joins the groups that lie across their ends, and writes the encoded results of each
// group once it is complete.
type Merger struct {
	plan    *Plan
	out     io.Writer
	window  *window // nil if the mode is Reduce
	open    *group
	begun   bool // open is a group of the input
	trend   trend
	scratch *group
	results *results
	encoded []byte
}

// NewMerger returns a merger that writes to out. Finish must follow its last segment, and Close follows in any case.
func (p *Plan) NewMerger(out io.Writer) *Merger {
	m := &Merger{plan: p, trend: anyTrend, out: out, open: p.newGroup(), scratch: p.newGroup(), results: p.newResults()}
	m.begun = p.Total && !p.Combiner && p.Mode == Reduce // a total has a row even with no input, as wc has
	if p.Mode != Reduce {
		m.window = p.newWindow(out)
	}
	return m
}

// Follow tells how a segment with some groups stands to those before it: whether its first group goes on with the
// open one, and whether all the keys that it has been shown are sorted in some order.
func (m *Merger) Follow(next *Segment) (continues, sorted bool) {
	if m.trend &= next.trend; m.begun {
		m.trend &= trendBetween(m.open.key, next.first.key)
	}
	return m.begun && bytes.Equal(m.open.key, next.first.key), m.trend != 0
}

// Add takes the next segment, which may be reused afterwards.
func (m *Merger) Add(next *Segment) error {
	if next.Groups == 0 {
		return nil
	}
	continues, _ := m.Follow(next)
	if m.window != nil {
		return m.addRows(next, continues)
	}
	var err error
	// A combiner may give a key twice, so it has no need to spill.
	if continues && (!m.plan.Combiner || !m.open.full()) {
		err = m.open.merge(next.first)
	} else {
		err = m.replace(&next.first)
	}
	if err != nil || next.Groups == 1 {
		return err
	}
	if err := m.replace(&next.last); err != nil {
		return err
	}
	return m.writeInner(next)
}

func (m *Merger) addRows(next *Segment, continues bool) error {
	if next.rows.len() == 0 { // its first row has failed
		return nil
	}
	defer next.rows.reset()
	next.rows.groups[0], m.begun = bit(!continues), true
	last := next.open()
	m.open.key, last.key = last.key, nil
	return m.window.add(next.rows)
}

// replace writes the open group and opens *next in its place, which gets the old one to reuse.
func (m *Merger) replace(next **group) error {
	err := m.writeOpen()
	m.open, *next, m.begun = *next, m.open, true
	return err
}

func (m *Merger) writeOpen() error {
	if !m.begun {
		return nil
	}
	err := m.results.add(m.open, m.open.key)
	if m.open.reset(nil); err != nil {
		return err
	}
	return m.flush()
}

func (m *Merger) flush() error {
	encoded, err := m.results.encode(m.encoded[:0])
	m.encoded = emptied(encoded)
	return cmp.Or(m.write(encoded), err)
}

func (m *Merger) write(encoded []byte) (err error) {
	if len(encoded) > 0 {
		_, err = m.out.Write(encoded)
	}
	return err
}

// writeInner writes the groups between a segment's first and last.
func (m *Merger) writeInner(s *Segment) error {
	var before deferredGroup
	for _, next := range s.deferred {
		if next.place > before.place || m.results.full() {
			if err := cmp.Or(m.flush(), m.write(s.inner[before.place:next.place])); err != nil {
				return err
			}
		}
		g := m.scratch
		g.reset(s.states[before.end:next.keyEnd])
		g.addState(s.states[next.keyEnd:next.end])
		if err := cmp.Or(g.checkSize(), m.results.add(g, g.key)); err != nil {
			return err
		}
		before = next
	}
	if err := m.flush(); err != nil {
		return err
	}
	return m.write(s.inner[before.place:])
}

// Finish writes the group that is open.
func (m *Merger) Finish() error {
	if m.window == nil {
		return m.writeOpen()
	}
	return m.window.finish()
}

// Close waits for what is being written, and gives back the disk space of what was spilled.
func (m *Merger) Close() {
	m.open.reset(nil)
	if m.window != nil {
		m.window.close()
	}
}
