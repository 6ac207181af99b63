package parquet

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/s2"

	"github.com/millrace/millrace/internal/batch"
)

// mixedPage has stretches of all that makes for different elements.
func mixedPage(rng *rand.Rand) (page []byte) {
	for range rng.IntN(12) {
		n, step := rng.Uint64(), uint64(1)<<rng.IntN(40)
		for range rng.IntN(1 << rng.IntN(10)) {
			switch n += rng.Uint64N(step); step % 7 {
			case 1:
				page = binary.LittleEndian.AppendUint64(page, n)
			case 2:
				page = append(page, byte(rng.Uint32()))
			default:
				for back, left := 1+rng.IntN(1<<rng.IntN(13)), rng.IntN(80); back <= len(page) && left > 0; left-- {
					page = append(page, page[len(page)-back])
				}
				page = append(page, byte(n))
			}
		}
	}
	return page
}

func TestSnappyUnpacksAsTheLibraryDoes(t *testing.T) {
	rng, hasVector := rand.New(rand.NewPCG(1, 2)), unpackSnappyVector(newBuffer(1), append(newBuffer(0), 0, 'a'))
	if !hasVector {
		t.Skip("the library does all on this machine")
	}
	for trial := range 3000 {
		page := mixedPage(rng)
		encode := []func(dst, src []byte) []byte{s2.EncodeSnappy, s2.EncodeSnappyBetter}[rng.IntN(2)]
		src := append(newBuffer(0), encode(nil, page)...)
		_, head := binary.Uvarint(src)
		isSound := trial%2 == 0 || len(page) == 0
		if !isSound {
			src[head+rng.IntN(len(src)-head)] ^= 1 << rng.IntN(8)
			src = src[:len(src)-rng.IntN(2)]
		}
		want, err := s2.Decode(nil, src)

		const fence = 64
		room := bytes.Repeat([]byte{0xa5}, fence+len(page)+batch.Slack+fence)
		dst := room[fence:][:len(page)]
		switch done := unpackSnappyVector(dst, append(newBuffer(len(src))[:0], src[head:]...)); {
		case done && (err != nil || !bytes.Equal(dst, want)):
			t.Fatalf("trial %d: other bytes than the library's, whose error is %v", trial, err)
		case !done && isSound && len(page) < 1<<16:
			t.Fatalf("trial %d: a sound page was left to the library", trial)
		case bytes.Count(room[:fence], []byte{0xa5})+bytes.Count(room[len(room)-fence:], []byte{0xa5}) != 2*fence:
			t.Fatalf("trial %d: it wrote outside the page and its slack", trial)
		}
	}
}
