package job

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/io/output/outdir"
	"github.com/millrace/millrace/internal/job/streaming/splits"
)

// Storage is the file system that a job's tasks read.
type Storage interface {
	// List returns, for each path or glob, what it matches and all that lies under that, depth first and in name order.
	// If one matches nothing, the error is an InputError.
	List(patterns []string) ([][]File, error)
	// Open returns a file's bytes from start on. Closing the reader early spares the rest.
	Open(file File, start int64) (io.ReadCloser, error)
}

// TailSize is how much of a file's end every storage can read without reading the rest.
const TailSize = 1 << 10

// A File is an entry of a listing.
type File struct {
	Path     string // by which the engine finds it
	Below    string // the end of Path that lies under the folder which was asked for, or ""
	IsFolder bool
	Size     int64
	Stamp    string // changes with the file
}

// top returns the file or folder that was asked for.
func (f File) top() string { return strings.TrimSuffix(strings.TrimSuffix(f.Path, f.Below), "/") }

// An InputError says that the input is missing, for which Hadoop has an exit status of its own.
type InputError struct{ Err error }

func (e InputError) Error() string { return e.Err.Error() }
func (e InputError) Unwrap() error { return e.Err }

// Disk is the file system of this machine.
type Disk struct{}

// List implements Storage. Its paths are absolute.
func (Disk) List(patterns []string) ([][]File, error) {
	lists := make([][]File, len(patterns))
	for i, pattern := range patterns {
		matches, err := splits.Glob(strings.TrimPrefix(strings.TrimPrefix(pattern, "file://"), "file:"))
		for _, match := range matches {
			if err == nil {
				lists[i], err = appendTree(lists[i], match)
			}
		}
		if err != nil {
			return nil, InputError{err}
		}
	}
	return lists, nil
}

// appendTree appends the file at top, or all the files under it.
func appendTree(list []File, top string) ([]File, error) {
	top, err := filepath.Abs(top)
	if err != nil {
		return nil, err
	}
	files, err := splits.Under(top)
	for _, file := range files {
		below := strings.TrimPrefix(strings.TrimPrefix(file.Path, top), "/")
		list = append(list, File{Path: file.Path, Below: below, Size: file.Size, Stamp: file.Stamp()})
	}
	if marker := filepath.Join(top, outdir.Marker); isFile(marker) {
		list = append(list, File{Path: marker, Below: outdir.Marker})
	}
	return list, err
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// Open implements Storage.
func (Disk) Open(file File, start int64) (io.ReadCloser, error) {
	opened, err := disk.Open(file.Path)
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(opened, start, file.Size-start), opened}, nil
}

// Fetch copies a file of a storage to this machine.
func Fetch(storage Storage, file File, to string) error {
	source, err := storage.Open(file, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := disk.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o777)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	if err = cmp.Or(err, target.Close()); err != nil {
		return fmt.Errorf("copying %s: %w", path.Base(file.Path), err)
	}
	return nil
}

// Literal returns the pattern that matches just the path. Outside braces a comma would end it, in a list of patterns.
func Literal(path string) string { return literal.Replace(path) }

var literal = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`, ",", `{\,}`)
