== rows in any order keep it under --each, with list, and through a combiner
$ printf 'k,v\nb,1\na,2\nb,3\n' >in.csv; reducer --by k --each sum:v list:v --no-print-header in.csv
b,1,4,"1,3"
a,2,2,2
b,3,4,"1,3"
$ reducer --by k --combiner mean:v in.csv | reducer --by k mean:v
k,mean(v)
b,2
a,2

== a key with the flag n must be a number
$ printf 'k,v\n10,1\nNA,1\n9e0,1\n' | reducer --unsorted --by k:n count --no-print-header | paste -sd ' '
9e0,1 10,1 NA,1
$ printf 'k,v\n10,1\n"1,200",1\n' | reducer --unsorted --by k:n count >/dev/null
? 1
! -:3: key: .*not a number

== keys and picked values of JSON keep their types
$ printf '{"u":{"id":1},"v":"007"}\n{"u":{"id":"1"},"v":7}\n{"v":[1]}\n{"u":{"id":1}}\n' >in; reducer --by u.id last:v n=count:v in
{"u.id":"1","last(v)":7,"n":2}
{"u.id":null,"last(v)":[1],"n":1}
$ reducer --by u.id --running n=count in | tail -n 2
{"v":[1],"n":1}
{"u":{"id":1},"n":3}
$ printf '{"k":1,"v":"007"}\n{"k":"1","v":2}\n{"k":2,"v":2}\n{"k":2,"v":"x"}\n{"k":2,"v":"x"}\n' >two
$ for o in --unsorted --sorted '-S 1'; do reducer --by k $o n=count least:v two; done | sort -u
{"k":"1","n":2,"least(v)":"007"}
{"k":2,"n":3,"least(v)":2}
$ reducer --by k --pivot v count two
{"k":"1","007":1,"2":1,"x":null}
{"k":2,"007":null,"2":1,"x":2}
$ for size in 1 1G; do reducer --total -S $size mode:v two; done
{"mode(v)":2}
{"mode(v)":2}
$ reducer --json --total sum in
? 2
! sum:user

== --select on a window of no rows
$ reducer --csv --by 1-2 --running --select 1-2 count </dev/null

== times in UTC are ordered by their value, whatever their fractions and wherever they stand
$ { echo t; seq 2000 | sed 's/.*/2026-01-31T12:00:00Z/'; printf '2026-01-31T%s\n' 23:59:00.55Z 23:59:00Z 23:59:00.5Z 00:00:00.5Z 00:00:00Z; } >in
$ shuffle --by t in | uniq | cut -c12- | xargs
00:00:00Z 00:00:00.5Z 12:00:00Z 23:59:00Z 23:59:00.5Z 23:59:00.55Z
$ shuffle --by t:r --top 1 in
t
2026-01-31T23:59:00.55Z
$ reducer --total least:t greatest:t in | tail -n 1 | tr '\t' ,
2026-01-31T00:00:00Z,2026-01-31T23:59:00.55Z
$ for size in 1 1G; do reducer -S $size --unsorted --by t count in | cmp - <(shuffle --by t in | reducer --sorted --by t count); done
$ streamjob --pipe 'shuffle --by t in | reducer --sorted --by t count' | cmp - <(reducer --unsorted --by t count in)

== such times have one order in any column of a key, in a plan, and for a sorted join
$ { echo t,id,v; printf '2026-01-31T23:59:%s\n' 00.5Z,b,1 00Z,b,2 00.55Z,a,3 00Z,a,4 00.5Z,b,5; } >in
$ shuffle --by t,id in | cut -c18- | xargs
00Z,a,4 00Z,b,2 00.5Z,b,1 00.5Z,b,5 00.55Z,a,3
$ tail -n +2 in | tr , '\t' >bare
$ echo 'bash -c "$1" >want; streamjob --pipe "$1" | cmp - want; streamjob -S 1 --pipe "$1" | cmp - want; cut -c18- want | xargs' >same
$ bash -e same 'shuffle --per t --by v:nr --top 1 in'
00Z,a,4 00.5Z,b,5 00.55Z,a,3
$ bash -e same 'shuffle --per t,id --by v:nr --top 1 in'
00Z,a,4 00Z,b,2 00.5Z,b,5 00.55Z,a,3
$ bash -e same 'shuffle --by t,id in | reducer --sorted --by t,id sum:v'
00Z,a,4 00Z,b,2 00.5Z,b,6 00.55Z,a,3
$ bash -e same 'shuffle --by 1,2 bare | reducer -k1,1 -k2,2 sum:3'
00Z a 4 00Z b 2 00.5Z b 6 00.55Z a 3
$ bash -e same 'shuffle bare | reducer --sorted --by 1 sum:3'
00.55Z 3 00.5Z 6 00Z 6
$ bash -e same 'shuffle --by t in | reducer --by t --pivot id sum:v'
00Z,4,2 00.5Z,,6 00.55Z,3,
$ bash -e same 'shuffle --by t in | joiner semi --sorted --by t - <(shuffle --by t in)'
00Z,b,2 00Z,a,4 00.5Z,b,1 00.5Z,b,5 00.55Z,a,3
$ bash -e same 'shuffle bare | joiner semi --sorted - <(shuffle bare)'
00.55Z a 3 00.5Z b 1 00.5Z b 5 00Z b 2 00Z a 4
$ partition --by t --range 2026-01-31T23:59:00Z,2026-01-31T23:59:00.55Z --exec 'shuffle --by t' in | grep Z | cut -c18- | xargs
00Z,b,2 00Z,a,4 00.5Z,b,1 00.5Z,b,5 00.55Z,a,3
$ partition --by t --balance -n 3 --exec 'shuffle --by t' in | grep Z | cut -c18- | xargs
00Z,b,2 00Z,a,4 00.5Z,b,1 00.5Z,b,5 00.55Z,a,3
