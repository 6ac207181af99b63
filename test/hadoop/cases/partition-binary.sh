# BinaryPartitioner hashes a range of the key's bytes.
printf '%s\n' 2024-01-a 2024-02-b 2025-01-c 2025-02-d 2026-03-é 1999-12-f >in
streaming -D mapreduce.partition.binarypartitioner.left.offset=2 -D mapreduce.partition.binarypartitioner.right.offset=-3 \
  -partitioner org.apache.hadoop.mapred.lib.BinaryPartitioner -input in -output out -mapper cat -numReduceTasks 3
