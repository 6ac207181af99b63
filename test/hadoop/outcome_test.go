package hadoop

import (
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// printJob runs a job, and prints its exit status, its counters and every visible file of its output.
func printJob(argv []string) error {
	var log bytes.Buffer
	job := exec.Command(argv[0], argv[1:]...)
	job.Stderr = io.MultiWriter(&log, os.Stderr)
	if err := job.Run(); job.ProcessState == nil {
		return err
	}
	fmt.Println("exit", job.ProcessState.ExitCode())

	i := slices.Index(argv[:len(argv)-1], "-output")
	if i < 0 {
		return nil
	}
	out := strings.TrimPrefix(argv[i+1], "file://")
	if !job.ProcessState.Success() {
		if _, err := os.Stat(filepath.Join(out, "_SUCCESS")); err == nil {
			fmt.Println("_SUCCESS present")
		} else {
			fmt.Println("_SUCCESS absent")
		}
		return nil
	}
	combines := slices.ContainsFunc(argv, func(arg string) bool { return arg == "-combiner" || strings.EqualFold(arg, "aggregate") })
	for _, line := range counters(log.String(), combines) {
		fmt.Println(line)
	}
	return printFiles(os.DirFS(out))
}

var listingStart = regexp.MustCompile(`Counters: \d+\n`)

// counters picks, from the last listing in a log, those that are the same wherever the job runs.
func counters(log string, combines bool) []string {
	listings := listingStart.Split(log, -1)
	var group string
	var picked []string
	for line := range strings.Lines(listings[len(listings)-1]) {
		text := strings.TrimSpace(line)
		if equals := strings.LastIndex(text, "="); strings.HasPrefix(line, "\t\t") && equals >= 0 {
			if portable(group, text[:equals], combines) {
				picked = append(picked, "counter "+group+": "+text)
			}
		} else if strings.HasPrefix(line, "\t") {
			group = text
		}
	}
	slices.Sort(picked)
	return picked
}

func portable(group, name string, combines bool) bool {
	switch group {
	case "File System Counters", "Job Counters", "Shuffle Errors", "File Input Format Counters", "File Output Format Counters":
		return false
	case "Map-Reduce Framework":
		switch name {
		case "Map input records", "Map output records", "Map output bytes", "Reduce input groups", "Reduce output records":
			return true
		case "Reduce input records":
			return !combines // it depends on how often the combiner ran
		}
		return false
	}
	return true
}

func printFiles(out fs.FS) error {
	return fs.WalkDir(out, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			return err
		}
		fmt.Println("file", path)
		data, err := unpack(out, path)
		for line := range bytes.Lines(data) {
			fmt.Println("  " + escape(line))
		}
		return err
	})
}

// unpack reads a part with the standard library's decoders, which share no code with streamjob's encoders.
func unpack(out fs.FS, path string) ([]byte, error) {
	f, err := out.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var r io.Reader = f
	switch filepath.Ext(path) {
	case ".gz":
		r, err = gzip.NewReader(f)
	case ".deflate":
		r, err = zlib.NewReader(f)
	case ".bz2":
		r = bzip2.NewReader(f)
	case ".snappy", ".lz4", ".zst":
		return nil, nil // a case reads these back with a second job
	}
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}

var escapes = map[byte]string{'\\': `\\`, '\t': `\t`, '\n': `\n`, '\r': `\r`}

func escape(line []byte) string {
	var b strings.Builder
	for _, c := range line {
		switch {
		case escapes[c] != "":
			b.WriteString(escapes[c])
		case c < ' ' || c > '~':
			fmt.Fprintf(&b, `\x%02x`, c)
		default:
			b.WriteByte(c)
		}
	}
	return b.String()
}
