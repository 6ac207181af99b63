package hadoop

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/millrace/millrace/internal/io/output/outdir"
	"github.com/millrace/millrace/internal/job"
	"github.com/millrace/millrace/internal/job/streaming"
	"github.com/millrace/millrace/internal/job/streaming/cmdline"
	"github.com/millrace/millrace/internal/job/streaming/conf"
	"github.com/millrace/millrace/internal/job/task"
	"github.com/millrace/millrace/internal/lazyregexp"
)

// LeastSplit is HDFS's usual block. Streaming would cut even a tiny input in two, for which CSV would need a step of its own.
const LeastSplit = 128 << 20

// A Cluster runs the steps of a pipe's job on Hadoop, each as a Streaming job.
type Cluster struct {
	opts           Options
	pipe           streaming.Pipe
	launcher, jobs []string
	files          fileSystem
	small          *smallFiles
	script         *job.Script // takes the commands of a dry run
}

// Open finds the commands that submit jobs, and that reach their files. It runs neither.
func Open(pipe streaming.Pipe, opts Options) (*Cluster, error) {
	launcher := opts.Launcher
	files, err := fileShell("--pipe", launcher, pipe.Line.Generic)
	return &Cluster{opts: opts, pipe: pipe, launcher: launcher, jobs: jobCommand(launcher, pipe.Line.Generic), files: files, small: new(smallFiles)}, err
}

// IsAtHand reports whether this machine has the program that reaches the files.
func (c *Cluster) IsAtHand() bool {
	_, err := exec.LookPath(c.files[0])
	return err == nil
}

// List implements job.Storage. A dry run with no Hadoop at hand finds nothing.
func (c *Cluster) List(patterns []string) ([][]job.File, error) {
	if c.script != nil && !c.IsAtHand() {
		return nil, job.InputError{Err: errors.New("there is no Hadoop here")}
	}
	lists, err := c.files.list(patterns, c.opts.Resume)
	c.small.note(lists)
	return lists, err
}

// Open implements job.Storage.
func (c *Cluster) Open(file job.File, start int64) (io.ReadCloser, error) {
	if content, ok := c.small.content(c.files, file); ok {
		return io.NopCloser(bytes.NewReader(content[start:])), nil
	}
	return c.files.open(file, start)
}

// Dry implements job.Cluster.
func (c *Cluster) Dry(script *job.Script) job.Cluster {
	dry := *c
	dry.script = script
	return &dry
}

func (c *Cluster) do(args ...string) error {
	if c.script != nil {
		c.script.Add(c.files.command(args...)...)
		return nil
	}
	_, err := ask(c.files.command(args...))
	return err
}

// Move implements job.Cluster.
func (c *Cluster) Move(from, to string) error { return c.do("-mv", from, to) }

// Remove implements job.Cluster.
func (c *Cluster) Remove(path string) error { return c.do("-rm", "-r", "-f", "-skipTrash", path) }

// Touch implements job.Cluster.
func (c *Cluster) Touch(file string) error {
	if folder, name := path.Split(file); name != outdir.Marker { // which has its folder, so a JVM is spared
		if err := c.do("-mkdir", "-p", folder); err != nil {
			return err
		}
	}
	return c.do("-touchz", file)
}

// Fetch implements job.Fetcher.
func (c *Cluster) Fetch(stored, local string) error {
	if c.script != nil {
		c.script.Redirect(c.files.command("-cat", job.Literal(stored)), local)
		return nil
	}
	return job.Fetch(c, job.File{Path: stored}, local)
}

// Run implements job.Engine.
func (c *Cluster) Run(l *job.Launch) (job.Counters, error) {
	argv, err := c.command(l)
	if err != nil {
		return nil, err
	}
	if c.script != nil {
		c.script.Add(argv...)
		return nil, nil
	}
	said, err := launch(argv, c.jobs, c.opts.Quiet)
	if failure, fromHadoop := errors.AsType[*Failure](err); fromHadoop && failure.Cause == nil {
		// Hadoop says only that a task's program has failed.
		logs, _ := ask(c.files.command("-cat", job.Literal(l.Output+task.FailedSuffix)+"*")) // no task may have come that far
		failure.Cause = fmt.Errorf("%s failed", l.Title)
		if own := task.FailureIn(logs); own != nil {
			failure.Cause = fmt.Errorf("%s failed: %w", l.Title, own)
		}
	}
	return counters(said), err
}

