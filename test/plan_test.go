package test

// Random pipes, run by bash, as one plan and as jobs. For a longer run: go test ./test -run APlan -plan.pipes 1000 -plan.seed 7

import (
	"encoding/csv"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/millrace/millrace/internal/plan/optimise"
	"github.com/millrace/millrace/internal/tooltest"
)

var (
	planPipes = flag.Int("plan.pipes", 16, "how many random pipes of each kind are run as plans")
	planJobs  = flag.Int("plan.jobs", 4, "one in so many of them is also run as a job")
	planSeed  = flag.Uint64("plan.seed", 1, "the seed of those pipes")
)

type dice struct{ *rand.Rand }

func (d dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

// skewed returns a number below n, and mostly a small one.
func (d dice) skewed(n int) int { return d.IntN(1 + d.IntN(1+d.IntN(n))) }

// comparePlans draws pipes, and runs each with all rules and with some left out. Where a stage fails in bash, a
// plan may have dropped the bad row before, so only what bash can do is compared.
func comparePlans(t *testing.T, dir string, d dice, draw func() string) {
	t.Helper()
	compared := 0
	for range *planPipes {
		pipe := draw()
		locale := d.pick("C", "C.UTF-8", "C.UTF-8", "en_US.UTF-8") // installed or not, the last leaves the order to the system's sort
		env := []string{"PIPE=" + pipe, "LC_ALL=", "LANG=" + locale}
		want := tooltest.Bash(t, dir, `eval "$PIPE"'; echo "${PIPESTATUS[@]}" >&2'`, env...)
		statuses := strings.Fields(want.Stderr[strings.LastIndexByte(strings.TrimSpace(want.Stderr), '\n')+1:])
		if slices.ContainsFunc(statuses, func(s string) bool { return s != "0" && s != "141" }) {
			t.Logf("bash fails on %s\n%.300s", pipe, want.Stderr)
			continue
		}
		if compared++; compared%*planJobs == 0 {
			compareJob(t, dir, d, env, want.Stdout)
		}
		rules := optimise.Rules()
		for _, without := range [][]string{nil, slices.DeleteFunc(rules, func(string) bool { return d.IntN(2) == 0 })} {
			options := fmt.Sprintf("-S %s --parallel %d", d.pick("200K", "4M", "64M"), 1+d.IntN(4))
			options = strings.Join(append([]string{options}, without...), " --without-rule ")
			got := tooltest.Bash(t, dir, `streamjob --quiet `+options+` --pipe "$PIPE"`, env...)
			if got.Status != 0 || got.Stdout != want.Stdout {
				t.Errorf("with seed %d, %q and %s, status %d:\n%s%s", *planSeed, env, options, got.Status, got.Stderr, firstDifference(got.Stdout, want.Stdout))
			}
		}
	}
	if compared < *planPipes/2 {
		t.Errorf("bash could run only %d of %d pipes", compared, *planPipes)
	}
}

var endsInASort = regexp.MustCompile(`\| (sort|shuffle)[^|]*(\| uniq[^|]*)?$`)

// compareJob runs a pipe as a job, whose parts promise an order only after a sort, and always end their last line.
func compareJob(t *testing.T, dir string, d dice, env []string, want string) {
	t.Helper()
	options := fmt.Sprintf("-D fs.local.block.size=%s -D millrace.join.ship.bytes=%s -numReduceTasks %s",
		d.pick("90000", "250000", "9000000"), d.pick("0", "100000"), d.pick("1", "2", "3", "5"))
	got := tooltest.Bash(t, dir, `streamjob --quiet --force `+options+` --pipe "$PIPE" -output out && cat out/part-*`, env...)
	if strings.Contains(got.Stderr, "is in the input twice") {
		return
	}
	normal := func(text string) string {
		lines := slices.Collect(strings.Lines(text))
		if last := len(lines) - 1; last >= 0 {
			lines[last] = strings.TrimSuffix(lines[last], "\n") + "\n"
		}
		if !endsInASort.MatchString(env[0]) {
			slices.Sort(lines)
		}
		return strings.Join(lines, "")
	}
	if got.Status != 0 || normal(got.Stdout) != normal(want) {
		t.Errorf("as a job with seed %d, %q and %s, status %d:\n%s%s", *planSeed, env, options, got.Status, got.Stderr, firstDifference(normal(got.Stdout), normal(want)))
	}
}

func firstDifference(got, want string) string {
	gotLines, wantLines := strings.SplitAfter(got, "\n"), strings.SplitAfter(want, "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			return fmt.Sprintf("line %d is %.200q, and in bash %.200q", i+1, gotLines[i], wantLines[i])
		}
	}
	return fmt.Sprintf("there are %d lines, and in bash %d", len(gotLines), len(wantLines))
}

