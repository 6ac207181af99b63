# Tables that describe themselves: JSON's layouts, zip files and Hive's folders.

== an array, indented objects and lines give the same rows
$ printf '[\n  {"a": 1, "s": "x, ]"},\n  {"a": [2, 3]}\n]\n' >array; printf '{\r\n "a": 1,\r\n "s": "x, ]"\r\n}\r\n{\r\n "a": [\r\n  2,\r\n  3\r\n ]\r\n}' >indented
$ printf '{"a":1,"s":"x, ]"}\n{"a":[2,3]}\n' >lines; tr -d '\n' <lines >glued; gzip <array >packed; iconv -t UTF-16 array >wide
$ for f in array indented glued packed wide; do mapper --json --where true $f | cmp - lines; done; echo '[]' | cat - array array | mapper --json --where true | wc -l
4

== broken JSON gets its line, or its byte in a file of one line
$ printf '[\n {"a": 1},\n {"a": tru},\n {"a": 3}\n]\n' >in; mapper --json --where true in
? 1
! in:3: 
$ mapper --json --where true --skip-bad in
{"a":1}
{"a":3}
! skipped
$ echo '[{"a":1},{"a":2},,{"a":3}]' | mapper --json --where true >/dev/null
? 1
! -:1: at byte 18: a comma
$ printf '[{"a":1},\n{"a":2}' | mapper --json --where true --skip-bad >/dev/null
? 1
! -:2: the JSON is cut off

== a broken first line of JSON lines spoils no other
$ for first in '{"a":1,' '[INFO] starting'; do printf '%s\n{"a":2}\n' "$first" | mapper --json --where true --skip-bad 2>/dev/null; done
{"a":2}
{"a":2}

== one object of an array is held to --max-line
$ printf '[{"a":1},\n{"a":"%02000d"}]' 0 | mapper --json --where true --max-line 1K >/dev/null
? 1
! -:2: .*limit of 1.0 KiB

== a zip file stands for its visible files, in name order
$ mkdir -p d/sub __MACOSX; echo b >d/b; echo c | gzip >d/sub/c.gz; echo a >d/a; echo no | tee d/.hidden d/_SUCCESS >__MACOSX/x
$ python3 -m zipfile -c all.zip d __MACOSX; mapper --select 1,@file all.zip
a\ta
b\tb
c\tc.gz
$ shuffle -m all.zip all.zip/d/b | paste -sd ' '
a b b c

== a damaged zip file is an error
$ seq 50000 >n; python3 -m zipfile -c n.zip n; head -c 9000 n.zip >cut.zip; reducer --total count cut.zip
? 1
! cut\.zip: .*whole file
$ printf xxxx | dd of=n.zip bs=1 seek=5000 conv=notrunc status=none; reducer --total count n.zip
? 1
! n\.zip/n: the zip data

== without names, Hive's folders add nothing
$ mkdir -p t/y=1/m=1 t/y=2/_m=1 t/_temporary; echo a >t/y=1/m=1/f; echo b >t/y=2/_m=1/f; echo no | tee t/_temporary/f >t/_a=1; shuffle t
a
b
$ mkdir t/y=2/other; shuffle t
? 1
! t/y=2/other: is a subdirectory

== a filter opens no file of a folder that it rules out
$ for d in y=2025/c=a y=2026/c=a y=2026/c=b%2F y=__HIVE_DEFAULT_PARTITION__/c=a; do mkdir -p t/$d; printf 'n\n1\n' >t/$d/0.csv; done; printf '\x1f\x8b\x08' | tee t/y=2025/c=a/1 >t/y=2026/c=a/1
$ mapper --set least=2026 --where 'n > 0 and y >= number(least)' --where 'c != "a"' --to csv t; mapper --where 'y == nil' --to csv t; mapper --where 'y == 1999' --to csv t
n,y,c
1,2026,b/
n,y,c
1,,a
n,y,c
$ mapper --where 'y == 2026 or n > 0' t >/dev/null
? 1
! y=2025/c=a/1

== what lies in a folder that a filter rules out is no fault, unless the folder must be read after all
$ mkdir -p h/y=1/old h/y=2; printf 'a,b\n2,2\n' >h/y=2/a.csv; mapper --where 'y == 2' h
a,b,y
2,2,2
$ printf 'a,y\n2,2\n' >h/y=2/a.csv; mapper --where 'y == 2' h
? 1
! h/y=1/old: is a subdirectory

== a filter leaves the table the columns of the folders that it rules out
$ mkdir -p t/k=1 t/k=2/m=5 u/k={1,2,3}; printf 'x,y\n1,1\n' | tee t/k=1/f t/k=2/m=5/f u/k=1/f >u/k=3/f; printf 'x,z\n2,7\n' >u/k=2/f
$ mapper --where 'k == 1' t; mapper --where 'k == 3' --fill - u
x,y,k,m
1,1,1,
x,y,z,k
1,1,-,3

== a column that only a later file has itself rules out no folder
$ mkdir -p t/k={1,2,3}; printf 'x,y\n1,1\n' >t/k=1/f; printf 'x,y,k\n2,2,2\n' >t/k=2/f; printf 'x,y,k\n3,3,1\n' >t/k=3/f; mapper --where 'k < 3' t
x,y,k
1,1,1
2,2,2
3,3,1

== a column of the file's own, or one that a step has changed, rules out no folder
$ mkdir -p t/d=1 t/d=2 u/d=1 u/d=2; printf 'n,d\n1,2\n' | tee t/d=1/f >t/d=2/f; printf '{"n":1}\n' | tee u/d=1/f >u/d=2/f
$ mapper --where 'd == 2' t | wc -l; mapper --let 'd=d + 1' --where 'd == 2' --select n u
3
{"n":1}
