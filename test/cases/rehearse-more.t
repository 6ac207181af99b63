# Each variation of --rehearse, and jobs that it must let pass.

== both answers are shown, and no output is left
$ printf 'a\t1\nk\tx\nk\ty\n' >in; streamjob --rehearse --quiet -input in -output out -mapper cat -reducer 'reducer list' 2>&1 | grep -v hint; ls -A
streamjob: rehearsal: the answer for the key "k" changes when each key's values come in reverse order
  as run here: "k\\tx,y"
  when varied: "k\\ty,x"
Streaming Command Failed!
in

== a mapper that drops its first line
$ seq 100 >in; streamjob --rehearse -input in -output out -mapper 'sed 1d'
? 1
! changes when the input is cut into smaller splits

== a combiner that the reducer cannot do without
$ printf 'k\t5\n' >in; streamjob --rehearse -input in -output out -mapper cat -combiner 'reducer count' -reducer reducer
? 1
! changes when the combiner does not run

== a combiner that cannot read its own output
$ printf 'k\t1\nk\t1\n' >in; streamjob --rehearse -input in -output out -mapper cat -combiner 'reducer count' -reducer reducer
? 1
! changes when the combiner runs twice

== a job that never repeats is told from one that a variation upsets
$ echo a >in; streamjob --rehearse -input in -output out -mapper "sh -c 'echo \$\$'"
? 1
! simply run again

== the order of lines is no part of the answer
$ printf 'k\t%s\n' 1 2 3 >in; streamjob --rehearse --quiet -D mapred.output.compress=true -input in -output out -mapper cat -reducer cat; shuffle out
k\t1
k\t2
k\t3

== a secondary sort passes
$ printf 'k\t%s\n' b c a >in; streamjob --rehearse --quiet -D stream.num.map.output.key.fields=2 -D num.key.fields.for.partition=1 -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner -input in -output out -mapper cat -reducer 'reducer list:2' -numReduceTasks 2; cat out/part*
k\ta,b,c

== aggregate passes, and the counters are those of one run
$ seq 50 | sed 's/^/LongValueSum:s\t/' >in; streamjob --rehearse -input in -output out -mapper cat -reducer aggregate; cat out/part*
s\t1275
! Map input records=50\n
