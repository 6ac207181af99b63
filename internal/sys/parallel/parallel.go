// Package parallel spreads a sequence of tasks over the cores and keeps their order.
package parallel

import (
	"sync"

	"github.com/millrace/millrace/internal/sys/prefault"
)

// Oversized is implemented by tasks that can be far larger than planned, as a block with one huge line is.
// While such a task is under way no other is started, and afterwards its memory is let go. The latter
// also holds for one that only the work makes oversized.
type Oversized interface{ Oversized() bool }

// A Stage is a part of Ordered that only one goroutine can do at a time.
type Stage int

// The stages.
const (
	Next Stage = iota
	Commit
)

// RunSerial makes each call of a stage. A build for profiling replaces it before any work, to time them.
var RunSerial = func(_ Stage, call func()) { call() }

// Ordered passes each task through three stages, and returns the first error in task order.
//
// next fills in a task, or reports that there are no more; one call runs at a time. The function from
// newWorker does the work, on one of workers goroutines. commit then sees the tasks in the order of next,
// one at a time. Tasks are reused, so buffers in them are allocated once; at most 2*workers exist.
//
// The same goroutine fills a task and works on it, and as a rule commits it, so its data stays in one cache.
// After an error Ordered does not wait for a call of next, which may be blocked on a quiet pipe.
func Ordered[Task any](workers int, next func(*Task) (bool, error), newWorker func() func(*Task) error, commit func(*Task) error) error {
	workers = max(workers, 1)
	p := &pool[Task]{next: next, commit: commit, finished: make([]*slot[Task], 2*workers)}
	p.changed.L, p.over.L = &p.mu, &p.mu
	for range workers {
		go p.serve(newWorker())
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for !p.isOver() {
		p.over.Wait()
	}
	return p.err
}

func (p *pool[Task]) isOver() bool {
	return p.working == 0 && (p.err != nil || p.exhausted && p.committed == p.started)
}

type slot[Task any] struct {
	task      Task
	number    int
	alone     bool // it was oversized from the start
	oversized bool
	err       error
}

func (s *slot[Task]) isOversized() bool {
	sized, ok := any(&s.task).(Oversized)
	return ok && s.err == nil && sized.Oversized()
}

type pool[Task any] struct {
	next   func(*Task) (bool, error)
	commit func(*Task) error

	mu         sync.Mutex
	changed    sync.Cond
	over       sync.Cond     // the caller is woken only as a worker leaves
	finished   []*slot[Task] // worked on but not committed, at number % len
	idle       []*slot[Task]
	started    int
	committed  int
	working    int  // goroutines that are working or committing
	filling    bool // a call of next is under way
	committing bool
	crowded    bool // an oversized task is under way
	exhausted  bool
	err        error
}

func (p *pool[Task]) serve(work func(*Task) error) {
	prefault.Stack()
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.over.Signal()
	for s := p.start(); s != nil; s = p.start() {
		p.working++
		if s.err == nil {
			p.unlocked(func() { s.err = work(&s.task) })
		}
		s.oversized = s.alone || s.isOversized()
		p.finished[s.number%len(p.finished)] = s
		p.commitFinished()
		p.working--
		p.changed.Broadcast()
	}
}

// start waits for its turn and fills the next task. It returns nil when there is nothing left to do.
func (p *pool[Task]) start() *slot[Task] {
	for !p.exhausted && p.err == nil && (p.filling || p.crowded || p.started-p.committed == len(p.finished)) {
		p.changed.Wait()
	}
	if p.exhausted || p.err != nil {
		return nil
	}
	var s *slot[Task]
	if last := len(p.idle) - 1; last >= 0 {
		s, p.idle = p.idle[last], p.idle[:last]
	} else {
		s = new(slot[Task])
	}
	var more bool
	p.filling = true
	p.serially(Next, func() { more, s.err = p.next(&s.task) })
	p.filling = false
	p.exhausted = !more || s.err != nil
	p.changed.Broadcast()
	if p.err != nil || !more && s.err == nil {
		return nil
	}
	s.alone = s.isOversized()
	p.crowded = s.alone
	s.number = p.started
	p.started++
	return s
}

// commitFinished commits the tasks whose turn has come, unless another goroutine is already doing so.
func (p *pool[Task]) commitFinished() {
	for !p.committing && p.err == nil {
		turn := &p.finished[p.committed%len(p.finished)]
		s := *turn
		if s == nil {
			return
		}
		*turn = nil
		if s.err == nil {
			p.committing = true
			p.serially(Commit, func() { s.err = p.commit(&s.task) })
			p.committing = false
		}
		p.err = s.err
		p.committed++
		if s.alone {
			p.crowded = false
		}
		if !s.oversized {
			p.idle = append(p.idle, s)
		}
		p.changed.Broadcast()
	}
}

func (p *pool[Task]) serially(stage Stage, call func()) {
	p.unlocked(func() { RunSerial(stage, call) })
}

func (p *pool[Task]) unlocked(f func()) {
	p.mu.Unlock()
	defer p.mu.Lock()
	f()
}
