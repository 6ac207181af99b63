package agg

// Once a table has outgrown the caches, each row costs two trips to memory, and with few rows for each key it
// does little to make the input smaller. So a ShardedTable watches its table, and when that happens it stops
// looking keys up. It only appends each row to one of some hundreds of shards (shard_rows.go). At the end each shard
// is aggregated by itself, in a table that fits in a core's own cache (shard_set.go). All workers shard alike,
// so a key then leaves as one state, and not as one from each worker. BenchmarkManyKeys compares the ways.
//
// If it can be, a shard is a range of keys (shard_ranges.go), so that the shards can be printed one after another.
// Otherwise the key's hash chooses it.
//
// When memory is full, the shards that hold many repeats are aggregated in place. If that frees too little, all
// go to disk. Rows that need notes, or have a very long key, still go to the table.

import (
	"errors"
	"io"
	"iter"
	"math"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/mem"
)

const (
	shardBits = 9
	shards    = 1 << shardBits
	// shardPage is no power of two, or the ends of all shards would compete for a few sets of the cache.
	shardPage = 4<<10 + cacheLine
	cacheLine = 64
	// shardsFrom is the number of keys from which a table is judged. They take about 10 MiB.
	shardsFrom = 1 << 18
	// leastForShards is the memory that gives each shard a page, with some to spare.
	leastForShards = 4 << 20
	// A row with a longer key or more cells could leave much of a page empty.
	maxShardKey   = math.MaxUint8
	maxShardCells = 32
	// shardFrame is about how much of a shard is written to disk in one piece.
	shardFrame = 256 << 10
)

// A ShardedTable is one worker's Table for the whole input of a reducer, which stays quick with millions of keys.
// It serves one goroutine.
type ShardedTable struct {
	set      *TableSet
	table    *Table
	reader   reader
	block    int
	sequence *sequence // nil once the rows go to the table
	one      vectors   // a row that the shards cannot take
	memory   int       // 0 if it never shards
	rows     int       // how many the table has taken since it was last empty
	active   bool      // rows go to the shards
	vectors  vectors   // rows that are read back

	ranges  *ranges // nil if the hash chooses the shard
	words   []uint64
	hashed  keytable.Batch
	targets []uint32 // the shard of each row of a batch
	strays  bool     // some rows have been spilled as states, or lie in a shard that is not their range

	pool    []byte
	free    func()
	spare   []uint32 // the pages of the pool that were used and are free again
	tails   [shards]tail
	pages   [shards][]tail // all but the last of each shard
	file    *spill.File
	spilled [][shards]spill.Extent
	reading *spill.File // that of any worker
	pieces  *spill.Reader
	scratch *Table // for one shard
}

// Seek is Table.Seek.
func (s *ShardedTable) Seek(block int) {
	s.block = block
	s.reader.seek(block)
}

// Add is Table.Add.
func (s *ShardedTable) Add(rows batch.Batch, reject Reject) error {
	return s.reader.read(rows, reject, func() error { return s.take(&s.reader.vectors) })
}

// AddOnes is Table.AddOnes.
func (s *ShardedTable) AddOnes(data []byte, keys []scan.Span) error {
	return s.reader.readOnes(data, keys, s.take)
}

// take gives new rows to the table, until that turns out to hold many keys with few repeats.
func (s *ShardedTable) take(b *vectors) error {
	if s.sequence != nil {
		if taken, err := s.sequence.add(b, s.block); taken {
			return err
		}
		if err := s.endSequence(); err != nil {
			return err
		}
	}
	if s.active {
		return s.add(b)
	}
	t := s.table
	before := t.keys.Len()
	if err := t.addBatch(b); err != nil {
		return err
	}
	if t.keys.Len() < before {
		s.rows = 0
	}
	s.rows += len(b.keys)
	large := t.keys.Len() >= shardsFrom || t.keys.Used() > s.memory/2
	if s.memory == 0 || !large || 2*s.rows > 3*t.keys.Len() {
		return nil
	}
	return s.activate()
}

