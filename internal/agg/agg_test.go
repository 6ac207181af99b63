package agg

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/millrace/millrace/internal/scan"
)

func newPlan(t testing.TB, list string, combiner bool) *Plan {
	t.Helper()
	aggregates, err := ParseList(list)
	if err != nil {
		t.Fatal(err)
	}
	plan, err := NewPlan(Config{
		Aggregates: aggregates, Key: []Fields{{1, 1}}, Sep: '\t', Join: "|", Combiner: combiner, GroupLimit: 1 << 30,
	})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// reduce returns the output for lines, in the order in which keys first appear.
func reduce(plan *Plan, lines string) (string, error) {
	var out strings.Builder
	table := plan.NewTable(1<<30, nil)
	if err := table.AddLines([]byte(lines)); err != nil {
		return "", err
	}
	err := table.WriteLines(&out)
	return out.String(), err
}

// words returns a text of n words, of which distinct are different, and where they are.
func words(n, distinct int) (text []byte, spans []scan.Span) {
	for i := range n {
		start := len(text)
		text = fmt.Appendf(text, "%0*d ", 1+i%distinct%30, i%distinct)
		spans = append(spans, scan.Span{Start: start, End: len(text) - 1})
	}
	return slices.Grow(text, slack), spans
}

func TestAddKeysAddsOnes(t *testing.T) {
	text, spans := words(5000, 1300)
	for _, list := range []string{"sum", "count", "mean,var,median", "set", "sum:1"} {
		plan := newPlan(t, list, true)
		want, err := reduce(plan, strings.ReplaceAll(string(text), " ", "\t1\n"))
		if err != nil {
			t.Fatal(err)
		}
		var got strings.Builder
		table := plan.NewTable(1<<30, nil)
		if err := table.AddKeys(text, spans); err != nil {
			t.Fatal(err)
		}
		if err := table.WriteLines(&got); err != nil || got.String() != want {
			t.Errorf("%s: AddKeys differs from AddLines (%v)", list, err)
		}
	}
}

func TestTableSpillsAtItsLimit(t *testing.T) {
	const limit = 1 << 20
	text, spans := words(200000, 100000)
	var out bytes.Buffer
	spill := func(table *Table) error {
		if held := 8*len(table.words) + 4*len(table.index) + len(table.longKeys) + len(table.notes.pages); held > limit {
			t.Errorf("the table holds %d bytes", held)
		}
		return table.WriteLines(&out)
	}
	table := newPlan(t, "sum", true).NewTable(limit, spill)
	if err := table.AddKeys(text, spans); err != nil {
		t.Fatal(err)
	}
	if err := spill(table); err != nil {
		t.Fatal(err)
	}
	got, err := reduce(newPlan(t, "sum", false), out.String())
	if twos := strings.Count(got, "\t2\n"); err != nil || twos != 100000 {
		t.Errorf("%d keys have the sum 2, want 100000 (%v)", twos, err)
	}
}

func TestNoAllocationPerLine(t *testing.T) {
	text, spans := words(20000, 5000)
	lines := slices.Grow(bytes.ReplaceAll(text, []byte(" "), []byte("\t-12.5\n")), slack)
	for _, list := range []string{"sum", "count,min,mean,max,var", "median,set"} {
		plan := newPlan(t, list, false)
		table, runs, segment := plan.NewTable(1<<30, nil), plan.NewRuns(), new(Segment)
		runs.Trace = true
		allocations := testing.AllocsPerRun(3, func() {
			runs.Begin(segment)
			for _, err := range []error{
				runs.AddLines(lines), table.AddLines(lines), table.AddKeys(text, spans), table.WriteLines(io.Discard),
			} {
				if err != nil {
					t.Fatal(err)
				}
			}
		})
		if allocations > 100 {
			t.Errorf("%s: %v allocations for %d lines", list, allocations, 3*len(spans))
		}
	}
}
