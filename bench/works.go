package main

import "slices"

// A work is one task, done by Millrace and by its peers. Every command finds the inputs under their own names, and
// leaves its result in "out": a file, which is its stdout, or a folder that it makes.
type work struct {
	name, input string
	suite       string // if set, its target is for the geometric mean of the works that have the same
	side        string // a second input, which is smaller
	millrace    entry
	peers       []entry
	anyOrder    bool // the answers hold the same lines, but not in the same order
	folder      bool // the commands write a folder
	csvKey      int  // if not 0, the answers are CSV, in the order of this column

	// The fastest peer's time over Millrace's: the least that is acceptable, and the aim. Zero sets no target.
	floor, goal float64
}

// An entry is one program's way to do a work.
type entry struct {
	peer    *peer
	command string
	answer  string // a script that prints the result in the form common to all entries, if that is not "cat out"
}

var works = slices.Concat(toolWorks, tableWorks, scriptWorks())

var toolWorks = []work{
	{
		name: "words", input: "text", floor: 3, goal: 6,
		millrace: entry{command: `mapper words --combine text | shuffle | reducer`},
		peers:    countWords.on(lines("text")),
	},
	{
		name: "words-plain", input: "text", floor: 6, goal: 12,
		millrace: entry{command: `mapper <text | shuffle | reducer`},
		peers: []entry{{
			peer: coreutils, command: `tr -s ' \t\f' '\n' <text | sort -S 64M | uniq -c`, answer: `awk 'NF == 2 { print $2 "\t" $1 }' out`,
		}},
	},
	{
		name: "words-sdk", input: "text", floor: 0.5,
		millrace: entry{command: `wordcount map text`, answer: `reducer --unsorted out`},
		peers:    []entry{{peer: ownMapper, command: `mapper words --combine text`, answer: `reducer --unsorted out`}},
	},
	{
		// tr counts nothing, so only the number of letters can be compared.
		name: "letters", input: "text", floor: 15, goal: 30,
		millrace: entry{command: `mapper letters text`, answer: `awk '{ n += $2 } END { printf "%.0f\n", n }' out`},
		peers:    []entry{{peer: coreutils, command: `tr -cd a-zA-Z <text`, answer: `wc -c <out`}},
	},
	{
		name: "sort", input: "many", floor: 6, goal: 12,
		millrace: entry{command: `shuffle -S 2G many`},
		peers:    query{sql: `SELECT * FROM %s ORDER BY k`}.on(tsv("many", integers)),
	},
	{
		name: "sort-numeric", input: "mid", floor: 4, goal: 8,
		millrace: entry{command: `shuffle -k2,2nr -k1,1 mid`},
		peers:    query{sql: `SELECT * FROM %s ORDER BY v DESC, k`}.on(tsv("mid", integers)),
	},
	{
		name: "sort-urls", input: "urls", floor: 6, goal: 14,
		millrace: entry{command: `shuffle urls`},
		peers:    []entry{{peer: coreutils, command: gnuSort + "urls"}},
	},
	{
		name: "sort-64m", input: "many", floor: 8, goal: 15,
		millrace: entry{command: `shuffle -S 64M many`},
		peers:    []entry{{peer: coreutils, command: gnuSort + "many"}},
	},
	{
		name: "merge", input: "sorted", floor: 2.5, goal: 6,
		millrace: entry{command: `shuffle -m sorted sorted`},
		peers:    []entry{{peer: coreutils, command: gnuSort + "-m sorted sorted"}},
	},
	{
		name: "sum-sorted", input: "sorted", floor: 11, goal: 24,
		millrace: entry{command: `reducer sorted`},
		peers:    []entry{{peer: datamash, command: `datamash -g 1 sum 2 <sorted`}},
	},
	{
		name: "sum-few", input: "few", floor: 4, goal: 8,
		millrace: entry{command: `reducer --unsorted few`},
		peers:    sumByKey.on(tsv("few", integers)),
	},
	{
		name: "temps", input: "temps", floor: 4.5, goal: 9,
		millrace: entry{command: `reducer --unsorted min mean max --round 1 temps`, answer: plainNumbers},
		peers: query{
			sql: `SELECT k, min(v), round(avg(v), 1), max(v) FROM %s GROUP BY k ORDER BY k`, answer: plainNumbers,
			polars: `t0.group_by("k").agg(a=col("v").min(), b=col("v").mean().round(1, mode="half_away_from_zero"), c=col("v").max()).sort("k")`,
		}.on(tsv("temps", "k VARCHAR, v DECIMAL(3,1)")),
	},
	{
		name: "sum-many", input: "many", floor: 4, goal: 8,
		millrace: entry{command: `reducer --unsorted -S 2G many`},
		peers:    sumByKey.on(tsv("many", integers)),
	},
	{
		name: "sum-64m", input: "many", floor: 10, goal: 18,
		millrace: entry{command: `reducer --unsorted -S 64M many`},
		peers:    []entry{{peer: datamash, command: gnuSort + `many | datamash -g 1 sum 2`}},
	},
	{
		name: "bzip2", input: "few.bz2", floor: 4, goal: 7,
		millrace: entry{command: `reducer --total count few.bz2`},
		peers:    []entry{{peer: bzip2, command: `bzcat few.bz2 | wc -l`}},
	},
	{
		name: "regex", input: "access.log", floor: 1, goal: 2, anyOrder: true,
		millrace: entry{command: `mapper regex '" 503 (\d+)' access.log`},
		peers: append(query{
			sql:    `SELECT regexp_extract(line, '" 503 (\d+)', 1), 1 FROM %s WHERE contains(line, '" 503 ')`,
			click:  `SELECT extract(line, '" 503 (\\d+)'), 1 FROM %s WHERE position(line, '" 503 ') > 0`,
			polars: `t0.filter(col("line").str.contains('" 503 ', literal=True)).select(col("line").str.extract(r'" 503 (\d+)'), pl.lit(1))`,
		}.on(lines("access.log")), entry{peer: ripgrep, command: `rg -o -r $'$1\t1' '" 503 (\d+)' access.log`}),
	},
	{
		// split deals lines out in turn, with no hashing.
		name: "partition", input: "many", floor: 2.5, goal: 6, folder: true, anyOrder: true,
		millrace: entry{command: `partition -n 16 -o out many`},
		peers:    []entry{{peer: coreutils, command: `mkdir out && split -n r/16 many out/part- && sync out/part-*`}},
	},
	wordCountJob("job", "gcide", "", 8, 13),
	wordCountJob("job-small", "gcide-100", "-XX:TieredStopAtLevel=1", 100, 250),
	{
		name: "csv-sum", input: "groups.csv", floor: 3, goal: 6,
		millrace: entry{command: `reducer --csv -H --unsorted --by id3 sum:v1 sum:v2 groups.csv`, answer: asTSV},
		peers:    query{sql: `SELECT id3, sum(v1), sum(v2) FROM %s GROUP BY id3 ORDER BY id3`}.on(groups),
	},
	{
		name: "csv-sort", input: "quoted.csv", floor: 4, goal: 8, csvKey: 2,
		millrace: entry{command: `shuffle --csv -H -S 2G --by name quoted.csv`},
		peers: query{sql: `SELECT * FROM %s ORDER BY name`, csv: true}.
			on(csvFile("quoted.csv", "row INTEGER, name VARCHAR, amount INTEGER, note VARCHAR")),
	},
	{
		name: "median", input: "groups.csv", floor: 2, goal: 5,
		millrace: entry{command: `reducer --csv -H --unsorted -S 2G --by id4:n,id5:n median:v3 groups.csv`, answer: `sed 1d out | tr , '\t' | ` + sevenPlaces},
		peers: query{
			sql:    `SELECT id4, id5, median(v3) FROM %s GROUP BY id4, id5 ORDER BY id4, id5`,
			click:  `SELECT id4, id5, quantileExactInclusive(0.5)(v3) FROM %s GROUP BY id4, id5 ORDER BY id4, id5`,
			answer: sevenPlaces + " out",
		}.on(groups),
	},
	{
		// Rows may tie, so only the group and the value are compared.
		name: "top-per", input: "groups.csv", floor: 3, goal: 8,
		millrace: entry{command: `shuffle --csv -H --per id6:n --by v3:nr --top 2 groups.csv`, answer: `sed 1d out | tr , '\t' | ` + groupAndValue},
		peers: query{
			sql:    `SELECT best.* FROM (SELECT id6, unnest(max_by(t, v3, 2)) AS best FROM %s t GROUP BY id6) ORDER BY id6, best.v3 DESC`,
			click:  `SELECT * FROM %s ORDER BY id6, v3 DESC LIMIT 2 BY id6`,
			polars: `t0.group_by("id6").agg(pl.exclude("id6").top_k_by("v3", 2)).explode(pl.exclude("id6")).sort("id6", "v3", descending=[False, True]).select(t0.collect_schema().names())`,
			answer: groupAndValue + " out",
		}.on(groups),
	},
	{
		name: "json", input: "events.json", floor: 2.5, goal: 5,
		millrace: entry{command: `mapper --json --where 'status == 200' --by path --value ms --combine events.json | reducer --unsorted`},
		peers: query{sql: `SELECT path, sum(ms) FROM %s WHERE status = 200 GROUP BY path ORDER BY path`}.
			on(jsonLines("events.json", "path VARCHAR, status INTEGER, ms INTEGER")),
	},
	{
		name: "log", input: "access.log", floor: 2.5, goal: 5,
		millrace: entry{command: `mapper --log --where '$6 >= 400' --let 'h=$4[0:14]' --by h --value 7 --combine=count,sum access.log | reducer --unsorted count sum`},
		peers: query{
			sql: `SELECT f[4][2:15] AS h, count(*), sum(f[10]::INTEGER) FROM (SELECT string_split(line, ' ') AS f FROM %s)
				WHERE f[9]::INTEGER >= 400 GROUP BY h ORDER BY h`,
			click: `SELECT substring(f[4], 2, 14) AS h, count(), sum(toInt32(f[10])) FROM (SELECT splitByChar(' ', line, 10) AS f FROM %s)
				WHERE toInt32(f[9]) >= 400 GROUP BY h ORDER BY h`,
			polars: `t0.select(col("line").str.splitn(" ", 11).struct.unnest()).filter(col("field_8").cast(pl.Int32) >= 400)` +
				`.group_by(h=col("field_3").str.slice(1, 14)).agg(pl.len(), col("field_9").cast(pl.Int64).sum()).sort("h")`,
		}.on(lines("access.log")),
	},
	join("join-small", "", "few", "lookup-small", 3.5, 7),
	join("join-large", "-S 2G ", "many", "lookup", 2.5, 6),
	{
		name: "join-64m", input: "many", side: "lookup", floor: 7, goal: 15, anyOrder: true,
		millrace: entry{command: `joiner -S 64M many lookup`},
		peers:    []entry{{peer: coreutils, command: `join -t $'\t' <(sort -s -t $'\t' -k1,1 -S 32M many) <(sort -s -t $'\t' -k1,1 -S 32M lookup)`}},
	},
}

