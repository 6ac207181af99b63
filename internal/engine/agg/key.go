package agg

// Within this package a key is one string of bytes. A key of one field is that field's text. Several fields
// have the separator between them, so that as a rule the key is a stretch of its row and needs no copy.
//
// Where a field may hold the separator, as in CSV, the fields have the byte 0 between them, and a byte 0 or 1
// inside a field is written as a 1 and then that byte plus one. Such keys also sort field by field.
//
// Keys are equal if their texts are. Where values have types, a group keeps the highest type that each field has had, as a cell.

import (
	"bytes"
	"math"
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/datatype"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/scan"
)

// Fields is a range of whole fields, counted from 1.
type Fields struct{ First, Last int }

// ToEnd is the Last of Fields that reach to the end of the row.
const ToEnd = 1 << 30

// keyShape is where a row's key is, and how it is held.
type keyShape struct {
	keyEnd   int  // the last field of the key, or ToEnd
	keyNeeds int  // the fields that a row must have to hold the key
	keyWidth int  // how many fields it has, unless it runs to the end
	adjacent bool // its fields are neighbours, in their own order
	single   bool // it is one field
	escaped  bool // it has the form with escapes
	keySep   byte

	afterField []byte // keySep, as a scan.Part takes it
}

const escapeMark = 1

func newKeyShape(c *Config) keyShape {
	k := keyShape{adjacent: true, single: len(c.Key) == 1 && c.Key[0].First == c.Key[0].Last, keySep: c.Sep}
	for i, fields := range c.Key {
		k.adjacent = k.adjacent && (i == 0 || fields.First == k.keyEnd+1)
		k.keyEnd, k.keyNeeds = max(k.keyEnd, fields.Last), max(k.keyNeeds, fields.First)
		if fields.Last != ToEnd {
			k.keyNeeds, k.keyWidth = max(k.keyNeeds, fields.Last), k.keyWidth+fields.Last-fields.First+1
		}
	}
	if c.Total {
		k.keyNeeds, k.adjacent = 1, true
	}
	if c.AnyBytes && !k.single {
		k.escaped, k.keySep = true, 0
	}
	k.afterField = append(make([]byte, 0, 1+scan.Short), k.keySep)
	return k
}

// keyFields yields the place and the number of each field of a key that does not run to the end.
func (p *Plan) keyFields(yield func(i, field int) bool) {
	i := 0
	for _, fields := range p.Key {
		for field := fields.First; field <= fields.Last; field, i = field+1, i+1 {
			if !yield(i, field) {
				return
			}
		}
	}
}

// isBlank reports whether all the fields of a key are empty.
func (p *Plan) isBlank(key []byte) bool {
	return !slices.ContainsFunc(key, func(b byte) bool { return b != p.keySep })
}

// SortsByField reports whether the byte order of keys is the order of their first fields, then of their second, and so on.
func (p *Plan) SortsByField() bool { return p.single || p.escaped }

// KeyFields is the memory that SplitKey needs.
type KeyFields struct {
	fields [][]byte
	text   []byte
}

// SplitKey returns the fields of a key. The next use of room overwrites them.
func (p *Plan) SplitKey(room *KeyFields, key []byte) [][]byte {
	room.fields, room.text = room.fields[:0], emptied(room.text)
	for more := !p.Total; more; {
		field := key
		if end := bytes.IndexByte(key, p.keySep); end >= 0 && !p.single {
			field, key = key[:end], key[end+1:]
		} else {
			more = false
		}
		if p.escaped && bytes.IndexByte(field, escapeMark) >= 0 {
			field = room.unescape(field)
		}
		room.fields = append(room.fields, field)
	}
	return room.fields
}

func (k *KeyFields) unescape(field []byte) []byte {
	start := len(k.text)
	for i := 0; i < len(field); i++ {
		b := field[i]
		if b == escapeMark && i+1 < len(field) {
			i++
			b = field[i] - 1
		}
		k.text = append(k.text, b)
	}
	return k.text[start:]
}

