# Reading and printing rows, and the guards: the right answer, or an error that names its cure.

== a spreadsheet's blank row stays blank where CSV passes on, and is no row elsewhere
$ printf 'k,a,b\nx,1,2\n,,\n"",,\n' >in; mapper --select b,a in; shuffle --by k --select b,a in
b,a
2,1
,
"",
b,a
,
"",
2,1
$ mapper --let one=1 --select k,one in; mapper -H --to json in | wc -l; mapper --select a in | reducer -H --total count
k,one
x,1
,1
2
count
2

== a printed row is not taken for the header, or for a comment
$ printf 'a,b,c\nb,a,1\n' | mapper --select b,a | tee out | reducer -H --total count; cat out
count
1
b,a
a,b
$ printf 'a,b,c\na,b,1\n' | mapper --select a,b
a,b
"a",b
$ printf 'n\ttag\n1\t#new\n' | mapper --comment '#' --select tag,n >/dev/null
? 1
! --to csv

== keys of one kind may be printed as TSV
$ printf 'k\n"a\tb"\n' | mapper --csv --by k; printf 'k\nC:\\new\n' | mapper --csv --by k
a\\tb\t1
C:\\new\t1

== what is not UTF-8 makes a bad row only where it is printed as JSON or for Excel
$ printf 'id,name\n1,Jos\xe9\n2,Al\n' >in; mapper --select id --to json in
{"id":"1"}
{"id":"2"}
$ for tool in 'mapper -H' 'shuffle --by id' 'partition --by id -n 1 --only 0' 'joiner semi --by id in'; do $tool --to json --skip-bad in; done | uniq -c
      4 {"id":"2","name":"Al"}
! skipped: 1; the first is in:2: .*UTF-8
$ mapper -H --to excel in >/dev/null
? 1
! in:2: .*\n.*--encoding
$ printf '{"k":"\xe9"}\n' | mapper --json --to json
? 1
! --encoding
$ printf 'ann\xe9e,n\n1,2\n' | reducer --total sum:n --no-print-header
2
! header is not UTF-8; --encoding

== every tool refuses a ragged row, and skips it when told
$ printf 'k,v\na,1\nb\nc,3,4\n' >in; printf 'mapper --where v>0\npartition -n 1 --only 0 --by k\nshuffle --by k\nreducer --by k --select k,v v=sum:v\njoiner semi --by k in\n' >tools
$ while read -r -u 3 tool; do { ! $tool in; } 2>&1 | grep -c 'in:3: a row of 1 field under 2 names'; done 3<tools | uniq -c
      5 1
$ while read -r -u 3 tool; do $tool --skip-bad --no-print-header in; done 3<tools | uniq -c
      5 a,1
! skipped: 2; the first is in:3
$ tr , '\t' <in >tsv; shuffle -H -k1 tsv | wc -l; reducer -H --total count --no-print-header tsv
4
3

== Excel's sep line, with no option and in later files
$ printf 'sep=|\na,b|n\nx,y|2\n' >1; cp 1 2; reducer --total sum:n 1 2
sum(n)
4
$ printf 'sep=;\na,b;n\n' >3; reducer --total sum:n 1 3 >/dev/null
? 1
! 3: .*separator

== digits that are a name
$ printf 'k,0,18-24,2026\na,1,2,3\nb,4,5,1\n' >in; mapper -H --select 0,18-24,y=2026 in; shuffle -H -k 2026:n --select 1 in
0,18-24,y
1,2,3
4,5,1
k
b
a
$ printf 'k,3,2\na,x,y\n' >in; mapper -H --select 2 in
? 1
! name of column 3
$ mapper -H --select 3-3 in; mapper -H --as-is --select 2 in
2
y
3
x

== Python's NaN and infinities
$ echo '{"a":NaN,"b":-Infinity,"c":[NaN, Infinity]}' >in; mapper --json --to json in; mapper --select a,b --to csv in
{"a":null,"b":"-Infinity","c":[null,"Infinity"]}
a,b
,-Infinity

== a path wins over a member with dots in its name, at any depth
$ printf '%s\n' '{"a.b":{"c":1}}' '{"a":{"b.c":2}}' '{"a.b.c":3}' '{"a":{"b":{"c":4}},"a.b.c":0}' '{"a.b.c":0,"a":{"b":{"c":5}}}' | mapper --by a.b.c | cut -f1 | paste -sd ' '
1 2 3 4 5

== half a surrogate pair matters only where it is read
$ echo '{"k":"\ud83d\ude00","cut":"\ud83d"}' >in; mapper --by k in
😀\t1
$ mapper --json --to csv in
? 1
! in:1: .*surrogate

== very many members take linear time, and too many are refused
$ seq 60000 | sed 's/.*/"m&":1/' | paste -sd , | sed 's/.*/{&}/' | mapper --json --to csv | tail -n 1 | wc -c
120000
$ seq 100001 | paste -s | mapper --to json
? 1
! at most 100000 columns

