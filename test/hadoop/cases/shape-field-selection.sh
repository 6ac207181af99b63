# FieldSelectionMapReduce as mapper and reducer, as in the Streaming manual.
printf '%s\n' 1.2.3.4.5.6.7.8 9.8.7.6.5.4.3.2 a.b.c x..y.z... >in
class=org.apache.hadoop.mapred.lib.FieldSelectionMapReduce
tr . , <in >commas
streaming -D mapreduce.fieldsel.data.field.separator=, -D mapreduce.fieldsel.map.output.key.value.fields.spec=6,5,1-3:0- \
  -D mapreduce.fieldsel.reduce.output.key.value.fields.spec=0-2:5- -D mapreduce.map.output.key.class=org.apache.hadoop.io.Text \
  -input commas -output out1 -mapper $class -reducer $class -numReduceTasks 2
streaming -D mapreduce.fieldsel.data.field.separator=, -D mapreduce.fieldsel.map.output.key.value.fields.spec=1:0,2 \
  -input commas -output out2 -mapper $class -reducer cat
streaming -D mapreduce.fieldsel.data.field.separator=, -D mapreduce.fieldsel.map.output.key.value.fields.spec=:2,0 \
  -input commas -output out3 -mapper $class -numReduceTasks 0
