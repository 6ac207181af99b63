# 200,000 records through a 1 MiB sort buffer, so that Hadoop spills and merges. Each part is a checksum of its reducer's input.
seq 200000 | awk '{ print ($1 * 7919) % 5003 "\t" ($1 * 31) % 200003 - 100000 "\tpayload " $1 }' >in
streaming -D mapreduce.task.io.sort.mb=1 -D fs.local.block.size=1048576 \
  -D stream.num.map.output.key.fields=2 -D num.key.fields.for.partition=1 \
  -D mapreduce.job.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator \
  -D 'mapreduce.partition.keycomparator.options=-k1,1nr -k2,2n' \
  -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner \
  -input in -output out -mapper cat -reducer cksum -numReduceTasks 5
