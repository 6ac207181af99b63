# Minimum, mean and maximum over many splits: the combiner's partial results pass through the shuffle as values.
seq 20000 | awk '{ printf "station%d;%d.%d\n", $1 * $1 % 23, $1 * 7919 % 81 - 40, $1 % 10 }' >in
streaming -D fs.local.block.size=65536 -input in -output out -mapper "mapper fields -t ; --by 1 --value 2" \
  -combiner 'reducer --combiner min mean max' -reducer 'reducer min mean max --round 2' -numReduceTasks 3
