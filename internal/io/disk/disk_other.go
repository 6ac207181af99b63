//go:build !linux

package disk

import (
	"errors"
	"io"
	"io/fs"
)

// Unnamed needs Linux.
func Unnamed(string, fs.FileMode) (*File, error) { return nil, errors.ErrUnsupported }

// Link needs Linux.
func (*File) Link(string) error { return errors.ErrUnsupported }

// GrowPipe does nothing outside Linux.
func (*File) GrowPipe() {}

// Paced returns the file itself outside Linux, where a pipe is too small to be left waiting.
func (f *File) Paced() io.Reader { return f }

// PacedWriter returns the file itself, for the same reason.
func (f *File) PacedWriter() io.Writer { return f }

// StartWriteback does nothing outside Linux.
func (*File) StartWriteback() {}

// Discard does nothing outside Linux.
func (*File) Discard(_, _ int64) {}

func exchange(_, _ string) error { return errors.ErrUnsupported }

func pinned(string) string { return "" }

func (f *File) sendRange(*File, int64, int64) int64 { return 0 }

func (f *File) peekPipe([]byte) int { return 0 }

func (f *File) readCached([]byte, int64) int { return 0 }

func (f *File) writeCached([]byte, int64) int { return 0 }
