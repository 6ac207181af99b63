package join

// RIGHT's rows in memory.
//
// To insert them one by one would keep all cores but one waiting. So rows are only appended, each with a number of its own:
// a worker puts a block's rows in a small table, the commit makes room for them in the large one, and a worker copies them. The index is made
// when all are there, on every core, each of which enters the keys of some hash values.
//
// The index leads to the first row of a key, and each row to the key's next. Beside each key lies a head, which says
// where the row's text is:
//
//	negative       the text is in the head itself, under a top byte of inline plus its length, and the key has no more rows
//	chained set    the same, but it has more
//	otherwise      the text's length, above 32 bits for its start among the texts

import (
	"bytes"
	"encoding/binary"
	"errors"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/mem"
)

type table struct {
	opts  *Options
	keys  *keytable.Table[int64]
	texts []byte
	// For each row:
	owners  []uint8  // some bits of its hash, or unowned
	places  []uint64 // if the join is Unique
	next    []uint32 // the key's next row, or 0
	matched []uint32 // a bit, if the join wants to know

	moves     []*move // those that may be unfinished
	repeats   bool    // some key has several rows
	compactAt int     // the number of rows at which repeats are next dropped, where they may be
	peak      struct{ texts, rows int }
	arena     mem.Arena

	filter     filter
	filterOnce sync.Once
}

const (
	inline        = 0x80
	longestInline = 7
	chained       = 1 << 62
	longestText   = 1<<30 - 1
	// largestTable keeps a text's start in 32 bits, with room for the rows that pass the limit.
	largestTable = 4<<30 - 16<<20

	unowned = 0xff // the row's key matches nothing, and stays out of the index
	// rowsPerWorker is the fewest rows that are worth another goroutine.
	rowsPerWorker = 1 << 15
)

func newTable(opts *Options, memory int64) *table {
	limit := int(min(memory, largestTable))
	var cells []int64
	if opts.Kind.Pairs() {
		cells = []int64{0}
	}
	return &table{opts: opts, keys: keytable.New(cells, limit), arena: mem.Arena{Limit: limit}, compactAt: rowsPerWorker}
}

// perRow is what a row takes beside its key and its text.
func (t *table) perRow() int {
	if t.opts.Unique {
		return 1 + 4 + filterBytes + 8
	}
	return 1 + 4 + filterBytes
}

// excess returns by how much the table would pass its limit with so many more rows, and bytes of long keys and of texts.
func (t *table) excess(rows, long, texts int) int {
	return t.keys.SizeIndexed(rows, long) + max(t.peak.texts, len(t.texts)+texts) + t.perRow()*max(t.peak.rows, t.keys.Len()+rows) - t.arena.Limit
}

// fits reports whether there is room for so many more rows, with so many bytes of long keys and of texts. It may drop
// repeats to make it. An empty table has room for some, unless they are huge.
func (t *table) fits(rows, long, texts, workers int) (bool, error) {
	excess := func() int { return t.excess(rows, long, texts) }
	if before := t.keys.Len(); !t.opts.Kind.Pairs() && !t.opts.CountRight && !t.opts.Unique && (before >= t.compactAt || excess() > 0) {
		if err := t.dropRepeats(workers); err != nil {
			return false, err
		}
		// Where few go, it is not tried again before memory is full, nor is a full table kept, which would be tried for each batch.
		if t.compactAt = max(4*t.keys.Len(), rowsPerWorker); t.keys.Len() > before*3/4 {
			t.compactAt = keytable.MaxKeys
			return t.keys.SizeIndexed(before-t.keys.Len()+rows, long)+t.perRow()*(before+rows) <= t.arena.Limit, nil
		}
	}
	return texts <= longestText && (excess() <= 0 || t.keys.Len() == 0 && excess() <= hugeField), nil
}

