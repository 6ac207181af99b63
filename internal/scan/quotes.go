package scan

import (
	"bytes"
	"math/bits"
	"slices"
)

// Quotes finds the separators and line ends of CSV that are outside quotes.
//
// One pass over the bytes gives three masks, and a second works on those alone. With a bit for each quote, the XOR of all
// bits up to a byte says whether that byte is inside quotes. A doubled quote closes and opens again, and so needs no care.
// That holds only while no plain byte outside quotes touches a quote.
type Quotes struct {
	Edges []uint64 // the separators and line ends
	Ends  []uint64 // the line ends alone
	After []uint64 // the plain bytes that follow a closing quote
	Rows  int      // how many bits Ends has

	above []uint32 // how many it has before each set of lanes

	HasCR     bool
	Stray     bool // a quote opens in the middle of a field, so the masks mean nothing
	Trailed   bool // After has a bit
	Doubled   bool // a field holds a quote
	Multiline bool // a field holds a line end
	Open      bool // the lines end inside quotes
}

// lanes is how many masks the second pass takes at once.
const lanes = 4

// Scan fills in the masks for some whole lines, which start inside quotes if open is set.
func (q *Quotes) Scan(lines []byte, sep, end byte, open bool) {
	q.reset(len(lines), open)
	q.classifyPortable(lines, q.classifyVector(lines, sep, end), sep, end)
	q.resolve()
}

// reset makes room for the masks of so many bytes, and for empty ones up to a whole number of lanes.
func (q *Quotes) reset(size int, open bool) {
	words := (size + chunk - 1) / chunk
	room := func(masks []uint64) []uint64 {
		masks = slices.Grow(masks[:0], words+lanes)[:words]
		clear(masks[words : words+lanes])
		return masks
	}
	*q = Quotes{Edges: room(q.Edges), Ends: room(q.Ends), After: room(q.After), Open: open, above: slices.Grow(q.above[:0], words/lanes+1)}
	q.above = q.above[:(words+lanes-1)/lanes]
}

// classifyPortable is the first pass, after so many words. It leaves all separators in Edges, all line ends in Ends, and the quotes in After.
func (q *Quotes) classifyPortable(lines []byte, done int, sep, end byte) {
	lines = lines[done*chunk:]
	Masks(q.Edges[done:], lines, sep, sep)
	Masks(q.Ends[done:], lines, end, end)
	Masks(q.After[done:], lines, '"', '"')
	q.HasCR = q.HasCR || bytes.IndexByte(lines, '\r') >= 0
}

// resolvePortable is the second pass.
func (q *Quotes) resolvePortable() {
	var inside, quotesBefore, stray, trailed, doubled, multiline uint64
	if q.Open {
		inside = ^inside
	}
	specialBefore := ^uint64(0)
	for i, quotes := range q.After {
		inside = PrefixXOR(quotes) ^ uint64(int64(inside)>>63)
		ends, edges := q.Ends[i], q.Edges[i]|q.Ends[i]
		special, opening, afterQuote := edges|quotes, quotes&inside, quotes<<1|quotesBefore>>63
		q.Edges[i], q.Ends[i], q.After[i] = edges&^inside, ends&^inside, afterQuote&^(special|inside)
		if i%lanes == 0 {
			q.above[i/lanes] = uint32(q.Rows)
		}
		q.Rows += bits.OnesCount64(q.Ends[i])
		stray |= opening &^ (special<<1 | specialBefore>>63)
		trailed |= q.After[i]
		doubled |= opening & afterQuote
		multiline |= ends & inside
		quotesBefore, specialBefore = quotes, special
	}
	q.Stray, q.Trailed, q.Doubled, q.Multiline, q.Open = stray != 0, trailed != 0, doubled != 0, multiline != 0, inside>>63 != 0
}

// AppendEdges appends the places of the edges of some bytes, counted from the first, and returns how many end a line.
// It takes room for an edge at each byte.
func (q *Quotes) AppendEdges(places []uint32, from, to int) (_ []uint32, rows int) {
	first, last, base := from/chunk, (to-1)/chunk, uint32(-(from % chunk))
	places = slices.Grow(appendBits(places, q.Edges[first]&(^uint64(0)<<(from%chunk)), base), chunk*(last-first))
	found := fillPlaces(places[len(places):cap(places)], q.Edges[first+1:last+1], base+chunk)
	beyond := bits.OnesCount64(q.Edges[last] & (^uint64(1) << ((to - 1) % chunk)))
	return places[:len(places)+found-beyond], q.rowsBefore(to) - q.rowsBefore(from)
}

func (q *Quotes) rowsBefore(at int) int {
	word := at / chunk
	if word == len(q.Ends) {
		return q.Rows
	}
	rows := int(q.above[word/lanes]) + bits.OnesCount64(q.Ends[word]&(1<<(at%chunk)-1))
	for _, ends := range q.Ends[word/lanes*lanes : word] {
		rows += bits.OnesCount64(ends)
	}
	return rows
}
