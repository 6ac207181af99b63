// Package join matches the rows of two tables, LEFT and RIGHT, by their keys. It knows no format: a row
// is a key and a text that is ready to print, and a line of output is LEFT's text woven with RIGHT's.
//
// There are four ways to find the matches.
//
//   - A Join holds RIGHT in a hash table (table.go), and LEFT streams past it on all cores (probe.go).
//   - If RIGHT outgrows the memory, the Join splits the keys of both sides into parts on disk, joins each
//     part alone, and puts the answers back in LEFT's order (parts.go, disk.go). The output is the same.
//   - Merge walks two sorted tables side by side, and holds only the rows of one key (merge.go).
//   - A Latest matches the nearest row in an order, and so sorts RIGHT (asof.go).
package join

import (
	"fmt"
	"io"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/scan"
)

// A Kind says which rows a join prints.
type Kind int

// The kinds, as in SQL.
const (
	Inner Kind = iota // each pair of rows that match
	Left              // those, and LEFT's rows that have no match
	Right             // those, and RIGHT's rows that have no match
	Full              // those, and the unmatched rows of both
	Semi              // LEFT's rows that have a match, once
	Anti              // LEFT's rows that have none
	AsOf              // each row of LEFT, with the latest of RIGHT's that is not after it
)

// KindNames are in the order of the kinds' values.
var KindNames = []string{"inner", "left", "right", "full", "semi", "anti", "asof"}

func (k Kind) String() string { return KindNames[k] }

// Pairs reports whether the kind prints anything of RIGHT.
func (k Kind) Pairs() bool { return k != Semi && k != Anti }

// KeepsLeft reports whether the kind prints the rows of LEFT that have no match.
func (k Kind) KeepsLeft() bool { return k == Left || k == Full || k == Anti || k == AsOf }

// KeepsRight reports whether the kind prints the rows of RIGHT that have no match.
func (k Kind) KeepsRight() bool { return k == Right || k == Full }

// Options describe a join.
type Options struct {
	Kind  Kind
	Shape Shape
	// MatchEmpty makes the empty key a key like any other. Without it, that key matches nothing.
	MatchEmpty bool
	// Unique makes a key that RIGHT has twice a *RepeatError. RIGHT's rows must then have Places.
	Unique bool
	// CountRight asks for Counts.RightMatched.
	CountRight bool
	// RereadLeft says that the caller can give LEFT twice, if Again asks for that.
	RereadLeft bool

	// BlockSize is about how many bytes of LEFT make a Result, if that is more than usual.
	BlockSize int

	Memory  int64
	Workers int
	Spill   spill.Options
}

// matchable reports whether a key of this length can match at all.
func (o *Options) matchable(length int) bool { return length > 0 || o.MatchEmpty }

// Counts are how many rows each side had, and how many of them found a match.
type Counts struct{ Left, LeftMatched, Right, RightMatched int64 }

// A RepeatError names the first row of RIGHT whose key an earlier row has.
type RepeatError struct {
	Key   []byte
	Place uint64
}

func (e *RepeatError) Error() string {
	return fmt.Sprintf("the key %s is repeated", problem.Quote(e.Key))
}

// LeastMemory leaves each worker's table room for some thousands of keys. Less works too, but slowly.
func LeastMemory(workers int) int64 { return int64(workers) * 512 << 10 }

// A Join is a hash join. Stage RIGHT in Chunks, Add those in order, and call Index. Then have Probers turn LEFT into
// Results, Commit those in LEFT's order, do that once more if Again says so, and call Finish.
type Join struct {
	opts   Options
	table  *table
	disk   *diskJoin              // nil as long as RIGHT fits
	wanted atomic.Pointer[filter] // set by Restrict
	onDisk atomic.Pointer[parts]  // its parts, for Stage
	batch  keytable.Batch
	sought batch.Builder // by Has
	out    printer
	counts Counts
	mu     sync.Mutex // keeps Has and Close apart
}

