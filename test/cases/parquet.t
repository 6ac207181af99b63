# Parquet that the tools write themselves. Those cases that need other programs are in test/parquet.

== a late value does not break a column's type
$ { echo n; seq 3000000; echo n/a; } >in.csv; mapper -H -S 32M --to parquet in.csv >out.parquet; mapper out.parquet | cmp - in.csv

== no rows
$ echo a,b | mapper --csv -H --to parquet >out.parquet; mapper out.parquet
a,b

== every tool reads what is written
$ printf 'k,v\nb,1.5\na,2.25\nb,\n' | mapper -H --to parquet >in.data; mapper in.data
k,v
b,1.50
a,2.25
b,
$ reducer --unsorted --by k count sum:v <in.data
k,count,sum(v)
a,1,2.25
b,2,1.5
$ cat in.data | shuffle --by v:nr --to json
{"k":"a","v":2.25}
{"k":"b","v":1.50}
{"k":"b","v":null}
$ gzip <in.data >in.gz; printf 'k\tname\na\tAnn\n' | joiner --by k - in.gz
k\tname\tv
a\tAnn\t2.25
$ mapper --where '$0 matches "^a"' --to tsv in.data
k\tv
a\t2.25
$ partition -n 2 --by k --to parquet -o parts in.data; shuffle --by k,v:n parts
k,v
a,2.25
b,1.50
b,

== the files of a partition have one schema
$ printf 'k,v,z\na,1,10\nb,2.5,007\n' | partition --per-key --by k --name '{}.parquet' -o parts; mapper --to json parts/a.parquet
{"k":"a","v":1.0,"z":"10"}
$ printf '{"k":"a"}\n{"k":"b","v":2}\n' | partition --per-key --by k --name '{}.parquet' -o objects; mapper --to json objects/a.parquet
{"k":"a","v":null}

== files with other columns and types, in Hive's folders
$ mkdir -p t/y=1 t/y=2; printf 'a,b\n1,x\n' | mapper -H -o t/y=1/p.parquet; printf 'c,a\n2.5,n/a\n' | mapper -H -o t/y=2/p.parquet; touch t/_SUCCESS t/y=1/.p.parquet.crc; mapper t
a,b,y
1,x,1
? 1
! --fill
$ mapper --fill '' --to json t; shuffle --fill '' --by y:nr --to json t
{"a":1,"b":"x","c":null,"y":"1"}
{"a":"n/a","b":null,"c":2.5,"y":"2"}
{"a":"n/a","b":null,"c":2.5,"y":"2"}
{"a":1,"b":"x","c":null,"y":"1"}
$ reducer --fill '' --by y first:a t; mapper --select y,a -o one.parquet t; mapper --to json one.parquet
y,first(a)
1,1
2,n/a
{"y":1,"a":"1"}
{"y":2,"a":"n/a"}

== a stream waits in the temporary folder, unless it is small beside -S
$ echo a | mapper -H --to parquet | TMPDIR=nowhere mapper
a
$ seq 99999 | mapper -H --to parquet >in; cat in | mapper -S 64K | cmp - <(seq 99999)
$ cat in | TMPDIR=nowhere mapper -S 64K
? 1
! nowhere

== options for text mean nothing to it
$ printf 'a,b\n#x, y\na,"b"\nTotal,\n' | mapper --csv --names a,b --skip-lines 1 -o in.parquet; mapper -t ';' --trim --comment '#' --skip-lines 1 in.parquet
a,b
#x, y
"a",b
Total,
$ reducer --total count in.parquet
count
3

== under --raw it is bytes, and text that starts like it is text
$ echo a | mapper -H --to parquet | mapper --raw --select 1 --head 1 | head -c 4; echo
PAR1
$ printf 'PAR1 is a word\nPARE\n' | shuffle
PAR1 is a word
PARE

== it does not follow other text
$ echo a | mapper -H -o b.parquet; echo x >a.txt; shuffle a.txt b.parquet
? 1
! b\.parquet: it is a Parquet file
$ : >a.txt; shuffle a.txt b.parquet
a

== types are found only where every value reads back
$ printf 'i,z,d,day,e,na,big\n1,007,2.50,2026-01-31,,1,99999999999999999999\n-2,10,3,2026-02-01,,NA,1\n' | mapper -H --types auto --to json
{"i":1,"z":"007","d":2.50,"day":"2026-01-31","e":null,"na":"1","big":99999999999999999999}
{"i":-2,"z":"10","d":3.00,"day":"2026-02-01","e":null,"na":"NA","big":1}
$ printf 'n\n1\nNA\n' | mapper -H --missing NA --types auto -o out.json; cat out.json
{"n":1}
{"n":null}
$ printf 'n;s\n1,5;a\n' | mapper -H --decimal-comma -o out.parquet; mapper out.parquet; mapper --decimal-comma --let 'm=n * 3' out.parquet
n,s
1.5,a
n,s,m
"1,5",a,"4,5"

== rows with no names get numbers
$ printf 'a\t1\nb\t2\n' | shuffle -o out.parquet; mapper --to json out.parquet
{"1":"a","2":1}
{"1":"b","2":2}

