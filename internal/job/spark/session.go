package spark

import (
	"bytes"
	"cmp"
	"context"
	_ "embed" // for the driver
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/millrace/millrace/internal/job/scratch"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/sys/child"
	"github.com/millrace/millrace/internal/sys/undo"
)

//go:embed driver.py
var driver []byte

// A session is the driver's process, and the socket to it.
type session struct {
	Options
	folder  string // only the user can enter it, so nobody else can reach the socket
	remove  func()
	shipped map[string]bool

	once    sync.Once
	failure error // to start
	process *child.Process
	said    bytes.Buffer // by a quiet launcher; read it only once that has ended

	mu      sync.Mutex // one request at a time
	socket  net.Conn
	answers *json.Decoder
}

// IsAtHand reports whether this machine has the launcher.
func (s *session) IsAtHand() bool {
	_, err := exec.LookPath(s.Launcher[0])
	return err == nil
}

func (s *session) start() error {
	s.once.Do(func() {
		if s.failure = s.launch(); s.failure == nil {
			s.failure = s.request(nil, "configure", s.Properties)
		}
	})
	return s.failure
}

// launch starts the driver, and waits for it to call.
// It has a process group of its own, so that it outlives an interrupt for long enough to remove the job's work.
func (s *session) launch() (err error) {
	if s.folder, s.remove, err = scratch.New(""); err != nil {
		return err
	}
	script, address := filepath.Join(s.folder, "driver.py"), filepath.Join(s.folder, "socket")
	if err := cmp.Or(os.WriteFile(script, driver, 0o666), os.Mkdir(filepath.Join(s.folder, "files"), 0o777)); err != nil {
		return err
	}
	listener, err := net.Listen("unix", address)
	if err != nil {
		return problem.Hint(err, "set TMPDIR to a short path")
	}
	defer listener.Close()
	cmd := exec.Command(s.Launcher[0], slices.Concat(s.Launcher[1:], []string{script, address})...)
	cmd.Stdout, cmd.WaitDelay = os.Stderr, time.Second
	if s.Quiet {
		cmd.Stdout = &s.said
	}
	cmd.Stderr = cmd.Stdout
	if s.process, err = child.Start(context.Background(), cmd); err != nil {
		return problem.Hint(fmt.Errorf("cannot run %s: %w", s.Launcher[0], cmp.Or(errors.Unwrap(err), err)),
			"--launcher names Spark's spark-submit; pip install pyspark brings one")
	}
	go func() {
		_ = s.process.Exited()
		_ = listener.Close()
	}()
	if s.socket, err = listener.Accept(); err != nil {
		return problem.Hint(s.ended(), "the driver must run on this machine, as it does under --deploy-mode client")
	}
	s.answers = json.NewDecoder(s.socket)
	return nil
}

// ended returns the error for a driver that has gone, after what it has said.
func (s *session) ended() error {
	time.AfterFunc(stopTime, s.process.End)
	err := s.process.Exited()
	_, _ = s.said.WriteTo(os.Stderr) // there is nowhere to report a broken stderr
	return fmt.Errorf("%s ended before the job did: %w", s.Launcher[0], cmp.Or(err, io.ErrUnexpectedEOF))
}

// ask calls a method of the driver, and puts what that returns in result.
func (s *session) ask(result any, name string, arguments ...any) error {
	if err := s.start(); err != nil {
		return err
	}
	return s.request(result, name, arguments...)
}

func (s *session) request(result any, name string, arguments ...any) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	answer := struct {
		Result any
		Error  string
	}{Result: result}
	if json.NewEncoder(s.socket).Encode([]any{name, arguments}) != nil || s.answers.Decode(&answer) != nil {
		return s.ended()
	}
	if answer.Error != "" {
		return errors.New(withoutStack(answer.Error))
	}
	return nil
}

// withoutStack returns the messages of a Java exception and its causes.
func withoutStack(exception string) string {
	lines := slices.DeleteFunc(strings.Split(exception, "\n"), func(line string) bool {
		return line == "" || line[0] == '\t' || strings.HasPrefix(line, "An error occurred while calling")
	})
	return strings.TrimPrefix(strings.Join(slices.Compact(lines), " "), ": ")
}

// interruptibly makes a request that an interrupt must not have to wait for.
func (s *session) interruptibly(request func() error) error {
	defer undo.OnAbort(func() { _, _ = s.socket.Write([]byte("\n")) })() // a driver that has gone runs nothing
	err := request()
	_ = undo.Atomically(func() error { return nil }) // after an interrupt this waits for the end, so that it alone cleans up
	return err
}

// stopTime is how long Spark may take to end an application.
const stopTime = 30 * time.Second

// Close ends the application, if it has started.
func (s *session) Close() {
	if s.socket != nil {
		_ = s.socket.Close()
	}
	if s.process != nil {
		defer time.AfterFunc(stopTime, s.process.End).Stop()
		_ = s.process.Wait() // the job's outcome is known
	}
	if s.remove != nil {
		s.remove()
	}
}
