# Programs that read nothing, die of a signal, or leave a child to finish their output.
seq 5 >in
streaming -input in -output out1 -mapper 'echo hello' -reducer 'head -n 1'
streaming -input in -output out2 -mapper "sh -c 'cat; kill -9 \$\$'"
streaming -input in -output out3 -mapper "sh -c 'cat; exec >&-; sleep 0.2; echo reporter:counter:Late,Lines,1 >&2'" -reducer 'printf no-newline'
