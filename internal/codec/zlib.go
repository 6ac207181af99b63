package codec

import (
	"bufio"
	"errors"
	"io"

	"github.com/klauspost/compress/zlib"
)

// zlibStreams reads zlib streams one after another, as Hadoop does.
// A plain zlib reader stops after the first, and would lose the rest of joined part files in silence.
type zlibStreams struct {
	io.ReadCloser
	in *bufio.Reader
}

func newZlibStreams(r io.Reader) (io.ReadCloser, error) {
	in := bufio.NewReader(r)
	first, err := zlib.NewReader(in)
	return &zlibStreams{first, in}, err
}

func (z *zlibStreams) Read(p []byte) (int, error) {
	n, err := z.ReadCloser.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	if _, err := z.in.Peek(1); err != nil {
		return n, err
	}
	next, err := zlib.NewReader(z.in)
	if err == nil {
		z.ReadCloser = next
	}
	return n, err
}
