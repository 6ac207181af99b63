package parquet

// A column of a batch is a list of indices into a page or a dictionary. It becomes texts or numbers only when it is
// asked for, and a dictionary's values do so once each.

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/parquet-go/bitpack/unsafecast"
	"github.com/parquet-go/parquet-go/format"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/datatype"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/scan"
)

// A dictionary is the different values of a chunk.
type dictionary struct {
	values
	id      uint64
	longest int
	memory  *arena // that of its page
	shared  bool   // its values repeat often enough for it to pay to convert them all

	textsOnce, numbersOnce, plainOnce sync.Once
	arePlain                          bool            // its dates all have four digits in their years
	texts                             batch.Column    // with null last
	numbers                           []decimal.Small // the same, or nil
}

var dictionaries atomic.Uint64

func newDictionary(v values, rows int64, memory *arena) *dictionary {
	d := &dictionary{values: v, memory: memory, id: dictionaries.Add(1), longest: v.size, shared: int64(v.count) <= rows/4}
	for i := 0; i < v.count && v.size == 0; i++ {
		d.longest = max(d.longest, int(v.offsets[i+1]-v.offsets[i]))
	}
	return d
}

// truths is the dictionary of every column of booleans.
var truths = sync.OnceValue(func() *dictionary {
	return newDictionary(values{count: 2, size: 1, data: append(newBuffer(0), 0, 1)}, math.MaxInt64, nil)
})

// everything calls use with a vector of all the values, and then null.
func (d *dictionary) everything(l *leaf, use func(*vector)) {
	room := newBuffer(4 * (d.count + 1))
	defer freeBuffer(room)
	v := &vector{leaf: l, values: &d.values, indices: unsafecast.Slice[uint32](room), hasNulls: true}
	scan.FillRange(v.indices, 0)
	v.indices[d.count] = null
	use(v)
}

func (d *dictionary) allTexts(l *leaf, point byte) *batch.Column {
	d.textsOnce.Do(func() { d.everything(l, func(v *vector) { v.column(&d.texts, nil, point) }) })
	return &d.texts
}

func (d *dictionary) allNumbers(l *leaf) []decimal.Small {
	d.numbersOnce.Do(func() {
		d.everything(l, func(v *vector) {
			room, _ := d.memory.take(len(v.indices), 8) // past the limit for a page, they get memory of their own
			v.smalls = unsafecast.Slice[decimal.Small](room)
			if numbers, ok := v.numbers(nil); ok {
				d.numbers = numbers
			}
		})
	})
	return d.numbers
}

// A vector is one flat column of a batch.
type vector struct {
	leaf     *leaf
	values   *values
	dict     *dictionary // if the values are those of a shared one; the index of null is then that after the last
	indices  []uint32
	hasNulls bool
	inOrder  bool // the indices count up

	text     []byte // of all the calls of column for this batch
	selected []uint32
	wholes   []int64
	smalls   []decimal.Small
	printed  []decimal.Small
	moments  batch.Moments // if its Type is set
	arePlain bool          // all of those have four digits in their years
	scale    int           // that the last float had
}

// load makes v the entries that a cursor has just decoded.
func (v *vector) load(c *cursor) {
	v.leaf, v.values, v.dict, v.indices, v.hasNulls, v.text = c.chunk.leaf, c.source(), nil, c.indices, c.hasNulls, v.text[:0]
	if dict := c.page.dict; dict != nil && dict.shared && (dict.count <= fewNumbers || !v.leaf.isPlainNumber()) {
		v.dict = dict
		for at := 0; v.hasNulls && at < len(v.indices); at++ {
			v.indices[at] = min(v.indices[at], uint32(dict.count))
		}
	}
	v.moments.Type, v.inOrder = nil, c.page.dict == nil && !c.hasNulls
}

// pick returns the indices of some rows, or of all.
func (v *vector) pick(rows []uint32) []uint32 {
	indices := v.indices
	if scan.IsRange(rows) {
		indices = indices[rows[0]:][:len(rows)]
	} else if rows != nil {
		if len(rows) > 0 {
			_ = indices[rows[len(rows)-1]] // they ascend
		}
		v.selected = gather(v.selected, indices, rows)
		indices = v.selected
	}
	return indices
}

func (v *vector) column(dst *batch.Column, rows []uint32, point byte) {
	l, indices := v.leaf, v.pick(rows)
	*dst = batch.Column{Spans: resized(dst.Spans, len(indices)), Type: ValueType(l.Kind), Types: dst.Types[:0]}
	if v.dict != nil {
		all := v.dict.allTexts(l, point)
		dst.Data, dst.Spans = all.Data, gather(dst.Spans, all.Spans, indices)
		if v.hasNulls || l.isMixed() {
			dst.Types = gather(dst.Types, all.Types, indices)
		}
		return
	}
	if l.isVerbatim() && v.values.count > 0 {
		v.spans(dst, indices)
	} else {
		v.print(dst, indices, point)
	}
	if v.hasNulls || l.isMixed() {
		dst.Types = resized(dst.Types, len(indices))
		for at, index := range indices {
			if dst.Types[at] = batch.Missing; index != null {
				dst.Types[at] = TypeOf(l.Kind, dst.At(at))
			}
		}
	}
}

