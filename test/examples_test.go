package test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/millrace/millrace/internal/tooltest"
)

// TestExamples runs each example from another folder, which is also its TMPDIR.
func TestExamples(t *testing.T) {
	t.Parallel()
	for _, script := range glob(t, filepath.Join(tooltest.Root(t), "examples", "*", "run.sh")) {
		home := filepath.Dir(script)
		t.Run(filepath.Base(home), func(t *testing.T) {
			t.Parallel()
			if _, err := exec.LookPath("python3"); err != nil && strings.Contains(read(t, script), "python3") {
				t.Skip("this example needs python3, which is not installed")
			}
			dir, before := t.TempDir(), glob(t, home+"/*")
			got := tooltest.Bash(t, dir, `"$SCRIPT"`, "SCRIPT="+script, "TMPDIR="+dir, "STREAMJOB=")
			if want := read(t, filepath.Join(home, "expected")); got.Status != 0 || got.Stdout != want {
				t.Errorf("status %d, stdout:\n%s\nwant:\n%s\nstderr:\n%s", got.Status, got.Stdout, want, got.Stderr)
			}
			if left, err := os.ReadDir(dir); err != nil || len(left) > 0 || !slices.Equal(before, glob(t, home+"/*")) {
				t.Errorf("it left files behind, beside itself or these: %v, %v", left, err)
			}
		})
	}
}
