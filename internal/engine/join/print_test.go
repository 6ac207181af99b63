package join

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/scan"
)

func TestPrintShortAgreesWithItsTwin(t *testing.T) {
	rng, shape, data := rand.New(rand.NewPCG(1, 2)), &Shape{End: []byte("\n")}, make([]byte, 1<<10)
	for i := range data {
		data[i] = byte(rng.Uint32())
	}
	shape.Suspect['#'] = true
	for trial := range 1000 {
		texts, heads := make([]scan.Span, 20), make([]int64, 20)
		for i := range texts {
			start := rng.IntN(800)
			texts[i] = scan.Span{Start: start, End: start + rng.IntN(2*shortText+2)}
			heads[i] = int64(uint64(inline+rng.IntN(longestInline+1))<<56 | rng.Uint64()>>8)
			if odd := rng.IntN(50); odd < 6 {
				heads[i] = []int64{0, dropped}[min(odd, 1)]
			}
		}
		got, want := make([]byte, 3, 21*shortLine), make([]byte, 3, 21*shortLine)
		size, done := printShort(got, data, texts, heads, shape)
		if wantSize, wantDone := printShortPortable(want, data, texts, heads, shape); done != wantDone || !bytes.Equal(got[:size], want[:wantSize]) {
			t.Fatalf("trial %d: %d rows made %q, want %d and %q", trial, done, got[:size], wantDone, want[:wantSize])
		}
	}
}

func TestARowThatIsDroppedNeedNotBePrintable(t *testing.T) {
	var out strings.Builder
	j := New(Options{Shape: Shape{Pieces: 1, End: []byte("\n")}, Memory: 1 << 20, Workers: 1}, &out)
	defer j.Close()
	if err := build(j, batches([]testRow{{"a", "+"}}, false)); err != nil {
		t.Fatal(err)
	}
	left, prober, result := batches([]testRow{{"a", "1"}, {"b", "2"}, {"a", "3"}, {"a", "4"}}, false)[0], j.NewProber(), new(Result)
	for range 2 { // the second time it is known that most rows match
		err := prober.Probe(result, left.Keys, func(rows []uint32) (batch.Column, error) {
			if slices.Contains(rows, 1) {
				return batch.Column{}, errors.New("unprintable")
			}
			return textsOf(left)(rows)
		})
		if err := errors.Join(err, j.Commit(result)); err != nil {
			t.Fatal(err)
		}
	}
	if want := strings.Repeat("1+\n3+\n4+\n", 2); out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
