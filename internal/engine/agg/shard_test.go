package agg

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/scan"
)

// scattered returns the keys below n, in an order that looks random.
func scattered(n int) func(row int) int { return func(row int) int { return row * 7919 % n } }

// A shardCase takes the shards down one path.
type shardCase struct {
	keyOf            func(row int) int
	start            string // of most keys
	byHash, longKeys bool
	memory           int
	spills, handedOn bool
	printed          share // by the set itself
}

type share string

const none, some, all share = "none", "some", "all"

func TestShardsKeepEveryRow(t *testing.T) {
	for name, c := range map[string]shardCase{
		"in memory":             {keyOf: scattered(60_001), memory: 1 << 30, printed: all},
		"with a shared start":   {keyOf: scattered(60_001), start: "https://example.org/", memory: 1 << 30, printed: all},
		"aggregated in place":   {keyOf: scattered(5003), memory: 4 << 20, printed: all},
		"on disk":               {keyOf: scattered(150_001), memory: 4 << 20, spills: true, printed: all},
		"by hash":               {keyOf: scattered(60_001), byHash: true, memory: 1 << 30, printed: none},
		"by hash, on disk":      {keyOf: scattered(150_001), byHash: true, memory: 4 << 20, spills: true, printed: none},
		"keys too long":         {keyOf: scattered(60_001), longKeys: true, memory: 1 << 30, printed: none},
		"handed on on the way":  {keyOf: scattered(150_001), memory: 4 << 20, handedOn: true, printed: none},
		"ascending keys":        {keyOf: func(i int) int { return 1e6 + i }, memory: 1 << 30, printed: none},
		"one key has most rows": {keyOf: func(i int) int { return i * (i % 50 / 49) }, memory: 4 << 20, printed: none},
		"a range is crowded": {keyOf: func(i int) int {
			if i > learnedRows && i%40 == 0 {
				return 50_000_000 + i
			}
			return i * 7919 % 20_011
		}, memory: 8 << 20, printed: some},
	} {
		t.Run(name, c.test)
	}
}

// A model is the count, sum and minimum of each key.
type model map[string][3]int64

// lines returns some of the case's rows, and adds them to a model.
func (c shardCase) lines(want model, first, end int) (lines []byte) {
	for i := first; i < end; i++ {
		id := c.keyOf(i)
		key := c.start + strconv.Itoa(id)
		switch id % 1000 {
		case 1, 2:
			key += strings.Repeat("k", id%1000*20)
		case 3:
			key = key[len(c.start)/2:] + strings.Repeat("k", 300*int(bit(c.longKeys)))
		}
		value := (int64(i%7) - 3) << (i % 41)
		lines = fmt.Appendf(lines, "%s\t%d\n", key, value)
		old, known := want[key]
		if !known {
			old[2] = value
		}
		want[key] = [3]int64{old[0] + 1, old[1] + value, min(old[2], value)}
	}
	return lines
}

// fill gives the rows to three tables. The last shards only at the end, if ever.
func (c shardCase) fill(set *TableSet, want model, spill func(*Table) error) error {
	for worker, rows := range []int{40_000 + 90_000*int(bit(c.memory < 1<<30)), 10_000, 100} {
		table := set.Add(1<<30, spill)
		table.memory, table.sequence = c.memory, nil
		err := addLines(table, c.lines(want, 0, min(rows, learnedRows)))
		if err == nil && rows > learnedRows {
			err = table.activate()
			if c.handedOn && worker == 0 {
				table.memory = 1 // for which any list of what is on disk is too long
			}
			err = errors.Join(err, addLines(table, c.lines(want, learnedRows, rows)))
		}
		if err != nil {
			return err
		}
		if c.printed == some {
			table.memory = 1 << 20 // which leaves a shard a few thousand keys
		}
	}
	return nil
}

