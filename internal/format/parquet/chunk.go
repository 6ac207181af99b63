package parquet

import (
	"cmp"
	"errors"
	"sync"

	"github.com/parquet-go/parquet-go/format"

	"github.com/millrace/millrace/internal/problem"
)

// A chunk is one leaf of a row group. It finds its pages as cursors come to them, and frees each when every one
// of its rows has been released.
type chunk struct {
	file *File
	leaf *leaf
	meta *chunkEntry
	rows int64

	mu             sync.Mutex
	offset         int64 // of the first page that has not been found
	entries        int64 // in those that have
	first, last    *page // of which those before first are freed
	err            error
	dictionaryPage *page
	dictionary     func() (*dictionary, error)
}

func (f *File) newChunk(l *leaf, meta *chunkEntry, rows int64) (*chunk, error) {
	c := &chunk{file: f, leaf: l, meta: meta, rows: rows, offset: meta.data, last: new(page)}
	c.first = c.last
	if meta.dictionary > 0 && meta.dictionary < meta.data {
		c.offset = meta.dictionary
	}
	switch {
	case meta.encrypted:
		return nil, errEncrypted()
	case meta.elsewhere:
		return nil, problem.Hint(errors.New("its values are in another file"), "give the folder, and not the summary of it")
	case !meta.described || meta.physical != l.physical || c.offset < int64(len(magic)) || c.offset >= f.dataEnd:
		return nil, damaged("the footer does not say where its values are")
	}
	c.dictionary = sync.OnceValues(func() (dict *dictionary, err error) {
		err = guard(func() (err error) {
			dict, err = c.loadDictionary()
			return err
		})
		return dict, err
	})
	return c, nil
}

// pageWith returns the first page that has entries of a row, which has not been released. It looks from p on, or
// from the first if p is nil.
func (c *chunk) pageWith(row int64, p *page) (*page, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for p = cmp.Or(p, c.first); p.to <= row; {
		if err := c.findAfter(p); err != nil {
			return nil, err
		}
		if p = p.next; p == nil {
			return nil, damaged("it has fewer rows than its row group")
		}
	}
	return p, nil
}

// longest returns how long a value may be that a page takes from the dictionary, at no cost in its own size.
func (c *chunk) longest(p *page) (int, error) {
	if c.leaf.size > 0 || c.dictionaryPage == nil || p.encoding != format.RLEDictionary && p.encoding != oldDictionary {
		return c.leaf.size, nil
	}
	dict, err := c.dictionary()
	if err != nil {
		return 0, err
	}
	return dict.longest, nil
}

// pageAfter returns the page that follows p, or nil.
func (c *chunk) pageAfter(p *page) (*page, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	err := c.findAfter(p)
	return p.next, err
}

func (c *chunk) findAfter(p *page) error {
	for p.next == nil && c.entries < c.meta.entries && c.err == nil {
		c.err = guard(c.findPage)
	}
	if p.next == nil {
		return c.err
	}
	return nil
}

func (c *chunk) findPage() error {
	p, err := c.file.readHeader(c.offset)
	if err != nil {
		return err
	}
	c.offset = p.end()
	switch {
	case p.kind == format.DictionaryPage && c.dictionaryPage == nil && c.entries == 0:
		c.dictionaryPage = p
		return nil
	case p.kind == format.DictionaryPage:
		return damaged("it has fewer values than the footer says")
	case p.entries == 0:
		return nil
	}
	p.from, p.to = c.last.to, c.last.to+int64(p.entries)
	if c.leaf.rep > 0 {
		if err := c.countRows(p); err != nil {
			return err
		}
	}
	if c.entries += int64(p.entries); p.from < 0 || p.to > c.rows || c.entries > c.meta.entries {
		return damaged("it has more rows than its row group")
	}
	p.unread, c.last.next, c.last = p.to-p.from, p, p
	return nil
}

// countRows finds which rows a page of lists has, which only its levels tell.
func (c *chunk) countRows(p *page) error {
	if err := p.load(c); err != nil {
		return err
	}
	p.to = p.from
	var room [1024]uint32
	rep := p.rep
	for done := 0; done < p.entries; done += len(room) {
		levels := room[:min(len(room), p.entries-done)]
		if !rep.read(levels) {
			return errShortPage
		}
		if done == 0 && levels[0] != 0 {
			p.from--
		}
		p.to += int64(count(levels, 0))
	}
	return nil
}

func count(levels []uint32, level uint32) (n int) {
	for _, l := range levels {
		if l == level {
			n++
		}
	}
	return n
}

// release notes that a range of rows is done with.
func (c *chunk) release(from, to int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for p := c.first; p != nil && p.from < to; p = p.next {
		if p.to <= from {
			continue
		}
		if p.unread -= min(to, p.to) - max(from, p.from); p.unread == 0 {
			p.unload()
		}
	}
	for c.first.unread == 0 && c.first.next != nil {
		c.first = c.first.next
	}
	if c.first.unread == 0 && c.first.to == c.rows && c.entries == c.meta.entries && c.dictionaryPage != nil {
		c.dictionaryPage.memory.free()
	}
}

func (c *chunk) loadDictionary() (*dictionary, error) {
	p := c.dictionaryPage
	data, err := p.read(c.meta.codec)
	if err != nil {
		return nil, err
	}
	encoding := p.encoding
	if encoding == oldDictionary {
		encoding = format.Plain
	}
	if c.leaf.physical == format.Boolean {
		packed := hybrid{width: 1, packed: data, left: 8 * len(data)}
		var both [2]uint32
		packed.read(both[:])
		data = append(newBuffer(0), byte(both[0]), byte(both[1]))
	}
	v, err := p.memory.decode(c.leaf, encoding, data, p.entries)
	if err == nil && v.count != p.entries {
		err = errShortPage
	}
	return newDictionary(v, c.rows, &p.memory), err
}
