# Which split owns a line that starts at, ends at or spans a cut, with CRLF and with a delimiter.
printf 'aaaaaaaaa\nbbbbbbbb\r\nccccccccc\r\nd\neeeeeeeeeeeeeeeeeeeeeeeeeeee\n\nf\rg' >in
streaming -D fs.local.block.size=10 -D stream.map.input.ignoreKey=false -input in -output out1 -mapper cat -numReduceTasks 0
printf 'aaaaaaaa<>bbbbbbbbb<>ccccccc<><>ddddddddddddddddddddddd<>e<' >in2
streaming -D fs.local.block.size=10 -D 'textinputformat.record.delimiter=<>' -D stream.map.input.ignoreKey=false -input in2 -output out2 -mapper cat -numReduceTasks 0
