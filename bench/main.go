// Bench times Millrace beside its peers, checks that their answers agree, and prints a Markdown table.
// It runs from the top of the checkout, as "make bench" runs it. works.go lists what is timed.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/kballard/go-shellquote"
)

type bench struct {
	root    string // of the checkout
	data    string // holds the inputs
	inputs  map[string]input
	scratch string // where commands run, write and spill
	env     []string
	runs    int
	scale   int
	alone   bool
	serial  bool   // measure each work's serial share, in place of its time
	older   string // the folder of another build, which is timed in turns with this one, in place of the peers
	present map[*peer]bool
	ratios  map[string][]float64 // of the works of each suite
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	b := &bench{inputs: inputs, present: map[*peer]bool{}, ratios: map[string][]float64{}}
	names := flag.String("works", "", "run only these works, joined by commas; scripts, tpch-bash, tpch-plan and tpch-parquet are suites of them")
	bin := flag.String("bin", "bin", "the `folder` of the Millrace commands")
	peers := flag.String("peers", ".tools/peers/bin:.tools/coreutils/bin", "`folders` to search for peers ahead of PATH, joined by colons")
	flag.StringVar(&b.older, "older", "", "time the commands in this `folder`, in turns with ours, in place of the peers")
	varied := flag.Bool("shapes", false, "run the works of shapes.go instead")
	onEngines := flag.Bool("engines", false, "time jobs on each engine beside Spark SQL instead; see make bench-engines")
	sweeps := flag.Bool("sweep", false, "time the features of features.txt instead; -works then names features or their families")
	flag.StringVar(&b.data, "data", "bench/data", "the `folder` that keeps the inputs")
	flag.IntVar(&b.runs, "runs", 3, "take the best of so many runs")
	flag.IntVar(&b.scale, "scale", 1, "multiply the inputs' lines by this; above 1, implies -alone")
	flag.BoolVar(&b.alone, "alone", false, "time no peers")
	flag.BoolVar(&b.serial, "serial", false, "print the share of each work's CPU time that only one core can spend; -bin needs the profile tag")
	tpch := tpchSuite{bench: b}
	flag.Float64Var(&tpch.factor, "tpch", 0, "run only TPC-H, at this scale `factor`")
	queries := flag.String("queries", "", "run only these of TPC-H's, like q01,q21")
	flag.Int64Var(&tpch.memory, "tpch-memory", 0, "give each plan and each tool of TPC-H so many `MiB` as -S, and fail if one passes the memory bound")
	flag.Parse()
	if flag.NArg() > 0 || b.runs < 1 || b.scale < 1 {
		return errors.New("there are no operands, and -runs and -scale start at 1; see -help")
	}
	if b.scale > 1 {
		b.alone, b.data = true, filepath.Join(b.data, fmt.Sprintf("x%d", b.scale))
	}
	b.alone = b.alone || b.older != "" || b.serial
	all := works
	if *varied {
		all = shapes
	}
	if *queries != "" {
		tpch.queries = strings.Split(*queries, ",")
	}
	var wanted []string
	if *names != "" {
		wanted = strings.Split(*names, ",")
	}
	if *sweeps {
		return b.sweep(wanted, *bin, *peers)
	}
	// Unless some are named, TPC-H is part of a run beside the peers.
	wanted = tpch.choose(wanted, tpch.factor > 0 || wanted == nil && !*varied && !b.alone)
	if tpch.factor > 0 || *names != "" && len(wanted) == 0 {
		all = nil
	}
	chosen, err := choose(all, wanted, b.alone)
	if err != nil {
		return err
	}
	if err := b.setUp(*bin, *peers); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if *onEngines {
		return tpch.compareEngines()
	}
	if len(chosen) > 0 {
		err = b.compareAll(chosen)
	}
	return errors.Join(err, tpch.compareAll())
}

// choose returns the named works and those of the named suites, or all.
func choose(all []work, names []string, alone bool) ([]work, error) {
	var chosen []work
	var known []string
	for _, w := range all {
		if known = append(known, w.name); w.suite != "" && !slices.Contains(known, w.suite) {
			known = append(known, w.suite)
		}
		if alone {
			w.peers = nil
		}
		if len(names) == 0 || slices.Contains(names, w.name) || slices.Contains(names, w.suite) {
			chosen = append(chosen, w)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("no work %q; there are %s", name, strings.Join(known, ", "))
		}
	}
	return chosen, nil
}

