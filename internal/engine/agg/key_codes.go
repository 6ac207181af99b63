package agg

// Where all the fields of a key come from small dictionaries, a row's indices make one number, its code. The key of every
// code is made once for each edition of the dictionaries, and a Table remembers the group of each code that it has met.

import (
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/scan"
)

const (
	// mostCodes bounds the work for codes that no row has.
	mostCodes = 1 << 12
	// codePause is how many batches pass before dictionaries that were of no use are asked for again.
	codePause = 64
)

// A codeBook has the key of each code.
type codeBook struct {
	dictionaries []batch.Dictionary
	ids          []uint64 // those that it was made of
	keys         []scan.Span
	data         []byte
	pause        int
}

// takeCodes is cutKeys by way of codes, if the batch has dictionaries for that.
func (r *reader) takeCodes() bool {
	book := &r.book
	if book.pause--; book.pause >= 0 || !r.findDictionaries() {
		return false
	}
	defer clear(book.dictionaries)
	if !slices.EqualFunc(book.dictionaries, book.ids, func(d batch.Dictionary, id uint64) bool { return d.ID == id }) {
		r.writeCodeBook()
	}
	r.codes = append(r.codes, book.dictionaries[0].Indices...)
	codes, keys := r.codes, r.keys
	for _, d := range book.dictionaries[1:] {
		base := uint32(len(d.Values.Spans))
		for line, index := range d.Indices[:len(codes)] {
			codes[line] = codes[line]*base + index
		}
	}
	for line, code := range codes[:len(keys)] {
		keys[line] = book.keys[code]
	}
	r.data = book.data
	return true
}

func (r *reader) findDictionaries() bool {
	book, codes, size := &r.book, 1, 0
	book.dictionaries, book.pause = book.dictionaries[:0], codePause
	in, coded := r.in.(batch.Coded)
	if !coded || r.plan.keyEnd == ToEnd {
		return false
	}
	for _, field := range r.plan.keyFields {
		d, ok := in.Dictionary(field-1, r.rows)
		if !ok {
			return false
		}
		codes, size = codes*len(d.Values.Spans), size*len(d.Values.Spans)+codes*len(d.Values.Data)
		if codes > mostCodes || size >= hugeText {
			return false
		}
		book.dictionaries = append(book.dictionaries, d)
	}
	book.pause = 0
	return true
}

func (r *reader) writeCodeBook() {
	book, count := &r.book, 1
	book.ids, r.edition = book.ids[:0], r.edition+1
	for _, d := range book.dictionaries {
		book.ids, count = append(book.ids, d.ID), count*len(d.Values.Spans)
	}
	columns, indices, step := make([]batch.Column, len(book.ids)), make([]uint32, count), count
	for i, d := range book.dictionaries {
		step /= len(d.Values.Spans)
		for code := range indices {
			indices[code] = uint32(code / step % len(d.Values.Spans))
		}
		columns[i].Take(d.Values, indices)
	}
	lines := r.keys
	r.keys = extended(book.keys[:0], count)
	r.join(columns)
	book.keys, book.data, r.keys, r.joined = r.keys, r.joined, lines, book.data
}

// groupsByCode are the groups that a Table has given to the codes of one edition.
type groupsByCode struct {
	edition int // 0 for none
	groups  *[mostCodes]uint32
	targets []uint32
}

// find returns the group of each row, or nil if some are not known.
func (c *groupsByCode) find(b *vectors) []uint32 {
	if len(b.codes) == 0 || b.edition != c.edition {
		return nil
	}
	targets, groups, seen := extended(c.targets[:0], len(b.codes)), c.groups, uint32(0)
	for line, code := range b.codes {
		targets[line] = groups[code%mostCodes]
		seen |= targets[line]
	}
	if c.targets = targets; seen == keytable.Absent {
		return nil
	}
	return targets
}

func (c *groupsByCode) learn(b *vectors, targets []uint32) {
	if len(b.codes) > 0 && b.edition != c.edition {
		if c.edition = b.edition; c.groups == nil {
			c.groups = new([mostCodes]uint32)
		}
		fill(c.groups[:], keytable.Absent)
	}
	for line, code := range b.codes {
		c.groups[code] = targets[line]
	}
}
