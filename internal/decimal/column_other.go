//go:build !amd64

package decimal

import "github.com/millrace/millrace/internal/scan"

func fillWholes([]byte, int, []scan.Span, []Small) int { return 0 }

func fillSlots(slots []byte, at int, spans []scan.Span, numbers []Small, f Format) int {
	return fillSlotsPortable(slots, at, spans, numbers, f)
}
