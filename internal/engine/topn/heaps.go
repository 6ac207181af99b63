package topn

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/sys/mem"
)

// heaps keep the rows with the lowest keys in each group, for one worker, which offers rows in input order.
//
// A group's rows form a binary heap with the worst on top. The first eight bytes of that row's key, the bar, lie
// beside the group's own key in the table, so that most rows are dropped after one comparison and one cache miss.
type heaps struct {
	top    int
	unique bool // no two rows of a group have equal keys
	rows   int  // that are held

	table   *keytable.Table[int64] // its cells are the bar, above which no row's key can start, and a group
	entries []entry                // the heaps; one that grows moves to the end
	records []byte
	arena   mem.Arena
	likely  []uint32
}

// A group says where its heap lies among the entries.
type group int64

func newGroup(start, count int) group { return group(start<<32 | count) }

func (g group) start() int { return int(g >> 32) }
func (g group) count() int { return int(uint32(g)) }

func (h *heaps) heapOf(g group) []entry { return h.entries[g.start():][:g.count()] }

// An entry is a row in a heap.
type entry struct {
	word uint64 // the first eight bytes of its key
	at   int    // where its record starts
}

// A record is a row's place in the input, in eight bytes; in four bytes each, the room that follows, the length of the
// key and that of the printed row; and then those two. A row that displaces another takes over its room, if it fits.
const recordHeader = 8 + 3*4

// longestScanned is the largest heap that is searched for an equal key.
const longestScanned = 64

func newHeaps(top int, unique bool, limit int) *heaps {
	return &heaps{top: top, unique: unique, table: keytable.New([]int64{-1, 0}, limit), arena: mem.Arena{Limit: limit}}
}

// isFull leaves room for the table's index to grow once more.
func (h *heaps) isFull() bool {
	const entrySize = 16
	return h.table.Size()+h.table.Used()/2+entrySize*len(h.entries)+len(h.records) > h.arena.Limit || len(h.entries) > math.MaxInt32/4
}

// clear gives the memory back, since the next rows may need more of one array and less of another.
func (h *heaps) clear() {
	h.table.Close()
	h.arena.Free()
	h.entries, h.records, h.rows = nil, nil, 0
}

// number returns the number of each group, and makes an empty heap for those that are new.
func (h *heaps) number(hashed *keytable.Batch, data []byte, groups []batch.Span) ([]uint32, error) {
	h.table.Hash(hashed, data, groups)
	defer hashed.Release()
	return h.table.Insert(hashed)
}

// firstWord returns the first eight bytes of a key, padded with zeros. They must be within its capacity.
func firstWord(key []byte) uint64 {
	return binary.BigEndian.Uint64(key[:8]) &^ (math.MaxUint64 >> (8 * uint(len(key))))
}

// A candidate is a row that has passed the bar of its group, the group's number, and where its heap started then.
type candidate struct{ row, number, start uint32 }

// screen appends those of some rows from first on that pass the bar of their group, and starts to fetch their heaps.
func (h *heaps) screen(passed []candidate, first int, numbers []uint32, data []byte, keys []batch.Span) []candidate {
	bars, stride := h.table.AllCells()
	h.likely = h.likely[:0]
	for from := 0; from < len(keys); from += 64 {
		above := aboveBars(numbers[from:], bars, stride, data, keys[from:min(from+64, len(keys))])
		for under := ^above; under != 0; under &= under - 1 {
			i := from + bits.TrailingZeros64(under)
			start := uint32(group(bars[int(numbers[i])*stride+1]).start())
			passed, h.likely = append(passed, candidate{uint32(first + i), numbers[i], start}), append(h.likely, start)
		}
	}
	keytable.Prefetch(h.entries, h.likely, 1)
	return passed
}

// fetchRecords starts to fetch the worst record of each candidate's heap.
func (h *heaps) fetchRecords(some []candidate) {
	if len(h.entries) == 0 {
		return
	}
	h.likely = h.likely[:0]
	for _, c := range some {
		at := uint32(h.entries[c.start].at)
		h.likely = append(h.likely, at, at+cacheLine, at+recordHeader+cacheLine)
	}
	keytable.Prefetch(h.records, h.likely, 1)
}

const cacheLine = 64

// aboveBars has a bit for each of up to 64 rows, which is clear if the row passes. It neither branches on that
// nor stores by it, so that no row's cache miss waits for another's.
//
//go:noinline
func aboveBars(numbers []uint32, bars []int64, stride int, data []byte, keys []batch.Span) uint64 {
	numbers, mask := numbers[:len(keys)], uint64(math.MaxUint64)
	for i, key := range slices.Backward(keys) {
		_, above := bits.Sub64(uint64(bars[int(numbers[i])*stride]), firstWord(data[key.Start:key.End]), 0)
		mask = 2*mask + above
	}
	return mask
}

