package datetime

import (
	"strings"
	"time"
)

// A scanner is the rest of a time that is being read. A step that fails leaves it wrong for good.
type scanner struct {
	rest  string
	wrong bool
}

// skip passes over a byte, if it is next.
func (t *scanner) skip(b byte) bool {
	if len(t.rest) == 0 || t.rest[0] != b {
		return false
	}
	t.rest = t.rest[1:]
	return true
}

func (t *scanner) atDigit() bool { return len(t.rest) > 0 && t.rest[0]-'0' <= 9 }

// number reads so many digits, which may give at most most.
func (t *scanner) number(digits, most int) (n int) {
	if len(t.rest) < digits {
		t.wrong = true
		return 0
	}
	var highest byte
	for i := range digits {
		digit := t.rest[i] - '0'
		n, highest = 10*n+int(digit), max(highest, digit)
	}
	t.rest, t.wrong = t.rest[digits:], t.wrong || highest > 9 || n > most
	return n
}

// date reads 2026-01-31, 20260131, 2026-01 or the access log's 31/Jan/2026.
func (t *scanner) date() (year, month, day int) {
	if len(t.rest) > 7 && t.rest[2] == '/' && t.rest[6] == '/' {
		day = t.number(2, 31)
		at := strings.Index("/Jan/Feb/Mar/Apr/May/Jun/Jul/Aug/Sep/Oct/Nov/Dec/", t.rest[:min(5, len(t.rest))])
		t.wrong, t.rest = t.wrong || at < 0, t.rest[5:]
		return t.number(4, 9999), at/4 + 1, day
	}
	year = t.number(4, 9999)
	dashed := t.skip('-')
	month = t.number(2, 12)
	if dashed && len(t.rest) == 0 {
		return year, month, 1
	}
	t.wrong = t.wrong || t.skip('-') != dashed
	return year, month, t.number(2, 31)
}

// clock reads 23:59:00.5, with or without the colons, of which all but the hour may be left out.
func (t *scanner) clock() (hour, minute, second, nanos int) {
	hour = t.number(2, 24)
	if t.skip(':') || t.atDigit() {
		minute = t.number(2, 59)
	}
	if t.skip(':') || t.atDigit() {
		second = t.number(2, 60)
		if t.skip('.') || t.skip(',') {
			nanos = t.fraction()
		}
	}
	t.wrong = t.wrong || hour == 24 && minute+second+nanos > 0
	return hour, minute, second, nanos
}

// fraction reads the digits after a second's point, as nanoseconds.
func (t *scanner) fraction() int {
	nanos := t.number(1, 9) * 1e8
	for unit := int(1e7); t.atDigit(); unit /= 10 {
		nanos += unit * t.number(1, 9)
	}
	return nanos
}

// offset reads Z, UTC, +01, +0100, +01:00 or +01:00:00, as seconds east of UTC.
func (t *scanner) offset() int {
	t.skip(' ')
	if t.skip('Z') || t.skip('z') {
		return 0
	}
	if strings.HasPrefix(t.rest, "UTC") || strings.HasPrefix(t.rest, "GMT") {
		t.rest = t.rest[len("UTC"):]
		return 0
	}
	sign := 1
	if t.skip('-') {
		sign = -1
	} else if !t.skip('+') {
		t.wrong = true
	}
	seconds := 3600 * t.number(2, 23)
	if t.skip(':') || t.atDigit() {
		seconds += 60 * t.number(2, 59)
	}
	if len(t.rest) > 1 && t.rest[1]-'0' <= 9 && t.skip(':') {
		seconds += t.number(2, 59)
	}
	return sign * seconds
}

// Parse reads ISO 8601 and the access log's form. The time is in the zone unless the text gives an offset.
// BenchmarkSteps/time of package expr times it.
func Parse(text string, zone *time.Location) (time.Time, error) {
	if len(text) > 1 && text[0] == '[' && text[len(text)-1] == ']' {
		text = text[1 : len(text)-1]
	}
	t := scanner{rest: text}
	year, month, day := t.date()
	var hour, minute, second, nanos, offset int
	if t.skip('T') || t.skip(' ') || t.skip(':') || t.skip('t') {
		hour, minute, second, nanos = t.clock()
		if len(t.rest) > 0 {
			offset, zone = t.offset(), time.UTC
		}
	}
	if t.wrong || len(t.rest) > 0 || month == 0 || day == 0 ||
		day > 28 && time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Day() != day {
		return time.Time{}, ErrNotUsual
	}
	return inZone(time.Date(year, time.Month(month), day, hour, minute, second-offset, nanos, time.UTC), zone), nil
}
