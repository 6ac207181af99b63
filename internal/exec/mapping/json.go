package mapping

// JSON has no header, and each row may have other members. Where all are wanted, each row keeps its own: a printer that
// makes a table of them finds its columns.

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/expr"
	"github.com/millrace/millrace/internal/format/rawjson"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/sys/mem"
)

// printsObjects reports whether the output is the input's objects, printed anew with the added columns.
func (k *fields) printsObjects() bool {
	t := k.table
	if t.To == row.AsInput {
		return t.Syntax == row.JSON && len(k.Lists) == 0 && !k.KeepsRecords()
	}
	return t.Syntax == row.JSON && len(k.Lists) == 0 && (t.To == row.ToJSON || t.Names == nil)
}

func (k *fields) bindJSON() (*plan.Binding, error) {
	b := &plan.Binding{Columns: k.table.Columns, JSON: true, Verbatim: k.printsObjects() || k.KeepsRecords() && k.table.To == row.AsInput}
	if err := k.Bind(b); err != nil {
		return nil, err
	}
	if k.printsObjects() {
		b.Sources, b.Names = nil, []string{row.Members}
		if b.Program != nil {
			for _, field := range b.Program.Gathered() {
				k.unpivoted = append(k.unpivoted, b.Paths[field])
			}
		}
		for _, name := range k.Computed() {
			if b.Program.Columns()[b.Defined(name)].Gathered {
				continue
			}
			b.Sources = append(b.Sources, plan.Source{Pick: row.Pick{Kind: row.Added, From: b.Defined(name), As: name}})
			k.members = append(k.members, b.PathField([]string{name}))
		}
	}
	if k.Pairs {
		return b, nil
	}
	var printed [][]string
	for _, from := range b.Sources {
		if from.Kind == row.Fields {
			printed = append(printed, b.Paths[from.From:from.To]...)
		}
	}
	return b, k.table.FlattenIfNested(printed)
}

// objects returns the objects of the current run, less some members.
func (s *shaper) without(except [][]string, own *batch.Builder) batch.Column {
	own.Reset()
	for _, r := range s.rows {
		line := s.in.Row(int(r))
		own.Add(rawjson.AppendWithout(own.Data, s.data[line.Start:line.End], except))
	}
	column := own.Done()
	column.Type = batch.Literal
	return column
}

// An objectPrinter holds the memory of printObjects.
type objectPrinter struct {
	order         []int // the added columns, by where they go in the object
	object, spare []byte
}

// printObjects prints each object of the current run with the added columns in place of the members
// of their names, or else at its end.
func (m *fieldMapper) printObjects() error {
	m.gathered = m.gathered[:0]
	for i, from := range m.Sources {
		m.gathered = append(m.gathered, m.texts(from, i))
	}
	for at, r := range m.rows {
		line := m.batch.Row(int(r))
		if size := line.End - line.Start + m.gatheredSize(at); size > m.out.limit {
			if err := m.out.expect(size); err != nil {
				return err
			}
			mem.Discard(m.objects.object)
			m.objects.object = make([]byte, 0, size+size/16)
		}
		start := len(m.out.lines)
		err := m.editObject(at, int(r))
		if err == nil {
			m.out.lines, err = m.printer.Append(m.out.lines, 0, m.objects.object, batch.Literal)
		}
		if err == nil {
			m.out.lines = m.printer.End(m.out.lines, start)
		} else {
			m.out.lines = m.out.lines[:start]
			m.dropKey(len(m.rows) - at - 1)
			if err := m.reject(int(r), err); err != nil {
				return err
			}
		}
		if err := m.out.makeRoom(); err != nil {
			return err
		}
	}
	return nil
}

// editObject makes the object for row r, which is at that place in the current run.
func (m *fieldMapper) editObject(at, r int) (err error) {
	p, batch, members := &m.objects, m.batch, m.kind.members
	line := batch.Row(r)
	closing := line.Start + bytes.LastIndexByte(batch.Text(line), '}')
	place := func(column int) row.Span {
		if batch.Has(r, members[column]) {
			return batch.Raw(r, members[column])
		}
		return row.Span{Start: closing, End: closing}
	}
	p.order, p.object = p.order[:0], p.object[:0]
	for column := range members {
		p.order = append(p.order, column)
	}
	slices.SortStableFunc(p.order, func(a, b int) int { return place(a).Start - place(b).Start })
	for _, column := range p.order {
		old, values := place(column), &m.gathered[column]
		p.object = append(p.object, batch.Data[line.Start:old.Start]...)
		line.Start = old.End
		if old.Start == closing {
			if !bytes.HasSuffix(bytes.TrimSpace(p.object), []byte("{")) {
				p.object = append(p.object, ',')
			}
			p.object, _ = row.AppendJSONString(p.object, []byte(m.Sources[column].As))
			p.object = append(p.object, ':')
		}
		if p.object, err = row.AppendJSON(p.object, values.At(at), values.TypeAt(at)); err != nil {
			return err
		}
	}
	p.object = append(p.object, batch.Text(line)...)
	if m.Unpivots {
		return m.unpivotObject(r)
	}
	return nil
}

// unpivotObject takes out of the edited object the members that have become rows. It fails if one that stays was replaced.
func (m *fieldMapper) unpivotObject(r int) error {
	p, paths := &m.objects, m.kind.unpivoted
	for _, name := range expr.UnpivotNames {
		listed := func(path []string) bool { return slices.Equal(path, []string{name}) }
		if slices.ContainsFunc(paths, listed) {
			paths = slices.DeleteFunc(slices.Clone(paths), listed)
		} else if column := slices.IndexFunc(m.Sources, func(s plan.Source) bool { return s.As == name }); m.batch.Has(r, m.kind.members[column]) {
			return problem.Hint(fmt.Errorf("--unpivot would replace the member %q", name), "rename it in a stage before, with --select")
		}
	}
	p.spare = rawjson.AppendWithout(p.spare[:0], p.object, paths)
	p.object, p.spare = p.spare, p.object
	return nil
}
