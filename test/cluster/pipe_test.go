//go:build hadoop

package cluster

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/millrace/millrace/internal/tooltest"
)

// The columns of TPC-H's tables, as far as queries 1 and 3 read them.
const (
	lineitem = "-t '|' --names orderkey,quantity,price,discount,tax,returnflag,linestatus,shipdate"
	orders   = "-t '|' --names orderkey,custkey,orderdate,shippriority"
	customer = "-t '|' --names custkey,segment"
)

// yarnPipes are compared with bash: byte for byte if they end in a sort, and otherwise as a header and a set of lines.
var yarnPipes = []struct {
	name, input, pipe string
	sorted            bool
	plan              []string // what streamjob must say of its steps
}{
	{
		name: "top-ten", input: "book", sorted: true,
		pipe: "mapper words --lower | shuffle | reducer | shuffle -k2,2nr --top 10",
		plan: []string{"Aggregate partly", "to 2 reducers"},
	},
	{
		name: "csv-mean", input: "sales.csv",
		pipe: "reducer --csv -H --unsorted --by city mean:amount count",
		plan: []string{"find the rows of CSV", "Aggregate partly", "to 2 reducers"},
	},
	{
		name: "top-per-key", input: "lineitem.tbl", sorted: true,
		pipe: "shuffle " + lineitem + " --per quantity:n --by discount:nr --top 3",
		plan: []string{"by ranges of the key, to 2 reducers"},
	},
	{
		name: "large-join", input: "lineitem.tbl",
		pipe: `joiner semi -t '|' -1 6 -2 1 - flags.tbl |
			joiner left -t '|' --left-names orderkey,a,b,c,d,e,f,g --right-names orderkey,h,i,j --print-header - orders.tbl`,
		plan: []string{"as a join's RIGHT", "by a hash of the key, to 2 reducers"},
	},
	{
		name: "tpch-1", input: "lineitem.tbl",
		pipe: "mapper " + lineitem + ` --where 'shipdate <= "1998-09-02"' --let 'net=price * (1 - discount)' --let 'charge=net * (1 + tax)' --print-header |
			reducer -t '|' -H --unsorted --by returnflag,linestatus sum:quantity sum:price sum:net sum:charge mean:quantity mean:price mean:discount count`,
		plan: []string{"Aggregate partly", "to 2 reducers"},
	},
	{
		name: "tpch-3", input: "lineitem.tbl", sorted: true,
		pipe: "mapper " + lineitem + ` --where 'shipdate > "1995-03-15"' --let 'net=price * (1 - discount)' --select orderkey,net --to tsv --print-header |
			joiner -H --by orderkey - <(mapper ` + orders + ` --where 'orderdate < "1995-03-15"' --to tsv --print-header orders.tbl |
				joiner semi -H --by custkey - <(mapper ` + customer + ` --where 'segment == "BUILDING"' --to tsv --print-header customer.tbl)) |
			reducer -H --unsorted --by orderkey,orderdate,shippriority revenue=sum:net |
			shuffle -H --by revenue:nr,orderdate --top 10`,
		plan: []string{"as a join's RIGHT", "Aggregate partly"},
	},
}

