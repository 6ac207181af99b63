package main

// The inputs of the sweep, at its smaller size.

import (
	"fmt"
	"strings"
)

const (
	sweepRows    = 50_000
	orderColumns = "id INTEGER, ts VARCHAR, city VARCHAR, who VARCHAR, qty INTEGER, price DOUBLE, note VARCHAR, tags VARCHAR"
)

var sweepInputs = map[string]input{
	"orders.csv":  {lines: sweepRows, line: orderLine, header: "id,ts,city,who,qty,price,note,tags\n"},
	"users.csv":   {lines: sweepRows / 10, line: userLine, header: "who,land,level,since\n"},
	"events.json": {lines: sweepRows / 2, line: eventLine},
	"access.log":  {lines: sweepRows / 2, line: accessLine},
	"pairs.log":   {lines: sweepRows / 2, line: logfmtLine},

	"orders.tsv":     {from: "orders.csv", script: `sed -E '1d; s/"(.*), (.*)"/\1 \2/' orders.csv | tr , '\t'`},
	"orders.csv.gz":  {from: "orders.csv", script: `gzip -c orders.csv`},
	"orders.csv.zst": {from: "orders.csv", script: `zstd -c orders.csv`},
	"few.csv.bz2":    {from: "orders.csv", script: `head -n $((10000 * SCALE)) orders.csv | bzip2`},
	"crlf.csv":       {from: "orders.csv", script: `awk '{ print $0 "\r" }' orders.csv`},
	"utf16.csv":      {from: "orders.csv", script: `iconv -f utf-8 -t utf-16 orders.csv`},
	"latin1.csv":     {from: "orders.csv", script: `iconv -f utf-8 -t latin1 orders.csv`},
	"orders.parquet": asParquet("orders.csv", orderColumns),
	"orders.zip":     {from: "orders.csv", script: `python3 -m zipfile -c made.zip orders.csv && cat made.zip && rm made.zip`},
	"orders.hive": {from: "orders.parquet", folder: true, script: `cd "$TMPDIR" && ln -sf "$OLDPWD/orders.parquet" source.parquet && ` +
		ask("duckdb", "COPY (FROM 'source.parquet') TO 'made' (FORMAT parquet, PARTITION_BY qty)") + ` && rm elapsed && mv made "$OLDPWD/orders.hive"`},
	"events.txt": {from: "events.json", script: `cat events.json`},
	"array.json": {from: "events.json", script: `printf [; paste -sd, events.json; echo ]`},
}

var sweepTables = map[string]table{
	"orders.csv":     csvFile("orders.csv", orderColumns),
	"orders.csv.gz":  csvFile("orders.csv.gz", orderColumns),
	"orders.csv.zst": csvFile("orders.csv.zst", orderColumns),
	"crlf.csv":       csvFile("crlf.csv", orderColumns),
	"orders.tsv":     tsv("orders.tsv", orderColumns),
	"orders.parquet": parquetFile("orders.parquet"),
	"orders.zip":     {click: csvFile("orders.zip :: *.csv", orderColumns).click},
	"orders.hive":    {`read_parquet('orders.hive/*/*.parquet')`, `file('orders.hive/*/*.parquet')`, `pl.scan_parquet('orders.hive')`},
	"users.csv":      csvFile("users.csv", "who VARCHAR, land VARCHAR, level INTEGER, since INTEGER"),
	"events.txt":     lines("events.txt"),
	"access.log":     lines("access.log"),
	"pairs.log":      lines("pairs.log"),
	"events.json": {
		`read_ndjson('events.json', columns = {ts: 'VARCHAR', "user": 'STRUCT(id INTEGER, name VARCHAR)', path: 'VARCHAR', status: 'INTEGER', ms: 'INTEGER', tags: 'VARCHAR[]', agent: 'VARCHAR'})`,
		`file('events.json', 'JSONEachRow', 'ts String, user Tuple(id Int32, name String), path String, status Int32, ms Int32, tags Array(String), agent String')`,
		`pl.scan_ndjson('events.json')`,
	},
}

// orderLine has 200 cities, of which a tenth are not ASCII, and a ninth as many users as rows. A tenth of the notes need quotes.
func orderLine(dst []byte, r *draw) []byte {
	word := func(among int) []byte { return appendWord(nil, r.IntN(among))[:6] }
	city := r.IntN(200)
	name := string(appendWord(nil, city))
	if name = strings.ToUpper(name[:1]) + name[1:]; city%10 == 0 {
		name = "Å" + name + "é"
	}
	note := "%s %s %s"
	if r.IntN(10) == 0 {
		note = `"%s, %s %s"`
	}
	return fmt.Appendf(dst, "%d,%s,%s,u%d,%d,%d.%02d,"+note+",%s;%s", r.line, moment(r).Format("2006-01-02T15:04:05"), name,
		r.IntN(1+r.line/9), 1+r.IntN(20), r.IntN(100), r.IntN(100), word(1000), word(1e4), word(1e5), word(30), word(30))
}

func userLine(dst []byte, r *draw) []byte {
	return fmt.Appendf(dst, "u%d,%s,%d,%d", r.line+r.line/9, appendWord(nil, r.IntN(50)), 1+r.IntN(20), r.IntN(1+20*r.line))
}

func logfmtLine(dst []byte, r *draw) []byte {
	return fmt.Appendf(dst, `time=%s level=info msg="request %s" path=/%s status=%d ms=%d`,
		moment(r).Format("2006-01-02T15:04:05Z"), appendWord(nil, r.IntN(20)), appendWord(nil, r.IntN(500)), status(r), r.IntN(2000))
}
