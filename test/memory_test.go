//go:build linux && memory

package test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/millrace/millrace/internal/tooltest"
)

const mebibyte = 1 << 20

// hungryRuns are each tool's ways to hold data. Each reads the file in, whose rows start with a key and a number.
var hungryRuns = []string{
	"mapper words in",
	"mapper fields --by 1 --value 2 --combine in",
	"mapper --where '$2 > 0' --let 'k=upper($1)' --select k,2 in",
	"partition -n 64 -o out in",
	"partition -n 4 --exec cat in",
	"partition -n 4 --expr 'len(value) % n' --explain in",
	"partition --per-key --by 2 --compress zstd -o out in",
	"shuffle in",
	"shuffle -k1V in",
	"shuffle -k2,2n -k1,1r in",
	"shuffle --per 1 --by 2:nr --top 2 in",
	"shuffle -c -k1.1,1.1 -k3,3 <(tr a-c k <in)",
	"shuffle -m -k1.1,1.1 -k3,3 <(tr a-c k <in) <(tr a-c k <in) <(tr a-c k <in)",
	"shuffle -m -k9,9 in in in in in in in in",
	"reducer --no-check sum:2 in",
	"reducer --no-check first:1 last:1 in",
	"reducer --no-check --running sum:2 distinct:1 in",
	"reducer --unsorted count in",
	"reducer --unsorted sum:2 median:2 in",
	"reducer --unsorted --approx distinct:2 p90:2 least:2 in",
	"reducer --total distinct:1 in",
	"reducer --total --each count in",
	"reducer --by 2 --running previous:1 next:1 in",
	"joiner full --by 1,2 in in",
	"joiner anti in in",
	"joiner asof --as-is --by 1,2 in in",
	"shuffle --random in",
	"streamjob --quiet -D mapreduce.job.maps=64 -input in -output out -mapper cat -reducer cat -numReduceTasks 64",
}

func runsOf(tool string) []string {
	return slices.DeleteFunc(slices.Clone(hungryRuns), func(run string) bool { return !strings.HasPrefix(run, tool) })
}

