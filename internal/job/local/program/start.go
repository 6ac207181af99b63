package program

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/millrace/millrace/internal/sys/child"
)

var errNotFound = errors.New("no such program")

// pipes are one side's ends of a child's three streams.
type pipes struct{ stdin, stdout, stderr *os.File }

func (p *pipes) close() {
	for _, end := range []*os.File{p.stdin, p.stdout, p.stderr} {
		_ = end.Close() // may be nil, or closed already
	}
}

func newPipes() (ours, theirs *pipes, err error) {
	ours, theirs = new(pipes), new(pipes)
	var errs [3]error
	theirs.stdin, ours.stdin, errs[0] = os.Pipe()
	ours.stdout, theirs.stdout, errs[1] = os.Pipe()
	ours.stderr, theirs.stderr, errs[2] = os.Pipe()
	return ours, theirs, cmp.Or(errs[:]...)
}

// widenAfter is how much must pass through a pipe before it is enlarged. Until
// then a program can leave no more unread than under Hadoop.
const widenAfter = 1 << 20

// widening makes a transfer give way to a paced one once it has moved much. The pipe is then large, so the program
// works on while the job sorts or stores a batch, and neither wakes the other for each page.
func widening(t transfer, paced func() transfer) transfer {
	moved := 0
	return func(p []byte) (int, error) {
		n, err := t(p)
		if moved < widenAfter && moved+n >= widenAfter {
			t = paced()
		}
		moved += n
		return n, err
	}
}

// Check fails as Run would if there is no such program.
func (p *Program) Check(setting Setting) error {
	if find(setting.resolve(p.Words)[0], setting.Dir) == "" {
		return p.explainStart(errNotFound, setting)
	}
	return nil
}

// Path returns the file that the program is to a process that runs in dir, or "" if there is none.
func (p *Program) Path(dir string) string { return find(p.Words[0], dir) }

// start starts the program, and returns our ends of its streams.
func (p *Program) start(ctx context.Context, setting Setting) (*child.Process, *pipes, error) {
	words := setting.resolve(p.Words)
	path := find(words[0], setting.Dir)
	if path == "" {
		return nil, nil, p.explainStart(errNotFound, setting)
	}
	ours, theirs, err := newPipes()
	defer theirs.close()
	if err != nil {
		ours.close()
		return nil, nil, err
	}
	launch := func(argv ...string) (*child.Process, error) {
		return child.Start(ctx, &exec.Cmd{
			Path: argv[0], Args: slices.Concat(argv, words[1:]), Dir: setting.Dir, Env: setting.Env,
			Stdin: theirs.stdin, Stdout: theirs.stdout, Stderr: theirs.stderr,
		})
	}
	process, err := launch(path)
	if errors.Is(err, syscall.ENOEXEC) && !strings.Contains(firstLine(path), "\x00") {
		process, err = launch("/bin/sh", path) // as Java does with a script that has no #! line
	}
	if err != nil {
		ours.close()
		return nil, nil, p.explainStart(err, setting)
	}
	return process, ours, nil
}

// resolve makes the words that name files above the launch folder hold in the task's folder too.
func (s Setting) resolve(words []string) []string {
	words = slices.Clone(words)
	for i, word := range words {
		if s.LaunchDir != "" && strings.HasPrefix(word, "../") {
			if _, err := os.Stat(s.LaunchDir + "/" + word); err == nil {
				words[i] = s.LaunchDir + "/" + word
			}
		}
	}
	return words
}

// find returns the file that a command's first word names, or "". Hadoop looks
// in the task's folder and then on PATH.
func find(name, dir string) string {
	if path := within(dir, name); isFile(path) {
		return path
	}
	if strings.Contains(name, "/") {
		return ""
	}
	for _, folder := range filepath.SplitList(child.SearchPath()) {
		if path, err := exec.LookPath(within(dir, filepath.Join(folder, name))); err == nil {
			return path
		}
	}
	return ""
}

// within returns what path means to a process that runs in dir.
func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
