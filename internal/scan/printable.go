package scan

import "encoding/binary"

// IsPrintable reports whether text is all ASCII, with no control.
func IsPrintable(text []byte) bool {
	const ones = 0x0101010101010101
	var seen uint64
	for ; len(text) >= 8; text = text[8:] {
		word := binary.LittleEndian.Uint64(text)
		seen |= word | (word + ones) | (word - ' '*ones)
	}
	for _, b := range text {
		seen |= uint64(b | (b + 1) | (b - ' '))
	}
	return seen&(0x80*ones) == 0
}
