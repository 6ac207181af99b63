package decimal

// A column of numbers is printed into slots of one size. No number then waits for the length of the one before it,
// and its digits are stored once, as whole words, wherever its text turns out to start.

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/millrace/millrace/internal/scan"
)

// slotSize has room for a sign, 16 digits and a point.
const slotSize = 18

// AppendColumn appends the text of each number to data, with gaps between them, and where each lies to spans. That of None is empty.
func AppendColumn(data []byte, spans []scan.Span, numbers []Small, f Format) ([]byte, []scan.Span) {
	first, at := len(spans), len(data)
	spans = slices.Grow(spans, len(numbers))[:first+len(numbers)]
	data = slices.Grow(data, slotSize*len(numbers))[:at+slotSize*len(numbers)]
	if f.Places <= 0 {
		done := fillWholes(data, at, spans[first:], numbers)
		first, at, numbers = first+done, at+done*slotSize, numbers[done:]
	}
	for len(numbers) > 0 {
		done := fillSlots(data[at:], at, spans[first:], numbers, f)
		if done < len(numbers) {
			start := len(data)
			if numbers[done] != None {
				data = numbers[done].Append(data, f)
			}
			spans[first+done] = scan.Span{Start: start, End: len(data)}
			done++
		}
		first, at, numbers = first+done, at+done*slotSize, numbers[done:]
	}
	return data, spans
}

// fillSlotsPortable prints numbers into slots, which start at the given place in their column, until one does not fit
// a slot or is not held with the decimals that f wants. It returns how many it did.
func fillSlotsPortable(slots []byte, at int, spans []scan.Span, numbers []Small, f Format) int {
	for i, s := range numbers {
		slot, scale := (*[slotSize]byte)(slots[i*slotSize:]), s.Scale()
		switch {
		case scale >= 16 || s.magnitude() >= 1e16 || f.Places != Shortest && f.Places != scale:
			return i
		case scale == 0 && uint64(s) < 1e8<<scaleBits:
			digits := splitDigits(uint64(s.coef()))
			binary.LittleEndian.PutUint64(slot[:], digits|'0'*ones)
			spans[i] = scan.Span{Start: at + bits.TrailingZeros64(digits|1<<56)/8, End: at + 8}
		default:
			start, end := fillSlot(slot, s, f)
			spans[i] = scan.Span{Start: at + start, End: at + end}
		}
		at += slotSize
	}
	return len(numbers)
}

// fillSlot prints a number of up to 16 digits, of which fewer are decimals, and returns where it lies in the slot.
func fillSlot(slot *[slotSize]byte, s Small, f Format) (start, end int) {
	high, low := splitDigits(s.magnitude()/1e8), splitDigits(s.magnitude()%1e8)
	leading, trailing := bits.TrailingZeros64(high)/8, bits.LeadingZeros64(low)/8
	if high == 0 {
		leading += bits.TrailingZeros64(low) / 8
	}
	if low == 0 {
		trailing += bits.LeadingZeros64(high) / 8
	}
	high, low = high|'0'*ones, low|'0'*ones
	// All the digits are stored where the decimals belong, and then the others one place to the left.
	whole := 16 - s.Scale()
	binary.LittleEndian.PutUint64(slot[2:], high)
	binary.LittleEndian.PutUint64(slot[10:], low)
	binary.LittleEndian.PutUint64(slot[1:], blend(high, high<<8, whole))
	if whole > 8 {
		binary.LittleEndian.PutUint64(slot[9:], blend(low, low<<8, whole-8))
	}
	slot[1+whole] = f.Point
	start, end = 1+min(leading, whole-1), slotSize
	if f.Places == Shortest {
		end -= trailing
	}
	if end <= whole+2 {
		end = whole + 1
	}
	slot[start-1] = '-'
	return start - int(uint64(s)>>63), end
}

// blend returns the first n bytes of one word, and the rest of another.
func blend(first, rest uint64, n int) uint64 {
	mask := ^uint64(0) << (8 * uint(n))
	return first&^mask | rest&mask
}
