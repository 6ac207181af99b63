// Package scratch has the folders that a job uses only while it runs.
package scratch

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/sys/undo"
)

// New makes a private folder in parent, or in $TMPDIR if that is "", and returns its absolute path.
// It lasts until remove is called or the process is interrupted.
func New(parent string) (dir string, remove func(), err error) {
	if parent, err = filepath.Abs(cmp.Or(parent, os.TempDir())); err != nil {
		return "", nil, err
	}
	err = undo.Atomically(func() (err error) {
		if dir, err = os.MkdirTemp(parent, "millrace-"); err != nil {
			return spill.FolderError(parent, err)
		}
		remove = Claim(dir)
		return nil
	})
	return dir, remove, err
}

// Claim returns what removes a folder, which need not exist yet. An interrupt removes it too.
func Claim(dir string) (remove func()) {
	removeAll := func() { _ = disk.RemoveAll(dir) } // what stays costs only space
	forget := undo.OnAbort(removeAll)
	return func() { removeAll(); forget() }
}
