package rawjson

import (
	"bytes"
	"unicode/utf16"
	"unicode/utf8"
)

// What the text between the quotes of a string stands for.

// escapes says what a backslash makes of the byte after it.
var escapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// EscapeAt returns the length of the escape that text starts with, or 0 if it is none, and whether it is half of a surrogate pair.
func EscapeAt(text []byte) (size int, lone bool) {
	const unit = len(`\u0000`)
	if escapes[text[1]] != 0 {
		return 2, false
	}
	switch first := codeUnit(text); {
	case first < 0:
		return 0, false
	case !utf16.IsSurrogate(first):
		return unit, false
	case utf16.DecodeRune(first, codeUnit(text[unit:])) == utf8.RuneError:
		return unit, true
	}
	return 2 * unit, false
}

// AppendText appends what the text between a string's quotes stands for.
func AppendText(dst, text []byte) []byte {
	for i := bytes.IndexByte(text, '\\'); i >= 0; i = bytes.IndexByte(text, '\\') {
		dst, text = append(dst, text[:i]...), text[i:]
		if b := escapes[text[1]]; b != 0 {
			dst, text = append(dst, b), text[2:]
			continue
		}
		char := codeUnit(text)
		text = text[len(`\u0000`):]
		if utf16.IsSurrogate(char) {
			if char = utf16.DecodeRune(char, codeUnit(text)); char != utf8.RuneError {
				text = text[len(`\u0000`):]
			}
		}
		dst = utf8.AppendRune(dst, char)
	}
	return append(dst, text...)
}

// codeUnit returns the value of the \uXXXX that text starts with, or -1.
func codeUnit(text []byte) rune {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return -1
	}
	return max(rune(hexDigits[text[2]])<<12|rune(hexDigits[text[3]])<<8|rune(hexDigits[text[4]])<<4|rune(hexDigits[text[5]]), -1)
}

// hexDigits has the value of each, and -1 for other bytes. Python escapes all that is not ASCII, so some texts are little else.
var hexDigits = func() (values [256]int8) {
	for b := range values {
		values[b] = -1
	}
	for value := range int8(16) {
		values["0123456789abcdef"[value]], values["0123456789ABCDEF"[value]] = value, value
	}
	return values
}()

// Unquoted returns what the text between a string's quotes stands for. That is mostly the text itself.
func Unquoted(text []byte) []byte {
	if bytes.IndexByte(text, '\\') < 0 {
		return text
	}
	return AppendText(nil, text)
}

// AppendUnquoted appends what the text between a valid string's quotes stands for, and reports whether that is whole:
// half of a surrogate pair stands for nothing.
func AppendUnquoted(dst, text []byte) (_ []byte, whole bool) {
	return AppendText(dst, text), !HasLoneSurrogate(text)
}

// HasLoneSurrogate reports whether a string in valid JSON holds half of a pair.
func HasLoneSurrogate(text []byte) bool {
	for at := bytes.IndexByte(text, '\\'); at >= 0; at = bytes.IndexByte(text, '\\') {
		size, lone := EscapeAt(text[at:])
		if lone {
			return true
		}
		text = text[at+size:]
	}
	return false
}
