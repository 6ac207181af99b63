// Package hadoop holds streamjob to what real Hadoop did.
//
// A case, cases/NAME.sh, is a bash script that runs in an empty folder, and in which "streaming ARGS..." runs a
// job and prints its outcome. cases/NAME.want is all that the script printed when the jobs ran in Hadoop's
// local mode. A case with the line "# Needs PROGRAM." is skipped where that program is missing.
package hadoop

import (
	"archive/zip"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/millrace/millrace/internal/tooltest"
)

var (
	useHadoop = flag.Bool("hadoop", false, "run the cases on real Hadoop in place of streamjob")
	record    = flag.Bool("record", false, "run the cases on real Hadoop, and write their .want files")
)

// TestMain also plays the two helper commands that cases call.
func TestMain(m *testing.M) {
	var err error
	switch args := os.Args[1:]; {
	case len(args) > 0 && args[0] == "job":
		err = printJob(args[1:])
	case len(args) > 0 && args[0] == "zip":
		err = zipFolder(args[1], args[2])
	default:
		m.Run()
	}
	if err != nil {
		fmt.Println("test helper:", err) // into the transcript, which then differs
	}
}

var needs = regexp.MustCompile(`(?m)^# Needs (\S+)\.$`)

func TestConformance(t *testing.T) {
	runner := "streamjob"
	if *useHadoop || *record {
		runner = `"$ROOT/hadoop/hadoop" streaming`
	}
	prelude := `set +o pipefail
		streaming() { "$HELPER" job ` + runner + ` "$@"; }
		zip_folder() { "$HELPER" zip "$@"; }
	`
	helper, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cases, _ := filepath.Glob("cases/*.sh")
	if len(cases) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range cases {
		path = strings.TrimSuffix(path, ".sh")
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			script := read(t, path+".sh")
			if m := needs.FindStringSubmatch(script); m != nil {
				if _, err := exec.LookPath(m[1]); err != nil {
					t.Skip(err)
				}
			}
			got := tooltest.Bash(t, t.TempDir(), prelude+script, "HELPER="+helper, "ROOT="+tooltest.Root(t))
			if *record {
				if err := os.WriteFile(path+".want", []byte(got.Stdout), 0o644); err != nil {
					t.Fatal(err)
				}
			} else if want := read(t, path+".want"); got.Stdout != want {
				t.Errorf("%s.want:%s\nstderr:\n%.3000s", path, firstDifference(got.Stdout, want), got.Stderr)
			}
		})
	}
}

func firstDifference(got, want string) string {
	same := 0
	for line := range strings.Lines(want) {
		if !strings.HasPrefix(got[same:], line) {
			break
		}
		same += len(line)
	}
	return fmt.Sprintf("%d: from here Hadoop has:\n%.600s\nbut this run:\n%.600s", 1+strings.Count(want[:same], "\n"), want[same:], got[same:])
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// zipFolder saves the tests from needing a zip program.
func zipFolder(archive, folder string) error {
	f, err := os.Create(archive)
	if err != nil {
		return err
	}
	w := zip.NewWriter(f)
	return errors.Join(w.AddFS(os.DirFS(folder)), w.Close(), f.Close())
}
