package piece

// A spreadsheet's last row of totals is bad for reducer. A stage before that prints the row as it would any other, and
// says so, since by the time it arrives it may have lost its place and its label.

import (
	"errors"
	"slices"

	"github.com/millrace/millrace/internal/engine/join"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/problem"
)

// SayTotals tells the next stage that a row of totals is among those that it gets.
func (p *Piece) SayTotals() {
	if inMemory, ok := p.Stdout.(interface{ SayTotals() }); ok {
		inMemory.SayTotals()
	} else if p.links != nil {
		p.links.reader.SayTotals()
	}
}

// watchTotals has a piece that keeps all its rows say so of a table's. Steps that may drop some say it themselves.
func (p *Piece) watchTotals(t *row.Table) {
	if t.OnTotals == nil && !t.AsIs && p.keepsAllRows() {
		t.OnTotals = p.SayTotals
	}
}

// hearTotals takes in what the writer of a block has said.
func (p *Piece) hearTotals(t *row.Table, b *input.Block) error {
	switch {
	case !b.Totals || t.AsIs:
	case t.RefuseTotals:
		return problem.Hint(errors.New("an earlier stage has passed on a file's last row, which seems to hold totals that would count twice"),
			`leave it out there, as with --where '$1 != "Total"'; if it is a row like the others, --as-is keeps it`)
	case p.keepsAllRows():
		p.SayTotals()
	}
	return nil
}

func (p *Piece) keepsAllRows() bool {
	return !slices.ContainsFunc(p.Nodes, func(node plan.Node) bool {
		switch node := node.(type) {
		case *plan.Project, *plan.Extend:
			return false
		case *plan.Sort:
			return node.Top > 0
		case *plan.Route:
			return node.Command != "" || node.Output == plan.OneBucket
		case *plan.Join:
			return p.isSide || node.Kind != join.Left && node.Kind != join.Full && node.Kind != join.AsOf
		}
		return true
	})
}
