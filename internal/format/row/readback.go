package row

// What a tool prints, the next one must read as the same rows under the same options. Quotes keep a field whole. This
// file has what else could go wrong: a row that would be taken for no row, and two keys that TSV would spell alike.

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/problem"
)

// hazards are what the start of a printed row must not look like.
type hazards struct {
	starts []string  // a byte order mark, a comment, or Excel's line for the separator
	header string    // the whole line, if a row may not repeat it
	first  [256]bool // the first bytes of the starts
	// suspects are those, and the first bytes of the header and of a blank row.
	suspects [256]bool
}

func (p *Printer) findHazards() {
	h, in := &p.hazards, &p.opts.Input
	if p.style == ToCSV {
		h.starts = []string{byteOrderMark, "sep="}
	}
	underHeader := in.Header && (p.opts.PrintHeader == nil || *p.opts.PrintHeader)
	if in.Comment != "" && (p.style == ToCSV || p.opts.To == AsInput && underHeader) {
		h.starts = append(h.starts, in.Comment)
	}
	if p.style == ToCSV && underHeader && len(p.names) > 1 {
		h.header, _ = p.Header(Top{}) // CSV can spell any name
	}
	for _, start := range h.starts {
		h.first[start[0]] = true
	}
	h.suspects = h.first
	h.suspects[p.sep[0]], h.suspects[' '], h.suspects[p.end[0]] = true, true, true
	if h.header != "" {
		h.suspects[h.header[0]] = true
	}
}

// startsBadly reports whether a row that starts with text would be taken for something else.
func (h *hazards) startsBadly(text []byte) bool {
	for i := 0; i < len(h.starts) && len(text) > 0 && h.first[text[0]]; i++ {
		if start := h.starts[i]; len(text) >= len(start) && text[len(start)-1] == start[len(start)-1] && string(text[:len(start)]) == start {
			return true
		}
	}
	return false
}

// protect puts the first field of a row of CSV in quotes, if the row would otherwise be read as none.
func (p *Printer) protect(dst []byte, start int) []byte {
	line := dst[start:]
	if len(line) > 0 && (line[0] == '"' || !p.hazards.first[line[0]] && line[0] != p.sep[0] && line[0] != ' ' && len(line) != len(p.hazards.header)) {
		return dst
	}
	if !p.hazards.startsBadly(line) && string(line) != p.hazards.header && len(bytes.Trim(line, p.sep+" ")) > 0 {
		return dst
	}
	first, _, _ := bytes.Cut(line, []byte(p.sep))
	return slices.Insert(slices.Insert(dst, start+len(first), '"'), start, '"')
}

// Suspects marks the first bytes of the rows that End may change. That of an empty row is its line end's.
func (p *Printer) Suspects() (first [256]bool) {
	if p.style == ToCSV || p.style == ToExcel {
		first = p.hazards.suspects
	}
	return first
}

// startsWell reports whether it is plain to see that rows of these columns need no protection.
func (p *Printer) startsWell(columns []batch.Column, first, last int) bool {
	if p.hazards.starts == nil && p.style != ToExcel {
		return true
	}
	c, h, sep := &columns[0], &p.hazards, p.sep[0]
	for r := h.firstSuspect(c, first, last); r < last; r = h.firstSuspect(c, r+1, last) {
		switch text := c.At(r); {
		case len(text) == 0 || text[0] == ' ' || text[0] == sep:
			if !p.holdsSomething(columns, r) || h.startsHeader(text, sep) {
				return false
			}
		case h.first[text[0]] && h.startsBadly(text), h.startsHeader(text, sep):
			return false
		}
	}
	return true
}

// firstSuspect returns the first row from r on that is empty or starts with one of the suspects, or else last.
func (h *hazards) firstSuspect(c *batch.Column, r, last int) int {
	data := c.Data
	for at, s := range c.Spans[r:last] {
		if s.Start == s.End || h.suspects[data[s.Start]] {
			return r + at
		}
	}
	return last
}

// startsHeader reports whether text is the header's first name, or its first few.
func (h *hazards) startsHeader(text []byte, sep byte) bool {
	n := len(text)
	return (n == len(h.header) || n < len(h.header) && h.header[n] == sep) && n > 0 && h.header[:n] == string(text)
}

func (p *Printer) holdsSomething(columns []batch.Column, r int) bool {
	for i := range columns {
		for _, b := range columns[i].At(r) {
			if b != ' ' && b != p.sep[0] {
				return true
			}
		}
	}
	return false
}

func commentError(text []byte) error {
	err := fmt.Errorf("a row that starts with %s would be read as a comment", problem.Quote(text))
	return problem.Hint(err, "--to csv puts such a value in quotes")
}

// KeySpellings are what a run has printed in the keys of TSV.
type KeySpellings struct{ escaped, spelt atomic.Bool }

// Note fails once there have been keys of both kinds: with a TAB or a line end, and with what TSV spells those as.
func (k *KeySpellings) Note(key []byte) error {
	if bytes.ContainsAny(key, "\t\n\r") {
		k.escaped.Store(true)
	}
	if spellsEscape(key) {
		k.spelt.Store(true)
	}
	if k.escaped.Load() && k.spelt.Load() {
		err := errors.New(`some keys hold a TAB or a line end, and some hold \t, \n or \r, which TSV would spell alike`)
		return problem.Hint(err, "--to csv keeps them apart")
	}
	return nil
}

// Matter reports whether Note could learn something from keys that lie end to end in text.
func (k *KeySpellings) Matter(text []byte) bool {
	holds := func(b byte) bool { return bytes.IndexByte(text, b) >= 0 }
	return holds('\t') || holds('\n') || holds('\r') || !k.spelt.Load() && spellsEscape(text)
}

func spellsEscape(text []byte) bool {
	return bytes.IndexByte(text, '\\') >= 0 && (bytes.Contains(text, []byte(`\t`)) || bytes.Contains(text, []byte(`\n`)) || bytes.Contains(text, []byte(`\r`)))
}
