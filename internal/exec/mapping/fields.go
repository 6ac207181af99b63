package mapping

import (
	"cmp"
	"slices"

	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/format/guard"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/plan"
)

// fields is the kind whose records are the rows of the input.
type fields struct {
	*plan.Recipe
	unused    func() map[string]bool // the output's columns that the next stage ignores
	feed      *piece.Feed            // to that stage, if it may ask for fewer rows
	sayTotals func()                 // tells it that a row of totals has been kept
	taskStdin bool                   // the input is a split of a Hadoop job, which may have no header

	table     *row.Table
	printer   *row.Printer
	first     *plan.Binding // for the first file
	add       row.Adder     // if set, the rows go to a Parquet file as columns
	converts  bool          // see listMembers
	unpivoted [][]string    // the members that an Unpivot takes out of an object
	members   []int         // for each column that is added to an object: the field that holds the member of its name
}

func (k *fields) prepare(opts *row.Options) error {
	opts.SameHeader = k.PrintsAll() || opts.Names == nil && (!opts.PicksOnly || opts.Fill != nil)
	return nil
}

func (k *fields) start(table *row.Table) (_ *row.Printer, _ row.Top, err error) {
	if k.table = table; table.OnTotals == nil && !table.AsIs {
		table.OnTotals = func() {} // only the steps can tell whether it passes on
	}
	if table.Input.Header && table.Columns.Names == nil && !k.taskStdin {
		k.printer, _ = output(k.Recipe, table, nil) // there is not even a header, and so no name to look up
		return k.printer, table.Top(k.printer), nil
	}
	k.first, err = k.bindTo(table.Columns)
	if err != nil {
		return nil, row.Top{}, err
	}
	printer, top := output(k.Recipe, table, k.first.Names)
	if k.KeepsRecords() {
		top = table.Top(printer)
	}
	k.printer = printer
	return printer, top, guard.Watch(table, k.use())
}

// use returns what the guards must know. Fields that only pass on with their row are not used.
func (k *fields) use() guard.Use {
	use := guard.Use{Paths: k.first.Paths}
	for _, pick := range k.first.Picks() {
		switch single := pick.To == pick.From+1; {
		case pick.From < 0:
			use.All = true
		case pick.To == row.ToEnd && k.first.Verbatim:
		case pick.To == row.ToEnd:
			use.All, use.Columns = true, append(use.Columns, guard.Column{Index: pick.From})
		default:
			use.Columns = append(use.Columns, guard.Column{Index: pick.To - 1, Numbered: single && pick.Numbered})
		}
	}
	return use
}

func (k *fields) bindTo(columns *row.Columns) (*plan.Binding, error) {
	if k.table.Syntax == row.JSON {
		return k.bindJSON()
	}
	b := &plan.Binding{Columns: columns, Verbatim: k.KeepsRecords() && k.table.NewPrinter(nil).Keeps(), Unnamed: k.taskStdin && k.table.Input.Header && k.table.Names == nil}
	// Without names, only the first row can tell which numbers the columns have that come after a range like 2-.
	if columns.Names == nil && (k.Unpivots || k.table.To == row.ToJSON || k.table.PrintsHeader(false)) {
		first, err := k.table.FirstRow()
		if err != nil {
			return nil, err
		}
		b.Width = len(first)
	}
	return b, k.Bind(b)
}

type fieldMapper struct {
	*shaper
	kind    *fields
	batch   *row.Batch
	objects objectPrinter
}

func (k *fields) newMapper(reader *row.Reader) func(*sink) error {
	m := &fieldMapper{shaper: newShaper(k.Recipe, k.table, reader, k.printer), kind: k}
	switch m.compacts = k.converts; {
	case k.converts:
	case k.add != nil:
		m.printRun = m.addColumns
	case k.printsObjects():
		m.printRun = m.printObjects
	case k.KeepsRecords() && k.printer.Keeps():
		m.printRun = m.printLines
	}
	return m.mapBlock
}

