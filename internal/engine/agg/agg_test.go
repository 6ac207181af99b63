package agg

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/engine/extsort"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/scan"
)

func newPlan(tb testing.TB, list string, combiner bool) *Plan {
	tb.Helper()
	aggregates, err := ParseList(list)
	if err != nil {
		tb.Fatal(err)
	}
	plan, err := NewPlan(Config{
		Aggregates: aggregates, Key: []Fields{{1, 1}}, Sep: '\t', Join: "|", Combiner: combiner, GroupLimit: 1 << 30,
		Partials: true, NewEncoder: func() Encoder { return printTSV },
	})
	if err != nil {
		tb.Fatal(err)
	}
	return plan
}

func printTSV(dst []byte, rows batch.Columns) ([]byte, error) {
	for r := range rows.Len() {
		for i := range rows {
			dst = append(append(dst, rows[i].At(r)...), '\t')
		}
		dst[len(dst)-1] = '\n'
	}
	return dst, nil
}

// reduce returns the output for lines, in the order in which keys first appear.
func reduce(plan *Plan, lines string) (string, error) {
	var out strings.Builder
	table := plan.NewTable(1<<30, nil)
	defer table.Close()
	if err := table.addLines([]byte(lines)); err != nil {
		return "", err
	}
	err := table.WriteResults(&out)
	return out.String(), err
}

func (t *Table) addLines(lines []byte) error { return addLines(t, lines) }

var tsv = row.Detached(row.Options{Format: row.TSV})

func addLines(to interface {
	Add(batch.Batch, Reject) error
}, lines []byte) error {
	rows := tsv.NewReader()
	rows.Needs, rows.Chunk = row.Needs{Most: 3, Skip: row.SkipSeparators}, ChunkSize
	rows.Load(input.BlockOf("in", lines))
	return rows.Each(func(b *row.Batch) error { return to.Add(b, nil) })
}

// merged returns the output for a segment that is all of the input.
func merged(runs *Runs) (string, error) {
	var out strings.Builder
	merger := runs.plan.NewMerger(&out)
	defer merger.Close()
	err := errors.Join(runs.End(), merger.Add(runs.segment), merger.Finish())
	return out.String(), err
}

// words returns a text of n words, of which distinct are different, and where they are.
func words(n, distinct int) (text []byte, spans []scan.Span) {
	for i := range n {
		start := len(text)
		text = fmt.Appendf(text, "%0*d ", 1+i%distinct%30, i%distinct)
		spans = append(spans, scan.Span{Start: start, End: len(text) - 1})
	}
	return slices.Grow(text, batch.Slack), spans
}

func TestAddOnesEqualsAdd(t *testing.T) {
	text, spans := words(5000, 1300)
	for _, list := range []string{"sum", "count", "mean,var"} {
		plan := newPlan(t, list, true)
		want, err := reduce(plan, strings.ReplaceAll(string(text), " ", "\t1\n"))
		if err != nil {
			t.Fatal(err)
		}
		var got strings.Builder
		table := plan.NewTable(1<<30, nil)
		if err := table.AddOnes(text, spans); err != nil {
			t.Fatal(err)
		}
		if err := table.WriteResults(&got); err != nil || got.String() != want {
			t.Errorf("%s: AddOnes differs from Add (%v)", list, err)
		}
	}
}

func TestTableSpillsAtItsLimit(t *testing.T) {
	const limit = 2 << 20
	text, _ := words(200000, 100000)
	for list, want := range map[string]string{"sum": "\t2\n", "set,count": "\t1\t2\n"} {
		var out bytes.Buffer
		spills := 0
		spill := func(table *Table) error {
			if held := table.keys.Size() + len(table.notes.pages); held > limit {
				t.Errorf("%s: the table holds %d bytes", list, held)
			}
			spills++
			return table.WriteResults(&out)
		}
		table := newPlan(t, list, true).NewTable(limit, spill)
		if err := errors.Join(table.addLines(bytes.ReplaceAll(text, []byte(" "), []byte("\t1\n"))), spill(table)); err != nil || spills < 2 {
			t.Fatalf("%s: %d spills (%v)", list, spills, err)
		}
		table.Close()
		got, err := reduce(newPlan(t, list, false), out.String())
		if right := strings.Count(got, want); err != nil || right != 100000 {
			t.Errorf("%s: %d keys have the right result, want 100000 (%v)", list, right, err)
		}
	}
}

