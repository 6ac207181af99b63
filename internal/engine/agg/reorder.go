package agg

// Positions are different whole numbers that lie close together, so rows need no comparisons to be put back in their order.
// Each row is appended to a list for its block of the input. At the end a list is read while it fits the cache: a bit is set
// for each position, and the bits before it tell a row's place. Only if memory runs out do the rows go to a sorter.

import (
	"cmp"
	"encoding/binary"
	"io"
	"math"
	"math/bits"
	"slices"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sync/errgroup"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/engine/extsort"
	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/mem"
	"github.com/millrace/millrace/internal/sys/parallel"
)

// PositionSize is the length of a position: the number of a block, and a place in that, as 4 bytes each that sort as they do.
const PositionSize = 8

// A listed row is its place in its block and its size, as 4 bytes each, and then its text.
const listedHead = 8

// A Reorder takes rows on any goroutine, and writes them in the order of their positions. Close it when done.
type Reorder struct {
	sorter  *extsort.Sorter
	shares  []*reorderShare
	idle    chan *reorderShare
	sorting atomic.Bool // some rows are in the sorter
}

// A reorderShare serves one goroutine at a time.
type reorderShare struct {
	lists notes // for each block
	arena mem.Arena
	adder *extsort.Adder
}

// NewReorder returns an empty Reorder with the memory, the workers and the disk of opts.
func NewReorder(opts extsort.Options) *Reorder {
	o := &Reorder{sorter: extsort.New(opts)}
	workers := o.sorter.Workers()
	o.idle = make(chan *reorderShare, workers)
	for range workers {
		share := &reorderShare{adder: o.sorter.NewAdder(), arena: mem.Arena{Limit: int(min(opts.Memory/2/int64(workers), maxTable))}}
		o.shares = append(o.shares, share)
		o.idle <- share
	}
	return o
}

// Add takes some rows of a text that has batch.Slack.
func (o *Reorder) Add(positions *batch.Column, text []byte, rows []scan.Span) error {
	s := <-o.idle
	defer func() { o.idle <- s }()
	if !o.sorting.Load() && len(text) < hugeText {
		if done, err := s.list(positions, text, rows); done || err != nil {
			return err
		}
	}
	o.sorting.Store(true)
	if err := s.moveToSorter(); err != nil {
		return err
	}
	return s.adder.AddAll(positions.Data, positions.Spans, text, rows)
}

// list takes all the rows, or if memory is full none.
func (s *reorderShare) list(positions *batch.Column, text []byte, rows []scan.Span) (bool, error) {
	n := &s.lists
	last := int(binary.BigEndian.Uint32(positions.At(len(rows) - 1)))
	size := len(n.pages) + len(text) + len(rows)*listedHead
	if size+max(last, len(n.tails))*int(unsafe.Sizeof(tail{})) > s.arena.Limit {
		return false, nil
	}
	if err := mem.Grow(&s.arena, &n.pages, size); err != nil {
		return false, refused(err)
	}
	s.warm(positions, rows)
	for i := 0; i < len(rows); i++ {
		if i += listRows(n.pages, n.tails, positions.Data, positions.Spans[i:], text, rows[i:]); i < len(rows) {
			position, row := binary.BigEndian.Uint64(positions.At(i)), textOf(text, rows[i])
			listed := n.extend(int(position>>32), uint32(listedHead+len(row)))
			binary.LittleEndian.PutUint64(listed, position&math.MaxUint32|uint64(len(row))<<32)
			copy(listed[listedHead:], row)
		}
	}
	return true, nil
}

// warm starts to fetch the places where some rows will go. Neighbours often go to one list.
func (s *reorderShare) warm(positions *batch.Column, rows []scan.Span) {
	n := &s.lists
	places, tails, before, ahead := extended(n.places[:0], len(rows)), n.tails, uint32(0), uint32(0)
	for i, position := range positions.Spans[:len(rows)] {
		block := binary.BigEndian.Uint32(positions.Data[position.Start:])
		if block != before {
			ahead = 0
		}
		if before, ahead = block, ahead+uint32(listedHead+rows[i].End-rows[i].Start); int(block) < len(tails) {
			places[i] = tails[block].at + ahead
		}
	}
	n.places = places
	keytable.Prefetch(n.pages, places, 1)
}

// listRows is the loop of list while rows are short and their pages have ample room. It returns how many it took.
//
//go:noinline
func listRows(pages []byte, tails []tail, data []byte, positions []scan.Span, text []byte, rows []scan.Span) int {
	positions = positions[:len(rows)]
	for i, row := range rows {
		start := positions[i].Start
		position, size := binary.BigEndian.Uint64(data[start:start+8:start+8]), row.End-row.Start
		if position>>32 >= uint64(len(tails)) || size > scan.Short {
			return i
		}
		last := &tails[position>>32]
		at := int(last.at)
		if at+listedHead+scan.Short > int(last.end) {
			return i
		}
		to := (*[listedHead + scan.Short]byte)(pages[at : at+listedHead+scan.Short : at+listedHead+scan.Short])
		binary.LittleEndian.PutUint64(to[:], position&math.MaxUint32|uint64(size)<<32)
		scan.MoveShort((*[scan.Short]byte)(to[listedHead:]), (*[scan.Short]byte)(text[row.Start:row.Start+scan.Short:row.Start+scan.Short]))
		last.at += uint32(listedHead + size)
	}
	return len(rows)
}

