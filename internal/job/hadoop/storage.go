package hadoop

// Hadoop's files are reached through its own shell, which knows every file system and credential that the cluster does.
// Each call starts a JVM, so one call does as much as it can.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/millrace/millrace/internal/job"
	"github.com/millrace/millrace/internal/job/resume"
	"github.com/millrace/millrace/internal/lazyregexp"
)

// A fileSystem is the words of `hadoop fs`.
type fileSystem []string

func (fs fileSystem) command(args ...string) []string { return slices.Concat(fs, args) }

// ask returns what a command prints. If it fails, the error is the last thing that it said.
func ask(argv []string) (string, error) {
	printed, err := exec.Command(argv[0], argv[1:]...).Output()
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		return string(printed), shellError(exit.Stderr, exit)
	} else if err != nil {
		return "", cannotRun(argv[0], err)
	}
	return string(printed), nil
}

func shellError(stderr []byte, exit error) error {
	stderr = bytes.TrimSpace(stderr)
	said := cmp.Or(string(stderr[bytes.LastIndexByte(stderr, '\n')+1:]), exit.Error())
	err := errors.New("hadoop fs: " + said)
	if strings.HasSuffix(said, "No such file or directory") {
		return job.InputError{Err: err}
	}
	return err
}

// longestCall bounds the paths of one call, well within a system's limit for a command line.
const longestCall = 64 << 10

var (
	listedEntry = lazyregexp.New(`(?m)^([-dl])[-rwxtT]{9}.*? (\d+) \d{4}-\d\d-\d\d \d\d:\d\d (.*)$`)
	wildcard    = lazyregexp.New(`[*?[{]`)
	escaped     = lazyregexp.New(`\{\\(,)\}|\\(.)`)
)

// plain returns the path that a pattern with no wildcard stands for.
func plain(pattern string) (name string, ok bool) {
	return path.Clean(escaped().ReplaceAllString(pattern, "$1$2")), !wildcard().MatchString(escaped().ReplaceAllString(pattern, ""))
}

// list is job.Storage's List. With exact, each stamp changes with any file that the same call has listed.
func (fs fileSystem) list(patterns []string, exact bool) (lists [][]job.File, err error) {
	for len(patterns) > 0 {
		n := callLength(patterns)
		listing, err := ask(fs.command(append([]string{"-ls", "-R"}, patterns[:n]...)...))
		if err != nil {
			return nil, err
		}
		found, err := share(patterns[:n], listing)
		if err != nil {
			return nil, err
		}
		if exact {
			fs.stamp(patterns[:n], found)
		}
		lists, patterns = append(lists, found...), patterns[n:]
	}
	return lists, nil
}

// callLength returns how many patterns one call can list. Only the entries of different plain paths can be told apart.
func callLength(patterns []string) int {
	size, seen := 0, map[string]bool{}
	for n, pattern := range patterns {
		name, ok := plain(pattern)
		size += len(pattern)
		if !ok || size > longestCall || seen[name] || seen[path.Dir(name)] {
			return max(n, 1)
		}
		seen[name] = true
	}
	return len(patterns)
}

// share gives each pattern its entries of a listing, which has them in the patterns' order.
func share(patterns []string, listing string) ([][]job.File, error) {
	lists, at := make([][]job.File, len(patterns)), 0
	entries := listedEntry().FindAllStringSubmatch(listing, -1)
	if len(entries) != strings.Count(listing, "\n") { // it must not pass for that of an empty folder
		return nil, fmt.Errorf("cannot read the listing that hadoop fs gives of %s", patterns[0])
	}
	for _, entry := range entries {
		name := path.Clean(entry[3])
		top, _ := plain(patterns[at])
		for at+1 < len(patterns) && !strings.HasPrefix(name+"/", top+"/") {
			at++
			top, _ = plain(patterns[at])
		}
		names, depth := strings.Split(name, "/"), strings.Count(top, "/")+1
		if top == "." {
			depth = 0
		}
		size, _ := strconv.ParseInt(entry[2], 10, 64) // the pattern has seen to that
		lists[at] = append(lists[at], job.File{
			Path: entry[3], Below: strings.Join(names[min(depth, len(names)):], "/"), IsFolder: entry[1] == "d", Size: size, Stamp: entry[0],
		})
	}
	return lists, nil
}

