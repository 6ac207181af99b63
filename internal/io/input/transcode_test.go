package input

import (
	"bytes"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
)

func TestPiecesDecodeAsTheWholeDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for text.Len() < 6*pieceSize {
		text.WriteString([]string{"a", "\n", "é", "日", "😀", "😀", replacement}[rng.IntN(7)])
	}
	charsets := []encoding.Encoding{marks[1].encoding, marks[2].encoding}
	for _, name := range []Encoding{"utf-16le", "utf-16be", "latin1", "gb18030", "iso-2022-jp"} {
		charsets = append(charsets, name.Charset())
	}
	for i, charset := range charsets {
		if cuts := cutterOf(charset) != nil; cuts != (i < 5) {
			t.Errorf("%v is cut: %v", charset, cuts)
		}
		raw, _ := encoding.ReplaceUnsupported(charset.NewEncoder()).Bytes([]byte(text.String()))
		raw = append(raw, 0xd8) // which leaves most of them cut off
		want, _ := io.ReadAll(transform.NewReader(bytes.NewReader(raw), newStrictDecoder(charset)))
		uneven := io.MultiReader(bytes.NewReader(raw[:2*pieceSize+3]), iotest.OneByteReader(bytes.NewReader(raw[2*pieceSize+3:][:50])), bytes.NewReader(raw[2*pieceSize+53:]))
		for _, from := range []io.Reader{bytes.NewReader(raw), uneven} {
			if got, err := io.ReadAll(newTranscoder(from, 16*pieceSize, charset, 3)); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%v gives %d bytes and %v, and as a whole %d", charset, len(got), err, len(want))
			}
		}
	}
}
