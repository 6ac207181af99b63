# Charts, Markdown and logs.

== a chart has negative and missing values, and wide characters
$ printf 'city,n,note\n北京,-30,a\nOslo,NA,b\nLima,60,c\nRome,0,d\n' | mapper -H --to chart
city    n  note
北京  -30  a     █████████████████████
Oslo   NA  b
Lima   60  c                          ██████████████████████████████████████████
Rome    0  d

== a chart cuts long texts to make room, and needs numbers
$ printf '%0100dx\t1\n' 0 | mapper --to chart
000000000000000000000000000000000000000000000000…  1  ██████████████████████████
$ printf 'a\tb\n' | mapper --to chart
? 1
! no column holds only numbers

== markdown escapes what a renderer would act on, and always has a header
$ printf '"a\nb",-1\nuser_id _x_ [y](http://z) &amp;,\n' | mapper --csv --to markdown
| 1                                     |   2 |
| ------------------------------------- | --: |
| a<br>b                                |  -1 |
| user_id \\_x\\_ \\[y\\](http\\://z) \\&amp; |     |

== logfmt is printed as JSON, and a line that is none is bad
$ printf 'a=1 msg="say \\"hi\\"" http.path=/x empty=\n\npanic in main\na="open\na=2\n' >in; mapper --logfmt --skip-bad in
{"a":1,"msg":"say \\"hi\\"","http.path":"/x","empty":null}
{"a":2}
! skipped: 2; the first is in:3
$ head -n 1 in | mapper --logfmt --by http.path --value a
/x\t1

== an access log's names work beside its numbers
$ printf '1.2.3.4 - ann [05/Jan/2026:10:00:00 +0000] %s\n' '"GET /a b HTTP/1.1" 200 7' '"-" 408 -' >in; mapper --log --select user,method,path,6,bytes --to json in
{"user":"ann","method":"GET","path":"/a b","status":"200","bytes":"7"}
{"user":"ann","method":"","path":"","status":"408","bytes":"0"}
$ mapper --log --let 'bytes=bytes * 2' --by status --value bytes in
200\t14
408\t0
$ mapper --log --by stauts in
? 2
! did you mean "status"
