# The combiner is given its records in the comparator's order, and the reducer merges in that order.
mkdir in
printf '%s\t1\n' 9 10 100 9 2 >in/1
printf '%s\t1\n' 10 33 2 2 -4 >in/2
cat >sum.awk <<'EOF'
NR > 1 && $1 != key { print key "\t" sum; sum = 0 } { key = $1; sum += $2 } END { if (NR) print key "\t" sum }
EOF
streaming -files sum.awk -D mapreduce.job.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator \
  -D mapreduce.partition.keycomparator.options=-nr -input in -output out -mapper cat -combiner 'awk -f sum.awk' -reducer 'awk -f sum.awk'
