package joining

import (
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/join"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/key"
	"github.com/millrace/millrace/internal/scan"
)

// fieldTexts is the textMaker for a table.
type fieldTexts struct {
	*fieldLayout
	side   *side
	text   text
	reader *row.Reader

	batch *row.Batch
	full  bool // none of its rows needs padding
	bare  bool // its fields are printed as they stand, separators and all

	plainFields []int // those that make up the side's text, if it has nothing else
	columns     []batch.Column
	printed     batch.Builder
	spans       []batch.Span
	ends        []uint32

	thinner *row.Thinner
	known   int // how many unused columns it knows of
}

func (l *fieldLayout) newTextMaker(s *side, reader *row.Reader) textMaker {
	c := &fieldTexts{fieldLayout: l, side: s, text: l.left, reader: reader}
	if s.isRight {
		c.text = l.right
	}
	if !c.standsIn() {
		c.plainFields = c.text.fields()
		c.columns = make([]batch.Column, len(c.plainFields))
	}
	return c
}

// standsIn reports whether each text starts with one for LEFT.
func (c *fieldTexts) standsIn() bool { return c.side.isRight && c.keepsRight }

// keeps reports whether the output has the side's format.
func (c *fieldTexts) keeps() bool { return c.printer.Keeps() && c.side.Format == c.format }

func (c *fieldTexts) load(b *row.Batch) {
	c.batch, c.full = b, b.Len() > 0 && b.Alike() && b.Width(0) == c.side.Width
	c.bare = c.full && b.Verbatim() && c.keeps()
}

func (c *fieldTexts) release() { c.printed = batch.Builder{} }

func (c *fieldTexts) texts(rows []uint32) (batch.Column, error) {
	if c.thin(rows) {
		return c.printed.Done(), nil
	}
	if c.findStretches(rows) {
		return batch.Column{Data: c.batch.Data, Spans: c.spans}, nil
	}
	c.printed.Reset()
	if c.copyStretches(rows) || c.printColumns(rows) {
		return c.printed.Done(), nil
	}
	for _, r := range rows {
		text, err := c.appendRow(c.printed.Data, int(r))
		if err != nil {
			return batch.Column{}, c.batch.Fault(int(r), err)
		}
		c.printed.Add(text)
	}
	return c.printed.Done(), nil
}

// thin succeeds if it pays to leave out what the next stage never looks at.
func (c *fieldTexts) thin(rows []uint32) (ok bool) {
	if unused := c.unused(); len(unused) > c.known && c.keeps() {
		c.thinner, c.known = c.side.NewThinner(c.usedFields(unused)), len(unused)
	}
	if c.thinner == nil || len(rows) == 0 {
		return false
	}
	before := ""
	if !c.wholeRows && c.text[0][0].column > 0 {
		before = c.side.Sep
	}
	c.printed.Reset()
	c.printed.Data, ok = c.thinner.Append(c.printed.Data, &c.printed.Spans, c.batch, rows, before, "")
	return ok
}

// usedFields returns the fields of the side's text, for a thinner. The key stays, so that as a rule a row holds something.
func (c *fieldTexts) usedFields(unused map[string]bool) []int {
	columns := c.printer.UsedFields(unused)
	if c.wholeRows || columns == nil {
		return columns
	}
	fields := slices.Clone(c.plainFields)
	for i, field := range fields {
		if columns[c.text[0][0].column+i] == row.Omit && !slices.Contains(key.Columns(c.side.Keys), field) {
			fields[i] = row.Omit
		}
	}
	return fields
}

// findStretches succeeds if each text is one stretch of its row, and so needs no copy. That is the usual case:
// the key comes first, and the format stays.
func (c *fieldTexts) findStretches(rows []uint32) bool {
	b, text := c.batch, c.text
	c.spans = slices.Grow(c.spans[:0], len(rows))[:len(rows)]
	if c.wholeRows {
		for i, r := range rows {
			c.spans[i] = b.Row(int(r))
		}
		return true
	}
	bounds, stride, isGrid := b.Grid()
	if !isGrid || !c.bare || len(text) > 1 || len(text[0]) != 1 || c.standsIn() {
		return false
	}
	s, past := text[0][0], uint32(1)
	if s.column > 0 {
		past = 0 // the separator before the first field is wanted too
	}
	if s.from == s.to || s.from == 0 && past == 0 {
		return false
	}
	if scan.IsRange(rows) && past == 1 {
		scan.Gather(c.spans, bounds[int(rows[0])*stride+s.from:], stride, s.to-s.from, 0)
		return true
	}
	starts, ends, spans := bounds[s.from:], bounds[s.to:], c.spans[:len(rows)]
	for i, r := range rows {
		k := int(r) * stride
		spans[i] = batch.Span{Start: int(starts[k] + past), End: int(ends[k])}
	}
	return true
}

