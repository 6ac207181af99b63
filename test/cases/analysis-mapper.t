# mapper's --head, --unique and --unpivot.

== head counts rows, not lines, and never meets what comes after them
$ printf 'k,v\n"a\nb",1\nc,2\nd,x\n' >in.csv; mapper --csv -H --where 'v > 0' --head 2 in.csv
k,v
"a
b",1
c,2
$ mapper --csv -H --where 'v > 0' --head 3 in.csv >/dev/null
? 1
! in\.csv:5
$ mapper --csv -H --head 0 in.csv; printf '"a\\"\n",1\nb,2\n' | mapper --csv-escape '\' --head 1
k,v
"a\\"
",1
$ echo 'a b c' | mapper words --head 2; { seq 300000 || test $? = 141; } | mapper --head 200000 | tail -n 1
a\t1
b\t1
200000

== unique, in order
$ printf 'k,v\nb,1\na,2\nb,3\na,2\n' >in.csv; mapper --csv -H --unique=k in.csv; mapper -H --unique in.csv | wc -l
k,v
b,1
a,2
4
$ seq 2000000 | awk '{print $1 * 7919 % 700001}' >in; mapper --unique -S 16M in | cmp - <(awk '!seen[$0]++' in)

== unique compares fields, however they are spelt
$ printf 'k,v\na,1\n"a",1\n"a,1",\n' | mapper --csv -H --unique
k,v
a,1
"a,1",
$ printf 'ab\tc\na\tbc\nab\tc\tx\n' | mapper --unique=1,2
ab\tc
a\tbc

== unique sees the steps' columns, and without a key what is printed
$ printf 'k,v\nA,1\na,2\nb,1\nc,3\n' >in.csv; mapper --csv -H --let 'l=lower(k)' --unique=l --select v --no-print-header in.csv | paste -sd ' '
1 1 3
$ mapper --csv -H --select v --unique --head 2 --no-print-header in.csv | paste -sd ' '; echo 'a b a' | mapper words --unique
1 2
a\t1
b\t1

== a row that cannot be printed does not use up its key
$ printf 'a|x\nb|y\na|z\n' | mapper -t '|' --let 'n=$2 == "x" ? "|" : $2' --unique=1 --skip-bad
b|y|y
a|z|z
! skipped

== unpivot
$ printf 'city,2025,2026\nOslo,3,5\nLima,2,\n' >wide.csv; mapper --csv -H --unpivot 2- wide.csv
city,name,value
Oslo,2025,3
Oslo,2026,5
Lima,2025,2
Lima,2026,
$ mapper --csv -H --let 'both=$2 + ($3 ?? 0)' --unpivot 2026,both --where 'value > 2' --select city,year=name,value wide.csv
city,year,value
Oslo,2026,5
Oslo,both,8
$ printf 'a\t1\t2\n' | mapper --unpivot 2-
a\t2\t1
a\t3\t2
$ mapper --csv -H --unpivot 2-9 wide.csv
? 2
! only 3 columns

== unpivot replaces no column that stays
$ printf 'name,value,x\nann,1,2\n' | mapper --csv -H --unpivot value,x
name,name_2,value
ann,value,1
ann,x,2

== unpivot on JSON
$ echo '{"id":1,"a":1.50,"u":{"b":"x","c":2},"z":0}' | mapper --json --unpivot a,u.b
{"id":1,"u":{"c":2},"z":0,"name":"a","value":1.50}
{"id":1,"u":{"c":2},"z":0,"name":"u.b","value":"x"}
$ echo '{"name":"ann","a":1}' | mapper --json --unpivot a
? 1
! "name"
