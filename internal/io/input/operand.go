package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/millrace/millrace/internal/io/codec"
	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/sys/link"
	"github.com/millrace/millrace/internal/sys/parallel"
)

// Stdin is the name of the standard input, as an operand and in messages.
const Stdin = "-"

// An operand is one file to read.
type operand struct {
	name   string
	size   int64     // as stored, or -1 for a pipe or device
	reader io.Reader // nil unless it is read in place of the named file

	member    *member // nil unless it is in a zip file
	partition Partition

	isFolder  bool
	packed    bool       // known once it is open or preloaded
	preloaded []byte     // its unpacked content, if a helper has gone ahead
	ahead     *headStart // or nil
}

// A Part is one file of an input.
type Part struct {
	Name      string
	Partition Partition
	Reader    io.Reader // if set, is read in place of the file: it is a task's split of it, say
}

// List returns the files that the operands stand for, so that they can be opened one by one.
func List(operands []string) ([]Part, error) {
	files, err := expand(operands, new(Options))
	parts := make([]Part, len(files))
	for i, f := range files {
		parts[i] = Part{Name: f.name, Partition: f.partition}
	}
	return parts, err
}

// Files returns the files that the operands stand for, as Open would read them.
func Files(operands []string) ([]string, error) {
	files, err := List(operands)
	names := make([]string, len(files))
	for i, f := range files {
		names[i] = f.Name
	}
	return names, err
}

// Packed reports whether a file is compressed. Of a pipe, which cannot be read twice, only the name can tell.
func Packed(name string) bool {
	if info, err := os.Stat(name); err == nil && name != Stdin && info.Mode().IsRegular() {
		f := file{operand: operand{name: name}, opts: new(Options)} // with no size, only its head is read
		defer f.close()
		if f.openStored() == nil { // a fault is reported when the file is read
			format, _ := codec.Sniff(name, f.text)
			return format != codec.None
		}
	}
	return codec.BySuffix(name) != codec.None
}

// expand opens nothing, so that any number of files can be named and a FIFO is not disturbed.
func expand(names []string, opts *Options) ([]operand, error) {
	if opts.Parts != nil {
		return inspectParts(opts)
	}
	if len(names) == 0 {
		names = []string{Stdin}
	}
	named, err := inspectAll(names, opts)
	if err != nil {
		return nil, err
	}
	return contents(named, opts)
}

func inspectParts(opts *Options) (files []operand, err error) {
	for _, part := range opts.Parts {
		file := operand{name: part.Name, size: -1, reader: part.Reader}
		if part.Reader == nil {
			if file, err = inspect(part.Name, uint32(os.Geteuid()), opts); err != nil {
				return nil, err
			}
		}
		file.partition = part.Partition
		files = append(files, file)
	}
	return files, nil
}

// contents puts the files in each folder and zip file in its place.
func contents(named []operand, opts *Options) ([]operand, error) {
	files := make([]operand, 0, len(named))
	for _, o := range named {
		var inside []operand
		var err error
		switch {
		case o.isFolder:
			if inside, err = visibleFiles(o, opts); err != nil && opts.Pruner != nil && !opts.Pruner.Keeps(o.partition) {
				err = nil // it is listed only for its columns, and may well be closed to the user
			}
		case o.size > 0 && o.member == nil && isZipName(o.name) && (opts.Pruner == nil || opts.Pruner.Keeps(o.partition)):
			inside, err = members(o)
			for i := range inside {
				inside[i].partition = slices.Concat(o.partition, inside[i].partition)
			}
		default:
			files = append(files, o)
		}
		if err != nil {
			return nil, err
		}
		files = append(files, inside...)
	}
	return files, nil
}

