package parquet

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/scan"
)

// A page ends after so many entries or bytes. It is of the first version, which all readers take.
const (
	pageEntries = 1 << 16
	pageSize    = 256 << 10
)

// A writtenLeaf is what the footer must say of a leaf's pages.
type writtenLeaf struct {
	codec            format.CompressionCodec
	entries          int64
	unpacked, packed int64
	dictionary       int64 // its packed size, or 0
	extremes
}

// describe returns that, for pages that start at an offset.
func (w *writtenLeaf) describe(l *leaf, offset int64) format.ColumnMetaData {
	meta := format.ColumnMetaData{
		Type: l.physical, Encoding: []format.Encoding{format.Plain, format.RLE}, PathInSchema: l.path, Codec: w.codec, NumValues: w.entries,
		TotalUncompressedSize: w.unpacked, TotalCompressedSize: w.packed, DataPageOffset: offset + w.dictionary, Statistics: w.statistics(l),
	}
	if w.dictionary > 0 {
		meta.DictionaryPageOffset, meta.Encoding = offset, append(meta.Encoding, format.RLEDictionary)
	}
	return meta
}

// A leafWriter makes the pages of one leaf.
type leafWriter struct {
	*leaf
	writtenLeaf
	packer *packer
	how    packing
	pages  []byte

	// The page that is being filled.
	reps, defs []uint8
	values     []byte
}

func (w *leafWriter) reset(l *leaf, p *packer) {
	*w = leafWriter{leaf: l, packer: p, pages: w.pages[:0], reps: w.reps[:0], defs: w.defs[:0], values: w.values[:0]}
	if l.size == 0 {
		w.how = searched
	}
	if !p.stores {
		w.codec = format.Zstd
	}
}

func (w *leafWriter) addLevels(rep, def uint32) {
	if w.defs = append(w.defs, uint8(def)); w.rep > 0 {
		w.reps = append(w.reps, uint8(rep))
	}
	if def < w.def {
		w.nulls++
	}
}

// addValue adds a value in the plain encoding, and returns it if it fits.
func (w *leafWriter) addValue(text []byte, point byte) (value []byte, ok bool) {
	if w.size == 0 {
		w.values = binary.LittleEndian.AppendUint32(w.values, uint32(len(text)))
	}
	start := len(w.values)
	if w.values, ok = w.appendValue(w.values, text, point); ok {
		w.add(w.leaf, w.values[start:])
	}
	return w.values[start:], ok
}

// endRow ends the page if it is full. Readers may count on a row having all its entries in one.
func (w *leafWriter) endRow() {
	if len(w.defs) >= pageEntries || len(w.values) >= pageSize {
		w.endPlain()
	}
}

func (w *leafWriter) endPlain() {
	values := w.values
	if w.physical == format.Boolean { // a bit each, in place
		for i, is := range values {
			values[i] = 0
			values[i/8] |= is << (i % 8)
		}
		values = values[:(len(values)+7)/8]
	}
	w.endPage(format.Plain, values)
}

// endDictionary makes a dictionary of the values so far.
func (w *leafWriter) endDictionary(count int) {
	header := format.PageHeader{Type: format.DictionaryPage}
	header.DictionaryPageHeader.Set(format.DictionaryPageHeader{NumValues: int32(count), Encoding: format.Plain})
	w.addPage(&header, w.values, len(w.values))
	w.values, w.dictionary, w.how = w.values[:0], w.packed, untried
}

// writeIndices writes a flat column, of which only the values that are not missing have an index, below count.
func (w *leafWriter) writeIndices(sizes, indices []uint32, count int) {
	encoding, complete := rle.Encoding{BitWidth: bits.Len(uint(count - 1))}, len(indices) == len(sizes)
	for some := range slices.Chunk(sizes, pageEntries) {
		present := w.addFlatLevels(some, complete)
		w.values, _ = encoding.EncodeInt32(w.values, unsafecast.Slice[int32](indices[:present])) // all fit the width
		indices = indices[present:]
		w.endPage(format.RLEDictionary, slices.Insert(w.values, 0, byte(encoding.BitWidth)))
	}
}

