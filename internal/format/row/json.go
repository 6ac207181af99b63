package row

// JSON lines. One pass over a line both checks it and picks out the wanted
// values, guided by a tree of their paths. Nothing else is decoded. Most lines
// take the short cut in json_shape.go instead.

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/millrace/millrace/internal/format/rawjson"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/scan"
)

const maxJSONDepth = 1000

var (
	errNotJSON   = errors.New("not valid JSON")
	errNotObject = errors.New("not a JSON object")
	errSurrogate = errors.New("a text holds half of a surrogate pair, which is no character")
	errTooDeep   = fmt.Errorf("JSON nested more than %d deep", maxJSONDepth)
)

// A step is one name or index on the way to wanted values.
type step struct {
	name   string
	index  int   // the name as an index into an array, or -1
	field  int   // the field of the row that the value here becomes, or -1
	below  []int // the fields that lie further on
	deep   bool  // some of those by more than one step
	next   []*step
	byName map[string]*step // the same, where they are many
}

// add makes the path lead to a field, and returns that field: fresh, unless
// the path was known.
func (s *step) add(path []string, fresh int) int {
	if len(path) == 0 {
		if s.field < 0 {
			s.field = fresh
		}
		return s.field
	}
	next := s.named([]byte(path[0]))
	if next == nil {
		next = &step{name: path[0], index: -1, field: -1}
		if index, err := strconv.ParseUint(path[0], 10, 31); err == nil {
			next.index = int(index)
		}
		s.next = append(s.next, next)
		if len(s.next) > fewSteps && s.byName == nil {
			s.byName = map[string]*step{}
		}
		for _, unlisted := range s.next[len(s.byName):] {
			if s.byName != nil {
				s.byName[unlisted.name] = unlisted
			}
		}
	}
	field := next.add(path[1:], fresh)
	s.below, s.deep = append(s.below, field), s.deep || len(path) > 1
	return field
}

// fewSteps are as many as a search finds faster than a map.
const fewSteps = 16

func (s *step) named(name []byte) *step {
	if s.byName != nil {
		return s.byName[string(name)]
	}
	for _, next := range s.next {
		if next.name == string(name) {
			return next
		}
	}
	return nil
}

func (s *step) numbered(index int) *step {
	for _, next := range s.next {
		if next.index == index {
			return next
		}
	}
	return nil
}

