#!/usr/bin/env bash
# A reduce-side join of orders with products, by secondary sort.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$(dirname "$0")/." "$work"
cd "$work"

# Both sides become: product, tag, order, detail.
mkdir tagged
mapper fields --by 1 --value =0,=0,2 input/products.tsv -o tagged/products
mapper fields --by 2 --value =1,1,3 input/orders.tsv -o tagged/orders

echo '== in a pipe'
shuffle -k1,1 -k2,2n -k3,3n tagged | awk -f join.awk

echo '== as a Streaming job with two reducers'
${STREAMJOB:-streamjob} -files join.awk \
  -D stream.num.map.output.key.fields=3 \
  -D mapreduce.partition.keypartitioner.options=-k1,1 \
  -D mapreduce.job.output.key.comparator.class=org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator \
  -D 'mapreduce.partition.keycomparator.options=-k1,1 -k2,2n -k3,3n' \
  -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner -numReduceTasks 2 \
  -input tagged -output out -mapper cat -reducer 'awk -f join.awk' >&2
grep '' out/part-*
