package display

// --to markdown is --to table with bars between the cells, and with all escaped that a renderer would act on.

import (
	"bytes"
	"slices"
	"strings"
)

// AppendMarkdown appends a field so that it is shown as the text that it is.
func AppendMarkdown(dst, text []byte) []byte {
	if !slices.ContainsFunc(text, func(b byte) bool { return !plainInMarkdown[b] }) && (bytes.IndexByte(text, '.') < 0 || !bytes.ContainsAny(text, "wW")) {
		return append(dst, text...)
	}
	var room [64]byte
	for i, line := range bytes.Split(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\n")) {
		if i > 0 {
			dst = append(dst, "<br>"...)
		}
		visible := AppendVisible(room[:0], line)
		for at, b := range visible {
			if isMarkup(visible, at) {
				dst = append(dst, '\\')
			}
			dst = append(dst, b)
		}
	}
	return dst
}

// plainInMarkdown clears most fields at one look, but for a point after www.
var plainInMarkdown = func() (plain [256]bool) {
	for b := range plain {
		plain[b] = b|0x20 >= 'a' && b|0x20 <= 'z' || b >= '+' && b <= '9' || b == ' '
	}
	return plain
}()

func isMarkup(text []byte, at int) bool {
	isAlphanumeric := func(b byte) bool { return b|0x20 >= 'a' && b|0x20 <= 'z' || b >= '0' && b <= '9' }
	switch text[at] {
	case '_': // it is plain inside a word
		return at == 0 || at == len(text)-1 || !isAlphanumeric(text[at-1]) || !isAlphanumeric(text[at+1])
	case ':': // an address would become a link, in which backslashes show
		return bytes.HasPrefix(text[at:], []byte("://"))
	case '.':
		return at >= 3 && bytes.EqualFold(text[at-3:at], []byte("www"))
	}
	return strings.IndexByte("\\`*[]<>|&~$", text[at]) >= 0
}

// leastRule is the width of the shortest rule under a name that all renderers take.
const leastRule = 3

// padCells is pad for Markdown. A rule follows the first line, which is the header.
func (a *Aligner) padCells(line []byte) error {
	for i, more := 0, true; more || i < len(a.columns); i++ {
		var cell []byte
		cell, line, more = bytes.Cut(line, []byte("\t"))
		c := a.column(i)
		before, after := 0, max(c.width, leastRule)-widthOf(cell)
		if c.isNumeric() {
			before, after = after, 0
		}
		a.padded = appendSpaces(append(a.padded, "| "...), before)
		if err := a.put(cell); err != nil {
			return err
		}
		a.padded = appendSpaces(a.padded, max(after, 0)+1)
	}
	a.padded = append(a.padded, "|\n"...)
	if !a.ruled {
		for _, c := range a.columns {
			rule := strings.Repeat("-", max(c.width, leastRule))
			if c.isNumeric() {
				rule = rule[1:] + ":"
			}
			a.padded = append(a.padded, "| "+rule+" "...)
		}
		a.padded, a.ruled = append(a.padded, "|\n"...), true
	}
	return nil
}

func appendSpaces(dst []byte, n int) []byte {
	const some = "                "
	for ; n > 0; n -= len(some) {
		dst = append(dst, some...)[:len(dst)+min(n, len(some))]
	}
	return dst
}