// visibleFiles lists a folder in name order, with the subfolders that are partitions.
func visibleFiles(dir operand, opts *Options) ([]operand, error) {
	names, err := entries(dir.name)
	if err != nil {
		return nil, fileError(dir.name, err)
	}
	files, err := inspectAll(names, opts)
	if err != nil {
		return nil, err
	}
	for i := range files {
		f := &files[i]
		label, isLabel := LabelOf(filepath.Base(f.name))
		switch f.partition = dir.partition; {
		case f.isFolder && isLabel:
			f.partition = append(slices.Clip(f.partition), label)
		case f.isFolder:
			return nil, problem.Hint(fileError(f.name, errors.New("is a subdirectory")), "name the files or folders to read, as in %s/*", dir.name)
		}
	}
	return contents(slices.DeleteFunc(files, func(f operand) bool { return !f.isFolder && isHidden(filepath.Base(f.name)) }), opts)
}

// entries returns the paths of what a folder holds, less what is hidden whether or not it is a folder.
func entries(dir string) ([]string, error) {
	folder, err := disk.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	names, err := folder.OS().Readdirnames(-1)
	names = slices.DeleteFunc(names, func(name string) bool {
		_, isLabel := LabelOf(name)
		return isHidden(name) && !isLabel
	})
	slices.Sort(names)
	for i, name := range names {
		// Not filepath.Join, which would turn ./- into stdin and misread .. after a link.
		names[i] = strings.TrimSuffix(dir, "/") + string(filepath.Separator) + name
	}
	return names, err
}

// inspectAll shares a long list of names among the cores. It returns the error of the first name that has one.
func inspectAll(names []string, opts *Options) ([]operand, error) {
	share := max(len(names)/parallel.Cores()+1, 512)
	files, errs := make([]operand, len(names)), make([]error, len(names)/share+1)
	user := uint32(os.Geteuid())
	inspectShare := func(n int) {
		for i := n * share; i < min((n+1)*share, len(names)) && errs[n] == nil; i++ {
			files[i], errs[n] = inspect(names[i], user, opts)
		}
	}
	var helpers sync.WaitGroup
	for n := 1; n < len(errs); n++ {
		helpers.Go(func() { inspectShare(n) })
	}
	inspectShare(0)
	helpers.Wait()
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return files, nil
}

func inspect(name string, user uint32, opts *Options) (operand, error) {
	if name == Stdin && opts.stdinFile() == nil {
		return operand{name: name, size: -1, reader: opts.Stdin}, nil
	}
	info, err := stat(name, user, opts)
	if errors.Is(err, syscall.ENOTDIR) {
		if found, ok := findMember(name, user); ok {
			return found, nil
		}
	}
	if err != nil {
		return operand{}, fileError(name, err)
	}
	if opts.Output != nil && os.SameFile(info, opts.Output) {
		err := fileError(name, errors.New("this input is also the output, and would be read as it grows"))
		return operand{}, problem.Hint(err, "write to another file; -o may name an input, and replaces it at the end")
	}
	if !info.Mode().IsRegular() {
		return operand{name: name, size: -1, isFolder: info.IsDir()}, nil
	}
	return operand{name: name, size: info.Size()}, nil
}

// stdinFile returns the file that Stdin stands for, or nil if that is some other reader.
func (o *Options) stdinFile() *os.File {
	if o.Stdin == nil {
		return os.Stdin
	}
	file, _ := o.Stdin.(*os.File)
	return file
}

// stat also fails for a file that the user may not read.
func stat(name string, user uint32, opts *Options) (fs.FileInfo, error) {
	if name == Stdin {
		info, err := opts.stdinFile().Stat()
		if err == nil && info.IsDir() { // it has no name by which to list it
			err = unix.EISDIR
		}
		return info, err
	}
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	if owner, ok := info.Sys().(*syscall.Stat_t); ok && owner.Uid == user && info.Mode()&0o400 != 0 {
		return info, nil // the usual case needs no second system call
	}
	return info, unix.Access(name, unix.R_OK)
}

// totalSize returns the stored size of the files, or 0 if that of any is unknown.
func totalSize(files []operand) int64 {
	var total int64
	for _, f := range files {
		if f.size < 0 {
			return 0
		}
		total += f.size
	}
	return total
}

func fileError(name string, err error) error {
	if errors.Is(err, link.ErrFailed) {
		return link.ErrFailed // whatever was cut off by it
	}
	if err == nil || errors.As(err, new(*LineError)) {
		return err
	}
	return fmt.Errorf("%s: %w", name, disk.Cause(err))
}
