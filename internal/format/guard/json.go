package guard

// The guards of JSON whose rows are not those that are read: its lines, or the wrapper around them.

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/format/rawjson"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/jsonrows"
	"github.com/millrace/millrace/internal/problem"
)

// forgottenJSON sees JSON that is read as lines. Those of one object each may well be sorted or counted as they are.
func forgottenJSON(e *evidence) error {
	if e.Named() || e.Syntax == row.JSON {
		return nil
	}
	rows := e.firstFile()
	layout, _ := jsonrows.LayoutOf([]byte(strings.Join(e.lines(rows[:min(len(rows), 2)]), "\n")))
	first, isDocument := rows[0].Text, layout != jsonrows.Lines && (len(rows) > 1 || json.Valid([]byte(rows[0].Text)))
	converts := e.All && e.To != row.AsInput && e.To != row.ToTSV
	if isDocument && styleByName(rows[0].File) == row.ToJSON || converts && (isDocument || strings.HasPrefix(first, "{") && json.Valid([]byte(first))) {
		return problem.Hint(fmt.Errorf("it seems to be JSON, but is read as lines of text: %s", problem.Quote(first)), "--json reads its objects as rows")
	}
	return nil
}

// wrappedRows sees a path that no row has, but an array inside the first.
func wrappedRows(e *evidence) error {
	if e.Syntax != row.JSON {
		return nil
	}
	for _, c := range e.Use.Columns {
		if !e.isAbsent(c.Index) {
			continue
		}
		if err := e.wraps([]byte(e.rows[0].Text), c.Index); err != nil {
			return err
		}
	}
	return nil
}

// hugeWrapper is wrappedRows for an object that is too large for a sample, as most wrappers are. Such a row ends its batch.
func (w *watch) hugeWrapper(r *row.Reader, b *row.Batch) error {
	last := b.Len() - 1
	if w.Syntax != row.JSON || last < 0 || len(w.Use.Columns) == 0 {
		return nil
	}
	object := b.Text(b.Row(last))
	if len(object) < row.SampleBytes || slices.ContainsFunc(w.Use.Columns, func(c Column) bool { return b.Has(last, c.Index) }) {
		return nil
	}
	if err := w.wraps(object, w.Use.Columns[0].Index); err != nil {
		return refuse(fmt.Errorf("%s: %w", r.Block.File, err))
	}
	return nil
}

func (w *watch) wraps(object []byte, column int) error {
	const deepest = 5 // each level is a pass over the object
	at := arrayWith(object, w.Paths[column], deepest)
	if at == nil {
		return nil
	}
	array := strings.Join(at, ".")
	err := fmt.Errorf("the rows lack %s, which the objects in the array at %s have", w.name(column), problem.Quote(array))
	if w.Input.Records != nil {
		return problem.Hint(err, "mapper --explode makes a row of each")
	}
	return problem.Hint(err, "--records %s takes those as the rows", array)
}

// arrayWith returns the way through some objects to an array whose first element has a path, or nil.
func arrayWith(object []byte, path []string, depth int) []string {
	if depth == 0 {
		return nil
	}
	for member, value := range rawjson.Items(object) {
		switch value[0] {
		case '[':
			for _, first := range rawjson.Items(value) {
				if first[0] == '{' && rawjson.Seek(first, path) != nil {
					return []string{string(member)}
				}
				break
			}
		case '{':
			if below := arrayWith(value, path, depth-1); below != nil {
				return append([]string{string(member)}, below...)
			}
		}
	}
	return nil
}
