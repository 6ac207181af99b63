package parquet

import (
	"bytes"
	"cmp"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/millrace/millrace/internal/datatype"
)

// Bounds returns what is known of a column without reading it.
func (g *Group) Bounds(pick Pick) datatype.Bounds {
	n := pick.node
	if n == nil || len(n.children) > 0 || len(pick.path) > 0 {
		return datatype.Bounds{}
	}
	b := datatype.Bounds{Kind: n.Type.Kind}
	l, stats := g.file.schema.leaves[n.from], &g.meta[n.from].statistics
	if nulls, ok := stats.nulls.Get(); ok {
		b.OnlyNulls = nulls == g.rows
	}
	low, high := stats.min, stats.max
	if ordered := g.file.footer.ordered; n.from >= len(ordered) || !ordered[n.from] || low == nil {
		// The older fields were ordered as signed numbers, whatever the type.
		if low, high = stats.oldMin, stats.oldMax; l.Unsigned || l.physical >= format.ByteArray {
			return b
		}
	}
	if low == nil || high == nil || l.size > 0 && (len(low) != l.size || len(high) != l.size) || !l.isOrdered() || l.compare(low, high) > 0 {
		return b
	}
	b.Min, b.Max = string(l.appendText(nil, low, '.')), string(l.appendText(nil, high, '.'))
	switch l.Kind {
	case datatype.Float:
		b.Known = isFinite(l.float(low)) && isFinite(l.float(high))
	case datatype.Date, datatype.Timestamp:
		b.Known = strings.IndexByte(b.Min, '-') == 4 && strings.IndexByte(b.Max, '-') == 4
	default:
		b.Known = true
	}
	if second, ok := secondOf(b.Min); ok {
		b.Min = second
	}
	if second, ok := secondOf(b.Max); ok && b.Max < second+"~" {
		b.Max = second + "~"
	}
	return b
}

// secondOf cuts a time after its seconds. Within a second, times are not in the order of their bytes, whatever their column's type.
func secondOf(text string) (second string, ok bool) {
	if len(text) < datatype.SecondsSize || text[13] != ':' || text[16] != ':' {
		return "", false
	}
	return text[:datatype.SecondsSize], true
}

// isOrdered reports whether the format gives the leaf's values an order.
func (l *leaf) isOrdered() bool {
	return l.physical != format.Int96 && l.Kind != datatype.Empty && l.Label != "interval"
}

// compare orders two values as the format does. NaN is below all numbers.
func (l *leaf) compare(a, b []byte) int {
	switch {
	case l.Kind == datatype.Float:
		return cmp.Compare(l.float(a), l.float(b))
	case l.physical == format.Int32 || l.physical == format.Int64:
		x, _ := l.int(a)
		y, _ := l.int(b)
		if l.Unsigned {
			return cmp.Compare(uint64(x), uint64(y))
		}
		return cmp.Compare(x, y)
	case l.Kind == datatype.Decimal && (len(a) != len(b) || len(a) == 0):
		return 0 // only read, and then taken on trust
	case l.Kind == datatype.Decimal:
		return cmp.Or(cmp.Compare(int8(a[0]), int8(b[0])), bytes.Compare(a, b))
	}
	return bytes.Compare(a, b)
}

// extremes gathers the statistics of a chunk that is being written.
type extremes struct {
	low, high []byte // nil before the first value
	nulls     int64
	hasNaN    bool
}

func (e *extremes) add(l *leaf, value []byte) {
	switch {
	case l.Kind == datatype.Float && math.IsNaN(l.float(value)):
		e.hasNaN = true
	case e.low == nil:
		e.low, e.high = append([]byte{}, value...), append([]byte{}, value...)
	case l.compare(value, e.low) < 0:
		e.low = append(e.low[:0], value...)
	case l.compare(value, e.high) > 0:
		e.high = append(e.high[:0], value...)
	}
}

// longestBound keeps long texts out of the footer.
const longestBound = 64

// statistics returns what the footer says. With a NaN it gives no bounds, as readers differ on where that belongs.
func (e *extremes) statistics(l *leaf) format.Statistics {
	stats := format.Statistics{NullCount: e.nulls}
	if e.low == nil || e.hasNaN || !l.isOrdered() {
		return stats
	}
	low, high := e.low, e.high
	switch {
	case l.Kind == datatype.Float: // either zero may stand for both
		if l.float(low) == 0 {
			low = l.appendFloat(nil, math.Copysign(0, -1))
		}
		if l.float(high) == 0 {
			high = l.appendFloat(nil, 0)
		}
	case max(len(low), len(high)) <= longestBound:
	case l.size > 0 || l.Kind == datatype.JSON || l.Label != "": // a part of such a value is none
		return stats
	default:
		if low, high = cutBound(low), raiseBound(high); high == nil {
			return stats
		}
	}
	stats.MinValue, stats.IsMinValueExact = low, thrift.New(len(low) == len(e.low))
	stats.MaxValue, stats.IsMaxValueExact = high, thrift.New(len(high) == len(e.high))
	return stats
}

// cutBound returns a short start of a text, in whole characters.
func cutBound(text []byte) []byte {
	if len(text) <= longestBound {
		return text
	}
	end := longestBound
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return bytes.Clone(text[:end])
}

// raiseBound returns a short text that is not below the given one, or nil.
func raiseBound(text []byte) []byte {
	if len(text) <= longestBound {
		return text
	}
	for start := cutBound(text); len(start) > 0; {
		last, size := utf8.DecodeLastRune(start)
		if start = start[:len(start)-size]; last != utf8.RuneError && utf8.ValidRune(last+1) && utf8.RuneLen(last+1) == size {
			return utf8.AppendRune(start, last+1)
		}
	}
	return nil
}
