package tooltest

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"
)

// CompareTPCH runs queries of examples/tpch as jobs with three reducers, at scale 0.1, and holds each to DuckDB's answer.
// The variable TPCH_JOBS names others than the usual, like "q03.csv q18.parquet", or is "all".
// submit is streamjob with its engine. put copies a folder to the engine's storage, and cat prints files of that.
func CompareTPCH(t *testing.T, submit, put, cat string) {
	t.Helper()
	dir := t.TempDir()
	run := func(t *testing.T, script string, env ...string) {
		t.Helper()
		const prelude = `set -e; PATH=$TOOLS:$ROOT/hadoop:$PATH; peers=$ROOT/.tools/peers/bin; `
		if got := Bash(t, dir, prelude+script, append(env, "ROOT="+Root(t), "TOOLS="+Bin(t, "hadoop"))...); got.Status != 0 {
			t.Fatalf("status %d from: %s\n%s", got.Status, script, got.Stderr[max(0, len(got.Stderr)-4000):])
		}
	}
	run(t, `for format in csv parquet; do "$peers/tpchgen-cli" $format -s 0.1 --output-dir tables; mkdir $format; done; `+put+` tables tpch`)
	for _, job := range tpchJobs() {
		t.Run(job, func(t *testing.T) {
			t.Parallel()
			query, format, _ := strings.Cut(job, ".")
			run(t, submit+` --quiet -numReduceTasks 3 -output $QUERY-$FORMAT --script "$ROOT/examples/tpch/$QUERY.sh" tpch $FORMAT
				`+cat+` $QUERY-$FORMAT/part-* >$FORMAT/$QUERY; cd $FORMAT
				"$peers/python3" "$ROOT/bench/tpch.py" check "$ROOT/.tools/tpch-1.2.jar" ../tables $FORMAT $QUERY`, "QUERY="+query, "FORMAT="+format)
		})
	}
}

func tpchJobs() (jobs []string) {
	named := cmp.Or(os.Getenv("TPCH_JOBS"), "q04.csv q21.parquet")
	if named != "all" {
		return strings.Fields(named)
	}
	for n := 1; n <= 22; n++ {
		jobs = append(jobs, fmt.Sprintf("q%02d.csv", n), fmt.Sprintf("q%02d.parquet", n))
	}
	return jobs
}
