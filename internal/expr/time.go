package expr

// A time is a number: the seconds since 1970 began in UTC, to the nanosecond. Rows near each other mostly
// have the same time, so each function remembers its last argument.

import (
	"bytes"
	"time"
	"unsafe"

	"github.com/itchyny/timefmt-go"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/expr/datetime"
)

const (
	zoneHint   = `a zone is named as in "Europe/Oslo", "America/New_York" or "UTC"`
	formatHint = `a format is written as in C: "%Y-%m-%d %H:%M:%S"`
)

// zone returns the argument at index i as a time zone, or UTC if there is none.
func (c *compiler) zone(args []*value, i int) *setting[*time.Location] {
	known := map[string]*time.Location{"UTC": time.UTC}
	return newSetting(c, c.argument(args, i, "UTC"), zoneHint, func(name string) (*time.Location, error) {
		if known[name] == nil {
			zone, err := datetime.Zone(name)
			if err != nil {
				return nil, err
			}
			known[name] = zone
		}
		return known[name], nil
	})
}

// A timeReader reads a text as a time, which is in the zone unless it gives an offset.
type timeReader func(text string, zone *time.Location) (time.Time, error)

// usualTimes returns the reader of time().
func (c *compiler) usualTimes() *setting[timeReader] {
	return newSetting(c, c.argument(nil, 0, ""), "", func(string) (timeReader, error) { return datetime.Parse, nil })
}

// formattedTimes returns the reader of strptime().
func (c *compiler) formattedTimes(format *value) *setting[timeReader] {
	return newSetting(c, format, formatHint, func(format string) (timeReader, error) {
		layout, err := datetime.Compile(format)
		return layout.Parse, err
	})
}

func (s *stage) readTimes(v *value, readers *setting[timeReader], zones *setting[*time.Location]) *node[*numbers] {
	text := v.text()
	return s.numbers(func(out *numbers, rows []uint8) {
		in := text.eval(rows)
		readers.eval(rows)
		zones.eval(rows)
		var last []byte
		var seconds decimal.Small
		for _, r := range rows {
			if last != nil && readers.constant && zones.constant && bytes.Equal(in.at(r), last) {
				out.Vector[r] = seconds
				continue
			}
			out.Vector[r] = decimal.None
			trimmed := decimal.TrimBlanks(in.at(r))
			if decimal.IsMissing(trimmed) {
				continue
			}
			read, hasReader := readers.at(r)
			zone, hasZone := zones.at(r)
			if !hasReader || !hasZone {
				continue
			}
			t, err := read(view(trimmed), zone)
			if err != nil {
				s.failText(r, v, in.at(r), err)
				continue
			}
			last, seconds = in.at(r), s.seconds(r, t)
			out.Vector[r] = seconds
		}
	}, text, readers, zones)
}

func (s *stage) seconds(r uint8, t time.Time) decimal.Small {
	whole, nanos, scale := decimal.Whole(t.Unix()), int64(t.Nanosecond()), 9
	if nanos == 0 {
		return whole
	}
	for ; nanos%1000 == 0; nanos /= 1000 {
		scale -= 3
	}
	part, _ := decimal.Scaled(nanos, scale)
	if sum, fits := whole.Add(part); fits {
		return sum
	}
	z := s.spare()
	_ = s.calc.Add(z, s.ratio(whole, 0), s.ratio(part, 1)) // far from too long
	return s.keep(r, z)
}

// view returns bytes as a string, for a call that does not keep it.
func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// timeOf returns a number as a time, if it lies in the years 0 to 9999.
func (s *stage) timeOf(r uint8, x decimal.Small) (time.Time, bool) {
	const first, last = -62167219200, 253402300799
	floor, _ := s.roundNumber(r, x, 0, decimal.Down)
	seconds, ok := floor.Int()
	if !ok || seconds < first || seconds > last {
		return time.Time{}, false
	}
	if x == floor {
		return time.Unix(seconds, 0), true
	}
	if x.IsNumber() && x.Scale() <= 9 {
		if part, fits := x.Sub(floor); fits {
			nanos, _ := part.Digits(9) // it is below 1
			return time.Unix(seconds, nanos), true
		}
	}
	z := s.spare()
	_ = s.calc.Sub(z, s.ratio(x, 0), s.ratio(floor, 1)) // none of these results is longer than x
	_ = s.calc.Round(z, z, 9, decimal.Down)
	_ = s.calc.Mul(&s.operands[0], z, s.ratio(decimal.Whole(1e9), 1))
	_ = s.calc.Round(z, &s.operands[0], 0, decimal.Down)
	part, _ := z.Small()
	nanos, _ := part.Int()
	return time.Unix(seconds, nanos), true
}

// timeFormat returns the format of strftime().
func (c *compiler) timeFormat(format *value) *setting[string] {
	return newSetting(c, format, formatHint, func(format string) (string, error) { return format, datetime.CheckPrinted(format) })
}

func (s *stage) printTimes(v *value, formats *setting[string], zones *setting[*time.Location]) *node[*texts] {
	number := v.number()
	return s.builtTexts(func(out *texts, rows []uint8) {
		in := number.eval(rows)
		formats.eval(rows)
		zones.eval(rows)
		last, printed := decimal.None, batch.Span{}
		for _, r := range rows {
			x := in.Vector[r]
			out.spans[r], out.types[r] = batch.Span{}, batch.Missing
			if x == decimal.None {
				continue
			}
			if x != last || !formats.constant || !zones.constant {
				t, inRange := s.timeOf(r, x)
				if !inRange {
					s.failNumber(r, v, x, errFarTime)
				}
				const widest = 1024 / len("%1024d") // what a byte of a format can print
				format, hasFormat := formats.at(r)
				zone, hasZone := zones.at(r)
				if !hasFormat || !hasZone || !inRange || !s.afford(r, widest*len(format)) {
					continue
				}
				out.put(r, timefmt.AppendFormat(out.data, t.In(zone), format))
				last, printed = x, out.spans[r]
			}
			out.spans[r], out.types[r] = printed, batch.String
		}
	}, number, formats, zones)
}
