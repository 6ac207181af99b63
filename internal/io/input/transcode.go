package input

// Decoding takes several times as long as all that is done with the text. So where an encoding can be cut without
// decoding it, each read is cut into pieces, and every core takes some. No goroutine outlasts the read.

import (
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/transform"
)

const (
	pieceSize = 16 << 10
	// growth is the most bytes of UTF-8 that a byte gives, as one that becomes U+FFFD does.
	growth = len(replacement)
)

// A transcoder reads text in an encoding as UTF-8.
type transcoder struct {
	from     io.Reader
	decoders []strictDecoder // for each core; the first has the state, if there is any
	// cut moves a multiple of 4 back to where a character starts. It is nil if only decoding can tell.
	cut func(raw []byte, at int) int

	raw, text []byte
	pieces    []piece // that are yet to be read
	room      []piece
	err       error
}

type piece struct {
	raw, text []byte // what is left of each
	err       error
}

// newTranscoder returns one that reads up to about size bytes at once.
func newTranscoder(from io.Reader, size int, charset encoding.Encoding, workers int) *transcoder {
	size += 64 // for a character that a read has cut, and to see the end
	t := &transcoder{from: from, cut: cutterOf(charset), raw: make([]byte, 0, size), text: make([]byte, size*growth)}
	for len(t.decoders) == 0 || t.cut != nil && len(t.decoders) < min(workers, size/pieceSize/4) {
		t.decoders = append(t.decoders, newStrictDecoder(charset))
	}
	return t
}

func cutterOf(charset encoding.Encoding) func(raw []byte, at int) int {
	if _, ok := charset.(*charmap.Charmap); ok {
		return func(_ []byte, at int) int { return at }
	}
	for _, mark := range marks {
		if mark.encoding != charset {
			continue
		}
		high := slices.Index([]byte(mark.bytes), 0xfe) // the place of that byte in a unit
		return func(raw []byte, at int) int {
			if len(mark.bytes) == 2 && raw[at-2+high]&^3 == 0xd8 { // the first half of a pair
				return at - 2
			}
			return at
		}
	}
	return nil
}

func (t *transcoder) Read(p []byte) (n int, err error) {
	for len(t.pieces) == 0 {
		if t.err != nil {
			return 0, t.err
		}
		t.fill()
	}
	for n < len(p) && len(t.pieces) > 0 {
		first := &t.pieces[0]
		copied := copy(p[n:], first.text)
		if n, first.text = n+copied, first.text[copied:]; len(first.text) == 0 {
			t.pieces = t.pieces[1:]
		}
	}
	return n, nil
}

func (t *transcoder) fill() {
	n, err := t.from.Read(t.raw[len(t.raw):cap(t.raw)])
	raw, pieces, start := t.raw[:len(t.raw)+n], t.room[:0], 0
	for at := pieceSize; len(t.decoders) > 1 && at < len(raw); at += pieceSize {
		end := t.cut(raw, at)
		pieces, start = append(pieces, piece{raw: raw[start:end], text: t.text[start*growth : end*growth]}), end
	}
	pieces = append(pieces, piece{raw: raw[start:], text: t.text[start*growth:]})
	var taken atomic.Int32
	decode := func(d strictDecoder) {
		for i := int(taken.Add(1)) - 1; i < len(pieces); i = int(taken.Add(1)) - 1 {
			p := &pieces[i]
			written, read, fault := d.Transform(p.text, p.raw, i < len(pieces)-1 || errors.Is(err, io.EOF))
			*p = piece{p.raw[read:], p.text[:written], fault}
		}
	}
	var helpers sync.WaitGroup
	for _, d := range t.decoders[1:min(len(t.decoders), len(pieces))] {
		helpers.Go(func() { decode(d) })
	}
	decode(t.decoders[0])
	helpers.Wait()
	t.raw, t.room, t.err = append(t.raw[:0], pieces[len(pieces)-1].raw...), pieces, err
	for i, p := range pieces {
		if p.err != nil && (err != nil || !errors.Is(p.err, transform.ErrShortSrc)) {
			if pieces = pieces[:i+1]; err == nil || errors.Is(err, io.EOF) {
				t.err = p.err
			}
			break
		}
	}
	t.pieces = slices.DeleteFunc(pieces, func(p piece) bool { return len(p.text) == 0 })
}