// stringStops are the bytes that end a string, escape in it or must not be in it.
var stringStops = func() *scan.Set {
	stops := []byte(`"\`)
	for b := range byte(' ') {
		stops = append(stops, b)
	}
	return scan.NewSet(string(stops))
}()

// jsonCutter gives a row one field for each path, or absent.
//
// Its parsing methods take the place where something starts and return the
// place after it, or invalid. No token holds the LF that ends each line, so
// they need not look out for the end of the block.
type jsonCutter struct {
	markedLines
	paths   *step
	wanted  [][]string // the same, by field
	batch   *Batch
	first   int    // the row's first field in the batch
	fault   error  // why a line is invalid
	name    []byte // of a member, decoded
	lone    int    // where the last half of a surrogate pair was seen alone
	sawLone bool   // in any line so far
	dotted  bool   // the line has a member whose name is several steps of a path

	// onNewShape, if set, is given each line that may have a member that no line before it had.
	onNewShape func(line []byte)
	sawObject  bool // a value of the line, which its shape does not describe, holds one

	shapes  shapes
	rest    int  // see restLines
	tabbed  bool // some line has had a TAB between its tokens
	vectors bool // use followPlain
}

const invalid = -1

// absent is where no value ends, since a line starts with a brace.
const absent = 0

func newJSONCutter(paths [][]string) *jsonCutter {
	c := &jsonCutter{markedLines: markedLines{set: stringStops}, paths: &step{field: -1}, wanted: paths, vectors: scan.HasAVX2}
	for field, path := range paths {
		c.paths.add(path, field)
	}
	return c
}

func (c *jsonCutter) load(data []byte) {
	c.markedLines.load(data)
	c.lone = invalid
}

func (c *jsonCutter) cut(b *Batch, pos, _ int) (int, error) {
	open := c.skipBlanks(pos)
	if c.data[open] == '\n' {
		return open + 1, nil
	}
	if c.data[open] != '{' {
		return c.nextLine(open), errNotObject
	}
	c.batch, c.first = b, len(b.ends)
	before, ends := b.before, b.ends
	for range c.wanted {
		before, ends = append(before, 0), append(ends, absent)
	}
	b.before, b.ends = before, ends
	c.dotted, c.sawObject = false, false
	if next := c.follow(pos); next != invalid && !c.dotted {
		if c.sawObject && c.onNewShape != nil {
			c.onNewShape(c.data[pos:next])
		}
		return next, nil
	}
	clear(b.ends[c.first:]) // what was found on the way is absent again
	c.fault = errNotJSON
	end := c.object(open, c.paths, 1)
	if end == invalid || c.data[c.skipBlanks(end)] != '\n' {
		return c.nextLine(open), c.fault
	}
	next := c.skipBlanks(end) + 1
	if c.onNewShape != nil {
		c.onNewShape(c.data[pos:next])
	}
	if !c.dotted {
		c.learn(pos, open, next)
	} else if !c.findDotted(open, end) {
		return next, c.fault
	}
	return next, nil
}

// member returns what is wanted of the member whose name lies from pos to end, or nil.
func (c *jsonCutter) member(at *step, pos, end int, escaped bool) *step {
	if at == nil {
		return nil
	}
	name := c.data[pos+1 : end-1]
	if escaped {
		c.name = rawjson.AppendText(c.name[:0], name)
		name = c.name
	}
	c.dotted = c.dotted || at.deep && at.spansSteps(name)
	return at.named(name)
}

func (c *jsonCutter) skipBlanks(pos int) int {
	for b := c.data[pos]; b <= ' ' && (b == ' ' || b == '\t' || b == '\r'); b = c.data[pos] {
		pos, c.tabbed = pos+1, c.tabbed || b == '\t'
	}
	return pos
}

// value parses any value. The step is nil if nothing in it is wanted.
func (c *jsonCutter) value(pos int, at *step, depth int) (end int) {
	if at != nil {
		for _, field := range at.below {
			c.batch.ends[c.first+field] = absent // of a name that occurs twice, the last counts
		}
	}
	first, escaped := c.data[pos], false
	switch first {
	case '"':
		end, escaped = c.string(pos)
	case '{':
		end, c.sawObject = c.object(pos, at, depth+1), true
	case '[':
		end = c.array(pos, at, depth+1)
	case 't':
		end = c.literal(pos, "true")
	case 'f':
		end = c.literal(pos, "false")
	case 'n':
		end = c.literal(pos, "null")
	case 'N':
		end = c.literal(pos, "NaN")
	default:
		end = c.number(pos)
	}
	if at == nil || at.field < 0 || end == invalid {
		return end
	}
	if c.lone > pos && c.lone < end { // it would read as U+FFFD, and two keys as one
		c.fault = errSurrogate
		return invalid
	}
	b := c.batch
	b.before[c.first+at.field], b.ends[c.first+at.field], b.escaped = uint32(pos-1), uint32(end), b.escaped || escaped
	return end
}

func (c *jsonCutter) object(pos int, at *step, depth int) int {
	if depth > maxJSONDepth {
		c.fault = errTooDeep
		return invalid
	}
	pos = c.skipBlanks(pos + 1)
	if c.data[pos] == '}' {
		return pos + 1
	}
	for c.data[pos] == '"' {
		end, escaped := c.string(pos)
		if end == invalid {
			break
		}
		member := c.member(at, pos, end, escaped)
		pos = c.skipBlanks(end)
		if c.data[pos] != ':' {
			break
		}
		pos = c.value(c.skipBlanks(pos+1), member, depth)
		if pos == invalid {
			break
		}
		pos = c.skipBlanks(pos)
		if c.data[pos] == '}' {
			return pos + 1
		}
		if c.data[pos] != ',' {
			break
		}
		pos = c.skipBlanks(pos + 1)
	}
	return invalid
}

func (c *jsonCutter) array(pos int, at *step, depth int) int {
	if depth > maxJSONDepth {
		c.fault = errTooDeep
		return invalid
	}
	pos = c.skipBlanks(pos + 1)
	if c.data[pos] == ']' {
		return pos + 1
	}
	for index := 0; ; index++ {
		var element *step
		if at != nil {
			element = at.numbered(index)
		}
		pos = c.value(pos, element, depth)
		if pos == invalid {
			return invalid
		}
		pos = c.skipBlanks(pos)
		if c.data[pos] == ']' {
			return pos + 1
		}
		if c.data[pos] != ',' {
			return invalid
		}
		pos = c.skipBlanks(pos + 1)
	}
}

func explainAbsentPath(path []string) (what, cause string) {
	text := pathText(path)
	if strings.ContainsAny(text, ".[ ") {
		cause = `a path is exact names and indexes joined by dots, like user.tags.0, and \. is a dot in a name`
	}
	return "no field " + problem.Quote(text), cause
}

func explainJSON(fault error, line []byte) string {
	// The cutter is too hasty to say what is wrong, or where.
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(line, &struct{}{})); ok && errors.Is(fault, errNotJSON) {
		return fmt.Sprintf("%v at byte %d, %v", fault, syntax.Offset, syntax)
	}
	return fault.Error()
}

// A JSONChecker tells valid objects of one line sooner than encoding/json does, if they are much alike.
type JSONChecker struct {
	cutter *jsonCutter
	batch  Batch
	line   []byte
}

// IsObject reports whether text is such an object.
func (k *JSONChecker) IsObject(text []byte) bool {
	if len(text) > hugeChunk {
		return false
	}
	if k.cutter == nil {
		k.cutter = newJSONCutter(nil)
	}
	k.line = slices.Grow(append(append(k.line[:0], text...), '\n'), input.Slack)
	k.cutter.load(k.line)
	next, err := k.cutter.cut(&k.batch, 0, 0)
	return err == nil && next == len(k.line) && text[0] == '{'
}

func pathText(path []string) string { return strings.Join(path, ".") }
