// Package streaming spells the steps of a pipe's job as Hadoop Streaming jobs, for Hadoop and for the engine that stands
// in for it on this machine. The packages below it hold Streaming's own rules.
package streaming

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/millrace/millrace/internal/engine/route"
	"github.com/millrace/millrace/internal/job"
	"github.com/millrace/millrace/internal/job/streaming/cmdline"
	"github.com/millrace/millrace/internal/job/streaming/conf"
	"github.com/millrace/millrace/internal/job/task"
	"github.com/millrace/millrace/internal/lazyregexp"
	"github.com/millrace/millrace/internal/problem"
)

const (
	minSplitProperty = "mapreduce.input.fileinputformat.split.minsize"
	cacheProperty    = "mapreduce.job.cache.files"
	markerProperty   = "mapreduce.fileoutputcommitter.marksuccessfuljobs"
	// longestVariable keeps the list of the input, which Hadoop puts in each task's environment, within what a system passes.
	longestVariable = 100_000
)

var (
	// ownOptions are those that the pipe takes the place of.
	ownOptions = []string{"-mapper", "-combiner", "-reducer", "-partitioner", "-inputformat", "-outputformat", "-inputreader", "-io", "-background"}
	// ownProperty matches the properties that would come between the tasks and their rows.
	ownProperty = lazyregexp.New(`^(stream\.(num\.)?(map|reduce)\.|stream\.(non\.zero|jobconf\.truncate|stderr\.|recordreader)|textinputformat\.` +
		`|num\.key\.fields|mapred\.(mapper|reducer|combiner|partitioner)\.class|mapreduce\.(partition\.|job\.output\.|map\.output\.key|input\.linerecordreader|(map|reduce)\.(failures|skip)))`)
)

// A Pipe is the part of a command line that goes with a pipe, and holds for each of its steps.
type Pipe struct {
	Line       *cmdline.Line
	Properties conf.Properties
}

// ForPipe refuses a command line that would come between a pipe's tasks and their rows.
func ForPipe(line *cmdline.Line) (Pipe, error) {
	for _, name := range ownOptions {
		if line.Has(name) {
			return Pipe{}, problem.Hint(fmt.Errorf("%s cannot be used with --pipe", name), "the pipe says what the jobs do; --dry-run prints them, to be changed by hand")
		}
	}
	properties, err := conf.Load(line)
	if err != nil {
		return Pipe{}, err
	}
	for _, name := range properties.Names() {
		if ownProperty().MatchString(name) {
			return Pipe{}, problem.Hint(fmt.Errorf("the property %s cannot be used with --pipe", name), "keys and separators are the business of the pipe's own commands")
		}
	}
	return Pipe{line, properties}, nil
}

// Output returns where the job's parts go, and what kept work rests on.
func (p Pipe) Output(force, resume bool) job.Output {
	out := job.Output{Path: p.Line.Value("-output"), Force: force, Resume: resume, NoMarker: !p.Properties.Bool(markerProperty, true)}
	out.Settings = slices.Concat(p.Line.Generic.Words(), p.options(true).Words())
	for _, entry := range slices.Concat(strings.Split(p.Line.Value("-files")+","+p.Line.Value("-archives"), ","), p.Line.Values("-file"), p.Line.Values("-conf")) {
		file, _, _ := strings.Cut(strings.TrimPrefix(entry, "file://"), "#")
		out.Shared = append(out.Shared, file)
	}
	return out
}

// LeastSplit returns the size up to which the user has files left whole.
func (p Pipe) LeastSplit() int64 {
	size, _ := p.Properties.Int(minSplitProperty, 0) // the engine refuses a bad one
	return size
}

// SetsSplits reports whether the user has said how the input is to be split.
func (p Pipe) SetsSplits() bool {
	return slices.ContainsFunc([]string{minSplitProperty, "mapreduce.job.maps", "fs.local.block.size"}, func(name string) bool { return p.Properties.Get(name) != "" })
}

