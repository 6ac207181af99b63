package agg

import (
	"cmp"
	"encoding/binary"
	"io"
	"slices"

	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/row"
)

// A layout turns leading fields and results into a row of the output. The leading fields are those of the key,
// or with EachRow and Running those of the input's row.
type layout struct {
	printer *row.Printer
	names   []string
	lead    int           // how many leading columns have names
	picks   row.Selection // one for each column that is printed; nil prints all
}

// newLayout names the output's columns, of which the given fields of the input lead, and looks up Select among them.
func (p *Plan) newLayout(fields []int) (*layout, error) {
	l := &layout{lead: len(fields)}
	columns := p.Input.Columns
	for _, field := range fields {
		l.names = append(l.names, columns.Name(field-1))
	}
	for i, a := range p.Aggregates {
		name := a.Name
		if field := p.Field(i, len(columns.Names)); field > 0 {
			name += "(" + columns.Name(field-1) + ")"
		}
		l.names = append(l.names, cmp.Or(a.Label, name))
	}
	isEmpty := p.Input.Input.Header && columns.Names == nil // so no name can be looked up, and none is needed
	if err := l.choose(p.Select); err != nil && !isEmpty {
		return nil, err
	}
	if p.Combiner {
		l.names = columns.Names // so that partial results and raw rows can be read together, by the same names
	}
	p.warnOfTakenLabel(l.names)
	l.printer = p.Input.NewPrinter(l.names)
	for i := range l.names {
		isKey := l.picks == nil && i < l.lead || l.picks != nil && l.picks[i].Kind == row.Fields && l.picks[i].From < l.lead
		if isKey && p.Mode == Reduce {
			l.printer.Keys = append(l.printer.Keys, i)
		}
	}
	return l, nil
}

// warnOfTakenLabel speaks up when a name that the user chose is also another column's, which a later reader would take for it.
func (p *Plan) warnOfTakenLabel(names []string) {
	for _, a := range p.Aggregates {
		first := slices.Index(names, a.Label)
		if a.Label != "" && !p.Combiner && slices.Contains(names[first+1:], a.Label) {
			p.Input.Input.Meter.Warnf("two columns of the output are called %s; give %s another name", problem.Quote(a.Label), problem.Quote(a.String()))
			return
		}
	}
}

func (l *layout) choose(items []row.Item) error {
	if items == nil {
		return nil
	}
	all := row.Named(l.names)
	selection, err := all.Select(items, nil)
	if err != nil {
		return err
	}
	if least, _ := selection.Needs(); least > len(l.names) {
		return problem.Usagef("--select: there is no column %d, since the output has %d", least, len(l.names))
	}
	if slices.ContainsFunc(selection, func(p row.Pick) bool { return p.Kind == row.FileName }) {
		return problem.Hint(problem.Usagef("--select: a group may span files, so it has no @file"), "mapper --select '*,@file' makes it a column")
	}
	l.picks, l.names = selection.Singly(nil, len(l.names)), selection.Names(all, len(l.names))
	return nil
}

// append appends one row of output. If there is an out, dst is emptied into it before each giant field.
func (l *layout) append(dst []byte, lead, results [][]byte, outputs []output, out io.Writer) (_ []byte, err error) {
	start := len(dst)
	field := func(column int, text []byte, t row.Type) {
		if len(text) >= giant && out != nil && err == nil {
			_, err = out.Write(dst)
			dst, start = dst[:0], 0
		}
		if len(text) >= hugeLine {
			dst = slices.Grow(withRoom(dst, len(text)), len(text)+hugeLine/2) // with room for what follows, or that would copy it again
		}
		if err == nil {
			dst, err = l.printer.Append(dst, column, text, t)
		}
	}
	// at prints what would be column i without Select.
	at := func(column, i int) {
		switch {
		case i >= l.lead:
			field(column, results[i-l.lead], outputs[i-l.lead].typeOf(results[i-l.lead]))
		case i < len(lead):
			field(column, lead[i], row.Text)
		default:
			field(column, nil, row.Text)
		}
	}
	for column := range l.picks {
		if pick := &l.picks[column]; pick.Kind == row.Constant {
			field(column, []byte(pick.Text), row.Text)
		} else {
			at(column, pick.From)
		}
	}
	for i := 0; l.picks == nil && i < l.lead+len(results); i++ {
		for extra := l.lead; i == l.lead && extra < len(lead); extra++ {
			field(extra+len(results), lead[extra], row.Text) // a field past the names must not take a result's
		}
		at(i, i)
	}
	if err != nil {
		return dst[:start], err
	}
	return l.printer.End(dst, start), nil
}

