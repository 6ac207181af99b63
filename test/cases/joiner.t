# joiner: its options, formats and messages.

== files may be called left and right
$ printf 'a\t1\nb\t2\n' >left; printf 'a\tx\n' >right; joiner left right; joiner left left right
a\t1\tx
a\t1\tx
b\t2\t

== wrong operands
$ touch a b; joiner inne a b
? 2
! did you mean "inner"
$ joiner outer a b
? 2
! full keeps
$ joiner left a
? 2
! want two tables
$ joiner a a b
? 2
! pipe into joiner - FILE
$ joiner - -
? 2
! only one side
$ joiner a nowhere
? 1
! nowhere: no such file
$ joiner -a1 a b
? 2
! joiner left A B

== folders and compressed files
$ mkdir l; printf 'k\tv\na\t1\n' >l/1; printf 'k\tv\nb\t2\n' | gzip >l/2.gz; touch l/_SUCCESS; printf 'k\tw\nb\ty\na\tx\n' | gzip >r.gz
$ joiner -H l r.gz -o out.gz; gzip -dc out.gz
k\tv\tw
a\t1\tx
b\t2\ty

== files as they are saved
$ printf '\xef\xbb\xbfid,v\r\n1,"a\r\nb"\r\n\r\nid,v\r\n"2",c' >l; printf '# made today\nid, w\n2 , "y"\n1,x\n' >r
$ joiner --csv -H --trim --comment '#' --by ID l r
id,v,w
1,"a\x0d
b",x
2,c,y
! repeats the header

== semi and anti keep a row's text, and the comments
$ printf '# top\n"v","id"\n"a",1\nb,"2"\n' >l; printf 'id\n1\n1\n' >r; joiner semi --csv -H --comment '#' --by id l r | tr '#' %
% top
"v","id"
"a",1
$ joiner anti --csv -H --comment '#' --by id --to json l r
{"v":"b","id":"2"}
$ joiner semi --csv -H --comment '#' --by id --select 2,=yes l r --no-print-header
1,yes

== names
$ printf 'a|1|\nb|2|\n' >l; printf 'key|n|n_2\na|x|y\n' >r; joiner -t '|' -H --left-names k,n -1 k -2 key l r
k|n|n_2|n_2_2
a|1|x|y
$ joiner -t '|' -H --left-names k,n -1 k -2 key --select n_2,key,n --to tsv l r
n_2\tk\tn
x\ta\t1
$ printf 'a\t1\n' >l; joiner --names k,v --by k l l; joiner --print-header l l
a\t1\t1
1\t2\t3
a\t1\t1

== a header with no rows is printed, and no header is an error
$ printf 'k\tv\n' >l; printf 'k\tw\na\tx\n' >r; joiner -H l r; joiner right -H l r
k\tv\tw
k\tv\tw
a\t\tx
$ joiner -H r <(false)
? 1
! has not even a header

== an empty side
$ touch none; printf 'a\t1\n' >some; joiner full none some; joiner full some none; joiner left --select 3,1 --fill - some none; joiner none none
a\t1
a\t1
-\ta

== unknown columns
$ printf 'id\tamount\n1\t2\n' >l; joiner -H --by amout l l
? 1
! l:1: no column
! did you mean "amount"
$ joiner -H --select amount_3 l l
? 2
! did you mean
$ joiner --select 4 l l
? 2
! no column 4 in a joined row of 3
$ joiner -1 1,2 -2 1 l l
? 2
! number of columns
$ joiner --by 3 l l
? 1
! l:1: no field 3

== other formats
$ printf 'k,v\n=a,"x\ty"\nb,2\n' >l; printf 'k,w\n=a,10\n' >r; joiner left --csv -H --to json l r
{"k":"=a","v":"x\\ty","w":"10"}
{"k":"b","v":"2","w":null}
$ joiner left --csv -H --to excel l r | tail -c +4
k,v,w\x0d
'=a,x\ty,10\x0d
b,2,\x0d
$ joiner left --csv -H --to table --fill 0 --select k,w l r
k    w
=a  10
b    0
$ joiner left --csv -H --select w l r
w
10
""

== the fill cannot forge a field
$ printf 'a;1\nb;2\n' >l; printf 'a;x\n' >r; joiner left -t ';' --fill 'n;a' l r
? 1
! --to csv
$ joiner left -t ';' --csv --fill 'n;a' l r
a;1;x
b;2;"n;a"

== keys of several columns do not run together
$ printf 'a\tbc\n\tx\n' >l; printf 'ab\tc\na\tbc\n\tx\n' >r; joiner --by 1- l r; joiner --by 1,2 --match-empty l r
a\tbc
a\tbc
\tx

== ragged rows
$ printf 'a\t1\t2\nb\t1\n' >l; printf 'a\tx\nb\ty\n' >r; joiner l r -o out
? 1
! l:2: a row of 2 fields, where the first row has 3
! --fill
$ test ! -e out; joiner --fill 0 l r
a\t1\t2\tx
b\t1\t0\ty
$ printf 'a\tx\nb\ty\tz\n' >r; joiner --fill 0 l r
? 1
! r:2: a row of 3 fields
$ printf 'v\nrow1\t5\n' >r; joiner -H r r -o out
? 1
! --names