// New returns a join that writes its lines to w. Close it when done.
func New(opts Options, w io.Writer) *Join {
	j := &Join{opts: opts}
	j.table = newTable(&j.opts, opts.Memory)
	j.out = printer{shape: &j.opts.Shape, w: w}
	return j
}

// A Chunk is some rows of RIGHT on their way into a Join. The zero value is ready.
type Chunk struct {
	Places []uint64 // those of the rows, which the caller may change before Add

	rows   int64 // those that were left out too
	chosen []uint32
	passed batch.Column // their keys
	staged *table
	fill   func()  // if set, staged still holds rows that have been added, and this copies them
	routed *router // the rows after those, which came once the join was on disk
	hashed keytable.Batch
}

// Restrict says that LEFT has no other keys than these, so that Stage may leave out rows that have none of them.
// The options must make no use of those. It may be called beside Stage and Add.
func (j *Join) Restrict(keys iter.Seq[[]byte], count int) { j.wanted.Store(newFilter(keys, count)) }

// Spare returns how much of the join's memory RIGHT has not needed so far. It must not be called beside Add.
func (j *Join) Spare() int64 {
	if j.disk != nil {
		return 0
	}
	return int64(max(-j.table.excess(0, 0, 0), 0))
}

// GiveUp takes so many bytes off the join's memory. It must not be called beside Add.
func (j *Join) GiveUp(size int64) {
	j.opts.Memory -= size
	j.table.arena.Limit = min(j.table.arena.Limit, int(j.opts.Memory))
}

// Keys returns the keys of RIGHT's rows in memory, and how many they are. Each lasts until the next.
func (j *Join) Keys() (iter.Seq[[]byte], int) {
	keys := j.table.keys
	return func(yield func([]byte) bool) {
		var room [keytable.Slack]byte
		for number := range keys.Len() {
			if !yield(keys.Key(number, &room)) {
				return
			}
		}
	}, keys.Len()
}

// NewRestriction returns a function for one goroutine, which returns those of some keys that pass what Restrict has said.
func (j *Join) NewRestriction() func(batch.Column) []uint32 {
	var rows []uint32
	return func(keys batch.Column) []uint32 {
		rows = j.wanted.Load().pass(rows[:0], keys.Data, keys.Spans)
		return rows
	}
}

// RightRows returns how many rows have been added.
func (j *Join) RightRows() int64 { return j.counts.Right }

// Stage copies rows to the end of a chunk. It asks only for the texts of those that it keeps. Many goroutines may call it at once.
func (j *Join) Stage(c *Chunk, rows *Rows, texts Texts) (err error) {
	c.emptyStaged()
	some := Rows{Keys: rows.Keys}
	c.rows, c.Places = c.rows+int64(rows.Len()), append(c.Places, rows.Places...)
	if wanted := j.wanted.Load(); wanted != nil {
		if c.chosen = wanted.pass(c.chosen[:0], rows.Keys.Data, rows.Keys.Spans); len(c.chosen) == 0 {
			return nil
		}
		c.passed.Take(&rows.Keys, c.chosen)
		some.Keys, c.passed.Data = c.passed, nil
	} else {
		c.chosen = slices.Grow(c.chosen[:0], rows.Len())[:rows.Len()]
		scan.FillRange(c.chosen, 0)
	}
	if j.opts.Kind.Pairs() {
		if some.Texts, err = texts(c.chosen); err != nil {
			return err
		}
	}
	// Places are not final before Add.
	if p := j.onDisk.Load(); p != nil && !j.opts.Unique {
		if c.routed == nil {
			c.routed = new(router)
		}
		c.routed.addRight(p, &some)
		return nil
	}
	if c.staged == nil {
		c.staged = newTable(&j.opts, 0) // with no limit it stays on the heap, and need not be closed
	}
	return c.staged.stage(&some, &c.hashed)
}

