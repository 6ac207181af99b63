package grouping

// Both halves of a window's printing have a way for one row, which can print anything, and a quicker one for many.

import (
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/agg"
	"github.com/millrace/millrace/internal/format/rawjson"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/mem"
)

// A piecePrinter prints the input's part of rows, for one goroutine.
type piecePrinter struct {
	*rowLayout
	fields []batch.Column
	ends   []uint32
}

func (l *rowLayout) newPayload() agg.Payload { return (&piecePrinter{rowLayout: l}).add }

func (p *piecePrinter) add(pieces []batch.Builder, in batch.Batch, rows []uint32) (n int, failure error) {
	b := in.(*row.Batch)
	if n = len(rows); rows == nil {
		n = b.Len()
	}
	for i := range pieces {
		to, s := &pieces[i], &p.pieces[i]
		if p.addFields(to, b, rows, s) {
			continue
		}
		for line := range n {
			at := line
			if rows != nil {
				at = int(rows[line])
			}
			data, err := p.appendPiece(to.Data, b, at, s)
			if err != nil {
				n, failure = line, b.Fault(at, err)
				break
			}
			to.Add(data)
		}
	}
	return n, failure
}

// addFields adds a piece of all the rows, if it is some fields that can be printed as rows of their own.
func (p *piecePrinter) addFields(to *batch.Builder, b *row.Batch, rows []uint32, s *stretch) bool {
	if _, plain := p.printer.Separator(); !plain || p.asItCame || len(b.Data) >= hugeKey || slices.ContainsFunc(s.picks, func(pick row.Pick) bool { return pick.Kind != row.Fields || pick.To != pick.From+1 }) {
		return false
	}
	p.fields = slices.Grow(p.fields[:0], len(s.picks))[:len(s.picks)]
	for i, pick := range s.picks {
		b.Column(&p.fields[i], pick.From, rows)
	}
	n, start, held := len(p.fields[0].Spans), len(to.Data), len(to.Spans)
	sep, _ := p.printer.Separator()
	data, ok := p.printer.AppendFields(append(mem.Stretch(to.Data, 8*n*len(s.picks)), sep), &p.ends, p.fields, n)
	if !ok {
		return false
	}
	// The end of each row becomes the separator before the next, or is left out.
	to.Data, to.Spans = data, mem.Stretch(to.Spans, n)[:held+n]
	spans, at, gap := to.Spans[held:], start, bit(s.column == 0)
	for r, offset := range p.ends {
		end := start + 1 + int(offset)
		spans[r], data[end], at = batch.Span{Start: at + gap, End: end}, sep, end
	}
	return true
}

func (l *rowLayout) appendPiece(dst []byte, b *row.Batch, at int, s *stretch) (_ []byte, err error) {
	if l.asItCame {
		width := b.Width(at)
		dst = scan.AppendShort(dst, b.Data[b.Row(at).Start:b.Raw(at, width-1).End])
		for i := width; i < l.least && err == nil; i++ {
			dst, err = l.printer.Append(dst, i, b.Text(b.Field(at, i)), batch.String)
		}
	}
	for i := 0; i < len(s.picks) && err == nil; i++ {
		switch pick := &s.picks[i]; pick.Kind {
		case row.Constant:
			dst, err = l.printer.Append(dst, s.column+i, []byte(pick.Text), batch.String)
		case row.All:
			dst, err = l.printer.Append(dst, s.column+i, rawjson.AppendWithout(nil, b.Text(b.Row(at)), pick.Except), batch.Literal)
		default:
			end := pick.To
			if end == row.ToEnd {
				end = b.Width(at)
			}
			for field := pick.From; field < end && err == nil; field++ {
				dst, err = l.printer.Append(dst, s.column+i+field-pick.From, b.Text(b.Field(at, field)), b.Type(at, field))
			}
		}
	}
	return dst, err
}

// A rowPrinter prints rows of a payload and results, for one goroutine.
type rowPrinter struct {
	*rowLayout
	picked batch.Columns // for each stretch

	// If fields that need no quotes are printed as they are:
	parts    []scan.Part
	special  *scan.Set
	numbers  bool // none holds the separator
	suspects [256]bool
	marks    scan.Bitmap
}

func (l *rowLayout) newEncoder() agg.Encoder {
	p := &rowPrinter{rowLayout: l, picked: make(batch.Columns, len(l.stretches)), suspects: l.printer.Suspects()}
	if sep, plain := l.printer.Separator(); plain && !l.stretches[0].result {
		end := l.printer.End([]byte{'"'}, 0)[1:] // a row that starts so is left as it is
		p.special, p.numbers = scan.NewSet(string([]byte{sep, end[0], '\n', '\r', '"'})), !strings.ContainsRune("-.0123456789", rune(sep)) && (sep != ',' || !l.commas)
		for _, s := range l.stretches[1:] { // a piece has its own separator
			p.parts = append(p.parts, scan.Part{After: append(make([]byte, 0, 1+scan.Short), sep)[:bit(s.result)]})
		}
		p.parts = append(p.parts, scan.Part{After: slices.Grow(end, scan.Short)})
	}
	return p.encode
}

// fewestInterleaved is the number of rows from which it pays to copy them together.
const fewestInterleaved = 4

func (p *rowPrinter) encode(dst []byte, rows batch.Columns) (_ []byte, err error) {
	defer clear(p.picked)
	for i, s := range p.stretches {
		p.picked[i] = rows[s.source]
	}
	n := rows.Len()
	if len(p.pieces) == 0 {
		dst, _, err = p.printer.AppendColumns(dst, p.picked, 0, n)
		return dst, err
	}
	plain, first := p.arePlain(), &p.picked[0]
	for r := 0; r < n && err == nil; r++ {
		end := r
		for plain && end < n && first.Spans[end].Start < first.Spans[end].End && !p.suspects[first.Data[first.Spans[end].Start]] {
			end++
		}
		if end-r >= fewestInterleaved {
			dst, r = p.interleave(dst, r, end), end-1
		} else {
			dst, err = p.appendRow(dst, r)
		}
	}
	return dst, err
}

// arePlain reports whether all results are printed as they are.
func (p *rowPrinter) arePlain() bool {
	for i := 0; p.parts != nil && i < len(p.picked); i++ {
		if c := &p.picked[i]; p.stretches[i].result && (c.Type != batch.Number || !p.numbers) {
			if p.marks = p.special.Mark(p.marks[:0], c.Data); p.marks.Next(0) < len(c.Data) {
				return false
			}
		}
	}
	return p.parts != nil
}

func (p *rowPrinter) interleave(dst []byte, first, end int) []byte {
	for i := range p.parts {
		p.parts[i].Data, p.parts[i].Spans = p.picked[i].Data, p.picked[i].Spans[first:end]
	}
	return scan.Interleave(dst, p.parts, end-first, nil)
}

func (p *rowPrinter) appendRow(dst []byte, r int) (_ []byte, err error) {
	start := len(dst)
	for i := range p.stretches {
		if s, column := &p.stretches[i], &p.picked[i]; !s.result {
			dst = scan.AppendShort(dst, column.At(r))
		} else if dst, err = p.printer.Append(dst, s.column, column.At(r), column.TypeAt(r)); err != nil {
			return dst[:start], err
		}
	}
	return p.printer.End(dst, start), nil
}
