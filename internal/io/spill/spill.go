// Package spill keeps on disk what does not fit in memory.
//
// All of a tool's runs share one file, which is read at offsets, so that any number of them needs one
// descriptor. The file has no name, so it is gone after any exit. It holds pages, each in a frame:
//
//	stored length, page length, CRC-32C of the stored bytes    four bytes each, little-endian
//	stored bytes                                               the page itself, if packing saved nothing
package spill

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/report"
)

// Options say where and how to spill.
type Options struct {
	Dir   string // "" is $TMPDIR
	Codec Codec
	Meter *report.Meter
}

// An Extent is a stretch of a File that holds whole frames.
type Extent struct{ Offset, Size int64 }

// Extend returns e with the extent that was appended next. E may be empty.
func (e Extent) Extend(next Extent) Extent {
	if e.Size == 0 {
		return next
	}
	return Extent{e.Offset, e.Size + next.Size}
}

// A File is safe for concurrent use. It touches the disk only once something is appended.
type File struct {
	opts Options

	mu   sync.Mutex
	file *disk.File
	size int64

	releasing sync.Mutex
}

// New returns an empty file.
func New(opts Options) *File {
	opts.Dir = cmp.Or(opts.Dir, os.TempDir())
	return &File{opts: opts}
}

// Frame packs a page of less than 4 GiB and appends its frame to frames.
// It is apart from Append so that workers can pack in parallel and still write in order.
func (f *File) Frame(frames, page []byte) []byte { return f.opts.Codec.appendFrame(frames, page) }

// Append writes frames at the end of the file. Appends that no other comes between make one extent.
func (f *File) Append(frames []byte) (Extent, error) {
	extent, err := f.reserve(len(frames))
	if err == nil {
		_, err = f.file.WriteAt(frames, extent.Offset)
	}
	f.opts.Meter.Spilled(len(frames))
	return extent, f.describe(err)
}

func (f *File) reserve(size int) (Extent, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file == nil {
		file, err := disk.Scratch(f.opts.Dir)
		if err != nil {
			return Extent{}, err
		}
		f.file = file
	}
	extent := Extent{f.size, int64(size)}
	f.size += extent.Size
	return extent, nil
}

// Release gives back the space of an extent that will not be read again.
func (f *File) Release(extent Extent) {
	if extent.Size > 0 {
		f.file.Discard(extent.Offset, extent.Size)
	}
}

// releaseStep is a multiple of every file system's block, so that no block stays half released.
const releaseStep = 2 << 20

// Consume returns a function that reads an extent as Reader.Next does, and releases what it has read.
// A merge then shrinks the file as fast as its output grows, and the system can reuse the cached pages.
// That takes a fifth off the time to sort 3.8 GB in 64 MiB.
func (f *File) Consume(extent Extent) func() ([]byte, error) {
	r := f.Reader(extent)
	return func() ([]byte, error) {
		page, err := r.Next()
		if err == nil {
			f.ReleaseUpTo(&extent.Offset, r.rest.Offset)
		}
		return page, err
	}
}

// ReleaseUpTo starts to release what lies from *kept up to about end, and moves *kept past that. It does nothing while
// another release is under way. One can wait for the device, and doing it inside the merge made a sort of 3.8 GB 6% slower.
func (f *File) ReleaseUpTo(kept *int64, end int64) {
	if end &^= releaseStep - 1; end <= *kept || !f.releasing.TryLock() {
		return
	}
	go func(extent Extent) {
		defer f.releasing.Unlock()
		f.Release(extent)
	}(Extent{*kept, end - *kept})
	*kept = end
}

// Close removes the file.
func (f *File) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file != nil {
		_ = f.file.Close() // nothing in it is wanted any more
	}
}

var errDamaged = errors.New("the spill file is cut short or damaged")

func (f *File) readAt(p []byte, offset int64) error {
	_, err := f.file.ReadAt(p, offset)
	if errors.Is(err, io.EOF) {
		return errDamaged
	}
	f.opts.Meter.Unspilled(len(p))
	return err
}

func (f *File) describe(err error) error {
	if err == nil {
		return nil
	}
	return FolderError(f.opts.Dir, err)
}

// FolderError blames err on the temporary folder.
func FolderError(dir string, err error) error {
	return problem.Hint(fmt.Errorf("temporary folder %s: %w", dir, disk.Cause(err)), "-T names another folder to spill to")
}
