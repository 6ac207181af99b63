package main

// The sweep times each feature of features.txt on a small and a large input, beside its fastest peer, in three ways: the
// tool on a file, the tool at the end of a pipe in bash, and that pipe as one plan. For a table, the pipe starts with a
// filter that keeps every row, which the peer is spared.
//
// A command's time runs from before the start of its processes to their end. An engine's is that of its query alone, on
// a connection that is open and has its threads.

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
)

//go:embed features.txt
var featureText string

// A feature is one line of that file, with its family's templates filled in.
type feature struct {
	family, name string
	options      []string
	millrace     string
	peers        []string
}

func (f feature) is(option string) bool { return slices.Contains(f.options, option) }

// parseFeatures returns the named features and those of the named families, or all.
func parseFeatures(text string, names []string) (features []feature, err error) {
	var heading, templates []string
	unknown := slices.Clone(names)
	for line := range strings.Lines(text) {
		fields := strings.Split(strings.TrimSpace(line)+" ", " :: ")
		for i := range fields {
			fields[i] = strings.TrimSpace(fields[i])
		}
		switch {
		case len(fields) == 1 || line[0] == '#':
		case line[0] == '[':
			heading, templates = strings.Fields(strings.Trim(fields[0], "[]")), fields[1:]
		case names == nil || slices.Contains(names, fields[0]) || slices.Contains(names, heading[0]):
			for i, template := range templates {
				fields[1+i] = strings.Replace(template, "%s", fields[1+i], 1)
			}
			features = append(features, feature{heading[0], fields[0], heading[1:], fields[1], fields[2:]})
			unknown = slices.DeleteFunc(unknown, func(name string) bool { return name == heading[0] || name == fields[0] })
		}
	}
	if len(unknown) > 0 {
		return nil, fmt.Errorf("features.txt has no feature or family %q", unknown[0])
	}
	return features, nil
}

var inputMark = regexp.MustCompile(`@([\w.]+)`)

func (f feature) input() string { return inputMark.FindStringSubmatch(f.millrace)[1] }

// ways returns Millrace's commands for the columns of the report. One that does not apply is empty.
func (f feature) ways() [3]string {
	asPlan := func(pipe string) string {
		pipe, rest, more := strings.Cut(pipe, " && ")
		if pipe = shellquote.Join("streamjob", "--quiet", "--pipe", pipe); more {
			return pipe + " && " + rest
		}
		return pipe
	}
	tool, source := inputMark.ReplaceAllString(f.millrace, "$1"), "cat "
	switch {
	case f.is("single"):
		return [3]string{tool}
	case f.is("plan"):
		return [3]string{2: asPlan(tool)}
	case f.is("named"):
		return [3]string{tool, "", asPlan(tool)}
	case f.input() == "orders.csv":
		source = "mapper --where 'id >= 0' "
	}
	pipe := source + f.input() + " | " + inputMark.ReplaceAllString(f.millrace, "-")
	return [3]string{tool, pipe, asPlan(pipe)}
}

// sweepScales are the sizes of the inputs: 50,000 rows, and a million.
var sweepScales = []int{1, 20}

type sweep struct {
	sizes  []*bench
	server *server
	ratios [2][]float64 // for each size
	slower [2][]string
}

func (b *bench) sweep(names []string, bin, peers string) error {
	features, err := parseFeatures(featureText, names)
	if err != nil {
		return err
	}
	s := new(sweep)
	for _, scale := range sweepScales {
		size := *b
		size.scale, size.data, size.inputs = scale, filepath.Join(b.data, fmt.Sprint("sweep-", scale)), sweepInputs
		if err := size.setUp(bin, peers); err != nil {
			return err
		}
		defer os.RemoveAll(size.scratch)
		s.sizes = append(s.sizes, &size)
	}
	for _, p := range []*peer{duckDB, polars, clickHouse} { // or the fastest might be passed over in silence
		if _, err := s.sizes[0].shell(s.sizes[0].scratch, p.version, nil); err != nil {
			return fmt.Errorf("the sweep needs %s: %s", p.name, p.install)
		}
	}
	if s.server, err = startServer(s.sizes[0]); err != nil {
		return err
	}
	defer s.server.stop()
	printHeading("Feature", "Small: tool", "pipe", "plan", "Peer", "Large: tool", "pipe", "plan", "Peer")
	var failures []error
	for _, f := range features {
		if err := s.compare(f); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", f.name, err))
		}
	}
	fmt.Println("\nA ratio is the fastest peer's time over Millrace's. Only Millrace's includes the start of its processes.")
	for size, name := range []string{"Small", "Large"} {
		fmt.Printf("%s inputs: the geometric mean of %d ratios is **%.2f**. Under 1: %s.\n",
			name, len(s.ratios[size]), geometricMean(s.ratios[size]), cmp.Or(strings.Join(s.slower[size], ", "), "none"))
	}
	return errors.Join(failures...)
}

