package pattern

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// A chain is a pattern that repeats nothing but single characters. Its links are text, runs of one class of characters,
// anchors and the ends of groups, and its last may be a choice among further chains.
// It is matched by plain backtracking, a byte at a time. Where that would have to decode a character, or takes
// more than a few steps for each byte, the chain gives up, so the linear time of package regexp still holds.
type chain []link

// A link is one part of a chain. Just one of text, class, anchor, ways and place has a meaning.
type link struct {
	text     string
	class    *[256]verdict // on each byte
	min, max int           // how many of the class; max is -1 for no limit
	lazy     bool
	whole    bool // only the longest run need be tried
	anchor   syntax.EmptyOp
	ways     []chain
	inner    []int // the places of the groups in those, which the way that is taken may not pass
	place    int   // the index, among a match's places, of the group's start or end that lies here
}

type verdict uint8

const (
	no verdict = iota
	yes
	undecided
)

var anchors = map[syntax.Op]syntax.EmptyOp{
	syntax.OpBeginLine: syntax.EmptyBeginLine, syntax.OpEndLine: syntax.EmptyEndLine,
	syntax.OpBeginText: syntax.EmptyBeginText, syntax.OpEndText: syntax.EmptyEndText,
	syntax.OpWordBoundary: syntax.EmptyWordBoundary, syntax.OpNoWordBoundary: syntax.EmptyNoWordBoundary,
}

// newChain returns the links of re, followed by rest. It returns nil if re is no chain, or rest is nil.
func newChain(re *syntax.Regexp, rest chain) chain {
	if rest == nil || len(rest) > maxLinks {
		return nil
	}
	var links chain
	switch re.Op {
	case syntax.OpConcat:
		for _, sub := range slices.Backward(re.Sub) {
			rest = newChain(sub, rest)
		}
		return rest
	case syntax.OpCapture:
		links, rest = chain{{place: 2 * re.Cap}}, newChain(re.Sub[0], slices.Concat(chain{{place: 2*re.Cap + 1}}, rest))
	case syntax.OpAlternate:
		return newChoice(re, re.Sub, rest)
	case syntax.OpEmptyMatch:
		return rest
	case syntax.OpLiteral:
		links = newText(re)
	case syntax.OpStar:
		links = newRun(re.Sub[0], 0, -1, re.Flags)
	case syntax.OpPlus:
		links = newRun(re.Sub[0], 1, -1, re.Flags)
	case syntax.OpQuest:
		if links = newRun(re.Sub[0], 0, 1, re.Flags); links == nil {
			ways := []*syntax.Regexp{re.Sub[0], {Op: syntax.OpEmptyMatch}}
			if re.Flags&syntax.NonGreedy != 0 {
				slices.Reverse(ways)
			}
			return newChoice(re, ways, rest)
		}
	case syntax.OpRepeat:
		links = newRun(re.Sub[0], re.Min, re.Max, re.Flags)
	default:
		if links = newRun(re, 1, 1, 0); anchors[re.Op] != 0 {
			links = chain{{anchor: anchors[re.Op]}}
		}
	}
	if links == nil || rest == nil {
		return nil
	}
	links = slices.Concat(links, rest)
	for i := range len(links) - len(rest) {
		if l := &links[i]; l.class != nil {
			mayFail := slices.ContainsFunc(links[i+1:], func(next link) bool { return next.place == 0 })
			l.whole = l.min == l.max || !mayFail && !l.lazy || links[i+1:].needsOtherThan(l.class)
		}
	}
	return links
}

// needsOtherThan reports whether the chain can match only at a byte that is not of a class.
func (c chain) needsOtherThan(class *[256]verdict) bool {
	for _, l := range c {
		switch {
		case l.text != "":
			return class[l.text[0]] == no
		case l.ways != nil:
			return !slices.ContainsFunc(l.ways, func(way chain) bool { return !way.needsOtherThan(class) })
		case l.anchor != 0:
			return false
		case l.class != nil:
			for b := range class {
				if class[b] != no && l.class[b] != no {
					return false
				}
			}
			if l.min > 0 {
				return true
			}
		}
	}
	return false
}

