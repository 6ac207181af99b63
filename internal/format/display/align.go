// Package display lays rows out for people to read: as a table, as Markdown or as a chart. It is given lines of TSV
// in which every character has been made visible, and pads those.
package display

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/scan"
)

const (
	// The widths come from the header and the first measuredRows rows, or as many as fit in measuredBytes.
	measuredRows  = 1000
	measuredBytes = 8 << 20
	// widestColumn keeps one huge field from padding every row to its size.
	widestColumn = 500
	gutter       = 2
)

// AppendVisible appends a field with all that a terminal would act on spelt out.
func AppendVisible(dst, text []byte) []byte {
	if scan.IsPrintable(text) {
		return scan.AppendShort(dst, text)
	}
	for len(text) > 0 {
		char, size := utf8.DecodeRune(text)
		switch {
		case char == '\t' || char == '\n' || char == '\r':
			dst = append(dst, '\\', "tn  r"[char-'\t'])
		case size == 1 && (char < ' ' || char > '~'):
			dst = fmt.Appendf(dst, `\x%02x`, text[0])
		case size > 1 && unicode.In(char, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			dst = fmt.Appendf(dst, `\u%04x`, char)
		default:
			dst = append(dst, text[:size]...)
		}
		text = text[size:]
	}
	return dst
}

// An Aligner holds the first lines back, to measure their columns.
type Aligner struct {
	out    io.Writer
	header bool
	// markdown has padCells make the lines, and ruled says that it has made the first.
	markdown, ruled bool

	held     []byte
	lines    int
	measured bool
	columns  []alignment
	padded   []byte
}

// NewAligner returns a writer that pads lines on their way to w. header says that the first has names.
func NewAligner(w io.Writer, header, markdown bool) *Aligner {
	return &Aligner{out: w, header: header, markdown: markdown}
}

type alignment struct {
	width         int
	numbers, text bool // what the rows hold
}

func (c alignment) isNumeric() bool { return c.numbers && !c.text }

func (a *Aligner) column(i int) alignment {
	if i < len(a.columns) {
		return a.columns[i]
	}
	return alignment{}
}

func (a *Aligner) Write(p []byte) (int, error) {
	a.held, a.lines = append(a.held, p...), a.lines+bytes.Count(p, []byte("\n"))
	if !a.measured && a.lines <= measuredRows && len(a.held) < measuredBytes {
		return len(p), nil
	}
	return len(p), a.Flush()
}

// Flush writes the whole lines that are held.
func (a *Aligner) Flush() error {
	whole := a.held[:bytes.LastIndexByte(a.held, '\n')+1]
	if !a.measured {
		a.measure(whole)
	}
	for line := range bytes.Lines(whole) {
		if err := a.pad(line[:len(line)-1]); err != nil {
			return err
		}
		if len(a.padded) >= measuredBytes {
			if err := a.writePadded(); err != nil {
				return err
			}
		}
	}
	if len(whole) > measuredBytes { // a huge line's memory is not kept
		a.held = bytes.Clone(a.held[len(whole):])
	} else {
		a.held = append(a.held[:0], a.held[len(whole):]...)
	}
	return a.writePadded()
}

func (a *Aligner) writePadded() error {
	_, err := a.out.Write(a.padded)
	a.padded = a.padded[:0]
	return err
}

func (a *Aligner) measure(lines []byte) {
	a.measured = true
	row := 0
	if a.header {
		row = -1
	}
	for line := range bytes.Lines(lines) {
		if row == measuredRows {
			return
		}
		for i, field := range bytes.Split(line[:len(line)-1], []byte("\t")) {
			if i == len(a.columns) {
				a.columns = append(a.columns, alignment{})
			}
			c := &a.columns[i]
			c.width = max(c.width, min(widthOf(field), widestColumn))
			if row >= 0 && !decimal.IsMissing(field) {
				number := decimal.IsNumber(field)
				c.numbers, c.text = c.numbers || number, c.text || !number
			}
		}
		row++
	}
}

// widthOf returns the width of a field on a terminal. The start of a huge one is enough to fill any column.
func widthOf(field []byte) int {
	if scan.IsPrintable(field) {
		return len(field)
	}
	if !slices.ContainsFunc(field, func(b byte) bool { return b < ' ' || b == 0x7f || b == 0xc2 || b > 0xcb }) && utf8.Valid(field) {
		return utf8.RuneCount(field) // Latin letters, which need no table
	}
	return uniseg.StringWidth(string(field[:min(len(field), 64*widestColumn)]))
}

func (a *Aligner) pad(line []byte) error {
	if a.markdown {
		return a.padCells(line)
	}
	i, owed := 0, 0 // spaces are owed until text follows, so that no line ends in them
	for field := range bytes.SplitSeq(line, []byte("\t")) {
		c := a.column(i)
		room := max(c.width-widthOf(field), 0)
		if c.isNumeric() {
			owed, room = owed+room, 0
		}
		if len(field) > 0 {
			a.padded, owed = appendSpaces(a.padded, owed), 0
		}
		if err := a.put(field); err != nil {
			return err
		}
		i, owed = i+1, owed+room+gutter
	}
	a.padded = append(a.padded, '\n')
	return nil
}

// put adds a field to the output, with no copy of a huge one.
func (a *Aligner) put(field []byte) error {
	if len(field) < measuredBytes {
		a.padded = scan.AppendShort(a.padded, field)
		return nil
	}
	if err := a.writePadded(); err != nil {
		return err
	}
	_, err := a.out.Write(field)
	return err
}