// spans points dst at the values where they lie.
func (v *vector) spans(dst *batch.Column, indices []uint32) {
	spans, offsets, gap, size := dst.Spans[:len(indices)], v.values.offsets, v.values.gap, v.values.size
	skip := max(gap, 1) - 1 // which leaves one byte before each value, as in a grid
	dst.Data = v.values.data[skip:]
	if last := len(indices) - 1; v.inOrder && gap > 0 && last >= 0 && int(indices[last]-indices[0]) == last {
		scan.Gather(spans, offsets[indices[0]:], 1, 1, -skip)
		return
	}
	for at, index := range indices {
		switch {
		case index == null:
			spans[at] = batch.Span{}
		case size == 0:
			spans[at] = batch.Span{Start: int(offsets[index] + gap - skip), End: int(offsets[index+1] - skip)}
		default:
			spans[at] = batch.Span{Start: int(index) * size, End: int(index+1) * size}
		}
	}
}

// print prints whatever is a decimal.Small in one go, and then the rest.
func (v *vector) print(dst *batch.Column, indices []uint32, point byte) {
	l, text := v.leaf, v.text
	isInt := (l.physical == format.Int32 || l.physical == format.Int64) && l.Kind != datatype.Empty
	if isInt {
		v.wholes, _ = v.ints(v.wholes, indices)
	}
	v.printed = resized(v.printed, len(indices))
	spelling, some, all := decimal.Format{Point: point, Places: l.Scale}, false, false
	if l.isPlainNumber() {
		some = decimal.ScaleAll(v.printed, v.wholes, l.Scale)
		all = some && !v.hasNulls
	} else if l.Kind == datatype.Float && l.Bits == 64 {
		spelling.Places, some, all = decimal.Shortest, true, true
		for at := v.shortDoubles(v.printed, indices, 0); at < len(indices); at = v.shortDoubles(v.printed, indices, at+1) {
			v.printed[at], all = decimal.None, false
		}
	}
	if some {
		text, dst.Spans = decimal.AppendColumn(text, dst.Spans[:0], v.printed, spelling)
	}
	const usualSize = len("2026-01-31")
	text = slices.Grow(text, usualSize*len(indices))
	for at := 0; !all && at < len(indices); at++ {
		start := len(text)
		switch {
		case indices[at] == null:
		case some && v.printed[at] != decimal.None:
			continue
		case isInt:
			text = l.AppendInt(text, v.wholes[at], point)
		default:
			if text = l.appendText(text, v.values.at(indices[at]), point); some {
				_, decimals, _ := bytes.Cut(text[start:], []byte{point})
				v.expect(len(decimals))
			}
		}
		dst.Spans[at] = batch.Span{Start: start, End: len(text)}
	}
	v.text = slices.Grow(text, batch.Slack)
	dst.Data = v.text
}

// ints returns values that are stored as whole numbers, with 0 for null.
func (v *vector) ints(dst []int64, indices []uint32) (ints []int64, fit bool) {
	dst = resized(dst, len(indices))
	switch data := v.values.data[:v.values.count*v.values.size]; {
	case v.leaf.physical == format.Int64:
		widen(dst, unsafecast.Slice[int64](data), indices, v.hasNulls)
	case v.leaf.physical == format.Int32 && v.leaf.Unsigned:
		widen(dst, unsafecast.Slice[uint32](data), indices, v.hasNulls)
	case v.leaf.physical == format.Int32:
		widen(dst, unsafecast.Slice[int32](data), indices, v.hasNulls)
	default:
		for at, index := range indices {
			if dst[at] = 0; index != null {
				if dst[at], fit = v.leaf.int(v.values.at(index)); !fit {
					return nil, false
				}
			}
		}
	}
	return dst, true
}

// numbers returns what parsing the texts would give, if every one is a decimal.Small or missing.
func (v *vector) numbers(rows []uint32) ([]decimal.Small, bool) {
	l := v.leaf
	if !l.Kind.IsNumber() {
		return nil, false
	}
	indices := v.pick(rows)
	if v.dict != nil {
		all := v.dict.allNumbers(l)
		if all != nil {
			v.smalls = gather(v.smalls, all, indices)
		}
		return v.smalls, all != nil
	}
	v.smalls = resized(v.smalls, len(indices))
	if l.Kind == datatype.Float {
		return v.smalls, v.floats(v.smalls, indices)
	}
	ints, fit := v.ints(unsafecast.Slice[int64](v.smalls), indices)
	if !fit || l.Unsigned && len(ints) > 0 && slices.Min(ints) < 0 || !decimal.ScaleAll(v.smalls, ints, l.Scale) {
		return nil, false
	}
	for at := 0; v.hasNulls && at < len(indices); at++ {
		if indices[at] == null {
			v.smalls[at] = decimal.None
		}
	}
	return v.smalls, true
}

