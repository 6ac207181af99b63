package agg

// A quantile needs only the number at one rank and the next, and finding those is several times quicker
// than sorting (BenchmarkMedian).
//
// In memory this is Hoare's quickselect. For numbers on disk it is Floyd and Rivest's method: draw some at
// random, take two of those that very likely lie on either side of the wanted rank, and count exactly what
// lies between them. That band is the next round's input, until one fits in memory. Chance decides
// only how many rounds there are, and two is usual.

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/io/spill"
)

// selectRank reorders values, so that the one that sorting would put at rank is there, with no smaller one after it.
// alike says that they all have one scale.
func selectRank(values []decimal.Small, rank int, alike bool) {
	for len(values) > 1 {
		pivot := choosePivot(values, rank, alike)
		below := partition(values, pivot, 0, alike)
		if rank < below {
			values = values[:below]
			continue
		}
		if below == 0 { // only then may the pivot's equals stand in the way of progress
			below = partition(values, pivot, 1, alike)
			if rank < below {
				return
			}
		}
		values, rank = values[below:], rank-below
	}
}

// choosePivot draws at random, so that no input is slow. Of several it takes one that likely lies just beyond rank, as
// seen from the nearer end, which leaves the least to do.
func choosePivot(values []decimal.Small, rank int, alike bool) decimal.Small {
	var room [64]decimal.Small
	drawn, random := room[:min(len(values)/32+1, len(room))], rand.Uint64()
	for i := range drawn {
		at, _ := bits.Mul64(random, uint64(len(values)))
		drawn[i], random = values[at], random*6364136223846793005+1442695040888963407
	}
	at := rank * len(drawn) / len(values)
	if len(drawn) > 2 {
		at += cmp.Compare(len(drawn)/2, at)
	}
	selectRank(drawn, at, alike)
	return drawn[at]
}

// partition moves to the front the values that are below the pivot, or also its equals if equals is 1, and returns how
// many they are. It swaps every value, because a branch would be mispredicted for half.
func partition(values []decimal.Small, pivot decimal.Small, equals int, alike bool) int {
	front := 0
	if !alike {
		for i, value := range values {
			values[i], values[front] = values[front], value
			front += int(bit(value.Cmp(pivot) < equals))
		}
		return front
	}
	bound := pivot + decimal.Small(equals)
	for i, value := range values {
		values[i], values[front] = values[front], value
		front += int(bit(value < bound))
	}
	return front
}

// diskSample is the numbers that a sample has spilled. Each page starts with a byte that tells its form.
type diskSample struct {
	file   *spill.File
	pages  spill.Extent
	count  int64
	widest int64 // the most memory that one number takes

	// last is the last band that fitted in memory, and below counts the numbers under it.
	last  *sample
	below int64

	calc    decimal.Calc
	current decimal.Number
}

const (
	smallsPage  = iota // Smalls, of 8 bytes each
	repeatsPage        // numbers with counts, as a partial result lists them

	diskPage = 64 << 10
	// drawn is how many numbers a round draws. Its band is then about a hundredth of its input.
	drawn = 1 << 17
)

// take moves the numbers of s to the disk.
func (d *diskSample) take(s *sample) error {
	var page, frame []byte
	write := func() error {
		frame = d.file.Frame(frame[:0], page)
		extent, err := d.file.Append(frame)
		d.pages = d.pages.Extend(extent)
		return err
	}
	for values := range slices.Chunk(s.smalls, diskPage/8) {
		page = append(page[:0], smallsPage)
		for _, value := range values {
			page = binary.LittleEndian.AppendUint64(page, uint64(value))
		}
		if err := write(); err != nil {
			return err
		}
	}
	for repeats := range slices.Chunk(s.repeats, 256) {
		page = append(page[:0], repeatsPage)
		for i := range repeats {
			page = s.appendRepeat(page, 1, &repeats[i].value, repeats[i].times)
			d.widest = max(d.widest, 3*int64(repeats[i].value.Size()))
		}
		if err := write(); err != nil {
			return err
		}
	}
	d.count += s.count
	return nil
}

// A bound is one end of a band, and not part of it.
type bound struct {
	number decimal.Number
	small  decimal.Small // the same, or None if it is too long
}

