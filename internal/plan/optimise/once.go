package optimise

import (
	"path/filepath"
	"slices"

	"github.com/millrace/millrace/internal/key"
	"github.com/millrace/millrace/internal/plan"
)

// runOncePerLine lets the costly end of a chain see each different line once, if what follows sorts or counts whole
// lines. Lines repeat once a first program has cut words or fields out of them, so that one still sees them all. So do
// cut and tr, which take less time for a line than counting it does.
func runOncePerLine(a, b piece) plan.Plan {
	chain := eachLine(a.Plan)
	scan, _ := b.Ends()
	if chain == nil || chain.Counts || chain.AnyOrder || !scan.Bytes || scan.Rows.Input.SkipLines > 0 || !ignoresOrder(b) {
		return nil
	}
	at := 1 + slices.IndexFunc(chain.Commands[1:], isCostly)
	if at == 0 {
		return nil
	}
	end := &plan.Program{Commands: chain.Commands[at:], Split: plan.EachLine, StopsAtNUL: chain.StopsAtNUL, MakesNUL: chain.MakesNUL, AnyOrder: true}
	chain.Commands = chain.Commands[:at:at]
	chain.StopsAtNUL = chain.StopsAtNUL && isCostly(chain.Commands[0])
	between := plan.ScanBytes()
	between.Stage = end.Commands[0].Stage
	return slices.Concat(a.Plan, plan.Plan{between, end, new(plan.Write)}, b.Plan)
}

// isCostly reports whether a command is one of those that match patterns or read characters. Only they stop at a NUL.
func isCostly(c plan.Command) bool {
	name := filepath.Base(c.Args[0])
	return name != "cut" && name != "tr"
}

func ignoresOrder(p piece) bool {
	if sort, ok := plan.Only[*plan.Sort](p.Plan); ok {
		return slices.ContainsFunc(sort.Key.Keys, key.Key.IsWholeLine)
	}
	tally, ok := plan.Only[*plan.Aggregate](p.Plan)
	return ok && tally.Order == plan.ByKey // lines that a locale ranks alike stay in input order
}
