# An inverted index over plain and compressed files, whose names come from the task's environment.
mkdir in src
printf 'mill race\nmill pond\n' >in/a.txt
printf 'race horse\r\npond life\r\n' | gzip >in/b.txt.gz
printf 'horse mill' >'in/c d.txt'
cat >src/postings.awk <<'EOF'
BEGIN { file = ENVIRON["mapreduce_map_input_file"]; sub(/.*\//, "", file) }
{ for (i = 1; i <= NF; i++) print $i "\t" file }
EOF
streaming -files src/postings.awk -input in -output out -mapper 'awk -f postings.awk' -reducer 'reducer count set' -numReduceTasks 2
