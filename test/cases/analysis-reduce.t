== describe counts NA as missing among numbers, and takes the members of JSON
$ printf 'n,land\n1,NA\nNA,NO\n4,NO\n' | reducer describe --no-print-header
n,integer,2,1,2,1,4,2.5
land,text,3,0,2,NA,NO,
$ printf '{"u":{"id":1}}\n{"u":{"id":2},"s":"x"}\n' | reducer describe --select column,present,max
{"column":"u.id","present":2,"max":2}
{"column":"s","present":1,"max":"x"}
$ reducer describe --by k </dev/null
? 2
! describe takes no --by

== a range of columns, and a name that holds a comma
$ printf 'k,a,b,"a,b"\nx,1,2,3\n' >in.csv; reducer -H --by 1 max:2- sum:a,b in.csv
k,max(a),max(b),"max(a,b)","sum(a,b)"
x,1,2,3,3
$ reducer --by k m=max:b,a in.csv
? 2
! one name

== several aggregates in a pivot, of all rows, and a missing value
$ printf 'y,n\n2026,1\n,2\n2026,3\n' | reducer --total --pivot y s=sum:n count
(missing)_s,(missing)_count,2026_s,2026_count
2,1,4,2

== what a pivot and a window refuse
$ { echo k,v; seq 10001 | sed 's/^/a,/'; } | reducer --by k --pivot v count
? 1
! "v" has over 10000
$ reducer --total --running --window 0 sum </dev/null
? 2
! --window
$ reducer --total --window 2 sum </dev/null
? 2
! needs --running

== a moving median, and ranks of equal numbers
$ printf 'x\n5\n5.0\n9\n1\n' | reducer --total --running --window 3 median:x rank:x --no-print-header --to csv
5,5,1
5.0,5,1
9,5,3
1,5,4

== describe takes JSON's 1 and "1" for one value, as they are one key
$ printf '{"a":1,"b":1}\n{"a":"1","b":1}\n{"a":2,"b":2}\n' | reducer --json describe --select column,type,present,distinct --to csv
column,type,present,distinct
a,text,3,2
b,integer,3,2

== many rows of a window are printed as few are
$ { echo id,k,t; seq 20 | sed 's/$/,a,x/'; printf '%s\n' '"1,5",a,"p,q"' ',b,' 'id,c,z' '9,a,"l' 'm"'; seq 9 | sed 's/$/,a,y/'; } >in.csv
$ reducer --by k --running p=previous:t r=rank:t --select id,t,p,r in.csv | sed -n '21,28p'
20,x,x,1
"1,5","p,q",x,21
,,,1
id,z,,1
9,"l
m","p,q",22
1,y,"l
m",23
$ reducer --by k --running n=next:t --select id,n in.csv | sed -n '20,24p'
19,x
20,"p,q"
"1,5","l
m"
"",
$ reducer --by k --running n=next:t r=rank:t --select n,r --to json in.csv | tail -n 2
{"n":"y","r":23}
{"n":null,"r":23}
