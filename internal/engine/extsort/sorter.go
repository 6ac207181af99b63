// Package extsort sorts records by the bytes of their keys: stably, on all cores, within a memory limit.
//
// A sort that ranges over all of memory spends its time waiting for it. So everything here is done
// in batches that fit a core's cache, by the one radix sort in radix.go:
//
//  1. Workers take batches as the input arrives. They distribute each into ranges of keys (distribute.go), or, where keys repeat
//     or come in order, sort it into a run: a stretch of records in order. Either way it is then held in memory.
//  2. When memory is full, what it holds is written to disk: range by range while the ranges stay small (collect.go), and
//     otherwise sorted, as one long run. Of a large memory, only the newest part is (spill in run.go says why).
//  3. At the end all runs are merged, in several passes if their pages do not fit in memory at once. What was only
//     distributed is sorted range by range, and joins that merge as one run.
//
// A merge (merge.go) does not compare record with record either. It gathers from all runs the lowest
// keys that fill a batch, and has a worker sort that batch again. The cost per record is then the same for
// two runs or a thousand, and the work spreads over the cores.
//
// Keys that fit in memory as they are need only a Permutation. Records far too long for a batch stay out of all this, in an overflow file (overflow.go).
package extsort

import (
	"bytes"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/scan"
)

// Options configure a Sorter.
type Options struct {
	Memory  int64
	Workers int
	Spill   spill.Options
	// Headroom is what a merge may use even if Memory is less, which saves passes.
	Headroom int64
	// ToFile says that the result goes to a file, which takes long writes with less work, where a pipe would be kept waiting.
	ToFile bool
	// Expected is about how many bytes will come, or 0 if that is not known. It only sizes the buffers.
	Expected int64

	Unique bool // keep only the first record of each key
	Limit  int  // if above 0, keep only so many records, the lowest
	// Join lets the values of neighbours with equal keys come back end to end, as one.
	Join bool
	// WholeKeys keeps all the records of a key in one call from Drain, however much memory that takes.
	WholeKeys bool
}

// A Sorter takes records, through Add or through Workers and Commit, and then gives them back once, in order.
type Sorter struct {
	opts Options
	plan plan

	arena   arena
	kept    []heldBatch // these precede the runs on disk
	held    []heldBatch // these follow the runs on disk
	records int         // in held
	bytes   int64       // in held
	runs    []run
	file    *spill.File

	adding sync.Mutex // for the commits of Adders

	learn    sync.Once
	splitter atomic.Pointer[splitter] // nil if batches are sorted instead

	overflow *overflow
	given    bool // the input is from SetSorted
	closed   chan struct{}

	own     *Worker // sorts what came through Add, and batches too small to be runs
	ownRuns Runs
	cutoff  atomic.Pointer[[]byte] // Limit records with no higher key have been seen
}

// A plan is the sizes that follow from the options.
type plan struct {
	workers int
	batch   int   // bytes that are sorted at once
	collect int   // bytes that are gathered for one sort, as a rule
	largest int   // and at most
	page    int   // bytes of a run on disk that are read at once
	huge    int   // a longer record goes in the overflow file
	span    int64 // what a range of keys should hold when memory is full
	arena   int64 // for runs in memory
	rolling int64 // of that, what is spilled and filled again while the rest is kept
	merge   int64 // for the pages of runs being merged
}

const smallBatch = 256 << 10

func newPlan(opts Options) plan {
	// Each of the Memory/batch batches in memory should give some cache lines to every later sort. But a batch that
	// outgrows the cache is slow, so more memory must not make it larger until those pieces become too short.
	root := int(math.Sqrt(float64(opts.Memory)))
	usual := 512 << 10
	if opts.ToFile {
		usual = 1 << 20
	}
	batch := min(max(min(45*root, usual), 8*root, 64<<10), 8<<20)
	// Where little is held, the first touch of the buffers would take longer than the sort.
	if opts.Limit > 0 && opts.Limit <= smallBatch/256 {
		batch = min(batch, smallBatch)
	} else if opts.Expected > 0 {
		batch = int(min(int64(batch), max(opts.Expected/32, smallBatch)))
	}
	// The first two workers' buffers count as overhead. Others pay for theirs, with up to half of the memory.
	perWorker := 12 * int64(batch)
	workers := max(1, min(opts.Workers, 2+int(opts.Memory/2/perWorker)))
	arena := opts.Memory - int64(max(workers-2, 0))*perWorker
	return plan{
		workers: workers,
		batch:   batch,
		collect: min(batch, usual),
		largest: max(2*batch, int(min(opts.Memory/128/int64(workers), 16<<20))),
		page:    int(min(max(opts.Memory>>10, 8<<10), 128<<10)),
		huge:    int(min(max(opts.Memory/64, 256<<10), 64<<20)),
		span:    min(max(arena/2048, 32<<10), 1<<20),
		arena:   arena,
		rolling: max(opts.Memory/8, 64<<20),
		merge:   max(opts.Memory/2, opts.Headroom, 256<<10),
	}
}

