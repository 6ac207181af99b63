# A report on web logs by the aggregate reducer, written with old option names, over a glob of dated folders.
mkdir -p logs/{2024-12,2025-01,2025-02} src
for month in 2024-12 2025-01 2025-02; do
  seq 50 | awk -v m="${month#*-}" '{ print "10.0.0." ($1 * m) % 9, "/" substr("abc", $1 % 3 + 1, 1), ($1 % 11 ? 200 : 404), $1 * $1 * m }' \
    >logs/$month/access.log
  echo 'not a log' >logs/$month/notes.txt
done
cat >src/measure.awk <<'EOF'
{
  print "LongValueSum:bytes " $2 "\t" $4
  print "LongValueMax:largest " $2 "\t" $4
  print "UniqValueCount:visitors " $2 "\t" $1
  print "ValueHistogram:status\t" $3
}
EOF
streaming -jobconf mapred.job.name=report -jobconf mapred.reduce.tasks=2 -file src/measure.awk \
  -input 'logs/2025-*/*.log' -output out -mapper 'awk -f measure.awk' -reducer aggregate