// compare is Cmp of a number with b. The number is small, unless that is None: then it is d.current.
func (d *diskSample) compare(small decimal.Small, b *bound) int {
	if small != decimal.None {
		if b.small != decimal.None {
			return small.Cmp(b.small)
		}
		d.current.SetSmall(small)
	}
	return d.calc.Cmp(&d.current, &b.number)
}

// A band is the numbers between two bounds. A nil bound leaves that end open.
type band struct {
	low, high    *bound
	below, count int64 // how many numbers lie under it, and in it
}

// scan calls visit for each number in w, given as compare takes it, with how often it occurs there.
func (d *diskSample) scan(w band, visit func(small decimal.Small, times int64)) error {
	offer := func(small decimal.Small, times int64) {
		if (w.low == nil || d.compare(small, w.low) > 0) && (w.high == nil || d.compare(small, w.high) < 0) {
			visit(small, times)
		}
	}
	reader := d.file.Reader(d.pages)
	for {
		page, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if page[0] == repeatsPage {
			decodeRepeats(page[1:], func(literal *decimal.Literal, times int64) {
				d.calc.SetLiteral(&d.current, literal)
				offer(decimal.None, times)
			})
			continue
		}
		for page = page[1:]; len(page) >= 8; page = page[8:] {
			offer(decimal.Small(binary.LittleEndian.Uint64(page)), 1)
		}
	}
}

// draw fills d.last with numbers of w at random gaps of the given mean. A mean of 1 takes them all.
func (d *diskSample) draw(w band, gap int64) error {
	d.last.reset()
	wait := rand.Int64N(gap)
	return d.scan(w, func(small decimal.Small, times int64) {
		wait -= times
		if wait >= 0 {
			return
		}
		hits := (gap - 1 - wait) / gap
		wait = rand.Int64N(2*gap - 1)
		if small != decimal.None {
			d.last.addSmall(small)
		} else {
			d.last.addRepeat(&d.current, hits)
		}
	})
}

// at sets z to the number that has rank numbers before it, with about so much memory.
func (d *diskSample) at(z *decimal.Number, rank, memory int64) error {
	room := max(memory/d.widest, 64)
	w := band{count: d.count}
	for rank < d.below || rank >= d.below+d.last.count {
		if w.count <= room {
			d.below = w.below
			if err := d.draw(w, 1); err != nil {
				return err
			}
			continue
		}
		if err := d.draw(w, w.count/min(room, drawn)+1); err != nil {
			return err
		}
		low, high := d.boundsAround(float64(rank-w.below) / float64(w.count))
		d.last.reset() // it holds no whole band
		inner, hit, err := d.narrow(w, low, high, rank)
		if err != nil {
			return err
		}
		if hit != nil {
			z.Set(&hit.number)
			return nil
		}
		w = inner
	}
	d.last.at(z, rank-d.below)
	return nil
}

// boundsAround returns two of the drawn numbers, three standard deviations to each side of a share of them.
func (d *diskSample) boundsAround(share float64) (low, high *bound) {
	n := float64(d.last.count)
	at := func(place float64) *bound {
		b := &bound{small: decimal.None}
		d.last.at(&b.number, int64(min(max(place, 0), n-1)))
		if literal, _, ok := cutNumber(d.calc.Append(nil, &b.number, decimal.Plain)); ok {
			if small, fits := literal.Small(); fits {
				b.small = small
			}
		}
		return b
	}
	return at(share*n - 1.5*math.Sqrt(n)), at(share*n + 1.5*math.Sqrt(n))
}

// narrow cuts w at two of its numbers. It returns the piece that holds rank, or the bound that has that rank.
func (d *diskSample) narrow(w band, low, high *bound, rank int64) (inner band, hit *bound, err error) {
	var counts [5]int64 // under low, at it, between the two, at high, and above it
	err = d.scan(w, func(small decimal.Small, times int64) {
		piece := 1 + d.compare(small, low)
		if piece == 2 {
			piece = 3 + d.compare(small, high)
		}
		counts[piece] += times
	})
	if err != nil {
		return w, nil, err
	}
	piece, below := 0, w.below
	for ; rank >= below+counts[piece]; piece++ {
		below += counts[piece]
	}
	ends := [...]*bound{w.low, low, high, w.high}
	if piece%2 == 1 {
		return w, ends[piece/2+1], nil
	}
	return band{ends[piece/2], ends[piece/2+1], below, counts[piece]}, nil, nil
}
