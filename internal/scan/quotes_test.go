package scan

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// quoteFacts are all that a scan tells.
type quoteFacts struct {
	edges, ends, after            []uint64
	rows                          int
	stray, trailed, doubled, open bool
	multiline, hasCR              bool
}

func factsOf(q *Quotes) quoteFacts {
	return quoteFacts{q.Edges, q.Ends, q.After, q.Rows, q.Stray, q.Trailed, q.Doubled, q.Open, q.Multiline, q.HasCR}
}

func factsByBytes(lines []byte, open bool) quoteFacts {
	words := (len(lines) + chunk - 1) / chunk
	f := quoteFacts{edges: make([]uint64, words), ends: make([]uint64, words), after: make([]uint64, words), open: open}
	before := byte('\n')
	for i, b := range lines {
		word, bit := i/chunk, uint64(1)<<(i%chunk)
		switch {
		case b == '"':
			f.open = !f.open
			f.stray, f.doubled = f.stray || f.open && (before == 'a' || before == '\r'), f.doubled || f.open && before == '"'
		case f.open:
			f.multiline = f.multiline || b == '\n'
		case b == '\n':
			f.edges[word], f.ends[word], f.rows = f.edges[word]|bit, f.ends[word]|bit, f.rows+1
		case b == ',':
			f.edges[word] |= bit
		case before == '"':
			f.after[word], f.trailed = f.after[word]|bit, true
		}
		before, f.hasCR = b, f.hasCR || b == '\r'
	}
	return f
}

func TestQuotesAgreeWithALoopOverBytes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var q Quotes
	for range 5000 {
		var lines []byte
		for range rng.IntN(300) {
			lines = append(lines, []string{"a,", "aaa\n", ",", `"a,a",`, "\"a\na\"\n", `"",`}[rng.IntN(6)]...)
		}
		for i := 0; len(lines) > 0 && i < rng.IntN(3); i++ { // faults are rare, so that each is seen alone
			lines[rng.IntN(len(lines))] = "\"a\r"[rng.IntN(3)]
		}
		lines = append(lines, '\n')
		open := rng.IntN(4) == 0
		want := factsByBytes(lines, open)
		if q.Scan(lines, ',', '\n', open); !reflect.DeepEqual(factsOf(&q), want) {
			t.Fatalf("%q, open %v: got %v, want %v", lines, open, factsOf(&q), want)
		}
		q.reset(len(lines), open)
		q.classifyPortable(lines, 0, ',', '\n')
		if q.resolvePortable(); !reflect.DeepEqual(factsOf(&q), want) {
			t.Fatalf("%q, open %v: the portable code got %v, want %v", lines, open, factsOf(&q), want)
		}
	}
}

func TestEdgesOfAnyRangeAgreeWithALoopOverBytes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var q Quotes
	for range 1000 {
		var lines []byte
		fields := []string{"a,", "aaaaa\n", `"a,a",`, ","}[:3+rng.IntN(2)]
		for range 1 + rng.IntN(1<<rng.IntN(14)) {
			lines = append(lines, fields[rng.IntN(len(fields))]...)
		}
		lines[rng.IntN(len(lines))] = ','
		q.Scan(lines, ',', '\n', false)
		from := rng.IntN(len(lines))
		to := from + 1 + rng.IntN(len(lines)-from)
		want, ends := []uint32{7}, 0
		for at := from; at < to; at++ {
			if q.Edges[at/chunk]>>(at%chunk)&1 != 0 {
				want = append(want, uint32(at-from))
			}
			ends += int(q.Ends[at/chunk] >> (at % chunk) & 1)
		}
		if got, rows := q.AppendEdges([]uint32{7}, from, to); !slices.Equal(got, want) || rows != ends {
			t.Fatalf("%q from %d to %d: got %v and %d rows, want %v", lines, from, to, got, rows, want)
		}
	}
}

func BenchmarkQuotes(b *testing.B) {
	lines := bytes.Repeat([]byte("17,2024-05-06,21168.23,N,\"a note, of some length\"\n"), 300)
	b.SetBytes(int64(len(lines)))
	var q Quotes
	for b.Loop() {
		q.Scan(lines, ',', '\n', false)
	}
}

func BenchmarkEdges(b *testing.B) {
	lines := bytes.Repeat([]byte("17,2024-05-06,21168.23,N,\"a note, of some length\"\n"), 300)
	b.SetBytes(int64(len(lines)))
	var q Quotes
	q.Scan(lines, ',', '\n', false)
	var places []uint32
	for b.Loop() {
		places, _ = q.AppendEdges(places[:0], 0, len(lines))
	}
}
