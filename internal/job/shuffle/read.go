package shuffle

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/millrace/millrace/internal/job/stream"
)

// each gives sink a partition's keys and lists in input order, and calls nextSplit before those of each split.
func (s *Store) each(ctx context.Context, partition int, nextSplit func(), sink stream.Sink) error {
	var cursors []*cursor
	for _, l := range s.lanes {
		if l.latest[partition] > 0 {
			c := &cursor{lane: l, source: l.spool.Reader(partition)}
			if err := c.advance(ctx, nil); err != nil {
				return err
			}
			cursors = append(cursors, c)
		}
	}
	for len(cursors) > 0 {
		first := slices.MinFunc(cursors, func(a, b *cursor) int { return cmp.Compare(a.rank, b.rank) })
		take := sink
		if _, committed := slices.BinarySearch(first.lane.committed, first.attempt); !committed {
			take = func(_, _ []byte) error { return nil }
		}
		nextSplit()
		if err := first.advance(ctx, take); errors.Is(err, io.EOF) {
			cursors = slices.DeleteFunc(cursors, func(c *cursor) bool { return c == first })
		} else if err != nil {
			return err
		}
	}
	return nil
}

const (
	cursorSize = 32 << 10
	maxHeader  = 1 + 2*binary.MaxVarintLen32
)

// A cursor stands at the first record of a segment in one lane's bucket.
type cursor struct {
	lane    *lane
	rank    int
	attempt uint32

	source io.Reader
	buffer []byte
	unread []byte // the end of what buffer holds
	ended  bool   // source has no more
}

// advance gives sink the rest of the segment and steps into the next, or returns io.EOF.
func (c *cursor) advance(ctx context.Context, sink stream.Sink) error {
	for {
		if len(c.unread) < maxHeader {
			if err := c.fill(ctx, maxHeader); err != nil {
				return err
			}
		}
		if c.unread[0] == 0 {
			rank, attempt, n := readPair(c.unread[1:])
			c.rank, c.attempt, c.unread = rank, uint32(attempt), c.unread[1+n:]
			return nil
		}
		keySize, listSize, start := readPair(c.unread)
		middle := start + keySize - 1
		end := middle + listSize
		if len(c.unread) < end {
			if err := c.fill(ctx, end); err != nil {
				return err
			}
		}
		if err := sink(c.unread[start:middle], c.unread[middle:end]); err != nil {
			return err
		}
		c.unread = c.unread[end:]
	}
}

func readPair(data []byte) (a, b, size int) {
	if data[0]|data[1] < 0x80 {
		return int(data[0]), int(data[1]), 2
	}
	first, n := binary.Uvarint(data)
	second, m := binary.Uvarint(data[n:])
	return int(first), int(second), n + m
}

// fill reads on until size bytes are unread or the bucket ends. With none left it returns io.EOF.
func (c *cursor) fill(ctx context.Context, size int) error {
	if !c.ended {
		if size = max(size, cursorSize); len(c.buffer) != size {
			c.buffer = make([]byte, size) // only a long record needs another, and must not keep it
		}
		kept := copy(c.buffer, c.unread)
		n, err := c.source.Read(c.buffer[kept:])
		c.unread, c.ended = c.buffer[:kept+n], errors.Is(err, io.EOF)
		if err != nil && !c.ended {
			return err
		}
	}
	if len(c.unread) == 0 {
		return io.EOF
	}
	return context.Cause(ctx)
}
