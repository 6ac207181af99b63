package row

import (
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/scan"
)

// appendPlainObjects is AppendPlain for JSON. Each column must be all texts, or all numbers and truth values. They are
// copied unseen between their names, and a count of the quotes, backslashes and controls shows that none needed an escape.
func (p *Printer) appendPlainObjects(dst []byte, columns []batch.Column, first, last int) (_ []byte, ok bool) {
	const fewRows = 8
	if p.declared != nil || p.opts.DecimalComma || len(columns) == 0 || len(columns) != len(p.members) || last-first < fewRows || slices.Contains(p.names, Members) {
		return dst, false
	}
	// What stands between two values is glue. That after the last also starts the next row.
	parts, quotes := make([]scan.Part, len(columns)), make([]string, len(columns))
	for i := range columns {
		if quotes[i], ok = quoteOf(&columns[i], first, last); !ok {
			return dst, false
		}
	}
	head, glue := p.members[0]+quotes[0], make([]byte, 0, (len(columns)+2)*scan.Short)
	for i := range columns {
		start := len(glue)
		if glue = append(glue, quotes[i]...); i+1 < len(columns) {
			glue = append(append(glue, p.members[i+1]...), quotes[i+1]...)
		} else {
			glue = append(append(glue, p.end...), head...)
		}
		if len(glue)-start > scan.Short {
			return dst, false
		}
		parts[i] = scan.Part{Data: columns[i].Data, Spans: columns[i].Spans[first:last], After: glue[start:]}
	}
	copied := scan.Interleave(append(dst, head...), parts, last-first, nil)
	copied = copied[:len(copied)-len(head)]
	if rows := copied[len(dst):]; countIn(stringStops, rows) != (last-first)*countIn(stringStops, glue) || !utf8.Valid(rows) {
		return copied[:len(dst)], false
	}
	return copied, true
}

// quoteOf returns what stands around each value of a column, unless that varies or a value may need more than copying.
func quoteOf(c *batch.Column, first, last int) (quote string, ok bool) {
	if c.TypeAt(first) == batch.String {
		return `"`, c.Inner == 0 && (len(c.Types) == 0 || !slices.ContainsFunc(c.Types[first:last], func(t batch.Type) bool { return t != batch.String }))
	}
	for r := first; r < last; r++ {
		if t, s := c.TypeAt(r), c.Spans[r]; t == batch.String || t == batch.Missing || s.Start == s.End || c.Data[s.Start]|0x20 == '{' {
			return "", false
		}
	}
	return "", true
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
