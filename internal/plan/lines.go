package plan

// The nodes that stand for standard commands. They print those programs' output to the byte.

import (
	"fmt"

	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/codec"
	"github.com/millrace/millrace/internal/io/input"
)

// longestLine is the most that Options.MaxLine can be. Standard commands have no such option to raise.
const longestLine = 1 << 30

// ScanBytes returns a scan that reads as a standard command does: nothing is unpacked, decoded, dropped or doubted.
func ScanBytes(files ...string) *Scan {
	return &Scan{Files: files, Bytes: true, Rows: row.Options{
		Format: row.TSV, AsIs: true, Input: input.Options{Raw: true, Verbatim: true, MaxLine: longestLine},
	}}
}

// A Copy is cat or, with a Codec, zcat and its kin. It adds no LF to a file that lacks the last.
type Copy struct {
	opaque
	Codec codec.Format
	// Redirect says that the next piece is given the one file itself for its stdin, as after <.
	Redirect bool
}

func (c *Copy) String() string {
	switch {
	case c.Codec != codec.None:
		return "Unpack " + c.Codec.String()
	case c.Redirect:
		return "Give as stdin"
	}
	return "Copy"
}

// A Share readies one task's share of a stream for a Program whose other shares other tasks have.
type Share struct {
	opaque
	Gaps  string // it drops those that the share starts with: see Program.Gaps
	NoNUL bool   // a NUL is an error: see Program.StopsAtNUL
}

func (*Share) String() string { return "Check a share of the lines" }

// A Head prints the first N lines, and reads no further.
type Head struct {
	opaque
	N       int64
	EndsNth bool // line N gains the LF that it may lack
}

func (h *Head) String() string { return fmt.Sprintf("First %d lines", h.N) }

// A CountLines is wc -l.
type CountLines struct {
	opaque
	Name string // printed after the count, if there is one
	Adds bool   // its input is such counts, one a line, and it prints their sum
}

func (c *CountLines) String() string {
	if c.Adds {
		return "Add counts of lines"
	}
	return "Count lines"
}

// A Uniq prints one line for each run of equal lines.
type Uniq struct {
	opaque
	Count        bool // with the length of the run before it, as uniq -c pads it
	OnlyRepeated bool
	OnlySingle   bool
	// Tallied says that each line of the input ends in a TAB and a count, and stands for so many.
	Tallied bool
	// Partial prints each line after its count and a TAB, so that the counts of several tasks can be added up.
	Partial bool
	// CountsFirst says that the tallied lines are such lines.
	CountsFirst bool
	// Marked says that tallied lines may end in TieMark and a number, which are no part of them.
	Marked bool
}

// TieMark starts what keeps a line apart from its equals: see Aggregate.MarksTies.
const TieMark = 1

func (u *Uniq) String() string {
	if u.Partial {
		return "Put the counts first"
	}
	line := "Uniq"
	if u.Count {
		line += " with counts"
	}
	if u.OnlyRepeated {
		line += ", only repeated lines"
	}
	if u.OnlySingle {
		line += ", only single lines"
	}
	return line
}