func (c shardCase) test(t *testing.T) {
	want, plan := model{}, newPlan(t, "count,sum,min", false)
	plan.Spill.Dir = t.TempDir()
	set, spilled, turn := plan.NewTableSet(Order(bit(c.byHash))), plan.NewTable(1<<30, nil), new(sync.Mutex)
	defer spilled.Close()
	defer set.Close()
	err := c.fill(set, want, func(full *Table) error {
		turn.Lock()
		defer turn.Unlock()
		return spilled.Absorb(full)
	})
	if spills := len(set.tables[0].spilled) > 0; err != nil || spills != c.spills || c.handedOn && spilled.keys.Len() < 10_000 {
		t.Fatalf("spilled: %v, handed on: %d keys (%v)", spills, spilled.keys.Len(), err)
	}
	var inOrder, rest strings.Builder
	_, err = set.Finish(&inOrder)
	if err := errors.Join(err, spilled.WriteResults(&rest)); err != nil {
		t.Fatal(err)
	}
	if (inOrder.Len() == 0) != (c.printed == none) || (rest.Len() == 0) != (c.printed == all) {
		t.Errorf("printed %d bytes and spilled %d; want %s printed", inOrder.Len(), rest.Len(), c.printed)
	}
	got := append(slices.Collect(strings.Lines(inOrder.String())), slices.Sorted(strings.Lines(rest.String()))...)
	if len(got) != len(want) {
		t.Fatalf("%d keys, want %d", len(got), len(want))
	}
	for i, key := range slices.Sorted(maps.Keys(want)) {
		if w := want[key]; got[i] != fmt.Sprintf("%s\t%d\t%d\t%d\n", key, w[0], w[1], w[2]) {
			t.Fatalf("line %d is %q, want %s with %v", i, got[i], key, w)
		}
	}
}

// learnedRows is how many rows a table of these tests has when it starts to shard.
const learnedRows = 4000

func TestOnlyManyKeysWithFewRepeatsAreSharded(t *testing.T) {
	plan := newPlan(t, "count", false)
	for repeats, want := range map[int]bool{1: true, 2: false} {
		var lines []byte
		for i := range 80_000 * repeats {
			lines = fmt.Appendf(lines, "%d\n", i/repeats)
		}
		set := plan.NewTableSet(ByBytes)
		table := set.Add(leastForShards, discard)
		table.sequence = nil
		if err := addLines(table, lines); err != nil || table.active != want {
			t.Errorf("%d rows for each key: sharded is %v (%v)", repeats, table.active, err)
		}
		set.Close()
	}
}

func TestRangesFindTheFirstThatIsNotBelowAKey(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, alphabet := range []string{"a", "ab", "0123456789", "\x00az\xff"} {
		var keys batch.Builder
		for range 2003 {
			text := keys.Data
			for range random.IntN(12) {
				text = append(text, alphabet[random.IntN(len(alphabet))])
			}
			keys.Add(text)
		}
		data, r, words := keys.Done().Data, new(ranges), make([]uint64, len(keys.Spans))
		firstWordsPortable(words, data[:cap(data)], keys.Spans)
		fill(r.highest[:], math.MaxUint64)
		copy(r.highest[:], slices.Sorted(slices.Values(words[:shards-1])))
		r.index()
		got, twin := make([]uint32, len(words)), make([]uint32, len(words))
		r.find(got, nil, data, keys.Spans)
		r.searchPortable(twin, words)
		for i, word := range words {
			if want, _ := slices.BinarySearch(r.highest[:], word); int(got[i]) != want || int(twin[i]) != want {
				t.Fatalf("%q is in shard %d and %d, want %d", keys.At(i), got[i], twin[i], want)
			}
		}
	}
}

func TestRowLoopsMatchTheirPortableTwins(t *testing.T) {
	const rows, room = 400, 9000
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		b := &vectors{data: make([]byte, 400), inputs: make([][]decimal.Small, 1+seed%3)}
		for i := range b.data {
			b.data[i] = byte(random.Uint32())
		}
		targets := make([]uint32, rows)
		for i := range targets {
			start := random.IntN(100)
			b.keys = append(b.keys, scan.Span{Start: start, End: start + random.IntN([]int{26, 70, 260}[seed%4%3])})
			targets[i] = random.Uint32N(2)
			for cell := range b.inputs {
				b.inputs[cell] = append(b.inputs[cell], decimal.Small(int64(random.Uint64())>>random.IntN(64)))
			}
		}
		pool, twinPool := make([]byte, 2*room), make([]byte, 2*room)
		tails := [shards]tail{{0, 0, room}, {room, room, 2 * room}}
		twinTails := tails
		done := appendRows(pool, &tails, targets, b, 1)
		if done != appendRowsPortable(twinPool, &twinTails, targets, b, 1) || tails != twinTails || !bytes.Equal(pool[:tails[0].at], twinPool[:tails[0].at]) {
			t.Fatalf("seed %d: the pages differ", seed)
		}
		var want []string
		for i := 1; i < done; i++ {
			if targets[i] == 0 {
				want = append(want, describeRow(b, i))
			}
		}
		for _, decode := range []func(*vectors, int, int) (int, int){decodeRows, decodeRowsPortable} {
			if got := decodeAll(decode, pool[:tails[0].at], len(b.inputs)); !slices.Equal(got, want) {
				t.Fatalf("seed %d: read back %q, want %q", seed, got, want)
			}
		}
	}
}

