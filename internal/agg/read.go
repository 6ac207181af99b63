package agg

// Lines are read a chunk at a time. One vector pass finds all separators and line ends. If the lines
// then turn out to have equally many fields and nothing unusual, as in almost every chunk, readUniform
// strides through them a column at a time. If not, readEach starts over and takes them one by one; it
// alone reports errors.

import (
	"bytes"
	"errors"
	"math"
	"slices"

	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/scan"
)

const (
	// chunkSize keeps a chunk and its vectors in the nearest caches.
	chunkSize = 4 << 10
	// hugeLine is the size from which a chunk's memory counts for more than its speed.
	hugeLine = 256 << 10
)

// Tally counts what was met in the input.
type Tally struct {
	Empty   int64 // empty fields, which were read as missing values
	Skipped int64 // bad lines that SkipBad dropped
}

// Add adds u to t.
func (t *Tally) Add(u Tally) {
	t.Empty += u.Empty
	t.Skipped += u.Skipped
}

// reader turns lines into batches.
type reader struct {
	batch
	tally Tally

	chunk []byte // whole lines, with slack in its capacity
	// Where the chunk's fields end, after a first element of -1: field i runs from bounds[i]+1 to bounds[i+1].
	bounds  []uint32
	origins []int // where in the chunk each line of the batch starts, unless its key shows that
	padded  []byte
	joined  []byte // keys of several pieces
	scratch *Group
}

func (p *Plan) newReader() reader { return reader{batch: p.newBatch(), scratch: p.NewGroup()} }

// read hands whole lines to use, as batches that start at some offset. Lines before a bad one are used.
func (r *reader) read(lines []byte, use func(offset int) error) error {
	for offset := 0; offset < len(lines); {
		r.cutChunk(lines[offset:])
		var bad *BadLine
		if tally := r.tally; !r.readUniform() {
			r.tally = tally
			bad = r.readEach()
		}
		if len(r.keys) > 0 {
			r.derive()
			if err := use(offset); err != nil {
				return err
			}
		}
		if bad != nil {
			bad.Offset += offset
			return bad
		}
		offset += len(r.chunk)
		r.forget()
	}
	return nil
}

func (r *reader) cutChunk(lines []byte) {
	r.chunk = lines
	if len(lines) > chunkSize {
		r.chunk = lines[:chunkSize+bytes.IndexByte(lines[chunkSize:], '\n')+1]
	}
	if cap(r.chunk)-len(r.chunk) < slack {
		r.padded = extended(append(r.padded[:0], r.chunk...), slack)
		r.chunk = r.padded[:len(r.chunk)]
	}
	cut := r.worthCutting()
	r.bounds = append(slices.Grow(r.bounds[:0], 4*chunkSize), math.MaxUint32)
	r.bounds = append(r.bounds, scan.Offsets(r.bounds[1:], r.chunk[:cut], r.plan.Sep, '\n')...) // as a rule, in place
	if cut < len(r.chunk) {
		r.bounds = append(r.bounds, uint32(len(r.chunk)-1))
	}
	r.data, r.origins = r.chunk[:len(r.chunk)+slack], r.origins[:0]
}

// worthCutting returns how much of the chunk to cut into fields. A bound takes four times the memory of
// its separator, so the end of a huge line, far past all that is read, is left as one field.
func (r *reader) worthCutting() int {
	if len(r.chunk) < hugeLine {
		return len(r.chunk)
	}
	at := chunkSize
	for range r.plan.lastField + chunkSize {
		next := bytes.IndexByte(r.chunk[at:], r.plan.Sep)
		if next < 0 {
			return len(r.chunk)
		}
		at += next + 1
	}
	return at
}

// forget lets go of the input, which may be a huge line.
func (r *reader) forget() {
	if len(r.chunk) >= hugeLine {
		r.extras, r.held, r.padded, r.joined = nil, nil, nil, nil
		r.scratch.Reset(nil)
	}
	r.chunk, r.data = nil, nil
}

// origin returns a place in the chunk that is on the given line of the batch.
func (r *reader) origin(line int) int {
	if len(r.origins) > 0 {
		return r.origins[line]
	}
	return r.keys[line].Start
}

// readUniform reads the chunk, unless it holds something that only readEach can deal with.
func (r *reader) readUniform() bool {
	p := r.plan
	lines := bytes.Count(r.chunk, []byte{'\n'})
	fields := (len(r.bounds) - 1) / lines
	if fields*lines != len(r.bounds)-1 || fields < p.keyNeeds || len(r.chunk) >= hugeLine ||
		bytes.IndexByte(r.chunk, partialMark) >= 0 {
		return false
	}
	r.reset(lines)
	if !cutKeys(r.keys, r.chunk, r.bounds, fields, min(p.Key[0].First, fields)-1, min(p.keyEnd, fields)) {
		return false
	}
	if p.Total {
		clear(r.keys)
	}
	for i := range p.columns {
		field, cause := p.locate(&p.columns[i], fields)
		if cause != nil || !r.readColumn(i, r.bounds[field-1:], fields) {
			return false
		}
	}
	if !p.adjacent {
		r.keys, r.joined = r.keys[:0], r.joined[:0]
		for line := range lines {
			r.addKey(cutLine{r.chunk, r.bounds[line*fields:][:fields+1]})
		}
		r.pointAtJoinedKeys()
	}
	return true
}

