package extsort

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/scan"
)

type pair struct{ key, value string }

// randomPairs have keys that tie, share long starts, and differ only in trailing zeros.
func randomPairs(rng *rand.Rand) []pair {
	alphabet := []string{"\x00", "a", "\xff", "b", "\x01", strings.Repeat("shared", rng.IntN(60))}[:1+rng.IntN(6)]
	start := strings.Repeat("a", rng.IntN(2)*rng.IntN(20))
	longest := 1 + rng.IntN(14)
	pairs := make([]pair, rng.IntN(1<<rng.IntN(13)))
	for i := range pairs {
		if rng.IntN(100) > 0 {
			pairs[i].key = start
		}
		for range rng.IntN(longest) {
			pairs[i].key += alphabet[rng.IntN(len(alphabet))]
		}
		if pairs[i].value = fmt.Sprint(i); rng.IntN(50) == 0 {
			pairs[i].value += strings.Repeat(" long", rng.IntN(200))
		}
	}
	return pairs
}

var canAVX2 = scan.HasAVX2

// tinySorter needs only a few hundred records to spill and to merge in several passes. Some do without the vector code.
func tinySorter(t *testing.T, rng *rand.Rand, opts Options) *Sorter {
	t.Helper()
	opts.Spill = spill.Options{Dir: t.TempDir(), Codec: spill.Codec(rng.IntN(3))}
	opts.Memory = 1 << (8 + rng.IntN(14))
	scan.HasAVX2 = canAVX2 && rng.IntN(3) > 0
	s := New(opts)
	t.Cleanup(func() { scan.HasAVX2 = canAVX2 })
	t.Cleanup(s.Close)
	s.plan = plan{workers: 1 + rng.IntN(4), batch: 64 << rng.IntN(10), page: 16 << rng.IntN(8), arena: opts.Memory, merge: 256 << rng.IntN(8)}
	s.plan.collect, s.plan.largest, s.plan.span = s.plan.batch/2, s.plan.batch<<rng.IntN(2), 16<<rng.IntN(6)
	s.plan.rolling = opts.Memory >> rng.IntN(5)
	s.overflow.limit, s.overflow.page = longMark<<rng.IntN(6), 32<<rng.IntN(6)
	return s
}

func feed(rng *rand.Rand, s *Sorter, pairs []pair) error {
	worker, runs := s.NewWorker(), new(Runs)
	for batch := range slices.Chunk(pairs, 1+rng.IntN(500)) {
		simple := rng.IntN(2) == 0
		for _, p := range batch {
			if !simple {
				worker.Add([]byte(p.key), []byte(p.value))
			} else if err := s.Add([]byte(p.key), []byte(p.value)); err != nil {
				return err
			}
		}
		worker.Sort(runs)
		if err := s.Commit(runs); err != nil {
			return err
		}
	}
	return nil
}

func TestSorterAgreesWithAStableSort(t *testing.T) {
	for seed := range uint64(400) {
		rng := rand.New(rand.NewPCG(seed, 0))
		pairs := randomPairs(rng)
		opts := Options{Unique: rng.IntN(4) == 0, Limit: rng.IntN(3) / 2 * rng.IntN(1<<rng.IntN(10))}
		s := tinySorter(t, rng, opts)
		var got []pair
		err := feed(rng, s, pairs)
		if err == nil {
			err = s.Each(func(key, value []byte) error {
				got = append(got, pair{string(key), string(value)})
				return nil
			})
		}

		slices.SortStableFunc(pairs, func(a, b pair) int { return strings.Compare(a.key, b.key) })
		if opts.Unique {
			pairs = slices.CompactFunc(pairs, func(a, b pair) bool { return a.key == b.key })
		}
		if opts.Limit > 0 {
			pairs = pairs[:min(opts.Limit, len(pairs))]
		}
		if err != nil || !slices.Equal(got, pairs) {
			t.Fatalf("seed %d, %+v, %+v: error %v, %d records of %d", seed, opts, s.plan, err, len(got), len(pairs))
		}
	}
}

func TestJoiningKeepsTheBytesAndTheirOrder(t *testing.T) {
	joined := 0
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 2))
		pairs, s := randomPairs(rng), tinySorter(t, rng, Options{Join: true})
		got, want := map[string]string{}, map[string]string{}
		for _, p := range pairs {
			want[p.key] += p.value
		}
		var keys []string
		err := feed(rng, s, pairs)
		if err == nil {
			err = s.Each(func(key, value []byte) error {
				keys, got[string(key)] = append(keys, string(key)), got[string(key)]+string(value)
				return nil
			})
		}
		if err != nil || !slices.IsSorted(keys) || !maps.Equal(got, want) {
			t.Fatalf("seed %d, %+v: error %v, %d keys of %d", seed, s.plan, err, len(got), len(want))
		}
		joined += len(pairs) - len(keys)
	}
	if joined == 0 {
		t.Error("nothing was joined")
	}
}

