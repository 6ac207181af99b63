package guard

// The guards of how a file is laid out: its header, its comments and its separator.

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/lazyregexp"
	"github.com/millrace/millrace/internal/problem"
)

// firstFile returns the rows of the file that the evidence starts with.
func (e *evidence) firstFile() []row.SampleRow {
	if next := slices.IndexFunc(e.rows[1:], func(r row.SampleRow) bool { return r.Opens }); next >= 0 {
		return e.rows[:next+1]
	}
	return e.rows
}

// lines returns the text of the header, if there is one, and of the rows.
func (e *evidence) lines(rows []row.SampleRow) []string {
	lines := make([]string, 0, 1+len(rows))
	if header := e.names.Header(); header != nil {
		lines = append(lines, header.Text)
	}
	for _, r := range rows {
		lines = append(lines, r.Text)
	}
	return lines
}

// filledWidth counts the fields of a line up to the last that holds something, since a spreadsheet pads a comment too.
func (e *evidence) filledWidth(line string) int {
	fields := e.Cut(line)
	for len(fields) > 1 && strings.TrimSpace(fields[len(fields)-1]) == "" {
		fields = fields[:len(fields)-1]
	}
	return len(fields)
}

func comments(e *evidence) error {
	lines := e.lines(e.firstFile())
	first := slices.IndexFunc(lines, func(line string) bool { return !strings.HasPrefix(line, "#") })
	if first <= 0 || e.Lines || e.Syntax == row.JSON {
		return nil
	}
	width := e.filledWidth(lines[first])
	// Padded, a comment is as wide as a row. It then takes some words in one field.
	words := strings.Fields(e.Cut(lines[0])[0])
	if filled := e.filledWidth(lines[0]); filled >= width || len(e.Cut(lines[0])) >= len(e.Cut(lines[first])) && (filled > 1 || len(words) < 3) {
		return nil
	}
	// Text that is cut at blanks is a table only if its rows are alike.
	if rows := lines[first:]; e.Sep == "" && (len(rows) < 2 || !all(rows, func(line string) bool { return line[0] == '#' || e.filledWidth(line) == width })) {
		return nil
	}
	return problem.Hint(fmt.Errorf("it opens with # lines that are narrower than its rows: %s", problem.Quote(lines[0])), "--comment '#' passes over them")
}

// styleByName is row.StyleOf for an input, which may have a compression that is only read.
func styleByName(file string) row.Style {
	return row.StyleOf(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(file), ".xz"), ".s2"))
}

// formatByName returns the format that a file's name suggests.
func formatByName(file string) (row.Format, bool) {
	switch styleByName(file) {
	case row.ToCSV:
		return row.Format{Syntax: row.CSV, Sep: ","}, true
	case row.ToTSV:
		return row.TSV, true
	default:
		return row.Format{}, false
	}
}

func forgottenHeader(e *evidence) error {
	rows := e.firstFile()
	format, ok := formatByName(rows[0].File)
	if !ok || e.Named() || e.Syntax == row.JSON {
		return nil
	}
	switch first := rows[0].Text; {
	case e.Sep != "" && strings.Contains(first, e.Sep):
		format.Sep = e.Sep
	case format.Syntax == row.CSV && strings.Count(first, ";") > strings.Count(first, ","):
		format.Sep = ";"
	}
	table := row.Detached(row.Options{Format: format})
	for i, word := range table.Cut(rows[0].Text) {
		if !isWord(e.Table, word) {
			continue
		}
		if example, ok := e.holdsFigures(table, rows[1:], i); ok {
			err := fmt.Errorf("its first row seems to be a header: %s stands above values like %s", problem.Quote(word), problem.Quote(example))
			return problem.Hint(err, "-H reads it as the columns' names, and --skip-lines 1 drops it")
		}
	}
	return nil
}

// holdsFigures reports whether a column holds only numbers or only dates, and returns the first. It cuts each row as
// far as it must, since a column of words is mostly known by its first.
func (e *evidence) holdsFigures(table *row.Table, rows []row.SampleRow, column int) (first string, ok bool) {
	const mostColumns = 200 // each is a pass over the rows
	for r := 0; r < len(rows) && column < mostColumns; r++ {
		fields := table.Cut(rows[r].Text)
		if column >= len(fields) || isMissing(e.Table, fields[column]) {
			continue
		}
		value := strings.TrimSpace(fields[column])
		if !isNumberIn(value, '.') && !isNumberIn(value, ',') && !isDate(value) {
			return "", false
		}
		if first == "" {
			first = value
		}
	}
	return first, first != ""
}

func isWord(t *row.Table, text string) bool {
	text = strings.TrimSpace(text)
	_, err := strconv.ParseFloat(text, 64) // it knows 1e5 and Inf
	return strings.ContainsFunc(text, unicode.IsLetter) && errors.Is(err, strconv.ErrSyntax) && !isMissing(t, text) && !isDate(text)
}

