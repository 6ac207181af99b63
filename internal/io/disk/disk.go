// Package disk is the one door to files. Every read, write, sync and rename passes through it,
// so that a build with the "faults" tag can fail any one of them.
package disk

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"sync"
	"syscall"
	"time"
)

// File is an open file, pipe or device.
type File struct {
	f *os.File

	examine sync.Once
	onExt4  bool
	alone   bool
}

// WrittenAlone says that no other file grows beside this one, so that it stays in long pieces though its room is
// allocated write by write. It returns the file.
func (f *File) WrittenAlone() *File {
	f.alone = true
	return f
}

// Wrap takes over a file that is already open, such as os.Stdin.
func Wrap(f *os.File) *File { return &File{f: f} }

// Open opens a file for reading. os.Open would also offer it to the runtime's poller, which takes
// more system calls than reading a small file does.
func Open(path string) (*File, error) {
	for {
		fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
		if err == nil {
			return &File{f: os.NewFile(uintptr(fd), path)}, nil
		}
		if !errors.Is(err, syscall.EINTR) {
			return nil, &fs.PathError{Op: "open", Path: path, Err: err}
		}
	}
}

// Create makes a new file for writing, and fails if the name is taken.
func Create(path string) (*File, error) {
	return OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

// OpenFile is os.OpenFile.
func OpenFile(path string, flag int, mode fs.FileMode) (*File, error) {
	f, err := os.OpenFile(path, flag, mode)
	if err != nil {
		return nil, err
	}
	return &File{f: f}, nil
}

// Scratch opens a private file in dir that has no name, so that it is gone however the process ends.
func Scratch(dir string) (*File, error) {
	if f, err := Unnamed(dir, 0o600); err == nil {
		return f, nil
	}
	f, err := os.CreateTemp(dir, "millrace-")
	if err != nil {
		return nil, err
	}
	return &File{f: f}, os.Remove(f.Name())
}

func (f *File) Read(p []byte) (int, error) {
	if err := fault("read", f.f.Name()); err != nil {
		return 0, err
	}
	return f.f.Read(p)
}

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	if err := fault("read", f.f.Name()); err != nil {
		return 0, err
	}
	done := f.readCached(p, offset)
	n, err := f.f.ReadAt(p[done:], offset+int64(done))
	return done + n, err
}

func (f *File) Write(p []byte) (int, error) {
	if err := fault("write", f.f.Name()); err != nil {
		return 0, err
	}
	done := f.writeCached(p, -1)
	if done > 0 && done == len(p) {
		return done, nil
	}
	n, err := f.f.Write(p[done:])
	return done + n, err
}

// WriteAt implements io.WriterAt.
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	if err := fault("write", f.f.Name()); err != nil {
		return 0, err
	}
	done := f.writeCached(p, offset)
	n, err := f.f.WriteAt(p[done:], offset+int64(done))
	return done + n, err
}

// CopyRange writes size bytes of the file, from offset on, to a pipe. It leaves the file's position be.
func (f *File) CopyRange(pipe *File, offset, size int64) error {
	if err := fault("read", f.f.Name()); err != nil {
		return err
	}
	sent := f.sendRange(pipe, offset, size)
	if sent == size {
		return nil
	}
	_, err := io.CopyN(pipe, io.NewSectionReader(f, offset+sent, size-sent), size-sent)
	return err
}

// Peek returns up to size of the bytes that Read will give next, or none if the file cannot show them and keep them.
func (f *File) Peek(size int) []byte {
	head := make([]byte, size)
	if position, err := f.Seek(0, io.SeekCurrent); err == nil {
		n, _ := f.ReadAt(head, position) // a fault will show when the file is read
		return head[:n]
	}
	return head[:f.peekPipe(head)]
}

// Sync waits until what was written is on the device.
func (f *File) Sync() error {
	if err := fault("sync", f.f.Name()); err != nil {
		return err
	}
	return f.f.Sync()
}

// Seek implements io.Seeker.
func (f *File) Seek(offset int64, whence int) (int64, error) { return f.f.Seek(offset, whence) }

// Retract empties the file, which is then written from its start.
func (f *File) Retract() error {
	_, err := f.Seek(0, io.SeekStart)
	return cmp.Or(err, f.f.Truncate(0))
}

// Stat describes the file.
func (f *File) Stat() (fs.FileInfo, error) { return f.f.Stat() }

// Close closes the file.
func (f *File) Close() error { return f.f.Close() }

// OS returns the file itself, for calls that move no data.
func (f *File) OS() *os.File { return f.f }

// Rename is os.Rename.
func Rename(from, to string) error {
	if err := fault("rename", to); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// Exchange swaps two names in one step. Not every file system can.
func Exchange(a, b string) error {
	if err := fault("rename", b); err != nil {
		return err
	}
	return exchange(a, b)
}

// SyncDir waits until the names in a folder are on the device.
func SyncDir(path string) error {
	dir, err := Open(path)
	if errors.Is(err, fs.ErrPermission) {
		return nil // a drop folder may be written but not opened
	}
	if err != nil {
		return err
	}
	if err = dir.Sync(); errors.Is(err, syscall.EINVAL) {
		err = nil // some network file systems have nothing to sync for a folder
	}
	return errors.Join(err, dir.Close())
}

// Cause strips the operation and path from a file error, for messages that name the file in the user's terms.
func Cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}

// SpareDescriptors returns how many files a tool's work may have open at once, which is at least one.
func SpareDescriptors() int {
	const own = 16 // for the standard streams, the input, the spill file and the runtime
	var limit syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // if that fails, none is spare
	return max(int(min(limit.Cur, math.MaxInt32))-own, 1)
}

// CheckDescriptors fails unless a few more files can be opened: one to clean up after a failure, and two for the
// runtime's poller. That would take them when it pleases, and crash if they were gone, so it is made to take them now.
func CheckDescriptors() error {
	if err := canOpen(3); err != nil {
		return fmt.Errorf("cannot start: %w", err)
	}
	time.AfterFunc(time.Hour, func() {}).Stop() // the first timer starts the poller
	return nil
}

func canOpen(files int) error {
	for range files {
		fd, err := syscall.Dup(syscall.Stderr)
		if err != nil {
			return err
		}
		defer syscall.Close(fd)
	}
	return nil
}