== values from JSON keep their types
$ printf '{"s":"1","n":1,"b":true,"l":[1],"u":{"id":7}}\n{"s":"","late":2.5}\n' | mapper --json -o out.parquet; mapper --to json out.parquet
{"s":"1","n":1,"b":true,"l":[1],"u.id":7,"late":null}
{"s":"","n":null,"b":null,"l":null,"u.id":null,"late":2.5}
$ shuffle --by s --select s,n --to json out.parquet
{"s":"","n":null}
{"s":"1","n":1}
$ mapper --where b --explode x=l --select u.id,x,l.0 out.parquet
u.id,x,l.0
7,1,1

== a column keeps its type, but not when it is computed
$ printf 'zip,n\n10,2\n' | mapper -H --types zip=text,n=text -o in.parquet; shuffle --by n --select code=zip -o out.parquet in.parquet; mapper --to json out.parquet
{"code":"10"}
$ mapper --let 'n=n + 1' -o out.parquet in.parquet; mapper --to json out.parquet
{"zip":"10","n":3}
$ printf 'n,m\n2,3\n' | joiner --by n - in.parquet -o out.parquet; mapper --to json out.parquet
{"n":2,"m":3,"zip":"10"}

== declared types respell values
$ printf 'n,p,t,b\n007,1e1,2026-01-31 23:59,TRUE\nNA,,,\n' | mapper --types 'n=integer,p=decimal(9,2),t=timestamp,b=boolean' -H --to json
{"n":7,"p":10.00,"t":"2026-01-31T23:59:00","b":true}
{"n":null,"p":null,"t":null,"b":null}
$ echo '{"n":"7","u":{"id":1,"x":[]}}' | mapper --json --types n=integer,u.id=text
{"n":7,"u":{"id":"1","x":[]}}

== a value that does not fit makes its row bad
$ printf 'k,p\na,1.5\nb,1.234\n' >in.csv; echo old >out.parquet; mapper -H --types 'p=decimal(9,2)' -o out.parquet in.csv
? 1
! in\.csv:3: column "p" is "1\.234", which does not fit the type decimal\(9,2\)
$ cat out.parquet
old
$ shuffle --by k --types 'p=decimal(9,2)' --skip-bad -o out.parquet in.csv; mapper out.parquet
k,p
a,1.50
! skipped: 1
$ printf '{"n":1}\n{"n":"x"}\n' | mapper --json --types n=integer -o out.parquet
? 1
! -:2: column "n"

== mistakes in --types
$ echo a | mapper -H --types a=txt --to json
? 2
! no type is called "txt"
$ echo zip | mapper -H --types zap=text --to json
? 2
! no column is called "zap"
$ echo a | mapper -H --types a=text --to csv
? 2
! only JSON and Parquet

== row groups that a filter rules out are not read
$ { echo n,s; seq 300000 | sed 's/.*/&,k&/'; } | mapper -H -S 8M -o in.parquet; printf XXXX | dd of=in.parquet bs=1 seek=100 conv=notrunc status=none; mapper in.parquet >/dev/null
? 1
! in\.parquet: column "n": .*checksum
$ mapper --where 'n >= 299999 or n in [0, 250000]' in.parquet
n,s
250000,k250000
299999,k299999
300000,k300000
$ mapper --where '299999 < n and s + 1 > 0' in.parquet
n,s
? 1
! in\.parquet:300001: 

== columns that are not used are not read
$ { echo n,s; seq 3000 | sed 's/.*/&,k&/'; } | mapper -H -o in.parquet; printf XXXX | dd of=in.parquet bs=1 seek=100 conv=notrunc status=none; reducer --total count least:s in.parquet
count,least(s)
3000,k1
$ shuffle --by s --top 1 --select s in.parquet; printf 's\nk7\n' | joiner --by s --select s - in.parquet
s
k1
s
k7

== a join on it gives what it gives on text
$ { echo id,few,x,y,z; seq 200000 | awk '{ print $1 "," ($1 % 50 ? "k" $1 % 70 : "") "," $1 % 3 ",y,z" }'; } >in.csv; mapper -H -o in.parquet in.csv; printf 'id,few\n7,k7\n199999,\n' >right.csv
$ for kind in inner semi anti right; do for by in id few; do cmp <(joiner $kind --by $by in.parquet right.csv) <(joiner $kind --by $by in.csv right.csv); done; done
$ joiner semi --by id --select x,id in.parquet right.csv
x,id
1,7
1,199999

== a page past the limit is refused
$ { echo n; seq 30000; } | mapper -H -o in.parquet; mapper --max-line 10K in.parquet
n
? 1
! in\.parquet: column "n": a page claims .* above the limit of 10 KiB
! --max-line

== a file that is cut off or encrypted
$ { echo n; seq 3000; } | mapper -H -o in.parquet; head -c -1 in.parquet >cut.parquet; reducer --total count cut.parquet
? 1
! cut\.parquet: the Parquet file is cut off
$ { printf PARE; tail -c +5 in.parquet | head -c -4; printf PARE; } >secret.parquet; shuffle secret.parquet
? 1
! secret\.parquet: the Parquet file is encrypted

