package agg

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/millrace/millrace/internal/datatype"
	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/sys/mem"
)

// pick is a part that keeps one value: the least, the greatest, the first or the last.
type pick struct {
	kind  partKind
	value []byte // empty if there is none, since an empty value is a missing one

	// A huge value may have been spilled, and value is then only its start.
	file  *spill.File
	pages spill.Extent
	size  int
	err   *error // its group's
}

// prefers reports whether a later value takes the place of one that a pick holds.
func (k partKind) prefers(later, held []byte) bool {
	switch k {
	case leastText:
		return datatype.CompareTexts(later, held) < 0
	case greatestText:
		return datatype.CompareTexts(later, held) > 0
	default:
		return k == lastText
	}
}

// discarded is emptied for a value that nothing else refers to, whose memory is given back at once if it is huge.
func discarded(value []byte) []byte {
	if cap(value) >= 4*hugeText {
		mem.Discard(value)
	}
	return emptied(value)
}

func (p *pick) reset() {
	if p.value = discarded(p.value); p.file != nil {
		p.file.Close()
		p.file, p.pages = nil, spill.Extent{}
	}
}

func (p *pick) add(value []byte) {
	held := p.value
	if p.file != nil && p.kind.isExtremeText() && bytes.HasPrefix(value, held) {
		held = p.appendValue(nil)
		defer mem.Discard(held)
	}
	if len(value) > 0 && (len(held) == 0 || p.kind.prefers(value, held)) {
		p.reset()
		p.value = append(p.value, value...)
	}
}

func (p *pick) spill(opts spill.Options, _ int64) error {
	if len(p.value) < hugeText {
		return nil
	}
	var frame []byte
	p.file = spill.New(opts)
	for page := range slices.Chunk(p.value, diskPage) {
		frame = p.file.Frame(frame[:0], page)
		extent, err := p.file.Append(frame)
		if p.pages = p.pages.Extend(extent); err != nil {
			return err
		}
	}
	p.value, p.size = mem.Move(p.value[:diskPage], p.value, diskPage), len(p.value)
	return nil
}

// appendValue appends the whole value.
func (p *pick) appendValue(dst []byte) []byte {
	if p.file == nil {
		return append(dst, p.value...)
	}
	dst = slices.Grow(dst, p.size+hugeText)
	for reader := p.file.Reader(p.pages); ; {
		page, err := reader.Next()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				*p.err = err
			}
			return dst
		}
		dst = append(dst, page...)
	}
}

func (p *pick) merge(later part) { p.add(later.(*pick).value) }

func (p *pick) encode(dst []byte) []byte {
	if len(p.value) == 0 {
		return dst
	}
	return appendText(dst, p.value)
}

func (p *pick) decode(text []byte) ([]byte, bool) {
	if len(text) == 0 || text[0] == ';' {
		return text, true
	}
	value, rest, ok := cutText(text)
	if ok {
		p.add(value)
	}
	return rest, ok
}

// cost leaves out a partial result, which takes no more room for more rows.
func (p *pick) cost(partial bool) int64 {
	return int64(len(p.value)) * int64(bit(len(p.value) >= hugeText && !partial))
}
