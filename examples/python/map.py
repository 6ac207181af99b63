"""Keys each word by its letters in order, so that anagrams meet."""

import re
import sys
from pathlib import Path

stop = set(Path("stop.txt").read_text(encoding="utf-8").split())
stopped = 0
for line in sys.stdin:
    for word in re.findall("[a-z]+", line.lower()):
        if word in stop:
            stopped += 1
        else:
            print("".join(sorted(word)), word, sep="\t")
print(f"reporter:counter:anagrams,stop words,{stopped}", file=sys.stderr)
