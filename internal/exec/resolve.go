package exec

import (
	"bytes"
	"os"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/codec"
	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/plan"
)

// Resolve reads the headers of the files that a plan scans, and notes their names and sizes in it for the optimiser.
// It reads nothing that cannot be read again. A fault is left for the run to report, in its turn.
func Resolve(p plan.Plan) {
	var redirected []string
	for _, piece := range p.Pieces() {
		for _, node := range piece {
			for _, side := range plan.Sides(node) {
				Resolve(*side)
			}
			if join, ok := node.(*plan.Join); ok {
				resolve(&join.Right, join.Right.Files)
			}
		}
		scan, _ := piece.Ends()
		if scan.IsPiped() {
			resolve(scan, redirected)
		} else {
			resolve(scan, scan.Files)
		}
		redirected = nil
		if cat, ok := plan.Only[*plan.Copy](piece); ok && cat.Codec == codec.None && len(scan.Files) == 1 && scan.Rows.Input.SkipLines == 0 {
			redirected = scan.Files
		}
	}
}

// LacksInput reports whether a plan names a file that it cannot read.
func LacksInput(p plan.Plan) bool {
	for _, piece := range p.Pieces() {
		for _, scan := range piece.Scans() {
			isFolder := func(name string) bool {
				info, err := os.Stat(name)
				return err == nil && info.IsDir() && scan.Bytes && scan.Rows.Input.Verbatim
			}
			if _, err := input.Files(scan.Files); err != nil || slices.ContainsFunc(scan.Files, isFolder) || scan.From != nil && LacksInput(scan.From) {
				return true
			}
		}
	}
	return false
}

func resolve(scan *plan.Scan, operands []string) {
	if len(operands) == 0 || slices.Contains(operands, input.Stdin) {
		return
	}
	files, err := input.Files(operands)
	if err != nil {
		return
	}
	var size int64
	for _, name := range files {
		info, err := os.Stat(name)
		if err != nil || !info.Mode().IsRegular() {
			return
		}
		if size += info.Size(); !scan.Rows.Input.Verbatim && (strings.HasSuffix(name, ".parquet") || input.Packed(name)) {
			size += info.Size() * (input.Packing - 1)
		}
	}
	if scan.Size = size; scan.Bytes {
		return
	}
	if table, err := row.Open(operands, scan.Rows); err == nil {
		learn(scan, table, len(files) == 1 || scan.Rows.SameHeader)
	}
}

// ResolveStdin is Resolve for a scan of the process's stdin. It waits for the first bytes, and leaves them to be read.
func ResolveStdin(scan *plan.Scan) {
	if scan == nil || !scan.IsPiped() || !scan.Rows.Input.Header {
		return
	}
	head := disk.Wrap(os.Stdin).Peek(64 << 10)
	if bytes.Count(head, []byte("\n")) < 2 { // the first line may not tell the format yet
		return
	}
	if table, err := row.FromReader(input.Stdin, bytes.NewReader(head[:bytes.LastIndexByte(head, '\n')+1]), scan.Rows); err == nil {
		learn(scan, table, true)
	}
}

// learn notes what an open table says of itself, and closes it. alike says that all its files have the same columns.
func learn(scan *plan.Scan, table *row.Table, alike bool) {
	defer table.Close()
	if table.Columns.Header() != nil || table.Syntax == row.JSON {
		scan.Rows.Format, scan.Rows.Detect, scan.Rows.Input.Header, scan.Rows.Typed = table.Format, false, table.Input.Header, table.Typed
		scan.Rows.Schema = table.Columns.Schema()
	}
	if scan.Rows.Input.Header && !table.Columns.HasPaths() && alike {
		scan.Columns = table.Columns.Names
	}
}