// leadingRun returns the class of the run without a limit that the chain starts with, or nil. If no match starts where
// such a run does, none starts inside it: that would go on from some of the same places.
func (c chain) leadingRun() *[256]verdict {
	for _, l := range c {
		if l.class != nil && l.max < 0 {
			return l.class
		}
		if l.place == 0 {
			break
		}
	}
	return nil
}

// maxLinks bounds the copying that making a chain takes.
const maxLinks = 200

// newChoice returns the one link that tries each of the ways through re, and then rest.
func newChoice(re *syntax.Regexp, ways []*syntax.Regexp, rest chain) chain {
	if len(ways) > maxWays {
		return nil
	}
	choice := link{inner: placesIn(re)}
	for _, way := range ways {
		links := newChain(way, rest)
		if links == nil {
			return nil
		}
		choice.ways = append(choice.ways, links)
	}
	return chain{choice}
}

// maxWays is the most alternatives that are worth trying one by one.
const maxWays = 32

func placesIn(re *syntax.Regexp) (places []int) {
	if re.Op == syntax.OpCapture {
		places = []int{2 * re.Cap, 2*re.Cap + 1}
	}
	for _, sub := range re.Sub {
		places = append(places, placesIn(sub)...)
	}
	return places
}

// newText returns the links of a literal. In any letter case, it is a class for each character.
func newText(re *syntax.Regexp) (links chain) {
	if re.Flags&syntax.FoldCase == 0 {
		if slices.ContainsFunc(re.Rune, func(r rune) bool { return !hasOneSpelling(r, false) }) {
			return nil
		}
		return chain{{text: string(re.Rune)}}
	}
	for _, r := range re.Rune {
		class := &syntax.Regexp{Op: syntax.OpCharClass, Rune: []rune{r, r}}
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			class.Rune = append(class.Rune, other, other)
		}
		links = append(links, newRun(class, 1, 1, 0)...)
	}
	return links
}

// newRun returns the chain for a repetition of re, or nil if re is not one character.
func newRun(re *syntax.Regexp, least, most int, flags syntax.Flags) chain {
	var ranges []rune
	switch {
	case re.Op == syntax.OpCharClass:
		ranges = re.Rune
	case re.Op == syntax.OpAnyChar:
		ranges = []rune{0, utf8.MaxRune}
	case re.Op == syntax.OpAnyCharNotNL:
		ranges = []rune{0, '\n' - 1, '\n' + 1, utf8.MaxRune}
	case re.Op == syntax.OpLiteral && len(re.Rune) == 1 && re.Flags&syntax.FoldCase == 0:
		ranges = []rune{re.Rune[0], re.Rune[0]}
	default:
		return nil
	}
	class := new([256]verdict)
	for pair := range slices.Chunk(ranges, 2) {
		for r := pair[0]; r <= min(pair[1], utf8.RuneSelf-1); r++ {
			class[r] = yes
		}
		for b := utf8.RuneSelf; b < len(class) && pair[1] >= utf8.RuneSelf; b++ {
			class[b] = undecided
		}
	}
	return chain{{class: class, min: least, max: most, lazy: flags&syntax.NonGreedy != 0}}
}

// stepsPerByte is how much backtracking a chain may do, for each byte that it has come to.
const stepsPerByte = 8

// A search is the state of a chain at work on one text.
type search struct {
	text     []byte
	groups   []int
	from     int // where it began
	furthest int
	steps    int
}