// decimalCommaRow matches a row of a spreadsheet that cuts at semicolons or TABs because its numbers hold commas.
var decimalCommaRow = lazyregexp.New(`^(?:[^,;\t]*|-?[\d.]+,\d+)(?:[;\t](?:[^,;\t]*|-?[\d.]+,\d+))+$`)

func otherSeparator(e *evidence) error {
	lines := e.lines(e.rows)
	if e.Sep == "" || e.Lines || e.last < 0 && !e.All {
		return nil
	}
	option := e.LikelySeparator([]byte(lines[0]))
	if option == "" || !all(lines, func(line string) bool { return e.LikelySeparator([]byte(line)) == option }) {
		return nil
	}
	lacksOurs := all(lines, func(line string) bool { return !strings.Contains(line, e.Sep) })
	isTable := e.last > 0 || len(e.Names) > 1 || (e.Syntax == row.CSV || e.names.Header() != nil) && !e.Single && !strings.Contains(lines[0], `"`)
	if lacksOurs && isTable || !lacksOurs && e.Sep == "," && all(lines, decimalCommaRow.MatchString) {
		return problem.Hint(fmt.Errorf("its rows seem to have another separator than %s: %s", problem.Quote(e.Sep), problem.Quote(lines[0])), "try %s", option)
	}
	return nil
}

func blanksAsSeparator(e *evidence) error {
	lines := e.lines(e.rows)
	if e.Sep == "" || e.last < 1 || e.Single || !all(lines, func(line string) bool {
		return !strings.Contains(line, e.Sep) && strings.Contains(strings.TrimSpace(line), " ")
	}) {
		return nil
	}
	err := fmt.Errorf("field %d is used, but no row has the separator %s: %s", e.last+1, problem.Quote(e.Sep), problem.Quote(lines[0]))
	return problem.Hint(err, "if blanks part the fields, try -t ' ', or -W in mapper and shuffle")
}

// unlistedKeys sees a rule that misses every key, since the first field is all of its row.
func unlistedKeys(e *evidence) error {
	for _, c := range e.with(Listed) {
		first := e.rows[0].Text
		end := strings.IndexAny(first, "\t;,| ")
		misses := func(r row.SampleRow) bool {
			return !strings.Contains(r.Text, e.Sep) && !slices.Contains(c.Values, r.Text)
		}
		if c.Index == 0 && end >= 0 && slices.Contains(c.Values, first[:end]) && all(e.rows, misses) {
			err := fmt.Errorf("no row has the separator %s, so the rule misses the key %s", problem.Quote(e.Sep), problem.Quote(first[:end]))
			if option := e.LikelySeparator([]byte(first)); option != "" {
				return problem.Hint(err, "try %s", option)
			}
			return problem.Hint(err, "try -t ' '")
		}
	}
	return nil
}

// paddedKeys sees a rule that misses a key, since the file has a space after each separator.
func paddedKeys(e *evidence) error {
	for _, c := range e.with(Listed) {
		if !all(e.rows, func(r row.SampleRow) bool {
			return c.Index < len(r.Fields) && strings.HasPrefix(r.Fields[c.Index], " ")
		}) {
			continue
		}
		for _, r := range e.rows {
			if key := r.Fields[c.Index]; !slices.Contains(c.Values, key) && slices.Contains(c.Values, strings.TrimSpace(key)) {
				return problem.Hint(fmt.Errorf("the rule misses the key %s by its spaces", problem.Quote(key)), "--trim takes the spaces around fields off")
			}
		}
	}
	return nil
}

func dataAsHeader(e *evidence) error {
	if e.names.Header() == nil || e.Names != nil {
		return nil
	}
	names := e.names.Names
	for _, c := range e.Use.Columns {
		if c.Numbered && c.Index < len(names) && e.isNumber(names[c.Index]) && !isInSeries(names, c.Index) && all(e.values(c.Index), e.isNumber) {
			err := fmt.Errorf("the header seems to be a row: it calls column %d, which holds numbers, %s", c.Index+1, problem.Quote(names[c.Index]))
			return problem.Hint(err, "if the file has no header, drop -H; --names gives names")
		}
	}
	return nil
}

// isInSeries reports whether a name is one of several that follow each other, like 2025 and 2026, or 2010, 2015 and 2020.
func isInSeries(names []string, at int) bool {
	step := func(i int) int { // from name i to the next, or 0
		if i < 0 || i+1 >= len(names) {
			return 0
		}
		from, err := strconv.Atoi(strings.TrimSpace(names[i]))
		to, otherErr := strconv.Atoi(strings.TrimSpace(names[i+1]))
		if err != nil || otherErr != nil {
			return 0
		}
		return to - from
	}
	for i := at - 1; i <= at; i++ {
		if s := step(i); s == 1 || s == -1 || s != 0 && (s == step(i-1) || s == step(i+1)) {
			return true
		}
	}
	return false
}
