package stream

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

type writes [][]byte

func (w *writes) Write(p []byte) (int, error) {
	*w = append(*w, bytes.Clone(p))
	return len(p), nil
}

// A program can tell where the writes fall, so those must be the same too.
func TestAListIsWrittenAsItsRecordsAre(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	values := []string{"", "1", "\x01", "11", "\x02\x02", strings.Repeat("x", 200), strings.Repeat("y", longRecord+1)}
	for _, layout := range []Layout{{Separator: "\t"}, {Separator: "::"}, {NoKey: true}, {NoValue: true}} {
		var got, want writes
		lists, records := NewWriter(&got, layout), NewWriter(&want, layout)
		for range 100 {
			key, list := []byte(values[rng.IntN(4)]), []byte(nil)
			for range rng.IntN(4) {
				value := []byte(values[rng.IntN(len(values)-min(rng.IntN(8), 1))])
				for range 1 + rng.IntN(2+(1<<rng.IntN(18))/(1+len(value))) {
					list = AppendValue(list, value)
					_ = records.Put(key, value)
				}
			}
			for len(list) > 0 {
				value, count, rest := CutRun(list)
				list, _ = rest, lists.PutRun(key, value, count)
			}
		}
		if _, _ = lists.Flush(), records.Flush(); len(want) < 10 || !slices.EqualFunc(got, want, bytes.Equal) {
			t.Errorf("%+v: %d writes differ from the %d of single records", layout, len(got), len(want))
		}
	}
}
