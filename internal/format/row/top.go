package row

import (
	"bytes"
	"io"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/format/display"
	"github.com/millrace/millrace/internal/io/input"
)

// A Top is what stands above the rows of the output.
type Top struct {
	Comments input.Comments
	Header   bool   // whether there is one
	Text     string // if set, the header as it came, which stands in place of the printer's names
	InBody   bool   // the body writes the header itself, as its first row
}

// Top returns what stands above the table's rows, where those pass on unchanged. By default that is the comments, if
// the format is kept, and the header, if one was read.
func (t *Table) Top(p *Printer) Top {
	top := Top{Header: t.PrintsHeader(true)}
	if p.keeps {
		top.Comments = t.Source.Comments()
	}
	if p.keeps && t.Columns.fromHeader() {
		top.Text = t.Columns.header.Text
	}
	return top
}

// PrintsHeader reports whether the output has a header. usually says whether it would, given that one was read.
func (t *Table) PrintsHeader(usually bool) bool {
	if t.To == ToMarkdown {
		return true
	}
	if t.PrintHeader != nil {
		return *t.PrintHeader
	}
	// Rows of JSON have names, which all but TSV would otherwise lose.
	return usually && (t.Columns.header != nil || t.Syntax == JSON && t.To != ToTSV)
}

// Header returns the line that names the columns, less its end, or "" if there are no names or the style has no header.
func (p *Printer) Header(top Top) (string, error) {
	if top.Text != "" || len(p.names) == 0 || p.style == ToJSON {
		return top.Text, nil
	}
	var line []byte
	for i := range p.names {
		var err error
		line, err = p.appendField(line, i, []byte(p.Name(i)), batch.String)
		if err != nil {
			return "", err
		}
	}
	return string(line), nil
}

// AppendTop appends all that an output starts with. Unless it NeedsRows, the rows may follow with no call of Write.
func (p *Printer) AppendTop(dst []byte, top Top) ([]byte, error) {
	switch {
	case p.misnamed != nil:
		return dst, p.misnamed
	case p.style == ToJSON && len(p.names) > MaxMembers:
		return dst, errTooManyMembers
	case p.style == ToExcel:
		dst = append(dst, byteOrderMark...)
	}
	dst = append(dst, top.Comments.Above...)
	if top.Header && !top.InBody && p.style != ToJSON && !p.numbers(top) {
		header, err := p.Header(top)
		if err != nil {
			return dst, err
		}
		dst = append(append(dst, header...), p.end...)
	}
	return append(dst, top.Comments.Below...), nil
}

// NeedsRows reports whether the output's first lines depend on its rows.
func (p *Printer) NeedsRows(top Top) bool {
	return p.gathers || p.tabulates || p.style.IsAligned() || p.numbers(top)
}

// numbers reports whether the header is the numbers of the first row's columns.
func (p *Printer) numbers(top Top) bool {
	return top.Header && !top.InBody && top.Text == "" && len(p.names) == 0 && p.style != ToJSON
}

// Write writes the top, and then has body write the rows that the printer has made. If a header is wanted and the
// printer has no names, the columns of the first row are numbered.
func (p *Printer) Write(w io.Writer, top Top, body func(io.Writer) error) error {
	switch {
	case p.tabulates:
		return p.tabulate(w, top, body)
	case p.gathers:
		return p.writeGathered(w, func(w io.Writer) error { return p.writeParquet(w, top, body) })
	case p.style == ToChart:
		return p.writeChart(w, top.Header, func(w io.Writer) error { return p.writeText(w, top, body) })
	case p.style.IsAligned():
		top.Header = top.Header || p.style == ToMarkdown // which has no table without one
		aligned := display.NewAligner(w, top.Header, p.style == ToMarkdown)
		if err := p.writeText(aligned, top, body); err != nil {
			return err
		}
		return aligned.Flush()
	}
	return p.writeText(w, top, body)
}

// writeChart has body write the lines of a table to a spool, and then draws them.
func (p *Printer) writeChart(w io.Writer, header bool, body func(io.Writer) error) error {
	lines, chart := p.opts.newSpool(), &display.Chart{Header: header, Point: p.opts.point(), IsMissing: p.opts.isMissing}
	defer lines.file.Close()
	if err := body(lines); err != nil {
		return err
	}
	if err := lines.each(chart.Measure); err != nil {
		return err
	}
	if err := chart.Fit(p.opts.Cells); err != nil {
		return err
	}
	return eachPage(lines, func() func(int, []byte, *[]byte) error {
		return func(number int, page []byte, drawn *[]byte) error {
			*drawn = chart.Draw((*drawn)[:0], page, header && number == 0)
			return nil
		}
	}, func(drawn *[]byte) error {
		_, err := w.Write(*drawn)
		return err
	})
}

func (p *Printer) writeText(w io.Writer, top Top, body func(io.Writer) error) error {
	head, err := p.AppendTop(nil, top)
	if err != nil {
		return err
	}
	if out, ok := w.(HeaderWriter); ok && top.Header && p.style != ToJSON {
		out.HeaderAfter(bytes.Count(top.Comments.Above, []byte("\n")))
	}
	if _, err := w.Write(head); err != nil {
		return err
	}
	if p.numbers(top) {
		w = &numberer{Writer: w, printer: p}
	}
	return body(w)
}

// A numberer puts a header of numbers before the first row, which must come in one piece.
type numberer struct {
	io.Writer
	printer *Printer // nil once that is done
}

func (n *numberer) Write(rows []byte) (int, error) {
	if p := n.printer; p != nil && len(rows) > 0 {
		n.printer = nil
		var header []byte
		for i := range p.widthOfFirst(rows) {
			header, _ = p.appendField(header, i, []byte(p.Name(i)), batch.String) // only a digit as the separator could fail it
		}
		if _, err := n.Writer.Write(p.End(header, 0)); err != nil {
			return 0, err
		}
	}
	return n.Writer.Write(rows)
}

func (p *Printer) widthOfFirst(rows []byte) int {
	width, quoted := 1, false
	for i, b := range rows {
		switch {
		case b == '"' && p.special['"']:
			quoted = !quoted
		case quoted:
		case b == p.end[len(p.end)-1]:
			return width
		case bytes.HasPrefix(rows[i:], []byte(p.sep)):
			width++
		}
	}
	return width
}
