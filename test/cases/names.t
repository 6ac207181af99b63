# Tables that describe themselves.

== the pipe at the top of the page, with no option for a format
$ printf 'customer,price,qty,status\nann,2.10,10,paid\nbo,1.20,5,paid\ncy,0.90,7,paid\nbo,9,1,open\n' >orders.csv; printf '{"customer":"%s","country":"%s"}\n' ann Norway bo Peru cy Norway >customers.json
$ mapper --where 'status == "paid"' --let 'net=price * qty' orders.csv | joiner --by customer - customers.json | reducer --by country revenue=sum:net | shuffle --by revenue:nr
country,revenue
Norway,27.3
Peru,6

== the header gives the separator
$ for s in '\t' , ';' '|'; do printf "city${s}n\nOslo${s}1\nLima${s}2\nOslo${s}3\n" | reducer --by city sum:n | sed -n 2p; done
Oslo\t4
Oslo,4
Oslo;4
Oslo|4
$ printf 'city, district;n\nOslo, east;1\nOslo, west;2\n' | reducer --total sum:n --no-print-header
3

== one column
$ printf 'name\nLee, Ann\n"Roe, Bo"\n' | mapper --where 'name contains ", "' --to json
{"name":"Lee, Ann"}
{"name":"Roe, Bo"}

== input without names is read as before
$ printf 'b,1\na,2\n' >x.csv; shuffle x.csv
a,2
b,1

== a word in an expression is not taken for a header
$ printf 'foo\t1\nbar\t2\n' | mapper --where '$1 == foo'
? 2
! foo

== a name that is not there
$ printf 'city,amount\nOslo,1\n' | reducer --by city sum:amuont
? 1
! amount

== JSON in every tool, in three layouts
$ printf '[\n  {"u": {"id": 2}, "n": 1.50},\n  {"u": {"id": 1}, "n": 2},\n  {"u": {"id": 2}, "n": 3}\n]\n' >array.json; shuffle --by u.id:n array.json | tr -d ' '
{"u":{"id":1},"n":2}
{"u":{"id":2},"n":1.50}
{"u":{"id":2},"n":3}
$ printf '{\n "k": "007",\n "n": 1\n}\n{\n "k": "007",\n "n": 2\n}\n' | reducer --by k n=sum:n
{"k":"007","n":3}
$ printf '{"id":1,"a":true}\n{"id":2,"a":null}\n' >l.json; printf '{"id":1,"b":["x"]}\n' >r.json; joiner --by id l.json r.json
{"id":1,"a":true,"b":["x"]}
$ partition --by id --per-key -o out l.json; cat out/2
{"id":2,"a":null}

== an array on one line, longer than a line may be
$ { printf '['; seq 200000 | sed 's/.*/{"n":&},/' | tr -d '\n'; echo '{"n":0}]'; } | reducer --max-line 64K --total n=sum:n
{"n":20000100000}

== groups come in the order of their first rows
$ printf 'k,v\nb,1\na,2\nb,3\nc,4\na,5\n' >in.csv; reducer --by k sum:v first:v last:v --no-print-header in.csv
b,4,1,3
a,7,2,5
c,4,4,4
$ reducer --by k --running sum:v --no-print-header in.csv | paste -sd ' '
b,1,1 a,2,2 b,3,4 c,4,4 a,5,7
$ reducer --by k --unsorted sum:v --no-print-header in.csv | paste -sd ' '
a,7 b,4 c,4
$ reducer --by k --sorted sum:v in.csv >/dev/null
? 1
! \bb\b

== and do so beyond memory
$ { echo k,v; seq 2000000 | awk '{print $1 * 7919 % 700001 ",1"}'; } >in.csv; reducer -S 16M --by k sum:v --no-print-header in.csv | cut -d, -f1 | cmp - <(tail -n +2 in.csv | cut -d, -f1 | awk '!seen[$0]++')

== the output's name gives its format
$ printf 'k,v\na,1\n' >in.csv; shuffle --by k -o out.tsv in.csv; shuffle --by k -o out.jsonl.gz in.csv; cat out.tsv; zcat out.jsonl.gz | cut -c 1-9
k\tv
a\t1
{"k":"a",
$ printf 'k;v\nb;1,5\na;2\n' >in.csv; shuffle --by k -o in.csv in.csv; cat in.csv
k;v
a;2
b;1,5

== rows inside a wrapper, and nested members as columns
$ echo '{"kind":"list","features":[{"id":1,"at":{"x":2,"y":3}},{"id":2,"at":{"x":4,"y":5}}],"more":false}' | mapper --records features --to csv
id,at.x,at.y
1,2,3
2,4,5

== a zip file
$ printf 'k,v\na,1\n' >1.csv; printf 'k,v\na,2\n' >2.csv; python3 -m zipfile -c all.zip 1.csv 2.csv; reducer --by k sum:v all.zip
k,sum(v)
a,3

== files with different columns
$ printf 'shop,sold,back\nx,10,1\n' >jan.csv; printf 'shop,back,sold\nx,2,20\n' >feb.csv; reducer --by shop sum:sold --no-print-header jan.csv feb.csv
x,30
$ printf 'id,a\n1,x\n' >1.csv; printf 'b,id\ny,2\n' >2.csv; shuffle --by id --fill '' 1.csv 2.csv
id,a,b
1,x,
2,,y

== Hive's folders
$ mkdir -p t/year=2025/city=Oslo t/year=2026/city=S%2FN; printf 'n\n1\n' >t/year=2025/city=Oslo/part-0.csv; printf 'n\n2\n' >t/year=2026/city=S%2FN/part-0.csv; mapper --where 'n > 0' --to csv t
n,year,city
1,2025,Oslo
2,2026,S/N
$ echo damaged >t/year=2025/city=Oslo/part-1.csv.gz; mapper --where 'year == 2026' --select n --no-print-header t
2

== a window may name its columns only in --select
$ printf 'city,qty\nOslo,5\nRome,7\n' | reducer --total --running n=count --select n,city
n,city
1,Oslo
2,Rome
$ printf 'a\t1\na\t2\n' | reducer --each n=count mean:2 --select 'n,mean(2),1' | tr '\t' ,
2,1.5,a
2,1.5,a
