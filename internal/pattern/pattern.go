// Package pattern matches regular expressions as package regexp does, but sooner.
//
// Most patterns hold some text that every match must contain, and what lacks that text is passed over with vector
// instructions (literal.go, set.go). A lazy DFA tells whether there is a match (dfa.go), for several texts at once (lanes.go).
// The places of a match and its groups come from a small backtracking matcher that allocates nothing (chain.go).
// Each of these may decline, and leave a text to package regexp.
package pattern

import (
	"bytes"
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/millrace/millrace/internal/scan"
)

// A Pattern is a compiled regular expression. Any number of goroutines may use one at once.
type Pattern struct {
	plain *regexp.Regexp
	prog  *syntax.Prog
	dfas  sync.Pool
	// afterOne matches any character and then the pattern, as group 1. It starts a search in the
	// middle of a text for a pattern with ^ or \b, which look at what came before. For others it is nil.
	afterOne  *regexp.Regexp
	looksBack bool      // it has such an anchor
	anchored  bool      // it matches only at the start of a text
	starts    [256]bool // at least the bytes that a match can start at
	prefix    []byte    // what every match starts with
	isLiteral bool      // a match is just that, and it is the one member of literals
	literals  literalSet
	chain     chain         // nil if the pattern is too rich for one
	leading   *[256]verdict // its leadingRun
}

// Compile parses a pattern in the syntax of RE2.
func Compile(expr string) (*Pattern, error) {
	plain, err := regexp.Compile(expr)
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return nil, err
	}
	prog, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	p := &Pattern{
		plain: plain, prog: prog, looksBack: slices.ContainsFunc(prog.Inst, looksBack), anchored: prog.StartCond()&syntax.EmptyBeginText != 0,
		starts: firstBytes(prog), literals: newLiteralSet(required(tree)), chain: newChain(tree, chain{}),
	}
	prefix, complete := prog.Prefix()
	p.prefix, p.leading = []byte(prefix), p.chain.leadingRun()
	p.isLiteral = complete && len(p.literals.members) == 1 && string(p.literals.members[0].text) == prefix
	if p.looksBack {
		if strings.Contains(expr, `\Q`) { // which may run to the end. Spelling the tree can take milliseconds.
			expr = tree.String()
		}
		p.afterOne, err = regexp.Compile(`(?s:.)(` + expr + `)`)
	}
	return p, err
}

// Literal returns the pattern that finds what bytes.Contains does, or nil if there is none.
func Literal(text string) *Pattern {
	if len(text) > maxLiteral {
		return nil
	}
	p, err := Compile(regexp.QuoteMeta(text))
	if err != nil || !p.isLiteral {
		return nil
	}
	return p
}

// Regexp returns the same pattern as package regexp has it, which knows its groups.
func (p *Pattern) Regexp() *regexp.Regexp { return p.plain }

func looksBack(inst syntax.Inst) bool {
	return inst.Op == syntax.InstEmptyWidth && syntax.EmptyOp(inst.Arg)&^(syntax.EmptyEndLine|syntax.EmptyEndText) != 0
}

// firstBytes returns at least the bytes that a match can start at. It takes all past ASCII alike.
func firstBytes(prog *syntax.Prog) (members [256]bool) {
	add := func(takes func(r rune) bool) {
		for b := range members {
			members[b] = members[b] || takes(rune(b))
		}
	}
	seen := map[uint32]bool{}
	for todo := []uint32{uint32(prog.Start)}; len(todo) > 0; todo = todo[1:] {
		if seen[todo[0]] {
			continue
		}
		seen[todo[0]] = true
		switch inst := &prog.Inst[todo[0]]; inst.Op {
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstEmptyWidth, syntax.InstNop:
			todo = append(todo, inst.Out)
		case syntax.InstRune, syntax.InstRune1:
			// Folding the case of k or s leads out of ASCII.
			wide := syntax.Flags(inst.Arg)&syntax.FoldCase != 0 || slices.ContainsFunc(inst.Rune, func(r rune) bool { return r >= utf8.RuneSelf })
			add(func(r rune) bool { return r < utf8.RuneSelf && inst.MatchRune(r) || r >= utf8.RuneSelf && wide })
		default: // any character, or none at all
			add(func(rune) bool { return true })
		}
	}
	return members
}

// Match reports whether text holds a match.
func (p *Pattern) Match(text []byte) bool {
	if !p.mayMatch(text) {
		return false
	}
	return p.settle(p.search(text, 0), text)
}

func (p *Pattern) takeDFA() *dfa {
	if d, ok := p.dfas.Get().(*dfa); ok {
		return d
	}
	return newDFA(p)
}

func (p *Pattern) search(text []byte, pos int) verdict {
	d := p.takeDFA()
	defer p.dfas.Put(d)
	return d.search(text, pos)
}