== the words before an access log's time go to the client or the user
$ printf '%s [05/Jan/2026:10:00:00 +0000] "GET / HTTP/1.1" 304 -\n' 'shop:443 10.0.0.5 - ann lee' '10.0.0.2, 10.0.0.3 id bo' >in; mapper --log --select 1-3,7 in
shop:443 10.0.0.5\t-\tann lee\t0
10.0.0.2, 10.0.0.3\tid\tbo\t0
$ mapper --log --where '$7 == 0' in | cmp - in

== guards judge a slow pipe as they judge a file
$ { echo 'a b'; sleep 0.2; printf 'c\t1\n'; } | shuffle -k2,2
a b
c\t1
$ { echo 'a b'; sleep 0.2; echo 'c d'; } | shuffle -k2,2
? 1
! -W

== guards follow quotes and exponents past the first rows, and look at the top of later files
$ { seq 40000 | sed 's/$/,1/'; echo '"a,b",2'; } | reducer -t, --total count:2
? 1
! -:40001: .*\n.*--csv
$ { seq 40000; echo 1e3; } | shuffle -n >/dev/null
? 1
! -:40001: .*\n.*-g
$ seq 2000 | sed 's/$/,1/' >1.csv; printf 'k,n\na,1\n' >2.csv; reducer --csv --total count 1.csv 2.csv
? 1
! 2\.csv:1: .*header

== guards are off under --raw, and in a task that was written by hand
$ printf 'k,n\na,1\n' >in.csv; shuffle --raw in.csv | wc -l; echo 'x 9' | mapreduce_task_id=t shuffle -k2,2 2>/dev/null
2
x 9

== guards pass what only looks like their signs
$ printf 'NA,x\n1,y\n' >a.csv; printf 'Oslo,2026-01-02\nLima,2026-01-03\n' >b.csv; shuffle a.csv b.csv | wc -l
4
$ printf 'shop\t2010\t2015\t2020\nx\t1\t2\t3\n' | reducer -H --total sum:3 --no-print-header
2
$ printf '#\t3\n#tag\t1\na\t2\n' | reducer --total count; printf '# A title\nand some words of text\nand more\n' | mapper -W --by 1 | wc -l
3
3
$ printf 'a,"b,c"\n' | shuffle -t, -k1,1; printf '"hello\t1\nworld"\t2\n5" nail\t1\n' | reducer --total sum
a,"b,c"
4
$ printf 'zip\n0150\n9008\n' | shuffle --by zip:r --no-print-header; printf 'v\n1.2.10\n1.3.11\n' | reducer --total greatest:v --no-print-header
9008
0150
1.3.11
$ printf '{"id":1,"user1":2}\n' | mapper --where 'ip != nil or user2 != nil'
! no row has

== the guard of dates gives a format that works
$ for d in 25.12.2025 '12/25/25 3:04 PM' '05/Jan/2026:10:00:00 +0000' 'Jan 5, 2026'; do printf 'k\td\nx\t%s\n' "$d" >in; let=$({ ! shuffle --by d in; } 2>&1 | sed -n "s/.*--let '\([^']*\)'.*/\1/p"); mapper -H --let "$let" --select day --no-print-header in; done
2025-12-25 00:00:00
2025-12-25 15:04:00
2026-01-05 10:00:00
2026-01-05 00:00:00

== a blank row becomes no row in a join, or in one column
$ printf 'k,v\na,1\n,\n"",\n' >in.csv; printf 'k,w\na,2\n,\n' >r.csv; joiner full --by k in.csv r.csv; shuffle --by k --select v in.csv
k,v,w
a,1,2
"",,
v
""
1
$ streamjob --pipe 'joiner left --by k in.csv r.csv' -output out -numReduceTasks 2 2>/dev/null; cat out/part-*
k,v,w
a,1,2
"",,

== guard: JSON that is read as lines
$ echo '{"a":1}' | mapper --to csv >/dev/null
? 1
! --json
$ printf '[\n{"a":1},\n{"a":2}\n]\n' >in.json; reducer --total count in.json >/dev/null
? 1
! --json
$ printf '{\n "a": 1\n}\n' | gzip >in.json.gz; shuffle in.json.gz
? 1
! --json
$ printf '{"a":2}\n{"a":1}\n' >in.jsonl; shuffle in.jsonl; reducer --total count in.jsonl; mapper --let 'a=fromJSON($0).a' --select a --to csv in.jsonl
{"a":1}
{"a":2}
2
2
1

== guard: rows inside a wrapper
$ echo '{"n":[1],"d":{"rows":[{"k":1},{"k":1}]}}' >in.json; reducer --by k count in.json >/dev/null
? 1
! --records d.rows
$ { echo '{"rows": ['; seq -f '  {"k": %g},' 200000; echo '  {}]}'; } | mapper --where 'k > 1'
? 1
! --records rows
$ echo '{"k":0,"rows":[{"k":1}]}' | reducer --by k count
{"k":0,"count":1}

