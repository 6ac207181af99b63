package parquet

// An encoder first numbers a column's different texts. If they are few, it finds the type from those alone, converts each
// once, and writes them as a dictionary. If not, it writes every value plainly.

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/format"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/datatype"
	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/io/spill"
)

// An encodedChunk is one column of a row group.
type encodedChunk struct {
	valueType datatype.Type
	rows      int
	leaves    []writtenLeaf
	// data is the pages of each leaf in turn. If the type adds zeros to some fractions, it ends with a byte for each
	// row, which says how much to trim to get the text as it came.
	data  []byte
	trims int

	drafted int          // how much of data lies in the draft, and not with the rest
	extent  spill.Extent // of data, while it is set aside
	framed  []byte
	reader  *spill.Reader
}

type encoder struct {
	point   byte
	table   *keytable.Table[int64]
	keys    keytable.Batch
	codes   codeTable
	spans   []batch.Span
	packer  packer
	writers []leafWriter

	distinct texts
	indices  []uint32 // into those, for each value that is not missing
	printed  []byte

	numbers   numbers
	isNumeric bool // those are the different values
}

// dictionarySize bounds the texts of a dictionary. Readers hold all of it.
const dictionarySize = 2 << 20

func newEncoder(point byte) *encoder {
	return &encoder{point: point, table: keytable.New[int64](nil, encoderSize)}
}

// encode fills chunk with the values of a column, and notes what they show of its type.
func (e *encoder) encode(chunk *encodedChunk, c *Column, values *texts) error {
	isNested := c.Type != nil && len(c.Type.Fields) > 0
	different := values
	if !isNested && !e.packer.stores && e.number(values) {
		different = &e.distinct
	}
	e.isNumeric = !isNested && (!c.Declared || c.Type.Kind.IsNumber()) && e.numbers.parse(different, e.point, c.Declared)
	if !c.Declared {
		e.find(&c.Seen, different)
	}
	for {
		*chunk = encodedChunk{valueType: c.current(), rows: len(values.sizes), data: chunk.data[:0], framed: chunk.framed, reader: chunk.reader}
		misfit, ok := e.encodeAs(chunk, values, different, c.Type != nil && !c.Declared)
		switch {
		case ok && !c.Declared && chunk.valueType.Kind == datatype.Decimal:
			e.addTrims(chunk, values)
			return nil
		case ok:
			return nil
		case c.Declared || c.Type == nil:
			return errMisfit(&Column{Name: c.Name, Type: &chunk.valueType}, misfit)
		}
		c.Type = nil
	}
}

// number fills distinct and indices, unless a dictionary would not pay.
func (e *encoder) number(values *texts) bool {
	const trial = 8 << 10 // values, of which some must repeat
	data, end := slices.Grow(values.data, batch.Slack), 0
	if e.numberCodes(data, values.sizes) {
		return len(e.indices) > 0 && len(e.distinct.sizes) <= len(values.sizes)/2
	}
	e.table.Clear()
	e.distinct.data, e.distinct.sizes, e.indices = e.distinct.data[:0], e.distinct.sizes[:0], e.indices[:0]
	allMarks, anyMarks := uint32(math.MaxUint32), uint32(0)
	for sizes := range slices.Chunk(values.sizes, keytable.BatchSize) {
		start := end
		var all, some uint32
		if e.spans, end, all, some = presentSpans(e.spans, sizes, end); len(e.spans) == 0 {
			continue
		}
		allMarks, anyMarks = allMarks&all, anyMarks|some
		if end-start > dictionarySize || (allMarks^anyMarks)&^sizeMask != 0 || !e.insert(data, e.spans, anyMarks&^sizeMask) {
			return false
		}
		count := len(e.distinct.sizes)
		if count > len(values.sizes)/2 || len(e.distinct.data) > dictionarySize || len(e.indices) >= trial && count > len(e.indices)/100*99 {
			return false
		}
	}
	return len(e.indices) > 0
}

