// Package key reads sort's -k options, finds the keys in a line, and encodes them into bytes that
// compare as GNU sort compares the keys in the C locale. Numbers, reversed keys and several keys
// thus all take the sorter's one fast path.
package key

import (
	"slices"
	"strconv"
	"strings"

	"github.com/millrace/millrace/internal/lazyregexp"
	"github.com/millrace/millrace/internal/problem"
)

// A Position is one end of a key.
type Position struct {
	Field      int  // from 1; at a key's end, 0 is the end of the line
	Char       int  // from 1; 0 is the field's own start or end
	SkipBlanks bool // the b flag: characters count from the first that is not a blank
}

// A Key is one -k option.
type Key struct {
	Start, End Position
	Order
	Text string // as the user wrote it
	// Open says that it was written like -k2, which sort reads as "to the end of the line" and many users do not.
	Open bool
	// Named says that it names columns. Its fields are then unknown until Resolve.
	Named bool
	// Implied says that no key was given.
	Implied bool
	// Times says that times in UTC sort by their value, where their bytes would not: see datatype.SwapZones.
	Times bool
}

// FirstField is the key when none is given.
var FirstField = Key{Start: Position{Field: 1}, End: Position{Field: 1}, Text: "1,1", Implied: true}

// Flags are the letters that may qualify a key.
const Flags = "bfghnrV"

// numbered also takes the flags of sort's that are not supported, so that they are refused rather than taken for a name.
var numbered = lazyregexp.New(`^(\d+)(?:\.(\d+))?([bdfghiMnRrV]*)(?:(-)|,(\d+)(?:\.(\d+))?)?:?([bdfghiMnRrV]*)$`)

// Parse reads -k options: F[.C][flags][,F[.C][flags]], or F- for "to the end of the line".
// Anything else is taken to name columns, unless it starts like a number and there is no header. No option at all means FirstField.
func Parse(options []string, header bool) ([]Key, error) {
	if len(options) == 0 {
		return []Key{FirstField}, nil
	}
	keys := make([]Key, len(options))
	for i, text := range options {
		var err error
		switch {
		case numbered.MatchString(text):
			keys[i], err = parseNumbered(text, text)
		case text != "" && (header || strings.IndexByte("0123456789,.-", text[0]) < 0):
			keys[i] = Key{Text: text, Named: true}
		default:
			err = problem.Usagef("-k %s: want F[.C][flags][,F[.C][flags]], like 2,2nr", problem.Quote(text))
			err = problem.Hint(err, "a column's name needs --header")
		}
		if err != nil {
			return nil, err
		}
	}
	return keys, nil
}

// parseNumbered reads spec, which matches numbered, and blames faults on text.
func parseNumbered(spec, text string) (Key, error) {
	part := numbered.FindStringSubmatch(spec)
	startField, startChar, startFlags, dash, endField, endChar, endFlags := part[1], part[2], part[3], part[4], part[5], part[6], part[7]
	key := Key{
		Start: Position{Field: number(startField), Char: number(startChar)},
		End:   Position{Field: number(endField), Char: number(endChar)},
		Text:  text, Open: dash == "" && endField == "",
	}
	if key.Start.Field == 0 || startChar != "" && key.Start.Char == 0 || endField != "" && key.End.Field == 0 {
		return key, problem.Usagef("-k %s: fields and characters count from 1", problem.Quote(text))
	}
	if endField == "" || strings.Contains(spec, ":") {
		startFlags += endFlags
	}
	if err := key.setFlags(startFlags, endFlags); err != nil {
		return key, problem.Usagef("-k %s: %w", problem.Quote(text), err)
	}
	return key, nil
}

// number reads digits. One that is too large stands, as in sort, for a place that no line has.
func number(digits string) int {
	n, _ := strconv.ParseUint(digits, 10, 31)
	return int(n)
}

func (k *Key) setFlags(start, end string) error {
	k.Start.SkipBlanks, k.End.SkipBlanks = strings.Contains(start, "b"), strings.Contains(end, "b")
	var err error
	k.Order, err = parseOrder(start + end)
	return err
}

// HasFlags reports whether any flag qualifies the key.
func (k *Key) HasFlags() bool { return k.Order != Order{} || k.Start.SkipBlanks || k.End.SkipBlanks }

// SpansLine reports whether the key's text is all of the line.
func (k Key) SpansLine() bool {
	return k.Start.Field == 1 && k.Start.Char <= 1 && !k.Start.SkipBlanks && k.End.Field == 0
}

// IsWholeLine reports whether only equal lines tie in the key.
func (k Key) IsWholeLine() bool { return k.SpansLine() && k.Kind == Bytes && !k.Fold }

// Inherit gives flags that stood alone on the command line to each key that has none of its own.
func Inherit(keys []Key, flags string) error {
	for i := range keys {
		if keys[i].HasFlags() {
			continue
		}
		if err := keys[i].setFlags(flags, flags); err != nil {
			return problem.Usagef("%w", err)
		}
	}
	return nil
}

// OrderTimes sets Times for the keys that a list gave. It is for all or none, since an aggregate holds them as one text.
func OrderTimes(keys []Key) {
	fields := !slices.ContainsFunc(keys, func(k Key) bool { return !k.IsField() })
	for i := range keys {
		keys[i].Times = fields
	}
}

// RefuseOpen returns a usage error for a key written like -k2, in a tool where taking the rest of
// the line along would change the result unseen.
func RefuseOpen(keys []Key) error {
	i := slices.IndexFunc(keys, func(k Key) bool { return k.Open })
	if i < 0 {
		return nil
	}
	field := keys[i].Start.Field
	err := problem.Usagef("-k%s does not say where the key ends", keys[i].Text)
	return problem.Hint(err, "-k%d,%d is that field, and -k%d- runs to the end of the line", field, field, field)
}
