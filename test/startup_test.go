package test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/millrace/millrace/internal/tooltest"
)

// A pipe has many stages and a job many tasks, and each pays for whatever packages do before main.
// Allocations stand in for time, since they do not vary. A compiled regexp takes some dozens: use lazyregexp.
func TestNoPackageDoesMuchBeforeMain(t *testing.T) {
	t.Parallel()
	const mostAllocations = 80 // a table of functions or aggregates takes up to 60
	got := tooltest.Bash(t, tooltest.Bin(t), `for tool in *; do GODEBUG=inittrace=1 ./$tool --version; done`)
	inits := regexp.MustCompile(`(?m)^init \S+/millrace/(\S+) .* (\d+) allocs$`).FindAllStringSubmatch(got.Stderr, -1)
	if len(inits) == 0 {
		t.Fatalf("no trace in:\n%s", got.Stderr)
	}
	seen := map[string]bool{}
	for _, line := range inits {
		if allocations, _ := strconv.Atoi(line[2]); allocations > mostAllocations && !seen[line[1]] {
			seen[line[1]] = true
			t.Errorf("%s makes %d allocations at every start", line[1], allocations)
		}
	}
}

// A library's tables are built at every start of every tool that imports it, used or not.
func TestLibrariesDoLittleBeforeMain(t *testing.T) {
	t.Parallel()
	const (
		common      = 1080 // they make about 1,000
		shellParser = 250  // and the rest that only these two need
	)
	for tool, most := range map[string]int{
		"mapper": common, "shuffle": common, "reducer": common, "joiner": common,
		"partition": common + shellParser, "streamjob": common + shellParser,
	} {
		trace := tooltest.Bash(t, tooltest.Bin(t), "GODEBUG=inittrace=1 ./"+tool+" --version").Stderr
		total := 0
		for _, line := range regexp.MustCompile(`(?m)^init (\S+) .* (\d+) allocs$`).FindAllStringSubmatch(trace, -1) {
			// The Makefile's build leaves out the Markdown parser.
			if allocations, _ := strconv.Atoi(line[2]); !strings.Contains(line[1], "/millrace/") && !strings.Contains(line[1], "blackfriday") {
				total += allocations
			}
		}
		if total == 0 || total > most {
			t.Errorf("the libraries of %s make %d allocations at every start, want at most %d:\n%s", tool, total, most, trace)
		}
	}
}