// Add takes the next rows of RIGHT, and empties the chunk for its next use.
func (j *Join) Add(c *Chunk) error {
	defer c.reset()
	j.counts.Right += c.rows
	if c.staged != nil && c.fill == nil && c.staged.keys.Len() > 0 {
		if err := j.addStaged(c); err != nil {
			return err
		}
	}
	if c.routed == nil || !c.routed.used {
		return nil
	}
	return j.disk.parts.writeRight(c.routed)
}

func (j *Join) addStaged(c *Chunk) (err error) {
	staged := c.staged
	if staged.places = c.Places; j.disk == nil {
		if c.fill, err = j.table.addTable(staged); err != nil || c.fill != nil {
			return err
		}
		j.disk, j.out.behind = newDiskJoin(&j.opts, staged.keys.Key(0, new([keytable.Slack]byte))), true
		j.onDisk.Store(j.disk.parts)
		err := j.table.drain(j.disk.parts.addRight)
		if j.table.close(); err != nil {
			return err
		}
	}
	return staged.drain(j.disk.parts.addRight)
}

func (c *Chunk) reset() {
	c.rows, c.Places = 0, c.Places[:0]
	if c.staged == nil {
		return
	}
	if c.staged.places = nil; c.fill == nil {
		c.fill = func() {}
	}
	if c.staged.isLarge() {
		c.emptyStaged()
	}
}

func (c *Chunk) emptyStaged() {
	if c.fill == nil {
		return
	}
	c.fill()
	if c.fill = nil; c.staged.isLarge() {
		c.staged.close()
	}
	c.staged.clear()
}

// Index ends RIGHT.
func (j *Join) Index() error {
	if j.disk != nil {
		j.disk.parts.filter = j.disk.parts.filter.fitted()
		return nil
	}
	return j.table.index(j.opts.Workers)
}

// Has reports whether RIGHT has a key, as far as it is in memory. After Index, any goroutine may ask at any time.
func (j *Join) Has(key []byte) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.sought.Reset()
	j.sought.Add(append(j.sought.Data, key...))
	keys := j.sought.Done()
	j.table.keys.Hash(&j.batch, keys.Data, keys.Spans)
	defer j.batch.Release()
	return j.table.keys.Len() > 0 && j.table.keys.Find(&j.batch)[0] != keytable.Absent
}

// Commit takes what a Prober made of the next rows of LEFT, and empties r for its next use.
func (j *Join) Commit(r *Result) error {
	defer r.reset(&j.opts)
	if j.disk != nil {
		return j.disk.commit(r, &j.out, &j.counts)
	}
	j.counts.Left += r.rows
	j.counts.LeftMatched += r.matched
	if _, err := j.out.w.Write(r.lines); err != nil {
		return err
	}
	for i, number := range r.lateKeys {
		left := r.lateTexts.At(i)
		if number == keytable.Absent || !j.opts.Kind.Pairs() {
			j.out.print(left, j.opts.Shape.Fill)
			continue
		}
		for right := range j.table.matches(number) {
			j.out.print(left, right)
		}
	}
	return j.out.flush()
}

// Again ends a reading of LEFT, and reports whether the join needs another.
func (j *Join) Again() (bool, error) {
	if j.disk == nil || j.disk.reading != firstReading {
		return false, nil
	}
	j.disk.reading = secondReading
	return true, j.disk.solve()
}

// Finish writes the lines that had to wait for the end of LEFT.
func (j *Join) Finish() (Counts, error) {
	if j.disk != nil {
		err := j.disk.finish(&j.out, &j.counts)
		return j.counts, err
	}
	j.counts.RightMatched = j.table.settleMatches()
	for number := 0; j.opts.Kind.KeepsRight() && number < j.table.keys.Len(); number++ {
		if !j.table.isMatched(number) {
			j.out.print(cutPiece(j.table.text(number)))
		}
	}
	return j.counts, j.out.flush()
}

// Close frees the memory and the files.
func (j *Join) Close() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.out.await()
	j.table.close()
	if j.disk != nil {
		j.disk.close()
	}
}