// hardShapes make the inputs that have broken the bound. Each returns the file, and the length of the longest row
// that is read or printed.
var hardShapes = map[string]struct {
	workers int
	runs    []string
	make    func() ([]byte, int)
}{
	// joiner wants all rows equally wide, so it has a shape of its own.
	"wide-lines": {4, slices.Concat(runsOf("mapper"), runsOf("partition"), runsOf("shuffle"), runsOf("reducer"), runsOf("streamjob")), func() ([]byte, int) {
		line := "a\t1" + strings.Repeat("\t", 24*mebibyte) + "\n"
		return []byte("b\t2\n" + line + "c\t3\n"), len(line)
	}},
	"wide-table": {4, append(runsOf("joiner"), "joiner full --sorted --select 2-,1 in in"), func() (data []byte, longest int) {
		rest := strings.Repeat("\t", 1_000_000)
		for i := range 10 {
			data = fmt.Appendf(data, "%d\t1%s\n", i, rest)
		}
		return data, len(rest)
	}},
	"long-keys": {4, hungryRuns, func() (data []byte, longest int) {
		longest = 8 * mebibyte
		for i := range 10 {
			data = fmt.Appendf(append(data, bytes.Repeat([]byte{'k'}, longest-4)...), "%d\t1\n", i*7%10)
		}
		return data, longest
	}},
	// Only lines this long make a sixth copy pass the fixed part of the bound.
	"giant-keys": {4, []string{
		"reducer --each sum in", "reducer --total --each --to csv last:1 in",
		"reducer --total --running previous:1 in",
		"reducer --total --running distinct:1 in", "reducer --unsorted -k1,1n in", "reducer --each --to table sum in",
	}, func() (data []byte, longest int) {
		key := strings.Repeat("k", 48*mebibyte)
		return []byte(key + "1\t1\n" + key + "2\t1\n" + key + "3\t1\n"), len(key)
	}},
	// And only these a fifth.
	"giant-flagged-keys": {4, []string{"reducer --unsorted -k1,2r count in", "reducer --csv -t $'\\t' --unsorted -k1,2r count in"}, func() (data []byte, longest int) {
		key := strings.Repeat("k", 80*mebibyte)
		return []byte(key + "1\t1\n" + key + "2\t1\n"), len(key)
	}},
	"many-copies": {4, []string{
		"shuffle -k1,1 -k1,2r -k1,1f -k1V in",
		"shuffle -c -k1,1 -k1,2r -k1,1f -k1,2 in",
		"shuffle --per 1 --by 1:r,1:f,1 --top 1 in",
		"mapper --let 'n=len(concat(upper($1), lower($1)))' --select n in",
		`mapper --let 'n=len(split($1, " "))' --select n in`,
		"streamjob --quiet -input in -output out -numReduceTasks 2 --pipe 'shuffle -k1,1 -k1,2r -k1,1f -k1,2'",
		"streamjob --quiet -input in -output out -numReduceTasks 2 --pipe 'reducer --unsorted sum:2 | shuffle -k2,2nr --top 2'",
	}, func() (data []byte, longest int) {
		key := strings.Repeat("kkkkkkk ", 16*mebibyte/8)
		return []byte(key + "1\t1\n" + key + "2\t1\n" + key + "3\t1\n"), len(key)
	}},
	"large-results": {8, []string{
		`mapper --let 'y=replace($1, "x", $1)' --select y in`, `mapper --let 'y=replace($1, "x", $1)' --by 1 --value y --combine=count in`,
	}, func() ([]byte, int) {
		return squaredRows(), squared * squared
	}},
	"unprinted-results": {4, []string{`mapper --where 'len(replace($1, "x", $1)) < 9' in`}, func() ([]byte, int) {
		return squaredRows(), squared
	}},
	// Each column has one huge value, and none of them is printed.
	"passing-values": {4, []string{"reducer least:2 least:3 least:4 least:5 least:6 least:7 least:8 last:9 last:10 last:11 last:12 last:13 last:14 last:15 in"}, func() (data []byte, longest int) {
		const columns = 14
		value := strings.Repeat("k", 8*mebibyte)
		for i := range columns {
			data = fmt.Appendf(data, "a\t%s%s%s\n", strings.Repeat("\t", i), value, strings.Repeat("\t", columns-1-i))
		}
		return append(data, "a"+strings.Repeat("\tb", columns)+"\n"...), len(value)
	}},
	// The huge values are neither the least nor the greatest.
	"middling-values": {4, []string{
		"reducer --running first:2 least:2 greatest:2 distinct:2 in", "reducer --unsorted least:2 greatest:2 distinct:2 in",
	}, func() (data []byte, longest int) {
		line := "a\t" + strings.Repeat("k", 32*mebibyte)
		return []byte("a\ta\na\tz\n" + line + "1\n" + line + "2\n" + line + "3\n"), len(line)
	}},
	"quoted-keys": {4, []string{
		"mapper --csv --let 'k=upper($1)' --select k,2 in", "partition --csv -n 2 in", "shuffle --csv in", "reducer --csv --unsorted in", "joiner --csv in in",
	}, func() (data []byte, longest int) {
		key := strings.Repeat(strings.Repeat("k", 61)+"\"\"\n", 16*mebibyte/64)
		for i := range 5 {
			data = fmt.Appendf(data, "\"%s%d\",1\n", key, i)
		}
		return data, len(key)
	}},
	"64-workers": {64, hungryRuns, func() (data []byte, longest int) {
		for i := range 1_500_000 {
			data = fmt.Appendf(data, "key%024d\t%d\n", i*7919%1_500_007, i%100)
		}
		return data, 32
	}},
}

const squared = 5000

// squaredRows has in each block a short row, of which replace can make the square.
func squaredRows() []byte {
	return bytes.Repeat([]byte(strings.Repeat("x", squared)+"\n"+strings.Repeat("y\n", 200_000)), 6)
}

// TestEveryToolKeepsTheMemoryBound holds peak RSS to what docs/common.md promises.
func TestEveryToolKeepsTheMemoryBound(t *testing.T) {
	t.Parallel()
	const memory = 16 * mebibyte
	for name, shape := range hardShapes {
		t.Run(name, func(t *testing.T) {
			data, longest := shape.make()
			in := filepath.Join(t.TempDir(), "in")
			if err := os.WriteFile(in, data, 0o644); err != nil {
				t.Fatal(err)
			}
			bound := memory*5/4 + 64*mebibyte + 8*longest
			for _, command := range shape.runs {
				t.Run(strings.Fields(command)[0], func(t *testing.T) {
					t.Parallel()
					peak := peakOf(t, in, fmt.Sprintf("GOMAXPROCS=%d exec %s -S %db -T .", shape.workers, command, memory))
					t.Logf("%d MiB of %d: %s", peak/mebibyte, bound/mebibyte, command)
					if peak > bound {
						t.Error("that is past the bound")
					}
				})
			}
		})
	}
}

