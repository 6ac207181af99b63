package lines

import (
	"bytes"
	"io"
	"strconv"

	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/plan"
)

// countWidth is that to which uniq -c pads.
const countWidth = 7

// Uniq runs a plan.Uniq.
func Uniq(p *piece.Piece, node *plan.Uniq) error {
	return p.Output(func(w io.Writer) error {
		var out, last []byte
		var count int64
		flush := func() error {
			_, err := w.Write(out)
			out = out[:0]
			return err
		}
		err := eachLine(p, flush, func(line []byte) (err error) {
			weight := int64(1)
			if node.CountsFirst {
				var digits []byte
				digits, line, _ = bytes.Cut(line, []byte("\t"))
				weight, err = strconv.ParseInt(string(digits), 10, 64)
			} else if node.Tallied {
				tab := bytes.LastIndexByte(line, '\t')
				weight, err = strconv.ParseInt(string(line[tab+1:]), 10, 64)
				line = line[:max(tab, 0)]
				if node.Marked && bytes.IndexByte(line, plan.TieMark) >= 0 {
					line = line[:bytes.LastIndexByte(line, plan.TieMark)]
				}
			}
			if !bytes.Equal(line, last) {
				out = appendRun(out, node, last, count)
				last, count = append(last[:0], line...), 0
			}
			count += weight
			return err
		})
		if err != nil {
			return err
		}
		out = appendRun(out, node, last, count)
		return flush()
	})
}

// appendRun appends what uniq prints for a line that comes count times.
func appendRun(out []byte, node *plan.Uniq, line []byte, count int64) []byte {
	if count == 0 || node.OnlyRepeated && count == 1 || node.OnlySingle && count > 1 {
		return out
	}
	if node.Partial {
		out = append(strconv.AppendInt(out, count, 10), '\t')
	}
	if node.Count {
		var room [20]byte
		digits := strconv.AppendInt(room[:0], count, 10)
		out = append(out, "       "[min(len(digits), countWidth):]...)
		out = append(append(out, digits...), ' ')
	}
	return append(append(out, line...), '\n')
}
