package agg

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/millrace/millrace/internal/io/input"
)

// benchLines returns n rows of a key, out of so many, and a number.
func benchLines(n, keys int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	var lines []byte
	for range n {
		key := random.IntN(keys)
		lines = fmt.Appendf(lines, "%0*x\t%d\n", 6+key%13, key, random.IntN(100000))
	}
	return lines
}

func discard(t *Table) error { return t.EachState(func(_, _ []byte) error { return nil }) }

func BenchmarkTable(b *testing.B) {
	lines := benchLines(200_000, 1000)
	for _, list := range []string{"sum", "min,mean,max", "least,greatest", "distinct"} {
		b.Run(list, func(b *testing.B) {
			table := newPlan(b, list, false).NewTable(1<<30, discard)
			defer table.Close()
			b.SetBytes(int64(len(lines)))
			for b.Loop() {
				if err := errors.Join(table.addLines(lines), discard(table)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkMedian(b *testing.B) {
	lines := benchLines(1_000_000, 1000)
	table := newPlan(b, "median", false).NewTable(1<<30, nil)
	defer table.Close()
	b.SetBytes(int64(len(lines)))
	for b.Loop() {
		if err := errors.Join(table.addLines(lines), table.WriteResults(io.Discard)); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkManyKeys(b *testing.B) {
	lines, plan := slices.Grow(benchLines(6_000_000, 3_000_000), input.Slack), newPlan(b, "sum", false)
	for _, way := range []string{"one table", "shards by hash", "shards in order"} { // only the last also sorts and prints
		b.Run(way, func(b *testing.B) {
			b.SetBytes(int64(len(lines)))
			for b.Loop() {
				set := plan.NewTableSet(Order(bit(way != "shards in order")))
				table := set.Add(1<<30, discard)
				if way == "one table" {
					table.memory = 0
				}
				if err := addLines(table, lines); err != nil {
					b.Fatal(err)
				}
				if _, err := set.Finish(io.Discard); err != nil {
					b.Fatal(err)
				}
				set.Close()
			}
		})
	}
}

func BenchmarkRuns(b *testing.B) {
	var lines []byte
	for i := range 20_000 {
		lines = fmt.Appendf(lines, "key%08d\t%d\n", i/4, i)
	}
	runs, segment := newPlan(b, "sum", false).NewRuns(), new(Segment)
	runs.Trace = true
	b.SetBytes(int64(len(lines)))
	for b.Loop() {
		runs.Begin(segment)
		if err := addLines(runs, lines); err != nil {
			b.Fatal(err)
		}
	}
}
