package guard

// The guards of CSV that is cut at a bare separator.

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/problem"
)

// quotedSeparator looks in a batch for a field that is used, or one before it, that CSV would not end where it is cut.
func (w *watch) quotedSeparator(r *row.Reader, b *row.Batch) error {
	if !b.HasQuote() || w.Syntax != row.Separated || len(w.Sep) != 1 || !strings.ContainsAny(w.Sep, ",;|\t") || w.Lines || w.last < 0 && !w.All {
		return nil
	}
	const tries = 8 // for each batch, since prose has many quotes that fail the test
	failed := 0
	for i := w.nextQuoted(b, 0); i < b.Len() && failed < tries; i = w.nextQuoted(b, i+1) {
		if !w.opensQuote(b, i) {
			continue
		}
		if field, ok := w.quotedField(r, b, i); ok {
			err := b.Fault(i, fmt.Errorf("a field seems to be in CSV's quotes, and is cut inside them: %s", problem.Quote(field)))
			return refuse(problem.Hint(err, "--csv reads quotes; without it they mean nothing"))
		}
		failed++
	}
	return nil
}

// nextQuoted returns the first row from the given one on in which a field starts with a quote, or else the number of rows.
// It goes from quote to quote, since most rows have none.
func (w *watch) nextQuoted(b *row.Batch, from int) int {
	if from == b.Len() {
		return from
	}
	start, end := b.Row(from).Start, b.Row(b.Len()-1).End
	for at := start; ; at++ {
		skipped := bytes.IndexByte(b.Data[at:end], '"')
		if skipped < 0 {
			return b.Len()
		}
		if at += skipped; at == start || b.Data[at-1] == w.Sep[0] || b.Data[at-1] == w.Input.End() {
			return from + sort.Search(b.Len()-from, func(i int) bool { return b.Row(from+i).End > at })
		}
	}
}

// opensQuote reports whether one of the fields that count starts with a quote which it does not close.
func (w *watch) opensQuote(b *row.Batch, r int) bool {
	for i := 0; i < b.Width(r) && (w.All || i <= w.last); i++ {
		if text := b.Text(b.Raw(r, i)); len(text) > 0 && text[0] == '"' && bytes.Count(text, []byte{'"'})%2 == 1 {
			return true
		}
	}
	return false
}

// quotedField reads a row as CSV, and returns a field that holds a separator or a line end.
func (w *watch) quotedField(r *row.Reader, b *row.Batch, i int) (string, bool) {
	const window = 4 << 10
	text := r.Block.Data[b.Origin(i):]
	isRare := w.Sep == "\t" || w.Sep == "|"
	if isRare {
		text = b.Line(i)
	}
	text = text[:min(len(text), len(b.Line(i))+window)]
	if bytes.Count(text, []byte{'"'}) < 2 { // the quote is never closed, so spare the reader and its buffers
		return "", false
	}
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma = rune(w.Sep[0])
	fields, err := reader.Read()
	at := slices.IndexFunc(fields, func(field string) bool { return strings.ContainsAny(field, w.Sep+"\n") })
	if err != nil || at < 0 {
		return "", false
	}
	if names := len(r.Columns.Names); names > 0 {
		return fields[at], len(fields) == names
	}
	// Counted words have quotes in all places, so it takes another row of the width that CSV would find.
	if isRare && len(fields) != len(w.Cut(string(b.Text(b.Row(0))))) && len(fields) != len(w.Cut(string(b.Text(b.Row(b.Len()-1))))) {
		return "", false
	}
	return fields[at], true
}

// keptQuotes sees quotes that hold no separator, and so shift no field, but are taken for a part of the value.
func keptQuotes(e *evidence) error {
	if e.Syntax != row.Separated || e.Sep != "," && e.Sep != ";" || e.Lines {
		return nil
	}
	for _, c := range e.Use.Columns {
		for _, value := range e.values(c.Index) {
			if len(value) > 1 && value[0] == '"' && value[len(value)-1] == '"' {
				return problem.Hint(fmt.Errorf("the quotes of %s count as a part of its value", value[:min(len(value), 60)]), "--csv reads them")
			}
		}
	}
	return nil
}