// loadMoments is for a column of dates or timestamps. It reports whether they are fit to be batch.Moments.
func (v *vector) loadMoments() bool {
	if m := &v.moments; m.Type == nil {
		m.Type, m.AnyMissing = &v.leaf.Type, v.hasNulls
		m.Counts, _ = v.ints(m.Counts, v.indices)
		if v.dict != nil {
			v.arePlain = v.dict.hasPlainMoments(v.leaf)
		} else {
			v.arePlain = v.leaf.arePlain(m.Counts)
		}
		for at := 0; v.hasNulls && at < len(m.Counts); at++ {
			if v.indices[at] >= uint32(v.values.count) {
				m.Counts[at] = batch.NoMoment
			}
		}
	}
	return v.arePlain
}

func (d *dictionary) hasPlainMoments(l *leaf) bool {
	d.plainOnce.Do(func() {
		d.everything(l, func(v *vector) {
			counts, _ := v.ints(nil, v.indices)
			d.arePlain = l.arePlain(counts)
		})
	})
	return d.arePlain
}

func (l *leaf) arePlain(moments []int64) bool {
	first, last := l.PlainMoments()
	return !slices.ContainsFunc(moments, func(n int64) bool { return uint64(n-first) > uint64(last-first) })
}

// floats reports whether each is a decimal.Small.
func (v *vector) floats(smalls []decimal.Small, indices []uint32) bool {
	var room [64]byte
	for at := v.shortDoubles(smalls, indices, 0); at < len(indices); at++ {
		if smalls[at] = decimal.None; indices[at] == null {
			continue
		}
		x := v.leaf.float(v.values.at(indices[at]))
		s := decimal.FromFloat(x, v.leaf.Bits)
		if s == decimal.None {
			if s = decimal.ParseSmall(v.leaf.AppendFloat(room[:0], x, '.'), '.'); s == decimal.None {
				return false
			}
		}
		const short = 1e12 // such a double was not computed, and the next are likely to be like it
		if smalls[at] = s; v.leaf.Bits == 64 && s != 0 && max(s.Unscaled(), -s.Unscaled()) < short {
			v.expect(s.Scale())
			at = v.shortDoubles(smalls, indices, at+1) - 1
		}
	}
	return true
}

// expect notes how many decimals a double had that shortDoubles could not do.
func (v *vector) expect(scale int) {
	if scale > v.scale && scale < 10 {
		v.scale = scale
	}
}

// shortDoubles does those from a place on, and returns that of the first other. It tries as many decimals as those before
// had. Two decimals of at most 15 digits are never the same double, so one that reads back is the shortest but for its zeros.
func (v *vector) shortDoubles(smalls []decimal.Small, indices []uint32, at int) int {
	if v.leaf.Bits != 64 {
		return at
	}
	doubles, scale := unsafecast.Slice[float64](v.values.data)[:v.values.count], v.scale
	unit, least := math.Pow10(scale), max(int64(math.Pow10(scale-6)), 1) // under 1e-6 a double prints with an exponent
	for smalls = smalls[:len(indices)]; at < len(indices) && uint(indices[at]) < uint(len(doubles)); at++ {
		const rounder, most = 3 << 51, 1e15 - 1 // beside the first a double has no fraction, and its bits count by ones
		x := doubles[indices[at]]
		rounded := float64(x*unit) + rounder
		digits := int64(math.Float64bits(rounded) - math.Float64bits(rounder))
		if (rounded-rounder)/unit != x || uint64(digits+most) > 2*most || uint64(digits+least-1) < uint64(2*least-1) && math.Float64bits(x) != 0 {
			break
		}
		smalls[at] = decimal.Short(digits, scale)
	}
	return at
}

// ValueType returns the type that values of a kind have as a rule.
func ValueType(kind datatype.Kind) batch.Type {
	switch {
	case kind == datatype.Empty:
		return batch.Missing
	case kind.IsNumber():
		return batch.Number
	case kind == datatype.Boolean || kind >= datatype.JSON:
		return batch.Literal
	}
	return batch.String
}

// isPlainNumber reports whether a value is a signed int with a scale, and so about as quick to convert as to look up.
func (l *leaf) isPlainNumber() bool {
	return (l.physical == format.Int32 || l.physical == format.Int64) && l.Kind.IsNumber() && !l.Unsigned
}

// isMixed reports whether a value may have another type than ValueType says.
func (l *leaf) isMixed() bool { return l.Kind == datatype.Float || l.Kind == datatype.JSON }

// TypeOf returns the type of a value that is not null. NaN and the infinities are texts, and so is all in a column of
// JSON but the values that a batch.Literal can be.
func TypeOf(kind datatype.Kind, text []byte) batch.Type {
	switch {
	case kind == datatype.Float && len(text) > 0 && text[len(text)-1] > '9':
	case kind == datatype.JSON && (!json.Valid(text) || text[0] <= '"' || text[0] == 'n'):
	default:
		return ValueType(kind)
	}
	return batch.String
}
