// Package spark runs the steps of a pipe's job on Spark.
//
// One spark-submit serves a whole job. It runs driver.py, which this package sends requests over a socket: for listings
// and the tops of files while the job is planned, and then for each step. Nothing need be installed on the cluster, since
// streamjob ships itself. driver.py says how Spark feeds the tasks.
package spark

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"path/filepath"

	"github.com/millrace/millrace/internal/io/codec"
	"github.com/millrace/millrace/internal/job"
	"github.com/millrace/millrace/internal/job/task"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/sys/child"
)

// Options say how to reach Spark, and what holds for each step.
type Options struct {
	Launcher   []string
	Properties map[string]string // for Hadoop's file systems
	Env        map[string]string
	Files      []job.Ship // for every task
	Split      int64      // the size of a split, or 0 to leave it to Spark
	Codec      codec.Format
	Resources  []string // the options that give a task its memory
	Quiet      bool     // show what Spark prints only if it cannot start
}

// LeastSplit is the size up to which a file is not worth two tasks.
const LeastSplit = 16 << 20

// A Cluster is a Spark application. It starts with the first request, and the caller must call Close.
type Cluster struct {
	*session
	script *job.Script // takes the place of the cluster in a dry run
}

// codecs are Spark's names for the ways in which it compresses text.
var codecs = map[codec.Format]string{codec.None: "none", codec.Gzip: "gzip", codec.Bzip2: "bzip2", codec.Deflate: "deflate", codec.Snappy: "snappy", codec.LZ4: "lz4"}

// Open returns the cluster that a launcher reaches.
func Open(opts Options) (*Cluster, error) {
	if codecs[opts.Codec] == "" {
		return nil, problem.Hint(fmt.Errorf("Spark cannot write text as %s", opts.Codec), "choose GzipCodec, BZip2Codec, SnappyCodec or Lz4Codec") //nolint:staticcheck // a name
	}
	return &Cluster{session: &session{Options: opts, shipped: map[string]bool{}}}, nil
}

// Dry implements job.Cluster.
func (c *Cluster) Dry(script *job.Script) job.Cluster { return &Cluster{c.session, script} }

// List implements job.Storage. A dry run with no Spark at hand finds nothing.
func (c *Cluster) List(patterns []string) ([][]job.File, error) {
	if c.script != nil && !c.IsAtHand() {
		return nil, job.InputError{Err: errors.New("there is no Spark here")}
	}
	lists := make([][]job.File, len(patterns))
	for i, pattern := range patterns {
		var found []struct {
			Path, Below, Stamp string
			Folder             bool
			Size               int64
		}
		if err := c.ask(&found, "find", pattern); err != nil {
			return nil, err
		}
		if found == nil {
			return nil, job.InputError{Err: fmt.Errorf("input %s does not exist", pattern)}
		}
		for _, f := range found {
			lists[i] = append(lists[i], job.File{Path: f.Path, Below: f.Below, IsFolder: f.Folder, Size: f.Size, Stamp: fmt.Sprint(f.Path, f.Size, " ", f.Stamp)})
		}
	}
	return lists, nil
}

// Open implements job.Storage.
func (c *Cluster) Open(file job.File, start int64) (io.ReadCloser, error) {
	return io.NopCloser(&reader{c: c, file: file, at: start}), nil
}

// A reader has the driver copy a file to this machine, a piece at a time.
type reader struct {
	c     *Cluster
	file  job.File
	at    int64
	size  int // of the last piece
	piece []byte
}

func (r *reader) Read(p []byte) (int, error) {
	if len(r.piece) == 0 && r.at < r.file.Size {
		r.size = min(max(4*r.size, 4<<10), 4<<20) // most readers want only a few bytes
		copied := filepath.Join(r.c.folder, "piece")
		err := r.c.ask(nil, "fetch", r.file.Path, r.at, r.size, copied)
		if err == nil {
			r.piece, err = os.ReadFile(copied)
		}
		if err != nil {
			return 0, err
		}
		r.at += int64(len(r.piece))
	}
	if len(r.piece) == 0 {
		return 0, io.EOF
	}
	n := copy(p, r.piece)
	r.piece = r.piece[n:]
	return n, nil
}

// change makes a request that a dry run must not.
func (c *Cluster) change(name string, arguments ...any) error {
	if c.script != nil {
		return nil
	}
	return c.ask(nil, name, arguments...)
}