// numberCodes is number for a column of codes: few different texts, each of which fits a word with its size. It takes
// a quarter of the time.
func (e *encoder) numberCodes(data []byte, sizes []uint32) bool {
	clear(e.codes.words[:])
	e.distinct.data, e.distinct.sizes, e.indices = e.distinct.data[:0], e.distinct.sizes[:0], resized(e.indices, len(sizes))
	for count := 0; ; {
		found, used := e.codes.find(e.indices[count:], data[:cap(data)], sizes)
		if count, data, sizes = count+found, data[used:], sizes[found:]; len(sizes) == 0 {
			e.indices = e.indices[:count]
			return true
		}
		size := sizes[0] & sizeMask
		switch known := e.distinct.sizes; {
		case sizes[0] == missing:
			sizes = sizes[1:]
		case size > longestCode || len(known) == mostCodes || len(known) > 0 && (known[0]^sizes[0])&^sizeMask != 0:
			return false
		default:
			e.codes.add(data, sizes[0], len(known))
			e.distinct.add(data[:size], sizes[0]&^sizeMask)
		}
	}
}

// presentSpans returns where the values that are not missing lie, and where the last ends, if the first starts at end.
// It also returns the bits that all of their sizes have, and those that any has.
//
//go:noinline
func presentSpans(buf []batch.Span, sizes []uint32, end int) (spans []batch.Span, newEnd int, all, some uint32) {
	spans, all = resized(buf, len(sizes)), math.MaxUint32
	n := 0
	for _, size := range sizes {
		if size != missing {
			next := end + int(size&sizeMask)
			spans[n] = batch.Span{Start: end, End: next}
			n, end, all, some = n+1, next, all&size, some|size
		}
	}
	return spans[:n], end, all, some
}

func (e *encoder) insert(data []byte, spans []batch.Span, mark uint32) bool {
	e.table.Hash(&e.keys, data, spans)
	numbers, err := e.table.Insert(&e.keys)
	if err != nil {
		return false
	}
	for at := 0; len(e.distinct.sizes) < e.table.Len(); at++ {
		if int(numbers[at]) == len(e.distinct.sizes) {
			e.distinct.add(data[spans[at].Start:spans[at].End], mark)
		}
	}
	e.indices = append(e.indices, numbers...)
	return true
}

func (e *encoder) find(f *datatype.Finder, values *texts) {
	if e.isNumeric {
		for _, text := range e.numbers.ends(e.point) {
			f.AddLiteral(text, e.point)
		}
		return
	}
	checked := false
	for text, size := range values.all() {
		if !checked && f.HasText() {
			if checked = true; values.isUTF8() {
				return
			}
		}
		switch size &^ sizeMask {
		case markField:
			f.Add(text, e.point)
		case markString:
			f.AddString(text)
		default:
			f.AddLiteral(text, e.point)
		}
	}
}

// encodeAs writes the values in the chunk's type, or returns one that does not fit. If exact, each must also read back the same.
func (e *encoder) encodeAs(chunk *encodedChunk, values, different *texts, exact bool) (misfit []byte, ok bool) {
	s := leavesOf("", chunk.valueType)
	e.writers = resized(e.writers, len(s.leaves))
	for i, l := range s.leaves {
		e.writers[i].reset(l, &e.packer)
	}
	root, w := s.columns[0], &e.writers[0]
	switch {
	case len(root.children) > 0:
		misfit, ok = e.shredAll(root, values, exact)
	case different != values && w.physical != format.Boolean:
		if misfit, ok = e.writeDictionary(w, exact); ok {
			w.writeIndices(values.sizes, e.indices, len(e.distinct.sizes))
		}
	default:
		misfit, ok = e.writePlain(w, values, exact)
	}
	for i := 0; ok && i < len(e.writers); i++ {
		var written writtenLeaf
		chunk.data, written = e.writers[i].finish(chunk.data)
		chunk.leaves = append(chunk.leaves, written)
	}
	return misfit, ok
}

func (e *encoder) writeDictionary(w *leafWriter, exact bool) (misfit []byte, ok bool) {
	if e.isNumeric && e.numbers.suit(w.leaf, exact) && w.addEnds(&e.numbers, e.point) {
		w.setNumbers(e.numbers.smalls, &e.numbers)
	} else {
		w.reset(w.leaf, w.packer)
		for text := range e.distinct.all() {
			if !e.addValue(w, text, e.point, exact) {
				return text, false
			}
		}
	}
	w.endDictionary(len(e.distinct.sizes))
	return nil, true
}

