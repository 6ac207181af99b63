package agg

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/millrace/millrace/internal/io/spill"
)

// A queue holds pages of rows in order: head, then those on disk, then those in memory.
type queue struct {
	head []byte

	file    *spill.File
	frame   []byte
	written spill.Extent           // what has not been begun yet
	reading func() ([]byte, error) // what has

	pages       [][]byte
	spare       [][]byte
	current     []byte // the page that head is the rest of
	size, limit int64
}

// push adds a copy of some whole rows.
func (q *queue) push(rows []byte) error {
	if size := int64(len(rows)); size > largestPooled && q.size+size > q.limit { // a huge row is not copied first
		return cmp.Or(q.spill(), q.write(rows))
	}
	var page []byte
	if n := len(q.spare); n > 0 {
		page, q.spare = q.spare[n-1], q.spare[:n-1]
	}
	page = append(page, rows...)
	q.pages, q.size = append(q.pages, page), q.size+int64(cap(page))
	if q.size <= max(q.limit, 4*int64(cap(page))) {
		return nil
	}
	return q.spill()
}

// spill moves the pages in memory to the disk.
func (q *queue) spill() error {
	for _, page := range q.pages {
		if err := q.write(page); err != nil {
			return err
		}
		q.recycle(page)
	}
	q.pages, q.size = nil, 0
	return nil
}

func (q *queue) write(page []byte) error {
	frame := q.file.Frame(q.frame[:0], page)
	if cap(frame) <= largestPooled {
		q.frame = frame
	}
	extent, err := q.file.Append(frame)
	q.written = q.written.Extend(extent)
	return err
}

// largestPooled is the size of the largest page that is worth using again.
const largestPooled = 4 << 20

func (q *queue) recycle(page []byte) {
	if len(q.spare) < 8 && cap(page) > 0 && cap(page) <= largestPooled {
		q.spare = append(q.spare, page[:0])
	}
}

// front returns head, after moving on to the next page if it is used up. It is empty only if the queue is.
func (q *queue) front() (_ []byte, err error) {
	for len(q.head) == 0 {
		switch {
		case q.reading != nil:
			q.head, err = q.reading()
			if errors.Is(err, io.EOF) {
				q.reading = nil
			} else if err != nil {
				return nil, err
			}
		case q.written.Size > 0:
			q.reading, q.written = q.file.Consume(q.written), spill.Extent{}
		case len(q.pages) > 0:
			q.recycle(q.current)
			q.current, q.head, q.size = q.pages[0], q.pages[0], q.size-int64(cap(q.pages[0]))
			q.pages = slices.Delete(q.pages, 0, 1)
		default:
			return nil, nil
		}
	}
	return q.head, nil
}

// close empties the queue, and gives back its memory and disk space.
func (q *queue) close() {
	q.file.Close()
	*q = queue{file: q.file}
}
