package grouping

// The input's part of each row is printed as it is read, and travels as the row's payload. It has one piece for each
// stretch of the output's columns between two results.

import (
	"io"
	"slices"

	"github.com/millrace/millrace/internal/engine/agg"
	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/plan"
)

// Window prints every row, and results after it.
func Window(p *piece.Piece, node *plan.Window) error {
	grouped := node.Total || !node.Order.SortsAll()
	in, err := open(p, true)
	if err != nil {
		return err
	}
	defer in.table.Close()
	r := &run{Piece: p, Grouping: &node.Grouping, in: in}
	if r.bound, err = node.Resolve(in.columns); err != nil {
		return err
	}
	config := r.config()
	config.Mode, config.Window, config.GroupLimit = agg.EachRow, node.Rows, p.Memory/4*3 // the rest holds the rows that wait
	if node.Running {
		config.Mode = agg.Running
	}
	layout, err := r.newRowLayout()
	if err != nil {
		return err
	}
	config.Pieces = len(layout.pieces)
	u := &ungrouped{run: r, layout: layout}
	if config.NewEncoder = layout.newEncoder; !grouped {
		config.GroupLimit, config.NewEncoder = p.Memory/2, u.newEncoder
	}
	if err := r.start(config); err != nil {
		return err
	}
	return layout.write(p, func(out io.Writer) error {
		if grouped {
			return r.reduceGrouped(out, layout)
		}
		return u.write(out)
	})
}

// A rowLayout is a layout in which all the input's columns lead.
type rowLayout struct {
	*layout
	asItCame bool // the payload is the row's own text
	least    int  // the fields that such a row is filled up to, so that results stay in their columns
	commas   bool // numbers have them for points
	// stretches are the output, and pieces those of them that are in the payload.
	stretches, pieces []stretch
}

// A stretch is some neighbouring columns of the output: one result, or a piece of the payload.
type stretch struct {
	column int // the first
	source int // which column of agg's has it
	result bool
	picks  row.Selection
}

func (r *run) newRowLayout() (l *rowLayout, err error) {
	in := r.in
	l = &rowLayout{least: len(in.columns.Names), commas: in.options.DecimalComma}
	if in.options.Fill != nil {
		l.least = max(l.least, r.bound.LastRead()+1)
	}
	var picks row.Selection
	if in.columns.IsJSON() {
		picks, err = l.pickMembers(r)
	} else {
		picks, err = l.pickFields(r)
	}
	if err != nil {
		return nil, err
	}
	l.cutStretches(picks)
	return l, nil
}

// pickMembers makes the layout for JSON, and returns a pick for each of its columns, in which the results are Added.
func (l *rowLayout) pickMembers(r *run) (row.Selection, error) {
	items, columns := r.Select, r.in.columns
	if items == nil {
		items = []row.Item{{Kind: row.All}}
	}
	picks, err := columns.Select(items, r.bound.Results)
	if err != nil {
		return nil, err
	}
	l.layout = &layout{printer: r.in.options.NewPrinter(picks.Names(columns, 0)), top: row.Top{Header: r.in.header}}
	return picks.Singly(nil, 0), nil
}

// pickFields is pickMembers for a table.
func (l *rowLayout) pickFields(r *run) (picks row.Selection, err error) {
	in := r.in
	width := len(in.columns.Names)
	l.asItCame = in.options.NewPrinter(append(slices.Clip(in.columns.Names), r.bound.Results...)).Keeps() && r.Select == nil && in.options.Escape == 0
	if width == 0 && (!l.asItCame || in.header) { // only the first row can show how many columns there are
		first, err := in.table.FirstRow()
		if err != nil {
			return nil, err
		}
		if width, in.header = len(first), in.header && first != nil; first == nil && r.Select != nil {
			r.Grouping = new(*r.Grouping)
			r.Select = nil // there is no row to select from
		}
	}
	var names []string
	for i := range width {
		names = append(names, in.columns.Name(i))
	}
	if l.layout, err = r.layoutOf(width, append(names, r.bound.Results...)); err != nil {
		return nil, err
	}
	l.printer.Keys, picks = nil, l.picks
	if picks == nil {
		picks = row.Selection{{From: width * bit(l.asItCame), To: width + l.results}}.Singly(nil, 0)
	}
	for i := range picks {
		if picks[i].Kind == row.Fields && picks[i].From >= width {
			picks[i] = row.Pick{Kind: row.Added, From: picks[i].From - width}
		}
	}
	if l.picks == nil && !l.asItCame { // a field past the names must not take a result's place
		picks = append(picks, row.Pick{From: width, To: row.ToEnd})
	}
	return picks, nil
}

func (l *rowLayout) cutStretches(picks row.Selection) {
	first := 0
	if l.asItCame {
		l.stretches, first = []stretch{{}}, max(l.lead, 1)
	}
	for i, pick := range picks {
		switch last := len(l.stretches) - 1; {
		case pick.Kind == row.Added:
			l.stretches = append(l.stretches, stretch{column: first + i, source: pick.From, result: true})
		case last >= 0 && !l.stretches[last].result:
			l.stretches[last].picks = append(l.stretches[last].picks, pick)
		default:
			l.stretches = append(l.stretches, stretch{column: i, picks: row.Selection{pick}})
		}
	}
	for i := range l.stretches {
		if s := &l.stretches[i]; !s.result {
			s.source, l.pieces = len(l.pieces), append(l.pieces, *s)
		}
	}
	for i := range l.stretches {
		l.stretches[i].source += len(l.pieces) * bit(l.stretches[i].result)
	}
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
