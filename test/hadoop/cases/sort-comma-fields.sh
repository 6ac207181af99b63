# A secondary sort of comma-separated lines, with decimals, negative numbers and an open-ended range.
printf '%s\n' u2,10,b,x u1,-3.5,a,x u1,2,b,x u1,10,a,x u2,9.99,a,x u1,-20,c,x u1,2,a,y u3,0,a,x u3,-0.5,a,x u3,.25,a,x u3,100000000000000000000,a,x >in
streaming -D stream.map.output.field.separator=, -D stream.num.map.output.key.fields=3 -D map.output.key.field.separator=, \
  -D mapred.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator \
  -D 'mapred.text.key.comparator.options=-k1,1r -k 2,2nr -k3' -D mapred.text.key.partitioner.options=-k1.2,1.2 \
  -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner -input in -output out -mapper cat -reducer cat -numReduceTasks 2
