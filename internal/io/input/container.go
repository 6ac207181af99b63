package input

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"

	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/sys/mem"
)

// A ContainerFormat is that of files which hold their rows in another form than lines, and are read at offsets.
type ContainerFormat interface {
	// Starts reports whether such a file comes next. It takes nothing from r.
	Starts(r *bufio.Reader) (bool, error)
	// Open takes over a file. If nothing has been read before it, Open may change how the source reads.
	Open(file Stored, first bool, opts *Options) (Container, error)
}

// Stored is a file that can be read at offsets.
type Stored struct {
	io.ReaderAt
	Name      string
	Size      int64
	Partition Partition
	Close     func()
}

// A Container gives the rows of such a file in one of two ways: to Read, as lines, or else as pieces.
type Container interface {
	io.ReadCloser
	// Header returns the line that names the columns.
	Header() string
	// Next returns the next piece, or nil after the last.
	Next() (Piece, error)
}

// A Piece is some rows of a Container. It stays valid when that is closed, until it is released.
type Piece interface {
	// Rows returns how many rows of the file come before it, and how many it has.
	Rows() (before int64, count int)
	Release()
}

// TakePieces has the containers that are not yet being read give blocks with a Piece in place of Data.
func (s *Source) TakePieces() { s.opts.pieces = true }

// openContainer reports whether the file is one, and then opens it.
func (f *file) openContainer(verbatim bool) (bool, error) {
	if f.opts.Containers == nil || verbatim || f.opts.Raw {
		return false, nil
	}
	if is, err := f.opts.Containers.Starts(f.text); !is || err != nil {
		return false, err
	}
	stored, err := f.atOffsets()
	if err != nil {
		return false, err
	}
	if f.container, err = f.opts.Containers.Open(stored, f.first, f.opts); err != nil {
		stored.Close()
		return false, err
	}
	f.header, f.lines = &Header{File: f.name, Line: 1, Text: f.container.Header(), Container: f.container}, 1
	if !f.packed {
		f.spare = f.text
	}
	f.text, f.framer, f.packed = bufio.NewReader(f.container), f.opts.Framer, true
	return true, nil
}

// atOffsets returns the file itself if it can, and else a copy: in memory if that fits, or in the temporary folder.
func (f *file) atOffsets() (Stored, error) {
	stored := Stored{Name: f.name, Size: f.size, Partition: f.partition, Close: func() {}}
	handle := f.handle
	if given, ok := f.reader.(*os.File); ok {
		handle = disk.Wrap(given)
	}
	if handle != nil && !f.packed {
		info, failure := handle.Stat()
		if position, err := handle.Seek(0, io.SeekCurrent); cmp.Or(failure, err) == nil && info.Mode().IsRegular() {
			start := position - int64(f.text.Buffered())
			stored.ReaderAt, stored.Size = io.NewSectionReader(handle, start, info.Size()-start), info.Size()-start
			if handle == f.handle && f.name != Stdin {
				f.handle, stored.Close = nil, func() { _ = handle.Close() } // it was only read
			}
			f.opts.Meter.Consumed(int(info.Size() - position))
			return stored, nil
		}
	}
	return stored, f.copyTo(&stored)
}

func (f *file) copyTo(stored *Stored) error {
	if f.name != Stdin || f.opts.Held == 0 {
		return f.copyToDisk(stored, f.text)
	}
	held, free, err := mem.Reserve[byte](f.opts.Held)
	if err != nil {
		return err
	}
	for ready := 0; len(held) < f.opts.Held; {
		if len(held) > ready { // an idle core clears the pages that come next
			ready += mem.HugePage
			go mem.Populate(held[:cap(held)][min(ready, cap(held)):min(ready+mem.HugePage, cap(held))])
		}
		n, err := f.text.Read(held[len(held):f.opts.Held])
		if held = held[:len(held)+n]; errors.Is(err, io.EOF) {
			stored.ReaderAt, stored.Size, stored.Close = bytes.NewReader(held), int64(len(held)), free
			return nil
		} else if err != nil {
			free()
			return err
		}
	}
	defer free()
	return f.copyToDisk(stored, io.MultiReader(bytes.NewReader(held), f.text))
}

func (f *file) copyToDisk(stored *Stored, from io.Reader) error {
	dir := cmp.Or(f.opts.TempDir, os.TempDir())
	scratch, err := disk.Scratch(dir)
	if err != nil {
		return spill.FolderError(dir, err)
	}
	stored.ReaderAt, stored.Size, stored.Close = scratch, 0, func() { _ = scratch.Close() } // it has no name, and is gone with that
	for buffer := make([]byte, DefaultBlockSize); ; {
		n, err := from.Read(buffer)
		if _, failure := scratch.Write(buffer[:n]); failure != nil {
			err = spill.FolderError(dir, failure)
		}
		if stored.Size += int64(n); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			stored.Close()
			return err
		}
	}
}

// givesPieces reports whether the file's blocks are pieces. That is settled when its first block is claimed.
func (f *file) givesPieces() bool {
	if f.blocks == 0 {
		f.inPieces = f.container != nil && f.opts.pieces
	}
	return f.inPieces
}

func (f *file) claimPiece(b *Block) (bool, error) {
	piece, err := f.container.Next()
	if piece == nil {
		return false, err
	}
	b.Piece, b.peeked = piece, true // there is nothing to load
	_, b.Lines = piece.Rows()
	f.opts.Meter.Read(b.Lines, 0)
	f.blocks++
	return true, nil
}

// isBlank reports whether an open file is known to have no byte, and so says nothing of the format of those after it.
func (f *file) isBlank() bool {
	if f.size != 0 {
		return false
	}
	_, err := f.text.Peek(1) // the files of /proc have content, and no size
	return errors.Is(err, io.EOF)
}

// isEmpty reports whether a block has turned out to have no row.
func (b *Block) isEmpty() bool { return len(b.Data) == 0 && b.Piece == nil }
