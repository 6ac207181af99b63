# Two chained jobs: count words into gzip parts, then rank them through one reducer that stops after five.
printf '%s\n' 'the wheel turns and the stone turns' 'the water runs and runs and runs' 'The Wheel, the stone; the flour' >in
streaming -D mapreduce.output.fileoutputformat.compress=true \
  -D mapreduce.output.fileoutputformat.compress.codec=org.apache.hadoop.io.compress.GzipCodec \
  -input in -output counts -mapper 'mapper words --split letters --lower' -combiner reducer -reducer reducer -numReduceTasks 3
streaming -D stream.num.map.output.key.fields=2 \
  -D mapreduce.job.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator \
  -D 'mapreduce.partition.keycomparator.options=-k2,2nr -k1,1' \
  -input counts -output top -mapper cat -reducer 'sed -n 1,5p'
