# An iterated job: each round spreads the least label along a graph's edges, and reads the last round's folder.
mkdir round0 src
printf '%s\t%s\t%s\n' a a b b b a,c c c b,d d d c x x y y y x >round0/graph
cat >src/spread.awk <<'EOF'
BEGIN { FS = OFS = "\t" }
{ print; n = split($3, neighbours, ","); for (i = 1; i <= n; i++) print neighbours[i], $2 }
EOF
cat >src/least.awk <<'EOF'
function flush() {
  if (node == "") return
  print node, least, edges
  if (least != before) print "reporter:counter:Graph,Changed,1" >"/dev/stderr"
}
BEGIN { FS = OFS = "\t" }
$1 != node { flush(); node = $1; least = $2 }
$2 < least { least = $2 }
NF == 3 { before = $2; edges = $3 }
END { flush() }
EOF
for round in 1 2 3 4; do
  streaming -files src/spread.awk,src/least.awk -input round$((round - 1)) -output round$round \
    -mapper 'awk -f spread.awk' -reducer 'awk -f least.awk' -numReduceTasks 2
done
