# A name implies a header, and the header gives the format.

== the separator that fits with the most columns wins, and a tie is an error
$ printf 'a,b;c;n\n1,2;3;4\n' | mapper -H --to json; printf 'a,b;c;n\n1,2;3;4\n' | mapper --csv -H --to json
{"a,b":"1,2","c":"3","n":"4"}
{"a":"1","b;c;n":"2;3;4"}
$ printf 'a,b;c\n' | mapper -H --to json
? 1
! -t
$ printf '\n;;\n"a\nb";"n"\r\nx;1\r\n' | mapper --select n; printf '"k"\t"n"\n"a"\t1\n' | mapper --by k
n
1
a\t1
$ printf 'Price, USD\n12\n' | mapper --where 'field("Price, USD") > 1'
Price, USD
12

== a name implies a header under any option for the format, and not beside a number
$ printf 'k n\na 1\n' | mapper -W --by k --value n; printf 'k:n\na:1\n' | shuffle -t : -k n:n
a\t1
k:n
a:1
$ printf 'a\t1\n' | mapper --let 'x=$2 * 2' --select x; printf 'a\t1\n' | mapper --let x=2 --select x
2
2
$ printf 'k\tn\n' | reducer --by 1 sum:n
? 2
! -H

== one column keeps its odd quotes, and its empty rows
$ printf 'say\n"Hi" he said\n"two\nlines"\n\n"a ""b"""\n5" nail\n"open\n' >in; mapper --select say --to json in
{"say":"\\"Hi\\" he said"}
{"say":"two\\nlines"}
{"say":""}
{"say":"a \\"b\\""}
{"say":"5\\" nail"}
{"say":"\\"open"}
$ mapper --let 'say=say' in | mapper --select say --to json | cmp - <(mapper --select say --to json in)
$ printf 'name\n"Roe, Bo"\n' | mapper --let 'n=len(name)'
name\tn
Roe, Bo\t7

== each object keeps its own members, also under *
$ printf '{"a":1,"u":{"x":1,"y":2}}\n{"b": 2}\n' >in; mapper --select '!a,!u.x' in; shuffle --by b --select 'b,*' in
{"u":{"y":2}}
{"b":2}
{"b":null,"a":1,"u":{"x":1,"y":2}}
{"b":2}

== nested objects are columns, and arrays are values
$ printf '{"id":1,"at":null,"t":[1, 2]}\n{"id":2,"at":{"x":"a,b","z":{"q":true}},"e":{}}\n' >in; mapper --json --to csv in; shuffle --by id:nr --fill - --to tsv in
id,t,at.x,at.z.q,e
1,"[1,2]",,,
2,,"a,b",true,{}
2\ta,b\ttrue\t{}\t-
1\t-\t-\t-\t[1,2]
$ tac in | mapper --select id,at --to csv
id,at.x,at.z.q
2,"a,b",true
1,,

== a file of JSON, which is read twice, becomes the table that a pipe does
$ same() { printf '%s\n' "$@" "$@" >in; for to in csv 'tsv --fill -' excel parquet; do mapper --json --to $to in | cmp - <(mapper --json --to $to <in); done; mapper --json --to csv in | head -n 3; }; same '{"a": 1, "u": {"x": "b,\"c", "y": NaN}, "t": [1, {"k": NaN}]}' '{"t":"x","n":{ },"a":-Infinity}' '{}'; same '{"a":1}' '{"a":{"b":2}}'; same '{"a":{"b":1}}' '{"a.b":2}'; same '{"a":{"b":1},"a":{"c":2}}'
a,u.x,u.y,t,n
1,"b,""c",,"[1,{""k"":null}]",
-Infinity,,,x,{}
a,a.b
1,
,2
a.b,a.b_2
1,
,2
a.b,a.c
1,2
1,2

== JSON becomes a table beyond memory
$ { seq 700000 | sed 's/.*/{"a":&,"b":"x"}/'; echo '{"c":1}'; } | mapper --json --to csv | sed -n '1,2p;$p'
a,b,c
1,x,
,,1

== the output's name chooses rows in mapper, and leaves input without names be
$ printf 'k\tv\na\t1\n' >in; mapper -H -o out.csv in; mapper --where 'v > 0' -o out.md in; shuffle -o plain.csv in; cat out.csv out.md plain.csv
k,v
a,1
| k   |   v |
| --- | --: |
| a   |   1 |
a\t1
k\tv
$ mapper -H -o out.json in; shuffle --by k -o back.tsv out.json; cmp in back.tsv

== files may differ in the columns that are not picked
$ printf 'k,v,x\na,1,p\n' >1; printf 'y,v,k\n"q\nr",2,a\ns,bad,a\n' >2; shuffle --by v --select k,v 1 2
k,v
a,1
a,2
a,bad
$ reducer --by k sum:v 1 2 >/dev/null
? 1
! 2:4: .*bad
$ shuffle --by k 1 2
? 1
! 2:1: .*\n.*--fill
$ mapper --fill - --select x,y --to json 1 2 | head -n 2
{"x":"p","y":"-"}
{"x":"-","y":"q\\nr"}
$ printf 'b,3,z\n' >3; shuffle --by k --fill '' 1 3
? 1
! share no name

== a file in another order keeps its line numbers, and its bad rows
$ printf 'k,v\na,1\n' >1; printf 'v,k\n2,b\n\n3\n4,c\nx,d\n' >2; shuffle --by v:n 1 2
? 1
! 2:4: a row of 1 field
$ shuffle --by v:n --skip-bad 1 2
k,v
a,1
b,2
c,4
! skipped: 2; the first is 2:4
$ head -n 2 2 >3; shuffle -m --by k 1 3
k,v
a,1
b,2

== Hive's columns come last, in text and JSON, unless the file has them
$ mkdir -p t/d=1 t/d=2%2C5 j/d=1; printf 'k,n\na,1\n' >t/d=1/f; printf 'd,k,n\nown,b,2\n' >t/d=2%2C5/e; printf 'k,n\nc,3\n' >t/d=2%2C5/f; shuffle --by k t
k,n,d
a,1,1
b,2,own
c,3,"2,5"
$ printf '{"k":1}\n{"d":0}\n{}\n' >j/d=1/f; mapper --where 'd != nil' j
{"k":1,"d":"1"}
{"d":0}
{"d":"1"}
$ rm t/d=2%2C5/e; shuffle t | wc -l
4

== a conversion with no names is not taken for a count of words
$ echo '[{"a":1}]' >in.json; mapper in.json -o out.csv
? 2
! -H prints its rows
$ mapper -H in.json -o out.csv; cat out.csv; echo 'x y' | tee t.csv >t.txt; mapper words t.csv -o 1.tsv; mapper t.txt -o 2.tsv; cmp 1.tsv 2.tsv
a
1
