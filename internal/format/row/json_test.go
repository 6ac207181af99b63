package row

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/millrace/millrace/internal/io/input"
)

// cutAll returns what a cutter makes of each line: its fields' places, or its error.
func cutAll(c cutter, text string, want int) (lines []string) {
	data := input.BlockOf("", []byte(text)).Data
	c.load(data)
	for pos := 0; pos < len(data); {
		var b Batch
		next, err := c.cut(&b, pos, want)
		var fields []Span
		for k := 0; err == nil && k < len(b.ends); k++ {
			if b.ends[k] == absent {
				b.before[k] = 0
			}
			fields = append(fields, b.raw(k))
		}
		lines, pos = append(lines, fmt.Sprint(fields, err == nil && b.escaped, err, next)), next
	}
	return lines
}

func TestFollowPlainEqualsItsPortableTwin(t *testing.T) {
	good := rapid.SampledFrom([]string{`"a"`, `""`, `"` + strings.Repeat("long", 40) + `"`, `"\n"`, "0", "-0.50", "12", "1e3", "1.5E-2",
		strings.Repeat("9", 31), strings.Repeat("9", 33), "true", "false", "null", "[]", `["a","b"]`, `["a",1]`, `{"c":2}`})
	value := rapid.OneOf(good, good, jumble(4, `"`, "a", "0", "1", "-", ".", "e", "[", "]", ",", " ", "\t", `\`, "true", "fals", "nul", "/", ":", "\xff"))
	paths := [][]string{{"a"}, {"b", "c"}, {"b", "0"}, {"z"}}
	rapid.Check(t, func(t *rapid.T) {
		layout := rapid.SampledFrom([]string{`{"a":%s,"b":%s,"y":%s}`, `{"y": %s, "z": %s, "a": %s }`, `{"y":%s,"` + strings.Repeat("n", 40) + `":%s,"z":%s}`})
		var text strings.Builder
		for range 60 {
			fmt.Fprintf(&text, layout.Draw(t, "layout")+"\n", value.Draw(t, "1"), value.Draw(t, "2"), good.Draw(t, "3"))
		}
		portable := newJSONCutter(paths)
		portable.vectors = false
		if got, want := cutAll(newJSONCutter(paths), text.String(), 0), cutAll(portable, text.String(), 0); !slices.Equal(got, want) {
			t.Fatalf("%s gives %q, want %q", &text, got, want)
		}
	})
}

func TestRunsChangeNothing(t *testing.T) {
	const access = `::1 - - [05/Jan/2026:10:00:00 +0000] "GET /a" `
	lines := map[Syntax][]string{
		JSON: {`{"a":1,"b":{"c":"x"}}`, `{"a":"y"}`, `{"b":{"c":[]}, "a":null}`, `{"a":"\n"}`, `{"z":0}`, "", `{"a":1`, "{\t}"},
		Log:  {access + "200 5", access + "304 -", "x, " + access + "200 7", access + `200 5 "-"`, "a b c d e f g", "a b", "", `a b c "d`},
	}
	rapid.Check(t, func(t *rapid.T) {
		opts := Options{Format: Format{Syntax: rapid.SampledFrom([]Syntax{JSON, Log}).Draw(t, "syntax")}, SkipBad: rapid.Bool().Draw(t, "skip")}
		needs := Needs{Least: rapid.IntRange(0, 1).Draw(t, "least"), Most: rapid.SampledFrom([]int{2, 7, ToEnd}).Draw(t, "most"), Skip: SkipEmpty}
		needs.Paths = [][]string{{"a"}, {"b", "c"}}
		runs := []string{lines[opts.Syntax][0] + "\n"}
		for _, line := range rapid.SliceOfN(rapid.SampledFrom(lines[opts.Syntax]), 1, 8).Draw(t, "lines") {
			runs = append(runs, strings.Repeat(line+"\n", rapid.SampledFrom([]int{1, 2, 40}).Draw(t, "times")))
		}
		text := strings.Join(runs, "")
		got, want := read(text, opts, needs, tuning{blockSize: 1 << 20, chunk: 2000, workers: 1}), read(text, opts, needs, plainest)
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("%s\n got %q\nwant %q", text, got, want)
		}
	})
}

func BenchmarkJSON(b *testing.B) {
	line := `{"ts":"2026-01-01T00:00:00Z","user":{"id":7,"name":"ann"},"path":"/rye","status":200,"ms":3.1,"tags":["a","b"]}`
	benchmarkLines(b, JSON, Needs{Paths: [][]string{{"path"}, {"ms"}}}, line)
}