// One key too many ends the run when all the others are held, and saves the time to make their files.
func TestPerKeyKeepsTheMemoryBound(t *testing.T) {
	t.Parallel()
	var data []byte
	for i := range 100_001 {
		data = fmt.Appendf(data, "%d\t%s\n", i, strings.Repeat("%", 330)) // each takes three bytes in a name
	}
	in := filepath.Join(t.TempDir(), "in")
	if err := os.WriteFile(in, data, 0o644); err != nil {
		t.Fatal(err)
	}
	peak := peakOf(t, in, "partition --per-key --by 1,2 --name {1} -S 16M -T . -o out in 2>&1 | grep 'more than 100000 files'")
	if bound := (16*5/4 + 64) * mebibyte; peak > bound {
		t.Errorf("%d MiB is past the bound of %d", peak/mebibyte, bound/mebibyte)
	}
}

// Only a large -S shows it if the writer's share comes on top of the sorter's.
func TestASortIntoParquetKeepsTheMemoryBound(t *testing.T) {
	t.Parallel()
	data := []byte("id,price,note\n")
	for i := range 2_000_000 {
		data = fmt.Appendf(data, "%d,%d.25,%080x\n", i, i*7919%1_000_003, i*i)
	}
	in := filepath.Join(t.TempDir(), "in")
	if err := os.WriteFile(in, data, 0o644); err != nil {
		t.Fatal(err)
	}
	peak := peakOf(t, in, "shuffle --by price:n --parallel 16 -S 200M -T . -o out.parquet in")
	if bound := (200*5/4 + 64) * mebibyte; peak > bound {
		t.Errorf("%d MiB is past the bound of %d", peak/mebibyte, bound/mebibyte)
	}
}

func TestJoinerKeepsTheMemoryBoundWithManyNames(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		columns, mebibytes int
		options, check     string
	}{
		{50_000, 16, "--to json", ""},
		{250_000, 96, "--to json", " 2>&1 | grep 'at most 100000 columns'"},
		{1_000_000, 16, "", " 2>&1 | grep 'columns do not fit in memory'"},
		{1_000_000, 16, "--by 1-", " 2>&1 | grep 'at most 10000 columns'"},
	} {
		header := []byte("key")
		for i := 1; i < c.columns; i++ {
			header = fmt.Appendf(header, "\tc%d", i)
		}
		in := filepath.Join(t.TempDir(), "in")
		if err := os.WriteFile(in, fmt.Appendf(header, "\na%s\n", strings.Repeat("\t", c.columns-1)), 0o644); err != nil {
			t.Fatal(err)
		}
		peak := peakOf(t, in, fmt.Sprintf("joiner -H %s -S %dM -T . in in%s", c.options, c.mebibytes, c.check))
		bound := (c.mebibytes*5/4+64)*mebibyte + 8*len(header)
		t.Logf("%d MiB of %d: %v", peak/mebibyte, bound/mebibyte, c)
		if peak > bound {
			t.Error("that is past the bound")
		}
	}
}

// peakOf returns the peak RSS of a script, in bytes. Linux starts a child's peak at its parent's, and the tests
// hold much, so the script is started by a fresh copy of the test program.
func peakOf(t *testing.T, in, script string) int {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	got := tooltest.Bash(t, t.TempDir(), `ln -s "$IN" in; "$SELF"`, "IN="+in, "SELF="+self, measureVariable+"="+script)
	kibibytes, err := strconv.Atoi(got.Stdout)
	if err != nil || got.Status != 0 || kibibytes < 1<<10 {
		t.Fatalf("%s: status %d, peak %q, stderr:\n%.2000s", script, got.Status, got.Stdout, got.Stderr)
	}
	return kibibytes << 10
}

const measureVariable = "MILLRACE_TEST_MEASURE"

// In that copy, this runs in place of the tests.
func init() {
	script := os.Getenv(measureVariable)
	if script == "" {
		return
	}
	cmd := exec.Command("bash", "-c", script)
	cmd.Stderr = os.Stderr
	if cmd.Run() != nil {
		os.Exit(1)
	}
	fmt.Print(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	os.Exit(0)
}
