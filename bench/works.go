package main

import (
	"fmt"
	"strings"
)

// A work is one task, done by Millrace and by its peers. Every command finds the input under its own name, and
// leaves its result in "out": a file, which is its stdout, or a folder that it makes.
type work struct {
	name, input string
	millrace    entry
	peers       []entry
	anyOrder    bool // the answers hold the same lines, but not in the same order
	folder      bool // the commands write a folder
}

// An entry is one program's way to do a work.
type entry struct {
	peer    *peer
	command string
	answer  string // a script that prints the result in the form common to all entries, if that is not "cat out"

	// The peer's time over Millrace's: the least that is acceptable, and the aim. Zero sets no target.
	floor, goal float64
}

// A peer is a program that Millrace is timed against.
type peer struct {
	name    string
	version string // a script that prints it, and fails where the peer is missing
	install string
}

const conda = "micromamba create -p .tools/peers -c conda-forge duckdb-cli=1.5 coreutils=9.11 miller"

var (
	duckDB    = &peer{"DuckDB", `duckdb --version | cut -d' ' -f1`, conda}
	miller    = &peer{"Miller", `mlr --version | cut -d' ' -f2`, conda}
	coreutils = &peer{"coreutils", `sort --version | sed -n 's/.*GNU coreutils) //p' | grep .`, conda}
	datamash  = &peer{"datamash", `datamash --version | sed -n '1s/.* //p'`, "apt-get install datamash"}
	hadoop    = &peer{"Hadoop", `hadoop version`, "apt-get install openjdk-17-jre-headless maven"}
)

var works = []work{
	{
		name: "words", input: "text",
		millrace: entry{command: `mapper words --combine text | shuffle | reducer`},
		peers:    []entry{{peer: duckDB, floor: 1, goal: 2, command: sql(countWords, tsv("text", "line: 'VARCHAR'"))}},
	},
	{
		name: "words-plain", input: "text",
		millrace: entry{command: `mapper <text | shuffle | reducer`},
		peers: []entry{{
			peer: coreutils, floor: 3, goal: 5,
			command: `tr -s ' \t\f' '\n' <text | sort -S 64M | uniq -c`,
			answer:  `awk 'NF == 2 { print $2 "\t" $1 }' out`,
		}},
	},
	{
		// tr counts nothing, so only the number of letters can be compared.
		name: "letters", input: "text",
		millrace: entry{command: `mapper letters text`, answer: `awk '{ n += $2 } END { printf "%.0f\n", n }' out`},
		peers:    []entry{{peer: coreutils, goal: 8, command: `tr -cd a-zA-Z <text`, answer: `wc -c <out`}},
	},
	{
		name: "sort", input: "many",
		millrace: entry{command: `shuffle -S 2G many`},
		peers:    []entry{{peer: duckDB, floor: 2.5, goal: 4, command: sql(`FROM %s ORDER BY k`, tsv("many", integers))}},
	},
	{
		name: "sort-numeric", input: "mid",
		millrace: entry{command: `shuffle -k2,2nr -k1,1 mid`},
		peers:    []entry{{peer: duckDB, floor: 1.5, goal: 3, command: sql(`FROM %s ORDER BY v DESC, k`, tsv("mid", integers))}},
	},
	{
		name: "sort-urls", input: "urls",
		millrace: entry{command: `shuffle urls`},
		peers:    []entry{{peer: coreutils, floor: 1.5, goal: 3, command: gnuSort + "urls"}},
	},
	{
		name: "sort-64m", input: "many",
		millrace: entry{command: `shuffle -S 64M many`},
		peers:    []entry{{peer: coreutils, floor: 3, goal: 5, command: gnuSort + "many"}},
	},
	{
		name: "sum-sorted", input: "sorted",
		millrace: entry{command: `reducer sorted`},
		peers:    []entry{{peer: datamash, floor: 4, goal: 8, command: `datamash -g 1 sum 2 <sorted`}},
	},
	{
		name: "sum-few", input: "few",
		millrace: entry{command: `reducer --unsorted few`},
		peers:    []entry{{peer: duckDB, floor: 4, goal: 6, command: sql(sumByKey, tsv("few", integers))}},
	},
	{
		name: "temps", input: "temps",
		millrace: entry{command: `reducer --unsorted min mean max --round 1 temps`, answer: plainNumbers},
		peers: []entry{{peer: duckDB, floor: 3, goal: 5, answer: plainNumbers, command: sql(
			`SELECT k, min(v), round(avg(v), 1), max(v) FROM %s GROUP BY k ORDER BY k`,
			tsv("temps", "k: 'VARCHAR', v: 'DECIMAL(3,1)'"))}},
	},
	{
		name: "sum-many", input: "many",
		millrace: entry{command: `reducer --unsorted -S 2G many`},
		peers:    []entry{{peer: duckDB, floor: 1.3, goal: 2.5, command: sql(sumByKey, tsv("many", integers))}},
	},
	{
		name: "sum-64m", input: "many",
		millrace: entry{command: `reducer --unsorted -S 64M many`},
		peers:    []entry{{peer: datamash, floor: 3, goal: 5, command: gnuSort + `many | datamash -g 1 sum 2`}},
	},
	{
		name: "csv", input: "sales.csv",
		millrace: entry{command: `mapper fields --csv --header --by city --value amount sales.csv | reducer --unsorted`},
		peers: []entry{
			{peer: duckDB, command: sql(sumByCity, `read_csv('sales.csv', header = true, auto_detect = false, `+
				`columns = {id: 'INTEGER', city: 'VARCHAR', item: 'VARCHAR', amount: 'INTEGER'})`)},
			{peer: miller, command: `mlr --icsv ` + millerSum + `sales.csv`},
		},
	},
	{
		name: "json", input: "sales.json",
		millrace: entry{command: `mapper fields --json --by city --value amount sales.json | reducer --unsorted`},
		peers: []entry{
			{peer: duckDB, command: sql(sumByCity, `read_ndjson('sales.json', columns = {city: 'VARCHAR', amount: 'INTEGER'})`)},
			{peer: miller, command: `mlr --ijsonl ` + millerSum + `sales.json`},
		},
	},
	{
		// split deals lines out in turn, with no hashing, and does not sync its files.
		name: "partition", input: "many", folder: true, anyOrder: true,
		millrace: entry{command: `partition -n 16 -o out many`},
		peers:    []entry{{peer: coreutils, floor: 1, goal: 1.5, command: `mkdir out && split -n r/16 many out/part-`}},
	},
	wordCountJob("job", "gcide", 5, 8),
	wordCountJob("job-small", "gcide-100", 50, 100),
}