// cutKeys finds the keys between two of each line's bounds. It fails unless every line has the given
// number of fields, and something besides separators.
// Inlined, its loop would run out of registers.
//
//go:noinline
func cutKeys(keys []scan.Span, chunk []byte, bounds []uint32, fields, from, to int) bool {
	ends := bounds[fields:]
	keyStarts, keyEnds := bounds[from:][:len(ends)], bounds[to:][:len(ends)]
	before, at := bounds[0], 0
	for i := range keys {
		end := ends[at]
		keys[i] = scan.Span{Start: int(keyStarts[at] + 1), End: int(keyEnds[at])}
		if chunk[end] != '\n' || end-before == uint32(fields) {
			return false
		}
		before, at = end, at+fields
	}
	return true
}

// readColumn reads the field that starts at every stride-th bound. It fails on a bad value.
func (r *reader) readColumn(at int, bounds []uint32, stride int) bool {
	c, values := &r.plan.columns[at], r.values[at]
	quick := !c.textual && !r.plan.missingNumber
	if quick && decimal.ParseFields(values, r.data, bounds, stride, r.plan.point) {
		return true
	}
	for line := range values {
		if quick && values[line] != decimal.None {
			continue
		}
		if r.readValue(line, at, r.chunk[bounds[line*stride]+1:bounds[line*stride+1]]) != nil {
			return false
		}
	}
	return true
}

// readValue puts one field into the batch.
func (r *reader) readValue(line, at int, text []byte) error {
	p, c := r.plan, &r.plan.columns[at]
	r.values[at][line] = decimal.None
	if p.isMissing(text) {
		r.whole = false
		return nil
	}
	if c.textual && len(text) > 0 {
		r.addText(line, at, text, partKind.isText)
	}
	if len(text) == 0 || c.numeric && len(decimal.TrimBlanks(text)) == 0 {
		r.whole = false
		r.tally.Empty++
		return nil
	}
	if !c.numeric {
		return nil
	}
	value := decimal.ParsePlain(text, p.point)
	if value == decimal.None {
		literal, err := decimal.Parse(text, p.point, decimal.MaxDigits)
		if err != nil {
			return err
		}
		var fits bool
		if value, fits = literal.Small(); !fits {
			r.whole = false
			r.addText(line, at, text, partKind.readsNumber)
		}
	}
	r.values[at][line] = value
	return nil
}

// cutLine is a line of the chunk, as the bounds of its fields.
type cutLine struct {
	chunk  []byte
	bounds []uint32
}

func (l cutLine) fields() int { return len(l.bounds) - 1 }

func (l cutLine) span(first, last int) scan.Span {
	return scan.Span{Start: int(l.bounds[first-1] + 1), End: int(l.bounds[min(last, l.fields())])}
}

func (l cutLine) text(first, last int) []byte {
	s := l.span(first, last)
	return l.chunk[s.Start:s.End]
}

// readEach reads the chunk up to its first bad line.
func (r *reader) readEach() *BadLine {
	r.reset(0)
	r.joined = r.joined[:0]
	defer r.pointAtJoinedKeys()
	for start, end := 0, 1; end < len(r.bounds); end++ {
		if r.chunk[r.bounds[end]] != '\n' {
			continue
		}
		l := cutLine{r.chunk, r.bounds[start : end+1]}
		if start = end; r.plan.isBlank(l.text(1, ToEnd)) {
			continue
		}
		tally, extras := r.tally, len(r.extras)
		culprit, cause := r.readLine(l)
		if cause == nil {
			r.addKey(l)
			continue
		}
		r.tally, r.extras = tally, r.extras[:extras]
		if !r.plan.SkipBad || !skippable(cause) {
			return r.plan.badLine(l, culprit, cause)
		}
		r.tally.Skipped++
	}
	return nil
}

// readLine puts the values of l into the batch. If it cannot, it says in which column the cause lies.
func (r *reader) readLine(l cutLine) (*column, error) {
	p, line, fields := r.plan, len(r.keys), l.fields()
	for i := range r.values {
		r.values[i] = append(r.values[i][:line], decimal.None)
	}
	if last := l.text(fields, fields); isPartial(last) && (fields > 1 || p.Total) {
		return nil, r.readPartial(last, fields)
	}
	if fields < p.keyNeeds {
		return nil, errAbsent
	}
	for i := range p.columns {
		field, err := p.locate(&p.columns[i], fields)
		if err == nil {
			err = r.readValue(line, i, l.text(field, field))
		}
		if err != nil {
			return &p.columns[i], err
		}
	}
	return nil, nil
}

func (r *reader) readPartial(text []byte, field int) error {
	if field != 1 && field != r.plan.keyEnd+1 {
		return errMisplaced
	}
	parts, err := r.scratch.checkPartial(text)
	if err == nil {
		r.whole, r.extras = false, append(r.extras, extra{len(r.keys), partialNote, r.hold(parts)})
	}
	return err
}

func (r *reader) addKey(l cutLine) {
	var key scan.Span
	switch p := r.plan; {
	case p.Total:
	case p.adjacent:
		key = l.span(p.Key[0].First, p.keyEnd)
	default:
		key.Start = len(r.joined)
		for _, fields := range p.Key {
			r.joined = append(appendShort(r.joined, l.text(fields.First, fields.Last)), p.Sep)
		}
		key.End = len(r.joined) - 1
	}
	r.keys, r.origins = append(r.keys, key), append(r.origins, l.span(1, 1).Start)
}

func (r *reader) pointAtJoinedKeys() {
	if len(r.joined) > 0 {
		r.joined = extended(r.joined, slack)
		r.data = r.joined
	}
}

func skippable(cause error) bool {
	return errors.Is(cause, errAbsent) || errors.Is(cause, decimal.ErrSyntax) || errors.Is(cause, decimal.ErrTooLong)
}
