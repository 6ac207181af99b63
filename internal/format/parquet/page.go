package parquet

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math/bits"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go/encoding/bitpacked"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"

	"github.com/millrace/millrace/internal/batch"
)

// A page is some entries of a chunk. Once loaded it does not change, and any number of cursors may read it.
type page struct {
	pageHeader
	offset   int64 // of what follows the header
	from, to int64 // the rows that have entries here; in a list, a row may span pages

	next   *page // both under the chunk's lock
	unread int64 // rows that have not been released

	once     sync.Once
	err      error
	memory   arena
	rep, def hybrid
	values   values
	index    hybrid      // in place of values, if there is a dictionary
	dict     *dictionary // or nil
}

// readHeader reads the header of the page at offset, and checks what it claims.
func (f *File) readHeader(offset int64) (*page, error) {
	p := &page{memory: arena{file: f}}
	for window := int64(256); p.offset == 0; window *= 16 { // a header's length is not stored, and its statistics may be long
		buffer := newBuffer(int(min(window, f.dataEnd-offset)))
		if err := f.readAt(buffer, offset); err != nil {
			return nil, err
		}
		d := newDecoder(buffer)
		p.pageHeader = d.pageHeader()
		freeBuffer(buffer)
		switch {
		case d.err == nil:
			p.offset = offset + int64(len(buffer)-len(d.rest))
		case !errors.Is(d.err, io.ErrUnexpectedEOF) || len(buffer) < int(window) || window >= maxHeaderSize:
			return nil, damaged("the header of the page at byte %d does not parse", offset)
		}
	}
	if min(p.entries, p.repSize, p.defSize) < 0 || p.levelsSize() > min(p.size, p.packed) || p.end() > f.dataEnd {
		return nil, damaged("the page at byte %d has impossible sizes", offset)
	}
	return p, f.afford("a page", int64(max(p.size, p.packed)))
}

const (
	maxHeaderSize = 16 << 20
	// oldDictionary is what many writers still call the encoding of both a dictionary and its indices.
	oldDictionary = format.PlainDictionary //nolint:staticcheck // it must be read all the same
)

func (p *page) end() int64 { return p.offset + int64(p.packed) }

// levelsSize returns how many bytes at the start of the page are never packed.
func (p *page) levelsSize() int { return p.repSize + p.defSize }

// read returns the page's content, unpacked.
func (p *page) read(codec format.CompressionCodec) ([]byte, error) {
	stored := newBuffer(p.packed)
	if err := p.memory.file.readAt(stored, p.offset); err != nil {
		return nil, err
	}
	if p.crc.Valid && crc32.ChecksumIEEE(stored) != uint32(p.crc.V) {
		return nil, damaged("the page at byte %d does not match its checksum", p.offset)
	}
	plain := p.levelsSize()
	if codec == format.Uncompressed || p.unpacked || plain == len(stored) {
		p.memory.buffers = append(p.memory.buffers, stored)
		return stored, nil
	}
	defer freeBuffer(stored)
	data, err := p.memory.take(p.size, 1)
	if err != nil {
		return nil, err
	}
	if copy(data, stored[:plain]); plain == len(data) {
		return data, nil
	}
	return data, unpack(codec, data[plain:], stored[plain:])
}

// load makes a data page ready for cursors, unless another has done so.
func (p *page) load(c *chunk) error {
	p.once.Do(func() { p.err = guard(func() error { return p.decode(c) }) })
	return p.err
}

// unload frees the memory of a page that no cursor is reading. It can be loaded again.
func (p *page) unload() {
	p.memory.free()
	p.once, p.rep, p.def, p.index, p.values = sync.Once{}, hybrid{}, hybrid{}, hybrid{}, values{}
}

func (p *page) decode(c *chunk) error {
	data, err := p.read(c.meta.codec)
	if err != nil {
		return err
	}
	p.rep.width, p.def.width = uint(bits.Len32(c.leaf.rep)), uint(bits.Len32(c.leaf.def))
	encoding := p.encoding
	if p.kind == format.DataPageV2 {
		p.rep.data, p.def.data, data = data[:p.repSize], data[p.repSize:p.levelsSize()], data[p.levelsSize():]
	} else if data, err = p.cutLevels(&p.rep, p.repEncoding, data); err != nil {
		return err
	} else if data, err = p.cutLevels(&p.def, p.defEncoding, data); err != nil {
		return err
	}
	switch isBoolean := c.leaf.physical == format.Boolean; {
	case len(data) == 0: // all are null
		p.values.size = c.leaf.size
	case isBoolean && encoding == format.Plain:
		p.dict, p.index = truths(), hybrid{width: 1, packed: data, left: 8 * len(data)}
	case isBoolean && encoding == format.RLE:
		p.dict, p.index.width = truths(), 1
		_, err = p.cutLevels(&p.index, encoding, data)
	case encoding == format.RLEDictionary || encoding == oldDictionary:
		if c.dictionaryPage == nil || data[0] > 32 {
			return damaged("a page points into no dictionary")
		}
		p.index = hybrid{width: uint(data[0]), data: data[1:]}
		p.dict, err = c.dictionary()
	case isBoolean:
		err = errEncoding(encoding)
	default:
		p.values, err = p.memory.decode(c.leaf, encoding, data, p.entries)
	}
	return err
}

// cutLevels gives h the levels that data starts with, and returns the rest.
func (p *page) cutLevels(h *hybrid, encoding format.Encoding, data []byte) ([]byte, error) {
	switch {
	case h.width == 0:
		return data, nil
	case encoding == format.BitPacked:
		return p.cutOldLevels(h, data)
	case encoding != format.RLE:
		return nil, errEncoding(encoding)
	case len(data) < 4 || int(binary.LittleEndian.Uint32(data)) > len(data)-4:
		return nil, errShortPage
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	h.data = data[4:end]
	return data[end:], nil
}

// cutOldLevels is cutLevels for the first writers, which packed levels from the highest bit down.
func (p *page) cutOldLevels(h *hybrid, data []byte) ([]byte, error) {
	width := int(h.width)
	size := (p.entries*width + 7) / 8
	if size > len(data) {
		return nil, errShortPage
	}
	room, err := p.memory.take(p.entries, 1)
	if err != nil {
		return nil, err
	}
	levels, _ := (&bitpacked.Encoding{BitWidth: width}).DecodeLevels(room, data[:size]) // it cannot fail
	runs, err := (&rle.Encoding{BitWidth: width}).EncodeLevels(nil, levels[:p.entries])
	h.data = slices.Grow(runs, batch.Slack)
	return data[size:], err
}
