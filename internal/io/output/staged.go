package output

import (
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/sys/undo"
)

// writebackEvery is how many bytes are written before the device is told to start on them.
const writebackEvery = 8 << 20

// A staged file is written beside its final place and renamed into it. Where the file system allows,
// it has no name until it is complete, so that not even kill -9 leaves anything behind.
type staged struct {
	file       *disk.File
	temp, path string
	unnamed    bool
	unsent     int
	forget     func()
}

// stage prepares to write the file at path, which is no link. Whatever would foil the rename is an error now,
// and not after the work.
func stage(path string, exists bool) (destination, error) {
	mode := fs.FileMode(0o666)
	if exists {
		// A rename would replace a file that its owner has protected.
		if err := unix.Access(path, unix.W_OK); err != nil {
			return nil, err
		}
		if err := disk.CheckReplace(path); err != nil {
			return nil, problem.Hint(err, "redirect stdout with > to write into the file as it stands")
		}
		mode = 0o600 // until it has the old file's permissions
	}
	dir := filepath.Dir(path)
	s := &staged{path: path, temp: filepath.Join(dir, disk.HiddenName())}
	s.forget = undo.OnAbort(s.remove)
	err := undo.Atomically(func() (err error) {
		s.file, err = disk.Unnamed(dir, mode)
		s.unnamed = err == nil
		if !s.unnamed {
			s.file, err = disk.OpenFile(s.temp, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
		}
		return err
	})
	if err != nil {
		s.forget()
		return nil, err
	}
	s.file.WrittenAlone()
	if exists {
		if err := s.file.Inherit(path); err != nil {
			s.discard()
			return nil, err
		}
	}
	return s, nil
}

func (s *staged) Write(p []byte) (int, error) {
	n, err := s.file.Write(p)
	s.unsent += n
	if s.unsent >= writebackEvery {
		s.file.StartWriteback()
		s.unsent = 0
	}
	return n, err
}

// commit syncs before the rename, so that after a crash the name holds the old content or all of the new.
func (s *staged) commit() error {
	if err := s.file.Sync(); err != nil {
		return err
	}
	return undo.Atomically(func() error {
		if s.unnamed {
			if err := s.file.Link(s.temp); err != nil {
				return err
			}
		}
		if err := s.file.Close(); err != nil {
			return err
		}
		return disk.Rename(s.temp, s.path)
	})
}

func (s *staged) discard() {
	_ = s.file.Close()
	s.remove()
	s.forget()
}

func (s *staged) remove() { _ = os.Remove(s.temp) }
