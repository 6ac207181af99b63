package row

import (
	"bytes"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/scan"
)

// RowEnds returns the place of the last byte of each of some whole rows that the printer has made. It reuses the memory of buf.
func (p *Printer) RowEnds(buf []uint32, rows []byte) []uint32 {
	end := p.end[len(p.end)-1]
	if p.style != ToCSV && p.style != ToExcel || bytes.IndexByte(rows, '"') < 0 {
		return scan.Offsets(buf, rows, end, end)
	}
	marks := scan.Offsets(buf, rows, end, '"')
	ends, quoted := marks[:0], false
	for _, at := range marks {
		switch {
		case rows[at] == '"' && p.opts.Single && p.keeps && !quoted && at > 0 && rows[at-1] != end && rows[at-1] != '"':
		case rows[at] == '"':
			quoted = !quoted || p.keeps && p.opts.isEscaped(rows[:at])
		case !quoted:
			ends = append(ends, at)
		}
	}
	return ends
}

// AppendFields is AppendColumns if a field and its row each end in one byte, and all can be printed. It sets ends to the RowEnds of what it appends.
func (p *Printer) AppendFields(dst []byte, ends *[]uint32, columns []batch.Column, rows int) (_ []byte, ok bool) {
	all := dst
	if _, plain := p.Separator(); plain && !p.opts.Single {
		all, ok = p.appendDrafted(dst, columns, 0, rows)
	}
	*ends = p.RowEnds(*ends, all[len(dst):])
	return all, ok
}

// isEscaped reports whether the byte after some text in quotes is made plain by an escape.
func (f *Format) isEscaped(text []byte) bool {
	escapes := 0
	for f.Escape != 0 && text[len(text)-1-escapes] == f.Escape {
		escapes++
	}
	return escapes%2 == 1
}