// copyStretches succeeds if each text is some stretches of its row, as where the key lies in the middle. However wide
// the rows are, each stretch is then one copy.
func (c *fieldTexts) copyStretches(rows []uint32) bool {
	bounds, stride, isGrid := c.batch.Grid()
	if !isGrid || !c.bare || len(c.text) > 1 || c.standsIn() || slices.ContainsFunc(c.text[0], func(s stretch) bool { return s.from == s.to }) {
		return false
	}
	from, sep, first := c.batch.Data, c.side.Sep[0], 0
	if len(c.text[0]) > 0 && c.text[0][0].column == 0 {
		first = 1 // the line starts with no separator
	}
	data, spans := slices.Grow(c.printed.Data, len(from)+batch.Slack), slices.Grow(c.printed.Spans, len(rows))[:len(rows)]
	for i, r := range rows {
		fields := bounds[int(r)*stride:]
		spans[i].Start = len(data) + first
		for k := range c.text[0] {
			s := &c.text[0][k]
			data = scan.AppendShort(append(data, sep), from[fields[s.from]+1:fields[s.to]])
		}
		spans[i].End = len(data)
	}
	c.printed.Data, c.printed.Spans = data, spans
	return true
}

// printColumns prints the texts a column at a time. It succeeds if they are only fields, none of which needs an escape.
func (c *fieldTexts) printColumns(rows []uint32) bool {
	if len(c.plainFields) == 0 || !c.full {
		return false
	}
	for i, field := range c.plainFields {
		c.batch.Column(&c.columns[i], field, rows)
	}
	// Each line's end serves as the separator that opens the next text, where one is wanted.
	sep, _ := c.printer.Separator()
	data, ok := c.printer.AppendFields(append(c.printed.Data, sep), &c.ends, c.columns, len(rows))
	if !ok {
		return false
	}
	spans := slices.Grow(c.printed.Spans, len(rows))[:len(rows)]
	at, past := 0, 1
	if c.text[0][0].column > 0 {
		past = 0
	}
	for r, end := range c.ends {
		spans[r] = batch.Span{Start: at + past, End: int(end) + 1}
		at, data[end+1] = int(end)+1, sep
	}
	c.printed.Data, c.printed.Spans = data, spans
	return true
}

func (c *fieldTexts) appendRow(dst []byte, r int) ([]byte, error) {
	if c.standsIn() {
		opened, start := join.OpenPiece(dst)
		opened, err := c.appendText(opened, c.standIn, r)
		if err != nil {
			return nil, err
		}
		join.ClosePiece(opened, start)
		dst = opened
	}
	return c.appendText(dst, c.text, r)
}

func (c *fieldTexts) appendText(dst []byte, t text, r int) (_ []byte, err error) {
	for i, piece := range t {
		start, last := 0, i == len(t)-1
		if !last {
			dst, start = join.OpenPiece(dst)
		}
		for k := range piece {
			dst, err = c.appendStretch(dst, &piece[k], r)
			if err != nil {
				return nil, err
			}
		}
		if !last {
			join.ClosePiece(dst, start)
		}
	}
	return dst, nil
}

func (c *fieldTexts) appendStretch(dst []byte, s *stretch, r int) (_ []byte, err error) {
	b := c.batch
	switch {
	case s.file:
		return c.printer.Append(dst, s.column, []byte(row.BaseName(c.reader.Block.File)), batch.String)
	case s.from == s.to:
		return append(dst, s.printed...), nil
	case c.bare:
		return c.appendBare(dst, s.column, batch.Span{Start: b.Raw(r, s.from).Start, End: b.Raw(r, s.to-1).End}), nil
	}
	unquoted := c.keeps() && c.side.Syntax != row.CSV
	for field := s.from; field < s.to && err == nil; field++ {
		column := s.column + field - s.from
		if unquoted && b.Has(r, field) { // as in a bare batch, so that a row's neighbours do not change its bytes
			dst = c.appendBare(dst, column, b.Field(r, field))
		} else {
			dst, err = c.printer.Append(dst, column, b.Text(b.Field(r, field)), b.Type(r, field))
		}
	}
	return dst, err
}

func (c *fieldTexts) appendBare(dst []byte, column int, fields batch.Span) []byte {
	if column > 0 {
		dst = append(dst, c.side.Sep[0])
	}
	return scan.AppendShort(dst, c.batch.Text(fields))
}
