# A shipped folder, a program under another name, a program inside an archive, and two names for one file.
mkdir -p lib/deep tools/bin
echo from-lib >lib/deep/x; echo side >side.txt; echo a >in
printf '#!/bin/sh\ncat - lib/deep/x one\n' >mapper-v2.sh
printf '#!/bin/sh\ncat; echo from-archive\n' >tools/bin/reduce; chmod +x tools/bin/reduce; ln -s reduce tools/bin/link
tar -C tools -czf tools.tar.gz .
streaming -files 'lib,mapper-v2.sh#m,side.txt#one' -archives tools.tar.gz#env -input in -output out -mapper ./m -reducer env/bin/link
