package row

// Walking and copying JSON that is known to be valid, as the cutter leaves it. Nothing here checks.

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// stringEnd returns the place after the string that opens at pos.
func stringEnd(text []byte, pos int) int {
	for {
		pos = nextQuote(text, pos+1)
		escapes := 0
		for text[pos-1-escapes] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			return pos + 1
		}
	}
}

// nextQuote returns the first from pos on, or -1. It looks at words, since most strings end before a call of
// bytes.IndexByte would have begun its work.
func nextQuote(text []byte, pos int) int {
	const ones = 0x0101010101010101
	for end := min(pos+32, len(text)-7); pos < end; pos += 8 {
		word := binary.LittleEndian.Uint64(text[pos:]) ^ '"'*ones
		if zeros := (word - ones) &^ word & (0x80 * ones); zeros != 0 {
			return pos + bits.TrailingZeros64(zeros)/8
		}
	}
	if ahead := bytes.IndexByte(text[pos:], '"'); ahead >= 0 {
		return pos + ahead
	}
	return -1
}

// valueEnd returns the place after the value that starts at pos.
func valueEnd(text []byte, pos int) int {
	for depth := 0; pos < len(text); pos++ {
		switch text[pos] {
		case '"':
			if pos = stringEnd(text, pos) - 1; depth == 0 {
				return pos + 1
			}
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth <= 0 {
				return pos + 1 + depth
			}
		case ',', ' ', '\t', '\r', '\n':
			if depth == 0 {
				return pos
			}
		}
	}
	return pos
}

// tokenAt returns the first place from pos on that is no blank, comma or colon.
func tokenAt(text []byte, pos int) int {
	for b := text[pos]; b <= ' ' || b == ',' || b == ':'; b = text[pos] {
		pos++
	}
	return pos
}

// Items yields the members of a valid object, or the elements of an array, as they are written. A name is what stands
// between its quotes, and nil for an element. Other values have none.
func Items(value []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		open := tokenAt(value, 0)
		if value[open] != '{' && value[open] != '[' {
			return
		}
		for pos := tokenAt(value, open+1); value[pos] != '}' && value[pos] != ']'; {
			var name []byte
			if value[open] == '{' {
				end := stringEnd(value, pos)
				name, pos = value[pos+1:end-1], tokenAt(value, end)
			}
			end := valueEnd(value, pos)
			if !yield(name, value[pos:end]) {
				return
			}
			pos = tokenAt(value, end)
		}
	}
}

// unquoted returns what the text between a string's quotes stands for. That is mostly the text itself.
func unquoted(text []byte) []byte {
	if bytes.IndexByte(text, '\\') < 0 {
		return text
	}
	return appendJSONText(nil, text)
}

// AppendUnquoted appends what the text between a valid string's quotes stands for, and reports whether that is whole:
// half of a surrogate pair stands for nothing.
func AppendUnquoted(dst, text []byte) (_ []byte, whole bool) {
	return appendJSONText(dst, text), !hasLoneSurrogate(text)
}

// stepsOf returns how many steps at the start of a path a member's name stands for. If it holds dots, that may be several.
func stepsOf(name []byte, path []string) int {
	for i, step := range path {
		if !bytes.HasPrefix(name, []byte(step)) {
			break
		}
		if name = name[len(step):]; len(name) == 0 {
			return i + 1
		}
		if name[0] != '.' {
			break
		}
		name = name[1:]
	}
	return 0
}

// Seek returns the part of a valid value that a path leads to, or nil. Where there is no such path, a member whose name
// holds dots stands for as many steps. Of a name that occurs twice, the last counts.
func Seek(value []byte, path []string) []byte {
	if len(path) == 0 {
		return value
	}
	var exact, dotted []byte
	index := 0
	for name, item := range Items(value) {
		if name == nil {
			name = strconv.AppendInt(nil, int64(index), 10)
		}
		switch steps := stepsOf(unquoted(name), path); {
		case steps == 1:
			exact = Seek(item, path[1:])
		case steps > 1:
			if found := Seek(item, path[steps:]); found != nil {
				dotted = found
			}
		}
		index++
	}
	if exact == nil {
		return dotted
	}
	return exact
}

// AppendWithout appends a valid object, less the members at some paths.
func AppendWithout(dst, object []byte, paths [][]string) []byte {
	start := len(dst)
	for name, value := range Items(object) {
		var inside [][]string
		for _, path := range paths {
			if steps := stepsOf(unquoted(name), path); steps > 0 {
				inside = append(inside, path[steps:])
			}
		}
		if slices.ContainsFunc(inside, func(rest []string) bool { return len(rest) == 0 }) {
			continue
		}
		if dst = append(append(append(dst, `,"`...), name...), `":`...); inside != nil && value[0] == '{' {
			dst = AppendWithout(dst, value, inside)
		} else {
			dst = append(dst, value...)
		}
	}
	if len(dst) == start {
		return append(dst, "{}"...)
	}
	dst[start] = '{'
	return append(dst, '}')
}

// AppendCompact appends valid JSON with no blanks between its tokens. Python's NaN becomes null, and its infinities texts.
func AppendCompact(dst, text []byte) []byte {
	dst = slices.Grow(dst, len(text))
	done := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = stringEnd(text, i) - 1
		case ' ', '\t', '\r', '\n':
			dst, done = append(dst, text[done:i]...), i+1
		case 'N':
			dst, done = append(append(dst, text[done:i]...), "null"...), i+len("NaN")
			i = done - 1
		case 'I':
			start, end := i, i+len("Infinity")
			if i > 0 && text[i-1] == '-' {
				start--
			}
			dst, done = append(append(append(append(dst, text[done:start]...), '"'), text[start:end]...), '"'), end
			i = done - 1
		}
	}
	return append(dst, text[done:]...)
}

// hasLoneSurrogate reports whether a string in valid JSON holds half of a pair.
func hasLoneSurrogate(text []byte) bool {
	for at := bytes.IndexByte(text, '\\'); at >= 0; at = bytes.IndexByte(text, '\\') {
		size, lone := escapeAt(text[at:])
		if lone {
			return true
		}
		text = text[at+size:]
	}
	return false
}

func pathText(path []string) string { return strings.Join(path, ".") }
