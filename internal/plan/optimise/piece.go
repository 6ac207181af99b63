package optimise

import (
	"slices"

	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/plan"
)

// A piece is a Scan, some nodes and a Write, with the schema before each node and after the last.
type piece struct {
	plan.Plan
	schemas []plan.Schema
}

// bound appends the pieces of p to those before it. Nothing is known of one that does not bind: its run will say why.
func bound(before []piece, p plan.Plan) []piece {
	for _, nodes := range p.Pieces() {
		var in plan.Schema
		if len(before) > 0 {
			in = before[len(before)-1].printed()
		}
		schemas, err := nodes.BindAfter(in)
		if err != nil {
			schemas = make([]plan.Schema, len(nodes)+1)
		}
		before = append(before, piece{nodes, schemas})
	}
	return before
}

func joined(pieces []piece) (p plan.Plan) {
	for _, each := range pieces {
		p = append(p, each.Plan...)
	}
	return p
}

func (p piece) read() plan.Schema    { return p.schemas[1] }
func (p piece) printed() plan.Schema { return p.schemas[len(p.Plan)] }

// nodes returns those between the piece's ends.
func (p piece) nodes() []plan.Node { return p.Plan[1 : len(p.Plan)-1] }

// inPairs makes a rule of a function that is given each two pieces of which the second reads just what the first
// prints. It returns what takes their place, or nil. A plan that has no node of the type Needed is spared the binding.
func inPairs[Needed plan.Node](replace func(a, b piece) plan.Plan) func(plan.Plan) plan.Plan {
	isNeeded := func(node plan.Node) bool {
		_, is := node.(Needed)
		return is
	}
	return func(p plan.Plan) plan.Plan {
		if !slices.ContainsFunc(p, isNeeded) {
			return p
		}
		var done []piece
		for _, next := range p.Pieces() {
			done = bound(done, next)
			if at := len(done) - 2; at >= 0 && flows(done[at], done[at+1]) {
				if both := replace(done[at], done[at+1]); both != nil {
					done = bound(done[:at], both)
				}
			}
		}
		return joined(done)
	}
}

func flows(a, b piece) bool {
	_, write := a.Ends()
	scan, _ := b.Ends()
	return write.IsPiped() && scan.IsPiped()
}

// readsBack reports whether a scan, which has bound to read, gets the very rows that a piece prints, and makes the
// same of their values as that piece's own scan does. Nodes may then move from one side of the Write to the other.
func readsBack(a piece, scan *plan.Scan, read plan.Schema) bool {
	from, write := a.Ends()
	printed := a.printed()
	if printed.Scan == nil || read.Scan == nil || !write.IsPiped() || write.To != row.AsInput || write.PrintHeader != nil || !sameRows(printed, read) {
		return false
	}
	first, second := &from.Rows, &scan.Rows
	if printed.Header && printed.Names == nil && printed.Format.Syntax != row.JSON { // so neither is the format known
		return false
	}
	return keepsAll(first) && keepsAll(second) && slices.Equal(first.Missing, second.Missing) && first.DecimalComma == second.DecimalComma &&
		first.AsIs == second.AsIs && first.Input.Raw == second.Input.Raw && first.Input.Zero == second.Input.Zero &&
		second.Names == nil && second.Input.SkipLines == 0 && second.Input.Encoding == "" && second.Input.Records == nil
}

func sameRows(a, b plan.Schema) bool {
	return a.Format == b.Format && a.Header == b.Header && slices.Equal(a.Names, b.Names)
}

// keepsAll reports whether no line is passed over or mended.
func keepsAll(o *row.Options) bool { return o.Input.Comment == "" && o.Fill == nil && !o.SkipBad }

func passesRows(a, b piece) bool {
	scan, _ := b.Ends()
	return flows(a, b) && readsBack(a, scan, b.read())
}

// showsTypesOf reports whether b would print Parquet's types if it read a's input. In bash those end at the first bar.
func showsTypesOf(a, b piece) bool {
	from, _ := a.Ends()
	_, write := b.Ends()
	return from.Rows.Typed && write.ShowsTypes()
}

// takeInput makes one scan read what another does.
func takeInput(scan, from *plan.Scan) {
	scan.Files, scan.From, scan.Size = from.Files, from.From, from.Size
	scan.Rows.Input.SkipLines += from.Rows.Input.SkipLines
	scan.Rows.Input.Verbatim = from.Rows.Input.Verbatim
}

// withoutSort returns b, reading what the sort before it would have read.
func withoutSort(a, b piece) plan.Plan {
	from, _ := a.Ends()
	scan, _ := b.Ends()
	from.Stage, from.Rows.RefuseTotals = scan.Stage, scan.Rows.RefuseTotals
	return append(plan.Plan{from}, b.Plan[1:]...)
}

// onlySorts returns a piece's Sort, if it prints all its rows as they are, in the order of its keys.
func onlySorts(p piece) *plan.Sort {
	sort, ok := plan.Only[*plan.Sort](p.Plan)
	if !ok || sort.Mode != plan.Sorting || sort.Random || sort.Per.IsList() || sort.Top > 0 || sort.Unique || sort.Select != nil {
		return nil
	}
	return sort
}