// New returns an empty sorter. Close it when done.
func New(opts Options) *Sorter {
	s := &Sorter{opts: opts, plan: newPlan(opts), file: spill.New(opts.Spill), closed: make(chan struct{})}
	s.overflow = &overflow{file: spill.New(opts.Spill), limit: s.plan.huge, page: overflowPage}
	s.own = s.NewWorker()
	return s
}

// Close gives back the sorter's disk space.
func (s *Sorter) Close() {
	if s.closed != nil {
		close(s.closed)
		s.closed = nil
	}
	s.file.Close()
	s.overflow.file.Close()
}

// BatchSize returns about how many bytes a Worker should be given for each Sort.
func (s *Sorter) BatchSize() int { return s.plan.batch }

// Workers returns how many Workers the memory has room for.
func (s *Sorter) Workers() int { return s.plan.workers }

// Add takes one record. It is the simple way in, and sorts on the caller's goroutine.
func (s *Sorter) Add(key, value []byte) error {
	s.own.Add(key, value)
	return s.flushIfFull()
}

// A Worker collects and sorts batches for a Sorter, on any one goroutine.
type Worker struct {
	Batch
	sorter  *Sorter
	records Records
	loan    loan
	sorted  []byte // stays in this core's cache from one batch to the next

	cutoff       *[]byte // as the sorter's, but from its own earlier batches
	keys, values []scan.Span
}

// Runs are sorted batches on their way from a Worker to its Sorter.
type Runs struct {
	data    []byte // in home, or else in buffer
	home    *slab
	buffer  []byte
	ends    []int
	starts  []uint32 // of its ranges, if it is one distributed batch
	small   bool     // it is to be added to others, since many small files would make too many runs
	records int
}

// NewWorker returns a worker with an empty batch.
func (s *Sorter) NewWorker() *Worker { return &Worker{Batch: Batch{overflow: s.overflow}, sorter: s} }

// lowestCutoff returns a key that the worker's next records must be below to matter, or nil.
func (w *Worker) lowestCutoff() *[]byte {
	if shared := w.sorter.cutoff.Load(); w.cutoff == nil || shared != nil && bytes.Compare(*shared, *w.cutoff) < 0 {
		w.cutoff = shared
	}
	return w.cutoff
}

// AddAll is Batch.AddAll. Under a Limit, it spares most of the records that cannot matter their copy.
func (w *Worker) AddAll(keyText []byte, keys []scan.Span, valueText []byte, values []scan.Span) {
	if cutoff := w.lowestCutoff(); cutoff != nil {
		highest := Word(*cutoff, nil)
		w.keys, w.values = w.keys[:0], w.values[:0]
		for i, key := range keys[:len(values)] {
			if firstWord(keyText, key) <= highest {
				w.keys, w.values = append(w.keys, key), append(w.values, values[i])
			}
		}
		keys, values = w.keys, w.values
	}
	w.Batch.AddAll(keyText, keys, valueText, values)
}

// Sort empties the worker's batch into runs, whose memory it reuses.
func (w *Worker) Sort(runs *Runs) {
	s := w.sorter
	*runs = Runs{buffer: recycle(runs.buffer), ends: runs.ends[:0], small: w != s.own && len(w.data)+w.loan.size < s.plan.batch/8}
	if runs.small {
		w.repay()
	}
	w.data = slices.Grow(w.data, slack)
	if !runs.small {
		s.learn.Do(w.learnRanges)
	}
	if !runs.small && s.splitter.Load() != nil {
		w.distribute(runs)
	} else {
		w.sortIntoRuns(runs)
	}
	w.records.data = nil
	w.Reset()
}

func (w *Worker) learnRanges() {
	s := w.sorter
	if s.opts.Limit == 0 && len(w.data) >= s.plan.batch/2 {
		w.records.sort(w.data, math.MaxUint16, nil)
		s.splitter.Store(newSplitter(&w.records, s.plan.arena/s.plan.span))
	}
}

func (w *Worker) distribute(runs *Runs) {
	s, d := w.sorter, w.sorter.splitter.Load()
	data, size, copyAll := w.loan.text, w.loan.size, copyBorrowed
	if w.loan = (loan{}); data == nil {
		data, size, copyAll = w.data, len(w.data), copyRanges
		d.load(&w.records, data)
	}
	runs.data, runs.home = s.arena.reserve(size+slack, s.plan.arena)
	if runs.home == nil {
		runs.buffer = sized(runs.buffer, size+slack)
		runs.data = runs.buffer
	}
	runs.data = runs.data[:size]
	runs.starts, runs.ends = d.distribute(runs.data, data, &w.records, copyAll), append(runs.ends, size)
}

