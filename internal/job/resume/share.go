package resume

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/sys/undo"
)

// Share gives a file, or a folder and all in it, a second path. It makes hard links where it can, so that
// kept work takes no more space.
func Share(from, to string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		target := to + path[len(from):]
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return undo.Atomically(func() error { return os.MkdirAll(target, 0o777) })
		case entry.Type() == fs.ModeSymlink:
			link, err := os.Readlink(path)
			return cmp.Or(err, undo.Atomically(func() error { return os.Symlink(link, target) }))
		}
		err = undo.Atomically(func() error { return os.Link(path, target) })
		if err != nil && entry.Type().IsRegular() {
			return copyFile(path, target)
		}
		return err
	})
}

func copyFile(from, to string) error {
	source, err := disk.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	var target *disk.File
	err = undo.Atomically(func() (err error) {
		target, err = disk.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
		return err
	})
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return cmp.Or(err, target.Close())
}
