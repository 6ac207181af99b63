package row

// Few fields hold a byte that their format must spell out. So rows are first drafted: all fields are copied unseen, with
// what stands between them. If the draft has no more special bytes than were put there, which one vector pass shows, it
// is done. Otherwise a count for each row finds those that have more, and only their odd fields are printed anew.

import (
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/scan"
)

// A draft is some rows of some columns.
type draft struct {
	*Printer
	columns     []batch.Column
	first, rows int
	parts       []scan.Part // for each column
	specials    int         // in each row that needs no mending

	// For JSON.
	head   string // what stands before the first value of a row, and so ends the last part
	quoted []bool // for each column
	unlike []bool // for each row, or nil for none: a value cannot be copied as the others of its column are
}

// appendDrafted is AppendColumns for most printers and rows. For the others, or if a row is bad, it appends nothing.
func (p *Printer) appendDrafted(dst []byte, columns []batch.Column, first, last int) (_ []byte, ok bool) {
	if p.counted == nil || len(columns) == 0 || last == first || !p.startsWell(columns, first, last) {
		return dst, false
	}
	var room [16]scan.Part
	d := draft{Printer: p, columns: columns, first: first, rows: last - first, parts: slices.Grow(room[:0], len(columns))[:len(columns)]}
	for i := range columns {
		d.parts[i] = scan.Part{Data: columns[i].Data, Spans: columns[i].Spans[first:last], After: everyByte[p.sep[0]:][:1]}
		d.specials += 1 + columns[i].Inner
	}
	switch end := &d.parts[len(columns)-1].After; p.style {
	case ToJSON:
		if !d.nameParts() {
			return dst, false
		}
	case ToExcel:
		*end, d.specials = crlf[:2], d.specials+1
	default:
		*end = everyByte[p.end[0]:][:1]
	}
	all := scan.Interleave(append(dst, d.head...), d.parts, d.rows, nil)
	switch text := all[len(dst)+len(d.head):]; {
	case (p.style == ToJSON || p.style == ToExcel) && !utf8.Valid(text):
	case p.style == ToTSV && p.Keys != nil && !p.spellings.spelt.Load() && spellsEscape(text):
	case p.style != ToExcel && d.unlike == nil && countIn(p.counted, text) == d.rows*d.specials:
		ok = true
	case d.rows > 1: // one alone may be too long to hold twice
		all, ok = d.mend(all, len(dst))
	}
	if !ok {
		return all[:len(dst)], false
	}
	return all[:len(all)-len(d.head)], true
}

// everyByte has each byte at its own place. Like crlf, it has room to read past the last.
var everyByte = func() (bytes [256 + scan.Short]byte) {
	for i := range bytes {
		bytes[i] = byte(i)
	}
	return bytes
}()

var crlf = [2 + scan.Short]byte{'\r', '\n'}

// nameParts puts the names and the quotes of JSON between the values, if that is worth it and all that they need.
func (d *draft) nameParts() bool {
	const fewRows = 8
	if d.opts.DecimalComma || len(d.columns) != len(d.members) || d.rows < fewRows || slices.Contains(d.names, Members) ||
		slices.ContainsFunc(d.columns, func(c batch.Column) bool { return c.Inner > 0 }) {
		return false
	}
	d.quoted = make([]bool, len(d.columns))
	size, unlike := scan.Short, 0
	for i := range d.columns {
		if unlike += d.findQuoted(i); unlike > d.rows*len(d.columns)/3 {
			return false
		}
		size += len(d.members[i]) + len(`""}`+"\n")
	}
	d.head = d.members[0] + d.quote(0)
	glue := make([]byte, 0, size)
	for i := range d.parts {
		start := len(glue)
		if glue = append(glue, d.quote(i)...); i+1 < len(d.parts) {
			glue = append(append(glue, d.members[i+1]...), d.quote(i+1)...)
		} else {
			glue = append(append(glue, d.end...), d.head...)
		}
		d.parts[i].After = glue[start:]
	}
	d.specials = countIn(d.counted, glue)
	return true
}

// quote returns what stands around each value of column i.
func (d *draft) quote(i int) string {
	if d.quoted != nil && d.quoted[i] {
		return `"`
	}
	return ""
}

// findQuoted goes by the first value of column i that is not missing, and notes and counts the rows that differ.
func (d *draft) findQuoted(i int) (unlike int) {
	c := &d.columns[i]
	if len(c.Types) == 0 && c.Type == batch.String {
		d.quoted[i] = true
		return 0
	}
	r := d.first
	for r < d.first+d.rows-1 && c.TypeAt(r) == batch.Missing {
		r++
	}
	quoted := c.TypeAt(r) == batch.String
	d.quoted[i] = quoted
	for r := range d.rows {
		if isUnlike(c, d.first+r, quoted) {
			if d.unlike == nil {
				d.unlike = make([]bool, d.rows)
			}
			d.unlike[r], unlike = true, unlike+1
		}
	}
	return unlike
}

