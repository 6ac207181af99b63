package stream

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/mem"
)

// maxLine is the length of the longest line that a job can hold, with its end.
const maxLine = 256 << 20

// ErrLongLine is in the error for a line past the limit.
var ErrLongLine = fmt.Errorf("longer than %d MiB", maxLine>>20)

const (
	firstReadSize = 16 << 10 // most tasks of a many-task job read little
	fullReadSize  = 256 << 10
)

// Lines cuts text as Hadoop's LineReader does. Unlike the tools' block reader
// it knows each line's offset, and takes any delimiter.
type Lines struct {
	Delimiter []byte // nil: LF, CRLF and CR each end a line
	SkipFrom  int64  // if positive, a line this long with its end is left out
	Gate      Gate
}

// A Gate is told before a buffer of some size is made for one line or record, and may wait until there is room.
type Gate func(size int)

// Pass calls the gate, unless it is nil.
func (g Gate) Pass(size int) {
	if g != nil {
		g(size)
	}
}

// Read calls visit for each line of r, whose first byte is at offset.
func (l Lines) Read(r io.Reader, offset int64, visit func(offset int64, line []byte) error) error {
	c := cutter{Lines: l, visit: visit, lineOffset: offset}
	buffer := make([]byte, 0, firstReadSize)
	defer func() {
		if cap(buffer) > fullReadSize {
			mem.Discard(buffer) // the next task may have a long line before the collector has found this one
		}
	}()
	for {
		n, err := r.Read(buffer[len(buffer):cap(buffer)])
		atEnd := errors.Is(err, io.EOF)
		if err != nil && !atEnd {
			return err
		}
		buffer = buffer[:len(buffer)+n]
		rest, err := c.cut(buffer, atEnd)
		if err != nil || atEnd {
			return err
		}
		switch full := len(buffer) == cap(buffer); {
		case len(rest) > maxLine:
			return fmt.Errorf("the line at byte %d is %w", c.lineOffset, ErrLongLine)
		case full && (cap(buffer) < fullReadSize || len(rest) > cap(buffer)/8*7):
			size := min(max(2*cap(buffer), fullReadSize), maxLine+1)
			l.Gate.Pass(size)
			buffer = mem.Move(rest, buffer, size)
		case len(rest) < len(buffer):
			buffer = append(buffer[:0], rest...)
		}
	}
}

// A cutter finds the lines in what has been read so far.
type cutter struct {
	Lines
	visit      func(int64, []byte) error
	lineOffset int64 // of the line in hand
	searched   int   // how much of that line is known to hold no end
	dropped    int64 // how much of it is no longer held, because it will be skipped
	ends       []uint32
}

// cut visits the whole lines of data, and returns what must be offered again.
func (c *cutter) cut(data []byte, atEnd bool) (rest []byte, err error) {
	if c.Delimiter == nil {
		rest, err = c.cutAtLineEnds(data, atEnd)
	} else {
		rest, err = c.cutAtDelimiters(data)
	}
	if err != nil || len(rest) == 0 {
		return nil, err
	}
	if atEnd {
		return nil, c.line(rest, 0)
	}
	c.searched = max(0, len(rest)-max(1, len(c.Delimiter)))
	if c.SkipFrom > 0 && c.dropped+int64(len(rest)) >= c.SkipFrom {
		c.dropped += int64(c.searched)
		rest, c.searched = rest[c.searched:], 0
	}
	return rest, nil
}

// stride is how many bytes are searched for line ends at once, which bounds the list of those.
const stride = 4 << 10

func (c *cutter) cutAtLineEnds(data []byte, atEnd bool) (rest []byte, err error) {
	start, from := 0, c.searched
	for c.searched = 0; from < len(data); from += stride {
		c.ends = scan.Offsets(c.ends, data[from:min(from+stride, len(data))], '\n', '\r')
		for _, offset := range c.ends {
			end, width := from+int(offset), 1
			switch {
			case end < start: // the LF of a CRLF
				continue
			case data[end] == '\n':
			case end == len(data)-1 && !atEnd: // an LF may yet follow that CR
				return data[start:], nil
			case end < len(data)-1 && data[end+1] == '\n':
				width = 2
			}
			if err := c.line(data[start:end], width); err != nil {
				return nil, err
			}
			start = end + width
		}
	}
	return data[start:], nil
}

func (c *cutter) cutAtDelimiters(data []byte) (rest []byte, err error) {
	for {
		i := bytes.Index(data[c.searched:], c.Delimiter)
		end := c.searched + i
		c.searched = 0
		if i < 0 {
			return data, nil
		}
		if err := c.line(data[:end], len(c.Delimiter)); err != nil {
			return nil, err
		}
		data = data[end+len(c.Delimiter):]
	}
}

// line deals with a line whose end is width bytes long.
func (c *cutter) line(line []byte, width int) error {
	offset, length := c.lineOffset, c.dropped+int64(len(line)+width)
	c.lineOffset, c.dropped = offset+length, 0
	if c.SkipFrom > 0 && length >= c.SkipFrom {
		return nil
	}
	return c.visit(offset, line)
}
