# What streamjob --pipe says, refuses and leaves behind. internal/job compares its answers with bash.

== a warning is judged for the job, and given once
$ seq 300 | awk '{print "k" $1 "\t" ($1 % 100 ? $1 : "")}' >in; printf 'k300\tx\n' >right; echo 'job() { streamjob --quiet --force -D fs.local.block.size=1200 -numReduceTasks 2 -input in -output out --pipe "$1" 2>&1; }' >job
$ . ./job; job 'joiner - right | mapper regex k300'; cat out/part-*
k300\t1
$ . ./job; job 'joiner -1 2 -2 1 - right'
streamjob: warning: stage 1: no key of LEFT is in RIGHT; the flags n and f match by value
$ . ./job; job 'mapper regex zzz'
streamjob: warning: stage 1: the pattern matches no line
$ . ./job; job 'shuffle -k1,1n -k3,3 --top 1'
streamjob: warning: stage 1: all rows tie on field 1, which is absent or no number
streamjob: warning: stage 1: all rows tie on field 3, which is absent or no number

== warnings about JSON, bytes and a repeated header
$ { seq 200 | sed 's/.*/{"a":&}/'; echo '{"b":1}'; echo 'no JSON'; } >in; echo 'job() { streamjob --quiet --force -D fs.local.block.size=1000 -input in -output out --pipe "$1" 2>&1; }' >job
$ . ./job; job 'mapper --json --skip-bad --where "b > 0 or c > 0"'
streamjob: warning: stage 1: bad lines skipped: 1
streamjob: warning: stage 1: no row has c; names must match exactly, and a text needs quotes
$ printf 'a\xff b\n' >in; . ./job; job 'mapper words --split letters' | grep -c 'streamjob: warning: stage 1: bytes that are not UTF-8, and so no letters: 1;'
1
$ printf 'a,b\n1,2\n1,2\n1,2\na,b\n1,3\n' >in; . ./job; job 'mapper --csv -H --by a'
streamjob: warning: stage 1: a line that repeats the header was dropped

== each file of -input has its header, and a later one may lack it
$ mkdir in; printf 'n\n1\n' | tee in/a >in/b; echo 1 >in/c; streamjob --quiet --pipe 'reducer -H --total count' -input in -output out; cat out/part-*
count
3

== refusals name the stage and the way round, and leave nothing
$ printf 'city\tamount\na\t1\n' >in; streamjob --pipe 'shuffle -H | reducer -H sum:amont' -input in -output out
? 1
! stage 2 \(reducer\)
! did you mean "amount"
$ streamjob --pipe 'mapper in | shuffle' -input in -output out
? 1
! names its own input, and -input names another
$ streamjob --pipe 'mapper | partition --per-key -o keys' -input in -output out
? 1
! stage 2 \(partition\): a job keeps only what the pipe prints
$ streamjob --pipe 'shuffle -o sorted' -input in -output out
? 1
! stage 1 \(shuffle\): a job keeps only what the pipe prints
$ streamjob --pipe 'cat | nosuchprogram' -input in -output out
? 1
! stage 2 \(nosuchprogram\): there is no such program
$ streamjob --pipe shuffle -mapper cat -input in -output out
? 1
! -mapper cannot be used with --pipe
$ streamjob --pipe shuffle -numReduceTasks 0 -input in -output out
? 1
! needs reduce tasks
$ streamjob --pipe shuffle -input none -output out
? 5
! none
$ ls -A
in

== a failed stage is named, and the old output stays
$ printf 'a\t1\n' >in; streamjob --quiet --pipe 'reducer --unsorted' -input in -output out; printf 'a\tx\n' >>in
$ streamjob --quiet --force --pipe 'reducer --unsorted' -input in -output out
? 1
! "x", not a number
! stage 1 \(reducer\): .*/in:2: 
$ ls -A; cat out/part-*
in
out
a\t1

== a dry run prints commands that can be pasted
$ printf 'it'\''s $(x)\tn\nb\t1\na\t2\nb\t3\n' >in; p='reducer -H --unsorted --by "it'\''s \$(x)" | shuffle -H --by 2:nr'; streamjob --dry-run --pipe "$p" -numReduceTasks 2 -input in -output 'my out' >steps
$ ls; bash steps 2>/dev/null; cat my*/part-*; ls -A
in
steps
it's $(x)\tsum(n)
b\t4
a\t2
in
my out
steps

== a script's tools and files are shipped with it
$ echo a >in; echo a >words; printf '#!/bin/sh\nshuffle | grep -f "$1"\n' >mine; chmod +x mine
$ streamjob --engine hadoop --launcher './mapred streaming' --dry-run --pipe './mine words' -input in -output out | grep -o ' -files [^ ]*' | tr -d \' | tr , '\n' | sed 's|.*/||'
streamjob
shuffle
millrace-step-1
words#millrace-file-1
mine#millrace-file-2

== a rehearsal finds a script that needs the whole stream
$ seq 100 >in; printf '#!/bin/sh\nwc -l\n' >count; chmod +x count; streamjob --quiet --rehearse --trust ./count --pipe ./count -input in -output out
? 1
! other lines than the plain pipe
! --trust
$ streamjob --quiet --rehearse --pipe ./count -input in -output out; cat out/part-*
100

== -S holds for the tools in the tasks
$ echo >in; streamjob --quiet -S 64M --parallel 2 --pipe 'printenv mapreduce_reduce_memory_mb' -input in -output out; cat out/part-*
128

== a killed pipe goes on from its last finished task, unless its input has changed
$ seq 100 | sed 's/.$/\t&/' >in; printf '#!/bin/sh\necho >>ran; exec cat\n' >note; printf '#!/bin/sh\nif [ -e pid ]; then kill -KILL $(cat pid); exit 1; fi; exec cat\n' >fragile; chmod +x note fragile
$ echo 'p="./note | reducer --unsorted | shuffle -k2,2nr --top 3 | ./fragile"; exec streamjob --quiet --force --resume -T . --trust ./note --pipe "$p" -numReduceTasks 2 -input in -output out' >job
$ (bash -c 'echo $$ >pid; . ./job'; echo $?) 2>/dev/null; rm pid; test ! -e out
137
$ bash job; cat out/part-*; wc -l <ran; ls -A | grep -c resume || true
\t45
1\t45
2\t45
1
0
$ (bash -c 'echo $$ >pid; . ./job'; true) 2>/dev/null; rm pid; printf 'new\t50\n' >>in; bash job; head -n 1 out/part-00000; wc -l <ran
new\t50
3
