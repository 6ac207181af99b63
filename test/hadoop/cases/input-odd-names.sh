# Names with blanks, signs and accents, a link, a trailing slash, and a glob that matches folders.
mkdir -p 'my data' logs/2024-{01,02} logs/_tmp
echo 1 >'my data/a b.txt'; echo 22 >'my data/100%.txt'; echo 333 >'my data/a#b+c=d'; echo 4444 >target; ln -s ../target 'my data/link'
echo 55555 >logs/2024-01/x; echo 666666 >logs/2024-02/x; echo 7777777 >logs/_tmp/x
cat >name.awk <<'EOF'
{ name = ENVIRON["mapreduce_map_input_file"]; sub(/.*\//, "", name); print $0 "\t" name }
EOF
streaming -files name.awk -input 'my data/' -input './logs/../logs/*' -output 'new folder/out 1/' -mapper 'awk -f name.awk'
streaming -input 'logs/*/x' -input 'logs/{2024-01/x,2024-02,none}' -output out2 -mapper cat