// command returns the command that submits a step.
func (c *Cluster) command(l *job.Launch) ([]string, error) {
	stored := slices.DeleteFunc(slices.Clone(l.Ships), func(ship job.Ship) bool { return !ship.Stored })
	line := c.pipe.Step(l, "streamjob", stored, c.inOneContainer(l)...)
	if err := c.shorten(line, filepath.Join(l.Folder, "input.xml")); err != nil {
		return nil, err
	}
	j := &submission{line, c.pipe.Properties, c.opts.Meter}
	for _, tool := range append([]string{"streamjob"}, l.Tools...) {
		if err := j.shipTool(tool); err != nil {
			return nil, err
		}
	}
	for _, ship := range l.Ships {
		if ship.Stored {
			continue
		}
		// Hadoop takes only plain paths, and uploads each file under its base name, so that of two alike one would be lost.
		var err error
		if own := filepath.Join(l.Folder, ship.Name); ship.Path != own && (unshippable.MatchString(ship.Path) || j.uploads(filepath.Base(ship.Path))) {
			err, ship.Path = c.script.Link(ship.Path, own), own
		}
		if err := cmp.Or(err, j.ship(ship.Path, ship.Name)); err != nil {
			return nil, err
		}
	}
	return slices.Concat(c.launcher, j.Generic.Words(), j.Streaming.Words()), nil
}

// inOneContainer lets Hadoop run a step that follows another inside its ApplicationMaster, which it does if there is
// little input and one reducer. That spares a JVM for each task. The master may lack the libraries of some codecs.
func (c *Cluster) inOneContainer(l *job.Launch) []string {
	const property = "mapreduce.job.ubertask.enable"
	if l.Source != nil || l.Reducers > 1 || c.pipe.Properties.Get(property) != "" || l.Last && c.pipe.Properties.Bool(conf.Compress, false) {
		return nil
	}
	return []string{property + "=true"}
}

// shorten moves a long list of inputs off the command line, into a file of properties. Streaming adds the one -input that stays.
func (c *Cluster) shorten(line *cmdline.Line, file string) error {
	inputs := line.Values("-input")
	if len(strings.Join(inputs, " -input ")) < longestCall {
		return nil
	}
	var list bytes.Buffer
	for i, input := range inputs[1:] {
		if i > 0 {
			list.WriteByte(',')
		}
		_ = xml.EscapeText(&list, []byte(strings.NewReplacer(`\`, `\\`, ",", `\,`).Replace(input))) // a buffer takes it all
	}
	line.Streaming = slices.DeleteFunc(line.Streaming, func(o cmdline.Option) bool { return o.Name == "-input" && o.Values[0] != inputs[0] })
	line.Generic = append(line.Generic, cmdline.Option{Name: "-conf", Values: []string{file}})
	const format = "<configuration><property><name>mapreduce.input.fileinputformat.inputdir</name><value>%s</value></property></configuration>"
	return c.script.WriteFile(file, fmt.Sprintf(format, &list))
}

var counterLine = lazyregexp.New(`^\t\t(.*)=(\d+)\n`)

// counters returns the tasks' own counters, from what the launcher has said.
func counters(said string) job.Counters {
	found := job.Counters{}
	_, ours, _ := strings.Cut(said, "\t"+task.CounterGroup+"\n")
	for line := range strings.Lines(ours) {
		counter := counterLine().FindStringSubmatch(line)
		if counter == nil {
			break
		}
		found[counter[1]], _ = strconv.ParseInt(counter[2], 10, 64) // the pattern has seen to that
	}
	return found
}
