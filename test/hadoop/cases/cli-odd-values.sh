# Values that are empty, negative, or spelt in an unusual way.
printf 'b\na\n' >in
streaming -input in -output out1 -mapper cat -numReduceTasks two
streaming -input in -output out2 -mapper cat -reducer ''
streaming -D mapreduce.job.reduces=' 2 ' -D mapreduce.output.fileoutputformat.compress=TRUE -input in -output out3 -mapper ' cat  -n '
streaming -input in -output out4 -mapper cat -reducer NONE -numReduceTasks 2 -outputformat TextOutputFormat
streaming -input in, -output out5 -mapper cat
streaming -D mapreduce.job.maps=-1 -D mapreduce.task.timeout=0 -D mapreduce.map.maxattempts=0 -input in -output out6 -mapper cat
streaming -input in -output out7 -mapper cat -numReduceTasks -1