// A table that short keys have filled has no memory left for long ones, unless it lets go of its rows.
func TestTableAdaptsToOtherKeys(t *testing.T) {
	var short, long bytes.Buffer
	for i := range 100000 {
		fmt.Fprintf(&short, "%d\t1\n", i)
	}
	for i := range 5000 {
		fmt.Fprintf(&long, "%0900d\t1\n", i)
	}
	spills := 0
	table := newPlan(t, "sum", true).NewTable(2<<20, func(table *Table) error {
		spills++
		return table.WriteResults(io.Discard)
	})
	defer table.Close()
	if err := errors.Join(table.addLines(short.Bytes()), table.addLines(long.Bytes())); err != nil || spills > 12 {
		t.Errorf("%d spills (%v)", spills, err)
	}
}

func TestMemoryDoesNotFollowSeparatorsOrOutput(t *testing.T) {
	tabs := strings.Repeat("\t", 2*hugeText)
	lines, want := []byte("a\t1\n"+tabs+"\nb\t2"+tabs+"\n"), []byte("a\t1\nb\t2\n")
	for i := range 5000 {
		lines = fmt.Appendf(lines, "%d\t%de990\n", i, 1+i%9)
		want = fmt.Appendf(want, "%d\t%d%0990d\n", i, 1+i%9, 0)
	}
	runs, segment := newPlan(t, "sum:2", false).NewRuns(), new(Segment)
	runs.Begin(segment)
	err := addLines(runs, lines)
	if got, failure := merged(runs); err != nil || failure != nil || got != string(want) {
		t.Errorf("wrong output (%v, %v)", err, failure)
	}
	if held := len(segment.inner); held > 2*largestInner {
		t.Errorf("%d bytes of output held", held)
	}
}

func TestALargeRowBecomesSeveralStates(t *testing.T) {
	var lines []byte
	for i := range 5000 {
		lines = fmt.Appendf(lines, "k\t%d.1234567890123\n", i)
	}
	plan := newPlan(t, "count,sum,var,median", false)
	table, runs, segment := plan.NewTable(1<<30, nil), plan.NewRuns(), new(Segment)
	defer table.Close()
	runs.Begin(segment)
	states := 0
	err := errors.Join(table.addLines(lines), table.EachState(func(key, state []byte) error {
		states++
		return runs.AddState(key, state)
	}))
	const want = "k\t5000\t12498117.2839450615\t2083750\t2499.6234567890123\n"
	got, failed := merged(runs)
	if err != nil || failed != nil || states < 2 || got != want {
		t.Errorf("%d states give %q (%v), want %q", states, got, err, want)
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
				addLines(runs, lines), table.addLines(lines), runs.End(), table.WriteResults(io.Discard),
			} {
				if err != nil {
					t.Fatal(err)
				}
			}
		})
		if allocations > 100 {
			t.Errorf("%s: %v allocations for %d lines", list, allocations, 2*len(spans))
		}
	}
}

// numbers is a batch whose second column is held as numbers.
type numbers struct {
	batch.Columns
	values []decimal.Small
}

func (n numbers) Numbers(i int, rows []uint32) ([]decimal.Small, bool) {
	return n.values, i == 1 && rows == nil
}

