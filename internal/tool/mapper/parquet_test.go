package mapper

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// drawMoments returns a table with two columns of a type, of few values or many, and a third to go with them.
func drawMoments(rng *rand.Rand, layout string) string {
	spread, gaps := 1<<rng.IntN(16), rng.IntN(2) == 0
	step := []time.Duration{250 * time.Millisecond, time.Hour, 240 * time.Hour}[rng.IntN(3)]
	moment := func() string {
		switch {
		case gaps && rng.IntN(9) == 0:
			return ""
		case rng.IntN(9000) == 0:
			return "12026-01-31"
		}
		return time.Date(2026, 1, 31, 0, 0, 0, 0, time.UTC).Add(step * time.Duration(rng.IntN(spread)/4-spread/8)).Format(layout)
	}
	var table strings.Builder
	table.WriteString("a,b,n\n")
	for r := range 1 + rng.IntN(1500) {
		fmt.Fprintf(&table, "%s,%s,%d\n", moment(), moment(), r%50)
	}
	return table.String()
}

func TestStepsOnParquetGiveWhatTheyDoOnItsText(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	pick := func(words ...string) string { return words[rng.IntN(len(words))] }
	for range 20 {
		layout, types := "2006-01-02T15:04:05.999", "a="+pick("timestamp", "timestamptz")+",b="+pick("timestamp", "timestamptz")
		if rng.IntN(2) == 0 {
			layout, types = time.DateOnly, "a=date,b="+pick("date", "date", "timestamp")
		}
		file, _, err := printed([]string{"-H", "--to", "parquet", "--types", types}, drawMoments(rng, layout), 0)
		if err != nil {
			t.Fatal(err)
		}
		text, _, _ := printed(nil, file, 0)
		for range 12 {
			other := pick("b", "b", "day", `"2026"`, `"2026-0"`, `"2026-02"`, `"2026-01-31"`, `"2026-01-31 12:00"`, `"2026-01-31T00:00:00"`,
				`"2026-01-31T00:00:00Z"`, `"2026-01-31T00:00:00.50Z"`, `string("2026-01-31T00:00:00.50")`, `"0000-01-01"`, `"9999-12-31x"`)
			order := pick("<", "<=", ">", ">=", "==")
			test := pick("a "+order+" "+other, other+" "+order+" a")
			args := []string{"--skip-bad", "--set", "day=2026-01-31", "--where", pick("true", "n < 3", "n > 5")}
			args = append(args, [][]string{{"--where", test}, {"--where", "not (" + test + ")"}, {"--let", "is=" + test, "--let", "m=n * 2"}}[rng.IntN(3)]...)
			got, _, err := printed(args, file, 0)
			want, _, wantErr := printed(append(args, "--csv", "-H"), text, 0)
			if got != want || err != nil || wantErr != nil {
				t.Fatalf("%s, %q: errors %v and %v, with %d and %d bytes", types, args, err, wantErr, len(got), len(want))
			}
		}
	}
}
