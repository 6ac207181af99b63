package expr

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// draw joins up to most of the pieces.
func draw(random *rand.Rand, most int, pieces ...string) string {
	var text strings.Builder
	for range random.IntN(most + 1) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestGsubAgainstRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	atoms := []string{"a", "b+", "a*", "é", ".", `\d`, `\d+`, "[ab]?", "(?:a|ab)", `\b`, "^", "$", " ", ".*?"}
	for range 500 {
		pattern := draw(random, 2, atoms...) + "(" + draw(random, 2, atoms...) + ")" + draw(random, 2, atoms...)
		replacement := draw(random, 3, "-", "${0}", "${1}", "$$", "ø")
		p, err := compileSteps(Options{}, fmt.Sprintf("let x=gsub(a, `%s`, `%s`)", pattern, replacement))
		if err != nil {
			t.Fatal(err)
		}
		var texts, want []string
		for r := range 20 {
			texts = append(texts, "a"[:random.IntN(2)]+draw(random, 9, "a", "b", "é", "1", " ")+"ab1"[random.IntN(3):])
			want = append(want, fmt.Sprint(r, "|", regexp.MustCompile(pattern).ReplaceAllString(texts[r], replacement)))
		}
		if got := run(p, newTable(texts...)); !slices.Equal(got, want) {
			t.Fatalf("%q to %q in %q gives %q, want %q", pattern, replacement, texts, got, want)
		}
	}
}

func randomJSON(random *rand.Rand, depth int) any {
	text := func() string { return "k" + draw(random, 3, "a", `"`, `\`, "é", "\n", "]", "}", ",", "<", "😀") }
	switch kind := random.IntN(4 + 3*min(depth, 1)); kind {
	case 0, 1, 2, 3:
		return []any{nil, random.IntN(2) == 0, float64(random.IntN(999)-500) / 4, text()}[kind]
	case 4:
		return []any{randomJSON(random, depth-1), randomJSON(random, depth-1)}[:random.IntN(3)]
	}
	object := map[string]any{}
	for range random.IntN(4) {
		object[text()] = randomJSON(random, depth-1)
	}
	return object
}

func TestFromJSONAgainstTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		value := randomJSON(random, 4)
		text, _ := json.MarshalIndent([]any{value}, "", " "[:random.IntN(2)])
		path := "fromJSON(a)[0]"
		for range random.IntN(4) {
			if list, ok := value.([]any); ok && len(list) > 0 {
				path, value = fmt.Sprintf("%s[%d]", path, len(list)-1), list[len(list)-1]
			} else if object, ok := value.(map[string]any); ok && len(object) > 0 {
				name := slices.Sorted(maps.Keys(object))[random.IntN(len(object))]
				path, value = fmt.Sprintf("%s[%q]", path, name), object[name]
			}
		}
		if object, ok := value.(map[string]any); ok && random.IntN(2) == 0 {
			path, value = "keys("+path+")", append([]string{}, slices.Sorted(maps.Keys(object))...)
		}
		printed := outcome(Options{}, "["+path+"]", string(text))
		var decoded any
		err := json.Unmarshal([]byte(printed), &decoded)
		got, _ := json.Marshal(decoded)
		if want, _ := json.Marshal([]any{value}); err != nil || string(got) != string(want) {
			t.Fatalf("%s of %s gives %s, want %s", path, text, printed, want)
		}
	}
}

// A constant is found by its marks, and the same text in a field by a search.
func TestConstantsActAsFieldsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pieces := []string{"a", "a", "b", "ab", "é", "\u00a0", " ", ";"}
	for range 300 {
		part, from, to := draw(random, 4, pieces...), random.IntN(9), random.IntN(80)
		var lines []string
		for range 30 {
			lines = append(lines, fmt.Sprint(draw(random, 8<<random.IntN(4), append(pieces, part, "\xa0")...), "|", part, "|", from, "|", to, "|"))
		}
		results := func(part, from, to string) []string {
			steps := []string{`where len(a) % 7 != 3`, "let s=a[" + from + ":" + to + "]"}
			for i, form := range []string{"a contains %s", "a startsWith %s", "a endsWith %s", "trim(a, %s)", `replace(a, %s, "<>")`, `join(split(a, %s), "+")`} {
				steps = append(steps, fmt.Sprintf("let x%d="+form, i, part))
			}
			p, err := compileSteps(Options{}, steps[len(lines[0])%2:]...)
			if err != nil {
				t.Fatal(err)
			}
			return run(p, newTable(lines...))
		}
		if got, want := results(`"`+part+`"`, fmt.Sprint(from), fmt.Sprint(to)), results("b", "c", "d"); !slices.Equal(got, want) {
			t.Fatalf("with %q, %q gives\n%q, want\n%q", part, lines, got, want)
		}
	}
}

func TestLenAndTrimAgainstTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	p, _ := compileSteps(Options{}, "let n=len(a)", "let x=trim(a)")
	var lines, want []string
	for r := range 2000 {
		blanks := []string{" ", "\t", "\v", "\u0085", "\u2003"}[:1+random.IntN(5)]
		text := draw(random, 3, blanks...) + draw(random, 70>>random.IntN(6), []string{"a", " ", "é", "\xa0"}[:1+random.IntN(4)]...) + draw(random, 3, blanks...)
		lines, want = append(lines, text), append(want, fmt.Sprint(r, "|", utf8.RuneCountInString(text), "|", strings.TrimSpace(text)))
	}
	for r, got := range run(p, newTable(lines...)) {
		if got != want[r] {
			t.Fatalf("%q gives %q, want %q", lines[r], got, want[r])
		}
	}
}

// Arguments first repeat, then do not, and then do again, so that results are remembered only at times.
func TestRememberedResultsAreThoseOfOneRow(t *testing.T) {
	var lines []string
	for r := range 50 * windowSize {
		if lines = append(lines, []string{"0", "1", "2.5", "", "-3", "40"}[r%6]); r/windowSize > 1 && r/windowSize < 6 {
			lines[r] = fmt.Sprint(r%30, ".", r)
		}
	}
	p, _ := compileSteps(Options{}, "let x=exp(a)")
	alone := map[string]string{}
	for r, got := range run(p, newTable(lines...)) {
		if _, known := alone[lines[r]]; !known {
			alone[lines[r]] = strings.TrimPrefix(run(p, newTable(lines[r]))[0], "0|")
		}
		if want := fmt.Sprint(r, "|", alone[lines[r]]); got != want {
			t.Fatalf("exp(%s) gives %s, want %s", lines[r], got, want)
		}
	}
}
