package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var mill = &Command{
	Name: "mill", Summary: "grind grain", Synopsis: []string{"[OPTION]... [FILE]..."},
	Description: "Reads\n.gz files.\n\nKinds:\n  rye    dark\n  rice   white",
	Examples:    `mill -t '\t' | cat`,
	Words:       []string{"rye", "rice", "-stone"},
	Flags: []Flag{
		{Name: "grade", Short: "g", Arg: "GRADE", Choices: []string{"fine", "coarse"}, Help: `the miller's [own] choice: \t`},
		{Name: "sack", Arg: "FILE", Help: "where to"},
		{Name: "store", Arg: "DIR", Help: "where from"},
		{Name: "sieve", Arg: "MESH", Implied: "1", Help: "sift"},
		{Name: "secret", Hidden: true},
	},
}

// completions is what a TAB offers after each line, in a folder with the file "recipe one" and the folder "room".
var completions = map[string]string{
	"mill --s":        "--sack,--sieve,--store",
	"mill -sto":       "-stone",
	"mill -g f":       "fine",
	"mill --grade ":   "coarse,fine",
	"mill --sack r":   "recipe one,room",
	"mill --store r":  "room",
	"mill --sieve ry": "rye",
	"mill r":          "recipe one,rice,room,rye",
}

func TestCompletion(t *testing.T) {
	for shell, pressTab := range map[string]string{
		"bash": `read -ra COMP_WORDS <<<"$LINE"; [[ $LINE == *' ' ]] && COMP_WORDS+=('')
			COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _millrace_mill; printf '%s\n' "${COMPREPLY[@]}" | sort`,
		"fish": `complete -C "$LINE" | cut -f1 | tr -d / | sort`,
	} {
		t.Run(shell, func(t *testing.T) {
			dir := t.TempDir()
			if err := os.Mkdir(filepath.Join(dir, "room"), 0o700); err != nil {
				t.Fatal(err)
			}
			for line, want := range completions {
				cmd := program(t, shell, "-c", "touch 'recipe one'\n"+mill.generate(shell)+pressTab)
				cmd.Dir, cmd.Env = dir, append(os.Environ(), "LINE="+line, "HOME="+t.TempDir())
				out, err := cmd.CombinedOutput()
				if got := strings.ReplaceAll(strings.TrimSpace(string(out)), "\n", ","); err != nil || got != want {
					t.Errorf("%q offers %q (%v), want %q", line, got, err, want)
				}
			}
		})
	}
}

// zsh completes only on a terminal, so this stops at the words that reach _arguments.
func TestZshSpecs(t *testing.T) {
	out, err := program(t, "zsh", "-fc", "_arguments() { print -rl -- $@ }\n"+mill.generate("zsh")).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	wantLines(t, string(out),
		`*-g+[the miller's \[own\] choice\: \\t]:GRADE:(fine coarse)`,
		`*--store=[where from]:DIR:_files -/`,
		`*--sieve=-[sift]::MESH:`,
		`*-stone`)
}

func TestManPage(t *testing.T) {
	wantLines(t, mill.generate("man"),
		`mill \- grind grain`,
		`\&.gz files.`,
		".nf\nKinds:\n  rye    dark\n  rice   white\n.fi",
		`\fB\-g, \-\-grade GRADE\fR`,
		`mill \-t \(aq\et\(aq | cat`)
}

func wantLines(t *testing.T, text string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if !strings.Contains(text, "\n"+line+"\n") {
			t.Errorf("no line %s in:\n%s", line, text)
		}
	}
	if strings.Contains(text, "secret") {
		t.Errorf("a hidden flag shows in:\n%s", text)
	}
}

func program(t *testing.T, name string, args ...string) *exec.Cmd {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		t.Skip(err)
	}
	return exec.Command(name, args...)
}
