package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// tiny returns a benchmark whose input "few" is three lines, and whose only peer is there.
func tiny(t *testing.T) *bench {
	t.Helper()
	b := &bench{data: t.TempDir(), runs: 2, scale: 1, present: map[*peer]bool{coreutils: true}}
	if err := os.WriteFile(filepath.Join(b.data, "few"), []byte("a\t1\na\t2\nb\t3\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := b.setUp("bin", "peers"); err != nil {
		t.Fatal(err)
	}
	if err := b.prepare(work{input: "few"}); err != nil {
		t.Fatal(err)
	}
	return b
}

func TestAnswersMustAgree(t *testing.T) {
	b := tiny(t)
	for _, c := range []struct {
		peer            string
		anyOrder, agree bool
	}{
		{peer: `cat few`, agree: true},
		{peer: `sort -k1,1 -k2,2r few`, agree: true},
		{peer: `sort -r few`},
		{peer: `sort -r few`, anyOrder: true, agree: true},
		{peer: `sed 1d few`, anyOrder: true},
		{peer: `sed s/3/4/ few`},
		{peer: `cat few; false`},
	} {
		err := b.compare(work{
			name: "copy", input: "few", anyOrder: c.anyOrder,
			millrace: entry{command: "cat few"}, peers: []entry{{peer: coreutils, command: c.peer}},
		})
		if (err == nil) != c.agree {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestInputsRepeat(t *testing.T) {
	for name, in := range inputs {
		if in.line == nil {
			continue
		}
		in.lines = 100
		var once, tenfold strings.Builder
		for scale, w := range map[int]io.Writer{1: &once, 10: &tenfold} {
			if err := in.generate(w, scale); err != nil {
				t.Fatal(err)
			}
		}
		if more, same := strings.CutPrefix(tenfold.String(), once.String()); !same || strings.Count(more, "\n")-strings.Count(inQuotes(more), "\n") != 900 {
			t.Errorf("%s at scale 10 is not the same 100 lines and 900 more", name)
		}
	}
}

// inQuotes returns the text inside quotes, where a line end ends no row.
func inQuotes(text string) (inside string) {
	for i, piece := range strings.Split(text, `"`) {
		if i%2 == 1 {
			inside += piece
		}
	}
	return inside
}

func TestResultsAgreeOnlyInSpelling(t *testing.T) {
	const rows = "a,1.50,x y\nb,0.333333333333333,\n"
	for _, c := range []struct {
		other          string
		ordered, agree bool
	}{
		{other: "\"a\"\t1.5\t\"x y\"\r\nb\t0.3333333333333333\r\n", ordered: true, agree: true},
		{other: "b,0.333333333333333\na,1.5,x y\n", agree: true},
		{other: "b,0.333333333333333\na,1.5,x y\n", ordered: true},
		{other: "a,0.333333333333333,x y\nb,1.5\n"},
		{other: "a,1.5001,x y\nb,0.333333333333333\n"},
		{other: "a,1.5,y x\nb,0.333333333333333\n"},
		{other: rows + "\n"},
	} {
		want, _ := sumUp(strings.NewReader(rows), c.ordered, false)
		if got, _ := sumUp(strings.NewReader(c.other), c.ordered, false); got.agrees(want) != c.agree {
			t.Errorf("%+v", c)
		}
	}
}

func TestEachFeatureHasItsInput(t *testing.T) {
	features, err := parseFeatures(featureText, nil)
	if err != nil || len(features) < 100 {
		t.Fatalf("%d features, %v", len(features), err)
	}
	for _, f := range features {
		if _, ok := sweepInputs[f.input()]; !ok {
			t.Errorf("%s reads %s, which is not made", f.name, f.input())
		}
	}
}