// dropRepeats keeps the first row of each key.
func (t *table) dropRepeats(workers int) error {
	if err := t.index(workers); err != nil || !t.repeats {
		return err
	}
	for _, later := range t.next {
		if later != 0 {
			t.owners[later] = unowned
		}
	}
	t.keys.Keep(func(number int) bool { return t.owners[number] != unowned })
	t.owners = slices.DeleteFunc(t.owners, func(owner uint8) bool { return owner == unowned })
	return nil
}

// add appends rows until the memory is full, and returns how many.
func (t *table) add(rows *Rows, hashed *keytable.Batch) (int, error) {
	defer hashed.Release()
	for from := 0; from < rows.Len(); {
		to, size := t.nextBatch(rows, from, t.arena.Limit)
		some := rows.slice(from, to)
		t.keys.Hash(hashed, some.Keys.Data, some.Keys.Spans)
		if fits, err := t.fits(to-from, hashed.Long(), size, 1); err != nil || !fits {
			return from, err
		}
		if err := t.append(&some, hashed, size); err != nil {
			return from, err
		}
		t.places, from = append(t.places, some.Places...), to
	}
	return rows.Len(), nil
}

// stage appends rows, less their places, to a table that has no limit, and is to be added to another.
func (t *table) stage(rows *Rows, hashed *keytable.Batch) error {
	defer hashed.Release()
	for from := 0; from < rows.Len(); {
		to, size := t.nextBatch(rows, from, largestTable)
		some := rows.slice(from, to)
		t.keys.Hash(hashed, some.Keys.Data, some.Keys.Spans)
		if err := t.append(&some, hashed, size); err != nil {
			return err
		}
		from = to
	}
	return nil
}

// nextBatch returns the end of a batch that is small beside the limit, and how many bytes its texts take outside their heads.
func (t *table) nextBatch(rows *Rows, from, limit int) (to, size int) {
	to = min(from+keytable.BatchSize, from+1+limit>>10, rows.Len())
	for i := from; i < to && t.opts.Kind.Pairs(); i++ {
		if size += rows.Texts.Spans[i].End - rows.Texts.Spans[i].Start; size > limit/8 {
			return i + 1, size
		}
	}
	return to, size
}

func (t *table) grow(rows, texts int) error {
	rows, texts = t.keys.Len()+rows, len(t.texts)+texts
	err := errors.Join(mem.Grow(&t.arena, &t.texts, texts+batch.Slack), mem.Grow(&t.arena, &t.owners, rows))
	if t.opts.Unique {
		err = errors.Join(err, mem.Grow(&t.arena, &t.places, rows))
	}
	if t.peak.rows = max(t.peak.rows, rows); err != nil {
		return problem.Hint(err, "a smaller -S asks for less")
	}
	return nil
}

func (t *table) append(rows *Rows, hashed *keytable.Batch, size int) error {
	first := t.keys.Len()
	if err := errors.Join(t.grow(rows.Len(), size), t.keys.Append(hashed)); err != nil {
		return err
	}
	t.owners = t.owners[:first+rows.Len()]
	for i, key := range rows.Keys.Spans {
		if t.owners[first+i] = uint8(hashed.Hash(i)>>32) >> 1; !t.opts.matchable(key.End - key.Start) {
			t.owners[first+i] = unowned
		}
	}
	if !t.opts.Kind.Pairs() {
		return nil
	}
	heads, stride := t.keys.AllCells()
	inlines := !t.opts.Kind.KeepsRight()
	for i := range rows.Len() {
		head, text := &heads[(first+i)*stride], rows.Texts.At(i)
		if len(text) <= longestInline && inlines {
			*head = int64(binary.LittleEndian.Uint64(text[:8])&(1<<56-1) | uint64(inline+len(text))<<56)
		} else {
			*head, t.texts = int64(len(text)<<32|len(t.texts)), scan.AppendShort(t.texts, text)
		}
	}
	t.peak.texts = max(t.peak.texts, len(t.texts))
	return nil
}

