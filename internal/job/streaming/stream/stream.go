// Package stream carries a job's records: how they are cut out of text, passed
// from stage to stage, and joined into text again.
package stream

import (
	"bytes"
	"io"
	"slices"

	"github.com/millrace/millrace/internal/scan"
)

// A Sink takes records one by one. Key and value are valid only during the call.
type Sink func(key, value []byte) error

// A Source gives all its records to a sink, and stops at the sink's first error.
type Source func(Sink) error

// A Splitter cuts a line into key and value.
type Splitter struct {
	Separator []byte // nil: the whole line is the key
	KeyFields int
	Lines     Lines // how Read cuts lines
}

// Split cuts line at its KeyFields'th separator. A line with fewer is all key.
func (s *Splitter) Split(line []byte) (key, value []byte) {
	if s.Separator == nil {
		return line, nil
	}
	for at, fields := 0, 1; ; fields++ {
		var i int
		if len(s.Separator) == 1 {
			i = bytes.IndexByte(line[at:], s.Separator[0])
		} else {
			i = bytes.Index(line[at:], s.Separator)
		}
		if i < 0 {
			return line, nil
		}
		end := at + i
		at = end + len(s.Separator)
		if fields >= s.KeyFields {
			return line[:end], line[at:]
		}
	}
}

// Read gives sink a record for each line of r.
func (s *Splitter) Read(r io.Reader, gate Gate, sink Sink) error {
	lines := s.Lines
	lines.Gate = gate
	return lines.Read(r, 0, func(_ int64, line []byte) error { return sink(s.Split(line)) })
}

// A Layout says how a record is written as a line.
type Layout struct {
	Separator      string
	NoKey, NoValue bool // either also leaves out the separator
}

// Append appends a record's line, less its end, to dst.
func (l *Layout) Append(dst, key, value []byte) []byte {
	switch {
	case l.NoKey:
		return append(dst, value...)
	case l.NoValue:
		return append(dst, key...)
	case len(l.Separator) == 1:
		return scan.AppendShort(append(scan.AppendShort(dst, key), l.Separator[0]), value)
	}
	return append(append(append(dst, key...), l.Separator...), value...)
}

// writeSize is the size of Hadoop's buffer for a program's input. Jobs can
// tell: a program may ignore that much, and no more.
const writeSize = 128 << 10

const longRecord = 1 << 20

// A Writer writes records as lines.
type Writer struct {
	to     io.Writer
	layout Layout
	buffer []byte
}

// NewWriter returns a Writer that buffers. The caller must call Flush at the end.
func NewWriter(to io.Writer, layout Layout) *Writer { return &Writer{to: to, layout: layout} }

// Put is a Sink.
func (w *Writer) Put(key, value []byte) error {
	if len(key)+len(value) > longRecord {
		return w.putLong(key, value)
	}
	w.buffer = append(w.layout.Append(w.buffer, key, value), '\n')
	switch {
	case len(w.buffer) > writeSize:
		return w.Flush()
	case len(w.buffer) > writeSize/16 && cap(w.buffer) < writeSize: // append's small steps would leave four times this in garbage
		w.buffer = slices.Grow(w.buffer, writeSize)
	}
	return nil
}

// putLong writes a record from where it lies, since a copy would count against the memory bound.
func (w *Writer) putLong(key, value []byte) error {
	pieces := [][]byte{w.buffer, key, []byte(w.layout.Separator), value}
	if w.layout.NoKey {
		pieces = [][]byte{w.buffer, value}
	} else if w.layout.NoValue {
		pieces = [][]byte{w.buffer, key}
	}
	for _, piece := range pieces {
		if _, err := w.to.Write(piece); err != nil {
			return err
		}
	}
	w.buffer = append(w.buffer[:0], '\n')
	return nil
}

// Flush writes what is buffered.
func (w *Writer) Flush() error {
	if len(w.buffer) == 0 {
		return nil
	}
	_, err := w.to.Write(w.buffer)
	w.buffer = w.buffer[:0]
	return err
}