// activate moves the table's keys to the shards, which get most of its memory.
func (s *ShardedTable) activate() (err error) {
	t := s.table
	s.pool, s.free, err = mem.Reserve[byte](s.memory / 4 * 3)
	if err != nil {
		return refused(err)
	}
	s.active, s.file, s.ranges = true, spill.New(t.plan.Spill), s.set.rangesFrom(t)
	s.table, s.scratch = t.plan.NewTable(int64(s.memory/8), t.spill), t.plan.NewTable(int64(s.memory/8), t.spill)
	defer t.Close()
	return t.eachBatch(s.add)
}

// add makes room for a batch, and appends it.
func (s *ShardedTable) add(b *vectors) error {
	if s.room() < shards/4 {
		if err := s.makeRoom(); err != nil {
			return err
		}
	}
	return s.append(b)
}

// room returns how many pages are free.
func (s *ShardedTable) room() int { return len(s.spare) + (cap(s.pool)-len(s.pool))/shardPage }

// append gives each row of a batch to its shard. What the shards cannot take goes to the table.
func (s *ShardedTable) append(b *vectors) error {
	if !b.isOnlyInputs() {
		return s.table.addBatch(b)
	}
	s.chooseShards(b)
	for done := 0; ; {
		done = appendRows(s.pool, &s.tails, s.targets, b, done)
		if done == len(b.keys) {
			return nil
		}
		if len(b.key(done)) <= maxShardKey && s.addPage(int(s.targets[done])) {
			continue
		}
		if err := s.table.addBatch(s.rowAlone(b, done)); err != nil {
			return err
		}
		done++
	}
}

// chooseShards sets s.targets.
func (s *ShardedTable) chooseShards(b *vectors) {
	s.targets = extended(s.targets[:0], len(b.keys))
	if s.ranges != nil {
		s.words = s.ranges.find(s.targets, s.words, b.data, b.keys)
		return
	}
	s.table.keys.Hash(&s.hashed, b.data, b.keys)
	s.hashed.Scatter(s.targets, shardBits)
	s.hashed.Release()
}

// rowAlone returns a batch of one row of b.
func (s *ShardedTable) rowAlone(b *vectors, i int) *vectors {
	one := &s.one
	one.data, one.keys, one.inputs = b.data, b.keys[i:i+1], one.inputs[:0]
	for _, input := range b.inputs {
		one.inputs = append(one.inputs, input[i:i+1])
	}
	return one
}

func (s *ShardedTable) addPage(shard int) bool {
	var start uint32
	switch n := len(s.spare); {
	case n > 0:
		start, s.spare = s.spare[n-1], s.spare[:n-1]
	case s.room() > 0:
		start, s.pool = uint32(len(s.pool)), s.pool[:len(s.pool)+shardPage]
	default:
		return false
	}
	if last := s.tails[shard]; last.end > 0 {
		s.pages[shard] = append(s.pages[shard], last)
	}
	s.tails[shard] = tail{start, start, start + shardPage}
	if inUse := len(s.pool)/shardPage - len(s.spare); len(s.pages[shard]) > 16+inUse/32 && s.ranges != nil {
		s.ranges, s.strays = nil, true // later keys are unlike those that the ranges were learned from
	}
	return true
}

// inMemory yields the rows that a shard has in memory, a page at a time.
func (s *ShardedTable) inMemory(shard int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for i, page := range s.pages[shard] {
			next := s.tails[shard]
			if i+1 < len(s.pages[shard]) {
				next = s.pages[shard][i+1]
			}
			keytable.Prefetch(s.pool[next.start:next.end], pageLines[:], cacheLine) // the processor cannot guess where it is
			if !yield(s.pool[page.start:page.at]) {
				return
			}
		}
		yield(s.pool[s.tails[shard].start:s.tails[shard].at])
	}
}

// pageLines numbers the cache lines of a page.
var pageLines = func() (lines [shardPage / cacheLine]uint32) {
	for i := range lines {
		lines[i] = uint32(i)
	}
	return lines
}()

// release frees the pages of a shard.
func (s *ShardedTable) release(shard int) {
	for _, page := range append(s.pages[shard], s.tails[shard]) {
		if page.end > 0 {
			s.spare = append(s.spare, page.start)
		}
	}
	s.pages[shard], s.tails[shard] = s.pages[shard][:0], tail{}
}

