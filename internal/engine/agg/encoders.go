package agg

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/sys/mem"
	"github.com/millrace/millrace/internal/sys/parallel"
)

// windowBatch is how many rows a worker encodes at a time.
const windowBatch = 4096

// rowResults are the results of a window's rows, and what those carry.
type rowResults struct {
	*results
	carried
	whole *results // if set, the results of each row are those that its group has there
	taken []batch.Column

	// The last rows are yet to be moved from there, so that neighbouring ones share a copy.
	from       *carried
	first, end int
}

func (p *Plan) newRowResults() *rowResults {
	return &rowResults{results: p.newResults(), carried: p.newCarried(), taken: make([]batch.Column, len(p.given))}
}

// carry adds what some rows carry. They must stay as they are until settle.
func (r *rowResults) carry(from *carried, first, end int) {
	if from != r.from || first != r.end {
		r.settle()
		r.from, r.first = from, first
	}
	r.end = end
}

func (r *rowResults) settle() {
	r.carried.add(r.from, r.first, r.end)
	r.from, r.first, r.end = nil, 0, 0
}

func (r *rowResults) len() int { return r.carried.len() + r.end - r.first }

func (r *rowResults) isFull() bool {
	if r.end-r.first < resultRows/2 && r.end > 0 && r.results.size < 2*resultBytes && r.carried.len() < windowBatch {
		return false
	}
	r.settle()
	return r.len() >= windowBatch || r.results.size+r.carried.size() >= 2*resultBytes
}

func (r *rowResults) isHuge() bool { return r.results.size+r.carried.size() >= 4*hugeText }

func (r *rowResults) clear() {
	r.results.clear()
	r.reset()
	r.from, r.first, r.end = nil, 0, 0
}

// encode hands them to the plan's Encoder, and starts afresh.
func (r *rowResults) encode(dst []byte) ([]byte, error) {
	defer r.clear()
	p, columns, value := r.plan, r.results.columns[:0], 0
	if r.formatCells(); r.isHuge() { // growing step by step would copy it
		dst = slices.Grow(dst, r.results.size+r.carried.size()+hugeText)
	}
	for i := range p.Pieces {
		columns = append(columns, r.carried.columns[i].Done())
	}
	for _, o := range p.outputs {
		switch {
		case o.relation != unrelated:
			columns = append(columns, r.carried.columns[len(columns)-value].Done())
			continue
		case r.whole != nil:
			r.taken[value].Take(&r.whole.values[value].Column, r.groups)
			columns = append(columns, r.taken[value])
		default:
			columns = append(columns, r.values[value].Done())
		}
		value++
	}
	if len(r.positions().Spans) > 0 {
		columns = append(columns, r.positions().Done())
	}
	if r.results.columns = columns; r.encoder == nil {
		r.encoder = p.NewEncoder()
	}
	defer clear(columns)
	return r.encoder(dst, columns)
}

// encoders are the goroutines that encode a window's results and write them.
type encoders struct {
	plan  *Plan
	ready chan *rowResults
	free  chan *rowResults
	ended chan struct{}
	err   error // why they have, if that was early
}

var errEnded = errors.New("the window has been closed")

func (p *Plan) startEncoders(out io.Writer) *encoders {
	workers := max(p.Workers, 1)
	e := &encoders{plan: p, ready: make(chan *rowResults, workers), free: make(chan *rowResults, 3*workers+2), ended: make(chan struct{})}
	go func(ready <-chan *rowResults) {
		defer close(e.ended)
		e.err = parallel.Ordered(workers,
			func(t *encoding) (more bool, _ error) {
				t.results, more = <-ready
				t.huge = more && t.results.isHuge()
				return more, nil
			},
			func() func(*encoding) error {
				return func(t *encoding) error {
					t.encoded, t.err = t.results.encode(t.encoded[:0])
					return nil
				}
			},
			func(t *encoding) error {
				_, err := out.Write(t.encoded)
				if t.huge {
					mem.Discard(t.encoded)
				}
				e.free <- t.results
				return cmp.Or(err, t.err)
			})
	}(e.ready)
	return e
}

type encoding struct {
	results *rowResults
	encoded []byte
	huge    bool
	err     error // it comes after the rows before it
}

// Oversized implements parallel.Oversized.
func (t *encoding) Oversized() bool { return t.huge }

// send hands some results to the workers, and puts empty ones in their place. It waits for huge ones to be written, so
// that they do not pile up.
func (e *encoders) send(results **rowResults) error {
	sent, huge := *results, (*results).isHuge()
	select {
	case e.ready <- sent:
	case <-e.ended:
		sent.clear()
		return cmp.Or(e.err, errEnded)
	}
	for *results = nil; huge && *results != sent; {
		select {
		case *results = <-e.free:
		case <-e.ended:
			*results = e.plan.newRowResults()
			return e.err
		}
	}
	if *results == nil {
		select {
		case *results = <-e.free:
		default:
			*results = e.plan.newRowResults()
		}
	}
	return nil
}

// finish waits until all results are written.
func (e *encoders) finish() error {
	if e.ready != nil {
		close(e.ready)
		e.ready = nil
	}
	<-e.ended
	return e.err
}
