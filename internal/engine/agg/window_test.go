package agg

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/millrace/millrace/internal/batch"
)

// running returns the results of a window over some segments.
func running(plan *Plan, segments []string) (string, error) {
	var out strings.Builder
	runs, merger, segment := plan.NewRuns(), plan.NewMerger(&out), new(Segment)
	defer merger.Close()
	for _, lines := range segments {
		runs.Begin(segment)
		if err := errors.Join(addLines(runs, []byte(lines)), runs.End(), merger.Add(segment)); err != nil {
			return "", err
		}
	}
	err := merger.Finish()
	return out.String(), err
}

// A recorder adds batches to some records.
type recorder struct {
	*Runs
	records Records
}

func (r *recorder) Add(b batch.Batch, reject Reject) error { return r.Record(&r.records, b, reject) }

// byHashing is running through a Scatter.
func byHashing(plan *Plan, segments []string) (string, error) {
	var out strings.Builder
	r, scatter := &recorder{Runs: plan.NewRuns()}, plan.NewScatter(&out, 1<<30)
	defer scatter.Close()
	for block, lines := range segments {
		r.records.Begin(plan, block)
		if err := errors.Join(addLines(r, []byte(lines)), scatter.Add(&r.records)); err != nil {
			return "", err
		}
	}
	err := scatter.Finish()
	return out.String(), err
}

func TestPlainRowsGiveWhatOthersDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	odd := []string{"", "1.5", "-0.25", "3.0", "0.12345678901234567", "200000000000000000", "-200000000000000000", "1e40", "0.000000000000000000001"}
	for range 150 {
		config := newPlan(t, []string{"sum,count", "mean,var", "median", "p10,sum,p99.9", "median,median,present", "min,max"}[random.IntN(6)], false).Config
		config.Mode, config.Window, config.Total = Running, []int{1, 2, 7, 8, 40, 300}[random.IntN(6)], random.IntN(3) == 0
		if !config.Aggregates[0].NeedsAllValues() && random.IntN(2) == 0 {
			config.Window, config.Mode = 0, EachRow+Mode(random.IntN(2))
		}
		segments, key, groupSize, oddness := make([]string, 3), 0, []int{2, 50, 2000}[random.IntN(3)], []int{3, 40, 900}[random.IntN(3)]
		kinds := odd[:1+random.IntN(len(odd))]
		for i := range segments {
			var lines []byte
			for range random.IntN(700) {
				value := fmt.Sprint(random.IntN(30) - 10)
				if random.IntN(oddness) == 0 {
					value = kinds[random.IntN(len(kinds))]
				}
				key += int(bit(random.IntN(groupSize) == 0))
				lines = fmt.Appendf(lines, "k%d\t%s\n", key, value)
			}
			segments[i] = string(lines)
		}
		plan, err := NewPlan(config)
		if err != nil {
			t.Fatal(err)
		}
		general := *plan
		general.plainParts, general.hasPlainRows = nil, false
		got, err := running(plan, segments)
		want, wantErr := running(&general, segments)
		if err != nil || wantErr != nil || got != want {
			t.Fatalf("%v over %d rows of %q:\ngot %q (%v)\nwant %q (%v)", config.Aggregates, config.Window, segments, got, err, want, wantErr)
		}
		if !plan.CanScatter() {
			continue
		}
		if got, err := byHashing(plan, segments); err != nil || got != want {
			t.Fatalf("%v over %d rows of %q by hashing:\ngot %q (%v)\nwant %q", config.Aggregates, config.Window, segments, got, err, want)
		}
	}
}

// The value that a group has kept is the last text of the next batch's column, where it must still have room to be parsed.
func TestRankComparesKeptValuesOfAnyLength(t *testing.T) {
	config := newPlan(t, "rank", false).Config
	config.Mode = Running
	plan, err := NewPlan(config)
	if err != nil {
		t.Fatal(err)
	}
	for zeros := range 600 {
		if got, err := running(plan, []string{"k\t" + strings.Repeat("0", zeros) + "7\n", "k\t7\nk\t8\n"}); err != nil || got != "1\n1\n3\n" {
			t.Fatalf("after %d zeros: %q (%v)", zeros, got, err)
		}
	}
}
