package parallel

import (
	"runtime"
	"sync"
)

// Cores returns how many cores the process may use.
var Cores = sync.OnceValue(func() int { return runtime.GOMAXPROCS(0) })

// AllowBlocked makes room for so many goroutines that mostly wait in system calls. Each keeps one of the runtime's
// processors for up to 20 ms, and without more of those they would hold up each other, and all other work.
func AllowBlocked(goroutines int) {
	if wanted := Cores() + goroutines; wanted > runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(wanted)
	}
}
