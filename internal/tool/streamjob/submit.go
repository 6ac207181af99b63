package streamjob

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/millrace/millrace/internal/cli"
	"github.com/millrace/millrace/internal/job"
	"github.com/millrace/millrace/internal/job/hadoop"
	"github.com/millrace/millrace/internal/job/spark"
	"github.com/millrace/millrace/internal/job/streaming/cmdline"
	"github.com/millrace/millrace/internal/job/streaming/conf"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/sys/child"
)

var defaultLaunchers = map[string]string{"hadoop": "mapred streaming", "spark": "spark-submit"}

// submit hands the job to a cluster.
func submit(call *cli.Call, line *cmdline.Line) error {
	engine := call.String("engine")
	if defaultLaunchers[engine] == "" {
		return problem.Usagef("--launcher goes with --engine hadoop or spark")
	}
	for _, name := range []string{"rehearse", "report"} {
		if call.IsSet(name) {
			return problem.Usagef("--%s needs the job to run here, not with --engine %s", name, engine)
		}
	}
	launcher, err := shellquote.Split(cmp.Or(strings.TrimSpace(call.String("launcher")), defaultLaunchers[engine]))
	if err != nil {
		return problem.Usagef("--launcher %s: %w", problem.Quote(call.String("launcher")), err)
	}
	if engine == "spark" {
		return submitToSpark(call, line, launcher)
	}
	for _, flag := range cli.ResourceFlags {
		if call.IsSet(flag.Name) {
			call.Meter.Warn(flag.Spelling() + " has no effect with --engine hadoop: the cluster's settings decide")
		}
	}
	return submitToHadoop(call, line, launcher)
}

func submitToHadoop(call *cli.Call, line *cmdline.Line, launcher []string) error {
	options := hadoop.Options{Launcher: launcher, Force: call.IsSet("force"), Resume: call.IsSet("resume"), Quiet: call.IsSet("quiet"), Meter: call.Meter}
	if !hasPipe(call) {
		if options.Partition = partitionRule(call); call.IsSet("dry-run") {
			options.Script = new(job.Script)
		}
		if err := hadoop.Submit(line, options); err != nil || options.Script == nil {
			return err
		}
		return cli.Print(options.Script.String())
	}
	j, err := readPipeJob(call, line)
	if err != nil {
		return err
	}
	cluster, err := hadoop.Open(j.line, options)
	if err != nil {
		return err
	}
	if err := j.submit(cluster, hadoop.LeastSplit); err != nil || j.dryRun == nil {
		return err
	}
	return cli.Print(j.dryRun.String())
}

func submitToSpark(call *cli.Call, line *cmdline.Line, launcher []string) error {
	if !hasPipe(call) {
		return problem.Hint(errors.New("--engine spark runs pipes, and this job has none"), "write it as %s", asPipe(line))
	}
	j, err := readPipeJob(call, line)
	if err != nil {
		return err
	}
	options, err := sparkOptions(call, line, j.line.Properties)
	if err != nil {
		return err
	}
	options.Launcher = launcher
	cluster, err := spark.Open(options)
	if err != nil {
		return err
	}
	defer cluster.Close()
	if err := j.submit(cluster, spark.LeastSplit); err != nil || j.dryRun == nil {
		return err
	}
	return cli.Print(j.dryRun.Comments()) // one spark-submit runs all the steps, so there is no command for each
}

// asPipe returns the options that do as a pipe what a Streaming job does.
func asPipe(line *cmdline.Line) string {
	mapper, reducer := cmp.Or(line.Value("-mapper"), "cat"), line.Value("-reducer")
	stages, trusted := []string{mapper}, []string{mapper}
	if reducer != "NONE" && line.Value("-numReduceTasks") != "0" {
		stages = append(stages, "shuffle")
	}
	if len(stages) > 1 && reducer != "" {
		stages, trusted = append(stages, reducer), append(trusted, reducer)
	}
	options := []string{"--pipe", child.Quote(strings.Join(stages, " | "))}
	for _, command := range trusted {
		if words := cmdline.SplitCommand(command); len(words) > 0 && !slices.Contains(job.ToolNames, words[0]) && words[0] != "cat" {
			options = append(options, "--trust", child.Quote(words[0]))
		}
	}
	return strings.Join(options, " ")
}

// sparkOptions takes from Hadoop's options those that mean something to Spark, and refuses the others.
func sparkOptions(call *cli.Call, line *cmdline.Line, properties conf.Properties) (o spark.Options, err error) {
	o = spark.Options{Properties: map[string]string{}, Env: map[string]string{}, Quiet: call.IsSet("quiet") || call.IsSet("dry-run")}
	for _, option := range slices.Concat(line.Generic, line.Streaming) {
		switch option.Name {
		case "-input", "-output", "-numReduceTasks", "-D", "-conf":
		case "-cmdenv":
			name, value, _ := strings.Cut(option.Values[0], "=")
			o.Env[name] = value
		case "-files":
			for entry := range strings.SplitSeq(option.Values[0], ",") {
				file, name, _ := strings.Cut(entry, "#")
				o.Files = append(o.Files, job.Ship{Name: cmp.Or(name, path.Base(file)), Path: file, Stored: strings.Contains(file, ":/")})
			}
		default:
			return o, problem.Hint(fmt.Errorf("%s cannot be used with --engine spark", option.Name), "Spark's own options go in --launcher")
		}
	}
	for _, name := range properties.Names() {
		if strings.HasPrefix(name, "spark.") {
			return o, problem.Hint(fmt.Errorf("-D sets Hadoop's properties, and %s is Spark's", name), "put --conf %s=... in --launcher", name)
		}
		if !strings.HasPrefix(name, "mapreduce.") { // those that count have been read, and would apply to every step
			o.Properties[name] = properties.Get(name)
		}
	}
	var known bool
	if o.Codec, known = properties.OutputCodec(); !known {
		return o, fmt.Errorf("%s.codec names no codec that Spark is known to have", conf.Compress)
	}
	o.Resources = []string{"--buffer-size=" + cmp.Or(call.String("buffer-size"), "256M"), "--parallel=" + cmp.Or(call.String("parallel"), "1")}
	if call.IsSet("temporary-directory") {
		o.Resources = append(o.Resources, "--temporary-directory="+call.String("temporary-directory"))
	}
	o.Split, err = properties.Int("fs.local.block.size", 0)
	return o, err
}