func TestColumnsGiveWhatTheirLinesWould(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	for trial := range 60 {
		values := []string{"1", "-2.5", "123456789.25", "", "1e30", "x"}[:1+trial%6]
		var lines []byte
		var keys, texts batch.Builder
		var parsed []decimal.Small
		for range random.IntN(700) {
			key, value := "ab"[:random.IntN(3)], values[random.IntN(len(values))]
			keys.Add(append(keys.Data, key...))
			texts.Add(append(texts.Data, value...))
			parsed = append(parsed, decimal.ParsePlain(slices.Grow([]byte(value), slack), '.'))
			lines = fmt.Appendf(lines, "%s\t%s\n", key, value)
		}
		plan := newPlan(t, []string{"count,sum,median", "present,least,mean"}[trial/6%2], true)
		plan.SkipBlank = true
		want, wantErr := reduce(plan, string(lines))
		columns := batch.Columns{keys.Done(), texts.Done()}
		for _, b := range []batch.Batch{columns, numbers{columns, parsed}}[:1+bit(len(values) <= 4)] {
			table, got := plan.NewTable(1<<30, nil), new(strings.Builder)
			err := table.Add(b, nil)
			if err == nil {
				err = table.WriteResults(got)
			}
			if got.String() != want || fmt.Sprint(err) != fmt.Sprint(wantErr) {
				t.Fatalf("trial %d: got %q (%v), want %q (%v)", trial, got, err, want, wantErr)
			}
		}
	}
}

// coded is a batch whose first two columns are dictionaries.
type coded struct {
	batch.Columns
	dictionaries [2]batch.Dictionary
}

func (c *coded) Dictionary(i int, rows []uint32) (batch.Dictionary, bool) {
	return c.dictionaries[i], rows == nil
}

// The dictionaries change, and the table is emptied, between batches.
func TestDictionariesGiveWhatTheirTextsWould(t *testing.T) {
	random, texts := rand.New(rand.NewPCG(4, 0)), []string{"", "a", "a", "b\x00", "\x01", strings.Repeat("long", 9)}
	for trial := range 40 {
		config := newPlan(t, "count", false).Config
		config.Key, config.AnyBytes = []Fields{{2, 2}, {1, 1}}[:1+trial%2], true
		plan, _ := NewPlan(config) // it has served once
		plain, quick, b := plan.NewTable(1<<30, nil), plan.NewTable(1<<30, nil), &coded{Columns: make(batch.Columns, 2)}
		var got, want strings.Builder
		for round := range 40 {
			for i := range b.dictionaries {
				d := &b.dictionaries[i]
				if round == 0 || random.IntN(9) == 0 {
					var values batch.Builder
					for _, at := range random.Perm(len(texts) - trial/2%4) {
						values.Add(append(values.Data, texts[at]...))
					}
					*d = batch.Dictionary{ID: d.ID + 1, Values: new(values.Done()), Indices: make([]uint32, 9)}
				}
				for r := range d.Indices {
					d.Indices[r] = random.Uint32N(uint32(len(d.Values.Spans)))
				}
				b.Columns[i].Take(d.Values, d.Indices)
			}
			err := errors.Join(plain.Add(b.Columns, nil), quick.Add(b, nil))
			if round%20 == 19 {
				err = errors.Join(err, plain.WriteResults(&want), quick.WriteResults(&got))
			}
			if err != nil || got.String() != want.String() || quick.reader.edition == 0 {
				t.Fatalf("trial %d: got %q (%v), want %q", trial, &got, err, &want)
			}
		}
	}
}

// Places are dense or sparse, and memory runs out or does not.
func TestAReorderWritesRowsByTheirPositions(t *testing.T) {
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 0))
		o := NewReorder(extsort.Options{Memory: 1 << (17 + 7*(seed%2)), Workers: 2, Spill: spill.Options{Dir: t.TempDir()}})
		want := make([]string, 4000)
		for some := range slices.Chunk(random.Perm(len(want)), 100) {
			var positions, rows batch.Builder
			for _, i := range some {
				want[i] = fmt.Sprintf("%0*d\n", random.IntN(50), i)
				positions.Add(binary.BigEndian.AppendUint64(positions.Data, uint64(i/700*3)<<32|uint64(i%700)<<(seed/2)))
				rows.Add(append(rows.Data, want[i]...))
			}
			if err := o.Add(new(positions.Done()), rows.Done().Data, rows.Spans); err != nil {
				t.Fatal(err)
			}
		}
		var got strings.Builder
		if err := o.Write(&got); err != nil || got.String() != strings.Join(want, "") || o.sorting.Load() != (seed%2 == 0) {
			t.Errorf("seed %d: wrong rows, or the wrong way (%v)", seed, err)
		}
		o.Close()
	}
}
