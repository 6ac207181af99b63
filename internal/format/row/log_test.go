package row

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-logfmt/logfmt"
	"pgregory.net/rapid"

	"github.com/millrace/millrace/internal/io/input"
)

func TestCutUsualEqualsItsPortableTwin(t *testing.T) {
	line := jumble(9, "a ", "a ", `"b c" `, "[d e] ", `""`, "[]", strings.Repeat("long", 15), strings.Repeat("é ", 31), "!", " ", "\t", `"`, "[", "]", `\`, "=", ",")
	rapid.Check(t, func(t *rapid.T) {
		text, fields := strings.Join(rapid.SliceOfN(line, 30, 30).Draw(t, "lines"), "\n")+"\n", rapid.SampledFrom([]int{1, 2, 5, 64, ToEnd}).Draw(t, "fields")
		portable := newLogCutter()
		portable.vectors = false
		if got, want := cutAll(newLogCutter(), text, fields), cutAll(portable, text, fields); !slices.Equal(got, want) {
			t.Fatalf("%q gives %q, want %q", text, got, want)
		}
	})
}

func BenchmarkLog(b *testing.B) {
	line := `10.1.2.3 - - [03/May/2025:10:00:00 +0000] "GET /flour/rye HTTP/1.1" 404 5031 "-" "Mozilla/5.0 (X11; Linux x86_64)"`
	benchmarkLines(b, Log, Needs{Most: 7}, line)
}

func benchmarkLines(b *testing.B, syntax Syntax, needs Needs, line string) {
	b.Helper()
	block := input.BlockOf("", []byte(strings.Repeat(line+"\n", 1000)))
	r := Detached(Options{Format: Format{Syntax: syntax}}).NewReader()
	r.Needs = needs
	b.SetBytes(int64(len(block.Data)))
	for b.Loop() {
		r.Load(block)
		if err := r.Each(func(*Batch) error { return nil }); err != nil {
			b.Fatal(err)
		}
	}
}

func TestUsualPairsAreWhatTheDecoderFinds(t *testing.T) {
	line := jumble(8, "a=1 ", "é=x ", `m="b c=d" `, "k=", `e=""`, "n=-0.5", "007", " ", "\t", `"`, "=", `\`, strings.Repeat("long", 20))
	rapid.Check(t, func(t *rapid.T) {
		for _, text := range rapid.SliceOfN(line, 50, 50).Draw(t, "lines") {
			marked, decoder := markedLines{set: pairStops}, logfmt.NewDecoder(strings.NewReader(text))
			marked.load([]byte(text + "\n"))
			decoder.ScanRecord()
			want, err := appendPairs(nil, []byte(text), decoder)
			if got, next := marked.appendUsualPairs(nil, 0); next != invalid && (err != nil || string(got) != string(want)) {
				t.Fatalf("%q gives %s, want %s, %v", text, got, want, err)
			}
		}
	})
}
