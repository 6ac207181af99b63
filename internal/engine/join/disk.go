package join

// The first parting, which alone deals with LEFT's texts and with the output. The plan is in parts.go.

import (
	"cmp"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/millrace/millrace/internal/sys/parallel"
)

// ErrLeftChanged says that LEFT's second reading had other keys than its first.
var ErrLeftChanged = errors.New("it changed between the two readings of a join on disk")

// A reading is a pass over LEFT.
type reading int

const (
	onlyReading   reading = iota // keys go to the parts, and texts to the trail
	firstReading                 // keys go to the parts
	secondReading                // texts meet their answers
)

// A fingerprint stands for a sequence of keys, however it was cut into batches.
type fingerprint struct{ sum, scale uint64 } // scale is odd to the power of their number, less 1

func (f *fingerprint) extend(more fingerprint) {
	f.sum, f.scale = f.sum*(more.scale+1)+more.sum, (f.scale+1)*(more.scale+1)-1
}

// A diskJoin is the first parting, and what is learnt from all the parts under it.
type diskJoin struct {
	parts        *parts
	rightMatched atomic.Int64

	reading reading
	seen    [secondReading + 1]fingerprint
	trail   *trail         // LEFT's, once the parts are solved
	closing sync.WaitGroup // freeing a large file takes a while

	mu     sync.Mutex
	repeat *RepeatError // the first in RIGHT's order
}

func newDiskJoin(opts *Options, loneKey []byte) *diskJoin {
	opts.Spill.Meter.Spill()
	d := &diskJoin{parts: newParts(opts, opts.Memory, 0, loneKey)}
	if !opts.Kind.KeepsLeft() {
		d.parts.filter = new(filter)
		d.parts.filter.reset(int(min(opts.Memory/12, 32<<20)) / filterBytes &^ (64<<10 - 1))
	}
	if opts.RereadLeft {
		d.reading = firstReading
	}
	return d
}

func (d *diskJoin) close() {
	d.closing.Wait()
	d.parts.close()
}

func (d *diskJoin) commit(r *Result, out *printer, counts *Counts) error {
	d.seen[d.reading].extend(r.routed.keys)
	if d.reading != secondReading {
		counts.Left += r.rows
		return d.parts.write(&r.routed, d.parts.keys, leftTrail)
	}
	defer r.routed.reset()
	d.trail.reader = reader{data: r.routed.trail}
	return d.printLeft(out, counts)
}

// solve finds the answers for all of LEFT's keys.
func (d *diskJoin) solve() error {
	if err := d.solveAll(); err != nil {
		return err
	}
	if d.repeat != nil {
		return d.repeat
	}
	d.closing.Go(d.parts.right.close)
	d.closing.Go(d.parts.keys.close)
	d.trail = d.parts.openTrail(leftTrail)
	return nil
}

func (d *diskJoin) finish(out *printer, counts *Counts) error {
	if d.seen[firstReading] != d.seen[secondReading] {
		return ErrLeftChanged
	}
	if d.reading == onlyReading {
		if err := d.solve(); err != nil {
			return err
		}
		if err := d.printLeft(out, counts); err != nil {
			return err
		}
	}
	counts.RightMatched, d.trail = d.rightMatched.Load(), nil
	err := d.parts.openTrail(rightTrail).follow(func(verdicts *reader) error {
		for text, ok := verdicts.field(); ok; text, ok = verdicts.field() {
			out.print(cutPiece(text))
		}
		return out.err
	})
	return cmp.Or(err, out.flush())
}

// printLeft prints what each row of LEFT makes with its answer.
func (d *diskJoin) printLeft(out *printer, counts *Counts) error {
	kind, shape, trail := d.parts.opts.Kind, out.shape, d.trail
	simple := (kind.Pairs() || kind == Semi && len(shape.Fill) == 0) && shape.Pieces == 1 && len(shape.End) == 1
	return trail.follow(func(answers *reader) error {
		left, _ := trail.field()
		right, matched := answers.field()
		if trail.err != nil || answers.err != nil {
			return trail.err
		}
		if matched {
			counts.LeftMatched++
		} else if kind.KeepsLeft() {
			out.print(left, shape.Fill)
		}
		for ; matched; right, matched = answers.field() {
			if kind == Semi {
				out.print(left, shape.Fill)
			} else if kind != Anti {
				out.print(left, right)
			}
		}
		if simple && out.err == nil {
			var short int64
			out.lines, short = trail.printShort(out.lines, shape, kind.KeepsLeft())
			counts.LeftMatched += short
		}
		return out.err
	})
}

// solveAll works on the parts in parallel. The tables share half of the memory, and the stores have the rest.
func (d *diskJoin) solveAll() error {
	opts := d.parts.opts
	workers := max(opts.Workers, 1)
	if d.parts.huge {
		workers = 1
	}
	var solvers []*solver
	defer func() {
		for _, s := range solvers {
			s.table.close()
		}
	}()
	next := 0
	return parallel.Ordered(workers,
		func(part *int) (bool, error) {
			*part = next
			next++
			return *part < d.parts.count, nil
		},
		func() func(*int) error {
			s := &solver{join: d, table: newTable(opts, opts.Memory/int64(2*workers))}
			solvers = append(solvers, s)
			return func(part *int) error { return s.solve(d.parts, *part) }
		},
		func(*int) error { return nil })
}

func (d *diskJoin) noteRepeat(repeat *RepeatError) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.repeat == nil || repeat.Place < d.repeat.Place {
		d.repeat = repeat
	}
}