== a template that is only names of groups means those groups
$ echo '10.0.0.1 ann' >in; mapper regex '(?P<ip>\S+) (?P<user>\w+)' --by user,ip in; mapper regex '(?P<ip>\S+) \w+' --by host --value ip in
ann\t10.0.0.1\t1
host\t10.0.0.1

== guard: listed keys behind a space after each separator
$ printf 'id, city\n1, Oslo\n2, Rome\n' >in; partition --by city --match Oslo --only 0 in >/dev/null
? 1
! --trim
$ partition --by city --match Oslo --only 0 --trim in | wc -l; partition --by id --match 1 --only 0 in | wc -l
2
2

== a guard that quotes a line gives its number
$ printf 'title\n\na 1\nb 2\n' >in; shuffle --skip-lines 1 --by 2 in
? 1
! in:3: field 2 is used
$ printf 'a\t1\n' >1.tsv; printf 'k\tv\nb\t2\n' >2.tsv; shuffle 1.tsv 2.tsv
? 1
! 2.tsv:1: its first row
$ printf '\na\t5\nb\t6\n' | reducer -H sum >/dev/null
? 1
! -:2: the header seems

== a row of totals is refused through a pipe too, wherever it has gone
$ printf 'id,city,n\n1,Oslo,2\n2,Rome,3\nTotal,,5\n' >in.csv; for p in 'mapper -H --to csv in.csv' 'mapper --select city,n in.csv' 'shuffle --by city in.csv' 'mapper --where "n > 2" in.csv | mapper --where "n > 3"' 'mapper --select n,id in.csv | shuffle --by id' 'joiner left --by id --select n in.csv in.csv'; do p+=' | reducer --total sum:n'; { bash -c "$p"; streamjob --pipe "$p"; } 2>&1 | grep -c 'count twice' || :; done | uniq
2
$ mapper --by city --value n --combine in.csv
? 1
! in.csv:4: the last row seems to hold totals
$ p='mapper --where "id != \"Total\"" in.csv | shuffle --by city | reducer --total sum:n --no-print-header'; bash -c "$p"; streamjob --pipe "$p"; mapper --select n in.csv | reducer --as-is --total sum:n --no-print-header; shuffle --by city --select id in.csv
5
5
10
id
Total
1
2

== --unique takes objects for equal that have the same texts at the same paths
$ printf '%s\n' '{"a":1,"u":{"x":"é","y":[1,"b"]}}' '{"u": {"y": [1, "b"], "x": "\u00e9"}, "a": "1", "z": null}' '{"a":1,"u":{"x":"é","y":["b",1]}}' '{"a":1.0}' '{"a":2,"a":1.0}' '{"b":1.0}' >in; mapper --json --unique in; mapper --json --unique --to csv in | wc -l
{"a":1,"u":{"x":"é","y":[1,"b"]}}
{"a":1,"u":{"x":"é","y":["b",1]}}
{"a":1.0}
{"b":1.0}
5

== the plain numbers of logfmt are numbers
$ printf 'ms=3 id=007 at=1.\nms=-4.50 id=12e4 at=-\n' | mapper --logfmt | tee out | reducer describe --select column,type --to csv; cat out
column,type
ms,decimal
id,text
at,text
{"ms":3,"id":"007","at":"1."}
{"ms":-4.50,"id":"12e4","at":"-"}

== Hive's folders are not ruled out where objects have members of their names
$ mkdir -p j/d=1 j/d=2; printf '{"k":1}\n{"k":2,"d":2}\n' >j/d=1/f; printf '{"k":3}\n{"k":4,"d":1}\n' >j/d=2/f; mapper --where 'd == 2' j
{"k":2,"d":2}
{"k":3,"d":"2"}

== a pipe of no objects joins with a table
$ echo '{"k":1,"v":2}' >in.json; printf 'k,w\n1,x\n' >r.csv; none='mapper --where v==0 in.json'; for p in "$none | joiner --by k - r.csv" "$none | joiner anti --by k r.csv -" "joiner left --by k r.csv <($none)" "joiner right --by k <($none) r.csv" "joiner --by k <($none) <($none)"; do bash -c "$p" | tee got && streamjob --pipe "$p" | cmp - got || exit; done
k,w
1,x
k,w
1,x
{"k":"1","w":"x"}

== JSON makes the same table by its paths as by a walk, which a name with two objects needs
$ printf '%s\n' '{"a":1,"u":{"n":"x\u00e9\"","t":[1, {"k": 2}]}}' '{}' '{ "b" : null, "a":"p,q\nr", "e":{} }' '{"a":1,"a":2.50,"u":{"n":true}}' >in
$ for o in '--to csv' '--to tsv --fill ?' '--to excel --let c=1' '--to markdown'; do cmp <(cat in | mapper --json $o) <(echo '{"u":{"n":1},"u":{"n":1}}' | cat in - | mapper --json $o | sed '$d') && echo same; done | uniq -c | xargs
4 same
