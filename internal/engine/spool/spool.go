// Package spool holds the bytes of many buckets, each in order, within a memory limit.
//
// In memory a bucket is a chain of pages of one size. When the pages run out, the buckets take turns to send their
// chains to the spill file, each as one segment. Only a few go at a time, since a long pause would stall the workers
// that feed the spool.
//
// An index of the segments would grow with buckets times spills, so it is on the disk too: a segment starts with the
// place of the bucket's previous one, and memory holds only that of its last.
package spool

import (
	"encoding/binary"

	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/sys/mem"
)

const (
	smallestPage = 64
	largestPage  = 64 << 10 // also the size of a page in the spill file
	slabSize     = 1 << 20  // pages are allocated this much at a time, as they are needed
	writeSize    = 256 << 10
)

// A Spool is first written, by one goroutine at a time, and then read, by any number.
type Spool struct {
	opts    spill.Options
	buckets []bucket

	pageSize, maxPages int
	slabs              [][]byte
	next               []int32 // for each page, the one after it in its chain
	free               int32   // the head of the chain of pages that have been spilled
	freePages          int
	turn               int // the bucket that spills next

	file         *spill.File
	fileSize     int64
	page, frames []byte // on their way to the file
}

type bucket struct {
	size       int // in memory
	head, tail int32
	spilled    spill.Extent // the last segment
}

// New returns a spool of n empty buckets that keeps up to memory bytes before it spills.
func New(n int, memory int64, opts spill.Options) *Spool {
	// Half of each bucket's last page is unused, so pages are small enough that a bucket may expect four.
	pageSize := largestPage
	for pageSize > smallestPage && int64(4*n*pageSize) > memory {
		pageSize /= 2
	}
	const linkSize, mostPages = 8, 1 << 30 // a page's entry in next, with room to grow; what an entry can count
	return &Spool{
		opts: opts, buckets: make([]bucket, n), file: spill.New(opts),
		pageSize: pageSize, maxPages: int(min(max(memory/int64(pageSize+linkSize), 1), mostPages)),
	}
}

// Append adds data to the end of a bucket.
func (s *Spool) Append(number int, data []byte) error {
	b := &s.buckets[number]
	for len(data) > 0 {
		used := b.size & (s.pageSize - 1)
		if used == 0 {
			if err := s.addPage(b); err != nil {
				return err
			}
		}
		n := copy(s.pageAt(b.tail)[used:], data)
		b.size, data = b.size+n, data[n:]
	}
	return nil
}

func (s *Spool) addPage(b *bucket) error {
	if s.freePages == 0 && len(s.next) == s.maxPages {
		if err := s.spill(); err != nil {
			return err
		}
	}
	page := s.takePage()
	if b.size == 0 {
		b.head = page
	} else {
		s.next[b.tail] = page
	}
	b.tail = page
	return nil
}

func (s *Spool) takePage() int32 {
	if s.freePages > 0 {
		page := s.free
		s.free, s.freePages = s.next[page], s.freePages-1
		return page
	}
	page := len(s.next)
	if page*s.pageSize == len(s.slabs)*slabSize {
		size := min(slabSize, (s.maxPages-page)*s.pageSize)
		s.slabs = append(s.slabs, mem.Buffer[byte](size, size))
	}
	s.next = append(s.next, 0)
	return int32(page)
}

func (s *Spool) pageAt(page int32) []byte {
	start := uint(page) * uint(s.pageSize)
	return s.slabs[start/slabSize][start%slabSize:][:s.pageSize]
}

// spill frees about a write's worth of pages.
func (s *Spool) spill() error {
	for ; s.freePages < min(writeSize/s.pageSize, s.maxPages); s.turn = (s.turn + 1) % len(s.buckets) {
		if s.turn == 0 {
			s.opts.Meter.Spill()
		}
		if b := &s.buckets[s.turn]; b.size > 0 {
			if err := s.spillBucket(b); err != nil {
				return err
			}
		}
	}
	return s.flush()
}

func (s *Spool) spillBucket(b *bucket) error {
	start := s.fileSize + int64(len(s.frames))
	s.page = binary.LittleEndian.AppendUint64(s.page[:0], uint64(b.spilled.Offset))
	s.page = binary.LittleEndian.AppendUint64(s.page, uint64(b.spilled.Size))
	s.frames = s.file.Frame(s.frames, s.page)

	for rest := (chain{page: b.head, size: b.size}); rest.size > 0; {
		for s.page = s.page[:0]; rest.size > 0 && len(s.page) < largestPage; {
			s.page = append(s.page, rest.take(s)...)
		}
		if s.frames = s.file.Frame(s.frames, s.page); len(s.frames) >= writeSize {
			if err := s.flush(); err != nil {
				return err
			}
		}
	}
	s.next[b.tail], s.free = s.free, b.head
	s.freePages += (b.size + s.pageSize - 1) / s.pageSize
	*b = bucket{spilled: spill.Extent{Offset: start, Size: s.fileSize + int64(len(s.frames)) - start}}
	return nil
}

func (s *Spool) flush() error {
	extent, err := s.file.Append(s.frames)
	s.fileSize, s.frames = extent.Offset+extent.Size, s.frames[:0]
	return err
}

// Close removes the spill file.
func (s *Spool) Close() { s.file.Close() }

// A chain is the pages that are left of a bucket in memory.
type chain struct {
	page int32
	size int
}

func (c *chain) take(s *Spool) []byte {
	data := s.pageAt(c.page)[:min(c.size, s.pageSize)]
	c.page, c.size = s.next[c.page], c.size-len(data)
	return data
}