// options returns the user's streaming options that hold for a step.
func (p Pipe) options(last bool) cmdline.Options {
	return slices.DeleteFunc(slices.Clone(p.Line.Streaming), func(o cmdline.Option) bool {
		return o.Name == "-input" || o.Name == "-output" || o.Name == "-numReduceTasks" || o.Name == "-lazyOutput" && !last
	})
}

// Step returns a step as the command line of a job. Of its ships, the caller must add those that are not cached.
// self is how a task finds streamjob, and more are further properties, as NAME=VALUE.
func (p Pipe) Step(l *job.Launch, self string, cached []job.Ship, more ...string) *cmdline.Line {
	settings := append(p.settings(l, cached), more...)
	// Which of a property's two names wins depends on the property, so the user's setting of one of ours is left out.
	isOurs := func(o cmdline.Option) bool {
		if o.Name != "-D" && o.Name != "-jobconf" {
			return false
		}
		name, _, _ := strings.Cut(o.Values[0], "=")
		name = conf.CurrentName(name)
		return name == "mapreduce.job.reduces" || slices.ContainsFunc(settings, func(ours string) bool { return strings.HasPrefix(ours, name+"=") })
	}
	line := &cmdline.Line{Generic: slices.DeleteFunc(slices.Clone(p.Line.Generic), isOurs), Streaming: slices.DeleteFunc(p.options(l.Last), isOurs)}
	for _, setting := range settings {
		line.Generic = append(line.Generic, cmdline.Option{Name: "-D", Values: []string{setting}})
	}
	add := func(name string, values ...string) {
		line.Streaming = append(line.Streaming, cmdline.Option{Name: name, Values: values})
	}
	for _, input := range l.Inputs() {
		add("-input", job.Literal(input))
	}
	add("-output", l.Output)
	add("-mapper", strings.Join(l.Command(self, task.Map), " "))
	if l.Reducers > 0 {
		add("-reducer", strings.Join(l.Command(self, task.Reduce), " "))
	}
	if l.Reducers > 1 {
		add("-partitioner", "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner")
	}
	add("-numReduceTasks", strconv.Itoa(l.Reducers))
	if l.WritesParquet() && !line.Has("-lazyOutput") { // the tasks write those parts themselves
		add("-lazyOutput")
	}
	return line
}

// settings returns a step's properties, as NAME=VALUE.
func (p Pipe) settings(l *job.Launch, cached []job.Ship) []string {
	settings := []string{"textinputformat.record.delimiter=\n", fmt.Sprint("stream.jobconf.truncate.limit=", longestVariable)} // a CR must reach the task
	if l.Reducers == 0 {
		settings = append(settings, "stream.map.output=keyonlytext") // so that no TAB is added
	} else {
		settings = append(settings, "stream.reduce.output=keyonlytext")
	}
	if l.Reducers > 1 {
		settings = append(settings, fmt.Sprintf("mapreduce.partition.keypartitioner.options=-k1.1,1.%d", route.TagSize))
	}
	if l.MinSplit > p.LeastSplit() {
		settings = append(settings, fmt.Sprint(minSplitProperty, "=", l.MinSplit))
	}
	if !l.Last || l.WritesParquet() {
		settings = append(settings, conf.Compress+"=false")
	}
	settings = append(settings, markerProperty+"=true")
	uris := strings.FieldsFunc(p.Properties.Get(cacheProperty), func(c rune) bool { return c == ',' })
	for _, ship := range cached {
		uris = append(uris, cacheURI(ship))
	}
	if len(uris) > 0 {
		settings = append(settings, cacheProperty+"="+strings.Join(uris, ","))
	}
	return settings
}

var schemeAndHost = lazyregexp.New(`^[a-zA-Z][\w+.-]*://[^/]*|^file:`)

// cacheURI spells a file of the engine's storage for cacheProperty, which puts it in each task's folder.
func cacheURI(ship job.Ship) string {
	host := schemeAndHost().FindString(ship.Path)
	segments := strings.Split(ship.Path[len(host):], "/")
	for i, segment := range segments {
		segments[i] = url.PathEscape(segment)
	}
	return host + strings.Join(segments, "/") + "#" + ship.Name
}
