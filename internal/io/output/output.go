// Package output writes a tool's result to stdout or to a file that is complete or absent.
//
// A regular file is staged: written under no name or a hidden one, and renamed into place at the end. All else is a
// stream, and is written in place: stdout, a device, a FIFO, or a descriptor that the shell opened, like /dev/fd/3.
package output

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/term"

	"github.com/millrace/millrace/internal/io/codec"
	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/report"
	"github.com/millrace/millrace/internal/sys/link"
)

// ErrClosed means that the reader of the output has gone, as head does. It ends a tool without a message.
var ErrClosed = errors.New("the output was closed")

// Options say where and how to write.
type Options struct {
	Path    string // "" or "-" is stdout
	Format  codec.Format
	Chosen  bool // the user asked for Format, so the name need not fit it
	Workers int  // for compression
	Zero    bool // lines end in NUL, which matters only to the meter
	Meter   *report.Meter
	Stdout  io.Writer // if set, is written in place of the process's
}

// Write calls produce with the output, and commits it if produce succeeds. Otherwise a file at the path stays
// as it was. The writer has no buffer: give it whole blocks, from one goroutine at a time.
func Write(opts Options, produce func(io.Writer) error) error {
	name := opts.Path
	if isStdoutName(name) {
		name = "stdout"
	}
	if !opts.Chosen {
		if err := codec.CheckWritable(name); err != nil {
			return err
		}
	}
	dest, err := opts.open()
	if err != nil {
		return describe(name, err)
	}
	defer dest.discard()
	packer, err := opts.Format.NewWriter(dest, max(opts.Workers, 2)) // with one, zstd would have other bytes
	if err != nil {
		return err
	}
	w := &writer{packer: packer, name: name, end: '\n', meter: opts.Meter}
	if s, ok := dest.(stream); ok && s.OS() == os.Stdout {
		w.link = link.Stdout()
	} else if isStdoutName(opts.Path) {
		w.inMemory, _ = opts.Stdout.(headerSayer)
	}
	if opts.Zero {
		w.end = 0
	}
	var out io.Writer = w
	if file, ok := dest.(*staged); ok && opts.Format == codec.None {
		out = draft{w, file}
	}
	if err := produce(out); err != nil {
		return err
	}
	if err := packer.Close(); err != nil {
		return describe(name, err)
	}
	return describe(name, dest.commit())
}

// Check fails as Write would at its start, and changes nothing. It is for a file that is written after long work.
func Check(path string) error {
	if err := codec.CheckWritable(path); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return nil // to open and close it would end its reader
	}
	dest, err := open(path)
	if err == nil {
		dest.discard()
	}
	return describe(path, err)
}

// InPlace describes the regular file that Write would change as it goes, as after >>FILE, or returns nil.
// A tool that also read that file would meet its own output.
func InPlace(path string) fs.FileInfo {
	info, err := os.Stat(path)
	if isStdoutName(path) {
		info, err = os.Stdout.Stat()
	}
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	if target, _ := disk.FollowLinks(path); !isStdout(info) && !disk.IsDescriptor(target) {
		return nil
	}
	return info
}

// IsTerminal reports whether the output is the process's stdout, and that is a terminal.
func (o *Options) IsTerminal() bool {
	return isStdoutName(o.Path) && o.Stdout == nil && term.IsTerminal(int(os.Stdout.Fd()))
}

// Cells returns the width of the terminal that the output goes to, or 0.
func (o *Options) Cells() int {
	if !o.IsTerminal() {
		return 0
	}
	width, _, _ := term.GetSize(int(os.Stdout.Fd())) // it is 0 where it is not known
	return width
}

type destination interface {
	io.Writer
	commit() error
	discard() // does nothing after a commit
}

func (o *Options) open() (destination, error) {
	if o.Stdout != nil && isStdoutName(o.Path) {
		return borrowed{o.Stdout}, nil
	}
	return open(o.Path)
}

// borrowed is a destination that its owner closes.
type borrowed struct{ io.Writer }

func (borrowed) commit() error { return nil }
func (borrowed) discard()      {}

func open(path string) (destination, error) {
	old, err := os.Stat(path)
	if isStdoutName(path) || err == nil && isStdout(old) {
		return newStream(disk.Wrap(os.Stdout)), nil
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	path, err = disk.FollowLinks(path)
	var f *disk.File
	switch {
	case err != nil:
	case disk.IsDescriptor(path):
		f, err = disk.OpenDescriptor(path)
	case old == nil || old.Mode().IsRegular():
		return stage(path, old != nil)
	default:
		f, err = disk.OpenFile(path, os.O_WRONLY, 0)
	}
	if err != nil {
		return nil, err
	}
	return newStream(f), nil
}

func isStdoutName(path string) bool { return path == "" || path == "-" }

func isStdout(info fs.FileInfo) bool {
	stdout, err := os.Stdout.Stat()
	return err == nil && os.SameFile(info, stdout)
}

// A stream is written in place.
type stream struct {
	*disk.File
	paced io.Writer
}

func newStream(f *disk.File) stream { return stream{f, f.WrittenAlone().PacedWriter()} }

func (s stream) Write(p []byte) (int, error) { return s.paced.Write(p) }

func (s stream) commit() error {
	if s.OS() == os.Stdout {
		return nil
	}
	return s.Close()
}

func (s stream) discard() { _ = s.commit() }

// A headerSayer is a pipe in memory, to the next piece of a plan.
type headerSayer interface{ SayHeader() }

type writer struct {
	packer io.Writer
	name   string
	end    byte
	meter  *report.Meter

	link     *link.Writer
	inMemory headerSayer // or nil
	headerAt int         // which of the lines to come is a header, from 1; or 0
}

// HeaderAfter says that a header is written after so many lines, which the next tool of a pipe is then told.
func (w *writer) HeaderAfter(lines int) {
	if w.headerAt = lines + 1; w.inMemory != nil && lines == 0 {
		w.inMemory.SayHeader()
	}
}

func (w *writer) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	for rest := p; w.headerAt > 0 && len(rest) > 0; {
		if w.headerAt--; w.headerAt == 0 {
			w.link.SayHeader(rest)
		}
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
	}
	w.meter.Wrote(p, w.end)
	n, err := w.packer.Write(p)
	return n, describe(w.name, err)
}

// A draft is an output that nobody sees before it is committed, so what was written can be read and taken back.
type draft struct {
	*writer
	staged *staged
}

func (d draft) ReadAt(p []byte, offset int64) (int, error) {
	n, err := d.staged.file.ReadAt(p, offset)
	return n, describe(d.name, err)
}

// Retract empties the output.
func (d draft) Retract() error {
	size, err := d.staged.file.Seek(0, io.SeekCurrent)
	d.meter.Retract(size)
	return describe(d.name, cmp.Or(err, d.staged.file.Retract()))
}

func describe(name string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, syscall.EPIPE), errors.Is(err, ErrClosed):
		return ErrClosed
	default:
		return fmt.Errorf("cannot write %s: %w", name, disk.Cause(err))
	}
}
