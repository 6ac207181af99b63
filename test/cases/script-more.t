# A pipe as one plan: its edges. Bash is the oracle wherever it can be.

== -input stands for stdin, and is unpacked as in a job
$ mkdir d; printf 'b\na' >d/1; printf 'c\n' | gzip >d/2.gz; for s in sort 'cut -c1' 'wc -l' 'tac'; do streamjob --quiet --pipe "$s" -input d | paste -sd' '; done
a b c
b a c
3
c a b
$ printf 'k,n\na,1\n' >1.csv; printf 'k,n\na,2\n' >2.csv; streamjob --pipe 'reducer --by k sum:n' -input 1.csv 2.csv
k,sum(n)
a,3
$ streamjob --pipe 'sort d/1' -input d/1
? 1
! names its own input

== a job's options need a job
$ streamjob --pipe cat --resume
? 1
! --resume needs -output

== the words after a script are its own
$ echo 'printf "%s\n" "$@" | sort' >s.sh; streamjob -S 8M --script s.sh --help -S 'a b'
--help
-S
a b

== what a stage would pass over is refused, with its line
$ seq 3 >in; printf '%s\n' 'cat in |' '  sort in' >s.sh; streamjob --script s.sh
? 1
! s\.sh:2: stage 2 \(sort\): it reads files of its own
$ streamjob --pipe 'shuffle -o out in | wc -l'
? 1
! only to the last stage
$ streamjob --pipe 'cat in | joiner - <(sort)'
? 1
! give it a file
$ streamjob --pipe 'cat in | ./absent'
? 1
! no such program
$ ls
in
s.sh

== a failure anywhere fails the pipe, and no total is printed
$ seq 900000 >in; streamjob --quiet --pipe 'cat in absent | wc -l'
? 1
! absent: no such file
$ streamjob --quiet --pipe 'cat in absent | awk "END { print NR }"'
? 1
! absent: no such file
$ streamjob --quiet --pipe 'paste in <(cut -f1 absent) | wc -l'
? 1
! absent: no such file
$ streamjob --parallel 4 --pipe 'grep -E "(" in | wc -l' 2>&1 | sed 's/^grep:.*/grep/'
? 1
grep
streamjob: --pipe: stage 1 (grep): it ended with status 2
$ streamjob --pipe 'x=$(wc -l <absent); echo "$x"'
? 1
! absent
$ streamjob --pipe 'grep x in | wc -l'
0

== a signal leaves no process and no file
$ printf '#!/bin/sh\necho $$ >pid; exec sleep 60\n' >slow; chmod +x slow; streamjob --quiet --pipe './slow | shuffle -o out' & until [ -s pid ]; do sleep 0.01; done; kill $!; wait; kill -0 "$(cat pid)" 2>/dev/null || ls -A
pid
slow

== a program can tell a file from a pipe, so it gets what bash gives it
$ seq 1000 >in; for s in 'wc <in' 'cat in | wc' 'wc -l in' 'wc -l <(cat in)' 'comm -3 <(sort in) <(sed 1d in | sort)' 'grep -cf <(seq 2) in' 'seq 2 | grep -cf - in' 'seq 2 | shuffle /dev/stdin' 'echo -e "a\tb" | cat - in | head -n 2'; do streamjob --quiet --pipe "$s" | cmp - <(bash -c "$s") || exit; done
$ echo 'cat "$1" <(echo b) | paste - <(seq 2)' >s.sh; streamjob --quiet --script s.sh <(echo a)
a\t1
b\t2

== a NUL far into a file stops grep where it stops in bash
$ { seq 700000; printf '7\0\n'; seq 1000; } >in; for s in 'grep 7 in' 'grep 7 <in | cut -c1-3'; do streamjob -S 1M --parallel 3 --pipe "$s" 2>/dev/null | cmp - <(bash -c "$s" 2>/dev/null) || exit; done

== after a sort, a trusted program gets whole keys
$ seq 400000 | awk '{ print "k" $1 % 50 * ($1 % 2) "\t" $1 % 7 }' >in; printf '#!/bin/sh\necho >>starts; exec reducer\n' >r; chmod +x r; streamjob -S 2M --parallel 2 --trust ./r --pipe 'cat in | sort -k1 | ./r' | cmp - <(reducer --unsorted in) && [ "$(wc -l <starts)" -gt 2 ]