func TestPipesOnYARN(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeTables(t, dir)
	// The jobs start in a folder that has only the customers, so that every other table must come from HDFS.
	run(t, dir, `cp "$ROOT/LICENSE" book && hadoop fs -put book sales.csv lineitem.tbl orders.tbl flags.tbl . && mkdir client && cp customer.tbl client`)
	client := filepath.Join(dir, "client")

	for _, job := range yarnPipes {
		t.Run(job.name, func(t *testing.T) {
			t.Parallel()
			env := []string{"PIPE=" + job.pipe, "IN=" + job.input, "NAME=" + job.name}
			said := run(t, client, onHadoop+`-D mapreduce.job.maps=2 -D millrace.join.ship.bytes=20000 -numReduceTasks 2 --pipe "$PIPE" -input $IN -output piped/$NAME/out`, env...).Stderr
			for _, want := range append(job.plan, "Submitted application") {
				if !strings.Contains(said, want) {
					t.Errorf("the job did not say %q:\n%s", want, said)
				}
			}
			if !strings.Contains(said, "number of splits:2\n") {
				t.Errorf("no step had several map tasks:\n%s", said)
			}
			want := run(t, dir, `bash -o pipefail -c "$PIPE" <$IN`, env...).Stdout
			// The steps' folders were beside the output, and none may be left.
			got := run(t, dir, `hadoop fs -get piped/$NAME $NAME && test "$(ls -A $NAME)" = out && cat $NAME/out/part-*`, env...).Stdout
			compare(t, got, want, job.sorted)
		})
	}
	t.Run("joiner-as-mapper", func(t *testing.T) {
		t.Parallel()
		run(t, client, onHadoop+`-files customer.tbl -D stream.map.output=keyonlytext -input orders.tbl -output piped/mapped -numReduceTasks 0 \
			-mapper 'joiner -t | -1 2 -2 1 - customer.tbl'`)
		want := run(t, dir, `joiner -t '|' -1 2 -2 1 orders.tbl customer.tbl | sort`).Stdout
		compare(t, run(t, dir, `hadoop fs -cat 'piped/mapped/part-*' | sort`).Stdout, want, true)
	})
}

func TestTPCHOnYARN(t *testing.T) {
	t.Parallel()
	tooltest.CompareTPCH(t, onHadoop, "hadoop fs -put", "hadoop fs -cat")
}

// TestParquetOnYARN has a task write its part itself, in a job that has no input.
func TestParquetOnYARN(t *testing.T) {
	t.Parallel()
	got := run(t, t.TempDir(), onHadoop+`--pipe 'seq 2 | mapper --names n --where "n > 0"' -output seq.parquet >&2 &&
		hadoop fs -get seq.parquet && ls seq.parquet && mapper --to json seq.parquet`)
	if want := "_SUCCESS\npart-00000.parquet\n{\"n\":1}\n{\"n\":2}\n"; got.Stdout != want {
		t.Errorf("got:\n%s\nwant:\n%s", got.Stdout, want)
	}
}

// TestFaultsOfPipesOnYARN has a task fail, and interrupts a job. Neither may leave a folder or a running job.
func TestFaultsOfPipesOnYARN(t *testing.T) {
	t.Parallel()
	run(t, t.TempDir(), `set -e; trap 'echo "failed: $BASH_COMMAND"; cat log' ERR
		printf 'k,n\na,1\nb,x\n' >bad.csv; hadoop fs -mkdir faults; hadoop fs -put bad.csv faults
		printf '#!/bin/sh\necho $$ >"$STARTED"; exec sleep 900\n' >slow; chmod +x slow; mkfifo started
		job=(`+onHadoop+`--quiet -D mapreduce.job.maps=1 -D mapreduce.map.maxattempts=1 -input faults/bad.csv -output faults/out)
		if "${job[@]}" --pipe 'reducer --by k sum:n' 2>log; then exit 1; fi
		grep -q 'streamjob: step 1 of 1 failed: .*bad.csv:3: .*not a number' log
		"${job[@]}" -cmdenv STARTED=$PWD/started --trust ./slow --pipe ./slow 2>log &
		read -r task <started; kill $!; wait $! || true
		for _ in $(seq 60); do [ ! -e /proc/$task ] || sleep 1; done
		test ! -e /proc/$task
		test "$(hadoop fs -ls -C faults)" = faults/bad.csv`)
}

// TestOldNamesAndManyFilesInLocalMode compresses a job of several steps, whose input is too long a list for a command line.
func TestOldNamesAndManyFilesInLocalMode(t *testing.T) {
	t.Parallel()
	run(t, t.TempDir(), `set -e; trap 'echo "failed: $BASH_COMMAND"; ls -A out; cat log' ERR
		deep=in/$(printf '%0250d/' $(seq 12)); mkdir -p $deep
		for n in $(seq 24); do printf '%d\r\n' $n >"$deep/$n, [a]"; done
		`+onHadoop+`-D mapred.output.compress=true -D mapred.output.compression.codec=org.apache.hadoop.io.compress.BZip2Codec \
			--pipe 'sort -u | head -n 20' -numReduceTasks 2 -input $deep -output out 2>log
		test "$(ls out | xargs)" = '_SUCCESS part-00000.bz2 part-00000x.bz2'
		bzcat out/part-* | cmp - <(cat $deep/* | sort -u | head -n 20)`, localMode)
}

