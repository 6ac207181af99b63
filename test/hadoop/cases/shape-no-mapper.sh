# With no -mapper the keys are offsets, unless the input format has keys of text.
printf 'b\t1\nlong line here\na\t2\n\nc\t3\n' >in
streaming -input in -output out1 -numReduceTasks 2
streaming -input in -output out2 -reducer cat
streaming -input in -output out3 -inputformat KeyValueTextInputFormat -reducer cat
streaming -input in -output out4 -inputformat KeyValueTextInputFormat -numReduceTasks 0
streaming -input in -output out5 -mapper org.apache.hadoop.mapred.lib.IdentityMapper -reducer org.apache.hadoop.mapred.lib.IdentityReducer \
  -inputformat org.apache.hadoop.mapred.KeyValueTextInputFormat
