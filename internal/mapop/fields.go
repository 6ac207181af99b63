package mapop

import (
	"cmp"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/meter"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/record"
)

// A Format says how rows are cut into fields.
type Format int

// The formats.
const (
	Separated Format = iota
	Blanks
	Log
	CSV
	JSON
)

// FieldsOptions are the options of mapper fields.
type FieldsOptions struct {
	Format    Format
	Separator string // for Separated and CSV; "" is TAB or comma
	By, Value string // LISTs
	Lower     bool
	SkipBad   bool
	TaskStdin bool // the input is a split of a Hadoop job, which may have no header
}

type fields struct {
	FieldsOptions
	items []item // those of By, then those of Value
	keys  int    // how many belong to By
	paths *step  // for JSON
	raw   bool
	meter *meter.Meter
}

// NewFields returns the kind that prints chosen fields of each row.
func NewFields(opts FieldsOptions) (Kind, error) {
	by, err := parseList("--by", opts.By, opts.Format == JSON)
	if err != nil {
		return nil, err
	}
	value, err := parseList("--value", opts.Value, opts.Format == JSON)
	if err != nil {
		return nil, err
	}
	k := &fields{FieldsOptions: opts, items: slices.Concat(by, value), keys: len(by)}
	switch k.Format {
	case Separated:
		k.Separator = cmp.Or(k.Separator, "\t")
	case CSV:
		k.Separator = cmp.Or(k.Separator, ",")
	case JSON:
		k.numberPaths()
	case Blanks, Log:
	}
	if strings.ContainsAny(k.Separator, "\r\n") || k.Format == CSV && strings.Contains(k.Separator, `"`) {
		return nil, problem.Usagef("-t %s cannot separate fields", problem.Quote(k.Separator))
	}
	return k, nil
}

// numberPaths gives each path the number of the field that a jsonCutter puts its value in.
func (k *fields) numberPaths() {
	k.paths = &step{field: -1}
	count := 0
	for i, it := range k.items {
		if it.kind == named {
			field := k.paths.add(it.path, count) + 1
			k.items[i] = item{kind: numbered, first: field, last: field, text: it.text}
			count = max(count, field)
		}
	}
}

func (k *fields) keyFields() (count int) {
	for _, it := range k.items[:k.keys] {
		if it.last == toEnd {
			return 0
		}
		count += it.last - it.first + 1
	}
	return count
}

func (k *fields) prepare(input *record.Options) error {
	k.raw, k.meter = input.Raw, input.Meter
	input.Separator, input.Unquoted = k.Separator, k.Format == Separated
	if k.Format == CSV {
		input.Cut, input.KeepCR = newCSVFramer(k.Separator, k.raw).wholeRows, true
		input.Separator += `"` // a row of empty fields in quotes is no header either
	}
	at := slices.IndexFunc(k.items, func(it item) bool { return it.kind == named })
	if at < 0 {
		return nil
	}
	name := problem.Quote(k.items[at].text)
	switch {
	case k.TaskStdin:
		return problem.Hint(problem.Usagef("a Hadoop task cannot find the column %s, since only a file's first split has the header", name),
			"use the column's number")
	case !input.Header:
		return problem.Hint(problem.Usagef("%s is not a field's number", name), "--header takes names from the first line of each file")
	}
	return nil
}

func (k *fields) newCutter() cutter {
	switch k.Format {
	case Blanks, Log:
		return newBlankCutter(k.Format == Log)
	case CSV:
		return newCSVCutter(k.Separator, k.raw)
	case JSON:
		return newJSONCutter(k.paths)
	default:
		return newSeparatorCutter(k.Separator)
	}
}

// A pick prints fields[from:to] of a row or, if that is none, a text.
type pick struct {
	from, to int
	text     string
}

type fieldMapper struct {
	*fields
	keyLowerer
	cutter cutter
	row    row

	// These depend on the file.
	picks []pick
	need  int // how many fields a row must have
	want  int // how many are worth cutting
	width int // how many its header has, if it is CSV
}

func (k *fields) newMapper() mapper { return &fieldMapper{fields: k, cutter: k.newCutter()} }

func (m *fieldMapper) begin(from origin) error {
	names := m.columnNames(from.header)
	m.picks, m.need, m.want, m.width = m.picks[:0], 0, 1, 0
	if m.Format == CSV {
		m.width = len(names)
	}
	for _, it := range m.items {
		switch it.kind {
		case constant, fileName:
			m.picks = append(m.picks, pick{text: it.fixedText(from)})
			continue
		case named:
			column, err := from.header.Column(names, it.text)
			if err != nil {
				return err
			}
			it.first, it.last = column, column
		case numbered:
		}
		m.picks = append(m.picks, pick{from: it.first - 1, to: it.last})
		m.need, m.want = max(m.need, it.leastFields()), max(m.want, it.last)
	}
	return nil
}

// columnNames cuts a header as a row is cut. One that does not parse is most likely a
// title, or has another separator; taken whole, it draws the message that says so.
func (m *fieldMapper) columnNames(header *record.Header) (names []string) {
	if header == nil || m.Format == JSON {
		return nil
	}
	m.row.clear()
	m.cutter.load([]byte(header.Text + "\n"))
	if _, err := m.cutter.cut(&m.row, 0, maxFields); err != nil {
		return []string{header.Text}
	}
	for _, name := range m.row.fields {
		names = append(names, string(name))
	}
	return names
}

func (m *fieldMapper) mapBlock(out *batch, block *record.Block) error {
	if block.First {
		m.warnOfOtherSeparator(block)
	}
	m.cutter.load(block.Data)
	for pos := 0; pos < len(block.Data); {
		m.row.clear()
		next, err := m.cutter.cut(&m.row, pos, m.want)
		if err == nil && !m.row.blank {
			err = m.checkRow()
		}
		switch {
		case err != nil && m.SkipBad:
			out.skipped += m.countLines(block.Data[pos:next])
		case err != nil:
			return m.explain(err, block, pos, next)
		case !m.row.blank:
			m.emit(out)
			if err := out.endLine(pos); err != nil {
				return err
			}
		}
		pos = next
	}
	return nil
}

func (m *fieldMapper) checkRow() error {
	switch have := m.row.fields; {
	case len(have) < m.need, m.Format == JSON && slices.ContainsFunc(have[:m.need], isAbsent):
		return errAbsent
	case len(have) > maxFields:
		return errTooWide
	}
	return nil
}

func isAbsent(field []byte) bool { return field == nil }

func (m *fieldMapper) emit(out *batch) {
	key := len(out.lines)
	out.lines = m.row.appendPicks(out.lines, m.picks[:m.keys])
	if m.Lower {
		m.lower(out, key)
	}
	out.lines = m.row.appendPicks(out.lines, m.picks[m.keys:])
	out.lines = out.lines[:len(out.lines)-1]
	if m.width > 0 && len(m.row.fields) > m.width && len(m.row.fields[m.width]) > 0 {
		out.overlong++
	}
}

// appendPicks puts a TAB after each field.
func (r *row) appendPicks(dst []byte, picks []pick) []byte {
	for _, p := range picks {
		if p.to == 0 {
			dst = append(append(dst, p.text...), '\t')
			continue
		}
		for _, field := range r.fields[p.from:min(p.to, len(r.fields))] {
			if r.awkward {
				dst = append(appendEscaped(dst, field), '\t')
			} else {
				dst = append(append(dst, field...), '\t')
			}
		}
	}
	return dst
}