// offer keeps a row if its group has room, or holds a worse one.
func (h *heaps) offer(number int, key []byte, place uint64, printed []byte) error {
	cells, word := h.table.Cells(number), firstWord(key)
	heap := h.heapOf(group(cells[1]))
	full := len(heap) == h.top
	if full && (word > heap[0].word || word == heap[0].word && bytes.Compare(key, h.keyOf(heap[0])) >= 0) {
		return nil
	}
	if h.unique && slices.ContainsFunc(heap, func(e entry) bool { return e.word == word && bytes.Equal(key, h.keyOf(e)) }) {
		return nil
	}
	at := -1
	if full {
		at = heap[0].at
	}
	at, err := h.store(at, key, place, printed)
	if err != nil {
		return err
	}
	if full {
		heap[0] = entry{word, at}
		h.sink(heap, 0)
	} else if heap, err = h.push((*group)(&cells[1]), entry{word, at}); err != nil {
		return err
	}
	if len(heap) == h.top {
		cells[0] = int64(heap[0].word)
	}
	return nil
}

// push adds an entry to a group that is not full. Its entries are put in order only once it is.
func (h *heaps) push(g *group, e entry) ([]entry, error) {
	start, count := g.start(), g.count()
	if count == 0 || count >= 4 && count&(count-1) == 0 { // its room is 4, 8, 16 and so on
		end, room := len(h.entries), min(max(2*count, 4), h.top)
		if err := mem.Grow(&h.arena, &h.entries, end+room); err != nil {
			return nil, err
		}
		h.entries = h.entries[:end+room]
		copy(h.entries[end:], h.entries[start:][:count])
		start = end
	}
	heap := h.entries[start:][:count]
	heap = append(heap, e)
	*g = newGroup(start, len(heap))
	h.rows++
	for i := len(heap)/2 - 1; i >= 0 && len(heap) == h.top; i-- {
		h.sink(heap, i)
	}
	return heap, nil
}

// sink moves an entry down until none below it is worse.
func (h *heaps) sink(heap []entry, i int) {
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && h.isWorse(heap[child+1], heap[child]) {
			child++
		}
		if !h.isWorse(heap[child], heap[i]) {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}

func (h *heaps) isWorse(a, b entry) bool {
	if a.word != b.word {
		return a.word > b.word
	}
	return cmp.Or(bytes.Compare(h.keyOf(a), h.keyOf(b)), cmp.Compare(h.placeOf(a), h.placeOf(b))) > 0
}

// store writes a record over the one at a given start if it fits there, and otherwise at the end. It returns its start.
func (h *heaps) store(at int, key []byte, place uint64, printed []byte) (int, error) {
	size := len(key) + len(printed)
	if at < 0 || size > int(binary.LittleEndian.Uint32(h.records[at+8:])) {
		at = len(h.records)
		room := size + size/8 // so that rows which grow a little at a time leave few records behind
		if err := mem.Grow(&h.arena, &h.records, at+recordHeader+room); err != nil {
			return 0, err
		}
		h.records = h.records[:at+recordHeader+room]
		binary.LittleEndian.PutUint32(h.records[at+8:], uint32(room))
	}
	record := h.records[at:]
	binary.LittleEndian.PutUint64(record, place)
	binary.LittleEndian.PutUint32(record[12:], uint32(len(key)))
	binary.LittleEndian.PutUint32(record[16:], uint32(len(printed)))
	copy(record[recordHeader+copy(record[recordHeader:], key):], printed)
	return at, nil
}

func (h *heaps) placeOf(e entry) uint64 { return binary.LittleEndian.Uint64(h.records[e.at:]) }

func (h *heaps) keyOf(e entry) []byte {
	return h.records[e.at+recordHeader:][:binary.LittleEndian.Uint32(h.records[e.at+12:])]
}

// each calls visit for every row that is held.
func (h *heaps) each(visit func(group, key []byte, place uint64, printed []byte) error) error {
	var room [keytable.Slack]byte
	for number := range h.table.Len() {
		if number%16 == 0 {
			h.likely = h.likely[:0]
			for ahead := number; ahead < min(number+16, h.table.Len()); ahead++ {
				heap := h.heapOf(group(h.table.Cells(ahead)[1]))
				for _, e := range heap[:min(len(heap), 8)] {
					h.likely = append(h.likely, uint32(e.at), uint32(e.at+cacheLine))
				}
			}
			keytable.Prefetch(h.records, h.likely, 1)
		}
		name := h.table.Key(number, &room)
		for _, e := range h.heapOf(group(h.table.Cells(number)[1])) {
			key := h.keyOf(e)
			printed := h.records[e.at+recordHeader+len(key):][:binary.LittleEndian.Uint32(h.records[e.at+16:])]
			if err := visit(name, key, h.placeOf(e), printed); err != nil {
				return err
			}
		}
	}
	return nil
}
