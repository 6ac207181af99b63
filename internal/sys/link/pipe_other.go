//go:build !linux

package link

// A pipe is never found: here its two ends share nothing that a process can set.
type pipe struct{}

const reading, writing = 0, 1

func pipeOf(int) (pipe, bool) { return pipe{}, false }

func (pipe) look() (state, int64)                       { return 0, 0 }
func (pipe) change(func(state) state) bool              { return false }
func (pipe) setFlag()                                   {}
func (pipe) hasFlag() bool                              { return false }
func (pipe) setTime(int64)                              {}
func (pipe) lock(int16, int64, int64)                   {}
func (pipe) findLock(int64, int64) (int64, int64, bool) { return 0, 0, false }
func (pipe) hungUp() bool                               { return false }
