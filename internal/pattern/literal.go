package pattern

import (
	"bytes"
	"regexp/syntax"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/millrace/millrace/internal/scan"
)

const (
	maxLiterals = 32 // with more, too many places pass the tables of a literalSet
	maxLiteral  = 64 // bounds the cost of a place that passes the probes and is no match
	caseBit     = 'a' - 'A'
)

// A literal is text that a match must contain.
type literal struct {
	text   []byte
	folded bool // it is ASCII, and matches in either case
	probes probes
}

// Probes are four of a literal's bytes, spread over it. Vector instructions try them at 32 places at once,
// and few places pass all four by chance. They ignore caseBit, so that they serve a folded literal too.
type probes struct {
	offsets [4]int // ascending, from 0 to the literal's last byte
	bytes   [4]byte
}

func newLiteral(text string, folded bool) literal {
	l := literal{text: []byte(text[:min(len(text), maxLiteral)]), folded: folded}
	for i := range l.probes.offsets {
		offset := (i*(len(l.text)-1) + 1) / 3
		l.probes.offsets[i], l.probes.bytes[i] = offset, l.text[offset]|caseBit
	}
	return l
}

// required returns literals of which every match of re contains one, or none if it knows of none.
func required(re *syntax.Regexp) (best []literal) {
	consider := func(choice []literal) {
		if shortest(choice) > shortest(best) {
			best = choice
		}
	}
	switch re.Op {
	case syntax.OpLiteral:
		folded := re.Flags&syntax.FoldCase != 0
		for part := range strings.FieldsFuncSeq(string(re.Rune), func(r rune) bool { return !hasOneSpelling(r, folded) }) {
			consider([]literal{newLiteral(part, folded)})
		}
	case syntax.OpCapture, syntax.OpPlus:
		return required(re.Sub[0])
	case syntax.OpRepeat:
		if re.Min > 0 {
			return required(re.Sub[0])
		}
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			consider(required(sub))
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			choice := required(sub)
			if len(choice) == 0 || len(best)+len(choice) > maxLiterals {
				return nil
			}
			best = append(best, choice...)
		}
	default:
	}
	return best
}

// hasOneSpelling reports whether r matches only its own bytes, give or take the case of ASCII.
// U+FFFD matches any byte that is not UTF-8, and a folded k or s has a partner past ASCII.
func hasOneSpelling(r rune, folded bool) bool {
	if folded {
		return r < utf8.RuneSelf && unicode.ToLower(r) != 'k' && unicode.ToLower(r) != 's'
	}
	return r != utf8.RuneError && utf8.ValidRune(r)
}

func shortest(literals []literal) (size int) {
	for i, l := range literals {
		if i == 0 || len(l.text) < size {
			size = len(l.text)
		}
	}
	return size
}

// index returns the first place of the literal in data, or -1.
func (l *literal) index(data []byte) int {
	pos := 0
	for scan.HasAVX2 && len(data)-pos >= len(l.text)+vector {
		at, passed := l.probes.try(data[pos:])
		pos += at
		if !passed {
			break
		}
		if l.isAt(data[pos:]) {
			return pos
		}
		pos++
	}
	if at := l.indexPortable(data[pos:]); at >= 0 {
		return pos + at
	}
	return -1
}

func (l *literal) indexPortable(data []byte) int {
	if !l.folded {
		return bytes.Index(data, l.text)
	}
	for pos := 0; pos+len(l.text) <= len(data); pos++ {
		if data[pos]|caseBit == l.probes.bytes[0] && l.isAt(data[pos:]) {
			return pos
		}
	}
	return -1
}

func (l *literal) isAt(data []byte) bool {
	if l.folded {
		return bytes.EqualFold(data[:len(l.text)], l.text)
	}
	return bytes.HasPrefix(data, l.text)
}
