package row

import (
	"slices"
	"strconv"
	"strings"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/format/display"
	"github.com/millrace/millrace/internal/format/rawjson"
	"github.com/millrace/millrace/internal/scan"
)

// A Style is a format of the output, as --to spells it.
type Style string

// The styles.
const (
	AsInput    Style = ""
	ToTSV      Style = "tsv"
	ToCSV      Style = "csv"
	ToExcel    Style = "excel"
	ToJSON     Style = "json"
	ToTable    Style = "table"
	ToMarkdown Style = "markdown"
	ToChart    Style = "chart"
	// ToParquet needs Options.Types.
	ToParquet Style = "parquet"
)

// Styles are the words that --to takes.
var Styles = []string{"tsv", "csv", "excel", "json", "table", "markdown", "chart", "parquet"}

// IsAligned reports whether the style is for people, and pads its columns to the widths of its rows.
func (s Style) IsAligned() bool { return s == ToTable || s == ToMarkdown || s == ToChart }

// Members is the name of a column whose values are objects of JSON, and which stands for all their members.
const Members = "\x00*"

// A Printer appends rows in the output's format. Any number of goroutines may share one.
//
// What it appends for a field depends only on the field and its column, so a tool may print a part of a row early,
// keep the bytes, and put rows together later. They must reach the output through Write.
type Printer struct {
	// Keys are the columns that make the key. In TSV, two of them must not come to be spelt alike.
	Keys []int

	opts     *Options
	style    Style // AsInput is left only for a bare separator other than TAB
	sep      string
	end      string
	keeps    bool
	names    []string
	members  []string  // for JSON: what goes before each named column
	misnamed error     // why one of those cannot be printed
	special  [256]bool // the bytes that a field cannot hold as they are
	counted  *scan.Set // the same, where counting them shows that no field holds one; or nil

	tabulates bool // the rows are JSON, which Write turns into a table
	escape    byte // inside CSV's quotes
	padded    bool // the blanks around a field of CSV would be trimmed
	hazards   hazards
	spellings KeySpellings
	typing
}

// NewPrinter returns a printer for columns with the given names, which may be too few.
func (o *Options) NewPrinter(names []string) *Printer {
	if o.Syntax == JSON && names == nil {
		names = []string{Members}
	}
	tabulates := o.To != AsInput && o.To != ToJSON && (o.Flatten || slices.Contains(names, Members))
	if o.To == ToParquet && !tabulates {
		return o.forParquet(names)
	}
	p := &Printer{opts: o, style: o.To, sep: "\t", end: "\n", names: names, tabulates: tabulates}
	if p.tabulates || o.To == AsInput && o.Syntax == JSON {
		p.style, p.keeps = ToJSON, !p.tabulates
	} else if o.To == AsInput && o.Single && len(names) > 1 {
		p.style = ToTSV
	}
	plain := !o.Trim && o.Escape == 0 && o.Input.CREndsLine() && !o.Single
	switch p.style {
	case AsInput:
		p.keeps, p.end = true, string([]byte{o.Input.End()})
		if o.Syntax == CSV {
			p.style, p.sep, p.escape = ToCSV, o.Sep, o.Escape
		} else if p.style = ToTSV; o.Sep != "" && o.Sep != "\t" {
			p.style, p.sep = AsInput, o.Sep
		}
	case ToTSV:
		p.keeps = plain && o.Format == TSV
	case ToCSV:
		p.sep, p.keeps = ",", plain && o.Syntax == CSV && o.Sep == ","
	case ToExcel:
		p.sep, p.end = ",", "\r\n"
	case ToJSON:
		p.end = "}\n"
		p.nameMembers()
	default:
	}
	p.padded = p.style == ToCSV && o.Trim
	p.findSpecials()
	p.findHazards()
	p.declare(o.Types.Declared)
	return p
}

func (p *Printer) findSpecials() {
	special := p.sep[:1] + "\n\r" + p.end[len(p.end)-1:]
	switch {
	case p.style == ToCSV || p.style == ToExcel:
		special += `"`
	case p.style == AsInput && !p.opts.Input.CREndsLine():
		special = p.sep[:1] + p.end
	}
	for _, b := range []byte(special) {
		p.special[b] = true
	}
	if p.style == ToJSON {
		p.counted = stringStops
	} else if len(p.sep) == 1 && !p.style.IsAligned() && !p.padded {
		p.counted = scan.NewSet(special)
	}
}

// Keeps reports whether the output has the input's format, so that a row that passes on unchanged is its Line.
func (p *Printer) Keeps() bool { return p.keeps }

// Separator returns the one byte that parts fields, if a field without special bytes is printed as it is and
// one byte ends a row. A hot loop may then print numbers, and the fields of a Verbatim batch that Keeps, by itself.
func (p *Printer) Separator() (sep byte, ok bool) {
	return p.sep[0], p.counted != nil && len(p.end) == 1
}

// Names returns those that the printer was given.
func (p *Printer) Names() []string { return p.names }

// Name returns what column i is called: by its number, from 1, if it has no name.
func (p *Printer) Name(i int) string {
	if i < len(p.names) && strings.TrimSpace(p.names[i]) != "" {
		return p.names[i]
	}
	return strconv.Itoa(i + 1)
}

