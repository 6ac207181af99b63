package joining

// The second reading of LEFT, which a join on disk may ask for.

import (
	"io/fs"
	"os"

	"github.com/millrace/millrace/internal/engine/join"
	"github.com/millrace/millrace/internal/io/input"
)

func (h *hashJoin) readLeftAgain() (err error) {
	left, quiet := *h.left, h.piece.Options()
	quiet.Input.Meter, quiet.AsIs = nil, true // the first reading has given the warnings and the counts
	left.Table, err = h.piece.Open(quiet)
	if err != nil {
		return err
	}
	for _, path := range h.left.Table.Columns.Paths { // the fields of JSON are those that have been looked up
		left.Table.Columns.PathField(path)
	}
	return h.readLeft(&left, h.seen.check)
}

// versions say what each file was like at the first reading. The join can compare the keys of the two readings only at
// the end, and by then the rows of a changed file would have been printed with the wrong matches.
type versions map[string]fs.FileInfo

func (v versions) note(block *input.Block) error {
	if _, known := v[block.File]; !known {
		v[block.File], _ = os.Stat(block.File) // stdin has no version, and is never read again
	}
	return nil
}

func (v versions) check(block *input.Block) error {
	then := v[block.File]
	now, err := os.Stat(block.File)
	if err != nil || !os.SameFile(then, now) || then.Size() != now.Size() || !then.ModTime().Equal(now.ModTime()) {
		return join.ErrLeftChanged
	}
	return nil
}
