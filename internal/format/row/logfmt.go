package row

// A log of key=value pairs is made JSON as its blocks are loaded, and is that from there on. A value that is a plain number
// is one, an empty one is null, and any other a text.

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/go-logfmt/logfmt"

	"github.com/millrace/millrace/internal/problem"
)

// rewriteLogfmt is an input.Rewriter.
func (t *Table) rewriteLogfmt(dst, lines []byte, bad func(at, lines int, fault error) bool) []byte {
	var decoder *logfmt.Decoder // it stops at a fault, and another then goes on
	for done := 0; done < len(lines); {
		if decoder == nil {
			decoder = logfmt.NewDecoderSize(bytes.NewReader(lines[done:]), len(lines)-done+1)
		}
		line, _, _ := bytes.Cut(lines[done:], []byte("\n"))
		done += len(line) + 1
		if decoder.ScanRecord(); t.isComment(line) || len(bytes.TrimSpace(line)) == 0 {
			dst = append(dst, '\n')
			continue
		}
		object, err := appendPairs(dst, line, decoder)
		if err == nil {
			dst = object
			continue
		}
		if decoder.Err() != nil {
			decoder = nil
		}
		if !bad(len(dst), 1, problem.Hint(err, skipCure)) {
			break
		}
	}
	return dst
}

// appendPairs appends the line that the decoder is at, as an object.
func appendPairs(dst, line []byte, decoder *logfmt.Decoder) ([]byte, error) {
	if !utf8.Valid(line) {
		return nil, notUTF8(line)
	}
	start := len(dst)
	for decoder.ScanKeyval() {
		dst, _ = AppendJSONString(append(dst, ','), decoder.Key())
		switch value := decoder.Value(); {
		case len(value) == 0:
			dst = append(dst, ":null"...)
		case isPlainNumber(value):
			dst = append(append(dst, ':'), value...)
		default:
			dst, _ = AppendJSONString(append(dst, ':'), value)
		}
	}
	if syntax, ok := errors.AsType[*logfmt.SyntaxError](decoder.Err()); ok {
		return nil, fmt.Errorf("not valid logfmt at byte %d, %s: %s", syntax.Pos, syntax.Msg, problem.Quote(line))
	}
	if bytes.IndexByte(line, '=') < 0 || len(dst) == start {
		return nil, fmt.Errorf("no key=value pair: %s", problem.Quote(line))
	}
	dst[start] = '{'
	return append(dst, "}\n"...), nil
}

// isPlainNumber leaves out what is more likely a name: 007, 12e4, and more digits than other readers of JSON keep.
func isPlainNumber(text []byte) bool {
	const longest = 16
	isDigits := func(digits []byte) bool {
		return len(digits) > 0 && !slices.ContainsFunc(digits, func(b byte) bool { return b-'0' > 9 })
	}
	if len(text) > longest || text[0] > '9' {
		return false
	}
	whole, fraction, pointed := bytes.Cut(bytes.TrimPrefix(text, []byte("-")), []byte("."))
	return isDigits(whole) && (whole[0] != '0' || len(whole) == 1) && (!pointed || isDigits(fraction))
}