const (
	gnuSort      = `sort -s -t $'\t' -k1,1 -S 64M `
	groupColumns = "id1 VARCHAR, id2 VARCHAR, id3 VARCHAR, id4 INTEGER, id5 INTEGER, id6 INTEGER, v1 INTEGER, v2 INTEGER, v3 DOUBLE"
	integers     = "k VARCHAR, v INTEGER"

	// The engines spell numbers differently: 3 or 3.0, and a double's last digits.
	plainNumbers  = `awk -v OFS='\t' '{ print $1, $2 + 0, $3 + 0, $4 + 0 }' out`
	sevenPlaces   = `awk '{ printf "%s %s\t%.7f\n", $1, $2, $3 }'`
	groupAndValue = `awk '{ printf "%s\t%.6f\n", $6, $9 }'`
)

var (
	sumByKey   = query{sql: `SELECT k, sum(v) FROM %s GROUP BY k ORDER BY k`}
	countWords = query{
		sql:    `SELECT word, count(*) FROM (SELECT unnest(string_split(line, ' ')) AS word FROM %s) WHERE word <> '' GROUP BY word ORDER BY word`,
		click:  `SELECT arrayJoin(splitByWhitespace(line)) AS word, count() FROM %s GROUP BY word ORDER BY word`,
		polars: `t0.select(word=col("line").str.split(" ").explode()).filter(col("word") != "").group_by("word").len().sort("word")`,
	}
	groups = csvFile("groups.csv", groupColumns)
)