// setUp makes the scratch folder, on the same disk as the data, and the commands' environment.
func (b *bench) setUp(bin, peers string) (err error) {
	if b.root, err = os.Getwd(); err != nil {
		return err
	}
	abs := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(b.root, path)
	}
	b.data = abs(b.data)
	if err := os.MkdirAll(b.data, 0o755); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp(b.data, "scratch-"); err != nil {
		return err
	}
	path := []string{abs(bin)}
	for _, folder := range filepath.SplitList(peers) {
		path = append(path, abs(folder))
	}
	if b.older != "" {
		b.older = abs(b.older)
	}
	b.env = append(os.Environ(), "LC_ALL=C", "TMPDIR="+b.scratch,
		"PATH="+strings.Join(append(path, abs("hadoop"), os.Getenv("PATH")), ":"),
		fmt.Sprint("SCALE=", b.scale), fmt.Sprint("CORES=", runtime.GOMAXPROCS(0)))
	for _, name := range []string{"job", "scripts", "peer.py"} {
		err = errors.Join(err, os.Symlink(abs("bench/"+name), filepath.Join(b.scratch, name)))
	}
	return err
}

// prepare puts a work's inputs where its commands look for them.
func (b *bench) prepare(w work) error {
	for name := range strings.FieldsSeq(w.input + " " + w.side) {
		if err := b.makeInput(name); err != nil {
			return err
		}
		link := os.Link
		if b.inputs[name].folder {
			link = os.Symlink
		}
		if err := link(filepath.Join(b.data, name), filepath.Join(b.scratch, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// compareAll goes on past a work that fails, since the others take minutes to repeat.
func (b *bench) compareAll(chosen []work) error {
	var failures []error
	chosen = slices.DeleteFunc(chosen, func(w work) bool {
		err := b.prepare(w)
		failures = append(failures, err)
		return err != nil
	})
	if err := b.printSetting(chosen); err != nil {
		return err
	}
	columns, compare := ownColumns, b.compare
	switch {
	case b.serial:
		columns, compare = serialColumns, b.printSerialShare
	case b.older != "":
		columns, compare = olderColumns, b.compareWithOlder
	case !b.alone:
		columns = slices.Concat(ownColumns, peerColumns)
	}
	printHeading(columns...)
	for _, w := range chosen {
		syscall.Sync() // or new inputs, and what the last work has written, would be written back during this one
		if err := compare(w); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", w.name, err))
		}
	}
	if ratios := b.ratios[scriptSuite]; len(ratios) > 0 {
		printMean(scriptSuite, ratios, scriptFloor, scriptGoal)
	}
	printCommands(chosen)
	return errors.Join(failures...)
}

// compare prints a work's rows: one for each peer.
func (b *bench) compare(w work) error {
	own, want, err := b.measure(w, w.millrace)
	if err != nil {
		return err
	}
	ioFloor, err := b.ioFloor(w)
	if err != nil {
		return err
	}
	inputSize, err := treeSize(filepath.Join(b.data, w.input))
	if err != nil {
		return err
	}
	cells := ownCells(w, inputSize, own, ioFloor)
	peers := slices.DeleteFunc(slices.Clone(w.peers), func(e entry) bool { return !b.present[e.peer] })
	if len(peers) == 0 {
		printRow(cells...)
	}
	times := make([]timing, len(peers))
	for i, e := range peers {
		var got answer
		if times[i], got, err = b.measure(w, e); err != nil {
			return err
		}
		if got != want {
			return fmt.Errorf("the answers of Millrace and %s differ", e.peer.name)
		}
	}
	for i, e := range peers {
		fastest := !slices.ContainsFunc(times, func(t timing) bool { return t.elapsed < times[i].elapsed })
		if fastest && w.suite != "" {
			b.ratios[w.suite] = append(b.ratios[w.suite], times[i].elapsed.Seconds()/own.elapsed.Seconds())
		}
		printRow(slices.Concat(cells, peerCells(w, e, times[i], own, fastest))...)
		cells = make([]string, len(cells))
	}
	return nil
}

// compareWithOlder runs two builds in turns, so that a slow spell of the machine falls on both.
func (b *bench) compareWithOlder(w work) error {
	once := *b
	once.runs = 1
	var best [2]timing
	for range b.runs {
		for i, path := range []string{"", shellquote.Join(b.older) + ":"} {
			t, err := once.time(w, `PATH=`+path+`"$PATH"; `+w.millrace.command)
			if err != nil && path != "" {
				printRow(w.name, seconds(best[0]), "cannot do it", "")
				return nil // the work is newer than that build
			} else if err != nil {
				return err
			}
			best[i] = best[i].orBetter(t)
		}
	}
	printRow(w.name, seconds(best[0]), seconds(best[1]), fmt.Sprintf("%.2f", best[1].elapsed.Seconds()/best[0].elapsed.Seconds()))
	return nil
}

func (b *bench) measure(w work, e entry) (timing, answer, error) {
	t, err := b.time(w, e.command)
	if err != nil {
		return t, answer{}, err
	}
	a, err := b.answer(w, e)
	return t, a, err
}
