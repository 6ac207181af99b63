package reduce

import (
	"fmt"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/agg"
	"github.com/millrace/millrace/internal/keyspec"
	"github.com/millrace/millrace/internal/problem"
)

// SetKeys makes the key out of -k options whose names have been resolved.
func (o *Options) SetKeys(keys []keyspec.Key) error {
	for i, key := range keys {
		fields := agg.Fields{First: min(key.Start.Field, agg.ToEnd-1), Last: min(key.End.Field, agg.ToEnd-1)}
		if fields.Last == 0 {
			fields.Last = agg.ToEnd
		}
		switch text := problem.Quote(key.Text); {
		case key.Start.Char != 0 || key.End.Char != 0 || key.Start.SkipBlanks || key.End.SkipBlanks:
			err := problem.Usagef("-k %s: reducer's keys are whole fields", text)
			return problem.Hint(err, "mapper regex can make a part of a field the key")
		case fields.Last < fields.First:
			return problem.Usagef("-k %s: the key ends before it starts", text)
		case fields.Last == agg.ToEnd && i < len(keys)-1:
			return problem.Usagef("-k %s: a key that runs to the end of the line must be the last", text)
		}
		o.Key, o.KeyOrders = append(o.Key, fields), append(o.KeyOrders, key.Order)
	}
	return nil
}

// keyOrder is the order in which shuffle would put keys, restated for the fields of the key as it is
// printed. The zero value is byte order.
type keyOrder struct {
	fields keyspec.Fields
	keys   []keyspec.Key
}

func newKeyOrder(key []agg.Fields, orders []keyspec.Order, sep byte) keyOrder {
	if len(orders) == 0 || slices.Equal(orders, []keyspec.Order{{}}) {
		return keyOrder{}
	}
	o, next := keyOrder{fields: keyspec.Fields{Sep: sep}}, 1
	for i, fields := range key {
		last := next + fields.Last - fields.First
		o.keys = append(o.keys, keyspec.Key{Start: keyspec.Position{Field: next}, End: keyspec.Position{Field: last}, Order: orders[i]})
		next = last + 1
	}
	return o
}

func (o *keyOrder) isBytes() bool { return o.keys == nil }

// encode appends bytes that sort as key does, and to which more may be appended.
func (o *keyOrder) encode(dst, key []byte) []byte {
	for i := range o.keys {
		start, end := o.fields.Span(key, &o.keys[i])
		dst = o.keys[i].Append(dst, key[start:end], false)
	}
	return dst
}

// groupingHint says how to group the input by this key.
func (o *Options) groupingHint() string {
	var separator, keys string
	if o.Sep != '\t' {
		separator = " -t '" + strings.ReplaceAll(string([]byte{o.Sep}), "'", `'\''`) + "'"
	}
	for _, fields := range o.Key {
		if keys += fmt.Sprintf(" -k%d", fields.First); fields.Last != agg.ToEnd {
			keys += fmt.Sprintf(",%d", fields.Last)
		}
	}
	shuffle, sort := "shuffle"+separator, "LC_ALL=C sort"
	if keys != " -k1,1" {
		if o.Sep == '\t' {
			separator = ` -t $'\t'`
		}
		shuffle, sort = shuffle+keys, sort+separator+keys
	}
	if o.Header != nil {
		shuffle, sort = shuffle+" --header", sort+", on all but the header,"
	}
	return fmt.Sprintf("put %s or %s before reducer, or give it --unsorted", shuffle, sort)
}
