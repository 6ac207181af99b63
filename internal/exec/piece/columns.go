package piece

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/millrace/millrace/internal/datatype"
	"github.com/millrace/millrace/internal/format/parquet"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/plan"
)

// SetMemory gives the piece its share. If both its operator and its output hold rows, they share that in turn.
func (p *Piece) SetMemory(memory int64) {
	p.Memory, p.writerMemory = memory, 0
	for _, node := range p.Nodes {
		if holder, ok := node.(plan.Holder); ok && holder.Holds() && p.Write.Holds() {
			p.Memory, p.writerMemory = memory-memory/4, memory/3 // a writer takes about two thirds of what it is given
		}
	}
}

// setTypes adds what the Write says of types.
func (p *Piece) setTypes(opts *row.Options) {
	opts.Types = row.Types{
		Declared: p.Write.Types, Find: p.Write.FindTypes, Inherited: p.inherited, Stage: p.Write.Stage,
		Resources: parquet.Resources{Memory: cmp.Or(p.writerMemory, p.Memory), Workers: p.Workers, Spill: p.Spill},
	}
}

// inherited returns the type that a column of the output had in a Parquet file, or nil.
func (p *Piece) inherited(name string) *datatype.Type {
	if name = plan.NameBefore(p.Nodes, name); name == "" {
		return nil
	}
	left, right := p.Opened.both()
	if left != nil && (left.Columns.Type(name) != nil || left.Columns.Has(name)) {
		return left.Columns.Type(name)
	}
	if right == nil {
		return nil
	}
	return cmp.Or(right.Columns.Type(name), right.Columns.Type(strings.TrimSuffix(name, "_2"))) // as a join calls a name that both sides have
}

// Opened are the tables of a piece: its own, and that of a join's other side.
type Opened struct{ left, right atomic.Pointer[openTable] }

type openTable struct {
	*row.Table
	scan *plan.Scan
}

func (o *Opened) note(p *Piece, table *row.Table) {
	if p.isSide {
		o.right.Store(&openTable{table, p.Scan})
	} else {
		o.left.Store(&openTable{table, p.Scan})
	}
}

func (o *Opened) both() (left, right *openTable) { return o.left.Load(), o.right.Load() }

// known returns the table's Scan, with all that is known now that it is open.
func (t *openTable) known() *plan.Scan {
	scan := *t.scan
	scan.From, scan.Rows, scan.Columns = nil, t.Options, t.Columns.WithPaths()
	scan.Rows.Names = nil
	return &scan
}

// bind returns the piece's nodes, with what is known of its open tables, and their schemas. If names are given, they are
// those of the piece's own side. It returns no schemas while that side is not open, or if the nodes do not bind.
func (p *Piece) bind(names []string) (plan.Plan, []plan.Schema) {
	left, right := p.Opened.both()
	if left == nil || p.isSide && right == nil {
		return nil, nil
	}
	nodes := slices.Concat(plan.Plan{left.known()}, p.Nodes, plan.Plan{p.Write})
	if join, ok := nodes[len(nodes)-2].(*plan.Join); ok && right != nil {
		join = new(*join)
		join.Right, nodes[len(nodes)-2] = *right.known(), join
	}
	if names != nil {
		nodes.Scans()[p.side()].Columns = names
	}
	schemas, _ := nodes.Bind() // the operator reports a fault
	return nodes, schemas
}

// side returns the place of the piece's Scan among those of its plan.
func (p *Piece) side() int {
	if p.isSide {
		return 1
	}
	return 0
}

// needs returns the columns that matter of each Scan, now that some of the output's may be known not to.
func (p *Piece) needs(nodes plan.Plan, schemas []plan.Schema) []plan.Set {
	var wanted plan.Set
	if unused, names := p.Unused(), schemas[len(nodes)].Names; len(unused) > 0 && names != nil {
		wanted = plan.Set{}
		for _, name := range names {
			if !unused[name] {
				wanted[name] = true
			}
		}
	}
	return nodes.ScanNeeds(schemas, wanted)
}

// newWanted returns a function that says which of the input's columns matter, given their names. It is asked for each row
// group of a Parquet file, and to bind the plan each time took a twentieth of a short query.
func (p *Piece) newWanted() func(names []string) map[string]bool {
	type facts struct {
		left, right *openTable
		unused      int // they only ever grow
	}
	var (
		mu        sync.Mutex
		last      facts
		lastNames []string
		wanted    map[string]bool
	)
	return func(names []string) map[string]bool {
		mu.Lock()
		defer mu.Unlock()
		now := facts{unused: len(p.Unused())}
		if now.left, now.right = p.Opened.both(); wanted != nil && now == last && slices.Equal(names, lastNames) {
			return wanted
		}
		last, lastNames, wanted = now, slices.Clone(names), nil
		if nodes, schemas := p.bind(names); schemas != nil {
			wanted = p.needs(nodes, schemas)[p.side()]
		}
		return wanted
	}
}