// cutKeys sets the keys of the vectors.
func (r *reader) cutKeys() {
	p := r.plan
	isStretch := r.bounds != nil && r.rows == nil && p.adjacent && p.keyNeeds <= r.width
	switch r.codes, r.digits = r.codes[:0], false; {
	case p.Total:
		clear(r.keys)
		r.joined = extended(r.joined[:0], runSlack)
		r.data = r.joined
	case r.takeCodes():
	case isStretch && r.cutStretches():
	case p.single && !p.escaped:
		column := &r.column
		r.in.Column(column, p.keyEnd-1, r.rows)
		r.data, r.keys, column.Spans = column.Data[:cap(column.Data)], column.Spans, r.keys
	case p.keyEnd == ToEnd:
		r.joinToEnd()
	default:
		r.joinColumns()
	}
	if p.Times && p.single {
		r.data, r.swapped = datatype.SwapZones(r.swapped, r.data, r.keys, runSlack)
	} else if p.Times && !r.digits {
		r.data, r.swapped = datatype.SwapFieldZones(r.swapped, r.data, r.keys, p.keySep, runSlack)
	}
}

// checkKeys lists the faults of the key's fields that must be numbers.
func (r *reader) checkKeys() {
	for at := 0; !r.digits && at < len(r.plan.columns); at++ {
		if r.plan.columns[at].isKey {
			r.readColumn(at)
		}
	}
}

// cutStretches takes keys that are neighbouring fields of a grid. To give them their form with escapes it copies each
// whole, which is quicker than joining its fields. That fails if one is long, or may need an escape.
func (r *reader) cutStretches() bool {
	p := r.plan
	text, bounds, fields := r.in.(batch.Text).Bytes(), r.bounds[p.Key[0].First-1:], min(p.keyEnd, r.width)-p.Key[0].First+1
	if r.data = text[:cap(text)]; !p.escaped {
		scan.Gather(r.keys, bounds, r.stride, fields, 0)
		return true
	}
	r.joined = extended(r.joined[:0], runSlack*(len(r.keys)+1))
	var seen byteRange
	if fields < 2 || !copyKeys(r.joined, r.keys, r.data, bounds, r.stride, fields, &seen) {
		return false
	}
	r.data, r.digits = r.joined, seen.least >= '0' && seen.most <= '9'
	return seen.least > escapeMark
}

type byteRange struct{ least, most byte }

// copyKeysPortable moves each key to a place of runSlack bytes, with zeros for its separators and after its end, unless one
// is longer. Fields hold no separator, and all have the same. It notes the range of the other bytes.
func copyKeysPortable(dst []byte, keys []scan.Span, data []byte, bounds []uint32, stride, fields int, seen *byteRange) bool {
	*seen = byteRange{least: math.MaxUint8}
	for i := range keys {
		key, to := data[bounds[i*stride]+1:bounds[i*stride+fields]], dst[i*runSlack:][:runSlack]
		if len(key) > runSlack {
			return false
		}
		clear(to)
		for at, b := range key {
			if b != data[bounds[1]] {
				to[at], seen.least, seen.most = b, min(seen.least, b), max(seen.most, b)
			}
		}
		keys[i] = scan.Span{Start: i * runSlack, End: i*runSlack + len(key)}
	}
	return true
}

func (r *reader) joinColumns() {
	r.keyColumns = extended(r.keyColumns[:0], r.plan.keyWidth)
	for i, field := range r.plan.keyFields {
		r.in.Column(&r.keyColumns[i], field-1, r.rows)
	}
	r.join(r.keyColumns)
}