// begin looks up the names again if this file has others than the last, and tells the reader what is needed.
func (m *fieldMapper) begin() (err error) {
	columns := m.reader.Columns
	if m.Binding != nil && (m.JSON || slices.Equal(columns.Names, m.Columns.Names)) {
		return nil
	}
	b := m.kind.first
	if b == nil || !b.JSON && !slices.Equal(columns.Names, b.Columns.Names) {
		b, err = m.kind.bindTo(columns)
	}
	if err != nil {
		return err
	}
	m.use(b)
	needs := row.Needs{Most: max(b.Most, 1), Skip: row.SkipSpaces, Paths: b.Paths}
	switch {
	case m.Pairs:
	case len(columns.Names) == 1: // an empty line is then a row of empty fields
		needs.Skip = row.SkipNone
	default:
		needs.Skip = row.SkipEmpty
	}
	// A row that a step drops need not have what would be printed of it.
	m.checks = m.table.Fill == nil && (m.Computes() || b.JSON && m.PrintsAll() && !m.compacts)
	if !m.checks && len(b.Required) > 0 {
		needs.Least = slices.Max(b.Required) + 1
	}
	if m.kind.add != nil {
		needs.Most = row.ToEnd
	}
	m.reader.Needs = needs
	return nil
}

func (m *fieldMapper) mapBlock(out *sink) error {
	if err := m.begin(); err != nil {
		return err
	}
	m.heedWish()
	if m.heedUnused(); m.reader.Block.Piece != nil {
		return m.mapColumns(out)
	}
	if m.table.Syntax == row.CSV && !m.Pairs && (out.use != nil || !m.onlyPicks()) {
		m.reader.Skip = row.SkipSeparators
	}
	m.reader.Chunk = chunkFor(m.reader.Block)
	for {
		batch, err := m.reader.Next()
		if batch == nil {
			return err
		}
		m.batch = batch
		m.uniform, m.blanks = batch.Alike(), nil
		if batch.HasBlanks() && !m.Verbatim {
			m.uniform, m.blanks = false, batch
		}
		// Where the steps keep few rows, a look at those costs less than one at the whole batch.
		m.plain = out.use != nil && m.kept*8 >= batch.Len() && m.table.Input.CREndsLine() && !m.reader.Block.HasCR && batch.Unbroken()
		m.kept = 0
		m.grid = nil
		if batch.Stretches() && !m.Pairs && m.printer.Keeps() && m.table.Input.CREndsLine() && !m.reader.Block.HasCR {
			m.grid = batch
		}
		if err := cmp.Or(m.shape(out, batch, batch.Data), m.noteTotals(out)); err != nil {
			return err
		}
	}
}

// noteTotals deals with a row of totals, if that was the last batch and the steps have kept it.
func (m *fieldMapper) noteTotals(out *sink) error {
	switch {
	case !m.reader.AtTotals() || m.kept == 0:
	case out.use != nil:
		return m.reader.RefuseTotals()
	default:
		m.kind.sayTotals()
	}
	return nil
}

// onlyPicks reports whether a blank row would stay blank, and so may pass on.
func (m *fieldMapper) onlyPicks() bool {
	return m.Distinct == nil && len(m.Replaced) == 0 && !slices.ContainsFunc(m.Sources, func(from plan.Source) bool { return from.Kind != row.Fields })
}

// chunkFor returns a size of batch that nearly fills a window of the steps, even where rows are long.
func chunkFor(block *input.Block) int {
	const rows = 240
	return min(max(len(block.Data)/max(block.Lines, 1)*rows, row.DefaultChunk), 4*row.DefaultChunk)
}

// printLines prints the current run as it came, and copies neighbouring rows as one.
func (m *fieldMapper) printLines() error {
	var thinned bool
	if m.out.lines, thinned = m.omit.thinner.Append(m.out.lines, nil, m.batch, m.rows, "", "\n"); thinned {
		return m.out.makeRoom()
	}
	var stretch row.Span
	for _, r := range m.rows {
		line := m.batch.Row(int(r))
		if line.Start != stretch.End {
			m.out.lines = append(m.out.lines, m.batch.Text(stretch)...)
			stretch.Start = line.Start
		}
		stretch.End = line.End + 1
	}
	m.out.lines = append(m.out.lines, m.batch.Text(stretch)...)
	return m.out.makeRoom()
}

func (k *fields) finish(*sink, notes) error { return nil }
