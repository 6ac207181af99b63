package partition

import (
	"slices"

	"github.com/millrace/millrace/internal/scan"
)

// groupedBuckets is the most buckets for which grouping a block's lines pays. With more, a bucket has
// too few lines in one block.
const groupedBuckets = 2048

// A sink keeps buckets apart. It is given each one's bytes in order.
type sink interface {
	Append(bucket int, data []byte) error
}

// A piece is the stretch of a routed block's text that holds one bucket's lines.
type piece struct{ start, end int }

// scatter gives the whole input to a sink.
func (r *router) scatter(to sink) error {
	if r.rule.Buckets > groupedBuckets {
		return r.each(plan{commit: func(b *routed) error {
			for _, l := range b.lines {
				if err := to.Append(int(l.bucket), b.at(l)); err != nil {
					return err
				}
			}
			return nil
		}})
	}
	return r.each(plan{arrange: r.group, commit: func(b *routed) error {
		for bucket, p := range b.pieces {
			if err := to.Append(bucket, b.text[p.start:p.end]); err != nil {
				return err
			}
		}
		return nil
	}})
}

// group is a counting sort of a block's lines by bucket. It leaves the commit, which only one worker can do at
// a time, one copy for each bucket rather than for each line.
func (r *router) group(b *routed) {
	pieces := slices.Grow(b.pieces[:0], r.rule.Buckets)[:r.rule.Buckets]
	clear(pieces)
	lines, places := b.lines, slices.Grow(b.places[:0], len(b.lines))[:len(b.lines)]
	for i, l := range lines {
		p := &pieces[l.bucket]
		places[i] = uint32(p.end)
		p.end += int(l.end - l.start)
	}
	size := 0
	for i, p := range pieces {
		pieces[i] = piece{size, size + p.end}
		size += p.end + scan.Short // the gap takes what the move of a short line carries too far
	}
	for i, l := range lines {
		places[i] += uint32(pieces[l.bucket].start)
	}
	b.text, b.pieces, b.places = slices.Grow(b.text[:0], size)[:size], pieces, places
	moveLines(b.text, b.data, lines, places)
}

// moveLines copies each line to its place. Those are worked out before, or each move would wait for the place of the last.
func moveLines(text, data []byte, lines []line, places []uint32) {
	const short = scan.Short
	for i, place := range places[:len(lines)] {
		start, end, at := int(lines[i].start), int(lines[i].end), int(place)
		if end-start > short {
			copy(text[at:], data[start:end])
			continue
		}
		scan.MoveShort((*[short]byte)(text[at:at+short:at+short]), (*[short]byte)(data[start:start+short:start+short]))
	}
}