// join copies the fields of each key together: unseen at first, and again if one turns out to need an escape.
func (r *reader) join(columns []batch.Column) {
	p, size := r.plan, runSlack
	r.parts = r.parts[:0]
	for i := range columns {
		if r.parts = append(r.parts, scan.Part{Data: columns[i].Data, Spans: columns[i].Spans, After: p.afterField}); len(columns[i].Data) >= hugeText {
			size += sizeOf(columns[i].Spans) + len(r.keys) // growing step by step would copy a huge key
		}
	}
	defer clear(r.parts)
	r.ends = extended(r.ends[:0], len(r.keys))
	joined := scan.Interleave(slices.Grow(r.joined[:0], size), r.parts, len(r.keys), r.ends)
	r.joined = extended(joined, runSlack)
	if zeros, marked := scan.Count(joined, 0, escapeMark); !p.escaped || zeros == len(columns)*len(r.keys) && !marked {
		start, keys := 0, r.keys[:len(r.ends)]
		for i, end := range r.ends {
			keys[i], start = scan.Span{Start: start, End: end - 1}, end
		}
		r.data = r.joined
		return
	}
	r.joinEach(func(dst []byte, line int) []byte {
		for i := range columns {
			dst = p.appendKeyField(dst, columns[i].At(line))
		}
		return dst
	})
}

func sizeOf(spans []scan.Span) (size int) {
	for _, span := range spans {
		size += span.End - span.Start
	}
	return size
}

// joinToEnd is joinColumns for a key that runs to the end of rows, which may differ in width.
func (r *reader) joinToEnd() {
	r.joinEach(func(dst []byte, line int) []byte {
		for _, fields := range r.plan.Key {
			last := fields.Last
			if last == ToEnd {
				last = max(r.widthOf(line), fields.First)
			}
			for field := fields.First; field <= last; field++ {
				dst = r.plan.appendKeyField(dst, r.field(line, field))
			}
		}
		return dst
	})
}

func (r *reader) joinEach(appendFields func(dst []byte, line int) []byte) {
	joined := r.joined[:0]
	for line := range r.keys {
		start := len(joined)
		joined = appendFields(joined, line)
		r.keys[line] = scan.Span{Start: start, End: len(joined) - 1}
	}
	r.joined = extended(joined, runSlack)
	r.data = r.joined
}

// appendKeyField appends a field of a key, and a separator.
func (p *Plan) appendKeyField(dst, field []byte) []byte {
	if !p.escaped {
		return append(appendShort(dst, field), p.keySep)
	}
	for _, b := range field {
		if b <= escapeMark {
			dst = append(dst, escapeMark, b+1)
		} else {
			dst = append(dst, b)
		}
	}
	return append(dst, p.keySep)
}

// QuoteKey returns a key as a message shows it.
func (p *Plan) QuoteKey(key []byte) string {
	if p.escaped {
		key = bytes.Join(p.SplitKey(new(KeyFields), key), []byte{p.Sep})
	}
	return problem.Quote(key)
}

// typesByRank orders the types that one text may have. The highest of them can spell it in any case.
var (
	typesByRank = [...]batch.Type{batch.Missing, batch.Number, batch.Literal, batch.String}
	ranks       = [...]int64{batch.Missing: 0, batch.Number: 1, batch.Literal: 2, batch.String: 3}
)

// CommonType returns the type in which to print a text that has had two.
func CommonType(a, b batch.Type) batch.Type { return typesByRank[max(ranks[a], ranks[b])] }

// readTypes is readColumn for the type of a key's field.
func (r *reader) readTypes(values []decimal.Small, field int) {
	r.in.Column(&r.column, field-1, r.rows)
	fill(values, decimal.Whole(ranks[r.column.Type]))
	for line, t := range r.column.Types {
		values[line] = decimal.Whole(ranks[t])
	}
}

// addKeyTypes takes those of one group, given the cell of each of the key's fields.
func (r *results) addKeyTypes(cell func(int) decimal.Small) {
	for i, at := range r.plan.typeCells {
		r.keyTypes[i] = append(r.keyTypes[i], typesByRank[cell(at)/decimal.One])
	}
}
