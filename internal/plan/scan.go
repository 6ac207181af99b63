package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/datatype"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/codec"
	"github.com/millrace/millrace/internal/io/input"
)

// A Scan reads rows. What it says of missing values, numbers and bad rows holds for the nodes up to the next Write.
type Scan struct {
	// Files are read in order. None, or "-", stands for what the Write before it prints, or else for stdin.
	Files []string
	// From, if set, prints what is read in place of Files.
	From Plan
	Rows row.Options
	// Columns are the names in the header, once that has been read.
	Columns []string
	// Size is about that of the files as text, or 0 if it is not known.
	Size int64

	// PartialSums says that the stage before it, in the same plan, prints those: see Connect.
	PartialSums bool

	// Bytes says that it reads for a standard command: see ScanBytes.
	Bytes bool
	Stage Stage
}

// IsPiped reports whether the scan reads nothing but the Write before it, or stdin.
func (s *Scan) IsPiped() bool {
	return s.From == nil && (len(s.Files) == 0 || slices.Equal(s.Files, []string{input.Stdin}))
}

// Bind returns the columns that are read.
func (s *Scan) Bind(in Schema) (Schema, error) {
	if s.From != nil {
		schemas, err := s.From.Bind()
		if err != nil {
			return Schema{}, err
		}
		in = schemas[len(s.From)]
	}
	rows := s.reads(in)
	out := Schema{Names: s.Columns, Format: rows.Format, Header: rows.Input.Header, Scan: s}
	switch {
	case s.Rows.Names != nil:
		out.Names = s.Rows.Names
	case s.takesNames(in, &rows):
		out.Names = in.Names
	}
	return out, nil
}

// takesNames reports whether the scan reads the columns that another piece has printed, under the same names.
func (s *Scan) takesNames(in Schema, rows *row.Options) bool {
	return (s.IsPiped() || s.From != nil) && in.Scan != nil && in.Format == rows.Format && rows.Names == nil && !rows.Detects() &&
		rows.Input.SkipLines == 0 && rows.Input.Records == nil && !rows.Logfmt && (in.Header && rows.Input.Header || in.Format.Syntax == row.JSON)
}

// reads returns the scan's options, with the format that it will find in what another piece has printed, if that is known.
func (s *Scan) reads(in Schema) row.Options {
	if !s.Rows.Detects() || !s.IsPiped() && s.From == nil || in.Scan == nil || s.Rows.Input.SkipLines > 0 {
		return s.Rows
	}
	head := "{"
	if in.Format.Syntax != row.JSON && in.Header && in.Format.Sep != "" {
		head, _ = (&row.Options{Format: in.Format}).NewPrinter(in.Names).Header(row.Top{})
	} else if in.Format.Syntax != row.JSON {
		return s.Rows
	}
	if found, err := s.Rows.WithFormatOf(head); err == nil && head != "" {
		return found
	}
	return s.Rows
}

// Needs returns what matters of the piece before.
func (s *Scan) Needs(in Schema, wanted Set) Set {
	if !s.IsPiped() || !s.takesNames(in, new(s.reads(in))) {
		return nil
	}
	return wanted
}

// CanFail is true, as any line may be no good row.
func (s *Scan) CanFail() bool { return true }

func (s *Scan) String() string {
	line := "Scan " + s.Rows.String()
	if s.Rows.Detects() && s.Rows.Syntax != row.CSV {
		line = "Scan a table"
	}
	if s.Bytes {
		line = "Scan bytes"
	}
	if n := s.Rows.Input.SkipLines; n > 0 {
		line += fmt.Sprintf(" after line %d", n)
	}
	if s.Rows.Input.Header {
		line += " with a header"
	}
	switch {
	case s.From != nil:
		return below(line+" from", s.From)
	case !s.IsPiped():
		line += " from " + strings.Join(s.Files, " ")
	}
	return line
}

// A Write prints rows.
type Write struct {
	Path  string // "" or "-" is the Scan after it, or else stdout
	Codec codec.Format
	// CodecChosen says that the user asked for Codec, so the name need not fit it.
	CodecChosen bool
	To          row.Style
	ByName      row.Style // what Path suggests, for a table with names if To does not say
	PrintHeader *bool     // nil leaves it to the nodes before
	// Unused names columns that the next Scan never looks at, so that they may be left empty.
	Unused []string

	// Types are those that are declared for JSON or Parquet. FindTypes has those of the other columns found for JSON too.
	Types     []datatype.Field
	FindTypes bool
	// Stage, if set, has only the first half of Parquet printed: see row.Types.
	Stage func(evidence []byte) `json:"-"`
}

// Holds reports whether the output needs types that only all its rows can show.
func (w *Write) Holds() bool { return w.To == row.ToParquet || w.FindTypes }

// ShowsTypes reports whether a number may be printed otherwise than the same digits as a text.
func (w *Write) ShowsTypes() bool { return !cmp.Or(w.To, w.ByName).IsDelimited() }

// Bind returns the rows as they are printed.
func (w *Write) Bind(in Schema) (Schema, error) {
	out := Schema{Names: in.Names, Format: w.To.Format(in.Format), Header: in.Header, Scan: in.Scan}
	if w.To == row.AsInput && in.Format.Single && len(in.Names) > 1 {
		out.Format = row.TSV
	}
	out.Header = out.Header || in.Format.Syntax == row.JSON && w.To == row.ToCSV
	if w.PrintHeader != nil {
		out.Header = *w.PrintHeader
	}
	return out, nil
}

// Needs returns the wanted columns, or all if they go to a file.
func (w *Write) Needs(_ Schema, wanted Set) Set {
	if !w.IsPiped() || w.Types != nil {
		return nil
	}
	return wanted
}

// IsPiped reports whether the rows go, as plain text, to the Scan after it or to stdout.
func (w *Write) IsPiped() bool { return (w.Path == "" || w.Path == "-") && w.Codec == codec.None }

// CanFail reports whether a value may not fit its type. One that a format cannot spell is not worth keeping a node in its place for.
func (w *Write) CanFail() bool { return w.Types != nil }

func (w *Write) String() string {
	line := "Write " + cmp.Or(string(w.To), "as read")
	if w.Path != "" && w.Path != "-" {
		line += " to " + w.Path
	}
	if len(w.Unused) > 0 {
		line += ", leaving out " + strings.Join(w.Unused, ", ")
	}
	return line
}
