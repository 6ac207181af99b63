# What properties expand to, and the variables that job frameworks read.
echo a >in
cat >show.sh <<'EOS'
cat >/dev/null
[ "$my_user" = "$(id -un)" ] && echo "user.name expands"
[ "$mapreduce_job_user_name" = "$(id -un)" ] && echo "the job has a user"
echo "twice=$my_twice A=$A B=$B EMPTY=${EMPTY-unset} name=$mapreduce_job_name"
echo "timeout=$mapreduce_task_timeout"
EOS
streaming -files show.sh -D 'my.user=${user.name}' -D my.one=1 -D 'my.twice=${my.one}${my.one}' -D mapred.job.name='a b' \
  -cmdenv A=x=y -cmdenv B=1 -cmdenv B=2 -cmdenv EMPTY= -input in -output out -mapper 'sh show.sh' -numReduceTasks 0
