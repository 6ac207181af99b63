# A parameter sweep: two lines of the input to each task, and a program that comes in an archive.
mkdir -p src/kit/bin
printf '%s\n' 6 7 27 97 871 >in
cat >src/kit/bin/steps <<'EOF'
#!/bin/sh
while read -r _ start; do
  n=$start steps=0
  while [ "$n" -ne 1 ]; do
    n=$((n % 2 ? 3 * n + 1 : n / 2)) steps=$((steps + 1))
  done
  printf '%s\t%s\n' "$start" "$steps"
done
echo reporter:counter:Sweep,Tasks,1 >&2
EOF
chmod +x src/kit/bin/steps
tar -czf src/kit.tgz -C src/kit bin
streaming -archives src/kit.tgz#kit -D mapreduce.input.lineinputformat.linespermap=2 \
  -D mapreduce.job.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator \
  -D mapreduce.partition.keycomparator.options=-nr \
  -inputformat org.apache.hadoop.mapred.lib.NLineInputFormat -input in -output out -mapper 'sh kit/bin/steps'
