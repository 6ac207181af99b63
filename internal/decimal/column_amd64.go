package decimal

import (
	"github.com/millrace/millrace/internal/scan"
)

// fillWholes does the work of AppendColumn from data[at] on, four at a time, while the numbers are whole and have no sign and
// at most 8 digits. It returns how many it did.
func fillWholes(data []byte, at int, spans []scan.Span, numbers []Small) int {
	if len(numbers) < 4 || !scan.HasAVX2 {
		return 0
	}
	return fillWholesAVX2(&data[at], at, &spans[0], numbers[:len(numbers)&^3])
}

//go:noescape
func fillWholesAVX2(slots *byte, at int, spans *scan.Span, numbers []Small) int

func fillSlots(slots []byte, at int, spans []scan.Span, numbers []Small, f Format) int {
	if !scan.HasAVX2 {
		return fillSlotsPortable(slots, at, spans, numbers, f)
	}
	return fillSlotsAVX2(&slots[:slotSize*len(numbers)][0], at, &spans[:len(numbers)][0], numbers, f.Places, f.Point)
}

//go:noescape
func fillSlotsAVX2(slots *byte, at int, spans *scan.Span, numbers []Small, places int, point byte) int
