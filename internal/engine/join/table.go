package join

import (
	"bytes"
	"encoding/binary"
	"iter"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/mem"
)

// A table holds rows of RIGHT. The key table numbers their keys, and keeps up to two cells beside each:
//
//   - The head says where the key's texts are. A lone text of up to 7 bytes is in the head itself, under a
//     top byte of inline plus its length, which saves a cache miss. Otherwise the head has the places of the
//     first and the last record in the key's chain.
//   - The tally is the number of the key's rows, and has its sign set once LEFT has matched the key.
//
// Records lie in RIGHT's order, each at a multiple of 4 bytes, which is the unit of a place:
//
//	place of the key's next record, or 0; the key's number; the text's length    4 bytes each
//	text
type table struct {
	opts    *Options
	keys    *keytable.Table[int64]
	records []byte
	peak    int // the most that records has had to hold
	arena   mem.Arena
	limit   int
	tally   int    // which cell that is, or -1
	void    uint32 // the number of the key that matches nothing, or Absent

	filter     filter
	filterOnce sync.Once
}

const (
	inline        = 0x80
	longestInline = 7
	placeUnit     = 4
	recordHeader  = 12
	matchedBit    = -1 << 63
	// largestTable keeps a place in 31 bits, with room for the rows that pass the limit.
	largestTable = 4 << 30
)

func newTable(opts *Options, memory int64) *table {
	limit := int(min(memory, largestTable))
	t := &table{opts: opts, limit: limit, arena: mem.Arena{Limit: limit}, tally: -1, void: keytable.Absent}
	var cells []int64
	if opts.Kind.Pairs() {
		cells = append(cells, 0)
	}
	if opts.Kind.KeepsRight() || opts.CountRight {
		t.tally, cells = len(cells), append(cells, 0)
	}
	t.keys = keytable.New(cells, limit)
	return t
}

// add takes rows until the memory is full, and returns how many. An empty table takes some, unless they are huge.
func (t *table) add(rows *Rows, batch *keytable.Batch) (int, error) {
	defer batch.Release()
	for from := 0; from < rows.Len(); {
		to, size := t.nextBatch(rows, from)
		some := rows.slice(from, to)
		t.keys.Hash(batch, some.Keys.Data, some.Keys.Spans)
		peak := max(t.peak, len(t.records)+size)
		need := t.keys.SizeWith(batch) + peak + filterBytes*t.keys.Len()
		if need > t.limit && (t.keys.Len() > 0 || need > t.limit+hugeField) {
			return from, nil
		}
		if err := mem.Grow(&t.arena, &t.records, len(t.records)+size+placeUnit+Slack); err != nil {
			return from, problem.Hint(err, "a smaller -S asks for less")
		}
		if err := t.insert(&some, batch); err != nil {
			return from, err
		}
		t.peak, from = max(t.peak, len(t.records)), to
	}
	return rows.Len(), nil
}

// nextBatch returns where a batch that starts at from should end, and the most that its records can take.
func (t *table) nextBatch(rows *Rows, from int) (to, size int) {
	to = min(from+keytable.BatchSize, from+1+t.limit>>10, rows.Len())
	if !t.opts.Kind.Pairs() {
		return to, 0
	}
	// A row may also move an earlier one out of the head.
	const overhead = 2*(recordHeader+placeUnit) + longestInline
	for i, text := range rows.Texts.Spans[from:to] {
		size += text.End - text.Start + overhead
		if size > t.limit/8 {
			return from + i + 1, size
		}
	}
	return to, size
}

func (t *table) insert(rows *Rows, batch *keytable.Batch) error {
	fresh := uint32(t.keys.Len()) // the number that the next new key gets
	numbers, err := t.keys.Insert(batch)
	if err != nil {
		return err
	}
	cells, stride := t.keys.AllCells()
	pairs, keepsRight := t.opts.Kind.Pairs(), t.opts.Kind.KeepsRight()
	for i, number := range numbers {
		isNew := number == fresh
		if isNew {
			fresh++
		}
		if key := rows.Keys.Spans[i]; !t.opts.matchable(key.End - key.Start) {
			t.void = number
			if !keepsRight {
				continue
			}
		} else if t.opts.Unique && !isNew {
			return &RepeatError{Key: bytes.Clone(rows.Keys.At(i)), Place: rows.Places[i]}
		}
		if t.tally >= 0 {
			cells[int(number)*stride+t.tally]++
		}
		if !pairs {
			continue
		}
		head, text := &cells[int(number)*stride], rows.Texts.At(i)
		if isNew && len(text) <= longestInline && !keepsRight {
			word := binary.LittleEndian.Uint64(text[:8])
			*head = int64(word&(1<<56-1) | uint64(inline+len(text))<<56)
			continue
		}
		if *head < 0 {
			lone := *head
			*head = 0
			t.link(head, number, inlineText(&lone))
		}
		t.link(head, number, text)
	}
	return nil
}

// inlineText returns the text in a head. All the supported processors are little-endian.
func inlineText(head *int64) []byte {
	word := (*[8]byte)(unsafe.Pointer(head))
	return word[:word[7]&longestInline]
}

