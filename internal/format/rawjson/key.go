package rawjson

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/millrace/millrace/internal/batch"
)

// An ObjectKeyer makes one key of all objects that have the same texts at the same paths, however they are spelt: in any
// order, with any blanks and escapes, and with or without the members that are missing.
type ObjectKeyer struct {
	members []namedValue // of the objects that it is inside
}

type namedValue struct{ name, value []byte }

// Append appends the key of a valid value, which is nothing if that is missing.
func (k *ObjectKeyer) Append(dst, value []byte) []byte {
	switch kind := TypeOf(value); {
	case kind == batch.Missing:
		return dst
	case value[0] == '"':
		return appendSized(dst, Unquoted(value[1:len(value)-1]))
	case value[0] == '[':
		dst = append(dst, '[')
		for _, item := range Items(value) {
			dst = append(k.Append(dst, item), ',')
		}
		return append(dst, ']')
	case value[0] != '{':
		return appendSized(dst, value)
	}
	first := len(k.members)
	for name, item := range Items(value) {
		k.members = append(k.members, namedValue{Unquoted(name), item})
	}
	members := k.members[first:]
	slices.SortStableFunc(members, func(a, b namedValue) int { return bytes.Compare(a.name, b.name) })
	dst = append(dst, '{')
	for i, m := range members {
		if i+1 < len(members) && bytes.Equal(m.name, members[i+1].name) { // the last counts
			continue
		}
		start := len(dst)
		if dst = k.Append(dst, m.value); len(dst) > start {
			dst = append(appendSized(dst, m.name), ',')
		}
	}
	clear(members)
	k.members = k.members[:first]
	return append(dst, '}')
}

func appendSized(dst, text []byte) []byte {
	if len(text) == 0 {
		return dst
	}
	return append(binary.AppendUvarint(append(dst, '"'), uint64(len(text))), text...)
}