// isUnlike reports whether a value is no string where quotes stand around it, or else is no number or truth.
func isUnlike(c *batch.Column, r int, quoted bool) bool {
	t := c.TypeAt(r)
	if quoted {
		return t != batch.String
	}
	s := c.Spans[r]
	return t == batch.String || t == batch.Missing || s.Start == s.End || c.Data[s.Start]|0x20 == '{'
}

// mend takes the draft in dst[start:], and prints anew the fields that need it.
func (d *draft) mend(dst []byte, start int) (_ []byte, ok bool) {
	var markRoom [512]uint64
	var sizeRoom [256]int
	size, text := len(dst), dst[start:]
	marks, sizes := d.mark(markRoom[:0], text), d.measure(sizeRoom[:0])
	lines := markedLines{marks: append(marks, 0)}
	done, at, word, passed, before := 0, len(d.head), 0, 0, 0
	for r, rowSize := range sizes {
		end := at + rowSize
		for ; word < end>>6; word++ {
			passed += bits.OnesCount64(marks[word])
		}
		upTo := passed + bits.OnesCount64(marks[word]&(1<<(end&63)-1))
		if r == 0 || upTo-before != d.specials || d.unlike != nil && d.unlike[r] { // the count of the first has the head in it
			if dst, done, ok = d.mendRow(dst, text, &lines, r, at, done); !ok {
				return dst, false
			}
		}
		at, before = end, upTo
	}
	if len(dst) == size {
		return dst, true
	}
	dst = append(dst, text[done:]...)
	return append(dst[:start], dst[size:]...), true
}

// mendRow appends text from done on, up to the end of the last field that it changes in the row that starts at text[at].
func (d *draft) mendRow(dst, text []byte, lines *markedLines, r, at, done int) (_ []byte, newDone int, ok bool) {
	for i := range d.parts {
		part, c := &d.parts[i], &d.columns[i]
		end := at + part.Spans[r].End - part.Spans[r].Start
		switch marked := lines.nextMark(at) < end && c.Inner == 0; {
		case marked && d.style == ToCSV && !d.opts.Single:
			dst, done = d.appendQuoted(scan.AppendShort(dst, text[done:at]), text[at:end]), end
		case marked || d.unlike != nil && isUnlike(c, d.first+r, d.quoted[i]):
			lead := min(i, 1) // which appendField prints too
			if d.quoted != nil {
				lead = len(d.members[i]) + len(d.quote(i))
			}
			var err error
			if dst, err = d.appendField(append(dst, text[done:at-lead]...), i, text[at:end], c.TypeAt(d.first+r)); err != nil {
				return dst, done, false
			}
			done = end + len(d.quote(i))
		}
		at = end + len(part.After)
	}
	return dst, done, true
}

// measure returns the size of each row.
func (d *draft) measure(room []int) []int {
	sizes := slices.Grow(room, d.rows)[:d.rows]
	for i := range d.parts {
		after := len(d.parts[i].After)
		for r, s := range d.parts[i].Spans[:len(sizes)] {
			sizes[r] += s.End - s.Start + after
		}
	}
	return sizes
}

var formulaStarts, cellEnds = scan.NewSet("=+-@\t"), scan.NewSet(",;\n")

// mark returns the special bytes of a draft. For a spreadsheet, so is one that would make a formula of its cell.
func (d *draft) mark(room scan.Bitmap, text []byte) scan.Bitmap {
	marks := d.counted.Mark(room, text)
	if d.style == ToExcel {
		var rooms [2][512]uint64
		starts, ends, carry := formulaStarts.Mark(rooms[0][:0], text), cellEnds.Mark(rooms[1][:0], text), uint64(1)
		for i := range marks {
			marks[i], carry = marks[i]|starts[i]&(ends[i]<<1|carry), ends[i]>>63
		}
	}
	return marks
}

// countIn returns how many bytes of text are in a set.
func countIn(set *scan.Set, text []byte) (count int) {
	var room [65]uint64
	for piece := range slices.Chunk(text, 64*(len(room)-1)) {
		for _, marks := range set.Mark(room[:0], piece) {
			count += bits.OnesCount64(marks)
		}
		count -= 64 - len(piece)%64 // Mark also marks the rest of its last word
	}
	return count
}
