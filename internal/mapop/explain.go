package mapop

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/record"
)

var errAbsent = errors.New("a field is absent")

// explain makes a full message of the fault in the row that lies from pos to next.
func (m *fieldMapper) explain(fault error, block *record.Block, pos, next int) error {
	text := block.Data[pos : next-1]
	err := fmt.Errorf("%w: %s", fault, problem.Quote(text))
	if errors.Is(fault, errAbsent) {
		err = fmt.Errorf("%s: %s", m.absence(), problem.Quote(text))
	}
	err = record.At(pos, err)
	if cause := m.likelyCause(fault, text, block.First && pos == 0); cause != "" {
		err = problem.Hint(err, "%s", cause)
	}
	return problem.Hint(err, "--skip-bad leaves such lines out")
}

func (m *fieldMapper) absence() string {
	if m.Format != JSON {
		return fmt.Sprintf("no field %d in a row of %s", m.need, english.Plural(len(m.row.fields), "field", ""))
	}
	at := slices.IndexFunc(m.items, func(it item) bool { return it.kind == numbered && m.row.fields[it.first-1] == absent })
	return "no field " + problem.Quote(m.items[at].text)
}

func (m *fieldMapper) likelyCause(fault error, text []byte, first bool) string {
	if m.Format == JSON {
		if first && !errors.Is(fault, errAbsent) {
			return "--json reads one object a line; jq -c '.[]' makes that of an array, and jq -c . of indented objects"
		}
		return ""
	}
	var cause string
	if option := m.otherSeparator(text); option != "" {
		cause = "the row seems to have another separator: try " + option
	} else if errors.Is(fault, errBareQuote) || errors.Is(fault, errAfterQuote) {
		return `CSV puts the whole field in quotes and doubles those inside; -t without --csv gives quotes no meaning`
	}
	switch {
	case !first || !errors.Is(fault, errAbsent):
		return cause
	case cause != "":
		return cause + "; or, if it is a title, --skip-lines"
	}
	return "if this is a title row, --skip-lines passes over it"
}

// otherSeparator returns the option that would cut a row in which the separator in use seems foreign.
func (m *fieldMapper) otherSeparator(row []byte) (option string) {
	most := 0
	if m.Separator != "" {
		most = max(bytes.Count(row, []byte(m.Separator))-1, 0) // on a tie the commas are likely decimal
	} else if len(m.row.fields) > 1 {
		return ""
	}
	for _, other := range []struct{ sep, option string }{
		{"\t", `-t '\t'`}, {";", "--csv -t ';'"}, {",", "--csv"}, {"|", "-t '|'"},
	} {
		if count := bytes.Count(row, []byte(other.sep)); count > most && other.sep != m.Separator {
			most, option = count, other.option
		}
	}
	if option == "" && m.Format == Separated && len(m.row.fields) == 1 && bytes.Contains(row, []byte(" ")) {
		return "-W"
	}
	return option
}

// warnOfOtherSeparator speaks up when a spreadsheet's export would be read as one column.
func (m *fieldMapper) warnOfOtherSeparator(block *record.Block) {
	if m.Format != CSV || m.Separator != "," || m.need > 1 && !m.SkipBad {
		return
	}
	row := block.Data[:bytes.IndexAny(block.Data, "\r\n")]
	if block.Header != nil {
		row = []byte(block.Header.Text)
	}
	if option := m.otherSeparator(row); option != "" && !bytes.ContainsAny(row, `,"`) {
		m.meter.Warnf("%s has no comma in its first row; if it has another separator, try %s", block.File, option)
	}
}

// countLines counts the lines of a bad row. Only CSV has more than one.
func (m *fieldMapper) countLines(row []byte) int {
	lines := bytes.Count(row, []byte("\n"))
	if !m.raw {
		lines += bytes.Count(row, []byte("\r")) - bytes.Count(row, []byte("\r\n"))
	}
	return lines
}