func (o *output) typeOf(result []byte) row.Type {
	switch {
	case len(result) == 0:
		return row.Missing
	case o.text:
		return row.Text
	}
	return row.Number
}

// planOutput chooses the quickest way to print that gives the right bytes.
func (p *Plan) planOutput() error {
	p.shelf = &shelf{file: spill.New(p.Spill)}
	if p.Input == nil {
		p.asIs, p.numbersAsIs, p.outSep = true, true, p.Sep
		return nil
	}
	fields := p.keyColumns()
	if p.Mode != Reduce {
		fields = upTo(len(p.Input.Columns.Names))
	}
	if p.Mode != Reduce && len(fields) == 0 { // the first row will show how many columns there are
		p.layout = &layout{printer: p.Input.NewPrinter(nil)}
	} else {
		var err error
		p.layout, err = p.newLayout(fields)
		if err != nil {
			return err
		}
	}
	sep, isPlain := p.layout.printer.Separator()
	p.keepsRows = p.layout.printer.Keeps() && p.Select == nil && p.Input.Escape == 0
	if p.Mode != Reduce && p.layout.names == nil && p.Input.PrintsHeader(true) {
		p.keepsRows = false // the header needs a count of the first row's fields
	}
	p.asIs = p.keepsRows && !p.anyBytes
	p.numbersAsIs = p.asIs || isPlain && p.Select == nil && p.Input.To != row.ToJSON && sep != p.point && sep != '-' && !isDigit(sep)
	p.outSep = sep
	return nil
}

// keyColumns lists the fields of the key that have a name in the output.
func (p *Plan) keyColumns() (columns []int) {
	for _, fields := range p.Key {
		last := fields.Last
		if last == ToEnd || last-fields.First > row.MaxFields {
			last = max(len(p.Input.Columns.Names), fields.First)
		}
		for field := fields.First; field <= last && !p.Total; field++ {
			columns = append(columns, field)
		}
	}
	return columns
}

func upTo(n int) []int {
	fields := make([]int, n)
	for i := range fields {
		fields[i] = i + 1
	}
	return fields
}

// Write writes what stands above the output's rows, and then has body write those.
func (p *Plan) Write(w io.Writer, body func(io.Writer) error) error {
	top := row.Top{Header: p.Input.PrintsHeader(true), InBody: p.layout.names == nil}
	if p.Combiner {
		top.Text = p.Input.Top(p.layout.printer).Text
	}
	return p.layout.printer.Write(w, top, body)
}

// AppendLine appends the group's row of output to dst. If it has spilled, no rows can be added afterwards.
func (g *Group) AppendLine(dst []byte) ([]byte, error) {
	p, start := g.plan, len(dst)
	if err := g.settle(); err != nil {
		return dst, err
	}
	switch {
	case p.Mode == Running: // its rows have been printed
	case p.Mode == EachRow:
		var err error
		g.printed, err = g.appendForRows(g.printed[:0])
		g.err = cmp.Or(g.err, err)
		dst, g.printed = appendSized(dst, g.printed), emptied(g.printed)
	case p.asIs:
		dst = g.appendAsIs(dst)
	default:
		return g.appendLaidOut(dst)
	}
	if g.err != nil {
		return dst[:start], g.err
	}
	return dst, nil
}

// writeInPieces writes the row of a group that holds a huge key or value, without putting it together first.
// It reports false if the group is not of that kind.
func (g *Group) writeInPieces(w io.Writer) (bool, error) {
	p := g.plan
	if !p.asIs || p.Combiner || p.Mode != Reduce || len(g.Key) < hugeLine && !g.holdsHugeValue() {
		return false, nil
	}
	if err := g.settle(); err != nil {
		return true, err
	}
	var pieces [][]byte
	if !p.Total {
		pieces = append(pieces, g.Key, []byte{p.Sep})
	}
	for i := range p.outputs {
		o := &p.outputs[i]
		if pick, ok := g.parts[o.parts[0]].(*pick); ok {
			pieces = append(pieces, pick.value, []byte{p.Sep})
		} else {
			pieces = append(pieces, o.result(g, nil, o), []byte{p.Sep})
		}
	}
	pieces[len(pieces)-1][0] = '\n'
	if g.err != nil {
		return true, g.err
	}
	return true, writeAll(w, pieces...)
}

