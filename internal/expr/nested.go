package expr

// Setting a member inside a column of JSON: --let u.v=2 computes u, as it was but for v.

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/format/rawjson"
	"github.com/millrace/millrace/internal/format/row"
)

// Nest takes the names of the steps for paths of JSON. One that leads into a member then defines that whole member.
func (s *Script) Nest() {
	for _, step := range s.steps {
		if step.kind == Let || step.kind == Explode {
			path := row.SplitPath(step.name)
			if !slices.Contains(path, "") {
				step.name, step.within = path[0], path[1:]
			}
		}
	}
}

// nested returns the step's column, with a value put at the step's path in it.
func (c *compiler) nested(st stored) stored {
	name, path := c.src.name, c.src.within
	leaf := c.load(name, st).shown()
	// The column is looked up in the row's text, so that no guard takes its absence for a slip.
	whole := c.fromJSON("$0", c.numbered(0, 0), true)
	root, dotted := c.member(whole, c.constantText(name, batch.String)), c.member(whole, c.constantText(name+"."+strings.Join(path, "."), batch.String))
	if col := c.column(name); col != nil {
		root = col.value.shown()
	}
	s, label := c.stage, &value{label: name}
	st = stored{maybeJSON: true, shown: s.builtTexts(func(out *texts, rows []uint8) {
		in, leaves := root.eval(rows), leaf.eval(rows)
		for _, r := range rows {
			out.spans[r], out.types[r] = batch.Span{}, batch.Literal
			if in.size(r) == 0 && dotted.eval(allRows[r:][:1]).size(r) > 0 {
				s.fail(r, Fault{cause: errDottedName})
			}
			if !s.affordText(r, &out.data, in.size(r)+leaves.size(r)) {
				continue
			}
			data, set := out.data, in.size(r) == 0 || in.types[r] == batch.Literal
			if set {
				data, set = s.appendWith(data, r, in.at(r), path, leaves)
			}
			if !set {
				s.failText(r, label, in.at(r), errNoPlace)
				continue
			}
			out.put(r, data)
		}
	}, root, leaf, dotted)}
	c.addStep(st.compute)
	return st
}

// appendWith appends a JSON value with row r's leaf at a path in it. It makes the objects that are absent or null, and
// reports false if the path leads through anything else, or past the end of an array.
func (s *stage) appendWith(dst []byte, r uint8, text []byte, path []string, leaves *texts) ([]byte, bool) {
	switch {
	case len(path) == 0:
		return s.appendJSON(dst, r, leaves.at(r), leaves.types[r]), true
	case len(text) == 0 || text[0] == 'n':
		text = []byte("{}")
	case text[0] != '{' && text[0] != '[':
		return dst, false
	}
	child, used := s.findStep(r, text, path)
	place := batch.Span{Start: cap(text) - cap(child), End: cap(text) - cap(child) + len(child)}
	switch {
	case used > 0:
		dst = append(dst, text[:place.Start]...)
	case text[0] == '[':
		return dst, false
	default:
		place, used = batch.Span{Start: len(text) - 1, End: len(text) - 1}, 1
		if dst = append(dst, bytes.TrimSpace(text[:place.Start])...); dst[len(dst)-1] != '{' {
			dst = append(dst, ',')
		}
		dst = append(s.appendJSON(dst, r, []byte(path[0]), batch.String), ':')
	}
	dst, set := s.appendWith(dst, r, text[place.Start:place.End], path[used:], leaves)
	return append(dst, text[place.End:]...), set
}

// findStep returns the child that a path starts with, and how many of the path's parts name it: as in reading, a member's name may hold dots.
func (s *stage) findStep(r uint8, text []byte, path []string) (child []byte, used int) {
	if text[0] == '[' {
		left, err := strconv.Atoi(path[0])
		for _, child := range rawjson.Items(text) {
			if left--; left == -1 && err == nil {
				return child, 1
			}
		}
		return nil, 0
	}
	for used := 1; used <= len(path); used++ {
		if child := s.findMember(r, text, []byte(strings.Join(path[:used], "."))); child != nil {
			return child, used
		}
	}
	return nil, 0
}
