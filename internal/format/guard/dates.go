package guard

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/millrace/millrace/internal/lazyregexp"
	"github.com/millrace/millrace/internal/problem"
)

const (
	month     = `(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*`
	timeOfDay = `((?:,? |:|T)\d\d?:\d\d.*)?$`
)

// Each pattern of a date that ends in its year has the groups: first part, mark, second part, mark, year, time of day.
// A year of two digits counts only where the date cannot be a version or start with its year.
var (
	isoDate       = lazyregexp.New(`^\d{4}[-/]\d\d[-/]\d\d([ T]|$)`)
	yearLastDates = []lazyregexp.Regexp{
		lazyregexp.New(`^([0-3]?\d)([-./])([0-3]?\d)([-./])((?:1[89]|2\d)\d\d)` + timeOfDay),
		lazyregexp.New(`^([0-3]?\d)(/)([0-3]?\d)(/)(\d\d)` + timeOfDay),
		lazyregexp.New(`^([0-3]?\d)([-/ ]|\. )(` + month + `)([-/ ])(\d{4}|\d\d)` + timeOfDay),
		lazyregexp.New(`^(` + month + `)([-/ ]+)([0-3]?\d)([-/]|,? )(\d{4})` + timeOfDay),
	}
)

// mayBeDate spares most texts the patterns, and so their compiling.
func mayBeDate(text string) bool {
	return len(text) >= len("1/2/26") && strings.ContainsAny(text, "-./ ") && strings.ContainsAny(text, "0123456789") && !isNumberIn(text, '.')
}

func isDate(text string) bool {
	return mayBeDate(text) && (isoDate.MatchString(text) || yearLast(text) != nil)
}

// yearLast returns the parts of a date that starts with its day or its month, or nil.
func yearLast(text string) []string {
	for i := 0; i < len(yearLastDates) && mayBeDate(text); i++ {
		if parts := yearLastDates[i].FindStringSubmatch(text); parts != nil {
			return parts[1:]
		}
	}
	return nil
}

func unsortableDates(e *evidence) error {
	for _, c := range e.with(Ordered) {
		if dates := e.values(c.Index); all(dates, func(text string) bool { return yearLast(text) != nil }) {
			err := fmt.Errorf("%s holds dates like %s, which their bytes do not put in order", e.name(c.Index), problem.Quote(dates[0]))
			return problem.Hint(err, `mapper --let 'day=strftime(strptime($%d, "%s"), "%%F %%T")' makes dates that sort; to group only, give shuffle -k`,
				c.Index+1, likelyFormat(dates))
		}
	}
	return nil
}

// likelyFormat returns what strptime needs for the dates. Where no day is above 12, slashes are taken for American.
func likelyFormat(dates []string) string {
	parts := yearLast(dates[0])
	dayFirst := parts[1] != "/"
	for _, date := range dates {
		first, _ := strconv.Atoi(yearLast(date)[0])
		second, _ := strconv.Atoi(yearLast(date)[2])
		if first > 12 || second > 12 {
			dayFirst = first > 12
			break
		}
	}
	first, second, year := "%m", "%d", "%Y"
	switch {
	case parts[0][0] > '9':
		first = "%b"
	case parts[2][0] > '9':
		first, second = "%d", "%b"
	case dayFirst:
		first, second = second, first
	}
	if len(parts[4]) == 2 {
		year = "%y"
	}
	return first + parts[1] + second + parts[3] + year + clockFormat(parts[5])
}

// clockFormat returns the format of a time of day, with what stands before it.
func clockFormat(clock string) string {
	start := strings.IndexAny(clock, "0123456789")
	if start < 0 {
		return ""
	}
	hour, rest := "%H", ""
	switch tail := strings.ToUpper(strings.TrimLeft(clock[start:], "0123456789:")); {
	case strings.HasSuffix(tail, "AM"), strings.HasSuffix(tail, "PM"):
		hour, rest = "%I", tail[:len(tail)-2]+"%p"
	case strings.HasPrefix(tail, " +"), strings.HasPrefix(tail, " -"):
		rest = " %z"
	}
	if strings.Count(clock[start:], ":") > 1 {
		rest = ":%S" + rest
	}
	return clock[:start] + hour + ":%M" + rest
}
