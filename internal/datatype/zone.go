package datatype

// By their bytes, times in UTC are out of order where their fractions differ in length: 23:59:00Z would come after
// 23:59:00.5Z. So in the keys of a sort, the Z after a time of day changes places with a byte that is below a point.

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/millrace/millrace/internal/scan"
)

// LowZone is that byte.
const LowZone = 2

const clockShape = "00:00:00"

// endsInClock reports whether text ends like 23:59:00, with or without a fraction.
func endsInClock(text []byte) bool {
	if whole := bytes.TrimRight(text, "0123456789"); len(whole) < len(text) && bytes.HasSuffix(whole, []byte(".")) {
		text = whole[:len(whole)-1]
	}
	if len(text) < len(clockShape) {
		return false
	}
	for i, b := range text[len(text)-len(clockShape):] {
		if b != clockShape[i] && (clockShape[i] == ':' || b-'0' > 9) {
			return false
		}
	}
	return true
}

// SwapZones makes that exchange at the end of some texts, which also undoes it. If it may change any, it copies all to room
// and moves their spans. It returns where they lie, with the given spare capacity if that is room, and room for the next call.
func SwapZones(room, data []byte, spans []scan.Span, spare int) (texts, _ []byte) {
	if !mayEndInZone(data[:cap(data)], spans) {
		return data, room
	}
	room = room[:0]
	for i, span := range spans {
		text := data[span.Start:span.End]
		spans[i] = scan.Span{Start: len(room), End: len(room) + len(text)}
		room = scan.AppendShort(room, text)
		swapZone(room[spans[i].Start:])
	}
	room = append(room, make([]byte, spare)...)
	return room, room
}

// SwapFieldZones is SwapZones for each field of some texts.
func SwapFieldZones(room, data []byte, spans []scan.Span, sep byte, spare int) (texts, _ []byte) {
	mayHold := func(span scan.Span) bool {
		return span.End-span.Start > len(clockShape) && bytes.IndexByte(data[span.Start:span.End], ':') >= 0
	}
	if isDense := len(data) <= 64*len(spans); isDense && bytes.IndexByte(data, ':') < 0 || !slices.ContainsFunc(spans, mayHold) {
		return data, room
	}
	room = room[:0]
	for i, span := range spans {
		spans[i] = scan.Span{Start: len(room), End: len(room) + span.End - span.Start}
		room = scan.AppendShort(room, data[span.Start:span.End])
		for field := range bytes.SplitSeq(room[spans[i].Start:], []byte{sep}) {
			swapZone(field)
		}
	}
	room = append(room, make([]byte, spare)...)
	return room, room
}

func swapZone(text []byte) {
	if last := len(text) - 1; last > 0 && isZone(text[last]) && endsInClock(text[:last]) {
		text[last] ^= 'Z' ^ LowZone
	}
}

func mayEndInZone(data []byte, spans []scan.Span) bool {
	for _, span := range spans {
		if last := span.End - 1; last >= 0 && isZone(data[last]) && endsInClock(data[min(span.Start, last):last]) {
			return true
		}
	}
	return false
}

func isZone(b byte) bool { return b == 'Z' || b == LowZone }

// CompareTexts is bytes.Compare, but that a Z after a time of day is below a point.
func CompareTexts(a, b []byte) int {
	i, n := 0, min(len(a), len(b))
	for ; i+8 <= n; i += 8 {
		if differ := binary.LittleEndian.Uint64(a[i:]) ^ binary.LittleEndian.Uint64(b[i:]); differ != 0 {
			i += bits.TrailingZeros64(differ) / 8
			break
		}
	}
	for ; i < n; i++ {
		if x, y := a[i], b[i]; x != y && max(x, y) == 'Z' && min(x, y) >= '.' && endsInClock(a[:i]) {
			return cmp.Compare(y, x)
		} else if x != y {
			return cmp.Compare(x, y)
		}
	}
	return cmp.Compare(len(a), len(b))
}
