package pattern

import (
	"bytes"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/millrace/millrace/internal/scan"
)

func jumble(rng *rand.Rand, n int, pieces ...string) string {
	var text strings.Builder
	for range rng.IntN(n + 1) {
		text.WriteString(pieces[rng.IntN(len(pieces))])
	}
	return text.String()
}

func checkMatches(t *testing.T, expr, text string) {
	t.Helper()
	plain, err := regexp.Compile(expr)
	if err != nil {
		return
	}
	p, err := Compile(expr)
	if err != nil {
		t.Fatal(err)
	}
	data := []byte(text + "\n")
	first := plain.FindSubmatchIndex(data)
	if got := p.Find(nil, data); !slices.Equal(got, first) || p.Match(data) != (first != nil) {
		t.Fatalf("%s in %q: got %v and %v, want %v", expr, data, got, p.Match(data), first)
	}
	checkEach(t, p, data)
	var got, want [][]int
	start := 0
	for line := range bytes.Lines(data) {
		for _, groups := range plain.FindAllSubmatchIndex(line[:len(line)-1], -1) {
			for i := range groups {
				if groups[i] >= 0 {
					groups[i] += start
				}
			}
			want = append(want, append(groups, start))
		}
		start += len(line)
	}
	for line, groups := range p.Matches(data) {
		got = append(got, append(slices.Clone(groups), line))
	}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Fatalf("%s in the lines of %q: got %v, want %v", expr, data, got, want)
	}
}

// checkEach tries stretches of data side by side. They may begin and end inside a character.
func checkEach(t *testing.T, p *Pattern, data []byte) {
	t.Helper()
	var spans []scan.Span
	for i := range 11 {
		spans = append(spans, scan.Span{Start: i * len(data) / 16, End: len(data) - i%4*len(data)/16})
	}
	overlapping := len(spans)
	for i := range 5 {
		spans = append(spans, scan.Span{Start: i * len(data) / 5, End: (i + 1) * len(data) / 5})
	}
	found := make([]bool, len(spans))
	p.MatchEach(found, data, spans[:overlapping])
	p.MatchEach(found[overlapping:], data, spans[overlapping:])
	for i, span := range spans {
		if text := data[span.Start:span.End]; found[i] != p.plain.Match(text) {
			t.Fatalf("%s in %q: MatchEach says %v", p.plain, text, found[i])
		}
	}
}

func TestMatchesAreThoseOfPackageRegexp(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for range 5000 {
		expr := jumble(rng, 6, "a", "b", "ab", "k", "é", "(a)", "(b|)", `(\w+)`, "(ab|bb)", "((a)|(b)b)", "(?:(a)b)?", `\pL`, "[à-ü]", ".", `\w`, `\s`, "[^a]", `\x{fffd}`,
			"*", "+", "?", "{2}", "{0,2}", "|", "^", "$", `\b`, `\B`, "(?i)", "(?m)", "(?s)", `\Q`)
		pieces := []string{"a", "A", "b", " ", "\t", "\n", "\u212a", "é", "\xff", "\xc3"}
		checkMatches(t, expr, jumble(rng, 80, pieces[:5+rng.IntN(6)]...))
	}
}

func TestALiteralFindsWhatContainsDoes(t *testing.T) {
	rng, tried := rand.New(rand.NewPCG(7, 9)), 0
	for range 2000 {
		part, text := jumble(rng, 3, "a", ".", "é", "\xa9", "\ufffd"), []byte(jumble(rng, 200, "a", ".", "x", "x", "é", "\xc3", "\xa9"))
		p, found := Literal(part), make([]bool, 2)
		if p == nil {
			continue
		}
		tried++
		half := len(text) / 2
		p.MatchEach(found, text, []scan.Span{{End: half}, {Start: half, End: len(text)}})
		if found[0] != bytes.Contains(text[:half], []byte(part)) || found[1] != bytes.Contains(text[half:], []byte(part)) {
			t.Fatalf("%q in the halves of %q: got %v", part, text, found)
		}
	}
	if tried < 200 {
		t.Errorf("only %d parts had a pattern", tried)
	}
}

func TestManyLines(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for _, expr := range []string{`a(b*) a{3}`, `(a|b)`, `(?:ab)+ b\b`} {
		checkMatches(t, expr, jumble(rng, 9000, "a", "a", "b", "b", " ", "a", "b", "\n"))
	}
}

