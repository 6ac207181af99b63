# Separators of several bytes, of a blank and outside ASCII, with more key fields than some lines have.
printf '%s\n' 'a::b::c::d' 'a:::b::c' '::w' 'x::y' 'z' '::::v' >in
streaming -D stream.map.output.field.separator=:: -D stream.num.map.output.key.fields=2 -D 'mapreduce.output.textoutputformat.separator= ' \
  -input in -output out1 -mapper cat -numReduceTasks 2
printf '%s\n' 'b§1§x' 'a§2' 'c 3' '§4' >in2
streaming -D stream.map.output.field.separator=§ -D stream.num.map.output.key.fields=0 -D 'stream.reduce.input.field.separator= ' \
  -D 'stream.reduce.output.field.separator= ' -D mapreduce.output.textoutputformat.separator= -input in2 -output out2 -mapper cat -reducer cat
