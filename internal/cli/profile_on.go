//go:build profile

package cli

import (
	"os"
	"runtime/pprof"
)

// startProfile writes a CPU profile to the file named by $MILLRACE_CPUPROFILE, if any.
func startProfile() (stop func()) {
	path := os.Getenv("MILLRACE_CPUPROFILE")
	if path == "" {
		return func() {}
	}
	f, err := os.Create(path)
	if err == nil {
		err = pprof.StartCPUProfile(f)
	}
	if err != nil {
		panic(err)
	}
	return pprof.StopCPUProfile
}