// compare fails unless two texts have the same lines, and the same first one. If sorted, all must be in the same order.
func compare(t *testing.T, got, want string, sorted bool) {
	t.Helper()
	gotLines, wantLines := strings.SplitAfter(got, "\n"), strings.SplitAfter(want, "\n")
	if !sorted {
		slices.Sort(gotLines[1:])
		slices.Sort(wantLines[1:])
	}
	if len(wantLines) < 5 || !slices.Equal(gotLines, wantLines) {
		t.Errorf("the job prints %d lines:\n%.1000s\nand the shell %d:\n%.1000s", len(gotLines)-1, got, len(wantLines)-1, want)
	}
}

// TestAPipeResumesInLocalMode fails a pipe in its second step. Its script and its table have awkward paths.
func TestAPipeResumesInLocalMode(t *testing.T) {
	t.Parallel()
	run(t, t.TempDir(), `set -e; trap 'echo "failed: $BASH_COMMAND"; ls -A; cat log' ERR
		mkdir -p job/bin; cd job; seq 100 | sed 's/.$/\t&/' >in; seq 9 | sed 's/$/\tx\r/' >../right
		printf '#!/bin/sh\necho >>%s/ran; exec cat\n' "$PWD" >bin/count
		printf '#!/bin/sh\ntest -e %s/mended && exec cat\n' "$PWD" >bin/fragile; chmod +x bin/*
		pipe='bin/count | joiner --raw - ../right | shuffle --raw | reducer --raw first:3 | shuffle --raw --top 5 | bin/fragile'
		submit() { `+onHadoop+`--resume --trust bin/count --pipe "$pipe" -numReduceTasks 2 -input in -output 'my out,1' 2>log; }
		if submit; then exit 1; fi
		grep -q 'step 2 of 2 failed' log
		test ! -e 'my out,1'
		touch mended; submit
		test "$(wc -l <ran)" = 1
		cat my*/part-* | cmp - <(bash -c "$pipe" <in)
		test -z "$(ls -A | grep millrace)"`, localMode)
}

// writeTables writes a CSV file in which most line ends are inside quotes, and small tables in the shape of TPC-H's.
func writeTables(t *testing.T, dir string) {
	t.Helper()
	random := rand.New(rand.NewPCG(3, 4))
	day := func(n int) string { return time.Date(1992, 1, 1+n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) }
	tables := map[string][]byte{"flags.tbl": []byte("A\nN\n"), "sales.csv": []byte("\xef\xbb\xbfnote,amount,city\r\n")}
	add := func(name, format string, args ...any) { tables[name] = fmt.Appendf(tables[name], format, args...) }

	cities := []string{"Oslo", `"Perth, WA"`, "\"New\r\nYork\"", "\"Tab\tville\"", "São Paulo", "Lund", "Bern"}
	for range 2000 {
		add("sales.csv", "\"%s\",%d.%d,%s\r\n", strings.Repeat("x,\"\"1\"\",Oslo\r\n", 40), random.IntN(500), random.IntN(10), cities[random.IntN(len(cities))])
	}
	for key := range 300 {
		add("customer.tbl", "%d|%s\n", key, []string{"BUILDING", "MACHINERY", "FURNITURE"}[random.IntN(3)])
	}
	for key := range 6000 {
		ordered := random.IntN(2400)
		if key%10 != 0 { // so that some lines have no order
			add("orders.tbl", "%d|%d|%s|0\n", key, random.IntN(300), day(ordered))
		}
		for range 1 + random.IntN(6) {
			add("lineitem.tbl", "%d|%d|%d.%02d|0.0%d|0.0%d|%c|%c|%s\n", key, 1+random.IntN(50), 900+random.IntN(90_000), random.IntN(100),
				random.IntN(10), random.IntN(9), "ANR"[random.IntN(3)], "FO"[random.IntN(2)], day(ordered+1+random.IntN(121)))
		}
	}
	for name, content := range tables {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
