package optimise

import (
	"slices"

	"github.com/millrace/millrace/internal/engine/agg"
	"github.com/millrace/millrace/internal/key"
	"github.com/millrace/millrace/internal/plan"
)

// countRepeats turns sort | uniq into a count of each different line, so that only those are sorted. Where the locale
// has a say, it is the system's sort that is given them, each after its count.
func countRepeats(a, b piece) plan.Plan {
	uniq, ok := plan.Only[*plan.Uniq](b.Plan)
	from, _ := a.Ends()
	scan, _ := b.Ends()
	if !ok || uniq.Tallied || !from.Bytes || scan.Rows.Input.SkipLines > 0 {
		return nil
	}
	if sort, ok := plan.Only[*plan.Sort](a.Plan); ok && !sort.Unique && sort.Key.Keys[0].IsWholeLine() && !sort.Key.Keys[0].Reverse {
		uniq.Tallied = true
		return append(tally(from, plan.ByKey), b.Plan...)
	}
	sort, ok := plan.Only[*plan.Program](a.Plan)
	if !ok || sort.Sorts == nil || sort.Sorts.Unique || !sort.Sorts.Keys[0].IsWholeLine() {
		return nil
	}
	command, order := &sort.Commands[0], "-sk2"
	if sort.Sorts.Keys[0].Reverse {
		order = "-rsk2"
	}
	command.Args, command.Text = []string{command.Args[0], "-t\t", order}, `sort -t $'\t' `+order
	sort.Sorts.Keys[0].Start.Field, sort.Sorts.Keys, sort.Sorts.Separator = 2, sort.Sorts.Keys[:1], "\t"
	uniq.Tallied, uniq.CountsFirst = true, true
	counted, sorted := plan.ScanBytes(), plan.ScanBytes()
	counted.Stage, sorted.Stage = from.Stage, from.Stage
	counts := tally(from, plan.ByFirstRow)
	counts[1].(*plan.Aggregate).MarksTies = true
	countsFirst := &plan.Uniq{Tallied: true, Marked: true, Partial: true}
	return slices.Concat(counts, plan.Plan{counted, countsFirst, new(plan.Write), sorted, sort, new(plan.Write)}, b.Plan)
}

// tally returns the piece that prints each different line of a scan, with a TAB and its count.
func tally(from *plan.Scan, order plan.GroupOrder) plan.Plan {
	scan := plan.ScanBytes()
	takeInput(scan, from)
	scan.Stage = from.Stage
	line := key.Key{Start: key.Position{Field: 1}, Text: "1-"}
	count := plan.Grouping{Aggregates: []agg.Aggregate{{Name: "count"}}, Key: key.Spec{Keys: []key.Key{line}}, Order: order}
	return plan.Plan{scan, &plan.Aggregate{Grouping: count}, new(plan.Write)}
}