// Fetch implements job.Fetcher.
func (c *Cluster) Fetch(stored, local string) error {
	return c.change("fetch", stored, 0, int64(1)<<62, local)
}

// Move implements job.Cluster.
func (c *Cluster) Move(from, to string) error { return c.change("rename", from, to) }

// Remove implements job.Cluster.
func (c *Cluster) Remove(path string) error { return c.change("remove", path) }

// Touch implements job.Cluster.
func (c *Cluster) Touch(path string) error { return c.change("touch", path) }

// A step is the argument of the driver's request to run one.
type step struct {
	Title       string            `json:"title"`
	Inputs      []string          `json:"inputs"`
	Empty       string            `json:"empty"`   // if set, a file with no line, for which a map task must run
	Bytes       int64             `json:"bytes"`   // of the inputs, but for
	Earlier     []string          `json:"earlier"` // the folders of earlier steps
	Split       int64             `json:"split"`
	LeastSplit  int64             `json:"least_split"`
	Map         []string          `json:"map"`
	Reduce      []string          `json:"reduce"`
	Reducers    int               `json:"reducers"`
	Env         map[string]string `json:"env"`
	Output      string            `json:"output"`
	Terminator  string            `json:"terminator"` // set if the tasks print the bytes of parts, each block less this
	Suffix      string            `json:"suffix"`
	Compression string            `json:"compression"`
}

// Run implements job.Engine.
func (c *Cluster) Run(l *job.Launch) (job.Counters, error) {
	if c.script != nil {
		return nil, nil
	}
	if err := c.shipAll(l); err != nil {
		return nil, err
	}
	var lines []string
	err := c.interruptibly(func() error { return c.ask(&lines, "run", c.stepOf(l)) })
	if err != nil {
		if failure := task.FailureIn(err.Error()); failure != nil {
			err = failure
		}
		return nil, fmt.Errorf("%s failed: %w", l.Title, err)
	}
	return task.CountersIn(lines), nil
}

func (c *Cluster) stepOf(l *job.Launch) step {
	s := step{
		Title: l.Title, Split: c.Split, LeastSplit: l.MinSplit, Reducers: l.Reducers, Output: l.Output, Earlier: append([]string{}, l.Earlier...), Compression: codecs[codec.None],
		Map: append(l.Command("./streamjob", task.Map), c.Resources...), Reduce: append(l.Command("./streamjob", task.Reduce), c.Resources...),
		Env: map[string]string{task.SparkVariable: "1"},
	}
	maps.Copy(s.Env, c.Env)
	inputs := l.Inputs()
	if l.Source != nil && l.Source.Empty { // Spark starts no task for a file that has no line
		s.Empty = (&url.URL{Path: inputs[0]}).EscapedPath()
		inputs = inputs[max(len(l.Files), 1):]
	}
	for _, input := range inputs {
		s.Inputs = append(s.Inputs, job.Literal(input))
	}
	for _, file := range l.Files {
		s.Bytes += file.Size
	}
	s.Terminator = l.Terminator()
	if l.WritesParquet() {
		s.Suffix = task.ParquetSuffix
	} else if l.Last {
		s.Compression = codecs[c.Codec]
	}
	return s
}

// shipAll gives the executors the files of a step. Spark knows each by its base name, and keeps it for later steps.
func (c *Cluster) shipAll(l *job.Launch) error {
	if err := c.start(); err != nil {
		return err
	}
	ships := append(l.Ships, c.Files...) //nolint:gocritic // the launch is not used again
	for _, tool := range append([]string{"streamjob"}, l.Tools...) {
		ships = append(ships, job.Ship{Name: tool, Path: filepath.Join(child.OwnFolder(), tool)})
	}
	for _, ship := range ships {
		if c.shipped[ship.Name] { // so a file of the user's takes the place of a tool of that name
			continue
		}
		c.shipped[ship.Name] = true
		copied := filepath.Join(c.folder, "files", ship.Name)
		source := ship.Path
		var err error
		if !ship.Stored {
			source, err = filepath.Abs(source)
			source = "file:" + source
		}
		if err = cmp.Or(err, c.Fetch(source, copied), c.ask(nil, "ship", copied)); err != nil {
			return fmt.Errorf("cannot ship %s: %w", ship.Path, err)
		}
	}
	return nil
}
