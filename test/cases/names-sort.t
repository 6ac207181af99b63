== objects are sorted and joined as they are
$ printf '[\n  {"u": {"id": 2}, "n": 1.50},\n  {"u": {"id": 1}, "n": 2},\n  {"u": {"id": 2}, "n": 3}\n]\n' >array.json; shuffle --by u.id:n array.json | tr -d ' '
{"u":{"id":1},"n":2}
{"u":{"id":2},"n":1.50}
{"u":{"id":2},"n":3}
$ printf '{"id":1,"a":true}\n{"id":2,"a":null}\n' >l.json; printf '{"id":1,"b":["x"]}\n' >r.json; joiner --by id l.json r.json
{"id":1,"a":true,"b":["x"]}

== shuffle takes JSON in every mode, and an absent member is missing
$ printf '{"g":"b","n":2}\n{"g":"a"}\n{"g":"a","n":10,"x":{"y":1}}\n{"g":"b","n":null}\n' >in; shuffle --by n:nr in -o sorted; cat sorted
{"g":"a","n":10,"x":{"y":1}}
{"g":"b","n":2}
{"g":"a"}
{"g":"b","n":null}
$ shuffle -c --by n:nr sorted; shuffle -m --by n:nr --select n sorted sorted | paste -sd ''
{"n":10}{"n":10}{"n":2}{"n":2}{"n":null}{"n":null}{"n":null}{"n":null}
$ shuffle --per g --by n:n --top 1 --to csv in
g,n,x.y
a,10,1
b,2,
$ shuffle -u --by g --select '!g' in
{}
{"n":2}
$ shuffle --json --random in | sort | cmp - <(sort in)
$ shuffle --by absent in >/dev/null
! absent

== each kind of join on JSON
$ printf '{"a": "x", "id": 1}\n{"id":2,"a":"y"}\n{}\n' >l; printf '{"id":"1","a":[1, 2],"b":0.10}\n{"id":3,"c":true}\n' >r; joiner full --by id l r
{"id":1,"a":"x","a_2":[1,2],"b":0.10}
{"id":2,"a":"y","a_2":null,"b":null}
{"a_2":null,"b":null}
{"id":3,"a":null,"c":true}
$ joiner semi --by id l r; joiner anti --by id --to csv l r
{"a": "x", "id": 1}
id,a
2,y
"",
$ joiner left --by id --fill - --select id,second=a_2 l r | head -2
{"id":1,"second":[1,2]}
{"id":2,"second":"-"}
$ joiner asof --by id:n --select id,b --to csv l r
id,b
1,0.10
2,0.10
"",
$ joiner --by id --unique l <(cat r r)
? 1
! :3: the key "1" is repeated

== no joined object has a name twice, however late the name comes
$ printf '{"id":1}\n{"id":2,"note":"l"}\n' >l; printf '{"id":1,"note":"r"}\n{"id":2,"note":"r","note_2":"s"}\n' >r; joiner --by id l r | tee out; joiner --sorted --by id l r | cmp - out
{"id":1,"note":"r"}
{"id":2,"note":"l","note_2":"r","note_2_2":"s"}
$ tac l | joiner --by id - r
{"id":2,"note":"l","note_3":"r","note_2":"s"}
{"id":1,"note_2":"r"}

== a nested key stays where it is
$ printf '{"u":{"id":1,"name":"al"},"n":5}\n' >l; printf 'id,city\n1,Oslo\n2,Rome\n' >r.csv; joiner right -1 u.id -2 id l r.csv
{"u":{"id":1,"name":"al"},"n":5,"city":"Oslo"}
{"u.id":"2","u":null,"n":null,"city":"Rome"}

== each side has its own format, and the output has LEFT's
$ printf 'id;a\n1;x,y\n2;z\n' >l.csv; printf 'id\tb\n1\tp;q\n' >r.tsv; joiner --by id l.csv r.tsv; joiner --by id r.tsv l.csv
id;a;b
1;x,y;"p;q"
id\tb\ta
1\tp;q\tx,y
$ printf '[{"id":1,"u":{"n":2}},{"id":2,"t":[1]}]' >r.json; joiner --by id l.csv r.json
id;a;u.n;t
1;x,y;2;
2;z;;[1]
$ joiner --by id --to json l.csv r.json
{"id":"1","a":"x,y","u":{"n":2}}
{"id":"2","a":"z","t":[1]}
$ joiner semi --by id l.csv <(echo '{"id":2}'); joiner left --by id l.csv <(echo '[]')
id;a
2;z
id;a
1;x,y
2;z
$ joiner --by id l.csv <(printf '{"id":1}\n{"id":\n') -o out; ls out
? 2
! :2: .*JSON

== the files of a merge have one format
$ printf 'k,v\na,1\n' >a.csv; printf 'k;v\nb;2\n' >b.csv; : >empty; shuffle -m --by k empty a.csv empty a.csv
k,v
a,1
a,1
$ shuffle -m --by k a.csv b.csv >/dev/null
? 1
! b.csv:1: the header "k;v" differs from "k,v"
$ echo '{"k":"b"}' >c.json; shuffle -m --by k a.csv c.json >/dev/null
? 1
! c.json: it is JSON, where the first file is CSV

== --records serves the side of a join that is JSON
$ echo '{"d":[{"id":1,"a":true}]}' >l.json; printf 'id;b\n1;x\n' >r.csv; joiner --records d --by id l.json r.csv; joiner --records d --by id r.csv l.json
{"id":1,"a":true,"b":"x"}
id;b;a
1;x;true

== a filter that keeps no object feeds a join
$ echo '{"id":1}' >in.json; mapper --where 'id > 1' in.json | joiner --by id - in.json; mapper --where 'id > 1' in.json | joiner anti --by id in.json -
{"id":1}
$ joiner --by id in.json <(false)
? 1
! has not even a header

== a selected object has a column for each path
$ echo '{"id":1,"u":{"a":2,"b":3}}' >in.json; shuffle --by id --select id,u --to csv in.json; joiner --by id --select u --to csv in.json <(echo '{"id":1}')
id,u.a,u.b
1,2,3
u.a,u.b
2,3

== files in different formats are no table
$ printf 'k,v\na,1\n' >a.csv; printf 'k;v\nb,2\n' >b.csv; shuffle --by k a.csv b.csv
? 1
! one format

== a key that is counted in place of being sorted may come any number of times
$ { yes a | head -n 131072; yes b | head -n 70000; echo a; } | sed 's/$/\t1/' | shuffle | reducer
a\t131073
b\t70000
