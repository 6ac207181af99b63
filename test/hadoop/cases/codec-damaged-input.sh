# A .gz file that is cut short, or is not gzip at all, fails the job.
seq 5000 | gzip | head -c 2000 >cut.gz
printf 'plain text, wrong name\n' >plain.gz
streaming -input cut.gz -output out1 -mapper cat -reducer 'wc -l'
streaming -input plain.gz -output out2 -mapper cat -reducer 'wc -l'
