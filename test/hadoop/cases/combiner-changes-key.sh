# A combiner's output stays in its partition and is merged, not sorted again. Its counters count.
mkdir in
printf '%s\t1\n' a b c d e >in/1
printf '%s\t2\n' f g h >in/2
cat >rename.awk <<'EOF'
{ print ($1 == "a" ? "z" : $1) "\t" $2; print "reporter:counter:Seen,Lines,1" >"/dev/stderr" }
EOF
streaming -files rename.awk -input in -output out -mapper cat -combiner 'awk -f rename.awk' -reducer cat -numReduceTasks 2
streaming -input in -output out2 -mapper cat -combiner true -reducer 'wc -l'