== times in UTC are ordered within a second
$ printf 't,v\n2026-01-31T10:00:00Z,a\n2026-01-31T10:00:00.12Z,b\n2026-01-31T10:00:00.1Z,c\n' >in.csv; mapper --types t=timestamptz -o times.parquet in.csv; mapper -H -o texts.parquet in.csv
$ for f in times texts; do mapper --where 't > "2026-01-31T10:00:00Z"' --select v $f.parquet; done | paste -s -d ' '
v b c v b c
$ printf 't\n2026-01-31T10:00:00.05Z\n2026-01-31T10:00:00.100Z\n' | joiner asof --by t --select v - times.parquet
v
a
c
$ shuffle --by t --select v times.parquet | paste -s -d ' '
v a c b
$ mapper --let 'seconds=time(field("t"))' times.parquet | shuffle --by seconds:n --select v | paste -s -d ' '
v a c b
$ printf 't\n9\n10\n' >n.csv; joiner asof --by t n.csv n.csv >/dev/null
? 1
! --by t:n\b

== a name in --types is enough
$ printf 'zip,n\n10,2\n' >in.csv; mapper --types n=integer --to json in.csv; shuffle --types n=double --to json in.csv
{"zip":"10","n":2}
{"zip":"10","n":2}
$ printf 'a\na\n' | reducer count --types count=text --to json
{"1":"a","count":"2"}

== describe goes by the types of Parquet and JSON
$ printf 'f\n1e-7\n9\nNaN\n10\n' | mapper --types f=double --to parquet | reducer describe --select column,type,present,min,max
column,type,present,min,max
f,decimal,3,0.0000001,10
$ printf '{"s":"12","f":1e-2,"i":2}\n{"s":"9","f":3,"i":"NA"}\n{"s":"","i":3}\n' | reducer describe --round 2 --to csv
column,type,present,missing,distinct,min,max,mean
s,text,2,1,2,12,9,
f,decimal,2,1,2,0.01,3.00,1.51
i,integer,2,1,2,2,3,2.50

== a key that cannot be printed makes its row bad
$ printf 'k,v\n1,1\n\xff,2\n1,3\n' >in.csv; reducer --by k sum:v --to json in.csv
? 1
! in\.csv:3: .* is not UTF-8
$ mapper -H -o in.parquet in.csv; for f in in.csv in.parquet; do reducer --by k sum:v --types k=integer --to json --skip-bad $f 2>/dev/null; done
{"k":1,"sum(v)":4}
{"k":1,"sum(v)":4}
$ reducer --by k count --to json in.parquet
? 1
! in\.parquet:3: .* is not UTF-8
$ reducer --by k count --select count --to json in.csv
{"count":2}
{"count":1}

== columns that go straight to the file read as those do that pass as lines, which --head needs
$ printf 'a,b,c,d\n1,"x ""y""",NA,1.5\n,,,\n\n2,,7,2.25\na,b,c,d\n3,"p\nq",8,\n' >in.csv; seq 60000 | sed 's/.*/&,t,1,&.5/' >>in.csv; echo 4,z,late,x >>in.csv
$ mapper --csv -H -S 16M -o in.parquet in.csv 2>/dev/null; mapper --to json in.parquet | sed -n '1,2p;$p'
{"a":1,"b":"x \\"y\\"","c":"NA","d":"1.5"}
{"a":2,"b":null,"c":"7","d":"2.25"}
{"a":4,"b":"z","c":"late","d":"x"}
$ printf '%s\n' 'mapper -S 16M "$@" -o direct.parquet && mapper -S 16M "$@" --head 99999 --to parquet >lines.parquet &&' 'cmp <(mapper --to json direct.parquet) <(mapper --to json lines.parquet) && echo same' >same
$ bash same --csv -H --missing NA --let 'e=a > 1 ? "" : "7"' --select c,e,a in.csv 2>/dev/null
same
$ bash same --explode 'w=split(b, " ")' in.parquet
same

== the top rows of Parquet, of which most are never printed, are those of its CSV
$ seq 90000 | awk 'BEGIN { print "id,x,tag" } { print $1 "," ($1 % 997 ? $1 * 7919 % 5003 / 4 - 99 : "") ",t" $1 % 11 }' >a.csv
$ mapper -H -o a.parquet a.csv; mapper --select tag,x,id -o b.parquet a.csv; mapper --to csv -o a.csv a.parquet
$ for how in 'x:n --top 7' 'x:nr,tag:r --top 50' 'x:nr --top 3 -u' 'id:nr --top 3000' 'x:n --top 40 --missing -99.00'; do shuffle --to csv --by $how a.parquet b.parquet >got; shuffle --by $how a.csv a.csv | cmp - got; wc -l <got; done
8
51
4
3001
41
$ shuffle --by x:n --top 1 --stats a.parquet >/dev/null
! read +90,000 records
$ { echo x; seq 20000; echo Inf; } | mapper -H --types x=double -o inf.parquet; shuffle --by x:n --top 1 inf.parquet
? 1
! inf.parquet: the key "Inf" is not a number