// followChain returns the first match from pos on, unless its verdict is undecided.
func (p *Pattern) followChain(room []int, text []byte, pos int) ([]int, verdict) {
	if p.chain == nil {
		return nil, undecided
	}
	places := 2 + 2*p.plain.NumSubexp()
	groups := slices.Grow(room[:0], places)[:places]
	s := search{text: text, groups: groups, from: pos}
	for ; pos <= len(text); pos++ {
		pos = p.nextStart(text, pos)
		if pos > 0 && p.anchored {
			break
		}
		if pos < len(text) && !utf8.RuneStart(text[pos]) {
			return nil, undecided
		}
		groups[0] = pos
		if result := s.follow(p.chain, pos); result != no {
			return groups, result
		}
		for p.leading != nil && pos+1 < len(text) && p.leading[text[pos]] == yes && p.leading[text[pos+1]] == yes {
			pos++
		}
	}
	return nil, no
}

// follow matches the links at pos, and notes where their groups lie and where they end.
func (s *search) follow(links chain, pos int) verdict {
	for i := range links {
		switch l := &links[i]; {
		case l.whole:
			end, known := s.runEnd(l, pos)
			if !known {
				return undecided
			} else if end < pos+l.min {
				return no
			}
			pos = end
		case l.class != nil:
			return s.followRun(l, links[i+1:], pos)
		case l.ways != nil:
			return s.followChoice(l, pos)
		case l.text != "":
			end := pos + len(l.text)
			if end > len(s.text) || s.text[pos] != l.text[0] || len(l.text) > 1 && string(s.text[pos:end]) != l.text {
				return no
			}
			pos = end
		case l.anchor != 0:
			if s.anchorsAt(pos)&l.anchor == 0 {
				return no
			}
		default:
			s.groups[l.place] = pos
		}
	}
	s.groups[1] = pos
	return yes
}

func (s *search) followChoice(choice *link, pos int) verdict {
	for _, way := range choice.ways {
		for _, place := range choice.inner {
			s.groups[place] = -1
		}
		if result := s.retry(way, pos); result != no {
			return result
		}
	}
	return no
}

// runEnd returns where the longest run from pos ends, unless a character past ASCII may belong to it.
func (s *search) runEnd(run *link, pos int) (end int, known bool) {
	text, class := s.text, run.class
	if run.max >= 0 {
		text = text[:min(len(text), pos+run.max)]
	}
	for end = pos; end < len(text) && class[text[end]] == yes; end++ {
		continue
	}
	s.steps, s.furthest = s.steps+end-pos, max(s.furthest, end)
	return end, (end == len(text) || class[text[end]] == no) && s.affords(end)
}

// followRun tries each length of a run, in the order that the pattern prefers, until the rest matches.
func (s *search) followRun(run *link, rest chain, pos int) verdict {
	for end := pos; run.lazy; end++ {
		if end >= pos+run.min {
			if result := s.retry(rest, end); result != no {
				return result
			}
		}
		if end == len(s.text) || end-pos == run.max {
			return no
		}
		if result := run.class[s.text[end]]; result != yes {
			return result
		}
		s.steps, s.furthest = s.steps+1, max(s.furthest, end)
	}
	end, known := s.runEnd(run, pos)
	if !known {
		return undecided
	}
	for ; end >= pos+run.min; end-- {
		if result := s.retry(rest, end); result != no {
			return result
		}
	}
	return no
}

// affords reports whether the steps so far are few enough for a search that has come to pos.
func (s *search) affords(pos int) bool {
	const grace = 64
	return s.steps <= stepsPerByte*(max(s.furthest, pos)-s.from+grace)
}

// retry is follow at the price of one step.
func (s *search) retry(rest chain, pos int) verdict {
	if s.steps++; !s.affords(pos) {
		return undecided
	}
	return s.follow(rest, pos)
}

// anchorsAt returns the anchors that hold at pos. They know only ASCII, so a byte can stand for its character.
func (s *search) anchorsAt(pos int) syntax.EmptyOp {
	before, after := rune(-1), rune(-1)
	if pos > 0 {
		before = rune(s.text[pos-1])
	}
	if pos < len(s.text) {
		after = rune(s.text[pos])
	}
	return syntax.EmptyOpContext(before, after)
}