const (
	gnuSort      = `sort -s -t $'\t' -k1,1 -S 64M `
	integers     = "k: 'VARCHAR', v: 'INTEGER'"
	countWords   = `SELECT word, count(*) FROM (SELECT unnest(string_split(line, ' ')) AS word FROM %s) WHERE word <> '' GROUP BY word ORDER BY word`
	sumByKey     = `SELECT k, sum(v) FROM %s GROUP BY k ORDER BY k`
	sumByCity    = `SELECT city, sum(amount) FROM %s GROUP BY city ORDER BY city`
	millerSum    = `--otsv --headerless-tsv-output stats1 -a sum -f amount -g city then sort -f city `
	plainNumbers = `awk -v OFS='\t' '{ print $1, $2 + 0, $3 + 0, $4 + 0 }' out` // DuckDB writes 3 as 3.0
)

// sql has DuckDB write the result of a query over a table straight to the output file.
func sql(query, table string, settings ...string) string {
	return fmt.Sprintf(`duckdb -c "`+strings.Join(settings, "")+`COPY (`+query+`) TO 'out' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '', USE_TMP_FILE false)"`, table)
}

// tsv tells DuckDB all about a file, so that it spends no time on guessing.
func tsv(file, columns string) string {
	return fmt.Sprintf(`read_csv('%s', delim = '\t', quote = '', escape = '', header = false, auto_detect = false, columns = {%s})`, file, columns)
}

func wordCountJob(name, input string, floor, goal float64) work {
	job := `-files job/map.awk,job/reduce.awk -input ` + input +
		` -output out -mapper 'mawk -f map.awk' -reducer 'mawk -f reduce.awk' -numReduceTasks 2`
	// By default Hadoop runs one task at a time, and looks once a second whether the job has ended.
	const tuning = `-D mapreduce.local.map.tasks.maximum="$CORES" -D mapreduce.local.reduce.tasks.maximum="$CORES" ` +
		`-D mapreduce.client.progressmonitor.pollinterval=50 `
	return work{
		name: name, input: input, folder: true,
		millrace: entry{command: "streamjob " + job},
		peers:    []entry{{peer: hadoop, floor: floor, goal: goal, command: "hadoop streaming " + tuning + job}},
	}
}
