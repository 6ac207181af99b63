package expr

// JSON inside a field: its items and members, and setting one. The text has been checked, by the reader or by fromJSON,
// so the walks here trust it. It may hold Python's NaN and Infinity.

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/format/rawjson"
	"github.com/millrace/millrace/internal/format/row"
)

// decodeJSON returns a value's text as a field would have it. It lasts until the next call.
func (s *stage) decodeJSON(r uint8, raw []byte) ([]byte, batch.Type) {
	switch {
	case raw[0] == 'n' || raw[0] == 'N':
		return nil, batch.Missing
	case raw[len(raw)-1] == 'y': // Infinity
		return raw, batch.String
	case raw[0] != '"':
		return raw, batch.Literal
	}
	return s.unescape(r, raw[1:len(raw)-1]), batch.String
}

// unescape returns what the text between a string's quotes stands for. It lasts until the next call.
func (s *stage) unescape(r uint8, raw []byte) []byte {
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw
	}
	var whole bool
	if s.decoded, whole = rawjson.AppendUnquoted(emptied(s.decoded), raw); !whole {
		s.failText(r, &value{label: "a text"}, raw, errSurrogate)
	}
	return s.decoded
}

// holds reports whether row r is JSON text that opens with the bracket.
func (t *texts) holds(r uint8, bracket byte) bool {
	return t.types[r] == batch.Literal && t.size(r) > 0 && t.at(r)[0] == bracket
}

// opensWith returns the test of whether a field holds a JSON array, or an object.
func (s *stage) opensWith(v *value, bracket byte) *node[*truths] {
	text := v.text()
	return s.truths(func(out *truths, rows []uint8) {
		in := text.eval(rows)
		for _, r := range rows {
			out.is[r] = in.holds(r, bracket)
		}
	}, text)
}

// jsonParts are those that a list can be made of.
type jsonParts int

const (
	elements jsonParts = iota
	names
	namesAndValues // in turn
)

// partsOf returns the parts of a field that holds an array, or an object. One that is missing has none.
// Anything else makes the row bad for the cause, or if that is nil has none either.
func (s *stage) partsOf(v *value, wanted jsonParts, cause error) *node[*lists] {
	text, bracket := v.text(), "[{{"[wanted]
	return s.lists(func(out *lists, rows []uint8) {
		in := text.eval(rows)
		out.fill(rows, func(r uint8) {
			whole := in.at(r)
			if !in.holds(r, bracket) {
				if len(whole) > 0 && cause != nil {
					s.failText(r, v, whole, cause)
				}
				return
			}
			for name, raw := range rawjson.Items(whole) {
				if wanted != elements && !s.add(out, r, s.unescape(r, name), batch.String) {
					return
				}
				if wanted == names {
					continue
				}
				if decoded, typ := s.decodeJSON(r, raw); !s.add(out, r, decoded, typ) {
					return
				}
			}
		})
	}, text)
}

// findMember returns the last value that a name has in an object, or nil.
func (s *stage) findMember(r uint8, object, wanted []byte) (found []byte) {
	if found, sure := rawjson.Member(object, wanted); sure {
		return found
	}
	for name, raw := range rawjson.Items(object) {
		if len(name) >= len(wanted) && bytes.Equal(s.unescape(r, name), wanted) {
			found = raw
		}
	}
	return found
}

// member returns the value that a JSON object has for a name. It is missing for anything but an object.
func (s *stage) member(v *value, name *node[*texts]) *node[*texts] {
	object, all := v.text(), s.partsOf(v, namesAndValues, nil)
	byName := s.newIndex(all, 2)
	return s.builtTexts(func(out *texts, rows []uint8) {
		in, wanted := object.eval(rows), name.eval(rows)
		indexed := byName.sorted.isShared() && !name.isShared()
		for _, r := range rows {
			var text []byte
			out.spans[r], out.types[r] = batch.Span{}, batch.Missing
			switch {
			case !in.holds(r, '{'):
			case indexed:
				if at, found := byName.find(r, wanted.at(r)); found && at+1 < len(all.out.items) {
					text, out.types[r] = all.out.text(all.out.items[at+1]), all.out.items[at+1].typ
				}
			default:
				if raw := s.findMember(r, in.at(r), wanted.at(r)); raw != nil {
					text, out.types[r] = s.decodeJSON(r, raw)
				}
			}
			if s.affordText(r, &out.data, len(text)) {
				out.put(r, append(out.data, text...))
			}
		}
	}, object, name)
}

// pythonWords puts a value that is valid in just the same places for each of those that only Python writes.
var pythonWords = strings.NewReplacer("NaN", "[]", "-Infinity", "[]", "Infinity", "[]")

func isJSON(text []byte) bool {
	return json.Valid(text) || json.Valid([]byte(pythonWords.Replace(view(text))))
}

// fromJSON returns a text as a field of JSON would be. With checked, it is known to be JSON.
func (s *stage) fromJSON(label string, v *value, checked bool) *value {
	text, checker := v.text(), new(row.JSONChecker)
	return s.textValue(fieldKind, label, s.builtTexts(func(out *texts, rows []uint8) {
		in := text.eval(rows)
		for _, r := range rows {
			raw := in.at(r)
			if len(raw) > 0 && min(raw[0], raw[len(raw)-1]) <= ' ' {
				raw = bytes.Trim(raw, " \t\r\n")
			}
			out.spans[r], out.types[r] = batch.Span{}, batch.Missing
			switch {
			case len(raw) == 0:
			case !checked && in.types[r] != batch.Literal && !checker.IsObject(raw) && !isJSON(raw):
				s.failText(r, v, raw, errNotJSON)
			case s.affordText(r, &out.data, len(raw)):
				raw, out.types[r] = s.decodeJSON(r, raw)
				out.put(r, append(out.data, raw...))
			}
		}
	}, text), true)
}

// keys returns the names of an object's members.
func (c *compiler) keys(label string, args []*value) *value {
	v := args[0]
	if v.read && v.label == "$0" && c.opts.JSON {
		v = c.fromJSON(v.label, v, true)
	}
	if v.list == nil || v.kind == listKind {
		return c.fail(v.at, "fromJSON(text) opens an object that is held as text", "%s is %s, not an object", v.label, v.kind)
	}
	return c.listValue(label, c.partsOf(v, names, errNotObject))
}