// addTable makes room for the rows of a staged table, and returns nil if they do not fit. Otherwise it returns a
// function that copies them, for any goroutine to call before the staged table is changed.
func (t *table) addTable(staged *table) (fill func(), err error) {
	rows := staged.keys.Len()
	if fits, err := t.fits(rows, staged.keys.Long(), len(staged.texts), t.opts.Workers); err != nil || !fits {
		return nil, err
	}
	if err := t.grow(rows, len(staged.texts)); err != nil {
		return nil, err
	}
	fillKeys, err := t.keys.AppendTable(staged.keys)
	if err != nil {
		return nil, err
	}
	start := len(t.texts)
	t.texts, t.owners, t.places = t.texts[:start+len(staged.texts)], append(t.owners, staged.owners...), append(t.places, staged.places...)
	t.peak.texts = max(t.peak.texts, len(t.texts))
	texts, move := t.texts[start:], new(move)
	move.fill = sync.OnceFunc(func() {
		heads := fillKeys()
		_, stride := staged.keys.AllCells()
		for at := 0; len(texts) > 0 && at < len(heads); at += stride {
			heads[at] += int64(start) &^ (heads[at] >> 63)
		}
		copy(texts, staged.texts)
		move.done.Store(true)
	})
	t.moves = append(slices.DeleteFunc(t.moves, isDone), move)
	if !t.keys.Fixed() || !mem.IsFixed(&t.arena, t.texts) || staged.isLarge() {
		t.settle()
	}
	return move.fill, nil
}

// A move is the copying of a staged table.
type move struct {
	fill func()
	done atomic.Bool
}

func isDone(m *move) bool { return m.done.Load() }

// settle finishes all moves. It must come before the rows are read.
func (t *table) settle() {
	for _, m := range t.moves {
		m.fill()
	}
	t.moves = nil
}

// isLarge reports whether a staged table's memory is not worth keeping.
func (t *table) isLarge() bool { return len(t.texts)+t.keys.Long() > largestKept }

// index makes the table ready to be searched. A Unique join's repeat is its error.
func (t *table) index(workers int) error {
	t.settle()
	rows := t.keys.Len()
	if t.repeats {
		clear(t.next) // otherwise its pages have never been touched, and need not be
	}
	if err := errors.Join(t.keys.NewIndex(), mem.Grow(&t.arena, &t.next, rows)); err != nil {
		return err
	}
	t.next = t.next[:rows]
	if t.opts.Kind.KeepsRight() || t.opts.CountRight {
		t.matched = make([]uint32, rows/32+1)
	}
	var repeats atomic.Bool
	inShares(rows, workers, func(share, shares int) {
		if t.indexShare(uint8(share*0x80/shares), uint8((share+1)*0x80/shares)) {
			repeats.Store(true)
		}
	})
	if t.repeats = repeats.Load(); !t.repeats || !t.opts.Unique {
		return nil
	}
	first := uint32(rows)
	for _, later := range t.next {
		if later != 0 {
			first = min(first, later)
		}
	}
	return &RepeatError{Key: bytes.Clone(t.keys.Key(int(first), new([keytable.Slack]byte))), Place: t.places[first]}
}

// inShares has up to so many goroutines each do a share of the work on so many rows.
func inShares(rows, workers int, work func(share, shares int)) {
	shares := max(min(workers, rows/rowsPerWorker, 0x80), 1)
	var wg sync.WaitGroup
	for share := range shares {
		wg.Go(func() { work(share, shares) })
	}
	wg.Wait()
}

