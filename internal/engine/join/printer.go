package join

import "io"

const (
	// writeSize is how much is gathered for one write.
	writeSize = 128 << 10
	// behindSize is that for a write by another goroutine, which takes a while to wake.
	behindSize = 512 << 10
)

// A printer gathers lines and writes them. After a failed write it drops them, and flush gives the error.
type printer struct {
	shape *Shape
	w     io.Writer
	lines []byte
	err   error

	// behind has lines written while the next are made. That suits a join on disk, where one core makes them all.
	behind  bool
	writing []byte
	written chan error // nil unless a write is under way
}

func (p *printer) print(left, right []byte) {
	if p.err != nil {
		return
	}
	p.lines = p.shape.appendLine(p.lines, left, right)
	switch size := len(p.lines); {
	case size < writeSize, p.behind && size < behindSize:
	case p.behind && size <= largestKept:
		p.writeBehind()
	default:
		p.err = p.flush()
	}
}

func (p *printer) writeBehind() {
	if p.await(); p.err != nil {
		return
	}
	lines, written := p.lines, make(chan error, 1)
	p.lines, p.writing, p.written = p.writing[:0], lines, written
	go func() {
		_, err := p.w.Write(lines)
		written <- err
	}()
}

// await returns once no write is under way.
func (p *printer) await() {
	if p.written != nil {
		p.err, p.written = <-p.written, nil
	}
}

func (p *printer) flush() error {
	if p.await(); p.err == nil && len(p.lines) > 0 {
		_, p.err = p.w.Write(p.lines)
	}
	p.lines = emptied(p.lines)
	return p.err
}