func writeAll(w io.Writer, pieces ...[]byte) error {
	for _, piece := range pieces {
		if _, err := w.Write(piece); err != nil {
			return err
		}
	}
	return nil
}

func (g *Group) appendAsIs(dst []byte) []byte {
	p := g.plan
	if !p.Total {
		dst = append(append(dst, g.Key...), p.Sep)
	}
	if p.Combiner {
		return append(g.appendPartial(dst), '\n')
	}
	for i := range p.outputs {
		dst = append(p.outputs[i].result(g, dst, &p.outputs[i]), p.Sep)
	}
	dst[len(dst)-1] = '\n'
	return dst
}

func (g *Group) appendLaidOut(dst []byte) ([]byte, error) {
	p, results := g.plan, g.results()
	if g.err != nil {
		return dst, g.err
	}
	return p.layout.append(dst, p.SplitKey(&g.key, g.Key), results, p.outputs, nil)
}

// results returns the text of each aggregate, until the group changes.
func (g *Group) results() [][]byte {
	p := g.plan
	g.text, g.pieces = emptied(g.text), g.pieces[:0]
	if p.Combiner {
		g.text = g.appendPartial(g.text)
		return append(g.pieces, g.text)
	}
	for i := range p.outputs {
		if pick, ok := g.parts[p.outputs[i].parts[0]].(*pick); ok {
			g.pieces = append(g.pieces, pick.value) // which may be huge
			continue
		}
		start := len(g.text)
		g.text = p.outputs[i].result(g, g.text, &p.outputs[i])
		g.pieces = append(g.pieces, g.text[start:])
	}
	return g.pieces
}

// appendTotals appends a group's row of output to *out, if that can be done without a Group.
func (s *store) appendTotals(out *[]byte, group int, key []byte) bool {
	p := s.plan
	if !p.onlyTotals || s.notes.has(group) || s.borrowed != nil {
		return false
	}
	line, cells := *out, s.words[group*s.stride:]
	if p.asIs {
		line = appendShort(line, key)
	} else {
		for column, field := range p.SplitKey(&s.key, key) {
			var err error
			line, err = p.layout.printer.Append(line, column, field, row.Text)
			if err != nil {
				return false
			}
		}
	}
	for i := range p.outputs {
		o := &p.outputs[i]
		if !cells[o.cell].IsNumber() {
			return false
		}
		line = cells[o.cell].Append(append(line, p.outSep), o.format)
	}
	line = append(line, '\n')
	*out = line
	return true
}

// appendLoneTotals is appendTotals for the commonest output, a key and one total, and for many groups. They have the
// numbers from first on, and start at the given rows of b. It returns how many it has printed (BenchmarkRuns).
func (s *store) appendLoneTotals(out *[]byte, b *batch, starts []uint32, first int) int {
	p := s.plan
	if !p.onlyTotals || !p.asIs || len(p.outputs) > 1 || p.Round != nil || len(s.notes.tails) > 0 || s.borrowed != nil {
		return 0
	}
	lines, format, done := *out, p.outputs[0].format, 0
	for totals := s.words[first:]; done < len(starts) && totals[done].IsNumber(); done++ {
		lines = append(appendShort(lines, b.key(int(starts[done]))), p.outSep)
		lines = append(totals[done].Append(lines, format), '\n')
	}
	*out = lines
	return done
}

// appendSized and cutSized write and read a text with its size before it.
func appendSized(dst, text []byte) []byte {
	return appendShort(binary.AppendUvarint(dst, uint64(len(text))), text)
}

func cutSized(data []byte) (text, rest []byte) {
	size, n := binary.Uvarint(data)
	return data[n : n+int(size)], data[n+int(size):]
}

// splitSized returns all the texts that appendSized has put in data. It reuses the memory of texts.
func splitSized(texts [][]byte, data []byte) [][]byte {
	texts = texts[:0]
	for len(data) > 0 {
		var text []byte
		text, data = cutSized(data)
		texts = append(texts, text)
	}
	return texts
}
