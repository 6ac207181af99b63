package rawjson

import (
	"bytes"
	"math/bits"

	"github.com/millrace/millrace/internal/scan"
)

var punctuation = scan.NewSet("{}[],:")

// Member returns the last value that a name has in a valid object, or nil. It looks only at the punctuation outside strings,
// and so is not sure of an object with an escape, or of a name that needs one.
func Member(object, name []byte) (value []byte, sure bool) {
	if bytes.IndexByte(object, '\\') >= 0 || NextQuote(name, 0) >= 0 {
		return nil, false
	}
	const window = 256
	var quotesRoom, marksRoom [window/64 + 1]uint64
	var inside uint64
	depth, start := 0, 0 // of the value, while that is being passed
	for from := 0; from < len(object); from += window {
		size := min(window, len(object)-from)
		piece := object[from:min(from+(size+63)&^63, cap(object))] // whole words of masks take a third of the time
		marks := punctuation.Mark(marksRoom[:0], piece)
		for i, quotes := range scan.Masks(quotesRoom[:0], piece, '"', '"') {
			inside = scan.PrefixXOR(quotes) ^ uint64(int64(inside)>>63)
			for rest := marks[i] & (1<<(size-64*i) - 1) &^ inside; rest != 0; rest &= rest - 1 {
				at := from + 64*i + bits.TrailingZeros64(rest)
				switch b := object[at]; {
				case b == ':':
					if depth == 1 && endsInName(object[:at], name) {
						start = at + 1
					}
				case b|0x20 == '{':
					depth++
				case depth == 1 && start > 0:
					value, start = bytes.TrimSpace(object[start:at]), 0
				case b != ',':
					depth--
				}
			}
		}
	}
	return value, true
}

// endsInName reports whether the last string in some text with no escape is name. Only blanks may follow it.
func endsInName(text, name []byte) bool {
	end := len(text) - 1
	for text[end] != '"' {
		end--
	}
	return end > len(name) && text[end-len(name)-1] == '"' && string(text[end-len(name):end]) == string(name)
}
