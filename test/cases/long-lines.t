== lines far longer than -S sort as in sort
$ long() { head -c "$1" /dev/zero | tr '\0' x; }; { seq 5000; for end in b a '' a '\t2' '\t1'; do long 5000000; printf "$end\n"; printf 'x\t%s' "$end"; long 300000; echo; done; seq 9; } >in
$ for keys in -k1,1 -k1,1r '-k2,2 -k1,1' '-u -k1,1' -k1,1f; do shuffle -S 64K $keys in | cmp - <(LC_ALL=C sort -s -t $'\t' $keys in) || exit; done
$ shuffle -S 64K -k1,1r --top 3 <in | cmp - <(LC_ALL=C sort -s -t $'\t' -k1,1r in | head -3)

== every tool carries keys of many megabytes through
$ key() { head -c 6000000 /dev/zero | tr '\0' "$1"; }; for k in b b a c c; do key $k; printf '\t2\n'; done >in; { key b; printf '\t4\n'; key a; printf '\t2\n'; key c; printf '\t4\n'; } >want
$ reducer in | cmp - want
$ reducer --unsorted -S 1M in | cmp - <(LC_ALL=C sort want)
$ mapper fields --value 2 --combine -S 1M in | shuffle -S 1M | reducer | cmp - <(LC_ALL=C sort want)
$ partition -n 1 -S 1M --exec cat <in | cmp - in
$ partition --balance -n 2 --stats -S 1M --exec 'shuffle | reducer' in 2>/dev/null | cmp - <(LC_ALL=C sort want)
$ streamjob --quiet -S 1M -input in -output out -mapper cat -combiner reducer -reducer reducer && cmp out/part-00000 <(LC_ALL=C sort want)