func (e *encoder) writePlain(w *leafWriter, values *texts, exact bool) (misfit []byte, ok bool) {
	if e.isNumeric && e.numbers.suit(w.leaf, exact) && w.addEnds(&e.numbers, e.point) {
		w.writeNumbers(values.sizes, &e.numbers)
		return nil, true
	}
	if w.reset(w.leaf, w.packer); w.Kind == datatype.Text && w.size == 0 && (!exact || values.isUTF8()) {
		w.writeTexts(values)
		return nil, true
	}
	for text, size := range values.all() {
		if size == missing {
			w.addLevels(0, 0)
		} else if w.addLevels(0, 1); !e.addValue(w, text, e.point, exact) {
			return text, false
		}
		w.endRow()
	}
	return nil, true
}

func (e *encoder) addValue(w *leafWriter, text []byte, point byte, exact bool) bool {
	value, ok := w.addValue(text, point)
	switch {
	case !ok || !exact || w.Kind == datatype.Bytes:
		return ok
	case w.Kind == datatype.Text:
		return utf8.Valid(text)
	case w.Kind == datatype.JSON:
		return json.Valid(text)
	}
	e.printed = w.appendText(e.printed[:0], value, point)
	return bytes.Equal(e.printed, text) || w.Kind == datatype.Decimal && bytes.HasPrefix(e.printed, text) && w.Scale < math.MaxUint8
}

// addTrims keeps what a chunk of decimals would need to become text after all.
func (e *encoder) addTrims(chunk *encodedChunk, values *texts) {
	scale := chunk.valueType.Scale
	trim := func(text []byte) int {
		if len(text) == 0 || scale == 0 || len(text) > scale && text[len(text)-scale-1] == e.point {
			return 0
		}
		if point := bytes.LastIndexByte(text, e.point); point >= 0 {
			return scale + 1 + point - len(text)
		}
		return scale + 1
	}
	if e.isNumeric && !e.numbers.uneven && e.numbers.scale == scale {
		return
	}
	start, trimmed := len(chunk.data), 0
	for text := range values.all() {
		size := trim(text)
		chunk.data, trimmed = append(chunk.data, byte(size)), trimmed|size
	}
	if chunk.trims = chunk.rows; trimmed == 0 {
		chunk.data, chunk.trims = chunk.data[:start], 0
	}
}

// restore returns the texts that a chunk was made of.
func (c *encodedChunk) restore(point byte) (*texts, error) {
	content := slices.Concat([]byte(magic), c.data)
	f := &File{name: "a temporary file", r: bytes.NewReader(content), limit: math.MaxInt32, dataEnd: int64(len(content)), schema: leavesOf("", c.valueType)}
	g := &Group{file: f, rows: int64(c.rows), picks: []Pick{{node: f.schema.columns[0]}}, chunks: make([][]*chunk, 1)}
	offset := int64(len(magic))
	for i, l := range f.schema.leaves {
		entry := chunkEntry{described: true, physical: l.physical, codec: c.leaves[i].codec, entries: c.leaves[i].entries, data: offset}
		stored, err := f.newChunk(l, &entry, g.rows)
		if err != nil {
			return nil, err
		}
		g.chunks[0], offset = append(g.chunks[0], stored), offset+c.leaves[i].packed
	}
	restored, trims, r := new(texts), c.data[len(c.data)-c.trims:], Reader{Point: point}
	var column batch.Column
	r.Load(Task{g, 0, g.rows})
	for {
		if more, err := r.Next(); !more {
			return restored, err
		}
		r.Column(&column, 0, nil)
		for at := range column.Spans {
			text, mark := column.At(at), uint32(markString)
			if len(trims) > 0 {
				text, trims = text[:len(text)-int(trims[0])], trims[1:]
			}
			if column.TypeAt(at) == batch.Missing {
				mark = missing
			}
			restored.add(text, mark)
		}
	}
}
