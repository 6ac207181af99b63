package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/millrace/millrace/internal/problem"
)

var sample = &Command{Name: "sample", Flags: []Flag{
	{Name: "key", Short: "k", Arg: "KEY"},
	{Name: "size", Short: "S", Arg: "SIZE"},
	{Name: "numeric", Short: "n"},
	{Name: "human", Short: "h"},
	{Name: "check", Short: "c", Arg: "HOW", Implied: "loud", Choices: []string{"loud", "quiet"}},
}}

// spell writes a call out again, in the plainest form.
func spell(call *Call) []string {
	var words []string
	for _, f := range call.command.allFlags() {
		if f.Arg == "" && call.IsSet(f.Name) {
			words = append(words, "--"+f.Name)
		}
		for _, value := range call.Strings(f.Name) {
			words = append(words, "--"+f.Name+"="+value)
		}
	}
	return slices.Concat(words, []string{"--"}, call.Operands)
}

var commandLines = map[string]string{
	"-k2,2nr -k 1,1 --key=\t --key -n": "--key=2,2nr --key=1,1 --key=\t --key=-n --",
	"-hnk2 -kn":                        "--key=2 --key=n --numeric --human --",
	"a -n - help -- -n --":             "--numeric -- a - help -n --",
	"-cn --check=quiet --check x":      "--numeric --check=loud --check=quiet --check=loud -- x",
	"--key= -k --":                     "--key= --key=-- --",
	"--num":                            "unknown option --num",
	"-nx":                              "unknown option -x",
	"-nk":                              "-k needs a value: -k KEY",
	"--numeric=1":                      "--numeric takes no value",
	"--check=x":                        `--check "x": choose from loud, quiet`,
}

func TestOptionsParseAsGNUs(t *testing.T) {
	for line, want := range commandLines {
		call, err := sample.Parse(strings.Split(line, " "))
		got := fmt.Sprint(err)
		if err == nil {
			got = strings.Join(spell(call), " ")
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", line, got, want)
		}
	}
}

func TestSizesAreReadAsSortReadsThem(t *testing.T) {
	for text, want := range map[string]int64{
		"10": 10 << 10, "010k": 10 << 10, "100b": 100, "64M": 64 << 20, "1.5GiB": 3 << 29, "2gb": 2 << 30,
		"": 0, "0": 0, "-1M": 0, "1X": 0, "M": 0, "99999999999999999999T": 0,
	} {
		call, _ := sample.Parse([]string{"-S", text})
		if got, err := call.Size("size", 1); got != want || problem.IsUsage(err) != (want == 0) {
			t.Errorf("%q is %d, error %v; want %d", text, got, err, want)
		}
	}
}

func FuzzOptions(f *testing.F) {
	for line := range commandLines {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		call, err := sample.Parse(strings.Split(line, " "))
		if err == nil {
			_, err = call.Size("size", 1)
		}
		if err != nil {
			if !problem.IsUsage(err) {
				t.Fatalf("not a usage error: %v", err)
			}
			return
		}
		again, err := sample.Parse(spell(call))
		if err != nil || !slices.Equal(spell(again), spell(call)) {
			t.Fatalf("%q does not parse to itself: %v", spell(call), err)
		}
	})
}
