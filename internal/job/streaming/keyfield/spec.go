// Package keyfield is Hadoop's KeyFieldBasedComparator and KeyFieldBasedPartitioner.
//
// Their -k options look like sort's, but are not: fields are those of the key
// alone, a byte position may run past its field, and a missing field is not an
// empty one.
package keyfield

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/millrace/millrace/internal/lazyregexp"
)

// A Spec selects ranges of a key.
type Spec struct {
	integers  *IntegerSet // or nil
	separator []byte
	ranges    []keyRange

	// Ignored holds the words that Hadoop passes over in silence.
	Ignored []string
}

// A keyRange is one -k. Positions count from 1, and an end of 0 is open.
type keyRange struct {
	startField, startByte int
	endField, endByte     int
	flags
}

type flags struct{ numeric, reverse bool }

func parseFlags(text string) flags {
	return flags{strings.Contains(text, "n"), strings.Contains(text, "r")}
}

// WholeKey returns the Spec that selects all of a key.
func WholeKey() *Spec { return &Spec{ranges: []keyRange{{startField: 1, startByte: 1}}} }

// Parse reads options such as "-k1,1 -k2,2nr". With no -k, the range is the whole key.
func Parse(options, separator string) (*Spec, error) {
	spec := &Spec{separator: []byte(separator)}
	var global []string
	for words := strings.Fields(options); len(words) > 0; words = words[1:] {
		text, isRange := strings.CutPrefix(words[0], "-k")
		if isRange && text == "" && len(words) > 1 {
			words = words[1:]
			text = words[0]
		}
		switch {
		case isRange && text != "":
			r, err := parseRange(text)
			if err != nil {
				return nil, err
			}
			spec.ranges = append(spec.ranges, r)
		case text == "-n" || text == "-r" || text == "-nr":
			global = append(global, text)
		default:
			spec.Ignored = append(spec.Ignored, words[0])
		}
	}
	if len(spec.ranges) == 0 {
		spec.ranges = WholeKey().ranges
	}
	for i, r := range spec.ranges {
		spec.ranges[i].flags = cmp.Or(r.flags, parseFlags(strings.Join(global, "")))
	}
	return spec, nil
}

var rangeSyntax = lazyregexp.New(`^(\d{1,9})(?:\.0*([1-9]\d{0,8}))?([nr]*)(?:,(\d{1,9})(?:\.(\d{1,9}))?([nr]*))?$`)

func parseRange(text string) (keyRange, error) {
	parts := rangeSyntax().FindStringSubmatch(text)
	if parts == nil {
		return keyRange{}, fmt.Errorf("key %q is not FIELD[.BYTE][n][r][,FIELD[.BYTE][n][r]]", "-k"+text)
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(parts[i]) // an absent one is 0
		return n
	}
	return keyRange{max(1, number(1)), max(1, number(2)), number(4), number(5), parseFlags(parts[3] + parts[6])}, nil
}

// LastField returns the highest field at which a range starts.
func (s *Spec) LastField() int {
	last := 0
	for _, r := range s.ranges {
		last = max(last, r.startField)
	}
	return last
}

// NeedsSeparator reports whether what the Spec selects, of a key with so many fields, depends on where they are cut.
func (s *Spec) NeedsSeparator(fields int) bool {
	return slices.ContainsFunc(s.ranges, func(r keyRange) bool {
		if r.endByte > 0 {
			return r.startField > 1 || r.endField > 1
		}
		return r.startField > 1 || 0 < r.endField && r.endField < fields
	})
}

// cut returns the bytes of key that r selects, and whether they are present.
func (s *Spec) cut(key []byte, r keyRange) ([]byte, bool) {
	start, ok := s.fieldStart(key, r.startField)
	if start += r.startByte - 1; !ok || start >= len(key) {
		return nil, false
	}
	end := len(key)
	if at, ok := s.fieldStart(key, r.endField); ok && r.endByte > 0 {
		end = min(end, at+r.endByte)
	} else if length := bytes.Index(key[at:], s.separator); ok && length >= 0 {
		end = at + length
	}
	return key[start:max(start, end)], true
}

// fieldStart returns the offset of a field, if key has it.
func (s *Spec) fieldStart(key []byte, field int) (at int, ok bool) {
	for range field - 1 {
		i := bytes.Index(key[at:], s.separator)
		if i < 0 {
			return 0, false
		}
		at += i + len(s.separator)
	}
	return at, field > 0
}
