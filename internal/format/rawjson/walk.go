// Package rawjson walks and copies JSON as it is written. It checks nothing: the text must be valid, as package row leaves it.
package rawjson

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
	"strconv"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/scan"
)

// StringEnd returns the place after the string that opens at pos.
func StringEnd(text []byte, pos int) int {
	for {
		if pos = NextQuote(text, pos+1); !isEscaped(text, pos) {
			return pos + 1
		}
	}
}

// isEscaped reports whether an odd number of backslashes stands before pos.
func isEscaped(text []byte, pos int) bool {
	start := pos
	for start > 0 && text[start-1] == '\\' {
		start--
	}
	return (pos-start)%2 == 1
}

// NextQuote returns the first from pos on, or -1. It looks at words, since most strings end before a call of
// bytes.IndexByte would have begun its work.
func NextQuote(text []byte, pos int) int {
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

// ValueEnd returns the place after the value that starts at pos.
func ValueEnd(text []byte, pos int) int {
	for depth := 0; pos < len(text); pos++ {
		switch text[pos] {
		case '"':
			if pos = StringEnd(text, pos) - 1; depth == 0 {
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

// TokenAt returns the first place from pos on that is no blank, comma or colon.
func TokenAt(text []byte, pos int) int {
	for b := text[pos]; b <= ' ' || b == ',' || b == ':'; b = text[pos] {
		pos++
	}
	return pos
}

// Items yields the members of a valid object, or the elements of an array, as they are written. A name is what stands
// between its quotes, and nil for an element. Other values have none.
func Items(value []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		open := TokenAt(value, 0)
		if value[open] != '{' && value[open] != '[' {
			return
		}
		for pos := TokenAt(value, open+1); value[pos] != '}' && value[pos] != ']'; {
			var name []byte
			if value[open] == '{' {
				end := StringEnd(value, pos)
				name, pos = value[pos+1:end-1], TokenAt(value, end)
			}
			end := ValueEnd(value, pos)
			if !yield(name, value[pos:end]) {
				return
			}
			pos = TokenAt(value, end)
		}
	}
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
		switch steps := stepsOf(Unquoted(name), path); {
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
			if steps := stepsOf(Unquoted(name), path); steps > 0 {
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
	const window = 1 << 10
	var quotesRoom, oddRoom [window/64 + 2]uint64
	var inside uint64
	done, escapes := 0, bytes.IndexByte(text, '\\') >= 0
	dst = slices.Grow(dst, len(text))
	for from := 0; from < len(text); from += window {
		size := min(window, len(text)-from)
		piece := text[from:min(from+(size+63)&^63, cap(text))] // whole words of masks take a third of the time
		odd := notCompact.Mark(oddRoom[:0], piece)
		for i, quotes := range scan.Masks(quotesRoom[:0], piece, '"', '"') {
			within := uint64(1)<<(size-64*i) - 1
			quotes &= within
			for rest := quotes; escapes && rest != 0; rest &= rest - 1 {
				if isEscaped(text, from+64*i+bits.TrailingZeros64(rest)) {
					quotes ^= rest & -rest
				}
			}
			inside = scan.PrefixXOR(quotes) ^ uint64(int64(inside)>>63)
			for rest := odd[i] & within &^ inside; rest != 0; rest &= rest - 1 {
				dst, done = appendRespelt(dst, text, done, from+64*i+bits.TrailingZeros64(rest))
			}
		}
	}
	return append(dst, text[done:]...)
}

// notCompact are the blanks, and the first letters of NaN and Infinity.
var notCompact = scan.NewSet(" \t\r\nNI")

// appendRespelt appends the text from done on, up to and with one of those, and returns where that ends.
func appendRespelt(dst, text []byte, done, at int) (_ []byte, end int) {
	switch {
	case at < done: // the end of NaN
		return dst, done
	case text[at] == 'N':
		return append(append(dst, text[done:at]...), "null"...), at + len("NaN")
	case text[at] == 'I':
		if end = at + len("Infinity"); at > 0 && text[at-1] == '-' {
			at--
		}
		return append(append(append(append(dst, text[done:at]...), '"'), text[at:end]...), '"'), end
	}
	return append(dst, text[done:at]...), at + 1
}

// TypeOf tells a value's type by its ends. Python's infinities are texts.
func TypeOf(value []byte) batch.Type {
	switch first := value[0]; {
	case first == '"', value[len(value)-1] == 'y':
		return batch.String
	case first == 'n', first == 'N':
		return batch.Missing
	}
	return batch.Literal
}
