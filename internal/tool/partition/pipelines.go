package partition

// Under pipefail, "sort | head" fails with status 141 when head leaves and sort dies of SIGPIPE. That is no failure.
// But the status of the whole command cannot say so: in "yes | head -1 && cat" the same 141 keeps cat from running.
// So each pipeline is judged by itself, from the status of its stages, and a 141 that is left is a failure.

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// judge follows a pipeline. In place of 141 it gives the status of the last stage that failed otherwise, or 0 if all that
// failed were cut short by a later one. It calls no function, which one that the command exports would lack.
const judge = `; (set -- $? "${PIPESTATUS[@]}"; (($1 == 141)) || exit $1; status=0; ` +
	`for stage; do ((stage % 141 == 0)) || status=$stage; done; ((stage != 141)) || status=141; exit $status); }`

// judgePipelines returns a bash command in which a stage that a later one cuts short does not fail its pipeline.
// What it cannot parse stays as it is.
func judgePipelines(command string) string {
	script, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return command
	}
	type insertion struct {
		at   uint
		text string
	}
	var insertions []insertion
	inner, hereDocument := map[*syntax.Stmt]bool{}, false
	syntax.Walk(script, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Redirect:
			hereDocument = hereDocument || node.Op == syntax.Hdoc || node.Op == syntax.DashHdoc
		case *syntax.CmdSubst:
			return !node.Backquotes // in which the text has been unescaped, so that places in it are not the command's
		case *syntax.Stmt:
			if pipe, ok := node.Cmd.(*syntax.BinaryCmd); ok && (pipe.Op == syntax.Pipe || pipe.Op == syntax.PipeAll) {
				inner[pipe.X], inner[pipe.Y] = true, true
				if !inner[node] && !node.Negated && !node.Background { // in the background, braces would lose their stdin
					insertions = append(insertions, insertion{pipe.Pos().Offset(), "{ "}, insertion{pipe.End().Offset(), judge})
				}
			}
		}
		return true
	})
	if len(insertions) == 0 || hereDocument || strings.Contains(command, "PIPESTATUS") { // which the judge would overwrite
		return command
	}
	slices.SortStableFunc(insertions, func(a, b insertion) int { return cmp.Compare(b.at, a.at) })
	for _, i := range insertions {
		command = command[:i.at] + i.text + command[i.at:]
	}
	return command
}