func FuzzPattern(f *testing.F) {
	f.Add(`\b(a*)|^é`, "aa a\néa\xff")
	f.Add(`(\w+?)=(\d{1,3})$`, "a=1 b=22")
	f.Fuzz(checkMatches)
}

func TestBacktrackingGivesWay(t *testing.T) {
	checkMatches(t, strings.Repeat("a*", 30)+`\d`, strings.Repeat("a", 5000))
}

func TestAFullTableGivesWay(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 9))
	p, err := Compile(`a[ab]{14}c`)
	if err != nil {
		t.Fatal(err)
	}
	for range 60 {
		checkEach(t, p, []byte(jumble(rng, 9000, "a", "b")+"c"))
	}
}

func BenchmarkMatchEach(b *testing.B) {
	p, err := Compile(`(?i)(delete|put) /\S*(ab|yz)|(404|503) \d{2} `)
	if err != nil {
		b.Fatal(err)
	}
	spans, found := make([]scan.Span, 256), make([]bool, 256)
	for i := range spans {
		spans[i] = scan.Span{Start: i % 7, End: len(logLine)}
	}
	b.SetBytes(int64(len(spans) * (len(logLine) - 3)))
	for data := []byte(logLine); b.Loop(); {
		p.MatchEach(found, data, spans)
	}
}

func TestRequiredLiterals(t *testing.T) {
	for expr, want := range map[string]string{
		`" 503 (\d+)`: `" 503 `, `\w+@(example)+\.org`: "example", `(ERROR|WARN) \d`: "ERROR WARN", `(?i)timeouts`: "TIMEOUT", `(abc)?\d`: "", `abc|\d`: "",
	} {
		p, err := Compile(expr)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, l := range p.literals.members {
			got = append(got, string(l.text))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", expr, got, want)
		}
	}
}

func TestIndexEqualsItsPortableTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 8))
	for range 5000 {
		l := newLiteral("a"+jumble(rng, 7, "a", "b", "@"), rng.IntN(2) == 0)
		data := []byte(jumble(rng, 300, "a", "A", "b", "@", "`"))
		if got, want := l.index(data), l.indexPortable(data); got != want {
			t.Fatalf("%+v in %q: got %d, want %d", l, data, got, want)
		}
	}
}

func TestASetFindsItsFirstMember(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 9))
	for range 3000 {
		data, want := []byte(jumble(rng, 300, "a", "A", "b", "@", "`", "q", "x", "x", "x", "x", "x", "\xe1")), -1
		members := make([]literal, 2+rng.IntN(12))
		for i := range members {
			members[i] = newLiteral("a"+jumble(rng, 1, "b", "q", "@")+jumble(rng, 9, "a", "b", "@", "q"), rng.IntN(2) == 0)
			if at := members[i].indexPortable(data); at >= 0 && (want < 0 || at < want) {
				want = at
			}
		}
		if set := newLiteralSet(members); set.index(data) != want || set.indexPortable(data, 0) != want {
			t.Fatalf("%+v in %q: got %d and %d, want %d", members, data, set.index(data), set.indexPortable(data, 0), want)
		}
	}
}

const logLine = `10.1.2.3 - - [03/May/2025:10:00:00 +0000] "GET /flour/rye?kg=5 HTTP/1.1" 200 5031 "-" "Mozilla/5.0 (X11; Linux x86_64)"` + "\n"

func TestAChainAllocatesNothing(t *testing.T) {
	p, err := Compile(`"[A-Z]+ ([^ ?]+)`)
	if err != nil {
		t.Fatal(err)
	}
	line, room := []byte(logLine), make([]int, 4)
	if allocations := testing.AllocsPerRun(5, func() { p.Find(room, line); p.Match(line) }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func BenchmarkMatches(b *testing.B) {
	data := bytes.Repeat([]byte(logLine), 2000)
	for name, expr := range map[string]string{"absent": `" 503 (\d+)`, "chain": `"[A-Z]+ ([^ ?]+)\S* HTTP/[\d.]+" (\d+)`, "general": `"(GET|PUT) (\S+)`} {
		p, err := Compile(expr)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				for range p.Matches(data) {
					continue
				}
			}
		})
	}
}