== the environment is the script's
$ printf '%s\n' 'own=1; export A=2' "B=3 awk 'BEGIN { print ENVIRON[\"own\"] ENVIRON[\"A\"] ENVIRON[\"B\"] }'" >s.sh; streamjob --quiet --script s.sh
23
$ sort() { echo mine; }; export -f sort; streamjob --quiet --pipe sort
mine

== 2>/dev/null hides a stage's warnings
$ printf 'a\t1\nb\tx\n' >in; streamjob --pipe 'reducer --skip-bad in 2>/dev/null'
a\t1
$ streamjob --pipe 'cat in | reducer --skip-bad'
a\t1
! ^reducer: warning

== progress counts the input once
$ seq 100000 >in; streamjob --progress --pipe 'cut -c1-3 in | sort | uniq | wc -l'
999
! 100% .*575 KiB/575 KiB

== a computed column is only text to the next stage
$ printf 'id,n,note\n1,5,"a,b"\n' >in.csv; for s in "mapper --let 'q=split(note, \",\")' in.csv | mapper --let 'r=len(q)'" "mapper --let 'q=n * 2' in.csv | mapper --where 'q > 0' --to json" "mapper --let 'q=n > 2' in.csv | mapper --let 'r=[q, id]'"; do streamjob --pipe "$s" | cmp - <(bash -c "$s") || exit; done
$ streamjob --pipe "mapper --let 'q=n * 2' in.csv | mapper --where 'q > 0' --select q -o out.json"; cat out.json
{"q":"10"}

== Parquet's types end at the first bar, even where a sort is dropped
$ printf 'id,n\n1,5\n' | mapper -H -o in.parquet; streamjob --pipe 'shuffle --by id in.parquet | reducer --by id first:n --to json'
{"id":"1","first(n)":"5"}

== the next stage sees TSV's escapes
$ printf 'k\tv\na\tx\ry\n' >in.tsv; printf 'k,note\na,"two\nlines"\n' >in.csv; for s in "mapper --let 'w=concat(k, \"\\t\")' in.tsv | mapper --let 'l=len(w)'" "mapper --let 'w=concat(k, \"\\n\")' in.tsv | reducer --by w count --to json" 'mapper --select v,k in.tsv | reducer --by v count --to json' "joiner --by k in.tsv in.csv | mapper --where 'len(note) == 10'"; do streamjob --pipe "$s" | cmp - <(bash -c "$s") || exit; done

== a filter after a join means the column that the join has renamed
$ printf 'k,n\na,1\n' >l.csv; printf 'k,n,n_2\na,100,1\n' >r.csv; streamjob --pipe "joiner --by k l.csv r.csv | mapper --where 'n_2 > 50'"
k,n,n_2,n_2_2
a,1,100,1

== a last line with no LF reaches sed without one
$ printf 'a\nb' >in; streamjob --pipe "tr b c <in | sed s/c// | sort | uniq -c"
      1 a
$ streamjob --pipe "tr b c <in | sed s/c/a/ | sort | uniq -c"
      2 a

== grep -c may print nothing
$ seq 3 >in; streamjob --parallel 2 --pipe 'grep -c -f /dev/null in' | cmp - <(grep -c -f /dev/null in); streamjob --parallel 2 --pipe "grep -vc '' in" | cmp - <(grep -vc '' in)

== a program before head ends its work, and its failure counts
$ printf '#!/bin/sh\necho a; sleep 0.2; echo saved >out; exit $1\n' >p; chmod +x p; streamjob --quiet --pipe './p 0 | grep --line-buffered a | head -n 1'; cat out
a
saved
$ streamjob --quiet --pipe './p 3 | head -n 1'; echo $?
a
1
! status 3
$ streamjob --quiet --pipe 'yes | tee copy | head -n 1'
y

== a program inside <(...) that reads stdin fails, and is not given an empty one
$ echo a | streamjob --quiet --pipe 'paste <(tail -n 1) <(echo b)' >/dev/null; echo $?
1
! no stdin here

== only the run can tell whether a program's output is JSON, or has a header
$ printf '{"n":1}\n{"n":2}\n' | gzip >j.gz; streamjob --pipe "zcat j.gz | mapper --where 'n > 0' | reducer --total count"
2
$ printf 'n,m\n1,1\n' | gzip >c.gz; streamjob --pipe "zcat c.gz | mapper --where 'n > 0' | reducer --total count"; echo $?
1
! printed a header
$ streamjob --pipe "mapper --where 'n > 0' --to parquet c.gz | mapper --to json"
{"n":1,"m":1}

