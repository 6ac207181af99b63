// Package javatext reads broken UTF-8 as Java does, which decides where Hadoop sends such keys.
package javatext

import "unicode/utf8"

// DecodeRune is utf8.DecodeRune, except that one U+FFFD stands for a whole broken sequence, where Go gives
// one for each of its bytes.
func DecodeRune(text []byte) (r rune, size int) {
	r, size = utf8.DecodeRune(text)
	if r != utf8.RuneError || size > 1 {
		return r, size
	}
	if text[0] == 0xED { // Java reads an encoded surrogate to its end before it rejects it.
		for size < min(3, len(text)) && !utf8.RuneStart(text[size]) {
			size++
		}
		return r, size
	}
	for size < len(text) && !utf8.FullRune(text[:size+1]) {
		size++
	}
	return r, size
}

// Repair returns text as it is after a trip through a Java String. Valid text is returned itself, not copied.
func Repair(text []byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	repaired := make([]byte, 0, len(text)+utf8.UTFMax)
	for len(text) > 0 {
		r, size := DecodeRune(text)
		repaired, text = utf8.AppendRune(repaired, r), text[size:]
	}
	return repaired
}
