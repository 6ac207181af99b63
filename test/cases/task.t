# The tools inside a Hadoop task, which they know by its environment.

== only a file's first split has a header and lines to skip
$ export mapreduce_task_id=t; for start in 0 70; do printf 'a\t1\nb\t2\nc\t3\n' | mapreduce_map_input_start=$start mapper fields --skip-lines 1 --header --by 1 | paste -sd' ' -; done
c\t1
a\t1 b\t1 c\t1
$ printf 'a\t1\n' | mapreduce_task_id=t mapreduce_map_input_start=70 mapper fields --header --by 1 --combine
a\t1
$ printf 'city\nOslo\n' | mapreduce_task_id=t mapreduce_map_input_start=70 mapper fields --header --by city
? 2
! number
$ for tool in shuffle reducer 'partition -n 2'; do echo a | mapreduce_task_id=t $tool --header; echo $?; done
2
2
2
! task

== skipped lines are counters
$ printf 'a\t1\nb\n' | mapreduce_task_id=t mapper fields --skip-bad --value 2 2>&1 | grep reporter
reporter:counter:Millrace,mapper skipped lines,1
$ printf 'a\t1\na\tx\n' | mapreduce_task_id=t reducer --skip-bad 2>&1 | grep reporter
reporter:counter:Millrace,reducer skipped lines,1

== the first bytes are data
$ printf '\xef\xbb\xbfa\n' | mapreduce_task_id=t partition -n 1 --only 0 | wc -c
5
$ printf '\x1f\x8b\x08a\n' | mapreduce_task_id=t shuffle
\x1f\x8b\x08a

== a long silence brings a status line
$ mkfifo heard; { echo a; read -r <heard; } | mapreduce_task_id=t shuffle 2>&1 | { read -r line; echo "${line%% *}"; echo >heard; cat; }
reporter:status:shuffle
a

== the default -S is an eighth of the container
$ seq 400000 >in; for mb in -1 8; do mapreduce_task_id=t mapreduce_map_memory_mb=$mb shuffle --stats in 2>&1 >/dev/null | awk '/spills/ {print ($3 + 0 > 0 ? "spills" : "fits")}'; done
fits
spills

== a job's input may be named like a kind of mapper or an aggregate
$ echo 'a b a' | tee words >count; streamjob --quiet -input words -output out -mapper 'mapper words' -reducer 'reducer count'; cat out/part-00000
a\t2
b\t1
