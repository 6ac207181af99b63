package row

// A log of key=value pairs is made JSON as its blocks are loaded, and is that from there on. A value that is a plain number
// is one, an empty one is null, and any other a text.

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/go-logfmt/logfmt"

	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/scan"
)

// pairStops are the bytes that end a key or a bare value, and all that a text of JSON must not hold.
var pairStops = func() *scan.Set {
	stops := []byte(`="\`)
	for b := range byte(' ' + 1) {
		stops = append(stops, b)
	}
	return scan.NewSet(string(stops))
}()

// rewriteLogfmt is an input.Rewriter.
func (t *Table) rewriteLogfmt(dst, lines []byte, bad func(at, lines int, fault error) bool) []byte {
	var next bytes.Buffer       // the decoder is given one line at a time
	var decoder *logfmt.Decoder // it stops at a fault, and another then goes on
	marked, allUTF8 := markedLines{set: pairStops}, utf8.Valid(lines) && !bytes.Contains(lines, []byte("\uFFFD"))
	marked.load(lines)
	for done := 0; done < len(lines); {
		if allUTF8 && !t.isComment(lines[done:]) {
			if object, end := marked.appendUsualPairs(dst, done); end != invalid {
				dst, done = object, end
				continue
			}
		}
		line, _, _ := bytes.Cut(lines[done:], []byte("\n"))
		if done += len(line) + 1; t.isComment(line) || len(bytes.TrimSpace(line)) == 0 {
			dst = append(dst, '\n')
			continue
		}
		if decoder == nil || decoder.Err() != nil {
			next.Reset()
			decoder = logfmt.NewDecoderSize(&next, len(lines)+1)
		}
		next.Write(lines[done-len(line)-1 : done])
		decoder.ScanRecord()
		object, err := appendPairs(dst, line, decoder)
		if err == nil {
			dst = object
		} else if !bad(len(dst), 1, problem.Hint(err, skipCure)) {
			break
		}
	}
	return dst
}

// appendUsualPairs is appendPairs for the line at pos, if one space parts its pairs and nothing in them needs an escape.
// It returns where the next line starts, or else invalid.
func (m *markedLines) appendUsualPairs(dst []byte, pos int) (_ []byte, next int) {
	data, start, stops := m.data, len(dst), m.cursor(pos)
	for {
		equals := stops.next(m)
		if equals == pos || data[equals] != '=' {
			return dst, invalid
		}
		dst = append(scan.AppendShort(append(dst, ',', '"'), data[pos:equals]), '"', ':')
		from, end := equals+1, stops.next(m)
		pos = end
		if end == from && data[end] == '"' {
			for from, end = end+1, stops.next(m); data[end] == ' ' || data[end] == '='; {
				end = stops.next(m)
			}
			if pos = end + 1; data[end] != '"' || stops.next(m) != pos {
				return dst, invalid
			}
		}
		switch value := data[from:end]; {
		case len(value) == 0:
			dst = append(dst, "null"...)
		case value[len(value)-1] <= '9' && isPlainNumber(value):
			dst = scan.AppendShort(dst, value)
		default:
			dst = append(scan.AppendShort(append(dst, '"'), value), '"')
		}
		if pos++; data[pos-1] == '\n' {
			dst[start] = '{'
			return append(dst, '}', '\n'), pos
		} else if data[pos-1] != ' ' {
			return dst, invalid
		}
	}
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
	if len(text) > longest || text[0] > '9' {
		return false
	}
	digitsFrom := func(pos int) int {
		for pos < len(text) && text[pos]-'0' <= 9 {
			pos++
		}
		return pos
	}
	first := len(text) - len(bytes.TrimPrefix(text, []byte("-")))
	point := digitsFrom(first)
	if point == first || text[first] == '0' && point > first+1 {
		return false
	}
	return point == len(text) || text[point] == '.' && point+1 < len(text) && digitsFrom(point+1) == len(text)
}
