package parquet

// The short way to write a column whose texts are all plain numbers. They are parsed once, a vector at a time, and
// only the least and the greatest are looked at as texts: what type holds those two holds all.

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"
	"github.com/parquet-go/parquet-go/format"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/datatype"
	"github.com/millrace/millrace/internal/decimal"
)

// numbers are the values of a column that are not missing.
type numbers struct {
	smalls    []decimal.Small
	bounds    []uint32
	scale     int   // the most decimals that any has
	low, high int64 // with so many
	uneven    bool  // some have fewer
	padded    bool  // some have a zero at the end of a fraction
}

const parseStep = 512

// parse reports whether each value is missing, or is a number that prints as its text does. If the type is not
// declared, a string is never a number.
func (n *numbers) parse(values *texts, point byte, declared bool) bool {
	*n = numbers{smalls: slices.Grow(n.smalls[:0], len(values.sizes)), bounds: resized(n.bounds, 2*parseStep)}
	data, end := slices.Grow(values.data, batch.Slack), uint32(0)
	if data = data[:cap(data)]; len(values.data) > math.MaxInt32 {
		return false
	}
	for sizes := range slices.Chunk(values.sizes, parseStep) {
		count := 0
		for _, size := range sizes {
			if size&markString != 0 && !declared || size != missing && size&sizeMask > decimal.ShortField {
				return false
			} else if size != missing {
				n.bounds[2*count] = end - 1
				end += size & sizeMask
				n.bounds[2*count+1], count = end, count+1
			}
		}
		some := n.smalls[len(n.smalls):][:count]
		if count > 0 && (!decimal.ParseFields(some, data, n.bounds, 2, point) || !n.arePlain(some, data)) {
			return false
		}
		n.smalls = n.smalls[:len(n.smalls)+count]
	}
	return len(n.smalls) > 0 && n.measure()
}

// arePlain looks for what parses and yet would not read back the same: 007, .5, 5. and -0.
func (n *numbers) arePlain(some []decimal.Small, data []byte) bool {
	scale, padded := n.scale, false
	for i, x := range some {
		text := data[n.bounds[2*i]+1 : n.bounds[2*i+1]]
		first, last := text[0], text[len(text)-1]
		if first <= '0' || last < '0' {
			if first == '-' {
				text = text[1:]
			}
			if last < '0' || text[0] < '0' || text[0] == '0' && len(text) > 1 && text[1] >= '0' || first == '-' && x.Unscaled() == 0 {
				return false
			}
		}
		scale, padded = max(scale, x.Scale()), padded || x.Scale() > 0 && last == '0'
	}
	n.scale, n.padded = scale, n.padded || padded
	return true
}

// measure reports whether all still fit with as many decimals as the longest has.
func (n *numbers) measure() bool {
	low, high, scale, uneven := int64(math.MaxInt64), int64(math.MinInt64), n.scale, false
	for _, x := range n.smalls {
		digits := x.Unscaled()
		if x.Scale() != scale {
			var fits bool
			if digits, fits = x.Digits(scale); !fits {
				return false
			}
			uneven = true
		}
		low, high = min(low, digits), max(high, digits)
	}
	n.low, n.high, n.uneven = low, high, uneven
	return true
}

// ends returns the texts of the least and the greatest.
func (n *numbers) ends(point byte) [2][]byte {
	t := datatype.Type{Kind: datatype.Decimal, Scale: n.scale}
	return [2][]byte{t.AppendInt(nil, n.low, point), t.AppendInt(nil, n.high, point)}
}

// suit reports whether writeNumbers can write them to a leaf. If exact, they must read back the same.
func (n *numbers) suit(l *leaf, exact bool) bool {
	if l.Kind == datatype.Float {
		// One division then gives the nearest double, whose shortest text is the number's own.
		const most = 1e15
		return l.Bits == 64 && max(n.high, -n.low) < most && n.scale <= 15 && (!exact || !n.padded && !slices.ContainsFunc(n.smalls, isTiny))
	}
	if !l.isPlainNumber() || l.Scale < n.scale || l.Scale > 18 {
		return false
	}
	const most = 1e17 // as a decimal.Small
	return float64(max(n.high, -n.low))*math.Pow10(l.Scale-n.scale) < most
}

// isTiny reports whether a double would print a number with an exponent.
func isTiny(x decimal.Small) bool {
	return x.Scale() > 6 && math.Abs(float64(x.Unscaled())) < math.Pow10(x.Scale()-6)
}

// addEnds takes the least and the greatest for the statistics, and reports whether they fit.
func (w *leafWriter) addEnds(n *numbers, point byte) bool {
	for _, text := range n.ends(point) {
		if _, ok := w.addValue(text, point); !ok {
			return false
		}
	}
	return true
}

// writeNumbers writes a flat column with no dictionary, of which only the values that are not missing have a number.
func (w *leafWriter) writeNumbers(sizes []uint32, n *numbers) {
	smalls := n.smalls
	for some := range slices.Chunk(sizes, min(pageEntries, pageSize/w.size)) {
		present := w.addFlatLevels(some, len(n.smalls) == len(sizes))
		w.setNumbers(smalls[:present], n)
		smalls = smalls[present:]
		w.endPage(format.Plain, w.values)
	}
}

// setNumbers makes some of the numbers the values of the page.
func (w *leafWriter) setNumbers(smalls []decimal.Small, n *numbers) {
	w.values = resized(w.values, 8*len(smalls))
	words := unsafecast.Slice[int64](w.values)[:len(smalls)]
	switch {
	case w.Kind == datatype.Float:
		for i, x := range smalls {
			words[i] = int64(math.Float64bits(float64(x.Unscaled()) / math.Pow10(x.Scale())))
		}
	case n.uneven || n.scale != w.Scale:
		for i, x := range smalls {
			words[i], _ = x.Digits(w.Scale)
		}
	default:
		for i, x := range smalls {
			words[i] = x.Unscaled()
		}
	}
	for i := 0; w.physical == format.Int32 && i < len(words); i++ {
		binary.LittleEndian.PutUint32(w.values[4*i:], uint32(words[i]))
	}
	w.values = w.values[:w.size*len(smalls)]
}
