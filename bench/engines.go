package main

// A word count and a TPC-H query as a job on each engine, beside Spark SQL on the same files. "make bench-engines" runs it
// beside a YARN of its own, with spark-submit on PATH.

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/kballard/go-shellquote"
)

// An engine runs $WORK on $INPUT, and writes $OUTPUT. Each match of shuffled in the file "log" is some bytes of its shuffles.
type engine struct{ name, command, shuffled string }

const (
	sparkSubmit = `spark-submit --master local[$CORES] --driver-memory 4g --conf spark.ui.enabled=false --conf spark.sql.shuffle.partitions=$CORES ` +
		`--conf spark.eventLog.enabled=true --conf spark.eventLog.dir=file://$PWD/events ` +
		`--conf spark.eventLog.compress=false --conf spark.eventLog.rolling.enabled=false`
	forSpark      = `unset HADOOP_CONF_DIR; PATH=$(dirname "$(command -v spark-submit)"):$PATH; ` // its own Python
	sparkShuffled = `"Shuffle Bytes Written":(\d+)`
	asJob         = ` -numReduceTasks $CORES -output $OUTPUT `
	// The tests' YARN is set up for tiny jobs, so its tasks get the optimising compiler and Hadoop's usual buffer back.
	yarnTuning = `-D mapreduce.task.io.sort.mb=100 -D mapreduce.map.java.opts=-XX:TieredStopAtLevel=4 -D mapreduce.reduce.java.opts=-XX:TieredStopAtLevel=4`
)

var engines = []engine{
	{"Millrace, local", `streamjob` + asJob + `--script $SCRIPT $INPUT csv`, `Map output bytes=(\d+)`},
	{"Millrace on Hadoop", `streamjob ` + yarnTuning + asJob + `--engine hadoop --launcher 'hadoop streaming' --script $SCRIPT file://$INPUT csv`, `Reduce shuffle bytes=(\d+)`},
	{"Millrace on Spark", forSpark + `streamjob` + asJob + `--engine spark --launcher "` + sparkSubmit + `" --script $SCRIPT $INPUT csv`, sparkShuffled},
	{"Spark SQL", forSpark + sparkSubmit + ` $ROOT/bench/sparksql.py $WORK $INPUT $OUTPUT`, sparkShuffled},
}

// compareEngines runs each once, since a run takes long enough to even out.
func (s tpchSuite) compareEngines() error {
	s.factor = cmp.Or(s.factor, 1)
	tables, err := s.prepare("csv")
	words := filepath.Join(s.scratch, "words.sh")
	if err = cmp.Or(err, s.makeInput("text"), os.WriteFile(words, []byte(`mapper words "$1" | shuffle | reducer`), 0o666)); err != nil {
		return err
	}
	printHeading("Work", "Engine", "Time", "Shuffled")
	var counts answer
	err = s.onEngines("words", words, filepath.Join(s.data, "text"), func() error {
		got, err := s.answer(work{folder: true, anyOrder: true}, entry{})
		if counts = cmp.Or(counts, got); err == nil && got != counts {
			return fmt.Errorf("its answer is not that of %s", engines[0].name)
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.onEngines("q03", filepath.Join(s.root, "examples", "tpch", "q03.sh"), tables, func() error {
		if _, err := s.output("cat out/part-* >q03"); err != nil {
			return err
		}
		_, err := s.duckDB("check", tables, "csv", "q03")
		return err
	})
}

func (b *bench) onEngines(name, script, input string, check func() error) error {
	set := shellquote.Join("export", "WORK="+name, "SCRIPT="+script, "INPUT="+input, "ROOT="+b.root, "OUTPUT=file://"+b.scratch+"/out")
	for _, e := range engines {
		if _, err := b.output("rm -rf out events; mkdir events"); err != nil {
			return err
		}
		t, err := b.shell(b.scratch, set+"; { "+e.command+"; } 2>log || { tail log >&2; false; }", nil)
		if err == nil {
			err = check()
		}
		if err != nil {
			return fmt.Errorf("%s by %s: %w", name, e.name, err)
		}
		log, err := b.output("find log events -type f -exec cat {} +")
		if err != nil {
			return err
		}
		var shuffled float64
		for _, match := range regexp.MustCompile(e.shuffled).FindAllStringSubmatch(log, -1) {
			n, _ := strconv.ParseFloat(match[1], 64) // the pattern has seen to that
			shuffled += n
		}
		printRow(name, e.name, fmt.Sprintf("%.1f s", t.elapsed.Seconds()), fmt.Sprintf("%.1f MB", shuffled/1e6))
	}
	return nil
}