== the first repeat is named, in any memory
$ mkdir r; seq 60000 >r/1; (printf '\n\n'; seq 60001 70000; seq 500 900) >r/2; joiner --unique r/1 r
? 1
! r/2:10003: the key "500" is repeated
$ joiner anti --unique -S 1K r/1 r
? 1
! r/2:10003: the key "500" is repeated
$ printf '\ta\n\tb\nk\tc\n' >e; joiner --unique e e
k\tc\tc
$ printf 'a\tb\na\tb\n' >e; joiner --sorted --unique --by 1,2 e e
? 1
! e:2: the key "a","b" is repeated

== sorted input
$ printf '2\ta\n07\tb\n7\tc\n10\td\n' >l; printf '1\tw\n7\tx\n7\ty\n10\tz\n' >r; joiner full --sorted --by 1:n --fill - l r
1\t-\tw
2\ta\t-
07\tb\tx
07\tb\ty
7\tc\tx
7\tc\ty
10\td\tz
$ joiner --sorted l <(echo 1) -o out
? 1
! l:2: the key "07" is out of order, after "2"
! --by 1:n
$ seq -w 90000 >l; echo 00001 >>l; joiner --sorted l <(echo 00002) -o out
? 1
! l:90001: the key "00001" is out of order, after "90000"
$ seq -f 'k%03g' 200 >l; joiner --sorted --by 1:g l l
? 1
! over 100 different keys
$ joiner semi --by 1:g l l
? 2
! only give the order

== a row with many matches
$ seq 900 | sed 's/^/k\t/' >t; joiner t t | cmp - <(join -t $'\t' t t)

== statistics
$ printf 'a\nb\nc\n' >l; printf 'a\na\nz\n' >r; joiner semi --stats l r
a
! left +1 rows matched, 2 unmatched
! right +2 rows matched, 1 unmatched

== a shipped table in a task
$ printf 'a\t1\nz\t2\nb\t3\n' >in; printf 'k\tname\na\tAda\nb\tBo\n' >names
$ streamjob --quiet -files names -D mapreduce.job.maps=3 -input in -output out -numReduceTasks 0 -mapper 'joiner -H --left-names k,n --by k --no-print-header - names'; cat out/part-*
a\t1\tAda
b\t3\tBo

== short rows on disk, with no match, one and several
$ seq 90000 | sed 's/$/\tl/' >l; (seq 1 2 120000; seq 1 7 120000) | sed 's/.*/&\tr&/' >r
$ for kind in inner left full semi anti; do joiner $kind -S 1K --stats l r 2>stats | cmp - <(joiner $kind l r); done; grep -c spill stats
1
$ for kind in inner left full semi anti; do cat l | joiner $kind -S 1K - r | cmp - <(joiner $kind l r); done

== on disk, a LEFT that is read twice is warned of and counted once, and must not change
$ (printf 'k,v\nk,v\n'; seq 90000 | sed 's/$/,some text/') >l; (echo k,w; seq 400000 | sed 's/$/,r/') >r
$ joiner --csv -H -S 1K --stats l r 2>err | cmp - <(joiner --csv -H l r 2>/dev/null)
$ grep -c 'repeats the header' err; grep -c 'left  *90,000 rows matched' err
1
1
$ sed '$d' l >shorter; (cat r; mv shorter l) | joiner --csv -H -S 1K -o out l -
? 1
! l: it changed between the two readings
$ test ! -e out

== a LEFT that changes during its second reading brings no false row
$ seq 400000 | sed 's/.*/&\t&/' >r; seq 400000 | cat - r r >keys; cut -f1 keys >l
$ joiner left --parallel 2 -S 1K l r | { read -r _; seq 90000 >>l; awk '$1 != $2'; }
? 1
! l: it changed between the two readings
$ cut -f1 keys >l; joiner --parallel 2 -S 1K l r | { read -r _; printf 0 | dd of=l bs=1 seek=7000000 conv=notrunc 2>/dev/null; awk '$1 != $2'; }
? 1
! l: it changed between the two readings

== a key that RIGHT calls otherwise
$ printf 'customer,n\nann,1\n' >l; printf 'id,land\nann,Peru\n' >r; joiner --csv -H --by customer l r
? 1
! -1 names LEFT's and -2 RIGHT's

== a small LEFT keeps a large RIGHT off the disk, and a large one gives the same lines
$ seq 900000 | sed 's/$/\tright/' >r; seq 3 9000 900000 | (ulimit -f 0; joiner -S 16M - r) | sed -n '1p;$p;$='
3\tright
891003\tright
100
$ seq 899990 2000000 | joiner anti -S 16M - r | cmp - <(seq 900001 2000000)
$ mkfifo seen; { echo 899999; read -r <seen; } | joiner - r | { read -r line; echo "$line"; echo >seen; }
899999\tright

== one program may feed both sides
$ seq 400000 | sed 's/$/\tsome more text/' >big; mkfifo fifo; tee fifo <big | joiner semi - fifo | cmp - big
$ tee fifo <big | joiner semi fifo - | cmp - big
$ cat big big | tee fifo | joiner semi - <(tail -n 1 fifo)
400000\tsome more text
400000\tsome more text
$ tee fifo <big | joiner semi <(tail -n 1 fifo) -
400000\tsome more text
