// Package undo holds what must be taken back if the process ends early: staged output, running children.
// Deferred calls cannot do that, because a signal does not unwind the goroutines that hold them.
package undo

import (
	"slices"
	"sync"
	"time"
)

var (
	mu      sync.Mutex
	actions []*func()

	// gate is held shared by steps that must not be interrupted, and for good by Abort.
	gate sync.RWMutex

	arm = func() {}
)

// Arm has install set up whatever calls Abort on a signal. That takes a tenth of a short run, so it is put off until
// there is something to take back, or the run has proved not to be short. Call it before any goroutine starts.
func Arm(install func()) {
	arm = sync.OnceFunc(install)
	time.AfterFunc(30*time.Millisecond, arm)
}

// OnAbort registers action to run if the process fails or is interrupted before cancel is called.
func OnAbort(action func()) (cancel func()) {
	arm()
	mu.Lock()
	defer mu.Unlock()
	actions = append(actions, &action)
	return func() {
		mu.Lock()
		defer mu.Unlock()
		actions = slices.DeleteFunc(actions, func(a *func()) bool { return a == &action })
	}
}

// Atomically runs step either whole before an abort or not at all; once an abort has begun it never returns.
// Use it to make a thing and register its removal, or for the renames of a commit.
// Steps must be short and must not nest, and an abort action must not call it.
func Atomically(step func() error) error {
	arm()
	gate.RLock()
	defer gate.RUnlock()
	return step()
}

// Abort runs the registered actions, newest first. The caller must then end the process.
// A second call never returns, so that only one goroutine reports why the process ended.
func Abort() {
	gate.Lock()
	mu.Lock()
	pending := slices.Clone(actions)
	mu.Unlock()
	for _, action := range slices.Backward(pending) {
		(*action)()
	}
}