func join(name, options, left, right string, floor, goal float64) work {
	return work{
		name: name, input: left, side: right, floor: floor, goal: goal, anyOrder: true,
		millrace: entry{command: "joiner " + options + left + " " + right},
		peers:    query{sql: `SELECT l.k, l.v, r.v AS w FROM %s AS l JOIN %s AS r ON l.k = r.k`}.on(tsv(left, integers), tsv(right, integers)),
	}
}

// wordCountJob gives Hadoop the options of the JVM that suit the input's size, and the archive of classes that hadoop/hadoop makes.
func wordCountJob(name, input, jvm string, floor, goal float64) work {
	job := `-files job/map.awk,job/reduce.awk -input ` + input +
		` -output out -mapper 'mawk -f map.awk' -reducer 'mawk -f reduce.awk' -numReduceTasks 2`
	// By default Hadoop runs one task at a time, and looks once a second whether the job has ended.
	const tuning = `-D mapreduce.local.map.tasks.maximum="$CORES" -D mapreduce.local.reduce.tasks.maximum="$CORES" ` +
		`-D mapreduce.client.progressmonitor.pollinterval=50 `
	return work{
		name: name, input: input, folder: true, floor: floor, goal: goal,
		millrace: entry{command: "streamjob " + job},
		peers:    []entry{{peer: hadoop, command: "HADOOP_OPTS=" + jvm + " hadoop streaming " + tuning + job}},
	}
}
