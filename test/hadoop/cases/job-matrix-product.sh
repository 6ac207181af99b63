# A matrix product, with commas as the separator at every stage and the sizes passed as job properties.
mkdir src
printf '%s\n' 0,0,1 0,1,2 0,2,3 1,0,4 1,1,5 1,2,6 | sed 's/^/A,/' >a.csv
printf '%s\n' 0,0,7 0,1,-8 1,0,9 1,1,10 2,1,12 | sed 's/^/B,/' >b.csv
cat >src/cells.awk <<'EOF'
BEGIN { FS = OFS = "," }
$1 == "A" { for (j = 0; j < ENVIRON["matrix_columns"]; j++) print $2, j, $3, $4 }
$1 == "B" { for (i = 0; i < ENVIRON["matrix_rows"]; i++) print i, $3, $2, $4 }
EOF
cat >src/dot.awk <<'EOF'
BEGIN { FS = OFS = "," }
$1 FS $2 != cell { if (cell != "") print cell, sum; cell = $1 FS $2; sum = 0; k = -1 }
$3 == k { sum += $4 * other }
{ k = $3; other = $4 }
END { if (cell != "") print cell, sum }
EOF
streaming -files src/cells.awk,src/dot.awk -D matrix.rows=2 -D matrix.columns=2 \
  -D stream.map.output.field.separator=, -D stream.num.map.output.key.fields=3 \
  -D mapreduce.map.output.key.field.separator=, -D mapreduce.partition.keypartitioner.options=-k1,2 \
  -D stream.reduce.input.field.separator=, -D stream.reduce.output.field.separator=, \
  -D stream.num.reduce.output.key.fields=2 -D mapreduce.output.textoutputformat.separator== \
  -partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner \
  -input a.csv -input b.csv -output out -mapper 'awk -f cells.awk' -reducer 'awk -f dot.awk' -numReduceTasks 3
