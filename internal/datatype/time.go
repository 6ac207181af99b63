package datatype

// How dates and times are spelt: as in ISO 8601, with as many digits in a year as it needs.

import (
	"bytes"
	"math"
	"strconv"
	"time"
)

const day = 24 * 60 * 60

func floorDiv(n, by int64) (quotient, remainder int64) {
	if quotient, remainder = n/by, n%by; remainder < 0 {
		return quotient - 1, remainder + by
	}
	return quotient, remainder
}

func appendPair(dst []byte, n int) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }

// cutPair reads a mark and two digits that are below limit.
func cutPair(text []byte, mark byte, limit int64) (n int64, rest []byte, ok bool) {
	if len(text) < 3 || text[0] != mark || text[1]-'0' > 9 || text[2]-'0' > 9 {
		return 0, text, false
	}
	n = valueOf(0, text[1:3])
	return n, text[3:], n < limit
}

func appendDate(dst []byte, days int64) []byte {
	year, month, date := time.Unix(days*day, 0).UTC().Date()
	if year < 0 {
		dst, year = append(dst, '-'), -year
	}
	if year > 9999 {
		dst, year = strconv.AppendInt(dst, int64(year/1e4), 10), year%1e4
	}
	pairs := uint64(year/100) | uint64(year%100)<<16 | uint64(month)<<32 | uint64(date)<<48
	tens := pairs * 103 >> 10 & 0x000f_000f_000f_000f
	d := tens | (pairs-10*tens)<<8 | 0x3030_3030_3030_3030
	return append(dst, byte(d), byte(d>>8), byte(d>>16), byte(d>>24), '-', byte(d>>32), byte(d>>40), '-', byte(d>>48), byte(d>>56))
}

// PlainMoments returns the first and the last count of a Date or a Timestamp whose year has four digits.
// Neither is at an end of what an int64 holds.
func (t *Type) PlainMoments() (first, last int64) {
	const firstDay, endDay = -719528, 2932897 // 0000-01-01 and 10000-01-01
	switch {
	case t.Kind == Date:
		return firstDay, endDay - 1
	case t.Scale > 6:
		return math.MinInt64 + 1, math.MaxInt64 - 1
	}
	return firstDay * day * pow10[t.Scale], endDay*day*pow10[t.Scale] - 1
}

func cutDate(text []byte) (days int64, rest []byte, ok bool) {
	rest, negative := bytes.CutPrefix(text, []byte("-"))
	digits, rest := cutDigits(rest)
	month, rest, hasMonth := cutPair(rest, '-', 13)
	date, rest, hasDate := cutPair(rest, '-', 32)
	if len(digits) < 4 || len(digits) > 9 || !hasMonth || !hasDate || month == 0 || date == 0 {
		return 0, text, false
	}
	year := valueOf(0, digits)
	if negative {
		year = -year
	}
	moment := time.Date(int(year), time.Month(month), int(date), 0, 0, 0, 0, time.UTC)
	return moment.Unix() / day, rest, date <= 28 || moment.Day() == int(date)
}

// AppendMoment appends a Time or a Timestamp, with a fraction only if it has one.
func (t *Type) AppendMoment(dst []byte, seconds, nanos int64) []byte {
	days, clock := floorDiv(seconds, day)
	if t.Kind == Timestamp {
		dst = append(appendDate(dst, days), 'T')
	} else if seconds == day { // the end of the day, which SQL allows
		clock = day
	}
	dst = appendPair(append(appendPair(append(appendPair(dst, int(clock/3600)), ':'), int(clock/60%60)), ':'), int(clock%60))
	if nanos != 0 {
		point := len(dst)
		dst = bytes.TrimRight(strconv.AppendInt(dst, 1e9+nanos, 10), "0")
		dst[point] = '.'
	}
	if t.Kind == Timestamp && t.UTC {
		dst = append(dst, 'Z')
	}
	return dst
}

// ParseMoment is AppendMoment backwards. It also takes a space for the T, a date alone, no seconds, and in UTC any offset or none.
func (t *Type) ParseMoment(text []byte) (seconds, nanos int64, ok bool) {
	if t.Kind == Time {
		seconds, nanos, rest, ok := cutClock(text)
		return seconds, nanos, ok && len(rest) == 0
	}
	days, rest, ok := cutDate(text)
	if !ok || len(rest) == 0 || rest[0] != 'T' && rest[0] != ' ' {
		return days * day, 0, ok && len(rest) == 0
	}
	seconds, nanos, rest, ok = cutClock(rest[1:])
	offset, isOffset := parseOffset(rest)
	return days*day + seconds - offset, nanos, ok && (len(rest) == 0 || t.UTC && isOffset)
}

func cutClock(text []byte) (seconds, nanos int64, rest []byte, ok bool) {
	hours, rest := cutDigits(text)
	minutes, rest, ok := cutPair(rest, ':', 60)
	if !ok || len(hours) != 2 {
		return 0, 0, text, false
	}
	if len(rest) > 0 && rest[0] == ':' {
		seconds, rest, ok = cutPair(rest, ':', 60)
		if len(rest) > 1 && rest[0] == '.' {
			var digits []byte
			digits, rest = cutDigits(rest[1:])
			kept := min(len(digits), 9)
			nanos, ok = valueOf(0, digits[:kept])*pow10[9-kept], ok && kept > 0 && allZeros(digits[kept:])
		}
	}
	seconds += valueOf(0, hours)*3600 + minutes*60
	return seconds, nanos, rest, ok && (seconds < day || seconds == day && nanos == 0)
}

// parseOffset reads Z, +01, +01:00 or +0100.
func parseOffset(text []byte) (seconds int64, ok bool) {
	if len(text) == 0 || text[0] != '+' && text[0] != '-' {
		return 0, string(text) == "Z"
	}
	hours, rest, ok := cutPair(text, text[0], 24)
	minutes, after := cutDigits(bytes.TrimPrefix(rest, []byte(":")))
	if seconds = hours*3600 + valueOf(0, minutes)*60; text[0] == '-' {
		seconds = -seconds
	}
	return seconds, ok && (len(rest) == 0 || len(minutes) == 2 && minutes[0] < '6' && len(after) == 0)
}

// units returns a moment in the units of t's scale, if that loses nothing.
func (t *Type) units(seconds, nanos int64) (n int64, ok bool) {
	step := pow10[9-t.Scale]
	n = seconds*pow10[t.Scale] + nanos/step
	back, _ := floorDiv(n, pow10[t.Scale])
	return n, back == seconds && nanos%step == 0
}

// SecondsSize is the length of an ISO time up to its seconds.
const SecondsSize = len("2026-01-31T23:59:00")

// TrimTime cuts the Z off an ISO time, and the zeros that end its fraction. Only then do its bytes put it in order:
// 23:59:00Z would come after 23:59:00.5Z. Any other text is returned whole.
func TrimTime(text []byte) []byte {
	if len(text) <= SecondsSize || text[16] != ':' || text[13] != ':' || text[7] != '-' || text[4] != '-' {
		return text
	}
	fraction := bytes.TrimSuffix(text[SecondsSize:], []byte("Z"))
	for i, b := range fraction {
		if i == 0 && b != '.' || i > 0 && b-'0' > 9 {
			return text
		}
	}
	return text[:SecondsSize+len(bytes.TrimRight(fraction, ".0"))]
}