func describeRow(b *vectors, i int) string {
	text := bytes.Clone(b.key(i))
	for _, input := range b.inputs {
		text = fmt.Append(text, " ", input[i])
	}
	return string(text)
}

func decodeAll(decode func(*vectors, int, int) (int, int), page []byte, cells int) (rows []string) {
	b := &vectors{data: page[:cap(page)], keys: make([]scan.Span, 7)}
	for range cells {
		b.inputs = append(b.inputs, make([]decimal.Small, len(b.keys)))
	}
	for at := 0; at < len(page); {
		var n int
		n, at = decode(b, at, len(page))
		for i := range n {
			rows = append(rows, describeRow(b, i))
		}
	}
	return rows
}

// The lists of different values are compacted on the way, and the tables have numbered the values differently.
func TestAUnionCountsDifferentValuesOnce(t *testing.T) {
	random, set := rand.New(rand.NewPCG(1, 2)), newPlan(t, "distinct", false).NewTableSet(ByBytes)
	defer set.Close()
	var seen [3][90_000]bool
	for _, rows := range []int{firstCompaction/4 + 1000, 20_000} {
		var lines []byte
		for range rows {
			key := random.IntN(len(seen))
			value := random.IntN(len(seen[0]) >> (6 * key))
			seen[key][value], lines = true, fmt.Appendf(lines, "%d\t%0*d\n", key, value%30, value)
		}
		if err := addLines(set.Add(1<<30, nil), lines); err != nil {
			t.Fatal(err)
		}
	}
	var got, want strings.Builder
	for key := range seen {
		fmt.Fprintf(&want, "%d\t%d\n", key, len(slices.DeleteFunc(seen[key][:], func(is bool) bool { return !is })))
	}
	if _, err := set.Finish(&got); err != nil || got.String() != want.String() || set.tables[0].table.distinct.kept == 0 {
		t.Errorf("got %q (%v), want %q", &got, err, &want)
	}
}

// Each worker's sums fit their cells. Added up they do not, and the groups that they become may outgrow the set's memory.
func TestTablesMaySpillWhileTheyAreAddedUp(t *testing.T) {
	const keys, columns, value = 2000, 16, 99_999_999_999_999_999
	var sums, want []string
	var lines []byte
	for column := range columns {
		sums = append(sums, fmt.Sprintf("sum:%d", 2+column))
	}
	line := func(key, n int) string {
		return fmt.Sprintf("%04d%s\n", key, strings.Repeat("\t"+strconv.Itoa(n), columns))
	}
	for key := range keys {
		lines, want = append(lines, line(key, value)+line(key, value)...), append(want, line(key, 4*value))
	}
	for memory, spills := range map[int64]bool{1 << 20: true, 1 << 30: false} {
		plan := newPlan(t, strings.Join(sums, ","), false)
		set, spilled, turn := plan.NewTableSet(ByBytes), plan.NewTable(1<<30, nil), new(sync.Mutex)
		defer spilled.Close()
		defer set.Close()
		for range 2 {
			table := set.Add(memory, func(full *Table) error {
				turn.Lock()
				defer turn.Unlock()
				return spilled.Absorb(full)
			})
			table.sequence = nil
			if err := addLines(table, lines); err != nil || table.strays {
				t.Fatalf("spilled before the end: %v (%v)", table.strays, err)
			}
		}
		var out strings.Builder
		written, err := set.Finish(&out)
		if err := errors.Join(err, spilled.WriteResults(&out)); err != nil || written == spills || set.tables[1].strays {
			t.Fatalf("in %d bytes: written is %v, and the second table has spilled: %v (%v)", memory, written, set.tables[1].strays, err)
		}
		if got := slices.Sorted(strings.Lines(out.String())); !slices.Equal(got, want) {
			t.Errorf("in %d bytes: %d lines that start with %q, want %d with %q", memory, len(got), got[:min(len(got), 1)], keys, want[0])
		}
	}
}
