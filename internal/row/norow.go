package row

// Comments, repeated headers and empty lines are no rows.

import (
	"bytes"

	"github.com/millrace/millrace/internal/scan"
)

const byteOrderMark = "\xef\xbb\xbf"

// findSuspects lists the first bytes of such lines, so that nearly all rows are cleared by one look.
func (r *Reader) findSuspects() {
	t := r.table
	r.skip, r.doubts, r.header = r.Skip, scan.Doubts{End: t.end}, nil
	starts := string([]byte{t.end}) + t.Input.Comment[:min(len(t.Input.Comment), 1)]
	if r.Skip >= SkipSeparators || t.Sep == "" {
		starts += t.Sep + " \t\r"
	}
	if r.Skip >= SkipSeparators && t.Syntax == CSV {
		starts += `"`
	}
	// In a table of several columns, a line of spaces is a blank line, and not a short row.
	r.spaces = len(r.Columns.Names) > 1 && t.Sep != " " && (t.Syntax == CSV || r.Skip == SkipEmpty)
	if r.spaces {
		starts += " "
	}
	if header := r.Columns.header; header != nil && r.Columns.headerWidth > 1 {
		r.header, r.doubts.Length = []byte(header.Text), uint32(len(header.Text))
		starts += byteOrderMark[:1] // cat leaves the mark of a later file in front of its header
	}
	for _, first := range []byte(starts) {
		r.doubts.First[first] = true
	}
}

// drop reports whether a line is no row, and notes it if it is a header.
func (r *Reader) drop(line []byte) bool {
	if len(line) > 0 && !r.doubts.First[line[0]] && len(line) != len(r.header) || !r.isNoRow(line) {
		return false
	}
	r.Tally.repeated = r.Tally.repeated || r.isHeader(line)
	return true
}

func (r *Reader) isNoRow(line []byte) bool {
	return r.table.isEmpty(line, r.Skip) || r.table.isComment(line) || r.isHeader(line) ||
		r.spaces && len(bytes.TrimLeft(line, " ")) == 0
}

func (r *Reader) isHeader(line []byte) bool {
	return r.header != nil && bytes.Equal(bytes.TrimPrefix(line, []byte(byteOrderMark)), r.header)
}

func (t *Table) isComment(line []byte) bool {
	return t.Input.Comment != "" && bytes.HasPrefix(line, []byte(t.Input.Comment))
}

// isEmpty reports whether a line, given without its end, is too empty to be a row.
func (f *Format) isEmpty(line []byte, skip Emptiness) bool {
	switch {
	case f.Syntax == JSON:
		return len(bytes.TrimLeft(line, " \t\r")) == 0
	case len(line) == 0:
		return skip > SkipNone || f.Syntax == CSV
	case f.Sep == "":
		return skip > SkipNone && len(bytes.TrimLeft(line, " \t")) == 0
	case skip < SkipSeparators:
		return false
	}
	quoted := false
	for i := 0; i < len(line); i++ {
		switch b := line[i]; {
		case !quoted && b == f.Sep[0] && bytes.HasPrefix(line[i:], []byte(f.Sep)):
			i += len(f.Sep) - 1
		case b == '"' && f.Syntax == CSV && (quoted || i == 0 || line[i-1] != '"'):
			quoted = !quoted
		case b == ' ' && skip == SkipSpaces, (b == ' ' || b == '\t') && f.Trim && !quoted:
		default:
			return false
		}
	}
	return !quoted
}