// settle asks package regexp about a text that the DFA has left undecided.
func (p *Pattern) settle(result verdict, text []byte) bool {
	return result == yes || result == undecided && p.plain.Match(text)
}

// Find returns the places of the first match in text and of its groups, as Regexp.FindSubmatchIndex does,
// or nil. It may keep them in the storage of room.
func (p *Pattern) Find(room []int, text []byte) []int {
	if !p.mayMatch(text) {
		return nil
	}
	return p.findFrom(room, text, 0)
}

func (p *Pattern) mayMatch(text []byte) bool { return p.literals.index(text) >= 0 }

// nextStart returns the first place from pos on where a match could start, which may be the end of text.
func (p *Pattern) nextStart(text []byte, pos int) int {
	if len(p.prefix) > 0 && len(text)-pos >= shortText {
		if at := bytes.Index(text[pos:], p.prefix); at >= 0 {
			return pos + at
		}
		return len(text)
	}
	for s := &p.starts; pos+4 <= len(text); pos += 4 {
		if four := text[pos : pos+4]; s[four[0]] || s[four[1]] || s[four[2]] || s[four[3]] {
			break
		}
	}
	for pos < len(text) && !p.starts[text[pos]] {
		pos++
	}
	return pos
}

// findFrom is Find for the matches that start at pos or later.
func (p *Pattern) findFrom(room []int, text []byte, pos int) []int {
	if groups, result := p.followChain(room, text, pos); result != undecided {
		return groups
	}
	var groups []int
	pos = p.nextStart(text, pos)
	switch {
	case pos > 0 && p.anchored, p.search(text, pos) == no:
	case pos == 0 || p.afterOne == nil:
		groups = p.plain.FindSubmatchIndex(text[pos:])
	default:
		pos--
		groups = p.afterOne.FindSubmatchIndex(text[pos:])
		if groups != nil {
			groups = groups[2:]
		}
	}
	return shifted(groups, pos)
}

// Each calls use with the places of each match in text and of its groups, until that returns false, and reports whether it
// never did. They are those of Regexp.FindAllSubmatchIndex, but found one at a time, since all those of a huge line would take
// many times its memory. They may lie in the storage of room, and use may change them.
func (p *Pattern) Each(room []int, text []byte, use func(places []int) bool) bool {
	for pos, lastEnd := 0, -1; pos <= len(text); {
		groups := p.findFrom(room, text, pos)
		if groups == nil {
			break
		}
		end := groups[1]
		if pos = end; groups[0] == end {
			_, size := utf8.DecodeRune(text[end:])
			pos += max(size, 1)
		}
		// An empty match does not count where the last match has ended.
		if end != lastEnd && !use(groups) {
			return false
		}
		lastEnd = end
	}
	return true
}

// Matches is Each for the lines of data, whose last byte is an LF. It yields where the line starts, and the places in data.
func (p *Pattern) Matches(data []byte) iter.Seq2[int, []int] {
	return func(yield func(int, []int) bool) {
		room := make([]int, 0, 2+2*p.plain.NumSubexp())
		var found [linesAtOnce]bool
		screens := false
		for lines := range p.likelyLines(data) {
			// Where many lines fail, the DFA rules them out for much less than a search for groups takes to.
			if screens {
				p.MatchEach(found[:], data, lines)
			}
			hits := 0
			for i, line := range lines {
				if screens && !found[i] {
					continue
				}
				hit := 0
				more := p.Each(room, data[line.Start:line.End], func(groups []int) bool {
					hit = 1
					return yield(line.Start, shifted(groups, line.Start))
				})
				if hits += hit; !more {
					return
				}
			}
			screens = 4*hits < 3*len(lines)
		}
	}
}

// shifted moves the places of a match, but for those of groups that took no part in it.
func shifted(groups []int, by int) []int {
	for i, place := range groups {
		if place >= 0 {
			groups[i] += by
		}
	}
	return groups
}

const linesAtOnce = 32

// likelyLines yields the lines of data that hold a required literal, some at a time.
func (p *Pattern) likelyLines(data []byte) iter.Seq[[]scan.Span] {
	return func(yield func([]scan.Span) bool) {
		lines := make([]scan.Span, 0, linesAtOnce)
		for pos := 0; pos < len(data); {
			at := p.literals.index(data[pos:])
			if at < 0 {
				break
			}
			hit := pos + at
			end := hit + bytes.IndexByte(data[hit:], '\n')
			lines, pos = append(lines, scan.Span{Start: pos + bytes.LastIndexByte(data[pos:hit], '\n') + 1, End: end}), end+1
			if len(lines) == linesAtOnce {
				if !yield(lines) {
					return
				}
				lines = lines[:0]
			}
		}
		yield(lines)
	}
}
