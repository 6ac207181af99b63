package grouping

// The input's part of each row is printed as it is read, and travels as the row's payload. It has one piece for each
// stretch of the output's columns between two results, and each piece but the last has its size before it.

import (
	"encoding/binary"
	"io"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/agg"
	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/format/rawjson"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/scan"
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
	u := &ungrouped{run: r, layout: layout}
	if config.NewEncoder = layout.newEncoder; !grouped {
		config.GroupLimit, config.NewEncoder = p.Memory/2, u.newEncoder
	}
	if err := r.start(config); err != nil {
		return err
	}
	return layout.write(p, func(out io.Writer) error {
		if grouped {
			return r.reduceGrouped(out, layout.payload())
		}
		return u.write(out)
	})
}

// A rowLayout is a layout in which all the input's columns lead.
type rowLayout struct {
	*layout
	asItCame bool   // the payload is the row's own text
	least    int    // the fields that such a row is filled up to, so that results stay in their columns
	digits   string // the bytes that a result may hold, if it is a number
	pieces   []stretch
}

// A stretch is some neighbouring columns of the output: one result, or a piece of the payload.
type stretch struct {
	column int // the first
	result int // or -1
	picks  row.Selection
	sized  bool
}

func (r *run) newRowLayout() (l *rowLayout, err error) {
	in := r.in
	l = &rowLayout{digits: "-.0123456789", least: len(in.columns.Names)}
	if in.options.DecimalComma {
		l.digits += ","
	}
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
		l.pieces, first = []stretch{{result: -1}}, max(l.lead, 1)
	}
	for i, pick := range picks {
		switch last := len(l.pieces) - 1; {
		case pick.Kind == row.Added:
			l.pieces = append(l.pieces, stretch{column: first + i, result: pick.From})
		case last >= 0 && l.pieces[last].result < 0:
			l.pieces[last].picks = append(l.pieces[last].picks, pick)
		default:
			for j := range l.pieces {
				l.pieces[j].sized = l.pieces[j].result < 0
			}
			l.pieces = append(l.pieces, stretch{column: i, result: -1, picks: row.Selection{pick}})
		}
	}
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// payload returns what prints the input's part of a row, or nil if the output has none.
func (l *rowLayout) payload() agg.Payload {
	switch {
	case l.asItCame:
		return l.appendAsItCame
	case slices.ContainsFunc(l.pieces, func(s stretch) bool { return s.result < 0 }):
		return l.appendPieces
	}
	return nil
}

func (l *rowLayout) appendAsItCame(dst []byte, rows batch.Batch, at int) (_ []byte, err error) {
	b := rows.(*row.Batch)
	width := b.Width(at)
	dst = scan.AppendShort(dst, b.Data[b.Row(at).Start:b.Raw(at, width-1).End])
	for i := width; i < l.least && err == nil; i++ {
		dst, err = l.printer.Append(dst, i, b.Text(b.Field(at, i)), batch.String)
	}
	if err != nil {
		return dst, b.Fault(at, err)
	}
	return dst, nil
}

// pieceSize is the length of the size before a piece.
const pieceSize = 4

func (l *rowLayout) appendPieces(dst []byte, rows batch.Batch, at int) (_ []byte, err error) {
	b := rows.(*row.Batch)
	for i := range l.pieces {
		s := &l.pieces[i]
		if s.sized {
			dst = append(dst, make([]byte, pieceSize)...)
		}
		start := len(dst)
		if dst, err = l.appendPicks(dst, b, at, s); err != nil {
			return dst, b.Fault(at, err)
		}
		if s.sized {
			binary.LittleEndian.PutUint32(dst[start-pieceSize:], uint32(len(dst)-start))
		}
	}
	return dst, nil
}

func (l *rowLayout) appendPicks(dst []byte, b *row.Batch, at int, s *stretch) (_ []byte, err error) {
	for i := 0; i < len(s.picks) && err == nil; i++ {
		switch pick := &s.picks[i]; pick.Kind {
		case row.Constant:
			dst, err = l.printer.Append(dst, s.column+i, []byte(pick.Text), batch.String)
		case row.All:
			dst, err = l.printer.Append(dst, s.column+i, rawjson.AppendWithout(nil, b.Text(b.Row(at)), pick.Except), batch.Literal)
		default:
			end := pick.To
			if end == row.ToEnd {
				end = b.Width(at)
			}
			for field := pick.From; field < end && err == nil; field++ {
				dst, err = l.printer.Append(dst, s.column+i+field-pick.From, b.Text(b.Field(at, field)), b.Type(at, field))
			}
		}
	}
	return dst, err
}

// newEncoder returns what prints rows of a payload and results, for one goroutine.
func (l *rowLayout) newEncoder() agg.Encoder {
	if l.payload() == nil {
		picked := make(batch.Columns, len(l.pieces))
		return func(dst []byte, rows batch.Columns) ([]byte, error) {
			for i := range picked {
				picked[i] = rows[1+l.pieces[i].result]
			}
			dst, _, err := l.printer.AppendColumns(dst, picked, 0, rows.Len())
			return dst, err
		}
	}
	return func(dst []byte, rows batch.Columns) (_ []byte, err error) {
		sep, plain := l.printer.Separator()
		plain = plain && !strings.ContainsRune(l.digits, rune(sep))
		for r := range rows.Len() {
			start, payload := len(dst), rows[0].At(r)
			for i := 0; i < len(l.pieces) && err == nil; i++ {
				switch s, column := &l.pieces[i], &rows[1+l.pieces[i].result]; {
				case s.sized:
					size := binary.LittleEndian.Uint32(payload)
					dst, payload = scan.AppendShort(dst, payload[pieceSize:][:size]), payload[pieceSize+size:]
				case s.result < 0:
					dst = scan.AppendShort(dst, payload)
				case plain && column.Type == batch.Number && i > 0:
					dst = scan.AppendShort(append(dst, sep), column.At(r))
				default:
					dst, err = l.printer.Append(dst, s.column, column.At(r), column.TypeAt(r))
				}
			}
			if err != nil {
				return dst[:start], err
			}
			dst = l.printer.End(dst, start)
		}
		return dst, nil
	}
}
