package agg

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/millrace/millrace/internal/decimal"
)

// histogram is the sketch that estimates quantiles. It rounds each number to three significant digits, which moves it by at
// most 0.5%, and counts how often each result occurs. So it has at most 900 counts for each power of ten.
type histogram struct {
	// listed has Smalls that are yet to be counted. Rounding keeps their order, so while they are all there is, only
	// those that a quantile selects are rounded.
	listed []decimal.Small
	counts map[bin]int64
	// dense takes the Smalls in place of counts, once there are many bins. It has a row for each power and sign that occurs.
	dense *denseCounts
	rows  int        // how many of those there are
	bins  []binCount // all, ascending, after total
	exact sample     // the counts, when a partial result is asked for
	text  []byte
}

// The bins of Smalls have so many powers, from lowestPower on.
const lowestPower, densePowers = -32, 64

type bin = decimal.Bin

type denseCounts [2 * densePowers]*[900]int64

// binOf rounds a number that is written out in decimal.Plain, halves away from zero.
func binOf(text []byte) bin {
	digits, power, decimals := 0, 0, false
	for _, b := range text {
		switch {
		case b == '.':
			decimals = true
		case b == '-':
		case digits < 1000:
			digits, power = digits*10+int(b-'0'), power-int(bit(decimals))
		case !decimals:
			power++
		}
	}
	if digits == 0 {
		return bin{}
	}
	for digits >= 1000 {
		digits, power = (digits+5)/10, power+1
	}
	for digits < 100 {
		digits, power = digits*10, power-1
	}
	if text[0] == '-' {
		digits = -digits
	}
	return bin{Digits: int16(digits), Power: int16(power)}
}

const fewBins = 128

func (h *histogram) reset() {
	if h.counts == nil || len(h.counts) > fewBins { // a large map is slow to clear for each small group after it
		h.counts = map[bin]int64{}
	}
	clear(h.counts)
	h.listed, h.dense, h.rows = h.listed[:0], nil, 0
}

func (h *histogram) limitList() {
	if len(h.listed) >= mostListed {
		h.settle()
	}
}

// settle counts the listed numbers.
func (h *histogram) settle() {
	var bins [atOnce]bin
	for some := range slices.Chunk(h.listed, len(bins)) {
		decimal.Bins(bins[:len(some)], some)
		for _, b := range bins[:len(some)] {
			h.addBin(b, 1)
		}
	}
	h.listed = h.listed[:0]
}

func (h *histogram) isOnlyListed() bool { return h.dense == nil && len(h.counts) == 0 }

func (h *histogram) addSmall(value decimal.Small) {
	h.addBin(value.Bin(), 1)
}

func (h *histogram) addBin(b bin, times int64) {
	if h.dense == nil || b.Digits == 0 || uint(b.Power-lowestPower) >= densePowers {
		if h.counts[b] += times; len(h.counts) > fewBins {
			h.useDense()
		}
		return
	}
	row, at := densePlace(b)
	if h.dense[row] == nil {
		h.dense[row], h.rows = new([900]int64), h.rows+1
	}
	h.dense[row][at] += times
}

func (h *histogram) useDense() {
	if h.dense != nil {
		return
	}
	sparse := h.counts
	h.dense, h.counts = new(denseCounts), map[bin]int64{}
	for b, times := range sparse {
		h.addBin(b, times)
	}
}

func densePlace(b bin) (row, at int) {
	digits, power, sign := int(b.Digits), int(b.Power), int(b.Digits)>>63
	return 2*(power-lowestPower) - sign, (digits ^ sign) - sign - 100
}

// all yields the bins with their counts. Those of dense ascend, with the others in the place of zero, which spares most of a sort.
func (h *histogram) all(yield func(bin, int64) bool) {
	for power := densePowers - 1; h.dense != nil && power >= 0; power-- {
		for row, at := h.dense[2*power+1], 899; row != nil && at >= 0; at-- {
			if row[at] > 0 && !yield(bin{Digits: int16(-100 - at), Power: int16(power + lowestPower)}, row[at]) {
				return
			}
		}
	}
	for b, times := range h.counts {
		if !yield(b, times) {
			return
		}
	}
	for power := 0; h.dense != nil && power < densePowers; power++ {
		for row, at := h.dense[2*power], 0; row != nil && at < len(row); at++ {
			if row[at] > 0 && !yield(bin{Digits: int16(100 + at), Power: int16(power + lowestPower)}, row[at]) {
				return
			}
		}
	}
}

func (h *histogram) size() int {
	return 8*cap(h.listed) + 40*len(h.counts) + 16*densePowers + 8*900*h.rows
}

func (h *histogram) addRepeat(value *decimal.Number, times int64) {
	h.text = h.exact.Append(h.text[:0], value, decimal.Plain)
	h.addBin(binOf(h.text), times)
}

func (h *histogram) add(value []byte) { h.addRepeat(h.exact.parse(value), 1) }

func (h *histogram) merge(later part) {
	h.listed = append(h.listed, later.(*histogram).listed...)
	h.limitList()
	for b, times := range later.(*histogram).all {
		h.addBin(b, times)
	}
}

type binCount struct {
	bin
	times int64
}

// orderOf returns an integer that compares with that of another bin as their numbers do.
func orderOf(b bin) int {
	return cmp.Compare(b.Digits, 0)*1000*(int(b.Power)-math.MinInt16) + int(b.Digits)
}

func (h *histogram) total() (count int64) {
	if h.isOnlyListed() {
		return int64(len(h.listed))
	}
	h.settle()
	h.bins = h.bins[:0]
	for b, times := range h.all {
		h.bins, count = append(h.bins, binCount{b, times}), count+times
	}
	slices.SortFunc(h.bins, func(a, b binCount) int { return orderOf(a.bin) - orderOf(b.bin) })
	return count
}

func (h *histogram) neighbours(below, above *decimal.Number, rank int64, both bool) error { //nolint:unparam // a sample can fail
	if h.isOnlyListed() {
		numbers := sample{smalls: h.listed}
		if h.exact.SetLiteral(below, new(h.literal(numbers.smallAt(rank).Bin()))); both {
			h.exact.SetLiteral(above, new(h.literal(numbers.smallAfter(rank).Bin())))
		}
		return nil
	}
	bins := h.bins
	for ; rank >= bins[0].times; bins = bins[1:] {
		rank -= bins[0].times
	}
	h.exact.SetLiteral(below, new(h.literal(bins[0].bin)))
	if both {
		h.exact.SetLiteral(above, new(h.literal(bins[bit(rank+1 == bins[0].times)].bin)))
	}
	return nil
}

func (h *histogram) literal(b bin) decimal.Literal {
	h.text = strconv.AppendInt(append(strconv.AppendInt(h.text[:0], int64(b.Digits), 10), 'e'), int64(b.Power), 10)
	literal, _ := decimal.Parse(h.text, '.', 2*maxPartialDigits) // it is a number, and no longer than what was rounded
	return literal
}

func (h *histogram) encode(dst []byte) []byte {
	h.settle()
	h.exact.reset()
	for b, times := range h.all {
		h.exact.addLiteral(new(h.literal(b)), times)
	}
	return h.exact.encode(append(dst, sketchVersion+"n"...))
}

func (h *histogram) decode(text []byte) ([]byte, bool) {
	list, found := bytes.CutPrefix(text, []byte(sketchVersion+"n"))
	if !found {
		return nil, false
	}
	return decodeRepeats(list, func(literal *decimal.Literal, times int64) {
		h.addRepeat(h.exact.SetLiteral(&h.exact.x, literal), times)
	})
}

func (h *histogram) cost(bool) int64 { return 0 }
