# How streamjob treats the programs that it runs.

== a failed attempt leaves no record, counter or side file
$ seq 3 >in; printf '%s\n' 'cat; echo reporter:counter:G,N,1 >&2; n=${mapreduce_task_attempt_id##*_}' 'touch "${mapreduce_task_output_dir#file:}/side-$mapreduce_task_ismap-$n"; [ "$n" = 1 ]' >flaky.sh
$ streamjob -files flaky.sh -D mapreduce.map.maxattempts=2 -D mapreduce.reduce.maxattempts=4 -input in -output out -mapper 'sh flaky.sh' -reducer 'sh flaky.sh'; ls out | LC_ALL=C sort; cat out/part*
_SUCCESS
part-00000
side-false-1
side-true-1
1\t
2\t
3\t
! map task 0 \(in\): attempt 1 of 2
! Failed map tasks=1\n
! Launched reduce tasks=2\n
! Map output records=3\n
! \tN=2\n

== a failure ends the other tasks and their children
# The sleep inherits descriptor 3, so cat ends only once it has.
$ mkdir in tmp; echo 1 >in/a; echo 2 >in/b; printf '%s\n' 'read -r n; if [ $n = 1 ]; then sleep 100 & touch "$HERE/started"; wait; fi' 'until [ -e "$HERE/started" ]; do sleep 0.05; done; exit 7' >m.sh
$ HERE=$PWD streamjob -files m.sh -input in -output out -mapper 'sh m.sh' --parallel 2 -T tmp 3>&1 | timeout 60 cat
? 1
! map task 1 \(in/b\).* status 7
$ rmdir tmp; ls -A
in
m.sh
started

== a failed program's child does not hold the job up
$ echo a >in; streamjob -input in -output out -mapper "sh -c 'sleep 600 & exit 3'"
? 1
! status 3

== a child that finishes a program's output is heard
$ echo a >in; streamjob --quiet -input in -output out -mapper "sh -c '(sleep 0.2; echo late) & cat'"; cat out/part*
a\t
late\t

== a signal is named
$ echo a >in; streamjob -input in -output out -mapper "sh -c 'kill -KILL \$\$'"
? 1
! status 137 \(signal: killed\)

== a mapper must read a large input to its end
$ seq 300000 >in; streamjob -input in -output out -mapper 'head -n 1'
? 1
! without reading all its input
$ streamjob --quiet -D stream.minRecWrittenToEnableSkip_=1 -input in -output out -mapper 'head -n 1'; cat out/part*
1\t

== a missing reducer is found before any mapper runs
$ echo a >in; streamjob -input in -output out -mapper "touch $PWD/ran" -reducer reduce.py; ls
in
! "reduce.py" cannot start
! -files

== the causes of a script that will not start
$ echo a >in; printf '#!/bin/sh\ncat\n' >m.sh; streamjob -input in -output out -mapper ./m.sh
? 1
! cluster would lack; add -files ./m.sh
! no execute bit
$ printf '#!/usr/bin/env python0\n' >m.py; streamjob -files m.py -input in -output out -mapper m.py
? 1
! interpreter python0.* not installed
$ streamjob -input in -output out -mapper 'grep b'
? 1
! stream.non.zero.exit.is.failure

== much stderr is passed on, and a failure does not repeat it
$ seq 100000 >in; streamjob -input in -output out -mapper "sh -c 'cat >&2; exit 1'" 2>log; grep -c '^[0-9]' log; tail -n +100001 log
100000
streamjob: map task 0 (in): the mapper "sh -c 'cat >&2; exit 1'" failed with exit status 1
Streaming Command Failed!

== a line of megabytes passes through at a small -S
$ { head -c 5000000 /dev/zero | tr '\0' k; printf '\tv\nz\t'; head -c 3000000 /dev/zero | tr '\0' v; echo; } >in
$ streamjob --quiet -S 1M -input in -output out -mapper cat -combiner cat -reducer cat; cmp in out/part-00000

== a line past the limit is refused
$ echo a >in; streamjob -input in -output out -mapper 'cat /dev/zero'
? 1
! mapper's stdout: the line at byte 0 is longer than 256 MiB

== too many counters
$ seq 121 | sed 's/.*/reporter:counter:G,&,1/' >in; streamjob -input in -output out -mapper "sh -c 'cat >&2'"
? 1
! too many counters
! mapreduce.job.counters.max

== a task's own files are private, and a shipped file is a copy
$ mkdir in; echo 1 >in/a; echo 2 >in/b; echo old >side; streamjob --quiet --parallel 1 -files side -input in -output out -mapper "sh -c 'cat >>mine; cat mine; echo new >side'"; cat side out/part*; ls
old
1\t
2\t
in
out
side

== many files and many reducers need few descriptors
$ mkdir in; for i in $(seq 150); do echo "$i" >"in/$i"; done; ulimit -n 48; streamjob --quiet --parallel 64 -input in -output out -mapper cat -reducer cat -numReduceTasks 150; ls out | wc -l; cat out/part* | awk '{ s += $1 } END { print s }'
151
11325

== memory and parallelism change no byte
$ seq 40000 | awk '{ print $1 * 7919 % 1009 "\t" $1 }' >in; job() { streamjob --quiet -D mapreduce.job.maps=5 -input in -mapper cat "$@"; }; job -output a --parallel 1; job -output b --parallel 4 -S 64K; job -output c -combiner cat -S 64K; diff -r a b; diff -r a c; LC_ALL=C sort -s -k1,1 in | cmp - a/part-00000

== a word that happens to name the input draws no warning
$ echo a b >in; streamjob --quiet -input in -output out -mapper 'bash -c "for w in $(cat); do echo $w; done"'; cat out/part*
a\t
b\t
$ echo c >stop; streamjob --quiet --force -input in -output out -mapper 'grep -vf stop'
! add -files stop

== a shipped script finds the modules beside its original, except in a rehearsal
$ echo a >in; echo 'word=found' >lib.sh; echo '. "$(dirname "$(readlink "$0")")/lib.sh"; echo $word' >m.sh
$ streamjob --quiet -files m.sh -input in -output out -mapper 'sh m.sh'; cat out/part*
found\t
$ streamjob --quiet --rehearse -files m.sh -input in -output out2 -mapper 'sh m.sh'
? 1
! only shipped files
! lib.sh

== -file renames a program however its path is spelt, and -files says what to call it
$ echo a >in; mkdir src; printf '#!/bin/sh\ncat\n' >src/m.sh
$ streamjob --quiet --rehearse -file "$PWD/src/m.sh" -input in -output out -mapper src/m.sh; cat out/part*
a\t
$ streamjob --quiet --force -files src/m.sh -input in -output out -mapper 'sh src/m.sh'
! -files ships it as m.sh

== shell syntax with no blanks round it
$ echo a >in; streamjob -input in -output out -mapper 'cut -f1|sort'
? 1
! no shell, so \|
$ streamjob -input in -output out -mapper 'LC_ALL=C sort'
? 1
! no shell, so LC_ALL=C
$ streamjob -input in -output out -mapper 'grep -E x1|x2'
? 1
! nothing matches

== of tasks that all run at once, the smaller are nicer, on Linux
$ seq 400000 >large; seq 10 >small; echo 'cat >/dev/null; echo $(($(nice) - $1))' >m.sh
$ streamjob --quiet --parallel 2 -files m.sh -input large -input small -output out -mapper "sh m.sh $(nice)" -numReduceTasks 0
$ cat out/part-00000; [ "$(cut -f1 out/part-00001)" -gt 0 ] || [ "$(nice)" = 19 ] || [ "$(uname)" != Linux ]
0\t