func (w *Worker) sortIntoRuns(runs *Runs) {
	s, sorted := w.sorter, w.sorted
	w.records.radix.wantsTies = s.opts.Unique || s.opts.Join
	// Tiny records are sorted in several runs, or their items would outgrow the cache.
	for rest := w.data; len(rest) > 0; {
		rest = w.records.sort(rest, s.plan.batch/8, w.lowestCutoff())
		if s.trim(&w.records, s.opts.Limit); s.opts.Limit > 0 && w.records.Len() == s.opts.Limit && w != s.own {
			highest, _ := w.records.At(s.opts.Limit - 1)
			w.cutoff = new(bytes.Clone(highest))
		}
		if s.opts.Join && !s.opts.Unique && s.opts.Limit == 0 {
			sorted = w.records.appendJoined(sorted, s.plan.page/4)
		} else {
			sorted = w.records.appendAll(sorted)
		}
		runs.ends = append(runs.ends, len(sorted))
		runs.records += w.records.Len()
	}
	runs.small = runs.small || len(sorted) < s.plan.batch/8
	if !runs.small && s.opts.Limit == 0 {
		runs.data, runs.home = s.arena.store(sorted, s.plan.arena)
	}
	if runs.home == nil {
		runs.data, runs.buffer, sorted = sorted, sorted, runs.buffer
	}
	w.sorted = recycle(sorted)
}

func (s *Sorter) trim(records *Records, limit int) {
	if s.opts.Unique {
		records.dropRepeats()
	}
	if s.opts.Limit > 0 {
		records.items = records.items[:min(limit, records.Len())]
	}
}

// Commit takes over what a Worker has sorted. Equal keys keep the order of the calls, which must come one at a time.
func (s *Sorter) Commit(runs *Runs) error {
	if runs.small {
		s.own.data = append(s.own.data, runs.data...)
		return s.flushIfFull()
	}
	if err := s.flush(); err != nil {
		return err
	}
	return s.hold(runs)
}

func (s *Sorter) flushIfFull() error {
	if s.own.Size() < s.plan.batch {
		return nil
	}
	return s.flush()
}

func (s *Sorter) flush() error {
	if s.own.Size() == 0 {
		return s.overflow.failure()
	}
	s.own.Sort(&s.ownRuns)
	return s.hold(&s.ownRuns)
}

// hold keeps runs in memory, after making room for them.
func (s *Sorter) hold(runs *Runs) error {
	if err := s.overflow.failure(); err != nil || len(runs.data) == 0 {
		return err
	}
	kept, home := runs.data, runs.home
	if home == nil {
		kept, home = s.arena.store(runs.data, s.plan.arena)
	}
	if home == nil {
		if err := s.spill(); err != nil {
			return err
		}
		kept, home = s.arena.store(runs.data, s.plan.arena)
	}
	if home == nil {
		kept = runs.data
	}
	start := 0
	for _, end := range runs.ends {
		s.held, start = append(s.held, heldBatch{data: kept[start:end], starts: runs.starts, home: home}), end
	}
	s.records, s.bytes = s.records+runs.records, s.bytes+int64(len(kept))
	if home == nil { // it is larger than all of memory
		return s.spill()
	}
	s.arena.unpin(home)
	if s.opts.Limit > 0 && s.records/2 > s.opts.Limit && s.bytes < s.plan.arena/4 {
		return s.prune()
	}
	return nil
}

// prune keeps only the lowest Limit records in memory, and notes the key above which no other can matter.
func (s *Sorter) prune() error {
	var lowest Runs
	var highest []byte
	held, err := s.gatherHeld(nil, s.held)
	if err != nil {
		return err
	}
	err = sortGathered(s, held, func() func(*Records, *struct{}) error {
		return func(records *Records, _ *struct{}) error {
			lowest.data = records.appendAll(lowest.data)
			lowest.records += records.Len()
			key, _ := records.At(records.Len() - 1)
			highest = bytes.Clone(key)
			return nil
		}
	}, func(*struct{}) error { return nil })
	if err != nil {
		return err
	}
	if lowest.records == s.opts.Limit {
		s.cutoff.Store(&highest)
	}
	s.dropHeld()
	lowest.ends = []int{len(lowest.data)}
	return s.hold(&lowest)
}

func (s *Sorter) dropHeld() {
	s.held, s.records, s.bytes = nil, 0, 0
	s.arena.reset()
}
