# A secondary sort: each user's clicks arrive in order of time, and a gap of over 30 starts a new visit.
mkdir in src
for file in 1 2 3; do
  seq 60 | awk -v file=$file '{ print "user" ($1 * file) % 7, ($1 * 37 + file * 11) % 200 * 3 + file, "/page/" $1 % 5 }' >in/log$file
done
cat >src/visits.awk <<'EOF'
function flush() { if (clicks) print user, start, last - start, clicks; clicks = 0 }
BEGIN { FS = OFS = "\t" }
$1 != user || $2 - last > 30 { flush(); user = $1; start = $2 }
{ last = $2; clicks++ }
END { flush() }
EOF
streaming -files src/visits.awk -D stream.num.map.output.key.fields=2 -D mapreduce.partition.keypartitioner.options=-k1,1 \
  -D mapreduce.job.output.key.comparator.class=org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator \
  -D 'mapreduce.partition.keycomparator.options=-k1,1 -k2,2n' \
  -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner \
  -input in -output out -mapper "tr ' ' '\\t'" -reducer 'awk -f visits.awk' -numReduceTasks 2
