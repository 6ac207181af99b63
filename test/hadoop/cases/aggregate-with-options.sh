# aggregate under another separator, with a limit on distinct values, and with no reduce task.
printf '%s\n' LongValueSum:a,1 LongValueSum:a,+2 UniqValueCount:u,{p,q,r,s,t} DoubleValueSum:d,{1e7,0.5} 'StringValueMax:s,x,y' LongValueMin:,5 >in
streaming -D stream.map.output.field.separator=, -D aggregate.max.num.unique.values=2 -D 'mapreduce.output.textoutputformat.separator==' \
  -input in -output out1 -mapper cat -reducer aggregate
streaming -input in -output out2 -mapper cat -reducer aggregate -numReduceTasks 0
