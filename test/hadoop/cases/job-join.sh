# A reduce-side join: the mapper tags each line by its file, and the tag sorts a customer ahead of the orders.
mkdir in src
printf '%s\n' 'c1,Oak Mill' 'c2,Weir & Sons' 'c3,Sluice Ltd' 'c10,Über Rad' >in/customers
printf '%s\n' o1,c2,30 o2,c1,12 o3,c2,7 o4,c9,99 o5,c10,1 o6,c1,40 >in/orders
cat >src/tag.awk <<'EOF'
BEGIN { FS = ","; OFS = "\t" }
ENVIRON["mapreduce_map_input_file"] ~ /customers$/ { print $1, "0", $2; next }
{ print $2, "1" $1, $3 }
EOF
cat >src/join.awk <<'EOF'
BEGIN { FS = OFS = "\t" }
$2 == "0" { customer = $1; name = $3; next }
$1 == customer { print name, substr($2, 2), $3; next }
{ print "reporter:counter:Join,Orders without a customer,1" >"/dev/stderr" }
EOF
streaming -files src/tag.awk,src/join.awk -D stream.num.map.output.key.fields=2 -D mapreduce.partition.keypartitioner.options=-k1,1 \
  -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner \
  -input in -output out -mapper 'awk -f tag.awk' -reducer 'awk -f join.awk' -numReduceTasks 3