func saveText(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestAPlanOfStandardCommandsPrintsWhatBashDoes(t *testing.T) {
	t.Parallel()
	d, dir := dice{rand.New(rand.NewPCG(*planSeed, 1))}, t.TempDir()
	words := []string{"a", "the", "", "A", "b", "10", "9", "-1.5", "01", "1", "é", "Éb", "x,y", `"q`, "2K", "1e3", "v1.10", "v1.9", "\r"}
	for name, odd := range map[string]string{"text": "\x01", "odd": "\xff"} {
		text := []byte("\xef\xbb\xbf")
		for len(text) < 600<<10 {
			for range d.IntN(5) {
				text = fmt.Append(text, words[d.skewed(len(words))], d.pick("", "", "", "", odd), d.pick(" ", " ", " ", "  ", "\t", ","))
			}
			text = fmt.Append(text, words[d.IntN(len(words))], d.pick("", "", fmt.Sprint(d.skewed(9000))), "\n")
		}
		saveText(t, dir, name, string(text)+"last 1")
	}
	saveText(t, dir, "short", "b 2\n\na\tz\nb 2")
	saveText(t, dir, "empty", "")
	stages := []string{
		"sort", "sort", "sort -r", "sort -u", "sort -n", "sort -rn", "sort -k2,2", "sort -k2", "sort -s -k2,2nr", "sort -t, -k2,2 -k1,1r", "sort -fu", "sort -b -k2.2,3.1",
		"sort -h", "sort -V", "sort -g", "sort -ru -k1,1", "sort | uniq -c", "sort | uniq -c | sort -rn", "sort -r | uniq -cd", "sort | uniq -u", "sort -n | uniq -c",
		"sort -k3 | head -n 70", "tr ' ' '\\n' | sed s/a/b/ | sort", "cut -c1-4 | grep -av b | sort | uniq -c", "uniq", "uniq -c", "uniq -d", "head", "head -n 20000", "sed 3q", "sed 4q", "sed 1d", "tail -n +3", "tail -n 5", "wc -l", "wc", "cat", "cat -n",
		"cut -d' ' -f2", "cut -c2-4", "cut -sf1,2", "tr a-z A-Z", "tr -s ' ' '\\n'", "tr -cs 'a-z0-9' '\\n'", "tr -d '\\r,'", "tr , '\\n'", "tr -d '\\n'",
		"grep -v the", "grep -a .", "grep -c .", "grep -io '^.'", "sed 's/[0-9]/N/g'", "sed -n /a/p", "awk '{ print $2, NF }'", "awk '$1 > 5'", "awk '!seen[$1]++'",
	}
	comparePlans(t, dir, d, func() string {
		file := d.pick("text", "text", "text", "odd", "odd", "short", "empty")
		pipe := []string{d.pick("cat @", "cat @", "cat @ short", "sort short @", "cut -f1 @ short", "tail -n +2 @", "grep -v 1 @", "tr -s , '\\n' <@", "sort <(cut -c1-3 @)", "wc -l @")}
		for range 1 + d.IntN(4) {
			pipe = append(pipe, d.pick(stages...))
		}
		return strings.ReplaceAll(strings.Join(pipe, " | "), "@", file)
	})
}

// A flow is a pipe of tools as far as it has been drawn, and the columns that it prints.
type flow struct {
	dice
	stages         []string
	texts, numbers []string
	fresh          int
}

func (f *flow) text() string   { return f.pick(f.texts...) }
func (f *flow) number() string { return f.pick(f.numbers...) }

func (f *flow) newName() string {
	f.fresh++
	return fmt.Sprint("c", f.fresh)
}

func (f *flow) test() string {
	return f.pick(f.number()+" > 3", f.number()+" % 3 == 0", f.number()+" < "+f.number(), f.text()+` != "k0"`, f.text()+` contains "1"`, "len($2) > 1", `$0 matches "[05]"`)
}

func (f *flow) mapper() string {
	switch name := f.newName(); f.IntN(6) {
	case 0:
		defer func() { f.numbers = append(f.numbers, name) }()
		return fmt.Sprintf("mapper --let '%s=%s %s'", name, f.number(), f.pick("/ 3", "* 1.50", "- "+f.number()))
	case 1:
		return fmt.Sprintf("mapper -H --set %s=2 --let '%s=%s * %[1]s' --where '%[4]s'", name, f.number(), f.number(), f.test())
	case 2:
		text, number := f.text(), f.number()
		f.texts, f.numbers = []string{name}, []string{number}
		return fmt.Sprintf("mapper --select %s,%s=%s", number, name, text)
	case 3:
		return fmt.Sprintf("mapper -H --where '%s' %s", f.test(), f.pick("--to tsv", "--to csv", "--head 900", "--unique="+f.text()))
	}
	return fmt.Sprintf("mapper -H --where '%s%s'", f.test(), f.pick("", " and "+f.test(), " or "+f.test()))
}

func (f *flow) joiner() string {
	kind, key := f.pick("inner", "inner", "inner", "left", "right", "semi", "anti"), f.text()
	right := f.pick("keys.csv", "keys.csv", "<(mapper --where 'size > 2' keys.csv)", "<(shuffle --by size:n keys.csv | mapper --where 'label != nil')", "many.csv")
	stage := fmt.Sprintf("joiner %s -1 %s -2 key - %s", kind, key, right)
	if kind != "semi" && kind != "anti" && !slices.Contains(f.texts, "label") && !slices.Contains(f.numbers, "size") {
		f.texts, f.numbers = append(f.texts, "label"), append(f.numbers, "size")
	}
	return stage
}

func (f *flow) reducer() string {
	key, name := f.text(), f.newName()
	aggregate := name + "=" + f.pick("sum:", "mean:", "max:", "first:", "distinct:", "count:") + f.number()
	if f.IntN(4) == 0 {
		f.numbers = append(f.numbers, name)
		return fmt.Sprintf("reducer --by %s %s %s", key, f.pick("--each", "--running"), aggregate)
	}
	f.texts, f.numbers = []string{key}, []string{name}
	return fmt.Sprintf(f.pick("reducer --by %s %s", "reducer --by %s %s", "shuffle --by %[1]s | reducer --by %[1]s %s", "shuffle --by %[1]s | reducer --sorted --by %[1]s %s"), key, aggregate)
}

func (f *flow) shuffle() string {
	return "shuffle --by " + f.pick(f.text(), f.number()+":n", f.number()+":nr,"+f.text()) + f.pick("", "", " --top 500", " -u", " | head -n 1000")
}

func TestAPlanOfToolsPrintsWhatBashDoes(t *testing.T) {
	t.Parallel()
	d, dir := dice{rand.New(rand.NewPCG(*planSeed, 2))}, t.TempDir()
	notes := []string{"plain", "", "a,b", `say "hi"`, "tab\there", "é", "k1", " x", "NA", "two\nlines"}
	for name, table := range map[string]struct {
		header string
		rows   int
	}{"in.csv": {"id,city,note,n,m", 12000}, "keys.csv": {"key,label,unused,size,note", 60}, "many.csv": {"key,label,unused,size,note", 30000}} {
		var text strings.Builder
		rows := csv.NewWriter(&text)
		_ = rows.Write(strings.Split(table.header, ",")) // a Builder does not fail
		for i := range table.rows {
			first, second := fmt.Sprint(i), fmt.Sprint("k", d.skewed(200))
			if name != "in.csv" {
				first, second = fmt.Sprint("k", i*3/4), fmt.Sprint("l", d.IntN(7))
			}
			_ = rows.Write([]string{first, second, notes[d.skewed(len(notes))], d.pick("", "01", "2.50", "7", fmt.Sprint(d.IntN(50))), fmt.Sprint(d.skewed(90))})
		}
		rows.Flush()
		saveText(t, dir, name, text.String())
	}
	comparePlans(t, dir, d, func() string {
		f := &flow{dice: d, texts: []string{"city", "city", "note"}, numbers: []string{"id", "n", "m"}}
		f.stages = []string{d.pick("cat in.csv", "mapper --where 'm < 40' in.csv", "mapper --where 'id < 300' <in.csv", "joiner anti -1 note -2 key in.csv keys.csv")}
		for range 1 + d.IntN(5) {
			draws := []func() string{f.mapper, f.mapper, f.mapper, f.joiner, f.joiner, f.reducer, f.shuffle}
			f.stages = append(f.stages, draws[d.IntN(len(draws))]())
		}
		return strings.Join(f.stages, " | ") + d.pick("", "", "", " | wc -l", " | sed 1d | sort", " | mapper -H --select 2,1", " | mapper -H --to json")
	})
}
