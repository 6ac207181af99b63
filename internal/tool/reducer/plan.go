// Package reducer is the reducer command: its flags, its help, and the plan that they make.
package reducer

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/cli"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/engine/agg"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/key"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/problem"
)

// planOf reads the command line, and no input. It leaves only files among the call's operands.
func planOf(call *cli.Call) (plan.Plan, error) {
	g, err := parseGrouping(call)
	if err != nil {
		return nil, err
	}
	scan, err := call.KeyedScan()
	if err != nil {
		return nil, err
	}
	write, err := call.Write()
	if err := cmp.Or(err, checkModes(call, &g), checkSeparators(call, &g, &scan.Rows)); err != nil {
		return nil, err
	}
	if g.Key, err = call.Key(&scan.Rows); err != nil {
		return nil, err
	}
	g.Times, scan.Rows.RefuseTotals = g.Key.IsList(), !scan.Rows.AsIs
	window, err := call.Int("window", 0, 1, math.MaxInt32)
	var node plan.Node = &plan.Aggregate{Grouping: g, Partial: call.IsSet("combiner"), Pivot: call.String("pivot")}
	switch {
	case g.Aggregates == nil:
		node = &plan.Describe{Round: g.Round, Select: g.Select}
		scan.Rows.Input.Header = scan.Rows.Input.Header || scan.Rows.Names == nil && scan.Rows.Syntax != row.JSON
	case call.IsSet("each") || call.IsSet("running"):
		node = &plan.Window{Grouping: g, Running: call.IsSet("running"), Rows: window}
	}
	return plan.Plan{scan, node, write}, cmp.Or(err, key.RefuseOpen(g.Key.Options()))
}

func parseGrouping(call *cli.Call) (g plan.Grouping, err error) {
	g = plan.Grouping{Join: ",", Total: call.IsSet("total"), Approx: call.IsSet("approx")}
	if g.Aggregates, err = takeAggregates(call); err != nil {
		return g, err
	}
	places, err := call.Int("round", 0, 0, decimal.MaxDigits)
	if call.IsSet("round") {
		g.Round = &places
	}
	if call.IsSet("join") {
		g.Join = strings.ReplaceAll(call.String("join"), `\t`, "\t")
	}
	switch {
	case call.IsSet("unsorted"):
		g.Order = plan.ByKey
	case call.IsSet("no-check"):
		g.Order = plan.EachRun
	case call.IsSet(cli.ByFlag.Name) && !call.IsSet("sorted"):
		g.Order = plan.ByFirstRow
	}
	if err == nil && call.IsSet(cli.SelectFlag.Name) {
		g.Select, err = row.ParseSelect(call.List(cli.SelectFlag.Name), row.Separated)
	}
	return g, err
}

// checkModes refuses the options and aggregates that do not go together.
func checkModes(call *cli.Call, g *plan.Grouping) error {
	running := call.IsSet("running")
	for _, a := range g.Aggregates {
		switch {
		case a.IsOfRow() && !running:
			return problem.Usagef("%s looks at a row's neighbours, so it needs --running", a.Name)
		case running && a.NeedsAllValues() && !call.IsSet("window"):
			return problem.Hint(problem.Usagef("--running cannot give %s", a.Name), "--each gives it for the whole group, and --window N for the last N rows")
		case g.Order == plan.ByKey && a.NeedsOrder():
			err := problem.Usagef("%s depends on the order of the input, which --unsorted does not keep", a.Name)
			return problem.Hint(err, "--by without --unsorted keeps it")
		}
	}
	for name := range strings.FieldsSeq("by key total unsorted sorted no-check each running window approx combiner pivot join") {
		if g.Aggregates == nil && call.IsSet(name) {
			return problem.Usagef("describe takes no %s: it sums up whole columns, exactly", call.Spelling(name))
		}
	}
	switch {
	case g.Order == plan.ByKey && (running || call.IsSet("each")) && !g.Total:
		err := problem.Usagef("--each and --running print rows in their own order, and cannot be used with --unsorted")
		return problem.Hint(err, "--by takes rows in any order; or put shuffle, with the same key, before reducer")
	case call.IsSet("window") && !running:
		return problem.Usagef("--window needs --running")
	case call.IsSet("pivot") && call.String("pivot") == "":
		return call.BadValue("pivot", "want a column's name or number")
	}
	return cmp.Or(
		call.Exclusive("unsorted", "sorted", "no-check"), call.Exclusive("each", "running", "combiner", "pivot"), call.Exclusive("no-check", "pivot"),
		call.Exclusive("combiner", "to"), call.Exclusive("combiner", cli.SelectFlag.Name))
}

// checkSeparators refuses what would put a separator inside a field that cannot be quoted.
func checkSeparators(call *cli.Call, g *plan.Grouping, rows *row.Options) error {
	sep, isBare := rows.Sep, rows.Syntax != row.CSV
	joins := call.IsSet("join") || !call.IsSet("combiner") && slices.ContainsFunc(g.Aggregates, agg.Aggregate.IsList)
	switch {
	case strings.ContainsAny(g.Join, "\r\n"):
		return call.BadValue("join", "a line end would cut the result in two")
	case isBare && !call.IsSet("to") && joins && strings.Contains(g.Join, sep):
		err := problem.Usagef("values joined by %s would look like fields", problem.Quote(g.Join))
		return problem.Hint(err, "--join must differ from -t; try --join '+', or --to csv")
	case isBare && rows.DecimalComma && sep == ",":
		err := problem.Usagef("a comma cannot be both the field separator and the decimal point")
		return problem.Hint(err, "such files mostly have -t ';', or quotes, which --csv reads")
	}
	return nil
}