func TestWholeKeysStayInOneBatch(t *testing.T) {
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 1))
		pairs, s := randomPairs(rng), tinySorter(t, rng, Options{WholeKeys: true})
		if err := feed(rng, s, pairs); err != nil {
			t.Fatal(err)
		}
		var previous []byte
		seen := 0
		err := Drain(s, func() func(*Records, *[][]byte) error {
			return func(records *Records, keys *[][]byte) error {
				*keys = nil
				for i := range records.Len() {
					key, _ := records.At(i)
					*keys = append(*keys, bytes.Clone(key))
				}
				return nil
			}
		}, func(keys *[][]byte) error {
			if seen > 0 && bytes.Compare(previous, (*keys)[0]) >= 0 {
				return fmt.Errorf("a batch starts with %q after %q", (*keys)[0], previous)
			}
			previous, seen = (*keys)[len(*keys)-1], seen+len(*keys)
			return nil
		})
		if err != nil || seen != len(pairs) {
			t.Fatalf("seed %d: error %v, %d records of %d", seed, err, seen, len(pairs))
		}
	}
}

func TestABatchWithOnlyAGiantKeyIsNotEmpty(t *testing.T) {
	s := New(Options{Memory: 1 << 20, Spill: spill.Options{Dir: t.TempDir()}})
	defer s.Close()
	worker := s.NewWorker()
	worker.Add(make([]byte, s.plan.huge+1), nil)
	if worker.Size() == 0 {
		t.Error("its size is 0, so a caller would drop it")
	}
}

func TestSortingABatchAllocatesNothing(t *testing.T) {
	s := New(Options{Memory: 1 << 20})
	worker, runs := s.NewWorker(), new(Runs)
	line := []byte("a key that is somewhat long\t1\n")
	if n := testing.AllocsPerRun(5, func() {
		for i := range 1000 {
			line[i%20] = byte(i)
			worker.AddWithin(line, 0, 27)
		}
		worker.Sort(runs)
		s.arena.unpin(runs.home)
		s.arena.reset()
	}); n > 0 {
		t.Errorf("%v allocations for a batch", n)
	}
}

// The ranges are learned from the first batch, and the keys after it need not be like it.
func TestDealtKeysThatDriftAreSorted(t *testing.T) {
	distributed := 0
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 3))
		s := tinySorter(t, rng, Options{})
		s.plan.batch, s.plan.collect, s.plan.largest, s.plan.span = 4<<10, 2<<10, 8<<10, 16
		pairs, start := make([]pair, 6000), "shared"
		for i := range pairs {
			if i > 600 && rng.IntN(700) == 0 {
				start = []string{"", "share", "shared", "shared7", "shore"}[rng.IntN(5)]
			}
			pairs[i] = pair{fmt.Sprint(start, rng.IntN(1<<14)), fmt.Sprint(i)}
		}
		var got []pair
		err := feed(rng, s, pairs)
		if err == nil {
			err = s.Each(func(key, value []byte) error {
				got = append(got, pair{string(key), string(value)})
				return nil
			})
		}
		slices.SortStableFunc(pairs, func(a, b pair) int { return strings.Compare(a.key, b.key) })
		if err != nil || !slices.Equal(got, pairs) {
			t.Fatalf("seed %d, %+v: error %v, %d records of %d", seed, s.plan, err, len(got), len(pairs))
		}
		if s.splitter.Load() != nil {
			distributed++
		}
	}
	if distributed < 20 {
		t.Errorf("only %d inputs were distributed", distributed)
	}
}

// rowsOf makes a text of rows that hold their keys, as a block does. A few are long, or have a key that starts otherwise.
func rowsOf(rng *rand.Rand, start string, rows int) (text []byte, keys, values []scan.Span) {
	for range rows {
		row, own := len(text), start
		if rng.IntN(200) == 0 {
			own = []string{"", "z", start[:len(start)/2]}[rng.IntN(3)]
		}
		text = append(text, "ahead"[:rng.IntN(6)]...)
		key := len(text)
		text = fmt.Append(text, own, rng.IntN(1<<12), "\x00\x00"[:rng.IntN(3)])
		keys = append(keys, scan.Span{Start: key, End: len(text)})
		text = fmt.Appendf(text, "%*d", rng.IntN(70)+rng.IntN(1000)/999*300, rng.Uint32())
		values = append(values, scan.Span{Start: row, End: len(text)})
	}
	return slices.Grow(text, slack), keys, values
}

