package display

// --to chart is --to table with a bar for the last column of numbers. The longest bar decides the scale, so all lines are
// seen twice. Bars start at zero, and those of negative numbers run to the left of it.

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/problem"
)

const (
	// defaultCells is the width of a chart that goes to no terminal.
	defaultCells = 80
	// narrowestText is as far as a column of text is cut to make room for the bars.
	narrowestText = 8
)

// A series is what a column of a chart holds.
type series struct {
	alignment
	low, high float64 // with zero between them
}

// A Chart must Measure all lines and Fit them, and can then Draw them.
type Chart struct {
	Header    bool                    // the first line has names
	Point     byte                    // of numbers
	IsMissing func(field []byte) bool // beside the usual spellings

	columns []series
	rows    int

	drawn int // the column that has the bars
	cells int // that they may take
}

// Draw appends some whole lines, with their bars. Many goroutines may call it at once.
func (c *Chart) Draw(dst, lines []byte, isHeader bool) []byte {
	for line := range bytes.Lines(lines) {
		dst, isHeader = c.appendLine(dst, line[:len(line)-1], isHeader), false
	}
	return dst
}

// value returns about how large the number in a field is, halved so that the difference of any two is finite.
func (c *Chart) value(field []byte) (_ float64, ok bool) {
	if !slices.ContainsFunc(field, func(b byte) bool { return b-'0' > 9 }) && len(field) > 0 && !c.IsMissing(field) {
		if whole, err := strconv.Atoi(string(field)); err == nil {
			return float64(whole) / 2, true
		}
	}
	if _, err := decimal.Parse(field, c.Point, decimal.MaxDigits); err != nil || c.IsMissing(field) {
		return 0, false
	}
	value, _ := strconv.ParseFloat(strings.Replace(string(bytes.TrimSpace(field)), ",", ".", 1), 64) // one out of range is infinite
	return min(max(value, -math.MaxFloat64), math.MaxFloat64) / 2, true
}

// Measure takes in the next whole lines.
func (c *Chart) Measure(page []byte) error {
	for line := range bytes.Lines(page) {
		i := -1
		for field := range bytes.SplitSeq(line[:len(line)-1], []byte("\t")) {
			if i++; i == len(c.columns) {
				c.columns = append(c.columns, series{})
			}
			s := &c.columns[i]
			s.width = max(s.width, min(widthOf(field), widestColumn))
			switch value, ok := c.value(field); {
			case c.Header:
			case ok:
				s.numbers, s.low, s.high = true, min(s.low, value), max(s.high, value)
			case !decimal.IsMissing(field) && !c.IsMissing(field):
				s.text = true
			}
		}
		if !c.Header {
			c.rows++
		}
		c.Header = false
	}
	return nil
}

// Fit chooses the column to draw, and cuts the widest texts until its bars have a third of the cells.
func (c *Chart) Fit(cells int) error {
	cells = cmp.Or(cells, defaultCells)
	c.drawn, c.cells = -1, cells
	for i, s := range c.columns {
		if c.cells -= s.width + gutter; s.isNumeric() {
			c.drawn = i
		}
	}
	if c.drawn < 0 && c.rows > 0 {
		return problem.Hint(errors.New("--to chart: no column holds only numbers"), "--to table prints the rows; reducer count gives a number for each key")
	}
	for c.cells < cells/3 && len(c.columns) > 0 {
		textWidth := func(s series) int {
			if s.isNumeric() {
				return 0
			}
			return s.width
		}
		widest := slices.MaxFunc(c.columns, func(a, b series) int { return textWidth(a) - textWidth(b) })
		if textWidth(widest) <= narrowestText {
			break
		}
		c.columns[slices.Index(c.columns, widest)].width--
		c.cells++
	}
	c.cells = max(c.cells, narrowestText)
	return nil
}

func (c *Chart) appendLine(dst, line []byte, isHeader bool) []byte {
	start := len(dst)
	var field, drawn []byte
	for i, s := range c.columns {
		if field, line, _ = bytes.Cut(line, []byte("\t")); i == c.drawn {
			drawn = field
		}
		if !s.isNumeric() {
			field = cutToWidth(field, s.width)
		}
		before, after := 0, s.width-widthOf(field)
		if s.isNumeric() {
			before, after = after, 0
		}
		dst = appendSpaces(append(appendSpaces(dst, before), field...), after+gutter)
	}
	if !isHeader {
		dst = c.appendBar(dst, drawn)
	}
	return append(dst[:start+len(bytes.TrimRight(dst[start:], " "))], '\n')
}

func (c *Chart) appendBar(dst, field []byte) []byte {
	s := c.columns[c.drawn]
	value, _ := c.value(field)
	if s.low == s.high {
		return dst
	}
	cells := func(size float64) int { return int(math.Round(size / (s.high - s.low) * float64(c.cells))) }
	zero, length := cells(-s.low), cells(math.Abs(value))
	if value < 0 {
		zero -= length
	}
	return append(appendSpaces(dst, zero), strings.Repeat("█", min(length, c.cells-zero))...)
}

// cutToWidth ends a text with an ellipsis where it would take more cells.
func cutToWidth(text []byte, cells int) []byte {
	if widthOf(text) <= cells {
		return text
	}
	rest, state := text, -1
	for used := 0; ; {
		_, after, width, next := uniseg.FirstGraphemeCluster(rest, state)
		if used += width; used >= cells {
			return append(slices.Clip(text[:len(text)-len(rest)]), "…"...)
		}
		rest, state = after, next
	}
}
