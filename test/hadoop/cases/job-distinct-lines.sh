# Whole lines as keys, with uniq as reducer and no TAB added; then a map-only grep of the result.
mkdir in
printf 'b\tx\na\n\nb\ty\na\nzebra crossing\n' >in/1
printf '\357\273\277a\r\nb\tx\r\n é\r\n' >in/2
streaming -D stream.map.output=keyonlytext -D stream.reduce.input=keyonlytext -D stream.reduce.output=keyonlytext \
  -input in -output distinct -mapper cat -reducer uniq -numReduceTasks 2
streaming -D stream.non.zero.exit.is.failure=false -D stream.map.output=keyonlytext \
  -input distinct -output found -mapper 'grep zebra' -reducer NONE -lazyOutput
