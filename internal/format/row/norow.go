package row

// Comments, repeated headers and blank lines are no rows.
//
// A row whose fields are all missing is a row, or a pipe would lose it. CSV tells the two apart by quotes: bare separators
// are a spreadsheet's blank row, which stays one in CSV that passes on, and is left out elsewhere. Without quotes it takes names: a line that has a field for each is a row.

import (
	"bytes"
	"strings"

	"github.com/millrace/millrace/internal/scan"
)

const byteOrderMark = "\xef\xbb\xbf"

// findSuspects lists the first bytes of such lines, so that nearly all rows are cleared by one look.
func (r *Reader) findSuspects() {
	t := r.table
	r.skip, r.doubts, r.header = r.Skip, scan.Doubts{End: t.end}, nil
	r.findKinds()
	r.findWidths()
	starts := string([]byte{t.end}) + t.Input.Comment[:min(len(t.Input.Comment), 1)]
	if r.Skip >= SkipSeparators || t.Sep == "" || r.most > 0 || t.Syntax == CSV {
		starts += t.Sep + " \t\r"
	}
	if header := r.Columns.header; header != nil && r.Columns.headerWidth > 1 {
		r.header, r.doubts.Length = []byte(header.Text), uint32(len(header.Text))
		starts += byteOrderMark[:1] // cat leaves the mark of a later file in front of its header
	}
	for _, first := range []byte(starts) {
		r.doubts.First[first] = true
	}
}

// gridDoubts returns the doubts about lines of so many fields. Where an earlier stage leaves the first field empty, every
// line would raise one, so one look at a column that has something in each shows that none is blank.
func (r *Reader) gridDoubts(stride int) *scan.Doubts {
	b, sep := &r.batch, r.table.Sep[0]
	if b.Data[0] != sep || r.table.Input.Comment != "" {
		return &r.doubts
	}
	for column := 1; column < stride; column++ {
		k := column
		for k < len(b.ends) && b.Data[b.before[k]+1] > ' ' && b.Data[b.before[k]+1] != sep {
			k += stride
		}
		if k >= len(b.ends) {
			r.fewerDoubts = r.doubts
			r.fewerDoubts.First[sep] = false
			return &r.fewerDoubts
		}
	}
	return &r.doubts
}

// drop reports whether a line is no row, and notes it if it is a header.
func (r *Reader) drop(line []byte) bool {
	if len(line) > 0 && !r.doubts.First[line[0]] && len(line) != len(r.header) || !r.isNoRow(line) {
		return false
	}
	r.Tally.Repeated = r.Tally.Repeated || r.isHeader(line)
	return true
}

func (r *Reader) isNoRow(line []byte) bool {
	return r.Columns.parquet == nil && (r.isBlank(line) || r.table.isComment(line) || r.isHeader(line))
}

func (r *Reader) isBlank(line []byte) bool {
	t, names := r.table, len(r.Columns.Names)
	switch {
	case t.Single:
		return false
	case t.Syntax == CSV && len(bytes.TrimLeft(line, " ")) == 0:
		return len(line) == 0 || names > 1 || r.Skip == SkipSpaces || t.Trim || t.Sep == " "
	case t.Syntax == CSV:
		blank := t.isEmpty(line, max(r.Skip, SkipSeparators))
		passes := r.Skip < SkipSeparators && (t.To == AsInput || t.To == ToCSV || t.To == ToExcel)
		r.batch.blanks = r.batch.blanks || blank && passes
		return blank && !passes
	case r.most > 0, t.Sep != "" && names > 0 && r.Skip > SkipNone:
		return t.isEmpty(line, SkipSpaces) && bytes.Count(line, []byte(t.Sep))+1 != names
	}
	return t.isEmpty(line, r.Skip)
}

// NoRows returns the lines that are no rows to a tool that cannot pass a spreadsheet's blank row on as it is.
func (f *Format) NoRows() Emptiness {
	if f.Syntax == CSV {
		return SkipSeparators
	}
	return SkipEmpty
}

// IsBlank reports whether row r is a spreadsheet's blank row.
func (b *Batch) IsBlank(r int) bool {
	return b.blanks && b.format.isEmpty(b.Text(b.Row(r)), SkipSeparators)
}

// HasBlanks reports whether any row may be one.
func (b *Batch) HasBlanks() bool { return b.blanks }

// AppendBlank appends a blank row of so many columns. Of one column there is none.
func (p *Printer) AppendBlank(dst []byte, columns int) []byte {
	if columns < 2 {
		return dst
	}
	return append(append(dst, strings.Repeat(p.sep, columns-1)...), p.end...)
}

func (r *Reader) isHeader(line []byte) bool {
	return r.header != nil && bytes.Equal(bytes.TrimPrefix(line, []byte(byteOrderMark)), r.header)
}

func (t *Table) isComment(line []byte) bool {
	return t.Input.Comment != "" && bytes.HasPrefix(line, []byte(t.Input.Comment))
}

// isEmpty reports whether a line, given without its end, holds no more than skip allows.
func (f *Format) isEmpty(line []byte, skip Emptiness) bool {
	switch {
	case f.Syntax == JSON:
		return len(bytes.TrimLeft(line, " \t\r")) == 0
	case len(line) == 0:
		return skip > SkipNone
	case f.Sep == "":
		return skip > SkipNone && len(bytes.TrimLeft(line, " \t")) == 0
	case skip < SkipSeparators:
		return false
	}
	for i := 0; i < len(line); i++ {
		switch b := line[i]; {
		case b == f.Sep[0] && bytes.HasPrefix(line[i:], []byte(f.Sep)):
			i += len(f.Sep) - 1
		case b == ' ' && skip == SkipSpaces, (b == ' ' || b == '\t') && f.Trim:
		default:
			return false
		}
	}
	return true
}

// holdsNothing reports whether some fields, as they are written, are all empty or spaces.
func (f *Format) holdsNothing(fields []byte) bool {
	if f.Syntax == CSV && !bytes.Contains(fields, []byte(`"""`)) {
		fields = bytes.ReplaceAll(fields, []byte(`""`), nil)
	}
	return f.isEmpty(fields, SkipSpaces)
}
