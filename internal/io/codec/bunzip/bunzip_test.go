package bunzip

import (
	"bytes"
	"compress/bzip2"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	writer "github.com/dsnet/compress/bzip2"

	"github.com/millrace/millrace/internal/scan"
)

func pack(tb testing.TB, text []byte, level int) []byte {
	tb.Helper()
	var packed bytes.Buffer
	w, err := writer.NewWriter(&packed, &writer.WriterConfig{Level: level})
	if err != nil {
		tb.Fatal(err)
	}
	if _, err := w.Write(text); errors.Join(err, w.Close()) != nil {
		tb.Fatal(err)
	}
	return packed.Bytes()
}

func lines(n int) (text []byte) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range n {
		text = fmt.Appendf(text, "word%x\t%d\n", rng.IntN(1000)*7919, rng.IntN(100000))
	}
	return text
}

func unpack(packed []byte, workers int) ([]byte, error) {
	return io.ReadAll(NewReader(bytes.NewReader(packed), workers))
}

// spellingAMarker returns text whose block lists the bytes in use with the very bits of a marker.
func spellingAMarker(marker uint64) (text []byte) {
	for bit := range markerBits {
		if marker>>(markerBits-1-bit)&1 == 1 {
			text = append(text, byte(bit))
		}
	}
	return bytes.Repeat(text, 6000)
}

func TestTextsComeBackWithoutVectors(t *testing.T) {
	defer func(had bool) { scan.HasAVX2 = had }(scan.HasAVX2)
	scan.HasAVX2 = false
	TestTextsComeBack(t)
}

func TestTextsComeBack(t *testing.T) {
	noise, runs := make([]byte, 150_000), []byte{}
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for length := range 600 {
		runs = append(runs, bytes.Repeat([]byte{byte(length % 5)}, length)...)
	}
	for name, text := range map[string][]byte{
		"empty": nil, "one": {'a'}, "four": []byte("aaaa"), "lines": lines(20000), "noise": noise, "runs": runs,
		"zeros": make([]byte, 6<<20), "periodic": bytes.Repeat([]byte("ab\n"), 50000),
		"false block": spellingAMarker(blockMarker), "false end": spellingAMarker(endMarker),
	} {
		packed := pack(t, text, 1)
		for _, workers := range []int{1, 3} {
			twice := slices.Concat(packed, packed, make([]byte, workers/3*(longestPiece+9)))
			if got, err := unpack(twice, workers); err != nil || !bytes.Equal(got, slices.Concat(text, text)) {
				t.Errorf("%s, %d workers: %d bytes of %d, error %v", name, workers, len(got), 2*len(text), err)
			}
		}
		if got, err := io.ReadAll(NewReader(iotest.OneByteReader(bytes.NewReader(packed)), 2)); err != nil || !bytes.Equal(got, text) {
			t.Errorf("%s, byte by byte: %d bytes of %d, error %v", name, len(got), len(text), err)
		}
	}
}

func TestARandomisedBlock(t *testing.T) {
	packed, _ := base64.StdEncoding.DecodeString("QlpoOTFBWSZTWfFhYSOAC93BAAAweAgwALYiGAE1KjICkpDT6HQq80hWwqtlVbAGyku5Uq5glzBJtVWwC5JotktlsI7KkndCk2lRbFNpRsItlC6H4u5IpwoSHiwsJGA=")
	if got, err := unpack(packed, 1); err != nil || strings.Count(string(got), "k\t") != 30 {
		t.Errorf("%.80q, error %v", got, err)
	}
}

func TestDamageIsNeverTakenForText(t *testing.T) {
	text := lines(30)
	packed := pack(t, text, 1)
	for size := range packed {
		if _, err := unpack(packed[:size], 2); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("cut at %d of %d: error %v", size, len(packed), err)
		}
		failure := errors.New("the disk failed")
		if _, err := io.ReadAll(NewReader(io.MultiReader(bytes.NewReader(packed[:size]), iotest.ErrReader(failure)), 2)); !errors.Is(err, failure) {
			t.Errorf("a read fails at %d: error %v", size, err)
		}
	}
	for bit := range 8 * len(packed) {
		damaged := slices.Clone(packed)
		damaged[bit/8] ^= 1 << (bit % 8)
		if got, err := unpack(damaged, 2); err == nil && !bytes.Equal(got, text) {
			t.Errorf("bit %d is flipped, and the text is %q", bit, got)
		}
	}
	for _, tail := range []string{"junk", "\x00\x00junk", "\x00" + string(packed), string(packed[4:]), "BZh9"} {
		if _, err := unpack(slices.Concat(packed, []byte(tail)), 2); err == nil {
			t.Errorf("%.12q may follow a stream", tail)
		}
	}
}

func TestReadingFromTheMiddleStartsAtTheNextBlock(t *testing.T) {
	packed := slices.Concat(pack(t, lines(9000), 1), pack(t, spellingAMarker(blockMarker), 1), pack(t, spellingAMarker(endMarker), 1))
	var text []byte
	textBefore := map[int]int{} // by where a block starts
	for z, buffer := NewReader(bytes.NewReader(packed), 1), make([]byte, 1<<20); ; {
		n, err := z.Read(buffer)
		if err != nil {
			break
		}
		textBefore[int(z.BlockStart())], text = len(text), append(text, buffer[:n]...)
	}
	if len(textBefore) != 6 {
		t.Fatalf("blocks: %v", textBefore)
	}
	for start := range textBefore {
		for _, from := range []int{start - 4, start - 1, start, start + 1} {
			want := len(text)
			for other, before := range textBefore {
				if other >= from {
					want = min(want, before)
				}
			}
			if got, err := io.ReadAll(NewMidFileReader(bytes.NewReader(packed[from:]), 2)); err != nil || !bytes.Equal(got, text[want:]) {
				t.Errorf("from %d: %d bytes, want %d; error %v", from, len(got), len(text)-want, err)
			}
		}
	}
}

func FuzzAgainstTheStandardLibrary(f *testing.F) {
	f.Add(pack(f, lines(20), 1))
	f.Fuzz(func(t *testing.T, packed []byte) {
		got, err := unpack(packed, 2)
		if want, theirs := io.ReadAll(bzip2.NewReader(bytes.NewReader(packed))); theirs == nil && err == nil && !bytes.Equal(got, want) {
			t.Errorf("%q, want %q", got, want)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	text := lines(200_000)
	packed := pack(b, text, 9)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := io.Copy(io.Discard, NewReader(bytes.NewReader(packed), 1)); err != nil {
			b.Fatal(err)
		}
	}
}