// makeRoom aggregates shards in place, the largest first, for as long as that halves them. If that is not enough, it spills.
func (s *ShardedTable) makeRoom() error {
	order := make([]int, shards)
	for shard := range order {
		order[shard] = shard
	}
	slices.SortFunc(order, func(a, b int) int { return len(s.pages[b]) - len(s.pages[a]) })
	misses := 0
	for _, shard := range order {
		before := len(s.pages[shard])
		for rows := range s.inMemory(shard) {
			if err := s.aggregate(s.scratch, rows); err != nil {
				return err
			}
		}
		s.release(shard)
		if err := s.scratch.eachBatch(s.append); err != nil {
			return err
		}
		misses += int(bit(2*len(s.pages[shard]) >= before))
		if misses == 8 {
			break
		}
	}
	if s.room() > cap(s.pool)/shardPage/4 {
		return nil
	}
	if err := s.spill(); err != nil || len(s.spilled)*int(unsafe.Sizeof(s.spilled[0])) < s.memory/16 {
		return err
	}
	// The list of what is on disk must not grow with the input, so now and then all is handed on.
	err := s.drain([]*ShardedTable{s}, new(atomic.Int32), false)
	s.file.Close()
	s.file, s.spilled = spill.New(s.table.plan.Spill), nil
	return err
}

// spill writes the frames of several shards at a time, which the system then caches in larger pieces.
func (s *ShardedTable) spill() error {
	var extents [shards]spill.Extent
	var written spill.Extent
	var piece, frames []byte
	frame := func(shard int) error {
		held := len(frames)
		frames, piece = s.file.Frame(frames, extended(piece, slack)), piece[:0] // so that it has slack when it is read
		if extents[shard].Size += int64(len(frames) - held); len(frames) < shardFrame && shard < shards-1 {
			return nil
		}
		extent, err := s.file.Append(frames)
		written, frames = written.Extend(extent), frames[:0]
		return err
	}
	for shard := range shards {
		for rows := range s.inMemory(shard) {
			if len(piece) >= shardFrame {
				if err := frame(shard); err != nil {
					return err
				}
			}
			piece = append(piece, rows...)
		}
		if err := frame(shard); err != nil {
			return err
		}
		s.release(shard)
	}
	for shard := range extents {
		extents[shard].Offset, written.Offset = written.Offset, written.Offset+extents[shard].Size
	}
	s.spilled = append(s.spilled, extents)
	return nil
}

// aggregate adds some rows of a shard to a table.
func (s *ShardedTable) aggregate(to *Table, rows []byte) error {
	return s.vectors.decodeAll(rows, to.addBatch)
}

// gather adds to a table all the rows that some tables have in one shard, in memory and on disk.
func (s *ShardedTable) gather(to *Table, all []*ShardedTable, shard int) error {
	for _, from := range all {
		for rows := range from.inMemory(shard) {
			if err := s.aggregate(to, rows); err != nil {
				return err
			}
		}
		for i := range from.spilled {
			if err := s.aggregateSpilled(to, from.file, from.spilled[i][shard]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *ShardedTable) aggregateSpilled(to *Table, file *spill.File, extent spill.Extent) error {
	if s.reading != file {
		s.reading, s.pieces = file, file.Reader(extent)
	}
	s.pieces.Reset(extent)
	for {
		piece, err := s.pieces.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = s.aggregate(to, piece[:len(piece)-slack])
		}
		if err != nil {
			return err
		}
	}
}

// drain empties shards, for as long as the counter has any left. It spills their states, or if the shards hold whole
// groups, and one fits in memory, encodes its results.
func (s *ShardedTable) drain(all []*ShardedTable, nextShard *atomic.Int32, whole bool) error {
	t := s.scratch
	for shard := int(nextShard.Add(1)) - 1; shard < shards; shard = int(nextShard.Add(1)) - 1 {
		spills := t.spills
		err := s.gather(t, all, shard)
		switch {
		case err != nil:
		case whole && t.spills == spills:
			err = t.WriteResults(io.Discard)
		default:
			err = t.spill(t)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *ShardedTable) close() {
	if s.table.Close(); s.sequence != nil {
		s.sequence.journal.close()
	}
	if s.active {
		s.scratch.Close()
		s.file.Close()
		s.free()
	}
	*s = ShardedTable{table: s.table}
}