// stamp adds to the stamps of listed files, since a listing gives times only to the minute.
func (fs fileSystem) stamp(patterns []string, lists [][]job.File) {
	argv := fs.command("-stat", "%Y %n")
	for i, pattern := range patterns {
		depth := 0
		for _, file := range lists[i] {
			depth = max(depth, strings.Count(file.Below, "/")+min(len(file.Below), 1))
		}
		for level := range depth + 1 {
			argv = append(argv, pattern+strings.Repeat("/*", level))
		}
	}
	times, _ := ask(argv) // what it could tell is better than nothing
	key := string(resume.KeyOf(times))
	for _, list := range lists {
		for i := range list {
			list[i].Stamp += key
		}
	}
}

// open is job.Storage's Open. But for a file's tail the shell cannot seek, so it reads past the bytes before start.
func (fs fileSystem) open(file job.File, start int64) (io.ReadCloser, error) {
	argv := fs.command("-cat", job.Literal(file.Path))
	if tail := file.Size - job.TailSize; tail > 0 && start >= tail {
		argv, start = fs.command("-tail", job.Literal(file.Path)), start-tail
	}
	r := &catReader{cmd: exec.Command(argv[0], argv[1:]...)}
	r.cmd.Stderr = &r.stderr
	stdout, err := r.cmd.StdoutPipe()
	if err == nil {
		err = r.cmd.Start()
	}
	if err != nil {
		return nil, cannotRun(argv[0], err)
	}
	r.stdout = stdout
	if _, err := io.CopyN(io.Discard, r, start); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// smallFiles holds the first file of each table, if that is small. A job is sure to look at them all, so one call reads them.
type smallFiles struct {
	listed []job.File
	read   map[string][]byte
}

// smallInAll is about what the shell can print in the time that it takes to start.
const smallInAll = 64 << 20

func (s *smallFiles) note(lists [][]job.File) {
	var size int64
	s.listed = nil
	for _, list := range lists {
		first := slices.IndexFunc(list, func(file job.File) bool {
			return file.Size > 0 && !file.IsFolder && !strings.ContainsAny(path.Base(file.Path)[:1], "._")
		})
		if first >= 0 && size+list[first].Size <= smallInAll && len(s.listed) < 64 {
			s.listed, size = append(s.listed, list[first]), size+list[first].Size
		}
	}
}

// content returns all of a file, if it is among them.
func (s *smallFiles) content(fs fileSystem, file job.File) ([]byte, bool) {
	if len(s.listed) > 1 && slices.Contains(s.listed, file) {
		argv, size := fs.command("-cat"), 0
		for _, file := range s.listed {
			argv, size = append(argv, job.Literal(file.Path)), size+int(file.Size)
		}
		s.read = map[string][]byte{}
		if all, err := exec.Command(argv[0], argv[1:]...).Output(); err == nil && len(all) == size { // or else each is read by itself
			for _, file := range s.listed {
				s.read[file.Path], all = all[:file.Size], all[file.Size:]
			}
		}
		s.listed = nil
	}
	content, ok := s.read[file.Path]
	return content, ok
}

// A catReader reads what hadoop fs -cat prints, and does not take its failure for the end of the file.
type catReader struct {
	cmd    *exec.Cmd
	stdout io.ReadCloser
	stderr bytes.Buffer
	end    error
}

func (r *catReader) Read(p []byte) (int, error) {
	if r.end != nil {
		return 0, r.end
	}
	n, err := r.stdout.Read(p)
	if r.end = err; err != nil {
		if exit := r.cmd.Wait(); exit != nil {
			r.end = shellError(r.stderr.Bytes(), exit)
		}
	}
	return n, r.end
}

func (r *catReader) Close() error {
	if r.end == nil {
		r.end = cmp.Or(r.stdout.Close(), io.EOF)
		_ = r.cmd.Wait() // it fails for the closed pipe
	}
	return nil
}
