// Package tooltest builds the Millrace commands for tests, and runs shell scripts that use them.
package tooltest

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
)

var findRoot = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "env", "GOMOD").Output()
	return filepath.Dir(strings.TrimSpace(string(out))), err
})

// Root returns the top folder of the checkout.
func Root(tb testing.TB) string {
	tb.Helper()
	root, err := findRoot()
	if err != nil {
		tb.Fatalf("looking for go.mod: %v", err)
	}
	return root
}

// builds maps a folder of binaries to the func() error that fills it once.
var builds sync.Map

// Bin returns a folder that holds every command, built from the checkout with the given build tags.
// When the test runs under the race detector, so do the commands.
func Bin(tb testing.TB, tags ...string) string {
	tb.Helper()
	root := Root(tb)
	flags := []string{"-buildvcs=false", "-tags=" + strings.Join(tags, ",")}
	name := append([]string{"test"}, tags...)
	if Race() {
		flags = append(flags, "-race")
		name = append(name, "race")
	}
	dir := filepath.Join(root, ".tools", strings.Join(name, "-"))
	once, _ := builds.LoadOrStore(dir, sync.OnceValue(func() error { return build(root, dir, flags) }))
	if err := once.(func() error)(); err != nil {
		tb.Fatalf("building the commands: %v", err)
	}
	return dir
}

// Race reports whether the test, and with it the commands, run under the race detector.
func Race() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// build brings dir up to date. Test packages run side by side and share the folder, so they take turns;
// all but the first find nothing to do.
func build(root, dir string, flags []string) error {
	if err := dependOnSources(root); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	cmd := exec.Command("go", slices.Concat([]string{"build", "-o", dir}, flags, []string{"./cmd/..."})...)
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return nil
}

// dependOnSources lists every source folder. "go test" reuses a result until something changes that the
// test itself has looked at, and it does not see what the compiler reads on the test's behalf.
func dependOnSources(root string) error {
	for _, name := range []string{"go.mod", "cmd", "internal", "pkg"} {
		err := filepath.WalkDir(filepath.Join(root, name), func(_ string, _ fs.DirEntry, err error) error { return err })
		if err != nil {
			return err
		}
	}
	return nil
}