// link adds a record to the end of a key's chain.
func (t *table) link(head *int64, number uint32, text []byte) {
	start := max(len(t.records), placeUnit) // place 0 means none
	header := t.records[start : start+recordHeader]
	binary.LittleEndian.PutUint64(header, uint64(number)<<32)
	binary.LittleEndian.PutUint32(header[8:], uint32(len(text)))
	t.records = scan.AppendShort(t.records[:start+recordHeader], text)
	t.records = t.records[:roundUp(len(t.records))]

	place := int64(start / placeUnit)
	first, last := *head&(1<<32-1), *head>>32
	if first == 0 {
		first = place
	} else {
		binary.LittleEndian.PutUint32(t.records[last*placeUnit:], uint32(place))
	}
	*head = first | place<<32
}

func roundUp(size int) int { return (size + placeUnit - 1) &^ (placeUnit - 1) }

// record returns the text at a place, and the place of the same key's next record.
func (t *table) record(place uint32) (text []byte, next uint32) {
	record := t.records[int(place)*placeUnit:]
	return record[recordHeader:][:binary.LittleEndian.Uint32(record[8:])], binary.LittleEndian.Uint32(record)
}

// texts yields the texts of a key in RIGHT's order, without their stand-ins for LEFT.
func (t *table) texts(number uint32) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) { t.eachText(number, yield) }
}

// eachText is the body of texts. It reports whether take has asked for all.
func (t *table) eachText(number uint32, take func([]byte) bool) bool {
	head := &t.keys.Cells(int(number))[0]
	if *head < 0 {
		return take(inlineText(head))
	}
	for place := uint32(*head); place != 0; {
		var text []byte
		text, place = t.record(place)
		if t.opts.Kind.KeepsRight() {
			_, text = cutPiece(text)
		}
		if !take(text) {
			return false
		}
	}
	return true
}

// rows yields the key's number and the whole text of each row, in RIGHT's order. The kind must keep RIGHT.
func (t *table) rows() iter.Seq2[uint32, []byte] {
	return func(yield func(uint32, []byte) bool) {
		for start := placeUnit; start < len(t.records); {
			text, _ := t.record(uint32(start / placeUnit))
			if !yield(binary.LittleEndian.Uint32(t.records[start+4:]), text) {
				return
			}
			start += roundUp(recordHeader + len(text))
		}
	}
}

// markMatched notes that LEFT has these keys. Many goroutines may call it at once.
func (t *table) markMatched(numbers []uint32) {
	cells, stride := t.keys.AllCells()
	for _, number := range numbers {
		if number == keytable.Absent {
			continue
		}
		// Looking first leaves the cache line shared among the cores.
		if tally := &cells[int(number)*stride+t.tally]; atomic.LoadInt64(tally) >= 0 {
			atomic.OrInt64(tally, matchedBit)
		}
	}
}

func (t *table) isMatched(number uint32) bool { return t.keys.Cells(int(number))[t.tally] < 0 }

// matchedRows returns how many rows have a key that was matched, or 0 if the table keeps no tallies.
func (t *table) matchedRows() (rows int64) {
	if t.tally < 0 {
		return 0
	}
	for number := range t.keys.Len() {
		if tally := t.keys.Cells(number)[t.tally]; tally < 0 {
			rows += tally &^ matchedBit
		}
	}
	return rows
}

// drain gives all the rows back, some at a time, and frees the memory.
func (t *table) drain(take func(*Rows) error) error {
	defer t.close()
	var rows Rows
	var room [keytable.Slack]byte
	for number, text := range t.contents() {
		rows.Keys.Append(t.keys.Key(int(number), &room))
		rows.Texts.Append(text)
		rows.Places = append(rows.Places, 0) // none of these rows is a repeat
		if len(rows.Keys.Data)+len(rows.Texts.Data)+rows.Len()*recordHeader < writeSize {
			continue
		}
		if err := take(&rows); err != nil {
			return err
		}
		rows.Reset()
	}
	return take(&rows)
}

// contents is rows for any kind. It keeps as much of RIGHT's order as the kind's output shows.
func (t *table) contents() iter.Seq2[uint32, []byte] {
	if t.opts.Kind.KeepsRight() {
		return t.rows()
	}
	return func(yield func(uint32, []byte) bool) {
		for number := range uint32(t.keys.Len()) {
			if t.opts.Kind.Pairs() {
				// A range over texts would allocate for each key here, inside another iterator.
				if !t.eachText(number, func(text []byte) bool { return yield(number, text) }) {
					return
				}
				continue
			}
			rows := int64(1)
			if t.tally >= 0 {
				rows = t.keys.Cells(int(number))[t.tally]
			}
			for range rows {
				if !yield(number, nil) {
					return
				}
			}
		}
	}
}

// clear removes all rows, and keeps the memory.
func (t *table) clear() {
	t.keys.Clear()
	t.records, t.void, t.filterOnce = t.records[:0], keytable.Absent, sync.Once{}
}

// close removes all rows, and frees the memory. The table may be used again.
func (t *table) close() {
	t.keys.Close()
	t.arena.Free()
	t.records, t.peak, t.filter = nil, 0, filter{}
	t.clear()
}