// Append appends a field as the given column of a row, with the separator before it. It fails if the format
// cannot hold the text, which makes the row bad.
func (p *Printer) Append(dst []byte, column int, text []byte, t batch.Type) ([]byte, error) {
	if p.declared != nil {
		return p.appendTyped(dst, column, text, t)
	}
	return p.appendField(dst, column, text, t)
}

func (p *Printer) appendField(dst []byte, column int, text []byte, t batch.Type) ([]byte, error) {
	if p.style == ToJSON {
		return p.appendMember(dst, column, text, t)
	}
	if column > 0 {
		dst = append(dst, p.sep...)
	}
	switch {
	case p.style == ToMarkdown:
		return display.AppendMarkdown(dst, text), nil
	case p.style.IsAligned():
		return display.AppendVisible(dst, text), nil
	case p.style == ToExcel:
		return p.appendCell(dst, text, t)
	case p.style == ToCSV:
		return p.appendCSV(dst, column, text), nil
	case column == 0 && p.hazards.startsBadly(text):
		return dst, commentError(text)
	case p.style == ToTSV:
		return p.appendTSV(dst, column, text)
	case !p.holdsSpecial(text):
		return append(dst, text...), nil
	}
	return p.appendBare(dst, text)
}

func (p *Printer) holdsSpecial(text []byte) bool {
	for s := &p.special; len(text) >= 8; text = text[8:] {
		if s[text[0]] || s[text[1]] || s[text[2]] || s[text[3]] || s[text[4]] || s[text[5]] || s[text[6]] || s[text[7]] {
			return true
		}
	}
	for _, b := range text {
		if p.special[b] {
			return true
		}
	}
	return false
}

// End ends the row that starts at dst[start].
func (p *Printer) End(dst []byte, start int) []byte {
	switch {
	case p.style == ToCSV || p.style == ToExcel:
		dst = p.protect(dst, start)
	case p.style == ToJSON && len(dst) == start:
		dst = append(dst, '{')
	case p.style == ToJSON && len(dst) > start+1 && dst[start+1] == ',': // its first column was an object with no members
		dst = slices.Delete(dst, start+1, start+2)
	}
	return append(dst, p.end...)
}

// AppendRow appends row r with its end: as it came if the output Keeps the format, and otherwise field by field.
func (p *Printer) AppendRow(dst []byte, b *Batch, r int) ([]byte, error) {
	if p.keeps {
		return append(dst, b.Line(r)...), nil
	}
	return p.AppendSelected(dst, b, r, p.opts.Everything(), "")
}

// Everything returns the selection of all the input's columns. It must not be changed.
func (o *Options) Everything() Selection {
	if o.Syntax == JSON && o.Names == nil {
		return allMembers
	} else if o.Syntax == JSON {
		return Selection{{To: len(o.Names)}}
	}
	return allFields
}

var allFields, allMembers = Selection{{To: ToEnd}}, Selection{{Kind: All, To: 1, As: Members}}

// AppendSelected appends a selection, without Added columns, of row r, and a line end. file is what FileName stands for.
func (p *Printer) AppendSelected(dst []byte, b *Batch, r int, s Selection, file string) (_ []byte, err error) {
	start, column := len(dst), 0
	for i := 0; i < len(s) && err == nil; i++ {
		switch pick := &s[i]; pick.Kind {
		case Constant:
			dst, err = p.Append(dst, column, []byte(pick.Text), batch.String)
			column++
		case FileName:
			dst, err = p.Append(dst, column, []byte(file), batch.String)
			column++
		case All:
			object := b.Text(b.Row(r))
			if pick.Except != nil {
				object = rawjson.AppendWithout(nil, object, pick.Except)
			}
			dst, err = p.Append(dst, column, object, batch.Literal)
			column++
		default:
			for field, end := pick.From, pick.end(b.Width(r)); field < end && err == nil; field++ {
				dst, err = p.Append(dst, column, b.Text(b.Field(r, field)), b.Type(r, field))
				column++
			}
		}
	}
	if err != nil {
		return dst[:start], b.Fault(r, err)
	}
	if b.IsBlank(r) && column > 1 {
		return p.AppendBlank(dst[:start], column), nil
	}
	return p.End(dst, start), nil
}

// AppendColumns appends the rows from first up to last of some columns. If one cannot be printed, it returns that
// row, and dst holds those before it.
func (p *Printer) AppendColumns(dst []byte, columns []batch.Column, first, last int) (_ []byte, bad int, err error) {
	if p.untagged != nil {
		return p.appendTagged(dst, columns, first, last)
	}
	if all, ok := p.appendDrafted(dst, columns, first, last); ok {
		return all, 0, nil
	}
	return p.appendEach(dst, columns, first, last)
}

func (p *Printer) appendEach(dst []byte, columns []batch.Column, first, last int) (_ []byte, bad int, err error) {
	for r := first; r < last; r++ {
		start := len(dst)
		for i := range columns {
			if columns[i].Inner > 0 {
				dst = append(append(dst, p.sep[:min(i, 1)]...), columns[i].At(r)...)
				continue
			}
			dst, err = p.Append(dst, i, columns[i].At(r), columns[i].TypeAt(r))
			if err != nil {
				return dst[:start], r, err
			}
		}
		dst = p.End(dst, start)
	}
	return dst, 0, nil
}
