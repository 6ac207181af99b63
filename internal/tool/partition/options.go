package partition

import (
	"cmp"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/cli"
	"github.com/millrace/millrace/internal/engine/route"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/codec"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/tool/partition/rule"
)

// streams are the outputs for which -o names a file and not a folder.
var streams = []string{"only", "explain", "tag", "untag"}

func makePlan(call *cli.Call) (plan.Plan, error) {
	scan, err := call.KeyedScan()
	if err != nil {
		return nil, err
	}
	write, err := call.Write()
	if err := cmp.Or(err, checkOutput(call)); err != nil {
		return nil, err
	}
	if call.IsSet("untag") {
		for _, flag := range rule.Flags {
			err = cmp.Or(err, call.Exclusive("untag", flag.Name))
		}
		return plan.Plan{scan, &plan.Untag{}, write}, err
	}
	node := &plan.Route{
		Output: outputOf(call), Command: call.String("exec"), Report: call.IsSet(cli.StatsFlag.Name) && !call.IsSet("per-key"),
		Prefix: call.String("prefix"), Name: "{}", Force: call.IsSet("force"),
	}
	if node.Command != "" {
		node.Bash = judgePipelines(node.Command)
	}
	if node.Rule, err = rule.ReadOptions(call, &scan.Rows); err != nil {
		return nil, err
	}
	if node.Rule.Table == input.Stdin && (len(scan.Files) == 0 || slices.Contains(scan.Files, input.Stdin)) {
		return nil, problem.Usagef("--table cannot be stdin, which is the input")
	}
	if call.IsSet("name") {
		node.Name = call.String("name")
	}
	if node.Output == plan.Folder {
		err = nameFiles(write, node.Name)
	}
	if err == nil {
		node.Only, err = call.Int("only", 0, 0, route.MaxBuckets-1)
	}
	return plan.Plan{scan, node, write}, err
}

// nameFiles lets the name of a folder's files choose their format and compression. The folder's own says nothing of those.
func nameFiles(write *plan.Write, name string) error {
	if write.ByName = row.StyleOf(name); write.ByName == row.ToParquet {
		write.To, write.ByName = cmp.Or(write.To, write.ByName), row.AsInput
	}
	if write.CodecChosen {
		return nil
	}
	write.Codec = codec.BySuffix(name)
	return codec.CheckWritable(name)
}

func outputOf(call *cli.Call) plan.RouteOutput {
	switch {
	case toFolder(call):
		return plan.Folder
	case call.IsSet("exec"):
		return plan.InTurn
	case call.IsSet("only"):
		return plan.OneBucket
	case call.IsSet("explain"):
		return plan.Explained
	case call.IsSet("tag"):
		return plan.Tagged
	}
	return plan.Numbered
}

func toFolder(call *cli.Call) bool {
	return call.IsSet("output") && call.String("output") != "-" && !slices.ContainsFunc(streams, call.IsSet)
}

func checkOutput(call *cli.Call) error {
	switch prefix := call.String("prefix"); {
	case (call.IsSet("prefix") || call.IsSet("force")) && !toFolder(call):
		return problem.Usagef("--prefix and --force go with a folder of parts: -o DIR")
	case call.IsSet("per-key") && !toFolder(call):
		return problem.Usagef("--per-key writes a folder of files: -o DIR")
	case call.IsSet("name") && !call.IsSet("per-key"):
		return problem.Usagef("--name goes with --per-key")
	case call.IsSet("prefix") && (prefix == "" || strings.Contains(prefix, "/")):
		return call.BadValue("prefix", "want the start of a file's name, like part-r-")
	case strings.HasPrefix(prefix, "_") || strings.HasPrefix(prefix, "."):
		return call.BadValue("prefix", "a job that reads the folder would pass over such names")
	case call.IsSet("exec") && strings.TrimSpace(call.String("exec")) == "":
		return call.BadValue("exec", "the command is empty")
	}
	return cmp.Or(
		call.Exclusive(append([]string{"exec", "per-key"}, streams...)...), call.Exclusive("per-key", "prefix"),
		call.Exclusive("tag", "untag", "to"), call.Exclusive("tag", "untag", "print-header"),
	)
}
