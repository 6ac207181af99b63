package test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/millrace/millrace/internal/tooltest"
)

// TestDocs types the console blocks of each page into one bash, in an empty folder, and compares what a
// terminal would show: stdout and stderr together. A command starts with "$ ". It goes on past a line that
// ends in \, | or &&, and through a here-document.
func TestDocs(t *testing.T) {
	t.Parallel()
	for _, path := range append(glob(t, "../docs/*.md"), "../README.md") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			examples := parseExamples(t, read(t, path))
			shown := typeIn(t, examples)
			for i, e := range examples {
				if i == len(shown) {
					t.Fatalf("%s:%d: the shell ended at\n$ %s", path, e.line, e.command)
				}
				if shown[i] != e.output {
					t.Errorf("%s:%d\n$ %s\nprints:\n%s\nthe page says:\n%s", path, e.line, e.command, escape(shown[i]), escape(e.output))
				}
			}
		})
	}
}

type example struct {
	line            int
	command, output string
}

var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```$")
	unfinished   = regexp.MustCompile(`(\\|\||&&)\n$`)
	hereDocument = regexp.MustCompile(`[^<]<<\s*['"]?([A-Za-z]+)`)
)

func parseExamples(t *testing.T, page string) []*example {
	t.Helper()
	var examples []*example
	for _, block := range consoleBlock.FindAllStringSubmatchIndex(page, -1) {
		var last *example
		number := strings.Count(page[:block[2]], "\n")
		for line := range strings.Lines(page[block[2]:block[3]]) {
			number++
			switch {
			case last != nil && goesOn(last.command):
				last.command += line
			case strings.HasPrefix(line, "$ "):
				last = &example{line: number, command: line[2:]}
				examples = append(examples, last)
			case last == nil:
				t.Fatalf("line %d: a console block must start with a command", number)
			default:
				last.output += line
			}
		}
	}
	return examples
}

func goesOn(command string) bool {
	if m := hereDocument.FindStringSubmatch(command); m != nil {
		return !strings.HasSuffix(command, "\n"+m[1]+"\n")
	}
	return unfinished.MatchString(command)
}

// typeIn returns what each command printed, for as many as came to an end.
func typeIn(t *testing.T, examples []*example) []string {
	t.Helper()
	const mark = "\x1eend of command\x1e"
	var script strings.Builder
	script.WriteString("exec 2>&1; mark() { printf '" + mark + "'; return $1; }\n")
	for _, e := range examples {
		script.WriteString(e.command + "mark $?\n") // which keeps $? for the next command
	}
	shown := strings.Split(tooltest.Bash(t, t.TempDir(), script.String()).Stdout, mark)
	return shown[:len(shown)-1]
}