// cutListed takes the first of some listed rows apart.
func cutListed(listed []byte) (place uint32, row, rest []byte) {
	head := binary.LittleEndian.Uint64(listed)
	end := listedHead + int(head>>32)
	return uint32(head), listed[listedHead:end], listed[end:]
}

func (s *reorderShare) moveToSorter() (err error) {
	var key [PositionSize + runSlack]byte
	for block := range s.lists.tails {
		for page := range s.lists.of(block) {
			for len(page) > 0 && err == nil {
				place, row, rest := cutListed(page)
				page, err = rest, s.adder.Add(binary.BigEndian.AppendUint64(key[:0], uint64(block)<<32|uint64(place)), row)
			}
		}
	}
	s.arena.Free()
	s.lists = notes{}
	return err
}

// Write writes all the rows, once no more are added.
func (o *Reorder) Write(w io.Writer) error {
	if !o.sorting.Load() {
		return o.writeLists(w)
	}
	var group errgroup.Group
	for _, s := range o.shares {
		group.Go(func() error { return cmp.Or(s.moveToSorter(), s.adder.Flush()) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return o.sorter.WriteValues(w)
}

func (o *Reorder) writeLists(w io.Writer) error {
	type task struct {
		block int
		rows  []byte
	}
	next, blocks := 0, 0
	for _, s := range o.shares {
		blocks = max(blocks, len(s.lists.tails))
	}
	return parallel.Ordered(len(o.shares),
		func(t *task) (bool, error) {
			t.block, next = next, next+1
			return t.block < blocks, nil
		},
		func() func(*task) error {
			var p placer
			return func(t *task) error {
				p.gather(o.shares, t.block)
				t.rows = p.appendInOrder(t.rows[:0])
				return nil
			}
		},
		func(t *task) (err error) {
			if len(t.rows) > 0 {
				_, err = w.Write(t.rows)
			}
			return err
		})
}

// A placer puts the rows of one block in order.
type placer struct {
	listed        []byte
	items, sorted []uint64 // each a row's place, above where it starts in listed
	bits          []uint64
	before        []uint32 // for each word of those, how many are set in earlier ones
}

func (p *placer) gather(shares []*reorderShare, block int) {
	p.listed, p.items = p.listed[:0], p.items[:0]
	for _, s := range shares {
		for page := range s.lists.of(block) {
			p.listed = append(p.listed, page...)
		}
	}
	listed, items := slices.Grow(p.listed, scan.Short), p.items
	for at := 0; at < len(listed); {
		head := binary.LittleEndian.Uint64(listed[at : at+8 : at+8])
		items, at = append(items, head<<32|uint64(at)), at+listedHead+int(head>>32)
	}
	p.listed, p.items = listed, items
}

func (p *placer) appendInOrder(dst []byte) []byte {
	if !p.sortByBits() {
		p.sorted = append(p.sorted[:0], p.items...)
		slices.Sort(p.sorted)
	}
	dst = slices.Grow(dst, len(p.listed)+scan.Short)
	for _, item := range p.sorted {
		_, row, _ := cutListed(p.listed[uint32(item):])
		dst = scan.AppendShort(dst, row)
	}
	return dst
}

// sortByBits sets sorted, unless the places are too far apart for that to pay, or some are equal.
func (p *placer) sortByBits() bool {
	var some uint64
	for _, item := range p.items {
		some |= item
	}
	words := int(some>>38) + 1
	if words > 16*len(p.items) {
		return false
	}
	set, before, sorted := extended(p.bits[:0], words), extended(p.before[:0], words), extended(p.sorted[:0], len(p.items))
	p.bits, p.before, p.sorted = set, before, sorted
	clear(set)
	for _, item := range p.items {
		set[item>>38] |= 1 << (item >> 32 & 63)
	}
	count := 0
	for i, word := range set {
		before[i], count = uint32(count), count+bits.OnesCount64(word)
	}
	for _, item := range p.items {
		sorted[int(before[item>>38])+bits.OnesCount64(set[item>>38]&(1<<(item>>32&63)-1))] = item
	}
	return count == len(sorted)
}

// Close frees the memory and the disk space.
func (o *Reorder) Close() {
	for _, s := range o.shares {
		s.arena.Free()
	}
	o.sorter.Close()
}

// appendPosition appends a group's position, given its cell.
func appendPosition(dst []byte, cell decimal.Small) []byte {
	n := uint64(cell) / uint64(decimal.One)
	return binary.BigEndian.AppendUint64(dst, n/rowsPerBlock<<32|n%rowsPerBlock)
}
