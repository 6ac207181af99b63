package test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/millrace/millrace/internal/tooltest"
)

// A dialect is a way to save a table, and the options that read it.
type dialect struct {
	options string
	sep     string // "" is JSON
	quote   func(string) string
	// refusal is a word of the one error that a tool may give in place of the rows.
	refusal string
}

func doubled(cell string) string { return `"` + strings.ReplaceAll(cell, `"`, `""`) + `"` }

var dialects = []dialect{
	{options: "--csv -t,", sep: ",", quote: doubled},
	{options: "--csv -t; --comment #", sep: ";", quote: doubled},
	{options: "--csv -t, --trim", sep: ",", quote: func(cell string) string { return " " + doubled(cell) + "\t" }},
	{options: `--csv-escape \ -t|`, sep: "|", quote: func(cell string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(cell) + `"`
	}},
	{options: "", sep: ";", quote: doubled},
	{options: `-t\t`, sep: "\t"},
	{options: `-t\t --comment #`, sep: "\t", refusal: "comment"},
	{options: "-t;", sep: ";", refusal: "CSV's quotes"},
	{refusal: "UTF-8"},
}

// fit returns a cell as the dialect can hold it.
func (d dialect) fit(cell string, column int) string {
	if d.sep == "" || d.quote != nil {
		return cell
	}
	cell = strings.NewReplacer(d.sep, "", "\n", "", "\r", "").Replace(cell)
	if column == 0 {
		cell = strings.TrimLeft(cell, "#\ufeff")
	}
	return cell
}

func (d dialect) save(names []string, rows [][]string) (text []byte) {
	if d.sep != "" {
		text = []byte(strings.Join(names, d.sep) + "\n")
	}
	for _, row := range rows {
		fields := slices.Clone(row)
		for i, cell := range row {
			if d.sep == "" {
				quoted, _ := json.Marshal(strings.ReplaceAll(cell, "\xff", "\ue000")) // it would replace the byte
				fields[i] = fmt.Sprintf("%q:%s", names[i], bytes.ReplaceAll(quoted, []byte("\ue000"), []byte("\xff")))
			} else if d.quote != nil {
				fields[i] = d.quote(cell)
			}
		}
		line := strings.Join(fields, cmp.Or(d.sep, ","))
		if d.sep == "" {
			line = "{" + line + "}"
		}
		text = append(text, line+"\n"...)
	}
	return text
}

// stages each print the rows that they are given, some with the columns of LIST.
var stages = []string{
	"mapper --where a==a||true", "mapper --select LIST", "mapper --let a=a --select LIST", "mapper --let x=b --select !x",
	"shuffle --by b", "shuffle --by a --select LIST -S1b",
	"reducer --by b --each --select LIST count", "reducer --by a,b,c --running --select LIST count",
	"partition --by a -n1 --only 0",
	"joiner semi --by a --match-empty - in", "joiner left --by a,b,c --select LIST - none",
}

// TestAPipeLosesNoRow sends a table through two tools under the same options, and has a third print it as plain CSV.
func TestAPipeLosesNoRow(t *testing.T) {
	t.Parallel()
	bin, dir, names := tooltest.Bin(t), t.TempDir(), []string{"a", "b", "c"}
	piece := rapid.SampledFrom([]string{"", "", `"`, ",", ";", "|", "\t", "\n", "\r", " ", `\`, "#", "\ufeff", "\xff", "\x01", "é", "a", "b", "c", "sep=;"})
	rapid.Check(t, func(t *rapid.T) {
		d := rapid.SampledFrom(dialects).Draw(t, "dialect")
		var rows [][]string
		for range rapid.IntRange(1, 12).Draw(t, "rows") {
			row, most := make([]string, len(names)), rapid.IntRange(0, 3).Draw(t, "pieces")
			for i := range row {
				row[i] = d.fit(strings.Join(rapid.SliceOfN(piece, min(most, 1), most).Draw(t, "cell"), ""), i)
			}
			// Only quotes can tell a row from its header.
			if d.quote != nil || !slices.Equal(slices.Sorted(slices.Values(row)), names) {
				rows = append(rows, row)
			}
		}
		text := d.save(names, rows)
		if len(rows) == 0 {
			t.Skip("no row")
		}
		for name, content := range map[string][]byte{"in": text, "none": d.save(names, [][]string{{"x", "x", "x"}})} {
			if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		commands := append(rapid.SliceOfN(rapid.SampledFrom(stages), 2, 2).Draw(t, "stages"), "mapper --select a,b,c --to csv")
		for _, command := range commands {
			list := strings.Join(rapid.Permutation(names).Draw(t, "order"), ",")
			args := strings.Fields(strings.Replace(command, "LIST", list, 1) + " " + d.options)
			out, stderr, err := runTool(t, bin, dir, args, text)
			if err != nil && d.refusal != "" && strings.Contains(stderr, d.refusal) && (d.sep != "" || !utf8.Valid(text)) {
				return
			}
			if err != nil {
				t.Fatalf("%q of %q: %v\n%s", args, text, err, stderr)
			}
			text = out
		}
		if got, err := readCSV(text); err != nil || !slices.EqualFunc(inOrder(got[1:]), inOrder(rows), slices.Equal) {
			t.Fatalf("%q became %q, error %v", rows, text, err)
		}
	})
}

// A tester is a *testing.T or a *rapid.T.
type tester interface {
	rapid.TB
	Context() context.Context
}

func runTool(t tester, bin, dir string, args []string, stdin []byte) (stdout []byte, stderr string, err error) {
	var complaints bytes.Buffer
	cmd := exec.CommandContext(t.Context(), filepath.Join(bin, args[0]), args[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, bytes.NewReader(stdin), &complaints
	cmd.Env = []string{"TMPDIR=" + dir, "GORACE=atexit_sleep_ms=0"}
	stdout, err = cmd.Output()
	return stdout, complaints.String(), err
}