func TestBorrowedRowsThatAreSpilledUnsortedComeBackInOrder(t *testing.T) {
	borrowed, unsorted := 0, 0
	for seed := range uint64(30) {
		rng := rand.New(rand.NewPCG(seed, 9))
		s := tinySorter(t, rng, Options{})
		s.opts.Spill.Codec = spill.None
		s.plan.batch, s.plan.collect, s.plan.largest, s.plan.span, s.plan.arena = 8<<10, 4<<10, 4<<10<<rng.IntN(4), 16, 64<<10
		worker, runs, start := s.NewWorker(), new(Runs), strings.Repeat("k", rng.IntN(2)*rng.IntN(70))
		var got, want []pair
		for range 25 {
			text, keys, values := rowsOf(rng, start, 1+min(rng.IntN(2000), 200))
			for i, value := range values {
				want = append(want, pair{string(text[keys[i].Start:keys[i].End]), string(text[value.Start:value.End])})
			}
			block := slices.Grow(append([]byte("before"), text...), slack)
			for first := 0; first < len(keys); first += 70 {
				end := min(first+70, len(keys))
				if worker.borrow(block, len("before"), keys[first:end], values[first:end]) {
					borrowed++
					continue
				}
				worker.repay()
				worker.AddAll(text, keys[first:end], text, values[first:end])
			}
			worker.Sort(runs)
			if err := s.Commit(runs); err != nil {
				t.Fatal(err)
			}
		}
		if slices.ContainsFunc(s.kept, func(b heldBatch) bool { return b.spilled != nil }) {
			unsorted++
		}
		err := s.Each(func(key, value []byte) error {
			got = append(got, pair{string(key), string(value)})
			return nil
		})
		slices.SortStableFunc(want, func(a, b pair) int { return strings.Compare(a.key, b.key) })
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("seed %d, %+v: error %v, %d records of %d", seed, s.plan, err, len(got), len(want))
		}
	}
	if borrowed < 500 || unsorted < 10 {
		t.Errorf("only %d batches were borrowed, and %d inputs spilled unsorted", borrowed, unsorted)
	}
}

func TestALargeMemoryKeepsItsOldestRecords(t *testing.T) {
	for _, records := range []int{20_000, 200_000} { // the second makes too many runs
		for _, keys := range []int{50, 1 << 20} { // only the second is distributed
			rng, pairs := rand.New(rand.NewPCG(1, 7)), make([]pair, records)
			for i := range pairs {
				pairs[i] = pair{fmt.Sprint(rng.IntN(keys)), fmt.Sprint(i)}
			}
			s := New(Options{Memory: 128 << 10, Workers: 2, Spill: spill.Options{Dir: t.TempDir()}})
			defer s.Close()
			s.plan.batch, s.plan.page, s.plan.span, s.plan.rolling, s.plan.largest = 2<<10, 256, 4<<10, 32<<10, 8<<10
			if err := feed(rng, s, pairs); err != nil {
				t.Fatal(err)
			}
			if kept := len(s.kept) > 0; kept != (records == 20_000) || len(s.runs) == 0 {
				t.Errorf("%d records of %d keys: %d batches are kept, beside %d runs", records, keys, len(s.kept), len(s.runs))
			}
			var got []pair
			err := s.Each(func(key, value []byte) error {
				got = append(got, pair{string(key), string(value)})
				return nil
			})
			slices.SortStableFunc(pairs, func(a, b pair) int { return strings.Compare(a.key, b.key) })
			if err != nil || !slices.Equal(got, pairs) {
				t.Errorf("%d records of %d keys: error %v, %d came back", records, keys, err, len(got))
			}
		}
	}
}

func TestALabelLiesBetweenItsNeighbours(t *testing.T) {
	for name, place := range map[string]func(rng *rand.Rand, n int) int{
		"ascending":  func(_ *rand.Rand, n int) int { return n },
		"descending": func(*rand.Rand, int) int { return 0 },
		"inwards":    func(_ *rand.Rand, n int) int { return n / 2 },
		"at random":  func(rng *rand.Rand, n int) int { return rng.IntN(n + 1) },
	} {
		rng, labels := rand.New(rand.NewPCG(1, 4)), [][]uint32{nil, nil}
		for n := range 1000 {
			at := 1 + place(rng, n)
			low, high := labels[at-1], labels[at]
			label := labelBetween(low, high)
			if slices.Compare(low, label) >= 0 || high != nil && slices.Compare(label, high) >= 0 || len(label) > 2+n/16 {
				t.Fatalf("%s: %v between %v and %v", name, label, low, high)
			}
			labels = slices.Insert(labels, at, label)
		}
	}
}

func TestAddAllKeepsKeysAndValues(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 6))
	text, other := make([]byte, 1<<12+slack), make([]byte, 1<<12+slack)
	for i := range text {
		text[i], other[i] = byte(rng.Uint32()), byte(rng.Uint32())
	}
	keys, values := make([]scan.Span, 5000), make([]scan.Span, 5000)
	for i := range keys {
		start := 9 + rng.IntN(1000)
		values[i] = scan.Span{Start: start, End: start + rng.IntN(1<<rng.IntN(10))}
		start += rng.IntN(20) - 2 // a key may start before its value, and end after it
		keys[i] = scan.Span{Start: start, End: start + rng.IntN(1<<rng.IntN(10))}
	}
	for _, keyText := range [][]byte{text, other} {
		var batch Batch
		batch.AddAll(keyText, keys, text, values)
		at := 0
		for i, span := range values {
			key, value, end := split(batch.data, at)
			if !bytes.Equal(key, keyText[keys[i].Start:keys[i].End]) || !bytes.Equal(value, text[span.Start:span.End]) {
				t.Fatalf("record %d, of key %v and value %v, has %d and %d bytes", i, keys[i], span, len(key), len(value))
			}
			at = end
		}
		if at != batch.Size() {
			t.Errorf("the records end at %d of %d", at, batch.Size())
		}
	}
}