// indexShare enters the rows whose owner is from low up to high, and reports whether a key came twice. It starts with
// the last row, so that each is put in front of those that follow it.
func (t *table) indexShare(low, high uint8) (repeats bool) {
	var numbers, displaced [keytable.BatchSize]uint32
	for end := len(t.owners); end > 0; {
		count := 0
		for ; end > 0 && count < len(numbers); end-- {
			numbers[count] = uint32(end - 1)
			count += int(uint32(int32(t.owners[end-1]-low)-int32(high-low)) >> 31) // with no branch, which would be mispredicted
		}
		t.keys.Index(numbers[:count], displaced[:count])
		for i, later := range displaced[:count] {
			if later == keytable.Absent {
				continue
			}
			t.next[numbers[i]], repeats = later, true
			if cells := t.keys.Cells(int(numbers[i])); len(cells) > 0 && cells[0] < 0 {
				cells[0] = cells[0]&(1<<63-1) | chained
			}
		}
	}
	return repeats
}

// textAt returns the text that a head has, or leads to. All the supported processors are little-endian.
func (t *table) textAt(head *int64) []byte {
	if uint64(*head) >= chained {
		word := (*[8]byte)(unsafe.Pointer(head))
		return word[:word[7]&longestInline]
	}
	return t.texts[uint32(*head):][:*head>>32]
}

// text returns the whole text of a row.
func (t *table) text(number int) []byte {
	if !t.opts.Kind.Pairs() {
		return nil
	}
	return t.textAt(&t.keys.Cells(number)[0])
}

// matches yields the texts of a key in RIGHT's order, without their stand-ins for LEFT.
func (t *table) matches(first uint32) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for number := first; ; number = t.next[number] {
			text := t.text(int(number))
			if t.opts.Kind.KeepsRight() {
				_, text = cutPiece(text)
			}
			if !yield(text) || !t.repeats || t.next[number] == 0 {
				return
			}
		}
	}
}

// markMatched notes that LEFT has these keys. Many goroutines may call it at once.
func (t *table) markMatched(numbers []uint32) {
	for _, number := range numbers {
		if number == keytable.Absent {
			continue
		}
		// Looking first leaves the cache line shared among the cores.
		if word, bit := &t.matched[number/32], uint32(1)<<(number%32); atomic.LoadUint32(word)&bit == 0 {
			atomic.OrUint32(word, bit)
		}
	}
}

func (t *table) isMatched(number int) bool { return t.matched[number/32]>>(number%32)&1 != 0 }

// settleMatches marks all the rows of each key that was matched, and returns how many that makes. It does nothing if the
// join has no use for that.
func (t *table) settleMatches() (rows int64) {
	for number := 0; t.matched != nil && number < t.keys.Len(); number++ {
		if !t.isMatched(number) {
			continue
		}
		if rows++; t.repeats && t.next[number] != 0 {
			t.matched[t.next[number]/32] |= 1 << (t.next[number] % 32)
		}
	}
	return rows
}

// drain gives all the rows back in order, some at a time.
func (t *table) drain(take func(*Rows) error) error {
	t.settle()
	var keys, texts batch.Builder
	var room [keytable.Slack]byte
	for first, number := 0, 0; number < t.keys.Len(); {
		keys.Add(append(keys.Data, t.keys.Key(number, &room)...))
		texts.Add(append(texts.Data, t.text(number)...))
		if number++; number < t.keys.Len() && len(keys.Data)+len(texts.Data)+16*len(keys.Spans) < writeSize {
			continue
		}
		rows := Rows{Keys: keys.Done(), Texts: texts.Done()}
		if t.opts.Unique {
			rows.Places = t.places[first:number]
		}
		if err := take(&rows); err != nil {
			return err
		}
		keys.Reset()
		texts.Reset()
		first = number
	}
	return nil
}

// clear removes all rows, and keeps the memory.
func (t *table) clear() {
	t.keys.Clear()
	t.texts, t.owners, t.places, t.filterOnce, t.compactAt = t.texts[:0], t.owners[:0], t.places[:0], sync.Once{}, rowsPerWorker
}

// close removes all rows, and frees the memory. The table may be used again.
func (t *table) close() {
	t.settle()
	t.keys.Close()
	t.arena.Free()
	*t = table{opts: t.opts, keys: t.keys, arena: t.arena, compactAt: rowsPerWorker}
}
