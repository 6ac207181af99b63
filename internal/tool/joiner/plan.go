package joiner

import (
	"os"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/cli"
	"github.com/millrace/millrace/internal/engine/join"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/key"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/problem"
)

var nameOptions = []string{"names", "left-names", "right-names"}

func makePlan(call *cli.Call) (plan.Plan, error) {
	kind, err := takeKind(call)
	if err != nil {
		return nil, err
	}
	node := &plan.Join{
		Kind: kind, MatchEmpty: call.IsSet("match-empty"), Unique: call.IsSet("unique"), Sorted: call.IsSet("sorted"), Stats: call.IsSet("stats"),
		Times: slices.ContainsFunc([]string{"by", "left-by", "right-by"}, call.IsSet),
	}
	if kind == join.AsOf && (node.Unique || node.Sorted) {
		return nil, problem.Usagef("asof takes neither --unique nor --sorted: it needs no order, and of equal keys the last counts")
	}
	shared, err := sharedScan(call)
	if err != nil {
		return nil, err
	}
	if rows := &shared.Rows; rows.Input.Records != nil && !call.IsSet("json") && !rows.Input.InTask && !slices.ContainsFunc(nameOptions, call.IsSet) {
		rows.Format, rows.Input.Header = row.TSV, true // each side shows its format, and the path serves one that is JSON
	}
	left := *shared
	left.Files, node.Right = call.Operands[:1:1], plan.Scan{Files: call.Operands[1:], Rows: shared.Rows}
	if node.LeftKey, err = readSide(call, &left.Rows, "left"); err != nil {
		return nil, err
	}
	if node.RightKey, err = readSide(call, &node.Right.Rows, "right"); err != nil {
		return nil, err
	}
	if call.IsSet("select") {
		if node.Select, err = row.ParseSelect(call.List("select"), row.Separated); err != nil {
			return nil, err
		}
	}
	write, err := call.Write()
	return plan.Plan{&left, node, write}, err
}

// takeKind leaves LEFT and RIGHT as the operands. Only the first of three is a kind, so files may be called left and right.
func takeKind(call *cli.Call) (join.Kind, error) {
	kind, words := join.Inner, call.Operands
	switch {
	case len(words) == 3:
		kind, words = join.Kind(slices.Index(join.KindNames, words[0])), words[1:]
	case len(words) == 2 && slices.Contains(join.KindNames, words[0]) && !exists(words[0]):
		words = words[1:]
	}
	switch {
	case kind < 0 && !exists(call.Operands[0]):
		err := problem.Usagef("%s is no kind of join; choose from %s", problem.Quote(call.Operands[0]), strings.Join(join.KindNames, ", "))
		if call.Operands[0] == "outer" {
			return 0, problem.Hint(err, "full keeps the unmatched rows of both sides")
		}
		return 0, problem.Suggest(err, call.Operands[0], join.KindNames)
	case kind < 0 || len(words) > 2:
		err := problem.Usagef("want two tables, LEFT and RIGHT, and not more")
		return 0, problem.Hint(err, "a folder stands for all its files; to join a third table, pipe into joiner - FILE")
	case len(words) < 2:
		return 0, problem.Hint(problem.Usagef("want two tables, LEFT and RIGHT"), "- stands for stdin")
	case words[0] == input.Stdin && words[1] == input.Stdin:
		return 0, problem.Hint(problem.Usagef("only one side can be stdin"), "<(COMMAND) makes a second pipe")
	}
	call.Operands = words
	return kind, nil
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil || name == input.Stdin
}

// sharedScan reads the options of all tools. A task's stdin cannot have a header, but where it has names of
// its own, --header is about the other side alone.
func sharedScan(call *cli.Call) (*plan.Scan, error) {
	shared := *call
	for i, names := range []string{"left-names", "right-names"} {
		if call.Operands[i] == input.Stdin && call.IsSet(names) && !call.IsSet("skip-lines") {
			shared.Operands = []string{call.Operands[1-i]}
		}
	}
	return shared.KeyedScan()
}

// readSide reads the options of one side: its names, into rows, and its key.
func readSide(call *cli.Call, rows *row.Options, side string) (key.Spec, error) {
	if names := side + "-names"; call.IsSet(names) {
		if call.List(names) == "" {
			return key.Spec{}, call.BadValue(names, "the list is empty")
		}
		rows.Names, rows.Input.Header = row.SplitList(call.List(names)), false
	}
	option, list := "--by", "1"
	for _, name := range []string{"by", side + "-by"} {
		if call.IsSet(name) {
			option, list = call.Spelling(name), call.List(name)
		}
	}
	spec, err := key.FromList(option, list, rows)
	if !call.IsSet("by") && !call.IsSet(side+"-by") {
		spec.Items = row.FirstField
	}
	return spec, err
}