// writeTexts writes a flat column of texts with no dictionary, a page at a time.
func (w *leafWriter) writeTexts(values *texts) {
	data := slices.Grow(values.data, batch.Slack)
	for sizes := values.sizes; len(sizes) > 0; {
		page, count, complete := w.values, 0, true
		var low, high uint64 = math.MaxUint64, 0 // how the extremes of this page start
		for ; count < min(len(sizes), pageEntries) && len(page) < pageSize; count++ {
			if sizes[count] == missing {
				complete = false
				continue
			}
			text := data[:sizes[count]&sizeMask]
			page, data = scan.AppendShort(binary.LittleEndian.AppendUint32(page, uint32(len(text))), text), data[len(text):]
			if head := binary.BigEndian.Uint64(text[:8]) &^ (math.MaxUint64 >> (8 * len(text))); (head <= low || head >= high) && !w.packer.stores {
				low, high = min(low, head), max(high, head)
				w.add(w.leaf, text)
			}
		}
		w.addFlatLevels(sizes[:count], complete)
		w.values, sizes = page, sizes[count:]
		w.endPage(format.Plain, page)
	}
}

// addFlatLevels gives an empty page the levels of some values, and returns how many are not missing. If complete, none is.
func (w *leafWriter) addFlatLevels(sizes []uint32, complete bool) (present int) {
	if w.defs = resized(w.defs, len(sizes)); complete {
		for done := copy(w.defs, []byte{1}); done < len(sizes); {
			done += copy(w.defs[done:], w.defs[:done])
		}
		return len(sizes)
	}
	for at, size := range sizes {
		w.defs[at] = uint8(min(size, 1))
	}
	present = bytes.Count(w.defs, []byte{1})
	w.nulls += int64(len(sizes) - present)
	return present
}

func (w *leafWriter) endPage(encoding format.Encoding, values []byte) {
	p := w.packer
	p.page = append(p.appendLevels(p.appendLevels(p.page[:0], w.reps, w.rep), w.defs, w.def), values...)
	header := format.PageHeader{Type: format.DataPage}
	header.DataPageHeader.Set(format.DataPageHeader{
		NumValues: int32(len(w.defs)), Encoding: encoding, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		Statistics: format.Statistics{NullCount: int64(len(w.defs) - bytes.Count(w.defs, []byte{uint8(w.def)}))},
	})
	if encoding != format.Plain {
		values = nil
	}
	w.addPage(&header, p.page, len(values))
	w.entries += int64(len(w.defs))
	w.reps, w.defs, w.values = w.reps[:0], w.defs[:0], w.values[:0]
}

func (p *packer) appendLevels(dst, levels []uint8, highest uint32) []byte {
	if highest == 0 {
		return dst
	}
	p.runs, _ = (&rle.Encoding{BitWidth: bits.Len32(highest)}).EncodeLevels(p.runs, levels) // no level passes a byte
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(p.runs))), p.runs...)
}

// addPage adds a page whose content ends with so many bytes of plain values.
func (w *leafWriter) addPage(header *format.PageHeader, content []byte, plain int) {
	if w.size != 8 {
		plain = 0
	}
	packed := w.packer.pack(content, plain/8, &w.how)
	if header.UncompressedPageSize, header.CompressedPageSize = int32(len(content)), int32(len(packed)); !w.packer.stores {
		header.CRC = int32(crc32.ChecksumIEEE(packed))
	}
	head := encodeThrift(header)
	w.pages = append(append(roomFor(w.pages, len(head)+len(packed), 2), head...), packed...)
	w.unpacked, w.packed = w.unpacked+int64(len(head)+len(content)), int64(len(w.pages))
}

// finish appends the pages to dst.
func (w *leafWriter) finish(dst []byte) ([]byte, writtenLeaf) {
	if len(w.defs) > 0 {
		w.endPlain()
	}
	return append(dst, w.pages...), w.writtenLeaf
}