== rows that a join would drop are not printed for it, and the answer is that of bash
$ awk 'BEGIN { print "k,n,note"; for (i = 1; i <= 250000; i++) printf "%s,%d,\"a, %d\"\n", i % 5 ? i * 7 % 99991 : i % 10 ? "" : "\"" i % 997 "\"", i, i }' >big.csv
$ awk 'BEGIN { print "k,v"; for (i = 0; i < 99991; i += 50) print i "," i + 1 }' >few.csv; mapper -H big.csv -o big.parquet
$ echo 'streamjob --pipe "$1" >plan; bash -c "${2:-$1}" | cmp - plan && wc -l <plan' >same
$ for f in big.csv big.parquet; do for kind in inner semi anti; do bash same "mapper --where 'n % 3 > 0' $f | joiner $kind --by k - few.csv"; done; done
2917
2917
163752
2917
2917
163752
$ for f in big.csv big.parquet; do for kind in inner left anti; do bash same "joiner $kind --by k few.csv <(mapper --where 'n > 9' $f)"; done; done
4375
4375
1
4375
4375
1
$ bash same "joiner --by k few.csv big.parquet" "joiner --by k few.csv big.csv"
4375
$ bash same "mapper --let 'k=n * 3' --select note,k big.parquet | joiner --by k - few.csv"
667
$ bash same "mapper --where 'n > 0' --head 200000 big.csv | joiner --by k - few.csv"
3558
$ bash same "mapper --where 'n > 0' big.csv | joiner --by k - few.csv | head -n 3000"
3000
$ echo 1,x,bad >>big.csv; streamjob --pipe "mapper --let 'm=n + 1' big.csv | joiner --by k - few.csv" >/dev/null; echo $?
1
! big.csv:250002

== a file that is not there is the fault of the stage that names it
$ for next in 'wc -l' sort mapper; do streamjob --pipe "cat absent | $next" 2>&1; done; streamjob --pipe 'sort absent | uniq -c' 2>&1 || :
streamjob: --pipe: stage 1 (cat): absent: no such file or directory
streamjob: --pipe: stage 1 (cat): absent: no such file or directory
streamjob: --pipe: stage 1 (cat): absent: no such file or directory
streamjob: --pipe: stage 1 (sort): absent: no such file or directory

== under set -e, an assignment whose grep finds nothing ends the script
$ echo a >in; for s in 'set -e; x=$(grep b in)' 'set -e; x=$(grep -c b in)' 'set -eo pipefail; x=$(grep b in | wc -l)' 'set -e; x=$(grep b in | wc -l)' 'set -e; export x=$(grep b in)' 'set -e; x=$(grep b in) y=$(grep a in)' 'set -u -o pipefail; x=$(grep b in)'; do echo "$s; cat in" >s.sh; echo "$(bash s.sh)$?,$(streamjob --script s.sh 2>/dev/null)$?"; done
1,1
1,1
1,1
a0,a0
a0,a0
a0,a0
a0,a0

== a row of TSV that comes to equal the header is dropped, as in bash
$ printf 'k\tv\tw\nk\tv\t1\na\tb\t2\nk\tv\t3\nk\tc\t4\n' >in; p='mapper --select k,v in | reducer --by k count'; bash -c "$p" 2>/dev/null | cmp - <(streamjob --pipe "$p" 2>/dev/null); streamjob --pipe "$p"
k\tcount
a\t1
k\t1
! repeats the header

== lines that a locale ranks alike stay in input order
# Where en_US is not installed they do not tie.
$ export LC_ALL=en_US.UTF-8 2>/dev/null; printf '%b\n' 가 b 나 가 가 'x\xff' b 'x\xfe' 'x\xff' '\01' '' é 'b\t1' 나 é >in; for p in 'sort in | uniq -c' 'sort -r in | uniq -d' 'cut -b1-9 in | sed s/b/c/ | sort | uniq' 'cut -b1-9 in | sed s/b/c/ | sort -u'; do streamjob --pipe "$p" | cmp - <(bash -c "$p" 2>/dev/null) || exit; done
