package row

// The header gives the format, where names come from the input and no option says how to cut it.

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/io/codec"
	"github.com/millrace/millrace/internal/problem"
)

// Detects reports whether the format is still to be found in the input.
func (o *Options) Detects() bool {
	return o.Detect && o.Input.Header && o.Names == nil && o.Sep != "" && !o.Input.Zero && !o.Input.InTask
}

// WithFormatOf returns the options for input that starts with the given text, which need not be more than its first line.
func (o Options) WithFormatOf(head string) (Options, error) {
	if !o.Detects() {
		return o, nil
	}
	o.Detect = false
	if o.Syntax != CSV && startsAsJSON(head) {
		o.Format, o.Input.Header = Format{Syntax: JSON}, false
		return o, nil
	}
	var err error
	o.Format, err = o.formatOfHeader(head)
	return o, err
}

func startsAsJSON(head string) bool {
	head = strings.TrimLeft(head, " \t\r\n")
	if rest, isArray := strings.CutPrefix(head, "["); isArray {
		rest = strings.TrimLeft(rest, " \t\r\n")
		return strings.HasPrefix(rest, "{") || strings.HasPrefix(rest, "]")
	}
	return strings.HasPrefix(head, "{")
}

// A candidate is a header as one format cuts it.
type candidate struct {
	Format
	columns, found int // and how many of the names in use they have
	fits           bool
}

func (o *Options) try(head string, syntax Syntax, sep string) candidate {
	c := candidate{Format: Format{Syntax: syntax, Sep: sep, Escape: o.Escape, Trim: o.Trim}}
	line, _, _ := strings.Cut(head, "\n")
	var names []string
	var err error
	if o.Trim || strings.ContainsAny(line, "\"\r") {
		names, err = Detached(Options{Format: c.Format}).cutLine(strings.ReplaceAll(head, "\r\n", "\n"))
	}
	if names == nil || err != nil { // with a fault it may yet be the likeliest, and that then has a cure
		names = strings.SplitN(strings.ReplaceAll(line, `"`, ""), sep, MaxFields)
	}
	columns := Columns{Names: names}
	for _, name := range o.Uses {
		if columns.Has(name) {
			c.found++
		}
	}
	c.columns, c.fits = len(names), err == nil && len(names) > 1 && c.found == len(o.Uses)
	return c
}

func (o *Options) formatOfHeader(head string) (Format, error) {
	preferred := o.try(head, o.Syntax, o.Sep) // TAB, or a comma under --csv
	if preferred.fits {
		return preferred.Format, nil
	}
	candidates := []candidate{preferred}
	for _, sep := range []string{",", ";", "|", "\t"} { // the last has its names in quotes
		candidates = append(candidates, o.try(head, CSV, sep))
	}
	fitting := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return !c.fits })
	slices.SortStableFunc(fitting, func(a, b candidate) int { return b.columns - a.columns })
	switch {
	case len(fitting) > 1 && fitting[0].columns == fitting[1].columns:
		line, _, _ := strings.Cut(head, "\n")
		err := fmt.Errorf("the header may be cut at %s or at %s: %s", problem.Quote(fitting[0].Sep), problem.Quote(fitting[1].Sep), problem.Quote(line))
		return o.Format, problem.Hint(err, "say which, as in --csv -t '%s'", fitting[1].Sep)
	case len(fitting) > 0:
		return fitting[0].Format, nil
	}
	// What comes nearest has one column, or else is left to say which name it lacks.
	best := slices.MaxFunc(candidates, func(a, b candidate) int { return cmp.Or(a.found-b.found, a.columns-b.columns) })
	if best.columns > 1 || o.Syntax == CSV && best.columns == 1 && preferred.columns > 1 {
		return best.Format, nil
	}
	if o.Syntax == CSV {
		return o.Format, nil
	}
	return Format{Syntax: CSV, Sep: "\t", Single: true, Trim: o.Trim}, nil
}

// detect is shown the input from where its header may start. It reports whether it has seen enough.
func (t *Table) detect(head []byte, all bool) (bool, error) {
	line, _, whole := bytes.Cut(head, []byte("\n"))
	switch text := bytes.TrimLeft(head, " \t\r\n"); {
	case all, startsAsJSON(string(text[:min(len(text), 1<<10)])):
	case !whole, len(bytes.TrimRight(text, " \t\r\n")) == 1 && text[0] == '[':
		return false, nil
	}
	if isPadding(line) && !startsAsJSON(string(head)) {
		return true, nil // it is passed over, and the next line shown
	}
	opts := t.Options
	opts.Uses = lacking(t.common.labels, t.Uses)
	found, err := opts.WithFormatOf(string(head))
	t.Detect, t.Input.Header = false, found.Input.Header
	t.setFormat(found.Format)
	return true, err
}

// isPadding reports whether a line is a spreadsheet's blank row, under any separator.
func isPadding(line []byte) bool { return len(bytes.Trim(line, ",;|\t\r \"")) == 0 }

// takeSeparator obeys the line sep=; with which Excel lets a file start.
func (t *Table) takeSeparator(sep string, first bool) error {
	format := t.Format
	switch {
	case t.Detects():
		format.Syntax, t.Detect = CSV, false
	case sep == t.Sep:
		return nil
	case !first:
		return fmt.Errorf("its first line gives the separator %s, and the files before it have %s", problem.Quote(sep), problem.Quote(t.Sep))
	}
	format.Sep = sep
	t.setFormat(format)
	return nil
}

// setFormat makes a format the table's, and tells the source if that is open.
func (t *Table) setFormat(f Format) {
	t.Format, t.csv, t.Input.Framer, t.Input.JSON = f, nil, nil, f.Syntax == JSON && !t.Logfmt
	if f.Syntax == CSV {
		t.csv = newCSVSyntax(t)
		t.Input.Framer = t.csv
	}
	if t.Source != nil {
		t.Source.Settle(t.Input.Framer, t.Input.JSON)
	}
}

// StyleOf returns the format that a file's name gives, before any suffix of compression, or AsInput.
func StyleOf(file string) Style {
	name := strings.TrimSuffix(strings.ToLower(file), codec.BySuffix(strings.ToLower(file)).Suffix())
	return map[string]Style{
		".csv": ToCSV, ".tsv": ToTSV, ".json": ToJSON, ".jsonl": ToJSON, ".ndjson": ToJSON, ".md": ToMarkdown, ".parquet": ToParquet,
	}[path.Ext(name)]
}

// settleStyle lets the output's name choose its format, if the table has names and not that format already.
func (o *Options) settleStyle() {
	stays := o.ByName == ToCSV && (o.Syntax == CSV && !o.Single || o.Sep == "," || o.Sep == ";") ||
		o.ByName == ToJSON && o.Syntax == JSON || o.ByName == ToTSV && o.Syntax == Separated && o.Sep == "\t"
	if o.To != AsInput || o.ByName == AsInput || stays || !o.Named() && o.Syntax != JSON {
		return
	}
	if o.To = o.ByName; o.Syntax == JSON && o.PrintHeader == nil {
		o.PrintHeader = new(true)
	}
}