// compare prints a feature's row.
func (s *sweep) compare(f feature) error {
	cells := []string{f.name}
	for size, b := range s.sizes {
		if err := b.prepare(work{input: f.input(), side: "users.csv"}); err != nil {
			return err
		}
		// A slow run is timed only once in a round. Where that may have decided much, both sides get more rounds.
		const doubtful = 0.75
		var best round
		for rounds := 0; rounds == 0 || rounds < b.runs && best.lowest() < doubtful; rounds++ {
			if err := s.improve(&best, b, f); err != nil {
				return err
			}
		}
		for _, own := range best.own {
			if cells = append(cells, ""); own.elapsed > 0 {
				cells[len(cells)-1], s.ratios[size] = fmt.Sprintf("%.2f", best.ratio(own)), append(s.ratios[size], best.ratio(own))
			}
		}
		cells = append(cells, fmt.Sprintf("%s, %.1f ms", best.peer, best.theirs.Seconds()*1000))
		if best.lowest() < 1 {
			s.slower[size] = append(s.slower[size], fmt.Sprintf("%s (%.2f)", f.name, best.lowest()))
		}
	}
	printRow(cells...)
	return nil
}

// A round holds the times of a feature at one size: Millrace's in each of its ways, and the fastest peer's.
type round struct {
	own    [3]timing
	peer   string
	theirs time.Duration
}

func (r *round) ratio(own timing) float64 { return r.theirs.Seconds() / own.elapsed.Seconds() }

func (r *round) lowest() float64 {
	return r.ratio(slices.MaxFunc(r.own[:], func(a, b timing) int { return cmp.Compare(a.elapsed, b.elapsed) }))
}

// improve times all sides, and keeps each time that is better.
func (s *sweep) improve(best *round, b *bench, f feature) error {
	var want *result
	for i, command := range f.ways() {
		if command == "" {
			continue
		}
		got, err := b.try(f, b.inShell(command))
		if err != nil {
			return err
		} else if want != nil && !got.agrees(*want) {
			return fmt.Errorf("the answer of %s differs from the tool's", command)
		}
		want, best.own[i] = &got, best.own[i].orBetter(timing{elapsed: got.elapsed})
	}
	name, theirs, err := s.fastestPeer(b, f, *want)
	if best.theirs == 0 || theirs < best.theirs {
		best.peer, best.theirs = name, theirs
	}
	return err
}

// A rival is one peer's way to do a feature.
type rival struct {
	name string
	run  func() (time.Duration, error)
}

// inShell has bash time the command, since its own start would be held only against those that are no engine.
func (b *bench) inShell(command string) func() (time.Duration, error) {
	const now = "${EPOCHREALTIME/./}"
	return func() (time.Duration, error) {
		var printed strings.Builder
		if _, err := b.shell(b.scratch, "set +o pipefail; start="+now+"; { "+command+"; } >out && echo $(("+now+" - start))us", &printed); err != nil {
			return 0, err
		}
		return time.ParseDuration(strings.TrimSpace(printed.String()))
	}
}

func (s *sweep) rivals(b *bench, f feature) (all []rival) {
	if len(f.peers) == 0 { // a new bash reads the script, as a new streamjob does
		return []rival{{"bash", b.inShell(shellquote.Join("bash", "-c", inputMark.ReplaceAllString(f.millrace, "$1")))}}
	}
	for _, text := range f.peers {
		if command, ok := strings.CutPrefix(text, "$ "); ok {
			all = append(all, rival{programOf.FindString(command), b.inShell(command)})
		} else {
			all = append(all, s.server.rivals(b.scratch, sweepTables[f.input()], text)...)
		}
	}
	return all
}

var programOf = regexp.MustCompile(`\b(sort|split|mawk|cut|rg|iconv|bzcat|zstd|unzip)\b`)

func (s *sweep) fastestPeer(b *bench, f feature, want result) (name string, best time.Duration, _ error) {
	for i, r := range s.rivals(b, f) {
		got, err := b.try(f, r.run)
		if err == nil && !got.agrees(want) {
			err = fmt.Errorf("the answers of Millrace and %s differ", r.name)
		}
		if err != nil && i == 0 {
			return "", 0, err
		} else if err == nil && (i == 0 || got.elapsed < best) {
			name, best = r.name, got.elapsed
		}
	}
	return name, best, nil
}

// try runs something that writes the file "out". What is quick runs again, so that a hiccup of the machine does not count.
func (b *bench) try(f feature, run func() (time.Duration, error)) (r result, err error) {
	const enough = 100 * time.Millisecond
	out := filepath.Join(b.scratch, "out")
	var best timing
	for spent, runs := time.Duration(0), 0; runs < 3*b.runs && spent < enough; runs++ {
		if err := os.RemoveAll(out); err != nil {
			return r, err
		}
		elapsed, err := run()
		if err != nil {
			return r, err
		}
		spent, best = spent+elapsed, best.orBetter(timing{elapsed: elapsed})
	}
	if f.is("packed") {
		if _, err := b.shell(b.scratch, "mapper -H --to csv -o out out", nil); err != nil {
			return r, err
		}
	}
	file, err := os.Open(out)
	if err != nil {
		return r, err
	}
	defer file.Close()
	r, err = sumUp(file, f.is("ordered"), f.is("rows"))
	r.elapsed = best.elapsed
	return r, err
}
