package row

// An access log's line is: client, ident, user, [time], "request", status, size, and perhaps more. A proxy's list of
// addresses, a virtual host or a space in the user's name puts further words before the time. They are joined to the client
// or the user, so that all later fields keep their numbers.

import (
	"bytes"
	"slices"

	"github.com/millrace/millrace/internal/problem"
)

const (
	timeField = 3
	sizeField = 6
)

// isAccessTime reports whether text is the time of an access log, like 05/Jan/2026:10:00:00 +0000 or 2026-01-05T10:00:00+00:00.
func isAccessTime(text []byte) bool {
	n := len(text)
	return n >= 25 && (text[n-24] == '/' && text[n-20] == '/' && text[n-15] == ':' && text[n-6] == ' ' || text[4] == '-' && text[10] == 'T')
}

// timeAt reports whether field k of the batch is such a time in brackets, with a request after it.
func (c *logCutter) timeAt(b *Batch, k int) bool {
	return isTimeAndMore(c.data[b.before[k]+1 : b.ends[k]])
}

func isTimeAndMore(field []byte) bool {
	return string(field[len(field):][:3]) == `] "` && isAccessTime(field)
}

// mayHaveTime reports whether a line may have its time in what follows the fourth field.
func mayHaveTime(rest []byte) bool { return bytes.Contains(rest, []byte(`] "`)) }

func (c *logCutter) cut(b *Batch, pos, want int) (int, error) {
	first := len(b.ends)
	next, err := c.cutWords(b, pos, max(want, timeField+1))
	if err != nil || len(b.ends) <= first+timeField {
		return next, err
	}
	if c.timeAt(b, first+timeField) || mayHaveTime(c.data[b.ends[first+timeField]:next]) && c.joinExtraWords(b, first, pos, want) {
		c.zeroSize(b.before[first:], b.ends[first:])
	}
	return next, nil
}

// zeroSize makes a size of - read as 0. The line must stay as it is, so the field borrows a zero from the time.
func (c *logCutter) zeroSize(before, ends []uint32) {
	if sizeField < len(ends) && ends[sizeField]-before[sizeField] == 2 && c.data[ends[sizeField]-1] == '-' {
		zero := bytes.IndexByte(c.data[before[timeField]+1:ends[timeField]], '0')
		before[sizeField] = before[timeField] + uint32(zero)
		ends[sizeField] = before[sizeField] + 1 + uint32(min(zero+1, 1))
	}
}

func (c *logCutter) cutRun(b *Batch, size, want, _ int) {
	width, room := int(b.places[len(b.places)-1].width), min(max(want, timeField+1), mostUsual)
	if c.rest > 0 || width <= timeField || width >= mostUsual {
		c.rest--
		return
	}
	data, before, ends, places, pos := c.data, b.before, b.ends, b.places, b.size
	for pos < size {
		first := len(ends)
		before, ends = slices.Grow(before, room), slices.Grow(ends, room)
		starts, stops := before[first:first+room], ends[first:first+room]
		count, next := cutUsual(data, pos, starts, stops)
		if count != width {
			break
		}
		if isTimeAndMore(data[starts[timeField]+1 : stops[timeField]]) {
			c.zeroSize(starts[:width], stops[:width])
		} else if mayHaveTime(data[stops[timeField]:next]) {
			break
		}
		before, ends = before[:first+width], ends[:first+width]
		places, pos = append(places, place{uint32(pos), uint32(next - 1), uint32(first), uint32(width)}), next
	}
	if pos == b.size {
		c.rest = restLines
	}
	b.before, b.ends, b.places, b.count, b.size = before, ends, places, len(places), pos
}

// joinExtraWords cuts the line again, and reports whether it is an access log's.
func (c *logCutter) joinExtraWords(b *Batch, first, pos, want int) bool {
	const mostExtra = 100
	before, ends := slices.Clone(b.before[first:]), slices.Clone(b.ends[first:])
	b.before, b.ends = b.before[:first], b.ends[:first]
	_, err := c.cutWords(b, pos, max(want, timeField+1)+mostExtra)
	time := first + timeField + 1
	for time < len(b.ends) && !c.timeAt(b, time) {
		time++
	}
	if err != nil || time >= len(b.ends) {
		b.before, b.ends = append(b.before[:first], before...), append(b.ends[:first], ends...)
		return false
	}
	ident := c.findIdent(b, first, time)
	b.ends[first] = b.ends[ident-1]
	b.before[first+1], b.ends[first+1] = b.before[ident], b.ends[ident]
	b.before[first+2], b.ends[first+2] = b.before[ident+1], b.ends[time-1]
	b.before, b.ends = slices.Delete(b.before, first+timeField, time), slices.Delete(b.ends, first+timeField, time)
	return true
}

// findIdent returns the word that parts the client from the user. It is nearly always a dash, and is never an address.
func (c *logCutter) findIdent(b *Batch, first, time int) int {
	word := func(k int) []byte { return c.data[b.before[k]+1 : b.ends[k]] }
	if string(word(time-1)) == "-" {
		return time - 2
	}
	for k := time - 2; k > first; k-- {
		if string(word(k)) == "-" {
			return k
		}
	}
	k := first + 1
	for k < time-2 && (bytes.HasSuffix(word(k-1), []byte(",")) || bytes.ContainsAny(word(k), ".:")) {
		k++
	}
	return k
}

// accessNames are what the fields of an access log are called, for a command that uses a name.
var accessNames = []string{"client", "ident", "user", "time", "request", "status", "bytes", "referer", "agent"}

// The method and the path are parts of the request. They are numbered past any real field, and cut only when asked for.
const (
	requestField = 4
	methodField  = MaxFields
	pathField    = MaxFields + 1
)

// isAccessLog reports whether the columns have an access log's names.
func (c *Columns) isAccessLog() bool {
	return c.table.Syntax == Log && len(c.table.Uses) > 0 && !c.table.Named()
}

func accessName(field int) string {
	switch {
	case field < len(accessNames):
		return accessNames[field]
	case field == methodField:
		return "method"
	case field == pathField:
		return "path"
	}
	return ""
}

func accessField(name string) (int, error) {
	names := append(slices.Clip(accessNames), "method", "path")
	switch at := slices.Index(names, folded(name)); {
	case at < 0:
		err := problem.Usagef("an access log has no field called %s; the names are %s", problem.Quote(name), quoteNames(names))
		return 0, problem.Hint(problem.Suggest(err, name, names), "--names gives the fields of another log their names")
	case at >= len(accessNames):
		return methodField + at - len(accessNames), nil
	default:
		return at, nil
	}
}

// hasRequestPart reports whether field i is the method or the path, and row r long enough to be an access log's.
func (b *Batch) hasRequestPart(r, i int) bool {
	return i >= methodField && i <= pathField && b.format.Syntax == Log && b.Width(r) > sizeField
}

// requestPart cuts a request like GET /a b HTTP/1.1. One that is a single word, as "-" is, has neither part.
func (b *Batch) requestPart(r, i int) Span {
	s := b.Raw(r, requestField)
	request := b.Text(s)
	space := bytes.IndexByte(request, ' ')
	switch last := bytes.LastIndex(request, []byte(" HTTP/")); {
	case space < 0:
		return Span{Start: s.Start, End: s.Start}
	case i == methodField:
		return Span{Start: s.Start, End: s.Start + space}
	case last > space:
		s.End = s.Start + last
	}
	return Span{Start: s.Start + space + 1, End: s.End}
}
